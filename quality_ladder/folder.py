"""The --out folder."""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from .console import LadderError

RESULT = "ladder.json"
LOGS = "frames"
FILES = (RESULT, "ladder.csv", "rate-quality.svg", "quality-over-time.svg", "report.html")
_WRITTEN = ".ladder-files"  # a line for each file that a run wrote, as sha256sum prints it


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


@contextmanager
def scratch_in(out: Path) -> Iterator[Path]:
    """Claims the folder for this run, and gives an empty one inside it for unfinished files."""
    if out.exists() and not out.is_dir():
        raise LadderError(f"--out {out} is not a folder")
    out.mkdir(parents=True, exist_ok=True)
    scratch = out / ".ladder-unfinished"
    with (out / ".ladder-lock").open("a") as lock:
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
    """The logs that the folder's result refers to; none unless it has a readable one."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        renditions = json.loads((out / RESULT).read_bytes())["renditions"]
        return {f"{LOGS}/{Path(r['log']).name}" for r in renditions}
    return set()


def _line(path: Path, name: str) -> str:
    return f"{sha256(path)}  {name}\n"


def _written(out: Path) -> list[str]:
    record = out / _WRITTEN
    return record.read_text(errors="replace").splitlines(keepends=True) if record.exists() else []


def _is_ours(out: Path, name: str, earlier_logs: set[str], written: list[str]) -> bool:
    path = out / name
    if not path.is_file():
        return False
    if written:
        return _line(path, name) in written
    # The first release kept no record, and a copy of a folder may have lost it.
    if name in earlier_logs or (name == RESULT and earlier_logs):
        return True
    with path.open("rb") as file:
        start = file.read(1000)
    known = start.startswith(b"path,width,height,bitrate,") or b"Matplotlib" in start
    known |= b'content="quality-ladder"' in start
    return bool(earlier_logs) and known


def check_replaceable(out: Path, names: Iterable[str]) -> None:
    """Refuses to go on if one of these files is the user's own, or one that they have changed."""
    earlier_logs, written = _earlier_logs(out), _written(out)
    for name in names:
        path = out / name
        if os.path.lexists(path.parent) and not path.parent.is_dir():
            path = path.parent
        elif not os.path.lexists(path) or _is_ours(out, name, earlier_logs, written):
            continue
        raise LadderError(
            f"{path} would be replaced, but is not as quality-ladder wrote it; "
            "move it away, or give another --out"
        )


def publish(out: Path, scratch: Path, logs: Mapping[str, Path], files: Mapping[str, bytes]) -> None:
    """Replaces an earlier result, once all of the new one is on disk. Names are relative to out."""
    for name, content in files.items():
        (scratch / name).write_bytes(content)
    new = {**logs, **{name: scratch / name for name in files}}
    check_replaceable(out, new)
    earlier_logs, written = _earlier_logs(out), _written(out)
    unused = earlier_logs - new.keys() if RESULT in new else set()
    stale = {name for name in unused if _is_ours(out, name, earlier_logs, written)}

    def record(lines: Iterable[str]) -> None:
        (scratch / _WRITTEN).write_text("".join(lines))
        os.replace(scratch / _WRITTEN, out / _WRITTEN)

    # If the run is killed half way, the next one knows both the old and the new files for ours.
    lines = [_line(path, name) for name, path in new.items()]
    old = [_line(out / name, name) for name in new if (out / name).exists()]
    others = [line for line in written if line[66:-1] not in {*new, *unused}]
    record([*others, *old, *lines])
    for name, path in new.items():
        (out / name).parent.mkdir(exist_ok=True)
        os.replace(path, out / name)
    for name in stale:
        (out / name).unlink()
    record([*others, *lines])
