"""Each kind of problem has a package here, with its workspace, panels and views."""

from tsp_studio.shell.entry import Entry

# This is the window's one table from kind to workspace. Each is built when it is first shown.
WORKSPACES = [
    Entry(
        "Route",
        ("route", "fleet"),
        "tsp_studio.kinds.fleet.workspace:FleetWorkspace",
        "Find the shortest way through a set of stops, for one vehicle or several.",
    ),
    Entry(
        "Function",
        ("function", "front", "ordering", "bits"),
        "tsp_studio.kinds.function.workspace:FunctionWorkspace",
        "Find the best point of a formula.",
    ),
    Entry(
        "Formula fit",
        ("fit", "model"),
        "tsp_studio.kinds.regression.workspace:FitWorkspace",
        "Evolve a formula that fits your data.",
    ),
    Entry(
        "Compare",
        (),
        "tsp_studio.compare.workspace:CompareWorkspace",
        "Race methods, or test them over many seeds.",
    ),
]
