"""What a worker does for one title."""

import fcntl
from dataclasses import asdict
from pathlib import Path

from .. import folder, report
from ..console import LadderError, silenced
from ..ladder import run_title
from ..request import Request
from .outcome import Outcome, summarise
from .record import Content, Record


def _content(path: Path) -> Content:
    return Content(folder.sha256(path) if path.is_file() else "", whole=True)


def _run(request: Request) -> Outcome:
    record = Record(request)
    if not (outcome := record.if_unchanged(_content)):
        ladder = run_title(request)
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
                return _run(request)
        except (LadderError, OSError) as error:
            errors = (m.removeprefix("error: ") for m in messages if m.startswith("error: "))
            return Outcome("failed", [str(error), *errors])
