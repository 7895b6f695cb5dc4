"""One forest of 100 trees, fitted and asked on one core. It prints the median seconds, and the AUC.

Arguments: LIBRARY TABLE.npz. It is a script of its own, for Intel's library needs its own
environment.
"""

import importlib
import statistics
import sys
import time

import numpy as np
from sklearn.metrics import roc_auc_score

HOMES = {
    "ours": "skewbench.tasks.classifiers.trees.estimators",
    "scikit-learn": "sklearn.ensemble",
    "intel": "sklearnex.ensemble",
}

if __name__ == "__main__":
    library, table = sys.argv[1:]
    kind = importlib.import_module(HOMES[library]).RandomForestClassifier
    X, y = np.load(table).values()
    tested, seconds = np.arange(len(y)) % 10 == 0, []
    train, keys = (X[~tested], y[~tested]), {} if library == "ours" else {"n_jobs": 1}
    kind(2, **keys).fit(*train).predict_proba(X[tested])
    while sum(seconds) < 1:
        began = time.perf_counter()
        scores = kind(100, random_state=len(seconds), **keys).fit(*train).predict_proba(X[tested])
        seconds.append(time.perf_counter() - began)
    print(statistics.median(seconds), roc_auc_score(y[tested], scores[:, 1]))
