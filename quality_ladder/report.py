"""A ladder as a table for people and as CSV."""

import csv
import io
import unicodedata
from collections.abc import Sequence

from .console import printable
from .keys import Key, main_keys
from .result import Ladder, Rendition


def bitrate_text(bitrate: float) -> str:
    for unit, size in (("Gb/s", 1e9), ("Mb/s", 1e6)):
        if bitrate >= size * 0.9995:
            return f"{bitrate / size:.3g} {unit}"
    return f"{bitrate / 1e3:.3g} kb/s"


def score_text(key: Key, score: float | None) -> str:
    return "-" if score is None else f"{score:.{2 if key.unit else 4}f}"


def _verdict(rendition: Rendition) -> str:
    if rendition.partial:
        return "partial"
    return "keep" if rendition.suggested else "on hull" if rendition.on_hull else ""


def _columns(text: str) -> int:
    """How wide a terminal shows it."""
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in spacing)


def _align(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first and last columns go to the left, and the numbers between them to the right."""
    widths = [max(map(_columns, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = [" " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True)]
        numbers = [pad + cell for pad, cell in zip(pads[1:-1], row[1:-1], strict=True)]
        lines.append("  ".join([row[0] + pads[0], *numbers, row[-1]]).rstrip())
    return lines


def by_bitrate(ladder: Ladder) -> list[Rendition]:
    """In the order of the table."""
    return sorted(ladder.renditions, key=lambda rendition: -rendition.bitrate)


def cells(ladder: Ladder) -> list[list[str]]:
    """The heading, then a row for each rendition: its name, numbers, and a verdict."""
    key = ladder.key
    others = [name for name in main_keys(ladder.keys).values() if name != key]
    rows = [["rendition", "size", "kb/s", key, "5% low", "1% low", *others, ""]]
    for r in by_bitrate(ladder):
        low = r.percentiles[key]
        rows.append(
            [printable(r.name), f"{r.width}x{r.height}", f"{r.bitrate / 1000:.1f}"]
            + [
                score_text(ladder.keys[key], score)
                for score in (r.scores[key], low["p5"], low["p1"])
            ]
            + [score_text(ladder.keys[other], r.scores.get(other)) for other in others]
            + [_verdict(r)]
        )
    return rows


def table(ladder: Ladder) -> str:
    key, ranked = ladder.key, by_bitrate(ladder)
    rungs = [f"{r.height}p at {bitrate_text(r.bitrate)}" for r in ranked if r.suggested]
    footer = [f"Suggested rungs, by {key}: {', '.join(rungs)}", f"Back end: {ladder.backend}"]
    return "\n".join([*_align(cells(ladder)), "", *footer])


def inert_path(path: str) -> str:
    """The same file, spelt so that no spreadsheet takes it for a formula."""
    return path if path[0].isalnum() or path[0] in "/." else f"./{path}"


def csv_text(ladder: Ladder) -> str:
    keys = list(ladder.keys)
    plain = ["width", "height", "bitrate", "frame_rate", "frames", "crf"]
    flags = ["on_hull", "suggested", "partial"]
    lows = [(key, low) for key in keys for low in ("p5", "p1")]
    text = io.StringIO()
    # Quoted text stays in one cell whichever separator a spreadsheet assumes.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    # Users name their models.
    names = [name if name[0].isalnum() else f"'{name}" for name in (*keys, *map("_".join, lows))]
    csv.writer(text, lineterminator="\n").writerow(["path", *plain, *flags, *names])
    for r in ladder.renditions:
        writer.writerow(
            [inert_path(r.path), *(getattr(r, name) for name in plain)]
            + [int(getattr(r, name)) for name in flags]
            + [r.scores.get(key) for key in keys]
            + [r.percentiles.get(key, {}).get(low) for key, low in lows]
        )
    return text.getvalue()
