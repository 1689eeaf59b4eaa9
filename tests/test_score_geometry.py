"""quality-score finds crops, bars and turns from the pictures: exactly, or not at all."""

import functools
import random

import clips
import harness
import pytest
import scoring
from clips import convert

TEXTURE = "noise=c0s=90:c0_seed=1,gblur=1.5"
LETTERBOX = "crop=320:132,pad=320:180:0:24"


@functools.cache
def generated(graph: str, frames: int = 6):
    path = clips.new_path("mkv")
    harness.ffmpeg(*harness.lavfi(graph), "-frames:v", frames, "-c:v", "ffv1", path)
    return path


def master(filters: str = "null", frames: int = 6):
    return generated(f"testsrc2=s=320x180,{TEXTURE},{filters}", frames)


def encode(source, filters: str, quantizer: int = 6):
    return convert(source, "mp4", "-vf", filters, "-c:v", "mpeg4", "-q:v", quantizer)


def found(source, encoded, *args) -> tuple[str, str]:
    result = scoring.report(source, encoded, *args).only
    assert len(result["adjustments"]) == 1
    return result["filter"], result["source_filter"]


def assert_refused(source, encoded, *args):
    result = scoring.report(source, encoded, *args, status=1).only
    assert "The distorted input is" in result["error"]
    assert (result["adjustments"], result["filter"], result["source_filter"]) == ([], "", "")


@pytest.mark.parametrize(
    ("before", "made", "chains"),
    [
        ("null", "pad=320:182", ("crop=320:180:0:0", "")),
        ("pad=320:184", "crop=320:180:0:0", ("", "crop=320:180:0:0")),
        ("null", "crop=320:176", ("", "crop=320:176:0:2")),
        ("null", "crop=312:176", ("", "crop=312:176:4:2")),
        ("null", "crop=312:174:3:5:exact=1", ("", "crop=312:174:3:5:exact=1")),
        ("null", "crop=312:180:0:0,pad=312:184", ("crop=312:180:0:0", "crop=312:180:0:0")),
        ("null", "crop=100:180:150:0", ("", "crop=100:180:150:0")),
        ("null", "scale=316:178,setsar=1", ("", "")),
        ("null", "scale=160:160,setsar=1", ("setdar=16/9:max=10000", "")),
        (LETTERBOX, "crop=320:132", ("", "crop=320:132:0:24")),
        (LETTERBOX, "crop=320:132,scale=214:88,setsar=1", ("", "crop=320:132:0:24")),
        ("null", "scale=240:136,pad=240:180:0:22,setsar=1", ("crop=240:136:0:22", "")),
        ("null", "transpose=clock", ("transpose=cclock", "")),
        ("null", "transpose=cclock,scale=136:240", ("transpose=clock", "")),
        ("null", "transpose=clock_flip", ("transpose=clock_flip", "")),
        (
            "null",
            "crop=320:140:0:10,transpose=cclock_flip",
            ("transpose=cclock_flip", "crop=320:140:0:10"),
        ),
        ("null", "hflip,pad=320:240:0:10", ("hflip,crop=320:180:0:10", "")),
        ("format=gbrp", "crop=320:140,format=yuv420p", ("", "crop=320:140:0:20")),
        ("format=bgr0", "crop=320:140,format=yuv420p", ("", "crop=320:140:0:20")),
        ("format=yuv422p10", "crop=320:140,format=yuv420p", ("", "crop=320:140:0:20")),
        ("setsar=4/3", "crop=320:140,scale=426:140,setsar=1", ("", "crop=320:140:0:20")),
    ],
)
def test_layouts(before, made, chains):
    assert found(master(before), encode(master(before), made)) == chains


def test_the_log_is_that_of_the_filters_given_by_hand(tmp_path):
    source = master(LETTERBOX)
    encoded = encode(source, "crop=320:132,scale=214:88,setsar=1")
    report = scoring.report(source, encoded, "--log", tmp_path / "ours.csv")
    right = scoring.filter_log(
        encoded, source, tmp_path / "right.csv", filters=("", "crop=320:132")
    )
    assert scoring.read_log(tmp_path / "ours.csv") == right
    assert "crop=320:132:0:24" in report.stderr
    assert "from 214x88 to 320x132" in report.stderr


def test_a_crop_after_scaling_is_trimmed_to_whole_pixels_of_both():
    """The encode shows lines 28.8 to 153.6 of the source."""
    encoded = encode(master(), "scale=200:150,crop=200:104:0:24,setsar=4/3", 2)
    chains = ("crop=200:90:0:6", "crop=320:108:0:36")
    assert found(master(), encoded) == chains


