"""The CPU filter's instruction sets and threads, through the command line."""

import re
from pathlib import Path

import harness
import pytest

CPUINFO = Path("/proc/cpuinfo")
REFERENCE = "testsrc2=s=642x362:r=1:d=2"
DISTORTED = "testsrc2=s=426x240:r=1:d=2,noise=alls=12"


def run(*args):
    """The instruction set that the filter chose, and the scores."""
    result = harness.CPU.compare(DISTORTED, REFERENCE, "metrics=all", args=["-v", "verbose", *args])
    (variant,) = set(re.findall(r"Instruction set: (\w+)", result.stderr))
    scores = harness.parse_metadata(result.stdout)
    assert len(scores) == 2
    return variant, scores


@pytest.mark.parametrize(
    ("variant", "feature", "cpuflags"),
    [("avx2", "avx2", "-avx512icl"), ("avx512", "avx512_vbmi2", "+0")],
)
def test_instruction_sets_agree(variant, feature, cpuflags):
    if not CPUINFO.exists() or feature not in CPUINFO.read_text().split():
        pytest.skip(f"this processor lacks {variant}")
    chosen, scores = run("-cpuflags", cpuflags)
    assert chosen == variant
    assert run("-cpuflags", "0") == ("baseline", scores)


@pytest.mark.parametrize("threads", [2, 5, 64])
def test_thread_counts_agree(threads):
    assert run("-filter_complex_threads", threads) == run("-filter_complex_threads", 1)
