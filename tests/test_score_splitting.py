"""However quality-score cuts a job, the log is that of one sequential run of the filter."""

import clips
import harness
import pytest
import scoring
import split_cases
from clips import convert


@pytest.mark.parametrize("first", range(0, 40, 10))
def test_seeded_files(first, tmp_path_factory):
    seeds = range(first, first + 10)
    parts = [n for seed in seeds for n in split_cases.check(seed, tmp_path_factory.mktemp("case"))]
    assert sum(n > 1 for n in parts) >= 0.7 * len(parts)


def pair():
    source = clips.reference(120)
    return clips.encode(source, "-g", 10), source


def assert_same_log(tmp_path, encode, source, *args, options="metrics=psnr", **kwargs):
    """Returns the encode's part of the report."""
    result = scoring.report(source, encode, "--log", tmp_path / "ours.json", *args).only
    right = scoring.filter_log(encode, source, tmp_path / "right.json", options, **kwargs)
    assert scoring.read_log(tmp_path / "ours.json") == right
    return result


@pytest.mark.parametrize("jobs", [1, 2, 3, 5, 10])
def test_jobs_is_the_number_of_parts(tmp_path, jobs):
    assert assert_same_log(tmp_path, *pair(), "--jobs", jobs)["parts"] == jobs


def test_more_jobs_than_key_frames(tmp_path):
    source = clips.reference(120)
    assert (
        assert_same_log(tmp_path, clips.encode(source, "-g", 50), source, "--jobs", 256)["parts"]
        == 3
    )


@pytest.mark.parametrize("offset", [23, -23])
def test_an_offset(tmp_path, offset):
    whole = clips.reference(120)
    late = convert(whole, "y4m", "-vf", "trim=start_frame=23,setpts=PTS-STARTPTS")
    shown, source = (late, whole) if offset > 0 else (whole, late)
    args, options = ["--offset", offset, "--jobs", 4], f"metrics=psnr:offset={offset}"
    assert (
        assert_same_log(tmp_path, clips.encode(shown), source, *args, options=options)["parts"] > 1
    )


@pytest.mark.parametrize(("chain", "splits"), [("crop=48:32,hflip", True), ("yadif", False)])
def test_only_filters_without_memory_are_split(tmp_path, chain, splits):
    args = ["--filter", chain, "--source-filter", chain, "--jobs", 4]
    result = assert_same_log(tmp_path, *pair(), *args, filters=(chain, chain))
    assert (result["parts"] > 1) == splits


def test_a_stream_without_a_container(tmp_path):
    source = clips.reference(120)
    encode = clips.encode(source, "-f", "m4v", suffix="m4v")
    assert assert_same_log(tmp_path, encode, source, "--jobs", 4)["frames"] == 120


def test_transport_streams_joined_end_to_end(tmp_path):
    source = clips.reference(120)
    halves = [
        clips.encode(source, "-vf", f"trim={frames},setpts=PTS-STARTPTS", suffix="ts")
        for frames in ("end_frame=60", "start_frame=60")
    ]
    joined = tmp_path / "joined.ts"
    joined.write_bytes(b"".join(half.read_bytes() for half in halves))
    assert assert_same_log(tmp_path, joined, source, "--jobs", 4)["frames"] == 120


def test_gates_and_statistics_cover_all_parts():
    encode, source = pair()
    args = [encode, "--gate", "psnr_y.worst_second>=59", "--jobs"]
    one, many = (scoring.report(source, *args, jobs, status=3).only for jobs in (1, 6))
    assert (one.pop("parts"), many.pop("parts")) == (1, 6)
    assert one == many


def test_the_default_metrics_of_a_real_clip(shared, tmp_path):
    small = ["-vf", "scale=320:180", "-frames:v", 36, "-c:v", "mpeg4", "-g", 9, "-bf", 2, "-an"]
    clip = shared / "parity" / "flower.ref.mp4"
    encode, source = (convert(clip, "mp4", *small, "-q:v", q) for q in (12, 2))
    metrics = "vmaf+" * harness.has_builtin_models() + "psnr_hvs+vif+ms_ssim"
    args = ["--metrics", metrics, "--jobs", 3]
    assert (
        assert_same_log(tmp_path, encode, source, *args, options=f"metrics={metrics}")["parts"] > 1
    )
