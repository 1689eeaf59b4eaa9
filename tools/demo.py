"""./run demo: scores a pair of videos on the best back end that can, and shows the command."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from quality_ladder.backends import BACKENDS, CPU, Backend, why_unusable
from quality_ladder.tools import Tools, file_url, find_ffmpeg

NO_OUTPUT = ["-an", "-f", "null", "-"]


def generate_pair(tools: Tools, folder: Path) -> list[Path]:
    """A good and a coarse MPEG-2 encode, which every build can write and NVDEC can read."""
    folder.mkdir(exist_ok=True)
    dist, ref = folder / "encode.mp4", folder / "source.mp4"
    print(f"Generating a test pair in {folder}")
    for source, quantiser, target in (
        (["-f", "lavfi", "-i", "testsrc2=s=1920x1080:r=30:d=2"], "2", ref),
        (["-i", file_url(ref)], "20", dist),
    ):
        run = tools.ffmpeg("-y", *source, "-c:v", "mpeg2video", "-q:v", quantiser, file_url(target))
        if run.status:
            sys.exit(run.reason)
    return [dist, ref]


def gpu_commands(backend: Backend, dist: str, ref: str) -> Iterator[list[str]]:
    """With the GPU decoding; then, for codecs that it lacks, with the frames uploaded."""
    decode = ["-hwaccel", backend.name, "-hwaccel_output_format", backend.name]
    yield [*decode, "-i", dist, *decode, "-i", ref, "-lavfi", backend.filter]
    graph = f"[0:v]hwupload[dist];[1:v]hwupload[ref];[dist][ref]{backend.filter}"
    yield [*backend.device_args, "-i", dist, "-i", ref, "-lavfi", graph]


def best_command(tools: Tools, dist: str, ref: str) -> list[str]:
    for backend in (backend for backend in BACKENDS.values() if backend.is_gpu):
        reason = why_unusable(tools, backend, accept_software=False)
        if not reason:
            for command in gpu_commands(backend, dist, ref):
                trial = tools.ffmpeg(*command, "-frames:v", "1", *NO_OUTPUT)
                if not trial.status:
                    print(f"Scoring on the GPU with {backend.filter}:")
                    return command
                reason = trial.reason
        print(f"Not using {backend.filter}: {reason}")
    print("No GPU can be used, so the demo runs on the CPU filter:")
    return ["-i", dist, "-i", ref, "-lavfi", CPU.filter]


def main() -> None:
    ffmpeg = find_ffmpeg(None)
    tools = Tools(ffmpeg)
    pair = [*map(Path, sys.argv[1:])] or generate_pair(tools, ffmpeg.parent.parent / "demo")
    for path in pair:
        if not path.is_file():
            sys.exit(f"{path}: no such file")
    arguments = best_command(tools, *(str(path.absolute()) for path in pair))
    command = [str(ffmpeg), "-hide_banner", *arguments, *NO_OUTPUT]
    print(f"\n    {shlex.join(command)}\n", flush=True)
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    lines = result.stderr.decode(errors="replace").splitlines()
    ours = [line for line in lines if line.startswith("[Parsed_quality")]
    print(*(lines if result.returncode else ours), sep="\n")
    sys.exit(result.returncode)


if __name__ == "__main__":
    main()
