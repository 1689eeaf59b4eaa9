"""Pictures that shift against their timestamps are followed, or the run names the offset."""

import re
import xml.etree.ElementTree as ET

import clips
import ground_truth
import harness
import pytest
from clips import convert, encode, in_step, reference, score

RETIME = "setpts=N/25/TB"


def lossless(shown):
    """The given pictures at a steady rate; None is black."""
    black = bytes([16] * clips.LUMA + [128] * (clips.LUMA // 2))
    path = clips.new_path("yuv")
    path.write_bytes(b"".join(black if n is None else clips.picture(n) for n in shown))
    joined = clips.new_path("y4m")
    harness.ffmpeg(*clips.raw_input(path), joined)
    return joined


def edited(shown, length=60):
    return encode(lossless(shown)), reference(length)


def pairs(shown):
    return {n: frame for n, frame in enumerate(shown) if frame is not None}


def shifts(run):
    return [(shift["frame"], shift["size"]) for shift in run.log["shifts"]]


def test_every_shift_is_followed_and_reported(backend):
    shown = [*range(2, 20), 19, 19, 19, *range(20, 40), *range(41, 60)]
    dist, ref = edited(shown)
    run = score(backend, dist, ref)
    run.assert_pairs(dist, pairs(shown))
    assert shifts(run) == [(0, 2), (21, -3), (41, 1)]
    (warning,) = run.warnings
    assert "shift by +2 at frame 0, -3 at frame 21, +1 at frame 41," in warning


def test_strict_fails_on_a_shift_that_leaves_no_frame_out():
    dist, ref = edited([*range(20), 19, *range(20, 60)])
    run = score(harness.CPU, dist, ref, "strict=1", check=False)
    run.assert_refused("strict", "-1 at frame 21")


def test_xml_lists_the_shifts():
    log = clips.new_path("xml")
    score(harness.CPU, *edited([*range(20), *range(22, 60)]), log=log)
    assert [shift.attrib for shift in ET.parse(log).iter("shift")] == [{"frame": "20", "size": "2"}]


def test_the_warning_stays_short():
    shown = [n for n in range(120) if n % 10 != 9]
    dist, ref = edited(shown[:-2], 120)
    run = score(harness.CPU, dist, ref)
    run.assert_pairs(dist, pairs(shown[:-2]))
    assert len(shifts(run)) == 11
    assert "at frame 72 and 3 more times" in run.warnings[0]


@pytest.mark.parametrize("leader", [[0], [0] * 16, [None], [None] * 16])
def test_a_leader_is_left_out(leader):
    dist, ref = edited([*leader, *range(60)])
    run = score(harness.CPU, dist, ref)
    run.assert_pairs(dist, {len(leader) + n: n for n in range(60)})
    assert shifts(run) == [(len(leader), -len(leader))]


def test_a_shift_that_could_be_a_smear_is_an_error_if_the_lengths_agree():
    """In steady motion the mean of three frames looks like the middle one."""
    shown = [n / 4 for n in range(-1, 60)]
    dist, ref = convert(lossless(shown), "mkv", "-c:v", "mpeg4", "-q:v", 2), lossless(shown[1:])
    score(harness.CPU, dist, ref, check=False).assert_refused("faintly", "sync=index:offset=-1;")
    right = score(harness.CPU, dist, lossless(shown), "strict=1").scores
    assert score(harness.CPU, dist, ref, "sync=index:offset=-1").scores == right[1:]
    assert len(score(harness.CPU, dist, ref, "sync=pts").scores) == 60


def test_frames_from_elsewhere_are_left_out():
    shown = [*range(20), *[None] * 5, *range(20, 60)]
    dist, ref = edited(shown)
    score(harness.CPU, dist, ref).assert_pairs(dist, pairs(shown))


@pytest.mark.parametrize("gap", [1, 16])
def test_motion_reaches_across_frames_from_elsewhere(gap):
    options = "feature='name=motion|name=motion\\:motion_five_frame_window=true'"

    def motion(shown):
        frames = score(harness.CPU, *edited(shown), options).log["frames"]
        return [[v for key, v in f["metrics"].items() if "motion" in key] for f in frames]

    assert motion([*range(20), *[None] * gap, *range(20, 60)]) == motion(range(60))


@pytest.mark.parametrize("length", [1, 5, 16, 30])
def test_a_freeze_is_the_encodes_fault(length):
    dist, ref = edited([*range(10), *[9] * length, *range(10 + length, 60)])
    run = score(harness.CPU, dist, ref, "strict=1")
    run.assert_pairs(dist, in_step(range(60)))
    assert run.warnings == []


def test_frames_before_time_zero():
    dist, ref = edited(range(9, 60))
    run = score(harness.CPU, dist, ref, ref_filters="setpts=PTS-9/25/TB")
    run.assert_pairs(dist, pairs(range(9, 60)))


@pytest.mark.parametrize("rate", [25, 20])
def test_transcode_of_video_that_starts_after_its_audio(rate):
    late = clips.new_path("mkv")
    inputs = [*harness.lavfi("sine=d=3"), "-itsoffset", 0.2, "-i", reference(60)]
    harness.ffmpeg(*inputs, "-c:v", "ffv1", "-c:a", "pcm_s16le", late)
    converted = convert(late, "y4m", "-r", rate, "-vf", "fps=25:start_time=0")
    shown = [clips.decoded(reference(60)).index(frame) for frame in clips.decoded(converted)]
    found = {
        f["frameNum"]: f["referenceNum"]
        for f in score(harness.CPU, encode(converted), late).log["frames"]
    }
    assert found.items() <= pairs(shown).items()
    assert {*found.values()} >= {*shown[:-2]} - {0}


def test_skipped_pairs_do_not_hide_a_shift():
    shown = [*range(10), *range(12, 60)]
    dist, ref = edited(shown)
    run = score(harness.CPU, dist, ref, "n_subsample=7")
    run.assert_pairs(dist, {n: shown[n] for n in range(0, len(shown), 7)})
    assert shifts(run) == [(10, 2)]


def unique_pictures(first, end, rate=25):
    """Never like each other again, as those of clips.picture() come to be."""
    noise = f"color=gray:s=64x36:r={rate},noise=c0s=100:c0f=t+u,gblur=sigma=1"
    return f"{noise},trim=start_frame={first}:end_frame={end},setpts=PTS-STARTPTS"


def named_offset(run):
    run.assert_refused("too far away")
    assert "Quality" not in run.said
    return int(re.search(r"offset=(-?\d+)", run.said)[1])


@pytest.mark.parametrize("offset", [17, -17, 250, -250])
@pytest.mark.parametrize("length", [30, 400])
def test_an_offset_beyond_reach_is_named(offset, length):
    dist, ref = (unique_pictures(max(n, 0), abs(offset) + length) for n in (offset, -offset))
    assert named_offset(score(harness.CPU, dist, ref, check=False)) == offset
    assert score(harness.CPU, dist, ref, f"offset={offset}:strict=1").scores == [60] * length


@pytest.mark.parametrize("offset", [1400, -1400])
def test_max_offset_looks_further(offset):
    dist, ref = (unique_pictures(max(n, 0), abs(offset) + 50) for n in (offset, -offset))
    assert named_offset(score(harness.CPU, dist, ref, "max_offset=60", check=False)) == offset


@pytest.mark.parametrize("offset", [120, -60])
def test_an_offset_beyond_reach_at_another_rate(offset):
    dist = f"{unique_pictures(max(offset, 0), 300, 50)},fps=25"
    ref = unique_pictures(max(-2 * offset, 0), 300, 50)
    named = named_offset(score(harness.CPU, dist, ref, check=False))
    assert score(harness.CPU, dist, ref, f"offset={named}").scores == [60] * 90


def test_a_run_that_is_cut_short_is_checked_too():
    dist, ref = unique_pictures(30, 400), unique_pictures(0, 400)
    assert named_offset(score(harness.CPU, dist, ref, args=["-t", 3], check=False)) == 30


def test_a_part_that_was_cut_out():
    cut = f"select='not(between(n,50,99))',{RETIME}"
    whole = unique_pictures(0, 200)
    run = score(harness.CPU, whole, whole, dist_filters=cut, check=False)
    run.assert_refused("cut out", "sync=pts")
    assert score(harness.CPU, whole, whole, dist_filters=cut, ref_filters=cut).scores == [60] * 150
    assert len(score(harness.CPU, whole, whole, "sync=pts", dist_filters=cut).scores) == 150


def test_an_encode_that_loops_is_not_an_offset():
    once = unique_pictures(0, 60)
    run = score(harness.CPU, once, once, dist_filters=f"loop=2:60,{RETIME}")
    assert run.scores == [60] * 60


@pytest.mark.parametrize("conversion", ["fps=1", "framestep=120", "fps=1:round=down"])
def test_one_frame_in_120(conversion):
    whole = unique_pictures(0, 600, 120)
    run = score(harness.CPU, whole, whole, dist_filters=conversion)
    assert run.scores == [60] * 5
    assert shifts(run) == []


def test_output_rate_of_one_frame_in_40():
    """Its first two frames are neighbours."""
    ref = reference(100, 40)
    converted = convert(ref, "y4m", "-r", 1)
    shown = [clips.decoded(ref).index(frame) for frame in clips.decoded(converted)]
    dist = encode(converted, "-frames:v", 4)
    score(harness.CPU, dist, ref).assert_pairs(dist, pairs(shown[:4]))


@pytest.mark.parametrize("size", ["3x2", "33x19", "300x170", "40x2883"])
@pytest.mark.parametrize("pixels", ["yuv444p", "yuv444p16"])
def test_thumbnails_of_any_size_show_a_flat_picture_as_blank(backend, size, pixels):
    source = f"color=white:d=0.08,scale={size},format={pixels}"
    assert score(backend, source, source).log["blank_frames"] == 2


def test_a_tall_reference_is_followed(backend):
    """Only some of its rows are read for the thumbnail."""
    dist = "testsrc2=s=64x720:d=0.6,trim=start_frame=2,setpts=PTS-STARTPTS"
    run = score(
        backend, dist, "testsrc2=s=64x720:d=0.6", "n_subsample=20", ref_filters="scale=128:1440"
    )
    assert shifts(run) == [(0, 2)]


def test_a_smaller_and_deeper_rendition_is_followed(backend):
    dist = "testsrc2=s=330x190:d=1.2,trim=start_frame=3,setpts=PTS-STARTPTS"
    smaller = "scale=198:114,format=yuv420p10"
    run = score(backend, dist, "testsrc2=s=330x190:d=1.2", "n_subsample=20", dist_filters=smaller)
    assert shifts(run) == [(0, 3)]


@pytest.mark.parametrize("first", range(0, 48, ground_truth.CASES_PER_SCENE))
def test_seeded_encodes(first, monkeypatch):
    """Aligned clips never change. The others must be right where the scene is fast."""
    monkeypatch.setattr(harness, "SHARED", None)
    for seed in range(first, first + ground_truth.CASES_PER_SCENE):
        outcome = ground_truth.judge(seed)
        if outcome.aligned or ("fast pan" in outcome.name and outcome.crf <= ground_truth.GOOD_CRF):
            assert outcome.right, outcome


@pytest.mark.parametrize(("period", "kept"), [(36.5, 128), (36.7, 160)])
def test_smeared_scene_that_repeats_is_not_an_offset(period, kept, tmp_path):
    """A smeared frame looks late, as does the source's frame of the next period."""
    where = f"'40+40*sin(2*PI*n/{period})':'20+20*cos(2*PI*n/{period})'"
    circling = f"trim=end_frame=1,loop=99:1,crop=192:108:{where}:exact=1"
    still = harness.lavfi("testsrc2=s=272x148:d=1")
    source = ground_truth.render(tmp_path, *still, "-vf", circling, "-fps_mode", "passthrough")
    smeared = source[:1]
    for picture in source[1:]:
        smeared.append(ground_truth.blend([smeared[-1], picture], [kept, 256 - kept]))
    dist = ground_truth.write(tmp_path / "dist.y4m", smeared, 30)
    ref = ground_truth.write(tmp_path / "ref.y4m", source, 30)
    assert harness.CPU.scores(dist, ref, "metrics=psnr") == harness.CPU.scores(
        dist, ref, "metrics=psnr:sync=index"
    )
