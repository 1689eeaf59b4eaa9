"""Each distorted frame is scored against the frame that it was made from."""

import os
import re
import subprocess

import clips
import harness
import pytest
from clips import NTSC, convert, encode, in_step, pair, reference, score

HOARD_KILOBYTES = 500 * 640 * 360 * 3 // 2 // 1024


def frames_passed(run):
    return int(re.findall(r"frame= *(\d+)", run.result.stderr)[-1])


@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_container_rounds_timestamps(backend, container):
    dist, ref = pair(90, NTSC)
    run = score(backend, convert(dist, container, "-c", "copy"), ref, "strict=1")
    run.assert_pairs(dist, in_step(range(90)))
    assert run.warnings == []


def test_transport_stream(backend):
    dist = convert(reference(30, NTSC), "ts", "-c:v", "mpeg2video", "-bf", 2)
    run = score(backend, dist, reference(30, NTSC), "strict=1", args=["-copyts"])
    run.assert_pairs(dist, in_step(range(30)))
    (warning,) = run.warnings
    assert "starts were aligned" in warning


def test_video_starts_after_audio(backend):
    dist, ref = pair()
    late = clips.new_path("mkv")
    audio = harness.lavfi("sine=d=1")
    harness.ffmpeg(*audio, "-itsoffset", 0.2, "-i", dist, "-c:v", "copy", "-c:a", "pcm_s16le", late)
    run = score(backend, late, ref, "strict=1")
    run.assert_pairs(dist, in_step(range(20)))
    (warning,) = run.warnings
    assert "starts were aligned" in warning


@pytest.mark.parametrize(("dist_frames", "ref_frames"), [(20, 13), (13, 20), (20, 19), (19, 20)])
def test_one_input_shorter(backend, dist_frames, ref_frames):
    dist, ref = encode(reference(dist_frames)), reference(ref_frames)
    run = score(backend, dist, ref)
    run.assert_pairs(dist, in_step(range(min(dist_frames, ref_frames))))
    assert frames_passed(run) == dist_frames
    (warning,) = run.warnings
    assert f"has {dist_frames} frames and the reference {ref_frames}." in warning

    strict = score(backend, dist, ref, "strict=1", check=False)
    strict.assert_refused("strict")
    assert strict.log == run.log
    assert frames_passed(strict) == dist_frames


def test_no_overlap(backend):
    run = score(backend, *pair(), "offset=20", check=False)
    run.assert_refused("No frames could be paired")
    assert not run.log_path.exists()


def test_dropped_frames(backend):
    kept = [n for n in range(20) if n % 7 not in (2, 3)]
    select = "select='not(between(mod(n,7),2,3))'"
    dist = encode(reference(), "-vf", select, "-fps_mode", "vfr", suffix="mkv")
    run = score(backend, dist, reference())
    run.assert_pairs(dist, dict(enumerate(kept)))
    assert run.log["pairing"]["unpaired_reference"] == 20 - len(kept)


def test_variable_rate_on_both_sides(backend):
    dist, ref = pair()
    uneven = "setpts='(N+0.4*N*N/20+mod(N,2)/3)/25/TB'"
    filters = {"dist_filters": f"settb=1/1000,{uneven}", "ref_filters": f"settb=1/90000,{uneven}"}
    score(backend, dist, ref, "strict=1", **filters).assert_pairs(dist, in_step(range(20)))


@pytest.mark.parametrize("conversion", ["-fps_mode cfr", "-vf fps=30"])
@pytest.mark.parametrize("times", ["if(lt(N,10),N/60,(N-5)/30)", "if(lt(N,10),N/15,(N+10)/30)"])
def test_variable_rate_source_with_a_nominal_rate(backend, times, conversion):
    uneven = ["-vf", f"settb=1/1000,setpts='{times}/TB'", "-enc_time_base", "1/1000"]
    ref = convert(reference(20, 30), "mkv", *uneven, "-fps_mode", "passthrough", "-c:v", "ffv1")
    dist, shown = rendition(ref, conversion)
    score(backend, dist, ref).assert_pairs(dist, dict(enumerate(shown)))


