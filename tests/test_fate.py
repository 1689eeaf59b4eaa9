"""Runs each of our FATE cases through FFmpeg's own make. FATE cannot skip, so that is done here."""

import os

import harness
import pytest
from conftest import usable

TREE = os.environ.get("QUALITY_FFMPEG_TREE")
if not TREE:
    pytest.skip("QUALITY_FFMPEG_TREE is not set", allow_module_level=True)


def make(*args):
    return harness.run(["make", "-s", "-C", TREE, *args], check=False, timeout=600)


CASES = [case for case in make("fate-list").stdout.split() if case.startswith("fate-quality")]


def test_the_cases_are_registered():
    assert CASES


@pytest.mark.parametrize("case", CASES)
def test_fate(case):
    for name in ("cuda", "vulkan"):
        if name in case.split("-"):
            usable(name)
    result = make(case, "V=1")
    assert result.returncode == 0, result.stdout + result.stderr
