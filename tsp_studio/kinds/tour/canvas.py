"""Adds to the picture of a route the mouse gestures that edit its stops."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QRubberBand, QToolTip

from tsp_core.jit.decorators import Array
from tsp_studio.kinds.tour.picture import NO_STOPS, RoutePicture
from tsp_studio.kinds.tour.stop_list import describe_stop
from tsp_studio.shell.plots.plot import Pixels
from tsp_studio.shell.widgets import label, screen_only, tooltip

_REACH = 10  # pixels
_HINT_MS = 4000
_EXTENDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class RouteCanvas(RoutePicture):
    """Click to add, drag a stop to move it, drag elsewhere to pan, Shift-drag to select."""

    add_requested = Signal(object)  # coordinates
    move_requested = Signal(object, object)  # stops and their coordinates
    selected = Signal(object)
    selection_shown = Signal(object)
    menu_requested = Signal(int, QPoint)  # a stop, or -1

    def __init__(self) -> None:
        super().__init__()
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self._pressed_at: QPointF | None = None
        self._last_at = QPointF()
        self._grabbed: int | None = None
        self._gesture = ""
        self._is_extending = self._is_double = False
        self.hint = screen_only(label("Double-click to add a stop.", "hint"))
        self.hint.setParent(self)
        self.hint.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hint.hide()
        self._hint_timer = QTimer(self, singleShot=True, interval=_HINT_MS)
        self._hint_timer.timeout.connect(self.hint.hide)

    def show_selection(self, stops: Array) -> None:
        super().show_selection(stops)
        self.selection_shown.emit(stops)

    def pixel_of(self, stop: int) -> QPoint:
        return QPointF(*Pixels(self.view).of(self.points[stop])).toPoint()

    def stop_at(self, at: QPoint | QPointF) -> int | None:
        if len(self.points) == 0:
            return None
        pixels = Pixels(self.view).of(self.points)
        gaps = (pixels[:, 0] - at.x()) ** 2 + (pixels[:, 1] - at.y()) ** 2
        return int(gaps.argmin()) if gaps.min() <= _REACH**2 else None

    def _point_at(self, at: QPointF) -> Array:
        return Pixels(self.view).points_at(np.array([at.x(), at.y()]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        if event.button() != Qt.MouseButton.RightButton and self._pressed_at is None:
            self._pressed_at = self._last_at = event.position()
            self._is_double = event.type() == QEvent.Type.MouseButtonDblClick
            self._is_extending = bool(event.modifiers() & _EXTENDING)
            self._grabbed = self.stop_at(event.position())
            self._gesture = "" if event.button() == Qt.MouseButton.LeftButton else "pan"

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._pressed_at is None:
            is_over_stop = len(self.points) < 20_000 and self.stop_at(at) is not None
            self.setCursor(
                Qt.CursorShape.OpenHandCursor if is_over_stop else Qt.CursorShape.CrossCursor
            )
            return
        if not self._gesture:
            if (at - self._pressed_at).manhattanLength() < QApplication.startDragDistance() / 2:
                return
            self._begin_drag()
        shift = self._point_at(at) - self._point_at(self._last_at)
        self._last_at = at
        if self._gesture == "pan":
            self.view.translateBy(tuple(-shift))
        elif self._gesture == "box":
            self._band.setGeometry(QRect(self._pressed_at.toPoint(), at.toPoint()).normalized())
            self._band.show()
        else:
            self.points[self.selection] += shift
            self.redraw_routes()
            self.show_selection(self.selection)

    def _begin_drag(self) -> None:
        if self._is_extending:
            self._gesture = "box"
        elif self._grabbed is None or self.problem.has_given_costs:
            self._gesture = "pan"
        else:
            self._gesture = "move"
            if self._grabbed not in self.selection:
                self.selected.emit(np.array([self._grabbed]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or event.button() == Qt.MouseButton.RightButton:
            return
        self._pressed_at = None
        if self._gesture == "box":
            self._band.hide()
            box, (x, y) = self._band.geometry(), Pixels(self.view).of(self.points).T
            inside = (box.left() <= x) & (x <= box.right()) & (box.top() <= y) & (y <= box.bottom())
            self.selected.emit(np.union1d(self.selection, np.flatnonzero(inside)))
        elif self._gesture == "move" and len(self.selection):
            self.move_requested.emit(self.selection, self.unflatten(self.points[self.selection]))
        elif not self._gesture:
            self._click(event.position())

    def _click(self, at: QPointF) -> None:
        stop = self.stop_at(at)
        if stop is not None:
            self.selected.emit(
                np.setxor1d(self.selection if self._is_extending else NO_STOPS, [stop])
            )
        elif len(self.selection) > 1 or self.problem.has_given_costs:
            self.selected.emit(NO_STOPS)
        elif not self._is_extending:
            self._add_at(at)

    def _add_at(self, at: QPointF) -> None:
        """A stray click must not slip a nameless stop in among the user's own."""
        source = self.problem.source
        needs_second_click = source is not None and source.is_file and not self._is_double
        self.hint.setVisible(needs_second_click)
        if needs_second_click:
            self.hint.adjustSize()
            self.hint.move((self.width() - self.hint.width()) // 2, 10)
            self._hint_timer.start()
        else:
            self.add_requested.emit(self.unflatten(self._point_at(at)[np.newaxis]))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        stop = self.stop_at(event.pos())
        self.menu_requested.emit(-1 if stop is None else stop, event.globalPos())

    def viewportEvent(self, event: Any) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            stop = self.stop_at(event.pos())
            text = "" if stop is None else describe_stop(self.problem, self.problem.rows[stop])
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)
