"""Against WEKA itself, from Debian's `weka` package."""

import re
import subprocess

import numpy as np
import pytest

from skewbench import Experiment
from skewbench.storage.datasets.loading import load
from skewbench.tasks.classifiers.weka_bayes import WekaNaiveBayes
from skewbench.tasks.selectors.cfs import CFS

pytestmark = pytest.mark.full


def weka(*arguments):
    command = ["java", "-cp", "/usr/share/java/weka.jar", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", ["CM1", "KC1", "KC3", "MC2", "MW1", "PC1", "PC3", "PC4"])
def test_cfs_and_naive_bayes_are_wekas(shared, name):
    file = shared / f"data/nasa/{name}.arff"
    (data,) = load(Experiment(file).sources())
    chosen = re.search(
        r"Selected attributes: ([\d,]+)",
        weka("weka.attributeSelection.CfsSubsetEval", "-s", "weka.attributeSelection.BestFirst", "-i", file),
    )[1]
    assert ",".join(map(str, CFS().fit(data.X, data.y).get_support(indices=True) + 1)) == chosen

    printed = weka("weka.classifiers.bayes.NaiveBayes", "-t", file, "-T", file, "-p", 0, "-distribution")
    expected = [float(found) for found in re.findall(r"([\d.]+),\*?[\d.]+ *$", printed, re.MULTILINE)]
    ours = WekaNaiveBayes().fit(data.X, data.y).predict_proba(data.X)[:, 1]
    np.testing.assert_allclose(ours, expected, rtol=0, atol=0.000501)  # it prints three places
