"""Which renditions can be compared, and which of those to keep."""

from collections.abc import Mapping, Sequence

from .console import say
from .framelog import FrameLog
from .hull import convex_hull, suggest_rungs
from .media import Video
from .result import Ladder, Rendition


def are_fewer(frames: float, others: float) -> bool:
    """By more than a few dropped frames: 24 a second are fewer than 25, 29.97 are as many as 30."""
    return frames < 0.98 * others


def mark_partial(renditions: Sequence[Rendition], source: Video, by_frames: bool) -> None:
    """Means over different parts of the source cannot be compared."""
    lengths = [r.frames if by_frames else r.duration for r in renditions]
    full = max(lengths) if by_frames else min(max(lengths), source.duration or max(lengths))
    for rendition, length in zip(renditions, lengths, strict=True):
        # Rate conversion adds or drops a frame or two at the ends.
        slack = 3.5 if by_frames else max(3.5 / rendition.frame_rate, 0.1)
        if length < full - max(slack, 0.002 * full):
            rendition.partial = True
            rendition.warnings.append(
                f"it is only {length / full:.1%} as long as the others, so it is not ranked"
            )


def mark_holes(renditions: Sequence[Rendition], logs: Mapping[str, FrameLog], rate: float) -> None:
    """A lost segment saves bits and costs no points, so it would win a place on the hull."""
    holed = []
    for rendition in renditions:
        steps = sorted(logs[rendition.path].steps)
        if steps and steps[-1] > 2 * steps[len(steps) // 2] + rate / 2:
            rendition.warnings.append(f"it skips {steps[-1] - 1} of the source's frames in a row")
            holed.append(rendition)
    if any(not r.partial and r not in holed for r in renditions):
        for rendition in holed:
            rendition.partial = True


def warn_of_twins(renditions: Sequence[Rendition]) -> None:
    """Catches an encoder that takes a quality option and then ignores it."""
    seen: dict[tuple[float, ...], float] = {}
    for r in renditions:
        if r.crf is not None and (crf := seen.setdefault((*r.scores.values(),), r.crf)) != r.crf:
            r.warnings.append(f"it scores exactly as CRF {crf:g} does: the value had no effect")


def choose_rungs(ladder: Ladder, step: float, enough: float | None) -> None:
    ranked = [rendition for rendition in ladder.renditions if not rendition.partial]
    points = [rendition.point(ladder.key) for rendition in ranked]
    for index in convex_hull(points):
        ranked[index].on_hull = True
    if enough is not None and all(point.quality < enough for point in points):
        say(f"warning: no rendition reaches {ladder.key} {enough:g}; the top rung is the best")
    for index in suggest_rungs(points, step, enough):
        ranked[index].suggested = True
        ladder.rungs.append(ranked[index].path)
