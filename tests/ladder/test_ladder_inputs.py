"""Streaming packages, and files that need options or turning."""

from pathlib import Path

import harness
import ladder_clips as clips
import pytest

PSNR = ["--metrics", "psnr"]
ENCODE = ["--encoder", "mpeg4", "--crf", "2", *PSNR]


@pytest.fixture(scope="module")
def variants(media, source):
    args = ["-g", 6, "-bsf:v", "dump_extra", "-s"]
    return [
        clips.encode(media / f"{size}.mp4", source, *args, size) for size in ("256x192", "128x96")
    ]


def package(variants, *args):
    """With audio, and five segments for each variant."""
    inputs = ["-i", variants[0], "-i", variants[1], *harness.lavfi("sine=d=1")]
    harness.ffmpeg(*inputs, "-map", 0, "-map", 1, "-map", 2, "-c:v", "copy", "-c:a", "aac", *args)


def hls(variants, *args):
    streams = ["-var_stream_map", "v:0 v:1 a:0"]
    package(variants, "-hls_time", 0.2, "-hls_list_size", 0, *streams, *args, "./v%v.m3u8")
    entries = [f"#EXT-X-STREAM-INF:BANDWIDTH=1000\nv{n}.m3u8\n" for n in (2, 0, 1)]
    Path("master.m3u8").write_text("".join(["#EXTM3U\n", *entries]))
    return "master.m3u8"


def assert_as_the_files(ladder, source, variants, manifest):
    run = ladder(source, manifest, *variants, *PSNR)
    packaged, files = run.renditions[:2], run.renditions[2:]
    for variant, file in zip(packaged, files, strict=True):
        assert variant["name"] == f"{manifest}#{variant['stream']}"
        for field in ("width", "height", "frames", "scores", "bitrate"):
            assert variant[field] == file[field]
    assert run.json["rungs"] == [variant["name"] for variant in reversed(packaged)]
    return packaged


@pytest.mark.parametrize(
    "args", [[], ["-hls_segment_type", "fmp4"], ["-hls_flags", "single_file+omit_endlist"]]
)
def test_every_variant_of_hls_is_a_rendition(ladder, source, variants, args):
    assert_as_the_files(ladder, source, variants, hls(variants, *args))


@pytest.mark.parametrize("args", [[], ["-single_file", 1], ["-use_timeline", 0]])
def test_every_variant_of_dash_is_a_rendition(ladder, source, variants, args):
    package(variants, "-seg_duration", 0.2, *args, "./package.mpd")
    if not harness.ffmpeg("-h", "demuxer=dash").stdout.startswith("Demuxer"):
        assert "reads no DASH" in ladder(source, "package.mpd", status=1).stderr
        pytest.skip("this build has no DASH demuxer")
    assert_as_the_files(ladder, source, variants, "package.mpd")


def test_a_package_as_the_source_needs_a_stream(ladder, variants):
    master = hls(variants)
    advice = ladder(master, variants[0], *PSNR, status=1).stderr
    stream = advice.split("give --stream and one of ")[1].split(",")[0]
    run = ladder(master, "--stream", stream, variants[0], *PSNR)
    assert run.renditions[0]["scores"]["psnr_y"] == 60


@pytest.mark.parametrize("lost", ["v1.m3u8", "v12.ts"])
def test_a_variant_that_lacks_a_file_is_named(ladder, source, variants, lost):
    master = hls(variants)
    Path(lost).unlink()
    run = ladder(source, master, *PSNR, status=1)
    assert [rendition["height"] for rendition in run.renditions] == [192]
    assert [failure["path"][: len(master)] for failure in run.json["failed"]] == [master]


def test_raw_source(ladder, source, good):
    layout = ["-pix_fmt", "yuv420p", "-f", "rawvideo"]
    raw = clips.encode("master.yuv", source, *layout, codec="rawvideo")
    assert "give --size WxH after it" in ladder(raw, good, status=1).stderr
    options = ["--size", "256x192", "--pix-fmt", "yuv420p", "--rate", "30"]
    given, made = ladder(raw, *options, good, "--heights", 192, *ENCODE).renditions
    clips.assert_scores(given, clips.separate_run(good, source, "metrics=psnr"))
    assert (made["frames"], made["frame_rate"]) == (30, 30)


def test_images_as_the_source(ladder, source):
    clips.encode("%03d.png", source, "-frames:v", 3, codec="png")
    run = ladder("%03d.png", "--rate", "24", "--heights", 192, *ENCODE)
    assert (run.renditions[0]["frames"], run.renditions[0]["frame_rate"]) == (3, 24)
    assert run.renditions[0]["scores"]["psnr_y"] > 40


def test_rotation_in_an_sei(ladder, shared):
    """Only the first frame carries it."""
    stored = clips.remux("stored.mp4", "-i", shared / "parity/flower.ref.mp4", "-frames:v", 4)
    message = "h264_metadata=display_orientation=insert:rotate=90"
    phone = clips.remux("phone.ts", "-i", stored, "-bsf:v", message)
    turn = ["-vf", "transpose=cclock,scale=108:192"]
    upright = clips.encode("upright.mkv", ["-i", stored], *turn, q=2)
    run = ladder(phone, upright, "--heights", 192, *ENCODE)
    assert (run.json["source"]["width"], run.json["source"]["height"]) == (540, 960)
    for rendition in run.renditions:
        assert (rendition["width"], rendition["height"], rendition["frames"]) == (108, 192, 4)
        assert rendition["percentiles"]["psnr_y"]["min"] > 25
    assert "lacks the pictures" not in run.stderr


def test_rotation_by_option(ladder, source):
    run = ladder(source, "--rotate", 90, "--heights", 256, *ENCODE)
    assert run.renditions[0]["width"] == 192
    assert run.renditions[0]["scores"]["psnr_y"] > 40
