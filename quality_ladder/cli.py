"""The quality-ladder command."""

import atexit
import gc
import io
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence

from . import bdrate, options, report
from .catalogue import comparison
from .console import LadderError, UsageError, printable, say
from .ladder import run_title


def _compare(args: Namespace) -> int:
    if any(map(comparison.is_catalogue, args.bd_rate)):
        return comparison.main(args)
    if args.out:
        raise UsageError("--bd-rate takes --out only for two catalogues")
    result = bdrate.compare(args.bd_rate[0], args.bd_rate[1], args.key, args.hull)
    print(f"BD-rate: {result.percent:+.4f}%")
    print(
        printable(
            f"{result.test.name} needs {abs(result.percent):.1f}% "
            f"{'fewer' if result.percent < 0 else 'more'} bits than {result.anchor.name} "
            f"for the same {result.key}, between {result.low:g} and {result.high:g} "
            f"({len(result.test.points)} points against {len(result.anchor.points)})"
        )
    )
    return 0


def _score(args: Namespace) -> int:
    ladder = run_title(options.request(args, args.files[0], args.files[1:], args.out))
    for warning in ladder.source.warnings:
        say(f"warning: {ladder.source.path}: {warning}")
    for rendition in ladder.renditions:
        for warning in rendition.warnings:
            say(f"warning: {rendition.id}: {warning}")
    print(report.table(ladder))
    print(f"Results: {printable(str(args.out))}", flush=True)
    for problem in (problems := report.problems(ladder)):
        say(f"error: {problem}")
    return 1 if problems else 0


def main(argv: Sequence[str] | None = None) -> int:
    args = options.parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names that the locale cannot spell
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    atexit.register(gc.freeze)  # spares the exit a collection of Matplotlib's objects
    try:
        if args.catalogue:
            from .catalogue import driver  # one title need not wait for its imports

            return driver.main(args)
        return _compare(args) if args.bd_rate else _score(args)
    except (LadderError, OSError) as error:
        say(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        kept = "titles and encodes" if args.catalogue else "encodes"
        say(f"Interrupted. Finished {kept} are kept; the same command goes on from there.")
        return 130
