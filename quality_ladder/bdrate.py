"""The Bjøntegaard delta rate between two stored results."""

import itertools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .console import LadderError
from .folder import RESULT
from .hull import Point, convex_hull
from .result import FORMAT_VERSION


@dataclass(frozen=True)
class Curve:
    name: str
    points: Sequence[Point]


@dataclass(frozen=True)
class BdRate:
    percent: float  # negative where the test needs fewer bits than the anchor
    low: float  # the range of quality that it is the average over
    high: float


def _check_monotonic(curve: Curve) -> None:
    for a, b in itertools.pairwise(sorted(set(curve.points))):
        if b.quality <= a.quality or b.bitrate == a.bitrate:
            raise LadderError(
                f"{curve.name}: the curve is not monotonic: {a.quality:g} at {a.bitrate:.0f} b/s, "
                f"then {b.quality:g} at {b.bitrate:.0f} b/s; --hull leaves such points out"
            )


def _rising(curve: Curve) -> list[Point]:
    _check_monotonic(curve)
    points = sorted(set(curve.points))
    if len(points) < 2:
        raise LadderError(f"{curve.name}: a curve needs two points or more")
    return points


def bd_rate(anchor: Curve, test: Curve) -> BdRate:
    """Interpolates log rate over quality with PCHIP, and averages the gap where both exist."""
    from scipy.interpolate import PchipInterpolator  # slow, and needed nowhere else

    curves = [_rising(anchor), _rising(test)]
    low = max(points[0].quality for points in curves)
    high = min(points[-1].quality for points in curves)
    if low >= high:
        spans = [f"{points[0].quality:g} to {points[-1].quality:g}" for points in curves]
        raise LadderError(
            f"the curves do not overlap: {anchor.name} covers {spans[0]}, {test.name} {spans[1]}"
        )
    anchor_area, test_area = (
        PchipInterpolator([p.quality for p in points], [math.log(p.bitrate) for p in points])
        .integrate(low, high)
        .item()
        for points in curves
    )
    return BdRate(100 * math.expm1((test_area - anchor_area) / (high - low)), low, high)


def _number(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"{what} is {json.dumps(value)}, not a number")
    return value


def _points(result: Any, name: str, key: str, hull_only: bool) -> list[Point]:
    """The curves of several sizes cross, so a grid of sizes and qualities counts as its hull."""
    renditions = [r for r in result["renditions"] if not r.get("partial")]
    if any(key not in r["scores"] for r in renditions):
        raise ValueError(f"it has no {key} scores; choose others with --key")
    points = [
        Point(_number(r["bitrate"], "a bitrate"), _number(r["scores"][key], f"a {key} score"))
        for r in renditions
    ]
    if any(point.bitrate <= 0 for point in points):
        raise ValueError("a bitrate is not positive")
    sizes: dict[object, list[Point]] = {}
    for rendition, point in zip(renditions, points, strict=True):
        sizes.setdefault(rendition.get("height"), []).append(point)
    if not hull_only:
        if len(sizes) in (1, len(points)):  # one size, or a finished ladder
            return points
        for height, group in sizes.items():
            _check_monotonic(Curve(f"{name} at {height}p", group))
    return [points[index] for index in convex_hull(points)]


@dataclass(frozen=True)
class Stored:
    key: str
    curve: Curve
    conditions: dict[str, object]  # what two results must share for a fair comparison


def load(path: Path, key: str | None, hull_only: bool) -> Stored:
    """Reads a ladder.json, or the one in a folder. With no key, takes the one it was ranked by."""
    file = path / RESULT if path.is_dir() else path
    try:
        result = json.loads(file.read_bytes())
        if (version := _number(result.get("version", 1), "the version")) > FORMAT_VERSION:
            raise ValueError(f"its format version, {version}, needs a newer release")
        key = key or result.get("key", "psnr_hvs")
        conditions = {
            "source": [result.get("source", {}).get(name) for name in ("width", "height", "bytes")],
            "scaler": result.get("filter_options", {}).get("scaler"),
        }
        return Stored(key, Curve(str(path), _points(result, str(path), key, hull_only)), conditions)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise LadderError(f"{file}: not JSON: {error}") from None
    except ValueError as error:
        raise LadderError(f"{file}: {error}") from None
    except KeyError as error:
        raise LadderError(f"{file}: not a ladder result: it lacks {error}") from None
    except (TypeError, AttributeError):
        raise LadderError(f"{file}: not a ladder result") from None
