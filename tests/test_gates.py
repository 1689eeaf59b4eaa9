"""The gate option and its spellings, video that is missing, and frames that say nothing."""

import re
import statistics

import clips
import harness
import pytest
from clips import encode, pair, reference, score
from harness import CPU

STATISTICS = ("min", "max", "mean", "harmonic_mean", "p1", "p5", "p50", "worst_second")


def gated(gate, dist=None, ref=None, options=""):
    dist, ref = (dist, ref) if dist else pair(60)
    quoted = gate.replace(",", r"\,")
    return score(CPU, dist, ref, f"gate={quoted}:{options}", check=False)


def assert_passes(run):
    assert not run.result.returncode, run.said


def test_each_statistic_is_judged_as_it_is_logged():
    pooled = score(CPU, *pair(60)).log["pooled_metrics"]["psnr_cb"]
    assert len({pooled[name] for name in STATISTICS}) > 5

    def conditions(symbol, shift=0.0):
        return [f"psnr_cb.{name}{symbol}{pooled[name] + shift:.9f}" for name in STATISTICS]

    met = conditions(">=") + conditions("<=") + conditions(">", -1e-9) + conditions("<", 1e-9)
    assert_passes(gated("|".join(met)))
    missed = conditions(">=", 1e-9) + conditions("<=", -1e-9) + conditions(">") + conditions("<")
    gated("|".join([met[0], *missed]), options="log_fmt=csv").assert_refused(*missed)


@pytest.mark.parametrize("retime", ["null", "setpts=N/50/TB"])
def test_worst_second_is_a_second_that_starts_anywhere(retime):
    spoilt = f"drawbox=w=9:t=fill:enable='between(n,33,46)',{retime}"
    run = score(CPU, *pair(90), dist_filters=spoilt, ref_filters=retime)
    length = 25 if retime == "null" else 50
    worst = min(statistics.mean(run.scores[n : n + length]) for n in range(91 - length))
    assert run.log["pooled_metrics"]["psnr_y"]["worst_second"] == pytest.approx(worst, abs=1e-9)


def test_the_worst_second_of_banding_is_the_highest():
    clip = "color=s=224x224:r=2:d=2,geq=lum='if(gte(N,2),40+X/16,40)':cb=128:cr=128"
    run = gated("cambi.worst_second<=0.01", clip, clip, "metrics=cambi")
    run.assert_refused("is above")
    pooled = run.log["pooled_metrics"]["cambi"]
    assert pooled["worst_second"] == pooled["max"] > pooled["mean"]


@pytest.mark.parametrize(
    "spelling",
    [
        "gate=psnr_y>={}",
        "gate= psnr_y.mean >= {} dB | psnr_cb.p1 > 1",
        "gate=PSNR.Mean>={}db",
        "gate=lavfi.quality.psnr_y.mean>={}.0e0",
        "min_psnr={}dB",
        "min_psnr_y=+{}",
    ],
)
def test_spellings(spelling):
    floor = int(statistics.mean(score(CPU, *pair()).scores))
    score(CPU, *pair(), spelling.format(floor))
    score(CPU, *pair(), spelling.format(floor + 1), check=False).assert_refused("mean psnr_y")


