"""An option takes effect, or is refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from skewbench import Results
from skewbench.analysis.significance.catalogue import TESTS
from skewbench.report.gallery import FIGURES
from skewbench.storage.errors import InputError
from support.marks import quick_only
from support.processes import cli
from support.tables import modules, run

TEST_OPTIONS = {"alpha": 0.6, "control": "c", "rope": 0.2}
ECHOES = ["alpha", "control", "rope"]
# Each option away from its default, and what both of the compared figures get beside it.
FIGURE_OPTIONS = {
    "alpha": (0.6, {}),
    "baseline": ("rus", {}),
    "metric": ("false_alarm_rate", {"factor": "pipeline"}),
    "factor": ("classifier", {}),
    "aggregate": ("pooled-scores", {"factor": "pipeline"}),
    "cost_ratio": (9, {"metric": "auc"}),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run(
        datasets={f"set{i}": modules(80, seed=i) for i in range(4)},
        balancers=["none", "rus", "smote"],
        selectors=["info-gain"],
        classifiers=["naive-bayes", "majority"],
        label_noise=[0, 0.1],
        folds=3,
        importance=True,
        store=tmp_path_factory.mktemp("options") / "store",
    )


def scores(datasets=8):
    """Five repeats of two folds, with differences from slight to clear."""
    random = np.random.default_rng(1)
    levels = [[f"set{i}" for i in range(datasets)], range(5), range(2)]
    index = pd.MultiIndex.from_product(levels, names=["dataset", "repeat", "fold"])
    values = random.normal([0.6, 0.61, 0.63, 0.66, 0.8], 0.04, (len(index), 5))
    values += random.normal(0, 0.03, (datasets, 5)).repeat(10, axis=0)
    return pd.DataFrame(values, index, list("abcde")).reset_index()


def outcome_of_test(test, **options):
    """The tables, without the columns that only repeat an option."""
    found = Results(scores(1 if test in ("corrected-t", "5x2") else 8)).stats(test, **options)
    return [table.drop(columns=ECHOES, errors="ignore").to_csv() for table in found.tables.values()]


def outcome_of_figure(results, kind, **options):
    """The places and colours of all that is drawn, without titles that only repeat an option."""
    marks = []
    for axes in results.figure(kind, **options).axes:
        marks += [line.get_xydata() for line in axes.lines]
        marks += [image.get_array() for image in axes.images]
        marks += [patch.get_window_extent().bounds for patch in axes.patches]
        for collection in axes.collections:
            marks += [collection.get_offsets(), *(path.vertices for path in collection.get_paths())]
        marks += [[text.get_text() for text in axes.texts]]
    return repr([np.asarray(mark).tolist() for mark in marks])


def refusal_or(outcome):
    try:
        return outcome()
    except InputError as error:
        assert "Leave it out." in str(error)
        return "refused"


@pytest.mark.parametrize("option", TEST_OPTIONS)
@pytest.mark.parametrize("test", [None, *TESTS])
def test_each_option_changes_each_test_or_is_refused(test, option):
    changed = refusal_or(lambda: outcome_of_test(test, **{option: TEST_OPTIONS[option]}))
    assert changed != outcome_of_test(test)


def test_the_options_above_are_all_that_tests_declare():
    assert {key for row in TESTS.values() for key in row.keys} == TEST_OPTIONS.keys()


@pytest.mark.parametrize("test", TESTS)
def test_a_test_takes_the_options_that_it_declares(test):
    assert outcome_of_test(test, **{key: TEST_OPTIONS[key] for key in TESTS[test].keys})


def test_a_refusal_names_the_tests_that_take_the_option():
    with pytest.raises(InputError, match="wilcoxon takes no --rope, which is for bayes"):
        Results(scores()).stats("wilcoxon", rope=0.01)


@pytest.mark.parametrize("option", FIGURE_OPTIONS)
@pytest.mark.parametrize("kind", quick_only(FIGURES, "differences", "bars", "features"))
def test_each_option_changes_each_figure_or_is_refused(results, kind, option):
    value, beside = FIGURE_OPTIONS[option]
    if kind in ("importance", "features"):  # they compare no methods
        beside = {}
    changed = refusal_or(lambda: outcome_of_figure(results, kind, **{option: value}, **beside))
    assert changed != outcome_of_figure(results, kind, **beside)


def test_bars_without_intervals_take_no_alpha():
    with pytest.raises(InputError, match="bars takes no --alpha"):
        Results(scores()).figure("bars", alpha=0.1)


@pytest.mark.parametrize(
    "option",
    [
        {"factor": "classifier"},
        {"protocol": "balance-first"},
        {"aggregate": "pooled-scores"},
        {"cost_ratio": 5},
        {"lower_is_beter": True},
    ],
    ids=str,
)
def test_a_table_of_scores_refuses_what_only_a_store_can_do(option):
    with pytest.raises(InputError, match=next(iter(option)).replace("_", ".")):
        Results(scores()).summary(**option)


def test_one_metrics_scores_are_not_shown_as_anothers():
    table = pd.DataFrame({"dataset": list("xxyy"), "method": list("abab"), "auc": [0.6, 0.7] * 2})
    with pytest.raises(InputError, match='Unknown metric in this table "mcc"'):
        Results(table).summary("mcc")


@pytest.mark.parametrize("analysis", ["scores", "summary", "gains", "stats", "recommend"])
def test_a_cost_ratio_is_refused_where_no_metric_reads_it(results, analysis):
    with pytest.raises(InputError, match="--cost-ratio would have no effect"):
        getattr(results, analysis)(metric="auc", cost_ratio=5)


def test_a_cost_ratio_alone_asks_for_the_expected_cost(results):
    assert set(results.stats(cost_ratio=5)["ranks"]["metric"]) == {"expected_cost"}


@pytest.mark.parametrize("option", [{"aggregate": "fold-mean"}, {"cost_ratio": 5}], ids=str)
@pytest.mark.parametrize("analysis", ["classes", "importance"])
def test_an_analysis_without_scores_refuses_their_options(results, analysis, option):
    with pytest.raises(InputError, match="would have no effect"):
        getattr(results, analysis)(**option)


@pytest.mark.parametrize(
    ("analysis", "arguments"),
    [("scores", []), ("answer", []), ("figure", ["box"]), ("recommended", ["set0"])],
)
def test_a_second_metric_is_refused_where_one_is_used(results, analysis, arguments):
    with pytest.raises(InputError, match="takes one metric"):
        getattr(results, analysis)(*arguments, metric=["auc", "mcc"])


def test_the_answer_is_not_by_another_metric_than_was_asked_for(results):
    with pytest.raises(InputError, match="Use `recommend`"):
        results.answer(log_loss)


def test_a_named_model_takes_no_metric(results):
    with pytest.raises(InputError, match="only one of the two"):
        results.model("rus+naive-bayes", dataset="set0", metric="mcc")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("stats --test scott-knott --alpha 0.05", "takes no --alpha"),
        ("scores --metric auc --metric mcc", "takes one metric"),
        ("summary --protocol balance-first --where protocol=in-fold", "never mixed"),
    ],
)
def test_the_command_line_refuses_too(results, words, said):
    assert said in cli(*words.split(), results.store.location, status=2).stderr


def test_the_command_lines_defaults_are_not_taken_for_options():
    scores().to_csv("scores.csv", index=False)
    assert "The first holds e" in cli("stats", "scores.csv", "--test", "scott-knott").stdout
