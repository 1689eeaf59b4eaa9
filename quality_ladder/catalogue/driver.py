"""quality-ladder --catalogue: hands out the titles that are not finished, and reports on all."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from .. import folder, keys, options
from ..console import LadderError, printable, say
from ..request import Request
from ..tools import Tools, find_ffmpeg
from . import overview, sheet
from .outcome import Entry, Outcome
from .record import Record

_EXTRA = ("cryptography", "distributed")
_CORES_A_WORKER = 4

_Work = Sequence[tuple[Entry, Request]]


def _check_extra() -> None:
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise LadderError(
            f"--catalogue needs the package's catalogue extra: pip install {' '.join(missing)}"
        )


def _absolute(program: Path | None) -> Path | None:
    """A worker has another current folder. A bare name is left for it to find on its PATH."""
    return program.absolute() if program and program.exists() else program


def _request(args: Namespace, title: sheet.Title, out: Path) -> Request:
    if not title.source:
        raise LadderError(f"line {title.line} names no source")
    if not (title.encodes or args.heights):
        raise LadderError(f"line {title.line} names no encodes; add them, or give --heights")
    request = options.request(args, title.source, title.encodes, out)
    return replace(
        request,
        file_options={title.source: [*title.source_options.items()]}
        if title.source_options
        else {},
        ffmpeg=_absolute(request.ffmpeg),
        grid=request.grid
        and replace(request.grid, ffmpeg=_absolute(request.grid.ffmpeg), up_to_source=True),
    )


def _run(args: Namespace, work: _Work) -> None:
    from . import cluster  # slow, and not needed if all is finished

    requests = [request for _, request in work]
    if args.scheduler:
        connection = cluster.remote(args.scheduler)
    else:
        ffmpeg = find_ffmpeg(args.ffmpeg)
        with closing(Tools(ffmpeg)) as tools:  # a mistake that would fail every title
            keys.metrics_option(keys.offered(tools), requests[0])
        requests = [replace(request, ffmpeg=ffmpeg) for request in requests]
        usual = max(2, len(os.sched_getaffinity(0)) // _CORES_A_WORKER)
        connection = cluster.local(min(args.workers or usual, len(work)))
    with connection as client:
        for count, (index, outcome) in enumerate(cluster.outcomes(client, requests), 1):
            entry = work[index][0]
            entry.outcome = outcome
            news = "unchanged" if outcome.kept else outcome.status
            say(f"[{count}/{len(work)}] {entry.name}: {': '.join([news, *outcome.errors[-1:]])}")


def _name_failures(entries: Sequence[Entry]) -> int:
    """Gives the exit status. A cause that many titles share is told once."""
    names: dict[str, list[str]] = {}
    for entry in entries:
        for error in entry.outcome.errors:
            names.setdefault(error, []).append(entry.name)
    for error, failed in names.items():
        say(f"error: {', '.join(failed)}: {error}")
    return 1 if names else 0


def main(args: Namespace) -> int:
    _check_extra()
    titles = sheet.read(args.catalogue)
    out = args.out.resolve()
    if (out / folder.RESULT).exists():
        raise LadderError(f"{args.out} holds the ladder of one title; give another --out")
    entries = [Entry(title.name, str(title.source or "")) for title in titles]
    with folder.scratch_in(out) as scratch:
        work = []
        for title, entry in zip(titles, entries, strict=True):
            try:
                request = _request(args, title, out / entry.folder)
            except LadderError as error:
                entry.outcome = Outcome("failed", [str(error)])
                continue
            if outcome := Record(request).if_untouched():
                entry.outcome = outcome
            else:
                work.append((entry, request))
        try:
            # Were we killed, the earlier list would pass a mix of old and new results for whole.
            folder.publish(out, scratch, {}, overview.files(args.catalogue.name, entries))
            if work:
                (out / "titles").mkdir(exist_ok=True)
                _run(args, work)
        finally:
            if any(entry.outcome.status != "pending" for entry, _ in work):
                folder.publish(out, scratch, {}, overview.files(args.catalogue.name, entries))
    print(overview.table(entries))
    print(f"Results: {printable(str(args.out))}", flush=True)
    return _name_failures(entries)
