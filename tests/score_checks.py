"""Checks of the scores on one back end, shared by pytest and tools/gpu-check.

A check raises AssertionError or unittest.SkipTest, or returns a remark on what it saw.
"""

import csv
import functools
import math
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from unittest import SkipTest

import harness
from harness import CPU, Backend, Scores

CLIPS = ["panel", "flower", "hdr10", "cockatoo", "sparks"]
# The others are raw, or H.264 4:4:4, which GPUs seldom decode.
DECODABLE_CLIPS = CLIPS[:3]

# Unlike metrics=all, these depend neither on the build nor on the size.
FIVE_METRICS = "metrics=psnr_hvs+vif+ms_ssim+ssim+psnr"

# The first name that starts a key applies to it.
AGAINST_LIBVMAF = {"psnr_hvs": 1e-5, "vif": 1e-6, "ms_ssim": 1e-5, "ssim": 1e-5, "psnr": 1.001e-9}


def compare(
    actual: Sequence[Scores], expected: Sequence[Scores], tolerances: Mapping[str, float]
) -> str:
    """Checks each frame's expected keys, and names the largest differences."""
    assert expected
    largest: Scores = {}
    for frame, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
        for key, value in wanted.items():
            metric = next(name for name in tolerances if key.startswith(name))
            difference = abs(got[key] - value)
            assert difference <= tolerances[metric], f"frame {frame}: {key} {got[key]}, not {value}"
            largest[metric] = max(largest.get(metric, 0), difference)
    return " ".join(f"{metric}={difference:.2g}" for metric, difference in largest.items())


def require_equal(actual: Sequence[Scores], expected: Sequence[Scores]) -> str:
    assert expected
    for frame, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
        assert got == wanted, f"frame {frame}: {got}, not {wanted}"
    return f"{len(actual)} frames equal to the CPU's"


def score_together(backend: Backend, cases: Sequence[tuple[str, str, str]]) -> list[list[Scores]]:
    """Scores (distorted graph, reference graph, options) cases in one process."""
    graph = ";".join(
        f"{dist},{backend.upload}[d{n}];{ref},{backend.upload}[r{n}];"
        f"[d{n}][r{n}]{backend.filter}={options},metadata=print:file={n}"
        for n, (dist, ref, options) in enumerate(cases)
    )
    with tempfile.TemporaryDirectory() as folder:
        backend.ffmpeg("-noauto_conversion_filters", "-lavfi", graph, "-f", "null", "-", cwd=folder)
        return [harness.parse_metadata(Path(folder, str(n)).read_text()) for n in range(len(cases))]


def score_single_frames(backend: Backend, cases: Sequence[tuple[str, str, str]]) -> list[Scores]:
    return [frame for (frame,) in score_together(backend, cases)]


# Real clips


def clip_files(name: str) -> tuple[Path, Path]:
    if harness.SHARED is None:
        raise SkipTest("QUALITY_SHARED is not set")
    (dist,), (ref,) = (harness.SHARED.glob(f"parity/{name}.{side}.*") for side in ("dist", "ref"))
    return dist, ref


def expected_scores(name: str) -> list[Scores]:
    with clip_files(name)[0].with_name(f"{name}.csv").open(newline="") as file:
        return [
            {key: float(row[key]) for key in row if key not in ("frame", "libvmaf_psnr_hvs")}
            for row in csv.DictReader(file)
        ]


@functools.cache
def cpu_scores(name: str) -> list[Scores]:
    return CPU.scores(*clip_files(name), FIVE_METRICS, timeout=900)


def judge_clip(name: str, scores: Sequence[Scores]) -> str:
    differences = compare(scores, expected_scores(name), AGAINST_LIBVMAF)
    return f"{require_equal(scores, cpu_scores(name))}; against libvmaf {differences}"


@functools.cache
def decodes(backend: Backend) -> bool:
    """Whether the device decodes H.264, tried without our filter."""
    if not backend.device or backend.emulated:
        return False
    source = [*backend.decode_args, "-i", clip_files("flower")[0]]
    output = ["-vf", f"format={backend.device}", "-frames:v", 1, "-f", "null", "-"]
    return not backend.ffmpeg(*source, *output, check=False).returncode


def decoding_args(backend: Backend) -> list[str]:
    if not decodes(backend):
        raise SkipTest(f"{backend.name} has no video decoder")
    return backend.decode_args


def score_in_place(backend: Backend, name: str, *input_options: object) -> list[Scores]:
    inputs = [word for path in clip_files(name) for word in (*input_options, "-i", path)]
    graph = f"{backend.filter}={FIVE_METRICS},metadata=print:file=-"
    result = backend.ffmpeg(*inputs, "-lavfi", graph, "-an", "-f", "null", "-")
    return harness.parse_metadata(result.stdout)


