"""The scores of generated pictures."""

import pytest
import score_checks


@pytest.mark.parametrize("check", score_checks.GENERATED)
def test_generated(backend, check):
    check(backend)


# test_fate.py runs them on the real back ends, through make.
@pytest.mark.parametrize("backend", ["cuda-emulated"], indirect=True)
@pytest.mark.parametrize("case", score_checks.fate_cases())
def test_fate_case(backend, case):
    score_checks.fate_case(backend, case)
