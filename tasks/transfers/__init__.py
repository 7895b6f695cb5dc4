"""The built-in cross-project methods. They see the tested rows' features, but no label."""

from skewbench.tasks.methods.method import Method

TRANSFERS = {
    "burak": Method(
        f"{__name__}.burak:BurakFilter", "Trains on each tested row's 10 nearest rows", cost=10
    ),
    "project-standardize": Method(
        f"{__name__}.aligning:ProjectStandardize",
        "Standardises each data set by its own mean and SD",
    ),
    "watanabe": Method(
        f"{__name__}.aligning:Watanabe", "Scales each data set to the tested one's means"
    ),
    "camargo-cruz": Method(
        f"{__name__}.aligning:CamargoCruz",
        "Takes logs, and shifts each data set to the tested one's medians",
    ),
}
