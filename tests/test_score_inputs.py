"""The files that quality-score reads: raw, piped, packaged, partial and damaged ones."""

import os
import random
import subprocess

import clips
import harness
import pytest
import scoring
from clips import convert


def scores(source, *args, **run_args):
    return scoring.report(source, *args, **run_args).only["scores"]


def plain_scores():
    encode, source = clips.pair()
    return scores(source, encode)


def test_raw_video():
    encode, source = clips.pair()
    assert scores(clips.raw(20), "--size", "64x48", encode) == plain_scores()
    deep = convert(encode, "yuv", "-pix_fmt", "yuv420p10le")
    described = [deep, "--size", "64x48", "--pix-fmt", "yuv420p10le", "--rate", 25]
    assert scores(source, *described)["psnr_y"]["mean"] == pytest.approx(
        plain_scores()["psnr_y"]["mean"], abs=0.05
    )


def test_raw_video_needs_its_size():
    result = scoring.run(clips.raw(20), clips.pair()[0])
    assert (result.returncode, result.stdout) == (1, "")
    assert "--size" in result.stderr


def test_raw_video_of_a_wrong_size_does_not_pass():
    args = [clips.raw(20), "--size", "64x48", "--pix-fmt", "yuv444p10le"]
    assert scoring.report(clips.reference(), clips.raw(21), *args[1:], status=1).only["damaged"]


