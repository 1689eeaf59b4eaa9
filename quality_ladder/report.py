"""A ladder as a table for people and as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence

from prettytable import PrettyTable

from .console import printable
from .keys import Key, main_keys
from .ranking import are_fewer
from .result import Ladder, Rendition


def bitrate_text(bitrate: float) -> str:
    for unit, size in (("Gb/s", 1e9), ("Mb/s", 1e6)):
        if bitrate >= size * 0.9995:
            return f"{bitrate / size:.3g} {unit}"
    return f"{bitrate / 1e3:.3g} kb/s"


def score_text(key: Key, score: float | None) -> str:
    near_one = not key.unit and key.metric not in ("vmaf", "cambi")
    return "-" if score is None else f"{score:.{4 if near_one else 2}f}"


def _verdict(rendition: Rendition) -> str:
    if rendition.partial:
        return "partial"
    if rendition.lower_rate:
        return "keep, lower rate" if rendition.suggested else "lower rate"
    return "keep" if rendition.suggested else "on hull" if rendition.on_hull else ""


def by_bitrate(ladder: Ladder) -> list[Rendition]:
    """In the order of the table."""
    return sorted(ladder.renditions, key=lambda rendition: -rendition.bitrate)


def _rates_differ(ladder: Ladder) -> bool:
    rates = [ladder.source.frame_rate, *(r.frame_rate for r in ladder.renditions)]
    return are_fewer(min(rates), max(rates))


def cells(ladder: Ladder) -> list[list[str]]:
    """The heading, then a row for each rendition: its name, numbers, and a verdict."""
    key, show_rate = ladder.key, _rates_differ(ladder)
    main = main_keys(ladder.keys).values()
    models = [name for name, kind in ladder.keys.items() if kind.metric == "vmaf"]
    others = [name for name in dict.fromkeys([*models, *main]) if name != key]
    heading = ["rendition", "size", *["fps"] * show_rate, "kb/s", key, "5% low", "1% low", *others]
    rows = [[*map(printable, heading), ""]]
    for r in by_bitrate(ladder):
        ranked_by = r.scores[key], r.percentiles[key]["p5"], r.percentiles[key]["p1"]
        rows.append(
            [printable(r.name), f"{r.width}x{r.height}", *[f"{r.frame_rate:.4g}"] * show_rate]
            + [f"{r.bitrate / 1000:.1f}"]
            + [score_text(ladder.keys[key], score) for score in ranked_by]
            + [score_text(ladder.keys[other], r.scores.get(other)) for other in others]
            + [_verdict(r)]
        )
    return rows


def laid_out(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row. The first and last columns are text, the others numbers."""
    # The heading is an ordinary row: users name their models, and field names must be unique.
    columns = list(zip(*rows, strict=True))
    layout = PrettyTable(header=False, border=False, padding_width=1)
    for n, column in enumerate(columns):
        layout.add_column(str(n), list(column), "r" if 0 < n < len(columns) - 1 else "l")
    return [line[1:].rstrip() for line in layout.get_string().split("\n")]


def table(ladder: Ladder) -> str:
    show_rate = _rates_differ(ladder)
    rungs = [
        f"{r.height}p{f'{r.frame_rate:.4g}' * show_rate} at {bitrate_text(r.bitrate)}"
        for r in by_bitrate(ladder)
        if r.suggested
    ]
    return "\n".join(
        [
            *laid_out(cells(ladder)),
            "",
            f"Suggested rungs, by {printable(ladder.key)}: {', '.join(rungs)}",
            f"Back end: {ladder.backend}",
        ]
    )


def problems(ladder: Ladder) -> list[str]:
    """Why the result is not the whole truth."""
    found = []
    broken = [f.path for f in ladder.failed] + [r.id for r in ladder.renditions if r.partial]
    if broken:
        found.append(f"broken, and left out of the ladder: {', '.join(broken)}")
    if ladder.source.damaged:
        found.append(f"{ladder.source.path}: the source is damaged, so the scores may be wrong")
    return found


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
    csv.writer(text, lineterminator="\n").writerow(
        ["path", *plain, *flags, *names, "lower_rate", "stream"]
    )
    for r in ladder.renditions:
        writer.writerow(
            [inert_path(r.path), *(getattr(r, name) for name in plain)]
            + [int(getattr(r, name)) for name in flags]
            + [r.scores.get(key) for key in keys]
            + [r.percentiles.get(key, {}).get(low) for key, low in lows]
            + [int(r.lower_rate), r.stream]
        )
    return text.getvalue()


def inert_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """For spreadsheets. Text that one could take for a formula gets an apostrophe in front."""

    def inert(cell: object) -> object:
        if not isinstance(cell, str) or not cell:
            return cell
        return "'" * (not cell[0].isalnum() and cell[0] != "/") + printable(cell)

    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue().encode()
