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


def suggest_rungs(points: Sequence[Point], step: float, enough: float | None) -> list[int]:
    """Indices of hull points whose bitrates are at least `step` times apart, cheapest first.

    They are taken from the top: the cheapest that reaches `enough`, or else the best.
    """
    hull = convex_hull(points)
    top = next((i for i in hull if enough is not None and points[i].quality >= enough), None)
    rungs = hull[-1:] if top is None else [top]
    for i in reversed(hull):
        if points[i].bitrate * step <= points[rungs[0]].bitrate and i != rungs[0]:
            rungs.insert(0, i)
    return rungs
