"""What quality-score does by itself in time, fields and colours. Crops have their own file."""

import clips
import harness
import pytest
import scoring
import test_fields
from clips import convert


def moving(frames=100, rate=25):
    path = clips.new_path("y4m")
    graph = f"testsrc2=s=64x48:r={rate},noise=c0s=90:c0f=t,gblur=2"
    harness.ffmpeg(*harness.lavfi(graph), "-frames:v", frames, path)
    return path


def without_start(path, frames):
    return convert(path, "y4m", "-vf", f"trim=start_frame={frames},setpts=PTS-STARTPTS")


@pytest.mark.parametrize("offset", [40, -40, 290])
def test_an_offset_is_found(offset):
    """At 5 frames a second, 290 are nearly a minute."""
    whole = moving(abs(offset) + 60, 5)
    late = without_start(whole, abs(offset))
    encode, source = (clips.encode(late), whole) if offset > 0 else (clips.encode(whole), late)
    found, given = (
        scoring.report(source, encode),
        scoring.report(source, encode, "--offset", offset),
    )
    assert (found.only["offset"], found.only["frames"]) == (offset, 60)
    assert f"--offset {offset}" in found.stderr
    assert (given.only["scores"], given.only["adjustments"]) == (found.only["scores"], [])


def test_an_offset_that_was_found_excuses_nothing():
    source = moving()
    args = [clips.encode(without_start(source, 40)), "--gate", "psnr_y.mean>=1"]
    assert "give --offset" in scoring.report(source, *args, status=3).only["error"]
    scoring.report(source, *args, "--offset", 40)


def test_an_offset_that_was_given_is_not_replaced():
    source = moving()
    encode = clips.encode(without_start(source, 40))
    assert "offset=40" in scoring.report(source, encode, "--offset", 0, status=1).only["error"]


@pytest.mark.parametrize("cut_from", ["encode", "source"])
def test_a_scene_that_was_cut_out_is_no_offset(cut_from):
    whole = moving(160)
    cut = convert(whole, "y4m", "-vf", "select='not(between(n,30,69))',setpts=N/25/TB")
    shown, source = (cut, whole) if cut_from == "encode" else (whole, cut)
    result = scoring.report(source, clips.encode(shown), status=1).only
    assert "cut out" in result["error"]
    assert (result["adjustments"], result["offset"]) == ([], 0)


def test_a_wrong_frame_rate():
    source = moving(150, 60)
    encode = clips.encode(source, "-vf", "setpts=N/25/TB", "-r", 25)
    result = scoring.report(source, encode).only
    in_order = scoring.report(source, encode, "--encode-option", "sync=index").only
    assert (result["frames"], result["scores"]) == (150, in_order["scores"])


@pytest.mark.parametrize(
    ("original", "made", "chain"),
    [
        (test_fields.interlaced, "yadif", "yadif"),
        (test_fields.interlaced, "bwdif=0", "bwdif=0"),
        (test_fields.interlaced, "yadif=1", "yadif=1"),
        (test_fields.interlaced, "yadif,crop=128:72", "yadif,crop=128:72:0:12"),
        (test_fields.telecined, "fieldmatch,decimate", "fieldmatch,decimate"),
    ],
)
def test_fields_are_treated_as_the_encoder_did(tmp_path, original, made, chain):
    source, log = original(), tmp_path / "ours.csv"
    encode = test_fields.encode(source, made, 2)
    result = scoring.report(source, encode, "--log", log).only
    assert result["source_filter"] == chain
    right = scoring.filter_log(encode, source, tmp_path / "right.csv", filters=("", made))
    assert log.read_text() == right
    scoring.report(source, encode, "--source-filter", "null", status=1)


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_rotation_tags(tmp_path, angle):
    flat, turned = clips.pair()[0], tmp_path / "turned.mp4"
    harness.ffmpeg("-display_rotation", -angle, "-i", flat, "-c", "copy", turned)
    upright = convert(turned, "y4m")
    for args in ([turned], [flat, "--rotate", angle]):
        result = scoring.report(upright, *args).only
        assert (result["scores"]["psnr_y"]["min"], result["adjustments"]) == (60, [])
        assert (result["width"], result["height"]) == ((64, 48) if angle == 180 else (48, 64))


def test_conflicting_ranges_are_for_the_user_to_settle():
    source = clips.reference()
    full = convert(source, "mkv", "-vf", "scale=out_range=pc", "-color_range", "pc", "-c:v", "ffv1")
    assert "--convert" in scoring.report(source, full, status=1).only["error"]
    converted = scoring.report(source, full, "--convert").only
    as_they_are = scoring.report(source, full, "--encode-option", "ignore_tags=1").only
    assert converted["scores"]["psnr_y"]["min"] > 50
    assert as_they_are["scores"]["psnr_y"]["max"] < 35


def test_each_encode_gets_its_own_adjustments():
    source = moving()
    encodes = [clips.encode(without_start(source, n)) for n in (0, 30, 45)]
    together = scoring.report(source, *encodes, "--jobs", 3).encodes
    assert [result["offset"] for result in together] == [0, 30, 45]
    for encode, result in zip(encodes, together, strict=True):
        assert result["scores"] == scoring.report(source, encode).only["scores"]
