"""An installation works by itself: no checkout, no toolchain, no variables."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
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
    install = ["meson", "install", "-C", Path(tree).parent, "--no-rebuild", "--destdir", stage]
    result = harness.run(install, check=False, timeout=900, env={"PIP_COMPILE": "false"})
    said = result.stdout + result.stderr
    # Offline, all but the ladder command is installed.
    offline = "Cannot install quality-ladder" in said and "clients" not in harness.REQUIRED
    assert result.returncode == 0 or offline, said
    (ffprobe,) = stage.glob("**/bin/ffprobe")
    return ffprobe.parent.parent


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


def test_quality_score(run):
    said = run("quality-score -r source.mp4 encode.mp4 --backend cpu --json 2>/dev/null")
    (encode,) = json.loads(said)["encodes"]
    assert encode["frames"] == 10
    assert 25 < encode["scores"]["psnr_hvs"]["mean"] < 45


def test_ffprobe(run):
    assert (
        run("ffprobe -v error -show_entries stream=width -of default=nw=1 encode.mp4")
        == "width=320\n"
    )


def test_libraries_come_from_the_prefix_or_the_system(run, prefix):
    listing = run(f"cd {shlex.quote(str(prefix))}/bin && ldd ffmpeg ffprobe quality-score")
    paths = re.findall(r"=> (.*?)(?: \(0x.*)?$", listing, re.M)
    assert paths
    assert [path for path in paths if not path.startswith((str(prefix), "/lib", "/usr/lib"))] == []


@pytest.fixture
def venv(prefix):
    if not (prefix / "bin/quality-ladder").exists() and "clients" not in harness.REQUIRED:
        pytest.skip("the ladder command is not installed")
    return prefix / "lib/ffmpeg-quality/venv"


def test_each_private_library_is_loaded_and_has_a_licence(run, prefix):
    listing = run(f"ldd {shlex.quote(str(prefix))}/bin/ffmpeg")
    licences = {path.parent.name for path in prefix.glob("share/doc/ffmpeg-quality/licences/*/*")}
    assert "ffmpeg" in licences
    for library in prefix.glob("lib/ffmpeg-quality/lib/*.so.*"):
        assert library.name in listing
        # libz.so.1 is of the package libzlib, and libicuuc.so.78 of icu.
        start = library.name.split(".")[0].removeprefix("lib")[:3]
        assert any(name.removeprefix("lib").startswith(start) for name in licences), library


def test_pip_installs_the_package_from_git(venv, run, tmp_path):
    """The prefix has it from the wheel."""
    repository, target = tmp_path / "repository", tmp_path / "target"
    shutil.copytree(harness.ROOT / "quality_ladder", repository / "quality_ladder")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(harness.ROOT / name, repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "test"]):
        harness.run([*git, *command])
    pip = [sys.executable, "-m", "pip", "--python", venv, "install", "--no-deps"]
    harness.run([*pip, "--target", target, f"git+{repository.as_uri()}"])

    def files(package):
        return {p.relative_to(package) for p in package.rglob("*") if "__pycache__" not in p.parts}

    (from_wheel,) = venv.glob("lib/*/site-packages/quality_ladder")
    assert files(target / "quality_ladder") == files(from_wheel)
    assert files(from_wheel) == files(repository / "quality_ladder")
    assert "usage:" in run(f"PYTHONPATH={target} {target}/bin/quality-ladder --help")


def test_the_ladder_command(venv, run):
    run("quality-ladder source.mp4 encode.mp4 small.mp4 --out ladder")
    large, small = sorted(
        json.loads(run("cat ladder/ladder.json"))["renditions"], key=lambda r: -r["height"]
    )
    assert large["scores"]["vif"] > small["scores"]["vif"]
    assert "<svg" in run("cat ladder/*.svg")
    page = run("cat ladder/report.html")
    assert "small.mp4" in page and "Plotly.react" in page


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


def test_a_python_that_cannot_be_used_has_a_remedy(tmp_path):
    if not (tree := os.environ.get("QUALITY_FFMPEG_TREE")):
        pytest.skip("QUALITY_FFMPEG_TREE is not set")
    install = [sys.executable, harness.ROOT / "tools/install.py", "make", tree]
    env = dict.fromkeys(["MESON_INSTALL_PREFIX", "MESON_INSTALL_DESTDIR_PREFIX"], str(tmp_path))
    failed = harness.run([*install, "no-such-python"], env=env, check=False)
    assert failed.returncode == 1
    harness.run([*install, re.findall(r"-Dpython=(\w+)", failed.stderr)[-1]], env=env)
    assert " quality " in harness.run([tmp_path / "bin/ffmpeg", "-filters"]).stdout
    assert not (tmp_path / "bin/quality-ladder").exists()


def test_the_docs(prefix):
    assert (prefix / "share/doc/ffmpeg-quality/doc/building.md").is_file()
