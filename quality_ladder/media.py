"""What ffprobe says about a file's video. Audio and cover art play no part."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from .console import LadderError
from .folder import sha256
from .result import stream_id
from .tools import Run, Tools, file_url

_SUBSAMPLING = {(0, 0): "444", (1, 0): "422", (1, 1): "420", (0, 1): "440", (2, 0): "411"}
_PACKAGES = ("hls", "dash")
# From quality-score's options for a file to ffmpeg's.
_INPUT_OPTIONS = {
    "format": "-f",
    "size": "-video_size",
    "pix-fmt": "-pixel_format",
    "rate": "-framerate",
}
_LOCAL_ONLY = ["-protocol_whitelist", "file,crypto,data"]
# A playlist with no end mark counts as live: ffmpeg would begin near its end, and wait for more.
_WHOLE_PLAYLIST = ["-live_start_index", "0", "-max_reload", "1"]
# With these before its -i, ffmpeg neither turns nor crops. quality-score's filters do it instead,
# since ffmpeg would turn only the frames that carry an H.264 or HEVC message about it.
AS_STORED = ["-noautorotate", "-apply_cropping", "codec"]


@dataclass(frozen=True)
class File:
    path: Path
    options: tuple[tuple[str, str], ...] = ()  # quality-score's

    def option(self, name: str) -> str | None:
        return dict(self.options).get(name)

    @property
    def input_args(self) -> list[str]:
        implied = {"format": "rawvideo"} if self.option("size") else {}
        options = implied | dict(self.options)
        given = ((_INPUT_OPTIONS.get(name), value) for name, value in options.items())
        return [*_LOCAL_ONLY, *(word for flag, value in given if flag for word in (flag, value))]


@dataclass(frozen=True)
class Video:
    file: File
    stream: int | None  # FFmpeg's index; none for the first video stream
    container: str
    frame_rate: float  # the header's claim
    duration: float | None  # the same
    depth: int
    subsampling: str  # "420" and so on, or "gray"
    chroma_location: str
    rgb: bool
    full_range: bool
    matrix: str | None
    codec: str

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def id(self) -> str:
        return stream_id(self.path, self.stream)

    @property
    def specifier(self) -> str:
        return "V:0" if self.stream is None else str(self.stream)  # V is video but cover art

    @property
    def input_args(self) -> list[str]:
        """What ffmpeg needs before its -i."""
        return self.file.input_args + _WHOLE_PLAYLIST * (self.container == "hls")


def _ffprobe(tools: Tools, file: File, *args: str) -> Run:
    path = file.path
    if not (path.is_file() or ("%" in path.name and not path.exists())):  # or an image sequence
        raise LadderError("not a file" if path.exists() else "no such file")
    # A build without HLS refuses its options. FFmpeg knows a playlist by these names alone.
    is_playlist = path.suffix.lower() in (".m3u8", ".m3u") or file.option("format") == "hls"
    options = file.input_args + _WHOLE_PLAYLIST * is_playlist
    run = tools.ffprobe(*options, *args, "-of", "json", file_url(path))
    if run.status:
        raise LadderError(run.reason.replace(f"{file_url(path)}: ", "") + _remedy(tools, file))
    return run


def _remedy(tools: Tools, file: File) -> str:
    suffix = file.path.suffix.lower()
    if suffix == ".mpd" and not tools.ffmpeg("-h", "demuxer=dash").output.startswith("Demuxer"):
        return "; this build reads no DASH, which takes the full configuration and libxml2"
    if suffix in (".mpd", ".m3u8"):
        return "; all the files of a package must be on this machine"
    if suffix == ".yuv" and not file.option("size"):
        return "; give --size WxH after it, and --pix-fmt and --rate unless they are yuv420p and 25"
    return ""


def ask(tools: Tools, video: Video, *args: str) -> Any:
    """ffprobe's answer about this stream."""
    return json.loads(_ffprobe(tools, video.file, "-select_streams", video.specifier, *args).output)


def _frame_rate(stream: Any) -> float:
    """Where the file names none, ffmpeg assumes 25."""
    rates = (stream["avg_frame_rate"], stream["r_frame_rate"])
    return next((float(Fraction(rate)) for rate in rates if "0" not in rate.split("/")), 25)


