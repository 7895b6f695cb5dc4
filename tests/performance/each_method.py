"""Each built-in method's time beside that of its library's class, in one process on one core."""

import pkgutil
import statistics
import tempfile
import time
import warnings

from sklearn.feature_selection import RFE, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits
from timing import generated

import skewbench
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.selectors import SELECTORS
from skewbench.tasks.transfers import TRANSFERS

ROWS, FEATURES = (600, 10_000), 20
KINDS = {
    "balancers": (BALANCERS | TRANSFERS, "balance_seconds"),
    "selectors": (SELECTORS, "select_seconds"),
    "classifiers": (CLASSIFIERS, "fit_seconds"),
}
STAND_INS = {
    "kmeans-smote": lambda: pkgutil.resolve_name("imblearn.over_sampling:KMeansSMOTE")(
        cluster_balance_threshold=0.1
    ),
    "balanced-bagging": pkgutil.resolve_name("imblearn.ensemble:BalancedBaggingClassifier"),
    "naive-bayes": GaussianNB,
    "forward-selection": lambda: SequentialFeatureSelector(GaussianNB(), scoring="roc_auc", cv=3),
    "recursive-elimination": lambda: RFE(LogisticRegression(max_iter=1000)),
}


def table(rows, seed):
    """Its last feature serves as the module size."""
    frame, last = generated(rows, FEATURES, seed), f"x{FEATURES - 1}"
    return frame.assign(**{last: frame[last].abs()})


def ours(kind, name, train, test, rounds):
    """Across two versions, where every method can run. Repeats share no work."""
    keys = {
        "balancers": "none",
        "classifiers": "majority",
        kind: name,
        "size": train.columns[-2],
        "repeats": rounds,
    }
    with tempfile.TemporaryDirectory() as store:
        results = skewbench.run(
            datasets={"a-1": train, "a-2": test},
            scheme="cross-version",
            store=store,
            workers=0,
            quiet=True,
            **keys,
        ).frame()
    assert results["error"].isna().all(), results["error"]
    return results["fit_seconds" if name == "smotuned" else KINDS[kind][1]].median()


def theirs(kind, build, train, test, rounds):
    X, y, unseen = (
        train.iloc[:, :-1].to_numpy(),
        train["bug"].to_numpy(),
        test.iloc[:, :-1].to_numpy(),
    )
    seconds = []
    for _ in range(rounds):
        model, began = build(), time.perf_counter()
        if kind == "balancers":
            model.fit_resample(X, y)
        elif model.fit(X, y) and kind == "classifiers":
            getattr(model, "predict_proba", model.predict)(unseen)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def each_method(rounds):
    warnings.simplefilter("ignore")
    tables = [(table(rows, 0), table(rows // 9, 1)) for rows in ROWS]
    for kind, (methods, _) in KINDS.items():
        for name, method in methods.items():
            if method.path is None:
                continue
            from_library = not method.path.startswith("skewbench")
            build = STAND_INS.get(name, pkgutil.resolve_name(method.path) if from_library else None)
            cells = []
            for pair in tables:
                with threadpool_limits(1):
                    cells.append(f"{1000 * ours(kind, name, *pair, rounds):,.1f}")
                    cells.append(
                        f"{1000 * theirs(kind, build, *pair, rounds):,.1f}" if build else ""
                    )
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
