"""Choosing the picture that stands for a set of them, by colour histogram."""

from io import BytesIO
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

# Each of red, green and blue is cut into this many levels.
LEVELS = 4
BINS = LEVELS**3
THUMBNAIL_SIDE = 240
MOST_PIXELS = 30_000_000
# Anything smaller is an icon or a formula.
SHORTEST_SIDE = 32
_FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP"]

type Histograms = NDArray[np.float32]


def small_copy(file: IO[bytes]) -> Image.Image | None:
    """Upright and on white, as a card shows it. None for what is no usable picture."""
    try:
        with Image.open(file, formats=_FORMATS) as image:
            if min(image.size) < SHORTEST_SIDE:
                return None
            image.draft("RGB", (THUMBNAIL_SIDE, THUMBNAIL_SIDE))
            if image.width * image.height > MOST_PIXELS:
                return None
            image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    # Pillow's decoders report a damaged file in any of these ways.
    except OSError, ValueError, SyntaxError, RuntimeError, Image.DecompressionBombError:
        return None
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def as_jpeg(image: Image.Image) -> bytes:
    image.save(file := BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def histogram(image: Image.Image) -> Histograms:
    """The share of the pixels in each bin."""
    levels = np.asarray(image).reshape(-1, 3) // (256 // LEVELS)
    counts = np.bincount(levels @ [LEVELS**2, LEVELS, 1], minlength=BINS)
    return np.asarray(counts / counts.sum(), np.float32)


def most_like(mean: Histograms, histograms: Histograms) -> int:
    """The row with the least Kullback-Leibler divergence from the mean of its set.

    A picture pays for each colour of the set that it lacks, so a blank one does not win.
    """
    return int(np.argmax(np.log(histograms + 1e-3) @ mean))
