"""Shows where a table's addresses were found, and lets the user settle the doubtful ones."""

import functools
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from tsp_core.errors import counted, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.address_table import AddressTable
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.roads.addresses import DOUBTFUL, FOUND, NOT_FOUND, Candidate, Match
from tsp_core.roads.scenery import Scenery
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.stop_drawing import draw_numbers
from tsp_studio.shell.plots.plot import Layer, Pixels, draw_dots
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import button, column, label, menu_text, named, row, tooltip

_ROW = Qt.ItemDataRole.UserRole
_NEAR_DEGREES = 0.003


class AddressDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        table: AddressTable,
        matches: Mapping[int, Match],
        scenery: Scenery | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Addresses in {title}")
        self._matches, self._names = matches, table.names
        self.points = table.sure_points(matches)  # NaN where a row is not settled
        self.current = -1
        self._items: dict[int, QTreeWidgetItem] = {}
        self.tree = self._make_tree()
        self.canvas = RouteCanvas()
        self.canvas.scenery = scenery
        self.canvas.add_requested.connect(lambda points: self._click(points[0]))
        self.canvas.selected.connect(self.canvas.show_selection)
        self.canvas.move_requested.connect(self._move)
        self._layer = Layer(self.canvas.view, self._draw_candidates, z=3)
        self.question, self.summary = label(role="heading", wrap=True), label(wrap=True)
        self.choices: list[QPushButton] = []
        self._choices = column(spacing=4)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        right = column(self.canvas, self.question, self._choices)
        right.setStretch(0, 1)
        top, bottom = row(self.tree, right, spacing=14), row(self.summary, buttons, spacing=14)
        for layout, part, share in ((top, 0, 4), (top, 1, 5), (bottom, 0, 1)):
            layout.setStretch(part, share)
        self.setLayout(column(top, bottom, margin=14, spacing=10))
        self.resize(min(1060, parent.width()), min(660, parent.height() - 40))
        self._show_stops(refit=True)
        self._go_on()

    def _make_tree(self) -> QTreeWidget:
        tree = named(QTreeWidget(), "Addresses")
        tree.setUniformRowHeights(True)
        tree.setIndentation(12)
        tree.setHeaderLabels(["Stop", "Address"])
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        tree.setColumnWidth(0, 9 * self.fontMetrics().height())
        colors = theme.colors
        for status, color in (
            (DOUBTFUL, colors.orange),
            (NOT_FOUND, colors.red),
            (FOUND, colors.green),
        ):
            if rows := [each for each, match in self._matches.items() if match.status == status]:
                group = QTreeWidgetItem(tree, [f"{status.capitalize()} ({len(rows):,})"])
                group.setFlags(Qt.ItemFlag.ItemIsEnabled)
                group.setForeground(0, QColor(color))
                font = group.font(0)
                font.setBold(True)
                group.setFont(0, font)
                for each in rows:
                    texts = [self._names[each][:200], self._matches[each].address[:200]]
                    self._items[each] = item = QTreeWidgetItem(group, texts)
                    item.setData(0, _ROW, each)
                    item.setToolTip(1, tooltip(texts[1]))
        tree.expandAll()
        tree.currentItemChanged.connect(self._show_item)
        return tree

    @property
    def _placed(self) -> Array:
        return np.flatnonzero(~np.isnan(self.points[:, 0]))

    @property
    def _candidates(self) -> tuple[Candidate, ...]:
        match = self._matches.get(self.current)
        return match.candidates if match and match.status != FOUND else ()

    def _show_stops(self, refit: bool = False) -> None:
        placed, left = self._placed, len(self.points) - len(self._placed)
        stops = Stops.at(self.points[placed], [self._names[each] for each in placed])
        self.canvas.show_problem(TourProblem(stops, Rule.SPHERE, unit="km"), refit)
        self.import_button.setEnabled(len(placed) > 0)
        self.import_button.setText(f"Import without {left:,}" if left else "Import")
        self.import_button.setDefault(not left)
        self.summary.setText(
            f"{len(placed):,} of {counted(len(self.points), 'stop')} placed."
            + " Those that you do not settle are left out." * bool(left)
        )

    def _go_on(self) -> None:
        """Turn to the next row that is not settled, or else show all stops."""
        open_rows = [each for each in self._items if np.isnan(self.points[each, 0])]
        self.tree.setCurrentItem(self._items[open_rows[0]] if open_rows else None)  # type: ignore[arg-type]
        if not open_rows:
            self._show_item(None)
            self.canvas.fit()

    def _show_item(self, item: QTreeWidgetItem | None) -> None:
        self.current = -1 if item is None or item.data(0, _ROW) is None else item.data(0, _ROW)
        for old in self.choices:
            old.hide()
            old.deleteLater()
        self.choices = [
            button(f"{number}.  {menu_text(each.label[:70])}", functools.partial(self.settle, each))
            for number, each in enumerate(self._candidates, 1)
        ]
        for choice in self.choices:
            choice.setAutoDefault(False)
            choice.setStyleSheet("text-align: left")
            self._choices.addWidget(choice)
        self.question.setText(self._question())
        self.canvas.show_selection(np.flatnonzero(self._placed == self.current))
        near = [(each.lon, each.lat) for each in self._candidates]
        near += self.points[self._placed[self.canvas.selection]].tolist()
        if near:
            flat = self.canvas.flatten(np.array(near))
            self.canvas.show_area(np.vstack([flat - _NEAR_DEGREES, flat + _NEAR_DEGREES]))
        self._layer.update()

    def _question(self) -> str:
        if (match := self._matches.get(self.current)) is None:
            return "Choose a row to check it, or drag a stop to correct it."
        if match.status == FOUND:
            return f"Found at {match.candidates[0].label}. Drag the stop if that is wrong."
        remedy = "Pick a match, or click its place." if match.candidates else "Click its place."
        return f"{quoted(match.address, 80)}: {match.reason}. {remedy}"

    def settle(self, place: Candidate) -> None:
        self._put(self.current, place)
        self._go_on()

    def _put(self, row: int, place: Candidate) -> None:
        self.points[row] = place.lon, place.lat
        if (item := self._items.get(row)) is not None:
            item.setText(1, f"✓ {place.label or self._matches[row].address}"[:200])
        self._show_stops()

    def _click(self, point: Array) -> None:
        if self.current < 0 or self._matches[self.current].status == FOUND:
            return
        pixels, options = Pixels(self.canvas.view), self._candidates
        at = pixels.of(self.canvas.flatten(np.array([point, *((c.lon, c.lat) for c in options)])))
        hit = np.flatnonzero(np.hypot(*(at[1:] - at[0]).T) < 14)
        self.settle(options[hit[0]] if len(hit) else Candidate("", point[1], point[0]))

    def _move(self, stops: Array, points: Array) -> None:
        for each, (lon, lat) in zip(self._placed[stops].tolist(), points.tolist(), strict=True):
            self._put(each, Candidate("", lat, lon))

    def _draw_candidates(self, painter: QPainter, pixels: Pixels) -> None:
        if options := self._candidates:
            flat, orange = (
                self.canvas.flatten(np.array([(c.lon, c.lat) for c in options])),
                theme.colors.orange,
            )
            draw_dots(painter, pixels, flat, orange, 28)
            draw_numbers(
                painter, pixels.of(flat), {at: (at + 1, orange) for at in range(len(flat))}
            )
