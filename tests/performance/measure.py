"""The benchmarks behind docs/performance.md: python tests/performance/measure.py NAME... [--rounds N]

Whole processes are timed, the sides take turns, and the median of the ratios is reported.
Those on public data need SKEWBENCH_DATA, and `weka` needs Debian's weka and a JDK.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import skewbench
from skewbench.matrix.matrix import Matrix
from skewbench.storage.results.files import parquet_bytes
from skewbench.storage.results.naming import partition_of
from skewbench.storage.results.store import Store

PYTHON = sys.executable
CLI = [PYTHON, "-m", "skewbench"]
BALANCERS = ["none", "smote", "kmeans-smote", "cir"]
CLASSIFIERS = [
    "adaboost",
    "decision-tree",
    "extra-tree",
    "gradient-boosting",
    "knn",
    "logistic-regression",
    "naive-bayes",
    "random-forest",
]
HERE = Path(__file__).resolve().parent


def timed(*commands, fresh=None):
    """Run commands side by side. Gives the seconds, and the first one's peak MiB and CPU seconds."""
    if fresh:
        shutil.rmtree(fresh, ignore_errors=True)
    with tempfile.TemporaryFile() as log:
        began, peak, busy = time.perf_counter(), 0, 0
        running = [
            psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=log)
            for command in commands
        ]
        while any(process.poll() is None for process in running):
            if running[0].returncode is None:
                peak, busy = max(peak, running[0].memory_info().rss), sum(running[0].cpu_times()[:2])
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        log.seek(0)
        assert not any(process.returncode for process in running), log.read().decode()
    return seconds, peak / 2**20, busy


def race(name, slow, fast, rounds):
    pairs = [(slow()[0], fast()[0]) for _ in range(rounds)]
    medians = [statistics.median(side) for side in zip(*pairs)]
    ratios = sorted(round(a / b, 2) for a, b in pairs)
    print(
        f"{name}: {medians[0]:.1f} s against {medians[1]:.1f} s, median ratio "
        f"{statistics.median(ratios):.2f} of {ratios}"
    )


def flags(flag, values):
    return [word for value in values for word in (flag, value)]


def study(data, folds, balancers=BALANCERS, classifiers=CLASSIFIERS):
    methods = [*flags("--balancer", balancers), *flags("--classifier", classifiers)]
    return [*CLI, "run", *flags("--data", data), *methods, "--folds", folds, "--store", "store"]


def generated(rows, features, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features)).round(6)
    risk = X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=rows)
    return pd.DataFrame(X).add_prefix("x").assign(bug=(risk > np.quantile(risk, 0.85)).astype(int))


def against_baseline(name, sources, folds, rounds, balancers=BALANCERS):
    """Both sides read the same clean files. The baseline has no encoder, so categorical sets stay out."""
    shutil.rmtree("data", ignore_errors=True)
    os.mkdir("data")
    for one in Matrix(skewbench.Experiment(sources, folds=folds)).datasets.values():
        if not one.categories and not np.isnan(one.X).any():
            pd.DataFrame(one.X).add_prefix("x").assign(bug=one.y).to_csv(f"data/{one.name}.csv", index=False)
    files = sorted(Path("data").iterdir())
    baseline = [
        PYTHON,
        HERE / "baseline.py",
        "baseline.parquet",
        folds,
        ",".join(balancers),
        ",".join(CLASSIFIERS),
        *files,
    ]
    ours = study(["data/*.csv"], folds, balancers)
    race(
        f"{name} ({len(files)} sets, {folds} folds)",
        lambda: timed(baseline),
        lambda: timed(ours, fresh="store"),
        rounds,
    )


def weka(rounds):
    data = Path(os.environ["SKEWBENCH_DATA"])
    jar = "/usr/share/java/weka.jar"
    subprocess.run(
        ["javac", "-cp", jar, "-d", ".", data.parent / "reference/programs/WekaSelection.java"], check=True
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
        "selection study against WEKA", lambda: timed(java, java), lambda: timed(ours, fresh="store"), rounds
    )


def workers(rounds):
    command = study(["promise"], 10)
    race(
        "one worker against two",
        *(lambda n=n: timed([*command, "--workers", n], fresh="store") for n in (1, 2)),
        rounds,
    )
    for name, words in (("finished study", command), ("--help", [*CLI, "--help"])):
        print(f"{name}: {statistics.median(timed(words)[0] for _ in range(7)):.2f} s")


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
    """Its own CPU time per task, the scheduler included: the slope between a small and a large run."""
    generated(100, 4).to_csv("tiny.csv", index=False)
    program = (
        "import skewbench.coordinator.scheduling as s; s.MOST_CELLS_PER_TASK = 1; import skewbench.__main__"
    )
    words = study(["tiny.csv"], 10, ["none"], ["majority"])[len(CLI) :]
    busy = [
        timed([PYTHON, "-c", program, *words, "--repeats", repeats], fresh="store")[2]
        for repeats in (20, 220)
    ]
    print(f"coordinator: {(busy[1] - busy[0]) / 2:.1f} ms of CPU per task")


