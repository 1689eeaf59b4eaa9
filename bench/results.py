"""What the benchmark is asked, and what it finds."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tests.harness import Backend


@dataclass(frozen=True)
class Peer:
    name: str
    backend: str
    program: Path


@dataclass(frozen=True)
class Plan:
    backend: Backend
    folder: Path  # for temporary files
    heights: Sequence[int]
    repeats: int
    clip: tuple[Path, Path] | None  # the distorted video and its reference
    encodes: Sequence[tuple[Path, Path]]
    ladder: Sequence[Path]
    megapixels: float
    peers: Sequence[Peer]


@dataclass(frozen=True)
class Row:
    """One figure: the median of its samples, and their range."""

    case: str
    unit: str
    median: float
    min: float
    max: float
    notes: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, case: str, unit: str, samples: Sequence[float], **notes: float) -> "Row":
        return cls(case, unit, statistics.median(samples), min(samples), max(samples), notes)

    def __str__(self) -> str:
        notes = " ".join(f"{key}={value:.4g}" for key, value in self.notes.items())
        spread = f"({self.min:.4g} to {self.max:.4g})"
        return f"{self.case:48} {self.median:9.4g} {self.unit:8} {spread:22} {notes}".rstrip()
