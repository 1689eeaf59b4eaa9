"""Meson's install step: FFmpeg's own installation, our programs, and what they need to run.

Usage: install.py MAKE TREE PYTHON

PYTHON is the value of the Meson option "python".
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import shipping

TOOLCHAIN = Path(sys.prefix)
IS_CONDA = (TOOLCHAIN / "conda-meta").is_dir()
PRIVATE = "lib/ffmpeg-quality"

# Unlike the script that pip writes, this one holds no absolute path, so DESTDIR works.
LAUNCHER = f"""\
#!/bin/sh
bin=$(dirname "$(readlink -f "$0")")
export QUALITY_BIN="${{QUALITY_BIN:-$bin}}"
exec "$bin/../{PRIVATE}/venv/bin/python" -I -m quality_ladder "$@"
"""


def install_toolchain_libraries(staged: Path, licences: Path) -> None:
    """The programs outlive a conda toolchain, so the libraries that they load from it go along."""
    programs = [staged / "bin" / name for name in shipping.PROGRAMS]
    listing = subprocess.check_output(["ldd", *programs], text=True)
    loaded = {Path(path) for path in re.findall(r"=> (.*) \(0x", listing)}
    libraries = [path for path in loaded if path.resolve().is_relative_to(TOOLCHAIN.resolve())]

    folder = staged / PRIVATE / "lib"
    shipping.copy_into(folder, libraries)
    for library in libraries:
        # The name by which a linker finds it.
        (folder / re.sub(r"\.so\..*", ".so", library.name)).symlink_to(library.name)
    shipping.copy_conda_licences(TOOLCHAIN, libraries, licences)
    rpath = f"$ORIGIN/../{PRIVATE}/lib"
    subprocess.run([TOOLCHAIN / "bin/patchelf", "--set-rpath", rpath, *programs], check=True)


def install_pkg_config(tree: Path, staged: Path) -> None:
    """Fills in the prefix, which configure is not told: a new one would rebuild everything."""
    private = f"${{prefix}}/{PRIVATE}/lib"
    for path in tree.glob("lib*/*.pc"):
        text = path.read_text().replace("/usr/local", "${prefix}")
        if IS_CONDA:
            text = text.replace(f"-L{TOOLCHAIN}/lib", f"-L{private} -Wl,-rpath,{private}")
        text = text.replace("prefix=${prefix}", f"prefix={os.environ['MESON_INSTALL_PREFIX']}", 1)
        (staged / "lib/pkgconfig" / path.name).write_text(text)


def install_ladder(staged: Path, python: str) -> None:
    """A virtual environment goes on using the Python that made it, so that is not conda's."""
    folders = [f for f in os.get_exec_path() if not (IS_CONDA and Path(f) == TOOLCHAIN / "bin")]
    found = shutil.which(python, path=os.pathsep.join(folders)) or python
    venv = staged / PRIVATE / "venv"
    subprocess.run([found, "-m", "venv", "--without-pip", venv], check=True)
    wheel = shipping.build_wheel(staged / PRIVATE)
    subprocess.run([*shipping.PIP, "--python", venv, "install", f"{wheel}[catalogue]"], check=True)

    launcher = staged / "bin/quality-ladder"
    launcher.write_text(LAUNCHER)
    launcher.chmod(0o755)


def main() -> None:
    make, tree, python = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
    staged = Path(os.environ["MESON_INSTALL_DESTDIR_PREFIX"])
    licences = staged / "share/doc/ffmpeg-quality/licences"

    # Nothing of an earlier installation may linger.
    for folder in (staged / PRIVATE, licences):
        shutil.rmtree(folder, ignore_errors=True)
    (staged / "bin/quality-ladder").unlink(missing_ok=True)

    subprocess.run([make, "-s", "-C", tree, "install", f"prefix={staged}", "DESTDIR="], check=True)
    install_pkg_config(tree, staged)
    shipping.copy_ffmpeg_licences(tree, licences)
    if IS_CONDA:
        install_toolchain_libraries(staged, licences)
    print(f"Installed {', '.join(shipping.PROGRAMS)} in {staged / 'bin'}", flush=True)

    if python != "none":
        try:
            install_ladder(staged, python)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(
                f"Cannot install quality-ladder: {error}\n"
                "It needs Python 3.10 or later, and pip must reach its packages. "
                "Name a Python with -Dpython=PATH, or do without the command: -Dpython=none."
            )
        print("Installed quality-ladder beside them")


if __name__ == "__main__":
    main()
