"""Times through the libavfilter API, on frames that already lie where the filter reads them."""

import json
import math
import os
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from unittest import SkipTest

from tests import harness

from .results import Plan, Row

DEFAULT = "all three"
MAIN_METRICS = {DEFAULT: "psnr_hvs+vif+ms_ssim", **{m: m for m in ("vif", "ms_ssim", "psnr_hvs")}}
METRICS = {**MAIN_METRICS, "ssim": "ssim", "psnr": "psnr"}
MODELS = {
    "v0.6.1": ["vmaf_v0.6.1"],
    "v0.6.1 and NEG": ["vmaf_v0.6.1", "vmaf_v0.6.1neg"],
    "v1": ["vmaf_v1.0.16_3d0h"],
}
TILE_WIDTH, TILE_HEIGHT = 960, 540
TILE_FILE = "tile.yuv"


def width_for(height: int) -> int:
    return height * 16 // 9 // 2 * 2


def size(height: int) -> str:
    return f"{width_for(height)}x{height}"


def main_heights(plan: Plan) -> list[int]:
    return [height for height in plan.heights if height in (1080, 2160)] or [max(plan.heights)]


def plain_format(plan: Plan, depth: int = 8) -> str:
    """What the back end's decoders give."""
    if plan.backend.device and not plan.backend.host:
        return "nv12" if depth == 8 else "p010"
    return "yuv420p" if depth == 8 else "yuv420p10"


def real_tile(plan: Plan) -> Path:
    """The top left of each video's first frame, in the form that quality_bench reads."""
    tile = plan.folder / TILE_FILE
    if plan.clip is None:
        raise SkipTest("real content needs --clip or QUALITY_SHARED")
    if not tile.exists():
        w, h = TILE_WIDTH, TILE_HEIGHT
        fit = f"scale='max(iw,{w})':'max(ih,{h})',crop={w}:{h}:0:0"
        frame = plan.folder / "frame.yuv"
        for video in plan.clip:
            harness.ffmpeg("-i", video, "-vf", f"{fit},format=yuv420p", "-frames:v", 1, frame)
            with tile.open("ab") as file:
                file.write(frame.read_bytes())
    return tile


def measure(plan: Plan, cases: Mapping[str, str]) -> list[Row]:
    """Runs named cases of quality_bench in one process."""
    common = f"format={plain_format(plan)}:batches={plan.repeats + 2}:batch_ms=12"
    command = [harness.program("quality_bench"), plan.backend.rig_name]
    arguments = [f"{common}:{case}" for case in cases.values()]
    result = harness.run(
        [*command, *arguments], env=plan.backend.env, cwd=plan.folder, timeout=3600
    )
    notes = ("startup_ms", "device_mib")
    return [
        Row(name, "ms/pair", s["ms"], s["min"], s["max"], {k: s[k] for k in notes if k in s})
        for name, s in zip(cases, map(json.loads, result.stdout.splitlines()), strict=True)
    ]


def noted(row: Row, **notes: float) -> Row:
    return replace(row, notes={**notes, **row.notes})


def metrics(plan: Plan) -> Iterator[Row]:
    """Each metric at each size and depth on noise, and how the time grows with the pixels."""
    cases = {
        f"{height}p {depth}-bit {name}": (
            f"size={size(height)}:format={plain_format(plan, depth)}:metrics={flags}"
        )
        for height in plan.heights
        for depth in (8, 10)
        for name, flags in METRICS.items()
    }
    rows = {row.case: row for row in measure(plan, cases)}
    yield from rows.values()

    # Below that, the cost of a frame hides that of its pixels.
    large = [height for height in plan.heights if height >= 1080]
    for name in METRICS if len(large) > 1 else ():
        times = [rows[f"{height}p 8-bit {name}"].median for height in large]
        pixels = [math.log(width_for(height) * height) for height in large]
        power = statistics.linear_regression(pixels, list(map(math.log, times))).slope
        yield Row.of(f"{name} against pixels (1 is linear)", "power", [power])


def real_content(plan: Plan, height: int) -> str:
    return f"size={size(height)}:clip={real_tile(plan).name}:clip_size={TILE_WIDTH}x{TILE_HEIGHT}"


def real_cases(plan: Plan, height: int) -> dict[str, str]:
    return {
        f"{height}p 8-bit {name}": f"{real_content(plan, height)}:metrics={flags}"
        for name, flags in MAIN_METRICS.items()
    }


def real(plan: Plan) -> Iterator[Row]:
    """The main metrics on a real encode, tiled to size."""
    cases = [real_cases(plan, height) for height in main_heights(plan)]
    yield from measure(plan, {name: case for some in cases for name, case in some.items()})


