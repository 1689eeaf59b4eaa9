"""Runs the commands of doc/recipes.md as they are written."""

import csv
import json
import re
import shutil

import harness
import pytest
import vmaf_checks

SECTIONS = (harness.ROOT / "doc" / "recipes.md").read_text().split("\n## ")[1:]
RECIPES = {
    section.splitlines()[0]: "".join(re.findall(r"```sh\n(.*?)```", section, re.S))
    for section in SECTIONS
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Frames 3 and 7 of the encode are damaged."""
    folder = tmp_path_factory.mktemp("recipes")
    source, mpeg4 = folder / "source.mp4", ["-c:v", "mpeg4", "-q:v", 2]
    harness.ffmpeg(*harness.lavfi("testsrc2=s=192x176:d=0.4"), *mpeg4, source)
    damage = "avgblur=2:enable='eq(n,3)',avgblur=5:enable='eq(n,7)'"
    harness.ffmpeg("-i", source, "-vf", damage, *mpeg4, folder / "encode.mp4")
    return folder


@pytest.fixture(scope="module")
def scores(folder):
    return harness.CPU.scores(folder / "encode.mp4", folder / "source.mp4")


@pytest.fixture(scope="module")
def vmaf(folder):
    vmaf_checks.require_builtin_models()
    frames = harness.CPU.scores(folder / "encode.mp4", folder / "source.mp4", "metrics=vmaf")
    return [frame["vmaf"] for frame in frames]


def cook(title, folder, *clients, check=True):
    env = harness.client_env(*clients)
    return harness.run(["sh", "-ec", RECIPES[title]], cwd=folder, env=env, check=check)


def rows(path):
    return [[float(cell) for cell in row if cell] for row in csv.reader(path.open()) if row]


def logged(path):
    return [frame["metrics"]["psnr_hvs"] for frame in json.loads(path.read_text())["frames"]]


def test_gate(folder, scores):
    cook("A quality gate", folder)
    assert logged(folder / "log.json") == [frame["psnr_hvs"] for frame in scores]


def test_gate_on_the_worst_second(tmp_path):
    """One second in six is blurred, which the mean forgives."""
    vmaf_checks.require_builtin_models()
    source, encode = tmp_path / "source.mp4", tmp_path / "encode.mp4"
    mpeg4 = ["-c:v", "mpeg4", "-q:v", 1]
    harness.ffmpeg(*harness.lavfi("testsrc2=s=128x96:r=5:d=6"), *mpeg4, source)
    shutil.copy(source, encode)
    assert cook("A CI gate on the worst second", tmp_path).stderr == ""

    harness.ffmpeg("-i", source, "-vf", "gblur=0.9:enable='between(n,12,16)'", *mpeg4, encode)
    missed = cook("A CI gate on the worst second", tmp_path, check=False)
    assert missed.returncode
    assert "worst_second" in missed.stderr
    pooled = json.loads((tmp_path / "vmaf.json").read_text())["pooled_metrics"]["vmaf"]
    assert pooled["mean"] > 90
    assert pooled["worst_second"] < 80


def test_pandas(folder, vmaf):
    table = cook("Scores in pandas", folder, "pandas").stdout.splitlines()
    assert table[0].split() == ["timestamp", "vmaf", "psnr_y"]
    worst = [float(cell) for line in table[2:] for cell in line.split()[:3]]
    assert worst == pytest.approx([7, 0.28, vmaf[7], 3, 0.12, vmaf[3]], abs=1e-6)


def test_ffmpeg_quality_metrics(folder, vmaf):
    cook("ffmpeg-quality-metrics", folder, "ffmpeg_quality_metrics")
    report = json.loads((folder / "metrics.json").read_text())
    assert [frame["vmaf"] for frame in report["vmaf"]] == vmaf


def test_csv_with_ffprobe(folder, scores):
    cook("Per-frame CSV with ffprobe", folder)
    expected = [[n / 25, frame["psnr_hvs"], frame["vif"]] for n, frame in enumerate(scores)]
    assert rows(folder / "scores.csv") == expected


def test_scores_drawn(folder):
    cook("Scores drawn on the video", folder)

    def changed(area):
        crop = {"dist_filters": f"crop={area}", "ref_filters": f"crop={area}"}
        inputs = folder / "annotated.mp4", folder / "encode.mp4"
        return [frame["psnr_y"] < 30 for frame in harness.CPU.scores(*inputs, "psnr", **crop)]

    assert changed("160:60:8:8") == [True] * 10
    assert changed("192:96:0:80") == [False] * 10


def test_worst_frames(folder, scores):
    cook("The worst frames", folder)
    worst = rows(folder / "worst.csv")
    assert worst[:2] == [[n, scores[n]["psnr_hvs"]] for n in (7, 3)]
    assert len(worst) == 5
    times = ["-show_entries", "frame=pts_time", "-of", "csv=p=0"]
    assert harness.ffprobe(*times, folder / "worst.mkv").stdout.split() == ["0.120000", "0.280000"]


def test_scoring_while_encoding(folder):
    cook("Scoring while encoding", folder)
    afterwards = harness.CPU.scores(folder / "new.mp4", folder / "source.mp4")
    assert logged(folder / "new.json") == [frame["psnr_hvs"] for frame in afterwards]
