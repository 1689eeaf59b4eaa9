"""The worst moments of each rung, as pictures of the source, the encode and their difference."""

import base64
import io
import itertools
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageStat

from .framelog import FrameLog
from .frames import Footage, Input
from .moments import Moment, Place
from .pictures import Box, Picture, Space, Y4m, part
from .result import Ladder, Rendition

GAIN = 8  # of the difference; the same everywhere, so that rungs can be compared
_WHOLE = 640  # pixels: the longer side of a whole picture, at most
_DETAIL = (448, 252)  # about a third of the page's width, so that it is shown pixel for pixel


@dataclass(frozen=True)
class View:
    """The pictures are data URLs."""

    width: int
    height: int
    source: str
    encode: str
    difference: str


@dataclass(frozen=True)
class Still:
    moment: Moment
    whole: View
    detail: View | None  # the part that differs most, unless the whole is at full size
    detail_at: tuple[int, int]  # its top left corner


def _data_url(picture: Image.Image, quality: int) -> str:
    output = io.BytesIO()
    picture.save(output, "JPEG", quality=quality, subsampling="4:4:4")
    return f"data:image/jpeg;base64,{base64.b64encode(output.getvalue()).decode()}"


def _worst_part(difference: Image.Image) -> Box:
    width, height = map(min, _DETAIL, difference.size)
    corners = itertools.product(
        {(difference.width - width) * step // 8 for step in range(9)},
        {(difference.height - height) * step // 8 for step in range(9)},
    )
    coarse = difference.reduce(8)

    def error(box: Box) -> float:
        left, top, right, bottom = (side / 8 for side in box)
        return ImageStat.Stat(coarse.crop((left, top, right, bottom))).sum2[0]

    return max(sorted((x, y, x + width, y + height) for x, y in corners), key=error)


def _compose(moment: Moment, source: Picture, encode: Picture, scaler: str) -> Still:
    size = source.luma.size
    resampling = Image.Resampling.__members__.get(scaler.upper(), Image.Resampling.BICUBIC)
    encode = encode.with_luma(encode.luma.resize(size, resampling))
    difference = ImageChops.difference(source.luma, encode.luma).point(lambda error: error * GAIN)

    def view(box: Box, factor: int) -> View:
        shown = max((box[2] - box[0]) // factor, 1), max((box[3] - box[1]) // factor, 1)
        quality = 95 if factor == 1 else 85  # JPEG must not add faults where they can be seen
        return View(
            *shown,
            source=_data_url(source.rgb(box, shown), quality),
            encode=_data_url(encode.rgb(box, shown), quality),
            difference=_data_url(part(difference, box, size, shown), 75),
        )

    factor = -(-max(size) // _WHOLE)
    whole = view((0, 0, *size), factor)
    if factor == 1:
        return Still(moment, whole, None, (0, 0))
    box = _worst_part(difference)
    return Still(moment, whole, view(box, 1), box[:2])


def _inputs(ladder: Ladder, rung: Rendition, footage: Footage) -> tuple[Input, Input]:
    source, encode = footage.source, footage.renditions[rung.id]
    space = Space.common(source, encode, ladder.source.height)
    for_source = ",".join(filter(None, [ladder.source.upright, rung.source_filter]))
    for_encode = ",".join(filter(None, [rung.upright, rung.filter]))
    return Input(source, for_source, space), Input(encode, for_encode, space)


def take(
    ladder: Ladder, logs: Mapping[str, FrameLog], footage: Footage, threads: Executor
) -> dict[str, list[Still]]:
    """By the rungs' ids. Raises LadderError if this ffmpeg cannot give the pictures."""
    pairs = {r.id: _inputs(ladder, r, footage) for r in ladder.renditions if r.suggested}
    wanted: dict[Input, list[Place]] = defaultdict(list)
    for name, (source, encode) in pairs.items():
        wanted[source] += [moment.source for moment in logs[name].worst]
        wanted[encode] += [moment.encode for moment in logs[name].worst]

    # By input and frame number: the run that decodes it, and its place in the output.
    runs: dict[tuple[Input, int], tuple[Future[Y4m], int]] = {}
    plans = threads.map(footage.batches, wanted, wanted.values())
    for side, batches in zip(wanted, plans, strict=True):
        for batch in batches:
            run = threads.submit(footage.decode, side, batch)
            runs |= {(side, place.number): (run, index) for index, place in enumerate(batch)}

    def picture(side: Input, place: Place) -> Picture:
        run, index = runs[side, place.number]
        return run.result().read(index)  # queued earlier, so it waits for no free thread

    def still(moment: Moment, source: Input, encode: Input) -> Still:
        scaler = ladder.filter_options.get("scaler", "bicubic")
        pictures = picture(source, moment.source), picture(encode, moment.encode)
        return _compose(moment, *pictures, scaler)

    stills = {
        name: [threads.submit(still, moment, *pair) for moment in logs[name].worst]
        for name, pair in pairs.items()
    }
    # After a failure too, since the scratch folder is about to be removed.
    wait([run for run, _ in runs.values()])
    return {name: [future.result() for future in row] for name, row in stills.items()}
