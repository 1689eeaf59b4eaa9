"""Finds the worst moments in the frames of a log."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

_COUNT = 3
_APART = 5  # seconds, or less in a short clip: closer frames show the same fault


class Place(NamedTuple):
    """Where a frame is in its input."""

    number: int
    timestamp: float | None  # none unless the input's timestamps tell its frames apart


@dataclass(frozen=True)
class Moment:
    time: float  # in the source
    score: float
    encode: Place
    source: Place


def _places(
    frames: Sequence[Any], indexes: Sequence[int], number: str, timestamp: str
) -> list[Place]:
    timed = all(timestamp in frame for frame in frames) and all(
        b[timestamp] > a[timestamp] or b[number] <= a[number] for a, b in itertools.pairwise(frames)
    )
    return [Place(frames[i][number], frames[i][timestamp] if timed else None) for i in indexes]


def worst(frames: Sequence[Any], times: Sequence[float], values: Sequence[float]) -> list[Moment]:
    """The lowest scores that lie well apart, worst first. The three lists go by scored frame."""
    apart = min(_APART, (times[-1] - times[0]) / (2 * _COUNT))
    found: list[int] = []
    for index in sorted(range(len(values)), key=values.__getitem__):
        if all(abs(times[index] - times[other]) > apart for other in found):
            found.append(index)
        if len(found) == _COUNT:
            break
    encode = _places(frames, found, "frameNum", "timestamp")
    source = _places(frames, found, "referenceNum", "referenceTimestamp")
    return [
        Moment(times[index], values[index], *places)
        for index, *places in zip(found, encode, source, strict=True)
    ]
