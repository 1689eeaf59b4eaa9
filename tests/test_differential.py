"""Seeded cases against the CPU filter. FATE runs the CPU's own, and tools/gpu-check many more."""

import score_checks


def test_seeded_cases(gpu_backend):
    score_checks.differential(gpu_backend, 18, max_side=260)
