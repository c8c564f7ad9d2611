"""One module for each family of table, with its test, its score, its penalty and its class.

To add a family, subclass `Model` and `register` it. Every score search then takes its name as
`model=`.
"""

from andrey.models.base import Model, ScoreSettings
from andrey.models.choice import model_for, register
from andrey.statistics.residuals import Families

__all__ = ["Families", "Model", "ScoreSettings", "model_for", "register"]
