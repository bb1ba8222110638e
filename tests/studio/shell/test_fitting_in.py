"""Nothing is clipped at 1280 × 720."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QScrollArea

from tests.support import SAMPLES
from tsp_core.engine.config import RunConfig


@pytest.mark.parametrize(
    ("title", "example", "model"),
    [
        ("Route", "Sixty villages.csv", ""),
        ("Route", "Helsinki deliveries.csv", ""),
        ("Function", "Ackley", ""),
        ("Function", "ZDT1", ""),
        ("Function", "N-queens", ""),
        ("Function", "Knapsack", ""),
        ("Formula fit", "Reaction rates", ""),
        ("Formula fit", "Reaction rates", "a*exp(-b/T)"),
    ],
)
def test_the_settings_of_every_algorithm_fit_their_panel(
    window, settle, qtbot, title, example, model
):
    window.spaces.switch_to(title)
    space = window.space
    space.open_sample(SAMPLES / example) if title == "Route" else space.open_example(example)
    if model:
        space.set_model(model)
    settle(window)
    next(b for b in space.findChildren(QAbstractButton) if "More settings" in b.text()).click()
    for name in space.session.document.kind.algorithms:
        space.session.edit_config(RunConfig(name))
        qtbot.wait(20)
        areas = [area for area in space.findChildren(QScrollArea) if area.isVisible()]
        assert areas and window.width() == 1280
        for area in areas:
            assert area.widget().width() <= area.viewport().width(), name
