"""quality-score's command line, table, JSON, gates and exit statuses."""

import json
import re
import shutil

import clips
import harness
import pytest
import scoring
from clips import convert

STATISTICS = {"mean", "harmonic_mean", "min", "max", "p1", "p5", "p50", "worst_second"}


def ladder():
    """A source, a good encode and a poor one."""
    good, source = clips.pair()
    return source, good, convert(source, "mp4", "-c:v", "mpeg4", "-q:v", 31)


def test_the_table_has_the_summarys_means():
    source, *encodes = ladder()
    result = scoring.run(source, *encodes, "--metrics", "psnr,vif", check=True)
    heading, *rows = (re.split(r"\s\s+", line) for line in result.stdout.splitlines())
    assert result.stderr == ""
    assert len({len(line) for line in result.stdout.splitlines()}) == 1
    for encode, row in zip(encodes, rows, strict=True):
        cells = dict(zip(heading, row, strict=True))
        summary = harness.parse_summary(
            harness.CPU.compare(encode, source, "metrics=psnr+vif").stderr
        )
        assert (cells["encode"], cells["frames"]) == (str(encode), "20")
        assert float(cells["psnr_y"]) == pytest.approx(summary["psnr_y"], abs=6e-4)
        assert float(cells["vif"]) == pytest.approx(summary["vif"], abs=6e-6)


def test_json(tmp_path):
    encode, source = clips.pair()
    log = tmp_path / "log.json"
    document = scoring.report(source, encode, "--log", log).document
    file = {"width": 64, "height": 48, "upright": "", "warnings": [], "damaged": False}
    scores = document["encodes"][0].pop("scores")
    unchanged = {"offset": 0, "filter": "", "source_filter": "", "adjustments": []}
    run = {"status": "scored", "error": None, "frames": 20, "backend": "cpu", "parts": 1}
    key = {"metric": "psnr", "unit": "dB", "lower_is_better": False}
    assert document == {
        "version": 1,
        "source": {"path": str(source), **file},
        "keys": dict.fromkeys(["psnr_y", "psnr_cb", "psnr_cr"], key),
        "encodes": [{"path": str(encode), **file, **run, "log": str(log), **unchanged}],
    }
    frames = enumerate(clips.decoded(encode))
    right = [clips.psnr_y(frame, clips.picture(n)) for n, frame in frames]
    assert set(scores["psnr_y"]) == STATISTICS
    assert [scores["psnr_y"][s] for s in ("mean", "min", "max")] == pytest.approx(
        [sum(right) / 20, min(right), max(right)], abs=1e-8
    )
    pooled = json.loads(log.read_text())["pooled_metrics"]["psnr_y"]
    assert scores["psnr_y"].items() <= pooled.items()


def test_default_metrics():
    source = convert(clips.reference(2), "y4m", "-s", "256x192")
    words = scoring.command(source, clips.encode(source), "--json")
    expected = {"psnr_hvs", "vif", "ms_ssim", *["vmaf"] * harness.has_builtin_models()}
    for more, added in [([], set()), (["--metrics", "+cambi,ssim"], {"cambi", "ssim"})]:
        keys = json.loads(harness.run([*words, *more]).stdout)["keys"]
        assert {key["metric"] for key in keys.values()} == expected | added
    assert [name for name, key in keys.items() if key["lower_is_better"]] == ["cambi"]


def test_a_metric_that_the_size_forbids_fails_only_if_it_was_asked_for():
    encode, source = clips.pair()
    result = harness.run(scoring.command(source, encode))
    assert "ms_ssim" in result.stderr
    assert "ms_ssim" not in result.stdout
    assert scoring.report(source, encode, "--metrics", "ms_ssim", status=1).statuses == ["failed"]
    gated = harness.run(scoring.command(source, encode, "--gate", "ms_ssim>=0"), check=False)
    assert gated.returncode == 1


def test_models():
    if not harness.has_builtin_models():
        pytest.skip("built without models")
    encode, source = clips.pair(3)
    models = "version=vmaf_v0.6.1|version=vmaf_v0.6.1neg:name=neg"
    scores = scoring.report(source, encode, "--model", models).only["scores"]
    quoted = models.replace(":", r"\:")
    summary = harness.parse_summary(
        harness.CPU.compare(encode, source, f"metrics=psnr:model='{quoted}'").stderr
    )
    for key in ("vmaf", "neg"):
        assert scores[key]["mean"] == pytest.approx(summary[key], abs=1e-6)


