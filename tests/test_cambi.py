"""CAMBI against libvmaf's values, and what it is told of a scaled encode."""

import csv
import json
import re

import pytest
import score_checks
import vmaf_checks
from harness import CPU

TOLERANCE = {"cambi": 1e-6}


def rings(size, depth, *, distorted=True):
    """Bands that get narrower towards the lower right. Distorted ones are coarser and dotted."""
    level = f"floor((60+mod(floor((3*Y*Y+2*X*X+X*Y)/(4*W)),560))/{2 ** (10 - depth)})"
    if distorted:
        level = f"st(0,{level});ld(0)-mod(ld(0),{depth - 7})+not(mod(5*Y+3*X+X*Y,37))"
    pix_fmt = "yuv420p" if depth == 8 else f"yuv420p{depth}"
    return f"nullsrc=s={size}:r=1:d=1,format={pix_fmt},geq=lum='{level}':cb=128:cr=128"


def logged(backend, folder, dist, ref, *features):
    """The first frame's scores in a log, with an instance of CAMBI for each list of options."""
    entries = "|".join(f"name=cambi:{options}".rstrip(":") for options in features)
    feature = entries.replace(":", "\\:")
    backend.compare(dist, ref, f"metrics=psnr:feature='{feature}':log_path=log.json", cwd=folder)
    scores = json.loads((folder / "log.json").read_text())["frames"][0]["metrics"]
    return {key: value for key, value in scores.items() if key.startswith("cambi")}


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


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
@pytest.mark.parametrize(("n", "size", "depth"), [(0, "641x363", 8), (1, "1921x1081", 10)])
def test_options_and_log_names(backend, tmp_path, n, size, depth):
    features = [
        "full_ref=true",
        "cambi_eotf=pq",
        "eotf=pq",
        "enc_width=427:enc_height=241:enc_bitdepth=8",
        "cambi_high_res_speedup=1080:cambi_vis_lum_threshold=0.06:cambi_max_val=17",
        "cambi_max_val=6",
    ]
    # libvmaf 3.2.0's
    expected = {
        "cambi": (17.283689719, 6.014216744),
        "cambi_source": (19.994969969, 1.640043157),
        "cambi_full_reference": (0, 6.014216744 - 1.640043157),
        "cambi_ceot_pq": (17.283689719, 6.217785881),
        "cambi_eotf_pq": (17.283689719, 6.217785881),
        "cambi_encbd_8_ench_241_encw_427": (9.850571281, 0.956865082),
        "cambi_hrs_1080_cmxv_17_vlt_0.06": (16.869378491, 5.723188968),
        "cambi_cmxv_6": (6, 6),
    }
    pair = rings(size, depth), rings(size, depth, distorted=False)
    assert logged(backend, tmp_path, *pair, *features) == {
        key: pytest.approx(values[n], abs=1e-6) for key, values in expected.items()
    }


def test_a_scaled_encode_is_seen_in_ten_bits_with_its_own_size_and_depth(tmp_path):
    encode = rings("214x120", 8)
    told = "enc_width=214:enc_height=120:enc_bitdepth=8"
    others = ["enc_width=320:enc_height=180", "enc_bitdepth=10"]
    default, *wrong = logged(CPU, tmp_path, encode, rings("320x180", 8), "", *others).values()
    # A deep reference leaves no choice of depth.
    assert [*logged(CPU, tmp_path, encode, rings("320x180", 10), told).values()] == [default]
    assert default not in wrong


def test_v1_sees_a_scaled_encode_in_ten_bits_and_v0_does_not():
    vmaf_checks.require_builtin_models()
    encode, source = score_checks.wave_pair("480x360")
    encode += ",scale=320:240"
    old, new = "version=vmaf_v0.6.1\\:name=old", "version=vmaf_v1.0.16_3d0h\\:name=new"
    (alone,) = CPU.scores(encode, source, f"model='{old}'")
    (both,) = CPU.scores(encode, source, f"model='{old}|{new}'")
    (deep,) = CPU.scores(encode, f"{source},scale,format=yuv420p10", f"model='{old}|{new}'")
    assert both["old"] == alone["old"] != deep["old"]
    assert both["new"] == deep["new"]


def test_full_ref_adds_to_the_metric_and_names_stay_distinct(tmp_path):
    pair = rings("216x64", 8), rings("216x64", 8, distorted=False)
    scores = logged(CPU, tmp_path, *pair, "", "full_ref=true")
    assert [*scores] == ["cambi", "cambi_source", "cambi_full_reference"]
    with pytest.raises(AssertionError, match="would be reported as 'cambi_source'"):
        logged(CPU, tmp_path, *pair, "full_ref=true", "full_ref=true:cambi_eotf=pq")


@pytest.mark.parametrize("size", ["7680x2", "7680x270"])
def test_too_large_a_window_names_the_remedy(size):
    wide = f"color=gray:s={size}:r=1:d=1,format=yuv420p"
    result = CPU.compare(wide, wide, "metrics=cambi", check=False)
    assert result.returncode
    (remedy,) = re.findall(r"feature='.*'", result.stderr)
    (scores,) = CPU.scores(wide, wide, f"metrics=cambi:{remedy}")
    assert "cambi" in scores


def test_a_deeper_reference_changes_nothing():
    scores = CPU.scores(rings("641x363", 8), rings("641x363", 12), "metrics=cambi")
    assert scores == [{"cambi": pytest.approx(17.283689719, abs=1e-6)}]


def test_other_metrics_keep_their_depth():
    pair = rings("214x120", 8), rings("320x180", 8, distorted=False)
    (alone,) = CPU.scores(*pair, "metrics=psnr+vif")
    (together,) = CPU.scores(*pair, "metrics=psnr+vif+cambi")
    assert together.pop("cambi") > 1
    assert together == alone


def test_two_working_sizes_in_one_run(backend, tmp_path):
    pair = rings("640x128", 8), rings("640x128", 8, distorted=False)
    sizes = ["enc_width=200:enc_height=40", "enc_width=600:enc_height=120"]
    alone = logged(CPU, tmp_path, *pair, sizes[0]) | logged(CPU, tmp_path, *pair, sizes[1])
    assert logged(backend, tmp_path, *pair, *sizes) == alone


def test_thin_pictures(gpu_backend):
    # The last four have windows of 17, 33, 51 and 69, for which the kernel adds up differently.
    sizes = ["216x2", "2x216", "1560x20", "3040x20", "4700x6", "6400x6"]
    pictures = [rings(size, 8) for size in sizes]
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
