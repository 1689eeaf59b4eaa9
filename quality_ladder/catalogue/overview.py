"""A catalogue as a table, as JSON and CSV, and as the page that links its titles' reports."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, astuple, fields
from typing import Any

from .. import charts, keys, pages, report
from ..console import printable
from .outcome import FORMAT_VERSION, RESULT, Entry, Rung, Summary


def _ladders(entries: Sequence[Entry]) -> list[tuple[Entry, Summary]]:
    return [(e, ladder) for e in entries if (ladder := e.outcome.ladder) and ladder.rungs]


def _tally(entries: Sequence[Entry]) -> str:
    counts = Counter(entry.outcome.status for entry in entries)
    parts = [f"{counts[s]} {s}" for s in ("finished", "failed", "pending") if counts[s]]
    return f"{len(entries)} title{'s' * (len(entries) > 1)}: {', '.join(parts)}"


def _remark(entry: Entry) -> str:
    ladder, status = entry.outcome.ladder, entry.outcome.status
    if not ladder or status != "finished":
        return status
    return f"{ladder.warnings} warning{'s' * (ladder.warnings > 1)}" if ladder.warnings else ""


def _cells(entries: Sequence[Entry]) -> list[list[str]]:
    """The heading, then a row for each title, with the figures of its top rung."""
    key = next((ladder.key for _, ladder in _ladders(entries)), "score")
    rows = [["title", "size", "rungs", "top rung", "kb/s", printable(key), "1% low", ""]]
    for entry in entries:
        figures = ["-"] * 6
        if (ladder := entry.outcome.ladder) and ladder.rungs:
            top = ladder.rungs[-1]
            figures = [
                f"{ladder.width}x{ladder.height}",
                f"{len(ladder.rungs)} of {ladder.renditions}",
                f"{top.height}p",
                f"{top.bitrate / 1000:.1f}",
                *(report.score_text(ladder.kind, score) for score in (top.score, top.p1)),
            ]
        rows.append([printable(entry.name), *figures, _remark(entry)])
    return rows


def table(entries: Sequence[Entry]) -> str:
    kept = sum(entry.outcome.kept for entry in entries)
    note = f" ({kept} kept from an earlier run)" if kept else ""
    return "\n".join([*report.laid_out(_cells(entries)), "", _tally(entries) + note])


def _json(entries: Sequence[Entry]) -> bytes:
    titles = [
        {
            "name": entry.name,
            "source": entry.source,
            "folder": entry.folder,
            "status": entry.outcome.status,
            "errors": entry.outcome.errors,
            "ladder": entry.outcome.ladder and asdict(entry.outcome.ladder),
        }
        for entry in entries
    ]
    return json.dumps({"version": FORMAT_VERSION, "titles": titles}, indent=2).encode() + b"\n"


def _csv(entries: Sequence[Entry]) -> bytes:
    """A row for each rung, and one for a title that has none."""
    rung_fields = [field.name for field in fields(Rung)]
    rows: list[Sequence[object]] = [["title", "status", "key", "rung", *rung_fields[1:], "errors"]]
    for entry in entries:
        outcome, ladder = entry.outcome, entry.outcome.ladder
        rungs = [(ladder.key, *astuple(rung)) for rung in ladder.rungs] if ladder else []
        for rung in rungs or [(None,) * (1 + len(rung_fields))]:
            rows.append([entry.name, outcome.status, *rung, "; ".join(outcome.errors)])
    return report.inert_csv(rows)


def _line(entry: Entry, ladder: Summary) -> dict[str, Any]:
    name = pages.plot_text(charts.shorten(entry.name))
    texts = [
        f"{name}<br>{rung.height}p, {report.bitrate_text(rung.bitrate)}, "
        + report.score_text(ladder.kind, rung.score)
        for rung in ladder.rungs
    ]
    return {
        "name": name,
        "link": f"{entry.folder}/report.html",
        "x": [rung.bitrate for rung in ladder.rungs],
        "y": [rung.score for rung in ladder.rungs],
        "text": texts,
    }


def _page(name: str, entries: Sequence[Entry]) -> bytes:
    ladders = _ladders(entries)
    metric = next((keys.title(ladder.key, ladder.kind) for _, ladder in ladders), "")
    heading, *rows = _cells(entries)
    return pages.render(
        "catalogue.html",
        name=name,
        tally=_tally(entries),
        entries=entries,
        heading=heading,
        rows=rows,
        data={
            "key": pages.plot_text(metric),
            "colours": charts.COLOURS,
            "lines": [_line(entry, ladder) for entry, ladder in ladders],
        },
    )


def files(name: str, entries: Sequence[Entry]) -> dict[str, bytes]:
    return {
        RESULT: _json(entries),
        "catalogue.csv": _csv(entries),
        "report.html": _page(name, entries),
    }
