"""What ./run and Meson say on a machine that lacks something. Nothing is built or downloaded."""

import shutil

import harness
import pytest

SHELL_TOOLS = ["bash", "dirname", "mkdir", "mktemp", "mv", "readlink", "rm", "sha256sum", "uname"]


def path_with(folder, programs):
    """A PATH that holds only these programs."""
    folder.mkdir()
    for name in programs:
        if not (found := shutil.which(name)):
            pytest.skip(f"{name} is not installed")
        (folder / name).symlink_to(found)
    return str(folder)


def test_one_message_lists_all_that_is_missing(tmp_path):
    env = {"PATH": path_with(tmp_path / "bin", [*SHELL_TOOLS, "make"]), "CC": ""}
    result = harness.run([harness.ROOT / "run", "test"], env=env, check=False)
    missing = {line.split()[0] for line in result.stderr.splitlines()[1:]}
    assert result.returncode == 1
    assert {"meson", "ninja", "cc", "dav1d", "pytest", "scipy"} <= missing
    assert "make" not in missing


@pytest.mark.parametrize("genuine", [True, False])
def test_a_download_must_have_the_pinned_hash(tmp_path, genuine):
    fetch = [harness.ROOT / "tools/fetch-source", "ffmpeg-9.0.2"]
    served = tmp_path / "ffmpeg-9.0.2.tar.xz"
    if not genuine:
        served.write_text("something else")
    elif (cached := harness.run(fetch, check=False)).returncode == 0:
        served.symlink_to(cached.stdout.strip())
    else:
        pytest.skip("FFmpeg 9.0.2 cannot be fetched")
    env = {
        "PATH": path_with(tmp_path / "bin", [*SHELL_TOOLS, "curl"]),
        "FFMPEG_RELEASES": tmp_path.as_uri(),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    result = harness.run(fetch, env=env, check=False)
    kept = [path.name for path in (tmp_path / "cache/ffmpeg-quality").iterdir()]
    assert (result.returncode, kept) == ((0, [served.name]) if genuine else (1, []))


@pytest.mark.parametrize("wish", ["auto", "enabled"])
def test_a_back_end_that_cannot_be_built_is_named(tmp_path, wish):
    pkg_config = tmp_path / "pkg-config"
    pkg_config.write_text(
        '#!/bin/sh\ncase "$*" in *ffnvcodec* | *vulkan*) exit 1;; esac\nexec pkg-config "$@"\n'
    )
    pkg_config.chmod(0o755)
    result = harness.run(
        [
            "meson",
            "setup",
            tmp_path / "build",
            harness.ROOT,
            "-Dconfiguration=small",
            "-Dmodels=none",
            f"-Dcuda={wish}",
        ],
        env={"PKG_CONFIG": str(pkg_config)},
        check=False,
    )
    assert "needs nv-codec-headers" in result.stdout
    assert result.returncode == (wish == "enabled")
    if wish == "auto":
        assert "quality_vulkan: NO, needs Vulkan headers" in result.stdout
