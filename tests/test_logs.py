"""A log destroys nothing, and says how it was made."""

import csv
import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import clips
import harness
import pytest
from clips import pair, score
from harness import CPU
from vmaf_checks import MADE_UP_MODEL


def run_graphs(*graphs, output=("-f", "null", "-"), **kwargs):
    dist, ref = pair()
    chain = [word for graph in graphs for word in ("-filter_complex", graph)]
    args = ["-i", dist, "-i", ref, "-loglevel", "level+info", *chain, *output]
    return clips.Run(harness.ffmpeg(*args, check=False, **kwargs), None)


def logging_to(path):
    return f"[0][1]quality=psnr:log_path={path}"


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_a_log_never_replaces_an_input(tmp_path, link):
    dist, ref = pair()
    source = tmp_path / "source.y4m"
    source.write_bytes(ref.read_bytes())
    log = tmp_path / "log.json" if link else source
    if link:
        link(source, log)
    score(CPU, dist, source, log=log, check=False).assert_refused("is not a log", "log_path")
    assert source.read_bytes() == ref.read_bytes()


@pytest.mark.parametrize(
    "content",
    [
        "notes",
        "Frame,comment\n1,keep this\n",
        '{"version": 1, "renditions": [{"frames": 20}]}',
        '{"version": "1.0.0", "name": "package"}',
        '{"param_dict": {}, "model_dict": {}}',
        '<?xml version="1.0"?>\n<MPD/>',
    ],
)
def test_other_files_are_refused_before_an_output_is_touched(tmp_path, content):
    (tmp_path / "file").write_text(content)
    (tmp_path / "out.y4m").write_text("earlier output")
    run_graphs(logging_to("file"), output=["out.y4m"], cwd=tmp_path).assert_refused("is not a log")
    assert (tmp_path / "file").read_text() == content
    assert (tmp_path / "out.y4m").read_text() == "earlier output"


@pytest.mark.parametrize(
    "content",
    [
        "",
        '{\n  "version": "3.0.0",\n  "fps": 3.21,\n  "frames": [\n    {\n      "frameNum": 0,',
        '{"version":"1.5.3","params":{"model":"x"},"metrics":["adm2"],"frames":[{"frameNum":0',
        '<VMAF version="3.0.0">\n  <params qualityWidth="64" qualityHeight="48" />',
        '<?xml version="1.0"?>\n<VMAF version="1.5.3">',
        "Frame,integer_adm2,vmaf,\r\n0,0.9,93.0,\r\n",
        "{0}{1}frame: 0|vmaf: 93.0|\n",
    ],
)
def test_empty_files_and_logs_of_libvmaf_are_replaced(tmp_path, content):
    (tmp_path / "log").write_text(content)
    assert score(CPU, *pair(), log=tmp_path / "log").log["complete"]


def test_our_logs_are_replaced(tmp_path):
    for log_fmt in ("json", "xml", "csv", "json"):
        run = score(CPU, *pair(), f"log_fmt={log_fmt}", log=tmp_path / "log")
    assert len(run.scores) == 20


def test_a_run_that_fails_early_leaves_no_empty_log():
    run = score(CPU, *pair(), dist_filters="select=0", check=False)
    assert run.result.returncode
    assert not run.log_path.exists()


def test_a_run_that_fails_early_leaves_a_link_that_leads_nowhere(tmp_path):
    (link := tmp_path / "latest.json").symlink_to("new.json")
    run_graphs(f"{logging_to(link)}:offset=999").assert_refused("No frames")
    assert link.is_symlink()


