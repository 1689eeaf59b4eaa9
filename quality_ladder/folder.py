"""The --out folder."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from .console import LadderError

RESULT = "ladder.json"
LOGS = "frames"


@contextmanager
def scratch_in(out: Path) -> Iterator[Path]:
    """Claims the folder for this run, and gives an empty one inside it for unfinished files."""
    if out.exists() and not out.is_dir():
        raise LadderError(f"--out {out} is not a folder")
    out.mkdir(parents=True, exist_ok=True)
    scratch = out / ".ladder-unfinished"
    with (out / ".ladder-lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LadderError(f"another run is writing to {out}") from None
        shutil.rmtree(scratch, ignore_errors=True)  # that of a run that was killed
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _earlier_logs(out: Path) -> set[str]:
    """The names of the logs that the folder's result refers to, if it has a readable one."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return {Path(r["log"]).name for r in json.loads((out / RESULT).read_bytes())["renditions"]}
    return set()


def publish(out: Path, scratch: Path, logs: Mapping[str, Path], files: Mapping[str, bytes]) -> None:
    """Replaces an earlier result, once all of the new one is on disk. Names are relative to out."""
    for name, content in files.items():
        (scratch / name).write_bytes(content)
    earlier = _earlier_logs(out)
    (out / LOGS).mkdir(exist_ok=True)
    for name, path in {**logs, **{name: scratch / name for name in files}}.items():
        os.replace(path, out / name)
    for path in (out / LOGS).iterdir():
        if path.name in earlier and f"{LOGS}/{path.name}" not in logs:
            path.unlink()
