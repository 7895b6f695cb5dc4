"""The same work in skewbench and in other programs, side by side."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from timing import CLASSIFIERS, HERE, PYTHON, flags, race, study, timed

import skewbench
from skewbench.matrix.matrix import Matrix
from skewbench.storage.datasets.inference.leaks import suspects


class Workload(NamedTuple):
    """The methods by their names in baseline.py, and as skewbench's flags where those differ."""

    balancers: list[str]
    classifiers: list[str]
    flags: list[str] | None = None


TUNED = [
    "random-forest(tune={n_estimators=[25, 50, 100], min_samples_leaf=[1, 5]})",
    "gradient-boosting(tune={n_estimators=[25, 50, 100]})",
    "knn(tune={n_neighbors=[1, 3, 5, 9, 15]})",
]
WORKLOADS = {
    "plain": Workload(["none", "smote"], CLASSIFIERS),
    "unbalanced": Workload(["none"], CLASSIFIERS),
    "ensembles": Workload(
        ["none"], ["easy-ensemble", "balanced-bagging", "balanced-random-forest"]
    ),
    "forests": Workload(["none", "smote"], ["random-forest", "extra-trees"]),
    "tuning": Workload(
        ["none"],
        ["tuned-forest", "tuned-boosting", "tuned-knn"],
        ["--balancer", "smote", *flags("--classifier", TUNED)],
    ),
    "wrapper": Workload(
        ["none"],
        ["forward-bayes"],
        ["--selector", "forward-selection", "--classifier", "naive-bayes"],
    ),
}


def clean_files(sources, folds, every):
    """For both sides to read. A set that one side cannot take as a plain file stays out."""
    os.mkdir("data")
    for dataset in list(Matrix(skewbench.Experiment(sources, folds=folds)).datasets.values())[
        ::every
    ]:
        needs_encoder = dataset.categories or np.isnan(dataset.X).any()
        # The library's bags would miss so small a minority.
        too_rare = (
            dataset.provenance.request.whole_collection
            and folds == 2
            and dataset.class_sizes.min() < 20
        )
        if not (needs_encoder or too_rare or suspects(dataset)):
            pd.DataFrame(dataset.X).add_prefix("x").assign(label=dataset.y).to_csv(
                f"data/{dataset.name}.csv", index=False
            )
    return sorted(Path("data").iterdir())


def print_profile():
    """The last run's seconds in each method, per core.

    The rest is start-up, other steps and the answer.
    """
    cells = pd.read_parquet("store/results")
    training_sets = cells.drop_duplicates(["dataset", "balancer", "selector", "repeat", "fold"])
    seconds = cells.groupby("classifier")["fit_seconds"].sum().to_dict()
    seconds |= training_sets[["balance_seconds", "select_seconds"]].sum().to_dict()
    each = {
        name: spent / os.cpu_count()
        for name, spent in sorted(seconds.items(), key=lambda item: -item[1])
    }
    print(
        f"in methods: {sum(each.values()):.1f} s;",
        *(f"{name} {spent:.1f}," for name, spent in each.items()),
    )


def against_baseline(workload, sources, folds, rounds, every=1):
    balancers, classifiers, method_flags = WORKLOADS[workload]
    files = clean_files(sources, folds, every)
    methods = ",".join(balancers), ",".join(classifiers)
    baseline = [PYTHON, HERE / "baseline.py", "baseline.parquet", folds, *methods, *files]
    ours = (
        [*study(["data/*.csv"], folds, [], []), *method_flags]
        if method_flags
        else study(["data/*.csv"], folds, balancers, classifiers)
    )
    name = f"{workload} ({len(files)} sets, {folds} folds)"
    race(name, lambda: timed(baseline), lambda: timed(ours, fresh="store"), rounds)
    aucs = (pd.read_parquet(place)["auc"].mean() for place in ("baseline.parquet", "store/results"))
    print("mean AUC: {:.4f} and {:.4f}".format(*aucs))
    print_profile()


def mlr3(collection, rounds, every=1):
    files = clean_files(collection, 10, every)
    program = Path(os.environ["SKEWBENCH_DATA"]).parent / "reference/programs/mlr3_study.R"
    for_any_columns = program.read_text().replace("4:23", "-ncol(table)").replace("$bug", "$label")
    Path("study.R").write_text(for_any_columns)
    ours = study(["data/*.csv"], 10, ["none"], [])
    race(
        f"the default classifiers against mlr3 ({len(files)} sets)",
        lambda: timed(["Rscript", "study.R", *files]),
        lambda: timed(ours, fresh="store"),
        rounds,
    )
    print_profile()


def forest(rounds):
    """INTEL_PYTHON names an interpreter that has scikit-learn-intelex."""
    public = Matrix(
        skewbench.Experiment(["promise:ant-1.7", "jira:camel-2.11.0"])
    ).datasets.values()
    tables = [
        *((dataset.X, dataset.y) for dataset in public),
        make_classification(60_000, 30, n_informative=10, weights=[0.9], random_state=0),
    ]
    interpreters = {"scikit-learn": PYTHON, "intel": os.environ["INTEL_PYTHON"], "ours": PYTHON}
    one_thread = os.environ | dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

    def figures(library):
        command = [interpreters[library], HERE / "forest.py", library, "table.npz"]
        return list(map(float, subprocess.check_output(command, env=one_thread).split()))

    for X, y in tables:
        np.savez("table.npz", X, y)
        medians = np.median([list(map(figures, interpreters)) for _ in range(rounds)], axis=0)
        print(
            X.shape,
            *(
                f"{name} {medians_of[0]:.3f} s, AUC {medians_of[1]:.4f};"
                for name, medians_of in zip(interpreters, medians)
            ),
        )


def weka(rounds):
    data = Path(os.environ["SKEWBENCH_DATA"])
    jar = "/usr/share/java/weka.jar"
    subprocess.run(
        ["javac", "-cp", jar, "-d", ".", data.parent / "reference/programs/WekaSelection.java"],
        check=True,
    )
    # One JVM per core. PC4 is most of the work, so each takes half of the repeats of every set.
    files = [data / f"nasa/{name}.arff" for name in ("CM1", "MW1", "PC1", "PC4")]
    java = ["java", "-cp", f"{jar}:.", "WekaSelection", "in-fold", 5, 20, *files]
    selectors = ["none", *(f"{name}(k=20)" for name in ("chi-square", "info-gain", "relief"))]
    ours = [
        *study(files, 10, ["none", "smote", "rus"], ["naive-bayes-weka"]),
        *flags("--selector", selectors),
        "--repeats",
        10,
    ]
    race(
        "selection study against WEKA",
        lambda: timed(java, java),
        lambda: timed(ours, fresh="store"),
        rounds,
    )
