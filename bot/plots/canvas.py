"""Drawing in pixels, straight onto matplotlib's renderer.

A Figure with Axes spends most of its time building ticks and layout that these plots do not use.
"""

import io
import math
import warnings
import zlib
from functools import lru_cache

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform
from numpy.typing import ArrayLike
from PIL import Image

from bot.plots import style
from solver.arrays import Array

Box = tuple[float, float, float, float]  # Left, bottom, right, top, from the bottom left corner.

_DASHES = {"-": None, "--": (4.0, 2.5), ":": (1.2, 2.0), "-.": (5.0, 2.0, 1.2, 2.0)}
_PAD = 4
_CHARACTER_MIDDLE = 0.36  # Of the font size, above the baseline.


@lru_cache(maxsize=512)
def measure(text: str, size: float, is_tex: bool = False) -> tuple[float, float, float]:
    """Width, height and depth below the baseline."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # A glyph that no font has.
        font = style.font(size, text.isascii())
        return RendererAgg(1, 1, style.DPI).get_text_width_height_descent(text, font, is_tex)


@lru_cache(maxsize=128)
def _lettering(text: str, size: float, colour: str, is_tex: bool) -> Array:
    """Text as pixels, bottom row first. It is the slowest thing to draw, and tick labels recur."""
    width, height, depth = map(math.ceil, measure(text, size, is_tex))
    renderer = RendererAgg(width + 2 * _PAD, height + 2 * _PAD, style.DPI)
    pen = renderer.new_gc()
    pen.set_foreground(colour)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        renderer.draw_text(
            pen, _PAD, height + _PAD - depth, text, style.font(size, text.isascii()), 0, is_tex
        )
    return np.array(renderer.buffer_rgba())[::-1].copy()


class Canvas:
    def __init__(self, height: int) -> None:
        self.height = height
        self.renderer = RendererAgg(style.WIDTH, height, style.DPI)
        self.clip: Box | None = None
        self.fill([0, style.WIDTH, style.WIDTH, 0], [0, 0, height, height], style.BACKGROUND)

    def _pen(self, colour: str, width: float = 0, alpha: float = 1) -> GraphicsContextBase:
        pen = self.renderer.new_gc()
        pen.set_foreground(colour)
        pen.set_linewidth(width)
        pen.set_alpha(alpha)
        if self.clip:
            pen.set_clip_rectangle(Bbox.from_extents(*self.clip))
        return pen

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, width: float, dashes: str = "-") -> None:
        pen = self._pen(colour, width)
        pen.set_dashes(0, _DASHES[dashes])
        self.renderer.draw_path(pen, Path(np.column_stack([x, y])), IdentityTransform())

    def fill(self, x: ArrayLike, y: ArrayLike, colour: str, alpha: float = 1) -> None:
        path = Path(np.column_stack([x, y]))
        self.renderer.draw_path(
            self._pen(colour, 0, alpha), path, IdentityTransform(), to_rgba(colour, alpha)
        )

    def markers(
        self, x: ArrayLike, y: ArrayLike, colour: str, marker: str, size: float, alpha: float = 1
    ) -> None:
        shape = MarkerStyle(marker)
        transform = shape.get_transform() + Affine2D().scale(size * style.DPI / 72)
        pen, path = self._pen(colour, 0, alpha), Path(np.column_stack([x, y]))
        self.renderer.draw_markers(
            pen, shape.get_path(), transform, path, IdentityTransform(), to_rgba(colour, alpha)
        )

    def shortened(self, text: str, size: float, room: float) -> tuple[str, float]:
        """The text, cut to fit, and its width."""
        text = " ".join(text[:200].split())
        while (width := measure(text, size)[0]) > room and len(text) > 2:
            text = text[: min(len(text) - 2, int(len(text) * room / width))] + "…"
        return text, width

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str = style.TEXT,
        anchor: float = 0,
        room: float = style.WIDTH,
    ) -> float:
        """Centred on y, with x at this share of its width. Users' text is never read as TeX."""
        text, width = self.shortened(text, size, room)
        left = min(max(x - anchor * width, 2), style.WIDTH - width - 2)
        self.write(left, y - _CHARACTER_MIDDLE * size * style.DPI / 72, text, size, colour, False)
        return width

    def write(self, x: float, baseline: float, text: str, size: float, colour: str, is_tex: bool) -> None:
        if text:
            bottom = baseline - math.ceil(measure(text, size, is_tex)[2]) - _PAD
            self.renderer.draw_image(
                self._pen(colour), round(x) - _PAD, round(bottom), _lettering(text, size, colour, is_tex)
            )

    def png(self) -> bytes:
        image = Image.frombuffer("RGBA", (style.WIDTH, self.height), self.renderer.buffer_rgba())
        image.convert("RGB").save(buffer := io.BytesIO(), "png", compress_level=1, compress_type=zlib.Z_RLE)
        return buffer.getvalue()
