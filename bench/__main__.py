"""Measures the speed of the filters and of the commands that use them."""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any
from unittest import SkipTest

from tests import harness

from . import catalogue, commands, peers, resident
from .results import Peer, Plan, Row

SECTIONS: dict[str, Callable[[Plan], Iterator[Row]]] = {
    section.__name__: section
    for section in (
        resident.metrics,
        resident.real,
        resident.vmaf,
        resident.host,
        resident.layouts,
        resident.scaler,
        resident.frames,
        resident.threads,
        peers.peers,
        commands.looped,
        commands.command,
        commands.software,
        commands.startup,
        commands.score,
        commands.ladder,
        catalogue.fixed,
        catalogue.catalogue,
    )
}
BACKENDS = ["cuda", "vulkan", "cpu"]


def file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"no such file: {text}")
    return Path(text).resolve()


def peer(text: str) -> Peer:
    match = re.fullmatch(rf"(.+?):({'|'.join(BACKENDS)})=(.+)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME:BACKEND=PROGRAM")
    return Peer(match[1], match[2], file(match[3]))


def heights(text: str) -> list[int]:
    return sorted(map(int, text.split(",")))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description=__doc__,
        epilog="sections:\n" + "\n".join(f"  {n:9}{s.__doc__}" for n, s in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    pair: dict[str, Any] = {"nargs": 2, "type": file, "metavar": ("DIST", "REF")}
    add("sections", nargs="*", help="default: all")
    add("--backend", action="append", choices=BACKENDS, help="default: all that can run")
    add("--heights", type=heights, default="360,720,1080,2160,4320", help="default: %(default)s")
    add("--repeats", type=int, default=3, help="runs of each command; default: %(default)s")
    add("--clip", **pair, help="real content for the resident frames")
    add("--encodes", **pair, action="append", help="files for the whole commands")
    add("--ladder", nargs="+", type=file, default=[], metavar="FILE", help="a source, its encodes")
    add(
        "--megapixels",
        type=float,
        # NVIDIA's driver closes its last decoder at a tick of 0.25 s, which a run must dwarf.
        default=12000,
        help="files are repeated to this length, a tenth of it on the CPU; default: %(default)s",
    )
    add("--peer", type=peer, action="append", default=[], metavar="NAME:BACKEND=PROGRAM")
    add("--json", type=Path, metavar="FILE", help="write the results")
    add("--chart", type=Path, metavar="FILE", help="draw the metrics section")
    add("--load", nargs="+", type=file, default=[], metavar="FILE", help="chart these results only")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    if args.repeats < 1:
        parser.error("--repeats must be 1 or more")
    return args


def shared_pairs(*names: str) -> list[tuple[Path, Path]]:
    if harness.SHARED is None:
        return []
    folder = harness.SHARED / "parity"
    return [(folder / f"{name}.dist.mp4", folder / f"{name}.ref.mp4") for name in names]


def why_not_timed(backend: harness.Backend, asked_for: bool) -> str | None:
    if reason := harness.why_unavailable(backend):
        return reason
    if backend.device == "vulkan" and not asked_for:
        opened = backend.ffmpeg("-v", "verbose", check=False)
        if re.search(r"selected: .*\(software\)", opened.stderr):
            return "a software device is timed only with --backend vulkan"
    return None


def run_section(name: str, plan: Plan, rows: list[dict[str, Any]]) -> bool:
    """Prints the section's rows and adds them to rows. Returns whether it went without a fault."""
    start, heading = time.monotonic(), f"{plan.backend.name} {name}"
    try:
        for row in SECTIONS[name](plan):
            print(f"{heading:15} {row}", flush=True)
            rows.append({"section": name, "backend": plan.backend.name, **asdict(row)})
    except SkipTest as skip:
        print(f"{heading:15} skipped: {skip}")
    except (AssertionError, TimeoutExpired) as fault:
        print(f"{heading:15} FAILED: {fault}")
        return False
    else:
        print(f"{heading:15} took {time.monotonic() - start:.0f} s\n")
    return True


def measure(args: argparse.Namespace, rows: list[dict[str, Any]]) -> bool:
    sound = True
    for name in args.backend or BACKENDS:
        backend = harness.BACKENDS[name]
        if reason := why_not_timed(backend, bool(args.backend)):
            print(f"{name:15} skipped: {reason}")
            sound &= not args.backend
            continue
        with tempfile.TemporaryDirectory() as folder:
            plan = Plan(
                backend=backend,
                folder=Path(folder),
                heights=args.heights,
                repeats=args.repeats,
                clip=args.clip or next(iter(shared_pairs("flower")), None),
                encodes=args.encodes or shared_pairs("hdr10", "panel"),
                ladder=args.ladder,
                megapixels=args.megapixels,
                peers=args.peer,
            )
            for section in args.sections or SECTIONS:
                sound &= run_section(section, plan, rows)
    return sound


def main() -> int:
    args = parse_arguments()
    rows = [row for path in args.load for row in json.loads(path.read_text())["rows"]]
    sound = bool(args.load) or measure(args, rows)
    if args.json:
        version = harness.ffmpeg("-version").stdout.splitlines()[0]
        results = {"ffmpeg": version, "cores": os.cpu_count(), "rows": rows}
        args.json.write_text(json.dumps(results, indent=1) + "\n")
    if args.chart:
        from . import chart  # only this needs Matplotlib

        chart.draw(rows, args.chart)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
