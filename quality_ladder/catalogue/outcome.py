"""What a catalogue keeps of each title: the entries of catalogue.json."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

from ..keys import Key
from ..result import stream_id

RESULT = "catalogue.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Rung:
    name: str
    width: int
    height: int
    bitrate: int
    crf: float | None
    score: float  # the mean of the ladder's key
    p1: float


@dataclass(frozen=True)
class Summary:
    """Of a ladder. It is small, as the driver holds one for each title."""

    width: int
    height: int
    renditions: int
    warnings: int
    key: str
    kind: Key
    rungs: list[Rung]  # cheapest first


@dataclass
class Outcome:
    status: str = "pending"  # or "finished", or "failed"
    errors: list[str] = field(default_factory=list)
    ladder: Summary | None = None  # a failed title has one if some renditions were scored
    kept: bool = False  # an earlier run finished it


@dataclass
class Entry:
    name: str
    source: str
    outcome: Outcome = field(default_factory=Outcome)

    @property
    def folder(self) -> str:
        """Relative to catalogue.json. It depends on no other title."""
        slug = re.sub(r"[^A-Za-z0-9_.-]+", "_", self.name).strip("._-")[:80]
        if slug != self.name:
            digest = hashlib.sha256(self.name.encode(errors="surrogateescape")).hexdigest()
            slug = f"{slug}-{digest[:8]}".lstrip("-")
        return f"titles/{slug}"


def summarise(ladder: Any) -> Summary:
    """From the content of ladder.json."""
    key, source, renditions = ladder["key"], ladder["source"], ladder["renditions"]
    by_id = {stream_id(r["path"], r["stream"]): r for r in renditions}
    rungs = [
        Rung(
            name=r["name"],
            width=r["width"],
            height=r["height"],
            bitrate=r["bitrate"],
            crf=r["stated_crf"] if r["crf"] is None else r["crf"],
            score=r["scores"][key],
            p1=r["percentiles"][key]["p1"],
        )
        for r in (by_id[rung] for rung in ladder["rungs"])
    ]
    return Summary(
        width=source["width"],
        height=source["height"],
        renditions=len(renditions),
        warnings=sum(len(file["warnings"]) for file in (source, *renditions)),
        key=key,
        kind=Key(**ladder["keys"][key]),
        rungs=rungs,
    )
