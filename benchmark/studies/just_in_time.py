"""What the just-in-time study finds."""

from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats
from skewbench.analysis.summary import summary
from skewbench.analysis.tables import Findings
from skewbench.report.formats import Shown
from skewbench.report.gallery import Subject, drawn
from skewbench.scores.view import View

TITLE = "Just-in-time defect prediction"
BASELINES = ("added-lines", "manual-up")


def findings(view: View) -> Findings:
    plain = view.only("balancer", ["none"])
    classifiers = plain.comparisons("classifier")
    models = view.only(
        "classifier", [name for name in view.names("classifier") if name not in BASELINES]
    )
    grouped = stats(classifiers, "double-scott-knott", StatsOptions())
    tables = {
        "classifiers": summary(classifiers),
        "balancers": summary(models.comparisons("balancer")),
    }
    tables |= {name: table for name, table in grouped.tables.items() if name == "scott_knott"}
    figures = {
        comparison.labels["metric"]: figure
        for comparison in classifiers
        if comparison.labels["metric"] in ("auc", "popt_density")
        and (figure := drawn("scott-knott", Subject(comparison, plain, 0.05)))
    }
    notes = ["Classifiers are compared without a balancer, and balancers on the two full models."]
    return Shown(grouped.sentences, tables, notes, figures=figures)
