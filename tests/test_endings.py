"""However a run ends, the same frames count every time, and the gate is judged on them."""

import functools
import json
import os
import signal
import statistics
import subprocess
import time

import clips
import harness
import pytest
from clips import pair, reference, score

FRAMES = 40
NULL = ["-f", "null", "-"]
MET, MISSED = 1, 99


def run(backend, command, minimum=MET, options=""):
    """In the command, {q} is the filter, and DIST and REF are the inputs."""
    log = clips.new_path("json")
    gate = f"{backend.filter}=psnr:min_psnr={minimum}:log_path={log}{options}"
    files = dict(zip(("DIST", "REF"), pair(FRAMES), strict=True))
    words = [files.get(w) or w.format(q=gate, up=backend.upload) for w in command.split()]
    return clips.Run(backend.ffmpeg("-v", "level+info", *words, check=False, timeout=60), log)


@functools.cache
def all_scores():
    return score(harness.CPU, *pair(FRAMES)).scores


def assert_judged(backend, command, frames, options=""):
    met, missed = (run(backend, command, minimum, options) for minimum in (MET, MISSED))
    assert met.result.returncode == 0, met.result.stderr
    assert met.scores == all_scores()[:frames]
    assert met.log["complete"]
    assert met.log["pairing"]["pairs"] == frames
    assert harness.parse_summary(met.result.stderr)["frames"] == frames
    missed.assert_refused("psnr_y")
    assert (missed.log["frames"], missed.log["pairing"]) == (met.log["frames"], met.log["pairing"])


INPUTS = "-i DIST -i REF"
ENDLESS = "-stream_loop -1 -i DIST -stream_loop -1 -i REF"
SCORE = "[0:v]{up}[d];[1:v]{up}[r];[d][r]{q}"
AUDIO = "-f lavfi -i sine=r=8000:d=0.61"  # as long as 15 frames
OUT = "-f null -"

