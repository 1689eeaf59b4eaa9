"""Small editions of the endurance checks of tools/gpu-check."""

import os

import endurance_checks
import pytest


@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_crowd(backend):
    endurance_checks.crowd(backend, "176x176", 3)


@pytest.mark.parametrize("backend", ["cpu", "cuda", "vulkan"], indirect=True)
@pytest.mark.parametrize("damage", ["truncated", "corrupt"])
def test_damaged_encode(backend, damage):
    endurance_checks.damaged(backend, damage)


@pytest.mark.parametrize("backend", ["cpu"], indirect=True)
@pytest.mark.parametrize("log", ["", ":log_path=/dev/null"])
def test_memory_grows_only_by_the_stored_scores(backend, log):
    if os.environ.get("QUALITY_SANITIZE"):
        pytest.skip("a sanitizer holds on to freed memory")
    endurance_checks.long_run(backend, 300_000, f"size=16x16:metrics=psnr{log}")
