"""Controlled imbalance and label noise change the training rows, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from skewbench import Experiment, InputError
from support.tables import computed, modules, run, tickets


def trained_on(frame, monkeypatch, **keys):
    """Each fit's labels, by its rows' `age`, which no two rows share."""
    fits, real = [], GaussianNB.fit
    monkeypatch.setattr(
        GaussianNB, "fit", lambda self, X, y: fits.append(pd.Series(y, X[:, 4])) or real(self, X, y)
    )
    if "scheme" not in keys:
        keys |= {"scheme": "holdout", "test_size": 0.5}
    return fits, computed(frame, classifiers=GaussianNB(), **keys)[1]


def assert_same_tests(predictions, plain):
    for _, rows in predictions.groupby("dataset"):
        assert (
            rows[["row", "label"]].to_numpy().tolist()
            == plain[["row", "label"]].to_numpy().tolist()
        )


def test_thinning_meets_each_ratio_with_fewer_of_the_same_rows(monkeypatch):
    frame = modules(400)
    (whole, tenth, fortieth), predictions = trained_on(frame, monkeypatch, imbalance=[2, 10, 40])
    assert [np.bincount(labels).tolist() for labels in (whole, tenth, fortieth)] == [
        [160, 40],
        [160, 16],
        [160, 4],
    ]
    assert set(fortieth.index) < set(tenth.index) < set(whole.index)
    assert predictions["dataset"].unique().tolist() == [f"data-imbalance={n}" for n in (2, 10, 40)]
    plain = trained_on(frame, monkeypatch)[1]
    assert_same_tests(predictions, plain)
    assert predictions["score"][:200].tolist() == plain["score"].tolist()


def test_of_many_classes_all_but_the_largest_are_thinned(monkeypatch):
    (labels,), _ = trained_on(tickets(400), monkeypatch, imbalance=4)
    assert np.bincount(labels).tolist() == [120, 30, 24]


@pytest.mark.parametrize("frame", [modules(400), tickets(400)])
def test_noise_flips_exactly_its_share(frame, monkeypatch):
    (clean, some, more), predictions = trained_on(frame, monkeypatch, label_noise=[0, 0.1, 0.3])
    assert [(labels != clean).sum() for labels in (some, more)] == [20, 60]
    assert some[some != clean].equals(more[some != clean]) and set(more) == set(clean)
    assert_same_tests(predictions, trained_on(frame, monkeypatch)[1])


def test_a_bootstraps_copies_of_a_row_keep_one_label(monkeypatch):
    (labels,), _ = trained_on(
        modules(), monkeypatch, label_noise=0.3, scheme="bootstrap", repeats=1
    )
    assert labels.index.has_duplicates and (labels.groupby(level=0).nunique() == 1).all()


def test_across_projects_the_other_projects_rows_are_altered(monkeypatch):
    frames = {"a": modules(200), "b": modules(300, seed=1)}
    fits, predictions = trained_on(frames, monkeypatch, imbalance=20, scheme="cross-project")
    assert [np.bincount(labels).tolist() for labels in fits] == [[240, 12], [160, 8]] and len(
        predictions
    ) == 500


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"imbalance": 0.1}, "imbalance"),
        ({"imbalance": 90}, "under two rows"),
        ({"label_noise": 10}, "label_noise"),
        ({"label_noise": 0.1, "protocol": "balance-first"}, "balance-first"),
    ],
)
def test_what_cannot_be_done_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        Experiment(modules(), **keys).dry_run()


def test_variants_count_as_one_data_set_and_the_figure_shows_the_series():
    keys = {"balancers": ["none", "smote", "rus"], "classifiers": "naive-bayes", "folds": 4}
    results = run(datasets=modules(300), imbalance=[5, 10, 20], label_noise=[0, 0.1], **keys)
    apart = results.scores("gmean")
    assert len(apart) == 6
    found = results.stats(metric="gmean")
    assert list(found.tables) == ["corrected_t"] and found["corrected_t"]["df"][0] == 3
    np.testing.assert_allclose(results.summary("gmean")["mean"], apart.mean())
    assert results.answer().sentences[0].startswith("Over the 6 variants of data,")
    assert len(results.recommend()["recommendation"]) == 7

    by_imbalance, by_noise = results.figure("series", "gmean").axes
    best = apart.mean().idxmax()
    assert by_imbalance.lines[0].get_xdata().tolist() == [5, 10, 20]
    np.testing.assert_allclose(
        by_imbalance.lines[0].get_ydata(), apart[best].to_numpy().reshape(3, 2).mean(axis=1)
    )
    np.testing.assert_allclose(
        by_noise.lines[0].get_ydata(), apart[best].to_numpy().reshape(3, 2).mean(axis=0)
    )


def test_the_table_of_scores_has_a_row_for_each_variant():
    results = run(datasets=modules(200), classifiers=GaussianNB(), folds=2, label_noise=[0.1, 0.3])
    means = results.frame().groupby("dataset")["auc"].mean()
    assert len(means) == 2
    assert results.scores().iloc[:, 0].to_dict() == pytest.approx(means.to_dict())
