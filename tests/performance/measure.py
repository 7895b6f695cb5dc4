"""The benchmarks behind docs/performance.md.

    python tests/performance/measure.py NAME... [--rounds N]

Whole processes are timed, the sides take turns, and the median of the ratios is reported.
Those on public data need SKEWBENCH_DATA, `weka` needs Debian's weka and a JDK, and `mlr3-*` an
Rscript with mlr3learners, ranger and e1071.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from each_method import each_method
from peers import against_baseline, forest, mlr3, weka
from timing import BALANCERS, CLASSIFIERS, CLI, PYTHON, generated, race, study, timed

import skewbench
from skewbench.storage.results.manifest import Name
from skewbench.storage.results.naming import partition_of
from skewbench.storage.results.stamps import rewrite
from skewbench.storage.results.store import Store


def workers(rounds):
    command = study(["promise"], 10)
    race(
        "one worker against two",
        *(lambda n=n: timed([*command, "--workers", n], fresh="store") for n in (1, 2)),
        rounds,
    )
    for name, words in (("finished study", command), ("--help", [*CLI, "--help"])):
        print(f"{name}: {statistics.median(timed(words)[0] for _ in range(7)):.2f} s")


def rare(rounds):
    """The default run on a table of the credit card fraud data's shape, and on a tenth of it."""
    for rows in (28_500, 285_000):
        generated(rows, 30, positives=0.002).to_csv("rare.csv", index=False)
        shutil.rmtree("store", ignore_errors=True)
        began, peak = time.perf_counter(), 0
        run = psutil.Popen(
            [*CLI, "run", "--data", "rare.csv", "--store", "store"], stdout=subprocess.DEVNULL
        )
        while run.poll() is None:
            with suppress(psutil.Error):  # the proportional size counts a shared page once
                peak = max(
                    peak,
                    sum(
                        member.memory_full_info().pss
                        for member in [run, *run.children(recursive=True)]
                    ),
                )
            time.sleep(0.5)
        assert not run.returncode
        print(
            f"{rows:,} × 30: {time.perf_counter() - began:.1f} s, {peak / 2**20:.0f} MiB "
            f"in all processes"
        )


def compiling(rounds):
    generated(100, 4).to_csv("tiny.csv", index=False)
    for classifiers in (["logistic-regression"], ["knn"], ["random-forest"], CLASSIFIERS):
        command = ["env", "SKEWBENCH_CACHE=cache", *study(["tiny.csv"], 2, ["none"], classifiers)]
        shutil.rmtree("cache", ignore_errors=True)
        cold, warm = (timed(command, fresh="store")[0] for _ in range(2))
        print(f"{', '.join(classifiers)}: {cold - warm:.1f} s more on a cold cache")


def cells(rounds):
    for i in range(20):
        generated(100, 4, i).to_csv(f"tiny{i}.csv", index=False)
    trees = [f"extra-tree(max_depth={list(range(1, 26))})"]
    for repeats in (10, 100):
        seconds, peak, _ = timed(
            [*study(["tiny*.csv"], 10, ["none", "rus"], trees), "--repeats", repeats], fresh="store"
        )
        print(f"{repeats * 10_000:,} cells: {seconds:.1f} s, coordinator {peak:.0f} MiB")


def coordinator(rounds):
    """Its CPU time per task, with the scheduler: the slope from a small to a large run."""
    generated(100, 4).to_csv("tiny.csv", index=False)
    program = (
        "import skewbench.coordinator.scheduling as s; s.MOST_CELLS_PER_TASK = 1; "
        "import skewbench.__main__"
    )
    words = study(["tiny.csv"], 10, ["none"], ["majority"])[len(CLI) :]
    busy = [
        timed([PYTHON, "-c", program, *words, "--repeats", repeats], fresh="store")[2]
        for repeats in (20, 220)
    ]
    print(f"coordinator: {(busy[1] - busy[0]) / 2:.1f} ms of CPU per task")


