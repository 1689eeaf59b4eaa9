"""Draws the time of each metric against the picture's size."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, NullLocator, StrMethodFormatter

from .resident import MAIN_METRICS

LABELS = {"cpu": "CPU, one thread", "cuda": "CUDA", "vulkan": "Vulkan"}
TITLES = {"all three": "All three", "vif": "VIF", "ms_ssim": "MS-SSIM", "psnr_hvs": "PSNR-HVS"}


def draw(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """Takes the rows of a results file. The bars span the batches."""
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    panels = figure.subplots(1, len(MAIN_METRICS), sharey=True)
    for panel, metric in zip(panels, MAIN_METRICS, strict=True):
        for colour, (backend, label) in enumerate(LABELS.items()):
            points = {
                int(match[1]): row
                for row in rows
                if (row["section"], row["backend"]) == ("metrics", backend)
                and (match := re.fullmatch(rf"(\d+)p 8-bit {metric}", row["case"]))
            }
            if not points:
                continue
            medians = [row["median"] for row in points.values()]
            below = [row["median"] - row["min"] for row in points.values()]
            above = [row["max"] - row["median"] for row in points.values()]
            style: dict[str, Any] = {"marker": "o", "markersize": 4, "color": f"C{colour}"}
            panel.errorbar(list(points), medians, [below, above], label=label, **style)
            panel.set(xscale="log", yscale="log", title=TITLES[metric])
            panel.set_xticks(list(points), [f"{height}p" for height in points], rotation=45)
        panel.xaxis.set_minor_locator(NullLocator())
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        panel.yaxis.set_minor_formatter(NullFormatter())
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("milliseconds per pair, 8-bit 4:2:0")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "quality"}):
        figure.savefig(path, metadata={"Date": None})
