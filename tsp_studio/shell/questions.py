"""Asks the user for a number or a choice."""

from PySide6.QtWidgets import QInputDialog, QWidget

MOST_GENERATED = 1_000_000


def ask_city_count(
    parent: QWidget, title: str, proposal: int, most: int = MOST_GENERATED
) -> int | None:
    count, agreed = QInputDialog.getInt(parent, title, "How many cities?", proposal, 1, most)
    return count if agreed else None


def ask_choice(parent: QWidget, question: str, options: list[str]) -> str | None:
    choice, agreed = QInputDialog.getItem(parent, "TSP Studio", question, options, editable=False)
    return choice if agreed else None


def ask_text(parent: QWidget, question: str, proposal: str) -> str:
    text, agreed = QInputDialog.getText(parent, "TSP Studio", question, text=proposal)
    return text.strip() if agreed else ""


def ask_lines(parent: QWidget, question: str, proposal: str) -> str | None:
    text, agreed = QInputDialog.getMultiLineText(parent, "TSP Studio", question, proposal)
    return text if agreed else None
