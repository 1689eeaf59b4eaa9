"""What only the Vulkan back end can get wrong: drivers, features and lost devices."""

import dataclasses
import json
import os
import re
import struct
from pathlib import Path

import harness
import pytest
import score_checks
import software_checks

pytestmark = pytest.mark.parametrize("backend", ["vulkan"], indirect=True)

IN_FLIGHT = 8
FRAMES = IN_FLIGHT + 5
REFERENCE = f"testsrc2=s=260x180:r={FRAMES}:d=1"
DISTORTED = f"{REFERENCE},noise=alls=12:allf=t"
SMALLER = f"{DISTORTED},scale=130:90,format=nv12"
VERBOSE = ["-v", "verbose"]

# SPIR-V's numbers. The arithmetic is that of floats.
OP_CAPABILITY, OP_DECORATE = 17, 71
OPS_ADD_SUBTRACT_MULTIPLY = (129, 131, 133)
NO_CONTRACTION = 42


def with_env(backend, **env):
    return dataclasses.replace(backend, env={**backend.env, **env})


def with_layer(backend, layer, **env):
    layers = ":".join(filter(None, [backend.env.get("VK_INSTANCE_LAYERS"), layer]))
    return with_env(backend, VK_INSTANCE_LAYERS=layers, **env)


def with_fault(backend, fault):
    """See vulkan_faults/layer.c."""
    folder = os.environ.get("QUALITY_VULKAN_FAULTS")
    if not folder:
        pytest.skip("QUALITY_VULKAN_FAULTS is not set")
    path = ":".join(filter(None, [os.environ.get("VK_ADD_LAYER_PATH"), folder]))
    layer = "VK_LAYER_QUALITY_faults"
    return with_layer(backend, layer, VK_ADD_LAYER_PATH=path, QUALITY_VULKAN_FAULT=fault)


def assert_scores_as_cpu(stdout, dist, options):
    expected = harness.CPU.scores(dist, REFERENCE, options)
    score_checks.require_equal(harness.parse_metadata(stdout), expected)


def refusal(backend, dist=DISTORTED, options=""):
    """The messages of a run that must fail without giving any score."""
    result = backend.compare(dist, REFERENCE, options, check=False)
    assert result.returncode != 0
    assert "lavfi.quality" not in result.stdout
    assert "] Quality " not in result.stderr
    return result.stderr


@pytest.fixture
def shaders(backend):
    """Each kernel's SPIR-V, as a list of (opcode, operands)."""
    if "QUALITY_FFMPEG_TREE" not in os.environ:
        pytest.skip("QUALITY_FFMPEG_TREE is not set")
    folder = Path(os.environ["QUALITY_FFMPEG_TREE"], "libavfilter", "quality")
    kernels = [
        f"{file}_{variant}"
        for file, variant in re.findall(
            r"^QUALITY_KERNEL\((\w+), (\w+)\)",
            (folder / "metrics/kernel_list.inc").read_text(),
            re.M,
        )
    ]
    paths = {path.stem.replace(".", "_"): path for path in folder.glob("kernels/*.spv")}
    assert kernels
    return {name: list(instructions(paths[f"quality_{name}"].read_bytes())) for name in kernels}


def instructions(spirv):
    words = struct.unpack(f"<{len(spirv) // 4}I", spirv)
    position = 5
    while position < len(words):
        length, opcode = divmod(words[position], 1 << 16)
        yield opcode, words[position + 1 : position + length]
        position += length


def test_shaders_need_only_the_documented_capabilities(shaders):
    """Float64, number 10, is not among them."""
    allowed = {
        1: "Shader",
        11: "Int64",
        49: "StorageImageExtendedFormats",
        50: "ImageQuery",
        61: "GroupNonUniform",
        63: "GroupNonUniformArithmetic",
        4433: "StorageBuffer16BitAccess",
        5347: "PhysicalStorageBufferAddresses",
    }
    # Only devices that have these get the kernels for tensor cores.
    matrices = {39: "Int8", 5345: "VulkanMemoryModel", 6022: "CooperativeMatrixKHR"}
    for kernel, code in shaders.items():
        used = {operands[0] for opcode, operands in code if opcode == OP_CAPABILITY}
        assert 1 in used, kernel
        assert used <= (allowed | matrices if "_matrix_" in kernel else allowed).keys(), kernel


def test_drivers_may_not_combine_float_operations(shaders):
    """A driver need not fuse them, so scores may not show a missing Q_EXACT."""
    for kernel, code in shaders.items():
        # The others give the same sums however their floats round.
        if not kernel.startswith(("ssim", "psnr_hvs", "speed")):
            continue
        exact = {ids[0] for op, ids in code if op == OP_DECORATE and ids[1] == NO_CONTRACTION}
        inputs = {ids[1]: ids[2:] for op, ids in code if op in OPS_ADD_SUBTRACT_MULTIPLY}
        free = inputs.keys() - exact
        assert inputs, kernel
        assert not [result for result in free if free.intersection(inputs[result])], kernel


