"""What an encoder accepts, and how to set its quality."""

import math
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .console import LadderError
from .request import Grid
from .tools import Tools, find_ffmpeg


@dataclass(frozen=True)
class QualityScale:
    option: str
    low: float
    high: float
    whole: bool  # fractions would be rounded
    mode: tuple[str, ...] = ()  # the arguments without which the option is ignored or capped


_QSCALE_ENCODERS = (
    "asv1 asv2 flv h261 h263 h263p libxvid mjpeg mpeg1video mpeg2video mpeg4 msmpeg4 "
    "msmpeg4v2 snow speedhq wmv1 wmv2"
)
# By a pattern for the name: those whose help text does not tell all. Values beyond
# these limits would be clipped or taken for "unset" without a word.
_KNOWN_SCALES = {
    _QSCALE_ENCODERS.replace(" ", "|"): QualityScale("q", 1, 31, True, ("-qmin", "1")),
    "prores_ks": QualityScale("q", 1, 64, True),
    "libtheora": QualityScale("q", 0, 10, False),
    "libx264.*|libx265": QualityScale("crf", 0, 51, False),
    "libsvtav1": QualityScale("crf", 1, 63, True),
    "libaom-av1|libvpx-vp9": QualityScale("crf", 0, 63, True, ("-b:v", "0")),
    "libvpx": QualityScale("crf", 4, 63, True, ("-b:v", "1G")),  # VP8 always has a cap
    "libxeve": QualityScale("crf", 10, 49, True, ("-rc_mode", "CRF")),
    "(h264|hevc)_nvenc": QualityScale("cq", 1, 51, False, ("-rc", "vbr", "-b:v", "0")),
    "av1_nvenc": QualityScale("cq", 1, 63, False, ("-rc", "vbr", "-b:v", "0")),
    ".*_amf": QualityScale("qvbr_quality_level", 1, 51, True, ("-rc", "qvbr")),
    ".*_qsv": QualityScale("global_quality", 1, 51, True),
    "(av1|vp9)_vaapi": QualityScale("global_quality", 1, 255, True, ("-rc_mode", "CQP")),
    "(h264|hevc)_videotoolbox": QualityScale("q", 1, 100, False),
}
_DEVICE_FORMATS = {"vaapi": "vaapi", "vulkan": "vulkan", "d3d12": "d3d12va"}


@dataclass(frozen=True)
class Encoder:
    name: str
    pixel_formats: list[str]  # empty if it does not say
    scale: QualityScale | None
    options: frozenset[str]  # its own

    @property
    def device(self) -> str | None:
        """The device type, for an encoder that takes no software frames."""
        return _DEVICE_FORMATS.get(" ".join(self.pixel_formats))

    def quality_args(self, crf: float) -> list[str]:
        scale = self.scale
        if not scale:
            raise LadderError(
                f"{self.name} has no known quality scale: name the option that takes the --crf "
                "values with --crf-option, or leave --crf out for one encode at each height"
            )
        if not scale.low <= crf <= scale.high or (scale.whole and crf != int(crf)):
            kind = "whole numbers" if scale.whole else "numbers"
            raise LadderError(
                f"--crf {crf:g}: {self.name}'s -{scale.option} takes {kind} "
                f"from {scale.low:g} to {scale.high:g}"
            )
        return [*scale.mode, f"-{scale.option}:v", f"{crf:.15g}"]


def _declared_scale(help_text: str, option: str) -> QualityScale | None:
    line = re.search(rf"^  -{re.escape(option)} +<(\w+)>.*", help_text, re.MULTILINE)
    if not line:
        return None
    top = re.search(r"\(from \S+ to ([\d.]+)\)", line[0])
    return QualityScale(option, 0, float(top[1]) if top else math.inf, line[1].startswith("int"))


def option_names(help_text: str) -> frozenset[str]:
    return frozenset(re.findall(r"^ *-([\w-]+)", help_text, re.MULTILINE))


def parse_encoder(help_text: str, crf_option: str | None) -> Encoder:
    """From the output of ffmpeg -h encoder=NAME. For a codec's name that lists all its encoders."""
    first = help_text.split("\nEncoder ")[0]
    name = first.split()[1]
    formats = re.search(r"Supported pixel formats: (.*)", first)
    if crf_option:
        scales = [_declared_scale(first, crf_option), QualityScale(crf_option, 0, math.inf, False)]
    else:
        scales = [known for names, known in _KNOWN_SCALES.items() if re.fullmatch(names, name)]
        scales += [_declared_scale(first, option) for option in ("crf", "qp")]
    scale = next(filter(None, scales), None)
    return Encoder(name, formats[1].split() if formats else [], scale, option_names(first))


def _candidates(tools: Tools, given: Path | None) -> list[Path]:
    """`given` is a program, its folder or its name on PATH. Without it: ours, then PATH's."""
    if given:
        return [find_ffmpeg(given, "--encode-with")]
    on_path = (shutil.which("ffmpeg", path=folder) for folder in os.get_exec_path() if folder)
    return list(dict.fromkeys([tools.own_ffmpeg, *(Path(found) for found in on_path if found)]))


def find_encoder(tools: Tools, grid: Grid) -> tuple[Path, Encoder]:
    """The first ffmpeg that has the encoder, and what that says about it."""
    candidates = _candidates(tools, grid.ffmpeg)
    for program in candidates:
        with suppress(OSError):  # one that cannot be started has none
            help_text = tools.ffmpeg("-h", f"encoder={grid.encoder}", program=program).output
            if help_text.startswith("Encoder "):
                return program, parse_encoder(help_text, grid.crf_option)
    listing = tools.ffmpeg("-encoders", program=candidates[0]).output
    present = re.findall(r"^ V\S+ (\w\S*)", listing, re.MULTILINE)
    scaled = [e for e in present if any(re.fullmatch(names, e) for names in _KNOWN_SCALES)]
    raise LadderError(
        f"no encoder {grid.encoder} in {' or '.join(map(str, candidates))}. Install an ffmpeg that "
        "has it (conda-forge's, Debian's and Homebrew's have x264, x265, libvpx and SVT-AV1), and "
        "put it on PATH or give --encode-with FFMPEG; or for x264 and x265, ./run build -Dgpl=true"
        + (f"; or give --encoder one of {', '.join(scaled)}" if scaled else "")
    )
