"""Scores, which are higher for better, and the errors that they stand for."""

from typing import NamedTuple, TypeVar

from curvecast.arrays import Floats

Values = TypeVar("Values", float, Floats)

_WORDS = {
    "f1": "F1",
    "f1_macro": "macro-F1",
    "f1_weighted": "weighted F1",
    "r2": "R²",
    "roc_auc": "ROC AUC",
    "top_k_accuracy": "top-k accuracy",
    "neg_root_mean_squared_error": "RMSE",
}


class Score(NamedTuple):
    name: str
    """As scikit-learn spells it."""
    perfect: float
    """That of a model without mistakes: 1, or 0 for a negated error."""

    @property
    def words(self) -> str:
        """For a negated error, those of the error itself."""
        return _WORDS.get(self.name, self.name.removeprefix("neg_").replace("_", " "))

    def flipped(self, values: Values) -> Values:
        """Errors to scores, or scores to errors."""
        return self.perfect - values
