"""The libvmaf filters, on their own and as the programs that call them write the command."""

import csv
import functools
import json
import re
import statistics
import sys
from dataclasses import replace
from xml.etree import ElementTree

import clips
import harness
import pytest
import vmaf_checks
from harness import CPU
from vmaf_checks import MADE_UP_MODEL, logged_scores, quoted

LIBVMAF = replace(CPU, filter="libvmaf")
MADE_UP = f"model=path={MADE_UP_MODEL}"
FRAMES = 6


@pytest.fixture
def builtin():
    vmaf_checks.require_builtin_models()


@functools.cache
def pair():
    source = clips.new_path("y4m")
    harness.ffmpeg(*harness.lavfi("testsrc2=s=320x240"), "-frames:v", FRAMES, source)
    return clips.convert(source, "mp4", "-c:v", "mpeg4", "-q:v", 12), source


@functools.cache
def expected(model=MADE_UP, filters="null"):
    """What the quality filter gives."""
    options = f"metrics=vmaf:{model}"
    frames = CPU.scores(*pair(), options, dist_filters=filters, ref_filters=filters)
    return [frame["vmaf"] for frame in frames]


def run(graph, *args, before_inputs=(), backend=CPU, **run_args):
    inputs = [word for path in pair() for word in (*before_inputs, "-i", path)]
    return backend.ffmpeg(*inputs, "-filter_complex", graph, *args, "-f", "null", "-", **run_args)


def printed(result):
    return [float(score) for score in re.findall(r"\] VMAF score: (\d+\.\d{6})\n", result.stderr)]


def means(*runs):
    return pytest.approx([statistics.mean(scores) for scores in runs], abs=1e-6)


def logged(path):
    return [frame["metrics"]["vmaf"] for frame in json.loads(path.read_text())["frames"]]


def test_no_options(builtin):
    assert printed(run("libvmaf")) == means(expected("model=version=vmaf_v0.6.1"))


def test_the_help_says_whose_filter_it_is():
    text = harness.ffmpeg("-h", "filter=libvmaf").stdout
    assert "not libvmaf" in text
    options = re.findall(r"^   (\w+) +<", text, re.M)
    assert options[:7] == [
        "log_path",
        "log_fmt",
        "pool",
        "n_threads",
        "n_subsample",
        "model",
        "feature",
    ]
    ours = re.findall(r"^   (\w+) +<", harness.ffmpeg("-h", "filter=quality").stdout, re.M)
    assert len(set(options)) == len(options)
    assert {"sync", "offset", "ignore_tags", "gate"} < set(options) <= {*ours, "backend"}


def test_options_by_position(tmp_path):
    result = run(f"libvmaf=log:json:min:2:4:'path\\={MADE_UP_MODEL}':'name\\=psnr'", cwd=tmp_path)
    assert logged(tmp_path / "log") == expected()[::4]
    assert printed(result) == pytest.approx([min(expected()[::4])], abs=1e-6)
    assert "psnr_cb" in (tmp_path / "log").read_text()


@pytest.mark.parametrize(
    ("pool", "function"),
    [
        ("Mean", statistics.mean),
        ("MIN", min),
        ("Harmonic_Mean", lambda s: statistics.harmonic_mean([x + 1 for x in s]) - 1),
    ],
)
def test_pool_in_any_letter_case(pool, function):
    result = run(f"libvmaf={MADE_UP}:pool={pool}")
    assert printed(result) == pytest.approx([function(expected())], abs=1e-6)
    assert "pool=" not in result.stderr


def test_each_model_has_a_line_in_order():
    phone = f"path={MADE_UP_MODEL}:enable_transform=true"
    result = run("libvmaf=model=" + quoted(f"{phone}:name=phone|path={MADE_UP_MODEL}"))
    assert printed(result) == means(expected(f"model={quoted(phone)}"), expected())


def test_the_log_is_xml_whatever_its_name(tmp_path):
    run(f"libvmaf={MADE_UP}:log_path=log.json", cwd=tmp_path)
    root = ElementTree.parse(tmp_path / "log.json").getroot()
    assert [float(frame.get("vmaf")) for frame in root.findall("frames/frame")] == expected()
    assert root.find("params").attrib == {"qualityWidth": "320", "qualityHeight": "240"}
    assert float(root.find("fyi").get("fps")) > 0
    assert float(root.find("pooled_metrics/metric[@name='vmaf']").get("max")) == max(expected())
    assert root.find("aggregate_metrics") is not None


