"""Times of whole commands, each against one that only decodes the same files."""

import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import SkipTest

from tests import harness

from . import resident
from .results import Plan, Row

COLD_CACHES = {
    "CUDA_CACHE_DISABLE": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "__GL_SHADER_DISK_CACHE": "0",
}


@dataclass(frozen=True)
class Video:
    codec: str
    width: int
    height: int
    frames: int


@dataclass(frozen=True)
class Timing:
    whole: float
    running: float  # without opening the devices and files, or leaving


def probe(path: Path) -> Video:
    entries = ["-show_entries", "stream=codec_name,width,height,nb_read_packets", "-of", "json"]
    result = harness.ffprobe("-select_streams", "v:0", "-count_packets", *entries, path)
    (s,) = json.loads(result.stdout)["streams"]
    return Video(s["codec_name"], s["width"], s["height"], int(s["nb_read_packets"]))


def lengthen(plan: Plan, paths: Sequence[Path], largest: Video) -> tuple[list[Path], int]:
    """Repeats the files, without encoding, to the plan's length. Also gives the frames in each."""
    megapixels = plan.megapixels if plan.backend.device else plan.megapixels / 10
    loops = math.ceil(megapixels * 1e6 / (largest.width * largest.height * largest.frames))
    copies = [
        plan.folder / f"long{n}.{'mov' if path.suffix == '.mov' else 'mp4'}"
        for n, path in enumerate(paths)
    ]
    for path, copy in zip(paths, copies, strict=True):
        harness.ffmpeg("-stream_loop", loops - 1, "-i", path, "-map", "0:v:0", "-c", "copy", copy)
    return copies, loops * largest.frames


def decoding(plan: Plan, paths: Sequence[Path], *options: str) -> list[object]:
    if plan.backend.device:
        options = (*options, *plan.backend.decode_args)
    return [word for path in paths for word in (*options, "-i", path)]


def decoding_only(plan: Plan, paths: Sequence[Path], *options: str) -> list[object]:
    maps = [word for n in range(len(paths)) for word in ("-map", f"{n}:v:0")]
    return [*decoding(plan, paths, *options), *maps]


def scoring(plan: Plan, paths: Sequence[Path], *options: str) -> list[object]:
    return [*decoding(plan, paths, *options), "-lavfi", plan.backend.filter, "-an"]


def time_ffmpeg(plan: Plan, args: Sequence[object], env: Mapping[str, str] | None = None) -> Timing:
    start = time.monotonic()
    result = plan.backend.ffmpeg("-benchmark", *args, "-f", "null", "-", env=env or {}, timeout=900)
    whole = time.monotonic() - start
    return Timing(whole, float(re.findall(r"rtime=([\d.]+)s", result.stderr)[-1]))


def take_turns(
    plan: Plan, alone: Callable[[], Timing], scored: Callable[[], Timing]
) -> list[tuple[Timing, Timing]]:
    """Alternates the two, so that a drift in the machine's speed falls on both."""
    return [(alone(), scored()) for _ in range(plan.repeats)]


def need_encodes(plan: Plan) -> Sequence[tuple[Path, Path]]:
    if not plan.encodes:
        raise SkipTest("needs --encodes or QUALITY_SHARED")
    if plan.backend.device:
        on_device = ["-vf", f"format={plan.backend.device}", "-frames:v", 1, "-f", "null", "-"]
        trial = [*decoding(plan, plan.encodes[0][:1]), *on_device]
        if plan.backend.ffmpeg(*trial, check=False).returncode:
            raise SkipTest("the device does not decode the first encode")
    return plan.encodes


def rates(case: str, frames: int, turns: Sequence[tuple[Timing, Timing]]) -> Iterator[Row]:
    yield Row.of(f"{case}, decoding alone", "frames/s", [frames / a.whole for a, _ in turns])
    yield Row.of(
        f"{case}, scored",
        "frames/s",
        [frames / s.whole for _, s in turns],
        frames=frames,
        percent_of_decoding=statistics.median(100 * a.whole / s.whole for a, s in turns),
        percent_while_running=statistics.median(100 * a.running / s.running for a, s in turns),
    )


