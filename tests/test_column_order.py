import runpy
from pathlib import Path

import pytest

QA = runpy.run_path(str(Path(__file__).parents[1] / "qa/studies/column_order.py"))


@pytest.mark.parametrize("method", QA["COMPARED"])
def test_no_result_changes_with_the_order_of_the_columns(method):
    assert QA["count_changes"](method, models=5) == (0, 15)
