"""Tags, formats and sizes: what is compared as it is, what is adapted and what is refused."""

import re

import clips
import harness
import pytest
from clips import convert, in_step, pair, reference, score


def tagged(backend, dist_tags, ref_tags, options="", **kwargs):
    dist_filters, ref_filters = f"setparams={dist_tags}", f"setparams={ref_tags}"
    return score(
        backend, *pair(), options, dist_filters=dist_filters, ref_filters=ref_filters, **kwargs
    )


@pytest.mark.parametrize(
    ("dist_tags", "ref_tags"),
    [
        ("colorspace=bt709:range=tv:color_trc=bt709", "range=unknown"),
        ("range=unknown", "colorspace=bt2020nc:color_trc=smpte2084"),
        ("colorspace=bt470bg", "colorspace=smpte170m"),
        ("colorspace=gbr", "colorspace=bt709"),
        ("color_trc=bt709", "color_trc=smpte170m"),
        ("color_trc=iec61966-2-1", "color_trc=bt2020-10"),
        ("chroma_location=center", "chroma_location=left"),
    ],
)
def test_compatible_tags(backend, dist_tags, ref_tags):
    run = tagged(backend, dist_tags, ref_tags)
    assert run.log["frames"] == score(harness.CPU, *pair()).log["frames"]
    assert run.warnings == []


def test_tagged_file_against_untagged_file(backend):
    tags = "setparams=colorspace=bt709:range=tv"
    run = score(backend, convert(reference(), "mkv", "-vf", tags, "-c:v", "ffv1"), reference())
    assert {value for frame in run.log["frames"] for value in frame["metrics"].values()} == {60}


@pytest.mark.parametrize(
    ("dist_tags", "ref_tags", "names"),
    [
        ("range=pc", "range=tv", ["full", "limited"]),
        ("range=unknown", "range=pc", ["full", "untagged"]),
        ("colorspace=smpte170m", "colorspace=bt709", ["smpte170m", "bt709"]),
        ("color_trc=smpte2084", "color_trc=arib-std-b67", ["PQ", "HLG"]),
        ("color_trc=bt709", "color_trc=smpte2084", ["bt709", "smpte2084"]),
    ],
)
def test_conflicting_tags(backend, dist_tags, ref_tags, names):
    refused = tagged(backend, dist_tags, ref_tags, check=False)
    refused.assert_refused(*names, "ignore_tags")
    assert not refused.log_path.exists()

    run = tagged(backend, dist_tags, ref_tags, "ignore_tags=1")
    run.assert_pairs(pair()[0], in_step(range(20)))


@pytest.mark.parametrize(
    "turn",
    [
        f"-display_rotation {angle}{flip}"
        for angle in (90, 180, 270)
        for flip in ("", " -display_hflip")
    ]
    + ["-display_hflip"],
)
def test_rotated_source(backend, turn):
    """ffmpeg does not turn hardware frames upright, and neither these."""
    phone = clips.new_path("mp4")
    harness.ffmpeg(*turn.split(), "-i", pair(2)[0], "-c", "copy", phone)
    upright, as_stored = convert(phone, "y4m"), ["-noautorotate", "-i", phone]

    refused = score(backend, upright, as_stored, check=False)
    refused.assert_refused("upright", "rotated by", "ignore_tags")
    (remedy,) = re.findall(r"or add (\S+)", refused.said)
    assert score(harness.CPU, upright, as_stored, ref_filters=remedy).scores == [60, 60]
    assert score(backend, upright, ["-i", phone]).scores == [60, 60]


def test_both_inputs_rotated_alike(backend):
    phone = ["-display_rotation", 90, "-noautorotate", "-i", reference(2)]
    assert score(backend, phone, phone).scores == [60, 60]


def test_rotated_source_that_ffmpeg_must_convert_to_turn():
    phone = ["-display_rotation", 90, "-i", convert(reference(2), "mov", "-c:v", "prores_ks")]
    assert score(harness.CPU, phone, phone).scores == [72, 72]


def test_frames_in_the_wrong_memory(gpu_backend):
    def run(graph, args=()):
        inputs = [*args, "-i", reference(2), "-i", reference(2), "-loglevel", "level+info"]
        command = [*inputs, "-lavfi", f"{graph}=psnr", "-f", "null", "-"]
        return clips.Run(harness.ffmpeg(*command, env=gpu_backend.env, check=False), None)

    graph = "[0]format=nv12,hwupload,{}[d];[d][1]quality"
    refused = run(graph.format("null"), gpu_backend.device_args)
    refused.assert_refused(gpu_backend.device)
    (download,) = re.findall(r"add (hwdownload\S*)\.", refused.said)
    assert "psnr_y:60.0" in run(graph.format(download), gpu_backend.device_args).said


