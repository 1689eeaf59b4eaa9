"""The settings that x264 and x265 write into their streams."""

import re
from dataclasses import dataclass, field

from .media import Video, ask
from .tools import Tools

_HEADER = re.compile(rb"(x26[45]) (?:- core|\(build) [ -~]*? options: ([ -~]+)")
# These differ between the points of one curve, or between the machines that made them.
_VARYING = re.compile(
    r"crf.*|qp|bitrate|ratetol|vbv.*|.*threads|cpuid|numa-pools|wpp|log-level|csv.*|psnr|ssim|fps"
    r"|input-res|total-frames|level-idc|high-tier|lookahead-slices|sar.*|right|bottom|stats-.*"
)


@dataclass(frozen=True)
class Settings:
    encoder: str | None = None
    shared: dict[str, str] = field(default_factory=dict)  # with the other points of its curve
    crf: float | None = None


def parse(data: bytes) -> Settings:
    header = _HEADER.search(data)
    if not header:
        return Settings()
    options = {}
    for word in header[2].decode().split():
        name, equals, value = word.partition("=")
        if not equals:  # x265 writes sao or no-sao
            name, value = word.removeprefix("no-"), "0" if word.startswith("no-") else "1"
        options[name] = value
    crf = re.fullmatch(r"\d+(\.\d+)?", options.get("crf", ""))
    shared = {name: value for name, value in options.items() if not _VARYING.fullmatch(name)}
    return Settings(f"lib{header[1].decode()}", shared, float(crf[0]) if crf else None)


def _undump(text: str) -> bytes:
    """The start of ffprobe's hex dump, whose lines are an offset, 16 bytes, and those as text."""
    return bytes.fromhex("".join(line[10:50] for line in text.split("\n", 1000)[:1000]))


def stated_settings(tools: Tools, video: Video) -> Settings:
    """They stand in the container's header, or before the first picture."""
    if video.codec not in ("h264", "hevc"):
        return Settings()
    entries = "stream=extradata:packet=data"
    info = ask(tools, video, "-show_data", "-show_entries", entries, "-read_intervals", "%+#1")
    dumps = [info["streams"][0].get("extradata", ""), *(p["data"] for p in info["packets"])]
    return parse(b"\0".join(map(_undump, dumps)))