def test_a_larger_encode_is_scaled_down_with_the_scaler_given():
    encoded = encode(master(), "scale=480:270")
    chain, _ = found(master(), encoded, "--scaler", "lanczos")
    assert chain.startswith("scale=320:180:flags=lanczos")


@pytest.mark.parametrize(("angle", "chain"), [(90, "transpose=cclock"), (180, "hflip,vflip")])
def test_a_lost_rotation_tag(angle, chain, tmp_path):
    flat, turned = encode(master(), "null", 2), tmp_path / "turned.mp4"
    harness.ffmpeg("-display_rotation", angle, "-i", flat, "-c", "copy", turned)
    result = scoring.report(turned, flat).only
    assert (result["filter"], result["scores"]["psnr_y"]["min"]) == (chain, 60)
    assert scoring.report(turned, encode(turned, "null")).only["adjustments"] == []


def test_a_black_leader_is_passed_over():
    source = master("drawbox=t=fill:enable='lt(n,30)'", 45)
    assert found(source, encode(source, "crop=320:172")) == ("", "crop=320:172:0:4")


@pytest.mark.parametrize("made", ["crop=160:72", "pad=160:120:0:12"])
def test_a_crop_together_with_a_time_offset(made):
    source = generated("testsrc2=s=160x96,noise=c0s=90:c0f=t,gblur=2", 110)
    excerpt = encode(source, f"trim=start_frame=50,setpts=PTS-STARTPTS,{made}", 3)
    result = scoring.report(source, excerpt).only
    crop = {"crop": "crop=160:72:0:12", "pad": "crop=160:96:0:12"}[made.split("=")[0]]
    assert (result["offset"], result["filter"] + result["source_filter"]) == (50, crop)


@pytest.mark.parametrize(
    "graph",
    [
        "color=gray:s=160x96",
        "color=s=160x96,geq='128+90*sin(X/3+X*X/200)':128:128",
        "color=s=160x96,geq='128+50*sin(X/3+X*X/200)+50*sin(Y*PI/2)':128:128",
        f"color=gray:s=160x160,{TEXTURE},crop=160:96:0:2*n",
    ],
    ids=["flat", "alike all the way down", "periodic", "tilting"],
)
def test_pictures_that_do_not_settle_it(graph):
    source = generated(graph, 12)
    assert_refused(source, encode(source, "crop=160:80"))


def test_a_crop_is_not_kept_when_the_size_changes(tmp_path):
    source, joined = master(frames=12), tmp_path / "joined.ts"
    parts = [
        "trim=end_frame=6,scale=160:90,pad=160:130:0:20",
        "trim=start_frame=6,pad=320:260:0:40",
    ]
    codec = ["-c:v", "mpeg2video", "-q:v", 2, "-fps_mode", "passthrough"]
    joined.write_bytes(
        b"".join(convert(source, "ts", "-vf", p, *codec).read_bytes() for p in parts)
    )
    assert "for any size" in scoring.report(source, joined, status=1).only["error"]
    result = scoring.report(source, joined, "--filter", "crop=iw:ih*9/13").only
    assert result["scores"]["psnr_y"]["max"] > 38


def test_unrelated_pictures():
    other = generated("color=gray:s=320x132,noise=c0s=90:c0_seed=2,gblur=1.5")
    assert_refused(master(LETTERBOX), other)


def test_options_replace_the_search():
    encoded = encode(master(), "crop=320:176")
    assert_refused(master(), encoded, "--filter", "null")
    for args in (["--source-filter", "crop=320:176:0:0"], ["--scaler", "bicubic"]):
        assert scoring.report(master(), encoded, *args).only["adjustments"] == []


def test_seeded_crops_are_never_wrong():
    """Some encodes are starved, and those may be refused."""
    source, encodes, crops = master(), [], []
    for seed in range(16):
        rng = random.Random(seed)
        width, height = rng.choice([320, 2 * rng.randint(130, 159)]), 2 * rng.randint(56, 68)
        x, y = rng.randint(0, 320 - width), rng.randint(0, 180 - height)
        scale = rng.choice(["null", "scale=trunc(iw*0.4)*2:-2,setsar=1"])
        x, y = (x, y) if scale == "null" else (x & ~1, y & ~1)
        crops.append(f"crop={width}:{height}:{x}:{y}" + ":exact=1" * ((x | y) & 1))
        encodes.append(encode(source, f"{crops[-1]},{scale}", rng.choice([3, 8, 31])))
    results = scoring.report(source, *encodes, status=None).encodes
    scored = [n for n, result in enumerate(results) if result["status"] == "scored"]
    assert [results[n]["filter"] + results[n]["source_filter"] for n in scored] == [
        crops[n] for n in scored
    ]
    assert len(scored) >= 12
