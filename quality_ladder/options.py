"""The command line."""

import argparse
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from .backends import BACKENDS
from .request import Grid, Request

_USAGE = """%(prog)s SOURCE ENCODE... --out DIR [options]
       %(prog)s SOURCE --heights H,... --crf N,... [--encoder NAME] --out DIR [options]
       %(prog)s --catalogue TITLES.csv --out DIR [--scheduler ADDRESS] [options]
       %(prog)s --bd-rate ANCHOR TEST [--key KEY] [--hull] [--out DIR]"""
_DEFAULT_METRICS = ["psnr_hvs", "vif", "ms_ssim"]
_OWN_FILTER_OPTIONS = ("log_path", "log_fmt", "metrics", "scaler")


def _heights(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d*p?(, *[1-9]\d*p?)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 1080,720,480")
    return [int(height.rstrip("p")) for height in text.split(",")]


def _crfs(text: str) -> list[float]:
    if not re.fullmatch(r"\d+(\.\d+)?(, *\d+(\.\d+)?)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 22,26,30")
    return [float(crf) for crf in text.split(",")]


def _metrics(text: str) -> list[str]:
    return re.split("[,+]", text)


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w-]*", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"'{text}' is not a name")
    return text


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    return _name(name.removesuffix(":v")), value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="quality-ladder",
        usage=_USAGE,
        description="Scores every rendition of a source in one pass, and says which to keep.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="SOURCE ENCODE", help="the source, then its encodes")
    add("--out", type=Path, metavar="DIR", help="the folder for results and encodes")
    add("--ffmpeg", type=Path, metavar="PATH", help="the ffmpeg to run, or its folder")

    add = parser.add_argument_group("scoring").add_argument
    add(
        "--backend",
        choices=["auto", *BACKENDS],
        default="auto",
        help="default: the best that works",
    )
    add(
        "--metrics",
        type=_metrics,
        metavar="M,...",
        default=_DEFAULT_METRICS,
        help="default: psnr_hvs,vif,ms_ssim; also all, and the others of ffmpeg -h filter=quality",
    )
    add(
        "--scaler",
        choices=["bicubic", "lanczos", "bilinear"],
        help="brings renditions to the source's size (default: bicubic, but a size within "
        "about 5%% of the source's is refused, since it may come from cropping)",
    )
    add(
        "--convert",
        action="store_true",
        help="convert renditions tagged with another range or matrix than the source",
    )
    add(
        "--filter-option",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an option of the quality filters, such as n_subsample=5",
    )

    add = parser.add_argument_group("choosing rungs").add_argument
    add(
        "--key",
        metavar="KEY",
        help="the score to rank and plot by (default: that of the first metric)",
    )
    add(
        "--rung-step",
        type=float,
        default=1.5,
        metavar="RATIO",
        help="the least ratio of bitrates between rungs (default: 1.5)",
    )
    add(
        "--enough",
        type=float,
        metavar="SCORE",
        help="the top rung is the cheapest that reaches this score",
    )

    add = parser.add_argument_group("encoding").add_argument
    add("--heights", type=_heights, metavar="H,...", help="the heights to encode at")
    add(
        "--crf",
        "--crfs",
        type=_crfs,
        metavar="N,...",
        help="values on the encoder's quality scale; each is made at each height",
    )
    add("--encoder", type=_name, metavar="NAME", help="default: libx264")
    add(
        "--encoder-option",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="such as preset=slow",
    )
    add(
        "--crf-option",
        type=_name,
        metavar="NAME",
        help="the encoder option that takes the --crf values",
    )
    add(
        "--pix-fmt",
        type=_name,
        metavar="FORMAT",
        help="default: 4:2:0, with 10 bits for a deeper source",
    )

    add = parser.add_argument_group("catalogues").add_argument
    add("--catalogue", type=Path, metavar="CSV", help="a row a title: title, source, encodes")
    add("--scheduler", metavar="ADDRESS", help="of your Dask cluster (default: a local one)")
    add("--workers", type=int, metavar="N", help="titles at once on the local cluster")

    add = parser.add_argument_group("comparing results").add_argument
    add(
        "--bd-rate",
        nargs=2,
        type=Path,
        metavar=("ANCHOR", "TEST"),
        help="two ladder.json files or their folders, or the folders of two catalogues",
    )
    add("--hull", action="store_true", help="compare only the points on each convex hull")
    return parser


def _is_option(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(re.fullmatch(r"-h|--[a-z-]+", name)) and not (equals and os.path.exists(word))


def _shield_files(argv: Sequence[str]) -> list[str]:
    """A word with a leading dash is a file if it follows -- or is not shaped like our options."""
    words, literal = [], False
    for word in argv:
        if word == "--" and not literal:
            literal = True
        elif word.startswith("-") and (literal or not _is_option(word)):
            words.append(f"./{word}")
        else:
            words.append(word)
    return words


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Exits with status 2 on a mistake."""
    parser = _parser()
    args = parser.parse_intermixed_args(_shield_files(argv))
    if not args.catalogue and (args.scheduler or args.workers is not None):
        parser.error("--scheduler and --workers need --catalogue")
    if args.workers is not None and (args.workers < 1 or args.scheduler):
        parser.error("--workers is the size of the local cluster: 1 or more, and no --scheduler")
    if args.catalogue and args.files:
        parser.error("with --catalogue, the videos are named in its file")
    if args.bd_rate:
        if args.files or args.catalogue or args.heights:
            parser.error("--bd-rate takes two results, and no videos")
        return args
    if not args.heights and (args.crf or args.encoder or args.encoder_option or args.pix_fmt):
        parser.error("the encoding options need --heights")
    if not args.catalogue and (not args.files or not (args.files[1:] or args.heights)):
        parser.error("give a source, and its encodes or --heights and --crf to make them")
    if not args.out:
        parser.error("--out DIR is required")
    if args.crf_option and not args.crf:
        parser.error("--crf-option needs --crf")
    if not 1 <= args.rung_step < math.inf:
        parser.error("--rung-step must be 1 or more")
    if own := [name for name, _ in args.filter_option if name in _OWN_FILTER_OPTIONS]:
        parser.error(f"--filter-option cannot set {own[0]}")
    return args


def request(args: argparse.Namespace, source: Path, encodes: Sequence[Path], out: Path) -> Request:
    """The command line's options, for one title."""
    grid = Grid(
        heights=args.heights,
        crfs=args.crf or (),
        encoder=args.encoder or Grid.encoder,
        options=dict(args.encoder_option),
        crf_option=args.crf_option,
        pixel_format=args.pix_fmt,
    )
    return Request(
        source=source,
        encodes=encodes,
        out=out,
        grid=grid if args.heights else None,
        ffmpeg=args.ffmpeg,
        backend=args.backend,
        metrics=args.metrics,
        scaler=args.scaler,
        convert=args.convert,
        filter_options=dict(args.filter_option),
        key=args.key,
        rung_step=args.rung_step,
        enough=args.enough,
    )
