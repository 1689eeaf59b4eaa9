"""Small videos for the ladder's tests, and their scores from a plain ffmpeg command."""

import json

import harness
import pytest

PICTURE = "testsrc2=s=256x192:r=30:d=1"
DEFAULT = "metrics=" + "vmaf+" * harness.has_builtin_models() + "psnr_hvs+vif+ms_ssim"


def encode(output, source, *args, codec="mpeg4", q=6):
    harness.ffmpeg(*harness.input_args(source), "-c:v", codec, "-q:v", q, *args, f"file:{output}")
    return output


def remux(output, *args):
    harness.ffmpeg(*args, "-c", "copy", f"file:{output}")
    return output


def separate_run(dist, ref, options="", **filters):
    """The mean of each key."""
    frames = harness.CPU.scores(dist, ref, options, **filters)
    return {key: sum(frame[key] for frame in frames) / len(frames) for key in frames[0]}


def assert_scores(rendition, expected):
    """Equal on every back end, but for the rounding of the printed values."""
    assert rendition["scores"] == pytest.approx(expected, abs=2e-9, rel=0)


def video_bits(path):
    run = harness.ffprobe("-select_streams", "v:0", "-show_packets", "-of", "json", path)
    return 8 * sum(int(packet["size"]) for packet in json.loads(run.stdout)["packets"])
