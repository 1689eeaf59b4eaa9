"""Checks on seeded files that quality-score, in parts, writes the log of one sequential run.

    python tests/split_cases.py FIRST_SEED CASES [BACKEND]

A case is a source and up to three encodes, each with its own codec, GOP, container and edit. If
$ENCODER names an ffmpeg with x264 and x265, those are drawn too. Standard library only.
"""

import collections
import difflib
import functools
import os
import random
import sys
import tempfile
import unittest
from pathlib import Path

import harness
import scoring

FOLDER = tempfile.TemporaryDirectory(prefix="quality-split-")
RATES = ["24", "25", "30", "30000/1001", "24000/1001", "50", "60"]
PAN = "crop=64:48:'48+46*sin(n/11)':'24+22*cos(n/17)':exact=1"
SCENES = {
    "pan": PAN,
    "grain": f"{PAN},noise=c0s=14:c0f=t",
    "cuts": f"{PAN},hflip=enable='lt(mod(n,46),23)',negate=enable='lt(mod(n,74),37)'",
    "pause": f"{PAN},loop=30:1:35,setpts=N",
    "black": f"{PAN},drawbox=t=fill:enable='lt(n,15)+between(n,50,66)'",
}


@functools.cache
def scene(name: str) -> Path:
    path = Path(tempfile.mkdtemp(dir=FOLDER.name)) / f"{name}.yuv"
    graph = f"testsrc2=s=160x96:r=25,{SCENES[name]}"
    harness.ffmpeg(*harness.lavfi(graph), "-frames:v", 150, "-fps_mode", "passthrough", path)
    return path


def draw_codec(rng: random.Random, encoder: str | None, good: bool) -> tuple[list[object], str]:
    """The options and a container. The GOPs of MPEG-2 and MPEG-4 are open unless told."""
    codecs = ["mpeg4", "mpeg2video", *["ffv1"] * good, *["libx264", "libx265"] * 2 * bool(encoder)]
    codec, gop, b_frames = rng.choice(codecs), rng.randint(4, 30), rng.choice([0, 1, 2, 3])
    options: list[object] = ["-c:v", codec, "-g", gop, "-threads", 1]
    if codec == "ffv1":
        return options, rng.choice(["mkv", "nut", "avi"])
    if codec.startswith("lib"):
        params = f"open-gop={rng.randrange(2)}:bframes={b_frames}:keyint={gop}"
        params += ":log-level=error:pools=none" * (codec == "libx265")
        options += [f"-{codec[3:]}-params", params, "-crf", 12 if good else rng.randint(18, 40)]
    else:
        options += ["-bf", b_frames, "-q:v", 2 if good else rng.randint(3, 24)]
        options += rng.choice([[], [], ["-flags", "+cgop", "-sc_threshold", 1000000000]])
    return options, rng.choice(["mp4", "mp4", "mkv", "ts", "mov"])


def draw_edit(rng: random.Random, frames: int) -> tuple[str, list[object]]:
    """What happens on the way from the source to an encode."""
    at, count = rng.randint(10, frames - 20), rng.randint(1, 6)
    renumber, as_is = "setpts=N/FRAME_RATE/TB", ["-fps_mode", "passthrough"]
    edits = {
        "plain": [],
        "scaled": ["-vf", "scale=48:36"],
        "fps": ["-vf", f"fps={rng.choice(RATES)}"],
        "rate": ["-r", rng.choice(RATES)],
        "dropped": ["-vf", f"select='not(between(n,{at},{at + count}))',{renumber}"],
        "repeated": ["-vf", f"loop={count}:1:{at},{renumber}"],
        "hole": ["-vf", f"select='not(between(n,{at},{at + 3 * count}))'", *as_is],
        "lead-in": ["-vf", f"tpad=start={count}:start_mode=clone"],
        "late": ["-vf", f"trim=start_frame={rng.randint(1, 30)},setpts=PTS-STARTPTS"],
        "short": ["-frames:v", at + 15],
        "long": ["-vf", f"tpad=stop={5 * count}:stop_mode=clone"],
    }
    name = rng.choice(["plain", "plain", *edits])
    return name, edits[name]


def write(
    rng: random.Random, stem: Path, inputs: list[object], edit: list[object], encoder: str | None
) -> tuple[Path, str]:
    """A file, and how it was made. The source is the one called so, and is of good quality."""
    codec, container = draw_codec(rng, encoder, good=stem.name == "source")
    path = stem.with_suffix(f".{container}")
    if container in ("ts", "mkv") and rng.random() < 0.4:
        inputs = [*inputs, *harness.lavfi("sine=r=32000:d=1")]
        codec += ["-map", "0:v", "-map", "1:a", "-c:a", "mp2", "-b:a", "32k"]
    program = encoder if str(codec[1]).startswith("lib") else harness.FFMPEG
    harness.run([program, "-nostdin", "-v", "error", *inputs, *edit, *codec, path])
    recipe = " ".join(map(str, [*edit, *codec]))
    # A copy from between key frames hides its first pictures with an edit list.
    if container in ("mp4", "mov") and rng.random() < 0.3:
        whole, path = path, path.with_stem(f"{stem.name}-cut")
        harness.ffmpeg("-ss", rng.randint(2, 20) / 100, "-i", whole, "-c", "copy", path)
    return path, f"{path.name}: {recipe}"