@pytest.fixture
def validating(backend):
    """A device without fp64, under the validation layer, which prints to standard output."""
    return with_layer(
        with_fault(backend, "shaderFloat64"),
        "VK_LAYER_KHRONOS_validation",
        VK_LAYER_VALIDATE_SYNC="1",
        VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC="1",
        VK_LAYER_REPORT_FLAGS="error,warn,info",
    )


def assert_validated(stdout):
    assert re.search("synchronization", stdout, re.I), stdout[:2000]
    assert not re.search("Validation (Error|Warning)", stdout), stdout[:4000]


@pytest.mark.parametrize(
    ("dist", "device_options"),
    [
        (DISTORTED, ""),
        (SMALLER, ""),
        (SMALLER, ",disable_multiplane=1"),
        (f"{DISTORTED},scale=131:91,format=nv12", ""),
        (f"{DISTORTED},format=p010", ""),
    ],
    ids=["planar", "scaled", "separate-images", "odd-size", "deeper"],
)
def test_validation_layer_is_silent(validating, dist, device_options, tmp_path):
    device = ["-init_hw_device", f"vulkan=gpu:0{device_options}", "-filter_hw_device", "gpu"]
    graph = validating.graph("metrics=all") + ",metadata=print:file=scores"
    inputs = [*harness.lavfi(dist), *harness.lavfi(REFERENCE)]
    command = [*device, *inputs, "-lavfi", graph, "-f", "null", "-"]
    assert_validated(harness.ffmpeg(*command, env=validating.env, cwd=tmp_path).stdout)
    assert_scores_as_cpu((tmp_path / "scores").read_text(), dist, "metrics=all")


@pytest.fixture
def logged(validating, tmp_path):
    """The same, with the layer's messages in a file."""
    log = tmp_path / "validation.log"
    return with_env(validating, VK_LAYER_LOG_FILENAME=str(log)), log


def test_fate_cases_under_validation(logged):
    backend, log = logged
    score_checks.fate_cases(backend)
    assert_validated(log.read_text())


@pytest.mark.parametrize("clip", score_checks.CLIPS)
def test_parity_under_validation(logged, clip):
    backend, log = logged
    score_checks.uploaded_clip(backend, clip)
    assert_validated(log.read_text())


def test_uploads_under_validation(logged):
    backend, log = logged
    score_checks.differential(backend.from_host, 8, max_side=60)
    assert_validated(log.read_text())


@pytest.fixture
def card(backend, monkeypatch):
    """With a fault, even "none", lavapipe passes for the only graphics card."""
    if "llvmpipe" not in backend.ffmpeg(*VERBOSE, check=False).stderr:
        pytest.skip("the filter might choose another device")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return with_env(backend, QUALITY_VULKAN_DISCRETE="1", **software_checks.NO_CUDA)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("none", None),
        ("shaderInt64", "lacks shaderInt64"),
        ("skip-dispatch:1", "failed the self-test"),
        ("skip-dispatch:4", "its results differ"),
        ("lost-at-submit:5", "VK_ERROR_DEVICE_LOST"),
        (f"lost-silently:{IN_FLIGHT + 2}", "VK_ERROR_DEVICE_LOST"),
    ],
)
def test_libvmaf_uses_a_card_until_it_fails(card, fault, reason):
    run = software_checks.run_libvmaf(with_fault(card, fault).env)
    software_checks.assert_scored(run, "cpu" if reason else "vulkan", takes_over=bool(reason))
    assert (reason or "Chose backend=vulkan") in run.result.stderr


def test_libvmaf_fails_if_a_later_pair_is_wrong(card):
    """Each pair has three dispatches, and the self-test comes first."""
    run = software_checks.run_libvmaf(with_fault(card, f"skip-dispatch:{3 + 8 * 3 + 1}").env)
    assert run.result.returncode
    assert "earlier scores may be wrong too. Set backend=cpu." in run.result.stderr
    assert run.log["complete"] is False


def test_libvmaf_leaves_a_card_that_is_withheld_from_cuda(card):
    env = {**with_fault(card, "none").env, "CUDA_VISIBLE_DEVICES": ""}
    software_checks.assert_scored(software_checks.run_libvmaf(env), "cpu")


def test_one_image_on_both_inputs(validating):
    graph = f"{REFERENCE},hwupload,split,quality_vulkan"
    result = validating.ffmpeg("-lavfi", graph, "-f", "null", "-")
    assert_validated(result.stdout)
    summary = harness.parse_summary(result.stderr)
    assert (summary["ms_ssim"], summary["frames"]) == (1, FRAMES)