def test_constant_rate_copy_of_a_reference_that_pauses(backend):
    pause = "setpts='PTS+gte(N,5)*6'"
    dist = encode(reference(), "-vf", f"{pause},fps=25")
    shown = [*range(5), *[4] * 6, *range(5, 20)]
    score(backend, dist, reference(), ref_filters=pause).assert_pairs(dist, dict(enumerate(shown)))


@pytest.mark.parametrize("side", ["dist_filters", "ref_filters"])
@pytest.mark.parametrize("pts", ["NAN", "if(eq(N,7),NAN,PTS)", "mod(N,8)/25/TB"])
def test_unusable_timestamps(backend, side, pts):
    dist, ref = pair()
    run = score(backend, dist, ref, "strict=1", **{side: f"setpts='{pts}'"})
    run.assert_pairs(dist, in_step(range(20)))
    assert run.log["pairing"]["in_order"] > 0
    assert "paired in order" in run.warnings[-1]


def test_same_frames_at_other_times(backend):
    dist, ref = pair()
    jump = {"dist_filters": "setpts='PTS+gte(N,5)*3/25/TB'"}
    score(backend, dist, ref, **jump).assert_pairs(dist, in_step(range(20)))
    score(backend, dist, ref, "sync=index", **jump).assert_pairs(dist, in_step(range(20)))
    run = score(backend, dist, ref, "sync=pts", **jump)
    assert "Unpaired: 3 distorted and 3 reference" in run.warnings[0]
    assert "sync=index" in run.warnings[1]


def test_dropped_leading_frames(backend):
    dist, ref = pair()
    late = {"dist_filters": "trim=start_frame=3"}
    whole = score(backend, dist, ref).scores
    assert score(backend, dist, ref, "offset=3:strict=1", **late).scores == whole[3:]
    assert score(backend, dist, ref, "sync=pts", **late).scores == whole[3:]
    assert score(backend, dist, ref, **late).scores == whole[3:]


@pytest.mark.parametrize("options", ["offset=-3:strict=1", "sync=pts", "sync=index:offset=-3"])
def test_reference_lacks_leading_frames(backend, options):
    dist, ref = pair()
    run = score(backend, dist, ref, options, ref_filters="trim=start_frame=3")
    run.assert_pairs(dist, in_step(range(3, 20)))
    assert frames_passed(run) == 20


def rendition(ref, conversion):
    """An encode at another rate, and the reference frame that each of its frames shows."""
    lossless = convert(ref, "y4m", *conversion.split())
    originals = clips.decoded(ref)
    return encode(lossless), [originals.index(frame) for frame in clips.decoded(lossless)]


@pytest.mark.parametrize(
    ("rate", "conversion"),
    [
        (60, "-r 30"),
        (60, "-vf fps=30"),
        (60, "-vf framestep=2"),
        (60, "-r 24"),
        (60, "-vf fps=24"),
        (60, "-r 15"),
        (30, "-r 25"),
        (24, "-vf fps=60"),
    ],
)
def test_rendition_at_another_rate(backend, rate, conversion):
    ref = reference(40, rate)
    dist, shown = rendition(ref, conversion)
    run = score(backend, dist, ref)
    run.assert_pairs(dist, dict(enumerate(shown)))
    assert run.warnings == []
    assert f"moved by content: {run.log['pairing']['moved']}," in run.said


def test_moved_pairs_are_counted(backend):
    dist, shown = rendition(reference(40, 60), "-r 30")
    moved = sum(frame != min(2 * n, 39) for n, frame in enumerate(shown))
    assert score(backend, dist, reference(40, 60)).log["pairing"]["moved"] == moved > 10


@pytest.mark.parametrize("conversion", ["-r 30", "-vf fps=30"])
def test_rendition_outlasts_its_reference(backend, conversion):
    dist, shown = rendition(reference(40, 60), conversion)
    run = score(backend, dist, reference(30, 60))
    run.assert_pairs(dist, {n: frame for n, frame in enumerate(shown) if frame < 30})
    assert "reference 30." in run.warnings[0]


