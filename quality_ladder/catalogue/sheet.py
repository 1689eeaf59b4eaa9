"""Reads the list of titles from a CSV file, as spreadsheets save it."""

import codecs
import csv
import glob
import io
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..console import UsageError, say

# By the column's role: its headings, in lower case and with no separators.
_HEADINGS = {
    "title": r"title(name)?|name",
    "source": r"(source|reference|master)s?(file|path)?",
    "encode": r"(encode|rendition)s?(files?|paths?)?(\d.*)?|\d+p\d*",
    "size": r"sourcesize",
    "pix-fmt": r"sourcepixfmt",
    "rate": r"sourcerate",
    "format": r"sourceformat",
    "stream": r"sourcestream",
    "rotate": r"sourcerotate",
}
_SEPARATORS = "\t;,|"
# What Excel's plain "CSV" is in, by the system's language.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "mac_roman", "cp932", "gb18030", "cp949", "cp950")
_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and .xls files begin


@dataclass
class Title:
    name: str
    source: Path | None
    line: int
    encodes: list[Path] = field(default_factory=list)
    source_options: dict[str, str] = field(default_factory=dict)  # quality-score's


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]


def _role(heading: str) -> str | None:
    word = re.sub(r"[\W_]+", "", heading.lower())
    return next((role for role, form in _HEADINGS.items() if re.fullmatch(form, word)), None)


