"""The CUDA host code on the stand-in driver. These say nothing about a real GPU or about speed."""

import itertools
import json
import re

import harness
import pytest

pytestmark = pytest.mark.parametrize("backend", ["cuda-emulated"], indirect=True)

OPTIONS = "metrics=vif+psnr"
ONE_CONTEXT = "hwupload"
OWN_CONTEXT = "hwupload_cuda"
FROM_HOST = "null"


def inputs(frames):
    """Every frame differs from the others, and the distorted input needs scaling."""
    source = f"testsrc2=s=48x32,noise=alls=40:allf=t,trim=end_frame={frames}"
    return f"{source},scale=32x24,format=nv12", f"{source},format=yuv420p"


def score(backend, frames, upload, options=OPTIONS, **env):
    """The sources are in the graph, so that one thread makes all calls, always in one order."""
    dist, ref = inputs(frames)
    graph = (
        f"{dist},{upload}[d];{ref},{upload}[r];[d][r]quality_cuda={options},metadata=print:file=-"
    )
    args = ["-lavfi", graph, "-f", "null", "-"]
    return backend.ffmpeg("-filter_complex_threads", 1, *args, env=env, check=False)


def leaks(result):
    return int(re.search(r"^stand-in: (\d+) leaked", result.stderr, re.M)[1])


def calls_on_distinct_paths(backend, frames, upload):
    """The number of the first call from each call site after each other call site."""
    trace = score(backend, frames, upload, STAND_IN_TRACE="1").stderr
    calls = re.findall(r"stand-in: call (\d+) (\w+) (\w+)", trace)
    firsts = {}
    for (_, _, before), (number, name, site) in itertools.pairwise(calls):
        firsts.setdefault((before, name, site), (number, name))
    return list(firsts.values())


@pytest.mark.parametrize("frames", [1, 3, 4, 5, 13])
@pytest.mark.parametrize("upload", [ONE_CONTEXT, OWN_CONTEXT])
@pytest.mark.parametrize("eager", ["0", "1"], ids=["late-uploads", "eager-uploads"])
def test_every_frame_gets_its_own_scores(backend, frames, upload, eager):
    result = score(backend, frames, upload, STAND_IN_EAGER=eager)
    scores = harness.parse_metadata(result.stdout)
    assert result.returncode == 0
    assert scores == harness.CPU.scores(*inputs(frames), OPTIONS)
    assert len({frame["vif"] for frame in scores}) == frames
    assert ("two CUDA contexts" in result.stderr) == (upload == OWN_CONTEXT)
    assert leaks(result) == 0


@pytest.mark.parametrize("eager", ["0", "1"], ids=["late-uploads", "eager-uploads"])
def test_buffers_are_reused_only_when_they_have_been_read(backend, eager):
    """There are more frames than the filter holds."""
    result = score(backend, 70, FROM_HOST, "metrics=psnr", STAND_IN_EAGER=eager)
    assert harness.parse_metadata(result.stdout) == harness.CPU.scores(*inputs(70), "metrics=psnr")
    assert leaks(result) == 0


@pytest.mark.parametrize(("metric", "rows"), [("vif", [24, 32]), ("psnr", [24 + 12, 32 + 2 * 16])])
def test_each_frame_is_sent_once_and_chroma_only_if_it_is_read(backend, metric, rows):
    trace = score(backend, 3, FROM_HOST, f"metrics={metric}", STAND_IN_TRACE="1").stderr
    sent = sorted(map(int, re.findall(r"(\d+) pinned bytes sent", trace)))
    assert sent == sorted([128 * count for count in rows] * 3)


@pytest.mark.parametrize(
    ("upload", "waits"),
    [
        (OWN_CONTEXT, ["cuStreamSynchronize"]),
        (FROM_HOST, ["cuStreamSynchronize", "cuEventSynchronize"]),
    ],
    ids=["on-device", "from-host"],
)
def test_a_failed_call_never_gives_wrong_scores(backend, upload, waits, tmp_path):
    frames = 6
    expected = harness.CPU.scores(*inputs(frames), OPTIONS)
    calls = calls_on_distinct_paths(backend, frames, upload)
    assert {"cuGraphLaunch", "cuEventQuery", "cuEventSynchronize", "cuMemHostAlloc"} <= {
        n for _, n in calls
    }

    for number, name in calls:
        log = tmp_path / f"{number}.json"
        result = score(backend, frames, upload, f"{OPTIONS}:log_path={log}", STAND_IN_FAIL=number)
        scores = harness.parse_metadata(result.stdout)
        case = f"call {number}, {name}:\n{result.stderr}"
        assert "stand-in: failing" in result.stderr, case
        assert scores == expected[: len(scores)], case
        if log.exists() and log.stat().st_size:
            logged = json.loads(log.read_text())
            assert logged["complete"] <= (len(logged["frames"]) == frames), case
        if result.returncode == 0:
            # Only teardown, and FFmpeg's own context switches, may fail without failing the run.
            assert name.startswith(("cuCtxP", *waits)), case
            assert scores == expected, case
        # Nothing can be released in a context that cannot be entered.
        assert leaks(result) == 0 or name == "cuCtxPushCurrent_v2", case


def test_a_lost_device_ends_the_run_with_an_error(backend):
    frames = 12
    trace = score(backend, frames, ONE_CONTEXT, STAND_IN_TRACE="1").stderr
    number = re.findall(r"call (\d+) cuGraphLaunch", trace)[7]
    result = score(backend, frames, ONE_CONTEXT, STAND_IN_LOST=number)
    scores = harness.parse_metadata(result.stdout)
    assert result.returncode != 0
    assert len(scores) < 8
    assert scores == harness.CPU.scores(*inputs(frames), OPTIONS)[: len(scores)]
    assert not re.search(r"Quality .*frames:\d+$", result.stderr, re.M)


def test_a_chip_before_turing_is_refused(backend):
    result = score(backend, 1, ONE_CONTEXT, STAND_IN_CHIP="61")
    assert result.returncode != 0
    assert "compute capability 6.1" in result.stderr
    assert leaks(result) == 0
