"""Runs the libvmaf filter on pictures that are just large enough for it to choose a GPU."""

import functools
from collections.abc import Mapping

import clips
import harness

REFERENCE = "testsrc2=s=400x250,trim=end_frame={}"
DISTORTED = f"{REFERENCE},noise=alls=12:allf=t"
FRAMES = 10
NO_CUDA = {**harness.CUDA_EMULATED.env, "STAND_IN_DEVICES": "0"}


def run_libvmaf(env: Mapping[str, str], options: str = "", frames: int = FRAMES) -> clips.Run:
    """The sources are in the graph, so that one thread calls the driver, always in one order."""
    log = clips.new_path("json")
    graph = (
        f"{DISTORTED.format(frames)}[d];{REFERENCE.format(frames)}[r];[d][r]libvmaf=model=:"
        f"feature=name=psnr:n_threads=1:log_fmt=json:log_path={log}:{options},metadata=print:file=-"
    )
    args = ["-v", "verbose", "-filter_complex_threads", 2, "-lavfi", graph, "-f", "null", "-"]
    return clips.Run(harness.ffmpeg(*args, env=env, check=False), log)


@functools.cache
def expected(frames: int) -> list[harness.Scores]:
    return harness.CPU.scores(DISTORTED.format(frames), REFERENCE.format(frames), "metrics=psnr")


def assert_scored(
    run: clips.Run, backend: str, *, takes_over: bool = False, frames: int = FRAMES
) -> None:
    said = run.result.stderr
    assert run.result.returncode == 0, said
    assert harness.parse_metadata(run.result.stdout) == expected(frames)
    assert said.count("the CPU takes over") == takes_over, said
    assert (run.log["backend"], run.log["complete"]) == (backend, True)
