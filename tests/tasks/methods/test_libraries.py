import os

import pytest

import skewbench
from skewbench import Experiment, InputError
from support.tables import computed, modules

pytestmark = pytest.mark.full


@pytest.mark.parametrize(
    ("path", "keyword", "same_as"),
    [
        ("lightgbm:LGBMClassifier", "is_unbalance=true", "scale_pos_weight=4"),
        ("xgboost:XGBClassifier", "eta=0.01", "learning_rate=0.01"),
        ("xgboost:XGBClassifier", "lambda=30", "reg_lambda=30"),
    ],
)
def test_a_librarys_own_keywords_reach_it(path, keyword, same_as):
    given, twin, plain = (
        computed(modules(300), classifiers=f"{path}({keys})", folds=2)[1]["score"]
        for keys in (keyword, same_as, "")
    )
    assert given.equals(twin) and not given.equals(plain)


@pytest.mark.parametrize(
    "path", ["lightgbm:LGBMClassifier", "xgboost:XGBClassifier", "catboost:CatBoostClassifier"]
)
@pytest.mark.parametrize("keyword", ["max_dept", "nonsense"])
def test_a_keyword_that_the_library_would_swallow_is_refused(path, keyword):
    with pytest.raises(InputError, match=f'Unknown parameter "{keyword}"'):
        Experiment(modules(), classifiers=f"{path}({keyword}=2)").dry_run()


def test_catboost_keeps_to_one_thread_and_leaves_no_files():
    from catboost import CatBoostClassifier
    from sklearn.pipeline import make_pipeline

    few = CatBoostClassifier(iterations=9)
    classifiers = {
        "path": "catboost:CatBoostClassifier(iterations=9, random_seed=1)",
        "object": few,
        "inside": make_pipeline(few),
    }
    results = skewbench.run(
        datasets=modules(signal=2), classifiers=classifiers, folds=2, store="s", quiet=True
    )
    assert results.frame()["auc"].min() > 0.8 and os.listdir() == ["s"]
    for name in classifiers:
        built = results.pipeline(classifier=name)[-1]
        assert (built[-1] if name == "inside" else built).get_params()["thread_count"] == 1
