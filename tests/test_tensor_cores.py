"""VIF's filter for tensor cores, on the stand-in driver, which computes their products in C."""

import json

import harness
import pytest

pytestmark = pytest.mark.parametrize("backend", ["cuda-emulated"], indirect=True)

TWO_LIMITS = r"metrics=vif:feature='name=vif|name=vif\:vif_enhn_gain_limit=1.1':log_path=log.json"

NOISE = "noise=alls=20"
SHARPENED = f"{NOISE},unsharp"
# White with black dots, so that every byte of the sums gets large.
EXTREMES = "lutyuv=y=0,geq=lum='65535*gt(random(0),0.1)':cb=0:cr=0"


def logged(backend, folder, sources, **env):
    result = backend.compare(*sources, TWO_LIMITS, cwd=folder, env=env)
    (frame,) = json.loads((folder / "log.json").read_text())["frames"]
    return frame["metrics"], result.stderr


@pytest.mark.parametrize(
    ("size", "pix_fmt", "dist", "ref"),
    [
        ("16x16", "yuv420p", SHARPENED, NOISE),
        ("83x67", "yuv444p", SHARPENED, NOISE),
        ("56x40", "yuv420p10", SHARPENED, NOISE),
        ("41x49", "yuv444p16", f"{EXTREMES},hflip", EXTREMES),
    ],
)
def test_scores_are_the_cpus(backend, tmp_path, size, pix_fmt, dist, ref):
    picture = f"testsrc2=s=96x96,trim=end_frame=1,scale={size},format={pix_fmt}"
    sources = [f"{picture},{filters},format={pix_fmt}" for filters in (dist, ref)]
    scores, messages = logged(backend, tmp_path, sources, STAND_IN_CHIP="80", STAND_IN_TRACE="1")
    assert "loading .target sm_80" in messages
    assert scores == logged(harness.CPU, tmp_path, sources)[0]
    assert scores["integer_vif_scale0_egl_1.1"] > 0
