"""Pictures of different sizes: scaled where that is right, and otherwise refused with a remedy."""

import random
import re

import clips
import harness
import pytest
from clips import convert, score

CPU = harness.CPU


def scene(size: str, sar: str = "1") -> str:
    return f"testsrc2=s={size}:d=0.04,setsar={sar}"


def crops(run: clips.Run) -> list[str]:
    return re.findall(r"crop=[\d:]*\d", run.said)


@pytest.mark.parametrize(
    ("dist", "ref", "remedy", "side"),
    [
        ("null", "pad=320:184", "crop=320:180:0:0", "reference"),
        ("pad=320:182", "null", "crop=320:180:0:0", "distorted input"),
        ("crop=312:176", "null", "crop=312:176", "reference"),
        ("crop=316:180", "null", "crop=316:180", "reference"),
    ],
)
def test_near_sizes(backend, dist, ref, remedy, side):
    inputs, filters = [scene("320x180")] * 2, {"dist_filters": dist, "ref_filters": ref}
    refused = score(backend, *inputs, "ignore_tags=1", check=False, **filters)
    refused.assert_refused(f"add {remedy} to the {side}", "scaler=bicubic")
    assert not refused.log_path.exists()

    filters["ref_filters" if side == "reference" else "dist_filters"] += f",{remedy}"
    assert score(CPU, *inputs, **filters).scores == [60]


def test_near_size_that_was_cropped_evenly_or_padded_at_the_right():
    inputs = [scene("320x180")] * 2
    remedy = crops(score(CPU, *inputs, dist_filters="crop=320:176", check=False))[1]
    assert score(CPU, *inputs, dist_filters="crop=320:176", ref_filters=remedy).scores == [60]
    remedy = crops(score(CPU, *inputs, dist_filters="pad=328:184", check=False))[1]
    assert score(CPU, *inputs, dist_filters=f"pad=328:184,{remedy}").scores == [60]


@pytest.mark.parametrize("size", ["320:184", "312:176", "328:178"])
def test_near_size_that_was_scaled(backend, size):
    inputs, scaled = [scene("320x180")] * 2, f"scale={size},setsar=1"
    run = score(backend, *inputs, "scaler=bicubic", dist_filters=scaled)
    back = score(CPU, *inputs, dist_filters=f"{scaled},scale=320:180:flags=bicubic+accurate_rnd")
    assert run.scores == pytest.approx(back.scores, abs=0.05)


@pytest.mark.parametrize("options", ["", "scaler=lanczos"])
@pytest.mark.parametrize(
    ("bars", "smaller"),
    [
        ("pad=320:180:0:24", "null"),
        ("pad=400:132:40:0", "null"),
        ("pad=320:180:0:24", "scale=160:66"),
    ],
    ids=["letterbox", "pillarbox", "scaled"],
)
def test_bars_cropped(options, bars, smaller):
    inputs = [scene("320x132")] * 2
    refused = score(CPU, *inputs, options, dist_filters=smaller, ref_filters=bars, check=False)
    refused.assert_refused("add the same crop to the reference")
    cropped = f"{bars},{crops(refused)[0]}"
    run = score(CPU, *inputs, options, dist_filters=smaller, ref_filters=cropped)
    assert run.scores == score(CPU, *inputs, options, dist_filters=smaller).scores


@pytest.mark.parametrize(
    ("smaller", "bars"),
    [
        ("null", "pad=320:180:0:24"),
        ("null", "pad=400:132:40:0"),
        ("scale=160:66", "pad=160:90:0:12"),
    ],
    ids=["letterbox", "pillarbox", "scaled"],
)
def test_bars_added(smaller, bars):
    inputs = [scene("320x132")] * 2
    refused = score(CPU, *inputs, dist_filters=f"{smaller},{bars}", check=False)
    (remedy,) = re.findall(r"add (\S+) to the distorted input", refused.said)
    run = score(CPU, *inputs, dist_filters=f"{smaller},{bars},{remedy}")
    assert run.scores == score(CPU, *inputs, dist_filters=smaller).scores


def test_rendition_of_a_padded_source():
    inputs, small = [scene("1920x1080")] * 2, "scale=640:360"
    refused = score(CPU, *inputs, dist_filters=small, ref_filters="pad=1920:1088", check=False)
    refused.assert_refused("add crop=1920:1080:0:0 to the reference", "scaler=bicubic")

    whole, small = [scene("1920x1088")] * 2, "scale=640:360,setsar=1"
    assert score(CPU, *whole, "scaler=bicubic", dist_filters=small).scores[0] > 30


