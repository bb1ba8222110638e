"""Declares the options that several commands share."""

import csv
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tsp_core.errors import InputError, quoted


def searching(name: str, help: str, metavar: str | None = None) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="Search", show_default=False)


def stopping(name: str, help: str, metavar: str) -> Any:
    panel = "When to stop (without any: once converged)"
    return Option(name, help=help, metavar=metavar, rich_help_panel=panel)


def reading(name: str, help: str, metavar: str | None) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="Reading the file")


def travelling(name: str, help: str, metavar: str) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="Streets and costs")


Roads = Annotated[
    Path | None, travelling("--roads", "An OpenStreetMap extract to travel on.", "EXTRACT")
]
Travel = Annotated[str | None, travelling("--travel", "The default is car.", "car|bicycle|foot")]
Minimize = Annotated[str | None, travelling("--minimize", "The default is time.", "time|distance")]
Costs = Annotated[Path | None, travelling("--costs", "A matrix for these stops.", "MATRIX")]


def of_fleet(name: str, help: str, metavar: str | None = None) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="Several vehicles")


Vehicles = Annotated[int | None, of_fleet("--vehicles", "Plan with loads and hours.", "N")]
Capacity = Annotated[float | None, of_fleet("--capacity", "What each can carry.", "Q")]
Depot = Annotated[str | None, of_fleet("--depot", "By default the stop called depot.", "STOP")]
Shift = Annotated[str | None, of_fleet("--shift", "When they work.", "08:00-17:00")]
FleetTable = Annotated[Path | None, of_fleet("--fleet", "A table of unequal vehicles.", "TABLE")]
Speed = Annotated[float | None, of_fleet("--speed", "Where there are no streets.", "KMH")]
Algorithm = Annotated[str, searching("--algorithm", "The method. The default is auto.", "NAME")]
Set = Annotated[list[str] | None, searching("--set", "A setting of the method.", "KEY=VALUE")]
Seed = Annotated[int | None, searching("--seed", "The same seed repeats a run.", "N")]
Threads = Annotated[int | None, searching("--threads", "The default is every core.", "N")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Time = Annotated[float | None, stopping("--time", "After this many seconds of search.", "S")]
Generations = Annotated[int | None, stopping("--generations", "After this generation.", "N")]
Evaluations = Annotated[int | None, stopping("--evaluations", "After this many candidates.", "N")]
Target = Annotated[float | None, stopping("--target", "At a result this good.", "VALUE")]
Stagnation = Annotated[
    int | None, stopping("--stagnation", "After this many generations without gain.", "N")
]
Encoding = Annotated[str | None, reading("--encoding", "Such as utf-8, cp1252 or gbk.", "NAME")]
Decimal = Annotated[str | None, reading("--decimal", 'The decimal mark: "." or ",".', "MARK")]
Sheet = Annotated[
    str | None, reading("--sheet", "The sheet of a workbook, or a key in JSON.", "NAME")
]
Columns = Annotated[
    str | None, reading("--columns", "The coordinates, by heading or number from 1.", "A,B")
]
NameColumn = Annotated[str | None, reading("--name-column", "The stops' names.", "C")]
CostColumn = Annotated[str | None, reading("--cost-column", "In a list of legs.", "C")]
Kind = Annotated[str | None, reading("--kind", "What a table holds.", "stops|matrix|legs")]
Labels = Annotated[
    str | None, reading("--labels", "Where a matrix has them.", "none|top|side|both")
]
NoLeg = Annotated[str | None, reading("--no-leg", "The cost that means no road.", "VALUE|none")]
SkipEmpty = Annotated[
    bool, reading("--skip-empty", "Leave out stops without a coordinate or a sure address.", None)
]
Coordinates = Annotated[
    str | None,
    reading("--coordinates", "What the coordinate columns hold, in order.", "xy|latlon|lonlat"),
]


def settings_of(
    assignments: list[str] | None, usage: str = "--set needs KEY=VALUE, as in population=200"
) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"{usage}, not {quoted(assignment)}.")
        settings[name.strip()] = value
    return settings


def items_of(text: str) -> tuple[str, ...]:
    """Split a list at its commas. An item that holds one stands in quotes."""
    return tuple(next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True)))
