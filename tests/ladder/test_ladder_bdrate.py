import json
import math
import random
from pathlib import Path

import pytest

from quality_ladder.bdrate import Curve, bd_rate
from quality_ladder.hull import Point

ANCHOR = [(1000, 30), (2000, 33), (4000, 36), (8000, 39)]
VERSION_1 = Path(__file__).with_name("version-1.json")  # never to be edited


def curve(points):
    return Curve("curve", [Point(*point) for point in points])


def store(name, points, heights=None, **fields):
    renditions = [
        {"bitrate": bitrate, "height": height, "scores": {"psnr_hvs": quality}}
        for (bitrate, quality), height in zip(points, heights or [720] * len(points), strict=True)
    ]
    Path(name).write_text(json.dumps({"version": 1, "renditions": renditions, **fields}))
    return name


def test_straight_lines_by_hand():
    """log2 rate is (q-30)/3 against (q-33)/2. Over 33..39 the gap runs from -1 to 0."""
    result = bd_rate(curve(ANCHOR), curve([(1000, 33), (2000, 35), (16000, 41)]))
    assert (result.low, result.high) == (33, 39)
    assert result.percent == pytest.approx(100 * (2**-0.5 - 1), abs=1e-9)


def test_bent_curve_by_hand():
    """ln rate is 0, 1, 3 at 0, 1, 2, where PCHIP's slopes are 1/2, 4/3 and 5/2.

    A cubic piece's area is its trapezium's plus (left slope - right slope) / 12, so the whole
    is 5/2 - 2/12 = 7/3. The straight anchor's is 3, which makes the mean gap -1/3.
    """
    result = bd_rate(curve([(1, 0), (math.e**3, 2)]), curve([(1, 0), (math.e, 1), (math.e**3, 2)]))
    assert result.percent == pytest.approx(100 * math.expm1(-1 / 3), abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_properties(seed):
    rng = random.Random(seed)

    def points():
        count = rng.randint(0, 6)
        qualities = [rng.uniform(20, 30), *(rng.uniform(30, 40) for _ in range(count)), 41]
        rates = rng.sample(range(10**4, 10**8), count + 2)
        return rng.sample(list(zip(sorted(rates), sorted(qualities), strict=True)), count + 2)

    def ratio(anchor, test):
        return 1 + bd_rate(curve(anchor), curve(test)).percent / 100

    a, b, factor = points(), points(), rng.uniform(0.2, 5)
    assert ratio(a, [(rate * factor, q) for rate, q in a]) == pytest.approx(factor)
    assert ratio(a, b) * ratio(b, a) == pytest.approx(1)
    assert ratio(*([(r, q / 50) for r, q in c] for c in (a, b))) == pytest.approx(ratio(a, b))


@pytest.mark.parametrize(
    ("points", "heights", "hint"),
    [
        ([(1000, 39), (2000, 45)], None, "do not overlap"),
        ([(1000, 30), (2000, 35), (3000, 34)], None, "not monotonic"),
        ([(1000, 30), (2000, 30), (3000, 34)], None, "not monotonic"),
        ([(1000, 30), (2000, 35), (3000, 34)], [360, 540, 720], "not monotonic"),
        ([(1000, 30), (2000, 35), (3000, 34)], [360, 720, 720], "at 720p"),
        ([(1000, 30)], None, "two points"),
        ([(0, 30), (2000, 35)], None, "not positive"),
        ([("1,000", 30), (2000, 35)], None, "not a number"),
        ([(1000, math.nan), (2000, 35)], None, "not a number"),
    ],
)
def test_unusable_curves(command, points, heights, hint):
    run = command("--bd-rate", store("a", ANCHOR), store("b", points, heights), status=1)
    assert hint in run.stderr
    assert not run.stdout


def test_grids_count_as_their_hulls(command):
    halved = [(bitrate // 2, quality) for bitrate, quality in ANCHOR]
    points = [*halved, (3000, 34)]
    anchor, grid = store("a", ANCHOR), store("b", points, [360, 360, 720, 720, 360])
    assert "BD-rate: -50.0000%" in command("--bd-rate", anchor, grid).stdout
    assert "BD-rate: -50.0000%" in command("--bd-rate", anchor, store("c", points), "--hull").stdout


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("path,width", "not JSON"),
        ("[]", "not a ladder result"),
        ('{"frames": []}', "lacks 'renditions'"),
        ('{"version": 2}', "newer release"),
        ('{"renditions": [{"scores": {"vif": 1}}]}', "no psnr_hvs scores"),
    ],
)
def test_unusable_files(command, content, hint):
    Path("b").write_text(content)
    assert hint in command("--bd-rate", store("a", ANCHOR), "b", status=1).stderr


def test_results_of_the_first_release_still_open(command):
    stored = json.loads(VERSION_1.read_text())
    for rendition in stored["renditions"]:
        rendition["bitrate"] *= 2
    Path("doubled").write_text(json.dumps(stored), encoding="utf-8-sig")
    run = command("--bd-rate", VERSION_1, "doubled", "--key", "vif")
    assert "BD-rate: +100.0000%" in run.stdout
    assert not run.stderr


def changed(name, source=(), options=(), rendition=(), **fields):
    stored = json.loads(VERSION_1.read_text()) | fields
    stored["source"].update(source)
    stored["filter_options"].update(options)
    for each in stored["renditions"]:
        each.update(rendition)
    Path(name).write_text(json.dumps(stored))
    return name


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"rendition": {"frames": 4}}, "5 frames were scored against 4"),
        ({"rendition": {"offset": 60}}, "frame 0 against 60"),
        ({"rendition": {"source_filter": "yadif,crop=960:400:0:70"}}, "none against crop=960:400"),
        ({"source": {"bytes": 1}}, "bytes is 964911 against 1"),
        ({"options": {"scaler": "lanczos"}}, "scaler is bicubic against lanczos"),
        ({"options": {"n_subsample": "31"}}, "n_subsample is 30 against 31"),
        ({"options": {"vif_gain_limit": "1"}}, "vif_gain_limit is 100 against 1"),
        ({"options": {"enable": "gt(t,1)"}}, "enable is not set against gt(t,1)"),
    ],
)
def test_unlike_runs_are_refused(command, change, hint):
    run = command("--bd-rate", VERSION_1, changed("other", **change), status=1)
    assert hint in run.stderr
    assert not run.stdout


