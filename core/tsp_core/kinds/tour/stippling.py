"""Turns a picture into cities, which lie the denser the darker it is (Secord, 2002)."""

import io

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.generators import SIDE
from tsp_core.tables.files import FilePath, read_bytes

MOST_STIPPLES = 200_000
_PIXELS = 1024  # along the longer side
_RELAXATIONS = 5


def stipple(picture: FilePath, count: int) -> Array:
    """Return `count` points that draw a picture file, with y upwards and a longer side of 1,000."""
    from scipy.spatial import KDTree

    if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_STIPPLES:
        raise InputError(f"A picture takes 1 to {MOST_STIPPLES:,} cities, not {count}.")
    darkness, rng = _darkness(read_bytes(picture))[::-1], np.random.default_rng(0)
    each = int(np.clip(300_000 // count, 5, 60))
    samples = _samples(darkness, count * each, rng)
    points = samples[each // 2 :: each].copy()
    for _ in range(_RELAXATIONS):  # Lloyd's method moves each point to the middle of its samples
        owners = KDTree(points).query(samples, workers=-1)[1]
        counts = np.bincount(owners, minlength=count)
        sums = np.column_stack([np.bincount(owners, axis, count) for axis in samples.T])
        points[counts > 0] = sums[counts > 0] / counts[counts > 0, np.newaxis]
    return (points * SIDE / max(darkness.shape)).round(3)


def _darkness(data: bytes) -> Array:
    from PIL import Image, ImageOps

    try:
        # PostScript is left out, because reading it runs a program.
        formats = "PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM"
        image: Image.Image = Image.open(io.BytesIO(data), formats=formats)
        image.draft("RGB", (_PIXELS, _PIXELS))
        image = ImageOps.exif_transpose(image)
        if image.has_transparency_data:
            image = Image.alpha_composite(
                Image.new("RGBA", image.size, "white"), image.convert("RGBA")
            )
        image = image.convert("F") if image.mode[0] in "IF" else image.convert("L").convert("F")
        image.thumbnail((_PIXELS, _PIXELS), Image.Resampling.BOX)
    except Image.DecompressionBombError as error:
        raise InputError(
            f"The picture has over {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels."
        ) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError("This is no picture that can be read. Use PNG or JPEG.") from error
    light = np.nan_to_num(np.asarray(image, float))
    if not np.ptp(light):
        raise InputError("The picture is all of one shade, so there is nothing to draw.")
    # A line through n points is as long as √n, so the density must be the square of the darkness.
    return ((light.max() - light) / np.ptp(light) - 0.06).clip(0) ** 2


def _samples(darkness: Array, count: int, rng: np.random.Generator) -> Array:
    """Take equal steps of darkness along a Z-order curve, which spreads samples evenly."""
    rows, columns = np.nonzero(darkness)
    spread = np.array([int(f"{index:b}", 4) for index in range(_PIXELS)])
    order = np.argsort(2 * spread[rows] + spread[columns])
    totals = darkness[rows[order], columns[order]].cumsum()
    chosen = order[np.searchsorted(totals, (np.arange(count) + 0.5) / count * totals[-1])]
    return np.column_stack([columns[chosen], rows[chosen]]) + rng.random((count, 2))
