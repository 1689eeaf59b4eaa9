"""Renditions that do not show the source's pictures as they are."""

import ladder_clips as clips
import pytest

SOURCE = "testsrc2=s=256x192:r=30:d=0.2"
PSNR = ["--metrics", "psnr"]


@pytest.fixture
def master(tmp_path):
    return clips.encode(tmp_path / "master.mkv", SOURCE, codec="ffv1")


def test_size_close_to_the_sources(ladder, master, tmp_path):
    near = clips.encode(tmp_path / "near.mp4", master, "-vf", "scale=256:188,setsar=1")
    (rendition,) = ladder(master, near, *PSNR, "--scaler", "bicubic").renditions
    clips.assert_scores(rendition, clips.separate_run(near, master, "psnr:scaler=bicubic"))


def test_own_encode_close_to_the_sources_size(ladder, master):
    run = ladder(master, "--encoder", "mpeg4", "--heights", 188, "--crf", 4, *PSNR)
    assert run.renditions[0]["scores"]["psnr_y"] > 30


@pytest.mark.parametrize("options", [[], ["--source-filter", "crop=256:144"]])
def test_cropped_rendition(ladder, master, tmp_path, options):
    cropped = clips.encode(tmp_path / "cropped.mp4", master, "-vf", "crop=256:144")
    (rendition,) = ladder(master, cropped, *options, *PSNR).renditions
    assert "crop=256:144" in rendition["source_filter"]
    expected = clips.separate_run(cropped, master, "metrics=psnr", ref_filters="crop=256:144")
    clips.assert_scores(rendition, expected)


def test_deinterlaced_rendition(ladder, tmp_path):
    fields = "testsrc2=s=256x96:r=60:d=0.6,weave,setsar=1,setparams=field_mode=tff"
    master = clips.encode(tmp_path / "master.mkv", fields, codec="ffv1")
    encode = clips.encode(tmp_path / "encode.mp4", master, "-vf", "yadif", q=2)
    (rendition,) = ladder(master, encode, *PSNR).renditions
    expected = clips.separate_run(encode, master, "metrics=psnr", ref_filters="yadif")
    clips.assert_scores(rendition, expected)


@pytest.mark.parametrize("options", [[], ["--offset", "20"]])
def test_rendition_that_starts_late(ladder, tmp_path, options):
    master = clips.encode(tmp_path / "master.mkv", "testsrc2=s=128x96:r=30:d=3", codec="ffv1")
    late = clips.encode(tmp_path / "late.mp4", master, "-vf", "trim=start_frame=20,setpts=N/30/TB")
    (rendition,) = ladder(master, late, *options, *PSNR).renditions
    assert (rendition["offset"], rendition["frames"]) == (20, 70)
    clips.assert_scores(rendition, clips.separate_run(late, master, "metrics=psnr:offset=20"))
