"""The recipe's reward terms, and how much each one counts."""

import numpy as np

from feature.objective import COUNTED, OBJECTIVES, automatic_weight
from feature.rewards import TERMS
from feature.settings import RECIPE, RecipeError, pick

REWARD = RECIPE["reward"]
HEAD_WEIGHTS = [REWARD["terms"], REWARD["duration_terms"] or REWARD["terms"]]


def _counts(name: str, weight: float | str) -> bool:
    pick(TERMS, name, "reward.terms")
    if weight == "auto" and not any(name in objective for objective in OBJECTIVES.values()):
        raise RecipeError(f"reward.terms.{name}: no objective counts this term, so give it a number instead of `auto`")
    return bool(COUNTED.get(name) if weight == "auto" else weight)


CHOSEN = {name: TERMS[name] for weights in HEAD_WEIGHTS for name, weight in weights.items() if _counts(name, weight)}
if not CHOSEN:
    raise RecipeError(f"reward.terms: none of them counts for the objective `{RECIPE['objective']}`")


def term_weights(level: dict[str, float]) -> np.ndarray:
    """[head, term], at this level of traffic."""
    given = [[(name, weights.get(name, 0.0)) for name in CHOSEN] for weights in HEAD_WEIGHTS]
    return np.array([[automatic_weight(name, level) if w == "auto" else w for name, w in head] for head in given])


class Balancing:
    """`reward.normalise` and `reward.adapt`: factors on the weights, which change as learning goes on."""

    def __init__(self) -> None:
        self.state = {"usual": np.zeros(len(CHOSEN)), "recent": np.zeros(len(CHOSEN)), "emphasis": np.ones(len(CHOSEN))}

    def update(self, sizes: np.ndarray, updates: int) -> np.ndarray:
        """Take in one batch's mean size of each term, and return a factor for each term."""
        usual, recent, emphasis = self.state["usual"], self.state["recent"], self.state["emphasis"]
        usual += (sizes - usual) / (updates + 1)
        recent += (sizes - recent) * max(0.01, 1 / (updates + 1))
        if REWARD["adapt"]:
            lagging = np.argmax(recent / (usual + 1e-6))  # the term that has improved least
            emphasis[lagging] *= 1 + REWARD["adapt"]
            emphasis[:] = np.clip(emphasis / emphasis.mean(), 0.5, 2)
        return emphasis / (usual + 1e-6 if REWARD["normalise"] else 1)
