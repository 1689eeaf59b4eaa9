"""Fixtures for the tests that drive ffmpeg."""

from pathlib import Path

import harness
import pytest


def usable(name: str) -> harness.Backend:
    backend = harness.BACKENDS[name]
    if reason := harness.why_unavailable(backend):
        if name in harness.REQUIRED:
            pytest.fail(f"{name} is in QUALITY_REQUIRE, but: {reason}", pytrace=False)
        pytest.skip(f"{name}: {reason}")
    return backend


@pytest.fixture(params=harness.BACKENDS)
def backend(request: pytest.FixtureRequest) -> harness.Backend:
    """Each back end. Narrow it with parametrize("backend", [names], indirect=True)."""
    return usable(request.param)


@pytest.fixture(params=[name for name, backend in harness.BACKENDS.items() if backend.device])
def gpu_backend(request: pytest.FixtureRequest) -> harness.Backend:
    """Each back end but the CPU."""
    return usable(request.param)


@pytest.fixture(scope="session")
def shared() -> Path:
    if harness.SHARED is None:
        pytest.skip("QUALITY_SHARED is not set")
    return harness.SHARED