@pytest.mark.parametrize(
    ("args", "word"),
    [
        (["--quick"], "--quick"),
        (["--jobs"], "--jobs"),
        (["--jobs", "0"], "--jobs"),
        (["--jobs", "2.5"], "--jobs"),
        (["--metrics", "psnr,vmav"], "vmav"),
        (["--metrics", ""], "metrics"),
        (["--model", "versio=vmaf_v0.6.1"], "versio"),
        (["--backend", "opencl"], "opencl"),
        (["--scaler", "sharp"], "sharp"),
        (["--gate", "psnr_y=30"], "psnr_y=30"),
        (["--gate", "vif.mean>=0.5"], "vif"),
        (["--filter-option", "speed=1"], "speed"),
        (["--filter-option", "strict"], "NAME=VALUE"),
        (["--filter-option", "log_path=log.json"], "--log"),
        (["--offset", "soon"], "soon"),
        (["--filter", "sharpen"], "sharpen"),
        (["--source-filter", "split"], "one output"),
        (["--start", "-1"], "--start"),
        (["--duration", "0"], "--duration"),
        (["--size", "large"], "large"),
        (["--rate", "fast"], "fast"),
        (["--pix-fmt", "yuv420q"], "yuv420q"),
        (["--rotate", "400"], "--rotate"),
        (["-r", "other.mp4"], "one source"),
        (["-", "-"], "standard input"),
        (["--log", "-", "--json"], "standard output"),
    ],
    ids=str,
)
def test_mistakes_are_named_before_any_file_is_read(args, word, tmp_path):
    result = scoring.run("absent.y4m", "absent.mp4", *args, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert word in result.stderr
    assert "absent" not in result.stderr


@pytest.mark.parametrize("args", [[], ["-r", "source.mp4"], ["encode.mp4"]], ids=str)
def test_usage(args):
    result = harness.run([harness.program("quality-score"), *args], check=False)
    assert result.returncode == 2
    assert "Usage: quality-score -r SOURCE ENCODE" in result.stderr


def test_the_manual_has_every_option_of_the_help():
    helped = harness.run([harness.program("quality-score"), "--help"]).stdout
    manual = (harness.ROOT / "doc" / "score.md").read_text()
    options = set(re.findall(r"^  (--[\w-]+)", helped, re.M)) - {"--help"}
    assert options == set(re.findall(r"`(--\w[\w-]*)", manual)) - {"--help"}


def test_gates():
    source, good, poor = ladder()
    means = [e["scores"]["psnr_y"]["mean"] for e in scoring.report(source, good, poor).encodes]
    gate = ["--gate", f"psnr_y.mean>={sum(means) / 2}"]
    assert scoring.run(source, good, *gate).returncode == 0

    report = scoring.report(source, good, poor, *gate, "--gate", "psnr_y.min>=1", status=3)
    assert report.statuses == ["scored", "gate_missed"]
    assert "psnr_y" in report.encodes[1]["error"]
    assert report.encodes[1]["scores"]["psnr_y"]["mean"] == means[1]
    rows = scoring.run(source, good, poor, *gate).stdout.splitlines()[1:]
    assert [row.endswith("gate missed") for row in rows] == [False, True]
    assert scoring.run(source, poor, "missing.mp4", *gate).returncode == 1


def test_a_gate_misses_an_encode_that_ends_early():
    source = clips.reference(50)
    short = clips.encode(source, "-frames:v", 30)
    assert scoring.report(source, short).only["warnings"]
    assert scoring.run(source, short, "--gate", "psnr_y.mean>=1").returncode == 3


def test_options_are_for_the_encode_that_they_follow():
    encode, source = clips.pair()
    args = [
        "--encode-option",
        "n_subsample=2",
        encode,
        encode,
        "--encode-option",
        "n_subsample=5",
        encode,
    ]
    assert [e["frames"] for e in scoring.report(source, *args).encodes] == [10, 4, 10]


@pytest.mark.parametrize(
    "name", ["-dash.mp4", "a:b,c;[d]'e\\.mp4", 'quote"\t\n.mp4', "100%d.mp4", "é漢.mp4", "pipe:0"]
)
def test_file_names_stay_text(name, tmp_path):
    encode, source = clips.pair()
    shutil.copy(encode, tmp_path / name)
    result = scoring.report(source, "--log", "./{name}.csv", "--", name, cwd=tmp_path).only
    assert (result["path"], result["frames"]) == (name, 20)
    assert (tmp_path / result["log"]).read_text().count("\n") == 21


def test_a_name_that_is_not_utf_8_leaves_valid_json():
    words = scoring.command(clips.reference(), "caf\udce9.mp4", "--json")
    printed = harness.run(words, check=False).stdout
    assert json.loads(printed)["encodes"][0]["path"].startswith("caf")
