"""A matrix as the record that the store keeps, from which `export` writes its experiment file."""

import glob
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, get_origin

from skewbench.experiment.entries import Entry
from skewbench.experiment.keys import ExperimentKeys
from skewbench.matrix.matrix import Matrix
from skewbench.matrix.method_keys import MethodKeys
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.digests import file_sha256
from skewbench.storage.options import declarations
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.manifest import by_axis
from skewbench.storage.results.records import Fragment, Record, digest_of

# `[cluster]` is left out, since it names machines and decides no result.
PLAIN_KEYS = [
    key
    for key, value_type, *_ in declarations(ExperimentKeys)
    if get_origin(value_type) is not list
]


def record_of(matrix: Matrix) -> Record:
    method_keys = MethodKeys(matrix.experiment.folder)

    def method(entry: Entry) -> Fragment:
        fragment = Fragment()
        fragment.keys = method_keys.table_of(entry, fragment)
        return fragment

    return Record(
        matrix.extent,
        _settings(matrix, method_keys),
        _sources(matrix),
        needs={
            name: [_loaded_name(matrix.datasets[member]) for member in (name, *trainers)]
            for name, trainers in matrix.trainers.items()
        },
        methods={
            factor: {
                entry.name: method(entry) for entry in getattr(matrix.experiment, f"{factor}s")
            }
            for factor in FACTORS
        },
        digests={
            axis: {name: digest_of(meaning) for name, meaning in named.items()}
            for axis, named in by_axis(matrix.meanings).items()
        },
    )


def _settings(matrix: Matrix, method_keys: MethodKeys) -> Fragment:
    experiment, fragment = matrix.experiment, Fragment()

    def as_text(value: Any) -> Any:
        is_code = callable(value) or (isinstance(value, str) and ":" in value)
        return method_keys.path_of(value, fragment) if is_code else value

    validation = {"scheme": experiment.validation.scheme_name} | experiment.validation.scheme_keys
    if splitter := validation.pop("splitter", None):
        fragment.doubts.append(
            f"The folds came from {type(splitter).__name__}, which only Python can pass."
        )
    keys = {key: getattr(experiment, key) for key in PLAIN_KEYS} | {
        "metrics": [metric for metric in experiment.metrics if ":" not in metric],
        "preprocess": [method_keys.table_of(entry, fragment) for entry in experiment.preprocess],
        "validation": validation,
        "tuning": {key: as_text(value) for key, value in experiment.tuning if value is not None},
    }
    fragment.keys = {key: value for key, value in keys.items() if value not in (None, [])}
    return fragment


def _loaded_name(dataset: Dataset) -> str:
    """Variants, and the releases in one file, share it."""
    return dataset.provenance.request.name


def _sources(matrix: Matrix) -> dict[str, Fragment]:
    sources: dict[str, Fragment] = {}
    hashes: dict[str, str | None] = {}
    for name, dataset in {
        _loaded_name(dataset): dataset for dataset in matrix.datasets.values()
    }.items():
        source = _source(dataset, "data")
        # Two folders may each have had a file of one name.
        if any(
            path in hashes and (not sha or sha != hashes[path])
            for path, sha in source.files.items()
        ):
            source = _source(dataset, f"data/{len(sources) + 1}")
        sources[name], hashes = source, hashes | source.files
    return sources


def _source(dataset: Dataset, folder: str) -> Fragment:
    request, files = dataset.provenance.request, dataset.provenance.files
    name = request.name
    source, others = Fragment(dict(request.keys)), list(map(Path, files.other_paths))
    stem = re.sub(r"[^\w.-]", "_", name)
    if request.collection:
        source.keys["path"] = f"{request.collection}:{request.member}"
    else:
        source.keys["path"] = f"{folder}/{files.name or f'{stem}.parquet'}"
        source.files[source.keys["path"]] = _sha256(Path(dataset.source)) if files.name else None
    if files.test_name is not None:
        source.keys["test_data"] = f"{folder}/{stem}-test-{files.test_name or 'rows.parquet'}"
        source.files[source.keys["test_data"]] = _sha256(others[-1]) if others else None
    elif files.pattern:
        source.keys["path"] = f"{folder}/{glob.escape(files.pattern[:-1])}*"
        source.files |= {f"{folder}/{file.name}": _sha256(file) for file in others}
    if "" in (files.name, files.test_name):
        source.doubts.append(
            f"{name} was a DataFrame. It needs to be saved as Parquet, with no index."
        )
    return source


def _sha256(path: Path) -> str | None:
    with suppress(OSError):
        return file_sha256(path)
    return None
