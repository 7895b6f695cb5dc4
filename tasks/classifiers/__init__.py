"""The built-in classifiers."""

from skewbench.tasks.method import Method

TREES = f"{__name__}.trees.estimators"
BY_SIZE = f"{__name__}.by_size:BySize"


def _tree(module: str, name: str, about: str, cost: float, compiled_cost: float) -> Method:
    return Method(
        f"sklearn.{module}:{name}",
        about,
        compiled=f"{TREES}:{name}",
        kernels=TREES,
        cost=cost,
        compiled_cost=compiled_cost,
    )


CLASSIFIERS = {
    "adaboost": _tree("ensemble", "AdaBoostClassifier", "50 boosted stumps", 90, 1),
    "decision-tree": _tree("tree", "DecisionTreeClassifier", "One CART tree", 5, 1),
    "extra-tree": _tree("tree", "ExtraTreeClassifier", "One tree with random cuts", 2, 1),
    "extra-trees": _tree("ensemble", "ExtraTreesClassifier", "100 trees with random cuts", 100, 10),
    "gradient-boosting": _tree(
        "ensemble", "GradientBoostingClassifier", "100 boosted trees of depth 3", 170, 7
    ),
    "random-forest": _tree("ensemble", "RandomForestClassifier", "100 trees on bootstrap samples", 130, 6),
    "knn": Method("sklearn.neighbors:KNeighborsClassifier", "5 nearest neighbours", standardize=True, cost=2),
    "logistic-regression": Method(
        "sklearn.linear_model:LogisticRegression", "With an L2 penalty", standardize=True, cost=4
    ),
    "naive-bayes": Method("sklearn.naive_bayes:GaussianNB", "Gaussian Naive Bayes", standardize=True, cost=1),
    "naive-bayes-weka": Method(f"{__name__}.weka_bayes:WekaNaiveBayes", "WEKA's Naive Bayes", cost=1),
    "svm": Method("sklearn.svm:SVC", "Support vector machine, RBF kernel", standardize=True, cost=15),
    "neural-network": Method(
        "sklearn.neural_network:MLPClassifier", "One hidden layer of 100", standardize=True, cost=300
    ),
    "hist-gradient-boosting": Method(
        "sklearn.ensemble:HistGradientBoostingClassifier", "Boosting on binned features", cost=100
    ),
    "easy-ensemble": Method(
        "imblearn.ensemble:EasyEnsembleClassifier", "AdaBoost on 10 balanced samples", cost=700
    ),
    "balance-cascade": Method(
        f"{__name__}.balance_cascade:BalanceCascade",
        "AdaBoost on ever harder balanced samples",
        kernels=TREES,
        cost=10,
    ),
    "rusboost": Method(
        f"{__name__}.rusboost:RUSBoostClassifier", "AdaBoost that undersamples each round", cost=100
    ),
    "balanced-bagging": Method(
        "imblearn.ensemble:BalancedBaggingClassifier", "10 trees on balanced samples", cost=40
    ),
    "balanced-random-forest": Method(
        "imblearn.ensemble:BalancedRandomForestClassifier", "A forest on balanced samples", cost=200
    ),
    "majority": Method("sklearn.dummy:DummyClassifier", "Always the larger training class", cost=1),
    "largest-first": Method(BY_SIZE, "The larger half of the modules is positive", {"largest": True}, cost=1),
    "smallest-first": Method(
        BY_SIZE, "The smaller half of the modules is positive", {"largest": False}, cost=1
    ),
}
