"""Examples and seeded properties of the parts that need no video."""

import itertools
import random
from fractions import Fraction
from pathlib import Path

import pytest

from quality_ladder import settings
from quality_ladder.bitrate import Packet, extent_of
from quality_ladder.hull import Point, convex_hull, suggest_rungs
from quality_ladder.ladder import short_names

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
        assert extent.bits == 8 * sum(packet.size for packet in packets), seed
        assert (sum(extent.lengths), extent.timed) == (pytest.approx(sum(lengths)), timed), seed


def test_a_nominal_last_duration_does_not_inflate_the_bitrate():
    packets = [Packet(100, n / 25, None, 1 / 600) for n in range(5)]
    assert sum(extent_of(packets, 600).lengths) == pytest.approx(0.2)


def test_short_names():
    paths = ["/x/a/v.mp4", "/x/b/v.mp4", "/x/b/w.mp4", "b/v.mp4"]
    assert short_names([Path(p) for p in paths]) == ["a/v.mp4", "x/b/v.mp4", "w.mp4", "b/v.mp4"]
    for seed in SEEDS:
        rng = random.Random(seed)
        paths = {
            Path(rng.choice(["/", ""]), *rng.choices("ab", k=rng.randint(1, 4))) for _ in "12345"
        }
        assert len(set(short_names(list(paths)))) == len(paths), seed


def test_joined_segments_last_as_long_as_their_parts():
    """Each starts its clock anywhere, and has B-frames. Matroska stores no decoding times."""
    for seed in SEEDS:
        rng = random.Random(seed)
        packets, has_dts = [], rng.random() < 0.5
        for start in rng.choices([0, 0, 100, 5000], k=rng.randint(1, 5)):
            shown = [
                0,
                *(n + step for n in range(0, 3 * rng.randint(1, 4), 3) for step in (3, 1, 2)),
            ]
            for n, place in enumerate(shown):
                dts = start + (n - 1) / 25 if has_dts else None
                packets.append(Packet(100, start + place / 25, dts, 1 / 25, key=n == 0))
        lengths = extent_of(packets, 25, restarts=True).lengths
        assert lengths == pytest.approx([1 / 25] * len(packets)), seed


def test_settings_that_encoders_state():
    x264 = b"\6\5x264 - core 164 - H.264 codec - options: ref=3 threads=6 rc=crf crf=23.5\0"
    x265 = b"x265 (build 215) - 4.1 - options: cpuid=1 no-sao amp crf=28.0 input-res=64x64\x80"
    assert settings.parse(x264) == settings.Settings("libx264", {"ref": "3", "rc": "crf"}, 23.5)
    assert settings.parse(x265) == settings.Settings("libx265", {"sao": "0", "amp": "1"}, 28)
    assert settings.parse(b"Lavc62") == settings.Settings()
