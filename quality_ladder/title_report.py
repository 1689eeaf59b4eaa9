"""report.html of one title. The scripts in templates/ draw the data that is made here."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from . import charts, keys, pages, report, stills
from .console import LadderError, say
from .framelog import FrameLog
from .frames import Footage
from .pages import plot_text
from .plots import Plots
from .result import Ladder, Rendition

_TEMPLATE = "title.html"
_MOST_POINTS = 200_000  # over time, of all renditions together: a browser still zooms smoothly


def _rate_quality(ladder: Ladder, logs: Mapping[str, FrameLog]) -> dict[str, Any]:
    drawn = charts.drawn_means(ladder, logs)

    def point(r: Rendition) -> dict[str, Any]:
        score = report.score_text(ladder.keys[ladder.key], r.scores[ladder.key])
        lines = [charts.shorten(r.name), ", ".join([*charts.rung_label(r), score])]
        return {"x": r.bitrate, "y": drawn[r.id], "text": "<br>".join(map(plot_text, lines))}

    cheapest_first = report.by_bitrate(ladder)[::-1]
    return {
        "curves": [
            {
                "name": plot_text(curve.label),
                "colour": curve.colour,
                "style": curve.style,
                "rises": curve.rises,
                "points": [point(r) for r in curve.renditions],
            }
            for curve in charts.curves(ladder)
        ],
        "hull": [point(r) for r in cheapest_first if r.on_hull],
        "rungs": [point(r) for r in cheapest_first if r.suggested],
        "labels": [point(r) | {"lines": lines} for r, lines in charts.point_labels(ladder, drawn)],
    }


def _over_time(
    ladder: Ladder, logs: Mapping[str, FrameLog], colours: Mapping[str, str]
) -> dict[str, Any]:
    most = _MOST_POINTS // len(ladder.renditions)
    ceiling = charts.ceiling([logs[r.id] for r in ladder.renditions])
    lines = []
    for r in report.by_bitrate(ladder):
        points = charts.thin(logs[r.id], most)
        lines.append(
            {
                "name": plot_text(charts.shorten(r.name)),
                "label": ", ".join(charts.rung_label(r)),
                "colour": colours.get(r.id),
                "rung": r.suggested,
                "times": [round(time, 3) for time, _ in points],
                "scores": [round(score, 5) for _, score in points],
                "worst": [[m.time, m.score] for m in logs[r.id].worst] if r.suggested else [],
            }
        )
    return {
        "lines": lines,
        "ceiling": ceiling if ceiling < math.inf else None,
        "thinned": any(r.frames > most for r in ladder.renditions),
    }


def _page(
    ladder: Ladder,
    logs: Mapping[str, FrameLog],
    pictures: Mapping[str, list[stills.Still]],
    why_no_pictures: str | None,
) -> bytes:
    colours = {
        r.id: charts.COLOURS[index % len(charts.COLOURS)]
        for index, r in enumerate(charts.prominent(ladder))
    }
    heading, *rows = report.cells(ladder)
    data = {
        "key": plot_text(keys.title(ladder.key, ladder.keys[ladder.key])),
        "rate": _rate_quality(ladder, logs),
        "time": _over_time(ladder, logs, colours),
    }
    return pages.render(
        _TEMPLATE,
        name=Path(ladder.source.path).name,
        ladder=ladder,
        renditions=report.by_bitrate(ladder),
        problems=report.problems(ladder),
        heading=heading,
        rows=rows,
        variants=charts.variants(ladder),
        rung_label=charts.rung_label,
        colours=colours,
        data=data,
        stills=pictures,
        why_no_pictures=why_no_pictures,
        gain=stills.GAIN,
    )


class Drawings:
    """The plots and the report. Made while the scoring runs, since that takes most of a second."""

    def __init__(self) -> None:
        self._plots = Plots()
        pages.template(_TEMPLATE)

    def draw(
        self, ladder: Ladder, logs: Mapping[str, FrameLog], footage: Footage, threads: Executor
    ) -> dict[str, bytes]:
        """By file name. `logs` goes by the renditions' ids."""
        plots = threads.submit(self._plots.draw, ladder, logs)
        try:
            pictures, reason = stills.take(ladder, logs, footage, threads), None
        except LadderError as error:  # no reason to lose the scores
            pictures, reason = {}, str(error)
            say(f"warning: report.html lacks the pictures of the worst moments: {reason}")
        return {**plots.result(), "report.html": _page(ladder, logs, pictures, reason)}
