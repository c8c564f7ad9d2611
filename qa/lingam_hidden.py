"""ParceLiNGAM with one node in five hidden, beside the published rule on the same kernels.

`python qa/lingam_hidden.py [SEEDS [RULE...]]`. An error is a true direct cause that is not drawn as
`-->`, or a `-->` that is none. A path through hidden nodes alone counts as direct.
"""

import sys
from functools import partial

import numpy as np
from scipy.stats import chi2

import andrey
from andrey.independence.hsic import embed, hsic_test, residual_hsic_test
from andrey.methods.lingam.pruning import prune_order
from andrey.methods.lingam.sample import Sample

SIZES = (8, 16, 24)
FIRST_SEED = 100
ALPHA = 0.1


def hidden_case(regime, observed, seed):
    """The observed rows, and which observed variable directly causes which."""
    d = observed * 5 // 4
    dataset = andrey.data.simulate(regime, d=d, n=2000, seed=seed, noise="uniform")
    causes = dataset.truth.to_numpy() == 1
    for hidden in range(observed, d):  # the columns are shuffled, so these are any
        causes |= np.outer(causes[:, hidden], causes[hidden])
    return dataset.table.values[:, :observed], causes[:observed, :observed]


def published_rule(values, test):
    """Fisher's combination of a residual's tests against all other variables, as they are."""
    sample = Sample.of(values)
    embeddings = list(map(embed, sample.series))
    remaining, sinks = list(range(len(embeddings))), []
    while len(remaining) > 1:
        series = sample.series[remaining]
        residuals = map(embed, np.linalg.solve(series @ series.T, series))
        statistics = [
            -2 * sum(test(embeddings[u], residual).log_p_value for u in remaining if u != v)
            for v, residual in zip(remaining, residuals, strict=True)
        ]
        if chi2.sf(min(statistics), 2 * len(remaining) - 2) < ALPHA / (len(embeddings) - 1):
            break
        sinks.insert(0, remaining.pop(np.argmin(statistics)))
    order = np.array(remaining + sinks)
    weights = prune_order(sample, order, "adaptive_lasso", unordered=len(remaining))
    return sample.output(order, weights, "pag", "published", {}, len(remaining))


RULES = {
    "published": partial(published_rule, test=hsic_test),
    "calibrated": partial(published_rule, test=residual_hsic_test),
    "andrey": andrey.bottom_up_parce_lingam,
}


def count(rule, values, truth):
    marks = rule(values).structure.to_numpy()
    drawn = marks == 1
    return truth.sum(), (drawn != truth).sum(), (drawn > truth).sum(), (marks == 3).any(0).sum()


def main(seeds="20", *rules):
    print("Means: true edges (the empty graph's errors), errors, false arrows, size of the block")
    for name in rules or RULES:
        for regime in ("linear_gauss_er", "lingam_sf"):
            for observed in SIZES:
                cases = [hidden_case(regime, observed, FIRST_SEED + k) for k in range(int(seeds))]
                means = np.mean([count(RULES[name], *case) for case in cases], axis=0)
                print(name, regime, observed, *means.round(1), flush=True)
                assert name != "andrey" or means[1] < means[0]


if __name__ == "__main__":
    main(*sys.argv[1:])