def large_store(rounds):
    """100 data sets × 200 pipelines × 25 repeats × 10 folds, from one real run's rows with noise added."""
    import pyarrow as pa

    trees = f"extra-tree(max_depth={list(range(1, 51))})"
    keys = {"balancers": BALANCERS, "classifiers": trees, "repeats": 25, "quiet": True}
    skewbench.run(datasets={"d0": generated(100, 4)}, store="large", **keys)
    store, random = Store("large"), np.random.default_rng(0)
    rows, manifest = store.read(store.stored("results")[0]), json.loads(store.files.read("store.json"))
    for name in (f"d{i}" for i in range(1, 100)):
        changed = {
            "dataset": [name] * len(rows),
            "auc": random.random(len(rows)),
            "tp": random.integers(0, 9, len(rows)),
        }
        table = pa.table(
            {column: changed.get(column, rows[column]) for column in rows.column_names}, rows.schema
        )
        store.files.write(f"results/{partition_of(name, 'in-fold')}.parquet", parquet_bytes(table))
        manifest["matrices"][0]["dataset"].append(name)
    store.files.write("store.json", json.dumps(manifest).encode())
    for words in (
        ["summary"],
        ["stats"],
        ["summary", "--factor", "pipeline"],
        ["stats", "--factor", "pipeline"],
        ["status"],
    ):
        seconds, peak, _ = sorted(timed([*CLI, *words, "large"]) for _ in range(rounds))[rounds // 2]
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
    """Each command as a process, and its twin as a call in this process, where imports are paid already."""
    print("| command | CLI, small | CLI, 10× | Python, small | Python, 10× |\n|---|---:|---:|---:|---:|")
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
        Path("x.toml").write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in keys.items()))
        paper = {"datasets": [f"nasa:{name}" for name in ("CM1", "MW1")], "repeats": count // 4}

        def results():
            return skewbench.Results("store")

        sql = "select balancer, avg(score) from predictions group by all"
        twins = [
            ("run --dry-run", "run x.toml --dry-run", lambda: skewbench.Experiment.load("x.toml").dry_run()),
            ("audit", "audit x.toml --store store", lambda: skewbench.audit("x.toml", "store", quiet=True)),
            (
                "reproduce",
                f"reproduce selection --store store --data nasa:CM1 --data nasa:MW1 --repeats {count // 4}",
                lambda paper=paper: skewbench.reproduce("selection", "store", quiet=True, **paper),
            ),
            ("run", "run x.toml --store store", lambda: skewbench.run("x.toml", "store", quiet=True)),
            (
                "run, finished",
                "run x.toml --store store",
                lambda: skewbench.run("x.toml", "store", quiet=True),
            ),
            ("status", "status store", lambda: results().status()),
            ("summary", "summary store", lambda: results().summary()),
            ("compare", "compare store --baseline none", lambda: results().compare("none")),
            ("stats", "stats store", lambda: results().stats()),
            ("query", ["query", "store", sql], lambda sql=sql: results().query(sql)),
            ("figure", "figure store roc --out f.pdf", lambda: results().figure("roc").savefig("g.pdf")),
            ("report", "report store", lambda: results().report()),
            ("recommend", "recommend store", lambda: results().recommend()),
            (
                "predict",
                "predict x.toml --store store --dataset part0 --new part1.csv --out p.csv",
                lambda: skewbench.predict("x.toml", "store", dataset="part0", new="part1.csv", quiet=True),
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
            seconds = timed([*CLI, *(words.split() if isinstance(words, str) else words)], fresh=fresh)[0]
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
    # One tree varies far more between seeds than an ensemble, so it takes more to pin its mean down.
    seeds = dict.fromkeys(["adaboost", "gradient-boosting"], 3) | dict.fromkeys(
        ["extra-trees", "random-forest"], 6
    )
    seeds |= dict.fromkeys(["decision-tree", "extra-tree"], 60)
    scores = {}
    for engine in ("compiled", "sklearn"):
        # A cell's seed comes from its names, so each copy draws its own.
        classifiers = {f"{name} {engine} {i}": name for name, count in seeds.items() for i in range(count)}
        results = skewbench.run(
            datasets="promise", classifiers=classifiers, engine=engine, folds=5, store=engine, quiet=True
        )
        scores[engine] = {metric: results.scores(metric) for metric in ("auc", "mcc")}
    print(
        "| classifier | metric | mean difference ± SE | distance from scikit-learn | between its own seeds |"
    )
    for name in seeds:
        for metric in ("auc", "mcc"):
            ours, theirs = (own[metric].filter(regex=f"^{name} ").to_numpy() for own in scores.values())
            gap = ours.mean(axis=1) - theirs.mean(axis=1)
            across = np.abs(ours[:, :, None] - theirs[:, None]).mean()
            within = np.abs(theirs[:, :, None] - theirs[:, None]).sum() / (
                len(gap) * theirs.shape[1] * (theirs.shape[1] - 1)
            )
            print(
                f"| `{name}` | {metric} | {gap.mean():+.4f} ± {gap.std(ddof=1) / len(gap) ** 0.5:.4f} | "
                f"{across:.4f} | {within:.4f} |"
            )


BENCHMARKS = {
    "promise": lambda rounds: against_baseline("promise", "promise", 10, rounds),
    "nasa": lambda rounds: against_baseline("nasa", "nasa", 2, rounds),
    "promise-more": lambda rounds: against_baseline("promise-more", "promise-more", 3, rounds),
    "keel": lambda rounds: against_baseline("keel", "keel", 2, rounds),
    "tall": lambda rounds: against_baseline(
        "100,000 × 50", {"tall": generated(100_000, 50)}, 2, rounds, ["none"]
    ),
    "wide": lambda rounds: against_baseline(
        "200 × 5,000", {"wide": generated(200, 5000)}, 3, rounds, BALANCERS[:2]
    ),
    "tiny": lambda rounds: against_baseline("60 × 4", {"tiny": generated(60, 4)}, 2, rounds, ["none"]),
    **{
        one.__name__.replace("_", "-"): one
        for one in (weka, workers, cells, coordinator, large_store, reading, commands, parity)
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
                datasets=generated(60, 4),
                selectors=["relief", "info-gain"],
                folds=2,
                store="warm",
                quiet=True,
            )
            BENCHMARKS[name](arguments.rounds)
