"""An archive of ./run dist works by itself, unpacked elsewhere. tools/check-dist runs this file.

$QUALITY_ARCHIVE is the archive, $QUALITY_EMULATOR the command that starts its programs, and
$QUALITY_BIN holds the ordinary build, whose digits they must give.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import harness
import pytest
import score_checks

ARCHIVE = Path(os.environ["QUALITY_ARCHIVE"])
EMULATOR = shlex.split(os.environ["QUALITY_EMULATOR"])
WINDOWS = ARCHIVE.suffix == ".zip"
NULL = ["-f", "null", "-"]
ENCODE, SOURCE = "mój film 映画.mp4", "źródło 元.mp4"
MODELS = r"version=vmaf_v0.6.1|version=vmaf_v1.0.16_3d0h\\:name=v1"
EVERYTHING = f"{score_checks.FIVE_METRICS}+cambi:model={MODELS}"

# Two frames of a white square on blue.
AV1 = (
    "12000a0b02000005557ffc6af9804032381000a102030c1041000008dd2b95a7d72377ecc8cdf7a3ae525281e89f"
    "de0c83b892dc0648658c20a06fcc1df495a5f586983b6aa6bca844120032113002000000003b1800000200000000"
    "8080"
)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Programme für Vidéo")
    shutil.unpack_archive(ARCHIVE, folder)
    (top,) = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """In FFV1, because FFmpeg's MPEG-4 decoder gives other pixels on Arm than on x86."""
    folder = tmp_path_factory.mktemp("clips")
    harness.ffmpeg(*harness.lavfi("testsrc2=s=320x240:r=10:d=1"), "-c:v", "ffv1", folder / SOURCE)
    harness.ffmpeg("-i", folder / SOURCE, "-vf", "gblur=0.7", "-c:v", "ffv1", folder / ENCODE)
    return folder


@pytest.fixture
def folder(clips, tmp_path):
    return shutil.copytree(clips, tmp_path / "Mes vidéos 動画")


@pytest.fixture
def run(unpacked, folder):
    """Runs a program of the archive in `folder`, with no variables but those that Wine needs."""
    env = {}
    if WINDOWS:
        env = {name: os.environ[name] for name in ("PATH", "WINEPREFIX", "WINEDEBUG")}
        env["LC_ALL"] = "C.UTF-8"

    def run(program, *args, status=0):
        path = unpacked / "bin" / (program + ".exe" * WINDOWS)
        result = subprocess.run(
            [shutil.which(EMULATOR[0]), *EMULATOR[1:], path, *map(str, args)],
            cwd=folder,
            env=env,
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )
        assert (result.returncode != 0) if status is None else (result.returncode == status), (
            result.stderr
        )
        return result

    return run


def absolute(path):
    """Wine shows the root folder as drive Z."""
    return "Z:" + str(path).replace("/", "\\") if WINDOWS else str(path)


def score(run, options, dist=ENCODE, ref=SOURCE, **run_args):
    graph = f"quality={options},metadata=print:file=-"
    return run("ffmpeg", "-i", dist, "-i", ref, "-lavfi", graph, *NULL, **run_args)


def native_vmaf(folder):
    return [f["vmaf"] for f in harness.CPU.scores(folder / ENCODE, folder / SOURCE, "metrics=vmaf")]


def logged_vmaf(path):
    return [frame["metrics"]["vmaf"] for frame in json.loads(path.read_text())["frames"]]


def test_size():
    assert ARCHIVE.stat().st_size < 50e6


def test_licences(run, unpacked):
    assert "Lesser General Public" in run("ffmpeg", "-L").stdout
    names = {path.parent.name for path in unpacked.glob("licences/*/*") if path.stat().st_size}
    libraries = {"dav1d", "libxml2", "zlib", "libgcc", "ffnvcodec-headers", "libvulkan-headers"}
    assert names == {"ffmpeg", "vmaf-models", *libraries, *["mingw-w64"] * WINDOWS}


def test_manual(unpacked):
    assert "quality_vulkan" in (unpacked / "doc/ffmpeg-filters.txt").read_text()
    links = re.findall(r"\]\((?!http)([^)#]+)", (unpacked / "README.md").read_text())
    assert links
    assert [link for link in links if not (unpacked / link).exists()] == []


def test_only_the_system_is_needed(unpacked):
    system = r"lib(c|m|dl|rt|pthread)\.so|ld-linux|api-ms-win-crt-"
    system += (
        r"|(kernel32|user32|gdi32|shell32|shlwapi|ole32|oleaut32|bcrypt|psapi|ws2_32|avicap32)\."
    )
    for program in (unpacked / "bin").iterdir():
        headers = harness.run(["objdump", "--private-headers", program]).stdout
        needed = re.findall(r"(?:NEEDED|DLL Name:) +(\S+)", headers)
        assert needed
        assert [name for name in needed if not re.match(system, name.lower())] == []
        assert not re.search("RPATH|RUNPATH", headers)


