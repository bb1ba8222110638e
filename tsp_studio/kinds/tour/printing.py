"""Prints drivers' sheets, on paper or as a PDF."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QByteArray, QLocale, QMarginsF, QPointF, QRectF, QSizeF, QUrl
from PySide6.QtGui import (
    QFont,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer

from tsp_core.kinds.tour.formats.sheet import Sheet, render

_PAGE_WIDTH = 690  # in the document's own pixels, which are scaled to the paper
_MAP_SCALE = 3


def _map_image(svg: str) -> QImage:
    drawing = QSvgRenderer(QByteArray(svg.encode()))
    image = QImage(drawing.defaultSize() * _MAP_SCALE, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        drawing.render(painter)
    return image


def print_sheets(sheets: Sequence[Sheet], device: QPagedPaintDevice) -> None:
    """Each sheet begins a page. This may run on any thread."""
    room = device.pageLayout().paintRect()
    page = QSizeF(_PAGE_WIDTH, _PAGE_WIDTH * room.height() / room.width())
    document, font, sizes = QTextDocument(), QFont(), []
    font.setPixelSize(13)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    for index, sheet in enumerate(sheets):
        image = _map_image(sheet.svg)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"map:{index}"), image)
        shrink = min(page.width() / image.width(), 0.62 * page.height() / image.height())
        sizes.append((int(image.width() * shrink) - 2, int(image.height() * shrink)))
    document.setHtml(render("print.html", sheets=sheets, sizes=sizes))
    document.setPageSize(page)
    with QPainter(device) as painter:
        painter.scale(*[device.width() / page.width()] * 2)
        for number in range(document.pageCount()):
            if number:
                device.newPage()
                painter.translate(0, -page.height())
            document.drawContents(painter, QRectF(QPointF(0, number * page.height()), page))


def pdf_of(sheets: Sequence[Sheet]) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(sheets[0].title)
    is_letter = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)
    set_margins(writer)
    print_sheets(sheets, writer)
    return bytes(buffer.data().data())


def set_margins(device: QPagedPaintDevice) -> None:
    device.setPageMargins(QMarginsF(14, 14, 14, 14), QPageLayout.Unit.Millimeter)
