"""The user's own files are left alone, and no process outlives the command."""

import os
import select
import signal
import subprocess
import sys

import harness
import pytest

from quality_ladder import folder

PSNR = ["--metrics", "psnr"]


@pytest.mark.parametrize("name", [*folder.FILES, "frames", "frames/01-good.mp4.json"])
def test_a_file_of_the_users_is_not_replaced(ladder, source, good, tmp_path, name):
    mine = tmp_path / name
    mine.parent.mkdir(exist_ok=True)
    mine.write_text('{"renditions": ["mine"]}')
    run = ladder(source, good, *PSNR, out=".", status=1)
    assert f"{name} would be replaced" in run.stderr
    assert mine.read_text() == '{"renditions": ["mine"]}'


@pytest.mark.parametrize("name", ["ladder.csv", "ladder.json", "frames/01-good.mp4.json"])
def test_a_result_that_the_user_has_edited_is_not_replaced(ladder, source, good, name):
    file = ladder(source, good, *PSNR).out / name
    edited = file.read_text().replace("psnr_y", "my_psnr")
    file.write_text(edited)
    assert "move it away" in ladder(source, good, *PSNR, status=1).stderr
    assert file.read_text() == edited
    file.rename(file.with_name("mine"))
    ladder(source, good, *PSNR)


def test_a_log_that_the_user_has_edited_is_not_cleared_away(ladder, source, good, small):
    log = ladder(source, good, *PSNR).out / "frames/01-good.mp4.json"
    log.write_text("mine")
    ladder(source, small, *PSNR)
    assert log.read_text() == "mine"


def test_a_folder_of_the_first_release_is_replaced(ladder, source, good, small):
    out = ladder(source, good, *PSNR).out
    first_release = {"ladder.json", "ladder.csv", "rate-quality.svg", "quality-over-time.svg"}
    for path in out.iterdir():
        if path.is_file() and path.name not in first_release:
            path.unlink()
    assert ladder(source, small, *PSNR).json["rungs"] == [str(small)]


@pytest.mark.parametrize("survivors", range(4))
def test_files_of_a_run_that_died_while_publishing_are_replaced(tmp_path, monkeypatch, survivors):
    def publish(content):
        with folder.scratch_in(tmp_path) as scratch:
            folder.publish(tmp_path, scratch, {}, dict.fromkeys(["a", "b"], content))

    def dying_replace(old, new):
        if next(lives, None) is None:
            raise KeyboardInterrupt
        os.rename(old, new)

    publish(b"first")
    lives = iter(range(survivors))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", dying_replace)
        publish(b"second")
    publish(b"third")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() == b"third"


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGHUP])
def test_a_killed_run_takes_its_children_along(tmp_path, stop):
    """A stand-in for ffmpeg holds a pipe open for as long as it lives."""
    os.mkfifo(tmp_path / "alive")
    for name in ("ffmpeg", "ffprobe", "quality-score"):
        # More output than a pipe holds: it gets past that once the command has it in hand.
        script = "#!/bin/sh\nhead -c 2000000 /dev/zero\nexec sleep 100 3>alive\n"
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    args = [sys.executable, "-m", "quality_ladder", "a", "b", "--out=out", "--ffmpeg=."]
    with (
        subprocess.Popen(
            args,
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(harness.ROOT)},
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        ) as process,
        (tmp_path / "alive").open() as alive,
    ):
        process.send_signal(stop)
        assert select.select([alive], [], [], 60)[0], "the child still runs"
    assert process.returncode == -stop
