"""Prints drivers' sheets, on paper or as a PDF."""

import itertools
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QByteArray, QLocale, QMarginsF, QRectF, QSizeF, QUrl
from PySide6.QtGui import (
    QFont,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
    QTextTable,
)
from PySide6.QtSvg import QSvgRenderer

from tsp_core.kinds.tour.formats.sheet import Sheet, render

_PAGE_WIDTH = 690  # in the document's own pixels, which are scaled to the paper
_MAP_SCALE = 3
_PADDING = 5  # of a cell, with its border


def _map_image(svg: str) -> QImage:
    drawing = QSvgRenderer(QByteArray(svg.encode()))
    image = QImage(drawing.defaultSize() * _MAP_SCALE, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        drawing.render(painter)
    return image


def _document(sheet: Sheet, page: QSizeF) -> QTextDocument:
    document, font, image = QTextDocument(), QFont(), _map_image(sheet.svg)
    font.setPixelSize(13)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("map:"), image)
    shrink = min(page.width() / image.width(), 0.62 * page.height() / image.height())
    size = int(image.width() * shrink) - 2, int(image.height() * shrink)
    document.setHtml(render("print.html", sheet=sheet, size=size))
    document.setTextWidth(page.width())
    return document


def _page_breaks(document: QTextDocument, height: float) -> list[float]:
    """Break pages between the rows of tables. Left to itself, Qt breaks them inside a row."""
    layout, allowed, breaks = document.documentLayout(), [document.size().height()], [0.0]
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            cells = (table.cellAt(row, 0).firstCursorPosition() for row in range(1, table.rows()))
            allowed += [layout.blockBoundingRect(each.block()).top() - _PADDING for each in cells]
            allowed.append(layout.frameBoundingRect(table).bottom())
    while breaks[-1] < allowed[0] - 4 * _PADDING:
        fitting = (each for each in allowed if breaks[-1] < each <= breaks[-1] + height)
        breaks.append(max(fitting, default=breaks[-1] + height))
    return breaks


def print_sheets(sheets: Sequence[Sheet], device: QPagedPaintDevice) -> None:
    """Each sheet begins a page. This may run on any thread."""
    room = device.pageLayout().paintRect()
    page = QSizeF(_PAGE_WIDTH, _PAGE_WIDTH * room.height() / room.width())
    with QPainter(device) as painter:
        for index, sheet in enumerate(sheets):
            document = _document(sheet, page)
            for top, bottom in itertools.pairwise(_page_breaks(document, page.height())):
                if index or top:
                    device.newPage()
                painter.resetTransform()
                painter.scale(*[device.width() / page.width()] * 2)
                painter.translate(0, -top)
                document.drawContents(painter, QRectF(0, top, page.width(), bottom - top))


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
