"""Scores renditions in one pass, and in further passes those that a failure cut short."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import framelog
from .backends import BACKENDS, CPU, VULKAN, Backend, why_unusable
from .command import Comparison, Route, input_number, scoring_args
from .console import LadderError, progress_bar, say
from .media import Video
from .tools import Message, Tools


@dataclass(frozen=True)
class Scored:
    log: framelog.FrameLog
    backend: Backend
    warnings: list[str]


@dataclass(frozen=True)
class Failed:
    reason: str
    finished: bool  # it was scored to the end, so that another try would change nothing
    named: bool  # ffmpeg blamed this input

    @property
    def advice(self) -> str:
        remedies = (remedy for phrase, remedy in _REMEDIES.items() if phrase in self.reason)
        return self.reason + "".join(f" (Here, {remedy}.)" for remedy in remedies)


Outcomes = dict[Video, Scored | Failed]

# The filters' errors speak of ffmpeg's command line. By a phrase in them: the remedy on ours.
_REMEDIES = {
    "tags conflict": "use --convert for a range or a matrix, or --filter-option ignore_tags=1",
    "changes in mid-stream": "use --backend cpu",
    "cannot hold": "use --backend cpu",
    "crop=": "make a lossless copy of that input with the filter, and give the copy",
    "scaler=bicubic": "use --scaler bicubic for scaler=bicubic",
    "only one field": "make a lossless copy of that input with the filter, and give the copy",
    "metrics=": "use --metrics",
    "offset=": "put --filter-option before that option",
    "sync=index": "use --filter-option sync=index",
}


def _is_damage(message: Message) -> bool:
    return message.is_error or message.text == "corrupt decoded frame"


def _texts(messages: Sequence[Message]) -> list[str]:
    return list(dict.fromkeys(message.text for message in messages))[:3]


class Scorer:
    def __init__(self, tools: Tools, comparison: Comparison, key: str, scratch: Path) -> None:
        self._tools = tools
        self._comparison = comparison
        self._key = key
        self._log_paths = (scratch / f"scores-{n}.json" for n in itertools.count())
        self.source_warnings: list[str] = []
        self.source_damaged = False

    def score(self, renditions: Sequence[Video], wanted: Backend | None) -> Outcomes:
        """With no back end wanted, takes the best that works, and the CPU for what it can't do."""
        for backend in [wanted] if wanted else BACKENDS.values():
            reason = None
            if backend is VULKAN and not wanted:
                reason = why_unusable(self._tools, backend, accept_software=False)
            if not reason:
                # Opening a GPU takes long enough for a trial to show in the run time,
                # so the real pass goes first, and the trial only explains its failure.
                routes = [Route(backend, True), Route(backend)] if backend.is_gpu else []
                routes += [Route(CPU)] if wanted in (None, CPU) else []
                outcomes = self._run_pass(renditions, routes[0])
                if not any(isinstance(o, Scored) or o.finished for o in outcomes.values()):
                    reason = why_unusable(self._tools, backend, accept_software=True)
                if not reason:
                    return self._retry(outcomes, routes)
            if not wanted and backend is not CPU:
                say(f"Not using {backend.name}: {reason}")
        raise LadderError(f"the {(wanted or CPU).name} back end does not work: {reason}")

    def _retry(self, outcomes: Outcomes, routes: Sequence[Route]) -> Outcomes:
        """One bad input stops ffmpeg for all. Only a failure alone, on the last route, is final."""
        cut_short = {v: o for v, o in outcomes.items() if isinstance(o, Failed) and not o.finished}
        suspects = [video for video, failure in cut_short.items() if failure.named]
        bystanders = [video for video in cut_short if video not in suspects]
        passes = []
        if suspects and bystanders:
            passes.append((bystanders, routes))
        else:
            suspects = list(cut_short)
        if suspects and routes[1:]:
            passes.append((suspects, routes[1:]))
        elif len(outcomes) > 1:
            passes += [([video], routes) for video in suspects]
        for group, remaining in passes:
            again = self._run_pass(group, remaining[0])
            for video, outcome in again.items():
                if isinstance(outcome, Scored) and outcome.backend is not routes[0].backend:
                    outcome.warnings.append(f"scored on the CPU, since: {cut_short[video].reason}")
            outcomes = outcomes | self._retry(again, remaining)
        return outcomes

    def _run_pass(self, renditions: Sequence[Video], route: Route) -> Outcomes:
        source, backend = self._comparison.source, route.backend
        outcomes: Outcomes = {}
        for video in renditions:
            if unfit := next((side for side in (source, video) if not backend.holds(side)), None):
                reason = f"{backend.name} cannot hold {unfit.planar_format}"
                outcomes[video] = Failed(reason, finished=False, named=True)
        group = [video for video in renditions if video not in outcomes]
        if not group:
            return outcomes

        logs = [next(self._log_paths) for _ in group]
        args = scoring_args(self._comparison, route, group, logs)
        with progress_bar(f"Scoring {len(group)} on {backend.name}", source.duration) as progress:
            run = self._tools.ffmpeg(*args, progress=progress, await_exit=False)
        about: list[list[Message]] = [[] for _ in range(len(group) + 1)]
        for message in run.messages:
            if (number := input_number(message)) is not None:
                about[number].append(message)

        for video, path, messages in zip(group, logs, about[1:], strict=True):
            log = framelog.read(path, self._key, source.frame_rate)
            damage = _texts([message for message in messages if _is_damage(message)])
            if log and not damage:
                outcomes[video] = Scored(log, backend, _texts(messages))
                self.source_warnings = _texts(about[0])
                self.source_damaged = any(map(_is_damage, about[0]))
            else:
                reason = "; ".join(damage) or run.reason
                outcomes[video] = Failed(reason, finished=bool(log), named=bool(damage))
        return outcomes
