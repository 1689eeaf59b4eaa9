"""Runs the commands of doc/recipes.md as they are written."""

import csv
import json
import os
import re

import harness
import pytest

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


def cook(title, folder):
    path = f"{harness.BIN}{os.pathsep}{os.environ['PATH']}"
    harness.run(["sh", "-ec", RECIPES[title]], cwd=folder, env={"PATH": path})


def rows(path):
    return [[float(cell) for cell in row if cell] for row in csv.reader(path.open()) if row]


def logged(path):
    return [frame["metrics"]["psnr_hvs"] for frame in json.loads(path.read_text())["frames"]]


def test_gate(folder, scores):
    cook("A quality gate", folder)
    assert logged(folder / "log.json") == [frame["psnr_hvs"] for frame in scores]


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
