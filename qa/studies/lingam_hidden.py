"""ParceLiNGAM with one node in five hidden, beside the published rule on the same kernels.

An error is a true direct cause that is not drawn as `-->`, or a `-->` that is none. A path through
hidden nodes alone counts as direct.
"""

import numpy as np
from scipy.stats import chi2

import andrey
from andrey.independence.hsic import embed, hsic_test
from andrey.methods.lingam.pruning import prune_order
from andrey.methods.lingam.sample import Sample

SIZES = (8, 16, 24)
SEEDS = range(100, 108)
ALPHA = 0.1


def hidden_case(regime, observed, seed):
    """The observed rows, and which observed variable directly causes which."""
    d = observed * 5 // 4
    dataset = andrey.data.simulate(regime, d=d, n=2000, seed=seed, noise="uniform")
    causes = dataset.truth.to_numpy() == 1
    for hidden in range(observed, d):  # the columns are shuffled, so these are any
        causes |= np.outer(causes[:, hidden], causes[hidden])
    return dataset.table.values[:, :observed], causes[:observed, :observed]


def published_rule(values):
    """Fisher's combination of a residual's tests against all other variables, as they are."""
    sample = Sample.of(values)
    embeddings = list(map(embed, sample.series))
    remaining, sinks = list(range(len(embeddings))), []
    while len(remaining) > 1:
        series = sample.series[remaining]
        residuals = map(embed, np.linalg.solve(series @ series.T, series))
        statistics = [
            -2 * sum(hsic_test(embeddings[u], residual).log_p_value for u in remaining if u != v)
            for v, residual in zip(remaining, residuals, strict=True)
        ]
        if chi2.sf(min(statistics), 2 * len(remaining) - 2) < ALPHA / (len(embeddings) - 1):
            break
        sinks.insert(0, remaining.pop(np.argmin(statistics)))
    order = np.array(remaining + sinks)
    weights = prune_order(sample, order, "adaptive_lasso", unordered=len(remaining))
    return sample.output(order, weights, "pag", "published", {}, len(remaining))


def errors():
    rules = {"Known rule": published_rule, "Andrey": andrey.bottom_up_parce_lingam}
    for graph, regime in {"Erdős-Rényi": "linear_gauss_er", "Scale-free": "lingam_sf"}.items():
        for observed in SIZES:
            tables, truths = zip(*(hidden_case(regime, observed, s) for s in SEEDS), strict=True)
            truth = np.array(truths)
            row = {"Graph": graph, "Observed": observed}
            row["Empty graph"] = f"{truth.sum() / len(SEEDS):.1f}"
            for name, rule in rules.items():
                drawn = np.array([rule(values).structure.to_numpy() == 1 for values in tables])
                wrong, false = (drawn != truth).sum(), (drawn > truth).sum()
                row[name] = f"{wrong / len(SEEDS):.1f} ({false / len(SEEDS):.1f})"
            yield row
