"""Reads a file for a preview, in which each question has an answer that the user can change."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tsp_core.errors import AmbiguousError, InputError
from tsp_core.kinds.tour.formats.layouts import Reading, choose
from tsp_core.kinds.tour.formats.reading import layouts_of, parse, read_layout
from tsp_core.tables.grid import Grid
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.table import table_of

_MOST_QUESTIONS = 8


class Question(NamedTuple):
    text: str
    answers: list[str]
    chosen: str


@dataclass
class Attempt:
    """Holds one reading of a file, or the reason why it could not be read."""

    given: ReadOptions  # what the user has set
    used: ReadOptions  # the same, with everything that was worked out or answered
    grid: Grid | None = None
    titles: tuple[str, ...] = ()  # of the columns
    reading: Reading | None = None
    questions: list[Question] = field(default_factory=list)
    error: str = ""


def attempt_reading(
    data: bytes,
    options: ReadOptions,
    grid: Grid | None = None,
    answers: Mapping[str, str] | None = None,
) -> Attempt:
    """Read a file, answering each question that arises instead of raising it.

    `answers` maps a question to the caption that the user chose. The default is the first answer.
    """
    attempt = Attempt(options, options, grid)
    while attempt.reading is None and not attempt.error:
        try:
            _read(attempt, data)
        except AmbiguousError as doubt:
            if not doubt.answers or len(attempt.questions) == _MOST_QUESTIONS:
                attempt.error = doubt.question
                break
            chosen = (answers or {}).get(doubt.question) or next(iter(doubt.answers))
            attempt.questions.append(Question(doubt.question, list(doubt.answers), chosen))
            attempt.used = replace(attempt.used, **doubt.answers[chosen])
        except InputError as error:
            attempt.error = str(error)
    if attempt.grid is not None and attempt.used.kind != "matrix":
        with contextlib.suppress(InputError):
            attempt.titles = tuple(table_of(attempt.grid).titles[:200])
    return attempt


def _read(attempt: Attempt, data: bytes) -> None:
    content = attempt.grid or parse(data, attempt.used)
    if isinstance(content, Grid):
        attempt.grid = content
        layout = choose(layouts_of(content, attempt.used))
        attempt.used = replace(attempt.used, **layout.choice)
        content = read_layout(content, layout, attempt.used)
        source = content.problem.source
        if source is not None and source.columns:
            attempt.used = replace(
                attempt.used, coordinates=source.coordinates, name_column=source.name_column
            )
    if not isinstance(content, Reading):
        raise InputError("Read in this way, the file holds no stops.")
    attempt.reading = content
