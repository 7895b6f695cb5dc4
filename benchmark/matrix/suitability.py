"""Whether a classifier's row and options suit the data sets that it is to be tested on."""

from collections.abc import Sequence

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError, listed, unknown
from skewbench.tasks.methods.recipe import ClassifierRecipe


def check_suits(classifier: ClassifierRecipe, datasets: Sequence[Dataset]) -> None:
    if classifier.method.size_parameter:
        _check_size(classifier, datasets)
    for dataset in datasets:
        _check_features(classifier, dataset)
        _check_values_per_class(classifier, dataset)


def _check_size(classifier: ClassifierRecipe, datasets: Sequence[Dataset]) -> None:
    lacking = [
        dataset.name
        for dataset in datasets
        if not dataset.size_parts or set(dataset.size_parts) - set(dataset.features)
    ]
    if lacking:
        need = f"a feature that is the module's size in {listed(lacking)}"
        raise InputError(f"{classifier.name} needs {need}: --size.")
    if classifier.options.only:
        raise InputError(f"{classifier.name} reads the size alone, so it takes no `only`.", "only")


def _check_features(classifier: ClassifierRecipe, dataset: Dataset) -> None:
    for name in classifier.options.only:
        if name not in dataset.features:
            problem = unknown("feature", name, dataset.features)
            raise InputError(f'classifier "{classifier.name}" on {dataset.name}: {problem}', "only")


def _check_values_per_class(classifier: ClassifierRecipe, dataset: Dataset) -> None:
    for parameter in classifier.method.per_class:
        for value in classifier.values_of(parameter):
            if value is not None and len(value) != dataset.n_classes:
                raise InputError(
                    f'classifier "{classifier.name}": {dataset.name} has {dataset.n_classes} '
                    f"classes, so `{parameter}` needs as many numbers."
                )
