"""Stratified folds, as scikit-learn draws them."""

from typing import Any

import numpy as np

from skewbench.storage.datasets.dataset import Split


def stratified_folds(
    y: np.ndarray, groups: np.ndarray | None, folds: int, seed: Any
) -> list[Split]:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if groups is None:
        splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
        return list(map(Split._make, splitter.split(y, y)))
    # The splitter's own shuffle upsets its stratification, so the groups are renumbered at random.
    renumbered = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    return list(map(Split._make, StratifiedGroupKFold(folds).split(y, y, renumbered)))
