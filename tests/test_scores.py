"""The scores of generated pictures."""

import pytest
import score_checks


@pytest.mark.parametrize("check", score_checks.GENERATED)
def test_generated(backend, check):
    check(backend)
