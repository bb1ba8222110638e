"""Lets the user choose what to compare, and on what budget."""

import math
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.run import MAX_SEED
from tsp_core.engine.settings import Settings, setting
from tsp_core.engine.stopping import Limits
from tsp_core.experiments.plan import MAX_RUNS
from tsp_studio.shell.panels.settings_form import SettingsForm
from tsp_studio.shell.widgets import (
    STRETCH,
    Choice,
    Segments,
    button,
    column,
    holder,
    label,
    named,
    scrolling,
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
        choices={"time": "Seconds", "evaluations": "Evaluations", "generations": "Generations"},
    )
    budget: float = setting(0.5, "Budget", "What each run may spend.", valid=(1e-3, math.inf))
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
        return Limits(target=self.target).changed({self.unit: budget})


class ContendersPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._kind = ""
        self.source = Choice("Problem")
        self.rows = [
            (Choice(f"Algorithm {n + 1}"), named(QLineEdit(), f"Settings {n + 1}"))
            for n in range(_ROWS)
        ]
        for choice, _ in self.rows:
            choice.chosen.connect(self._explain)
        hint = label("Several values make a sweep, as in population=20,50,100", "muted", wrap=True)
        entries = (column(*pair, spacing=2) for pair in self.rows)
        body = column(
            label("Problem", "heading"),
            self.source,
            label("Contenders", "heading"),
            *entries,
            hint,
            STRETCH,
            margin=12,
        )
        self.setLayout(column(scrolling(body)))

    def show_kind(self, kind: str) -> None:
        if kind == self._kind:
            return
        self._kind = kind
        options = {"": "None"} | {
            name: find_algorithm(kind, name).label for name in find_kind(kind).algorithms
        }
        for (choice, text), name in zip(
            self.rows, (*find_kind(kind).contenders, *[""] * _ROWS), strict=False
        ):
            choice.set_options(options)
            choice.set_value(name)
            text.clear()
        self._explain()

    def _explain(self) -> None:
        for choice, text in self.rows:
            specs = (
                find_algorithm(self._kind, choice.value()).settings_type.specs()
                if choice.value()
                else {}
            )
            text.setVisible(bool(specs))
            text.setPlaceholderText("usual settings")
            text.setToolTip(tooltip(f"Write name=value. The names: {', '.join(specs)}."))

    @property
    def texts(self) -> list[str]:
        return [
            f"{choice.value()} {'' if text.isHidden() else text.text()}"
            for choice, text in self.rows
            if choice.value()
        ]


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
        usual = {"time": 0.5, "evaluations": 20_000, "generations": 200}
        is_new_unit = name == "unit" and value != self.terms.unit
        self.terms = self.terms.changed(
            {name: value} | ({"budget": usual[str(value)]} if is_new_unit else {})
        )
        self.set_mode(self.mode)
