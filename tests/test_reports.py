"""Logs, the summary, thresholds and the exit status."""

import csv
import io
import json
import math
import re
import resource
import signal
import statistics
from pathlib import Path
from xml.etree import ElementTree

import clips
import harness
import pytest
from clips import pair, score
from score_checks import FIVE_METRICS

LOG_NAMES = {
    **{f"psnr_hvs{part}": f"psnr_hvs{part}" for part in ("", "_y", "_cb", "_cr")},
    "vif": "integer_vif",
    **{f"vif_scale{scale}": f"integer_vif_scale{scale}" for scale in range(4)},
    **{key: f"float_{key}" for key in ("ms_ssim", "ms_ssim_db", "ssim", "ssim_db")},
    **{f"psnr_{plane}": f"psnr_{plane}" for plane in ("y", "cb", "cr")},
}
LARGE = "testsrc2=s=176x176:d=0.12"
BLURRED = f"{LARGE},avgblur"


def test_keys_and_summary():
    run = score(harness.CPU, BLURRED, LARGE, FIVE_METRICS)
    values = re.findall(r"^lavfi\.quality\.(\w+)=(-?\d+\.\d{9})$", run.result.stdout, re.M)
    logged = [item for frame in run.log["frames"] for item in frame["metrics"].items()]
    assert [key for key, _ in values] == [*LOG_NAMES] * 3
    assert [(LOG_NAMES[key], float(value)) for key, value in values] == logged

    means = [
        f"{key}:{run.log['pooled_metrics'][LOG_NAMES[key]]['mean']:.6f}"
        for key in ("psnr_hvs", "vif", "ms_ssim")
    ]
    assert f"] Quality {' '.join(means)} frames:3\n" in harness.CPU.compare(BLURRED, LARGE).stderr


def test_json(backend):
    late = clips.encode(clips.reference(22), "-vf", "trim=start_frame=2,setpts=PTS-STARTPTS")
    log = score(backend, late, clips.reference(), "offset=2", ref_filters="setpts=PTS+25").log
    frames, pooled = log.pop("frames"), log.pop("pooled_metrics")
    assert frames[3] == {
        "frameNum": 3,
        "timestamp": 0.12,
        "referenceNum": 5,
        "referenceTimestamp": 1.2,
        "metrics": frames[3]["metrics"],
    }
    assert log == {
        "version": log["version"],
        "complete": True,
        "backend": backend.device or "cpu",
        "scaler": "bicubic",
        "vif_gain_limit": 100,
        "ssim_scale": 0,
        "capped_frames": 0,
        "blank_frames": 0,
        "keys": {key: key for key in ("psnr_y", "psnr_cb", "psnr_cr")},
        "summary_metrics": {},
        "pairing": {
            "sync": "start",
            "offset": 2,
            "distorted_frames": 20,
            "reference_frames": 20,
            "pairs": 18,
            "scored": 18,
            "unpaired_distorted": 2,
            "unpaired_reference": 0,
            "repeated": 0,
            "moved": 0,
            "in_order": 0,
        },
        "shifts": [],
    }
    for key in ("psnr_y", "psnr_cb", "psnr_cr"):
        values = [frame["metrics"][key] for frame in frames]
        percentiles = statistics.quantiles(values, n=100, method="inclusive")
        expected = {
            "min": min(values),
            "max": max(values),
            "mean": statistics.mean(values),
            "harmonic_mean": statistics.harmonic_mean([value + 1 for value in values]) - 1,
            **{f"p{percent}": percentiles[percent - 1] for percent in (1, 5, 50)},
            "worst_second": statistics.mean(values),
            "capped": 0,
        }
        assert pooled[key] == pytest.approx(expected, abs=2e-9)


def numbers(attributes):
    return {key: float(value) for key, value in attributes.items() if key != "name"}


def test_xml_and_csv_hold_the_same(backend, tmp_path):
    log = score(backend, *pair()).log
    for name in ("log.xml", "log.CSV"):
        score(backend, *pair(), log=tmp_path / name)

    root = ElementTree.parse(tmp_path / "log.xml").getroot()
    assert root.tag == "VMAF"
    flat = [{**frame, **frame["metrics"]} for frame in log["frames"]]
    for frame in flat:
        del frame["metrics"]
    assert [numbers(frame.attrib) for frame in root.find("frames")] == flat
    pooled = {metric.get("name"): numbers(metric.attrib) for metric in root.find("pooled_metrics")}
    assert pooled == log["pooled_metrics"]
    assert root.find("pairing").attrib == {key: str(v) for key, v in log["pairing"].items()}
    assert root.find("run").get("complete") == "true"

    header, *rows = csv.reader(io.StringIO((tmp_path / "log.CSV").read_text()))
    assert header == ["Frame", "psnr_y", "psnr_cb", "psnr_cr", ""]
    assert rows == [
        [str(f["frameNum"]), *(f"{f[key]:.9f}" for key in header[1:4]), ""] for f in flat
    ]


def to_null(backend, options, *args, **kwargs):
    dist, ref = pair()
    graph = backend.graph(f"metrics=psnr:{options}")
    inputs = ["-i", dist, "-i", ref, "-loglevel", "level+info"]
    return backend.ffmpeg(*inputs, "-lavfi", graph, *args, "-f", "null", "-", **kwargs)


def test_log_format_and_odd_names(tmp_path):
    assert len(json.loads(to_null(harness.CPU, "log_path=-").stdout)["frames"]) == 20
    assert to_null(harness.CPU, "log_path=-:log_fmt=csv").stdout.startswith("Frame,")
    log = tmp_path / '<é> & "%s".csv'
    to_null(harness.CPU, f"log_path={log}:log_fmt=xml")
    assert ElementTree.parse(log).getroot().tag == "VMAF"


