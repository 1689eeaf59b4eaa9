"""Small editions of the endurance checks of tools/gpu-check."""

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
def test_memory_grows_only_by_the_scores(backend):
    endurance_checks.long_run(backend, 100_000, "size=16x16:metrics=psnr")
