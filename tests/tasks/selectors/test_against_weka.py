"""Against WEKA itself, from Debian's `weka` package."""

import io
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skewbench import Experiment
from skewbench.storage.datasets.loading import load
from skewbench.tasks.classifiers.weka_bayes import WekaNaiveBayes
from skewbench.tasks.selectors import filters
from skewbench.tasks.selectors.cfs import CFS

pytestmark = pytest.mark.full
FILTERS = [
    filters.ChiSquare,
    filters.InfoGain,
    filters.GainRatio,
    filters.SymmetricalUncertainty,
    filters.ReliefF,
]


def weka(*arguments):
    command = ["java", "-cp", "/usr/share/java/weka.jar", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", ["CM1", "KC1", "KC3", "MC2", "MW1", "PC1", "PC3", "PC4"])
def test_cfs_and_naive_bayes_are_wekas(shared, name):
    file = shared / f"data/nasa/{name}.arff"
    (data,) = load(Experiment(file).sources())
    chosen = re.search(
        r"Selected attributes: ([\d,]+)",
        weka(
            "weka.attributeSelection.CfsSubsetEval",
            "-s",
            "weka.attributeSelection.BestFirst",
            "-i",
            file,
        ),
    )[1]
    assert ",".join(map(str, CFS().fit(data.X, data.y).get_support(indices=True) + 1)) == chosen

    printed = weka(
        "weka.classifiers.bayes.NaiveBayes", "-t", file, "-T", file, "-p", 0, "-distribution"
    )
    expected = [
        float(found) for found in re.findall(r"([\d.]+),\*?[\d.]+ *$", printed, re.MULTILINE)
    ]
    ours = WekaNaiveBayes().fit(data.X, data.y).predict_proba(data.X)[:, 1]
    np.testing.assert_allclose(ours, expected, rtol=0, atol=0.000501)  # it prints three places


@pytest.mark.parametrize("name", ["newthyroid", "automobile", "dermatology", "cleveland"])
def test_selectors_and_naive_bayes_are_wekas_on_many_classes(shared, name):
    (data,) = load(Experiment(f"keel-multiclass:{name}").sources())
    if (
        name == "dermatology"
    ):  # its few values put many rows equally near, and WEKA picks others of those
        data = replace(data, X=data.X + np.random.default_rng(0).normal(0, 1e-3, data.X.shape))
    frame = data.frame().assign(target=pd.Categorical([f"c{label:02}" for label in data.y]))
    kinds = {
        column: "{" + ",".join(each_column.cat.categories) + "}"
        if each_column.dtype == "category"
        else "numeric"
        for column, each_column in frame.items()
    }
    header = "".join(f"@attribute {column} {kind}\n" for column, kind in kinds.items())
    Path("own.arff").write_text(
        f"@relation own\n{header}@data\n{frame.to_csv(index=False, header=False)}"
    )
    printed = weka(shared / "reference/programs/WekaScores.java", "own.arff")
    keys = {"categorical_features": list(map(data.features.index, data.categories))}
    ours = [kind(**keys).fit(data.X, data.y).scores_ for kind in FILTERS]
    theirs = pd.read_csv(io.StringIO(printed), header=None).iloc[:, 2:].to_numpy().T
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-6)

    search = "weka.attributeSelection.CfsSubsetEval", "-s", "weka.attributeSelection.BestFirst"
    chosen = re.search(r"Selected attributes: ([\d,]+)", weka(*search, "-i", "own.arff"))[1]
    assert (
        ",".join(map(str, CFS(**keys).fit(data.X, data.y).get_support(indices=True) + 1)) == chosen
    )
    if not data.categories:
        printed = weka(
            "weka.classifiers.bayes.NaiveBayes",
            "-t",
            "own.arff",
            "-T",
            "own.arff",
            "-p",
            0,
            "-distribution",
        )
        rows = [
            line.replace("*", "").split(",")
            for line in re.findall(r"(\S+,\S+) *$", printed, re.MULTILINE)
        ]
        ours = WekaNaiveBayes().fit(data.X, data.y).predict_proba(data.X)
        np.testing.assert_allclose(ours, np.array(rows, float), rtol=0, atol=0.000501)
