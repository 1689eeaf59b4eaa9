"""The benchmark runs and reports what it should. Its figures are not judged."""

import json
import sys

import harness
import pytest

PEER = """#!/bin/sh
test "$(wc -c < "$7")" = $(($2 * $3 * 3 / 2)) && test "$9" = vif && echo " 1000.000 ms/frame"
"""


def test_results_chart_and_peer(tmp_path):
    clip, peer = tmp_path / "clip.y4m", tmp_path / "peer"
    harness.ffmpeg(*harness.lavfi("testsrc2=s=320x180:d=0.04"), clip)
    peer.write_text(PEER)
    peer.chmod(0o755)
    options = ["--backend", "cpu", "--heights", 180, "--repeats", 1, "--clip", clip, clip]
    outputs = ["--json", tmp_path / "results.json", "--chart", tmp_path / "chart.svg"]
    bench = [sys.executable, "-m", "bench", "metrics", "peers", f"--peer=other:cpu={peer}"]

    harness.run([*bench, *options, *outputs], cwd=harness.ROOT)

    rows = json.loads((tmp_path / "results.json").read_text())["rows"]
    assert sum(row["section"] == "metrics" for row in rows) == 12
    assert all(0 < row["min"] <= row["median"] <= row["max"] for row in rows)
    peers = {row["case"]: row for row in rows if row["section"] == "peers"}
    assert [case for case in peers if "other" in case] == ["180p 8-bit vif, other"]
    ours = peers["180p 8-bit vif"]["median"]
    assert peers["180p 8-bit vif, other"]["notes"] == {"times_ours": 1000 / ours}
    assert "MS-SSIM" in (tmp_path / "chart.svg").read_text()


@pytest.mark.parametrize("backend", ["vulkan"], indirect=True)
def test_software_frames(backend, tmp_path):
    clip, results = tmp_path / "clip.mp4", tmp_path / "results.json"
    harness.ffmpeg(*harness.lavfi("testsrc2=s=320x180:d=0.04"), "-c:v", "mpeg4", clip)
    options = ["--backend", backend.name, "--repeats", 1, "--megapixels", 0.01, "--json", results]

    harness.run(
        [sys.executable, "-m", "bench", "software", *options, "--encodes", clip, clip],
        cwd=harness.ROOT,
    )

    rows = {row["case"]: row for row in json.loads(results.read_text())["rows"]}
    assert rows["quality_vulkan, 180p mpeg4, scored"]["notes"]["frames"] == 1


def test_quality_score(tmp_path):
    clip, results = tmp_path / "clip.mp4", tmp_path / "results.json"
    harness.ffmpeg(*harness.lavfi("testsrc2=s=176x176:r=1:d=2"), "-c:v", "mpeg4", clip)
    options = ["--backend", "cpu", "--repeats", 1, "--megapixels", 1, "--json", results]

    harness.run(
        [sys.executable, "-m", "bench", "score", *options, "--encodes", clip, clip],
        cwd=harness.ROOT,
    )

    rows = {row["case"]: row for row in json.loads(results.read_text())["rows"]}
    for case in ("176p mpeg4", "5 renditions of 176p"):
        assert rows[f"{case}, by default"]["notes"].items() >= {("frames", 4), ("parts", 1)}
    assert rows["five seconds of 176p"]["notes"]["times_ffmpeg"] > 0
