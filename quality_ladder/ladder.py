"""From a source and its encodes to a ranked ladder."""

import json
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import folder, framelog, keys, ranking, report
from .bitrate import Extent, jumps_ahead, measure, played_time
from .console import LadderError, say
from .encoding import Encodes, Recipe, recipes_of
from .framelog import FrameLog
from .frames import Footage
from .media import Contents, File, Video, probe, size_and_fingerprint
from .request import Request
from .result import Failure, Ladder, Rendition, Source, stream_id
from .scoring import Scorer
from .settings import Settings, stated_settings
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


def _log_name(number: int, name: str) -> str:
    slug = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)[-100:]
    return f"{folder.LOGS}/{number:02}-{slug}.json"


def _check_scored(video: Video, scored: Any, source: Any, key: str) -> None:
    """`scored` and `source` are quality-score's."""
    if scored["status"] != "scored":
        raise LadderError(scored["error"] or "it misses the gate")
    if not scored["scores"]:
        raise LadderError("none of its frames was scored")
    if key not in scored["scores"]:
        raise LadderError(f"it has no {key} score")
    is_larger = scored["width"] > source["width"] and scored["height"] > source["height"]
    if is_larger and not video.file.option("filter") and "crop" not in scored["filter"]:
        scale = f"scale={source['width']}:{source['height']}"
        raise LadderError(
            f"its {scored['width']}x{scored['height']} is larger than the source; is the source "
            f"the first file? If so, put --filter {scale} after it"
        )


def _prepare_drawings() -> "Drawings":
    """Takes most of a second, so it is done while quality-score runs."""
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


