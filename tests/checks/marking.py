"""Grade a function as an assignment's test cells would."""

from floatbook.checks import CheckFailed, find_exercise, require

SEEDS = [0, 1, 2, 3, 4, 20270101, 2**127 + 5]


def findings(fn, name, seeds=(None,), stretch=False):
    """Each failed property's finding, in the order of the report."""
    found = {}
    exercise = find_exercise(name) if isinstance(name, str) else name
    for prop in exercise.properties:
        if prop.stretch == stretch:
            try:
                for seed in seeds:
                    require(fn, prop.name, seed=seed, exercise=exercise)
            except CheckFailed as failure:
                found[prop.name] = failure.finding
    return found
