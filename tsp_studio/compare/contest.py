"""Lets the user choose what to compare, and on what budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from tsp_core.engine.config import RunConfig
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.run import MAX_SEED
from tsp_core.engine.settings import Settings, setting
from tsp_core.engine.stopping import Limits
from tsp_core.experiments.plan import MAX_RUNS, Configuration, configurations_of
from tsp_studio.shell.operator_library import OperatorLibrary
from tsp_studio.shell.panels.settings_form import SettingsForm
from tsp_studio.shell.widgets import (
    STRETCH,
    Choice,
    Segments,
    button,
    column,
    holder,
    icon_button,
    label,
    named,
    row,
    scrolling,
    show_text,
    tooltip,
)

_ROWS = 4
_MODES = {
    "Race": "One live run of each, side by side.",
    "Experiment": "Many seeds of each, with statistics.",
}


@dataclass(frozen=True)
class Terms(Settings):
    unit: str = setting(
        "time",
        "Budget in",
        "Seconds are fairest. Evaluations and generations give the same results on any machine.",
        choices={
            "time": "Seconds",
            "evaluations": "Evaluations",
            "generations": "Generations",
            "none": "No limit",
        },
    )
    budget: float = setting(
        0.5,
        "Budget",
        "What each run may spend.",
        valid=(1e-3, math.inf),
        only_if=("unit", ("time", "evaluations", "generations")),
    )
    target: float | None = setting(
        None, "Target", "With one, you get success rates and times to it.", type=float
    )
    runs: int = setting(10, "Runs of each", "More tells smaller differences.", valid=(1, MAX_RUNS))
    seed: int | None = setting(
        None,
        "First seed",
        "The same seed repeats it.",
        type=int,
        valid=(0, MAX_SEED - MAX_RUNS),
        when_empty="random",
    )

    @property
    def limits(self) -> Limits:
        budget = self.budget if self.unit == "time" else math.ceil(self.budget)
        return Limits(target=self.target).changed(
            {} if self.unit == "none" else {self.unit: budget}
        )

    def like(self, limits: Limits) -> "Terms":
        """Return terms with the target and the first budget of some limits."""
        budgets = [
            (unit, own)
            for unit in ("generations", "evaluations", "time")
            if (own := getattr(limits, unit))
        ]
        unit, budget = [*budgets, ("none", self.budget)][0]
        return self.changed({"unit": unit, "budget": budget, "target": limits.target})


class Contender(QWidget):
    """Holds an algorithm with its settings, which are folded away until they are wanted."""

    unfolded = Signal()

    def __init__(self, number: int, operators: OperatorLibrary) -> None:
        super().__init__()
        self._kind, self.values = "", dict[str, Any]()  # the settings that the user has chosen
        self.algorithm, self.form = Choice(f"Algorithm {number}"), SettingsForm(operators)
        self.algorithm.chosen.connect(lambda name: self.show_config(self._kind, RunConfig(name)))
        self.form.edited.connect(self.edit)
        self.fold = icon_button("tune-variant", f"Settings {number}", self._toggle)
        self.summary = label(role="muted", wrap=True)
        self.sweep = named(QLineEdit(placeholderText="such as population=20,50"), f"Sweep {number}")
        self._details = holder(
            column(self.form, column(label("Try several values"), self.sweep, spacing=2))
        )
        top = row(self.algorithm, self.fold, spacing=2)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.summary, self._details, spacing=3))
        self._details.hide()

    def show_config(self, kind: str, config: RunConfig) -> None:
        labels = {name: find_algorithm(kind, name).label for name in find_kind(kind).algorithms}
        self.algorithm.set_options({"": "None"} | labels)
        self.algorithm.set_value(config.algorithm)
        self._kind, self.values = kind, dict(config.settings)
        self.sweep.clear()
        self.refresh()

    def edit(self, name: str, value: Any) -> None:
        self.values[name] = value
        self.refresh()

    def refresh(self) -> None:
        name = self.algorithm.value()
        usual = find_algorithm(self._kind, name).settings_type() if name else Settings()
        settings = usual.changed(self.values)
        self.form.show_settings(settings)
        self.sweep.setToolTip(
            tooltip(f"Write name=value,value. The names: {', '.join(usual.specs())}.")
        )
        self.fold.setEnabled(bool(usual.specs()))
        if not usual.specs():
            self._details.hide()
        parts = filter(None, [settings.describe_change(usual), self.sweep.text().strip()])
        show_text(self.summary, ", ".join(parts) * self._details.isHidden())

    def _toggle(self) -> None:
        is_opening = self._details.isHidden()
        self.unfolded.emit()
        self.set_open(is_opening)

    def set_open(self, is_open: bool) -> None:
        self._details.setVisible(is_open)
        self.refresh()

    @property
    def configurations(self) -> list[Configuration]:
        if not (name := self.algorithm.value()):
            return []
        settings = find_algorithm(self._kind, name).settings_type().changed(self.values)
        chosen = {key: [value] for key, value in self.values.items() if settings.applies(key)}
        return configurations_of(self._kind, [f"{name} {self.sweep.text()}"], chosen)


class ContendersPanel(QWidget):
    def __init__(self, operators: OperatorLibrary) -> None:
        super().__init__()
        self._kind = ""
        self.source = Choice("Problem")
        self.rows = [Contender(number + 1, operators) for number in range(_ROWS)]
        for each in self.rows:
            each.unfolded.connect(self.fold_all)
        headings = label("Problem", "heading"), label("Contenders", "heading")
        body = column(headings[0], self.source, headings[1], *self.rows, STRETCH, margin=12)
        self.setLayout(column(scrolling(body)))

    def fold_all(self) -> None:
        for each in self.rows:
            each.set_open(False)

    def show_kind(self, kind: str) -> None:
        if kind != self._kind:
            self.show_configs(kind, [RunConfig(name) for name in find_kind(kind).contenders])
        for each in self.rows:
            each.refresh()  # the user may have written another operator

    def show_configs(self, kind: str, configs: Sequence[RunConfig]) -> None:
        self._kind = kind
        for each, config in zip(self.rows, [*configs, *[RunConfig("")] * _ROWS], strict=False):
            each.show_config(kind, config)
        self.fold_all()

    @property
    def configurations(self) -> list[Configuration]:
        found = {own.label: own for each in self.rows for own in each.configurations}
        return list(found.values())


class TermsPanel(QWidget):
    best_of_ten_requested = Signal()

    def __init__(self, export_button: QWidget) -> None:
        super().__init__()
        self.terms, self.mode = Terms(), "Race"
        self.modes = Segments(_MODES)
        self.modes.chosen.connect(self.set_mode)
        self._hint, self.form = label(role="muted", wrap=True), SettingsForm()
        self.form.edited.connect(self.edit)
        tip = "Leave it empty to use this computer's cores. Dask trusts whoever can reach it."
        self.scheduler = named(
            QLineEdit(placeholderText="none: use this computer"), "Scheduler", tip
        )
        self._cluster = holder(column(label("Dask scheduler"), self.scheduler, spacing=2))
        ten = button("Best of ten runs", self.best_of_ten_requested.emit)
        ten.setToolTip("Runs the problem's own settings with ten seeds, and offers the best.")
        self.setLayout(
            column(
                self.modes,
                self._hint,
                self.form,
                self._cluster,
                ten,
                STRETCH,
                export_button,
                margin=12,
            )
        )
        self.set_mode("Race")

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.modes.select(mode)
        self._hint.setText(_MODES[mode])
        self._cluster.setVisible(mode == "Experiment")
        self.form.show_settings(self.terms)
        self.form.fields["runs"].setVisible(mode == "Experiment")

    def edit(self, name: str, value: object) -> None:
        usual = {"time": 0.5, "evaluations": 20_000, "generations": 200, "none": 1}
        is_new_unit = name == "unit" and value != self.terms.unit
        self.terms = self.terms.changed(
            {name: value} | ({"budget": usual[str(value)]} if is_new_unit else {})
        )
        self.set_mode(self.mode)