def command_on(plan: Plan, pair: tuple[Path, Path], *options: str) -> Iterator[Row]:
    video = probe(pair[1])
    paths, frames = lengthen(plan, pair, video)
    turns = take_turns(
        plan,
        lambda: time_ffmpeg(plan, decoding_only(plan, paths, *options)),
        lambda: time_ffmpeg(plan, scoring(plan, paths, *options)),
    )
    return rates(" ".join([f"{video.height}p", video.codec, *options]), frames, turns)


def command(plan: Plan) -> Iterator[Row]:
    """ffmpeg decoding two files on the back end's device and scoring them."""
    for pair in need_encodes(plan):
        yield from command_on(plan, pair)
        if plan.backend.device:
            # Frame threads hide the time that one decoder waits for the other.
            yield from command_on(plan, pair, "-threads", "1")


def software(plan: Plan) -> Iterator[Row]:
    """ffmpeg decoding two files in software, for a GPU filter and for libvmaf's own choice."""
    if not plan.backend.device:
        return
    if not plan.encodes:
        raise SkipTest("needs --encodes or QUALITY_SHARED")
    for name in [plan.backend.filter] + ["libvmaf"] * harness.has_builtin_models():
        on_host = replace(plan, backend=replace(plan.backend.from_host, filter=name))
        for pair in plan.encodes:
            for row in command_on(on_host, pair):
                yield replace(row, case=f"{name}, {row.case}")


def looped_pair(plan: Plan, height: int, options: str, frames: int) -> list[object]:
    """Sixteen frames of each of the clip's videos, scaled and uploaded once, again and again."""
    if plan.clip is None:
        raise SkipTest("real content needs --clip or QUALITY_SHARED")
    first = f"trim=end_frame=16,scale={resident.size(height)},format={resident.plain_format(plan)}"
    chain = f"{first},{plan.backend.upload},loop=-1:16,trim=end_frame={frames}"
    graph = f"[0:v]{chain}[d];[1:v]{chain}[r];[d][r]{plan.backend.filter}={options}"
    return ["-i", plan.clip[0], "-i", plan.clip[1], "-lavfi", graph, "-an"]


def looped(plan: Plan) -> Iterator[Row]:
    """ffmpeg on frames that need no decoding: what a long run takes more than a short one."""
    cases = {resident.DEFAULT: "metrics=psnr_hvs+vif+ms_ssim"}
    if harness.has_builtin_models():
        for name in ("v0.6.1", "v1"):
            cases[name] = f"metrics=vmaf:model=version={resident.MODELS[name][0]}"
    for height in resident.main_heights(plan):
        extra = round(
            plan.megapixels
            * (3 if plan.backend.device else 0.03)
            * 1e6
            / (height * resident.width_for(height))
        )
        for name, options in cases.items():
            times = []
            for _ in range(plan.repeats):
                short, long = (
                    time_ffmpeg(plan, looped_pair(plan, height, options, frames))
                    for frames in (32, 32 + extra)
                )
                times.append(1000 * (long.running - short.running) / extra)
            yield Row.of(f"{height}p {name}", "ms/pair", times, frames=extra)


def startup_with(plan: Plan, case: str, pair: Sequence[Path], env: Mapping[str, str]) -> Row:
    turns = take_turns(
        plan,
        lambda: time_ffmpeg(plan, [*decoding_only(plan, pair), "-frames:v", 1], env),
        lambda: time_ffmpeg(plan, [*scoring(plan, pair), "-frames:v", 1], env),
    )
    return Row.of(
        case,
        "s added",
        [s.whole - a.whole for a, s in turns],
        added_while_running=statistics.median(s.running - a.running for a, s in turns),
        decoding_alone=statistics.median(a.whole for a, _ in turns),
    )


