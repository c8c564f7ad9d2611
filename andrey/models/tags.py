"""What each named test and score can do. Nothing else branches on their names."""

from typing import NamedTuple


class TestTags(NamedTuple):
    family: str  # of the model that computes it
    takes_covariances: bool = False  # in place of rows
    minds_skew: bool = True
    shares_the_scores_model: bool = True  # it sees the same dependences as the family's score


class ScoreTags(NamedTuple):
    family: str | None  # None if every model has a score of this name
    setting: str | None  # the keyword that sets its strictness
    is_equivalent: bool = True  # it gives DAGs with the same independences the same cost


TESTS = {
    "fisherz": TestTags("linear", takes_covariances=True),
    "chisq": TestTags("categorical"),
    "gsq": TestTags("categorical"),
    "mixed": TestTags("mixed"),
    "rcot": TestTags("linear", minds_skew=False, shares_the_scores_model=False),
}
SCORES = {
    "bic": ScoreTags(None, "lambda_value"),
    "bdeu": ScoreTags("categorical", "equivalent_sample_size"),
    "k2": ScoreTags("categorical", None, is_equivalent=False),
}
DEFAULT_SCORE = "bic"
