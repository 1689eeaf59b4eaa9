"""quality-score's logs take an old one's place only when they are finished, and destroy nothing."""

import functools
import shutil
import signal
import subprocess

import clips
import harness
import pytest
import scoring


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def old_log(folder):
    encode, source = clips.pair(3)
    scoring.run(source, encode, "--log", folder / "log.json", check=True)
    return folder / "log.json", (folder / "log.json").read_text()


@pytest.mark.parametrize("suffix", ["json", "csv", "xml", "sub"])
def test_formats_are_the_filters(tmp_path, suffix):
    encode, source = clips.pair()
    log = tmp_path / f"log.{suffix}"
    scoring.run(source, encode, "--log", log, check=True)
    assert names(tmp_path) == [log.name]
    assert scoring.read_log(log) == scoring.filter_log(encode, source, tmp_path / f"right.{suffix}")


def test_a_log_on_standard_output_replaces_the_table(tmp_path):
    encode, source = clips.pair()
    result = scoring.run(source, encode, "--log", "-", "--filter-option", "log_fmt=csv", check=True)
    assert result.stdout == scoring.filter_log(encode, source, tmp_path / "right.csv")


def test_a_finished_log_replaces_the_old_file_as_a_whole(tmp_path):
    log, old = old_log(tmp_path)
    encode, source = clips.pair()
    with log.open() as reader:
        assert scoring.run(source, encode, "--log", log, "--gate", "psnr_y>=59").returncode == 3
        assert reader.read() == old
    assert log.read_text().count("frameNum") == 20


def test_a_link_stays_a_link(tmp_path):
    log, _ = old_log(tmp_path)
    (tmp_path / "latest.json").symlink_to(log)
    encode, source = clips.pair()
    scoring.run(source, encode, "--log", tmp_path / "latest.json", check=True)
    assert (tmp_path / "latest.json").is_symlink()
    assert log.read_text().count("frameNum") == 20


def test_a_failure_leaves_the_old_log(tmp_path):
    log, old = old_log(tmp_path)
    cut = clips.new_path("mkv")
    cut.write_bytes(clips.encode(clips.reference(50), suffix="mkv").read_bytes()[:-3000])
    assert scoring.report(clips.reference(50), cut, "--log", log, status=1).only["log"] is None
    assert (names(tmp_path), log.read_text()) == (["log.json"], old)


@pytest.mark.parametrize("victim", ["encode.mp4", "source.y4m", "notes.json"])
def test_a_log_replaces_no_other_file(tmp_path, victim):
    for name, path in zip(["encode.mp4", "source.y4m"], clips.pair(), strict=True):
        shutil.copy(path, tmp_path / name)
    (tmp_path / "notes.json").write_text('{"mine": true}')
    before = (tmp_path / victim).read_bytes()
    result = scoring.run("source.y4m", "encode.mp4", "--log", victim, cwd=tmp_path)
    assert result.returncode == 2
    assert victim in result.stderr
    assert (tmp_path / victim).read_bytes() == before
    assert len(names(tmp_path)) == 3


@pytest.mark.parametrize(
    "args",
    [
        ["--log", "log.json", "a/x.mp4", "b/y.mp4"],
        ["a/x.mp4", "b/y.mp4", "--log", "log.json"],
        ["a/x.mp4", "--log", "log.json", "b/y.mp4", "--log", "./log.json"],
        ["a/x.mp4", "b/x.mp4", "--log", "{name}.json"],
    ],
    ids=" ".join,
)
def test_encodes_do_not_share_a_log(tmp_path, args):
    result = scoring.run(clips.reference(), *args, cwd=tmp_path)
    assert (result.returncode, names(tmp_path)) == (2, [])
    assert "--log" in result.stderr


@pytest.mark.parametrize("log", ["no/folder/log.json", "."])
def test_a_log_that_cannot_be_written_stops_the_run_at_once(tmp_path, log):
    result = scoring.run(clips.reference(), clips.pair()[0], "--log", log, cwd=tmp_path)
    assert (result.returncode, result.stdout, names(tmp_path)) == (1, "", [])
    assert f"'{log}'" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_a_run_that_waits_for_a_pipe(tmp_path, number):
    log, old = old_log(tmp_path)
    source = clips.reference(120)
    words = scoring.command(source, "-", "--metrics", "psnr", "--log", log)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # The tests themselves may be running under nohup.
    restore = functools.partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(words, preexec_fn=restore, **pipes) as process:
        # More than a pipe holds, so the program is reading by the time that this returns.
        process.stdin.write(source.read_bytes()[:400_000])
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert process.stdout.read() == b""
    assert (names(tmp_path), log.read_text()) == (["log.json"], old)


def test_a_full_disk_for_the_table_is_a_failure():
    encode, source = clips.pair()
    words = scoring.command(source, encode, "--metrics", "psnr")
    result = harness.run(["sh", "-c", '"$@" >/dev/full', "-", *words], check=False)
    assert result.returncode == 1
    assert "standard output" in result.stderr