def test_the_gpu_back_ends_are_built_in(run):
    filters = run("ffmpeg", "-filters").stdout.split()
    assert {"quality_cuda", "quality_vulkan", "libvmaf", "libvmaf_cuda"} <= {*filters}


def test_av1(run, folder):
    (folder / "av1.obu").write_bytes(bytes.fromhex(AV1))
    said = run("ffmpeg", "-f", "obu", "-i", "av1.obu", "-f", "md5", "-").stdout
    assert said == "MD5=2fb54dfbb3b44e06ae157acb7843159f\n"


def test_dash(run, folder):
    run("ffmpeg", "-i", ENCODE, "-c", "copy", "./package.mpd")
    run("quality-score", "-r", SOURCE, "package.mpd", "--log", "log.json")
    assert logged_vmaf(folder / "log.json") == native_vmaf(folder)


def test_ffprobe(run, folder):
    width = ["-show_entries", "stream=width", "-of", "csv=p=0"]
    assert run("ffprobe", *width, absolute(folder / ENCODE)).stdout == "320\n"


def test_a_real_clip(run, shared):
    files = score_checks.clip_files("sparks")
    scores = harness.parse_metadata(score(run, EVERYTHING, *map(absolute, files)).stdout)
    assert {"vmaf", "v1", "cambi"} <= scores[0].keys()
    score_checks.require_equal(scores, harness.CPU.scores(*files, EVERYTHING))
    expected = score_checks.expected_scores("sparks")
    score_checks.compare(scores, expected, score_checks.AGAINST_LIBVMAF)


@pytest.mark.parametrize("seed", range(8))
def test_seeded_pictures_give_the_same_digits(run, folder, seed):
    """Each pair has its own sizes, formats and noise. Every second encode must be scaled."""
    draw = random.Random(seed)
    width, height = 4 * draw.randint(90, 110), 4 * draw.randint(90, 110)
    files = folder / "dist.nut", folder / "ref.nut"
    for path, divisor in zip(files, (1 + seed % 2, 1), strict=True):
        kind = draw.choice(["yuv420p", "nv12", "yuv420p10", "yuv422p10", "yuv444p16"])
        graph = f"testsrc2=s={width}x{height}:d=0.08,noise=alls={draw.randint(0, 60)}:allf=t"
        graph += f":all_seed={draw.getrandbits(16)},scale=iw/{divisor}:ih/{divisor},format={kind}"
        harness.ffmpeg(*harness.lavfi(graph), "-c:v", "rawvideo", path)
    scores = harness.parse_metadata(score(run, EVERYTHING, *map(absolute, files)).stdout)
    score_checks.require_equal(scores, harness.CPU.scores(*files, EVERYTHING))


@pytest.mark.parametrize("extension", ["json", "xml", "csv", "sub"])
def test_a_log_is_written_and_replaced(run, folder, extension):
    log = folder / f"wyniki 結果.{extension}"
    harness.CPU.compare(folder / ENCODE, folder / SOURCE, f"metrics=vmaf:log_path={log}")
    # The speed differs from run to run.
    speed = re.compile(r'fps(": |=")[\d.]+')
    expected = speed.sub("", log.read_text())
    log.unlink()
    quoted = "'" + re.sub(r"[\\:]", r"\\\g<0>", absolute(log)) + "'"
    for metric in ("psnr", "vmaf"):
        score(run, f"metrics={metric}:log_path={quoted}", absolute(folder / ENCODE))
    assert speed.sub("", log.read_text()) == expected


def test_a_log_does_not_replace_a_video(run, folder):
    before = (folder / SOURCE).read_bytes()
    assert "is not a log" in score(run, f"log_path={SOURCE}", status=None).stderr
    assert (folder / SOURCE).read_bytes() == before


def test_a_model_file(run, folder):
    shutil.copy(harness.ROOT / "tests/fate/quality-model.json", folder / "modèle 型.json")
    options = "model=path=modèle 型.json"
    expected = harness.CPU.scores(Path(ENCODE), Path(SOURCE), options, cwd=folder)
    assert harness.parse_metadata(score(run, options).stdout) == expected


def test_a_missed_gate_fails(run):
    score(run, "metrics=vmaf:gate=vmaf.mean>=10")
    score(run, "metrics=vmaf:gate=vmaf.mean>=99", status=None)


def test_quality_score(run, folder):
    log = folder / "wyniki 結果.json"
    files = ["-r", absolute(folder / SOURCE), absolute(folder / ENCODE)]
    said = run("quality-score", *files, "--log", absolute(log), "--jobs", 2, "--json").stdout
    (encode,) = json.loads(said)["encodes"]
    assert (encode["path"], encode["status"]) == (files[2], "scored")
    assert logged_vmaf(log) == native_vmaf(folder)


def test_quality_score_prints_names_and_judges_a_gate(run):
    said = run("quality-score", "-r", SOURCE, ENCODE, "--gate", "vmaf.mean>=99", status=3)
    assert ENCODE in said.stdout
