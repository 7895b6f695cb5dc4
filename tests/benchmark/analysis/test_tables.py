import pandas as pd
import pytest

from skewbench import Results, render
from skewbench.analysis.significance.catalogue import TESTS
from skewbench.tasks.schemes import SCHEMES

SCORES = pd.DataFrame(
    {"a": [0.6, 0.7, 0.5, 0.8], "b": [0.7, 0.9, 0.55, 0.7], "c": [0.5, 0.6, 0.6, 0.65]},
    index=["p", "q", "r", "s"],
)
TABLES = {
    "scores": lambda results: results.scores(lower_is_better=True),
    "summary": lambda results: results.summary(median=True),
    "compare": lambda results: results.compare("a"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TABLES)
def test_a_table_looks_the_same_after_a_trip_through_parquet(name, tmp_path):
    table = TABLES[name](Results(SCORES))
    table.to_parquet(tmp_path / "table.parquet")
    assert render(pd.read_parquet(tmp_path / "table.parquet")) == render(table)


def test_tables_of_one_style_keep_it_when_they_are_joined():
    table = Results(SCORES).compare("a")
    assert pd.concat([table, table.copy()]).attrs == table.attrs


@pytest.mark.parametrize("test", TESTS)
def test_each_table_of_a_test_has_a_title_in_its_row(test):
    controls = [None, "a"] if "control" in TESTS[test].keys else [None]
    for control in controls:
        assert Results(SCORES).stats(test, control=control).tables.keys() <= set(TESTS[test].titles)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_schemes_usual_test_has_words_for_the_methods_paragraph(scheme):
    assert TESTS[SCHEMES[scheme].usual_test].in_words
