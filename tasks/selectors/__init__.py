"""The built-in selectors."""

from skewbench.tasks.methods.method import Method

BINS, RELIEF = (f"{__name__}.discretization",), (f"{__name__}.relief_kernel",)

SELECTORS = {
    "none": Method(None, "Keeps every feature", cost=0),
    "chi-square": Method(
        f"{__name__}.filters:ChiSquare", "Chi-square of MDL bins and class", kernels=BINS, cost=1
    ),
    "info-gain": Method(
        f"{__name__}.filters:InfoGain", "Information gain of MDL bins", kernels=BINS, cost=1
    ),
    "gain-ratio": Method(
        f"{__name__}.filters:GainRatio",
        "Information gain over the bins' entropy",
        kernels=BINS,
        cost=1,
    ),
    "symmetrical-uncertainty": Method(
        f"{__name__}.filters:SymmetricalUncertainty",
        "Information gain over both entropies",
        kernels=BINS,
        cost=1,
    ),
    "relief": Method(
        f"{__name__}.filters:ReliefF", "ReliefF with ten hits and misses", kernels=RELIEF
    ),
    "cfs": Method(
        f"{__name__}.cfs:CFS", "A subset tied to the class and not to itself", kernels=BINS, cost=10
    ),
    "auto-spearman": Method(
        f"{__name__}.correlation:AutoSpearman",
        "Drops one of each correlated pair, and then as vif",
        cost=2,
    ),
    "vif": Method(
        f"{__name__}.correlation:VIF", "Drops the features that the others explain", cost=1
    ),
    "forward-selection": Method(
        f"{__name__}.wrappers:ForwardSelection", "Adds the feature that helps AUC most", cost=10
    ),
    "recursive-elimination": Method(
        f"{__name__}.wrappers:RecursiveElimination",
        "Drops the smallest logistic coefficient in turn",
        cost=60,
    ),
    "ant-colony": Method(
        f"{__name__}.wrappers:AntColony", "Ants search subsets for the best AUC", cost=20
    ),
}