def large_store(rounds):
    """100 data sets × 200 pipelines × 25 repeats × 10 folds, from one real run's rows with noise
    added.
    """
    import pyarrow as pa

    trees = f"extra-tree(max_depth={list(range(1, 51))})"
    keys = {"balancers": BALANCERS, "classifiers": trees, "repeats": 25, "quiet": True}
    skewbench.run(datasets={"d0": generated(100, 4)}, store="large", **keys)
    store, random = Store("large"), np.random.default_rng(0)
    rows, manifest = (
        store.read(store.stored("results")[0]),
        json.loads(store.files.read("store.json")),
    )
    for name in (f"d{i}" for i in range(1, 100)):
        changed = {
            "dataset": [name] * len(rows),
            "auc": random.random(len(rows)),
            "tp": random.integers(0, 9, len(rows)),
        }
        table = pa.table(
            {column: changed.get(column, rows[column]) for column in rows.column_names}, rows.schema
        )
        meanings = {**store.manifest().meanings, Name("dataset", name): {}}
        rewrite(store.files, f"results/{partition_of(name, 'in-fold')}.parquet", [table], meanings)
        manifest["meanings"]["dataset"][name] = {}
        manifest["matrices"][0]["dataset"].append(name)
    store.files.write("store.json", json.dumps(manifest).encode())
    for words in (
        ["summary"],
        ["stats"],
        ["summary", "--factor", "pipeline"],
        ["stats", "--factor", "pipeline"],
    ):
        seconds, peak, _ = sorted(timed([*CLI, *words, "large"]) for _ in range(rounds))[
            rounds // 2
        ]
        print(f"5,000,000 rows, {' '.join(words)}: {seconds:.1f} s, {peak:.0f} MiB")


def reading(rounds):
    generated(1_000_000, 50).to_csv("big.csv", index=False)
    ours = "import skewbench.storage.datasets.loading as l; l.load([l.Source(path='big.csv')])"
    theirs = "import pandas; pandas.read_csv('big.csv')"
    race(
        "1,000,000 × 50 CSV, ours against pandas",
        *(lambda code=code: timed([PYTHON, "-c", code]) for code in (ours, theirs)),
        rounds,
    )


