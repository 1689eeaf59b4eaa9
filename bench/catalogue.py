"""What the ladder costs beside the scoring: for each title, and for the size of a catalogue."""

import resource
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests import harness

from .results import Plan, Row

# The command, which then prints its own peak memory in KiB, without that of its workers.
_LADDER = """
import resource, sys
from quality_ladder.cli import main
status = main()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of all its processes
    output: str


def _cost(*command: object) -> Cost:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall_before, cpu_before = time.monotonic(), cpu()
    result = harness.run(command, cwd=harness.ROOT, timeout=1800)
    return Cost(time.monotonic() - wall_before, cpu() - cpu_before, result.stdout)


def _ladder(plan: Plan, *args: object) -> Cost:
    options = ["--backend", plan.backend.name, "--ffmpeg", harness.FFMPEG]
    return _cost(sys.executable, "-c", _LADDER, *args, *options)


def _title(folder: Path, heights: Sequence[int], frames: int) -> list[Path]:
    """A source of the first height, and an encode at each."""
    source = folder / f"source-{heights[0]}.mkv"
    picture = harness.lavfi(f"testsrc2=s={heights[0] * 16 // 9}x{heights[0]}")
    harness.ffmpeg(*picture, "-frames:v", frames, "-c:v", "mpeg4", "-q:v", 1, source)
    encodes = [folder / f"encode-{heights[0]}-{n}.mp4" for n in range(len(heights))]
    for n, (height, encode) in enumerate(zip(heights, encodes, strict=True)):
        scale = f"scale=-2:{height}"
        harness.ffmpeg("-i", source, "-vf", scale, "-c:v", "mpeg4", "-q:v", 3 + 3 * n, encode)
    return [source, *encodes]


def _times(case: str, costs: Sequence[Cost]) -> Iterator[Row]:
    yield Row.of(case, "s", [cost.wall for cost in costs])
    yield Row.of(case, "CPU s", [cost.cpu for cost in costs])


def catalogue(plan: Plan) -> Iterator[Row]:
    """Catalogues of 10 and 100 small titles on two workers: time, and the driver's memory."""
    row = ",".join(path.name for path in _title(plan.folder, [216, 216, 144], 10))
    listing, out = plan.folder / "titles.csv", plan.folder / "catalogue"
    for count in (10, 100):
        listing.write_text(
            "title,source,encodes\n" + "".join(f"t{n},{row}\n" for n in range(count))
        )
        args = ["--catalogue", listing, "--out", out, "--workers", 2]
        fresh, again = [], []
        for _ in range(plan.repeats):
            fresh.append(_ladder(plan, *args))
            again.append(_ladder(plan, *args))
            shutil.rmtree(out)
        yield from _times(f"{count} titles", fresh)
        peaks = [int(cost.output.split()[-1]) / 1024 for cost in fresh]
        yield Row.of(f"{count} titles, the driver's peak", "MiB", peaks)
        yield from _times(f"{count} titles, all finished before", again)


def fixed(plan: Plan) -> Iterator[Row]:
    """The ladder's cost beyond quality-score's, with the report, for five renditions of 1080p."""
    source, *encodes = _title(plan.folder, [1080] * 5, 10)
    score = [harness.BIN / "quality-score", "--backend", plan.backend.name, "-r", source, *encodes]
    alone, extra = [], []
    for _ in range(plan.repeats):
        alone.append(scoring := _cost(*score))
        whole = _ladder(plan, source, *encodes, "--out", plan.folder / "fixed")
        extra.append(Cost(whole.wall - scoring.wall, whole.cpu - scoring.cpu, ""))
    yield from _times("quality-score, 10 frames", alone)
    yield from _times("the ladder beyond that", extra)
