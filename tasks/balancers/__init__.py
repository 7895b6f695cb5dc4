"""The built-in balancers."""

from skewbench.tasks.method import Method

CLASS_WEIGHT = "class-weight"
OVER, UNDER = "imblearn.over_sampling", "imblearn.under_sampling"

BALANCERS = {
    "none": Method(None, "Leaves the classes as they are", cost=0),
    "cir": Method(f"{__name__}.cir:CIR", "Shifts one central minority row along the centroid"),
    "smote": Method(f"{OVER}:SMOTE", "Interpolates between neighbouring minority rows"),
    "kmeans-smote": Method(f"{__name__}.kmeans_smote:KMeansSMOTE", "SMOTE inside minority clusters", cost=15),
    "ros": Method(f"{OVER}:RandomOverSampler", "Copies minority rows at random"),
    "rus": Method(f"{UNDER}:RandomUnderSampler", "Drops majority rows at random"),
    "adasyn": Method(f"{OVER}:ADASYN", "SMOTE, most where the majority is nearest", cost=6),
    "borderline-smote": Method(f"{OVER}:BorderlineSMOTE", "SMOTE from rows on the class border", cost=6),
    "svm-smote": Method(f"{OVER}:SVMSMOTE", "SMOTE from minority support vectors", cost=20),
    "smote-tomek": Method("imblearn.combine:SMOTETomek", "SMOTE, then drops Tomek links", cost=10),
    "smote-enn": Method("imblearn.combine:SMOTEENN", "SMOTE, then edited nearest neighbours", cost=10),
    "near-miss": Method(f"{UNDER}:NearMiss", "Keeps the majority rows nearest to the minority"),
    "tomek-links": Method(f"{UNDER}:TomekLinks", "Drops majority rows paired with a minority row"),
    "enn": Method(f"{UNDER}:EditedNearestNeighbours", "Drops majority rows with a minority neighbour"),
    CLASS_WEIGHT: Method(None, "Gives both classes the same total weight in the classifier", cost=0),
}