def test_a_rate_is_not_for_a_file_that_has_its_own():
    encode, source = clips.pair()
    assert "for raw video" in scoring.report(source, encode, "--rate", 30, status=1).only["error"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_rgb_images(tmp_path, jobs):
    harness.ffmpeg("-i", clips.reference(40, 30), tmp_path / "%03d.png")
    encode, log = clips.encode(clips.reference(40, 30)), tmp_path / "ours.csv"
    scoring.report(tmp_path / "%03d.png", "--rate", 30, encode, "--log", log, "--jobs", jobs)
    images = ["-framerate", 30, "-i", tmp_path / "%03d.png"]
    assert log.read_text() == scoring.filter_log(encode, images, tmp_path / "right.csv")


def test_streams(tmp_path):
    encode, source = clips.pair()
    both = tmp_path / "both.mkv"
    inputs = [*harness.lavfi("sine=d=0.8"), "-i", encode, "-i", source]
    codecs = ["-c:a", "pcm_s16le", "-c:v:0", "copy", "-c:v:1", "ffv1"]
    harness.ffmpeg(*inputs, "-map", 0, "-map", 1, "-map", 2, *codecs, both)
    assert scores(both, "--stream", 2, both) == plain_scores()
    assert "no such video" in scoring.report(source, both, "--stream", 0, status=1).only["error"]


@pytest.mark.parametrize("piped", ["source", "encode"])
def test_standard_input(piped):
    source = clips.reference(60)
    encode = clips.encode(source, suffix="mkv")
    files = {"source": source, "encode": encode}
    with subprocess.Popen(["cat", files[piped]], stdout=subprocess.PIPE) as cat:
        files[piped] = "-"
        result = scoring.report(*files.values(), "--jobs", 3, stdin=cat.stdout).only
    assert (result["parts"], result["scores"]) == (1, scores(source, encode))


def test_one_program_writing_to_two_named_pipes(tmp_path):
    pipes = [tmp_path / "source.y4m", tmp_path / "encode.y4m"]
    for pipe in pipes:
        os.mkfifo(pipe)
    encode, source = clips.pair()
    words = [harness.FFMPEG, "-v", "error", "-nostdin", "-y", "-i", source, "-i", encode]
    with subprocess.Popen([*words, "-map", "0", pipes[0], "-map", "1", pipes[1]]) as writer:
        try:
            assert scores(*pipes) == plain_scores()
        finally:
            writer.kill()


@pytest.mark.parametrize("suffix", ["mp4", "ts", "mkv", "m4v"])
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_time_range(tmp_path, suffix, jobs):
    source = clips.reference(120)
    encode = clips.encode(source, "-g", 14, *["-f", "m4v"] * (suffix == "m4v"), suffix=suffix)
    whole, part = tmp_path / "whole.csv", tmp_path / "part.csv"
    scoring.report(source, encode, "--log", whole)
    scoring.report(
        source, encode, "--log", part, "--start", "0:01.2", "--duration", 2, "--jobs", jobs
    )
    assert scoring.column(part, "psnr_y") == scoring.column(whole, "psnr_y")[30:80]


def test_a_start_beyond_the_end():
    result = scoring.run(clips.reference(), clips.pair()[0], "--start", 5)
    assert result.returncode == 1
    assert "--start" in result.stderr


def test_a_playlist(tmp_path):
    source = clips.reference(120)
    encode, playlist = clips.encode(source, "-g", 10, suffix="ts"), tmp_path / "index.m3u8"
    harness.ffmpeg("-i", encode, "-c", "copy", "-hls_time", 0.4, "-hls_list_size", 0, playlist)
    assert scores(source, playlist, "--jobs", 3) == scores(source, encode)

    (tmp_path / "index5.ts").unlink()
    assert "segment" in scoring.report(source, playlist, status=1).only["error"]


def damaged(path, kind):
    data = bytearray(path.read_bytes())
    if kind == "cut off":
        del data[len(data) * 2 // 3 :]
    elif kind == "overwritten":
        data[len(data) // 2 : len(data) // 2 + 1500] = random.Random(1).randbytes(1500)
    else:
        data[:] = b"no video\n" * (kind == "text")
    copy = clips.new_path(path.suffix[1:])
    copy.write_bytes(data)
    return copy


@pytest.mark.parametrize("jobs", [1, 4])
def test_damaged_encodes_are_named_and_the_others_scored(jobs):
    source = clips.reference(120)
    intact = [clips.encode(source, "-movflags", "faststart"), clips.encode(source, suffix="mkv")]
    kinds = ["cut off", "overwritten", "text", "empty"]
    bad = [damaged(path, kind) for path in intact for kind in kinds]
    bad += [damaged(source, "cut off"), source.with_name("missing.mp4"), source.parent]
    bad[-3].write_bytes(bad[-3].read_bytes()[:-1000])
    report = scoring.report(source, *bad, intact[0], "--jobs", jobs, status=1)
    assert report.statuses == ["failed"] * len(bad) + ["scored"]
    assert [path for path in bad if f"{path}: error: " not in report.stderr] == []
    assert all(result["scores"] == {} for result in report.encodes[:-1])
    assert report.encodes[-1]["scores"] == scores(source, intact[0])


@pytest.mark.parametrize("jobs", [1, 4])
def test_a_damaged_source_is_scored_as_far_as_it_goes(jobs):
    source = clips.reference(120)
    master = damaged(convert(source, "mkv", "-c:v", "ffv1"), "cut off")
    report = scoring.report(master, clips.encode(source), "--jobs", jobs, status=1)
    assert report.document["source"]["damaged"]
    assert f"{master}: error: " in report.stderr
    assert 70 < report.only["frames"] < 90


@pytest.mark.parametrize("kind", ["text", "empty"])
def test_a_source_that_cannot_be_read(kind):
    encode, _ = clips.pair()
    result = scoring.run(bad := damaged(encode, kind), encode, "--json")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{bad}: error: " in result.stderr


def test_a_transport_stream_that_starts_between_key_frames():
    source = clips.reference(120)
    whole = convert(source, "ts", "-c:v", "mpeg2video", "-q:v", 3, "-g", 10).read_bytes()
    late = clips.new_path("ts")
    late.write_bytes(whole[len(whole) // 188 // 20 * 188 :])
    result = scoring.report(source, late).only
    assert result["frames"] == 110
    assert result["scores"]["psnr_y"]["min"] > 38
