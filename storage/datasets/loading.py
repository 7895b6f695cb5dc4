"""From what a user names to data sets."""

import glob
import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from skewbench.storage.datasets.collections.catalogue import COLLECTIONS, members
from skewbench.storage.datasets.collections.download import fetch
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.datasets.folds.joining import Pair, from_pairs, with_test_rows
from skewbench.storage.datasets.folds.keel_folds import family_of, in_pairs
from skewbench.storage.datasets.inference.assemble import assemble
from skewbench.storage.datasets.inference.releases import release_in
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
    wanted = _with_folds_together([one for source in sources for one in _named_by(source, folder)])
    _check_shared_keys(wanted)
    datasets: dict[str, Dataset] = {}
    for one in wanted:
        dataset = _read(one, folder)
        earlier = datasets.setdefault(dataset.name, _with_release(dataset, one.source))
        if earlier.X is not dataset.X and (
            earlier.fingerprint != dataset.fingerprint or earlier.series != dataset.series
        ):
            raise InputError(
                f'Two data sets are named "{dataset.name}": {earlier.source} and {dataset.source}.\n'
                'Give one another name, as in { path = "...", name = "..." }.'
            )
    return list(datasets.values())


def _named_by(source: Source, folder: Path) -> list[_Wanted]:
    if source.path is None:
        return [_Wanted(source, source.name or "data")]
    if (collection := source.path.partition(":")[0]) in COLLECTIONS:
        return [
            _Wanted(source, one.name, (fetch(one),), collection) for one in members(source.path)
        ]
    return [_Wanted(source, split_name(file)[0], (file,)) for file in _files(source.path, folder)]


def _with_folds_together(wanted: list[_Wanted]) -> list[_Wanted]:
    """A shell hands a pattern's files over one by one, so a family may span several sources."""
    groups: dict[Hashable, list[_Wanted]] = {}
    for position, one in enumerate(wanted):
        family = family_of(one.files[0]) if one.files and one.source.test_data is None else None
        groups.setdefault((family, one.source.name) if family else position, []).append(one)
    together = []
    for first, *others in groups.values():
        files = tuple(dict.fromkeys(file for one in (first, *others) for file in one.files))
        family = family_of(files[0]) if len(files) > 1 else None
        together.append(first._replace(name=family.name, files=files) if family else first)
    return together


def _check_shared_keys(wanted: list[_Wanted]) -> None:
    sharing = Counter(id(one.source) for one in wanted)
    for source in (one.source for one in wanted):
        if source.name and (count := sharing[id(source)]) > 1:
            raise InputError(
                f'{source.path}: {count} data sets cannot share the name "{source.name}".'
            )
        if source.test_data is not None and sharing[id(source)] > 1:
            raise InputError(
                f"{source.path}: these are several data sets, and `test_data` is for one."
            )


def _read(wanted: _Wanted, folder: Path) -> Dataset:
    source, name, files, collection = wanted
    if len(files) > 1:
        pairs = [Pair(*(read_table(file, source) for file in pair)) for pair in in_pairs(files)]
        table = from_pairs(pairs, source)
    else:
        table = (
            read_table(files[0], source)
            if files
            else read_frame(f'DataFrame "{name}"', source.frame)
        )
    if isinstance(source.test_data, str | os.PathLike):
        files += (data_file(source.test_data, folder),)
        table = with_test_rows(table, read_table(files[-1], source), source)
    elif source.test_data is not None:
        table = with_test_rows(
            table, read_frame(f'The test rows of "{name}"', source.test_data), source
        )
    declared = COLLECTIONS[collection].columns if collection else None
    file_name = Path(table.origin).name if wanted.files else ""
    return replace(
        assemble(source.name or name, table, source, declared),
        from_collection=source.path in COLLECTIONS,
        file_name=file_name,
        other_files=tuple(str(file) for file in files if str(file) != table.origin),
        given=_given(wanted, file_name),
    )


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


def _with_release(dataset: Dataset, source: Source) -> Dataset:
    project, version = release_in(dataset.name)
    if len(dataset.releases) == 1:  # a column says so in every row
        project, version = dataset.releases[0].project, dataset.releases[0].version or version
    for collection in COLLECTIONS.values():
        project = project.removesuffix(collection.suffix)
    return replace(
        dataset,
        project=(source.project or project).casefold(),
        version=source.version or version,
        states_project=bool(source.project or dataset.releases or dataset.given["collection"]),
    )


def _given(wanted: _Wanted, file: str) -> dict[str, Any]:
    source = wanted.source
    keys = source.model_dump(exclude={"frame", "path", "test_data"}, exclude_defaults=True)
    given = {
        "collection": wanted.collection,
        "member": wanted.name,
        "file": file,
        "keys": keys | {"name": source.name or wanted.name},
    }
    if len(wanted.files) > 1 and (family := family_of(wanted.files[0])):
        given["pattern"] = family.pattern
    if source.test_data is not None:
        is_file = isinstance(source.test_data, str | os.PathLike)
        given["test_file"] = Path(source.test_data).name if is_file else ""
    return given
