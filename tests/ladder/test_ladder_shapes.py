"""Renditions that do not show the source's pictures are not ranked."""

import ladder_clips as clips
import pytest

SOURCE = "testsrc2=s=256x192:r=30:d=0.2"


@pytest.fixture
def master(tmp_path):
    return clips.encode(tmp_path / "master.mkv", SOURCE, codec="ffv1")


def test_size_close_to_the_sources(ladder, master, tmp_path):
    near = clips.encode(tmp_path / "near.mp4", master, "-vf", "scale=256:188,setsar=1")
    refused = ladder(master, near, "--metrics", "psnr", status=1)
    assert "--scaler bicubic" in refused.stderr

    (rendition,) = ladder(master, near, "--metrics", "psnr", "--scaler", "bicubic").renditions
    clips.assert_scores(rendition, clips.separate_run(near, master, "psnr:scaler=bicubic"))


def test_own_encode_close_to_the_sources_size(ladder, master):
    run = ladder(master, "--encoder", "mpeg4", "--heights", 188, "--crf", 4, "--metrics", "psnr")
    assert run.renditions[0]["scores"]["psnr_y"] > 30


def test_cropped_rendition(ladder, master, tmp_path):
    cropped = clips.encode(tmp_path / "cropped.mp4", master, "-vf", "crop=256:144")
    refused = ladder(master, cropped, "--metrics", "psnr", "--scaler", "lanczos", status=1)
    assert "crop=256:144" in refused.stderr
    assert "lossless copy" in refused.stderr

    copy = clips.encode(tmp_path / "copy.mkv", master, "-vf", "crop=256:144", codec="ffv1")
    assert ladder(copy, cropped, "--metrics", "psnr").renditions[0]["scores"]["psnr_y"] > 35
