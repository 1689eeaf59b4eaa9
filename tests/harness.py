"""Runs the ffmpeg under test. Standard library only, so that it works where nothing is installed.

The programs are in $QUALITY_BIN (default: build/bin), the real clips under $QUALITY_SHARED.
"""

import functools
import os
import re
import subprocess
import unittest
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("QUALITY_BIN", ROOT / "build" / "bin")).resolve()
FFMPEG = BIN / "ffmpeg"
FFPROBE = BIN / "ffprobe"
SHARED = Path(os.environ["QUALITY_SHARED"]).resolve() if os.environ.get("QUALITY_SHARED") else None
REQUIRED = frozenset(filter(None, os.environ.get("QUALITY_REQUIRE", "").split(",")))

Scores = dict[str, float]
Result = subprocess.CompletedProcess[str]


def run(
    command: Sequence[object],
    *,
    check: bool = True,
    timeout: float = 120,
    env: Mapping[str, str] | None = None,
    **popen_args: Any,
) -> Result:
    """Runs a command, killing it at the timeout. `env` adds to the environment."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words,
        **{"stdin": subprocess.DEVNULL, **popen_args},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        env={**os.environ, **(env or {})},
        check=False,
    )
    if result.returncode < 0 or (check and result.returncode):
        raise AssertionError(f"exit status {result.returncode}: {words}\n{result.stderr[-4000:]}")
    return result


def ffmpeg(*args: object, **run_args: Any) -> Result:
    """With check=False a non-zero exit is returned; death by a signal always fails."""
    return run([FFMPEG, "-hide_banner", "-nostdin", "-nostats", "-y", *args], **run_args)


def ffprobe(*args: object, **run_args: Any) -> Result:
    return run([FFPROBE, "-hide_banner", *args], **run_args)


def program(name: str) -> Path:
    """One of our C programs that lie beside ffmpeg."""
    if not (BIN / name).exists():
        raise unittest.SkipTest(f"{name} is not in {BIN}")
    return BIN / name


def client_env(*modules: str) -> dict[str, str]:
    """The variables that offer our programs and the packages of clients.txt, these among them."""
    folder = ROOT / ".cache/clients"
    for module in modules:
        if not (folder / module).is_dir():
            assert "clients" not in REQUIRED, f"{module} is not in {folder}"
            raise unittest.SkipTest(f"{module} is not installed; ./run test does that")
    return {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(folder)}


@functools.cache
def has_builtin_models() -> bool:
    graph = "nullsrc=s=64x64:d=0.04,split,quality=model=version=none"
    said = ffmpeg("-lavfi", graph, "-f", "null", "-", check=False).stderr
    return "built without" not in said


def escape(value: str) -> str:
    """Makes text a literal option value: for the option parser, then for the graph parser."""
    for special in (r"[\\':=\s]", r"[\\'\[\],;\s]"):
        value = re.sub(special, r"\\\g<0>", value)
    return value


def lavfi(graph: str) -> list[str]:
    """The arguments for a generated input."""
    return ["-f", "lavfi", "-i", graph]


def input_args(source: str | Path | Sequence[object]) -> list[object]:
    """A path is a file, a string a source graph, and a list is the arguments themselves."""
    if isinstance(source, Path):
        return ["-i", source]
    return [*lavfi(source)] if isinstance(source, str) else [*source]


def parse_metadata(text: str) -> list[Scores]:
    """The scores of each frame that the metadata filter printed."""
    return [
        {
            key: float(value)
            for key, value in re.findall(r"^lavfi\.quality\.(\w+)=(.*)$", frame, re.M)
        }
        for frame in re.split(r"^frame:.*$", text, flags=re.M)[1:]
    ]


def parse_summary(stderr: str) -> Scores:
    """The values of the only summary line."""
    (line,) = re.findall(r"\] Quality (.*frames:\d+.*)", stderr)
    return {key: float(value) for key, value in re.findall(r"(\w+):(\S+)", line)}


@dataclass(frozen=True)
class Backend:
    name: str
    filter: str
    device: str = ""  # FFmpeg's name for the device type; empty for the CPU
    env: Mapping[str, str] = field(default_factory=dict, hash=False)
    host: bool = False  # a GPU filter is given software frames

    @property
    def from_host(self) -> "Backend":
        return replace(self, host=bool(self.device))

    @property
    def rig_name(self) -> str:
        """What the C programs call it."""
        return (self.device or "cpu") + "-host" * self.host

    @property
    def emulated(self) -> bool:
        """Slow, so for small frames only, and no evidence about a real device."""
        return self.name.endswith("-emulated")

    @property
    def device_args(self) -> list[str]:
        if not self.device:
            return []
        return ["-init_hw_device", f"{self.device}=gpu", "-filter_hw_device", "gpu"]

    @property
    def decode_args(self) -> list[str]:
        """Before an input: decodes it on the device of device_args and leaves the frames there."""
        if self.host:
            return []
        return [
            "-hwaccel",
            self.device,
            "-hwaccel_device",
            "gpu",
            "-hwaccel_output_format",
            self.device,
        ]

    @property
    def upload(self) -> str:
        """The filter that takes software frames to where this back end reads them."""
        return "hwupload" if self.device and not self.host else "null"

    def graph(self, options: str = "", dist: str = "null", ref: str = "null") -> str:
        """Scores input 0 against input 1, after the software filters dist and ref."""
        return (
            f"[0:v]{dist},{self.upload}[dist];[1:v]{ref},{self.upload}[ref];"
            f"[dist][ref]{self.filter}{'=' if options else ''}{options}"
        )

    def ffmpeg(self, *args: object, **run_args: Any) -> Result:
        """Runs ffmpeg with this back end's device and environment."""
        env = {**self.env, **run_args.pop("env", {})}
        return ffmpeg(*self.device_args, *args, env=env, **run_args)

    def compare(
        self,
        dist: str | Path | Sequence[object],
        ref: str | Path | Sequence[object],
        options: str = "",
        *,
        dist_filters: str = "null",
        ref_filters: str = "null",
        args: Sequence[object] = (),
        **run_args: Any,
    ) -> Result:
        """Scores two inputs (see input_args), printing the metadata. `args` precede the output."""
        graph = self.graph(options, dist_filters, ref_filters) + ",metadata=print:file=-"
        inputs = [*input_args(dist), *input_args(ref)]
        return self.ffmpeg(*inputs, "-lavfi", graph, *args, "-an", "-f", "null", "-", **run_args)

    def scores(self, *args: Any, **kwargs: Any) -> list[Scores]:
        """compare(), giving the scores of each scored frame."""
        return parse_metadata(self.compare(*args, **kwargs).stdout)


CPU = Backend("cpu", "quality")
CUDA = Backend("cuda", "quality_cuda", "cuda")
VULKAN = Backend("vulkan", "quality_vulkan", "vulkan")
CUDA_EMULATED = Backend(
    "cuda-emulated",
    "quality_cuda",
    "cuda",
    {"LD_LIBRARY_PATH": os.environ.get("QUALITY_CUDA_STAND_IN", "")},
)
BACKENDS = {backend.name: backend for backend in (CPU, CUDA, VULKAN, CUDA_EMULATED)}


@functools.cache
def why_unavailable(backend: Backend) -> str | None:
    """The reason to skip a back end. Our filter is not run, so its faults never become skips."""
    if not backend.device:
        return None
    if f" {backend.filter} " not in ffmpeg("-filters").stdout:
        return f"{backend.filter} is not in this build"
    if backend.emulated and not backend.env["LD_LIBRARY_PATH"]:
        return "QUALITY_CUDA_STAND_IN is not set"
    if backend.emulated:
        return None
    probe = backend.ffmpeg(*lavfi("nullsrc=s=16x16:d=0.04"), "-f", "null", "-", check=False)
    return f"no {backend.device} device" if probe.returncode else None
