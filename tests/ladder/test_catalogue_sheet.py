"""The list of titles, as people write it and spreadsheets save it."""

import csv
import io
import random
import sys
from pathlib import Path

import harness
import pytest

from quality_ladder.catalogue import sheet
from quality_ladder.catalogue.outcome import Entry
from quality_ladder.console import UsageError

ROWS = [
    ["title", "source", "encode 1", "encode 2"],
    ["Déjà vu, again", "in/déjà.mov", "a 1.mp4", "a2.mp4"],
    ["007", "b.mov", "b1.mp4", ""],
]
TITLES = [("Déjà vu, again", "in/déjà.mov", "a 1.mp4", "a2.mp4"), ("007", "b.mov", "b1.mp4")]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    """Gives each title's name and files, relative to the list."""

    def titles(content, files=("in/déjà.mov", "a 1.mp4", "a2.mp4", "b.mov", "b1.mp4")):
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        path = tmp_path / "titles.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [
            (
                t.name,
                *(str(file.relative_to(tmp_path.resolve())) for file in (t.source, *t.encodes)),
            )
            for t in sheet.read(path)
        ]

    return titles


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac_roman"])
@pytest.mark.parametrize("separator", ",;\t")
def test_saved_by_a_spreadsheet(read, encoding, separator):
    assert read(saved(ROWS, delimiter=separator).encode(encoding)) == TITLES


@pytest.mark.parametrize(
    ("name", "page"), [("Łódź", "cp1250"), ("Брат", "cp1251"), ("千尋", "cp932")]
)
def test_the_files_tell_the_code_page(read, name, page):
    assert read(f"source\n{name}.mov\n".encode(page), [f"{name}.mov"]) == [(name, f"{name}.mov")]


@pytest.mark.parametrize(
    "content",
    [
        saved(ROWS, lineterminator="\r"),
        saved(ROWS, quoting=csv.QUOTE_ALL),
        "sep=;\n" + saved(ROWS, delimiter=";"),
        saved([["Spring titles", "", "", ""], [], *ROWS[:2], [""] * 4, ["# later"], ROWS[2]]),
        saved([["", *row, "", ""] for row in ROWS]),
        saved([*ROWS[:2], ROWS[0], ROWS[2]]),
        saved([[" Title", "Source file ", "Renditions"], *ROWS[1:]]),
        saved([["NAME", "Master", "1080p", "720p"], *ROWS[1:]]),
        saved([row[1:] + row[:1] for row in ROWS]),
        saved([["notes", *ROWS[0]], *(["fine", *row] for row in ROWS[1:])]),
        saved(ROWS).replace("in/", "in\\").replace("a 1", "a\N{NO-BREAK SPACE}1"),
        saved([ROWS[0], [*ROWS[1][:2], "a 1.mp4\na2.mp4"], ROWS[2]]),
        saved([ROWS[0], [*ROWS[1][:2], "a 1.mp4; a2.mp4"], ROWS[2]]),
        saved([ROWS[0], [*ROWS[1][:2], "a*.mp4"], ROWS[2]]),
        saved([ROWS[0], ROWS[1][:3], ["", "", "a2.mp4"], ROWS[2]]),
        saved([ROWS[0], ROWS[1][:3], ROWS[2], [*ROWS[1][:2], "a2.mp4"]]),
    ],
)
def test_laid_out_otherwise(read, content):
    assert read(content) == TITLES


@pytest.mark.parametrize("separator", ",;\t")
def test_no_headings(read, separator):
    content = saved([row[1:] for row in ROWS[1:]], delimiter=separator)
    assert read(content) == [("déjà", *TITLES[0][1:]), ("b", *TITLES[1][1:])]


def test_a_file_that_exists_is_neither_split_nor_a_pattern(read):
    files = ["a, b.mov", "c;d [1].mp4", "c;d 1.mp4"]
    assert read("source\na, b.mov\n", files) == [("a, b", "a, b.mov")]
    assert read('source,encodes\n"a, b.mov",c;d [1].mp4\n', files) == [("a, b", *files[:2])]


