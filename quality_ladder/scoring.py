"""Runs quality-score, which chooses the back end, lines the videos up and scores them."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .console import LadderError
from .media import Video
from .request import Request
from .tools import Tools

# Our encodes keep every frame and the whole picture, and their tags can be trusted.
_OWN_ENCODE = ["--offset", "0", "--source-filter", "null", "--convert"]


@dataclass(frozen=True)
class Picture:
    """The source as it is shown."""

    width: int
    height: int
    upright: str  # the filters that turn it so


def _file_args(video: Video) -> list[str]:
    args = [str(video.path) if video.path.is_absolute() else f"./{video.path}"]
    if video.stream is not None:
        args += ["--stream", str(video.stream)]
    options = (option for option in video.file.options if option[0] != "stream")
    return args + [word for name, value in options for word in (f"--{name}", value)]


class Scorer:
    def __init__(self, tools: Tools, request: Request, metrics: str | None, source: Video) -> None:
        self._tools = tools
        self._request = request
        self._metrics = metrics
        self._source = source

    def _run(self, encodes: Iterable[str], filter_options: Mapping[str, str]) -> Any:
        request = self._request
        options = {
            "--backend": request.backend,
            "--metrics": self._metrics,
            "--model": request.model,
            "--scaler": request.scaler,
            "--jobs": request.jobs,
        }
        args = [word for flag, value in options.items() if value for word in (flag, str(value))]
        for name, value in filter_options.items():
            args += ["--filter-option", f"{name}={value}"]
        return self._tools.score("-r", *_file_args(self._source), *encodes, *args)

    def trial(self) -> Picture:
        """Scores the source's start against itself, so that a mistake shows before any encode."""
        options = {**self._request.filter_options, "sync": "index", "offset": "0"}
        answer = self._run([*_file_args(self._source), "--duration", "0.05"], options)
        if answer["encodes"][0]["status"] == "failed":
            raise LadderError(answer["encodes"][0]["error"])
        source = answer["source"]
        return Picture(source["width"], source["height"], source["upright"])

    def score(
        self, logs: Mapping[Video, Path], own: Container[Path], in_order: Container[Video]
    ) -> Any:
        """quality-score's JSON for these renditions.

        `own` are those that we made. The timestamps of those `in_order` would pair them wrongly.
        """
        request, args = self._request, []
        for video, log in logs.items():
            args += [*_file_args(video), "--log", str(log.absolute())]
            chosen = "sync" in request.filter_options or video.file.option("encode-option")
            if video.path in own or (video in in_order and not chosen):
                args += ["--encode-option", "sync=index"]
            if video.path in own:
                args += [*_OWN_ENCODE, "--encode-option", f"scaler={request.scaler or 'bicubic'}"]
            elif request.convert:
                args.append("--convert")
        return self._run(args, request.filter_options)
