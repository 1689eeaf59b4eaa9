"""Small moving clips, and their PSNR worked out here, for the tests of pairing and reports."""

import functools
import json
import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import harness
import pytest

WIDTH, HEIGHT = 64, 48
LUMA = WIDTH * HEIGHT
NTSC = "30000/1001"
FOLDER = tempfile.TemporaryDirectory(prefix="quality-clips-")


@functools.cache
def picture(n: int) -> bytes:
    """4:2:0. The further apart two frames are, the more they differ, up to some 30 frames."""
    luma = bytes(
        round(128 + 50 * math.sin(x / 5 + n / 10) + 45 * math.sin(y / 4 + n / 13))
        for y in range(HEIGHT)
        for x in range(WIDTH)
    )
    return luma + bytes(90 + i % 61 for i in range(LUMA // 2))


def new_path(suffix: str) -> Path:
    return Path(tempfile.mkdtemp(dir=FOLDER.name)) / f"clip.{suffix}"


def raw_input(path: Path, rate: object = None) -> list[object]:
    framerate = ["-framerate", rate] if rate else []
    return ["-f", "rawvideo", "-s", f"{WIDTH}x{HEIGHT}", *framerate, "-i", path]


@functools.cache
def raw(frames: int, still: int = 0) -> Path:
    """The first `still` frames are the same."""
    path = new_path("yuv")
    path.write_bytes(b"".join(picture(max(n - still, 0)) for n in range(frames)))
    return path


@functools.cache
def convert(source: Path, suffix: str, *args: object) -> Path:
    path = new_path(suffix)
    harness.ffmpeg("-i", source, *args, path)
    return path


@functools.cache
def reference(frames: int = 20, rate: object = 25, still: int = 0) -> Path:
    path = new_path("y4m")
    harness.ffmpeg(*raw_input(raw(frames, still), rate), path)
    return path


def encode(source: Path, *args: object, suffix: str = "mp4") -> Path:
    return convert(source, suffix, *args, "-c:v", "mpeg4", "-q:v", 4, "-bf", 2)


def pair(frames: int = 20, rate: object = 25) -> tuple[Path, Path]:
    return encode(reference(frames, rate)), reference(frames, rate)


@functools.cache
def decoded(path: Path) -> list[bytes]:
    data = convert(path, "yuv", "-an", "-fps_mode", "passthrough").read_bytes()
    return [data[at : at + LUMA * 3 // 2] for at in range(0, len(data), LUMA * 3 // 2)]


@functools.cache
def psnr_y(a: bytes, b: bytes) -> float:
    error = sum((x - y) ** 2 for x, y in zip(a[:LUMA], b[:LUMA], strict=True))
    return min(10 * math.log10(255**2 * LUMA / error), 60) if error else 60


def in_step(frames: Iterable[int]) -> dict[int, int]:
    return {n: n for n in frames}


@dataclass
class Run:
    result: harness.Result
    log_path: Path

    @property
    def log(self) -> dict:
        return json.loads(self.log_path.read_text())

    @property
    def said(self) -> str:
        """The quality filters' messages, each with its level."""
        return "\n".join(re.findall(r"^\[\w*quality\S* @ \w+\] (.*)", self.result.stderr, re.M))

    @property
    def warnings(self) -> list[str]:
        return re.findall(r"^\[warning\] (.*)", self.said, re.M)

    @property
    def scores(self) -> list[float]:
        return [frame["metrics"]["psnr_y"] for frame in self.log["frames"]]

    def assert_pairs(self, dist: Path, expected: dict[int, int], still: int = 0) -> None:
        """Exactly these distorted frames were scored, each against the given frame of a clip."""
        frames = decoded(dist)
        right = [psnr_y(frames[d], picture(max(r - still, 0))) for d, r in expected.items()]
        assert [frame["frameNum"] for frame in self.log["frames"]] == list(expected)
        assert self.scores == pytest.approx(right, abs=1e-8)
        on_frames = [frame["psnr_y"] for frame in harness.parse_metadata(self.result.stdout)]
        assert on_frames == self.scores

    def assert_refused(self, *words: str) -> None:
        assert self.result.returncode
        errors = " ".join(re.findall(r"^\[error\] (.*)", self.said, re.M))
        assert [word for word in words if word not in errors] == [], self.result.stderr


def score(
    backend: harness.Backend,
    dist: str | Path | Sequence[object],
    ref: str | Path | Sequence[object],
    options: str = "",
    *,
    log: Path | None = None,
    args: Sequence[object] = (),
    **kwargs: object,
) -> Run:
    """Backend.compare() with PSNR and a log, unless the options say otherwise."""
    log = log or new_path("json")
    options = f"metrics=psnr:log_path={log}:{options}"
    args = ["-loglevel", "level+info", "-fps_mode", "passthrough", *args]
    return Run(backend.compare(dist, ref, options, args=args, **kwargs), log)
