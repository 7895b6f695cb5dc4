"""The script that an expert would write without skewbench: the yardstick for its speed.

It uses every core, balances and standardises once per fold, and asks each model for
probabilities only once. Arguments: OUT.parquet FOLDS BALANCERS CLASSIFIERS FILE...
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, KMeansSMOTE
from joblib import Parallel, delayed
from sklearn import config_context, ensemble, metrics, tree
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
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


def balance(name, X, y, seed):
    counts = np.bincount(y)
    if name == "none":
        return X, y
    if name == "cir":
        minority = X[y == counts.argmin()]
        centroid = minority.mean(axis=0)
        nearest = minority[((minority - centroid) ** 2).sum(axis=1).argmin()]
        k = np.random.default_rng(seed).random((counts.max() - counts.min(), 1))
        return np.vstack([X, nearest + k * centroid]), np.r_[y, [counts.argmin()] * len(k)].astype(int)
    if name == "kmeans-smote":
        try:
            return KMeansSMOTE(random_state=seed).fit_resample(X, y)
        except (RuntimeError, ValueError):
            pass
    return SMOTE(k_neighbors=min(5, counts.min() - 1), random_state=seed).fit_resample(X, y)


def evaluate(dataset, X, y, fold, train, test, balancer, classifiers):
    warnings.simplefilter("ignore")
    rows = []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        X_train, y_train = balance(balancer, X[train], y[train], fold)
        scaler = StandardScaler().fit(X_train)
        scaled = scaler.transform(X_train), scaler.transform(X[test])
        for name in classifiers:
            model = TREES[name](random_state=fold) if name in TREES else STANDARDISED[name]()
            fit_on, score_on = (X_train, X[test]) if name in TREES else scaled
            score = model.fit(fit_on, y_train).predict_proba(score_on)[:, 1]
            counts = np.bincount(2 * y[test] + (score > 0.5), minlength=4)
            auc = metrics.roc_auc_score(y[test], score)
            precision = metrics.average_precision_score(y[test], score)
            brier = np.mean((score - y[test]) ** 2)
            rows.append((dataset, balancer, name, fold, *counts, auc, precision, brier))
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
    done = Parallel(n_jobs=-1)(jobs(files, int(folds), balancers.split(","), classifiers.split(",")))
    columns = [
        "dataset",
        "balancer",
        "classifier",
        "fold",
        "tn",
        "fp",
        "fn",
        "tp",
        "auc",
        "average_precision",
        "brier",
    ]
    pd.DataFrame([row for rows in done for row in rows], columns=columns).to_parquet(out)