LIMITS = {
    "-t": (f"{ENDLESS} -lavfi {SCORE} -t 0.4 {OUT}", 10),
    "-frames": (f"{ENDLESS} -lavfi {SCORE} -frames:v 7 {OUT}", 7),
    "-shortest": (f"{ENDLESS} {AUDIO} -lavfi {SCORE} -shortest {OUT}", 15),
    "trim": (f"{ENDLESS} -lavfi {SCORE},null,setpts=PTS,trim=end_frame=9 {OUT}", 9),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_limit(backend, limit):
    assert_judged(backend, *LIMITS[limit], ":strict=1")


ENDINGS = {
    "all frames but one": (f"{INPUTS} -lavfi {SCORE} -frames:v {FRAMES - 1} {OUT}", FRAMES - 1),
    "all frames": (f"{INPUTS} -lavfi {SCORE} -frames:v {FRAMES} {OUT}", FRAMES),
    "limits not reached": (f"{INPUTS} -lavfi {SCORE},framestep=9 -frames:v 99 -t 9 {OUT}", FRAMES),
    "-t between frames": (f"{INPUTS} -lavfi {SCORE} -t 0.41 {OUT}", 11),
    "-t on the inputs": (f"-t 0.4 -i DIST -t 0.4 -i REF -lavfi {SCORE} {OUT}", 10),
    "-t at a lower rate": (f"{ENDLESS} -lavfi {SCORE} -r 2 -t 1.2 {OUT}", 30),
    "-t with late video": (
        f"{ENDLESS} -f lavfi -i sine -lavfi [0]setpts=PTS+5/TB[d];[d][1]{{q}} -t 0.4 {OUT}",
        10,
    ),
    "-t of thinned frames": (f"{ENDLESS} -lavfi {SCORE},framestep=4 -t 0.48 {OUT}", 12),
    "-t of retimed frames": (f"{ENDLESS} -lavfi {SCORE},settb=1/50,setpts=N -t 0.4 {OUT}", 20),
    "-frames of retimed frames": (f"{ENDLESS} -lavfi {SCORE},setpts=PTS*3 -frames:v 7 {OUT}", 7),
    "-frames, B-frames": (f"{ENDLESS} -lavfi {SCORE} -frames:v 8 -c:v mpeg4 -bf 2 {OUT}", 8),
    "-frames, the only one": (f"{ENDLESS} -lavfi {SCORE},select=eq(n\\,5) -frames:v 1 {OUT}", 6),
    "-shortest, copied": (f"{ENDLESS} {AUDIO} -lavfi {SCORE} -c:a copy -shortest {OUT}", 15),
    "-shortest, one graph": (f"{ENDLESS} {AUDIO} -lavfi {SCORE};[2]aresample -shortest {OUT}", 15),
    "-shortest, short packets": (f"{ENDLESS} -lavfi {SCORE};sine=d=0.61 -shortest {OUT}", 15),
    "-shortest, long audio": (f"{INPUTS} -f lavfi -i sine -lavfi {SCORE} -shortest {OUT}", FRAMES),
    "two outputs": (
        f"{ENDLESS} -lavfi {SCORE},split[a][b] -map [a] -frames:v 3 {OUT} -map [b] -t 0.4 {OUT}",
        10,
    ),
    "thumbnail": (
        f"{INPUTS} -lavfi {SCORE},split[a][b] -map [a] -frames:v 1 {OUT} -map [b] {OUT}",
        FRAMES,
    ),
    "nullsink": (f"{INPUTS} -lavfi {SCORE},nullsink;[1]trim=end_frame=2 {OUT}", FRAMES),
    "nullsink, -t": (f"{ENDLESS} -lavfi {SCORE},nullsink;[1]null -t 0.4 {OUT}", 10),
    "nullsink, -frames": (f"{ENDLESS} -lavfi {SCORE},nullsink;[1]null -frames:v 7 {OUT}", 7),
    "into a graph": (f"{INPUTS} -lavfi {SCORE}[s] -lavfi [s]null {OUT}", FRAMES),
    "into a graph, -t": (f"{ENDLESS} -lavfi {SCORE}[s] -lavfi [s]null -t 0.4 {OUT}", 10),
    "into a graph, -frames": (f"{ENDLESS} -lavfi {SCORE}[s] -lavfi [s]null -frames:v 7 {OUT}", 7),
    "into a graph, trim": (f"{ENDLESS} -lavfi {SCORE}[s] -lavfi [s]trim=end_frame=9 {OUT}", 9),
    "into two graphs, trim": (
        f"{INPUTS} -lavfi {SCORE}[s] -lavfi [s]null[t] -lavfi [t]trim=end_frame={FRAMES - 1} {OUT}",
        FRAMES - 1,
    ),
    "reference from a graph": (f"{INPUTS} -lavfi [1]null[r] -lavfi [0][r]{{q}} {OUT}", FRAMES),
    "distorted from a graph": (f"{INPUTS} -lavfi [0]null[d] -lavfi [d][1]{{q}} {OUT}", FRAMES),
    "through two graphs": (
        f"{INPUTS} -lavfi [1]null[a] -lavfi [a]fps=25[r] -lavfi [0][r]{{q}} {OUT}",
        FRAMES,
    ),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_ending(ending):
    assert_judged(harness.CPU, *ENDINGS[ending])


def movies():
    return "movie={}[d];movie={}[r];[d][r]{{q}}".format(*pair(FRAMES))


LIMITS_ON_SOURCES = [("", FRAMES), ("-t 0.4", 10), ("-frames:v 7", 7), ("-frames:v 39", 39)]


@pytest.mark.parametrize(("limit", "frames"), LIMITS_ON_SOURCES)
@pytest.mark.parametrize("place", ["-lavfi", "-f lavfi -i"])
def test_sources_inside_the_graph(place, limit, frames):
    assert_judged(harness.CPU, f"{place} {movies()} {limit} {OUT}", frames)


@pytest.mark.parametrize(
    ("before", "after", "frames"),
    [
        ("", ",null,null,trim=end_frame=9", 9),
        ("-t 0.4", "", 10),
        ("", ",nullsink;color=d=0.04", FRAMES),
    ],
    ids=["trim", "-t", "nullsink"],
)
@pytest.mark.parametrize("place", ["-lavfi", "-f lavfi -i"])
def test_ending_inside_the_graph(place, before, after, frames):
    assert_judged(harness.CPU, f"{before} {place} {movies()}{after} {OUT}", frames)


@pytest.mark.parametrize("minimum", [MET, MISSED])
def test_graph_file(tmp_path, minimum):
    (tmp_path / "graph").write_text(movies().format(q=f"quality=psnr:min_psnr={minimum}"))
    args = ["-f", "lavfi", "-graph_file", tmp_path / "graph", "-i", "x", *NULL]
    assert bool(harness.ffmpeg(*args, check=False).returncode) == (minimum == MISSED)


@pytest.mark.parametrize(("limit", "frames"), LIMITS_ON_SOURCES)
def test_simple_graph(limit, frames):
    graph = f"movie={pair(FRAMES)[1]}[r];[in][r]{{q}}"
    assert_judged(harness.CPU, f"-i DIST -vf {graph} {limit} {OUT}", frames)


@pytest.mark.parametrize("limit", ["-t", "-frames:v"])
def test_a_limit_of_nothing_cannot_pass(limit):
    assert run(harness.CPU, f"{ENDLESS} -lavfi {SCORE} {limit} 0 {OUT}").result.returncode


@pytest.mark.parametrize("options", ["", ":min_psnr=1", ":strict=1"])
@pytest.mark.parametrize("place", ["-lavfi", "-f lavfi -i"])
def test_a_gate_cannot_pass_because_the_output_exists(tmp_path, place, options):
    """FFmpeg exits with 0 when it declines to overwrite a file."""
    (tmp_path / "out.nut").write_text("old")
    graph = movies().format(q=f"quality=psnr{options}")
    command = [harness.FFMPEG, "-n", *place.split(), graph, tmp_path / "out.nut"]
    done = harness.run(command, check=False)
    assert "already exists" in done.stderr
    assert bool(done.returncode) == bool(options)


@pytest.mark.parametrize(
    "graphs",
    [
        "[0]select=0[d] -lavfi [d][1]{q}",
        "[1]select=0[r] -lavfi [0][r]{q}",
        "[0]select=0[d];[d][1]{q}[s] -lavfi [s]null",
        "[0]select=0[d];[1]null[r] -lavfi [d][r]{q}",
    ],
    ids=["distorted", "reference", "output", "one of two"],
)
def test_no_frames_between_graphs(graphs):
    run(harness.CPU, f"{INPUTS} -lavfi {graphs} {OUT}").assert_refused("No frames")


def test_a_lavfi_input_that_is_never_read_cannot_pass():
    run(harness.CPU, f"-f lavfi -i {movies()} -i REF -map 1 {OUT}").assert_refused("interrupted")


def test_other_inputs_keep_their_errors_to_themselves():
    """As in FFmpeg without our patches, whatever the graph's text."""
    failing = "testsrc2=s=64x48:d=1,scale=w='64-8*n':h=48:eval=frame,null@quality"
    assert "Error during demuxing" in harness.ffmpeg(*harness.lavfi(failing), *NULL).stderr


@pytest.mark.parametrize(
    ("before", "after", "passes"),
    [
        ("", "", False),
        ("", "-t 0.4", True),
        ("", "-t 1", False),
        ("-t 0.4", "", True),
        ("-t 1", "", False),
        ("", "-frames:v 10", True),
        ("", "-frames:v 11", False),
        ("", "-shortest", True),
        ("", f"{OUT} -map 1 -frames:v 1", False),
    ],
)
def test_only_a_limit_that_is_reached_excuses_a_short_encode(before, after, passes):
    short = clips.encode(reference(FRAMES), "-frames:v", 10)
    done = run(harness.CPU, f"{before} -i {short} -i REF -lavfi {SCORE} {after} {OUT}")
    assert len(done.scores) == 10
    assert (done.result.returncode == 0) == passes, done.said


@pytest.mark.parametrize(
    ("command", "passes"),
    [
        (f"-i {{}} -i REF -t 0.2 {AUDIO} -lavfi {SCORE}", False),
        (f"-i {{}} -i REF -t 0.2 -i REF -map 2 -lavfi {SCORE}", False),
        ("-t 0.4 -i {} -i REF -lavfi [0]null[d] -lavfi [d][1]{q}", True),
    ],
    ids=["audio", "other video", "through a graph"],
)
def test_only_the_limit_of_a_scored_input_excuses_a_short_encode(command, passes):
    short = clips.encode(reference(FRAMES), "-frames:v", 10)
    done = run(harness.CPU, f"{command.replace('{}', str(short))} {OUT}")
    assert len(done.scores) == 10
    assert (done.result.returncode == 0) == passes, done.said


def test_frames_past_the_limit_do_not_reach_the_gate():
    spoiled = f"{INPUTS} -lavfi [0]negate=enable=gte(n\\,7)[d];[d][1]{{q}} -frames:v {{}} {OUT}"
    minimum = statistics.mean(all_scores()[:7]) - 0.01
    for frames in (7, 8):
        result = run(harness.CPU, spoiled.replace("{}", str(frames)), minimum).result
        assert bool(result.returncode) == (frames == 8)


def test_a_missed_gate_lets_other_graphs_finish(tmp_path):
    short = "[0]trim=end_frame=2[d];[d][1]{q}:shortest=1"
    whole = f"[0][1]quality=psnr:log_path={tmp_path}/whole.json"
    command = f"{INPUTS} -lavfi {short} -lavfi {whole} {OUT}"
    run(harness.CPU, command, MISSED).assert_refused("psnr_y")
    log = json.loads((tmp_path / "whole.json").read_text())
    assert log["complete"] and len(log["frames"]) == FRAMES


@pytest.mark.parametrize("key", ["Ctrl-C", "q"])
@pytest.mark.parametrize("limit", [[], ["-frames:v", "9999"]], ids=["endless", "limited"])
def test_interrupt(tmp_path, limit, key):
    """Also shows that the log is written as the run goes."""
    log = tmp_path / "log.json"
    live = ["-re", "-stream_loop", "-1", "-i", reference()]
    graph = f"quality=psnr:min_psnr={MET}:log_path={log}"
    command = [harness.FFMPEG, "-nostats", "-stats_period", "0.05", "-v", "level+info"]
    command += [*live, *live, "-lavfi", graph, *limit, *NULL]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            deadline = time.monotonic() + 60
            while not (log.exists() and '"frameNum": 2,' in log.read_text()):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.02)
            if key == "Ctrl-C":
                os.kill(process.pid, signal.SIGINT)
            _, stderr = process.communicate("q" * (key == "q"), timeout=60)
        finally:
            process.kill()
    stopped = clips.Run(harness.Result(command, process.returncode, "", stderr), log)
    stopped.assert_refused("interrupted")
    assert not stopped.log["complete"]
    assert f"frames:{len(stopped.scores)} (incomplete" in stopped.said
