"""Packs what tools/build-target has built in FOLDER, and puts the archive and the wheel beside it.

Usage: archive.py TARGET CROSS FOLDER
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import shipping
from shipping import ROOT, copy_into

LICENCE = "LGPL version 2.1 or later"
MANUALS = ("ffmpeg", "ffprobe", "ffmpeg-filters")
# The licence of each library that may be in FOLDER/sources.
LIBRARY_LICENCES = {
    "dav1d": ["COPYING", "doc/PATENTS"],
    "libxml2": ["Copyright"],
    "mingw-w64": ["COPYING", "COPYING.MinGW-w64-runtime/COPYING.MinGW-w64-runtime.txt"],
    "zlib": ["LICENSE"],
}
# One file of each package in CROSS that adds code to the programs.
FROM_CROSS = ("include/ffnvcodec/nvEncodeAPI.h", "include/vulkan/vulkan.h", "lib/libgcc_s.so.1")
MODELS = "libavfilter/quality/model/builtin"

NOTICE = """\
The programs in this archive are under the {licence}: see ffmpeg/. Whoever passes them on
must offer their source, which is ffmpeg-quality {version} and these releases:

{sources}

The other folders hold the licences of what else the programs contain: Netflix's VMAF models, code
from NVIDIA's and Khronos's headers, and parts of GCC's runtime library, whose exception is to
ffmpeg/COPYING.GPLv3. This software is based in part on the work of the Independent JPEG Group.
"""


def check_contents(tree: Path) -> None:
    if f'FFMPEG_LICENSE "{LICENCE}"' not in (tree / "config.h").read_text():
        sys.exit(f"An archive must be under the {LICENCE}. Leave out the option that changed that.")
    if not any((tree / MODELS).glob("*.json")):
        sys.exit("An archive must hold the VMAF models. Give their folder with -Dmodels=FOLDER.")


def add_manual(tree: Path, staged: Path) -> None:
    """FFmpeg's pages go in as plain text, which needs no viewer."""
    copy_into(staged, [ROOT / "LICENSE", *ROOT.glob("*.md")])
    shutil.copytree(ROOT / "doc", staged / "doc")
    for name in MANUALS:
        subprocess.check_output(["make", "-C", tree, f"doc/{name}.pod"])
        pod, text = tree / f"doc/{name}.pod", staged / f"doc/{name}.txt"
        subprocess.run(["pod2text", "--utf8", "--errors=none", pod, text], check=True)


def add_licences(cross: Path, folder: Path, version: str, licences: Path) -> None:
    tree = folder / "build/ffmpeg"
    shipping.copy_ffmpeg_licences(tree, licences)
    copy_into(licences / "vmaf-models", [tree / MODELS / "LICENSE.vmaf-models"])

    sources = [f"FFmpeg {(tree / 'RELEASE').read_text().strip()}"]
    for stamp in sorted(folder.glob("sources/*/.built")):
        library = stamp.parent
        copy_into(licences / library.name, [library / n for n in LIBRARY_LICENCES[library.name]])
        sources.append(Path(stamp.read_text().split()[0]).name)

    if not shipping.copy_conda_licences(cross, [cross / name for name in FROM_CROSS], licences):
        sys.exit(1)

    listed = "\n".join(f"    {source}" for source in sources)
    notice = NOTICE.format(licence=LICENCE, version=version, sources=listed)
    (licences / "README.txt").write_text(notice)


def main() -> None:
    target, cross, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    build = folder / "build"
    version = json.loads((build / "meson-info/intro-projectinfo.json").read_text())["version"]
    name = f"ffmpeg-quality-{version}-{target}"
    suffix, kind = (".exe", "zip") if target.startswith("windows") else ("", "xztar")
    check_contents(build / "ffmpeg")

    with tempfile.TemporaryDirectory() as work:
        staged = Path(work, name)
        copy_into(staged / "bin", [build / "bin" / (p + suffix) for p in shipping.PROGRAMS])
        add_manual(build / "ffmpeg", staged)
        add_licences(cross, folder, version, staged / "licences")
        print(shutil.make_archive(str(folder.parent / name), kind, work, name))
    print(shipping.build_wheel(folder.parent))


if __name__ == "__main__":
    main()
