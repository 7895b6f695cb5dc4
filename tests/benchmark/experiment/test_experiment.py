from pathlib import Path

import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import skewbench
from skewbench import Experiment, InputError
from skewbench.experiment.toml_file import studies
from skewbench.matrix.matrix import Matrix
from support.tables import modules


def from_file(text, **overrides):
    Path("lab").mkdir(exist_ok=True)
    modules().assign(fixed=modules(seed=1)["bug"]).to_csv("lab/ours.csv", index=False)
    Path("lab/x.toml").write_text(
        text if "datasets" in text else f'datasets = ["ours.csv"]\n{text}'
    )
    return Experiment.load("lab/x.toml", **overrides)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        (
            'balancer = ["smote"]',
            r'x.toml, line 2: Unknown key "balancer". Did you mean "balancers"',
        ),
        ('balancers = [\n"none",\n"smoet"]', r'line 4: .*mean "smote"'),
        ('balancers = [{ use = "smote", k_neighbours = 3 }]', r'line 2: .*mean "k_neighbors"'),
        ('balancers = [{ use = "smote", k_neighbors = 0 }]', "k_neighbors"),
        ('balancers = ["smote", { use = "smote", k_neighbors = 3 }]', "own `name`"),
        ('balancers = ["sklearn.svm:SVC"]', "fit_resample"),
        ('balancers = [{ use = "none", k = 1 }]', 'parameter "k"'),
        ('selectors = [{ use = "relief", k = 3, fraction = 0.5 }]', "only one"),
        ('classifiers = [{ use = "knn", standardise = false }]', 'mean "standardize"'),
        ('classifiers = [{ use = "knn", tune = { n_neighbours = [1] } }]', 'mean "n_neighbors"'),
        ('classifiers = [{ use = "random-forest", tune = { max_depth = [3, -1] } }]', "max_depth"),
        ('classifiers = ["sklearn.svm:SCV"]', '"SCV"'),
        ('classifiers = ["nowhere:Net"]', "cannot import nowhere"),
        ("classifiers = []", "at least 1"),
        ('datasets = [{ path = "ours.csv", taget = "bug" }]', 'mean "target"'),
        ('target = "bugg"', 'mean "bug"'),
        ("[validation]\nfold = 3", r'line 3: .*mean "folds"'),
        ("[validation]\nfolds = 1", "validation.folds"),
        ("[validation]\nseed = 1", "Move it to the top"),
        ('[validation]\nscheme = "k-fold"', 'mean "kfold"'),
        ('[validation]\nscheme = "grouped"', "--group"),
        ('[validation]\nscheme = "cross-version"', "Nothing can be tested"),
        ('protocol = "balance_first"', 'mean "balance-first"'),
        ('protocol = "balance-first"\ngroup = "wmc"', "synthetic row belongs to no group"),
        ("seed = \n", "not valid TOML.*line 2"),
    ],
)
def test_mistakes_are_found_before_any_work(text, pattern):
    with pytest.raises(InputError, match=pattern):
        from_file(text).dry_run()


def test_flags_override_the_file():
    text = (
        'datasets = [{ path = "ours.csv", target = "bug" }]\nseed = 4\n'
        "[validation]\nfolds = 3\nrepeats = 2"
    )
    experiment = from_file(text, folds=5, target="fixed", balancers=["cir"])
    assert experiment.dry_run().iloc[0].tolist() == [1, 1, 1, 3, 2, 5, 30, "in-fold"]
    assert (experiment.seed, Matrix(experiment).datasets["ours"].provenance.target) == (4, "fixed")


def test_lists_of_values_expand_into_named_variants():
    networks = [
        {"use": "neural-network", "hidden_layer_sizes": [8, 4]},
        {"use": "neural-network", "name": "n", "hidden_layer_sizes": [[8], [4, 2]]},
    ]
    experiment = Experiment(
        modules(), selectors=["relief(k=[1, 2], n_neighbors=3)"], classifiers=networks
    )
    assert [(entry.name, entry.params) for entry in experiment.selectors] == [
        (f"relief-k={k}", {"k": k, "n_neighbors": 3}) for k in (1, 2)
    ]
    assert [entry.params["hidden_layer_sizes"] for entry in experiment.classifiers] == [
        (8, 4),
        (8,),
        (4, 2),
    ]


def test_an_estimator_objects_meaning_is_its_parameters_at_any_depth():
    def meaning(C):
        return Matrix(
            Experiment(modules(), classifiers={"svm": make_pipeline(StandardScaler(), SVC(C=C))})
        ).meanings

    assert meaning(1.0) == meaning(1.0) != meaning(2.0)


def test_a_notebook_classes_meaning_follows_its_code_and_the_globals_it_uses():
    def meaning(source):
        namespace = {"__name__": "__main__"}
        exec(source, namespace)
        return Matrix(Experiment(modules(), balancers=namespace["Mine"])).meanings

    source = (
        "K = 1\nOTHER = 1\ndef scale(X): return X * K\nclass Mine:\n"
        "    def fit_resample(self, X, y): return scale(X), y"
    )
    assert meaning(source) == meaning("\n\n" + source.replace("OTHER = 1", "OTHER = 2"))
    for edit in (("K = 1", "K = 2"), ("X * K", "X + K"), ("scale(X), y", "X, y")):
        assert meaning(source) != meaning(source.replace(*edit))


@pytest.mark.parametrize("name", studies())
def test_every_packaged_study_is_valid(name, request):
    if name not in ("quickstart", "keel"):
        request.getfixturevalue("shared")
    assert Experiment.load(name).dry_run()["cells"][0] > 100
    assert name in set(skewbench.methods("studies")["name"])


@pytest.mark.parametrize("cut", ["0.0", "1.5", '"half"'])
def test_a_cut_is_a_probability(cut):
    with pytest.raises(InputError, match="a probability between 0 and 1"):
        Experiment(modules(), balancers=f"threshold-moving(cut={cut})")


def test_two_files_of_one_name_are_refused_unless_they_are_equal():
    for folder, seed in (("a", 0), ("b", 0), ("c", 1)):
        Path(folder).mkdir()
        modules(seed=seed).to_csv(f"{folder}/ours.csv", index=False)
    assert list(Matrix(Experiment(["a/ours.csv", "b/ours.csv"])).datasets) == ["ours"]
    with pytest.raises(InputError, match='Two data sets are named "ours"'):
        Matrix(Experiment(["a/ours.csv", "c/ours.csv"]))


class TakesAnything:
    def __init__(self, strength=1, **others):
        self.strength, self.others = strength, others

    def fit_resample(self, X, y):
        return X, y


def test_where_any_keyword_is_taken_only_a_near_miss_is_refused():
    Experiment(modules(), balancers={"use": TakesAnything, "colour": "red"}).dry_run()
    with pytest.raises(InputError, match="strenght"):
        Experiment(modules(), balancers={"use": TakesAnything, "strenght": 2}).dry_run()
