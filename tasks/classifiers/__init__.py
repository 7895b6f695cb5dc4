"""The built-in classifiers."""

from dataclasses import replace

from skewbench.tasks.methods.method import NEIGHBOURS, ClassifierMethod

TREES = f"{__name__}.trees.estimators"
MANY_CLASS_TREES = f"{__name__}.trees.many_classes"
ONE_RANKING = "it ranks the rows from negative to positive"
ENSEMBLES = f"{__name__}.ensembles"


def _on_grower(
    path: str, compiled: str, about: str, cost: float, compiled_cost: float
) -> ClassifierMethod:
    return ClassifierMethod(
        path,
        about,
        compiled=compiled,
        kernels=(TREES,),
        kernels_for_many_classes=(MANY_CLASS_TREES,),
        reads_float32=True,
        cost=cost,
        compiled_cost=compiled_cost,
        revision=3,
    )


def _twin(
    module: str, name: str, about: str, cost: float, compiled_cost: float
) -> ClassifierMethod:
    """One of scikit-learn's that the compiled engine has under the same name."""
    return _on_grower(f"sklearn.{module}:{name}", f"{TREES}:{name}", about, cost, compiled_cost)


def _ensemble(path: str, about: str, cost: float, compiled_cost: float) -> ClassifierMethod:
    """One that runs on either engine."""
    return _on_grower(f"{ENSEMBLES}.{path}", f"{ENSEMBLES}.{path}", about, cost, compiled_cost)


def _with_smote(path: str, about: str, cost: float, compiled_cost: float) -> ClassifierMethod:
    return replace(
        _ensemble(path, about, cost, compiled_cost),
        kernels=(TREES, NEIGHBOURS),
        kernels_for_many_classes=(MANY_CLASS_TREES, NEIGHBOURS),
    )


def _by_size(about: str, *, largest: bool) -> ClassifierMethod:
    return ClassifierMethod(
        f"{__name__}.by_size:BySize",
        about,
        {"largest": largest},
        size_parameter="column",
        learns=False,
        two_classes_only=ONE_RANKING,
        cost=1,
        revision=2,
    )


def _compiled_for_two(method: ClassifierMethod) -> ClassifierMethod:
    return replace(method, compiles_two_classes_only=True)


def _for_two(method: ClassifierMethod) -> ClassifierMethod:
    return replace(method, two_classes_only="its paper sets one minority against one majority")


CLASSIFIERS = {
    "adaboost": _compiled_for_two(
        _twin("ensemble", "AdaBoostClassifier", "50 boosted stumps", 90, 1)
    ),
    "decision-tree": _twin("tree", "DecisionTreeClassifier", "One CART tree", 5, 1),
    "extra-tree": _twin("tree", "ExtraTreeClassifier", "One tree with random cuts", 2, 1),
    "extra-trees": _twin("ensemble", "ExtraTreesClassifier", "100 trees with random cuts", 100, 10),
    "gradient-boosting": _compiled_for_two(
        _twin("ensemble", "GradientBoostingClassifier", "100 boosted trees of depth 3", 170, 7)
    ),
    "random-forest": _twin(
        "ensemble", "RandomForestClassifier", "100 trees on bootstrap samples", 130, 6
    ),
    "knn": ClassifierMethod(
        "sklearn.neighbors:KNeighborsClassifier",
        "5 nearest neighbours",
        compiled=f"{__name__}.knn:KNeighborsClassifier",
        kernels=(NEIGHBOURS,),
        standardize=True,
        cost=2,
        compiled_cost=1,
        revision=2,
    ),
    "logistic-regression": ClassifierMethod(
        "sklearn.linear_model:LogisticRegression",
        "With an L2 penalty",
        compiled=f"{__name__}.logistic:LogisticRegression",
        compiles_two_classes_only=True,
        engines_agree=True,
        standardize=True,
        cost=6,
    ),
    "naive-bayes": ClassifierMethod(
        f"{__name__}.naive_bayes:NaiveBayes",
        "Gaussian, with counts for categories and two-valued features",
        standardize=True,
        takes_categories=True,
        per_class=("priors",),
        cost=1,
        revision=2,
    ),
    "naive-bayes-weka": ClassifierMethod(
        f"{__name__}.weka_bayes:WekaNaiveBayes", "WEKA's Naive Bayes", cost=1
    ),
    "svm": ClassifierMethod(
        "sklearn.svm:SVC",
        "Support vector machine, RBF kernel",
        standardize=True,
        cost=15,
        revision=2,
    ),
    "neural-network": ClassifierMethod(
        "sklearn.neural_network:MLPClassifier",
        "One hidden layer of 100",
        standardize=True,
        cost=300,
        revision=2,
    ),
    "hist-gradient-boosting": ClassifierMethod(
        "sklearn.ensemble:HistGradientBoostingClassifier", "Boosting on binned features", cost=100
    ),
    "easy-ensemble": _compiled_for_two(
        _on_grower(
            "imblearn.ensemble:EasyEnsembleClassifier",
            f"{ENSEMBLES}.bagged:EasyEnsemble",
            "AdaBoost on 10 balanced samples",
            700,
            6,
        )
    ),
    "balanced-bagging": _on_grower(
        f"{ENSEMBLES}.library_bagging:BalancedBagging",
        f"{ENSEMBLES}.bagged:BalancedBagging",
        "10 trees on balanced samples",
        40,
        2,
    ),
    "balanced-random-forest": _on_grower(
        "imblearn.ensemble:BalancedRandomForestClassifier",
        f"{ENSEMBLES}.bagged:BalancedRandomForest",
        "A forest on balanced samples",
        200,
        9,
    ),
    "balance-cascade": _for_two(
        _ensemble("by_hardness:BalanceCascade", "AdaBoost on ever harder balanced samples", 80, 2)
    ),
    "self-paced-ensemble": _for_two(
        _ensemble(
            "by_hardness:SelfPacedEnsemble",
            "50 trees on balanced samples, drawn by hardness",
            130,
            15,
        )
    ),
    "rusboost": _ensemble("boosted:RUSBoost", "AdaBoost.M2 that undersamples in each round", 80, 7),
    "smote-boost": _with_smote(
        "boosted:SMOTEBoost", "AdaBoost.M2 with SMOTE in each round", 180, 30
    ),
    "smote-bagging": _with_smote(
        "bagged:SMOTEBagging", "50 trees on bags that SMOTE fills up", 400, 60
    ),
    "ada-cost": _for_two(
        _ensemble("boosted:AdaCost", "AdaBoost in which minority errors weigh more", 100, 6)
    ),
    "majority": ClassifierMethod(
        "sklearn.dummy:DummyClassifier", "Always the larger training class", cost=1
    ),
    "largest-first": _by_size("Flags the larger half of the modules", largest=True),
    "smallest-first": _by_size("Flags the smaller half of the modules", largest=False),
    "cla": ClassifierMethod(
        f"{__name__}.cla:CLA",
        "Flags the rows with the most features above their median",
        learns=False,
        two_classes_only=ONE_RANKING,
        sees_tested=True,
        cost=1,
    ),
}
