"""Given renditions: scores, bitrates and what is written."""

import csv
import json
import os
import shutil
import sys
from xml.etree import ElementTree

import harness
import ladder_clips as clips
import pytest


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_one_pass_gives_the_scores_of_separate_runs(ladder, on, source, tmp_path):
    short = clips.encode(tmp_path / "short.mkv", source, "-frames:v", 3, codec="ffv1")
    encodes = [
        clips.encode(tmp_path / "a.mp4", short),
        clips.encode(tmp_path / "b.ts", short, "-s", "128x96", codec="mpeg2video"),
    ]
    run = ladder(short, *encodes, "--backend", on, "--metrics", "all", "--scaler", "lanczos")
    assert len(run.passes) == 1
    assert f"Back end: {on}" in run.stdout
    for rendition, path in zip(run.renditions, encodes, strict=True):
        assert (rendition["path"], rendition["backend"]) == (str(path), on)
        clips.assert_scores(
            rendition, clips.separate_run(path, short, "metrics=all:scaler=lanczos")
        )


@pytest.mark.parametrize(
    ("codec", "layout", "tags"),
    [
        ("prores_ks", "yuv422p10le", []),
        ("prores_ks", "yuva444p10le", []),
        ("ffv1", "yuv420p12le", []),
        ("ffv1", "yuv420p", ["-color_range", "pc"]),
    ],
)
def test_sources_that_no_gpu_decodes(ladder, on, tmp_path, codec, layout, tags):
    args = ["-frames:v", 2, "-pix_fmt", layout, *tags]
    master = clips.encode(tmp_path / "master.mkv", clips.PICTURE, *args, codec=codec)
    args = ["-s", "128x96", "-pix_fmt", "yuv420p", *tags]
    encode = clips.encode(tmp_path / "encode.mkv", master, *args, codec="ffv1")
    run = ladder(master, encode, "--backend", on)
    clips.assert_scores(run.renditions[0], clips.separate_run(encode, master, clips.DEFAULT))


def test_upload_keeps_the_chroma_siting(ladder, on, tmp_path):
    """The alpha plane forces a change of layout, and the siting guides the filter's scaler."""
    tagged = f"{clips.PICTURE},setparams=chroma_location=left"
    master = clips.encode(tmp_path / "master.mkv", tagged, "-frames:v", 1, codec="ffv1")
    filters = "scale=128:96,format=yuva420p,setparams=chroma_location=topleft"
    encode = clips.encode(tmp_path / "encode.mkv", master, "-vf", filters, codec="ffv1")
    run = ladder(master, encode, "--backend", on, "--metrics", "psnr")
    clips.assert_scores(run.renditions[0], clips.separate_run(encode, master, "metrics=psnr"))


def test_packed_source(ladder, on, tmp_path):
    planar = "testsrc2=s=256x192:d=0.08,format=yuv422p"
    master = clips.encode(tmp_path / "master.mkv", planar, codec="ffv1")
    packed = clips.encode(tmp_path / "capture.avi", master, "-pix_fmt", "uyvy422", codec="rawvideo")
    run = ladder(packed, master, "--backend", on, "--metrics", "psnr")
    assert run.renditions[0]["scores"] == {"psnr_y": 60, "psnr_cb": 60, "psnr_cr": 60}


def test_real_clip_and_its_published_scores(ladder, shared):
    parity = shared / "parity"
    run = ladder(
        parity / "flower.ref.mp4",
        parity / "flower.dist.mp4",
        *("--metrics", "psnr", "--filter-option", "n_subsample=10"),
    )
    with (parity / "flower.csv").open() as file:
        expected = [float(row["psnr_y"]) for row in csv.DictReader(file)][::10]
    assert run.renditions[0]["scores"]["psnr_y"] == pytest.approx(sum(expected) / 15, abs=1e-8)


def test_rotated_422_source_scores_as_in_a_separate_run(ladder, on, tmp_path):
    stored = clips.encode(
        tmp_path / "a.mov",
        clips.PICTURE,
        "-frames:v",
        1,
        "-pix_fmt",
        "yuv422p10le",
        codec="prores_ks",
    )
    master = clips.remux(tmp_path / "master.mov", "-display_rotation", 90, "-i", stored)
    encode = clips.encode(tmp_path / "encode.mp4", master, "-s", "96x128")
    run = ladder(master, encode, "--backend", on, "--metrics", "psnr")
    clips.assert_scores(run.renditions[0], clips.separate_run(encode, master, "metrics=psnr"))


