"""Reads the JSON log of a quality filter."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import moments

_LOWS = ("min", "p1", "p5")


@dataclass(frozen=True)
class FrameLog:
    """Keys are the filters' own names (vif), not the log's (integer_vif)."""

    path: Path
    means: dict[str, float]
    percentiles: dict[str, dict[str, float]]
    source_times: list[float]
    values: list[float]  # of one key, since a long video's would fill the memory
    steps: list[int]  # in source frames, from each scored frame to the next
    best: float | None  # of the frames that count in the mean; none if that is the cap
    worst: list[moments.Moment]


def _log_names(log: dict[str, Any]) -> dict[str, str]:
    """By key. Logs of the first release do not list them."""
    return log.get("keys") or {
        name.removeprefix("integer_").removeprefix("float_"): name for name in log["pooled_metrics"]
    }


def _best(log: Any, name: str) -> float | None:
    pooled = log["pooled_metrics"][name]
    best: float = log.get("summary_metrics", {}).get(name, pooled)["max"]
    return (
        None if best == pooled["max"] and 2 * pooled.get("capped", 0) > len(log["frames"]) else best
    )


def read(path: Path, key: str, frame_rate: float) -> FrameLog | None:
    """None unless the filter scored its inputs to the end. The rate serves where times lack."""
    try:
        log = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    frames, names = log["frames"], _log_names(log)
    if not log["complete"] or not frames:
        return None
    # As in the filter's summary, a black leader lifts nothing.
    pooled = log["pooled_metrics"] | log.get("summary_metrics", {})
    times = [frame.get("referenceTimestamp") for frame in frames]
    if None in times:
        times = [frame["referenceNum"] / frame_rate for frame in frames]
    values = [frame["metrics"][names[key]] for frame in frames] if key in names else []
    return FrameLog(
        path=path,
        means={key: pooled[name]["mean"] for key, name in names.items()},
        percentiles={key: {low: pooled[name][low] for low in _LOWS} for key, name in names.items()},
        source_times=times,
        values=values,
        steps=[b["referenceNum"] - a["referenceNum"] for a, b in itertools.pairwise(frames)],
        best=_best(log, names[key]) if values else None,
        worst=moments.worst(frames, times, values),
    )
