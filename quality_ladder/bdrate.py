"""The Bjøntegaard delta rate between two stored results."""

import itertools
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .console import LadderError
from .folder import RESULT
from .hull import Point, convex_hull
from .ranking import are_fewer
from .result import FORMAT_VERSION

# The filters' options that change no score, and the defaults of those that do.
_INERT_OPTIONS = re.compile(r"metrics|gate|min_\w+|strict|n_threads|threads|pool|shortest|offset")
_DEFAULT_OPTIONS = {
    "model": "version=vmaf_v0.6.1",
    "n_subsample": "1",
    "scaler": "bicubic",
    "sync": "start",
    "ignore_tags": "0",
    "vif_gain_limit": "100",
    "ssim_scale": "0",
}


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


def _ranked(result: Any) -> list[Any]:
    """The renditions that show all the frames that any does."""
    whole = [r for r in result["renditions"] if not r.get("partial")]
    if all("lower_rate" in r for r in whole):
        return [r for r in whole if not r["lower_rate"]]
    # The first release did not mark them.
    source_rate = result.get("source", {}).get("frame_rate", math.inf)
    rates = [min(r.get("frame_rate", 1), source_rate) for r in whole]
    return [r for r, rate in zip(whole, rates, strict=True) if not are_fewer(rate, max(rates))]


def _points(renditions: Sequence[Any], name: str, key: str, hull_only: bool) -> list[Point]:
    """The curves of several sizes cross, so a grid of sizes and qualities counts as its hull."""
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


def _conditions(result: Any, renditions: Sequence[Any], key: str) -> dict[str, object]:
    """How the scores came about, by the words for it in a message. None where it is not known."""
    source = result.get("source", {})
    options = _DEFAULT_OPTIONS | result.get("filter_options", {})
    if result.get("keys", {}).get(key, {}).get("metric", "") != "vmaf":
        del options["model"]
    crops = {re.sub(r"(^|,)(?!crop=)[^,]*", "", r.get("source_filter", "")) for r in renditions}
    return {
        **{f"the source's {name}": source.get(name) for name in ("width", "height", "bytes")},
        "the source's fingerprint": source.get("fingerprint"),
        "the source's stream": source.get("stream") or 0,
        "the crop of the source": ", ".join(sorted(crop.strip(",") or "none" for crop in crops)),
        **{
            f"the option {name}": value
            for name, value in options.items()
            if not _INERT_OPTIONS.fullmatch(name)
        },
    }


@dataclass(frozen=True)
class Stored:
    key: str
    curve: Curve
    conditions: dict[str, object]  # what two results must share for a fair comparison
    frames: int  # scored of each rendition
    start: int  # the source's frames before those


def load(path: Path, key: str | None, hull_only: bool) -> Stored:
    """Reads a ladder.json, or the one in a folder. With no key, takes the one it was ranked by."""
    file = path / RESULT if path.is_dir() else path
    try:
        result = json.loads(file.read_bytes())
        if (version := _number(result.get("version", 1), "the version")) > FORMAT_VERSION:
            raise ValueError(f"its format version, {version}, needs a newer release")
        key = key or result.get("key", "psnr_hvs")
        ranked = _ranked(result)
        return Stored(
            key,
            Curve(str(path), _points(ranked, str(path), key, hull_only)),
            _conditions(result, ranked, key),
            frames=min((r.get("frames", 0) for r in ranked), default=0),
            start=max([0, *(r.get("offset", 0) for r in ranked)]),
        )
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise LadderError(f"{file}: not JSON: {error}") from None
    except ValueError as error:
        raise LadderError(f"{file}: {error}") from None
    except KeyError as error:
        raise LadderError(f"{file}: not a ladder result: it lacks {error}") from None
    except (TypeError, AttributeError):
        raise LadderError(f"{file}: not a ladder result") from None


def _differences(anchor: Stored, test: Stored) -> list[str]:
    found = []
    for name in anchor.conditions | test.conditions:
        a, b = (stored.conditions.get(name, "not set") for stored in (anchor, test))
        if a != b and None not in (a, b):
            found.append(f"{name} is {a} against {b}")
    fewer, more = sorted((anchor.frames, test.frames))
    slack = min(0.02 * more, max(3, 0.002 * more))  # an encoder may drop a frame or two at the end
    if more - fewer > slack:
        found.append(f"{anchor.frames} frames were scored against {test.frames}")
    elif abs(anchor.start - test.start) > slack:
        found.append(f"they begin at the source's frame {anchor.start} against {test.start}")
    return found


@dataclass(frozen=True)
class Comparison(BdRate):
    key: str
    anchor: Curve
    test: Curve


def compare(anchor_path: Path, test_path: Path, key: str | None, hull_only: bool) -> Comparison:
    """Refuses results whose scores differ for another reason than their encodes."""
    anchor = load(anchor_path, key, hull_only)
    test = load(test_path, anchor.key, hull_only)
    if differences := _differences(anchor, test):
        raise LadderError(
            f"{anchor_path} and {test_path} cannot be compared: {'; '.join(differences)}. "
            "Score both on the same frames of one source, with the same options"
        )
    rate = bd_rate(anchor.curve, test.curve)
    return Comparison(rate.percent, rate.low, rate.high, anchor.key, anchor.curve, test.curve)
