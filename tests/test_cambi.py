"""CAMBI against libvmaf's values, and what it is told of a scaled encode."""

import csv

import pytest
import score_checks
from harness import CPU

TOLERANCE = {"cambi": 1e-6}


def rings(size, depth, *, distorted=True):
    """Bands that get narrower towards the lower right. The distorted ones are coarser and dotted."""
    level = f"floor((60+mod(floor((3*Y*Y+2*X*X+X*Y)/(4*W)),560))/{2 ** (10 - depth)})"
    if distorted:
        level = f"st(0,{level});ld(0)-mod(ld(0),{depth - 7})+not(mod(5*Y+3*X+X*Y,37))"
    pix_fmt = "yuv420p" if depth == 8 else f"yuv420p{depth}"
    return f"nullsrc=s={size}:r=1:d=1,format={pix_fmt},geq=lum='{level}':cb=128:cr=128"


def column(clip, name):
    path = score_checks.clip_files(clip)[0].with_name(f"{clip}.v1.csv")
    with path.open(newline="") as file:
        return [float(row[name]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize("clip", ["banding", "sparks"])
def test_clips(backend, clip):
    scores = backend.scores(*score_checks.clip_files(clip), "metrics=cambi")
    score_checks.compare(scores, [{"cambi": value} for value in column(clip, "cambi")], TOLERANCE)


def test_known_value(backend):
    scores = backend.scores(rings("641x363", 8), rings("641x363", 8), "metrics=cambi")
    assert scores == [{"cambi": pytest.approx(17.283689719, abs=1e-6)}]


def test_a_deeper_reference_changes_nothing():
    scores = CPU.scores(rings("641x363", 8), rings("641x363", 12), "metrics=cambi")
    assert scores == [{"cambi": pytest.approx(17.283689719, abs=1e-6)}]


def test_other_metrics_keep_their_depth():
    pair = rings("214x120", 8), rings("320x180", 8, distorted=False)
    (alone,) = CPU.scores(*pair, "metrics=psnr+vif")
    (together,) = CPU.scores(*pair, "metrics=psnr+vif+cambi")
    assert together.pop("cambi") > 1
    assert together == alone


def test_thin_pictures(gpu_backend):
    pictures = [rings(size, 8) for size in ("216x2", "2x216", "6400x6")]
    cases = [(picture, picture, "metrics=cambi") for picture in pictures]
    expected = score_checks.score_single_frames(CPU, cases)
    score_checks.require_equal(score_checks.score_single_frames(gpu_backend, cases), expected)


def test_a_flat_picture_has_no_banding():
    flat = "nullsrc=s=216x216:r=1:d=1,format=gray,geq=40"
    assert CPU.scores(flat, flat, "metrics=cambi") == [{"cambi": 0}]


def test_small_pictures_are_refused():
    result = CPU.compare(rings("215x215", 8), rings("215x215", 8), "metrics=cambi", check=False)
    assert result.returncode
    assert "cambi needs pictures with a side of at least 216" in result.stderr
