"""The training lab."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import traitlets

from floatbook.core import get_format, round_to
from floatbook.training import Run
from floatbook.training.experiments import EXPERIMENTS, REMEDIES, RIVALS, choices
from floatbook.training.scaling import SMALLEST_SCALE
from floatbook.widgets import still
from floatbook.widgets.base import Lab
from floatbook.widgets.waiting import run_with_progress

HISTOGRAM_POWERS = (-56, 24)


class TrainingLab(Lab):
    """Failing runs with a switch for each remedy. Every combination is trained beforehand.

    Name one experiment ("stall", "nan" or "flat") to show it alone. `offer` limits the switches,
    and `remedies` lists those that are on. `hide="outcome"` conceals all but the gradients.
    """

    module = "training_lab"
    parts = ("outcome",)

    experiment = traitlets.Unicode().tag(sync=True)
    remedies = traitlets.List(traitlets.Unicode()).tag(sync=True)
    results = traitlets.Dict(read_only=True).tag(sync=True)

    def __init__(
        self, experiment: str | None = None, offer: Sequence[str] = tuple(REMEDIES), **traits: Any
    ) -> None:
        names = list(EXPERIMENTS) if experiment is None else [experiment]
        _require_known("experiment", names, list(EXPERIMENTS))
        _require_known("remedy", offer, list(REMEDIES))
        self._offers = {
            name: [remedy for remedy in EXPERIMENTS[name].remedies if remedy in offer]
            for name in names
        }
        super().__init__(experiment=names[0], **traits)
        runs = [
            partial(EXPERIMENTS[name].run, *remedies)
            for name, offered in self._offers.items()
            for remedies in choices(offered)
        ]
        run_with_progress("Training run", runs)
        self.set_trait(
            "results",
            {
                "experiments": [_experiment_data(*each) for each in self._offers.items()],
                "labels": {name: REMEDIES[name].label for name in offer},
                "rivals": RIVALS,
                "powers": HISTOGRAM_POWERS,
            },
        )

    @traitlets.validate("experiment")
    def _shown_experiment(self, proposal: dict[str, str]) -> str:
        _require_known("experiment", [proposal["value"]], list(self._offers))
        return proposal["value"]

    @traitlets.validate("remedies")
    def _offered_remedies(self, proposal: dict[str, list[str]]) -> list[str]:
        offered = [name for name in REMEDIES if any(name in o for o in self._offers.values())]
        _require_known("remedy", proposal["value"], offered)
        if set(RIVALS) <= set(proposal["value"]):
            raise ValueError(f"Choose one of {' and '.join(RIVALS)}.")
        return proposal["value"]

    def _offered(self) -> object:
        return self._offers

    @property
    def run(self) -> Run:
        """The run on show."""
        offered = self._offers[self.experiment]
        return EXPERIMENTS[self.experiment].run(*(r for r in offered if r in self.remedies))

    def still(self) -> str:
        tables = []
        for name, offered in self._offers.items():
            experiment = EXPERIMENTS[name]
            rows = [("None", experiment.run())]
            rows += [(REMEDIES[remedy].label, experiment.run(remedy)) for remedy in offered]
            tables.append(still.table(experiment.description, ["Remedy", "Result"], rows))
        return "".join(tables)


def _require_known(kind: str, names: Sequence[str], known: Sequence[str]) -> None:
    if isinstance(names, str):
        raise TypeError(f"Give a list of names, such as [{names!r}].")
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"This lab has no {kind} {unknown[0]!r}. Choose from {', '.join(known)}.")


def _experiment_data(name: str, offered: list[str]) -> dict[str, Any]:
    experiment = EXPERIMENTS[name]
    fmt = get_format(experiment.format)
    return {
        "name": name,
        "title": experiment.title,
        "description": experiment.description,
        "format": fmt.name,
        # As powers of two: where values round to zero, turn normal and overflow.
        "limits": [fmt.emin - fmt.mantissa_bits - 1, fmt.emin, fmt.emax + 1],
        "remedies": offered,
        "reference": _run_data(experiment.in_float32()),
        "runs": {" ".join(each): _run_data(experiment.run(*each)) for each in choices(offered)},
    }


def _run_data(run: Run) -> dict[str, Any]:
    sizes = np.abs(run.gradients[np.isfinite(run.gradients) & (run.gradients != 0)])
    low, high = HISTOGRAM_POWERS
    counts = np.bincount(np.clip(np.frexp(sizes)[1] - 1, low, high - 1) - low, minlength=high - low)
    return {
        "accuracy": round(100 * run.accuracy),
        "nanStep": run.nan_step,
        "skipped": len(run.skipped),
        "lastScale": math.log2(run.scales[-1]),
        "isScaleAtFloor": run.scales[-1] == SMALLEST_SCALE,
        "steps": run.steps,
        "loss": [round(loss, 2) if math.isfinite(loss) else None for loss in run.loss],
        "lost": [round(100 * share) for share in run.lost],
        "shareLost": round(run.share_lost, 7),
        "histogram": np.ceil(100 * counts / counts.max()).astype(int).tolist(),
        "vanished": round(float(np.mean(round_to(sizes, run.settings.gradients) == 0)), 7),
    }
