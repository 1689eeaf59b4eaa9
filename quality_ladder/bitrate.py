"""A video's bits, and the time for which they are played."""

import bisect
import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from .console import LadderError
from .framelog import FrameLog
from .media import Video, ask
from .tools import Tools

# In these formats, players take a longer step than this for a new clock, as ffmpeg does.
_RESTARTING_FORMATS = ("mpegts", "hls", "mpeg")
_LONGEST_STEP = 10
_GAP = 0.5  # seconds; the filters bridge a shorter one by the pictures


@dataclass(frozen=True)
class Packet:
    """Times are in seconds."""

    size: int
    pts: float | None
    dts: float | None
    duration: float | None
    key: bool = False


@dataclass(frozen=True)
class Extent:
    bits: int
    lengths: Sequence[float]  # for how many seconds each frame is shown, by its timestamps
    timed: bool  # it has timestamps, not only a nominal rate

    @property
    def has_gap(self) -> bool:
        return max(self.lengths) > _GAP

    @property
    def duration(self) -> float:
        return math.fsum(self.lengths)


def _runs(packets: Sequence[Packet]) -> Iterator[Sequence[Packet]]:
    """Splits where the clock goes back, as between segments that were joined."""
    start, last_dts, latest_pts = 0, -math.inf, -math.inf
    for n, packet in enumerate(packets):
        # Some containers store no decoding times, but a key frame is shown after all before it.
        key_is_early = packet.key and packet.pts is not None and packet.pts <= latest_pts
        if key_is_early or (packet.dts is not None and packet.dts < last_dts):
            yield packets[start:n]
            start, last_dts, latest_pts = n, -math.inf, -math.inf
        last_dts = last_dts if packet.dts is None else packet.dts
        latest_pts = latest_pts if packet.pts is None else max(latest_pts, packet.pts)
    yield packets[start:]


def _lengths(packets: Sequence[Packet], frame_rate: float) -> tuple[list[float], bool]:
    """In the order of showing, and whether timestamps gave them."""
    stated = [packet.duration or 1 / frame_rate for packet in packets]
    for times in ([packet.pts for packet in packets], [packet.dts for packet in packets]):
        known = [time for time in times if time is not None]
        if known and len(known) == len(packets):
            steps = [later - time for time, later in itertools.pairwise(sorted(known))]
            last = max(zip(known, stated, strict=True))[1]
            return [*steps, max(last, min(steps, default=0))], True  # AVI's may be a mere tick
    return stated, False


def extent_of(packets: Sequence[Packet], frame_rate: float, restarts: bool = False) -> Extent:
    """`packets` are in the file's order. With `restarts`, its clock may also jump ahead."""
    runs = [_lengths(run, frame_rate) for run in _runs(packets)]
    lengths = [length for run, _ in runs for length in run]
    if not any(length > 0 for length in lengths):
        raise LadderError("its video has no duration")
    if restarts and (usual := statistics.median(lengths)) <= _LONGEST_STEP:
        lengths = [usual if length > _LONGEST_STEP else length for length in lengths]
    bits = 8 * sum(packet.size for packet in packets)
    return Extent(bits, lengths, all(timed for _, timed in runs))


def measure(tools: Tools, video: Video) -> Extent:
    """Reads the whole file, since headers give no bitrate, or a nominal one, or the audio's too."""
    info = ask(tools, video, "-show_entries", "stream=time_base:packet=size,pts,dts,duration,flags")
    tick = float(Fraction(info["streams"][0]["time_base"]))

    def seconds(ticks: int | None) -> float | None:
        return None if ticks is None else ticks * tick

    packets = [
        Packet(
            size=int(packet["size"]),
            pts=seconds(packet.get("pts")),
            dts=seconds(packet.get("dts")),
            duration=seconds(packet.get("duration")),
            key="K" in packet["flags"],
        )
        for packet in info["packets"]
        if "D" not in packet["flags"]  # cut by an edit list
    ]
    return extent_of(packets, video.frame_rate, video.container in _RESTARTING_FORMATS)


def jumps_ahead(extent: Extent, source: Extent) -> bool:
    """It has all the source's frames, but a gap in its timestamps would put the later ones late."""
    return (
        extent.has_gap
        and abs(len(extent.lengths) - len(source.lengths)) <= 1
        and extent.duration - source.duration > _GAP
    )


def played_time(extent: Extent, log: FrameLog, source_duration: float | None) -> float:
    """The seconds that the frames stand for.

    A frame with a long time to the next is either held, as on a still screen, or comes before a
    jump in the timestamps. It is held if the source moves on by as much meanwhile.
    """
    lengths = list(extent.lengths)
    usual = statistics.median(lengths)
    starts = [0, *itertools.accumulate(lengths)]
    first_start = starts[min(log.numbers[0], len(lengths))]
    for frame, length in enumerate(extent.lengths):
        if length <= 2.5 * usual:
            continue
        after = bisect.bisect_right(log.numbers, frame)
        if 0 < after < len(log.numbers) and log.numbers[after] < len(starts):
            own = starts[log.numbers[after]] - starts[log.numbers[after - 1]]
            unmatched = own - (log.source_times[after] - log.source_times[after - 1])
        elif after and length > _GAP:  # past the scored frames: the source may end sooner
            unmatched = starts[frame + 1] - first_start - (source_duration or math.inf)
        else:
            continue
        if unmatched > (length - usual) / 2 or unmatched > 0.5:
            lengths[frame] = max(usual, length - unmatched)
    return math.fsum(lengths)
