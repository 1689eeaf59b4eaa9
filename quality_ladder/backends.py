"""The three filters, and whether each can run here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .media import Video
from .tools import Tools

_PLANAR = [
    name + depth
    for name in ("yuv420p", "yuv422p", "yuv444p", "gray")
    for depth in ("", "10le", "12le", "16le")
]


@dataclass(frozen=True)
class Backend:
    name: str  # for a GPU, also FFmpeg's name for its device type and its frames
    filter: str
    # For a GPU: from a planar format to the one that the device holds with the same samples.
    uploads: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def is_gpu(self) -> bool:
        return bool(self.uploads)

    @property
    def device_args(self) -> list[str]:
        if not self.is_gpu:
            return []
        return ["-init_hw_device", f"{self.name}=gpu", "-filter_hw_device", "gpu"]

    def holds(self, video: Video) -> bool:
        return not self.is_gpu or video.planar_format in self.uploads


CPU = Backend("cpu", "quality")
CUDA = Backend(
    "cuda",
    "quality_cuda",
    {
        **{name: name for name in _PLANAR if not name.startswith("gray")},
        "yuv420p12le": "p012le",
        "yuv422p12le": "p212le",
        "yuv444p12le": "yuv444p12msble",
        "yuv420p16le": "p016le",
        "yuv422p16le": "p216le",
    },
)
VULKAN = Backend("vulkan", "quality_vulkan", {name: name for name in _PLANAR})
BACKENDS = {backend.name: backend for backend in (CUDA, VULKAN, CPU)}  # the best first


def why_unusable(tools: Tools, backend: Backend, *, accept_software: bool) -> str | None:
    """Scores one frame to find out. A software device works, but is slower than the CPU filter."""
    if f" {backend.filter} " not in tools.ffmpeg("-filters").output:
        return f"this ffmpeg has no {backend.filter} filter"
    if not accept_software:
        opened = tools.ffmpeg(*backend.device_args, level="verbose")
        if any(re.match(r"Device \d+ selected: .*\(software\)", m.text) for m in opened.messages):
            return "its device is a software one"
    upload = "hwupload," if backend.is_gpu else ""
    graph = f"color=s=192x192:d=0.04,format=yuv420p,{upload}split,{backend.filter}"
    trial = tools.ffmpeg(*backend.device_args, "-filter_complex", graph, "-f", "null", "-")
    return trial.reason if trial.status else None
