"""Which streams are compared, and streams that change on the way."""

import functools
import re

import clips
import harness
import pytest
from clips import convert, pair, reference, score

NULL = ["-f", "null", "-"]
CHANGES = {
    "size": "scale=32:24",
    "format": "format=yuv422p",
    "tags": "setparams=colorspace=bt709",
}


def joined(suffix, *parts):
    whole = clips.new_path(suffix)
    whole.write_bytes(b"".join(part.read_bytes() for part in parts))
    return whole


@functools.cache
def changing(change, after=10):
    """A stream of 20 frames that changes on the way, and its two parts."""
    codec = ["-c:v", "mpeg2video", "-flags", "+low_delay", "-f", "rawvideo"]
    first = convert(reference(), "m2v", "-frames:v", after, *codec)
    rest = f"trim=start_frame={after},setpts=PTS-{after},{change}"
    second = convert(reference(), "m2v", "-vf", rest, *codec)
    return joined("m2v", first, second), first, second


@functools.cache
def scores_of_the_parts(change, after=10):
    _, first, second = changing(change, after)
    scores = score(harness.CPU, first, reference()).scores
    scores += score(harness.CPU, second, reference(), f"offset={after}").scores
    assert len(scores) == 20
    return scores


def run(inputs, *graphs, output=NULL):
    """In the graphs, {q} is the filter."""
    log = clips.new_path("json")
    args = [word for source in inputs for word in harness.input_args(source)]
    for graph in graphs:
        args += ["-lavfi", graph.format(q=f"quality=psnr:log_path={log}")]
    return clips.Run(harness.ffmpeg("-v", "level+info", *args, *output, check=False), log)


def scores(*args, **kwargs):
    done = run(*args, **kwargs)
    assert done.result.returncode == 0, done.result.stderr
    return done.scores


@pytest.mark.parametrize("change", CHANGES)
def test_change_is_scored(change):
    whole, _, _ = changing(CHANGES[change])
    for source in (whole, ["-reinit_filter", 0, "-i", whole], ["-t", 9, "-i", whole]):
        done = score(harness.CPU, source, reference(), "strict=1")
        assert done.scores == scores_of_the_parts(CHANGES[change])


@pytest.mark.parametrize("change", CHANGES)
def test_the_output_keeps_its_size_and_format(change):
    whole, _, _ = changing(CHANGES[change])
    out = clips.new_path("yuv")
    scores([whole, reference()], "[0][1]{q}", output=["-fps_mode", "passthrough", out])
    written, usual = clips.decoded(convert(whole, "y4m")), out.read_bytes()
    assert len(usual) == len(b"".join(written))
    assert clips.psnr_y(written[-1], usual[-len(written[-1]) :]) > 45


def test_the_reference_changes_too():
    whole, _, _ = changing(CHANGES["size"])
    assert scores([whole, whole], "[0][1]{q}") == [60] * 20


def test_change_while_the_other_input_is_awaited():
    whole, _, _ = changing(CHANGES["size"], 1)
    late = "[1]trim=start_frame=200,setpts=PTS-200[r]"
    padded = convert(reference(), "y4m", "-vf", "tpad=start=200")
    assert scores([whole, padded], late, "[0][r]{q}") == scores_of_the_parts(CHANGES["size"], 1)


@pytest.mark.parametrize("graphs", [["[0][1]{q},null,lut"], ["[0][1]{q}[s]", "[s]lut"]])
@pytest.mark.parametrize("change", CHANGES)
def test_later_filters_cope(change, graphs):
    inputs = [changing(CHANGES[change])[0], reference()]
    assert scores(inputs, *graphs) == scores_of_the_parts(CHANGES[change])


def test_an_earlier_filter_that_cannot_follow():
    inputs = [changing(CHANGES["size"])[0], reference()]
    refused = run(inputs, "[0]lut[d];[d][1]{q}")
    refused.assert_refused("the lut filter", "Put scale before it", "-filter_complex of its own")
    assert "Quality" not in refused.said
    assert not refused.log_path.exists() or not refused.log["complete"]

    expected = scores_of_the_parts(CHANGES["size"])
    assert scores(inputs, "[0]scale,lut[d];[d][1]{q}") == pytest.approx(expected, abs=0.3)
    assert scores(inputs, "[0]lut[d]", "[d][1]{q}") == expected


def test_change_before_an_upload(gpu_backend):
    whole, _, _ = changing(CHANGES["size"])
    score(gpu_backend, whole, reference(), check=False).assert_refused("hwupload", "Put scale")
    remedy = {"dist_filters": "scale"}
    expected = score(harness.CPU, whole, reference(), **remedy).scores
    assert score(gpu_backend, whole, reference(), **remedy).scores == expected


