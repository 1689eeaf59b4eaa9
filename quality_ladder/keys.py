"""The metrics and keys that an ffmpeg's quality filters offer, as their help lists them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .console import LadderError, UsageError
from .request import Request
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


def _check_rankable(keys: Mapping[str, Key], key: str) -> None:
    if key not in keys:
        raise UsageError(f"--key: no key '{key}' in {', '.join(keys)}")
    if keys[key].lower_is_better:
        raise UsageError(f"renditions cannot be ranked by {key}, as lower is better; set --key")


def metrics_option(keys: Mapping[str, Key], request: Request) -> str | None:
    """quality-score's --metrics, with the key's among them. Refuses names that `keys` lack."""
    main, metrics = main_keys(keys), [metric for metric in request.metrics if metric]
    adds = not any(request.metrics[:1])  # to the default ones
    if unknown := [metric for metric in metrics if metric not in (*main, "all")]:
        raise UsageError(f"--metrics: no metric '{unknown[0]}' in {', '.join(main)}")
    key = request.key or (None if adds else main.get(metrics[0]))
    if key and request.model and key not in keys:
        # A model's keys begin with its name.
        names = re.findall(r"\bname=([^:|\\]+)", request.model)
        key = "vmaf" if key.startswith(("vmaf", *names)) else key
    if key:
        _check_rankable(keys, key)
        metrics.append(keys[key].metric)
    if "all" in metrics:
        return "all"
    return "+" * adds + ",".join(dict.fromkeys(metrics)) if metrics else None


def ranking_key(scored: Mapping[str, Key], request: Request) -> str:
    """The one asked for, else the first metric's. A build without models has no VMAF."""
    main = main_keys(scored)
    first = (main[metric] for metric in (*request.metrics[:1], "vmaf", *main) if metric in main)
    return request.key or next(first, "")


def title(name: str, key: Key) -> str:
    """For people, such as "PSNR-HVS Cb (dB)"."""
    part = name.removeprefix(key.metric).removesuffix("_db").replace("_", " ").title()
    return key.metric.upper().replace("_", "-") + part + (f" ({key.unit})" if key.unit else "")
