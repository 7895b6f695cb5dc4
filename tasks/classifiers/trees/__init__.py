"""The compiled tree engine: one grower behind six scikit-learn estimators."""
