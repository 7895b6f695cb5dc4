"""What a sampler is asked for where there are more than two classes."""

import copy
from typing import Any

import numpy as np
from imblearn import combine, over_sampling, under_sampling
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.under_sampling.base import BaseUnderSampler
from imblearn.utils import check_sampling_strategy

COMBINED = (combine.SMOTEENN, combine.SMOTETomek)


def asked_for(sampler: Any, sizes: Any) -> Any:
    sampler = copy.deepcopy(sampler)
    sampler.sampling_strategy = sizes
    return sampler


def with_ratio_per_class(sampler: Any, y: np.ndarray) -> Any:
    """Each class is held to the ratio against the largest or, by an undersampler, the smallest."""
    if not isinstance(ratio := getattr(sampler, "sampling_strategy", None), float):
        return sampler
    labels, counts = np.unique(y, return_counts=True)
    if isinstance(sampler, BaseOverSampler):
        sizes = np.maximum(counts, int(ratio * counts.max()))
    elif isinstance(sampler, BaseUnderSampler):
        sizes = np.minimum(counts, int(counts.min() / ratio))
    else:
        return sampler
    changed = sizes != counts
    return asked_for(sampler, dict(zip(labels[changed].tolist(), sizes[changed].tolist())))


def sizes_to_reach(sampler: Any, y: np.ndarray) -> dict[int, int]:
    """Of the classes that an oversampler is to add rows to."""
    added = check_sampling_strategy(sampler.sampling_strategy, y, "over-sampling")
    return {int(label): int((y == label).sum() + count) for label, count in added.items() if count}


def smote_of(combined: Any) -> Any:
    return combined.smote or over_sampling.SMOTE(
        sampling_strategy=combined.sampling_strategy, random_state=combined.random_state
    )


def cleaner_of(combined: Any) -> Any:
    if isinstance(combined, combine.SMOTEENN):
        return combined.enn or under_sampling.EditedNearestNeighbours(sampling_strategy="all")
    return combined.tomek or under_sampling.TomekLinks(sampling_strategy="all")
