"""Reads the JSON log of a quality filter."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path

_LOWS = ("min", "p1", "p5")


@dataclass(frozen=True)
class FrameLog:
    """Keys are the filters' own names (vif), not the log's (integer_vif)."""

    path: Path
    means: dict[str, float]
    percentiles: dict[str, dict[str, float]]
    times: list[float]  # seconds from the first scored frame
    values: list[float]  # of one key, since a long video's would fill the memory
    steps: list[int]  # in source frames, from each scored frame to the next


def _key(log_name: str) -> str:
    return log_name.removeprefix("integer_").removeprefix("float_")


def read(path: Path, key: str, frame_rate: float) -> FrameLog | None:
    """None unless the filter scored its inputs to the end. The rate serves where times lack."""
    try:
        log = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    frames, pooled = log["frames"], log["pooled_metrics"]
    if not log["complete"] or not frames:
        return None
    times = [frame.get("timestamp") for frame in frames]
    if None in times:
        times = [frame["frameNum"] / frame_rate for frame in frames]
    return FrameLog(
        path=path,
        means={_key(name): pool["mean"] for name, pool in pooled.items()},
        percentiles={
            _key(name): {low: pool[low] for low in _LOWS} for name, pool in pooled.items()
        },
        times=[time - times[0] for time in times],
        values=[frame["metrics"][name] for name in pooled if _key(name) == key for frame in frames],
        steps=[b["referenceNum"] - a["referenceNum"] for a, b in itertools.pairwise(frames)],
    )
