"""What the SVG plots and the HTML report draw alike: curves, labels, colours and axis limits."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .console import printable
from .framelog import FrameLog
from .report import bitrate_text, score_text
from .result import Ladder, Rendition

INK = "#24292f"
HULL_COLOUR = "#d0d7de"
# Okabe and Ito's colours, which people with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_LONGEST_NAME = 60
# Where several settings would tell two curves apart, these say most.
_TELLING_SETTINGS = ("preset", "tune", "profile", "subme", "ref", "bframes")


@dataclass(frozen=True)
class Curve:
    """Renditions that differ only in how many bits they were given."""

    label: str
    renditions: list[Rendition]  # cheapest first
    colour: str
    style: int  # from 0: which marker and dashes
    rises: bool  # if not, they differ in something unknown, and a line would be a zigzag


def shorten(name: str, longest: int = _LONGEST_NAME) -> str:
    name, half = printable(name), longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[-half:]}"


def size_text(width: int, height: int) -> str:
    return f"{width}\N{MULTIPLICATION SIGN}{height}"


def rung_label(rendition: Rendition) -> list[str]:
    """Such as 720p, CRF 23, 1.2 Mb/s."""
    crf = rendition.stated_crf if rendition.crf is None else rendition.crf
    middle = [] if crf is None else [f"CRF {crf:g}"]
    return [f"{rendition.height}p", *middle, bitrate_text(rendition.bitrate)]


def _telling_settings(renditions: Sequence[Rendition]) -> list[str]:
    """The fewest names that tell one encoder's settings apart: x264's presets differ in a dozen."""
    distinct = {(r.height, *sorted(r.settings.items())): r for r in renditions}
    names = sorted({name for r in renditions for name in r.settings})

    def told_apart(by: Sequence[str]) -> int:
        return len({(r.height, *map(r.settings.get, by)) for r in distinct.values()})

    chosen: list[str] = []
    while told_apart(chosen) < len(distinct):
        chosen.append(max([*_TELLING_SETTINGS, *names], key=lambda n: told_apart([*chosen, n])))
    return chosen


def _rises(renditions: Sequence[Rendition], key: str) -> bool:
    points = sorted(r.point(key) for r in renditions)
    return all(a.quality <= b.quality for a, b in itertools.pairwise(points))


def _telling_words(renditions: Sequence[Rendition], key: str) -> dict[str, str]:
    """By id: the word of their paths that makes curves of a zigzag, as p4 and p7 in p4/crf20.mp4.

    Few encoders write their settings into the stream.
    """
    words = {r.id: re.findall(r"[^\W_]+", r.path)[::-1] for r in renditions}
    choices = [dict.fromkeys(words, "")]
    choices += [dict(zip(words, row, strict=True)) for row in zip(*words.values(), strict=False)]
    for choice in sorted(choices, key=lambda choice: len(set(choice.values()))):
        groups = defaultdict(list)
        for r in renditions:
            groups[r.width, r.height, choice[r.id]].append(r)
        are_lines = choice is choices[0] or 2 * len(groups) <= len(renditions)
        if are_lines and all(_rises(group, key) for group in groups.values()):
            return choice
    return choices[0]


def variants(ladder: Ladder) -> dict[str, str]:
    """By id: the codec, settings and frame rate, as far as they differ among those ranked."""
    ranked = [r for r in ladder.renditions if not r.partial]
    several_encoders = len({r.encoder or r.codec for r in ranked}) > 1
    several_rates = len({round(r.frame_rate) for r in ranked}) > 1
    names = {
        encoder: _telling_settings([r for r in ranked if r.encoder == encoder])
        for encoder in {r.encoder for r in ranked}
    }
    alike = defaultdict(list)
    for r in ranked:
        known = [r.encoder or r.codec] * several_encoders
        known += [f"{name}={r.settings[name]}" for name in names[r.encoder] if name in r.settings]
        known += [f"{r.frame_rate:.0f} fps"] * several_rates
        alike[" ".join(known)].append(r)
    return {
        name: f"{text} {word}".strip()
        for text, group in alike.items()
        for name, word in _telling_words(group, ladder.key).items()
    }


def curves(ladder: Ladder) -> list[Curve]:
    """Largest first. A size has a colour, and a codec with its settings has a style."""
    ranked = [r for r in ladder.renditions if not r.partial]
    variant = variants(ladder)
    groups: dict[tuple[str, str], list[Rendition]] = {}
    for r in sorted(ranked, key=lambda r: (-r.height, -r.width, variant[r.id], r.bitrate)):
        groups.setdefault((size_text(r.width, r.height), variant[r.id]), []).append(r)
    sizes = list(dict.fromkeys(size for size, _ in groups))
    kinds = sorted(set(variant.values()))
    found = []
    for (size, kind), group in groups.items():
        lap, colour = divmod(sizes.index(size) if sizes[1:] else kinds.index(kind), len(COLOURS))
        found.append(
            Curve(
                label=shorten(f"{size} {kind}".strip()),
                renditions=group,
                colour=COLOURS[colour],
                style=kinds.index(kind) + lap * len(kinds),
                rises=_rises(group, ladder.key),
            )
        )
    return found


def drawn_means(ladder: Ladder, logs: Mapping[str, FrameLog]) -> dict[str, float]:
    """By id: the mean, but a lossless rendition's cap is brought down to just above the others."""
    means = {r.id: r.scores[ladder.key] for r in ladder.renditions if not r.partial}
    lossy = [mean for name, mean in means.items() if logs[name].best is not None]
    if len(set(lossy)) < 2:
        return means
    top = max(lossy) + 0.25 * (max(lossy) - min(lossy))
    return {name: min(mean, top) for name, mean in means.items()}


def point_labels(ladder: Ladder, drawn: Mapping[str, float]) -> list[tuple[Rendition, list[str]]]:
    """The lines beside each rung, and beside each point that is drawn below its score."""
    labels = []
    for r in ladder.renditions:
        lines = rung_label(r) if r.suggested else []
        if (score := r.scores[ladder.key]) > drawn.get(r.id, score):
            lines.append(f"off the scale: {score_text(ladder.keys[ladder.key], score)}")
        if lines:
            labels.append((r, lines))
    return labels


def prominent(ladder: Ladder) -> list[Rendition]:
    """Those that get a colour over time, best first: all, or the rungs where lines would crowd."""
    ranked = sorted(ladder.renditions, key=lambda r: -r.scores[ladder.key])
    return [r for r in ranked if r.suggested or len(ranked) <= len(COLOURS)]


def thin(log: FrameLog, most: int) -> list[tuple[float, float]]:
    """Few enough points to draw: the worst frame of each stretch, so that no dip is lost."""
    values = log.values
    stretch = -(-len(values) // most)
    worst = (
        min(range(start, min(start + stretch, len(values))), key=values.__getitem__)
        for start in range(0, len(values), stretch)
    )
    return [(log.source_times[frame], values[frame]) for frame in worst]


def ceiling(logs: Sequence[FrameLog]) -> float:
    """The highest score to draw: at 100 dB, black frames and fades would flatten the rest."""
    floor, peak = min(min(log.values) for log in logs), max(max(log.values) for log in logs)
    lines = (sorted(v for v in log.values if v <= log.best) for log in logs if log.best is not None)
    usual = max((line[len(line) * 19 // 20] for line in lines if line), default=peak)
    span = usual - floor
    return usual + 0.15 * span if 0 < span < 2 * (peak - usual) else math.inf
