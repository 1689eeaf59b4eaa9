"""What an installation and an archive share: the programs, their licences and the wheel."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ("ffmpeg", "ffprobe", "quality-score")
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def build_wheel(folder: Path) -> Path:
    """Builds from a copy, because setuptools would write into the checkout's build folder."""
    with tempfile.TemporaryDirectory() as work:
        source, made = Path(work, "source"), Path(work, "made")
        shutil.copytree(ROOT / "quality_ladder", source / "quality_ladder")
        copy_into(source, [ROOT / name for name in ("pyproject.toml", "README.md", "LICENSE")])
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", made, source], check=True)
        (wheel,) = made.iterdir()
        copy_into(folder, [wheel])
        return folder / wheel.name


def copy_into(folder: Path, files: Iterable[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def copy_ffmpeg_licences(tree: Path, folder: Path) -> None:
    """LICENSE.md says which of the others applies."""
    copy_into(folder / "ffmpeg", [tree / "LICENSE.md", *tree.glob("COPYING.*")])


def copy_conda_licences(environment: Path, files: Iterable[Path], folder: Path) -> bool:
    """Copies the licence of each package that brought one of these files. False if one is lost."""
    complete = True
    wanted = {str(file.resolve().relative_to(environment.resolve())) for file in files}
    for path in environment.glob("conda-meta/*.json"):
        package = json.loads(path.read_text())
        if wanted.isdisjoint(package["files"]):
            continue
        # Most packages leave their licence in the package manager's cache.
        texts = [
            *Path(package["link"]["source"], "info/licenses").rglob("*"),
            *(environment / name for name in package["files"] if name.startswith("share/licenses")),
        ]
        copy_into(folder / package["name"], filter(Path.is_file, texts))
        if not texts:
            complete = False
            print(
                f"The licence of {package['name']} is no longer in the package cache. Before you "
                f"pass the programs on, delete {environment} and run this again.",
                file=sys.stderr,
            )
    return complete
