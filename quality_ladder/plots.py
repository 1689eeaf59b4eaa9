"""The SVG plots. Importing this module loads Matplotlib, which is slow."""

import io
import itertools
import math
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from . import charts, keys
from .charts import COLOURS, INK, shorten
from .framelog import FrameLog
from .report import bitrate_text
from .result import Ladder, Rendition

_STYLE = {
    "text.parse_math": False,  # a $ in a file name is a $
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "ladder",  # the same result gives the same file
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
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
_MARKERS = "os^Dv"
_DASHES = ("-", "--", ":", "-.")
_MOST_POINTS = 1000
_DRAWING = threading.Lock()  # Matplotlib's settings are global, and a worker may have threads


@contextmanager
def styled() -> Iterator[None]:
    """The user's Matplotlib settings play no part."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw it
        yield


@styled()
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


def _bitrate_axis(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.margins(x=0.05, y=0.16)
    low, high = axes.get_xlim()
    axes.set_xlim(left=low * (low / high) ** 0.1)  # room for the lowest rung's label
    subs = (1.0,) if high / low > 500 else (1.0, 2.0, 5.0)
    axes.xaxis.set_major_locator(LogLocator(subs=subs) if high / low > 6 else MaxNLocator(6))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda bitrate, _: bitrate_text(bitrate)))


@styled()
def _rate_quality(axes: Axes, ladder: Ladder, logs: Mapping[str, FrameLog]) -> bytes:
    key, drawn = ladder.key, charts.drawn_means(ladder, logs)
    title = f"Rate against quality: {shorten(Path(ladder.source.path).name)}"
    axes.set(xlabel="Video bitrate", ylabel=f"Mean {keys.title(key, ladder.keys[key])}")

    def plot(renditions: Iterable[Rendition], **style: Any) -> Artist:
        points = sorted((r.bitrate, drawn[r.id]) for r in renditions)
        return axes.plot([x for x, _ in points], [y for _, y in points], **style)[0]

    entries = []
    for curve in charts.curves(ladder):
        line = plot(
            curve.renditions,
            color=curve.colour,
            marker=_MARKERS[curve.style % len(_MARKERS)],
            linestyle=_DASHES[curve.style % len(_DASHES)] if curve.rises else "",
            markersize=5,
            linewidth=1.3,
        )
        entries.append((line, curve.label))
    on_hull = (r for r in ladder.renditions if r.on_hull)
    hull = plot(on_hull, color=charts.HULL_COLOUR, linewidth=7, solid_capstyle="round", zorder=1)
    rungs = (r for r in ladder.renditions if r.suggested)
    rings = plot(rungs, marker="o", linestyle="", color=INK, markersize=12, markerfacecolor="none")
    for r, lines in charts.point_labels(ladder, drawn):
        # Above and to the left of a hull point there is nothing to hide.
        axes.annotate(
            "\n".join(lines),
            (r.bitrate, drawn[r.id]),
            xytext=(-7, 5),
            textcoords="offset points",
            horizontalalignment="right",
            verticalalignment="bottom",
            fontsize=8,
        )
    _bitrate_axis(axes)
    return _finish(axes, title, [*entries, (hull, "convex hull"), (rings, "suggested rung")])


@styled()
def _quality_over_time(axes: Axes, ladder: Ladder, logs: Mapping[str, FrameLog]) -> bytes:
    shown = charts.prominent(ladder)
    subject = "Quality" if len(shown) == len(ladder.renditions) else "Quality of the rungs"
    title = f"{subject} over time: {shorten(Path(ladder.source.path).name)}"
    ceiling = charts.ceiling([logs[r.id] for r in shown])
    y_label = keys.title(ladder.key, ladder.keys[ladder.key])
    if any(r.frames > _MOST_POINTS for r in shown):
        y_label += ", worst frame of each stretch"
    axes.set(xlabel="Time (s)", ylabel=y_label)
    entries: list[tuple[Artist, str]] = []
    styles = itertools.cycle(itertools.product(_DASHES, COLOURS))
    for r, (dashes, colour) in zip(shown, styles, strict=False):
        times, values = zip(*charts.thin(logs[r.id], _MOST_POINTS), strict=True)
        drawn = [min(value, ceiling) for value in values]
        marker = "o" if len(times) == 1 else ""
        (line,) = axes.plot(times, drawn, dashes, color=colour, linewidth=1.1, marker=marker)
        entries.append((line, f"{', '.join(charts.rung_label(r))}\n{shorten(r.name)}"))
    if ceiling < math.inf:
        entries.append((axes.axhline(ceiling, color=INK, linestyle=":", lw=0.8), "this or higher"))
    axes.margins(x=0.01)
    return _finish(axes, title, entries)


class Plots:
    """Made while ffmpeg runs, and drawn once."""

    def __init__(self) -> None:
        self._axes = _blank(), _blank()

    def draw(self, ladder: Ladder, logs: Mapping[str, FrameLog]) -> dict[str, bytes]:
        """`logs` goes by the renditions' ids."""
        return {
            "rate-quality.svg": _rate_quality(self._axes[0], ladder, logs),
            "quality-over-time.svg": _quality_over_time(self._axes[1], ladder, logs),
        }
