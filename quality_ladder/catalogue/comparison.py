"""quality-ladder --bd-rate of two catalogues: each title and the mean, for each metric."""

import json
import statistics
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .. import bdrate, folder, keys, report
from ..console import LadderError, UsageError, printable, say
from ..keys import Key
from .outcome import FORMAT_VERSION, RESULT


@dataclass
class TitleRates:
    name: str
    rates: dict[str, bdrate.BdRate] = field(default_factory=dict)  # by key
    errors: list[str] = field(default_factory=list)  # why a rate is missing


@dataclass(frozen=True)
class Mean:
    percent: float
    titles: int


@dataclass
class Comparison:
    """The content of bd-rate.json."""

    version: int = field(default=FORMAT_VERSION, init=False)
    anchor: str
    test: str
    keys: dict[str, Key] = field(default_factory=dict)
    mean: dict[str, Mean] = field(default_factory=dict)
    titles: list[TitleRates] = field(default_factory=list)


@dataclass(frozen=True)
class _Listed:
    status: str
    result: Path


def is_catalogue(path: Path) -> bool:
    return path.name == RESULT or (path / RESULT).is_file()


def _titles(path: Path) -> dict[str, _Listed]:
    """By name."""
    if not is_catalogue(path):
        raise UsageError(f"{path} has no {RESULT}; --bd-rate takes two catalogues, or two ladders")
    file = path / RESULT if path.is_dir() else path
    try:
        listing = json.loads(file.read_bytes())
        if listing["version"] > FORMAT_VERSION:
            raise LadderError(f"{file}: its format version needs a newer release")
        return {
            str(title["name"]): _Listed(title["status"], file.parent / title["folder"])
            for title in listing["titles"]
        }
    except (ValueError, LookupError, TypeError):
        raise LadderError(f"{file}: not the result of a catalogue") from None


def _keys(result: Path) -> dict[str, Key]:
    """The main key of each metric, each VMAF model, and the key that it was ranked by."""
    try:
        ladder = json.loads((result / folder.RESULT).read_bytes())
        kinds = {name: Key(**kind) for name, kind in ladder["keys"].items()}
        main = keys.main_keys(kinds).values()
        names = [ladder["key"], *(n for n in kinds if n in main or kinds[n].metric == "vmaf")]
        return {name: kinds[name] for name in names if not kinds[name].lower_is_better}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise LadderError(f"{result} has no readable {folder.RESULT}") from None


def _compare_title(
    title: TitleRates, anchor: Path, test: Path, only: str | None, hull: bool
) -> dict[str, Key]:
    """Fills in the title, and returns the keys that it was compared by."""
    ours, theirs = _keys(anchor), _keys(test)
    shared = {name: kind for name, kind in ours.items() if name in theirs}
    if only:
        shared = {only: ours.get(only, Key(only, "", False))}
    if not shared:
        raise LadderError("its two results share no metric")
    failures: dict[str, list[str]] = {}
    for key in shared:
        try:
            rate = bdrate.compare(anchor, test, key, hull)
            title.rates[key] = bdrate.BdRate(rate.percent, rate.low, rate.high)
        except LadderError as error:
            failures.setdefault(str(error), []).append(key)
    title.errors = [f"{', '.join(names)}: {error}" for error, names in failures.items()]
    return shared


def compare(anchor: Path, test: Path, only: str | None, hull: bool) -> Comparison:
    """Titles are paired by name. A mean is over the titles that have a rate for its key."""
    sides = [(path, _titles(path)) for path in (anchor, test)]
    comparison = Comparison(str(anchor), str(test))
    for name in dict.fromkeys(name for _, titles in sides for name in titles):
        comparison.titles.append(title := TitleRates(name))
        try:
            for path, titles in sides:
                if name not in titles:
                    raise LadderError(f"it is not in {path}")
                if titles[name].status != "finished":
                    raise LadderError(f"it is listed as {titles[name].status} in {path}")
            first, second = (titles[name].result for _, titles in sides)
            comparison.keys |= _compare_title(title, first, second, only, hull)
        except LadderError as error:
            title.errors.append(str(error))
    for title in comparison.titles:
        if not title.errors and (lacking := [k for k in comparison.keys if k not in title.rates]):
            title.errors.append(f"{', '.join(lacking)}: not scored in both catalogues")
    for key in comparison.keys:
        if percents := [t.rates[key].percent for t in comparison.titles if key in t.rates]:
            comparison.mean[key] = Mean(statistics.fmean(percents), len(percents))
    return comparison


def _table(comparison: Comparison) -> str:
    def row(name: str, figures: Mapping[str, bdrate.BdRate | Mean]) -> list[str]:
        cells = (f"{figures[k].percent:+.2f}%" if k in figures else "-" for k in comparison.keys)
        return [printable(name), *cells, ""]

    rows = [["title", *map(printable, comparison.keys), ""]]
    rows += [row(title.name, title.rates) for title in comparison.titles]
    counts = [comparison.mean[k].titles if k in comparison.mean else 0 for k in comparison.keys]
    rows += [row("mean", comparison.mean), ["of titles", *map(str, counts), ""]]
    *titles, mean, count = report.laid_out(rows)
    meaning = f"Negative where {comparison.test} needs fewer bits than {comparison.anchor}"
    return "\n".join([*titles, "", mean, count, "", printable(meaning)])


def _csv(comparison: Comparison) -> bytes:
    rows: list[list[object]] = [["title", *comparison.keys, "errors"]]
    for title in comparison.titles:
        percents = (title.rates[k].percent if k in title.rates else None for k in comparison.keys)
        rows.append([title.name, *percents, "; ".join(title.errors)])
    return report.inert_csv(rows)


def _write(comparison: Comparison, out: Path) -> None:
    from .comparison_plot import draw  # loads Matplotlib

    files = {
        "bd-rate.json": json.dumps(asdict(comparison), indent=2).encode() + b"\n",
        "bd-rate.csv": _csv(comparison),
        "bd-rate.svg": draw(comparison),
    }
    with folder.scratch_in(out) as scratch:
        folder.publish(out, scratch, {}, files)


def main(args: Namespace) -> int:
    comparison = compare(args.bd_rate[0], args.bd_rate[1], args.key, args.hull)
    if comparison.mean:
        print(_table(comparison), flush=True)
    for title in comparison.titles:
        for error in title.errors:
            say(f"error: {title.name}: {error}")
    if not comparison.mean:
        raise LadderError("no title could be compared")
    if args.out:
        _write(comparison, args.out)
        print(f"Results: {printable(str(args.out))}")
    else:
        say("--out DIR writes this as JSON, as CSV and as a plot.")
    return 1 if any(title.errors for title in comparison.titles) else 0