def test_the_json_log(tmp_path):
    run(f"libvmaf={MADE_UP}:log_path=log:log_fmt=json", cwd=tmp_path)
    log = json.loads((tmp_path / "log").read_text())
    assert log["fps"] > 0
    assert log["aggregate_metrics"] == {}
    assert [frame["frameNum"] for frame in log["frames"]] == list(range(FRAMES))
    names = ["adm2", "aim", "adm3", "motion", "motion2", "motion3"]
    names += [f"{feature}_scale{n}" for feature in ("adm", "vif") for n in range(4)]
    for key in ["vmaf", "VMAF_integer_feature_motion_sad_score", *(f"integer_{n}" for n in names)]:
        assert key in log["frames"][0]["metrics"]
        assert {"min", "max", "mean", "harmonic_mean"} <= set(log["pooled_metrics"][key])


def test_the_csv_and_subtitle_logs():
    table, subtitles = (
        run(f"libvmaf={MADE_UP}:log_path=-:log_fmt={name}").stdout.splitlines()
        for name in ("csv", "sub")
    )
    rows = list(csv.DictReader(table))
    assert [float(row["vmaf"]) for row in rows] == expected()
    for n, (row, line) in enumerate(zip(rows, subtitles, strict=True)):
        scores = "".join(f"{key}: {row[key]}|" for key in row if key not in ("Frame", ""))
        assert line == f"{{{n}}}{{{n + 1}}}frame: {n}|{scores}"


def test_a_subtitle_log_is_replaced_wherever_it_starts(tmp_path):
    for first in (2, 1):
        run(f"libvmaf={MADE_UP}:log_path=log:log_fmt=sub:enable='gte(n,{first})'", cwd=tmp_path)
    assert (tmp_path / "log").read_text().startswith("{1}{2}frame: 1|")


def test_features_by_libvmafs_names_and_without_a_model():
    features = "psnr psnr_hvs float_ssim:scale=2 float_ms_ssim vif:vif_enhn_gain_limit=1"
    features += " adm:adm_min_val=0.5 motion:debug=true cambi:full_ref=true speed_chroma"
    option = quoted("|".join(f"name={feature}" for feature in features.split()))
    frame = logged_scores(LIBVMAF, *pair(), f"log_fmt=json:model='':feature={option}")[1]
    ours = logged_scores(CPU, *pair(), "metrics=all:ssim_scale=2:vif_gain_limit=1")[1]
    for key in ("psnr_cr", "psnr_hvs", "float_ssim", "float_ms_ssim", "cambi"):
        assert frame[key] == ours[key]
    others = "integer_vif_scale0_egl_1 integer_adm3_min_0.5 integer_motion2 cambi_source"
    assert {*others.split(), "speed_chroma_uv"} < set(frame)
    assert "vmaf" not in frame


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (f"{MADE_UP}:feature=name=ciede", "no feature 'ciede'"),
        (f"{MADE_UP}:feature=psnr", "not a list of key=value"),
        (f"{MADE_UP}:feature='name=psnr\\:enable_apsnr=true'", "no option 'enable_apsnr'"),
        (f"{MADE_UP}:pool=median", "mean, min or harmonic_mean"),
        (f"{MADE_UP}:log_fmt=yaml", "log_fmt"),
        ("model=''", "nothing to measure"),
    ],
)
def test_refusals(options, reason):
    result = run(f"libvmaf={options}", check=False)
    assert result.returncode
    assert reason in result.stderr


@pytest.mark.parametrize("backend", ["cuda", "cuda-emulated"], indirect=True)
def test_cuda_after_hwupload_cuda(backend):
    """No device is named, so each upload makes one of its own."""
    small = "scale=96:64"
    graph = f"[0]{small},hwupload_cuda[d];[1]{small},hwupload_cuda[r];[d][r]libvmaf_cuda={MADE_UP}"
    result = run(graph, backend=replace(backend, device=""))
    assert printed(result) == means(expected(filters=small))


@pytest.mark.parametrize("backend", ["cuda"], indirect=True)
def test_cuda_after_scale_cuda(backend):
    if " scale_cuda " not in harness.ffmpeg("-filters").stdout:
        pytest.skip("scale_cuda is not in this build")
    convert = "format=nv12,hwupload_cuda,scale_cuda=format=yuv420p"
    graph = f"[0]{convert}[d];[1]{convert}[r];[d][r]libvmaf_cuda={MADE_UP}"
    assert printed(run(graph, backend=replace(backend, device=""))) == means(expected())


# Commands as ab-av1, Av1an and FFMetrics build them.


@pytest.mark.parametrize("model", ["", ":model=version=vmaf_4k_v0.6.1"])
def test_ab_av1(builtin, model):
    chain = "format=yuv420p10le,scale=400:-1:flags=bicubic,settb=AVTB,setpts=PTS-STARTPTS"
    result = run(
        f"[0:v]{chain}[dis];[1:v]{chain}[ref];"
        f"[dis][ref]libvmaf=shortest=true:ts_sync_mode=nearest:n_threads=5:n_subsample=4{model}",
        *["-an", "-sn", "-dn"],
        before_inputs=["-r", 25],
    )
    assert printed(result) == means(expected(model[1:], chain)[::4])


