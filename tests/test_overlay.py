"""tools/overlay on real release trees. tools/check-overlay also builds them."""

import os
import re
import shutil
import sys

import harness
import pytest

OVERLAY = harness.ROOT / "tools/overlay"
GIT_ENV = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Test"), ("EMAIL", "test@example.com"))
}


def overlay(command, *args, program=OVERLAY, **run_args):
    """Has the real models where they are at hand, and never downloads them."""
    models = harness.SHARED / "models" if harness.SHARED else "none"
    options = [] if command == "undo" else ["--models", models]
    return harness.run([sys.executable, program, command, *options, *args], env=GIT_ENV, **run_args)


def snapshot(tree, content=lambda path: (path.read_bytes(), os.access(path, os.X_OK))):
    paths = (path.relative_to(tree) for path in tree.rglob("*"))
    return {p: (tree / p).is_file() and content(tree / p) for p in paths if p.parts[0] != ".git"}


@pytest.fixture(scope="module", params=["9.0.2", "8.1.2"])
def release(request, tmp_path_factory):
    """The files of a release that any patch touches, which is all that the tool reads."""
    fetch = [harness.ROOT / "tools/fetch-source", f"ffmpeg-{request.param}"]
    fetched = harness.run(fetch, check=False)
    if fetched.returncode:
        pytest.skip(f"FFmpeg {request.param} cannot be fetched")
    patches = "".join(path.read_text() for path in harness.ROOT.glob("patches/**/*.patch"))
    names = {"RELEASE", *re.findall(r"^--- a/(\S+)", patches, re.M)}
    folder = tmp_path_factory.mktemp("release")
    members = [f"ffmpeg-{request.param}/{name}" for name in names]
    harness.run(["tar", "-xf", fetched.stdout.strip(), "-C", folder, "--no-same-owner", *members])
    return folder / f"ffmpeg-{request.param}"


@pytest.fixture
def tree(release, tmp_path):
    return shutil.copytree(release, tmp_path / "my ffmpeg")


def assert_refused_untouched(tree, command, reason):
    before = snapshot(tree)
    result = overlay(command, tree, check=False)
    assert result.returncode == 1
    assert reason in result.stderr
    assert snapshot(tree) == before


def test_apply_lists_every_patch_for_the_version(tree, release):
    listed = re.findall(r"^  (\S+\.patch): \S", overlay("apply", tree).stdout, re.M)
    folders = [harness.ROOT / "patches", harness.ROOT / "patches" / release.name[7:10]]
    assert listed == sorted(path.name for folder in folders for path in folder.glob("*.patch"))
    assert "ff_vf_quality_cuda" in (tree / "libavfilter/allfilters.c").read_text()
    assert (tree / "libavfilter/quality/kernels/vif.cu").is_file()


def test_models_come_and_go_with_their_option(tree, shared):
    folder = tree / "libavfilter/quality/model/builtin"
    assert "13 VMAF models" in overlay("apply", tree).stdout
    assert (folder / "vmaf_v0.6.1.json").read_bytes() == (
        shared / "models/vmaf_v0.6.1.json"
    ).read_bytes()
    assert "no VMAF models" in overlay("apply", tree, "--models", "none").stdout
    assert [path.name for path in folder.iterdir()] == ["LICENSE.vmaf-models"]


def test_a_second_run_rewrites_no_source(tree):
    def times():
        times = snapshot(tree, lambda path: path.stat().st_mtime_ns)
        return {path: time for path, time in times.items() if not path.name.startswith(".")}

    overlay("apply", tree)
    before = times()
    overlay("apply", tree)
    assert times() == before


def test_undo_restores_the_tree_and_keeps_the_users_changes(tree, release):
    overlay("apply", tree)
    with (tree / "configure").open("a") as file:
        file.write("# mine\n")
    overlay("undo", tree)
    expected = snapshot(release)
    configure = next(path for path in expected if path.name == "configure")
    expected[configure] = (expected[configure][0] + b"# mine\n", True)
    assert snapshot(tree) == expected
    assert_refused_untouched(tree, "undo", "were not added")


def test_links_become_copies_and_are_undone(tree, release):
    staged = tree / "libavfilter/quality/picture.c"
    overlay("apply", "--links", tree)
    assert staged.resolve() == harness.ROOT / "libavfilter/quality/picture.c"
    overlay("apply", tree)
    assert not staged.is_symlink()
    overlay("apply", "--links", tree)
    overlay("undo", tree)
    assert snapshot(tree) == snapshot(release)


def test_a_newer_checkout_replaces_an_older_one(tree, release, tmp_path):
    older = tmp_path / "older"
    for name in ("tools", "patches", "libavfilter"):
        shutil.copytree(harness.ROOT / name, older / name)
    (older / "libavfilter/quality/dropped.c").write_text("old")
    (older / "patches/0099-dropped.patch").write_text(
        "Subject: dropped\n\n--- /dev/null\n+++ b/dropped\n@@ -0,0 +1 @@\n+old\n"
    )
    overlay("apply", tree, program=older / "tools/overlay")
    assert (tree / "dropped").exists()
    fresh = shutil.copytree(release, tmp_path / "fresh")
    overlay("apply", tree)
    overlay("apply", fresh)
    assert snapshot(tree) == snapshot(fresh)


@pytest.mark.parametrize("version", ["7.1.1", "8.0", "9.0.git", "9.01"])
def test_an_unsupported_version_is_refused(tree, version):
    (tree / "RELEASE").write_text(version + "\n")
    assert_refused_untouched(tree, "apply", f"FFmpeg {version} is not supported")


def test_another_folder_is_refused(tmp_path):
    assert_refused_untouched(tmp_path, "apply", "not an FFmpeg source tree")


def test_a_late_patch_that_does_not_fit_changes_nothing(tree):
    (tree / "libavutil/hwcontext_cuda.c").write_text("rewritten\n")
    assert_refused_untouched(tree, "apply", "does not fit")


@pytest.mark.parametrize("command", ["apply", "undo"])
def test_edits_to_our_files_are_not_lost(tree, command):
    overlay("apply", tree)
    (tree / "libavfilter/quality/picture.c").write_text("mine\n")
    assert_refused_untouched(tree, command, "picture.c holds changes")


def test_the_series_gives_the_same_tree(tree, release, tmp_path):
    overlay("apply", tree)
    series = overlay("series", tree, tmp_path / "series").stdout.splitlines()
    assert [re.search(r"quality\w*", path.rsplit("/")[-1])[0] for path in series[:3]] == [
        "quality",
        "quality_vulkan",
        "quality_cuda",
    ]
    clone = shutil.copytree(release, tmp_path / "clone")
    for command in (
        ["init"],
        ["add", "."],
        ["commit", "-m", "FFmpeg"],
        ["am", "--whitespace=error", *series],
    ):
        harness.run(["git", "-C", clone, *command], env=GIT_ENV)
    (tree / ".quality-overlay.json").unlink()
    assert snapshot(clone) == snapshot(tree)
