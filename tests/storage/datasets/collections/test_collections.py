import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skewbench
from skewbench import Experiment, InputError
from skewbench.storage.datasets.collections import catalogue
from skewbench.storage.datasets.loading import load
from support.tables import modules, read

FRAME = modules(60)
CSV = FRAME.to_csv(index=False)


def assert_is_frame(dataset):
    np.testing.assert_array_equal(dataset.X, FRAME.drop(columns="bug"))
    np.testing.assert_array_equal(dataset.y, FRAME["bug"])


def test_every_published_file_has_its_manifest_counts(shared):
    for row in pd.read_csv(shared / "data/manifest.csv").itertuples():
        if not row.rows:
            with pytest.raises(InputError, match=r"KC4.*no data rows"):
                read(shared / "data" / row.file)
            continue
        found = read(shared / "data" / row.file)
        counts = *found.X.shape, found.provenance.target, found.y.sum(), np.isnan(found.X).sum()
        assert counts == (row.rows, row.features, row.target, row.positives, row.missing_cells), (
            row.file
        )
        (member,) = catalogue.members(f"{Path(row.file).parent}:{Path(row.file).stem}")
        assert (member.sha256, f"{member.file}") == (row.sha256, Path(row.path).name)
        assert catalogue.COLLECTIONS[member.collection].remote.endswith(str(Path(row.path).parent))


def test_packaged_collections_load_with_both_classes():
    promise = load(Experiment("nasa-promise").sources())
    assert [(len(dataset.y), dataset.y.sum()) for dataset in promise] == [
        (498, 49),
        (2109, 326),
        (1109, 77),
    ]
    for member, dataset in zip(
        catalogue.members("keel"), load(Experiment("keel").sources()), strict=True
    ):
        rows = member.file.read_text().lower().partition("@data")[2]
        assert (dataset.y.sum(), (1 - dataset.y).sum()) == (
            rows.count("positive"),
            rows.count("negative"),
        )


def test_downloads_are_checked_cached_and_atomic(mirror, monkeypatch, tmp_path):
    monkeypatch.delenv("SKEWBENCH_DATA")
    monkeypatch.setenv("SKEWBENCH_CACHE", str(tmp_path / "cache"))
    member = catalogue.Member("nasa", Path("ZZ1.csv"), hashlib.sha256(CSV.encode()).hexdigest())
    monkeypatch.setattr(catalogue, "_members", lambda collection: [member])
    served = mirror / catalogue.COLLECTIONS["nasa"].remote / "ZZ1.csv"
    served.parent.mkdir(parents=True)
    with pytest.raises(InputError, match=r"(?s)404.*FOLDER/nasa/ZZ1.csv.*SKEWBENCH_DATA"):
        skewbench.fetch("nasa")
    served.write_text(CSV[:-5])
    with pytest.raises(InputError, match="SHA256"):
        skewbench.fetch("nasa")
    assert not list(tmp_path.glob("cache/data/nasa/*"))
    served.write_text(CSV)
    assert skewbench.fetch("nasa:zz1") == [tmp_path / "cache/data/nasa/ZZ1.csv"]
    served.unlink()
    assert_is_frame(read("nasa:ZZ1"))
