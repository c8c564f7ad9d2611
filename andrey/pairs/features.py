"""What the default method sees of a pair: the coefficients' misfits, and when to trust each."""

import math

import numpy as np

from andrey.pairs.coefficients import MISFITS
from andrey.pairs.models import Hypothesis, dependence, dependence_test

MOST_ROWS = 8000  # of the pairs that the weights were fitted on; more rows count as this many


def pair_features(forward: Hypothesis, backward: Hypothesis) -> tuple[np.ndarray, np.ndarray]:
    """The contrasts, which change sign when the variables swap, and the context, which stays."""
    there, back = (np.array(list(one_way(model).values())) for model in (forward, backward))
    both = list(either_way(forward).values())
    return back - there, np.concatenate([(there + back) / 2, both])


def one_way(model: Hypothesis) -> dict[str, float]:
    cause, effect, spread = model.cause, model.effect, model.location_scale
    log_rows = math.log(cause.rows)
    ranked = Hypothesis(cause.bell_scores, effect.bell_scores)
    log_scale, log_error = np.log(spread.scale), math.log(model.unexplained)
    line_error = 1 - (cause.values @ effect.values / cause.rows) ** 2
    features = {name: misfit(model) for name, misfit in MISFITS.items()}
    return features | {
        # In multiples of what chance gives.
        "anm_excess": features["anm"] + log_rows,
        "location_scale_excess": features["location_scale"] + log_rows,
        "entropy": cause.entropy,
        "span": math.log(cause.span),
        "skewness": math.log1p(cause.skewness),
        "kurtosis": math.log(cause.kurtosis),
        "levels": math.log(min(len(cause.levels) / min(cause.rows, 50), 1)),
        "commonest": cause.counts.max() / cause.rows,
        "error": log_error,
        "curvature": math.log((line_error + 1e-4) / (model.unexplained + 1e-4)),
        "freedom": math.log(model.curve.freedom),
        "noise_entropy": model.noise.entropy,
        "noise_skewness": math.log1p(model.noise.skewness),
        "scale": log_scale.mean(),
        "scale_variation": log_scale.std(),
        "scaled_noise_entropy": spread.noise.entropy,
        "scaled_noise_skewness": math.log1p(spread.noise.skewness),
        "scaled_noise_kurtosis": math.log1p(spread.noise.kurtosis),
        # The joint entropy that each model implies, which the true model makes least.
        "additive_entropy": cause.entropy + model.noise.entropy + log_error / 2,
        "location_scale_entropy": cause.entropy
        + spread.noise.entropy
        + log_scale.mean()
        + math.log(((effect.values - spread.location) / spread.scale).std() + 1e-3),
        "ranked_error": math.log(ranked.unexplained),
        "ranked_scale": np.log(ranked.location_scale.scale).mean(),
        "ranked_anm": MISFITS["anm"](ranked),
        "ranked_location_scale": MISFITS["location_scale"](ranked),
    }


def either_way(model: Hypothesis) -> dict[str, float]:
    x, y = model.cause, model.effect
    return {
        "rows": math.log(min(x.rows, MOST_ROWS)),
        "correlation": abs(x.values @ y.values) / x.rows,
        "rank_correlation": abs(x.ranks.values @ y.ranks.values) / x.rows,
        "dependence": math.sqrt(dependence(x.ranks, y.ranks)),
        "significance": math.log1p(min(-dependence_test(x, y).log_p_value, 100)),
    }