def test_what_changes_no_score_may_differ(command):
    options = {"metrics": "all", "sync": "start", "min_vif": "0", "model": "version=vmaf_4k_v0.6.1"}
    other = changed("other", {"path": "moved.mp4", "fingerprint": "1"}, options, backend="cuda")
    assert "BD-rate: +0.0000%" in command("--bd-rate", VERSION_1, other).stdout


def test_the_model_counts_for_its_own_keys(command):
    keys = {"vif": {"metric": "vmaf"}}
    default = changed("default", keys=keys)
    named = changed("named", options={"model": "version=vmaf_v0.6.1"}, keys=keys)
    neg = changed("neg", options={"model": "version=vmaf_v0.6.1neg"}, keys=keys)
    command("--bd-rate", default, named)
    assert "vmaf_v0.6.1neg" in command("--bd-rate", default, neg, status=1).stderr


def test_a_slideshow_in_an_old_result_is_no_point_of_its_curve(command):
    stored = json.loads(VERSION_1.read_text())
    slides = {"frame_rate": 2.5, "frames": 1, "bitrate": 400000, "scores": {"vif": 0.99}}
    stored["renditions"].append(stored["renditions"][0] | slides)
    Path("slides").write_text(json.dumps(stored))
    assert "BD-rate: +0.0000%" in command("--bd-rate", VERSION_1, "slides", "--hull").stdout


def test_two_real_results(command, ladder, source):
    grid = [
        source,
        "--encoder",
        "mpeg4",
        "--heights",
        "192",
        "--crf",
        "3,6,12",
        "--metrics",
        "psnr",
    ]
    ladder(*grid, out="inter")
    ladder(*grid, "--encoder-option", "g=1", out="intra")
    run = command("--bd-rate", "inter", "intra/ladder.json")
    assert "more bits than inter for the same psnr_y" in run.stdout
    assert not run.stderr
