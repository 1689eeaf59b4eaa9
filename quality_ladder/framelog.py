"""Reads the JSON log of a quality filter."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import moments


@dataclass(frozen=True)
class FrameLog:
    """The lists go by scored frame."""

    path: Path
    source_times: list[float]  # in seconds, on a clock that never goes back
    values: list[float]  # of one key, since a long video's would fill the memory
    steps: list[int]  # in source frames, from each scored frame to the next
    numbers: list[int]  # the places in the rendition
    pairs: int  # frames that have a partner, scored or not
    pictures: int  # different partners among those
    length: float  # the seconds of the source that they span
    best: float | None  # of the frames that count in the mean; none if that is the cap
    worst: list[moments.Moment]


def _source_times(frames: list[Any], frame_rate: float) -> list[float]:
    """The rate serves where the source has no timestamps, or where they go back."""
    time, number = "referenceTimestamp", "referenceNum"
    times = [frames[0].get(time, frames[0][number] / frame_rate)]
    for before, frame in itertools.pairwise(frames):
        step = frame[time] - before[time] if time in frame and time in before else -1
        if step < 0:
            step = (frame[number] - before[number]) / frame_rate
        times.append(times[-1] + step)
    return times


def _best(log: Any, name: str) -> float | None:
    pooled = log["pooled_metrics"][name]
    best: float = log.get("summary_metrics", {}).get(name, pooled)["max"]
    mostly_capped = 2 * pooled.get("capped", 0) > len(log["frames"])
    return None if best == pooled["max"] and mostly_capped else best


def read(path: Path, key: str, frame_rate: float) -> FrameLog:
    """`key` is the filters' own name (vif), not the log's (integer_vif). The source's rate."""
    log = json.loads(path.read_bytes())
    frames, pairing, name = log["frames"], log["pairing"], log["keys"][key]
    numbers = [frame["frameNum"] for frame in frames]
    values = [frame["metrics"][name] for frame in frames]
    times = _source_times(frames, frame_rate)
    span = times[-1] - times[0]
    frame_time = span / (numbers[-1] - numbers[0]) if span else 1 / frame_rate
    return FrameLog(
        path=path,
        source_times=times,
        values=values,
        steps=[b["referenceNum"] - a["referenceNum"] for a, b in itertools.pairwise(frames)],
        numbers=numbers,
        pairs=pairing["pairs"],
        pictures=pairing["pairs"] - pairing["repeated"],
        length=frame_time * pairing["pairs"],
        best=_best(log, name),
        worst=moments.worst(frames, times, values),
    )