def test_stretched_encode():
    inputs, right = [scene("320x180")] * 2, "scale=160:120"
    expected = score(CPU, *inputs, dist_filters=right).scores
    stretched = f"{right},setsar=1"
    (remedy,) = re.findall(
        r"setdar=\S+", score(CPU, *inputs, dist_filters=stretched, check=False).said
    )
    assert score(CPU, *inputs, dist_filters=f"{stretched},{remedy}").scores == expected
    assert score(CPU, *inputs, "ignore_tags=1", dist_filters=stretched).scores == expected
    assert score(CPU, *inputs, dist_filters="scale=160:90,setsar=0", ref_filters="setsar=2").scores


def flat(size: str) -> str:
    return f"color=s={size}:d=0.04,format=gray"


@pytest.mark.parametrize(
    "size", ["854x480", "852x480", "848x480", "426x240", "256x144", "1366x768"]
)
def test_rounded_renditions(size):
    run = score(CPU, flat(size), flat("1920x1080"))
    assert run.scores == [60]


def test_any_rendition_rounded_to_even_sides_is_scaled():
    rng = random.Random(12)
    for _ in range(25):
        width, height = rng.choice([(960, 540), (960, 400), (720, 576), (540, 960), (1024, 544)])
        rows = 2 * rng.randint(60, height * 9 // 20)
        size = f"{2 * round(rows * width / height / 2)}x{rows}"
        assert score(CPU, flat(size), flat(f"{width}x{height}")).scores == [60], size


@pytest.mark.parametrize("size", ["256:144", "214:120"])
def test_anamorphic_reference(backend, size):
    inputs, square = [scene("180x144", "64/45")] * 2, f"scale={size},setsar=1"
    run = score(backend, *inputs, dist_filters=square)
    back = score(CPU, *inputs, dist_filters=f"{square},scale=180:144:flags=bicubic+accurate_rnd")
    assert run.scores == pytest.approx(back.scores, abs=0.05)
    assert run.warnings == []
    assert run.log["frames"] == score(CPU, *inputs, dist_filters=square).log["frames"]


def test_reduction_up_to_the_limit(backend):
    inputs = "testsrc2=s=256x48:d=0.04,format=yuv420p", scene("64x48", "4")
    run = score(backend, *inputs, "scaler=lanczos")
    assert run.log["frames"] == score(CPU, *inputs, "scaler=lanczos").log["frames"]
    refused = score(backend, *inputs, dist_filters="format=yuv444p", check=False)
    refused.assert_refused("scale=64:48")


def test_larger_encode():
    inputs = [scene("160x90")] * 2
    refused = score(CPU, *inputs, "scaler=bicubic", dist_filters="scale=320:180", check=False)
    refused.assert_refused("320x180", "160x90", "comes first")
    (remedy,) = re.findall(r"scale=\S+", refused.said)
    assert score(CPU, *inputs, dist_filters=f"scale=320:180,{remedy}").scores[0] > 35


def test_one_size_in_two_shapes(backend):
    run = score(backend, scene("64x48"), scene("64x48", "4/3"))
    assert run.scores == [60]
    (warning,) = run.warnings
    assert "4:3 for the distorted input, 16:9 for the reference" in warning


@pytest.mark.parametrize("ffmpeg_turns", [True, False], ids=["software", "as-on-a-device"])
def test_lost_rotation_tag(ffmpeg_turns):
    encode, phone = clips.pair(2)[0], clips.new_path("mp4")
    harness.ffmpeg("-display_rotation", 90, "-i", encode, "-c", "copy", phone)
    source = [*([] if ffmpeg_turns else ["-noautorotate"]), "-i", phone]

    refused = score(CPU, encode, source, check=False)
    refused.assert_refused("rotat", "-display_rotation 0 before each -i")
    assert "comes first" not in refused.said
    remedy = ["-display_rotation", 0]
    assert score(CPU, [*remedy, "-i", encode], [*remedy, *source]).scores == [60, 60]


def test_turned_or_cut_to_portrait():
    source = clips.reference(1)
    turned = convert(source, "y4m", "-vf", "transpose=clock")
    score(CPU, turned, source, "ignore_tags=1", check=False).assert_refused("transpose=clock")
    assert score(CPU, turned, source, ref_filters="transpose=clock").scores == [60]

    cut = convert(source, "y4m", "-vf", "crop=36:48")
    (remedy,) = crops(score(CPU, cut, source, check=False))
    assert score(CPU, cut, source, ref_filters=remedy).scores == [60]
