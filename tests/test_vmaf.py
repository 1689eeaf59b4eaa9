"""VMAF through the quality filters: the models, their options, and how they meet the other ones."""

import functools
import json
import math
import statistics

import harness
import pytest
import score_checks
import vmaf_checks
from harness import CPU
from vmaf_checks import MADE_UP_MODEL, logged_scores, model_option, quoted

MADE_UP = f"metrics=vmaf:model=path={MADE_UP_MODEL}"
MADE_UP_V1 = MADE_UP_MODEL.with_stem("quality-model-v1")
REF = "testsrc2=s=96x64:r=10:d=0.8,format=yuv420p"
DIST = f"{REF},noise=alls=20:allf=t"


@pytest.fixture
def builtin():
    vmaf_checks.require_builtin_models()


@functools.cache
def plain():
    return logged_scores(CPU, DIST, REF, MADE_UP)


def vmaf(frames):
    return [frame["vmaf"] for frame in frames]


def refusal(options, size="96x64"):
    result = CPU.compare(*[f"testsrc2=s={size}:d=0.08"] * 2, options, check=False)
    assert result.returncode
    return result.stderr


def edited_model(folder, **members):
    model = json.loads(MADE_UP_MODEL.read_text())
    model["model_dict"] |= members
    (folder / "model.json").write_text(json.dumps(model))
    return folder / "model.json"


@pytest.mark.parametrize("generation", vmaf_checks.MODELS)
@pytest.mark.parametrize("clip", vmaf_checks.CLIPS)
def test_real_clips(backend, clip, generation):
    if backend == harness.VULKAN and clip != "sparks":
        pytest.skip("too large for software Vulkan; tools/gpu-check runs it")
    vmaf_checks.real_clip(backend, clip, generation)


@pytest.mark.parametrize("check", vmaf_checks.GENERATED)
def test_generated(backend, check):
    check(backend)


def test_a_score_is_the_models_function_of_the_logged_features():
    for frame in plain():
        names = ("adm2", "motion2", "vif_scale0", "vif_scale3")
        adm, motion, fine, coarse = (frame[f"integer_{name}"] for name in names)
        point = (2 * adm - 1, 0.02 * motion, fine, 2 * coarse - 1)
        vectors = {(1, 0.5, 1, 1): 0.75, (0.25, 0, 0.125, 0): -0.5, (0, 1, 0, 0.5): 0.125}
        total = sum(w * math.exp(-0.5 * math.dist(point, v) ** 2) for v, w in vectors.items())
        assert frame["vmaf"] == pytest.approx(100 * (total + 0.125 + 0.25), abs=1e-6)
    assert len({*vmaf(plain())}) == 8


def test_features_stay_in_the_log_and_the_score_goes_everywhere():
    result = CPU.compare(DIST, REF, MADE_UP)
    assert harness.parse_metadata(result.stdout) == [{"vmaf": score} for score in vmaf(plain())]
    mean = pytest.approx(statistics.mean(vmaf(plain())), abs=1e-6)
    assert harness.parse_summary(result.stderr) == {"vmaf": mean, "frames": 8}
    assert {"integer_aim", "integer_motion", "integer_vif_scale1"} < set(plain()[0])


def test_a_model_joins_the_default_metrics_and_changes_none():
    pair = score_checks.wave_pair("176x176")
    (without,), (with_model,) = (CPU.scores(*pair, o) for o in ("", f"model=path={MADE_UP_MODEL}"))
    assert 0 < with_model.pop("vmaf") < 100
    assert with_model == without


def test_models_beside_each_other_score_as_they_do_alone():
    models = {
        "vmaf": f"path={MADE_UP_MODEL}",
        "phone": f"path={MADE_UP_MODEL}:enable_transform=true:disable_clip=true",
        "neg": f"path={MADE_UP_MODEL}:adm.adm_enhn_gain_limit=1:vif.vif_enhn_gain_limit=1",
        "still": f"path={MADE_UP_MODEL}:motion.motion_force_zero=true",
    }
    together = logged_scores(CPU, DIST, REF, f"metrics=vmaf:{model_option(models)}")
    for name, entry in models.items():
        alone = CPU.scores(DIST, REF, f"metrics=vmaf:model={quoted(entry)}")
        assert vmaf(alone) == [frame[name] for frame in together]
    for frame in together[1:]:
        score = frame["vmaf"]
        assert frame["phone"] == pytest.approx(max(score, 2 + 1.5 * score - 0.005 * score**2))
        assert frame["neg"] < score != frame["still"]
        assert frame["integer_adm2_egl_1"] < frame["integer_adm2"]
        assert frame["integer_motion2_force_0"] == 0 < frame["integer_motion2"]


@pytest.mark.parametrize(
    ("option", "kept"), [("n_subsample=3", [0, 3, 6]), ("enable='eq(n,2)+gt(n,5)'", [2, 6, 7])]
)
def test_skipped_frames_still_count_for_motion(option, kept):
    assert logged_scores(CPU, DIST, REF, f"{MADE_UP}:{option}") == [plain()[n] for n in kept]


