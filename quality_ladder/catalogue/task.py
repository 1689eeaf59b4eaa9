"""What a worker does for one title."""

import fcntl
from contextlib import closing, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from .. import folder, report
from ..console import LadderError, silenced
from ..ladder import run_title
from ..media import File, content_digest, is_one_file, probe
from ..request import Request
from ..tools import Tools, find_ffmpeg
from . import gpu
from .outcome import Outcome, summarise
from .record import Content, Record


def _content(tools: Tools, request: Request, path: Path) -> Content:
    """A model, or a file that the ladder will refuse, counts by its bytes."""
    with suppress(LadderError):
        videos = probe(tools, File(path, tuple(request.file_options.get(path, ())))).videos
        if not all(map(is_one_file, videos)):
            return Content(" ".join(content_digest(tools, video) for video in videos), whole=False)
    return Content(folder.sha256(path) if path.is_file() else "", whole=True)


def _run(tools: Tools, request: Request) -> Outcome:
    record = Record(request)
    if not (outcome := record.if_unchanged(partial(_content, tools, request))):
        with gpu.room_for(tools, request) as fitted:
            ladder = run_title(fitted)
        failures = [f"{failure.path}: {failure.error}" for failure in ladder.failed]
        errors = report.problems(ladder) + failures
        outcome = Outcome("failed" if errors else "finished", errors, summarise(asdict(ladder)))
    if not outcome.errors:
        record.write()
    return outcome


def run(request: Request) -> Outcome:
    """May be repeated, as Dask does when it loses a worker. A failure is an outcome too."""
    with silenced() as messages:
        try:
            if not request.out.parent.is_dir():
                raise LadderError(
                    f"the worker does not see {request.out.parent}; share the storage"
                )
            request.out.mkdir(exist_ok=True)
            with (request.out / ".catalogue-lock").open("a") as lock:
                # Waits for a worker that still has the title from an interrupted run.
                fcntl.flock(lock, fcntl.LOCK_EX)
                with closing(Tools(find_ffmpeg(request.ffmpeg))) as tools:
                    return _run(tools, request)
        except (LadderError, OSError) as error:
            errors = (m.removeprefix("error: ") for m in messages if m.startswith("error: "))
            return Outcome("failed", [str(error), *errors])
