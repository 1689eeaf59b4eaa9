"""What the plots draw, from made-up results."""

import math
import random
from pathlib import Path

import pytest
from PIL import Image

from quality_ladder import charts, moments, pages
from quality_ladder.framelog import FrameLog
from quality_ladder.keys import Key
from quality_ladder.pictures import Picture, Space
from quality_ladder.result import Ladder, Rendition, Source

SEEDS = range(100)


def rendition(path, bitrate, score, height=720, **more):
    facts = {"codec": "h264", "frame_rate": 30, "duration": 1, "frames": 30, "crf": None}
    facts |= {"backend": "cpu", "percentiles": {}, "log": "", "warnings": []}
    width = height * 16 // 9
    return Rendition(path, path, width, height, bitrate, scores={"psnr_y": score}, **facts | more)


def ladder_of(renditions):
    source = Source("source.mov", 1280, 720, 30, 0, [], False)
    return Ladder(
        source, "cpu", {}, "psnr_y", renditions, [], [], {"psnr_y": Key("psnr", "dB", False)}
    )


def log_of(values, best=math.inf):
    known = {"path": Path(), "source_times": range(len(values)), "values": values, "best": best}
    return FrameLog(**dict.fromkeys(FrameLog.__dataclass_fields__) | known)


def two_curves(paths=("a{}.mp4", "b{}.mp4"), first=(), second=()):
    """Taken together, they zigzag."""
    return ladder_of(
        [
            rendition(
                path.format(step), 1000 * 2**step + 100 * side, 30 + step - 5 * side, **dict(more)
            )
            for side, (path, more) in enumerate(zip(paths, (first, second), strict=True))
            for step in range(3)
        ]
    )


@pytest.mark.parametrize(
    ("ladder", "labels"),
    [
        (two_curves(second={"codec": "av1"}), ["av1", "h264"]),
        (two_curves(second={"frame_rate": 15}), ["15 fps", "30 fps"]),
        (
            two_curves(
                first={"settings": {"cabac": "1", "subme": "7", "aq": "1"}},
                second={"settings": {"cabac": "0", "subme": "0", "aq": "1"}},
            ),
            ["subme=0", "subme=7"],
        ),
        (two_curves(["x/cq{}_p7.mp4", "x/cq{}_p4.mp4"]), ["p4", "p7"]),
        (two_curves(["/a/slow/{}.mp4", "fast/{}.mp4"]), ["fast", "slow"]),
    ],
)
def test_curves_are_told_apart(ladder, labels):
    curves = charts.curves(ladder)
    assert [curve.label.split(" ", 1)[1] for curve in curves] == labels
    assert all(curve.rises and len(curve.renditions) == 3 for curve in curves)
    assert len({curve.colour for curve in curves}) == 2


def test_a_zigzag_that_nothing_explains_gets_no_line():
    (curve,) = charts.curves(two_curves())
    assert not curve.rises


def test_settings_that_only_differ_between_sizes_are_not_named():
    renditions = [rendition(f"{h}.mp4", h, h, h, settings={"ref": str(h)}) for h in (720, 360)]
    labels = [curve.label for curve in charts.curves(ladder_of(renditions))]
    assert labels == [charts.size_text(1280, 720), charts.size_text(640, 360)]


def test_an_encoder_with_one_setting_needs_only_its_name():
    kinds = [("libx264", "0"), ("libx264", "8"), ("libx265", "2")]
    renditions = [rendition(e + s, 1, 1, encoder=e, settings={"subme": s}) for e, s in kinds]
    names = [*charts.variants(ladder_of(renditions)).values()]
    assert names == ["libx264 subme=0", "libx264 subme=8", "libx265"]


