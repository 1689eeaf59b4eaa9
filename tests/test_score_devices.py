"""quality-score on GPUs, real or not: the same digits as on the CPU, whatever fails."""

import json

import clips
import harness
import pytest
import scoring
import split_cases

STAND_IN = pytest.mark.parametrize("backend", ["cuda-emulated"], indirect=True)


def cpu_scores(source, encode):
    return scoring.report(source, encode).only["scores"]


@pytest.mark.parametrize("seed", [1, 2])
def test_seeded_files(gpu_backend, seed, tmp_path):
    assert max(split_cases.check(seed, tmp_path, gpu_backend)) > 1


@pytest.mark.parametrize("clip", ["flower", "hdr10", "cockatoo"])
@pytest.mark.parametrize("backend", ["cuda", "vulkan"], indirect=True)
def test_codecs_that_a_gpu_may_decode(backend, shared, clip, tmp_path):
    """A device without that decoder leaves it to software."""
    encode, source = (shared / "parity" / f"{clip}.{side}.mp4" for side in ("dist", "ref"))
    args = [encode, "--duration", 0.1]
    result = scoring.report(source, *args, backend=backend).only
    assert result["backend"] == backend.device
    assert result["scores"] == scoring.report(source, *args).only["scores"]


def test_the_device_is_listed(gpu_backend):
    words = [
        harness.program("quality-score"),
        "--devices",
        "--json",
        "--backend",
        gpu_backend.device,
    ]
    first = json.loads(harness.run(words, env=gpu_backend.env).stdout)["devices"][0]
    assert (first["backend"], first["number"]) == (gpu_backend.device, 0)


@STAND_IN
def test_a_back_end_without_a_device_is_an_error(backend):
    encode, source = clips.pair()
    result = scoring.run(source, encode, backend=backend, env={"STAND_IN_DEVICES": "1"})
    assert (result.returncode, result.stdout) == (1, "")
    assert "--backend" in result.stderr


@STAND_IN
def test_parts_on_several_gpus(backend):
    encode, source = clips.pair(60)
    report = scoring.report(
        source, encode, "--jobs", 4, backend=backend, env={"STAND_IN_DEVICES": "4"}
    )
    assert (report.only["parts"], report.only["scores"]) == (4, cpu_scores(source, encode))
    assert "stand-in: 0 leaked" in report.stderr


@STAND_IN
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_gpu_that_is_lost_hands_over_to_the_cpu(backend, jobs):
    encode, source = clips.pair(60)
    args, lost = [encode, "--jobs", jobs], {"backend": backend, "env": {"STAND_IN_LOST": "400"}}
    report = scoring.report(source, *args, "--backend", "auto", **lost)
    assert (report.only["parts"], report.only["scores"]) == (jobs, cpu_scores(source, encode))
    assert "the GPU failed" in report.stderr
    assert scoring.report(source, *args, status=1, **lost).statuses == ["failed"]
