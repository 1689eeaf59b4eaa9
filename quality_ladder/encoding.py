"""Makes the encodes, keeping those that an earlier run finished."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .console import LadderError, progress_bar, say
from .encoders import Encoder, find_encoder, option_names
from .folder import sha256
from .media import AS_STORED, Video, content_digest
from .request import Grid
from .scoring import Picture
from .settings import Settings
from .tools import Tools, file_url

# Where chroma samples lie, across and down, in 256ths of a luma sample.
_SITINGS = {
    "left": (0, 128),
    "topleft": (0, 0),
    "top": (128, 0),
    "bottomleft": (0, 256),
    "bottom": (128, 256),
}


@dataclass(frozen=True)
class Program:
    """The ffmpeg that encodes, which may be years older than ours."""

    path: Path
    version: str
    options: frozenset[str]  # of the program, not of its codecs

    @property
    def is_recent(self) -> bool:
        """FFmpeg 7.1 or later, whatever its version is called."""
        return "apply_cropping" in self.options

    @property
    def as_stored(self) -> list[str]:
        if self.is_recent:
            return AS_STORED
        # It would copy the container's rotation to an encode that is already turned.
        return ["-noautorotate", *["-display_rotation", "0"] * ("display_rotation" in self.options)]


@dataclass(frozen=True)
class Recipe:
    program: Program
    encoder: Encoder
    height: int
    crf: float | None
    pixel_format: str | None
    options: Mapping[str, str]

    @property
    def name(self) -> str:
        crf = "" if self.crf is None else f"-crf{self.crf:g}"
        return f"{self.encoder.name}-{self.height}p{crf}"

    @property
    def settings(self) -> Settings:
        layout = {"pix_fmt": self.pixel_format} if self.pixel_format else {}
        return Settings(self.encoder.name, {**self.options, **layout})


def recipes_of(grid: Grid, tools: Tools) -> list[Recipe]:
    path, encoder = find_encoder(tools, grid)
    if path != tools.own_ffmpeg:
        say(f"Encoding with {path}")
    # The help begins with the program's options and those of all codecs.
    sections = tools.ffmpeg("-h", "full", program=path).output.split(" AVOptions:\n", 2)
    known = option_names("".join(sections[:2])) | encoder.options
    for name in filter(None, [*grid.options, grid.crf_option]):
        if name not in known:  # ffmpeg would pass over one that another encoder has
            raise LadderError(f"{encoder.name} has no option {name}")
    version = tools.ffmpeg("-version", program=path).output
    program = Program(path, version, option_names(sections[0]))
    crfs: list[float | None] = [*dict.fromkeys(grid.crfs)] or [None]
    return [
        Recipe(program, encoder, height, crf, grid.pixel_format, grid.options)
        for height in dict.fromkeys(grid.heights)
        for crf in crfs
    ]


def scaled_width(source: Picture, height: int) -> int:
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


def _siting(program: Program, source: Video, pixel_format: str | None) -> list[str]:
    """Unless told, scale takes chroma for centred and shifts it, which smaller sizes pay for."""
    location = "left" if source.subsampling == "444" else source.chroma_location
    if program.is_recent:
        return [f"in_chroma_loc={location}", f"out_chroma_loc={location}"]
    across, down = _SITINGS.get(location, (128, 128))
    options = []
    for side, layout in (("in", source.subsampling), ("out", pixel_format or "")):
        halved_down = re.search("420|nv12|p010", layout)
        options += [f"{side}_h_chr_pos={across}"] * bool(halved_down or "422" in layout)
        options += [f"{side}_v_chr_pos={down}"] * bool(halved_down)
    return options


def _encoding(source: Video, picture: Picture, recipe: Recipe) -> list[str]:
    """ffmpeg's options before the encode. Refuses a recipe that cannot be followed."""
    if recipe.height > picture.height:
        raise LadderError(f"height {recipe.height} is above the source's {picture.height}")
    encoder, pixel_format = recipe.encoder, _pixel_format(source, recipe)
    scale = [
        f"scale={scaled_width(picture, recipe.height)}:{recipe.height}",
        "flags=lanczos+accurate_rnd+full_chroma_int",
        *_siting(recipe.program, source, pixel_format),
    ]
    filters = [
        "sidedata=mode=delete:type=DISPLAYMATRIX",
        picture.upright or "null",
        ":".join(scale),
    ]
    args = ["-map", f"0:{source.specifier}"]
    sync = "-fps_mode" if "fps_mode" in recipe.program.options else "-vsync"  # before FFmpeg 5.1
    args += [sync, "passthrough"]  # every frame, once
    if encoder.name not in ("mpeg1video", "mpeg2video"):  # their clock must be the frame rate
        args += ["-enc_time_base", "1/60000"]  # fine enough for any rate; MPEG-4 has no finer
    if pixel_format:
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

    def __init__(
        self, tools: Tools, source: Video, picture: Picture, folder: Path, scratch: Path
    ) -> None:
        self._tools = tools
        self._source = source
        self._picture = picture
        self._folder = folder
        self._scratch = scratch
        self._content = content_digest(tools, source)

    def _args(self, recipe: Recipe, url: str) -> list[str]:
        reading = [*self._source.input_args, *recipe.program.as_stored]
        return [*reading, "-i", url, *_encoding(self._source, self._picture, recipe)]

    def path(self, recipe: Recipe) -> Path:
        inputs = json.dumps([recipe.program.version, *self._args(recipe, self._content)])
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
        self._encode(recipe, partial, f"{count} {recipe.name}")
        self._folder.mkdir(exist_ok=True)
        os.replace(partial, path)
        checksum.write_bytes(checksum_line())

    def _encode(self, recipe: Recipe, output: Path, title: str) -> None:
        args = [*self._args(recipe, file_url(self._source.path)), file_url(output)]
        with progress_bar(f"Encoding {title}", self._source.duration) as progress:
            run = self._tools.ffmpeg(*args, program=recipe.program.path, progress=progress)
        if run.status:
            raise LadderError(f"encoding failed: {run.reason}")
