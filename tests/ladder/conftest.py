import json
from dataclasses import dataclass
from pathlib import Path

import browser
import harness
import ladder_clips as clips
import pytest

from quality_ladder import cli, tools


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    out: Path
    commands: list[list[str]]

    @property
    def passes(self):
        return [words for words in self.commands if words[0].endswith("/quality-score")]

    @property
    def encodings(self):
        return [words for words in self.commands if "-c:v" in words and words[-1].endswith(".mkv")]

    @property
    def json(self):
        return json.loads((self.out / "ladder.json").read_text())

    @property
    def renditions(self):
        return self.json["renditions"]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs quality-ladder in tmp_path; in this process, so that Matplotlib loads once."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QUALITY_BIN", str(harness.BIN))
    commands = []
    real_start = tools.Tools._start

    def recording_start(self, words, log):
        commands.append(list(words))
        return real_start(self, words, log)

    monkeypatch.setattr(tools.Tools, "_start", recording_start)

    def run(*args, status=0, out="out"):
        commands.clear()
        try:
            code = cli.main([str(arg) for arg in args])
        except SystemExit as stop:
            code = stop.code
        outcome = Outcome(code, *capsys.readouterr(), tmp_path / out, list(commands))
        assert code == status, outcome.stderr
        return outcome

    return run


@pytest.fixture
def ladder(command):
    """The command with an --out folder, on the CPU unless the arguments say otherwise."""

    def run(*args, status=0, out="out"):
        return command(f"--out={out}", "--backend", "cpu", *args, status=status, out=out)

    return run


@pytest.fixture
def on(backend, monkeypatch):
    """Each back end, as a value for --backend."""
    for name, value in backend.env.items():
        monkeypatch.setenv(name, value)
    return backend.device or "cpu"


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    return tmp_path_factory.mktemp("ladder")


@pytest.fixture(scope="session")
def source(media):
    return clips.encode(media / "source.mkv", clips.PICTURE, codec="ffv1")


@pytest.fixture(scope="session")
def good(media, source):
    return clips.encode(media / "good.mp4", source, q=3)


@pytest.fixture(scope="session")
def small(media, source):
    return clips.encode(media / "small.mkv", source, "-s", "128x96")


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    """A Selenium driver."""
    if reason := browser.why_unavailable():
        if "browser" in harness.REQUIRED:
            pytest.fail(f"browser is in QUALITY_REQUIRE, but: {reason}", pytrace=False)
        pytest.skip(f"browser: {reason}")
    with browser.firefox(tmp_path_factory.mktemp("home")) as driver:
        yield driver
