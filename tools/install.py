"""Meson's install step: FFmpeg's own installation, the ladder command, and what both need to run.

Usage: install.py MAKE TREE CONDA_PACKAGE...

Where the toolchain is a conda environment, its Python, the packages named and their dependencies
are copied to a private folder of the prefix, where they shadow nothing.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLCHAIN = Path(sys.prefix)
PRIVATE = "lib/ffmpeg-quality"

LAUNCHER = """\
#!/bin/sh
bin=$(dirname "$(readlink -f "$0")")
private=$bin/../{private}
export QUALITY_BIN="${{QUALITY_BIN:-$bin}}" PYTHONPATH="$private/python" PYTHONSAFEPATH=1
exec {python} -m quality_ladder "$@"
"""


def copy_conda_packages(names: list[str], target: Path) -> None:
    records = (json.loads(path.read_text()) for path in TOOLCHAIN.glob("conda-meta/*.json"))
    installed = {record["name"]: record for record in records}
    # A library with a package of headers is reached through that one.
    pending = [*names, *(f"{name}-dev" for name in names)]
    while pending:
        # What is not there is copied already, or stands for the system, as __glibc does.
        if record := installed.pop(pending.pop(), None):
            pending += [spec.split()[0] for spec in record["depends"]]
            for name in record["files"]:
                if name.startswith(("bin/python", "lib/lib", "lib/python")):
                    (target / name).parent.mkdir(parents=True, exist_ok=True)
                    (target / name).unlink(missing_ok=True)
                    shutil.copy2(TOOLCHAIN / name, target / name, follow_symlinks=False)


def point_at_private_libraries(staged: Path) -> None:
    programs = [staged / "bin/ffmpeg", staged / "bin/ffprobe"]
    rpath = f"$ORIGIN/../{PRIVATE}/lib"
    subprocess.run([TOOLCHAIN / "bin/patchelf", "--set-rpath", rpath, *programs], check=True)


def install_pkg_config(tree: Path, staged: Path, bundled: bool) -> None:
    """Fills in the prefix, which configure is not told: a new one would rebuild everything."""
    private = f"${{prefix}}/{PRIVATE}/lib"
    for path in tree.glob("lib*/*.pc"):
        text = path.read_text().replace("/usr/local", "${prefix}")
        if bundled:
            text = text.replace(f"-L{TOOLCHAIN}/lib", f"-L{private} -Wl,-rpath,{private}")
        text = text.replace("prefix=${prefix}", f"prefix={os.environ['MESON_INSTALL_PREFIX']}", 1)
        (staged / "lib/pkgconfig" / path.name).write_text(text)


def install_ladder(staged: Path, bundled: bool) -> None:
    package = staged / PRIVATE / "python/quality_ladder"
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(ROOT / "quality_ladder", package, ignore=shutil.ignore_patterns("__pycache__"))
    python = '"$private/bin/python3" -s' if bundled else shlex.quote(sys.executable)
    launcher = staged / "bin/quality-ladder"
    launcher.write_text(LAUNCHER.format(private=PRIVATE, python=python))
    launcher.chmod(0o755)


def main() -> None:
    make, tree, *packages = sys.argv[1:]
    staged = Path(os.environ["MESON_INSTALL_DESTDIR_PREFIX"])
    bundled = (TOOLCHAIN / "conda-meta").is_dir()

    subprocess.run([make, "-s", "-C", tree, "install", f"prefix={staged}", "DESTDIR="], check=True)
    install_pkg_config(Path(tree), staged, bundled)
    install_ladder(staged, bundled)
    if bundled:
        copy_conda_packages(["matplotlib-base", "scipy", "tqdm", *packages], staged / PRIVATE)
        point_at_private_libraries(staged)
    print(f"Installed ffmpeg, ffprobe and quality-ladder in {staged / 'bin'}")


if __name__ == "__main__":
    main()