def test_rotated_source_is_turned_upright(ladder, on, tmp_path):
    stored = clips.encode(tmp_path / "stored.mp4", clips.PICTURE, "-frames:v", 2, q=2)
    phone = clips.remux(tmp_path / "phone.mp4", "-display_rotation", 90, "-i", stored)
    upright = clips.encode(tmp_path / "upright.mp4", phone)
    run = ladder(phone, upright, phone, "--backend", on)
    assert [(r["width"], r["height"]) for r in run.renditions] == [(192, 256)] * 2
    expected = clips.separate_run(upright, stored, clips.DEFAULT, ref_filters="transpose=cclock")
    assert expected["psnr_hvs"] > 30
    clips.assert_scores(run.renditions[0], expected)


def test_rgb_source_is_converted_as_for_each_rendition(ladder, tmp_path):
    args = ["-frames:v", 2, "-pix_fmt", "bgr0"]
    master = clips.encode(tmp_path / "rgb.mkv", clips.PICTURE, *args, codec="ffv1")
    encodes = [
        clips.encode(tmp_path / f"{n}.mkv", master, "-pix_fmt", "yuv444p", *tags, codec="ffv1")
        for n, tags in enumerate([[], ["-colorspace", "bt709"], ["-color_range", "pc"]])
    ]
    for rendition in ladder(master, *encodes, "--metrics", "psnr").renditions:
        assert rendition["scores"]["psnr_y"] > 50  # the wrong matrix or range gives under 30


def test_another_range_is_refused_until_conversion_is_asked_for(ladder, tmp_path):
    args = ["-frames:v", 2, "-color_range"]
    full = clips.encode(tmp_path / "full.mkv", clips.PICTURE, *args, "pc", codec="ffv1")
    limited = clips.encode(tmp_path / "limited.mkv", full, *args, "tv", codec="ffv1")
    assert "--convert" in ladder(full, limited, status=1).stderr
    run = ladder(full, limited, "--convert", "--metrics", "psnr")
    assert run.renditions[0]["scores"]["psnr_y"] > 50
    assert "range" in run.stderr


def test_containers_audio_and_late_starts_change_nothing(ladder, source, good, tmp_path):
    tone = harness.lavfi("sine=d=3")
    sound = ["-map", 0, "-map", 1, "-c:v", "copy", "-c:a"]
    harness.ffmpeg(*tone, "-itsoffset", 1, "-i", good, *sound, "pcm_s16le", "late.mkv")
    harness.ffmpeg(*tone, "-i", good, *sound, "mp2", "-bsf:v", "dump_extra", "stream.ts")
    plain, late, stream = ladder(source, good, "late.mkv", "stream.ts").renditions
    assert plain["scores"] == late["scores"] == stream["scores"]
    assert plain["bitrate"] == clips.video_bits(good)  # it lasts one second
    assert late["bitrate"] == pytest.approx(plain["bitrate"], rel=0.002)
    assert stream["bitrate"] == clips.video_bits("stream.ts")


def test_cover_art_is_not_the_video(ladder, source, good, tmp_path):
    from PIL import Image  # comes with Matplotlib

    Image.new("RGB", (64, 64)).save(tmp_path / "cover.png")
    attach = ["-attach", "cover.png", "-metadata:s:t", "mimetype=image/png"]
    covered = clips.remux(tmp_path / "covered.mkv", "-i", good, *attach)
    harness.ffmpeg(*harness.lavfi("sine=d=1"), *attach, "-c:a", "mp2", "song.mkv")
    run = ladder(source, good, covered, "song.mkv", status=1)
    assert run.renditions[0]["scores"] == run.renditions[1]["scores"]
    assert run.json["failed"] == [{"path": "song.mkv", "error": "it has no video stream"}]


def test_raw_stream_has_the_rate_that_its_bitrate_assumes(ladder, shared, tmp_path):
    timed = clips.remux(tmp_path / "a.mp4", "-i", shared / "parity/flower.ref.mp4", "-frames:v", 5)
    run = ladder(timed, clips.remux(tmp_path / "a.h264", "-i", timed), "--metrics", "psnr")
    assert run.renditions[0]["frame_rate"] == pytest.approx(29.97, abs=0.01)
    assert "assumes 29.97 fps" in run.stderr


def test_enough(ladder, source, good, small):
    args = [source, good, small, "--metrics", "psnr", "--enough"]
    reached, missed = ladder(*args, 10, out="reached"), ladder(*args, 59)
    assert (reached.json["rungs"], missed.json["rungs"][-1]) == ([str(small)], str(good))
    assert "reaches" not in reached.stderr
    assert "no rendition reaches psnr_y 59" in missed.stderr


