"""Makes controls from the declarations of a Settings class."""

import math
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSlider, QWidget

from tsp_core.engine.scripts import FileFunction
from tsp_core.engine.settings import Settings, Spec, is_code, short_text
from tsp_core.errors import InputError
from tsp_studio.shell.operator_library import OperatorLibrary
from tsp_studio.shell.widgets import (
    Choice,
    by_keyboard,
    column,
    ignore_passing_wheel,
    label,
    named,
    row,
    show_text,
    tooltip,
)

_SLIDER_STEPS = 200
_BOX_WIDTH = 84
WRITE_OWN = "write your own"  # a form announces this in the place of a value


class Field(QWidget):
    """A field edits one setting. `edited` comes from the user alone."""

    edited = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__(toolTip=tooltip(spec.help))
        self.spec = spec

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def _announce(self, value: Any) -> None:
        self.edited.emit(value)


class _NumberBox(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return f"{value:.9f}".rstrip("0").rstrip(".")


class NumberField(Field):
    """This has a slider over the useful range, and a box that takes any valid number."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        low, high = self._range = spec.slider or spec.valid
        self.box = named(_NumberBox(), spec.label)
        self.box.setKeyboardTracking(False)
        self.box.setLocale(QLocale.c())
        self.box.setDecimals(0 if spec.type is int else 9)
        self.box.setRange(max(spec.valid[0], -1e12), min(spec.valid[1], 1e12))
        self.box.setFixedWidth(_BOX_WIDTH)
        if spec.type is float:
            self.box.setStepType(self.box.StepType.AdaptiveDecimalStepType)
        is_short = spec.type is int and not spec.logarithmic and high - low < _SLIDER_STEPS
        self.slider = named(QSlider(Qt.Orientation.Horizontal), spec.label)
        self.slider.setMaximum(int(high - low) if is_short else _SLIDER_STEPS)
        self.slider.setSingleStep(1 if is_short else 2)
        for control in (self.box, self.slider):
            ignore_passing_wheel(control)
        self.box.valueChanged.connect(self._announce)
        self.slider.valueChanged.connect(self._slide)
        self.setLayout(column(row(label(spec.label, wrap=True), self.box), self.slider, spacing=0))

    def _stretch(self, value: float) -> float:
        return math.log(value) if self.spec.logarithmic else value

    def _value_at(self, step: int) -> float:
        low, high = map(self._stretch, self._range)
        value = low + (high - low) * step / self.slider.maximum()
        if self.spec.logarithmic:
            value = float(f"{math.exp(value):.2g}")
        return round(value) if self.spec.type is int else float(f"{value:.3g}")

    def _slide(self, step: int) -> None:
        self.edited.emit(self._value_at(step))

    def set_value(self, value: Any) -> None:
        for control in (self.box, self.slider):
            control.blockSignals(True)
        self.box.setValue(value)
        if self._value_at(self.slider.value()) != value:
            low, high = map(self._stretch, self._range)
            share = (self._stretch(max(value, self._range[0])) - low) / (high - low)
            self.slider.setValue(round(min(share, 1) * self.slider.maximum()))
        for control in (self.box, self.slider):
            control.blockSignals(False)


class TypedField(Field):
    """This edits a number without a natural range, which may be left empty."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.box = named(QLineEdit(placeholderText=spec.when_empty), spec.label)
        if spec.type is not str:
            self.box.setFixedWidth(_BOX_WIDTH)
        self.box.editingFinished.connect(self._check)
        self.error = label(role="error", wrap=True)
        entry = (column if spec.type is str else row)(
            label(spec.label, wrap=True), self.box, spacing=4
        )
        self.setLayout(column(entry, self.error, spacing=2))
        self.error.hide()

    def _check(self) -> None:
        try:
            value = self.spec.convert(self.spec.label, self.box.text().strip())
        except InputError as error:
            show_text(self.error, str(error))
        else:
            self.edited.emit(value)

    def set_value(self, value: Any) -> None:
        self.error.hide()
        self.box.setText(
            "" if value is None else f"{value:.16g}" if self.spec.type is float else str(value)
        )


class ChoiceField(Field):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.box = Choice(spec.label, dict(spec.choices or {}))
        self.box.chosen.connect(self._announce)
        name = label(spec.label)
        is_wide = len(spec.label) + max(map(len, (spec.choices or {}).values())) > 30
        layout = column(name, self.box, spacing=2) if is_wide else row(name, self.box)
        name.setMinimumWidth(70)
        layout.setStretch(1, 1)
        self.setLayout(layout)

        self.own: list[str] = []  # the user's operators, and perhaps WRITE_OWN

    def set_value(self, value: Any) -> None:
        options = dict(self.spec.choices or {})
        for own in [value] * is_code(value) + self.own:
            script = FileFunction.named_by(own)
            name = f"{script.function} ({script.path.name})" if script else short_text(own)
            options[own] = "Write your own…" if own == WRITE_OWN else name
        if list(options) != self.box.values:
            self.box.set_options(options)
        self.box.set_value(value)


class SwitchField(Field):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.box = by_keyboard(QCheckBox(spec.label))
        self.box.clicked.connect(lambda: self._announce(self.box.isChecked()))
        self.setLayout(row(self.box))

    def set_value(self, value: Any) -> None:
        self.box.setChecked(value)


def field_for(spec: Spec) -> Field:
    if spec.choices is not None:
        return ChoiceField(spec)
    if spec.type is bool:
        return SwitchField(spec)
    return TypedField(spec) if spec.slider is None else NumberField(spec)


class SettingsForm(QWidget):
    """A form shows some of a class's settings. Those without any effect at present are hidden."""

    edited = Signal(str, object)

    def __init__(self, operators: OperatorLibrary | None = None, can_write: bool = False) -> None:
        super().__init__()
        self._operators, self._can_write = operators, can_write
        self.fields: dict[str, Field] = {}
        self._layout = column(spacing=7)
        self._type: type[Settings] | None = None
        self.setLayout(self._layout)

    def show_settings(self, settings: Settings, names: Iterable[str] | None = None) -> None:
        if type(settings) is not self._type:
            self._type = type(settings)
            for old in self.fields.values():
                old.hide()
                old.deleteLater()
            specs = settings.specs()
            self.fields = {
                name: field_for(specs[name]) for name in (specs if names is None else names)
            }
            for name, field in self.fields.items():
                field.setObjectName(name)
                field.edited.connect(self._announce)
                self._layout.addWidget(field)
        for name, field in self.fields.items():
            if isinstance(field, ChoiceField) and field.spec.takes_code and self._operators:
                field.own = [
                    *map(str, self._operators.of_role(name)),
                    *[WRITE_OWN] * self._can_write,
                ]
            field.set_value(getattr(settings, name))
            field.setVisible(settings.applies(name))
        self.setVisible(bool(self.fields))

    def _announce(self, value: Any) -> None:
        self.edited.emit(self.sender().objectName(), value)
