"""Lets the user choose a preset, the algorithm, its settings, and when to stop."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from tsp_core.engine.config import RunConfig
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.run import MAX_SEED
from tsp_core.engine.settings import Settings, Spec
from tsp_studio.shell.operator_library import OperatorLibrary
from tsp_studio.shell.panels.settings_form import WRITE_OWN, SettingsForm, TypedField
from tsp_studio.shell.theme import set_icon
from tsp_studio.shell.widgets import (
    STRETCH,
    Choice,
    Segments,
    by_keyboard,
    column,
    holder,
    label,
    row,
    scrolling,
    show_text,
    tooltip,
)

_SEED = Spec(
    "Seed",
    "The same seed repeats a run exactly. Leave it empty for a different run each time.",
    int,
    optional=True,
    valid=(0, MAX_SEED),
    when_empty="random",
)


class TuningPanel(QWidget):
    preset_chosen = Signal(str)
    config_edited = Signal(object)
    writing_wanted = Signal(str)  # with the role of the operator

    def __init__(self, operators: OperatorLibrary) -> None:
        super().__init__()
        self.kind = ""
        self.config = RunConfig()
        self.preset: str | None = None
        self.presets = Segments({"": ""})
        self._presets_row = row(self.presets, margin=12)
        self._hint = label(role="muted", wrap=True)
        self._folded = label(role="muted", wrap=True)
        self.algorithm = Choice("Algorithm")
        self.algorithm.chosen.connect(self._choose_algorithm)
        self.primary, self.secondary = (SettingsForm(operators, can_write=True) for _ in range(2))
        self.limits = SettingsForm()
        operators.changed.connect(self._refresh)
        self.primary.edited.connect(self._edit_setting)
        self.secondary.edited.connect(self._edit_setting)
        self.limits.edited.connect(self._edit_limit)
        self.seed = TypedField(_SEED)
        self.seed.edited.connect(self._edit_seed)

        self.more = by_keyboard(QToolButton())
        self.more.setText("More settings")
        self.more.setCheckable(True)
        self.more.setProperty("role", "flat")
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._unfold)
        self._details = holder(
            column(
                self.secondary,
                self.seed,
                label("Stop after", "heading"),
                self.limits,
            )
        )
        body = column(
            self.algorithm,
            self._hint,
            self.primary,
            row(self.more, STRETCH),
            self._folded,
            self._details,
            STRETCH,
        )
        body.setContentsMargins(12, 0, 12, 8)
        self.setLayout(column(self._presets_row, scrolling(body), spacing=0))
        self._unfold(False)

    @property
    def settings(self) -> Settings:
        algorithm = find_algorithm(self.kind, self.config.algorithm)
        return algorithm.settings_type().changed(self.config.settings)

    def show_config(self, kind: str, config: RunConfig, preset: str | None) -> None:
        self.config, self.preset, presets = config, preset, find_kind(kind).presets
        if kind != self.kind:
            self.kind, old = kind, self.presets
            self.presets = Segments({name: each.hint for name, each in presets.items()})
            self.presets.chosen.connect(self.preset_chosen)
            self._presets_row.replaceWidget(old, self.presets)
            old.hide()
            old.deleteLater()
            names = list(find_kind(kind).algorithms)
            self.algorithm.set_options({name: find_algorithm(kind, name).label for name in names})
        self.presets.select(preset)
        summary = find_algorithm(kind, config.algorithm).summary
        self._hint.setText(summary if preset is None else presets[preset].hint)
        self.algorithm.set_value(config.algorithm)
        self.algorithm.setToolTip(tooltip(summary))
        settings = self.settings
        for form, is_primary in ((self.primary, True), (self.secondary, False)):
            names = [name for name, spec in settings.specs().items() if spec.primary == is_primary]
            form.show_settings(settings, names)
        self.limits.show_settings(config.limits)
        self.seed.set_value(config.seed)
        self._tell_of_folded()

    def _refresh(self) -> None:
        if self.kind:
            self.show_config(self.kind, self.config, self.preset)

    def _tell_of_folded(self) -> None:
        """A limit or a seed must not act unseen."""
        limits = self.config.limits
        values = {limits.specs()[name].label: value for name, value in limits.values().items()}
        values["Seed"] = self.config.seed
        parts = [f"{name} {value:.10g}" for name, value in values.items() if value is not None]
        parts += ["A typed first population"] * bool(self.config.settings.get("first_population"))
        show_text(self._folded, "" if self.more.isChecked() else " · ".join(parts))

    def _unfold(self, is_open: bool) -> None:
        set_icon(self.more, "chevron-down" if is_open else "chevron-right")
        self._details.setVisible(is_open)
        self._tell_of_folded()

    def _choose_algorithm(self, name: str) -> None:
        if name != self.config.algorithm:
            self.config_edited.emit(RunConfig(name, seed=self.config.seed))

    def _edit_setting(self, name: str, value: Any) -> None:
        if value == WRITE_OWN:
            self._refresh()
            self.writing_wanted.emit(name)
            return
        self.config_edited.emit(
            replace(self.config, settings={**self.config.settings, name: value})
        )

    def _edit_limit(self, name: str, value: Any) -> None:
        self.config_edited.emit(
            replace(self.config, limits=self.config.limits.changed({name: value}))
        )

    def _edit_seed(self, seed: int | None) -> None:
        self.config_edited.emit(replace(self.config, seed=seed))
