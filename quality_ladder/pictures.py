"""Decoded pictures, kept as YUV: converting only what is shown is many times quicker."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from .media import Video

# The weights of red and blue in luma, by the matrix's tag.
_WEIGHTS = {
    "bt709": (0.2126, 0.0722),
    "bt470bg": (0.299, 0.114),
    "smpte170m": (0.299, 0.114),
    "smpte240m": (0.212, 0.087),
    "bt2020nc": (0.2627, 0.0593),
}
_FRAME_MARK = b"FRAME\n"

Box = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True)
class Space:
    """What the samples of a source and an encode are brought to."""

    matrix: str
    full_range: bool

    @classmethod
    def common(cls, source: Video, encode: Video, height: int) -> "Space":
        """An RGB source is converted as it was for the encode; ffmpeg's default is BT.601."""
        guess = "bt709" if height > 576 and not source.rgb else "smpte170m"
        matrix = next((tag for tag in (source.matrix, encode.matrix) if tag in _WEIGHTS), guess)
        return cls(matrix, bool((encode if source.rgb else source).full_range))

    def filters(self, video: Video) -> str:
        """An untagged video has the other's matrix, as it is scored sample for sample."""
        scale = (
            f"scale=out_color_matrix={self.matrix}:out_range={'pc' if self.full_range else 'tv'}"
        )
        if video.matrix not in _WEIGHTS:
            scale += f":in_color_matrix={self.matrix}"
        return f"{scale},format={'yuv420p' if video.subsampling == '420' else 'yuv444p'}"

    def to_rgb(self) -> tuple[float, ...]:
        """For each of red, green and blue: the weights of Y, U and V, and an offset."""
        red, blue = _WEIGHTS[self.matrix]
        black, luma, chroma = (0, 1, 1) if self.full_range else (16, 255 / 219, 255 / 224)
        u, v, green = 2 * (1 - blue) * chroma, 2 * (1 - red) * chroma, 1 - red - blue
        rows = (0, v), (-u * blue / green, -v * red / green), (u, 0)
        return tuple(n for u, v in rows for n in (luma, u, v, -black * luma - 128 * (u + v)))


@dataclass(frozen=True)
class Picture:
    planes: list[Image.Image]
    space: Space

    @property
    def luma(self) -> Image.Image:
        return self.planes[0]

    def with_luma(self, luma: Image.Image) -> "Picture":
        """The planes may have any size: each covers the whole picture."""
        return Picture([luma, *self.planes[1:]], self.space)

    def rgb(self, box: Box, size: tuple[int, int]) -> Image.Image:
        """A part, in the luma's pixels, brought to a size."""
        planes = [part(plane, box, self.luma.size, size) for plane in self.planes]
        return Image.merge("RGB", planes).convert("RGB", self.space.to_rgb())


def part(
    plane: Image.Image, box: Box, whole: tuple[int, int], size: tuple[int, int]
) -> Image.Image:
    """`box` is a part of a picture whose size is `whole`."""
    left, right = (side * plane.width / whole[0] for side in box[::2])
    top, bottom = (side * plane.height / whole[1] for side in box[1::2])
    return plane.resize(size, Image.Resampling.BILINEAR, (left, top, right, bottom), reducing_gap=1)


class Y4m:
    """A file of 8-bit pictures in 4:2:0 or 4:4:4, as ffmpeg writes it."""

    def __init__(self, path: Path, space: Space) -> None:
        self._path, self._space = path, space
        with path.open("rb") as file:
            header = file.readline()
        fields = {word[0]: word[1:] for word in header.decode().split()}
        luma = int(fields["W"]), int(fields["H"])
        chroma = luma if fields["C"] == "444" else ((luma[0] + 1) // 2, (luma[1] + 1) // 2)
        self._sizes = luma, chroma, chroma
        self._start = len(header)
        self._step = len(_FRAME_MARK) + sum(width * height for width, height in self._sizes)

    def __len__(self) -> int:
        return (self._path.stat().st_size - self._start) // self._step

    def read(self, index: int) -> Picture:
        with self._path.open("rb") as file:
            file.seek(self._start + index * self._step + len(_FRAME_MARK))
            planes = [Image.frombuffer("L", (w, h), file.read(w * h)) for w, h in self._sizes]
        return Picture(planes, self._space)