@pytest.mark.parametrize(
    ("dist", "ref", "capped"),
    [
        (BLURRED, LARGE, 0),
        (LARGE, LARGE, 3),
        (f"{LARGE},negate", LARGE, 0),
        (*[f"{clip},drawbox=t=fill:enable='eq(n,1)'" for clip in (BLURRED, LARGE)], 1),
        ("color=black:176x176:d=0.12", "color=white:176x176:d=0.12", 3),
    ],
    ids=["plain", "identical", "negated", "one black frame", "black against white"],
)
def test_everything_is_finite(dist, ref, capped):
    run = score(harness.CPU, dist, ref, FIVE_METRICS)
    pooled = [value for key in run.log["pooled_metrics"].values() for value in key.values()]
    assert len(pooled) == 9 * len(LOG_NAMES)
    assert all(math.isfinite(value) and abs(value) < 200 for value in pooled)
    assert run.log["capped_frames"] == capped
    assert (f"{capped} of 3 frames have a capped score" in run.said) == (capped > 0)


def test_threshold(backend):
    passed = score(backend, *pair())
    mean = statistics.mean(passed.scores)
    score(backend, *pair(), f"min_psnr_y={mean - 1e-6}")
    failed = score(backend, *pair(), f"min_psnr={mean + 1e-6}", check=False)
    failed.assert_refused("min_psnr_y")
    assert failed.log == passed.log
    assert "frames:20" in failed.said


def test_every_key_has_its_own_threshold():
    demands = {key: 200 + n for n, key in enumerate(LOG_NAMES)}
    options = ":".join(f"min_{key}={minimum}" for key, minimum in demands.items())
    run = score(harness.CPU, BLURRED, LARGE, f"{FIVE_METRICS}:{options}", check=False)
    run.assert_refused(*options.split(":"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("min_vif=0.5", "metrics="),
        ("min_psnr_y=nan", "min_psnr_y"),
        ("min_psnr_y=1:enable=0", "No frame was scored"),
        ("metrics=0", "metrics="),
    ],
)
def test_a_gate_cannot_pass_unchecked(options, words):
    score(harness.CPU, *pair(), options, check=False).assert_refused(words)


def test_missed_threshold_leaves_the_output_whole(tmp_path):
    dist, ref = pair()
    args = ["-i", dist, "-i", ref, "-lavfi", "quality=psnr:min_psnr=99", "-c:v", "mpeg4", "-bf", 2]
    assert harness.ffmpeg(*args, tmp_path / "out.mp4", check=False).returncode
    assert len(clips.decoded(tmp_path / "out.mp4")) == 20


def ladder(backend, logs, *args, first="", **kwargs):
    """A short rendition and a whole one."""
    dist, ref = pair()
    graph = (
        f"[2]{backend.upload},split[r0][r1];[0]trim=end_frame=5,{backend.upload}[d0];"
        f"[1]{backend.upload}[d1];[d0][r0]{backend.filter}=psnr:log_path={logs[0]}:{first};"
        f"[d1][r1]{backend.filter}=psnr:log_path={logs[1]}"
    )
    inputs = ["-i", dist, "-i", dist, "-i", ref, "-loglevel", "level+info"]
    result = backend.ffmpeg(*inputs, "-lavfi", graph, *args, "-f", "null", "-", **kwargs)
    return [clips.Run(result, log) for log in logs]


@pytest.mark.parametrize("first", ["min_psnr=99", "min_psnr=99:shortest=1"])
def test_one_filter_fails_and_the_others_finish(backend, tmp_path, first):
    logs = [tmp_path / "a.json", tmp_path / "b.json"]
    short, whole = ladder(backend, logs, first=first, check=False)
    short.assert_refused("min_psnr_y")
    assert whole.log == score(backend, *pair()).log
    assert short.scores == whole.scores[:5]
    assert short.log["complete"]


def test_log_folder_missing(backend, tmp_path):
    run = score(backend, *pair(), log=tmp_path / "missing" / "log.json", check=False)
    run.assert_refused("missing/log.json", "No such file")
    assert run.result.stdout == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("log_fmt", ["json", "csv", "xml"])
def test_disk_full(backend, log_fmt):
    run = score(backend, *pair(), f"log_fmt={log_fmt}", log=Path("/dev/full"), check=False)
    run.assert_refused("No space left")


@pytest.mark.parametrize("args", [[], ["-t", 0.4], ["-frames:v", 1]])
def test_disk_fills_up_at_the_end(args):
    """Nothing but the first frame and the totals is written, and the totals don't fit."""

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400))

    dist, ref = (["-stream_loop", 20, "-i", path] for path in pair())
    run = score(
        harness.CPU, dist, ref, "n_subsample=999", args=args, check=False, preexec_fn=limit_files
    )
    run.assert_refused("File too large")


@pytest.mark.parametrize(
    "fault",
    [
        {"args": ["-c:v", "no-such-encoder"]},
        {"ref_filters": "scale=32:24"},
        {"dist_filters": "select=0"},
    ],
    ids=["command", "sizes", "empty input"],
)
def test_old_log_survives_an_early_failure(backend, tmp_path, fault):
    log = tmp_path / "log.json"
    log.write_text("Frame,old,\n")
    assert score(backend, *pair(), log=log, check=False, **fault).result.returncode
    assert log.read_text() == "Frame,old,\n"