def uploaded_clip(backend: Backend, name: str) -> str:
    if backend == CPU:
        return compare(cpu_scores(name), expected_scores(name), AGAINST_LIBVMAF)
    if backend.emulated and name != "sparks":
        raise SkipTest("too large to emulate")
    return judge_clip(name, backend.scores(*clip_files(name), FIVE_METRICS, timeout=900))


def decoded_clip(backend: Backend, name: str) -> str:
    return judge_clip(name, score_in_place(backend, name, *decoding_args(backend)))


def half_decoded_clip(backend: Backend, name: str, on_device: int) -> str:
    """The device decodes one input, and the filter uploads the other."""
    inputs = [["-i", path] for path in clip_files(name)]
    inputs[on_device] = [*decoding_args(backend), *inputs[on_device]]
    dist, ref = inputs
    return judge_clip(name, backend.from_host.scores(dist, ref, FIVE_METRICS))


def libvmaf_chooses(backend: Backend, name: str) -> str:
    """The libvmaf filter takes the graph's GPU, stays there, and gives the CPU's digits."""
    if backend.emulated or not harness.has_builtin_models():
        raise SkipTest("needs a real device and the VMAF models")
    libvmaf = replace(backend.from_host, filter="libvmaf")
    result = libvmaf.compare(*clip_files(name), "n_threads=1", args=["-v", "verbose"])
    if re.search(r"selected: .*\((software|integrated|virtual)\)", result.stderr):
        raise SkipTest("the device is no discrete GPU")
    assert f"Chose backend={backend.device}" in result.stderr, result.stderr[-4000:]
    assert "the CPU takes over" not in result.stderr, result.stderr[-4000:]
    expected = CPU.scores(*clip_files(name), "metrics=vmaf", timeout=900)
    return require_equal(harness.parse_metadata(result.stdout), expected)


# Generated pictures, in the expressions of the geq filter

PLANES = ("lum", "cb", "cr")


def picture(size: str, pix_fmt: str, sample: Callable[[int], str]) -> str:
    """One frame, given each plane's expression."""
    planes = ":".join(f"{name}='{sample(plane)}'" for plane, name in enumerate(PLANES))
    return f"nullsrc=s={size}:r=1:d=1,format={pix_fmt},geq={planes}"


def wave(depth: int) -> Callable[[int], str]:
    return lambda plane: (
        f"floor(abs(mod(floor((3*Y*Y+2*X*X+X*Y)/64)+{100 * plane},512)-256)*{2**depth - 1}/256)"
    )


def degraded_wave(depth: int) -> Callable[[int], str]:
    return lambda plane: (
        f"st(0,{wave(depth)(plane)});min({2**depth - 1},"
        f"ld(0)-mod(ld(0),{2 ** (depth - 5)})+mod(5*Y+3*X+X*Y,7)*{2 ** (depth - 8)})"
    )


def wave_pair(size: str, pix_fmt: str = "yuv420p", depth: int = 8) -> tuple[str, str]:
    return picture(size, pix_fmt, degraded_wave(depth)), picture(size, pix_fmt, wave(depth))


# libvmaf 3.2.0's scores for 353x289 at 8 bits and 645x643 at 10; PSNR-HVS is summed in fp64.
KNOWN_VALUES = {
    "psnr_y": (38.205312, 37.953249),
    "psnr_cb": (38.236980, 37.982458),
    "psnr_cr": (38.215470, 37.956451),
    "vif_scale0": (0.748690903, 0.769729435),
    "vif_scale1": (0.990022182, 0.989105999),
    "vif_scale2": (0.997283816, 0.996186852),
    "vif_scale3": (0.998565614, 0.997557402),
    "vif": (0.806748077, 0.816149417),
    "psnr_hvs_y": (49.822259, 43.819672),
    "psnr_hvs_cb": (49.472957, 42.569641),
    "psnr_hvs_cr": (47.811965, 41.687181),
    "psnr_hvs": (49.539635, 43.418588),
    "ssim": (0.989861608, 0.999821842),
    "ms_ssim": (0.999228557, 0.999572905),
}
KNOWN_VIF_WITHOUT_GAIN = (0.806560854, 0.815950704)


