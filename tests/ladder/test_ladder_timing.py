"""Neither odd timestamps nor a lower frame rate win a rendition a rung."""

import harness
import ladder_clips as clips
import pytest

PSNR = ["--metrics", "psnr"]


@pytest.fixture(scope="module")
def stream(media, source):
    return clips.encode(media / "stream.ts", source, "-g", 10, codec="mpeg2video")


@pytest.mark.parametrize(
    ("name", "jump"), [("a.ts", 60), ("a.ts", 3), ("a.ts", 0.3), ("a.mkv", 60)]
)
def test_a_jump_in_the_timestamps_changes_nothing(ladder, source, stream, name, jump):
    later = f"if(gte(N\\,20)\\,{jump}/TB\\,0)"
    clips.remux(name, "-i", stream, "-bsf:v", f"setts=pts=PTS+{later}:dts=DTS+{later}")
    plain, jumping = ladder(source, stream, name, *PSNR).renditions
    assert plain["bitrate"] == clips.video_bits(stream)  # it lasts one second
    assert jumping["bitrate"] == pytest.approx(plain["bitrate"], rel=0.002)  # Matroska rounds times
    assert (jumping["scores"], jumping["frame_rate"]) == (plain["scores"], 30)


def test_a_jump_where_the_sources_sound_outlasts_its_video(ladder, source, stream):
    sound = [*harness.lavfi("sine=d=2"), "-c:a", "mp2"]
    harness.ffmpeg("-i", source, *sound, "-c:v", "copy", "sound.mkv")
    later = "if(gte(N\\,20)\\,3/TB\\,0)"
    clips.remux("jump.ts", "-i", stream, "-bsf:v", f"setts=pts=PTS+{later}:dts=DTS+{later}")
    (jumping,) = ladder("sound.mkv", "jump.ts", *PSNR).renditions
    assert jumping["bitrate"] == pytest.approx(clips.video_bits(stream), rel=0.002)
    assert jumping["frames"] == 30


def test_joined_segments(ladder, source, tmp_path):
    cuts = [f"trim=start_frame={n}:end_frame={n + 10},setpts=PTS-STARTPTS" for n in (0, 10, 20)]
    parts = [
        clips.encode(tmp_path / "part.ts", source, "-vf", cut, codec="mpeg2video").read_bytes()
        for cut in cuts
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    (joined,) = ladder(source, "joined.ts", *PSNR).renditions
    assert (joined["bitrate"], joined["frames"]) == (clips.video_bits("joined.ts"), 30)


def test_a_picture_that_the_source_holds_too_counts_for_its_time(ladder):
    held = f"{clips.PICTURE},select='not(between(n,5,16))'"
    master = clips.encode("master.nut", held, "-fps_mode", "passthrough", codec="ffv1")
    encode = clips.encode("encode.nut", ["-i", master], "-fps_mode", "passthrough")
    (rendition,) = ladder(master, encode, *PSNR).renditions
    assert (rendition["bitrate"], rendition["frames"]) == (clips.video_bits(encode), 18)


def test_a_slideshow_is_no_rung(ladder, source, good, small):
    slides = clips.encode("slides.mp4", source, "-vf", "framestep=10", q=2)
    run = ladder(source, slides, good, small, *PSNR)
    slideshow, best, _ = run.renditions
    assert slideshow["scores"]["psnr_y"] > best["scores"]["psnr_y"]
    assert slideshow["bitrate"] < best["bitrate"]
    assert [r["lower_rate"] for r in run.renditions] == [True, False, False]
    assert run.json["rungs"] == [str(small), str(good)]
    rows = {words[0]: words[2] for words in map(str.split, run.stdout.splitlines()[:4])}
    assert rows == {"rendition": "fps", "good.mp4": "30", "small.mkv": "30", "slides.mp4": "3"}
    assert "fps" not in ladder(source, good, small, *PSNR).stdout
    assert "only 3 of the source's 30 frames a second" in ladder(source, slides, *PSNR).stderr


def test_half_the_rate_carries_the_ladder_on_below(ladder, source, good):
    dear, cheap = (clips.encode(f"{q}.mp4", source, "-vf", "framestep=2", q=q) for q in (2, 20))
    run = ladder(source, good, dear, cheap, *PSNR)
    assert run.json["rungs"][0] == cheap
    assert run.json["rungs"][-1] == str(good)
    half = run.renditions[2]
    assert (half["frames"], half["frame_rate"], half["partial"]) == (15, 15, False)
    assert half["bitrate"] == clips.video_bits(cheap)
    clips.assert_scores(half, clips.separate_run(["-i", cheap], source, "metrics=psnr"))
