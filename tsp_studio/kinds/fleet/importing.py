"""Brings benchmark files, and tables with loads and hours, into the Route workspace."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog

from tsp_core.errors import InputError
from tsp_core.kinds.fleet.formats.benchmarks import is_benchmark, read_benchmark
from tsp_core.kinds.fleet.loading import accounted, unused_columns_note
from tsp_core.kinds.fleet.orders import roles_of
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.vehicles import Fleet
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.reading import titled
from tsp_core.session.file import File
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.text import decode
from tsp_studio.kinds.fleet.forms import FleetOffer
from tsp_studio.kinds.tour.import_table import ImportDialog
from tsp_studio.kinds.tour.importing import RouteImporter
from tsp_studio.shell.workspace import Incoming


class FleetImporter(RouteImporter):
    offer: FleetOffer | None = None
    plan_vehicles: Callable[[], object]
    _wishes: tuple[Fleet, int] | None = None

    def claims(self, data: bytes) -> bool:
        return is_benchmark(data) or super().claims(data)

    def read(self, incoming: Incoming) -> Callable[[], object]:
        if not is_benchmark(incoming.data):
            return super().read(incoming)
        problem, reading = read_benchmark(decode(incoming.data)[0], ReadOptions())
        problem = problem.with_places(titled(reading, Path(incoming.name).stem).problem)
        problem.check()
        _ = problem.places.positions  # they are laid out here, away from the window's thread

        def take() -> None:
            if incoming.make_room():
                self._session.open_problem(problem, File(source=incoming.path, is_plain=True))
                self._tell([accounted(reading, problem).sentence], incoming)

        return take

    def _ask(self, dialog: QDialog, take: Callable[[], None]) -> None:
        self._wishes = None
        if isinstance(dialog, ImportDialog):
            self.offer = offer = FleetOffer()
            dialog.extras.addWidget(offer)
            dialog.changed.connect(offer.show_reading)
            offer.show_reading(dialog.attempt.reading)
            dialog.accepted.connect(lambda: setattr(self, "_wishes", offer.wishes()))
        super()._ask(dialog, take)

    def completed(self, reading: Reading) -> tuple[Any, Reading]:
        places, wishes, self._wishes = reading.problem, self._wishes, None
        if wishes is None:
            return places, replace(reading, notes=reading.notes + unused_columns_note(places))
        places = replace(places, constraints=replace(places.constraints, start=wishes[1]))
        problem = FleetProblem(places, wishes[0])
        try:
            return problem, accounted(reading, problem)
        except InputError:  # the banner names the cell, which can be corrected in the table
            return problem, reading

    def offers(self) -> dict[str, Callable[[], object]]:
        problem = self._session.problem
        is_unused = problem.kind == "route" and roles_of(problem.listed.columns)
        return {"Plan vehicles": self.plan_vehicles} if is_unused else {}
