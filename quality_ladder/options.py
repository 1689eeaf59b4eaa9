"""The command line."""

import argparse
import itertools
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from .request import Grid, Request

_USAGE = """%(prog)s SOURCE ENCODE... --out DIR [options]
       %(prog)s SOURCE --heights H,... --crf N,... [--encoder NAME] --out DIR [options]
       %(prog)s --catalogue TITLES.csv --out DIR [--scheduler ADDRESS] [options]
       %(prog)s --bd-rate ANCHOR TEST [--key KEY] [--hull] [--out DIR]"""
_OWN_FILTER_OPTIONS = ("log_path", "log_fmt", "metrics", "scaler")
# quality-score's options for the file that they follow: the value's name, its form, and the help.
_FILE_OPTIONS = {
    "stream": ("N", r"\d+", "FFmpeg's index of the stream, such as one variant of a package"),
    "format": ("NAME", r"\w+", "the demuxer, such as rawvideo"),
    "size": ("WxH", r"\w+", "of raw video; --pix-fmt next to it gives that file's layout"),
    "rate": ("FPS", r"[\w./]+", "of raw video, or of images such as img%%04d.png"),
    "rotate": ("DEGREES", r"-?\d+", "clockwise, in place of the file's own rotation"),
}
_ENCODE_OPTIONS = {
    "offset": ("N", r"-?\d+", "the source's frames before the encode's first"),
    "filter": ("CHAIN", r".+", "filters for the encode, in place of those chosen for it"),
    "source-filter": ("CHAIN", r".+", "the same for its source, such as crop=1920:800"),
    "encode-option": ("NAME=VALUE", r"(sync|ignore_tags)=\w+", "sync or ignore_tags for it alone"),
}
_MARK = "\0"  # before a file's option while it passes for a file; no argument can hold it


def _heights(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d*p?(, *[1-9]\d*p?)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 1080,720,480")
    return [int(height.rstrip("p")) for height in text.split(",")]


def _crfs(text: str) -> list[float]:
    if not re.fullmatch(r"\d+(\.\d+)?(, *\d+(\.\d+)?)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 22,26,30")
    return [float(crf) for crf in text.split(",")]


def _metrics(text: str) -> list[str]:
    """A leading plus adds to the default ones, and gives an empty first name."""
    return re.split("[,+]", text)


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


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
    add("files", nargs="*", metavar="SOURCE ENCODE", help="the source, then its encodes")
    add("--out", type=Path, metavar="DIR", help="the folder for results and encodes")
    add(
        "--ffmpeg", type=Path, metavar="PATH", help="the ffmpeg beside quality-score, or its folder"
    )

    add = parser.add_argument_group("scoring").add_argument
    add(
        "--backend",
        choices=["auto", "cuda", "vulkan", "cpu"],
        default="auto",
        help="default: the best that works",
    )
    add(
        "--metrics",
        type=_metrics,
        metavar="M,...",
        default=[],
        help="default: vmaf,psnr_hvs,vif,ms_ssim; also ssim, psnr, cambi and all; +psnr adds one",
    )
    add("--model", metavar="LIST", help="the VMAF models (default: version=vmaf_v0.6.1)")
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

    add("--jobs", type=_count, metavar="N", help="the number of parts decoded at once")

    add = parser.add_argument_group("for the file that they follow").add_argument
    for name, (value, _, text) in (_FILE_OPTIONS | _ENCODE_OPTIONS).items():
        add(f"--{name}", metavar=value, help=text)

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
        "--encode-with",
        type=Path,
        metavar="FFMPEG",
        help="default: ours if it has the encoder, else the first on PATH that has",
    )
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
    """Makes files, and the options that belong to them, positional, so that they keep their order.

    A word with a leading dash is a file if it follows -- or is not shaped like our options.
    """
    words, literal, rest = [], False, iter(argv)
    for word in rest:
        name, equals, value = word.removeprefix("--").partition("=")
        if word == "--" and not literal:
            literal = True
        elif word.startswith("-") and (literal or not _is_option(word)):
            words.append(f"./{word}")
        elif word.startswith("--") and name in ("pix-fmt", *_FILE_OPTIONS, *_ENCODE_OPTIONS):
            words.append(f"{_MARK}{name}={value if equals else next(rest, '')}")
        else:
            words.append(word)
    # Only beside --size is --pix-fmt a file's. Elsewhere it is the encoder's.
    result = []
    for marked, group in itertools.groupby(words, lambda word: word.startswith(_MARK)):
        run = list(group)
        if marked and not any(word.startswith(f"{_MARK}size=") for word in run):
            run = [word.replace(f"{_MARK}pix-fmt=", "--pix-fmt=") for word in run]
        result += run
    return result


def _sort_files(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    """Moves the files' options from args.files to args.file_options."""
    words, args.files, args.file_options = args.files, [], {}
    for word in words:
        if not word.startswith(_MARK):
            args.files.append(Path(word))
            continue
        name, _, value = word[1:].partition("=")
        if not args.files or (name in _ENCODE_OPTIONS and len(args.files) == 1):
            parser.error(f"--{name} goes after the {'encode' if args.files else 'file'} it is for")
        _, form, text = (_FILE_OPTIONS | _ENCODE_OPTIONS).get(name, ("", r"\w+", "a layout"))
        if not re.fullmatch(form, value, re.ASCII):
            parser.error(f"--{name} cannot be '{value}': {text.replace('%%', '%')}")
        args.file_options.setdefault(args.files[-1], []).append((name, value))
    if twice := [path for path in args.file_options if args.files.count(path) > 1]:
        parser.error(f"{twice[0]} has options of its own, so it can be given only once")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Exits with status 2 on a mistake."""
    parser = _parser()
    args = parser.parse_intermixed_args(_shield_files(argv))
    _sort_files(parser, args)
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
    encoding = args.crf, args.encoder, args.encode_with, args.encoder_option, args.pix_fmt
    if not args.heights and any(encoding):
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
        ffmpeg=args.encode_with,
    )
    filter_options = dict(args.filter_option)
    model = filter_options.pop("model", None)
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
        filter_options=filter_options,
        file_options=args.file_options,
        model=args.model or model,
        jobs=args.jobs,
        key=args.key,
        rung_step=args.rung_step,
        enough=args.enough,
    )
