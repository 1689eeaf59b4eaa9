"""Which renditions can be compared, and which of those to keep."""

from collections.abc import Mapping, Sequence

from .console import say
from .framelog import FrameLog
from .hull import convex_hull, rungs_below, suggest_rungs
from .result import Ladder, Rendition

_LEAST_RATE = 0.3  # of the highest, for a rung: 24 or 20 frames a second under 60, but not 15


def are_fewer(frames: float, others: float) -> bool:
    """By more than a few dropped frames: 24 a second are fewer than 25, 29.97 are as many as 30."""
    return frames < 0.98 * others


def _mark_partial(renditions: Sequence[Rendition], logs: Mapping[str, FrameLog]) -> None:
    """Means over different parts of the source cannot be compared."""

    def slack(log: FrameLog) -> float:
        """Rate conversion adds or drops a frame or two at the ends."""
        return max(3.5 * log.length / log.pairs, 0.1, 0.002 * log.length)

    # A slideshow's last picture may seem to last beyond the others' end.
    full = max((logs[r.id] for r in renditions), key=lambda log: log.length - slack(log))
    for rendition in renditions:
        log = logs[rendition.id]
        starts = log.source_times[0], full.source_times[0]
        shared = min(starts[0] + log.length, starts[1] + full.length) - max(starts)
        if shared < full.length - max(slack(log), slack(full)):
            rendition.partial = True
            rendition.warnings.append(
                f"it covers only {max(shared, 0) / full.length:.1%} of what others do, "
                "so it is not ranked"
            )


def _mark_holes(renditions: Sequence[Rendition], logs: Mapping[str, FrameLog], rate: float) -> None:
    """A lost segment saves bits and costs no points, so it would win a place on the hull."""
    holed = []
    for rendition in renditions:
        steps = sorted(logs[rendition.id].steps)
        if steps and steps[-1] > 2 * steps[len(steps) // 2] + rate / 2:
            rendition.warnings.append(f"it skips {steps[-1] - 1} of the source's frames in a row")
            holed.append(rendition)
    if any(not r.partial and r not in holed for r in renditions):
        for rendition in holed:
            rendition.partial = True


def _warn_of_twins(renditions: Sequence[Rendition]) -> None:
    """Catches an encoder that takes a quality option and then ignores it."""
    seen: dict[tuple[float, ...], float] = {}
    for r in renditions:
        if r.crf is not None and (crf := seen.setdefault((*r.scores.values(),), r.crf)) != r.crf:
            r.warnings.append(f"it scores exactly as CRF {crf:g} does: the value had no effect")


def _by_rate(
    renditions: Sequence[Rendition], logs: Mapping[str, FrameLog]
) -> list[list[Rendition]]:
    """Groups those that show as many of the source's frames, the most first."""
    groups: list[list[Rendition]] = []
    for rendition in sorted(renditions, key=lambda r: -logs[r.id].pictures):
        log, most = logs[rendition.id], logs[groups[-1][0].id] if groups else None
        if not most or (
            are_fewer(log.pictures, most.pictures)
            and are_fewer(log.pictures / log.length, most.pictures / most.length)
        ):
            groups.append([])
        groups[-1].append(rendition)
    return [[r for r in renditions if r in group] for group in groups]


def rank(ladder: Ladder, logs: Mapping[str, FrameLog], step: float, enough: float | None) -> None:
    """Marks the renditions, and fills in the rungs. `logs` goes by id."""
    _mark_partial(ladder.renditions, logs)
    _mark_holes(ladder.renditions, logs, ladder.source.frame_rate)
    _warn_of_twins(ladder.renditions)
    fluent, *slower = _by_rate([r for r in ladder.renditions if not r.partial], logs)

    best = logs[fluent[0].id]
    if (shown := best.pictures / best.length) < _LEAST_RATE * ladder.source.frame_rate:
        for r in fluent:
            r.warnings.append(
                f"it shows only {shown:.3g} of the source's {ladder.source.frame_rate:.4g} frames "
                "a second, and the ones that it skips cost it no points"
            )

    points = [rendition.point(ladder.key) for rendition in fluent]
    for index in convex_hull(points):
        fluent[index].on_hull = True
    if enough is not None and all(point.quality < enough for point in points):
        which = "no rendition at the full frame rate" if slower else "no rendition"
        say(f"warning: {which} reaches {ladder.key} {enough:g}; the top rung is the best")
    rungs = [fluent[index] for index in suggest_rungs(points, step, enough)]

    # The frames that a rendition skips cost it no points, so its score beats none at a higher
    # rate. It can only carry the ladder on below the cheapest of those.
    most, floor = logs[fluent[0].id].pictures, min(r.bitrate for r in fluent)
    for group in slower:
        for r in group:
            r.lower_rate = True
            r.warnings.append(
                f"it shows {logs[r.id].pictures} of the source's frames where others show {most}, "
                "so it is ranked apart"
            )
        usable = [
            r for r in group if r.bitrate < floor and logs[r.id].pictures > _LEAST_RATE * most
        ]
        below = rungs_below(rungs[0].bitrate, [r.point(ladder.key) for r in usable], step)
        rungs[:0] = [usable[index] for index in below]
        floor = min([floor, *(r.bitrate for r in usable)])

    for rung in rungs:
        rung.suggested = True
        ladder.rungs.append(rung.id)
