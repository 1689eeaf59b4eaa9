"""What the user asks for one title. Plain data, so that it can be sent to another machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Grid:
    """The encodes to make: each CRF at each height."""

    heights: Sequence[int]
    crfs: Sequence[float] = ()  # none: one encode a height, at the encoder's settings
    encoder: str = "libx264"
    options: Mapping[str, str] = field(default_factory=dict)
    crf_option: str | None = None
    pixel_format: str | None = None
    ffmpeg: Path | None = None  # none: ours if it has the encoder, else the first on PATH that has
    up_to_source: bool = False  # heights above the source's are left out, rather than refused


@dataclass(frozen=True)
class Request:
    source: Path
    encodes: Sequence[Path]
    out: Path
    grid: Grid | None = None
    # By file: quality-score's options for it, such as [("size", "1920x1080")].
    file_options: Mapping[Path, Sequence[tuple[str, str]]] = field(default_factory=dict)
    ffmpeg: Path | None = None
    backend: str = "auto"
    metrics: Sequence[str] = ()  # none: the default ones
    model: str | None = None
    scaler: str | None = None
    convert: bool = False
    filter_options: Mapping[str, str] = field(default_factory=dict)
    jobs: int | None = None  # parts decoded at once
    key: str | None = None  # none: that of the first metric
    rung_step: float = 1.5
    enough: float | None = None
