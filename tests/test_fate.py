"""Runs each of our FATE cases through FFmpeg's own make. FATE cannot skip, so that is done here."""

import os

import harness
import pytest

TREE = os.environ.get("QUALITY_FFMPEG_TREE")
if not TREE:
    pytest.skip("QUALITY_FFMPEG_TREE is not set", allow_module_level=True)


def make(*args, **run_args):
    return harness.run(["make", "-s", "-C", TREE, *args], check=False, timeout=600, **run_args)


def backends_of(case):
    """A CUDA case runs twice: on a real device, and on the stand-in driver."""
    devices = [name for name, backend in harness.BACKENDS.items() if f"-{backend.device}-" in case]
    return devices or ["cpu"]


CASES = [case for case in make("fate-list").stdout.split() if case.startswith("fate-quality-")]


def test_the_cases_are_registered():
    assert "fate-quality-cpu-vif" in CASES


def test_the_stand_in_cannot_pass_for_a_real_driver():
    paths = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    assert not [path for path in paths if "cuda_stand_in" in path]


@pytest.mark.parametrize(
    ("case", "backend"),
    [(case, name) for case in CASES for name in backends_of(case)],
    indirect=["backend"],
)
def test_fate(case, backend):
    result = make(case, "V=1", env=backend.env)
    assert result.returncode == 0, result.stdout + result.stderr