def known_values(backend: Backend) -> str:
    pairs = [wave_pair("353x289"), wave_pair("645x643", "yuv420p10", 10)]
    options = [FIVE_METRICS, "metrics=vif:vif_gain_limit=1"]
    scores = score_single_frames(backend, [(*pair, option) for option in options for pair in pairs])
    expected = [{key: values[n] for key, values in KNOWN_VALUES.items()} for n in range(2)]
    expected += [{"vif": value} for value in KNOWN_VIF_WITHOUT_GAIN]
    six_decimals = {**AGAINST_LIBVMAF, "psnr": 5e-7}
    return compare(scores, expected, six_decimals)


def special_inputs(backend: Backend) -> str:
    size = "176x176"
    ceiling = math.ceil(10 * math.log10(2 * 176 * 176 * 255**2))
    ref = picture(size, "yuv420p", wave(8))
    black = picture(size, "yuv420p", lambda _: "0")
    white = picture(size, "yuv420p", lambda _: "255")
    stripes = picture(size, "yuv420p", lambda _: "118+20*mod(X,2)")
    negative = picture(size, "yuv420p", lambda plane: f"255-{wave(8)(plane)}")
    chroma_only = picture(size, "yuv420p", lambda p: (degraded_wave if p else wave)(8)(p))
    pairs = [(ref, ref), (black, black), (white, black), (stripes, black), (negative, ref)]
    pairs.append((chroma_only, ref))
    cases = [(*pair, FIVE_METRICS) for pair in pairs]
    frames = score_single_frames(backend, cases)
    identical, both_black, opposite, flat_reference, negated, same_luma = frames

    for frame in frames:
        assert all(map(math.isfinite, frame.values())), frame
    for frame in (identical, both_black):
        assert {frame[f"psnr_{plane}"] for plane in ("y", "cb", "cr")} == {60}, frame
        assert {frame[key] for key in frame if key.startswith("psnr_hvs")} == {ceiling}, frame
        assert 0.999994 <= frame["vif"] <= 1, frame
        for key in ("ssim", "ms_ssim"):
            assert 1 - 1.2e-7 <= frame[key] <= 1, frame
            assert 69 <= frame[f"{key}_db"] <= ceiling, frame

    assert (opposite["vif"], opposite["psnr_y"]) == (1, 0), opposite
    rounded = [round(opposite[key], n) for key, n in (("psnr_hvs", 1), ("ssim", 4), ("ms_ssim", 3))]
    assert rounded == [-4.6, 0.0001, 0.293], opposite
    # Where the reference is flat, a pixel loses the other's variance over the largest possible.
    assert abs(flat_reference["vif_scale0"] - (1 - (10 / 127.5) ** 2)) < 1e-5, flat_reference
    assert negated["ssim"] < 0, negated
    assert (negated["ms_ssim"], negated["ms_ssim_db"]) == (0, 0), negated

    chroma_error = sum(10 ** (-same_luma[f"psnr_hvs_{plane}"] / 10) for plane in ("cb", "cr"))
    assert same_luma["psnr_hvs_y"] == ceiling, same_luma
    assert abs(same_luma["psnr_hvs"] + 10 * math.log10(0.1 * chroma_error)) < 1e-8, same_luma
    return require_equal(frames, score_single_frames(CPU, cases))


def structure_above_one(backend: Backend) -> str:
    """Against a dither whose variance the window's bias hides, the structure term passes 3."""
    checkerboard = picture("176x176", "yuv420p", lambda _: "255-255*mod(X+Y,2)")
    dither = picture("176x176", "yuv420p", lambda _: "255-mod(X+Y,2)")
    scores = score_single_frames(backend, [(checkerboard, dither, "metrics=ms_ssim")])
    # From a NumPy model of libvmaf's arithmetic.
    return compare(scores, [{"ms_ssim": 0.794468655}], AGAINST_LIBVMAF)


def depths(backend: Backend) -> str:
    """Shifting 8-bit samples up changes only the peak, and the rounding within the DCT."""
    stored = {8: "yuv420p", 10: "p010", 12: "p012", 16: "p016"}
    if backend.rig_name != "cuda":
        stored |= {12: "yuv420p12", 16: "yuv420p16"}
    if not backend.device:
        stored |= {9: "yuv420p9", 14: "yuv420p14"}

    def shifted(sample: Callable[[int], str], depth: int) -> str:
        planar = f"yuv420p{depth}".removesuffix("8")
        frame = picture("176x176", planar, lambda p: f"({sample(p)})*{2 ** (depth - 8)}")
        return f"{frame},scale=flags=neighbor+bitexact,format={stored[depth]}"

    cases = [(shifted(degraded_wave(8), d), shifted(wave(8), d), FIVE_METRICS) for d in stored]
    frames = dict(zip(stored, score_single_frames(backend, cases), strict=True))

    def expected(depth: int) -> Scores:
        peak = 20 * math.log10((2**depth - 1) / (255 * 2 ** (depth - 8)))
        return {key: value + peak * key.startswith("psnr") for key, value in frames[8].items()}

    exact = {"psnr_hvs": math.inf, "vif": 0, "ms_ssim": 0, "ssim": 0, "psnr": 2e-9}
    compare(list(frames.values()), [expected(depth) for depth in frames], exact)
    # Four more bits make the DCT's rounding sixteen times smaller.
    excess = {d: frames[d]["psnr_hvs"] - expected(d)["psnr_hvs"] for d in (12, 16)}
    assert abs(excess[16] - excess[12]) < abs(excess[12]) / 16, excess
    return f"{sorted(stored)} bits"