def model_options(plan: Plan, versions: list[str]) -> str:
    """A GPU has threads beside it, as it has in ffmpeg; the CPU has one."""
    entries = "|".join(f"version={version}:name=model{n}" for n, version in enumerate(versions))
    return f"metrics=vmaf:model='{entries}':threads={8 if plan.backend.device else 1}"


def vmaf(plan: Plan) -> Iterator[Row]:
    """VMAF's models on a real encode; v1 and CAMBI, whose times vary, also on bands and noise."""
    if not harness.has_builtin_models():
        raise SkipTest("this build has no VMAF models")
    cases = {}
    for height in main_heights(plan):
        camera, noise = real_content(plan, height), f"size={size(height)}"
        for name, versions in MODELS.items():
            cases[f"{height}p {name}"] = f"{camera}:{model_options(plan, versions)}"
        cases[f"{height}p cambi"] = f"{camera}:metrics=cambi"
        for name, content in (("banded", f"{noise}:clip=bands"), ("noise", noise)):
            cases[f"{height}p v1, {name}"] = f"{content}:{model_options(plan, MODELS['v1'])}"
            cases[f"{height}p cambi, {name}"] = f"{content}:metrics=cambi"
    yield from measure(plan, cases)


def host(plan: Plan) -> Iterator[Row]:
    """Software frames, which a GPU filter uploads, with one thread and with eight."""
    if not plan.backend.device:
        return
    choices = {DEFAULT: f"metrics={MAIN_METRICS[DEFAULT]}"}
    if harness.has_builtin_models():
        choices["v0.6.1 and NEG"] = model_options(plan, MODELS["v0.6.1 and NEG"])
    cases = {
        f"{height}p 8-bit {name}, threads={n}": f"size={size(height)}:{options}:threads={n}"
        for height in main_heights(plan)
        for name, options in choices.items()
        for n in (1, 8)
    }
    for row in measure(replace(plan, backend=plan.backend.from_host), cases):
        yield noted(row, pairs_a_second=1000 / row.median)


def layouts(plan: Plan) -> Iterator[Row]:
    """Other formats, an odd size and an unaligned crop, against the plain case."""
    height = main_heights(plan)[-1]
    formats = [
        "nv12",
        "yuv420p",
        "p010",
        "yuv420p10",
        "p012",
        "p016",
        "p210",
        "yuv444p",
        "yuv444p10",
    ]
    variants = {
        "plain": "crop=0",
        **{name: f"format={name}" for name in formats if name != plain_format(plan)},
        "odd size": f"size={width_for(height) - 1}x{height - 1}",
        "crop of 3": "crop=3",
        "10-bit, crop of 3": f"format={plain_format(plan, 10)}:crop=3",
    }
    rows = measure(
        plan, {f"{height}p {n}": f"size={size(height)}:{v}" for n, v in variants.items()}
    )
    for row in rows:
        yield noted(row, times_plain=row.median / rows[0].median)


def scaler(plan: Plan) -> Iterator[Row]:
    """What bringing the distorted input to the reference's size or depth adds."""
    for height in main_heights(plan):
        scene = f"size={size(height)}"
        cases = {f"{height}p unscaled": scene}
        for source, name in ((2, "bicubic"), (2, "lanczos"), (2, "bilinear"), (6, "bicubic")):
            cases[f"{height}p from {height // source}p, {name}"] = (
                f"{scene}:dist_size={size(height // source)}:scaler={name}"
            )
        cases[f"{height}p 10-bit from 8-bit"] = (
            f"{scene}:format={plain_format(plan, 10)}:dist_format={plain_format(plan)}"
        )
        rows = measure(plan, cases)
        for row in rows:
            yield noted(row, added_ms=row.median - rows[0].median)


def frames(plan: Plan) -> Iterator[Row]:
    """Whether a pair costs as much in a long run as in a short one."""
    height = min(plan.heights)
    shortest = 50 if plan.backend.device else 2
    batches = plan.repeats + 2
    cases = {
        f"{height}p, {n * batches} pairs": f"size={size(height)}:batch_ms=0:batch_pairs={n}"
        for n in (shortest, 10 * shortest, 100 * shortest)
    }
    rows = measure(plan, cases)
    for row in rows:
        yield noted(row, times_shortest=row.median / rows[0].median)


def threads(plan: Plan) -> Iterator[Row]:
    """The CPU filter's gain from more threads."""
    if plan.backend.device:
        return
    height, cores = main_heights(plan)[-1], os.cpu_count() or 1
    counts = sorted({cores, *(2**n for n in range(cores.bit_length()))})
    cases = {
        f"{height}p, {n} threads": f"size={size(height)}:threads={n}:batch_ms=150" for n in counts
    }
    rows = measure(plan, cases)
    for row in rows:
        yield noted(row, speed_up=rows[0].median / row.median)
