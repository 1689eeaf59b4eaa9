"""Deinterlaced encodes and removed telecine are refused; encodes that kept the fields are not."""

import functools
import re
from pathlib import Path

import clips
import harness
import pytest
from clips import convert, score

CPU = harness.CPU
INTERLACE = "setparams=field_mode=tff,separatefields,select='eq(mod(n,4),0)+eq(mod(n,4),3)',weave"
PROGRESSIVE = "setparams=field_mode=prog"


@functools.cache
def source(rate: str, filters: str, black: int = 0) -> Path:
    path = clips.new_path("mkv")
    pan = f"testsrc2=s=256x96:r={rate},crop=128:96:'64+60*sin(n/7)':0,tpad=start={black}"
    graph = f"{pan},trim=end_frame={black + 40},{filters}"
    harness.ffmpeg(*harness.lavfi(graph), "-c:v", "ffv1", path)
    return path


def interlaced(black: int = 0) -> Path:
    return source("50", f"{INTERLACE},fps=25,setparams=field_mode=tff", black)


def telecined(flag: str = "tff") -> Path:
    return source("24000/1001", f"telecine,setparams=field_mode={flag}")


def encode(original: Path, filters: str, quantizer: int = 4, flags: str = "0") -> Path:
    return convert(
        original, "mp4", "-vf", filters, "-c:v", "mpeg4", "-q:v", quantizer, "-flags", flags
    )


def assert_remedy_works(backend, original, filters, remedy, then="null"):
    encoded = encode(original, f"{filters},{then}")
    refused = score(backend, encoded, original, check=False)
    refused.assert_refused(f"Add {remedy} to the reference", "ignore_tags=1")
    right = score(CPU, encoded, original, "sync=index", ref_filters=filters)
    assert score(CPU, encoded, original, ref_filters=remedy).scores == right.scores


def test_deinterlaced(backend):
    assert_remedy_works(backend, interlaced(), "yadif", "yadif")


def test_deinterlaced_to_the_field_rate():
    assert_remedy_works(CPU, interlaced(), "yadif=1", "yadif=1")


def test_deinterlaced_and_scaled():
    assert_remedy_works(CPU, interlaced(), "yadif", "yadif", then="scale=64:48")


def test_deinterlaced_after_a_long_black_leader():
    assert_remedy_works(CPU, interlaced(black=300), "yadif", "yadif")


@pytest.mark.parametrize("flag", ["tff", "prog"])
def test_telecine_removed(flag):
    assert_remedy_works(CPU, telecined(flag), "fieldmatch,decimate", "fieldmatch,decimate")


def test_interlaced_encode_of_a_progressive_source():
    original = source("50", "null")
    refused = score(CPU, interlaced(), original, check=False)
    (remedy,) = re.findall(r"Add (\S+) to the distorted input", refused.said)
    scores = score(CPU, interlaced(), original, dist_filters=remedy).scores
    assert sum(scores) / len(scores) > 28


def test_ignore_tags_scores_the_frames_as_they_are():
    run = score(CPU, encode(interlaced(), "yadif"), interlaced(), "ignore_tags=1")
    assert run.log["complete"]
    assert min(run.scores) < 20


@pytest.mark.parametrize("original", [interlaced, telecined])
@pytest.mark.parametrize("quantizer", [2, 31])
@pytest.mark.parametrize(
    ("filters", "flags"),
    [
        (PROGRESSIVE, "0"),
        ("null", "+ildct"),
        ("scale=64:48", "0"),
        ("scale=96:72:interl=1", "+ildct"),
    ],
)
def test_fields_kept(original, quantizer, filters, flags):
    encoded = encode(original(), filters, quantizer, flags)
    assert (
        score(CPU, encoded, original()).log == score(CPU, encoded, original(), "ignore_tags=1").log
    )


def test_fields_kept_on_a_device(gpu_backend):
    inputs = encode(interlaced(), PROGRESSIVE), interlaced()
    deep = "format=p010"
    run = score(gpu_backend, *inputs, ref_filters=deep)
    assert run.scores == score(CPU, *inputs, ref_filters=deep).scores


def test_progressive_pictures_flagged_as_interlaced():
    original = source("25", "setparams=field_mode=tff")
    assert len(score(CPU, encode(original, PROGRESSIVE, 20), original).scores) == 40