def test_output_format_does_not_change_the_scores():
    dist, ref = pair()
    run = score(harness.CPU, dist, ref, args=["-pix_fmt", "gray", "-color_range", "pc"])
    run.assert_pairs(dist, in_step(range(20)))

    graph = "[q]format=gray;[0][1]quality=psnr[q]"
    args = ["-i", dist, "-i", ref, "-loglevel", "level+info", "-lavfi", graph, "-f", "null", "-"]
    clips.Run(harness.ffmpeg(*args, check=False), None).assert_refused("converted to gray")
    args[args.index(graph)] = graph.replace("format=", "scale,format=")
    assert harness.parse_summary(harness.ffmpeg(*args).stderr.replace("[info] ", "")) == (
        harness.parse_summary(run.result.stderr.replace("[info] ", ""))
    )


def test_reference_too_small_for_a_metric(backend):
    small = "testsrc2=s=256x144:d=0.04"
    run = score(backend, small, small, "metrics=psnr_hvs+vif+ms_ssim", check=False)
    run.assert_refused("ms_ssim", "176x176", "256x144", "metrics=")
    assert score(backend, small, small, "metrics=psnr_hvs+vif").log["complete"]


def test_size_limit():
    assert score(harness.CPU, *["color=s=16384x2:d=0.04"] * 2).scores == [60]
    score(harness.CPU, *["color=s=16386x2:d=0.04"] * 2, check=False).assert_refused("16384")


def test_distorted_input_smaller(backend):
    run = score(backend, *pair(), "scaler=lanczos", dist_filters="scale=32:24")
    assert run.log["scaler"] == "lanczos"
    assert "from 32x24 to 64x48 with lanczos" in run.said
    assert min(run.scores) > 35
    assert run.warnings == []


def test_mixed_depth_and_subsampling(backend):
    deep = "scale=flags=neighbor,format=yuv422p10,lutyuv=y='bitand(val,1020)+1'"
    run = score(backend, reference(2), reference(2), ref_filters=deep)
    assert run.scores == pytest.approx([60.197512674] * 2)  # an error of 1 in 1023
    assert "yuv420p against yuv422p10le at 10 bits" in run.said


def test_gray_against_colour():
    dist, ref = pair()
    luma = {"ref_filters": "extractplanes=y"}
    run = score(harness.CPU, dist, ref, **luma)
    run.assert_pairs(dist, in_step(range(20)))
    assert list(run.log["pooled_metrics"]) == ["psnr_y"]
    assert "only luma" in run.warnings[0]
    score(harness.CPU, dist, ref, "min_psnr_cb=1", check=False, **luma).assert_refused("no chroma")


def test_negative_strides():
    dist, ref = pair()
    run = score(harness.CPU, dist, convert(ref, "y4m", "-vf", "vflip"), ref_filters="vflip")
    run.assert_pairs(dist, in_step(range(20)))


def test_crop_fields(backend):
    """On hardware frames crop only sets the fields."""
    dist, ref = pair()
    log = clips.new_path("json")
    framed = f"pad=90:70:6:10:red,{backend.upload},crop=64:48:6:10"
    graph = f"[0]{framed}[d];[1]{backend.upload}[r];[d][r]{backend.filter}=psnr:log_path={log}"
    result = backend.ffmpeg(
        "-i", dist, "-i", ref, "-lavfi", f"{graph},metadata=print:file=-", "-f", "null", "-"
    )
    clips.Run(result, log).assert_pairs(dist, in_step(range(20)))


@pytest.mark.parametrize("backend", ["cuda", "cuda-emulated"], indirect=True)
def test_two_cuda_contexts(backend):
    dist, ref = pair()
    log = clips.new_path("json")
    graph = f"[0]hwupload_cuda[d];[1]hwupload_cuda[r];[d][r]quality_cuda=psnr:log_path={log}"
    result = backend.ffmpeg(
        "-i", dist, "-i", ref, "-lavfi", f"{graph},metadata=print:file=-", "-f", "null", "-"
    )
    clips.Run(result, log).assert_pairs(dist, in_step(range(20)))