def test_a_wildcard_passes_over_the_source(read):
    """It would be the top rung."""
    files = ["a/master.mp4", "a/720p.mp4", "b/master.mp4"]
    content = "title,source,encodes\na,a/master.mp4,a/*.mp4\nb,b/master.mp4,a/../b/*.mp4\n"
    assert read(content, files) == [("a", *files[:2]), ("b", files[2])]


def test_titles_with_no_name_are_told_apart(read):
    sources = ["x/master.mov", "y/master.mov", "a.mov", "a.mkv", "c.mov"]
    names = [title[0] for title in read("\n".join(["source", *sources]))]
    assert names == ["x/master", "y/master", "a.mov", "a.mkv", "c"]


def test_unknown_columns_are_named(read, capsys):
    assert read("source,outputs\nb.mov,b1.mp4\n") == [("b", "b.mov")]
    assert "play no part: outputs" in capsys.readouterr().err


def test_a_raw_source(tmp_path):
    path = tmp_path / "titles.csv"
    path.write_text("source;source size;Source pix_fmt;source rate\na.yuv;352x288;yuv422p;29,97\n")
    (title,) = sheet.read(path)
    assert title.source_options == {"size": "352x288", "pix-fmt": "yuv422p", "rate": "29.97"}


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("", 'no column is headed "source"'),
        ("Titel;Quelle\nx;b.mov\n", 'no column is headed "source"'),
        ("title,source\n", "lists no title"),
        (b"PK\3\4workbook", "save it as CSV"),
        ("title,source\nx,a.mov\nx,b.mov\n", 'line 3: "x" has another source, or none, on line 2'),
        ("title,source\nx,a.mov\nX,b.mov\n", "line 3: .* differ only in case"),
        ("title,source\nx,a, b.mov\n", 'line 2: "b.mov" is in a column with no heading'),
        ("source,master\na.mov,b.mov\n", "both head the source"),
        ("source,encodes\n,a.mp4\n", "line 2: this row has neither"),
    ],
)
def test_mistakes_are_named(read, content, hint):
    with pytest.raises(UsageError, match=hint):
        read(content)


@pytest.mark.parametrize("seed", range(20))
def test_any_names_survive_and_get_folders_of_their_own(read, seed):
    rng = random.Random(seed)

    def text(letters):
        return "".join(rng.choices("ab .,'=é千" + letters, k=rng.randint(0, 6))) + rng.choice(
            "xyz."
        )

    names = sorted({text('/;|"\t').strip() for _ in range(8)})
    titles = [(name, f"s{text(';')}.mov", f"e{text(';*')}.mp4") for name in names]
    content = saved([["title", "source", "encodes"], *titles], delimiter=rng.choice(",;\t"))
    files = [file for title in titles for file in title[1:]]
    assert read(content.encode(rng.choice(["utf-8", "utf-16"])), files) == titles

    folders = {Path(Entry(name, "").folder) for name in names}
    assert len(folders) == len(names)
    assert all(f.parent == Path("titles") and f.name[0].isalnum() for f in folders)


def test_accented_names_in_an_ascii_locale(read, tmp_path):
    read("source,encodes\ndéjà.mov,é*;é-lost.mp4\n", ["déjà.mov", "é1.mp4"])
    script = """
import pathlib, sys
from quality_ladder.catalogue import sheet
from quality_ladder.console import printable
(title,) = sheet.read(pathlib.Path(sys.argv[1]))
print(ascii(printable(title.name)), [path.exists() for path in (title.source, *title.encodes)])
"""
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONPATH": str(harness.ROOT)}
    run = harness.run([sys.executable, "-c", script, tmp_path / "titles.csv"], env=env)
    assert run.stdout == f"{'déjà'!a} [True, True, False]\n"
