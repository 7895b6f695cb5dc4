"""From what a user names to data sets."""

import glob
import itertools
import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skewbench.storage.datasets.alteration import Alteration
from skewbench.storage.datasets.collections.catalogue import COLLECTIONS, members
from skewbench.storage.datasets.collections.download import fetch
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.datasets.folds.joining import Pair, from_pairs, with_test_rows
from skewbench.storage.datasets.folds.keel_folds import family_of, in_pairs
from skewbench.storage.datasets.inference.assemble import assemble
from skewbench.storage.datasets.inference.releases import release_in
from skewbench.storage.datasets.provenance import FileNames, Lineage, Request
from skewbench.storage.datasets.readers.formats import data_file, read_table, split_name
from skewbench.storage.datasets.readers.frames import read_frame
from skewbench.storage.datasets.source import Source
from skewbench.storage.errors import InputError, unknown


class _Wanted(NamedTuple):
    """One data set that a source names."""

    source: Source
    name: str
    files: tuple[Path, ...] = ()  # none for a DataFrame, and several for KEEL's folds
    collection: str | None = None


def load(sources: Iterable[Source], folder: Path = Path()) -> list[Dataset]:
    """Read every source. Relative paths start from `folder`."""
    named = [wanted for source in sources for wanted in _named_by(source, folder)]
    named = _with_folds_together(named)
    _check_shared_keys(named)
    datasets: dict[str, Dataset] = {}
    for wanted in named:
        dataset = _read(wanted, folder)
        earlier = datasets.setdefault(dataset.name, dataset)
        if earlier is not dataset and _differ(earlier, dataset):
            raise InputError(
                f'Two data sets are named "{dataset.name}": '
                f"{earlier.source} and {dataset.source}.\n"
                'Give one another name, as in { path = "...", name = "..." }.'
            )
    return list(datasets.values())


def _differ(first: Dataset, second: Dataset) -> bool:
    return (
        first.fingerprint != second.fingerprint
        or first.provenance.request.series != second.provenance.request.series
    )


def _named_by(source: Source, folder: Path) -> list[_Wanted]:
    if source.path is None:
        return [_Wanted(source, source.name or "data")]
    if (collection := source.path.partition(":")[0]) in COLLECTIONS:
        return [
            _Wanted(source, member.name, (fetch(member),), collection)
            for member in members(source.path)
        ]
    return [_Wanted(source, split_name(file)[0], (file,)) for file in _files(source.path, folder)]


def _with_folds_together(named: list[_Wanted]) -> list[_Wanted]:
    """A shell hands a pattern's files over one by one, so a family may span several sources."""
    groups: dict[Hashable, list[_Wanted]] = {}
    for position, wanted in enumerate(named):
        may_be_a_fold = wanted.files and wanted.source.test_data is None
        family = family_of(wanted.files[0]) if may_be_a_fold else None
        groups.setdefault((family, wanted.source.name) if family else position, []).append(wanted)
    together = []
    for group in groups.values():
        files = tuple(dict.fromkeys(file for wanted in group for file in wanted.files))
        family = family_of(files[0]) if len(files) > 1 else None
        together.append(group[0]._replace(name=family.name, files=files) if family else group[0])
    return together


def _check_shared_keys(named: list[_Wanted]) -> None:
    sharing = Counter(id(wanted.source) for wanted in named)
    for source in (wanted.source for wanted in named):
        if source.name and (count := sharing[id(source)]) > 1:
            raise InputError(
                f'{source.path}: {count} data sets cannot share the name "{source.name}".'
            )
        if source.test_data is not None and sharing[id(source)] > 1:
            raise InputError(
                f"{source.path}: these are several data sets, and `test_data` is for one."
            )


def _read(wanted: _Wanted, folder: Path) -> Dataset:
    source, name, paths, collection = wanted
    pattern, test_name = None, None
    if len(paths) > 1:
        pairs = [Pair(*(read_table(path, source) for path in pair)) for pair in in_pairs(paths)]
        table = from_pairs(pairs, source)
        pattern = family.pattern if (family := family_of(paths[0])) else None
    elif paths:
        table = read_table(paths[0], source)
    else:
        table = read_frame(f'DataFrame "{name}"', source.frame)

    if isinstance(source.test_data, str | os.PathLike):
        paths += (data_file(source.test_data, folder),)
        table = with_test_rows(table, read_table(paths[-1], source), source)
        test_name = Path(source.test_data).name
    elif source.test_data is not None:
        test_rows = read_frame(f'The test rows of "{name}"', source.test_data)
        table, test_name = with_test_rows(table, test_rows, source), ""

    declared = COLLECTIONS[collection].columns if collection else None
    dataset = assemble(source.name or name, table, source, declared)
    files = FileNames(
        name=Path(table.origin).name if wanted.files else "",
        test_name=test_name,
        pattern=pattern,
        other_paths=tuple(str(path) for path in paths if str(path) != table.origin),
    )
    provenance = replace(dataset.provenance, files=files, request=_request(wanted))
    return replace(dataset, provenance=provenance, lineage=_lineage(dataset, wanted))


def _files(pattern: str, folder: Path) -> list[Path]:
    path = folder / Path(pattern).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [
            file for file in path.iterdir() if split_name(file)[1] and not file.name.startswith(".")
        ]
    else:
        found = [
            folder / name
            for name in glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)
        ]
    # Excel keeps a lock file such as ~$ours.xlsx beside an open workbook.
    if files := sorted(file for file in found if file.is_file() and not file.name.startswith("~$")):
        return files
    if re.fullmatch(r"[\w-]+(:.*)?", pattern) and not path.is_dir():
        raise InputError(
            f"{path}: no such file. {unknown('collection', pattern.partition(':')[0], COLLECTIONS)}"
        )
    raise InputError(f"{path}: no such data file.")


def _lineage(dataset: Dataset, wanted: _Wanted) -> Lineage:
    source, releases = wanted.source, dataset.lineage.releases
    project, version = release_in(dataset.name)
    if len(releases) == 1:  # a column says so in every row
        project, version = releases[0].project, releases[0].version or version
    for collection in COLLECTIONS.values():
        project = project.removesuffix(collection.suffix)
    return Lineage(
        project=(source.project or project).casefold(),
        version=source.version or version,
        states_project=bool(source.project or releases or wanted.collection),
        releases=releases,
    )


def _request(wanted: _Wanted) -> Request:
    source = wanted.source
    keys = source.model_dump(exclude={"frame", "path", "test_data"}, exclude_defaults=True)
    return Request(
        keys=keys | {"name": source.name or wanted.name},
        collection=wanted.collection,
        member=wanted.name,
        whole_collection=source.path in COLLECTIONS,
        series=_series(source),
    )


def _series(source: Source) -> tuple[Alteration, ...]:
    unset: list[float | None] = [None]
    every = itertools.product(source.imbalance or unset, source.label_noise or unset)
    distinct = dict.fromkeys(map(Alteration._make, every))
    return tuple(alteration for alteration in distinct if alteration.settings())
