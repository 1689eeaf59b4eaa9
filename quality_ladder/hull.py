"""Which renditions are worth their bits."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple


class Point(NamedTuple):
    bitrate: float
    quality: float


def _below_chord(left: Point, middle: Point, right: Point) -> bool:
    (x0, y0), (x1, y1), (x2, y2) = (map(Fraction, point) for point in (left, middle, right))
    return (y1 - y0) * (x2 - x0) < (y2 - y0) * (x1 - x0)


def convex_hull(points: Sequence[Point]) -> list[int]:
    """The indices of the rising part of the upper hull over linear bitrate, cheapest first.

    No other point, nor any mix of two others, is better at the same bitrate. Of equal points,
    the first is taken.
    """
    hull: list[int] = []
    for i in sorted(range(len(points)), key=lambda i: (points[i].bitrate, -points[i].quality)):
        if hull and points[i].quality <= points[hull[-1]].quality:
            continue
        while len(hull) > 1 and _below_chord(points[hull[-2]], points[hull[-1]], points[i]):
            hull.pop()
        hull.append(i)
    return hull


def rungs_below(bitrate: float, points: Sequence[Point], step: float) -> list[int]:
    """Indices of hull points, each `step` times cheaper than the one above, cheapest first."""
    rungs: list[int] = []
    for i in reversed(convex_hull(points)):
        if points[i].bitrate * step <= bitrate and points[i].bitrate < bitrate:
            rungs.insert(0, i)
            bitrate = points[i].bitrate
    return rungs


def suggest_rungs(points: Sequence[Point], step: float, enough: float | None) -> list[int]:
    """Indices, cheapest first. The top rung is the cheapest that reaches `enough`, or the best.

    That one need not be on the hull: a mix of its neighbours may beat it, but cannot be served.
    """
    good = [i for i, point in enumerate(points) if enough is not None and point.quality >= enough]
    top = min(
        good or convex_hull(points)[-1:], key=lambda i: (points[i].bitrate, -points[i].quality)
    )
    return [*rungs_below(points[top].bitrate, points, step), top]