STILL = "model='version=vmaf_v0.6.1neg\\:motion.motion_force_zero=true'"


def test_av1an(builtin, tmp_path):
    chain = "scale=480x270:flags=bicubic:force_original_aspect_ratio=decrease,setpts=PTS-STARTPTS"
    graph = (
        f"[0:v]{chain},setsar=1[distorted];[1:v]{chain},setsar=1[ref];"
        f"[distorted][ref]libvmaf=log_fmt='json':eof_action=endall:log_path=log:{STILL}:n_threads=2"
    )
    with pair()[1].open() as source:
        inputs = ["-r", 60, "-i", pair()[0], "-r", 60, "-i", "-"]
        harness.ffmpeg(
            *inputs, "-filter_complex", graph, "-f", "null", "-", stdin=source, cwd=tmp_path
        )
    assert logged(tmp_path / "log") == expected(STILL, chain)


def test_av1an_by_plane(builtin, tmp_path):
    graph = (
        "[1:v]format=yuv420p[ref];[0:v]format=yuv420p[dis];"
        "[dis]extractplanes=y+u+v[dis_y][dis_u][dis_v];[ref]extractplanes=y+u+v[ref_y][ref_u][ref_v]"
    )
    for plane in "yuv":
        graph += (
            f";[dis_{plane}][ref_{plane}]libvmaf=log_path={plane}:log_fmt=json:n_threads=2:"
            f"n_subsample=1:{STILL}:eof_action=endall[vmaf_{plane}_out]"
        )
    maps = [word for plane in "yuv" for word in ("-map", f"[vmaf_{plane}_out]")]
    run(graph, *maps, "-an", "-sn", "-dn", before_inputs=["-r", 60], cwd=tmp_path)
    for plane in "yuv":
        assert logged(tmp_path / plane) == expected(STILL, f"extractplanes={plane}")


def test_ffmetrics(builtin, tmp_path):
    chain = "settb=AVTB,setpts=PTS-STARTPTS,format=yuv420p"
    result = run(
        f"[0:v]{chain}[main];[1:v]{chain}[ref];[main][ref]libvmaf=eof_action=endall:log_fmt=json:"
        "log_path='C\\:x.log':n_threads=47:pool=Mean:model=version=vmaf_v0.6.1",
        *["-frames:v", 4],
        before_inputs=["-r", 25],
        cwd=tmp_path,
    )
    scores = expected("")[:4]
    assert logged(tmp_path / "C:x.log") == scores
    assert printed(result) == means(scores)


# The clients from PyPI themselves.


def run_client(module, *args, **run_args):
    env = harness.client_env(module)
    return harness.run([sys.executable, "-m", module, *args], env=env, **run_args)


@pytest.mark.parametrize("version", ["vmaf_v0.6.1", "vmaf_v0.6.1neg", "vmaf_v1.0.16_3d0h"])
def test_ffmpeg_quality_metrics(builtin, version):
    """It brings model files of its own."""
    features = ["psnr_hvs", "float_ssim", "cambi:full_ref=true"]
    options = ["-m", "vmaf", "psnr", "--vmaf-model-path", f"{version}.json", "--vmaf-features"]
    report = json.loads(run_client("ffmpeg_quality_metrics", *pair(), *options, *features).stdout)
    assert [frame["vmaf"] for frame in report["vmaf"]] == expected(f"model=version={version}")
    assert {"psnr_hvs", "float_ssim", "cambi_full_reference"} < set(report["global"]["vmaf"])
    assert len(report["psnr"]) == FRAMES


def test_easyvmaf(builtin, tmp_path):
    """It scales both inputs to 1080p in 10 bits, and tells CAMBI what the encode was."""
    dist, ref = (clips.convert(path, "y4m", "-frames:v", 2) for path in pair())
    run_client("easyvmaf", "-d", dist, "-r", ref, "--vmaf-version", "1", "0.6", cwd=tmp_path)
    log = json.loads(dist.with_name("clip_vmaf.json").read_text())
    assert len(log["frames"]) == 2
    frame = log["frames"][0]["metrics"]
    assert 0 < frame["vmaf_hd_neg"] <= frame["vmaf_hd"] <= frame["vmaf_hd_phone"] < 100
    assert 0 < frame["vmaf_v1_hd"] < frame["vmaf_v1_phone"] < 100
    assert {"psnr_y", "cambi_hrs_1080_cmxv_17_vlt_0.06_encbd_8_ench_240_encw_320"} < set(frame)
