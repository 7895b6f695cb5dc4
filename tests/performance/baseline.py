"""The script that an expert would write without skewbench: the yardstick for its speed.

It uses every core, balances and standardises once per fold, and asks each model for
probabilities only once. Arguments: OUT.parquet FOLDS BALANCERS CLASSIFIERS FILE...
"""

import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn import FunctionSampler
from imblearn import ensemble as imbalanced
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from joblib import Parallel, delayed
from sklearn import config_context, ensemble, metrics, tree
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

TREES = {
    "adaboost": ensemble.AdaBoostClassifier,
    "decision-tree": tree.DecisionTreeClassifier,
    "extra-tree": tree.ExtraTreeClassifier,
    "extra-trees": ensemble.ExtraTreesClassifier,
    "gradient-boosting": ensemble.GradientBoostingClassifier,
    "random-forest": ensemble.RandomForestClassifier,
}
STANDARDISED = {
    "knn": KNeighborsClassifier,
    "logistic-regression": LogisticRegression,
    "naive-bayes": GaussianNB,
}


def tuned(grid, *steps):
    pipeline = make_pipeline(
        FunctionSampler(func=partial(balance, "smote", seed=0), validate=False), *steps
    )
    grid = {f"{pipeline.steps[-1][0]}__{name}": values for name, values in grid.items()}
    return GridSearchCV(pipeline, grid, scoring="roc_auc", cv=3)


SIZES = {"n_estimators": [25, 50, 100]}
COMPOUND = {
    "easy-ensemble": imbalanced.EasyEnsembleClassifier,
    "balanced-bagging": imbalanced.BalancedBaggingClassifier,
    "balanced-random-forest": imbalanced.BalancedRandomForestClassifier,
    "tuned-forest": lambda: tuned(
        SIZES | {"min_samples_leaf": [1, 5]}, ensemble.RandomForestClassifier()
    ),
    "tuned-boosting": lambda: tuned(SIZES, ensemble.GradientBoostingClassifier()),
    "tuned-knn": lambda: tuned(
        {"n_neighbors": [1, 3, 5, 9, 15]}, StandardScaler(), KNeighborsClassifier()
    ),
    "forward-bayes": lambda: make_pipeline(
        StandardScaler(),
        SequentialFeatureSelector(GaussianNB(), scoring="roc_auc", cv=3),
        GaussianNB(),
    ),
}


def balance(name, X, y, seed):
    counts = np.bincount(y)
    if name == "none" or counts.min() < 2:
        return X, y
    return SMOTE(k_neighbors=min(5, counts.min() - 1), random_state=seed).fit_resample(X, y)


def of_two_classes(y, scores):
    return {
        "confusion": np.bincount(2 * y + (scores[:, 1] > 0.5), minlength=4),
        "auc": metrics.roc_auc_score(y, scores[:, 1]),
        "average_precision": metrics.average_precision_score(y, scores[:, 1]),
        "brier": np.mean((scores[:, 1] - y) ** 2),
    }


def of_many_classes(y, scores):
    count = scores.shape[1]
    return {
        "confusion": np.bincount(count * y + scores.argmax(axis=1), minlength=count**2),
        "auc": metrics.roc_auc_score(y, scores, multi_class="ovo"),
        "average_precision": metrics.average_precision_score(y, scores),
        "brier": ((scores - np.eye(count)[y]) ** 2).sum(axis=1).mean(),
    }


def evaluate(dataset, X, y, fold, train, test, balancer, classifiers):
    warnings.simplefilter("ignore")
    rows = []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        X_train, y_train = balance(balancer, X[train], y[train], fold)
        scaler = StandardScaler().fit(X_train)
        scaled = scaler.transform(X_train), scaler.transform(X[test])
        for name in classifiers:
            model = (TREES | STANDARDISED | COMPOUND)[name]()
            fit_on, score_on = scaled if name in STANDARDISED else (X_train, X[test])
            scores = model.fit(fit_on, y_train).predict_proba(score_on)
            judged = (of_two_classes if y.max() == 1 else of_many_classes)(y[test], scores)
            rows.append(
                {"dataset": dataset, "balancer": balancer, "classifier": name, "fold": fold}
                | judged
            )
    return rows


def jobs(files, folds, balancers, classifiers):
    for file in sorted(map(Path, files), key=lambda path: -path.stat().st_size):
        table = pd.read_csv(file)
        X, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy(int)
        splits = StratifiedKFold(folds, shuffle=True, random_state=0).split(X, y)
        for fold, (train, test) in enumerate(splits):
            for balancer in balancers:
                yield delayed(evaluate)(file.stem, X, y, fold, train, test, balancer, classifiers)


if __name__ == "__main__":
    out, folds, balancers, classifiers, *files = sys.argv[1:]
    done = Parallel(n_jobs=-1)(
        jobs(files, int(folds), balancers.split(","), classifiers.split(","))
    )
    pd.DataFrame([row for rows in done for row in rows]).to_parquet(out)
