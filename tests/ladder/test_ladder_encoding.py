"""Making the encodes, and resuming."""

import os
import shutil
import signal
import subprocess
import sys
import time

import harness
import ladder_clips as clips
import pytest

from quality_ladder.console import LadderError
from quality_ladder.encoders import parse_encoder

GRID = ["--encoder", "mpeg4", "--heights", "192,96", "--crf", "4,12", "--metrics", "psnr"]
ONE = ["--encoder", "mpeg4", "--heights", "96", "--crf", "4", "--metrics", "psnr"]


def made(run):
    return len(run.encodings)


@pytest.mark.parametrize("encoder", ["mpeg4", "mpeg2video"])
def test_grid(ladder, source, tmp_path, encoder):
    run = ladder(source, *GRID, "--encoder", encoder)
    assert [(r["width"], r["height"], r["crf"], r["frames"]) for r in run.renditions] == [
        (256, 192, 4, 30),
        (256, 192, 12, 30),
        (128, 96, 4, 30),
        (128, 96, 12, 30),
    ]
    by_hand = clips.encode(tmp_path / "q12.mkv", source, codec=encoder, q=12)
    clips.assert_scores(run.renditions[1], clips.separate_run(by_hand, source, "metrics=psnr"))
    assert run.renditions[0]["bitrate"] > 1.5 * run.renditions[1]["bitrate"]


@pytest.mark.parametrize("siting", ["left", "topleft"])
def test_smaller_encodes_keep_their_chroma_in_place(ladder, tmp_path, siting):
    """Smooth waves survive the scaling, so that their shift is the main error."""
    waves = "color=s=256x192:d=0.04,format=yuv420p,geq=128:128+100*sin(X/4):128+100*sin(Y/4)"
    tagged = f"{waves},setparams=chroma_location={siting}"
    master = clips.encode(tmp_path / "master.mkv", tagged, codec="ffv1")
    filters = f"scale=128:96:flags=lanczos,setparams=chroma_location={siting}"
    plain = clips.encode(tmp_path / "plain.mkv", master, "-vf", filters, codec="ffv1")
    run = ladder(master, plain, "--encoder", "ffv1", "--heights", "96", "--metrics", "psnr")
    shifted, own = (rendition["scores"] for rendition in run.renditions)
    assert own["psnr_cb"] > shifted["psnr_cb"] + 6
    assert own["psnr_cr"] > shifted["psnr_cr"] + (6 if siting == "topleft" else -0.5)


def test_only_finished_and_current_encodes_are_kept(ladder, source, tmp_path):
    copy = shutil.copy(source, tmp_path)
    first = ladder(copy, *GRID).json
    assert made(ladder(copy, *GRID)) == 0

    cut, unchecked = (tmp_path / r["path"] for r in first["renditions"][:2])
    cut.write_bytes(cut.read_bytes()[:-2000])
    unchecked.with_name(f"{unchecked.name}.sha256").unlink()
    again = ladder(copy, *GRID)
    assert (made(again), again.json) == (2, first)

    assert made(ladder(copy, *ONE)) == 0
    assert made(ladder(copy, *ONE, "--encoder-option", "g=3")) == 1


def test_a_source_with_the_same_name_size_and_date_is_still_another(ladder, tmp_path):
    path = tmp_path / "source.y4m"
    for flip in ("null", "vflip"):
        harness.ffmpeg(*harness.lavfi(clips.PICTURE), "-frames:v", 2, "-vf", flip, path)
        os.utime(path, (1e9, 1e9))
        assert made(ladder(path, *ONE)) == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_resumes_after_an_interruption(ladder, source, tmp_path, stop):
    """A stand-in for ffmpeg writes half of the second encode and hangs."""
    slow = tmp_path / "bin" / "ffmpeg"
    slow.parent.mkdir()
    slow.write_text(
        '#!/bin/sh\nfor last; do :; done\ncase "$last" in *192p-crf12*)\n'
        '  echo half >"${last#file:}"; echo $$ >pid.new; mv pid.new pid; exec sleep 100;;\nesac\n'
        'exec "$REAL" "$@"\n'
    )
    slow.chmod(0o755)
    args = [sys.executable, "-m", "quality_ladder", source, *GRID, "--out=out"]
    args += ["--backend=cpu", "--ffmpeg", harness.FFMPEG, "--encode-with", slow]
    env = {**os.environ, "PYTHONPATH": str(harness.ROOT), "REAL": str(harness.FFMPEG)}
    with subprocess.Popen(
        args,
        env=env,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / "pid").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        process.send_signal(stop)
        stderr = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert "Traceback" not in stderr
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
    assert len(list((tmp_path / "out").rglob("*.mkv"))) == 1
    assert made(ladder(source, *GRID)) == 3


