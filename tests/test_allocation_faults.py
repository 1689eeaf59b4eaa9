"""Failed allocations. FATE fails each of the CPU filter's in turn."""

import harness


def test_each_allocation_fails_cleanly(gpu_backend):
    command = [harness.program("quality_faults"), gpu_backend.device]
    result = harness.run(command, env=gpu_backend.env, check=False, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
