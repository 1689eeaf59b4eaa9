"""Makes the encodes, keeping those that an earlier run finished."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .console import LadderError, progress_bar, say
from .encoders import Encoder
from .folder import sha256
from .media import STREAM, Video
from .tools import Tools, file_url


@dataclass(frozen=True)
class Recipe:
    encoder: Encoder
    height: int
    crf: float | None
    pixel_format: str | None
    options: Mapping[str, str]

    @property
    def name(self) -> str:
        crf = "" if self.crf is None else f"-crf{self.crf:g}"
        return f"{self.encoder.name}-{self.height}p{crf}"


def scaled_width(source: Video, height: int) -> int:
    """The even width nearest to the source's shape, and no larger than the source."""
    nearest = 2 * round(source.width * height / source.height / 2)
    return max(2, min(nearest, source.width // 2 * 2))


def _pixel_format(source: Video, recipe: Recipe) -> str | None:
    """4:2:0, as for delivery, with 10 bits for a deep source. None leaves the choice to ffmpeg."""
    if recipe.pixel_format:
        return recipe.pixel_format
    deep = source.depth > 8
    if recipe.encoder.device:
        return "p010le" if deep else "nv12"
    wanted = ["yuv420p10le", "p010le"] * deep + ["yuv420p", "nv12"]
    return next((name for name in wanted if name in recipe.encoder.pixel_formats), None)


def encoding_args(source: Video, recipe: Recipe) -> list[str]:
    """Everything but the files. Refuses a recipe that cannot be followed."""
    if recipe.height > source.height:
        raise LadderError(f"height {recipe.height} is above the source's {source.height}")
    encoder = recipe.encoder
    size = f"{scaled_width(source, recipe.height)}:{recipe.height}"
    # Unless told, scale takes chroma for centred and shifts it, which only smaller sizes pay for.
    siting = "left" if source.subsampling == "444" else source.chroma_location
    flags = "lanczos+accurate_rnd+full_chroma_int"
    filters = [f"scale={size}:flags={flags}:in_chroma_loc={siting}:out_chroma_loc={siting}"]
    args = ["-map", f"0:{STREAM}", "-fps_mode", "passthrough"]  # every frame, once
    if encoder.name not in ("mpeg1video", "mpeg2video"):  # their clock must be the frame rate
        args += ["-enc_time_base", "1/60000"]  # fine enough for any rate; MPEG-4 has no finer
    if pixel_format := _pixel_format(source, recipe):
        if (
            encoder.pixel_formats
            and not encoder.device
            and pixel_format not in encoder.pixel_formats
        ):
            raise LadderError(f"{encoder.name} takes only {', '.join(encoder.pixel_formats)}")
        filters.append(f"format={pixel_format}")
    if encoder.device:
        args += ["-init_hw_device", f"{encoder.device}=gpu", "-filter_hw_device", "gpu"]
        filters.append("hwupload")
    args += ["-vf", ",".join(filters), "-c:v", encoder.name]
    if recipe.crf is not None:
        args += encoder.quality_args(recipe.crf)
    for key, value in recipe.options.items():
        if recipe.crf is not None and encoder.scale and key == encoder.scale.option:
            raise LadderError(f"--encoder-option {key} would override --crf")
        args += [f"-{key}:v", value]
    return args


class Encodes:
    """An encode's name holds a digest of all that it depends on, so a stale one is never found.

    Its checksum is written beside it last, so a partial or altered one is never trusted.
    """

    def __init__(self, tools: Tools, source: Video, folder: Path, scratch: Path) -> None:
        self._tools = tools
        self._source = source
        self._folder = folder
        self._scratch = scratch
        self._origin = [sha256(source.path), tools.ffmpeg("-version").output]

    def path(self, recipe: Recipe) -> Path:
        inputs = json.dumps([*self._origin, *encoding_args(self._source, recipe)])
        digest = hashlib.sha256(inputs.encode()).hexdigest()
        return self._folder / f"{recipe.name}-{digest[:10]}.mkv"

    def make(self, recipe: Recipe, count: str) -> None:
        path = self.path(recipe)
        checksum = path.with_name(f"{path.name}.sha256")

        def checksum_line() -> bytes:
            return f"{sha256(path)}  {path.name}\n".encode()

        if path.is_file() and checksum.is_file() and checksum.read_bytes() == checksum_line():
            say(f"Keeping {count} {recipe.name}: already encoded")
            return
        partial = self._scratch / path.name
        self._encode(encoding_args(self._source, recipe), partial, f"{count} {recipe.name}")
        self._folder.mkdir(exist_ok=True)
        os.replace(partial, path)
        checksum.write_bytes(checksum_line())

    def _encode(self, args: Sequence[str], output: Path, title: str) -> None:
        with progress_bar(f"Encoding {title}", self._source.duration) as progress:
            run = self._tools.ffmpeg(
                "-i", file_url(self._source.path), *args, file_url(output), progress=progress
            )
        if run.status:
            raise LadderError(f"encoding failed: {run.reason}")
        for message in run.messages:
            if "has not been used for any stream" in message.text:
                raise LadderError(f"the encoder ignored -{message.text.split()[2]}")
