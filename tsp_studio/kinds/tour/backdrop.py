"""Keeps a picture of the world, or of the streets, behind stops on the globe."""

import pyqtgraph as pg
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QColor, QImage, QPainter

from tsp_core.kinds.tour.globe import Projection
from tsp_core.roads.scenery import Scenery
from tsp_studio.kinds.tour.street_drawing import draw_streets
from tsp_studio.kinds.tour.world import draw_world
from tsp_studio.shell.plots.plot import Layer, Pixels
from tsp_studio.shell.theme import theme

_STREET_MARGIN = 200  # pixels around the view, so that panning uncovers streets


class Backdrop(QObject):
    """Drawing a map takes several frames' time, so a moving view stretches the last picture."""

    def __init__(self, view: pg.ViewBox, parent: QObject) -> None:
        super().__init__(parent)
        self._projection: Projection | None = None
        self.scenery: Scenery | None = None
        self._picture: tuple[QImage, Pixels] | None = None
        self._layer = Layer(view, self._draw, z=-10)
        self._rest = QTimer(self, singleShot=True, interval=90)
        self._rest.timeout.connect(self._forget_picture)
        view.sigTransformChanged.connect(self._wait_for_rest)
        theme.changed.connect(self._forget_picture)

    def show_map(self, projection: Projection | None, scenery: Scenery | None) -> None:
        if (projection, scenery) != (self._projection, self.scenery):
            self._projection, self.scenery = projection, scenery
            self._forget_picture()

    def _wait_for_rest(self) -> None:
        if self._projection is not None:
            self._rest.start()

    def _forget_picture(self) -> None:
        self._picture = None
        self._layer.update()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        if self._projection is None:
            return
        ratio = painter.device().devicePixelRatioF()
        if self._picture is None or self._picture[0].devicePixelRatio() < ratio:
            self._picture = self._render(pixels, ratio, self._projection)
        image, then = self._picture
        painter.fillRect(
            pixels.rect, QColor(theme.colors.land if self.scenery else theme.colors.sea)
        )
        painter.setTransform(then.transform.inverted()[0] * pixels.transform, combine=True)
        painter.drawImage(0, 0, image)

    def _render(self, view: Pixels, ratio: float, projection: Projection) -> tuple[QImage, Pixels]:
        pixels = view.padded(_STREET_MARGIN if self.scenery else 0)
        image = QImage((pixels.rect.size() * ratio).toSize(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(QColor(theme.colors.land))
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.scenery is None:
                draw_world(painter, pixels, projection)
            else:
                draw_streets(painter, pixels, projection, self.scenery)
        return image, pixels
