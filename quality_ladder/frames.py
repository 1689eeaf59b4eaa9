"""Decodes single frames of a video again, exactly those that a log names."""

import itertools
import math
import re
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from .console import LadderError
from .media import AS_STORED, Video, ask
from .moments import Place
from .pictures import Space, Y4m
from .tools import Tools, file_url

# In these, a frame has the same timestamp after a seek. In raw H.264 or AVI, ffmpeg guesses it.
_TIMED_FORMATS = {"mov", "matroska", "mxf", "nut", "ivf", "yuv4mpegpipe", "rawvideo", "image2"}
# The same holds in these unless the timestamps jump, which ffmpeg repairs as it reads.
_STREAMING_FORMATS = {"mpegts", "hls", "dash"}
_SPATIAL_FILTERS = {"colorspace", "crop", "format", "hflip", "null", "pad", "rotate", "scale"}
_SPATIAL_FILTERS |= {"setdar", "setfield", "setparams", "setsar", "transpose", "vflip"}
_DEINTERLACERS = {"bwdif", "yadif"}  # they need the frame before, but no count from the start
_INTRA_CODECS = {"cfhd", "dnxhd", "dpx", "exr", "jpeg2000", "mjpeg", "png", "prores", "rawvideo"}
_INTRA_CODECS |= {"tiff", "utvideo", "v210"}

# All in seconds.
_SEEK_WORTH = 4  # over a shorter gap, decoding on is cheaper than a seek to a key frame
_SEEK_WORTH_INTRA = 0.5
_DEINTERLACER_LEAD = 0.2
_HEAD_STARTS = (0, 12)  # a seek in a transport stream can land after the key frame that is needed
_TOLERANCE = 1e-4

_MOST_DECODERS = 6  # at once: each has its own threads and frames


@dataclass(frozen=True)
class Input:
    """A video as the scorer saw it."""

    video: Video
    filters: str
    space: Space

    @property
    def filter_names(self) -> set[str]:
        return set(re.findall(r"(?:^|,) *(\w+)", self.filters))


def _attempts(side: Input, batch: Sequence[Place]) -> list[tuple[list[str], str]]:
    """Ways to reach the frames, quickest first: input options, and the filters that pick them."""
    by_number = "+".join(f"eq(n,{place.number})" for place in batch)
    counting: tuple[list[str], str] = ([], f"select='{by_number}'")
    times = [place.timestamp for place in batch if place.timestamp is not None]
    if not times:
        return [counting]
    by_time = "+".join(f"lt(abs(t-({time})),{_TOLERANCE})" for time in times)
    # Before the first key frame, some decoders give pictures that are not whole.
    picking = f"trim=end={times[-1] + 1:.6f},select='st(0,max(ld(0),key))*({by_time})'"
    first = times[0] - (_DEINTERLACER_LEAD if side.filter_names & _DEINTERLACERS else 0)
    seek = ["-copyts", "-start_at_zero", "-noaccurate_seek", "-ss"]
    starts = [first - early for early in _HEAD_STARTS if first > early]
    return [*(([*seek, f"{start:.6f}"], picking) for start in starts), counting]


@dataclass(frozen=True)
class Footage:
    """A title's videos. Any thread may decode them."""

    tools: Tools
    source: Video
    renditions: Mapping[str, Video]  # by id
    scratch: Path
    _decoders: threading.Semaphore = field(
        default_factory=lambda: threading.Semaphore(_MOST_DECODERS)
    )

    def _is_continuous(self, video: Video) -> bool:
        info = ask(self.tools, video, "-show_entries", "stream=time_base:packet=dts")
        second = 1 / Fraction(info["streams"][0]["time_base"])
        times = [packet.get("dts", math.nan) for packet in info["packets"]]
        return all(0 < later - time < second for time, later in itertools.pairwise(times))

    def _can_seek(self, side: Input) -> bool:
        container = side.video.container.split(",")[0]
        return side.filter_names <= _SPATIAL_FILTERS | _DEINTERLACERS and (
            container in _TIMED_FORMATS
            or (container in _STREAMING_FORMATS and self._is_continuous(side.video))
        )

    def batches(self, side: Input, places: Iterable[Place]) -> list[list[Place]]:
        """Those that one run of ffmpeg decodes. It counts the frames of a batch without times."""
        worth = _SEEK_WORTH_INTRA if side.video.codec in _INTRA_CODECS else _SEEK_WORTH
        ordered = sorted(dict(places).items())
        found: list[list[Place]] = [[]]
        last = 0.0
        for number, timestamp in ordered:
            if timestamp is not None and timestamp - last > worth:
                found.append([])
            found[-1].append(Place(number, timestamp if found[1:] else None))
            last = timestamp or last
        untimed = any(timestamp is None for _, timestamp in ordered)
        if found[1:] and (untimed or not self._can_seek(side)):
            return [[Place(number, None) for number, _ in ordered]]
        return [batch for batch in found if batch]

    def decode(self, side: Input, batch: Sequence[Place]) -> Y4m:
        """The pictures, in the batch's order."""
        video = side.video
        for seek, picking in _attempts(side, batch):
            output = Path(tempfile.mkdtemp(dir=self.scratch), "pictures.y4m")
            # scale keeps the first size. Most filters would misread a frame of another.
            own = side.filters and f"scale,{side.filters}"
            chain = [own, picking, "setpts=N/TB", side.space.filters(video)]
            with self._decoders:
                run = self.tools.ffmpeg(
                    *AS_STORED,
                    # A graph that is rebuilt, as at a change of size, would start counting again.
                    *(*video.input_args, *seek, "-reinit_filter", "0", "-i", file_url(video.path)),
                    *("-map", f"0:{video.specifier}", "-vf", ",".join(filter(None, chain))),
                    *("-fps_mode", "passthrough", "-frames:v", str(len(batch)), file_url(output)),
                )
            if not run.status and output.stat().st_size:
                pictures = Y4m(output, side.space)
                if len(pictures) == len(batch):
                    return pictures
        raise LadderError(run.reason if run.status else f"{video.path} has too few frames")
