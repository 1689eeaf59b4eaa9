"""From a source and its encodes to a ranked ladder."""

import json
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from . import folder, keys, ranking, report
from .backends import BACKENDS, CPU, why_unusable
from .command import Comparison, conversion
from .console import LadderError, say
from .encoders import describe_encoder
from .encoding import Encodes, Recipe, encoding_args
from .framelog import FrameLog
from .frames import Footage
from .keys import Key
from .media import Extent, Video, measure, probe
from .request import Request
from .result import Failure, Ladder, Rendition, Source
from .scoring import Failed, Scored, Scorer
from .tools import Tools, find_ffmpeg

if TYPE_CHECKING:
    from .title_report import Drawings


def short_names(paths: Sequence[Path]) -> list[str]:
    """For each of these different paths, its shortest end that no other has."""

    def name(path: Path) -> str:
        for count in range(1, len(path.parts)):
            if sum(other.parts[-count:] == path.parts[-count:] for other in paths) == 1:
                return str(Path(*path.parts[-count:]))
        return str(path)

    return [name(path) for path in paths]


def _prepare_drawings() -> "Drawings":
    """Takes most of a second, so it is done while ffmpeg runs."""
    from .title_report import Drawings

    return Drawings()


def run_title(request: Request) -> Ladder:
    """Encodes, scores and ranks one title, and writes its results. Any thread may call it.

    Raises LadderError or OSError if no result could be written.
    """
    tools = Tools(find_ffmpeg(request.ffmpeg))
    # The tools close first, which ends what the threads wait for.
    with ThreadPoolExecutor(max_workers=16) as threads, closing(tools):
        return Job(request, tools, threads).run()


def _recipes(request: Request, tools: Tools) -> list[Recipe]:
    if not (grid := request.grid):
        return []
    encoder = describe_encoder(tools, grid.encoder, grid.crf_option)
    crfs: list[float | None] = [*dict.fromkeys(grid.crfs)] or [None]
    return [
        Recipe(encoder, height, crf, grid.pixel_format, grid.options)
        for height in dict.fromkeys(grid.heights)
        for crf in crfs
    ]