@pytest.mark.parametrize(
    ("dist_format", "ref_format"),
    [
        ("nv12", "yuv420p"),
        ("yuv444p", "yuv422p"),
        ("yuv420p", "p010"),
        ("yuv420p16", "yuv420p"),
        ("yuv420p10", "yuv444p12"),
    ],
)
def test_layout_and_depth_do_not_change_the_score(dist_format, ref_format):
    dist, ref = (f"scale=flags=neighbor+bitexact,format={f}" for f in (dist_format, ref_format))
    scores = logged_scores(CPU, DIST, REF, MADE_UP, dist_filters=dist, ref_filters=ref)
    assert scores == plain()


def test_gray_scores_as_luma_does():
    luma = dict.fromkeys(["dist_filters", "ref_filters"], "extractplanes=y")
    assert logged_scores(CPU, DIST, REF, MADE_UP, **luma) == plain()


def test_a_smaller_encode_is_scaled():
    small = f"{REF},scale=64:40:flags=area+bitexact"
    outside = CPU.scores(f"{small},scale=96:64:flags=bicubic+accurate_rnd", REF, MADE_UP)
    assert vmaf(CPU.scores(small, REF, MADE_UP)) == pytest.approx(vmaf(outside), abs=0.3)


def test_v1_deepens_a_scaled_encode_for_itself_alone():
    ref = "testsrc2=s=320x240:r=2:d=1"
    dist = f"{ref},scale=240:180"
    v0, v1 = f"path={MADE_UP_MODEL}", f"path={MADE_UP_V1}"

    def scores(entries, **filters):
        options = f"metrics=psnr+vif:model={quoted(entries)}"
        return logged_scores(CPU, dist, ref, options, **filters)

    together = scores(f"{v0}|{v1}:name=v1")
    assert [frame | alone for frame, alone in zip(together, scores(v0), strict=True)] == together
    deeper = dict.fromkeys(["dist_filters", "ref_filters"], "scale,format=yuv420p10")
    by_hand = scores(f"{v1}:cambi.enc_bitdepth=8", **deeper)
    assert vmaf(by_hand) == [frame["v1"] for frame in together]


def test_v1_does_not_deepen_a_feature_that_another_model_shares():
    ref = "testsrc2=s=320x240:r=2:d=1"
    adm = "adm.adm_csf_mode=2:adm.adm_dlm_weight=0.75:adm.adm_enhn_gain_limit=1"
    v0, v1 = f"path={MADE_UP_MODEL}:{adm}", f"path={MADE_UP_V1}:name=v1"
    options = f"metrics=vmaf:model={quoted(f'{v0}|{v1}')}"
    assert len(CPU.scores(ref, ref, options)) == 2
    result = CPU.compare(f"{ref},scale=240:180", ref, options, check=False)
    assert result.returncode
    assert "Measure them in separate filters" in result.stderr


def test_a_model_is_told_of_an_encode_that_was_deepened_before():
    ref = "nullsrc=s=320x240:r=1:d=1,format=yuv420p,geq='20+floor(hypot(X,Y)/9)':128:128"
    deeper = dict.fromkeys(["dist_filters", "ref_filters"], "scale,format=yuv420p10")

    def score(entry, **filters):
        options = f"metrics=vmaf:model={quoted(f'path={MADE_UP_V1}{entry}')}"
        return CPU.scores(ref, ref, options, **filters)

    assert score("") == score(":cambi.enc_bitdepth=8", **deeper) != score("", **deeper)


@pytest.mark.parametrize("missed", [False, True])
@pytest.mark.parametrize("gate", ["min_vmaf={mean}", "gate='vmaf.mean>={mean}|vmaf.min>={min}'"])
def test_gates(gate, missed):
    scores, margin = vmaf(plain()), 1e-6 if missed else -1e-6
    gate = gate.format(mean=statistics.mean(scores) + margin, min=min(scores) + margin)
    result = CPU.compare(DIST, REF, f"{MADE_UP}:{gate}", check=False)
    assert bool(result.returncode) == missed, result.stderr
    assert harness.parse_summary(result.stderr)["frames"] == 8


def test_a_feature_sets_the_options_of_its_metric():
    def scores(options):
        return logged_scores(CPU, DIST, REF, f"metrics=vif+ssim:{options}")

    features = quoted("name=float_ssim:scale=2|name=vif:vif_enhn_gain_limit=1")
    assert scores(f"feature={features}") == scores("ssim_scale=2:vif_gain_limit=1") != scores("")


def test_the_default_model_is_v0_6_1(builtin):
    scores = CPU.scores(DIST, REF, "metrics=vmaf")
    assert scores == CPU.scores(DIST, REF, "metrics=vmaf:model=version=vmaf_v0.6.1")


