"""The tables of a campaign of cause-effect pairs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from andrey.bench.output.blocks import Table
from andrey.bench.scoring.pair_metrics import CONFIDENCE_BINS, DECISION_RATES
from andrey.bench.summaries.results import PairResult, Summary
from andrey.bench.wording import NOTHING, duration

Columns = dict[str, Callable[[PairResult], str]]


def directions(summary: Summary) -> Iterator[Table]:
    columns: Columns = {
        "Accuracy, %": _with_interval("accuracy"),
        "AUC, %": _with_interval("auc"),
        **{f"Surest {rate}%": _alone(f"accuracy_at_{rate}") for rate in DECISION_RATES},
        "Time per pair": lambda r: duration(r.seconds / (r.metrics["pairs"] or 1)),
    }
    caption = (
        ", with a decision forced: weighted accuracy and the mean of the two AUCs "
        "(95% intervals), then accuracy on the share of pairs with the largest scores."
    )
    yield _by_result("Direction", caption, summary.pair_results, columns)


def decisions(summary: Summary) -> Iterator[Table]:
    columns: Columns = {
        "Decided": _with_interval("decided"),
        "Right when decided": _with_interval("decided_accuracy"),
        "Decided, though neither causes": _with_interval("decided_wrongly"),
        "Case right, of four": _with_interval("case_accuracy"),
        "Brier score x 100": _with_interval("brier"),
    }
    caption = ", where the answer may be undecided, in % (95% intervals)."
    yield _by_result("Decisions", caption, _with_probabilities(summary), columns)


def calibration(summary: Summary) -> Iterator[Table]:
    columns: Columns = {f"{low} to {high}%": _bin(low) for low, high in pairwise(CONFIDENCE_BINS)}
    columns["Calibration error, %"] = _with_interval("calibration_error")
    caption = (
        " of the direction, by its stated probability: mean stated / right "
        "(share of the pairs), in %."
    )
    yield _by_result("Calibration", caption, _with_probabilities(summary), columns)


def _with_probabilities(summary: Summary) -> list[PairResult]:
    return [result for result in summary.pair_results if "brier" in result.metrics]


def _by_result(title: str, caption: str, results: Sequence[PairResult], columns: Columns) -> Table:
    rows = []
    for r in results:
        place = [r.size.dataset, f"{r.size.n:,}", str(r.seed), r.solution]
        if r.failure:
            rows.append([*place, NOTHING, r.failure, *[NOTHING] * (len(columns) - 1)])
        else:
            rows.append([*place, f"{r.metrics['pairs']:,.0f}", *(f(r) for f in columns.values())])
    return Table(
        title, caption, ["Data", "Most rows", "Seed", "Solution", "Pairs", *columns], rows, 4
    )


def _percent(result: PairResult, name: str, decimals: int = 0) -> str:
    share = result.metrics.get(name)
    return NOTHING if share is None else f"{100 * share:.{decimals}f}"


def _alone(name: str) -> Callable[[PairResult], str]:
    return lambda result: _percent(result, name)


def _with_interval(name: str) -> Callable[[PairResult], str]:
    def cell(result: PairResult) -> str:
        if result.metrics.get(name) is None:
            return NOTHING
        low, high = (_percent(result, f"{name}_{end}") for end in ("low", "high"))
        return f"{_percent(result, name, 1)} ({low} to {high})"

    return cell


def _bin(lowest: int) -> Callable[[PairResult], str]:
    def cell(result: PairResult) -> str:
        stated, right, share = (
            _percent(result, f"{name}_from_{lowest}") for name in ("stated", "right", "share")
        )
        return NOTHING if stated == NOTHING else f"{stated} / {right} ({share})"

    return cell
