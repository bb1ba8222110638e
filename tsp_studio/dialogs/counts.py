"""Asks how many cities to make."""

from PySide6.QtWidgets import QInputDialog, QWidget

MOST_GENERATED = 1_000_000


def ask_city_count(parent: QWidget, title: str, proposal: int) -> int | None:
    count, agreed = QInputDialog.getInt(
        parent, title, "How many cities?", proposal, 1, MOST_GENERATED
    )
    return count if agreed else None
