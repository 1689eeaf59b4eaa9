"""Checks of VMAF on one back end, in the manner of score_checks.py."""

import csv
import functools
import json
import tempfile
from pathlib import Path
from typing import Any
from unittest import SkipTest

import harness
import score_checks
from harness import CPU, Backend, Scores

CLIPS = [*score_checks.CLIPS, "banding"]
MADE_UP_MODEL = harness.ROOT / "tests/fate/quality-model.json"

# The models of a parity file, each named after its column.
MODELS = {
    "vmaf": {
        "vmaf": "version=vmaf_v0.6.1",
        "vmaf_neg": "version=vmaf_v0.6.1neg",
        "vmaf_4k": "version=vmaf_4k_v0.6.1",
        "vmaf_phone": "version=vmaf_v0.6.1:enable_transform=true",
    },
    "v1": {
        "vmaf_v1": "version=vmaf_v1.0.16_3d0h",
        "vmaf_v1_phone": "version=vmaf_v1.0.16_5d0h",
        "vmaf_v1_4k": "version=vmaf_v1.0.16_1d5h_2160",
        "vmaf_v1_4k_3h": "version=vmaf_v1.0.16_3d0h_2160",
        "vmaf_v1_hfr": "version=vmaf_v1.0.16_hfr_3d0h",
    },
}
# The columns that logs call otherwise.
LOG_NAMES = {
    **{key: f"integer_{key}" for key in ("adm2", "motion", "motion2")},
    **{f"adm_scale{n}": f"integer_adm_scale{n}" for n in range(4)},
    "cambi_v1": "cambi_hrs_1080_cmxv_17_vlt_0.06",
    "speed_chroma_uv": "speed_chroma_uv_mxv_45_nnf_0.1_snn_0.19_wvm_5",
    "adm3": "integer_adm3_csf_2_dlmw_0.7_egl_1_min_0.5_nw_0.02",
    "motion3": "integer_motion3_mmxv_18",
}
# Both sides have nine decimals, so a step of the last one is allowed for motion.
AGAINST_LIBVMAF = {"vmaf": 1e-4, "adm": 1e-6, "motion": 1.001e-9, "cambi": 1e-6, "speed": 1e-4}


def quoted(entries: str) -> str:
    """A list for model= or feature=, as it must be written in a filter graph."""
    return "'" + entries.replace(":", "\\:") + "'"


def model_option(models: dict[str, str]) -> str:
    return "model=" + quoted("|".join(f"{entry}:name={name}" for name, entry in models.items()))


def require_builtin_models() -> None:
    if not harness.has_builtin_models():
        assert "models" not in harness.REQUIRED, (
            "models is in QUALITY_REQUIRE, but none is built in"
        )
        raise SkipTest("this build has no VMAF models")


def logged_scores(
    backend: Backend, dist: str | Path, ref: str | Path, options: str, **more: Any
) -> list[Scores]:
    """Unlike metadata, a log has the features that the models read."""
    with tempfile.TemporaryDirectory() as folder:
        backend.compare(dist, ref, f"log_path=log.json:{options}", cwd=folder, timeout=900, **more)
        frames = json.loads(Path(folder, "log.json").read_text())["frames"]
    return [frame["metrics"] for frame in frames]


@functools.cache
def clip_scores(backend: Backend, name: str, generation: str) -> list[Scores]:
    metrics = "cambi" if generation == "v1" else "vmaf"
    options = f"metrics={metrics}:{model_option(MODELS[generation])}"
    return logged_scores(backend, *score_checks.clip_files(name), options)


def real_clip(backend: Backend, name: str, generation: str) -> str:
    """Every frame against libvmaf, and against the CPU."""
    require_builtin_models()
    if backend.emulated and name != "sparks":
        raise SkipTest("too large to emulate")
    with score_checks.clip_files(name)[0].with_name(f"{name}.{generation}.csv").open() as file:
        rows = list(csv.DictReader(file))
    columns = [column for column in rows[0] if column != "frame"]
    scores = clip_scores(backend, name, generation)
    differences = score_checks.compare(
        [{key: frame[LOG_NAMES.get(key, key)] for key in columns} for frame in scores],
        [{key: float(row[key]) for key in columns} for row in rows],
        AGAINST_LIBVMAF,
    )
    equal = score_checks.require_equal(scores, clip_scores(CPU, name, generation))
    return f"{equal}; against libvmaf {differences}"


# libvmaf 3.2.0's scores for the first of six frames, 353x289 at 8 bits and 645x643 at 10.
KNOWN_VALUES = {
    "vmaf": (96.091588, 96.071946),
    "vmaf_neg": (95.403061, 95.143154),
    "vmaf_4k": (99.109621, 99.146957),
    "vmaf_b_bagging": (94.902356, 94.969112),
    "vmaf_b_stddev": (3.686728, 3.752544),
    "vmaf_b_ci_p95_lo": (86.538550, 86.307117),
}


def known_vmaf(backend: Backend) -> str:
    """The first frame has no motion, so one frame is enough."""
    require_builtin_models()
    options = "metrics=vmaf:" + model_option({**MODELS["vmaf"], "vmaf_b": "version=vmaf_b_v0.6.3"})
    pairs = [score_checks.wave_pair("353x289"), score_checks.wave_pair("645x643", "yuv420p10", 10)]
    scores = score_checks.score_single_frames(backend, [(*pair, options) for pair in pairs])
    expected = [{key: values[n] for key, values in KNOWN_VALUES.items()} for n in range(2)]
    return score_checks.compare(scores, expected, AGAINST_LIBVMAF)


GENERATED = [known_vmaf]
