"""Scores seeded encodes whose source frames are known, to measure the alignment.

    python tests/ground_truth.py FIRST_SEED CASES [JOBS [SECONDS]]

A case is a scene, an edit, an encoder and a CRF, all drawn from its seed. It needs the x264 and
x265 programs; real scenes are drawn only if $QUALITY_SHARED is set. Standard library only.
"""

import collections
import functools
import json
import multiprocessing
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import harness

WIDTH, HEIGHT = 192, 108
LUMA = WIDTH * HEIGHT
GRAY_CHROMA = b"\x80" * (LUMA // 2)
FRAMES = 100
LONGEST_SCENE = 400
CASES_PER_SCENE = 8
REACH = 16
GOOD_CRF = 35
TOLERANCE_DB = 0.05
CONVERSIONS = [
    *((60, 30), (60, 24), (50, 30), (60, 15), (30, 25), ("30000/1001", "24000/1001")),
    *((24, 60), (25, 30), (30, 5), (60, 1), (120, 1)),
]

Pictures = list[bytes]  # luma planes


def render(folder: Path, *args: object, size: int = LUMA) -> Pictures:
    path = folder / "render.yuv"
    harness.ffmpeg("-threads", 1, *args, "-filter_threads", 1, "-pix_fmt", "yuv420p", path)
    data = path.read_bytes()
    return [data[at : at + size] for at in range(0, len(data), size * 3 // 2)]


def write(path: Path, pictures: Iterable[bytes], rate: object, size: str = "") -> Path:
    ratio = str(rate).replace("/", ":") if "/" in str(rate) else f"{rate}:1"
    header = f"YUV4MPEG2 {size or f'W{WIDTH} H{HEIGHT}'} F{ratio} Ip A1:1 C420mpeg2\n".encode()
    path.write_bytes(
        header + b"".join(b"FRAME\n" + p + GRAY_CHROMA[: len(p) // 2] for p in pictures)
    )
    return path


def fade(picture: bytes, gain: float) -> bytes:
    return picture.translate(bytes(round(16 + (v - 16) * gain) for v in range(256)))


def blend(pictures: Sequence[bytes], weights: Sequence[int]) -> bytes:
    """The weights add up to 256. Each sample is a 16-bit digit of one long number."""
    total, wide = int.from_bytes(b"\x80\0" * LUMA, "little"), bytearray(2 * LUMA)
    for picture, weight in zip(pictures, weights, strict=True):
        wide[::2] = picture
        total += weight * int.from_bytes(wide, "little")
    return total.to_bytes(2 * LUMA, "little")[1::2]


# Scenes


def real_clip(name: str) -> list[object]:
    return ["-i", harness.SHARED / "parity" / f"{name}.ref.mp4"]


def pan(rng: random.Random, speed: float) -> str:
    """Moves over a still of 960x540 in quarters of a pixel, by about `speed` pixels a frame."""
    x, y = (rng.uniform(0.6, 1.4) * speed * 4 / reach for reach in (96, 54))
    where = f"'96+96*sin({rng.uniform(0, 6)}+n*{x})':'54+54*sin({rng.uniform(0, 6)}+n*{y / 2})'"
    return f"trim=end_frame=1,scale=960:540,loop=-1:1,crop=768:432:{where}:exact=1"


def footage(rng: random.Random, kind: str) -> tuple[list[object], str]:
    """The input and the filters of a kind of scene."""
    pattern = harness.lavfi(f"{rng.choice(['testsrc', 'testsrc2'])}=s=384x216:r=30")
    still = real_clip(rng.choice(["flower", "cockatoo"])) if harness.SHARED else pattern
    zoom = rng.uniform(1, 3)
    window = f"crop=iw/{zoom}:ih/{zoom}:(iw-ow)*{rng.random()}:(ih-oh)*{rng.random()}"
    if kind in ("flower", "cockatoo"):
        return real_clip(kind), window
    if kind == "fast pan":
        return still, pan(rng, rng.uniform(1, 4))
    if kind == "slow pan":
        return still, pan(rng, rng.uniform(0.2, 0.6))
    return pattern, f"trim=start_frame={rng.randrange(60)},{window if zoom < 1.5 else 'null'}"


@functools.lru_cache(maxsize=1)
def scene(number: int) -> tuple[str, Pictures]:
    rng = random.Random(f"scene {number}")
    real = ["flower", "flower", "cockatoo"] if harness.SHARED else []
    kind = rng.choice([*real, "fast pan", "slow pan", "pattern"])
    source, filters = footage(rng, kind)
    filters += f",scale={WIDTH}:{HEIGHT}:flags=area,format=yuv420p"
    twist = rng.choice(["plain"] * 4 + ["grain", "fade", "pause", "cuts"])
    if twist == "grain":
        filters += f",noise=c0s={rng.randint(4, 12)}:c0f=t:c0_seed={number}"
    with tempfile.TemporaryDirectory() as folder:
        args = [*source, "-vf", filters, "-fps_mode", "passthrough", "-frames:v", 150]
        shot = render(Path(folder), *args)

    # A short shot goes on backwards, mirrored, so that no picture comes twice.
    flips = [
        lambda p: p,
        lambda p: p[::-1],
        lambda p: b"".join(p[at : at + WIDTH] for at in range(LUMA - WIDTH, -1, -WIDTH)),
        lambda p: flips[2](p)[::-1],
    ]
    if twist == "cuts":
        shot = shot[: rng.randint(25, 45)]
    pictures = [flip(p) for flip in flips for p in shot][:LONGEST_SCENE]
    if twist == "fade":
        pictures[:25] = [fade(p, n / 25) for n, p in enumerate(pictures[:25])]
    if twist == "pause":
        at = rng.choice([0, 30])
        pictures[at:at] = [pictures[at]] * 30
    return f"{kind}, {twist}", pictures


# Edits


@dataclass
class Case:
    reference: Pictures
    shown: Pictures  # what is encoded
    truth: list[int | None]  # each frame's partner; None if it has none
    aligned: bool = False  # the timestamps give the truth
    rates: tuple[object, object] = (30, 30)
    times: dict[str, str] = field(default_factory=dict)  # setpts of "dist" and "ref", in frames
    size: str = ""  # of the encode, if it is scaled
    name: str = ""
    crf: int = 0


def picked(pictures: Pictures, truth: Iterable[int], length: int = FRAMES, **more: object) -> Case:
    truth = list(truth)
    return Case(pictures[:length], [pictures[n] for n in truth], truth, **more)


def untouched(_rng: random.Random, pictures: Pictures, _folder: Path) -> Case:
    return picked(pictures, range(FRAMES), aligned=True)


def filtered(rng: random.Random, pictures: Pictures, folder: Path) -> Case:
    """Smeared, faded, noisy or scaled, but on its timeline."""
    case = untouched(rng, pictures, folder)
    shown = case.shown
    case.name = rng.choice(["averaged", "trailing", "faded", "noisy", "scaled"])
    if case.name == "averaged":
        weights = rng.choice([[128, 128], [86, 85, 85], [64] * 4])
        past = [[shown[max(n - k, 0)] for k in range(len(weights))] for n in range(FRAMES)]
        case.shown = [blend(frames, weights) for frames in past]
    elif case.name == "trailing":
        kept = rng.randint(80, 190)
        for n in range(1, FRAMES):
            shown[n] = blend([shown[n - 1], shown[n]], [kept, 256 - kept])
    elif case.name == "faded":
        gain, length = rng.uniform(0.7, 1), rng.choice([1, 30])
        case.shown = [fade(p, gain * min((n + 1) / length, 1)) for n, p in enumerate(shown)]
    elif case.name == "noisy":
        noise = f"noise=c0s={rng.randint(5, 30)}:c0f=t"
        case.shown = render(folder, "-i", write(folder / "clean.y4m", shown, 30), "-vf", noise)
    else:
        full = write(folder / "full.y4m", shown, 30)
        case.shown = render(folder, "-i", full, "-s", "128x72", size=128 * 72)
        case.size = "W128 H72"
    return case


def freeze(rng: random.Random, pictures: Pictures, folder: Path) -> Case:
    case = untouched(rng, pictures, folder)
    at, length = rng.randint(1, 55), rng.choice([1, 2, 3, 5, 10, 16, 40])
    case.shown[at : at + length] = [case.shown[at - 1]] * length
    return case


def gap(rng: random.Random, pictures: Pictures, _folder: Path) -> Case:
    at, length = rng.randint(5, 55), rng.choice([1, 2, 3, 5, 10, 30])
    kept = [*range(at), *range(at + length, FRAMES)]
    return picked(pictures, kept, aligned=True, times={"dist": f"N+gte(N,{at})*{length}"})


def late_start(rng: random.Random, pictures: Pictures, _folder: Path) -> Case:
    return picked(pictures, range(rng.choice([1, 2, rng.randint(3, REACH)]), FRAMES))


def leader(rng: random.Random, pictures: Pictures, _folder: Path) -> Case:
    """Copies of the first frame, black, or footage that the reference lacks."""
    count = rng.choice([1, 2, rng.randint(3, REACH)])
    before = rng.choice([[pictures[count]] * count, [b"\x10" * LUMA] * count, pictures[:count]])
    rest = pictures[count:FRAMES]
    return Case(rest, before + rest, [None] * count + list(range(len(rest))))


def slips(rng: random.Random, pictures: Pictures, _folder: Path) -> Case:
    truth = list(range(FRAMES))
    for at in sorted(rng.sample([10, 35, 60, 80], rng.randint(1, 3)), reverse=True):
        at, count = at + rng.randrange(5), rng.choice([1, 1, 1, 2, 3, 6])
        truth[at : at + count] = rng.choice([[], [at - 1] * count + truth[at : at + count]])
    return picked(pictures, truth)


def chunks(rng: random.Random, pictures: Pictures, _folder: Path) -> Case:
    drift = f"N+floor(N/{rng.randint(20, 30)})*{rng.uniform(0.3, 1.6):.3f}"
    return picked(pictures, range(FRAMES), times={"dist": drift})


def far_offset(rng: random.Random, pictures: Pictures, _folder: Path) -> Case:
    count = rng.randint(REACH + 1, min(300, len(pictures) - 60))
    whole = pictures[: count + 60]
    if rng.random() < 0.5:
        return picked(whole, range(count, len(whole)), len(whole))
    return Case(whole[count:], whole, [None] * count + list(range(60)))


def converted(rng: random.Random, pictures: Pictures, folder: Path) -> Case:
    """FFmpeg converts frames that hold only their numbers, which tells what it keeps."""
    source, target = rng.choice(CONVERSIONS)
    length = len(pictures) if target in (1, 5) else 50 if source == 24 else FRAMES
    times = {"ref": f"N+0.4*sin(N*{rng.uniform(0.3, 1):.2f})"} if rng.random() < 0.15 else {}
    timing = f"settb=1/90000,setpts='round(({times.get('ref', 'N')})/({source})/TB)'"
    method = rng.choice(["fps", "fps", "-r", "-r", "fps, rounding down"])
    args = {
        "fps": ["-vf", f"{timing},fps={target}"],
        "-r": ["-vf", timing if times else "null", "-r", target, "-fps_mode", "cfr"],
        "fps, rounding down": ["-vf", f"{timing},fps={target}:round=down"],
    }[method]
    numbers = (n.to_bytes(2, "big") * 8 for n in range(length))
    numbered = write(folder / "numbers.y4m", numbers, source, "W4 H4")
    kept = [int.from_bytes(p[:2], "big") for p in render(folder, "-i", numbered, *args, size=16)]
    # At the end, -r writes the last picture again.
    while len(kept) > 2 and kept[-1] == kept[-2] == length - 1:
        kept.pop()
    if not kept:  # the scene is too short for that rate
        return converted(rng, pictures, folder)
    name = f"{source} to {target} by {method}{', variable' if times else ''}"
    return picked(pictures, kept, length, rates=(target, source), times=times, name=name)


EDITS: list[Callable[[random.Random, Pictures, Path], Case]] = [
    *(untouched, filtered, filtered, freeze, gap),
    *(late_start, leader, slips, slips, chunks, far_offset, converted, converted),
]


def make(seed: int, folder: Path) -> Case:
    """Leaves ref.y4m and the encode, `dist`, in the folder."""
    rng = random.Random(seed)
    kind, pictures = scene(seed // CASES_PER_SCENE)
    edit, encoder = rng.choice(EDITS), rng.choice(["x264", "x264", "x265"])
    case = edit(rng, pictures, folder)
    case.crf = rng.randint(20, 45)
    case.name = f"{edit.__name__}: {case.name or '-'}; {kind}; {encoder} at CRF {case.crf}"

    write(folder / "ref.y4m", case.reference, case.rates[1])
    shown = write(folder / "shown.y4m", case.shown, case.rates[0], case.size)
    settings = {
        "x264": ["--preset", "veryfast", "--threads", 1, "--muxer", "raw"],
        "x265": ["--preset", "superfast", "--pools", "none", "--frame-threads", 1],
    }[encoder]
    harness.run([encoder, *settings, "--crf", case.crf, "-o", folder / "dist", shown])
    return case


# Judging


def score(case: Case, folder: Path, reference: Path, options: str) -> tuple[str, list[dict]]:
    """Returns the error, if there is one, and the log's frames."""
    log = folder / "log.json"
    dist, ref = (
        f"settb=1/90000,setpts='round(({case.times.get(side, 'N')})/({rate})/TB)'"
        for side, rate in zip(("dist", "ref"), case.rates, strict=True)
    )
    result = harness.ffmpeg(
        *("-threads", 1, "-r", case.rates[0], "-i", folder / "dist", "-i", reference),
        *("-lavfi", harness.CPU.graph(f"metrics=psnr:log_path={log}:{options}", dist, ref)),
        *("-filter_complex_threads", 1, "-v", "error", "-f", "null", "-"),
        check=False,
    )
    return (result.stderr, []) if result.returncode else ("", json.loads(log.read_text())["frames"])


def mean_psnr(frames: Iterable[dict]) -> float:
    return statistics.fmean(frame["metrics"]["psnr_y"] for frame in frames)


def count_mispaired(case: Case, partners: Sequence[int | None]) -> int:
    """An identical reference picture is as right as the true one."""

    def picture(index: int | None) -> bytes | None:
        return None if index is None else case.reference[index]

    return sum(
        picture(partner) != picture(true) and not (true is None and picture(partner) == shown)
        for partner, true, shown in zip(partners, case.truth, case.shown, strict=True)
    )


@dataclass
class Outcome:
    seed: int
    name: str
    crf: int
    aligned: bool
    frames: int
    mispaired: int = 0
    error_db: float = 0  # of the mean PSNR
    refused: bool = False
    wrong_advice: bool = False  # or none was called for

    @property
    def right(self) -> bool:
        return not (self.mispaired or self.wrong_advice)


def advises_rightly(case: Case, error: str) -> bool:
    """Where frames slip on the way no offset is right, and the error must say what to do then."""
    offsets = {true - n for n, true in enumerate(case.truth) if true is not None}
    if len(offsets) > 1:
        return "edit the reference" in error
    return bool(re.search(rf"offset={offsets.pop()}\b", error))


def judge(seed: int) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        case = make(seed, folder)
        outcome = Outcome(seed, case.name, case.crf, case.aligned, len(case.truth))
        error, frames = score(case, folder, folder / "ref.y4m", "")
        if error:
            outcome.refused = True
            outcome.wrong_advice = case.aligned or not advises_rightly(case, error)
            return outcome

        found = {frame["frameNum"]: frame["referenceNum"] for frame in frames}
        partners = [found.get(n) for n in range(len(case.truth))]
        outcome.mispaired = count_mispaired(case, partners)
        if case.aligned:
            outcome.mispaired = sum(a != b for a, b in zip(partners, case.truth, strict=True))
        if outcome.mispaired:
            sources = write(folder / "true.y4m", (case.reference[n or 0] for n in case.truth), 30)
            _, true = score(case, folder, sources, "sync=index")
            paired = (frame for frame in true if case.truth[frame["frameNum"]] is not None)
            outcome.error_db = mean_psnr(frames) - mean_psnr(paired)
        return outcome


def summarize(outcomes: Sequence[Outcome]) -> str:
    rows = collections.defaultdict(list)
    for outcome in sorted(outcomes, key=lambda outcome: (not outcome.aligned, outcome.name)):
        rows[outcome.name.split(":")[0]].append(outcome)
    rows["all"] = list(outcomes)

    lines = [
        f"| edit | cases | not right | refused | with wrong advice | mean off by over "
        f"{TOLERANCE_DB} dB | most, dB | frames mispaired to CRF {GOOD_CRF} | above |",
        "|---" * 9 + "|",
    ]
    for edit, cases in rows.items():
        cells = [
            edit,
            len(cases),
            sum(not case.right for case in cases),
            sum(case.refused for case in cases),
            sum(case.wrong_advice for case in cases),
            sum(abs(case.error_db) > TOLERANCE_DB for case in cases),
            f"{max(abs(case.error_db) for case in cases):.2f}",
        ]
        for good in (True, False):
            part = [case for case in cases if (case.crf <= GOOD_CRF) == good and not case.refused]
            frames = sum(case.frames for case in part)
            cells.append(f"{sum(case.mispaired for case in part) / max(frames, 1):.2%}")
        lines.append("| " + " | ".join(map(str, cells)) + " |")
    return "\n".join(lines)


def main(first: int, cases: int, jobs: int = 1, seconds: int = sys.maxsize) -> None:
    outcomes, start = [], time.monotonic()
    with multiprocessing.Pool(jobs) as pool:
        for outcome in pool.imap(judge, range(first, first + cases), CASES_PER_SCENE):
            outcomes.append(outcome)
            if not outcome.right:
                print(outcome, flush=True)
            if time.monotonic() - start > seconds:
                break
    print(summarize(outcomes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