@pytest.mark.parametrize("sync", ["pts", "index"])
def test_content_is_ignored_on_request(backend, sync):
    dist = encode(reference(), "-vf", "trim=start_frame=2,setpts=PTS-STARTPTS")
    score(backend, dist, reference(), f"sync={sync}").assert_pairs(dist, in_step(range(18)))


@pytest.mark.parametrize(
    ("rate", "still"), [(NTSC, 0), (NTSC, 40), ("24000/1001", 0), (23, 85), (50, 0)]
)
def test_raw_reference_at_the_wrong_rate(backend, rate, still):
    dist, ref = encode(reference(100, rate, still)), clips.raw(100, still)
    run = score(backend, dist, clips.raw_input(ref), check=False)
    run.assert_refused("sync=index", "-framerate")
    assert not run.log["complete"]
    assert "Quality" not in run.said

    everything = in_step(range(100))
    score(backend, dist, clips.raw_input(ref), "sync=index").assert_pairs(dist, everything, still)
    score(backend, dist, clips.raw_input(ref, rate)).assert_pairs(dist, everything, still)


@pytest.mark.parametrize(("rate", "dist_frames"), [("24000/1001", 170), (NTSC, 230)])
def test_wrong_rate_behind_a_long_still_and_unequal_lengths(backend, rate, dist_frames):
    dist, ref = encode(reference(dist_frames, rate, 125), "-g", 300), clips.raw(200, 125)
    run = score(backend, dist, clips.raw_input(ref), check=False)
    run.assert_refused("sync=index", "-framerate")


def slow_scene(shared, rate):
    """Many frames of a starved encode of it are closer to a neighbour than to their source."""
    path = clips.new_path("y4m")
    flower = ["-r", rate, "-i", shared / "parity" / "flower.ref.mp4"]
    harness.ffmpeg(*flower, "-frames:v", 60, "-s", "240x136", path)
    return path


def test_wrong_rate_too_short_to_drift_out_of_reach(shared):
    true_rate = slow_scene(shared, "24000/1001")
    dist = convert(true_rate, "mkv", "-c:v", "mpeg4", "-q:v", 8, "-bf", 2)
    run = score(harness.CPU, dist, slow_scene(shared, 25))
    assert run.scores == score(harness.CPU, dist, true_rate).scores


@pytest.mark.parametrize("conversion", ["-r 30", "-vf fps=30", "-vf fps=24"])
def test_starved_encode_of_a_slow_scene(shared, conversion):
    ref = slow_scene(shared, 60)
    lossless = convert(ref, "y4m", *conversion.split())
    dist = convert(lossless, "mkv", "-c:v", "mpeg4", "-q:v", 12, "-bf", 2)
    assert score(harness.CPU, dist, ref).scores == score(harness.CPU, dist, lossless).scores


def test_frames_kept_in_no_steady_pattern():
    shown = [2 * n + (n * n % 7 < 2) for n in range(20)]
    select = "+".join(f"eq(n,{frame})" for frame in shown)
    dist = encode(reference(40, 60), "-vf", f"select='{select}',setpts=N/30/TB,fps=30")
    score(harness.CPU, dist, reference(40, 60)).assert_pairs(dist, dict(enumerate(shown)))


@pytest.mark.parametrize(
    ("options", "passed"),
    [
        ("shortest=1", 13),
        ("eof_action=endall", 13),
        ("shortest=1:repeatlast=1", 13),
        ("repeatlast=0", 20),
        ("eof_action=pass", 20),
        ("ts_sync_mode=nearest:n_threads=4:pool=harmonic_mean:shortest=0", 20),
    ],
)
def test_options_of_other_filters(backend, options, passed):
    dist = encode(reference())
    run = score(backend, dist, reference(13), options)
    run.assert_pairs(dist, in_step(range(13)))
    assert frames_passed(run) == passed


@pytest.mark.parametrize("option", ["repeatlast=1", "eof_action=repeat"])
def test_frozen_frames_are_refused(backend, option):
    score(backend, *pair(), option, check=False).assert_refused(option, "frozen")


def test_shortest_ends_an_endless_reference(backend):
    dist, ref = pair()
    run = score(backend, dist, ["-stream_loop", -1, "-i", ref], "shortest=1")
    run.assert_pairs(dist, in_step(range(20)))
    assert "the reference at least 37" in run.warnings[0]