def test_pipes_and_devices_work(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    with ThreadPoolExecutor() as threads:
        reading = threads.submit(harness.run, ["cat", fifo], timeout=30)
        score(CPU, *pair(), log=fifo)
    assert json.loads(reading.result().stdout)["complete"]
    assert not run_graphs(logging_to(os.devnull), logging_to(os.devnull)).result.returncode


@pytest.mark.parametrize("earlier", ["", "Frame,psnr_y,\n0,40,\n", "not a log\n"])
@pytest.mark.parametrize(
    ("path", "stream"), [("-", "stdout"), ("/dev/stdout", "stdout"), ("/dev/stderr", "stderr")]
)
def test_a_redirected_stream_keeps_what_it_holds(tmp_path, path, stream, earlier):
    (tmp_path / "log").write_text(earlier)
    dist, ref = pair()
    command = [harness.FFMPEG, "-nostdin", "-v", "error", "-i", dist, "-i", ref]
    with (tmp_path / "log").open("a") as file:
        graph = ["-lavfi", logging_to(path), "-f", "null", "-"]
        subprocess.run([*command, *graph], check=True, timeout=60, **{stream: file})
    text = (tmp_path / "log").read_text()
    assert text.startswith(earlier)
    assert json.loads(text.removeprefix(earlier))["complete"]


def test_a_log_cannot_share_standard_output_with_the_video():
    run = run_graphs(logging_to("-"), output=["-f", "yuv4mpegpipe", "-"])
    run.assert_refused("also an input or an output")


@pytest.mark.parametrize("other", ["log.csv", "./log.csv", "link.csv", "folder/log.csv"])
@pytest.mark.parametrize("graphs", [1, 2])
def test_two_filters_cannot_share_a_log(tmp_path, other, graphs):
    (tmp_path / "link.csv").symlink_to("log.csv")
    (tmp_path / "folder").symlink_to(".")
    filters = [logging_to("log.csv"), logging_to(other)]
    run = run_graphs(*filters if graphs == 2 else [";".join(filters)], cwd=tmp_path)
    run.assert_refused("Two filters", "log_path")


@pytest.mark.parametrize("other", ["-", "/dev/stdout"])
def test_two_filters_cannot_share_standard_output(other):
    run_graphs(logging_to("-"), logging_to(other)).assert_refused("Two filters")


def test_a_log_cannot_be_an_output(tmp_path):
    run = run_graphs(logging_to("./out.y4m"), output=["out.y4m"], cwd=tmp_path)
    run.assert_refused("also an input or an output")
    assert b"frameNum" not in (tmp_path / "out.y4m").read_bytes()


def test_a_csv_without_frames_has_its_header(tmp_path):
    score(CPU, *pair(), "enable=0", log=tmp_path / "log.csv")
    assert (tmp_path / "log.csv").read_text() == "Frame,psnr_y,psnr_cb,psnr_cr,\n"


def test_options_that_change_scores_are_recorded():
    log = score(CPU, *pair(), "metrics=vif+ssim:vif_gain_limit=1:ssim_scale=2").log
    assert (log["vif_gain_limit"], log["ssim_scale"]) == (1, 2)
    assert log["keys"]["vif_scale0"] == "integer_vif_scale0_egl_1"
    assert list(log["keys"].values()) == list(log["pooled_metrics"])


def test_any_number_of_names_stay_text(tmp_path):
    names = ['a "b" <c> & d', "=1+1", "é,;", "frameNum", "xmlns", "4k", "_x0020_", "%s%n"]
    names += [f"model{n}" for n in range(24)]
    models = harness.escape("|".join(f"path={MADE_UP_MODEL}:name={name}" for name in names))
    options = f"model={models}:gate={harness.escape('é,;.p1 > 0 | 4k > 0 | model23 > 0')}"
    for suffix in ("json", "csv", "xml", "csv"):
        score(CPU, *pair(3), options, log=tmp_path / f"log.{suffix}")

    log = json.loads((tmp_path / "log.json").read_text())
    scores = log["frames"][0]["metrics"]
    assert set(names) < set(scores) == set(log["pooled_metrics"])

    header, row, *_ = csv.reader((tmp_path / "log.csv").read_text().splitlines())
    assert header[1:-1] == [name.replace("=1", "'=1") for name in scores]
    assert [*map(float, row[1:-1])] == [*scores.values()]

    root = ElementTree.parse(tmp_path / "log.xml").getroot()
    assert [metric.get("name") for metric in root.iter("metric")] == [*scores]
    attributes = [
        (re.sub(r"_x([0-9A-F]{4})_", lambda code: chr(int(code[1], 16)), name), float(value))
        for name, value in root.find("frames/frame").items()
    ]
    assert attributes[4:] == [*scores.items()]