@pytest.mark.parametrize("change", ["null", CHANGES["size"]], ids=["pool", "size"])
def test_device_frames_change(gpu_backend, change):
    """The first graph is rebuilt, and so makes a new pool as a decoder does at a new SPS."""
    whole, _, _ = changing(f"{change},{CHANGES['tags']}")
    log = clips.new_path("json")
    gpu_backend.ffmpeg(
        *["-i", whole, "-i", reference(), "-lavfi", "[0]hwupload[d]", "-lavfi"],
        f"[1]hwupload[r];[d][r]{gpu_backend.filter}=psnr:log_path={log}"
        + ",hwdownload,format=yuv420p" * (change == "null"),
        *NULL,
    )
    assert clips.Run(None, log).scores == scores_of_the_parts(f"{change},{CHANGES['tags']}")


def test_change_of_a_rotated_input():
    whole, _, _ = changing(CHANGES["size"])
    inputs = [["-display_rotation", 90, "-i", whole]] * 2
    run(inputs, "[0][1]{q}").assert_refused("-filter_complex of its own, with the null filter")
    assert scores(inputs, "[0]null[d]", "[1]null[r]", "[d][r]{q}") == [60] * 20


def test_change_in_video_that_is_not_scored():
    whole, _, _ = changing(CHANGES["size"])
    done = run([*pair(), whole], "[0][1]{q},nullsink;[2]negate", output=["-f", "framecrc", "-"])
    assert done.scores == score(harness.CPU, *pair()).scores
    assert re.findall(r"^0,.* (\d+), 0x", done.result.stdout, re.M) == ["4608"] * 20


def test_change_in_the_audio():
    def tone(channels, rate):
        path = clips.new_path("ts")
        sound = ["-ac", channels, "-ar", rate, "-output_ts_offset", 0.24 * len(parts)]
        harness.ffmpeg(*harness.lavfi("sine=d=0.24"), *sound, "-c:a", "mp2", path)
        return path

    parts = []
    for layout in ((1, 48000), (2, 48000), (2, 32000), (1, 48000)):
        parts.append(tone(*layout))
    inputs, sizes = [*pair(), joined("ts", *parts)], []
    for graph in ("[0][1]{q},nullsink;[2]aresample", "[2]aresample"):
        done = run(inputs, graph, output=["-f", "framecrc", "-"])
        assert done.result.returncode == 0
        sizes.append(sum(map(int, re.findall(r"^0,.* (\d+), 0x", done.result.stdout, re.M))))
        if "{q}" in graph:
            assert done.scores == score(harness.CPU, *pair()).scores
    assert sizes[0] == pytest.approx(sizes[1], abs=200)


@pytest.mark.parametrize(
    ("frames", "options", "args"),
    [(8, "shortest=1", []), (20, "", ["-t", 0.32]), (20, "", ["-frames:v", 8])],
    ids=["shortest", "duration", "frames"],
)
def test_change_past_the_end_does_no_harm(frames, options, args):
    """The distorted input comes slowly, so that the reference is decoded beyond the change."""
    whole, first, _ = changing(CHANGES["size"])
    slow = ["-readrate", 2, "-readrate_initial_burst", 0.001, "-i", reference(frames)]
    done = score(harness.CPU, slow, whole, f"sync=index:{options}", args=args, ref_filters="lut")
    assert done.log["complete"]
    assert done.scores == score(harness.CPU, reference(8), first).scores


def test_tags_come_to_conflict_in_mid_stream():
    whole, _, _ = changing("setparams=color_trc=smpte2084")
    done = score(
        harness.CPU, whole, reference(), ref_filters="setparams=color_trc=bt709", check=False
    )
    done.assert_refused("smpte2084", "bt709")
    assert not done.log["complete"]


def with_second_stream(path, cover):
    second = ["-c:v:1", "mjpeg", "-disposition:v:1", "attached_pic"] if cover else []
    extra = reference(1) if cover else path
    return convert(path, "mp4", "-i", extra, "-map", 0, "-map", 1, "-c", "copy", *second)


@pytest.mark.parametrize("cover", [False, True], ids=["track", "cover"])
@pytest.mark.parametrize("graph", ["{q}", "[0:v]null[d];[d]{q}"])
def test_unlabelled_pads_take_a_file_each(graph, cover):
    dist, ref = pair()
    assert scores([with_second_stream(dist, cover), ref], graph) == scores([dist, ref], "[0][1]{q}")


def test_unlabelled_pads_and_one_file():
    dist, _ = pair()
    assert scores([with_second_stream(dist, False)], "{q}") == [60] * 20
    for inputs in ([with_second_stream(dist, True)], [with_second_stream(dist, False), "sine=d=1"]):
        assert "Cannot find an unused video" in run(inputs, "{q}").result.stderr


def test_other_filters_pads_are_bound_as_ever():
    dist, ref = pair()
    assert "PSNR y:inf" in run([with_second_stream(dist, False), ref], "psnr").result.stderr