def test_keys_go_by_their_log_names_too():
    options = "metrics=vif:vif_gain_limit=1.5"
    names = ["vif_scale0", "integer_vif_scale0_egl_1.5", "integer_vif_scale0_egl_1.5.p5"]
    assert_passes(gated("|".join(f"{name}>0.1" for name in names), options=options))
    missed = [f"{name}>2" for name in names]
    gated("|".join(missed), options=options).assert_refused(*missed)


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ("", "not a condition"),
        ("psnr_y>1|", "not a condition"),
        ("psnr_y=>1", "not a condition"),
        ("psnr_y=1", "not a condition"),
        ("psnr_y>1,psnr_cb>1", "join conditions with |"),
        ("psnr_y>=", "not a number"),
        ("psnr_y>=nan", "not a number"),
        ("psnr_y>=26,5", "decimal point"),
        ("psnr_y>=26m", "without 'm'"),
        ("psnr_y>=26 psnr_cb", "without 'psnr_cb'"),
        ("psnr_y.median>=1", "p50"),
        ("vif.mean>=0", "metrics="),
    ],
)
def test_a_gate_that_cannot_be_read_is_refused_at_once(gate, words):
    run = gated(gate)
    run.assert_refused(words)
    assert not run.log_path.exists()


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("metrics=vif:min_vif=-3dB", "without 'dB'"),
        ("metrics=vif:min_vif=90%", "without '%'"),
        ("metrics=vif:vif_gain_limit=6dB", "without 'dB'"),
        (r"min_psnr=26\,5", "decimal point"),
        ("min_psnr=", "not a number"),
        ("offset=5f", "without 'f'"),
        ("offset=0.5", "whole number"),
        ("n_subsample=2B", "without 'B'"),
        ("n_subsample=0", "from 1"),
        ("ssim_scale=20d", "without 'd'"),
    ],
)
def test_numbers_are_taken_as_written_or_refused(option, words):
    score(CPU, *pair(), option, check=False).assert_refused(words)


def test_help_shows_the_default_metrics():
    text = harness.ffmpeg("-h", "filter=quality").stdout
    assert re.search(r"^ +metrics .*\(default psnr_hvs\+vif\+ms_ssim\)$", text, re.M)


def part(frames, before="null", suffix="mkv"):
    """Of 150 frames at 60 fps. The frames that are kept keep their times."""
    keep = f"{before},select='{frames}'"
    return encode(reference(150, 60), "-vf", keep, "-fps_mode", "passthrough", suffix=suffix)


@pytest.mark.parametrize(
    "missing",
    [
        ("lt(n,15)",),
        ("lt(n,146)",),
        ("not(between(n,60,63))",),
        ("mod(n+1,10)",),
        ("not(between(n,8,67))", "fps=30"),
        ("not(between(n,8,67))", "fps=30", "mp4"),
        ("not(between(n,1,20))", "fps=24"),
        ("lt(n,60)", "fps=30"),
    ],
    ids=str,
)
def test_missing_video_fails_a_gate(missing):
    dist, ref = part(*missing), reference(150, 60)
    gated("psnr>1", dist, ref).assert_refused("no distorted picture")
    score(CPU, dist, ref, "strict=1", check=False).assert_refused("strict")
    assert score(CPU, dist, ref).warnings


def test_missing_video_without_a_declared_rate():
    retime = {"dist_filters": "setpts=PTS-STARTPTS", "ref_filters": "setpts=PTS-STARTPTS"}
    ref = reference(150, 60)
    score(CPU, part("1", "fps=30"), ref, "min_psnr=1", **retime)
    run = score(
        CPU, part("not(between(n,1,60))", "fps=30"), ref, "min_psnr=1", check=False, **retime
    )
    run.assert_refused("no distorted picture")


def test_missing_start_fails_a_gate():
    ref = reference(150, 60)
    run = score(CPU, ref, ref, "sync=pts:min_psnr=1", dist_filters="trim=0.5", check=False)
    run.assert_refused("20.0 %", "30 frames")


@pytest.mark.parametrize(("length", "lost"), [(150, 3), (20, 2)])
def test_two_percent_or_two_frames_may_be_missing(length, lost):
    for more in (0, 1):
        cut = f"trim=end_frame={length - lost - more}"
        run = score(CPU, *pair(length), "min_psnr=1", dist_filters=cut, check=False)
        assert bool(run.result.returncode) == ("no distorted picture" in run.said) == bool(more)


def test_the_remedies_for_missing_video_work():
    ref, short, holed = reference(150, 60), part("lt(n,15)"), part("not(between(n,60,89))")
    gated("psnr>1", short, ref).assert_refused("shortest=1", "fps")
    assert_passes(gated("psnr>1", short, ref, "shortest=1"))
    assert (
        score(CPU, holed, ref, "min_psnr=1", dist_filters="fps=60").log["pairing"]["pairs"] == 150
    )
    gated("psnr>1", holed, ref, "shortest=1").assert_refused("no distorted picture")


