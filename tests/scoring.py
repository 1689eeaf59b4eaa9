"""Runs quality-score, and the ffmpeg command whose log it must match. Standard library only."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness


def command(source: object, *args: object, backend: harness.Backend = harness.CPU) -> list[str]:
    name = backend.device or "cpu"
    words = [harness.program("quality-score"), "--backend", name, "-r", source, *args]
    return [str(word) for word in words]


def run(
    source: object, *args: object, backend: harness.Backend = harness.CPU, **run_args: Any
) -> harness.Result:
    """With PSNR alone, unless the arguments name metrics."""
    metrics = [] if "--metrics" in args else ["--metrics", "psnr"]
    env = {**backend.env, **run_args.pop("env", {})}
    words = command(source, *metrics, *args, backend=backend)
    return harness.run(words, env=env, **{"check": False, **run_args})


@dataclass
class Report:
    status: int
    stderr: str
    document: dict[str, Any]

    @property
    def encodes(self) -> Any:
        return self.document["encodes"]

    @property
    def only(self) -> Any:
        (encode,) = self.encodes
        return encode

    @property
    def statuses(self) -> list[str]:
        return [encode["status"] for encode in self.encodes]


def report(source: object, *args: object, status: int | None = 0, **run_args: Any) -> Report:
    """Checks the exit status, unless that is None."""
    result = run(source, "--json", *args, **run_args)
    assert result.stdout, result.stderr
    assert status in (None, result.returncode), f"exit {result.returncode}: {result.stderr}"
    return Report(result.returncode, result.stderr, json.loads(result.stdout))


def read_log(path: Path) -> str:
    """Without the name of the back end, which is all that may differ between runs."""
    return re.sub(r'\bbackend(": |=)"\w+"', "backend", path.read_text())


def column(log: Path, name: str) -> list[str]:
    """Of a CSV log."""
    return [row[name] for row in csv.DictReader(log.read_text().splitlines())]


def filter_log(
    encode: object,
    source: object,
    log: Path,
    options: str = "metrics=psnr",
    filters: tuple[str, str] = ("", ""),
) -> str | None:
    """The log of one sequential run of the filter, or None if that fails. See input_args."""
    graph = harness.CPU.graph(f"{options}:log_path={log}", *(f or "null" for f in filters))
    inputs = [*harness.input_args(encode), *harness.input_args(source)]
    output = ["-an", "-fps_mode", "passthrough", "-f", "null", "-"]
    result = harness.ffmpeg(*inputs, "-lavfi", graph, *output, check=False)
    return None if result.returncode else read_log(log)
