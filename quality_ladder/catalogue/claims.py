"""Shares a GPU's memory among the titles of all the workers that use it.

Dask's own resources belong to one worker each, so they cannot describe a card that several share.
Here each running title holds a locked file that states its claim. The lock ends with the worker,
however that dies.
"""

import fcntl
import hashlib
import os
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import sleep

from ..console import LadderError

_PAUSE = 0.1  # seconds between two looks at the claims


def _folder() -> Path:
    """The same for this user's workers that see the same GPUs."""
    seen = f"{socket.gethostname()} {os.environ.get('CUDA_VISIBLE_DEVICES')}"
    name = f"quality-ladder-{os.getuid()}-{hashlib.sha256(os.fsencode(seen)).hexdigest()[:8]}"
    folder = Path(tempfile.gettempdir(), name)
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise LadderError(f"{folder} is another user's; set TMPDIR to a folder of your own")
    return folder


def _claimed(folder: Path) -> int:
    total = 0
    for path in folder.glob("*.claim"):
        with suppress(FileNotFoundError), path.open("r+") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()  # its worker died
            except BlockingIOError:
                total += int(file.read())
    return total


@contextmanager
def claim(need: int, free_memory: Callable[[], int]) -> Iterator[None]:
    """Waits until `need` bytes fit beside the other claims. One that is too large runs alone.

    `free_memory` is asked only while no title runs, as one may not have taken its memory yet.
    """
    folder = _folder()
    capacity = folder / "capacity"
    with ExitStack() as stack:
        # Held while we wait, so that small titles cannot slip past a large one.
        with (folder / "turn").open("a") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            while (claimed := _claimed(folder)) and claimed + need > int(capacity.read_text()):
                sleep(_PAUSE)
            if not claimed:
                capacity.write_text(str(free_memory()))
            ours = stack.enter_context(
                tempfile.NamedTemporaryFile("w", suffix=".claim", dir=folder)
            )
            fcntl.flock(ours, fcntl.LOCK_EX)
            print(need, file=ours, flush=True)
        yield
