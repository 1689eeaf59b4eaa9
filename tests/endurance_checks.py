"""Checks of long, crowded and damaged runs, in the manner of score_checks."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import SkipTest

import harness
from harness import Backend
from score_checks import (
    AGAINST_LIBVMAF,
    FIVE_METRICS,
    clip_files,
    compare,
    decodes,
    decoding_args,
    expected_scores,
    judge_clip,
    score_in_place,
    score_together,
)

CLIP = "flower"
CROWD = 8


def long_run(backend: Backend, pairs: int, case: str = "size=176x176") -> str:
    """The benchmark's program also fails if the scores of its equal pairs ever change."""
    batches = 100
    case += f":resident_mib=0:batches={batches}:batch_ms=0:batch_pairs={pairs // batches}"
    command = [harness.program("quality_bench"), backend.device or "cpu", case]
    seen = json.loads(harness.run(command, env=backend.env, timeout=900).stdout)
    # Scores are stored only for a log's percentiles, in an array for each key and one of times.
    arrays = seen["keys"] + 1 if "log_path" in case else 0
    stored_mib = 8 * arrays * pairs / 2**20
    # A fixed amount: what the arrays outgrew while small, and what a driver takes as it settles.
    slack_mib = 2 * arrays + (16 if backend.device else 1)
    remark = f"host grew {seen['host_growth_mib']} MiB for {stored_mib:.1f} MiB of stored scores"

    assert seen["pairs"] >= pairs, seen
    assert seen["host_growth_mib"] <= stored_mib + slack_mib, remark
    if not backend.device:
        return remark
    if "device_growth_mib" not in seen:
        raise SkipTest(f"the device's memory use cannot be read; {remark}")
    assert seen["device_growth_mib"] <= 0, seen
    return f"{seen['pairs']} pairs; device grew {seen['device_growth_mib']} MiB; {remark}"


def crowd_cases(size: str, frames: int) -> list[tuple[str, str, str]]:
    """Each is different, so that one filter cannot pass with another's sums."""
    ref = f"testsrc2=s={size}:r={frames}:d=1"
    return [(f"{ref},noise=alls={5 + 4 * n}:allf=t", ref, "metrics=all") for n in range(CROWD)]


def crowd(backend: Backend, size: str = "640x360", frames: int = 50) -> str:
    """Eight filters in a graph, and eight processes at once, give the scores of each alone."""
    cases = crowd_cases(size, frames)
    with ThreadPoolExecutor(CROWD) as pool:
        apart = [one for (one,) in pool.map(lambda case: score_together(backend, [case]), cases)]
    assert [len(scores) for scores in apart] == [frames] * CROWD
    assert score_together(backend, cases) == apart
    assert score_together(backend, cases[:1]) == apart[:1]
    return ""


def damaged(backend: Backend, damage: str) -> str:
    """Every frame that the decoder gives is scored and counted, and no other."""
    dist, ref = clip_files(CLIP)
    expected = expected_scores(CLIP)
    on_device = decodes(backend)
    decode, upload = (backend.decode_args, "null") if on_device else ([], backend.upload)
    graph = (
        f"[0:v]metadata=add:key=seen:value=1,metadata=print:file=seen,{upload}[d];[1:v]{upload}[r];"
        f"[d][r]{backend.filter}=metrics=psnr:log_path=log.json,metadata=print:file=-"
    )
    with tempfile.TemporaryDirectory() as folder:
        broken = Path(folder, "broken.mp4")
        noise = ["-bsf:v", "noise=amount='if(gt(n,30),300)'"] * (damage == "corrupt")
        harness.ffmpeg("-i", dist, "-an", "-c", "copy", *noise, "-movflags", "faststart", broken)
        if damage == "truncated":
            broken.write_bytes(broken.read_bytes()[: broken.stat().st_size * 3 // 5])
        inputs = [*decode, "-i", broken, *decode, "-i", ref]
        output = ["-max_error_rate", 1, "-lavfi", graph, "-an", "-f", "null", "-"]
        result = backend.ffmpeg(*inputs, *output, cwd=folder)
        decoded = Path(folder, "seen").read_text().count("seen=1")
        logged = json.loads(Path(folder, "log.json").read_text())["frames"]

    scores = harness.parse_metadata(result.stdout)
    assert decoded == len(scores) == len(logged) == harness.parse_summary(result.stderr)["frames"]
    psnr = [{"psnr_y": frame["psnr_y"]} for frame in expected]
    compare(scores[:20], psnr[:20], AGAINST_LIBVMAF)
    if damage == "truncated":
        assert decoded < len(expected)
    else:
        assert min(frame["psnr_y"] for frame in scores) < min(f["psnr_y"] for f in psnr) - 3
    return f"{decoded} of {len(expected)} frames, decoded on the {'device' if on_device else 'CPU'}"


def fixed_decoder_pool(backend: Backend) -> str:
    options = [*decoding_args(backend), "-hwaccel_flags", "unsafe_output"]
    return judge_clip(CLIP, score_in_place(backend, CLIP, *options))


def cuvid_decoder(backend: Backend, name: str, decoder: str) -> str:
    return judge_clip(name, score_in_place(backend, name, *decoding_args(backend), "-c:v", decoder))


def two_decoding_contexts(backend: Backend) -> str:
    options = [word if word != "gpu" else "0" for word in decoding_args(backend)]
    return judge_clip(CLIP, score_in_place(backend, CLIP, *options))


def two_uploading_contexts(backend: Backend) -> str:
    dist, ref = clip_files(CLIP)
    graph = (
        "[0:v]hwupload_cuda[d];[1:v]hwupload_cuda[r];"
        f"[d][r]{backend.filter}={FIVE_METRICS},metadata=print:file=-"
    )
    result = harness.ffmpeg("-i", dist, "-i", ref, "-lavfi", graph, "-an", "-f", "null", "-")
    return judge_clip(CLIP, harness.parse_metadata(result.stdout))


def long_decode(backend: Backend) -> str:
    """Two decoders, with their default threads, run through more than a thousand frames."""
    loops = 7
    decode = decoding_args(backend)
    with tempfile.TemporaryDirectory() as folder:
        inputs: list[object] = []
        for path in clip_files(CLIP):
            looped = Path(folder, path.name)
            harness.ffmpeg("-stream_loop", loops - 1, "-i", path, "-an", "-c", "copy", looped)
            inputs += [*decode, "-i", looped]
        graph = f"{backend.filter}=metrics=all:sync=index,metadata=print:file=-"
        result = backend.ffmpeg(*inputs, "-lavfi", graph, "-f", "null", "-")
    scores = harness.parse_metadata(result.stdout)
    compare(scores, expected_scores(CLIP) * loops, AGAINST_LIBVMAF)
    return f"{len(scores)} frames"