def test_no_two_curves_look_alike():
    for seed in SEEDS:
        rng = random.Random(seed)
        renditions = [
            rendition(
                f"{n}.mp4",
                rng.randrange(1, 10**7),
                rng.uniform(20, 50),
                rng.choice(range(144, 144 + 72 * (1 + seed % 9), 72)),
                codec=rng.choice(["h264", "hevc", "av1"]),
                settings={"preset": rng.choice(["fast", "slow"])},
            )
            for n in range(rng.randint(1, 40))
        ]
        curves = charts.curves(ladder_of(renditions))
        assert sorted(r.id for c in curves for r in c.renditions) == sorted(
            r.id for r in renditions
        )
        assert len({(c.colour, c.style) for c in curves}) == len(curves), seed
        assert all(
            len({(r.height, r.codec, str(r.settings)) for r in c.renditions}) == 1 for c in curves
        ), seed


def test_a_rungs_label_gives_the_crf():
    assert charts.rung_label(rendition("a", 1_200_000, 0, crf=23.0)) == [
        "720p",
        "CRF 23",
        "1.2 Mb/s",
    ]
    assert charts.rung_label(rendition("a", 1000, 0, stated_crf=0.0))[1] == "CRF 0"
    assert charts.rung_label(rendition("a", 1000, 0)) == ["720p", "1 kb/s"]


@pytest.mark.parametrize("frames", [1, 999, 1000, 1001, 54321])
def test_thinning_keeps_the_worst_frame(frames):
    rng = random.Random(frames)
    values = [rng.random() for _ in range(frames)]
    points = charts.thin(log_of(values), 1000)
    assert min(frames, 500) <= len(points) <= 1000
    assert all(values[time] == value for time, value in points)
    assert min(value for _, value in points) == min(values)


def test_capped_frames_do_not_flatten_the_plot_over_time():
    ordinary = [30 + n % 10 for n in range(100)]
    with_leader = log_of([104] * 30 + [80] * 30 + [70, 55] + ordinary, best=70)
    assert 39 < charts.ceiling([with_leader, log_of(ordinary)]) < 42
    assert 39 <= charts.ceiling([log_of([104] * 100, best=None), log_of(ordinary)]) < 42
    assert charts.ceiling([log_of(ordinary)]) == math.inf
    assert charts.ceiling([log_of([104] * 100, best=None)]) == math.inf


def test_a_lossless_rendition_is_drawn_near_the_others_and_says_so():
    scores = {"low": 30, "high": 38, "lossless": 104}
    ladder = ladder_of([rendition(name, score, score) for name, score in scores.items()])
    logs = {
        name: log_of([score], None if score == 104 else score) for name, score in scores.items()
    }
    drawn = charts.drawn_means(ladder, logs)
    assert drawn == scores | {"lossless": 40}
    assert charts.point_labels(ladder, drawn) == [(ladder.renditions[2], ["off the scale: 104.00"])]


def test_worst_moments_are_the_lowest_that_lie_apart():
    for seed in SEEDS:
        rng = random.Random(seed)
        values = [rng.random() for _ in range(rng.choice([1, 2, 3, 10, 200]))]
        times = [n / 2 for n in range(len(values))]
        frames = [{"frameNum": n, "referenceNum": n + 7} for n in range(len(values))]
        found = moments.worst(frames, times, values)
        assert len(found) == min(3, len(values)), seed
        left = list(range(len(values)))
        for moment in found:
            assert moment.encode.number == min(left, key=values.__getitem__), seed
            assert moment.source.number == moment.encode.number + 7
            left = [n for n in left if abs(times[n] - moment.time) > min(5, times[-1] / 6)]


@pytest.mark.parametrize(
    ("space", "red"),
    [
        (Space("bt709", False), (63, 102, 240)),
        (Space("smpte170m", False), (81, 90, 240)),
        (Space("smpte170m", True), (76, 85, 255)),
        (Space("bt2020nc", False), (74, 97, 240)),
    ],
)
def test_the_standards_red_is_red(space, red):
    picture = Picture([Image.new("L", (2, 2), value) for value in red], space)
    assert picture.rgb((0, 0, 2, 2), (1, 1)).getpixel((0, 0)) == pytest.approx((255, 0, 0), abs=1)


def test_clock():
    times = [0, 59.9996, 3723.5, -0.04]
    assert [*map(pages.clock, times)] == [
        "0:00:00.000",
        "0:01:00.000",
        "1:02:03.500",
        "-0:00:00.040",
    ]
