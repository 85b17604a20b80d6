"""Optuna's part: which settings to try next, and when a trial is too far behind to finish."""

import warnings
from statistics import fmean
from typing import Any

from signalkit.errors import import_extra
from signalkit.tuning.journal import Journal, Trial
from signalkit.tuning.space import Parameter, Space
from signalkit.tuning.subjects import Changes

RANDOM_TRIALS = 6
PRUNE_BELOW = 0.15  # the p-value of Wilcoxon's test against the best trial, on the same games


class Round:
    """Trials that run together. The study is rebuilt from the journal, so a resumed search proposes the same ones."""

    def __init__(self, space: Space, start: Changes, journal: Journal, count: int) -> None:
        """`start` holds the starting point's value of each parameter."""
        optuna = self._optuna = import_extra("optuna", "tune")
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._journal, self._parameters = journal, space.parameters
        self._distributions = {key: self._distribution(each) for key, each in space.parameters.items()}
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            seed = space.seed * 100_000 + len(journal.trials)
            study = optuna.create_study(
                direction="maximize",
                sampler=optuna.samplers.TPESampler(
                    seed=seed, n_startup_trials=RANDOM_TRIALS, multivariate=True, constant_liar=True
                ),
                pruner=optuna.pruners.WilcoxonPruner(p_threshold=PRUNE_BELOW),
            )
        for trial in journal.trials:
            study.add_trial(self._to_optuna(trial, start))
        self._asked = [study.ask(self._distributions) for _ in range(count)]
        self._reported = [0] * count
        self.changes = [self._from_point(trial.params) for trial in self._asked]

    def is_behind(self, index: int, values: list[float]) -> bool:
        """`values` are all of the trial's games so far."""
        for game, gain in list(enumerate(self._journal.gains(values)))[self._reported[index] :]:
            self._asked[index].report(gain, game)
        self._reported[index] = len(values)
        with warnings.catch_warnings(action="ignore"):  # scipy's, about small samples and ties
            return bool(self._asked[index].should_prune())

    def _to_optuna(self, trial: Trial, start: Changes) -> Any:
        """A trial that Wilcoxon's test stopped is told as complete, with its mean so far, as Optuna's manual advises.

        Told as pruned, it would be ranked by its last game alone. A trial with no games ranks below all that have
        some: first by how long it trained, and last if it failed.
        """
        gains, point = self._journal.gains(trial.values), self._to_point(start | trial.changes)
        return self._optuna.trial.create_trial(
            state=self._optuna.trial.TrialState["COMPLETE" if gains else "PRUNED"],
            value=fmean(gains) if gains else None,
            params=point,
            distributions={key: self._distributions[key] for key in point},
            intermediate_values=dict(enumerate(gains or trial.curve)),
        )

    def _distribution(self, parameter: Parameter) -> Any:
        kinds = self._optuna.distributions
        if parameter.choices:  # by position, since Optuna takes no list or table as a choice
            return kinds.CategoricalDistribution(range(len(parameter.choices)))
        kind = kinds.IntDistribution if parameter.whole else kinds.FloatDistribution
        return kind(*parameter.examples[:2], log=parameter.log)

    def _to_point(self, changes: Changes) -> dict[str, Any]:
        """Leaves out a value of the starting point that lies outside the space."""
        point: dict[str, Any] = {}
        for key, value in changes.items():
            each = self._parameters[key]
            if value in each.choices:
                point[key] = each.choices.index(value)
            elif not each.choices and isinstance(value, int | float) and each.examples[0] <= value <= each.examples[1]:
                point[key] = value
        return point

    def _from_point(self, point: dict[str, Any]) -> Changes:
        changes = {}
        for key, each in self._parameters.items():
            if each.choices:
                changes[key] = each.choices[point[key]]
            else:
                low, high = each.examples[:2]
                changes[key] = point[key] if each.whole else min(max(float(f"{point[key]:.3g}"), low), high)
        return changes