def gray(backend: Backend) -> str:
    if backend.rig_name == "cuda":
        raise SkipTest("CUDA has no gray frames")
    cases = [
        (*wave_pair("40x32", pix_fmt), "metrics=psnr_hvs+vif") for pix_fmt in ("gray", "yuv420p")
    ]
    luma, colour = score_single_frames(backend, cases)
    assert luma["psnr_hvs"] == luma["psnr_hvs_y"] == colour["psnr_hvs_y"], luma
    assert luma["vif"] == colour["vif"], luma
    assert "psnr_hvs_cb" not in luma, luma
    return ""


def least_sizes(backend: Backend) -> str:
    """Each metric scores its least size as the CPU does. The core refuses one row less."""
    least = {"vif": 16, "psnr_hvs": 16, "ssim": 11, "ms_ssim": 176}
    cases = [(*wave_pair(f"{side}x{side}"), f"metrics={name}") for name, side in least.items()]
    actual, expected = (score_single_frames(b, cases) for b in (backend, CPU))
    for name, side in least.items():
        result = CPU.compare(*wave_pair(f"{side}x{side - 1}"), f"metrics={name}", check=False)
        assert result.returncode, name
        assert re.search(rf"{name}.*{side}x{side}", result.stderr), result.stderr
    return require_equal(actual, expected)


def repeatable(backend: Backend) -> str:
    """Separate runs, with different numbers of threads, print the same digits."""
    size, frames = ("200x180", 2) if backend.emulated else ("642x362", 6)
    ref = f"testsrc2=s={size}:r={frames}:d=1"
    runs = [
        backend.scores(f"{ref},noise=alls=12:allf=t", ref, FIVE_METRICS, args=threads)
        for threads in (["-filter_complex_threads", count] for count in (1, 7))
    ]
    assert len(runs[0]) == frames
    assert runs[0] == runs[1]
    return ""


GENERATED = [
    known_values,
    special_inputs,
    structure_above_one,
    depths,
    gray,
    least_sizes,
    repeatable,
]


# FATE's cases and the C programs


def fate_cases(backend: Backend) -> str:
    """All of them in one process, without make."""
    references = sorted((harness.ROOT / "tests" / "ref" / "fate").glob("quality-score-*"))
    script = harness.ROOT / "tests" / "fate" / "quality-case.sh"
    cases = []
    for path in references:
        name = path.name.removeprefix("quality-score-")
        dist, ref, options = harness.run(["sh", script, name]).stdout.split()
        cases.append((dist, ref, options.replace("tests/data", str(script.parent))))
    actual = [frame for frames in score_together(backend, cases) for frame in frames]
    expected = harness.parse_metadata("".join(path.read_text() for path in references))
    return require_equal(actual, expected)


def differential(
    backend: Backend,
    count: int,
    first: int = 0,
    max_side: int = 400,
    *,
    seconds: int = 800,
    under: Sequence[str] = (),
) -> str:
    """`under` is a command that runs the program and fails if it finds anything."""
    program = harness.program("quality_differential")
    command = [program, backend.rig_name, count, first, max_side, seconds]
    result = harness.run([*under, *command], env=backend.env, check=False, timeout=seconds + 100)
    assert not result.returncode, f"{command}\n{(result.stdout + result.stderr)[-4000:]}"
    ((summary, done),) = re.findall(r"^((\d+) cases in .*)", result.stdout, re.M)
    if int(done) < count:
        raise SkipTest(f"out of time after {summary}")
    return str(summary)


def allocation_faults(backend: Backend) -> str:
    command = [harness.program("quality_faults"), backend.rig_name]
    result = harness.run(command, env=backend.env, check=False, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    if backend.emulated:
        assert "stand-in: 0 leaked" in result.stderr
    return result.stdout.strip()
