"""RUSBoost that does not give up on one unlucky sample."""

import warnings
from typing import Any

from imblearn import ensemble
from sklearn.utils import check_random_state

from skewbench.tasks.method import Adjusted

MOST_DRAWS = 50


class RUSBoostClassifier(ensemble.RUSBoostClassifier):
    """imbalanced-learn's, which raises if its first stump errs on half of the rows. This draws again.

    Parameters
    ----------
    estimator, n_estimators, learning_rate, algorithm, sampling_strategy, replacement, random_state
        As for `imblearn.ensemble.RUSBoostClassifier`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        seed, further = self.random_state, check_random_state(self.random_state)
        try:
            for _ in range(MOST_DRAWS):
                try:
                    return super().fit(X, y, sample_weight)
                except ValueError as error:
                    if "worse than random" not in str(error):
                        raise
                warnings.warn(
                    "the first sample gave no useful stump, so it was drawn again", Adjusted, stacklevel=2
                )
                self.random_state: Any = further.randint(2**31)
        finally:
            self.random_state = seed
        raise ValueError(
            f"by its definition, boosting needs a stump that beats chance, and {MOST_DRAWS} samples gave none"
        )
