"""The ffmpeg command that scores several renditions against one decoding of their source."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .backends import Backend
from .media import STREAM, Video
from .tools import Message, file_url

# Their standards define the decoded pictures exactly. A GPU's MPEG-2 or ProRes decoder
# rounds differently from FFmpeg's, which would change the scores.
_EXACT_CODECS = ("h264", "hevc", "vp8", "vp9", "av1")
_CONVERT = "scale=flags=bicubic+accurate_rnd+full_chroma_int"


@dataclass(frozen=True)
class Route:
    """One way to get the pictures to a filter."""

    backend: Backend
    gpu_decoding: bool = False


@dataclass(frozen=True)
class Comparison:
    source: Video
    filter_options: Mapping[str, str]
    convert: bool  # bring renditions to the source's range and matrix
    explicit_scaler: bool  # the user says that sizes close to the source's come from scaling
    own: Container[Video]  # made by us: frame for frame, and with tags that can be trusted


def escape(value: str) -> str:
    """Makes text a literal option value: for the option parser, then for the graph parser."""
    for special in (r"[\\':=\s]", r"[\\'\[\],;\s]"):
        value = re.sub(special, r"\\\g<0>", value)
    return value


def conversion(comparison: Comparison, rendition: Video) -> list[str]:
    """The scale filter's options that give a rendition the source's range and matrix."""
    source, options = comparison.source, []
    if source.rgb or not (comparison.convert or rendition in comparison.own or rendition.rgb):
        return []
    if rendition.rgb or rendition.full_range != source.full_range:
        options.append(f"out_range={'pc' if source.full_range else 'tv'}")
    if source.matrix and (rendition.rgb or rendition.matrix not in (None, source.matrix)):
        options.append(f"out_color_matrix={source.matrix}")
    return options


def _input(route: Route, video: Video, converted: bool) -> list[str]:
    backend, args = route.backend, []
    untouched = not (video.reshaped or video.rgb or converted)
    has_chroma = video.subsampling != "gray"  # GPU decoders would add flat chroma planes
    if route.gpu_decoding and untouched and has_chroma and video.codec in _EXACT_CODECS:
        args = ["-hwaccel", backend.name, "-hwaccel_output_format", backend.name]
        args += ["-hwaccel_device", "gpu"]
    elif not backend.is_gpu and untouched and not video.packed:
        args = ["-reinit_filter", "0"]  # the filter itself follows a change of size
    return [*args, "-i", file_url(video.path)]


def _prepare(backend: Backend, video: Video, scale_options: Sequence[str], tag: str) -> str:
    """The filters between a decoder and the back end."""
    chain = [":".join([_CONVERT, *scale_options])] if scale_options else []
    # Any conversion, even one of layout alone, drops this tag, which guides the filter's scaler.
    siting = f"setparams=chroma_location={video.chroma_location}"
    if backend.is_gpu:
        # Frames that are already on the device pass through all three.
        formats = f"{backend.name}|{backend.uploads[video.planar_format]}"
        chain += [f"format={formats}", siting, "hwupload"]
    elif scale_options or video.packed:
        chain += [f"format={video.planar_format}", siting]
    return ",".join(re.sub(r"^\w+", rf"\g<0>@{tag}", step) for step in chain) or "null"


def _rgb_to_yuv(like: Video) -> list[str]:
    """An RGB source is converted as it was for the rendition; ffmpeg's default is BT.601."""
    return [
        f"out_range={'pc' if like.full_range else 'tv'}",
        f"out_color_matrix={like.matrix or 'bt601'}",
    ]


def scoring_args(
    comparison: Comparison, route: Route, renditions: Sequence[Video], logs: Sequence[Path]
) -> list[str]:
    """The source is input 0, and the renditions follow in order."""
    source, backend = comparison.source, route.backend
    numbers = range(1, len(renditions) + 1)
    inputs, outputs = _input(route, source, converted=False), []
    shared = "null" if source.rgb else _prepare(backend, source, [], "in0")
    graph = [f"[0:{STREAM}]{shared},split={len(numbers)}" + "".join(f"[s{n}]" for n in numbers)]
    for n, video, log in zip(numbers, renditions, logs, strict=True):
        converted = (
            _rgb_to_yuv(video) if source.rgb and video.rgb else conversion(comparison, video)
        )
        ref = _prepare(backend, source, _rgb_to_yuv(video), f"in{n}_ref") if source.rgb else "null"
        options = {"sync": "index"} if video in comparison.own else {}
        options |= {**comparison.filter_options, "log_fmt": "json", "log_path": str(log.absolute())}
        if not (comparison.explicit_scaler or video in comparison.own):
            options["scaler"] = "auto"
        settings = ":".join(f"{key}={escape(value)}" for key, value in options.items())
        inputs += _input(route, video, bool(converted))
        graph += [
            f"[{n}:{STREAM}]{_prepare(backend, video, converted, f'in{n}')}[d{n}]",
            f"[s{n}]{ref}[r{n}]",
            # ffmpeg feeds the output that lags. With unequal start times, source frames
            # would pile up in front of the others.
            f"[d{n}][r{n}]{backend.filter}@in{n}={settings},setpts=PTS-STARTPTS[o{n}]",
        ]
        outputs += ["-map", f"[o{n}]"]
    outputs += ["-fps_mode", "passthrough", "-noautoscale", "-f", "null", "-"]
    return [*backend.device_args, *inputs, "-filter_complex", ";".join(graph), *outputs]


def input_number(message: Message) -> int | None:
    """Which input of that command a message is about, if it tells."""
    named = re.search(r"(?:\bin#|\bvist#|@in)(\d+)", message.origin)
    return int(named[1]) if named else None
