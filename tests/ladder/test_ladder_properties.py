"""Examples and seeded properties of the parts that need no video."""

import itertools
import json
import random
from fractions import Fraction
from pathlib import Path

import harness
import pytest

from quality_ladder.command import escape
from quality_ladder.hull import Point, convex_hull, suggest_rungs
from quality_ladder.ladder import short_names
from quality_ladder.media import Packet, extent_of

SEEDS = range(200)


def random_points(rng):
    """On a coarse grid, so that ties and straight runs are common."""
    return [Point(rng.randint(1, 12), rng.randint(-3, 8)) for _ in range(rng.randint(1, 10))]


def beaten(point, points):
    """The hull's definition, by brute force."""
    if any(
        p != point and p.bitrate <= point.bitrate and p.quality >= point.quality for p in points
    ):
        return True
    return any(
        a.quality + Fraction(point.bitrate - a.bitrate, b.bitrate - a.bitrate) * (b[1] - a[1])
        > point.quality
        for a, b in itertools.permutations(points, 2)
        if a.bitrate < point.bitrate < b.bitrate
    )


def test_hull_is_what_nothing_beats():
    for seed in SEEDS:
        points = random_points(random.Random(seed))
        expected = sorted({point for point in points if not beaten(point, points)})
        assert [points[i] for i in convex_hull(points)] == expected, seed


def test_rungs():
    points = [Point(100, 20), Point(200, 30), Point(280, 34), Point(400, 38), Point(500, 39)]
    assert suggest_rungs(points, 1.5, None) == [0, 2, 4]
    assert suggest_rungs(points, 1.5, 37) == [0, 1, 3]
    assert suggest_rungs(points, 1.5, 99) == [0, 2, 4]
    assert suggest_rungs(points, 1, None) == [0, 1, 2, 3, 4]


def test_the_top_rung_is_the_cheapest_that_is_enough():
    below_hull = [Point(100, 38), Point(232, 40.75), Point(298, 43)]
    assert suggest_rungs(below_hull, 1.5, 40) == [0, 1]
    for seed in SEEDS:
        rng = random.Random(seed)
        points = random_points(rng)
        enough = rng.choice(points).quality
        *lower, top = (points[i] for i in suggest_rungs(points, rng.choice([1, 1.5]), enough))
        assert top.quality >= enough, seed
        assert top.bitrate == min(p.bitrate for p in points if p.quality >= enough), seed
        assert all(p.bitrate < top.bitrate and p.quality < enough for p in lower), seed


def test_rungs_are_spaced_and_leave_no_needless_gap():
    for seed in SEEDS:
        rng = random.Random(seed)
        points, step = random_points(rng), rng.uniform(1.01, 3)
        hull, rungs = convex_hull(points), suggest_rungs(points, step, None)
        rates = [points[i].bitrate for i in rungs]
        assert set(rungs) <= set(hull) and rungs[-1] == hull[-1], seed
        assert all(low * step <= high for low, high in itertools.pairwise(rates)), seed
        for i in hull:
            assert any(points[i][0] <= rate < points[i][0] * step for rate in rates), seed


def test_bitrate_ignores_start_time_and_packet_order():
    for seed in SEEDS:
        rng = random.Random(seed)
        lengths = [rng.choice([1 / 24, 1 / 60, 0.5]) for _ in range(rng.randint(1, 30))]
        lengths.append(rng.choice(lengths))  # a last frame shorter than all others is not believed
        starts = itertools.accumulate(lengths, initial=rng.uniform(-5, 9000))
        timed = rng.random() < 0.7
        packets = [
            Packet(rng.randint(1, 9999), start if timed else None, None, length)
            for start, length in zip(starts, lengths, strict=False)
        ]
        rng.shuffle(packets)
        extent = extent_of(packets, 25)
        expected = 8 * sum(packet.size for packet in packets) / sum(lengths)
        assert (extent.bitrate, extent.timed) == (pytest.approx(expected), timed), seed


def test_a_nominal_last_duration_does_not_inflate_the_bitrate():
    packets = [Packet(100, n / 25, None, 1 / 600) for n in range(5)]
    assert extent_of(packets, 600).bitrate == pytest.approx(20000)


def test_short_names():
    paths = ["/x/a/v.mp4", "/x/b/v.mp4", "/x/b/w.mp4", "b/v.mp4"]
    assert short_names([Path(p) for p in paths]) == ["a/v.mp4", "x/b/v.mp4", "w.mp4", "b/v.mp4"]
    for seed in SEEDS:
        rng = random.Random(seed)
        paths = {
            Path(rng.choice(["/", ""]), *rng.choices("ab", k=rng.randint(1, 4))) for _ in "12345"
        }
        assert len(set(short_names(list(paths)))) == len(paths), seed


def test_ffmpeg_reads_back_any_escaped_text():
    rng = random.Random(1)
    texts = ["".join(rng.choices(" \t\n\\'\":;,=[]@%é-x", k=rng.randint(1, 9))) for _ in SEEDS]
    chain = [f"metadata=add:key=k{n}:value={escape(text)}" for n, text in enumerate(texts)]
    graph = ",".join(["color=s=16x16:d=0.04", *chain])
    run = harness.ffprobe(*harness.lavfi(graph), "-show_entries", "frame_tags", "-of", "json")
    tags = json.loads(run.stdout)["frames"][0]["tags"]
    assert [tags[f"k{n}"] for n in range(len(texts))] == texts