def test_an_excerpt_is_not_missing_video():
    dist, ref = pair(60)
    score(CPU, dist, ref, "min_psnr=30:offset=20", dist_filters="trim=start_frame=20:end_frame=30")
    score(CPU, dist, ref, "min_psnr=30", args=["-t", 0.4])


@pytest.mark.parametrize(
    ("rate", "conversion"),
    [
        (60, ("-vf", "fps=30")),
        (60, ("-vf", f"fps={clips.NTSC}")),
        (60, ("-vf", "fps=2")),
        (60, ("-r", 24)),
        (30, ("-r", 25)),
        (30, ("-vf", "framestep=4")),
        (25, ("-vf", "fps=60")),
    ],
    ids=str,
)
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_an_intact_rate_conversion_is_whole(rate, conversion, suffix):
    ref = reference(150, rate)
    score(CPU, encode(ref, *conversion, suffix=suffix), ref, "strict=1:min_psnr=30")


def test_a_lossless_encode_passes():
    same = reference()
    run = gated(
        "psnr.mean>=60|psnr.worst_second>=60|psnr_hvs.p1>=80", same, same, "metrics=psnr+psnr_hvs"
    )
    assert_passes(run)
    assert run.log["summary_metrics"] == {}


def test_a_few_identical_frames_lift_no_mean():
    ref = reference(60)
    run = score(
        CPU, ref, ref, "min_psnr=30", dist_filters="drawbox=enable='gte(n,25)'", check=False
    )
    run.assert_refused("below min_psnr_y")
    assert run.scores[:25] == [60] * 25
    mean = statistics.mean(run.scores[25:])
    assert harness.parse_summary(run.result.stderr)["psnr_y"] == pytest.approx(mean, abs=1e-6)
    assert run.log["summary_metrics"]["psnr_y"]["mean"] == pytest.approx(mean, abs=1e-9)
    assert run.log["summary_metrics"]["psnr_y"]["left_out"] == 25
    assert run.log["pooled_metrics"]["psnr_y"]["mean"] == pytest.approx(statistics.mean(run.scores))


def with_black(start, spoilt, options, **kwargs):
    """One second of black within two of pictures. As in real encodes, its level is a bit off."""
    clip = "testsrc2=s=176x176:r=10:d=3"
    black = f"drawbox=t=fill:enable='between(n,{start},{start + 9})'"
    dist = f"{clip},avgblur=2,{black},lutyuv=y=max(val\\,17),{spoilt}"
    return score(CPU, dist, f"{clip},{black}", options, **kwargs)


@pytest.mark.parametrize(("start", "sync"), [(0, "start"), (10, "index"), (20, "pts")])
def test_a_second_of_black_lifts_nothing(start, sync):
    options = f"metrics=psnr_hvs+vif+ms_ssim+ssim+psnr:sync={sync}"
    run = with_black(start, "null", options)
    rest = with_black(start, "null", f"{options}:enable='not(between(n,{start},{start + 9}))'")
    assert run.log["blank_frames"] == 10
    assert len(run.log["summary_metrics"]) == len(rest.log["pooled_metrics"]) == 16
    for name, expected in rest.log["pooled_metrics"].items():
        summary = run.log["summary_metrics"][name]
        assert [summary[s] for s in STATISTICS] == [expected[s] for s in STATISTICS], name
    means = harness.parse_summary(rest.result.stderr)
    assert harness.parse_summary(run.result.stderr) == {**means, "frames": 30}

    lifted = run.log["pooled_metrics"]["psnr_y"]["mean"]
    assert lifted == pytest.approx(statistics.mean(run.scores))
    assert lifted > means["psnr_y"] + 5
    gate = f"min_psnr={means['psnr_y'] + 0.01}"
    with_black(start, "null", gate, check=False).assert_refused("below min_psnr_y")


def test_damage_to_black_frames_counts():
    flash = "drawbox=c=white:t=fill:enable='eq(n,4)'"
    with_black(0, "null", "gate=psnr.min>15")
    with_black(0, flash, "gate=psnr.min>15", check=False).assert_refused("min psnr_y")