def _video(file: File, info: Any, stream: Any, index: int | None) -> Video:
    pixels = next((f for f in info["pixel_formats"] if f["name"] == stream.get("pix_fmt")), None)
    if not pixels:
        raise LadderError(f"this ffmpeg cannot decode its video ({stream.get('codec_name', '?')})")
    rgb = bool(pixels["flags"]["rgb"] or pixels["flags"]["palette"])
    subsampling = "444" if rgb else "gray"
    if not rgb and pixels["nb_components"] > 2:
        subsampling = _SUBSAMPLING.get((pixels["log2_chroma_w"], pixels["log2_chroma_h"]), "410")
    duration = stream.get("duration", info["format"].get("duration"))
    return Video(
        file=file,
        stream=index,
        container=info["format"]["format_name"],
        frame_rate=_frame_rate(stream),
        duration=float(duration) if duration else None,
        depth=max(component["bit_depth"] for component in pixels["components"]),
        subsampling=subsampling,
        chroma_location=stream.get("chroma_location", "unknown"),
        rgb=rgb,
        full_range=not rgb and stream.get("color_range") == "pc",
        matrix=None if rgb else stream.get("color_space"),
        codec=stream.get("codec_name", "unknown"),
    )


@dataclass(frozen=True)
class Contents:
    videos: Sequence[Video]  # a package's variants, or else one
    errors: Sequence[str]  # one for each that cannot be read


def probe(tools: Tools, file: File) -> Contents:
    """Reads only the start of the file."""
    sections = ("-show_streams", "-show_programs", "-show_format", "-show_pixel_formats")
    run = _ffprobe(tools, file, *sections)
    info = json.loads(run.output)
    streams = [
        stream
        for stream in info["streams"]
        if stream.get("codec_type") == "video" and not stream["disposition"]["attached_pic"]
    ]
    container, errors, numbered = info["format"]["format_name"], [], True
    if wanted := file.option("stream"):
        streams = [stream for stream in streams if stream["index"] == int(wanted)]
    elif container in _PACKAGES:
        # The demuxer passes over a variant that it cannot open, with a mere warning.
        if warnings := [m.text for m in run.messages if m.origin.startswith("[hls ")]:
            variants = dict(enumerate((_members(p, info) for p in info["programs"]), 1))
            # It keeps only its share of the audio, if any; but so does a variant for audio alone.
            lost = [n for n, members in variants.items() if not members] or [
                n for n, members in variants.items() if not any(m in streams for m in members)
            ]
            errors = [f"variant {n} has no video that can be read: {warnings[0]}" for n in lost]
        numbered = len(streams) + len(errors) > 1
    else:
        streams, numbered = streams[:1], False
    videos = []
    for stream in streams:
        try:
            videos.append(_video(file, info, stream, stream["index"] if numbered else None))
        except LadderError as error:
            errors.append(f"stream {stream['index']}: " * numbered + str(error))
    if not videos and not errors:
        errors = [f"it has no video stream {wanted or ''}".rstrip()]
    return Contents(videos, errors)


def _members(program: Any, info: Any) -> list[Any]:
    return [info["streams"][stream["index"]] for stream in program["streams"]]


def is_one_file(video: Video) -> bool:
    return video.path.is_file() and video.container not in (*_PACKAGES, "concat")


def _packet_digests(tools: Tools, video: Video) -> tuple[int, str]:
    entries = "packet=size,data_hash"
    packets = ask(tools, video, "-show_data_hash", "murmur3", "-show_entries", entries)["packets"]
    digest = hashlib.sha256("".join(packet["data_hash"] for packet in packets).encode())
    return sum(int(packet["size"]) for packet in packets), digest.hexdigest()


def content_digest(tools: Tools, video: Video) -> str:
    """Of the whole file, or of the video that a playlist or a sequence of images stands for."""
    return sha256(video.path) if is_one_file(video) else _packet_digests(tools, video)[1]


def size_and_fingerprint(tools: Tools, video: Video) -> tuple[int, str]:
    """Tells titles apart by 64 samples of a file, since a master can take minutes to read."""
    if not is_one_file(video):
        size, whole = _packet_digests(tools, video)
        return size, whole[:16]
    size, digest = video.path.stat().st_size, hashlib.sha256()
    with video.path.open("rb") as file:
        for sample in range(64):
            file.seek(size * sample // 64)
            digest.update(file.read(1 << 14))
    return size, digest.hexdigest()[:16]
