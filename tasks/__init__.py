"""What a worker computes: balancers, selectors, classifiers, splits and metrics."""
