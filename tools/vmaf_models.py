"""Finds Netflix's VMAF models for the build, which embeds them.

Usage: vmaf_models.py [FOLDER | auto | none]

Prints the folder that holds them. If there is none to be had, it prints "none" and says why.
"auto" takes $QUALITY_SHARED/models if that exists, and otherwise downloads them once.
"""

import hashlib
import http.client
import os
import sys
import tempfile
import urllib.request
from pathlib import Path, PurePosixPath

COMMIT = "f85a853692a8c730d0270cd733c8bb30b5b93b7c"  # libvmaf 3.2.0
URL = f"https://raw.githubusercontent.com/Netflix/vmaf/{COMMIT}/model"
TIMEOUT = 5  # seconds of silence
MAX_SIZE = 1 << 20

# Path below URL: SHA-256.
MODELS = {
    "vmaf_v0.6.1.json": ("5950d61fa1f861bd45d8149d80539ed9f3376cfc2495b8f0fa8e9f57cb131ee3"),
    "vmaf_v0.6.1neg.json": ("1fcda193aaa2a3136471b7516b3c5dc344546c05fcde2d58609f8c60a2387392"),
    "vmaf_4k_v0.6.1.json": ("73b187001309703c89d57cf58baab01660bd11e4ea6fac62bc064c5f5da6dac8"),
    "vmaf_4k_v0.6.1neg.json": ("f92048bf94401a5b915f551eb248709275c61df5f20d062a3ae010dcf4d4e8fc"),
    "vmaf_b_v0.6.3.json": ("34f620dbaff662fe7d33dd80326553c2cc3910e4135349ba4c367171d3a3cfbd"),
    "vmaf_v1.0.16/vmaf_v1.0.16_1d5h_2160.json": (
        "634d36e0502cb797384726cdd1a106a2c207827595a9e4958d3dae1bd517b139"
    ),
    "vmaf_v1.0.16/vmaf_v1.0.16_3d0h.json": (
        "e4cf8c147e1368b35497d772920bc92f98c1ad7853c1033d8a836947f427140e"
    ),
    "vmaf_v1.0.16/vmaf_v1.0.16_3d0h_2160.json": (
        "77f552fd8d5b6c6a2166bfc4470c9368ec68d2425ed40f1cc235b0cc500f33c2"
    ),
    "vmaf_v1.0.16/vmaf_v1.0.16_5d0h.json": (
        "64e12d9c1e4ed5d79da7fa515b82fac7247a9e2ccc91e0ebce31d05489500385"
    ),
    "vmaf_v1.0.16_hfr/vmaf_v1.0.16_hfr_1d5h_2160.json": (
        "0371db55d3de81a760125f6d65eb4386f1d38af6cf1d00c2f48158e3596246d4"
    ),
    "vmaf_v1.0.16_hfr/vmaf_v1.0.16_hfr_3d0h.json": (
        "dcfdfab1c00685c1e5f75b6f1078bb4a44c722654e4de090fa5c66784c75241b"
    ),
    "vmaf_v1.0.16_hfr/vmaf_v1.0.16_hfr_3d0h_2160.json": (
        "1bc502f00aeee11433e2d09468186bbf1bbce56ee650c9bade06c7435ebdd4db"
    ),
    "vmaf_v1.0.16_hfr/vmaf_v1.0.16_hfr_5d0h.json": (
        "590f612c87df94badca58e563b318fa9958eac631ab8aadd73bff8cc1adfc515"
    ),
}


class ModelError(Exception):
    """The folder that the user named cannot be used."""


def is_genuine(data: bytes, name: str) -> bool:
    return hashlib.sha256(data).hexdigest() == MODELS[name]


def files_in(folder: Path) -> list[Path]:
    """The models in a folder that is flat, or laid out like Netflix's model/."""
    files = []
    for name in MODELS:
        paths = [folder / PurePosixPath(name).name, folder / name]
        if path := next(filter(Path.is_file, paths), None):
            if not is_genuine(path.read_bytes(), name):
                raise ModelError(
                    f"{path} differs from Netflix's file at commit {COMMIT}. Replace or remove "
                    "it; a changed model can be used with the filters' model=path=FILE."
                )
            files.append(path)
    if not files:
        raise ModelError(f"{folder} holds none of Netflix's models, such as vmaf_v0.6.1.json.")
    return files


def download(cache: Path) -> None:
    """Stops at the first failure, so that a machine without internet waits only once."""
    for name in MODELS:
        path = cache / PurePosixPath(name).name
        if path.is_file() and is_genuine(path.read_bytes(), name):
            continue
        url = f"{os.environ.get('VMAF_MODELS_URL') or URL}/{name}"
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
                data = response.read(MAX_SIZE)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise OSError(f"cannot download {url}: {error}") from error
        if not is_genuine(data, name):
            raise OSError(f"{url} does not have the pinned SHA-256")
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            partial = Path(scratch, path.name)
            partial.write_bytes(data)
            partial.replace(path)


def automatic_folder() -> Path:
    shared = os.environ.get("QUALITY_SHARED")
    if shared and Path(shared, "models").is_dir():
        return Path(shared, "models")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    download(cache / "ffmpeg-quality/models")
    return cache / "ffmpeg-quality/models"


def find_folder(wish: str) -> Path | None:
    """Says on standard error which models will be missing, unless the wish is for none."""
    if wish == "none":
        return None
    try:
        folder = automatic_folder() if wish == "auto" else Path(wish).expanduser()
    except OSError as error:
        print(
            f"No VMAF model will be built in: {error}. To have them, try again with access to the "
            "internet, or give a copy of the folder model/ of https://github.com/Netflix/vmaf "
            "with -Dmodels=FOLDER (for tools/overlay, --models FOLDER).",
            file=sys.stderr,
        )
        return None
    found = {path.stem for path in files_in(folder)}
    if missing := [stem for name in MODELS if (stem := PurePosixPath(name).stem) not in found]:
        print(f"These VMAF models are not in {folder}: {', '.join(missing)}.", file=sys.stderr)
    return folder.resolve()


def main() -> None:
    try:
        print(find_folder(sys.argv[1] if sys.argv[1:] else "auto") or "none")
    except (ModelError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
