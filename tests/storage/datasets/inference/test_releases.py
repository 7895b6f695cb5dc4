"""No release trains for another of its project, and releases come in their order."""

import itertools

import numpy as np
import pandas as pd
import pytest

from skewbench import Experiment, InputError
from skewbench.matrix.matrix import Matrix
from skewbench.storage.datasets.collections.catalogue import members
from skewbench.storage.datasets.collections.download import address
from support.tables import computed, modules, read


def design(names, scheme, **keys):
    return Matrix(
        Experiment({name: modules(40, i) for i, name in enumerate(names)}, scheme=scheme, **keys)
    )


def test_the_recent_collections_are_those_of_the_manifest(shared):
    for row in pd.read_csv(shared / "data/manifest-recent.csv").itertuples():
        (member,) = members(reference := row.file.replace("/", ":").rpartition(".")[0])
        data = read(reference)
        assert (len(data.y), len(data.features), data.y.sum()) == (
            row.rows,
            row.features,
            row.positives,
        )
        assert member.sha256 == row.sha256 and data.size is not None and not data.categories
        assert f"/{row.repository}/" in address(member) and address(member).endswith(row.path)


@pytest.mark.full
def test_jira_is_nine_projects_and_23_tests_as_a_collection_and_as_files(shared):
    sources = "jira", str(shared / "data/jira/*.csv")
    collection, files = (
        Matrix(Experiment(source, scheme="cross-version", train_on="previous"))
        for source in sources
    )
    assert len(collection.trainers) == 23 and collection.meanings == files.meanings
    for matrix in (collection, files):
        lines = matrix.notes[0].splitlines()
        assert (
            lines[0].startswith("9 projects") and "  groovy: 1_5_7, 1_6_BETA_1, 1_6_BETA_2" in lines
        )
        assert "  wicket: 1.3.0-incubating-beta-1, 1.3.0-beta2, 1.5.3" in lines
    across = Matrix(Experiment(sources[1], scheme="cross-project")).trainers
    assert len(across["groovy-1_5_7"]) == 29 and not any(
        "groovy" in name for name in across["groovy-1_5_7"]
    )


@pytest.mark.parametrize(
    "ordered",
    [
        [
            "a-init",
            "a-1.9",
            "a-1.10-SNAPSHOT",
            "a-1.10-M2",
            "a-1.10-beta-1",
            "a-1.10-RC1",
            "a-1.10.Final",
        ],
        ["log4j1.2", "Log4J_1_3", "log4j v2", "log4j-release-2.1"],
        ["commons-io-2019-12-01", "commons-io-2020-01-05"],
    ],
)
def test_releases_are_put_in_order(ordered):
    found = design(ordered[::-1], "cross-version", train_on="previous").trainers
    assert found == {later: (earlier,) for earlier, later in itertools.pairwise(ordered)}


@pytest.mark.parametrize(
    "names", [["ant-1.6", "ant-final"], ["ant-old", "ant_new"], ["ant16", "ant17"]]
)
def test_unclear_projects_are_asked_about(names):
    with pytest.raises(
        InputError, match=f"unclear whether {names[0]} and {names[1]} are of one project"
    ):
        design([*names, "ivy"], "cross-project")
    stated = [
        {"frame": modules(40, i), "name": name, "project": "ant"} for i, name in enumerate(names)
    ]
    found = Matrix(Experiment([*stated, ("ivy", modules())], scheme="cross-project")).trainers
    assert found[names[0]] == ("ivy",)


def test_distinct_projects_are_not_asked_about():
    names = ["PC1", "PC2", "commons-io-2.0", "commons-lang-2.0", "project-a", "project-b"]
    assert all(len(others) == 5 for others in design(names, "cross-project").trainers.values())


@pytest.mark.parametrize("version", ["1.0a", "1.0-jakarta"])
def test_an_unclear_order_is_asked_about_only_where_it_matters(version):
    with pytest.raises(InputError, match=f'unclear where "{version}" comes'):
        design(["a-1.0", f"a-{version}"], "cross-version")
    assert design(["a-1.0", f"a-{version}", "b"], "cross-project").trainers["a-1.0"] == ("b",)


@pytest.mark.parametrize("scheme", ["cross-project", "cross-version"])
def test_columns_of_projects_and_versions_give_what_separate_files_give(scheme):
    releases = [("ant", "1.9"), ("ant", "1.10"), ("ivy", "2.0")]
    parts = {
        f"{project}-{version}": modules(60, i) for i, (project, version) in enumerate(releases)
    }
    whole = pd.concat(
        part.assign(Project=project, version=version)
        for (project, version), part in zip(releases, parts.values())
    )
    whole.to_csv("all.csv", index=False)
    keys = {"scheme": scheme, "classifiers": "random-forest"}
    together, apart = (
        computed(source, **keys)[1].sort_values(["dataset", "row"], ignore_index=True)
        for source in ("all.csv", parts)
    )
    pd.testing.assert_frame_equal(together.drop(columns="row"), apart.drop(columns="row"))
    np.testing.assert_array_equal(whole["bug"].iloc[together["row"]], together["label"])
    assert Matrix(Experiment("all.csv")).extent.dataset == ("all",)


def test_any_column_can_hold_the_projects_and_a_gap_in_it_is_named():
    frame = modules().assign(team=["t-1", "t-2", "t-3"] * 40)
    matrix = Matrix(Experiment(frame, project_column="team", scheme="cross-project"))
    assert (
        matrix.trainers["t-1"] == ("t-2", "t-3") and "team" not in matrix.datasets["t-1"].features
    )
    with pytest.raises(InputError, match='index 2: column "team" tells the project'):
        Matrix(
            Experiment(frame.replace("t-3", None), project_column="team", scheme="cross-project")
        )
