"""Another implementation's times beside ours, on the same picture.

A peer is a program that is run as

    PROGRAM cpu|cuda|vulkan WIDTH HEIGHT DEPTH FRAMES THREADS ref.yuv dist.yuv FEATURE...

with libvmaf's feature or model names, and that prints "N ms/frame".
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest import SkipTest

from tests import harness

from . import resident
from .resident import TILE_HEIGHT, TILE_WIDTH
from .results import Peer, Plan, Row

FEATURES = {"vif": "vif", "ms_ssim": "float_ms_ssim", "psnr_hvs": "psnr_hvs"}


def write_pictures(plan: Plan, height: int) -> list[Path]:
    """Repeats the tile as quality_bench does. The distorted picture comes first."""
    paths = [plan.folder / f"peer-{side}.yuv" for side in ("dist", "ref")]
    with resident.real_tile(plan).open("rb") as tile:
        for path in paths:
            picture = bytearray()
            for step in (1, 2, 2):
                width = resident.width_for(height) // step
                rows = [tile.read(TILE_WIDTH // step) for _ in range(TILE_HEIGHT // step)]
                for y in range(height // step):
                    picture += (rows[y % len(rows)] * (1 + width // len(rows[0])))[:width]
            path.write_bytes(picture)
    return paths


def time_peer(
    plan: Plan, peer: Peer, height: int, names: list[str], pictures: list[Path]
) -> list[float]:
    """Empty if the peer fails, as one does that lacks a metric on a back end."""
    on_cpu = peer.backend == "cpu"
    features = [
        name if on_cpu or name.startswith("vmaf") else f"{name}_{peer.backend}" for name in names
    ]
    shape = [resident.width_for(height), height, 8, 4 if on_cpu else 30, 0]
    command = [peer.program, peer.backend, *shape, *reversed(pictures), *features]
    times: list[float] = []
    for _ in range(plan.repeats):
        result = harness.run(command, check=False, timeout=600)
        if result.returncode:
            print(f"{peer.name} fails on {names}: {result.stderr.strip()}", file=sys.stderr)
            return []
        times += map(float, re.findall(r"([\d.]+) ms/frame", result.stdout))
    return times


def peers(plan: Plan) -> Iterator[Row]:
    """The main metrics and VMAF on real content, ours and each peer's."""
    rivals = [peer for peer in plan.peers if peer.backend == plan.backend.name]
    if not rivals:
        raise SkipTest("no --peer was given for this back end")
    for height in resident.main_heights(plan):
        pictures = write_pictures(plan, height)
        cases = resident.real_cases(plan, height)
        theirs = [
            [FEATURES[m] for m in flags.split("+")] for flags in resident.MAIN_METRICS.values()
        ]
        for name, versions in resident.MODELS.items() if harness.has_builtin_models() else ():
            options = resident.model_options(plan, versions)
            cases[f"{height}p {name}"] = f"{resident.real_content(plan, height)}:{options}"
            theirs.append(versions)
        for ours, names in zip(resident.measure(plan, cases), theirs, strict=True):
            yield ours
            for peer in rivals:
                if times := time_peer(plan, peer, height, names, pictures):
                    row = Row.of(f"{ours.case}, {peer.name}", ours.unit, times)
                    yield resident.noted(row, times_ours=row.median / ours.median)