def _rows(text: str, separator: str) -> list[_Row]:
    """All but the empty ones, and comments."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [_Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [
        r for r in rows if any(r.cells) and not (r.cells[0][:1] == "#" and not any(r.cells[1:]))
    ]


def _as_file_name(cell: str) -> str:
    """What the locale cannot spell is taken to be in UTF-8 on disk."""
    try:
        os.fsencode(cell)
    except UnicodeEncodeError:
        return os.fsdecode(cell.encode())
    return cell


def _same_file(a: Path, b: Path) -> bool:
    return os.path.realpath(a) == os.path.realpath(b)


class _Sheet:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._folder = path.absolute().parent.resolve()

    def _mistake(self, text: str, line: int | None = None) -> UsageError:
        return UsageError(f"{self._path}{f', line {line}' if line else ''}: {text}")

    def _exists(self, cell: str) -> bool:
        return os.path.isfile(self._folder / _as_file_name(cell))

    def _file(self, cell: str) -> Path:
        if not self._exists(cell):  # as Explorer's "Copy as path" or a shell's user writes it
            cell = os.path.expanduser(cell.strip('"').replace("\\", "/").replace("\xa0", " "))
        return self._folder / _as_file_name(cell)

    def _files(self, cell: str, source: Path | None) -> list[Path]:
        """A cell may hold several names, and wildcards. Those pass over the source."""
        if self._exists(cell):
            return [self._file(cell)]
        names = [name.strip() for name in re.split(r"[\r\n;|]", cell) if name.strip()]
        if len(names) > 1:
            return [path for name in names for path in self._files(name, source)]
        paths = []
        for name in names:
            pattern = _as_file_name(name.replace("\\", "/"))
            found = sorted(glob.glob(pattern, root_dir=self._folder))
            matches = (self._folder / match for match in found)
            others = [path for path in matches if not (source and _same_file(path, source))]
            paths += others if found else [self._file(name)]
        return paths

    def _text(self) -> str:
        content = self._path.read_bytes()
        if content.startswith(_WORKBOOKS):
            raise self._mistake("this is a workbook; save it as CSV")
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        with suppress(UnicodeDecodeError):
            return content.decode("utf-16" if wide else "utf-8-sig")
        # A list is too short to guess its code page from. The right one spells the files' names.
        return max(
            (content.decode(page, errors="replace") for page in _CODE_PAGES),
            key=lambda text: sum(map(self._exists, re.split(r'[\r\n\t;,|"]+', text)[:1000])),
        )

    def _table(self) -> tuple[list[str], list[_Row]]:
        """The headings and the rows below them, with the separator that makes most sense."""
        text = re.sub(r'\A"?sep=.*|\0', "", self._text())
        try:
            readings = [_rows(text, separator) for separator in _SEPARATORS]
        except csv.Error as error:
            raise self._mistake(f"not CSV: {error}") from None
        headed = [
            (row.cells, rows[index + 1 :])
            for rows in readings
            for index, row in enumerate(rows[:50])
            if "source" in map(_role, row.cells)
        ]
        if headed:
            return max(headed, key=lambda t: (len({*map(_role, t[0])} - {None}), len(t[0])))

        def sources_found(rows: Sequence[_Row]) -> int:
            return sum(self._file(row.cells[0]).is_file() for row in rows[:50])

        if not sources_found(rows := max(readings, key=sources_found)):
            raise self._mistake(
                'no column is headed "source", nor does the first one name a file; '
                "begin with a line such as title,source,encodes"
            )
        return ["source", "encodes"], rows

    def _cells(self, roles: Sequence[str | None], row: _Row) -> dict[str | None, list[str]]:
        """By role."""
        cells: dict[str | None, list[str]] = {}
        for column, cell in enumerate(row.cells):
            if cell and column >= len(roles) and roles[-1] != "encode":
                raise self._mistake(f'"{cell}" is in a column with no heading', row.line)
            if cell:
                cells.setdefault(roles[min(column, len(roles) - 1)], []).append(cell)
        return cells

    def _roles(self, headings: Sequence[str]) -> list[str | None]:
        roles: list[str | None] = []
        for heading in headings:
            goes_on = not heading and roles[-1:] == ["encode"]  # as under merged cells
            roles.append("encode" if goes_on else _role(heading))
        for role in _HEADINGS.keys() - {"encode"}:
            if len(twins := [h for h in headings if _role(h) == role]) > 1:
                raise self._mistake(
                    f'"{twins[0]}" and "{twins[1]}" both head the {role}; rename one'
                )
        if unknown := [h for h in headings if h and not _role(h)]:
            say(f"warning: {self._path}: these columns play no part: {', '.join(unknown)}")
        return roles

    def titles(self) -> list[Title]:
        headings, rows = self._table()
        roles = self._roles(headings)
        titles: dict[str | Path, Title] = {}
        title = None
        for row in rows:
            if row.cells == headings:  # repeated, as in two lists joined
                continue
            cells = self._cells(roles, row)
            cells.pop(None, None)
            name, source = (cells.pop(role, [""])[0] for role in ("title", "source"))
            if source:
                path = self._file(source)
                title = titles.setdefault(name or path, Title(name, path, row.line))
                if title.source != path:
                    text = f'"{name}" has another source, or none, on line {title.line}; rename one'
                    raise self._mistake(text, row.line)
            elif not name and not cells:
                continue
            elif name:
                title = titles.setdefault(name, Title(name, None, row.line))
            elif not title:  # else it goes on from the row above, as with merged cells
                raise self._mistake("this row has neither a title nor a source", row.line)
            files = (p for cell in cells.pop("encode", []) for p in self._files(cell, title.source))
            title.encodes = [*dict.fromkeys([*title.encodes, *files])]
            # A rate may have a decimal comma.
            title.source_options |= {str(k): v[0].replace(",", ".") for k, v in cells.items()}
        if not titles:
            raise self._mistake("it lists no title")
        _name_by_source(list(titles.values()))
        folded: dict[str, Title] = {}
        for title in titles.values():  # or they would share a folder on some storage
            if (twin := folded.setdefault(title.name.lower(), title)) is not title:
                text = f'"{title.name}" and "{twin.name}" differ only in case; give one a new title'
                raise self._mistake(text, title.line)
        return list(titles.values())


def _name_by_source(titles: Sequence[Title]) -> None:
    """One with no name takes the shortest end of its source's path that no other title has."""
    taken = {title.name for title in titles}

    def ends(title: Title) -> list[str]:
        assert title.source
        parts = (*title.source.parent.parts, title.source.stem)
        short = [str(Path(*parts[-count:])) for count in range(1, len(parts))]
        return [short[0], title.source.name, *short[1:]]

    unnamed = [title for title in titles if not title.name]
    counts = Counter(end for title in unnamed for end in set(ends(title)))
    for title in unnamed:
        free = (end for end in ends(title) if counts[end] == 1 and end not in taken)
        title.name = next(free, str(title.source))


def read(path: Path) -> list[Title]:
    """In the order of the file. Their paths are absolute, and need not exist."""
    return _Sheet(path).titles()
