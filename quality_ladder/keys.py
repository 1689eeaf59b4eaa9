"""The metrics and keys that an ffmpeg's quality filters offer, as their help lists them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .console import LadderError, UsageError
from .tools import Tools


@dataclass(frozen=True)
class Key:
    metric: str
    unit: str  # "dB" or empty
    lower_is_better: bool


def offered(tools: Tools) -> dict[str, Key]:
    """By name. The main key of each metric comes before its others."""
    text = tools.ffmpeg("-h", "filter=quality").output
    choices = re.search(r"^ +metrics .*\n((?: {4,}.*\n)+)", text, re.M)
    if not choices:
        raise LadderError("this ffmpeg has no quality filter")
    metrics = [line.split()[0] for line in choices[1].splitlines()]
    return {
        name: Key(
            metric=max((m for m in metrics if f"{name}_".startswith(f"{m}_")), key=len),
            unit="dB" if "dB" in note else "",
            lower_is_better="lower is better" in note,
        )
        for name, note in re.findall(r"fail if the mean of (\w+) is lower(.*)", text)
    }


def main_keys(keys: Mapping[str, Key]) -> dict[str, str]:
    """By metric."""
    found: dict[str, str] = {}
    for name, key in keys.items():
        found.setdefault(key.metric, name)
    return found


def choose(keys: Mapping[str, Key], metrics: Sequence[str], key: str | None) -> tuple[str, str]:
    """From --metrics and --key: the filters' `metrics` option, and the key to rank by."""
    main, metrics = main_keys(keys), metrics or ["psnr_hvs", "vif", "ms_ssim"]
    if unknown := [metric for metric in metrics if metric not in (*main, "all")]:
        raise UsageError(f"--metrics: no metric '{unknown[0]}' in {', '.join(main)}")
    key = key or main.get(metrics[0]) or next(iter(keys))
    if key not in keys:
        raise UsageError(f"--key: no key '{key}' in {', '.join(keys)}")
    if keys[key].lower_is_better:
        raise UsageError(f"renditions cannot be ranked by {key}, as lower is better; set --key")
    wanted = ["all"] if "all" in metrics else dict.fromkeys([*metrics, keys[key].metric])
    return "+".join(wanted), key


def title(name: str, key: Key) -> str:
    """For people, such as "PSNR-HVS Cb (dB)"."""
    part = name.removeprefix(key.metric).removesuffix("_db").replace("_", " ").title()
    return key.metric.upper().replace("_", "-") + part + (f" ({key.unit})" if key.unit else "")
