"""Writes answers.json with imbalanced-ensemble 0.2.3, which needs an environment of its own.

Its AdaCost is left out: it ignores the costs, and gives the very scores of scikit-learn's AdaBoost.
"""

import json
from pathlib import Path

import numpy as np

SEEDS = 10
CLASSES = {
    "self-paced-ensemble": "SelfPacedEnsembleClassifier",
    "smote-boost": "SMOTEBoostClassifier",
    "smote-bagging": "SMOTEBaggingClassifier",
}


def problem():
    """Training rows and labels, then test rows and labels. About a fifth are positive."""
    random = np.random.RandomState(0)
    X = random.normal(size=(700, 5))
    y = (X[:, 0] + np.abs(X[:, 1]) + 0.7 * random.normal(size=len(X)) > 2).astype(int)
    return X[:500], y[:500], X[500:], y[500:]


if __name__ == "__main__":
    from imbens import ensemble
    from sklearn.metrics import roc_auc_score

    X, y, unseen, labels = problem()
    answers = {}
    for name, kind in CLASSES.items():
        models = (getattr(ensemble, kind)(random_state=seed).fit(X, y) for seed in range(SEEDS))
        scores = np.array([model.predict_proba(unseen)[:, 1] for model in models])
        answers[name] = {
            "mean": scores.mean(axis=0).round(4).tolist(),
            "distance": np.abs(scores - scores.mean(axis=0)).mean(),
            "auc": [roc_auc_score(labels, run_scores) for run_scores in scores],
        }
    lines = (f"{json.dumps(name)}: {json.dumps(answer)}" for name, answer in answers.items())
    Path(__file__).with_name("answers.json").write_text("{" + ",\n".join(lines) + "}\n")