@pytest.mark.parametrize(
    ("args", "hint"),
    [
        (["--encoder", "nonsense"], "mpeg4"),
        (["--encoder", "ffv1"], "--crf-option"),
        (["--crf", "4,32"], "from 1 to 31"),
        (["--crf", "4.5"], "whole numbers"),
        (["--heights", "96,720"], "above the source's 192"),
        (["--pix-fmt", "yuv444p"], "only yuv420p"),
        (["--encoder-option", "q=3"], "override"),
        (["--encoder-option", "mbs_per_slice=4"], "mpeg4 has no option mbs_per_slice"),
        (["--encoder-option", "nonsense=4"], "mpeg4 has no option nonsense"),
        (["--crf-option", "crf"], "mpeg4 has no option crf"),
        (["--encode-with", "nowhere/ffmpeg"], "--encode-with"),
        (["--backend", "cuda"], "could not score"),
    ],
)
def test_refused_before_any_encode(ladder, source, monkeypatch, args, hint):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run = ladder(source, *ONE, *args, status=1)
    assert hint in run.stderr
    assert not run.encodings


def other_ffmpeg(folder, encoder):
    """Stands for a user's ffmpeg: it has no quality filter, and MPEG-4 under another name."""
    folder.mkdir()
    (folder / "ffmpeg").write_text(f"""#!/bin/sh
for word; do
    shift
    case $word in *quality=*) exit 1;; {encoder}) word=mpeg4;;
        encoder={encoder}) "{harness.FFMPEG}" -h encoder=mpeg4 | sed s/mpeg4/{encoder}/; exit;;
    esac
    set -- "$@" "$word"
done
exec "{harness.FFMPEG}" "$@"
""")
    (folder / "ffmpeg").chmod(0o755)
    return folder / "ffmpeg"


def test_the_first_ffmpeg_that_has_the_encoder_encodes(ladder, source, tmp_path, monkeypatch):
    def encoded_with(*args, out):
        run = ladder(source, *ONE, "--crf-option", "q", *args, out=out)
        assert run.renditions[0]["scores"]["psnr_y"] > 25
        return run.encodings[0][0]

    lacking = other_ffmpeg(tmp_path / "a", "libelse")
    first, second = (other_ffmpeg(tmp_path / name, "libother") for name in "bc")
    refused = ladder(source, *ONE, "--encoder", "libother", status=1).stderr
    assert "put it on PATH or give --encode-with FFMPEG" in refused
    assert encoded_with("--encoder", "libother", "--encode-with", second, out="1") == str(second)

    folders = [str(program.parent) for program in (lacking, first, second)]
    monkeypatch.setenv("PATH", os.pathsep.join([*folders, os.environ["PATH"]]))
    assert encoded_with("--encoder", "libother", out="2") == str(first)
    assert encoded_with(out="3") == str(harness.FFMPEG)
    named = ladder(source, *ONE, "--encoder", "libother", "--encode-with", lacking, status=1)
    assert f"no encoder libother in {lacking}." in named.stderr


def test_an_option_without_effect_is_pointed_out(ladder, source):
    args = ["--encoder", "ffv1", "--crf-option", "q", "--crf", "1,2"]
    assert "had no effect" in ladder(source, *ONE, *args).stderr


@pytest.mark.parametrize("encoder", ["mpeg4", "prores_ks"])
def test_deep_full_range_source_with_a_variable_rate(ladder, tmp_path, encoder):
    uneven = "testsrc2=s=256x192:r=30:d=0.3,settb=1/1000,setpts='N*33+mod(N,3)*14'"
    args = ["-fps_mode", "passthrough", "-enc_time_base", "1/1000", "-color_range", "pc"]
    master = tmp_path / "master.mkv"
    clips.encode(master, uneven, *args, "-pix_fmt", "yuv422p10le", codec="ffv1")
    run = ladder(master, *ONE, "--encoder", encoder, "--heights", "192", "--crf", "2")
    assert run.renditions[0]["frames"] == 9
    assert run.renditions[0]["scores"]["psnr_y"] > 40


def help_text(name, option=""):
    return f"Encoder {name} [x]:\n    Supported pixel formats: yuv420p\nAVOptions:\n{option}\n"


QP = "  -qp    <int>    E..V....... quantizer (from -1 to 255) (default -1)"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("libx264", "-crf:v 20"),
        ("libx265", "-crf:v 20"),
        ("libsvtav1", "-crf:v 20"),
        ("libaom-av1", "-b:v 0 -crf:v 20"),
        ("libvpx-vp9", "-b:v 0 -crf:v 20"),
        ("hevc_nvenc", "-rc vbr -b:v 0 -cq:v 20"),
        ("h264_qsv", "-global_quality:v 20"),
        ("librav1e", "-qp:v 20"),
        ("mjpeg", "-qmin 1 -q:v 20"),
    ],
)
def test_quality_option(name, expected):
    assert parse_encoder(help_text(name, QP), None).quality_args(20) == expected.split()


@pytest.mark.parametrize(
    ("name", "crf"),
    [("libsvtav1", 0), ("h264_nvenc", 0), ("libx264", 52), ("librav1e", 256), ("librav1e", 1.5)],
)
def test_values_that_would_be_changed_in_silence(name, crf):
    with pytest.raises(LadderError, match="takes"):
        parse_encoder(help_text(name, QP), None).quality_args(crf)
