"""Draws the day of each vehicle: driving, waiting and service, against each stop's hours."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.result import Plan
from tsp_core.kinds.fleet.rounds import Round, time_text
from tsp_studio.kinds.tour.stop_list import describe_stop
from tsp_studio.kinds.tour.street_drawing import use_small_font
from tsp_studio.shell.plots.plot import pen
from tsp_studio.shell.theme import faded, theme
from tsp_studio.shell.widgets import named, tooltip

_ROW, _MOST_ROWS, _LANES = 30, 5, 5
_MOST_VEHICLES = 60
_KEY = "Line: driving · dots: waiting · block: service · grey: a stop's hours"


class DayTimeline(QWidget):
    selected = Signal(object)
    tie_requested = Signal(object, object)  # stops, and a vehicle

    def __init__(self) -> None:
        super().__init__()
        named(self, "Timeline of the day")
        self.rounds: list[Round] = []
        self._span, self._selection = (0.0, 1.0), np.empty(0, int)
        self._held: tuple[int, int] | None = None  # a stop that is being dragged, and its vehicle
        self.hide()

    def show_plan(self, plan: Plan | None) -> None:
        self.rounds = plan.rounds[:_MOST_VEHICLES] if plan and plan.problem.has_times else []
        self.setVisible(bool(self.rounds))
        if self.rounds:
            first, last = (
                min(each.starts[0] for each in self.rounds),
                max(each.finish for each in self.rounds),
            )
            margin = max(last - first, 1e-6) * 0.03
            self._span = first - margin, last + margin
            self.setFixedHeight(_ROW * min(len(self.rounds), _MOST_ROWS) + 2 * self._line + 6)
        self.update()

    def show_selection(self, stops: Array) -> None:
        self._selection = stops
        self.update()

    @property
    def _line(self) -> int:
        return self.fontMetrics().height()

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(5 * self._line, self._line + 2, -12, -self._line - 2)

    def x_of(self, time: float) -> float:
        low, high = self._span
        return (
            self._area.left()
            + (min(max(time, low), high) - low) / (high - low) * self._area.width()
        )

    def band_of(self, index: int) -> QRectF:
        area, height = self._area, self._area.height() / len(self.rounds)
        return QRectF(area.left(), area.top() + index * height, area.width(), height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colors.canvas))
            use_small_font(painter, 0.85)
            painter.setPen(QColor(theme.colors.muted))
            count = len(self.rounds)
            key = _KEY + f" · the first {count} vehicles" * (count == _MOST_VEHICLES)
            painter.drawText(QPointF(12, self._line - 1), key)
            if self.rounds:
                self._draw_axis(painter)
            for index, own in enumerate(self.rounds):
                self._draw_round(painter, own, self.band_of(index))

    def _draw_axis(self, painter: QPainter) -> None:
        (low, high), area, problem = self._span, self._area, self.rounds[0].problem
        least = (high - low) * 4 * self._line / max(area.width(), 1)
        round_steps = [10.0 ** math.floor(math.log10(least)) * each for each in (1, 2, 5, 10)]
        steps = [1, 5, 15, 30, 60, 120, 240, 720] * problem.fleet.has_clock + round_steps
        step = next(each for each in steps if each >= least)
        for time in np.arange(math.ceil(low / step), high / step) * step:
            x = self.x_of(time)
            painter.setPen(pen(theme.colors.hover))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            painter.setPen(QColor(theme.colors.muted))
            painter.drawText(
                QRectF(x - 40, area.bottom(), 80, self._line),
                Qt.AlignmentFlag.AlignCenter,
                time_text(problem, time),
            )

    def _draw_round(self, painter: QPainter, own: Round, band: QRectF) -> None:
        colors, color = theme.colors, QColor(theme.colors.of_vehicle(own.vehicle))
        y, half = band.top() + band.height() * 0.3, band.height() * 0.2
        if band.height() >= self._line - 3:
            painter.setPen(color)
            name = painter.fontMetrics().elidedText(
                own.name, Qt.TextElideMode.ElideRight, int(band.left()) - 16
            )
            painter.drawText(QPointF(12, y + self._line * 0.3), name)
        arrivals = own.starts - own.waits
        for drive, arrival, start in zip(own.drives, arrivals, own.starts, strict=True):
            painter.setPen(pen(color, min(2.0, half * 2)))
            painter.drawLine(QLineF(self.x_of(arrival - drive), y, self.x_of(arrival), y))
            if start > arrival:
                painter.setPen(QPen(color, 1.5, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(self.x_of(arrival), y, self.x_of(start), y))
        for visit, stop in enumerate(own.stops.tolist(), 1):
            left, is_chosen = self.x_of(own.starts[visit]), stop in self._selection[:100]
            width = max(self.x_of(own.starts[visit] + own.services[visit]) - left - 1, 1.5)
            painter.fillRect(
                QRectF(left, y - half, width, 2 * half), QColor(colors.text) if is_chosen else color
            )
            opens, closes = own.problem.orders.hours[stop]
            # Hours that cover nearly the whole day would only hide the others.
            is_limiting = self.x_of(closes) - self.x_of(opens) < 0.8 * band.width()
            if is_chosen or (is_limiting and band.height() >= _ROW - 1):
                below = y + half + 3 + visit % _LANES * 2
                painter.setPen(pen(colors.text, 2) if is_chosen else pen(faded(colors.muted, 0.45)))
                painter.drawLine(QLineF(self.x_of(opens), below, self.x_of(closes), below))
                painter.drawLine(QLineF(left, y + half, left, below))

    def _round_at(self, at: QPointF) -> Round:
        index = int((at.y() - self._area.top()) / self._area.height() * len(self.rounds))
        return self.rounds[min(max(index, 0), len(self.rounds) - 1)]

    def _visit_at(self, at: QPointF) -> tuple[Round, int]:
        own = self._round_at(at)
        middles = (own.starts + own.services / 2)[1 : len(own.stops) + 1]
        return own, 1 + int(np.argmin([abs(self.x_of(each) - at.x()) for each in middles]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.rounds and event.button() == Qt.MouseButton.LeftButton:
            own, visit = self._visit_at(event.position())
            self._held = int(own.visits[visit]), own.vehicle
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.selected.emit(own.visits[[visit]])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        self.unsetCursor()
        if held and self.rounds and self._area.contains(event.position()):
            vehicle = self._round_at(event.position()).vehicle
            if vehicle != held[1]:
                self.tie_requested.emit(np.array(held[:1]), vehicle)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.rounds:
            own, visit = self._visit_at(QPointF(event.pos()))
            places = own.problem.places
            stop = describe_stop(places, places.rows[own.visits[visit]])
            text = f"{own.name} at {time_text(own.problem, own.starts[visit])}: {stop}"
            QToolTip.showText(
                event.globalPos(),
                tooltip(f"{text}\nDrag it to another vehicle to tie it there."),
                self,
            )
            return True
        return super().event(event)
