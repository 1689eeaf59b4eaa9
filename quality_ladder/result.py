"""The content of ladder.json. Fields may be added; any other change needs a new version."""

from dataclasses import dataclass, field

from .hull import Point
from .keys import Key

FORMAT_VERSION = 1


@dataclass
class Source:
    path: str
    width: int
    height: int
    frame_rate: float
    bytes: int
    warnings: list[str]
    damaged: bool  # cut off, or reported as damaged by the decoder


@dataclass
class Rendition:
    path: str
    name: str  # the shortest end of the path that tells it from the others
    width: int
    height: int
    bitrate: int  # of the video alone, in bits a second
    codec: str
    frame_rate: float
    duration: float
    frames: int  # scored
    crf: float | None
    backend: str
    scores: dict[str, float]
    percentiles: dict[str, dict[str, float]]
    log: str  # relative to ladder.json
    warnings: list[str]
    partial: bool = False  # it covers less of the source than the others, and is not ranked
    on_hull: bool = False
    suggested: bool = False

    def point(self, key: str) -> Point:
        return Point(self.bitrate, self.scores[key])


@dataclass
class Failure:
    path: str
    error: str


@dataclass
class Ladder:
    version: int = field(default=FORMAT_VERSION, init=False)
    source: Source
    backend: str
    filter_options: dict[str, str]
    key: str  # what the hull and the rungs go by
    renditions: list[Rendition]  # in the order given
    rungs: list[str]  # paths, cheapest first
    failed: list[Failure]
    keys: dict[str, Key]  # of the scores