def startup(plan: Plan) -> Iterator[Row]:
    """What the filter adds to a command of one frame."""
    pair = need_encodes(plan)[0]
    time_ffmpeg(plan, [*scoring(plan, pair), "-frames:v", 1])
    yield startup_with(plan, "warm driver cache", pair, {})
    if plan.backend.device:
        yield startup_with(plan, "no driver cache", pair, COLD_CACHES)


def ladder(plan: Plan) -> Iterator[Row]:
    """The ladder command, with its probing, reports and plots."""
    dist, ref = need_encodes(plan)[0]
    files = plan.ladder or [ref, *[dist] * 5]
    video = probe(files[0])
    paths, frames = lengthen(plan, files, video)
    options = ["--backend", plan.backend.name, "--ffmpeg", harness.FFMPEG]

    def scored() -> Timing:
        start = time.monotonic()
        out = plan.folder / f"ladder-{start}"
        program = [sys.executable, "-m", "quality_ladder"]
        harness.run([*program, *paths, "--out", out, *options], cwd=harness.ROOT, timeout=900)
        whole = time.monotonic() - start
        return Timing(whole, whole)

    turns = take_turns(plan, lambda: time_ffmpeg(plan, decoding_only(plan, paths)), scored)
    alone, together = rates(f"{len(paths) - 1} renditions of {video.height}p", frames, turns)
    del together.notes["percent_while_running"]
    yield from (alone, together)


def time_program(plan: Plan, paths: Sequence[Path], *options: object) -> tuple[float, int]:
    """quality-score on a source and its encodes: the seconds, and the parts that it made."""
    words = [harness.program("quality-score"), "--backend", plan.backend.name, "--json", *options]
    start = time.monotonic()
    result = harness.run([*words, "-r", *paths], env=plan.backend.env, timeout=900)
    return time.monotonic() - start, min(e["parts"] for e in json.loads(result.stdout)["encodes"])


def program_on(plan: Plan, case: str, files: Sequence[Path]) -> Iterator[Row]:
    paths, frames = lengthen(plan, files, probe(files[0]))
    pairs = frames * (len(paths) - 1)
    turns = [
        (time_program(plan, paths, "--jobs", 1), time_program(plan, paths))
        for _ in range(plan.repeats)
    ]
    yield Row.of(f"{case}, in sequence", "pairs/s", [pairs / one[0] for one, _ in turns])
    yield Row.of(
        f"{case}, by default",
        "pairs/s",
        [pairs / default[0] for _, default in turns],
        frames=frames,
        parts=min(default[1] for _, default in turns),
        times_sequence=statistics.median(one[0] / default[0] for one, default in turns),
    )


def short_clip(plan: Plan, pair: tuple[Path, Path]) -> Row:
    """Both commands score the filter's default metrics."""
    clips = [plan.folder / f"short{n}.mov" for n in range(2)]
    for path, copy in zip(pair, clips, strict=True):
        harness.ffmpeg("-stream_loop", -1, "-i", path, "-map", "0:v:0", "-c", "copy", "-t", 5, copy)
    turns = [
        (
            time_ffmpeg(plan, scoring(plan, clips)).whole,
            time_program(plan, clips[::-1], "--metrics", "psnr_hvs,vif,ms_ssim")[0],
        )
        for _ in range(plan.repeats)
    ]
    return Row.of(
        f"five seconds of {probe(pair[1]).height}p",
        "s",
        [ours for _, ours in turns],
        times_ffmpeg=statistics.median(ours / ffmpeg for ffmpeg, ours in turns),
    )


def score(plan: Plan) -> Iterator[Row]:
    """quality-score with its default options: two files, five renditions, and a short clip."""
    for dist, ref in need_encodes(plan):
        video = probe(ref)
        yield from program_on(plan, f"{video.height}p {video.codec}", [ref, dist])
    dist, ref = plan.encodes[0]
    files = plan.ladder or [ref, *[dist] * 5]
    yield from program_on(plan, f"{len(files) - 1} renditions of {probe(files[0]).height}p", files)
    yield short_clip(plan, plan.encodes[0])
