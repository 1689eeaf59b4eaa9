"""The two plots. Importing this module loads Matplotlib, which is slow."""

import io
import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from . import keys
from .console import printable
from .framelog import FrameLog
from .report import bitrate_text
from .result import Ladder, Rendition

_INK = "#24292f"
_STYLE = {
    "text.parse_math": False,  # a $ in a file name is a $
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "ladder",  # the same result gives the same file
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": _INK,
    "axes.edgecolor": "#8c959f",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#eaeef2",
    "legend.frameon": False,
    "legend.fontsize": 9,
}
# Okabe and Ito's colours, which people with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS = "os^Dv"
_MOST_LINES = len(_COLOURS)
_MOST_POINTS = 1000
_LONGEST_NAME = 60


def _shorten(name: str) -> str:
    name, half = printable(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


@contextmanager
def _styled() -> Iterator[None]:
    """The user's Matplotlib settings play no part."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw it
        yield


@_styled()
def _blank() -> Axes:
    """Half of a plot's cost lies in its axes, ticks and fonts, which need no scores."""
    figure = Figure(figsize=(8, 4.8), dpi=72)
    FigureCanvasSVG(figure)
    axes = figure.add_axes((0.09, 0.11, 0.88, 0.8))
    axes.set(xlim=(0, 8), ylim=(0, 8))
    _finish(axes, "title", [(axes.patch, "label")])
    axes.autoscale()
    return axes


def _finish(axes: Axes, title: str, entries: Sequence[tuple[Artist, str]]) -> bytes:
    """The legend goes beside the plot, where it hides nothing."""
    title_text = axes.set_title(title, loc="left", y=1, fontweight="bold", fontsize=11, pad=10)
    handles, labels = zip(*entries, strict=True)  # or a label that begins with _ would be dropped
    legend = axes.legend(
        handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0
    )
    output = io.BytesIO()
    figure = axes.figure
    assert isinstance(figure, Figure)
    # "tight" would draw everything twice.
    extents = (part.get_tightbbox() for part in (figure.patch, axes.yaxis, title_text, legend))
    bounds = (
        Bbox.union([*filter(None, extents)])
        .padded(7)
        .transformed(figure.dpi_scale_trans.inverted())
    )
    figure.savefig(output, format="svg", bbox_inches=bounds, metadata={"Date": None})
    return output.getvalue()


def _series(renditions: Sequence[Rendition]) -> dict[str, list[Rendition]]:
    """Groups by size, largest first, and by codec and frame rate where those differ."""
    several_codecs = len({r.codec for r in renditions}) > 1
    several_rates = len({round(r.frame_rate) for r in renditions}) > 1
    groups: dict[str, list[Rendition]] = {}
    for r in sorted(renditions, key=lambda r: (-r.height, -r.width, r.bitrate)):
        label = f"{r.width}\N{MULTIPLICATION SIGN}{r.height}" + f" {r.codec}" * several_codecs
        label += f" {r.frame_rate:.0f} fps" * several_rates
        groups.setdefault(label, []).append(r)
    return groups


def _bitrate_axis(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.margins(x=0.05, y=0.12)
    low, high = axes.get_xlim()
    axes.set_xlim(left=low * (low / high) ** 0.1)  # room for the lowest rung's label
    subs = (1.0,) if high / low > 500 else (1.0, 2.0, 5.0)
    axes.xaxis.set_major_locator(LogLocator(subs=subs) if high / low > 6 else MaxNLocator(6))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda bitrate, _: bitrate_text(bitrate)))


