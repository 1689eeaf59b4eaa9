"""A broken rendition is named, and costs the others nothing."""

import fcntl
import random

import ladder_clips as clips
import pytest


def missing(path, source):
    pass


def not_video(path, source):
    path.write_text("<html>404</html>")


def too_large(path, source):
    clips.encode(path, source, "-s", "320x240")


def other_range(path, source):
    clips.encode(path, source, "-color_range", "pc", codec="ffv1")


def cut_off(path, source):
    data = clips.encode(path, source).read_bytes()
    path.write_bytes(data[: len(data) // 2])


def damaged_half_way(path, source):
    data = bytearray(clips.encode(path, source).read_bytes())
    middle = len(data) // 2
    data[middle : middle + 300] = random.Random(1).randbytes(300)
    path.write_bytes(data)


@pytest.mark.parametrize(
    "make", [missing, not_video, too_large, other_range, cut_off, damaged_half_way]
)
def test_the_others_are_kept(ladder, source, good, small, tmp_path, make):
    make(tmp_path / "bad.mkv", source)
    run = ladder(source, good, "bad.mkv", small, "--metrics", "psnr", status=1)
    (failure,) = run.json["failed"]
    assert failure["path"] == "bad.mkv"
    assert f"bad.mkv: {failure['error']}" in run.stderr
    assert len(run.passes) == 1
    for rendition, path in zip(run.renditions, [good, small], strict=True):
        clips.assert_scores(rendition, clips.separate_run(path, source, "metrics=psnr"))


@pytest.mark.parametrize("make", [cut_off, damaged_half_way])
def test_a_damaged_source_fails_the_run(ladder, source, good, tmp_path, make):
    make(tmp_path / "bad.mkv", source)
    run = ladder("bad.mkv", good, "--metrics", "psnr", status=1)
    assert "bad.mkv: the source is damaged" in run.stderr
    assert run.json["source"]["damaged"]
    assert len(run.renditions) == 1


def test_one_that_ends_early_is_not_ranked(ladder, source, good, small, tmp_path):
    early = clips.encode(tmp_path / "early.mkv", source, "-frames:v", 10, q=2)
    run = ladder(source, early, good, small, "--metrics", "psnr", status=1)
    assert [(r["partial"], r["on_hull"], r["frames"]) for r in run.renditions] == [
        (True, False, 10),
        (False, True, 30),
        (False, True, 30),
    ]
    assert "early.mkv" in run.stderr.splitlines()[-1]


def test_one_that_lost_a_segment_is_not_ranked(ladder, source, good, tmp_path):
    args = ["-vf", "select='not(between(n,5,24))'", "-fps_mode", "passthrough"]
    holed = clips.encode(tmp_path / "holed.mkv", source, *args, q=3)
    slow = clips.encode(tmp_path / "slow.mkv", source, "-vf", "framestep=10")
    run = ladder(source, holed, good, slow, "--metrics", "psnr", status=1)
    assert [r["partial"] for r in run.renditions] == [True, False, False]
    assert "holed.mkv: it skips 20 of the source's frames" in run.stderr
    assert "it skips 20" in ladder(source, holed, "--metrics", "psnr").stderr


def test_equally_short_test_encodes_are_ranked_with_a_warning(ladder, source, tmp_path):
    encodes = [clips.encode(tmp_path / f"{q}.mp4", source, "-frames:v", 10, q=q) for q in (3, 9)]
    for rendition in ladder(source, *encodes, "--metrics", "psnr").renditions:
        assert rendition["on_hull"]
        assert any("10" in warning for warning in rendition["warnings"])


def test_size_change_half_way(ladder, source, good, tmp_path):
    parts = [
        clips.encode(tmp_path / f"{n}.ts", source, "-vf", trim, codec="mpeg2video")
        for n, trim in enumerate(["trim=end_frame=15", "trim=start_frame=15,scale=128:96"])
    ]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    run = ladder(source, good, "both.ts", "--metrics", "psnr")
    clips.assert_scores(run.renditions[0], clips.separate_run(good, source, "metrics=psnr"))
    assert [rendition["partial"] for rendition in run.renditions] == [False, False]


def test_one_that_is_larger_than_the_source(ladder, small, good):
    advice = ladder(small, good, "--metrics", "psnr", status=1).stderr
    remedy = advice.split("If so, put ")[1].split()[:2]
    assert ladder(small, good, *remedy, "--metrics", "psnr").json["rungs"] == [str(good)]


def test_one_that_misses_a_gate(ladder, source, good, small):
    run = ladder(source, good, small, "--metrics=psnr", "--filter-option=min_psnr_y=36", status=1)
    assert [failure["path"] for failure in run.json["failed"]] == [str(small)]
    assert run.json["rungs"] == [str(good)]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_that_scores_nothing_leaves_the_earlier_result(ladder, source, good, small):
    before = snapshot(ladder(source, good, "--metrics", "psnr").out)
    assert "nothing.mp4: no such file" in ladder("nothing.mp4", good, status=1).stderr
    ladder(source, "nothing.mp4", status=1)
    assert "nonsense" in ladder(source, good, "--filter-option", "nonsense=1", status=2).stderr
    assert snapshot(ladder(small, good, "--metrics", "psnr", status=1).out) == before


def test_a_new_result_replaces_only_the_earlier_one(ladder, source, good, small):
    out = ladder(source, good, small, "--metrics", "psnr").out
    (out / "frames" / "mine.json").write_text("{}")
    run = ladder(source, small, "--metrics", "psnr")
    assert [rendition["path"] for rendition in run.renditions] == [str(small)]
    assert {path.name for path in (out / "frames").iterdir()} == {"mine.json", "01-small.mkv.json"}


def test_two_runs_cannot_share_a_folder(ladder, source, good, tmp_path):
    (tmp_path / "out").mkdir()
    with (tmp_path / "out" / ".ladder-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run" in ladder(source, good, status=1).stderr
