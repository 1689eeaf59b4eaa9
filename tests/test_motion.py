"""Motion's window: which reference frames make each frame's scores."""

import json
import random

import pytest
from harness import CPU

TAGS = {
    "motion_blend_factor": "mbf_{}",
    "motion_blend_offset": "mbo_{}",
    "motion_five_frame_window": "mffw",
    "motion_fps_weight": "mfw_{}",
    "motion_max_val": "mmxv_{}",
    "motion_moving_average": "mma",
}


def flashes(levels):
    """Flat frames, between which the motion is the difference of their levels."""
    level = "+".join(f"eq(N,{n})*{value}" for n, value in enumerate(levels))
    return f"nullsrc=s=32x16:r=25,trim=end_frame={len(levels)},geq=lum='{level}':cb=128:cr=128"


def expected_scores(levels, options):
    """motion, motion2 and motion3 of each frame, as libvmaf defines them for a whole clip."""
    n, lag = len(levels), 2 if "motion_five_frame_window" in options else 1
    most, weight = options.get("motion_max_val", 10000), options.get("motion_fps_weight", 1)
    factor, offset = options.get("motion_blend_factor", 1), options.get("motion_blend_offset", 40)
    m = [min(abs(levels[i] - levels[i - lag]) * weight, most) if i >= lag else 0 for i in range(n)]

    def motion2(i):
        if i < lag or i == n - 1:
            return m[i]
        return m[3] if lag == i == 2 else min(m[i + 1 - lag], m[i + 1])

    def blend(v):
        return min(v * factor + (1 - factor) * min(offset, v), most)

    p = [blend(motion2(i)) if i >= lag else blend(m[lag]) if n > lag else 0 for i in range(n)]
    averaged = "motion_moving_average" in options
    return [
        [m[i], motion2(i), (p[i] + p[i - 1]) / 2 if averaged and i >= lag else p[i]]
        for i in range(n)
    ]


def assert_motion(backend, folder, dist, ref, levels, instances, extra="", kept=None):
    entries = (["name=motion", *(f"{k}={v}" for k, v in i.items())] for i in instances)
    feature = "|".join("\\:".join(entry) for entry in entries)
    options = f"metrics=psnr:feature='{feature}':log_path=log.json:sync=pts:{extra}"
    backend.compare(dist, ref, options, cwd=folder)
    frames = json.loads((folder / "log.json").read_text())["frames"]
    for instance in instances:
        suffix = "".join(f"_{TAGS[name].format(value)}" for name, value in sorted(instance.items()))
        got = [[f["metrics"][f"integer_motion{k}{suffix}"] for k in ("", 2, 3)] for f in frames]
        expected = expected_scores(levels, instance)
        assert got == [pytest.approx(expected[i], abs=1e-9) for i in kept or range(len(levels))]


@pytest.mark.parametrize("frames", [1, 2, 3, 4, 5, 31])
def test_seeded_options(backend, tmp_path, frames):
    draw = random.Random(frames)
    values = [0.25, 12, "true", 1.5, 70, "true"]
    instances = [{}, {"motion_five_frame_window": "true", "motion_moving_average": "true"}]
    instances += [dict(draw.sample([*zip(TAGS, values, strict=True)], k)) for k in (3, 4, 6)]
    levels = [draw.randrange(16, 140) for _ in range(frames)]
    step = draw.choice([1, 3]) if frames > 5 else 1
    clip, kept = flashes(levels), range(0, frames, step)
    assert_motion(backend, tmp_path, clip, clip, levels, instances, f"n_subsample={step}", kept)


def test_motion_follows_the_pairs(tmp_path):
    """Reference frames in no pair do not count, and one in two pairs counts twice."""
    levels = [20, 90, 35, 120, 60, 61, 150, 18]
    ref = flashes(levels)
    assert_motion(CPU, tmp_path, f"{ref},framestep=2", ref, levels[::2], [{}])
    twice = [level for level in levels for _ in range(2)]
    assert_motion(CPU, tmp_path, f"{ref},fps=50", ref, twice, [{}])


def test_the_last_pair_ends_the_clip(tmp_path):
    levels = [20, 90, 35, 120, 119, 61]
    longer, shorter = flashes(levels), flashes(levels[:4])
    assert_motion(CPU, tmp_path, longer, shorter, levels[:4], [{}])
    assert_motion(CPU, tmp_path, shorter, longer, levels[:4], [{}])


def test_any_number_of_frames_may_follow_the_last_pair(tmp_path):
    levels, instances = [20, 90, 35, 120], [{}, {"motion_five_frame_window": "true"}]
    ref = flashes(levels)
    assert_motion(CPU, tmp_path, f"{ref},tpad=stop=40", ref, levels, instances, "sync=start")
