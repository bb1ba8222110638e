"""Each kind of problem has a package here, whose module `kind` describes it to the engine."""

# The engine imports each of these when it first meets a problem of that kind.
BUILT_IN = {
    "route": "tsp_core.kinds.tour.kind:ROUTE",
    "fleet": "tsp_core.kinds.fleet.kind:FLEET",
    "function": "tsp_core.kinds.function.kind:FUNCTION",
    "fit": "tsp_core.kinds.regression.kind:FIT",
    "model": "tsp_core.kinds.regression.kind:MODEL",
    "ordering": "tsp_core.kinds.function.kind:ORDERING",
    "bits": "tsp_core.kinds.function.kind:BITS",
    "front": "tsp_core.kinds.function.kind:FRONT",
}
