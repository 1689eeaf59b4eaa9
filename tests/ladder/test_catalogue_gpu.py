"""Titles share a GPU's memory. A title that has to wait says so by sleeping, which is replaced."""

import random
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import harness
import ladder_clips as clips
import pytest

from quality_ladder.catalogue import claims, gpu, task
from quality_ladder.request import Grid, Request
from quality_ladder.tools import Tools


class WouldWait(Exception):
    pass


@pytest.fixture(autouse=True)
def impatient(tmp_path, monkeypatch):
    def sleep(_):
        raise WouldWait

    monkeypatch.setattr(claims, "sleep", sleep)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))


@pytest.fixture
def tools():
    with closing(Tools(harness.FFMPEG)) as opened:
        yield opened


@pytest.mark.parametrize("seed", range(5))
def test_a_title_waits_exactly_when_it_does_not_fit(seed):
    rng, running = random.Random(seed), {}

    def free_memory():
        return 100 - sum(running.values())

    for _ in range(40):
        need, stack = rng.randint(1, 120), ExitStack()
        if running and need > free_memory():
            with pytest.raises(WouldWait):
                stack.enter_context(claims.claim(need, free_memory))
            ended = rng.choice([*running])
            ended.close()
            del running[ended]
        else:
            stack.enter_context(claims.claim(need, free_memory))
            running[stack] = need
    for stack in running:
        stack.close()


def test_a_waiting_title_starts_when_another_ends(monkeypatch):
    events, waiting = [], threading.Event()
    monkeypatch.setattr(claims, "sleep", lambda _: waiting.set())

    def second():
        with claims.claim(60, lambda: 100):
            events.append("second starts")

    thread = threading.Thread(target=second, daemon=True)
    with claims.claim(60, lambda: 100):
        thread.start()
        assert waiting.wait(300)
        events.append("first ends")
    thread.join(300)
    assert events == ["first ends", "second starts"]


def test_a_claim_counts_across_workers_until_its_worker_is_killed(monkeypatch):
    script = "from quality_ladder.catalogue.claims import claim\n"
    script += "with claim(60, lambda: 100): input('claimed\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=harness.ROOT, **pipes) as worker:
        assert worker.stdout.readline() == b"claimed\n"
        with pytest.raises(WouldWait), claims.claim(60, lambda: 100):
            pass
        with monkeypatch.context() as other_card:
            other_card.setenv("CUDA_VISIBLE_DEVICES", "another")
            with claims.claim(60, lambda: 100):
                pass
        worker.kill()
        worker.wait()
    with claims.claim(60, lambda: 100):
        assert [path.read_text() for path in Path(tempfile.tempdir).glob("*/*.claim")] == ["60\n"]


def test_the_need_follows_sizes_depth_and_number(tools, tmp_path):
    picture = "testsrc2=s=96x64:d=0.04"
    source = clips.encode(tmp_path / "a.mkv", picture, "-pix_fmt", "yuv422p10le", codec="ffv1")
    encode = clips.encode(tmp_path / "b.mkv", picture, "-s", "48x32")
    large, small = 96 * 64 * 4, 48 * 32 * 1.5
    given = Request(source, [encode, tmp_path / "missing"], tmp_path)
    assert gpu.memory_needed(tools, given) == 100 * large + 80 * small
    made = Request(source, [], tmp_path, Grid([32], [20, 30]))
    assert gpu.memory_needed(tools, made) == (80 + 2 * (20 + 80 / 4)) * large


@pytest.mark.parametrize("backend", [harness.CUDA_EMULATED.name], indirect=True)
def test_two_titles_fit_in_the_stand_in_and_a_third_waits(on, tools, tmp_path, monkeypatch):
    """It has 1 GiB free."""
    source = clips.encode(tmp_path / "a.mkv", "testsrc2=s=96x64:d=0.12", codec="ffv1")
    encode = clips.encode(tmp_path / "b.mkv", source)
    request = Request(
        source, [encode], tmp_path / "out", ffmpeg=harness.BIN, backend=on, metrics=["psnr"]
    )
    with gpu.room_for(tools, request) as fitted:
        assert fitted.jobs == 1
        with gpu.room_for(tools, request), pytest.raises(WouldWait):
            task.run(request)
        outcome = task.run(request)
    assert (outcome.status, outcome.errors) == ("finished", [])
    assert '"backend": "cuda"' in (tmp_path / "out/ladder.json").read_text()