@_styled()
def _rate_quality(axes: Axes, ladder: Ladder) -> bytes:
    key = ladder.key
    ranked = [rendition for rendition in ladder.renditions if not rendition.partial]
    title = f"Rate against quality: {_shorten(Path(ladder.source.path).name)}"
    axes.set(xlabel="Video bitrate", ylabel=f"Mean {keys.title(key, ladder.keys[key])}")
    entries: list[tuple[Artist, str]] = []
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    for (label, group), (colour, marker) in zip(_series(ranked).items(), styles, strict=False):
        xy = zip(*(rendition.point(key) for rendition in group), strict=True)
        (line,) = axes.plot(*xy, color=colour, marker=marker, markersize=5, linewidth=1.3)
        entries.append((line, label))

    xy = zip(*sorted(r.point(key) for r in ranked if r.on_hull), strict=True)
    (hull,) = axes.plot(*xy, color="#d0d7de", linewidth=7, solid_capstyle="round", zorder=1)
    rungs = [rendition for rendition in ranked if rendition.suggested]
    xy = zip(*(rung.point(key) for rung in rungs), strict=True)
    (rings,) = axes.plot(*xy, "o", color=_INK, markersize=12, markerfacecolor="none")
    for rung in rungs:
        # Above and to the left of a hull point there is nothing to hide.
        label = f"{rung.height}p" + ("" if rung.crf is None else f"\nCRF {rung.crf:g}")
        axes.annotate(
            f"{label}\n{bitrate_text(rung.bitrate)}",
            rung.point(key),
            xytext=(-7, 5),
            textcoords="offset points",
            horizontalalignment="right",
            verticalalignment="bottom",
            fontsize=8,
        )
    _bitrate_axis(axes)
    return _finish(axes, title, [*entries, (hull, "convex hull"), (rings, "suggested rung")])


def thin(times: Sequence[float], values: Sequence[float]) -> list[tuple[float, float]]:
    """Few enough points to draw: the worst frame of each stretch, so that no dip is lost."""
    stretch = -(-len(values) // _MOST_POINTS)
    worst = (
        min(range(start, min(start + stretch, len(values))), key=values.__getitem__)
        for start in range(0, len(values), stretch)
    )
    return [(times[frame], values[frame]) for frame in worst]


def usual_range(lines: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """Limits for the axis if black frames and fades, at up to 100 dB, would flatten the rest."""
    floor, peak = min(map(min, lines)), max(map(max, lines))
    below_peak = (sorted(value for value in line if value < peak) for line in lines)
    usual = max((line[len(line) * 19 // 20] for line in below_peak if line), default=floor)
    span = usual - floor
    flat_at_peak = any(min(line) == peak for line in lines)  # a lossless rendition
    if flat_at_peak or not 0 < span < peak - usual:
        return None
    return floor - 0.05 * span, usual + 0.3 * span


@_styled()
def _quality_over_time(axes: Axes, ladder: Ladder, logs: Mapping[str, FrameLog]) -> bytes:
    """Every rendition, or only the rungs where lines would crowd. `logs` goes by path."""
    key = ladder.key
    shown = sorted(ladder.renditions, key=lambda rendition: -rendition.scores[key])
    subject = "Quality"
    if len(shown) > _MOST_LINES:
        shown, subject = [r for r in shown if r.suggested], "Quality of the rungs"
    thinned = any(rendition.frames > _MOST_POINTS for rendition in shown)
    y_label = keys.title(key, ladder.keys[key]) + ", worst frame of each stretch" * thinned
    title = f"{subject} over time: {_shorten(Path(ladder.source.path).name)}"
    axes.set(xlabel="Time (s)", ylabel=y_label)
    entries: list[tuple[Artist, str]] = []
    scores: list[Sequence[float]] = []
    styles = itertools.cycle(itertools.product(("-", "--"), _COLOURS))
    for r, (dashes, colour) in zip(shown, styles, strict=False):
        times, values = zip(*thin(logs[r.path].times, logs[r.path].values), strict=True)
        marker = "o" if len(times) == 1 else ""
        (line,) = axes.plot(times, values, dashes, color=colour, linewidth=1.1, marker=marker)
        entries.append((line, f"{r.height}p, {bitrate_text(r.bitrate)}\n{_shorten(r.name)}"))
        scores.append(values)
    if limits := usual_range(scores):
        axes.set_ylim(limits)
    axes.margins(x=0.01)
    return _finish(axes, title, entries)


class Plots:
    """Made while ffmpeg runs, and drawn once."""

    def __init__(self) -> None:
        self._axes = _blank(), _blank()

    def draw(self, ladder: Ladder, logs: Mapping[str, FrameLog]) -> dict[str, bytes]:
        return {
            "rate-quality.svg": _rate_quality(self._axes[0], ladder),
            "quality-over-time.svg": _quality_over_time(self._axes[1], ladder, logs),
        }
