"""What ffprobe says about a file's video. Audio and cover art play no part."""

import itertools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from .console import LadderError
from .tools import Tools, file_url

STREAM = "V:0"  # the first video stream that is not an attached picture

_SUBSAMPLING = {(0, 0): "444", (1, 0): "422", (1, 1): "420", (0, 1): "440", (2, 0): "411"}
_DEPTHS = (8, 9, 10, 12, 14, 16)


@dataclass(frozen=True)
class Video:
    path: Path
    codec: str
    container: str
    width: int  # as shown: after cropping and rotation
    height: int
    frame_rate: float
    duration: float | None  # the header's claim
    depth: int
    subsampling: str  # "420" and so on, or "gray"
    rgb: bool
    packed: bool  # or otherwise in a layout that the filters do not read
    full_range: bool
    matrix: str | None
    chroma_location: str
    reshaped: bool  # ffmpeg turns, flips or crops it, which it does in software only

    @property
    def specifier(self) -> str:
        return STREAM

    @property
    def input_args(self) -> list[str]:
        return []

    @property
    def planar_format(self) -> str:
        """The planar YUV or gray format that holds its samples."""
        name = "gray" if self.subsampling == "gray" else f"yuv{self.subsampling}p"
        return name if self.depth == 8 else f"{name}{self.depth}le"


@dataclass(frozen=True)
class Packet:
    """Times are in seconds."""

    size: int
    pts: float | None
    dts: float | None
    duration: float | None


@dataclass(frozen=True)
class Extent:
    frames: int
    duration: float
    bitrate: float  # bits a second
    timed: bool  # it has timestamps, not only a nominal rate


def _ask(tools: Tools, path: Path, *args: str) -> Any:
    if not path.is_file():
        raise LadderError("not a file" if path.exists() else "no such file")
    run = tools.ffprobe("-select_streams", STREAM, *args, "-of", "json=c=1", file_url(path))
    if run.status:
        raise LadderError(run.reason.replace(f"{file_url(path)}: ", ""))
    return json.loads(run.output)


def _frame_rate(stream: Any) -> float:
    """Where the file names none, ffmpeg assumes 25."""
    rates = (stream["avg_frame_rate"], stream["r_frame_rate"])
    return next((float(Fraction(rate)) for rate in rates if "0" not in rate.split("/")), 25)


def probe(tools: Tools, path: Path) -> Video:
    """Reads only the start of the file."""
    info = _ask(tools, path, "-show_streams", "-show_format", "-show_pixel_formats")
    if not info["streams"]:
        raise LadderError("it has no video stream")
    stream = info["streams"][0]
    pixels = next((f for f in info["pixel_formats"] if f["name"] == stream.get("pix_fmt")), None)
    if not pixels:
        raise LadderError(f"this ffmpeg cannot decode its video ({stream.get('codec_name', '?')})")

    side = {key: value for data in stream.get("side_data_list", []) for key, value in data.items()}
    width = stream["width"] - side.get("crop_left", 0) - side.get("crop_right", 0)
    height = stream["height"] - side.get("crop_top", 0) - side.get("crop_bottom", 0)
    rgb = bool(pixels["flags"]["rgb"] or pixels["flags"]["palette"])
    subsampling = "444" if rgb else "gray"
    if not rgb and pixels["nb_components"] > 2:
        subsampling = _SUBSAMPLING.get((pixels["log2_chroma_w"], pixels["log2_chroma_h"]), "410")
    if side.get("rotation", 0) % 180 == 90:
        width, height = height, width
        if subsampling in ("422", "440", "411"):  # ffmpeg cannot transpose these
            subsampling = "444"
    bits = max(component["bit_depth"] for component in pixels["components"])
    duration = stream.get("duration", info["format"].get("duration"))
    return Video(
        path=path,
        codec=stream.get("codec_name", "unknown"),
        container=info["format"]["format_name"],
        width=width,
        height=height,
        frame_rate=_frame_rate(stream),
        duration=float(duration) if duration else None,
        depth=next((depth for depth in _DEPTHS if depth >= bits), _DEPTHS[-1]),
        subsampling=subsampling,
        rgb=rgb,
        packed=not pixels["flags"]["planar"] or bool(pixels["flags"]["big_endian"]),
        full_range=not rgb and stream.get("color_range") == "pc",
        matrix=None if rgb else stream.get("color_space"),
        chroma_location=stream.get("chroma_location", "unknown"),
        reshaped="displaymatrix" in side or "crop_top" in side,
    )


def extent_of(packets: Sequence[Packet], frame_rate: float) -> Extent:
    """The duration runs from the first picture's start to the last one's end."""
    lengths = [packet.duration or 1 / frame_rate for packet in packets]
    duration, timed = math.fsum(lengths), False
    for times in ([packet.pts for packet in packets], [packet.dts for packet in packets]):
        known = [time for time in times if time is not None]
        if known and len(known) == len(packets):
            last_start, last_length = max(zip(known, lengths, strict=True))
            gaps = (later - time for time, later in itertools.pairwise(sorted(known)))
            last_length = max(last_length, min(gaps, default=0))  # AVI's may be a mere tick
            duration, timed = last_start + last_length - min(known), True
            break
    if duration <= 0:
        raise LadderError("its video has no duration")
    bits = 8 * sum(packet.size for packet in packets)
    return Extent(len(packets), duration, bits / duration, timed)


def measure(tools: Tools, video: Video) -> Extent:
    """Reads the whole file, since headers give no bitrate, or a nominal one, or the audio's too."""
    entries = "stream=time_base:packet=size,pts,dts,duration,flags"
    info = _ask(tools, video.path, "-show_entries", entries)
    tick = float(Fraction(info["streams"][0]["time_base"]))
    packets = [
        Packet(
            int(packet["size"]),
            *(packet[key] * tick if key in packet else None for key in ("pts", "dts", "duration")),
        )
        for packet in info["packets"]
        if "D" not in packet["flags"]  # cut by an edit list
    ]
    return extent_of(packets, video.frame_rate)
