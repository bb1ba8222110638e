"""Presets, the algorithm, its settings, and when to stop."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from tsp_core.algorithms.registry import ALGORITHMS, find_algorithm
from tsp_core.presets import PRESETS, Recipe
from tsp_core.run import MAX_SEED
from tsp_core.settings import Settings, Spec
from tsp_studio.panels.settings_form import SettingsForm, TypedField
from tsp_studio.theme import set_icon
from tsp_studio.widgets import (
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
    recipe_edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.kind = ""
        self.recipe = Recipe()
        self.presets = Segments(dict.fromkeys(PRESETS["route"], ""))
        self.presets.chosen.connect(self.preset_chosen)
        self._hint = label(role="muted", wrap=True)
        self._folded = label(role="muted", wrap=True)
        self.algorithm = Choice("Algorithm")
        self.algorithm.chosen.connect(self._choose_algorithm)
        self.primary, self.secondary, self.limits = SettingsForm(), SettingsForm(), SettingsForm()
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
                label("Algorithm", "heading"),
                self.algorithm,
                self.seed,
                label("Stop after", "heading"),
                self.limits,
            )
        )
        body = column(
            self._hint, self.primary, row(self.more, STRETCH), self._folded, self._details, STRETCH
        )
        body.setContentsMargins(12, 0, 12, 8)
        self.setLayout(column(row(self.presets, margin=12), scrolling(body), spacing=0))
        self._unfold(False)

    @property
    def settings(self) -> Settings:
        algorithm = find_algorithm(self.kind, self.recipe.algorithm)
        return algorithm.settings_type().changed(self.recipe.settings)

    def show_recipe(self, kind: str, recipe: Recipe, preset: str | None) -> None:
        self.recipe = recipe
        if kind != self.kind:
            self.kind = kind
            self.algorithm.set_options({})
            self._unfold(self.more.isChecked())
            for name, part in self.presets.buttons.items():
                part.setToolTip(tooltip(PRESETS[kind][name].hint))
        self.presets.select(preset)
        summary = find_algorithm(self.kind, recipe.algorithm).summary
        self._hint.setText(summary if preset is None else PRESETS[self.kind][preset].hint)
        self.algorithm.set_value(recipe.algorithm)
        self.algorithm.setToolTip(tooltip(summary))
        settings = self.settings
        for form, is_primary in ((self.primary, True), (self.secondary, False)):
            names = [name for name, spec in settings.specs().items() if spec.primary == is_primary]
            form.show_settings(settings, names)
        self.limits.show_settings(recipe.limits)
        self.seed.set_value(recipe.seed)
        self._tell_of_folded()

    def _tell_of_folded(self) -> None:
        """A limit or a seed must not act unseen."""
        limits = self.recipe.limits
        values = {limits.specs()[name].label: value for name, value in limits.values().items()}
        values["Seed"] = self.recipe.seed
        parts = [f"{name} {value:.10g}" for name, value in values.items() if value is not None]
        show_text(self._folded, "" if self.more.isChecked() else " · ".join(parts))

    def _unfold(self, is_open: bool) -> None:
        if is_open and self.algorithm.count() == 0:  # this imports every algorithm
            names = ALGORITHMS[self.kind]
            self.algorithm.set_options(
                {name: find_algorithm(self.kind, name).label for name in names}
            )
            self.algorithm.set_value(self.recipe.algorithm)
        set_icon(self.more, "chevron-down" if is_open else "chevron-right")
        self._details.setVisible(is_open)
        self._tell_of_folded()

    def _choose_algorithm(self, name: str) -> None:
        if name != self.recipe.algorithm:
            self.recipe_edited.emit(Recipe(name, seed=self.recipe.seed))

    def _edit_setting(self, name: str, value: Any) -> None:
        self.recipe_edited.emit(
            replace(self.recipe, settings={**self.recipe.settings, name: value})
        )

    def _edit_limit(self, name: str, value: Any) -> None:
        self.recipe_edited.emit(
            replace(self.recipe, limits=self.recipe.limits.changed({name: value}))
        )

    def _edit_seed(self, seed: int | None) -> None:
        self.recipe_edited.emit(replace(self.recipe, seed=seed))
