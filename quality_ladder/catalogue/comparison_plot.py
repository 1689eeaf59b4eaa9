"""bd-rate.svg: a panel of bars for each metric. Importing this module loads Matplotlib."""

import io
from typing import TYPE_CHECKING

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .. import keys
from ..charts import COLOURS, INK, shorten
from ..plots import styled

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_NAMED = 60  # titles; more make a profile of thin bars
_GAIN, _LOSS = COLOURS[:2]


@styled()
def draw(comparison: "Comparison") -> bytes:
    """The titles are in the order of the first metric's rates, the best on top."""
    first = next(iter(comparison.mean))
    titles = sorted(
        (title for title in comparison.titles if title.rates),
        key=lambda title: title.rates[first].percent if first in title.rates else float("inf"),
    )
    named = len(titles) <= _MOST_NAMED
    size = 3 + 2.2 * len(comparison.mean), 1.6 + (0.25 * len(titles) if named else 6)
    figure = Figure(figsize=size, dpi=72, layout="constrained")
    panels = figure.subplots(1, len(comparison.mean), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (key, mean) in zip(panels, comparison.mean.items(), strict=True):
        bars = {row: t.rates[key].percent for row, t in enumerate(titles) if key in t.rates}
        colours = [_GAIN if percent < 0 else _LOSS for percent in bars.values()]
        axes.barh([*bars], [*bars.values()], 0.7 if named else 1, color=colours, linewidth=0)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.axvline(mean.percent, color=INK, linewidth=1.2, linestyle="--")
        name = shorten(keys.title(key, comparison.keys[key]), 24)
        axes.set_title(f"{name}\nmean {mean.percent:+.2f}% of {mean.titles}", fontsize=10)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(PercentFormatter())
        axes.grid(False, axis="y")
        axes.tick_params(left=False)
    names = [shorten(title.name, 32) for title in titles] if named else []
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set(ylim=(len(titles) - 0.4, -0.6), ylabel="" if named else f"{len(titles)} titles")
    anchor, test = (shorten(path, 24) for path in (comparison.anchor, comparison.test))
    figure.suptitle(f"BD-rate of {test} against {anchor}", fontweight="bold", fontsize=11)
    figure.supxlabel("Bitrate at equal quality; less is better", fontsize=10)
    output = io.BytesIO()
    figure.savefig(output, format="svg", bbox_inches="tight", metadata={"Date": None})
    return output.getvalue()
