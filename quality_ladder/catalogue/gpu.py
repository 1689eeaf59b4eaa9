"""How much of a GPU's memory a title takes, and room for it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..console import LadderError
from ..media import File, Video, ask, probe
from ..request import Request
from ..tools import Tools
from .claims import claim

_CONTEXT = 500 << 20  # bytes that a process takes by opening the device
_SAMPLES_A_PIXEL = {"gray": 1, "420": 1.5, "422": 2}  # others at most 3


def _free_memory(tools: Tools, backend: str) -> list[int]:
    """Of each GPU that quality-score would use; 0 where the driver does not tell."""
    if backend == "cpu":
        return []
    return [gpu["free_memory"] for gpu in tools.score("--devices", "--backend", backend)["devices"]]


def _shape(tools: Tools, video: Video) -> tuple[float, int]:
    """The bytes of a frame, and its shorter side."""
    stream = ask(tools, video, "-show_entries", "stream=width,height")["streams"][0]
    sides = stream["width"], stream["height"]
    per_pixel = _SAMPLES_A_PIXEL.get(video.subsampling, 3) * math.ceil(video.depth / 8)
    return math.prod(sides) * per_pixel, min(sides)


def memory_needed(tools: Tools, request: Request) -> int:
    """Bytes for one part. A file that cannot be read takes none, and the ladder reports it."""

    def shapes(path: Path) -> list[tuple[float, int]]:
        try:
            file = File(path, tuple(request.file_options.get(path, ())))
            return [_shape(tools, video) for video in probe(tools, file).videos]
        except LadderError:
            return []

    source, side = max(shapes(request.source), default=(0, 1))
    encodes = [size for path in request.encodes for size, _ in shapes(path)]
    if grid := request.grid:
        sizes = [source * min(height / max(side, 1), 1) ** 2 for height in grid.heights]
        encodes += sizes * max(len(grid.crfs), 1)
    bounds: dict[str, int] = tools.score("--devices", "--backend", "cpu")  # which opens no GPU
    held = bounds["frames_held"] * (source + sum(encodes))
    return math.ceil(held + bounds["scratch_frames"] * source * len(encodes))


@contextmanager
def room_for(tools: Tools, request: Request) -> Iterator[Request]:
    """Waits until the title fits on each GPU, and gives a request that stays within that room."""
    if not (gpus := len(_free_memory(tools, request.backend))):
        yield request
        return
    # Left to itself, quality-score would fill the GPUs with the parts of this one title.
    jobs = request.jobs or gpus
    need = _CONTEXT + math.ceil(jobs / gpus) * memory_needed(tools, request)
    with claim(need, lambda: min(_free_memory(tools, request.backend), default=0)):
        yield replace(request, jobs=jobs)
