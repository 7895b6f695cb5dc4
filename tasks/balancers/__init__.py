"""The built-in balancers."""

from skewbench.tasks.methods.method import NEIGHBOURS, BalancerMethod, Effect

OVER, UNDER = "imblearn.over_sampling", "imblearn.under_sampling"


def _by_distance(path: str, about: str, cost: float = 3.0, revision: int = 1) -> BalancerMethod:
    return BalancerMethod(path, about, standardize=True, cost=cost, revision=revision)


def _searching(name: str, about: str, compiled: str | None = None) -> BalancerMethod:
    """One of imbalanced-learn's that takes the compiled search for its neighbours."""
    return BalancerMethod(
        name,
        about,
        compiled=compiled or name,
        kernels=(NEIGHBOURS,),
        standardize=True,
        cost=4,
        compiled_cost=2,
    )


BALANCERS = {
    "none": BalancerMethod(None, "Leaves the classes as they are", cost=0, effect=Effect.NONE),
    "cir": BalancerMethod(
        f"{__name__}.cir:CIR", "Shifts one central minority row along the centroid"
    ),
    "smote": _searching(
        f"{OVER}:SMOTE",
        "Interpolates between neighbouring minority rows",
        f"{__name__}.smote:SMOTE",
    ),
    "kmeans-smote": _by_distance(
        f"{__name__}.kmeans_smote:KMeansSMOTE", "SMOTE inside minority clusters", 15
    ),
    "ros": BalancerMethod(f"{OVER}:RandomOverSampler", "Copies minority rows at random"),
    "rus": BalancerMethod(f"{UNDER}:RandomUnderSampler", "Drops majority rows at random"),
    "adasyn": _searching(f"{OVER}:ADASYN", "SMOTE, most where the majority is nearest"),
    "borderline-smote": _searching(
        f"{OVER}:BorderlineSMOTE", "SMOTE from rows on the class border"
    ),
    "svm-smote": _by_distance(f"{OVER}:SVMSMOTE", "SMOTE from minority support vectors", 20),
    "smote-tomek": _by_distance(
        "imblearn.combine:SMOTETomek", "SMOTE, then drops Tomek links", 10, revision=2
    ),
    "smote-enn": _by_distance(
        "imblearn.combine:SMOTEENN", "SMOTE, then edited nearest neighbours", 10, revision=2
    ),
    "near-miss": _searching(f"{UNDER}:NearMiss", "Keeps the majority rows nearest to the minority"),
    "tomek-links": _by_distance(
        f"{UNDER}:TomekLinks", "Drops majority rows paired with a minority row"
    ),
    "enn": _searching(
        f"{UNDER}:EditedNearestNeighbours", "Drops majority rows with a minority neighbour"
    ),
    "rose": BalancerMethod(
        f"{__name__}.rose:ROSE", "A new table, from a smoothed bootstrap of each class"
    ),
    "mahakil": BalancerMethod(
        f"{__name__}.mahakil:MAHAKIL", "Means of far and near minority rows, bred in turn"
    ),
    "smotuned": BalancerMethod(
        f"{__name__}.smotuned:Smotuned",
        "SMOTE and undersampling, with settings evolved for each classifier",
        standardize=True,
        two_classes_only="it makes rows of one minority, and drops rows of one majority",
        evolves={
            "k": tuple(range(1, 21)),
            "m": (50, 100, 200, 400),
            "r": tuple(i / 10 for i in range(1, 51)),
        },
    ),
    "class-weight": BalancerMethod(
        None,
        "Gives every class the same total weight in the classifier",
        cost=0,
        effect=Effect.WEIGHS,
    ),
    "threshold-moving": BalancerMethod(
        None,
        "Leaves the rows alone, and cuts at the classes' shares",
        cost=0,
        effect=Effect.MOVES_THRESHOLD,
    ),
}


def effect_of(use: str) -> Effect:
    """Of a built-in name or an import path. A balancer of the user's resamples."""
    return BALANCERS[use].effect if use in BALANCERS else Effect.RESAMPLES
