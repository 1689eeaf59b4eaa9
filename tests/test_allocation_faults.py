"""Failed allocations. FATE fails each of the CPU filter's in turn."""

import harness
import pytest
import score_checks


def test_each_allocation_fails_cleanly(gpu_backend):
    score_checks.allocation_faults(gpu_backend)


@pytest.mark.parametrize("gpu_backend", ["cuda-emulated"], indirect=True)
def test_each_allocation_of_an_upload_fails_cleanly(gpu_backend):
    """tools/gpu-check does the same on the other back ends."""
    score_checks.allocation_faults(gpu_backend.from_host)


def test_ffmpeg_fails_when_the_filter_cannot_allocate():
    """The frames fit under the limit, and the copy that is scaled and deepened does not.

    Nor would the thumbnails that the default sync keeps.
    """
    dist, ref = "color=s=128x64:d=0.2,format=gray16", "color=s=2048x1024:d=0.2,format=gray"
    limited = {"args": ["-max_alloc", 3_000_000], "check": False}
    assert harness.CPU.compare(ref, ref, "metrics=psnr:sync=index", **limited).returncode == 0
    result = harness.CPU.compare(dist, ref, "metrics=psnr:sync=index", **limited)
    assert result.returncode != 0
    assert "Cannot allocate memory" in result.stderr
    assert "] Quality " not in result.stderr
