"""The GPU filters on software frames, and the libvmaf filter's choice of a back end."""

import re
from dataclasses import replace

import clips
import pytest
import score_checks
from clips import in_step
from harness import CPU
from software_checks import NO_CUDA, assert_scored, run_libvmaf
from vmaf_checks import MADE_UP_MODEL

NO_VULKAN = {"VK_DRIVER_FILES": "/nonexistent"}
emulated = pytest.mark.parametrize("backend", ["cuda-emulated"], indirect=True)


def bare(backend):
    """Software frames, and no device on the command line."""
    return replace(backend.from_host, device="")


def test_two_files_and_nothing_else(gpu_backend):
    dist, ref = clips.pair()
    clips.score(bare(gpu_backend), dist, ref).assert_pairs(dist, in_step(range(20)))


def test_a_decoder_that_falls_back_to_software(gpu_backend):
    dist, ref = clips.pair(4)
    hwaccel = ["-hwaccel", gpu_backend.device, "-hwaccel_output_format", gpu_backend.device]
    run = clips.score(bare(gpu_backend), dist, [*hwaccel, "-i", ref])
    run.assert_pairs(dist, in_step(range(4)))


@pytest.mark.parametrize("side", ["dist_filters", "ref_filters"])
def test_one_input_on_the_device(gpu_backend, side):
    dist, ref = clips.pair(6)
    run = clips.score(gpu_backend.from_host, dist, ref, **{side: "hwupload"})
    run.assert_pairs(dist, in_step(range(6)))


@emulated
@pytest.mark.parametrize("side", ["dist_filters", "ref_filters"])
def test_the_device_of_an_input_comes_before_the_graphs(backend, side):
    run = clips.score(backend.from_host, *clips.pair(2), **{side: "hwupload_cuda"})
    assert "two CUDA contexts" not in run.said


def test_formats_that_devices_do_not_hold(gpu_backend):
    source = "testsrc2=s=64x48:d=0.08,noise=alls=30:allf=t:all_seed={},scale=37:27,format={}"
    formats = ["yuv410p", "yuv440p12", "nv21", "nv42", "yuva422p10", "gray9", "p210", "uyvy422"]
    cases = [(source.format(1, f), source.format(2, f), "metrics=psnr") for f in formats]
    cases.append((source.format(1, "yuv420p"), source.format(2, "rgb24") + ",vflip", "psnr"))
    actual, expected = (score_checks.score_together(b, cases) for b in (gpu_backend.from_host, CPU))
    assert all(expected)
    assert actual == expected


def test_motion_and_subsampling(gpu_backend):
    options = f"metrics=vmaf:model=path={MADE_UP_MODEL}:n_subsample=3"
    pair = clips.pair(5)
    score_checks.require_equal(bare(gpu_backend).scores(*pair, options), CPU.scores(*pair, options))


@pytest.mark.parametrize("pix_fmt", ["yuva420p", "rgb24"])
def test_frames_pass_through(gpu_backend, pix_fmt):
    def checksums(graph):
        source = f"testsrc2=s=64x48:d=0.12,format={pix_fmt}"
        return bare(gpu_backend).ffmpeg("-lavfi", source + graph, "-f", "framecrc", "-").stdout

    assert checksums(f",split,{gpu_backend.filter}=psnr") == checksums("")


@pytest.mark.parametrize("gpu_backend", ["vulkan"], indirect=True)
def test_no_device(gpu_backend):
    pair = clips.pair(2)
    run = clips.score(bare(gpu_backend), *pair, check=False, env=NO_VULKAN)
    run.assert_refused("Cannot open a vulkan device", "The quality filter")
    assert len(clips.score(CPU, *pair, env=NO_VULKAN).scores) == 2


@emulated
@pytest.mark.parametrize(
    ("env", "options", "chosen"),
    [
        ({}, "", "cuda"),
        ({}, "backend=cpu", "cpu"),
        ({}, "n_threads=2", "cpu"),
        ({"STAND_IN_DEVICES": "0"}, "", "cpu"),
        ({"STAND_IN_CHIP": "61"}, "", "cpu"),
    ],
    ids=["a-card", "told-otherwise", "faster-on-the-cpu", "no-card", "old-cards"],
)
def test_libvmaf_chooses(backend, env, options, chosen):
    run = run_libvmaf({**backend.env, **NO_VULKAN, **env}, options, frames=1)
    assert_scored(run, chosen, frames=1)


@pytest.mark.parametrize("backend", ["vulkan"], indirect=True)
def test_libvmaf_takes_a_software_device_only_if_told_to(backend):
    if "llvmpipe" not in backend.ffmpeg("-v", "verbose", check=False).stderr:
        pytest.skip("there is a real device")
    assert_scored(run_libvmaf(NO_CUDA, frames=1), "cpu", frames=1)
    assert_scored(run_libvmaf(NO_CUDA, "backend=vulkan", frames=1), "vulkan", frames=1)


def test_libvmaf_scores_hardware_frames_where_they_are(gpu_backend):
    dist, ref = clips.pair(2)
    libvmaf, log = replace(gpu_backend, filter="libvmaf"), clips.new_path("json")
    run = clips.Run(libvmaf.compare(dist, ref, f"{log}:json:model=:feature=name=psnr"), log)
    run.assert_pairs(dist, in_step(range(2)))
    assert run.log["backend"] == gpu_backend.device


@emulated
def test_libvmaf_goes_on_whenever_the_gpu_is_lost(backend):
    env = {**backend.env, **NO_VULKAN}
    trace = run_libvmaf({**env, "STAND_IN_TRACE": "1"}, frames=2).result.stderr
    calls = re.findall(r"stand-in: call (\d+) (\w+)", trace)
    last = {name: number for number, name in calls}
    for name in ("cuMemHostAlloc", "cuMemcpyHtoDAsync_v2", "cuLibraryLoadData", "cuGraphLaunch"):
        run = run_libvmaf({**env, "STAND_IN_LOST": last[name]}, frames=2)
        assert_scored(run, "cpu", takes_over=True, frames=2)

    run = run_libvmaf({**env, "STAND_IN_LOST": last["cuCtxCreate_v2"]}, frames=2)
    assert_scored(run, "cpu", frames=2)


@emulated
def test_libvmaf_stays_on_a_back_end_that_it_was_given(backend):
    run = run_libvmaf({**backend.env, "STAND_IN_CHIP": "61"}, "backend=cuda", frames=1)
    assert run.result.returncode
    assert "compute capability 6.1" in run.result.stderr
