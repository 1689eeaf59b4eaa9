"""An installation works by itself: no checkout, no toolchain, no variables."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import harness
import pytest

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The one that tools/check-install made, or else a staged one of the build under test."""
    if given := os.environ.get("QUALITY_PREFIX"):
        return Path(given)
    if not (tree := os.environ.get("QUALITY_FFMPEG_TREE")):
        pytest.skip("neither QUALITY_PREFIX nor QUALITY_FFMPEG_TREE is set")
    stage = tmp_path_factory.mktemp("stage")
    harness.run(["meson", "install", "-C", Path(tree).parent, "--no-rebuild", "--destdir", stage])
    (launcher,) = stage.glob("**/bin/quality-ladder")
    return launcher.parent.parent


@pytest.fixture(scope="module")
def run(prefix, tmp_path_factory):
    """Runs a command line in a folder that holds source.mp4, encode.mp4 and small.mp4."""
    folder = tmp_path_factory.mktemp("user")
    env = {
        "PATH": f"{prefix}/bin:{SYSTEM_PATH}",
        "HOME": str(folder),
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
    }

    def run(line):
        result = subprocess.run(
            line,
            shell=True,
            cwd=folder,
            env=env,
            input="",
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    run("ffmpeg -f lavfi -i testsrc2=s=320x240:d=0.4 -c:v mpeg2video -q:v 2 source.mp4")
    run("ffmpeg -i source.mp4 -c:v mpeg2video -q:v 12 encode.mp4")
    run("ffmpeg -i source.mp4 -c:v mpeg2video -q:v 20 -s 160x120 small.mp4")
    return run


def test_the_main_job(run):
    summary = harness.parse_summary(
        run("ffmpeg -i encode.mp4 -i source.mp4 -lavfi quality -f null -")
    )
    assert summary["frames"] == 10
    assert 25 < summary["psnr_hvs"] < 45


def test_ffprobe(run):
    assert (
        run("ffprobe -v error -show_entries stream=width -of default=nw=1 encode.mp4")
        == "width=320\n"
    )


def test_libraries_come_from_the_prefix_or_the_system(run, prefix):
    listing = run(f"ldd {shlex.quote(str(prefix))}/bin/ff*")
    paths = re.findall(r"=> (.*?)(?: \(0x.*)?$", listing, re.M)
    assert paths
    assert [path for path in paths if not path.startswith((str(prefix), "/lib", "/usr/lib"))] == []


def test_the_ladder_command(run):
    run("quality-ladder source.mp4 encode.mp4 small.mp4 --out ladder")
    large, small = sorted(
        json.loads(run("cat ladder/ladder.json"))["renditions"], key=lambda r: -r["height"]
    )
    assert large["scores"]["vif"] > small["scores"]["vif"]
    assert "<svg" in run("cat ladder/*.svg")


def test_the_c_example_builds_against_the_libraries(run, prefix):
    source = shlex.quote(f"{prefix}/share/doc/ffmpeg-quality/doc/examples/quality_scores.c")
    flags = run("pkg-config --define-prefix --cflags --libs libavfilter libavutil")
    assert str(harness.ROOT) not in flags
    run(f"cc {source} -o example {flags}")
    assert len(re.findall(r"psnr_hvs=\d+\.\d+", run("./example"))) == 5


def test_built_in_models_come_with_their_licence(run, prefix):
    said = run("ffmpeg -i encode.mp4 -i source.mp4 -lavfi libvmaf -f null - || true")
    if "built without" in said and "models" not in harness.REQUIRED:
        pytest.skip("this build has no VMAF models")
    assert 50 < float(re.search(r"VMAF score: (\S+)", said)[1]) < 100
    assert "Netflix" in (prefix / "share/ffmpeg/LICENSE.vmaf-models").read_text()


def test_the_docs(prefix):
    assert (prefix / "share/doc/ffmpeg-quality/doc/building.md").is_file()
