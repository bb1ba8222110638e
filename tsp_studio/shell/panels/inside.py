"""Shows the Population and Birth pages. They do nothing while they are closed."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from tsp_core.engine.birth import Stage
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.snapshot import Snapshot
from tsp_studio.shell.plots import sketch as inside
from tsp_studio.shell.plots.birth import draw_stage
from tsp_studio.shell.plots.plot import AxesPlot, Layer, Pixels, draw_dots, draw_line, pen
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import (
    STRETCH,
    button,
    by_keyboard,
    column,
    icon_button,
    key_markup,
    label,
    row,
    show_text,
)

_COLLAPSED = 0.04
_COLLAPSE_HINT = (
    "The members are already nearly all alike, so crossover makes nothing new. Try more mutation,"
    " a larger population, or gentler selection."
)


class _Pictures(QStackedWidget):
    def __init__(self, edge_picture: Any) -> None:
        super().__init__()
        self.sketch, self.edges = inside.Sketch(), edge_picture and edge_picture()
        for picture in filter(None, (self.sketch, self.edges)):
            self.addWidget(picture)

    def show_drawing(self, draw: Any) -> None:
        self.setCurrentWidget(self.sketch)
        self.sketch.show_drawing(draw)


class PopulationPage(QWidget):
    def __init__(self, edge_picture: Any) -> None:
        super().__init__()
        self.pictures, self.plot = _Pictures(edge_picture), AxesPlot("Diversity")
        self.plot.view.setMouseEnabled(False, False)
        self.plot.widest_tick = "100%  "
        self.plot.getAxis("left").setTicks([[(0, "0"), (0.5, "50%"), (1, "100%")]])
        self.plot.setMaximumHeight(110)
        self.plot.restyle()
        self._layer = Layer(self.plot.view, self._draw_diversity)
        self.caption, self.hint = label(role="muted", wrap=True), label(role="error", wrap=True)
        self.diversities: dict[int, float] = {}
        layout = column(
            self.caption,
            self.pictures,
            label("Diversity", "muted"),
            self.plot,
            self.hint,
            margin=8,
            spacing=4,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.show_run(None)

    def show_run(self, run: Snapshot[Any] | None) -> None:
        if run is None or run.population is None or run.best is None:
            self.diversities = {} if run is None else self.diversities
            self.caption.setText("Press Run or Step to see the population.")
            self.hint.hide()
            self.pictures.show_drawing(None)
            return
        last = max(self.diversities, default=0)
        if run.generation > last and len(self.diversities) > 2000:
            self.diversities = dict(list(self.diversities.items())[::2])
        measure, members = find_kind(run.problem.kind).diversity, run.population
        now = measure(run.problem, members) if len(members) > 1 else np.nan
        self.diversities[run.generation] = now
        early = find_algorithm(run.problem.kind, run.algorithm).early_generations
        if (now < _COLLAPSED and run.generation <= early) or now > 0.15:
            show_text(self.hint, _COLLAPSE_HINT * (now <= 0.15))
        self.plot.view.setRange(
            xRange=(0, max(20, last, run.generation)), yRange=(0, 1), padding=0.03
        )
        self._layer.update()
        if (edges := self.pictures.edges) is not None:
            self.pictures.setCurrentWidget(edges)
            self.caption.setText(edges.show_population(run.problem, members, run.best.candidate))
        elif run.bits is not None and run.population_scores is not None:
            order = np.lexsort(run.population_scores[:, :2].T)
            values = run.problem.sign * run.population_scores[order, 0]
            self.caption.setText("One row of bits for each member, the best first.")
            self.pictures.show_drawing(
                functools.partial(inside.draw_genes, run.bits[order], run.population[order], values)
            )
        else:
            self.caption.setText(
                "Genes appear here for a genetic algorithm on bits, such as Textbook."
            )
            self.pictures.show_drawing(None)

    def _draw_diversity(self, painter: QPainter, pixels: Pixels) -> None:
        painter.setPen(pen(theme.colors.purple, 2))
        points = np.array(sorted(self.diversities.items())).reshape(-1, 2)
        draw_line(painter, pixels, points)
        draw_dots(painter, pixels, points[-1:], theme.colors.purple, 6)


class BirthPage(QWidget):
    def __init__(self, another_child: Callable[[], None], edge_picture: Any) -> None:
        super().__init__()
        self.stages: list[Stage] = []
        self.index = 0
        self._problem: Any = None
        self.title, self.text, self.pictures = (
            label(role="heading"),
            label(wrap=True),
            _Pictures(edge_picture),
        )
        self.text.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.back, self.next = (
            button("Back", lambda: self.turn_to(self.index - 1)),
            button("Next stage", lambda: self.turn_to(self.index + 1)),
        )
        self.another = button("Another child", another_child)
        self.key = label(role="muted", wrap=True)
        self.key.setTextFormat(Qt.TextFormat.RichText)
        theme.changed.connect(self.restyle)
        layout = column(
            self.title,
            self.text,
            self.pictures,
            self.key,
            row(self.back, self.next, STRETCH, self.another),
            margin=8,
            spacing=4,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.show_message("")

    def show_message(self, text: str) -> None:
        self.stages = []
        self.title.clear()
        self.key.clear()
        self.text.setText(text)
        self.pictures.show_drawing(None)
        for part in (self.back, self.next, self.another):
            part.setEnabled(False)

    def show_story(self, problem: Any, stages: list[Stage]) -> None:
        if not stages:
            self.show_message(
                "No child to show in this generation. Births are shown for genetic algorithms and"
                " programming, edge assembly, evolution strategies and differential evolution."
            )
            return
        self.stages, self._problem = stages, problem
        self.another.setEnabled(True)
        self.turn_to(min(self.index, len(stages) - 1))

    def turn_to(self, index: int) -> None:
        self.index, stage = index, self.stages[index]
        self.title.setText(f"{index + 1} of {len(self.stages)}: {stage.title}")
        self.text.setText(stage.text)
        self.back.setEnabled(index > 0)
        self.next.setEnabled(index + 1 < len(self.stages))
        if stage.edges:
            self.pictures.setCurrentWidget(self.pictures.edges)
            self.pictures.edges.show_origins(self._problem, stage.edges)
        else:
            self.pictures.show_drawing(functools.partial(draw_stage, stage))
        marks = [
            (inside.origin_color(origin).name(), "■", text) for origin, text in stage.legend.items()
        ]
        self.key.setText(key_markup(marks + [(theme.colors.text, "┃", "a cut")] * bool(stage.cuts)))

    def restyle(self) -> None:
        if self.stages:
            self.turn_to(self.index)


class InsidePanel(QTabWidget):
    def __init__(
        self,
        another_child: Callable[[], None],
        close: Callable[[], None],
        edge_picture: Any,
        operator: QWidget,
    ) -> None:
        """For candidates made of edges, `edge_picture` makes the widget that draws them."""
        super().__init__(documentMode=True)
        by_keyboard(self.tabBar())
        self.setCornerWidget(icon_button("close", "Close (Ctrl+I)", close))
        self.population, self.birth = (
            PopulationPage(edge_picture),
            BirthPage(another_child, edge_picture),
        )
        self.addTab(self.population, "Population")
        self.addTab(self.birth, "Birth")
        self.operator: Any = operator
        self.addTab(operator, "Your operator")
        self.setMinimumWidth(23 * self.fontMetrics().height())