def commands(rounds):
    """Each command as a process, and its twin as a call in this process, where imports are paid
    already.
    """
    print(
        "| command | CLI, small | CLI, 10× | Python, small | Python, 10× "
        "|\n|---|---:|---:|---:|---:|"
    )
    figures = {}
    for count in (4, 40):
        for i in range(count):
            generated(400, 15, i).to_csv(f"part{i}.csv", index=False)
        methods = {
            "balancers": ["none", "smote"],
            "selectors": ["none", "info-gain"],
            "classifiers": ["naive-bayes", "random-forest"],
        }
        keys = {"datasets": ["part*.csv"], **methods}
        Path("x.toml").write_text(
            "\n".join(f"{key} = {json.dumps(value)}" for key, value in keys.items())
        )
        paper = {"datasets": [f"nasa:{name}" for name in ("CM1", "MW1")], "repeats": count // 4}

        def results():
            return skewbench.Results("store")

        sql = "select balancer, avg(score) from predictions group by all"
        twins = [
            (
                "run --dry-run",
                "run x.toml --dry-run",
                lambda: skewbench.Experiment.load("x.toml").dry_run(),
            ),
            (
                "audit",
                "audit x.toml --store store",
                lambda: skewbench.audit("x.toml", "store", quiet=True),
            ),
            (
                "reproduce",
                f"reproduce selection --store store --data nasa:CM1 --data nasa:MW1 "
                f"--repeats {count // 4}",
                lambda paper=paper: skewbench.reproduce("selection", "store", quiet=True, **paper),
            ),
            (
                "run",
                "run x.toml --store store",
                lambda: skewbench.run("x.toml", "store", quiet=True),
            ),
            (
                "run, finished",
                "run x.toml --store store",
                lambda: skewbench.run("x.toml", "store", quiet=True),
            ),
            ("status", "status store", lambda: results().status()),
            ("summary", "summary store", lambda: results().summary()),
            ("scores", "scores store", lambda: results().scores()),
            ("classes", "classes store", lambda: results().classes()),
            ("gains", "gains store", lambda: results().gains()),
            ("export", "export store --out p.zip", lambda: results().export("q.zip")),
            ("compare", "compare store --baseline none", lambda: results().compare("none")),
            ("stats", "stats store", lambda: results().stats()),
            ("query", ["query", "store", sql], lambda sql=sql: results().query(sql)),
            (
                "figure",
                "figure store roc --out f.pdf",
                lambda: results().figure("roc").savefig("g.pdf"),
            ),
            ("report", "report store", lambda: results().report()),
            ("recommend", "recommend store", lambda: results().recommend()),
            (
                "predict",
                "predict x.toml --store store --dataset part0 --new part1.csv --out p.csv",
                lambda: skewbench.predict(
                    "x.toml", "store", dataset="part0", new="part1.csv", quiet=True
                ),
            ),
            (
                "run --importance",
                "run x.toml --store store --importance",
                lambda: skewbench.run("x.toml", "store", importance=True, quiet=True),
            ),
            ("importance", "importance store", lambda: results().importance()),
            ("data inspect", "data inspect part*.csv", lambda: skewbench.inspect("part*.csv")),
            ("data list", "data list", skewbench.collections),
            (
                "data fetch, all present",
                f"data fetch {'nasa-original' if count == 4 else 'promise'}",
                lambda count=count: skewbench.fetch("nasa-original" if count == 4 else "promise"),
            ),
            ("list", "list", skewbench.methods),
        ]
        for name, words, call in twins:
            fresh = "store" if name in ("run", "run --importance", "audit", "reproduce") else None
            seconds = timed(
                [*CLI, *(words.split() if isinstance(words, str) else words)], fresh=fresh
            )[0]
            if fresh:
                shutil.rmtree(fresh)
            else:
                call()
            began = time.perf_counter()
            call()
            figures.setdefault(name, []).append((seconds, time.perf_counter() - began))
    for name, (small, large) in figures.items():
        print(f"| `{name}` | {small[0]:.1f} | {large[0]:.1f} | {small[1]:.2f} | {large[1]:.2f} |")


def parity(rounds):
    """Several seeds for each engine, on the same five folds of the 40 PROMISE sets."""
    # One tree varies far more between seeds than an ensemble, so it takes more to pin its mean
    # down.
    seeds = {"adaboost": 3, "gradient-boosting": 10, "extra-trees": 6, "random-forest": 6}
    seeds |= dict.fromkeys(["decision-tree", "extra-tree"], 60)
    scores = {}
    for engine in ("compiled", "sklearn"):
        # A cell's seed comes from its names, so each copy draws its own.
        classifiers = {
            f"{name} {engine} {i}": name for name, count in seeds.items() for i in range(count)
        }
        results = skewbench.run(
            datasets="promise",
            classifiers=classifiers,
            engine=engine,
            folds=5,
            store=engine,
            quiet=True,
        )
        scores[engine] = {metric: results.scores(metric) for metric in ("auc", "mcc")}
    print(
        "| classifier | metric | mean difference ± SE | distance from scikit-learn | "
        "between its own seeds |"
    )
    for name in seeds:
        for metric in ("auc", "mcc"):
            ours, theirs = (
                by_engine[metric].filter(regex=f"^{name} ").to_numpy()
                for by_engine in scores.values()
            )
            gap = ours.mean(axis=1) - theirs.mean(axis=1)
            across = np.abs(ours[:, :, None] - theirs[:, None]).mean()
            within = np.abs(theirs[:, :, None] - theirs[:, None]).sum() / (
                len(gap) * theirs.shape[1] * (theirs.shape[1] - 1)
            )
            print(
                f"| `{name}` | {metric} | {gap.mean():+.4f} ± "
                f"{gap.std(ddof=1) / len(gap) ** 0.5:.4f} | "
                f"{across:.4f} | {within:.4f} |"
            )


def on_collections(workload):
    """On those that nothing was tuned to, the baselines would take hours: so two folds, of every
    nth set.
    """
    steps = {"tuning": (2, 8, 4, 16), "wrapper": (1, 2, 4, 16)}.get(workload, (1, 2, 2, 4))
    return {
        f"{workload}-{name}": partial(against_baseline, workload, name, folds, every=step)
        for name, folds, step in zip(("promise", "keel", "nasa", "jira"), (10, 2, 2, 2), steps)
    }


BENCHMARKS = {
    **{
        name: benchmark
        for workload in ("plain", "ensembles", "tuning", "wrapper")
        for name, benchmark in on_collections(workload).items()
    },
    **{
        f"mlr3-{name}": partial(mlr3, name, every=every)
        for name, every in (("promise", 1), ("keel", 2), ("nasa", 4), ("jira", 8))
    },
    "many-classes": partial(against_baseline, "forests", "keel-multiclass", 10),
    "plain-more": partial(
        against_baseline, "plain", ["promise-more:ant-1.6", "promise-more:prop-4"], 10
    ),
    "tall": lambda rounds: against_baseline(
        "unbalanced", {"tall": generated(100_000, 50)}, 2, rounds
    ),
    "wide": lambda rounds: against_baseline("plain", {"wide": generated(200, 5000)}, 3, rounds),
    "tiny": lambda rounds: against_baseline("unbalanced", {"tiny": generated(60, 4)}, 2, rounds),
    **{
        benchmark.__name__.replace("_", "-"): benchmark
        for benchmark in (
            *(weka, forest, each_method, parity),
            *(workers, rare, compiling, cells, coordinator, large_store, reading, commands),
        )
    },
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=BENCHMARKS)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if "SKEWBENCH_DATA" in os.environ:
        os.environ["SKEWBENCH_DATA"] = os.path.abspath(os.environ["SKEWBENCH_DATA"])
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            # The figures are for a warm compile cache.
            skewbench.run(
                datasets={"two": generated(60, 4), "many": "keel-multiclass:newthyroid"},
                balancers="smote",
                selectors=["relief", "info-gain"],
                folds=2,
                store="warm",
                quiet=True,
            )
            print(name, flush=True)
            BENCHMARKS[name](arguments.rounds)
