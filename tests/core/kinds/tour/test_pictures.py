"""Cities from a picture, and line drawings on paper."""

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree
from svgelements import SVG, Path

import tsp_core


def picture():
    """Black in the top left quarter, and mid-grey in the bottom right one."""
    pixels = np.full((200, 400), 255, np.uint8)
    pixels[:100, :200], pixels[100:, 200:] = 0, 128
    return Image.fromarray(pixels)


@pytest.mark.parametrize("form", ["plain", "transparent", "turned by a camera", "16 bits"])
def test_points_follow_the_darkness_the_right_way_up(form, tmp_path):
    image, exif = picture(), Image.Exif()
    if form == "transparent":
        image = Image.merge(
            "LA", [Image.new("L", image.size), image.point(lambda grey: 255 - grey)]
        )
    elif form == "turned by a camera":
        image, exif[0x0112] = image.rotate(90, expand=True), 6
    elif form == "16 bits":
        image = Image.fromarray(np.asarray(image).astype(np.uint16) * 257)
    image.save(tmp_path / "p.png", exif=exif)
    points = tsp_core.stipple(tmp_path / "p.png", 1000)
    is_left, is_high = points[:, 0] < 500, points[:, 1] > 250
    assert (
        len(points) == 1000 and (is_left == is_high).mean() > 0.995 and 0.75 < is_left.mean() < 0.87
    )
    gaps = KDTree(points[is_left]).query(points[is_left], 2)[0][:, 1]
    assert gaps.std() < 0.2 * gaps.mean()  # random points would have 0.52


def test_what_is_no_picture_is_refused(write, tmp_path):
    Image.new("L", (9, 9), 200).save(tmp_path / "blank.png")
    for path, message in ((write("x,y"), "no picture"), (tmp_path / "blank.png", "one shade")):
        with pytest.raises(tsp_core.InputError, match=message):
            tsp_core.stipple(path, 10)


@pytest.mark.parametrize(
    ("options", "sheet", "corners"),
    [
        ({"page": "true"}, (60, 40), [(10, 30), (50, 30), (10, 10)]),
        ({"page": "true", "flip_y": True}, (60, 40), [(10, 10), (50, 10), (10, 30)]),
        ({"page": "a4"}, (297, 210), [(10, 174.25), (287, 174.25), (10, 35.75)]),
    ],
)
def test_a_drawing_keeps_its_scale_or_fits_a_page(options, sheet, corners, tmp_path):
    tsp_core.solve([(5, 7), (45, 7), (5, 27)]).save(tmp_path / "a.svg", **options)
    drawing = SVG.parse(tmp_path / "a.svg", ppi=25.4)
    (path,) = (each for each in drawing.elements() if isinstance(each, Path))
    assert (drawing.width, drawing.height) == pytest.approx(sheet, abs=0.01)
    assert np.allclose([tuple(step.end) for step in path][:3], corners, atol=0.01)