def draw_options(rng: random.Random) -> dict[str, object]:
    """Motion reaches across the cuts, further in some of its variants."""
    motion = rng.choice(["", ":motion_five_frame_window=true:motion_moving_average=true"])
    return {
        "metrics": rng.choice(
            ["psnr", "psnr+ssim", "psnr+vmaf" * harness.has_builtin_models() or "psnr"]
        ),
        "feature": f"name=motion{motion}",
        "n_subsample": rng.choice([1, 1, 1, 2, 3, 7]),
        "sync": rng.choice(["start"] * 6 + ["pts", "index"]),
        "shortest": rng.choice([0, 0, 0, 1]),
        "max_offset": 60,
    }


def check(
    seed: int, folder: Path, backend: harness.Backend = harness.CPU, encoder: str | None = None
) -> list[int]:
    """Returns the number of parts of each encode; 0 where the filter refuses it too."""
    rng = random.Random(seed)
    name, rate, frames = rng.choice(list(SCENES)), rng.choice(RATES), rng.randint(70, 150)
    raw = ["-f", "rawvideo", "-s", "64x48", "-framerate", rate, "-i", scene(name)]
    source, recipe = write(rng, folder / "source", raw, ["-frames:v", frames], encoder)
    story, encodes = [f"seed {seed}: {name} at {rate}", recipe], []
    for n in range(rng.choice([1, 1, 2, 3])):
        kind, edit = draw_edit(rng, frames)
        path, recipe = write(rng, folder / f"{kind}{n}", ["-an", "-i", source], edit, encoder)
        encodes.append(path)
        story.append(recipe)

    options, log = draw_options(rng), rng.choice(["json", "json", "csv", "xml"])
    args = ["--jobs", rng.randint(2, 8), "--log", folder / f"{{name}}.{log}"]
    args += ["--metrics", options["metrics"]]
    args += [f"--filter-option={key}={value}" for key, value in options.items()]
    story.append(" ".join(map(str, args)))
    report = scoring.report(source, *args, *encodes, status=None, backend=backend)
    assert not report.document["source"]["damaged"], "\n".join([*story, report.stderr])

    parts = []
    for path, result in zip(encodes, report.encodes, strict=True):
        scored = result["status"] == "scored"
        used = {**options, "offset": result["offset"] if scored else 0}
        text = ":".join(f"{key}='{value}'".replace(":", r"\:") for key, value in used.items())
        filters = (result["filter"], result["source_filter"]) if scored else ("", "")
        right = scoring.filter_log(path, source, folder / f"right.{log}", text, filters)
        ours = scoring.read_log(Path(result["log"])) if scored else None
        if ours != right:
            lines = [(text or "failed").splitlines() for text in (right, ours)]
            diff = list(difflib.unified_diff(*lines, "ffmpeg", path.name, lineterm="", n=0))
            raise AssertionError("\n".join([*story, report.stderr, *diff[:12]]))
        parts.append(result["parts"] if scored else 0)
    return parts


def seeds(backend: harness.Backend, first: int, count: int) -> str:
    """For tools/gpu-check."""
    parts = []
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            parts += check(seed, Path(folder), backend, os.getenv("ENCODER"))
    assert max(parts) > 1
    return f"{sum(n > 1 for n in parts)} of {len(parts)} encodes were split"


def looped_clip(backend: harness.Backend, name: str) -> str:
    """A real pair, four times over, which a GPU decodes in parts if it has that decoder."""
    if harness.SHARED is None:
        raise unittest.SkipTest("QUALITY_SHARED is not set")
    with tempfile.TemporaryDirectory() as folder:
        encode, source, log = (Path(folder, n) for n in ("dist.mp4", "ref.mp4", "ours.json"))
        for copy in (encode, source):
            clip = harness.SHARED / "parity" / f"{name}.{copy.name}"
            harness.ffmpeg("-stream_loop", 3, "-i", clip, "-map", "0:v:0", "-c", "copy", copy)
        args = ["--jobs", 4, "--log", log, "--filter-option", "feature=name=motion"]
        result = scoring.report(source, encode, *args, backend=backend).only
        options = "metrics=psnr:feature=name=motion"
        right = scoring.filter_log(encode, source, log.with_stem("right"), options)
        assert scoring.read_log(log) == right
    assert (result["parts"], result["backend"]) == (4, backend.device or "cpu"), result
    return f"{result['frames']} frames"


def main(first: str, count: str, backend: str = "cpu") -> int:
    tally: collections.Counter[str] = collections.Counter()
    for seed in range(int(first), int(first) + int(count)):
        with tempfile.TemporaryDirectory() as folder:
            try:
                parts = check(seed, Path(folder), harness.BACKENDS[backend], os.getenv("ENCODER"))
            except AssertionError as difference:
                print(f"FAILED {seed}: {difference}\n", flush=True)
                tally["FAILED"] += 1
            else:
                tally.update(("refused by both", "in sequence", "split")[min(n, 2)] for n in parts)
    print(", ".join(f"{number} {what}" for what, number in tally.most_common()))
    return 1 if tally["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
