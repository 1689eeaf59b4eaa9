"""The content of ladder.json. Fields may be added; any other change needs a new version."""

from dataclasses import dataclass, field

from .hull import Point
from .keys import Key

FORMAT_VERSION = 1


def stream_id(path: object, stream: int | None) -> str:
    return f"{path}" if stream is None else f"{path}#{stream}"


@dataclass
class Source:
    path: str
    width: int
    height: int
    frame_rate: float
    bytes: int
    warnings: list[str]
    damaged: bool  # cut off, or reported as damaged by the decoder
    fingerprint: str | None = None  # tells sources of equal size and length apart
    input_args: list[str] = field(default_factory=list)  # what ffmpeg needs before -i, as for raw
    stream: int | None = None  # FFmpeg's index; none for the first video stream
    upright: str = ""  # the filters that turned it upright, in place of ffmpeg's own rotation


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
    lower_rate: bool = False  # it shows fewer of the source's frames than others, and ranks apart
    stream: int | None = None  # FFmpeg's index, as of a variant; none for the first video stream
    input_args: list[str] = field(default_factory=list)  # what ffmpeg needs before -i, as for raw
    upright: str = ""  # the filters that turned it upright, in place of ffmpeg's own rotation
    offset: int = 0  # source frames before its first; negative for a leader of its own
    filter: str = ""  # the chain that it went through before it was scored
    source_filter: str = ""  # the chain that the source went through for it
    encoder: str | None = None  # such as libx264, if we made it or its headers tell
    # Those that a curve's points share, so none of rate, quality or size.
    settings: dict[str, str] = field(default_factory=dict)
    stated_crf: float | None = None  # by its headers, where we did not make it

    @property
    def id(self) -> str:
        """Unique in a ladder, as the path of a package's variants is not."""
        return stream_id(self.path, self.stream)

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
    rungs: list[str]  # ids, cheapest first
    failed: list[Failure]
    keys: dict[str, Key]  # of the scores