@pytest.mark.parametrize(("offered", "used"), [(1, 1), (2, 2), (3, 3), (6, 4)])
def test_any_number_of_queues(backend, offered, used):
    result = with_fault(backend, f"queues:{offered}").compare(SMALLER, REFERENCE, args=VERBOSE)
    assert f"in flight: {IN_FLIGHT}; compute queues: {used}" in result.stderr
    assert_scores_as_cpu(result.stdout, SMALLER, "")


@pytest.mark.parametrize(("vector_width", "subgroup"), [("128", 4), ("256", 8)])
def test_subgroup_sizes(backend, vector_width, subgroup):
    # Mesa's cache ignores the width, and code of another width crashes.
    lavapipe = with_env(backend, LP_NATIVE_VECTOR_WIDTH=vector_width, MESA_SHADER_CACHE_DISABLE="1")
    result = lavapipe.compare(SMALLER, REFERENCE, "metrics=all", args=VERBOSE)
    if "llvmpipe" not in result.stderr:
        pytest.skip("only lavapipe has a choice of vector widths")
    assert f"subgroups of {subgroup}" in result.stderr
    assert_scores_as_cpu(result.stdout, SMALLER, "metrics=all")


@pytest.mark.parametrize(
    "fault",
    [
        "shaderInt64",
        "storageBuffer16BitAccess",
        "bufferDeviceAddress",
        "maintenance4",
        "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT",
        "maxComputeSharedMemorySize:16384",
        "maxStorageBufferRange:4096",
        "VK_FORMAT_R8_UINT",
    ],
)
def test_missing_feature_is_named(backend, fault):
    assert re.search(
        f" lacks .*{fault.split(':')[0]}", refusal(with_fault(backend, fault), SMALLER)
    )


@pytest.mark.parametrize(
    ("metric", "dispatch"),
    [("psnr", 1), ("psnr", 6), ("psnr_hvs", 6), ("vif", 5), ("ms_ssim", 6), ("ssim", 3)],
    ids=["resampling", "psnr", "psnr_hvs", "vif", "ms_ssim", "ssim"],
)
def test_self_test_refuses_wrong_results(backend, metric, dispatch):
    """The device skips the first pass, or a metric's last, in the self-test alone."""
    faulty = with_fault(backend, f"skip-dispatch:{dispatch}")
    messages = refusal(faulty, SMALLER, f"metrics={metric}")
    assert re.search(rf"\] \S.* \(driver \S.*\) failed the self-test: it gives {metric}", messages)


def test_self_test_refuses_wrong_thumbnails(backend):
    assert "it gives thumbnail" in refusal(with_fault(backend, "skip-thumbnails"), SMALLER)


# Midway is past a full ring, so that a pair has been collected and the log is open.
@pytest.mark.parametrize(
    "pair", [1, IN_FLIGHT + 3, FRAMES + 1], ids=["self-test", "midway", "last"]
)
@pytest.mark.parametrize("fault", ["lost-at-submit", "lost-at-fence", "lost-silently"])
def test_lost_device_fails_without_stale_scores(backend, fault, pair, tmp_path):
    result = with_fault(backend, f"{fault}:{pair}").compare(
        DISTORTED, REFERENCE, "metrics=psnr:log_path=log.json", check=False, cwd=tmp_path
    )
    assert result.returncode != 0
    assert "VK_ERROR_DEVICE_LOST" in result.stderr
    assert "] Quality " not in result.stderr

    # The self-test is the first pair.
    scores = harness.parse_metadata(result.stdout)
    assert len(scores) <= max(pair - 2, 0)
    assert scores == harness.CPU.scores(DISTORTED, REFERENCE, "metrics=psnr")[: len(scores)]
    if pair > 1:
        log = json.loads((tmp_path / "log.json").read_text())
        assert len(log["frames"]) <= pair - 2
        assert log["complete"] is False


def test_frames_of_another_device_or_api_are_refused(backend):
    result = harness.run([harness.program("quality_two_devices")], env=backend.env)
    assert result.stderr.count("The frames are on two Vulkan devices") == 4
    assert result.stderr.count("Frames mapped from VAAPI or DRM") == 4


def test_frames_are_locked_in_the_order_of_their_addresses(backend):
    result = harness.run([harness.program("quality_lock_order")], env=backend.env, check=False)
    assert (result.returncode, result.stdout) == (0, "")


def test_a_pair_read_through_a_stale_view_is_scored_again(backend):
    result = with_fault(backend, "stale-view-once:3").compare(DISTORTED, REFERENCE, args=VERBOSE)
    assert result.stderr.count("scoring the pair again") == 1
    assert_scores_as_cpu(result.stdout, DISTORTED, "")


def test_views_that_stay_stale_are_an_error(backend):
    assert "stale image views" in refusal(with_fault(backend, "stale-view:1"))
