"""What the default method sees of a pair: nine misfits for each direction, and their context.

Theory gives each misfit its sign: under its own assumptions, it is smaller in the true direction.
"""

import math

import numpy as np

from andrey.pairs.coefficients import (
    additive_misfit,
    location_scale_misfit,
    regression_error,
    without_rounding_error,
)
from andrey.pairs.models import EXACT, Hypothesis, dependence, dependence_test
from andrey.pairs.variable import Variable

MOST_ROWS = 8000  # of the pairs that the weights were fitted on; more rows count as this many
_SIGNIFICANT = math.exp(2)  # times 1 / rows: more dependence than chance gives
_MOST_CONTEXT = 8.0  # a pair unlike any simulated one is not extrapolated


def pair_features(
    forward: Hypothesis, backward: Hypothesis
) -> tuple[dict[str, float], dict[str, float]]:
    """The contrasts, which change sign when the variables swap, and the context, which stays."""
    there, back = _misfits(forward), _misfits(backward)
    contrasts = {name: without_rounding_error(back[name] - there[name]) for name in there}
    x, y = forward.cause, forward.effect
    log_rows = math.log(x.rows)

    def least(name: str) -> float:
        return min(there[name], back[name])

    context = {
        "constant": 1.0,
        "rows": math.log(min(x.rows, MOST_ROWS) / 500),
        "dependence": math.sqrt(dependence(x.ranks, y.ranks)),
        "significance": math.log1p(min(-dependence_test(x, y).log_p_value, 100)),
        "curvature": least("freedom"),
        "unexplained": least("ranked_error"),
        "ties": max(x.counts.max(), y.counts.max()) / x.rows,
        # Whether some model fits at all, in multiples of the dependence that chance gives.
        "post_nonlinear_misfit": least("post_nonlinear") + log_rows,
        "location_scale_misfit": least("location_scale") + log_rows,
    }
    return contrasts, {k: min(max(v, -_MOST_CONTEXT), _MOST_CONTEXT) for k, v in context.items()}


def _misfits(model: Hypothesis) -> dict[str, float]:
    """Nobody knows the scale on which a mechanism is simple, so several scales are tried."""
    cause, effect = model.cause, model.effect
    unskewed = Hypothesis(cause.unskewed, effect.unskewed)
    ranked = Hypothesis(cause.bell_scores, effect.bell_scores)
    return {
        # The noise is independent of the cause.
        "linear": _linear_rejection(cause, effect),
        "post_nonlinear": additive_misfit(_likeliest_rescaling(model)),
        "location_scale": location_scale_misfit(model),
        "ranked_location_scale": location_scale_misfit(ranked),
        # The cause predicts the effect better than the reverse.
        "spread": _log_spread(model),
        "unskewed_spread": _log_spread(unskewed),
        "unskewed_reci": regression_error(unskewed),
        "ranked_error": math.log(ranked.unexplained),
        # The mechanism is simpler than its reverse, which must bend to the cause's distribution.
        "freedom": math.log(model.curve.freedom),
    }


def _linear_rejection(cause: Variable, effect: Variable) -> float:
    """Near 0 where a line leaves independent residuals (Shimizu et al. 2006), else near 1."""
    residuals = effect.values - cause.values * (cause.values @ effect.values / cause.rows)
    if residuals.std() < EXACT:
        return 0.0
    excess = (1 + cause.rows * dependence(cause, Variable(residuals))) / _SIGNIFICANT
    return excess**3 / (1 + excess**3)


def _likeliest_rescaling(model: Hypothesis) -> Hypothesis:
    """Zhang and Hyvärinen (2009), with the effect's scale chosen as by Box and Cox (1964)."""
    options = [(model, 0.0)]
    options += [(Hypothesis(model.cause, v), stretch) for v, stretch in model.effect.logarithms]
    return min(options, key=lambda option: math.log(option[0].unexplained) / 2 - option[1])[0]


def _log_spread(model: Hypothesis) -> float:
    return float(np.log(model.location_scale.scale).mean())