def test_results(ladder, source, good, small, tmp_path):
    wasteful = clips.encode(tmp_path / "wasteful.mkv", small, codec="ffv1")
    run = ladder(source, small, wasteful, good, "--key", "vif")
    assert (run.json["version"], run.json["key"], run.json["failed"]) == (1, "vif", [])
    assert [(r["width"], r["height"], r["on_hull"]) for r in run.renditions] == [
        (128, 96, True),
        (128, 96, False),
        (256, 192, True),
    ]
    assert run.json["rungs"] == [str(small), str(good)]

    with (run.out / "ladder.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for rendition, row in zip(run.renditions, rows, strict=True):
        log = json.loads((run.out / rendition["log"]).read_text())
        values = sorted(frame["metrics"]["integer_vif"] for frame in log["frames"])
        low = rendition["percentiles"]["vif"]
        assert len(values) == rendition["frames"] == 30
        assert values[0] == low["min"] <= low["p1"] <= values[1]
        assert values[1] <= low["p5"] <= values[2]
        assert (row["path"], int(row["bitrate"])) == (rendition["path"], rendition["bitrate"])
        assert (float(row["vif"]), float(row["vif_p5"])) == (rendition["scores"]["vif"], low["p5"])
        (line,) = [line for line in run.stdout.splitlines() if line.startswith(rendition["name"])]
        assert f"{rendition['scores']['vif']:.4f}" in line
        assert line.endswith("keep") == rendition["suggested"]
        assert rendition["name"] in svg_texts(run.out / "quality-over-time.svg")
    assert {"convex hull", "Mean VIF"} <= set(svg_texts(run.out / "rate-quality.svg"))


NAMES = [
    "two words, [a];b=c:d.mp4",
    'it\'s "quoted" \\ 100%d.mp4',
    "-y.mp4",
    "=1+1.mp4",
    "@x$\\frac{$.mp4",
    "_<b>&amp;é日本.mp4",
    "pipe:0",
]


def test_any_file_name(ladder, source, good, tmp_path):
    shutil.copy(source, "-$a_$ source.mkv")
    for name in NAMES:
        shutil.copy(good, name)
    out = "-o ut:[1],'2';\\ é "
    run = ladder("-$a_$ source.mkv", *NAMES, "--metrics", "psnr", out=out)
    assert [rendition["path"] for rendition in run.renditions] == NAMES
    assert set(NAMES) <= set(svg_texts(run.out / "quality-over-time.svg"))
    assert "Rate against quality: -$a_$ source.mkv" in svg_texts(run.out / "rate-quality.svg")
    with (run.out / "ladder.csv").open(newline="", encoding="utf-8") as file:
        cells = [row["path"] for row in csv.DictReader(file)]
    assert [os.path.normpath(cell) for cell in cells] == NAMES
    assert not any(cell[0] in "=+-@" for cell in cells)


def test_leading_dashes(command, source, good):
    args = ["--out", "-new", "--backend", "cpu", "--metrics", "psnr"]
    run = command(
        source, shutil.copy(good, "--key=vif.mp4"), "-old.mp4", *args, status=1, out="-new"
    )
    assert run.json["rungs"] == ["--key=vif.mp4"]
    assert run.json["failed"] == [{"path": "-old.mp4", "error": "no such file"}]


def test_unprintable_and_repeated_names(ladder, source, good, small, tmp_path):
    names = ["a/x.mp4", "b/x.mp4", "line\nbreak\x1b[2J.mp4", os.fsdecode(b"caf\xe9.mp4")]
    for name, clip in zip(names, [good, small, good, good], strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(clip, name)
    run = ladder(source, *names, names[0], "--metrics", "psnr")
    assert [r["name"] for r in run.renditions] == names
    assert [r["height"] for r in run.renditions] == [192, 96, 192, 192]
    assert len(list((run.out / "frames").iterdir())) == 4
    assert "\x1b" not in run.stdout
    assert "line\\nbreak\\x1b[2J.mp4" in svg_texts(run.out / "quality-over-time.svg")


def test_automatic_back_end(ladder, source, good):
    run = ladder(source, good, "--backend", "auto", "--metrics", "psnr")
    chosen = run.json["backend"]
    assert f"Back end: {chosen}" in run.stdout
    if not harness.why_unavailable(harness.CUDA):
        assert chosen == "cuda"
    opened = harness.VULKAN.ffmpeg("-v", "verbose", check=False).stderr
    if chosen == "vulkan":
        assert not any("selected" in line and "(software)" in line for line in opened.splitlines())


def test_a_back_end_that_was_asked_for_is_not_replaced(ladder, source, good, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run = ladder(source, good, "--backend", "cuda", status=1)
    assert "cuda" in run.stderr.lower()
    assert not (run.out / "ladder.json").exists()


def test_metrics_add_to_the_default_ones(ladder, source, good):
    run = ladder(source, good, "--metrics", "+psnr", "--key", "ssim_db")
    assert {"psnr_hvs", "psnr_y", "ssim_db"} <= set(run.renditions[0]["scores"])
    assert run.json["key"] == "ssim_db"


def test_vmaf_is_scored_and_ranks_by_default(ladder, source, good):
    run = ladder(source, good)
    assert run.json["key"] == ("vmaf" if harness.has_builtin_models() else "psnr_hvs")
    clips.assert_scores(run.renditions[0], clips.separate_run(good, source, clips.DEFAULT))


@pytest.mark.parametrize("option", ["--model=", "--filter-option=model="])
def test_a_model_of_the_users(ladder, source, good, option):
    shutil.copy(harness.ROOT / "tests/fate/quality-model.json", "model.json")
    model = "path=model.json:name=mine"
    run = ladder(source, good, option + model, "--metrics", "psnr", "--key", "mine")
    assert (run.json["key"], run.json["filter_options"]["model"]) == ("mine", model)
    expected = clips.separate_run(good, source, f"metrics=psnr:model={harness.escape(model)}")
    clips.assert_scores(run.renditions[0], expected)


def test_tagged_log_names_are_the_same_keys(ladder, source, good):
    run = ladder(source, good, "--metrics", "vif", "--filter-option", "vif_gain_limit=1")
    expected = clips.separate_run(good, source, "metrics=vif:vif_gain_limit=1")
    clips.assert_scores(run.renditions[0], expected)


def test_a_black_leader_moves_no_score(ladder, tmp_path):
    """Its frames are coded apart from the others, so that those are the same with and without."""
    picture = "testsrc2=s=176x176:r=10:d=2,drawbox=t=fill:enable='lt(n,10)'"
    leader = clips.encode(tmp_path / "leader.mkv", picture, codec="ffv1")
    plain = clips.encode(tmp_path / "plain.mkv", leader, "-ss", 1, codec="ffv1")
    results = []
    for master in (plain, leader):
        encodes = [clips.encode(f"{master.stem}{q}.mp4", master, "-g", 1, q=q) for q in (4, 12, 20)]
        renditions = ladder(master, *encodes, "--metrics", "psnr_hvs,vif,ms_ssim").renditions
        results.append([(r["scores"], r["percentiles"], r["on_hull"]) for r in renditions])
    assert results[0] == results[1]


def test_finds_ffmpeg(ladder, source, good, monkeypatch, tmp_path):
    args = [source, good, "--metrics", "psnr"]
    monkeypatch.setenv("QUALITY_BIN", str(tmp_path))
    assert "no ffmpeg at" in ladder(*args, status=1).stderr
    ladder(*args, "--ffmpeg", harness.FFMPEG)
    monkeypatch.delenv("QUALITY_BIN")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "argv", [str(harness.BIN / "no-such-launcher")])
    ladder(*args)
    monkeypatch.setattr(sys, "argv", [str(tmp_path / "launcher")])
    assert "--ffmpeg" in ladder(*args, status=1).stderr
    monkeypatch.setenv("PATH", str(harness.BIN))
    ladder(*args)


@pytest.mark.parametrize(
    ("args", "hint"),
    [
        (["source.mp4"], "its encodes"),
        (["source.mp4", "--crf", "20"], "--heights"),
        (["source.mp4", "--heights", "720;480"], "1080,720"),
        (["a", "b", "--metrics", "ssimulacra"], "psnr_hvs"),
        (["a", "b", "--key", "psnr_u"], "psnr_cb"),
        (["a", "b", "--rung-step", "nan"], "1 or more"),
        (["a", "b", "--filter-option", "log_path=x"], "log_path"),
        (["a", "b", "--filter-option", "a,b=1"], "not a name"),
        (["a", "b", "--key", "cambi"], "lower is better"),
        (["a", "b", "--encode-with", "ffmpeg"], "--heights"),
        (["--size", "64x64", "a", "b"], "after the file"),
        (["a", "--offset", "3", "b"], "after the encode"),
        (["a", "b", "--stream", "first"], "cannot be 'first'"),
    ],
)
def test_usage_errors(ladder, args, hint):
    assert hint in ladder(*args, status=2).stderr.splitlines()[-1]
