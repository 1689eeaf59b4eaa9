"""Failed allocations. FATE fails each of the CPU filter's in turn."""

import harness


def test_each_allocation_fails_cleanly(gpu_backend):
    command = [harness.program("quality_faults"), gpu_backend.device]
    result = harness.run(command, env=gpu_backend.env, check=False, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    if gpu_backend.emulated:
        assert "stand-in: 0 leaked" in result.stderr


def test_ffmpeg_fails_when_the_filter_cannot_allocate():
    """The frames fit under the limit, and the copy that is scaled and deepened does not."""
    dist, ref = "color=s=128x64:d=0.2,format=gray16", "color=s=2048x1024:d=0.2,format=gray"
    limited = {"args": ["-max_alloc", 3_000_000], "check": False}
    assert harness.CPU.compare(ref, ref, "metrics=psnr", **limited).returncode == 0
    result = harness.CPU.compare(dist, ref, "metrics=psnr", **limited)
    assert result.returncode != 0
    assert "Cannot allocate memory" in result.stderr
    assert "] Quality " not in result.stderr