def test_an_endless_reference_is_not_counted_for_ever():
    dist, ref = pair()
    run = score(harness.CPU, dist, ["-stream_loop", -1, "-i", ref])
    run.assert_pairs(dist, in_step(range(20)))
    assert "the reference at least 10020" in run.warnings[0]


@pytest.mark.parametrize(
    ("options", "scored"),
    [
        ("n_subsample=6", [0, 6, 12, 18]),
        ("enable='between(n,3,5)+gte(t,0.72)'", [3, 4, 5, 18, 19]),
        ("n_subsample=2:enable='gte(n,15)'", [16, 18]),
    ],
)
def test_scoring_some_frames(backend, options, scored):
    dist, ref = pair()
    run = score(backend, dist, ref, f"strict=1:{options}")
    run.assert_pairs(dist, in_step(scored))
    assert frames_passed(run) == 20


def test_frames_pass_through_untouched():
    dist, ref = pair()
    graph = harness.CPU.graph("metrics=psnr:n_subsample=2", ref="trim=end_frame=9")
    scored = harness.ffmpeg("-i", dist, "-i", ref, "-lavfi", graph, "-f", "framecrc", "-")
    assert scored.stdout == harness.ffmpeg("-i", dist, "-f", "framecrc", "-").stdout


def peak_kilobytes(*args):
    command = [harness.FFMPEG, "-nostdin", "-v", "error", *args, "-f", "null", "-"]
    # A sanitizer's quarantine would keep freed frames.
    asan = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    process = subprocess.Popen(command, env={**os.environ, "ASAN_OPTIONS": asan})
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return usage.ru_maxrss


@pytest.mark.parametrize(
    "graph",
    [
        "[0]trim=start_frame={last}[d];[d][2]quality=psnr:sync=pts",
        "[1][2]quality=psnr",
        "[2]split[a][b];[1][a]quality=psnr;[0][b]quality=psnr",
    ],
    ids=["late start", "early end", "one rendition ends early"],
)
def test_an_input_far_ahead_is_not_hoarded(graph):
    def peak(frames):
        # negate gives each frame memory of its own.
        long = harness.lavfi(f"color=s=640x360:r=1:d={frames},negate")
        short = harness.lavfi("color=s=640x360:r=1:d=2")
        filled = graph.format(last=frames - 1)
        return peak_kilobytes(*long, *short, *long, "-lavfi", filled)

    assert peak(600) - peak(100) < HOARD_KILOBYTES / 4


@pytest.mark.parametrize(
    "graphs",
    [
        ["{late};[d][1:0]quality=psnr;[1:1]nullsink"],
        ["{late};[d][1:1]quality=psnr:shortest=1:sync=index", "[2][1:0]psnr"],
    ],
    ids=["one graph", "two graphs"],
)
def test_a_sparse_stream_does_not_draw_its_file_ahead(graphs):
    def peak(frames):
        video = "color=s=640x360:r=1:d={},negate".format
        sources = [video(20 * frames), f"{video(frames)}[out0];{video(3)}[out1]", video(frames)]
        late = f"[0]trim=start_frame={20 * frames - 1}[d]"
        return peak_kilobytes(
            *(word for source in sources for word in harness.lavfi(source)),
            *(word for graph in graphs for word in ("-lavfi", graph.format(late=late))),
        )

    assert peak(600) - peak(100) < HOARD_KILOBYTES / 4


def test_the_reference_is_decoded_while_the_distorted_input_is_awaited():
    piped = ["-nofind_stream_info", "-f", "rawvideo", "-s", "64x64", "-i", "-"]
    inputs = [*piped, *harness.lavfi("color=s=64x64:d=1")]
    command = [harness.FFMPEG, "-debug_ts", *inputs, "-lavfi", "quality=psnr", "-f", "null", "-"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["timeout", "-sKILL", "60", *command], text=True, **pipes) as process:
        assert any(re.search("vist#1:0.* decoder -> ", line) for line in process.stderr)
        _, messages = process.communicate("x" * (25 * 64 * 64 * 3 // 2))
    assert harness.parse_summary(messages)["frames"] == 25