class Job:
    def __init__(self, request: Request, tools: Tools, threads: Executor) -> None:
        self._request = request
        self._tools = tools
        self._threads = threads
        self._failed: list[Failure] = []
        self._recipes: dict[Path, Recipe] = {}

    def run(self) -> Ladder:
        """Writes the results, unless no rendition could be scored."""
        request = self._request
        probes = {path: self._probe(path) for path in (request.source, *request.encodes)}
        metrics = keys.metrics_option(keys.offered(self._tools), request)
        source = self._source(probes[request.source])
        probes = {path: probes[path] for path in request.encodes}
        scorer = Scorer(self._tools, request, metrics, source)
        with folder.scratch_in(request.out) as scratch:
            folder.check_replaceable(request.out, folder.FILES)
            if request.grid:
                probes |= self._encode(source, scorer, scratch)
            names = self._probed(probes)
            drawings = self._threads.submit(_prepare_drawings)
            ladder, logs = self._score(source, names, scorer, scratch)
            ranking.rank(ladder, logs, request.rung_step, request.enough)
            footage = Footage(self._tools, source, {video.id: video for video in names}, scratch)
            drawn = drawings.result().draw(ladder, logs, footage, self._threads)
            self._write(ladder, logs, drawn, scratch)
        return ladder

    def _fail(self, name: object, reason: object) -> None:
        self._failed.append(Failure(str(name), str(reason)))
        say(f"error: {name}: {reason}")

    def _probe(self, path: Path) -> Future[Contents]:
        file = File(path, tuple(self._request.file_options.get(path, ())))
        return self._threads.submit(probe, self._tools, file)

    def _source(self, probed: Future[Contents]) -> Video:
        try:
            contents = probed.result()
            if contents.errors:
                raise LadderError(contents.errors[0])
            if len(contents.videos) > 1:
                streams = ", ".join(str(video.stream) for video in contents.videos)
                raise LadderError(f"it has several variants; give --stream and one of {streams}")
        except LadderError as error:
            raise LadderError(f"{self._request.source}: {error}") from None
        return contents.videos[0]

    def _encode(self, source: Video, scorer: Scorer, scratch: Path) -> dict[Path, Future[Contents]]:
        assert self._request.grid
        recipes = recipes_of(self._request.grid, self._tools)
        try:
            picture = scorer.trial()
        except LadderError as error:
            raise LadderError(f"not encoding, as a trial could not score: {error}") from None
        if self._request.grid.up_to_source:  # if none fits, the first is refused below
            recipes = [recipe for recipe in recipes if recipe.height <= picture.height] or recipes
        place = self._request.out / "encodes"
        encodes = Encodes(self._tools, source, picture, place, scratch)
        paths = [encodes.path(recipe) for recipe in recipes]  # a bad recipe stops the run here
        for number, (recipe, path) in enumerate(zip(recipes, paths, strict=True), 1):
            try:
                encodes.make(recipe, f"{number}/{len(recipes)}")
                self._recipes[path] = recipe
            except LadderError as error:
                self._fail(path, error)
        return {path: self._probe(path) for path in self._recipes}

    def _probed(self, probes: Mapping[Path, Future[Contents]]) -> dict[Video, str]:
        """The renditions that can be read, and their names."""
        videos: list[Video] = []
        for path, future in probes.items():
            try:
                contents = future.result()
            except LadderError as error:
                contents = Contents([], [str(error)])
            videos += contents.videos
            for reason in contents.errors:
                self._fail(path, reason)
        paths = list(dict.fromkeys(video.path for video in videos))
        names = dict(zip(paths, short_names(paths), strict=True))
        names |= {path: recipe.name for path, recipe in self._recipes.items()}
        return {video: stream_id(names[video.path], video.stream) for video in videos}

    def _inspect(self, video: Video) -> tuple[Extent, Settings]:
        recipe = self._recipes.get(video.path)
        settings = recipe.settings if recipe else stated_settings(self._tools, video)
        return measure(self._tools, video), settings

    def _score(
        self, source: Video, names: Mapping[Video, str], scorer: Scorer, scratch: Path
    ) -> tuple[Ladder, dict[str, FrameLog]]:
        request = self._request
        nothing = LadderError(f"no rendition could be scored; no result in {request.out} changed")
        if not names:
            raise nothing
        log_names = {video: _log_name(n, names[video]) for n, video in enumerate(names, 1)}
        folder.check_replaceable(request.out, log_names.values())
        log_paths = {video: scratch / Path(name).name for video, name in log_names.items()}
        inspections = {video: self._threads.submit(self._inspect, video) for video in names}
        identity = self._threads.submit(size_and_fingerprint, self._tools, source)
        extents = {v: done.result()[0] for v, done in inspections.items() if not done.exception()}
        jumping, source_duration = [], source.duration
        if any(extent.has_gap for extent in extents.values()):
            # Worth reading the source for: its header may give no duration, or that of its audio.
            whole = measure(self._tools, source)
            jumping = [video for video, extent in extents.items() if jumps_ahead(extent, whole)]
            source_duration = whole.duration
        answer = scorer.score(log_paths, self._recipes, jumping)
        scored_keys = {name: keys.Key(**key) for name, key in answer["keys"].items()}
        key = keys.ranking_key(scored_keys, request)

        renditions, logs = [], {}
        for video, scored in zip(names, answer["encodes"], strict=True):
            try:
                _check_scored(video, scored, answer["source"], key)
                log = framelog.read(log_paths[video], key, source.frame_rate)
                extent, settings = inspections[video].result()
            except LadderError as error:
                self._fail(video.id, error)
                continue
            duration = played_time(extent, log, source_duration)
            naming = names[video], log_names[video]
            renditions.append(self._describe(video, naming, scored, extent, duration, settings))
            logs[video.id] = log
        if not renditions:
            raise nothing

        size, fingerprint = identity.result()
        seen = answer["source"]
        origin = Source(
            path=str(source.path),
            width=seen["width"],
            height=seen["height"],
            frame_rate=source.frame_rate,
            bytes=size,
            warnings=seen["warnings"],
            damaged=seen["damaged"],
            fingerprint=fingerprint,
            input_args=source.input_args,
            stream=source.stream,
            upright=seen["upright"],
        )
        used = {name: scored_keys[name] for r in renditions for name in r.scores}
        options = {
            "metrics": "+".join(keys.main_keys(used)),
            "scaler": request.scaler or "bicubic",
            **({"model": request.model} if request.model else {}),
            **request.filter_options,
        }
        backends = "+".join(dict.fromkeys(rendition.backend for rendition in renditions))
        return Ladder(origin, backends, options, key, renditions, [], self._failed, used), logs

    def _describe(
        self,
        video: Video,
        naming: tuple[str, str],
        scored: Any,
        extent: Extent,
        duration: float,
        settings: Settings,
    ) -> Rendition:
        recipe = self._recipes.get(video.path)
        warnings = [*scored["adjustments"], *scored["warnings"]]
        rate = len(extent.lengths) / duration
        if not extent.timed:
            warnings.append(f"it has no timestamps, so its bitrate assumes {rate:.4g} fps")
        elif not ranking.are_fewer(*sorted((rate, video.frame_rate))):
            rate = video.frame_rate  # the exact figure, where the header is right
        if (jumps := extent.duration - duration) > 0.001:
            warnings.append(f"its timestamps jump by {jumps:.3g} s, which its bitrate leaves out")
        return Rendition(
            path=str(video.path),
            name=naming[0],
            width=scored["width"],
            height=scored["height"],
            bitrate=round(extent.bits / duration),
            codec=video.codec,
            frame_rate=rate,
            duration=round(duration, 6),
            frames=scored["frames"],
            crf=recipe.crf if recipe else None,
            backend=scored["backend"],
            scores={key: pooled["mean"] for key, pooled in scored["scores"].items()},
            percentiles={
                key: {low: pooled[low] for low in ("min", "p1", "p5")}
                for key, pooled in scored["scores"].items()
            },
            log=naming[1],
            warnings=warnings,
            stream=video.stream,
            input_args=video.input_args,
            upright=scored["upright"],
            offset=scored["offset"],
            filter=scored["filter"],
            source_filter=scored["source_filter"],
            encoder=settings.encoder,
            settings=settings.shared,
            stated_crf=settings.crf,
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
        moved = {rendition.log: logs[rendition.id].path for rendition in ladder.renditions}
        folder.publish(self._request.out, scratch, moved, files)
