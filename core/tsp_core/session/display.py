"""Holds the document on display, which shows either the present or an earlier generation.

`change` is the only way to alter the work, and it branches first. So nothing can edit the past
while the run goes on in the old future.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tsp_core.engine.events import Event
from tsp_core.engine.history import SECONDS
from tsp_core.engine.settings import Settings
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.timeline import Timeline
from tsp_core.session.document import Document
from tsp_core.session.player import Player

_MOST_OLD_FUTURES = 5


class Display:
    def __init__(self, document: Document, player: Player) -> None:
        self.changed = Event()  # with the document before, and whether the problem is a new one
        self.arrived = Event()  # when an earlier generation is on display
        self.branched = Event()  # with the document that was the present
        self._document, self._player = document, player
        self._present: Document | None = None  # while the past is on display
        self.generation: int | None = None  # the one that is looked at; None in the present
        self._is_asking = False

    @property
    def document(self) -> Document:
        return self._document

    @property
    def present(self) -> Document:
        return self._present or self._document

    def change(self, make: Callable[[Document], Document], is_new: bool = False) -> None:
        """Make what is on display the present, and then alter it."""
        document = self._document
        if (present := self._present) is not None:
            self._present, self.generation, self._is_asking = None, None, False
            shown, latest = document.snapshot, present.snapshot
            if shown is None or latest is None or shown.generation >= latest.generation:
                document = present
            else:
                document = replace(
                    document,
                    record=present.record if document.problem is present.problem else None,
                    earlier_runs=present.earlier_runs * (document.problem is present.problem),
                    old_futures=(*present.old_futures, latest.history)[-_MOST_OLD_FUTURES:],
                    stored_run=None,
                    starts=None,
                )
                self._player.rewind(shown.generation)
                self.branched.emit(present)
        self._show(make(document), is_new)

    def note(self, **facts: Any) -> None:
        """Record facts about the present, such as news from the run, wherever the user looks."""
        if self._present is None:
            self._show(replace(self._document, **facts))
        else:
            self._present = replace(self._present, **facts)

    def look_at(self, generation: int) -> None:
        """The player must have the run, and be paused."""
        if (run := self.present.snapshot) is None or generation >= run.generation:
            self.return_to_present()
            return
        self._present, self.generation = self.present, max(generation, 0)
        self.ask()

    def return_to_present(self) -> None:
        present, self._present, self.generation, self._is_asking = self._present, None, None, False
        if present is not None:
            self._show(present)
            self.arrived.emit()

    def ask(self) -> None:
        """Fetch the generation that is looked at. One at a time, so that a drag never queues up."""
        generation, stored, player = self.generation, self.present.stored_run, self._player
        if self._is_asking or generation is None:
            return
        self._is_asking = True

        def look_up(timeline: Timeline) -> tuple[Snapshot[Any], Settings]:
            if stored is not None:
                timeline.catch_up(stored, generation)
            fork = timeline.at(generation)
            return fork.snapshot(player.wants_population), fork.settings

        player.ask(look_up, lambda answer: self._arrive(*answer))

    def _arrive(self, past: Snapshot[Any], settings: Settings) -> None:
        self._is_asking = False
        if (present := self._present) is None or (run := present.snapshot) is None:
            return
        problem = present.problem if past.problem.is_same_task(present.problem) else past.problem
        seconds = past.history[-1, SECONDS]
        past = replace(past, history=run.history, changes=run.changes, seconds=seconds)
        config = replace(present.config, algorithm=past.algorithm, settings=settings.values())
        self._show(replace(present, problem=problem, config=config, snapshot=past))
        self.arrived.emit()
        if past.generation != self.generation:
            self.ask()

    def _show(self, document: Document, is_new: bool = False) -> None:
        before, self._document = self._document, document
        self.changed.emit(before, is_new)