class Job:
    def __init__(self, request: Request, tools: Tools, threads: Executor) -> None:
        self._request = request
        self._tools = tools
        self._threads = threads
        self._failed: list[Failure] = []
        self._recipes: dict[Path, Recipe] = {}
        self._keys = keys.offered(tools)
        metrics, self._key = keys.choose(self._keys, request.metrics, request.key)
        scaler = request.scaler or "bicubic"
        self._options = {"metrics": metrics, "scaler": scaler, **request.filter_options}
        self._backend = BACKENDS.get(request.backend)
        self._grid = _recipes(request, tools)

    def run(self) -> Ladder:
        """Writes the results, unless no rendition could be scored."""
        request = self._request
        probes = {path: self._threads.submit(probe, self._tools, path) for path in request.encodes}
        try:
            source = probe(self._tools, request.source)
        except LadderError as error:
            raise LadderError(f"{request.source}: {error}") from None
        for recipe in self._grid:
            encoding_args(source, recipe)  # a bad recipe stops the run before the first encode
        with folder.scratch_in(request.out) as scratch:
            folder.check_replaceable(request.out, folder.FILES)
            if self._grid:
                probes |= self._encode(source, scratch)
            videos = self._probed(source, probes)
            drawings = self._threads.submit(_prepare_drawings)
            ladder, logs = self._score(source, videos, scratch)
            by_frames = self._options.get("sync") == "index"
            ranking.mark_partial(ladder.renditions, source, by_frames)
            ranking.mark_holes(ladder.renditions, logs, source.frame_rate)
            ranking.warn_of_twins(ladder.renditions)
            ranking.choose_rungs(ladder, request.rung_step, request.enough)
            by_id = {str(video.path): video for video in videos}
            drawn = drawings.result().draw(
                ladder, logs, Footage(self._tools, source, by_id, scratch), self._threads
            )
            self._write(ladder, logs, drawn, scratch)
        return ladder

    def _fail(self, path: Path, reason: object) -> None:
        self._failed.append(Failure(str(path), str(reason)))
        say(f"error: {path}: {reason}")

    def _encode(self, source: Video, scratch: Path) -> dict[Path, Future[Video]]:
        recipes, backend = self._grid, self._backend or CPU
        if reason := why_unusable(self._tools, backend, accept_software=True):
            raise LadderError(
                f"not encoding, as the {backend.name} back end could not score: {reason}"
            )
        encodes = Encodes(self._tools, source, self._request.out / "encodes", scratch)
        for number, recipe in enumerate(recipes, 1):
            try:
                encodes.make(recipe, f"{number}/{len(recipes)}")
                self._recipes[encodes.path(recipe)] = recipe
            except LadderError as error:
                self._fail(encodes.path(recipe), error)
        return {path: self._threads.submit(probe, self._tools, path) for path in self._recipes}

    def _probed(self, source: Video, probes: Mapping[Path, Future[Video]]) -> list[Video]:
        videos = []
        for path, future in probes.items():
            try:
                video = future.result()
                if video.width > source.width or video.height > source.height:
                    raise LadderError(
                        f"its {video.width}x{video.height} does not fit in the source's "
                        f"{source.width}x{source.height}; is the source the first file?"
                    )
                videos.append(video)
            except LadderError as error:
                self._fail(path, error)
        return videos

    def _score(
        self, source: Video, videos: Sequence[Video], scratch: Path
    ) -> tuple[Ladder, dict[str, FrameLog]]:
        request = self._request
        own = [video for video in videos if video.path in self._recipes]
        comparison = Comparison(source, self._options, request.convert, bool(request.scaler), own)
        scorer = Scorer(self._tools, comparison, self._key, scratch)
        extents = {video: self._threads.submit(measure, self._tools, video) for video in videos}
        outcomes = scorer.score(videos, self._backend) if videos else {}

        renditions, logs = [], {}
        names = short_names([video.path for video in videos])
        for number, (video, name) in enumerate(zip(videos, names, strict=True), 1):
            outcome, extent = outcomes[video], extents[video]
            if isinstance(outcome, Failed):
                self._fail(video.path, outcome.advice)
            elif self._key not in outcome.log.means:
                self._fail(video.path, f"it has no {self._key} score")
            elif error := extent.exception():
                self._fail(video.path, error)
            else:
                rendition = self._describe(video, name, number, outcome, extent.result())
                if options := conversion(comparison, video):
                    rendition.warnings.append(f"scored after scale={':'.join(options)}")
                renditions.append(rendition)
                logs[rendition.path] = outcome.log
        if not renditions:
            raise LadderError(f"no rendition could be scored; no result in {request.out} changed")

        origin = Source(
            str(source.path),
            source.width,
            source.height,
            source.frame_rate,
            source.path.stat().st_size,
            scorer.source_warnings,
            scorer.source_damaged,
        )
        backends = "+".join(dict.fromkeys(rendition.backend for rendition in renditions))
        scored = dict.fromkeys(name for rendition in renditions for name in rendition.scores)
        # A model that the user has named is a metric of its own.
        keys = {name: self._keys.get(name, Key(name, "", False)) for name in scored}
        ladder = Ladder(
            origin,
            backends,
            self._options,
            self._key,
            renditions,
            [],
            self._failed,
            keys,
        )
        return ladder, logs

    def _describe(
        self, video: Video, name: str, number: int, scored: Scored, extent: Extent
    ) -> Rendition:
        recipe = self._recipes.get(video.path)
        name = recipe.name if recipe else name
        warnings = list(scored.warnings)
        rate = video.frame_rate
        if not extent.timed:
            rate = extent.frames / extent.duration
            warnings.append(f"it has no timestamps, so its bitrate assumes {rate:.4g} fps")
        slug = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)[-100:]
        return Rendition(
            path=str(video.path),
            name=name,
            width=video.width,
            height=video.height,
            bitrate=round(extent.bitrate),
            codec=video.codec,
            frame_rate=rate,
            duration=round(extent.duration, 6),
            frames=len(scored.log.source_times),
            crf=recipe.crf if recipe else None,
            backend=scored.backend.name,
            scores=scored.log.means,
            percentiles=scored.log.percentiles,
            log=f"{folder.LOGS}/{number:02}-{slug}.json",
            warnings=warnings,
            encoder=recipe.encoder.name if recipe else None,
            settings=dict(recipe.options) if recipe else {},
        )

    def _write(
        self,
        ladder: Ladder,
        logs: Mapping[str, FrameLog],
        drawn: Mapping[str, bytes],
        scratch: Path,
    ) -> None:
        files = {
            **drawn,
            "ladder.csv": report.csv_text(ladder).encode(errors="backslashreplace"),
            folder.RESULT: json.dumps(asdict(ladder), indent=2).encode() + b"\n",
        }
        moved = {rendition.log: logs[rendition.path].path for rendition in ladder.renditions}
        folder.publish(self._request.out, scratch, moved, files)
