"""SpEED chroma against known values, and on pictures whose chroma cannot be measured."""

import json

import pytest
from harness import CPU

V1 = "speed_nn_floor=0.1:speed_sigma_nn=0.19:speed_weight_var_mode=5:speed_max_val=45"
V1_NAME = "speed_chroma_uv_mxv_45_nnf_0.1{}_snn_0.19_wvm_5"
NOISY = "testsrc2=s=352x336:d=0.48,noise=alls=9:allf=t"
CLEAN = "testsrc2=s=352x336:d=0.48"


def waves(size, depth, *, distorted):
    """Rings of chroma that get stronger towards the right. The distorted ones are coarser."""
    planes = []
    for k, name in ((1, "cb"), (2, "cr")):
        wave = f"abs(mod(floor((3*Y*Y+2*X*X+X*Y)/64)+100*{k},512)-256)"
        value = f"{2 ** (depth - 1)}+floor({2**depth}*X*{wave}/(4096*{size.split('x')[0]}))"
        if distorted:
            value = f"st(0,{value});ld(0)-mod(ld(0),{2 ** (depth - 7)})"
        planes.append(f"{name}='{value}'")
    pix_fmt = "yuv420p" if depth == 8 else f"yuv420p{depth}"
    return f"nullsrc=s={size}:r=1:d=1,format={pix_fmt},geq=lum=99:{':'.join(planes)}"


def speed(backend, folder, dist, ref, *instances, **kwargs):
    """The messages, and each frame's scores in the log."""
    entries = "|".join(f"name=speed_chroma:{options}".rstrip(":") for options in instances or [""])
    feature = entries.replace(":", "\\:")
    options = f"metrics=ssim:feature='{feature}':log_path=log.json"
    result = backend.compare(dist, ref, options, cwd=folder, **kwargs)
    frames = json.loads((folder / "log.json").read_text())["frames"]
    return result.stderr, [frame["metrics"] for frame in frames]


@pytest.mark.parametrize(
    ("size", "depth", "expected"),
    [
        ("641x363", 8, [8.729689624, 0, 0]),
        ("1921x1081", 10, [4.770435993, 2.123622853, 0.781505975]),
    ],
)
@pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)
def test_known_values(backend, tmp_path, size, depth, expected):
    """libvmaf's reduction, followed by statistics in double precision."""
    resized = [f"{V1}:speed_prescale={p}:speed_prescale_method=bilinear" for p in (0.6, 0.5)]
    pair = waves(size, depth, distorted=True), waves(size, depth, distorted=False)
    _, (scores,) = speed(backend, tmp_path, *pair, V1, *resized)
    tags = ["", "_ps_0.6_psm_bilinear", "_ps_0.5_psm_bilinear"]
    assert [scores[V1_NAME.format(tag)] for tag in tags] == pytest.approx(expected, abs=2e-9)


def test_threads_and_back_ends_give_the_same_scores_in_the_same_order(backend, tmp_path):
    instances = "", "speed_prescale=0.97:speed_prescale_method=bilinear"
    _, alone = speed(CPU, tmp_path, NOISY, CLEAN, *instances, args=["-filter_complex_threads", 1])
    _, shared = speed(
        backend, tmp_path, NOISY, CLEAN, *instances, args=["-filter_complex_threads", 5]
    )
    assert len({frame["speed_chroma_uv"] for frame in alone}) == 12
    assert shared == alone


def test_identical_chroma_is_not_taken_for_unmeasured(tmp_path):
    _, frames = speed(CPU, tmp_path, CLEAN, CLEAN)
    assert {frame["speed_chroma_uv"] for frame in frames} == {1e-9}


def test_a_flat_channel_is_left_out(tmp_path):
    _, frames = speed(CPU, tmp_path, f"{NOISY},lutyuv=u=77", CLEAN)
    for frame in frames:
        assert frame["speed_chroma_u"] == 0
        assert frame["speed_chroma_uv"] == frame["speed_chroma_v"] > 0
    _, frames = speed(CPU, tmp_path, NOISY, f"{CLEAN},lutyuv=u=77:v=200")
    assert {frame["speed_chroma_uv"] for frame in frames} == {0}


@pytest.mark.parametrize(
    ("change", "reason"),
    [("scale=16:16", "too small"), ("scale=958:318", "too small"), ("format=gray", "gray")],
)
def test_chroma_that_cannot_be_measured_gives_one_warning(backend, tmp_path, change, reason):
    pair = (f"{source},trim=end_frame=2,{change}" for source in (NOISY, CLEAN))
    if backend.device == "cuda" and reason == "gray":
        pytest.skip("FFmpeg has no gray CUDA frames")
    messages, frames = speed(backend, tmp_path, *pair)
    assert [frame["speed_chroma_uv"] for frame in frames] == [0, 0]
    assert messages.count(f"{reason}, so chroma is not measured") == 1


@pytest.mark.parametrize("option", ["speed_prescale=0.5", "speed_weight_var_mode=3"])
def test_undefined_options_are_refused(tmp_path, option):
    with pytest.raises(AssertionError, match=rf"{option.split('=')[0]} (needs|must be)"):
        speed(CPU, tmp_path, NOISY, CLEAN, option)