def test_every_model_is_built_in_and_equals_its_file(builtin, shared):
    files = sorted(shared.glob("models/*.json"))
    models = {f"file{n}": f"path={path}" for n, path in enumerate(files)}
    models |= {f"builtin{n}": f"version={path.stem}" for n, path in enumerate(files)}
    (frame,) = CPU.scores(*score_checks.wave_pair("320x240"), model_option(models))
    assert [frame[f"file{n}"] for n in range(13)] == [frame[f"builtin{n}"] for n in range(13)]


def test_a_collection_logs_its_members(builtin):
    frame = logged_scores(CPU, DIST, REF, "metrics=vmaf:model=version=vmaf_b_v0.6.3")[1]
    members = [frame[f"vmaf_{n:04}"] for n in range(1, 21)]
    assert 0 < min(members) < frame["vmaf_ci_p95_lo"] < frame["vmaf_ci_p95_hi"] < max(members) < 100
    assert frame["vmaf_bagging"] == pytest.approx(statistics.mean(members))
    assert frame["vmaf_stddev"] == pytest.approx(statistics.pstdev(members))


@pytest.mark.parametrize(
    ("size", "metrics"),
    [
        ("12x12", ["ssim", "psnr_y"]),
        ("32x32", ["psnr_hvs", "vif", "ssim", "psnr_y"]),
        ("64x48", ["psnr_hvs", "vif", "ssim", "psnr_y", "vmaf"]),
        ("320x240", ["psnr_hvs", "vif", "ms_ssim", "ssim", "psnr_y", "cambi", "vmaf"]),
    ],
)
def test_all_is_what_the_size_and_the_build_allow(size, metrics):
    summary = harness.parse_summary(
        CPU.compare(*score_checks.wave_pair(size), "metrics=all").stderr
    )
    has_vmaf = harness.has_builtin_models()
    assert list(summary) == [*(name for name in metrics if name != "vmaf" or has_vmaf), "frames"]


def test_all_keeps_the_columns_of_the_first_five_metrics():
    headers = [
        CPU.ffmpeg(
            "-lavfi",
            f"testsrc2=d=0.04,split,quality={metrics}:log_path=-:log_fmt=csv",
            "-f",
            "null",
            "-",
        ).stdout.split()[0]
        for metrics in ("metrics=all", score_checks.FIVE_METRICS)
    ]
    assert headers[0].startswith(headers[1])


@pytest.mark.parametrize(
    ("option", "reason"),
    [("gate=ms_ssim.mean>=0", "leaves out ms_ssim"), (f"model=path={MADE_UP_MODEL}", "33x33")],
)
def test_all_does_not_drop_what_is_asked_for_by_name(option, reason):
    assert reason in refusal(f"metrics=all:{option}", "32x32")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\\n", "\\r\\n").encode(),
        lambda text: json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")).encode(),
    ],
)
def test_a_file_as_editors_save_it(tmp_path, save):
    (tmp_path / "my modèle.json").write_bytes(save(MADE_UP_MODEL.read_text()))
    scores = CPU.scores(DIST, REF, f"metrics=vmaf:model=path={tmp_path}/my modèle.json")
    assert vmaf(scores) == vmaf(plain())


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("vmaf_v0.6.1", "not a list of key=value"),
        ("name=x", "needs a version or a path"),
        ("version=vmaf_v9", "model=path=FILE"),
        ("path=/no/such.json", "No such file"),
        ("path=/", "Is a directory"),
        ("path=/dev/zero", "larger than 4 MiB"),
        (f"path={__file__}", "not JSON"),
        ("{0}|{0}", "Give each model a name of its own"),
        ("{0}:name=psnr_y", "reported as 'psnr_y'"),
        ("{0}:name=integer_adm2", "reported as 'integer_adm2'"),
        ("{0}:name=" + "x" * 64, "1 to 63"),
        ("{0}:phone_model=1", "no option 'phone_model'"),
        ("{0}:enable_transform=1", "true or false"),
        ("{0}:adm.adm_gain=1", "no option 'adm_gain'"),
        ("{0}:float_adm.adm_enhn_gain_limit=1", "no feature 'float_adm'"),
        ("{0}:vif.vif_enhn_gain_limit=0", "from 1 to 100"),
        ("|".join(["{0}"] * 33), "at most 32"),
    ],
)
def test_a_wrong_list_is_explained(entry, reason):
    entry = quoted(entry.format(f"path={MADE_UP_MODEL}"))
    assert reason in refusal(f"metrics=psnr:model={entry}")


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"feature_names": ["VMAF_feature_adm2_score"] * 4}, "unknown feature 'VMAF_feature_adm2"),
        ({"feature_opts_dicts": [{"adm_secret": 1}, {}, {}, {}]}, "no option 'adm_secret'"),
        ({"slopes": [1e-9, 1, 1, 1, 1], "intercepts": [9] * 5, "score_clip": None}, "out of range"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, members, reason):
    assert reason in refusal(f"metrics=vmaf:model=path={edited_model(tmp_path, **members)}")


def test_a_picture_too_small_for_the_model_is_refused():
    assert "33x33" in refusal(MADE_UP, "32x40")
