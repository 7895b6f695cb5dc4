"""A study's answer in a few sentences: what to use, and whether balancing helped."""

import numpy as np
import pandas as pd

from skewbench.analysis.balancing import Balancers, what_became_of_probabilities, whether_it_helped
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.completeness import with_method
from skewbench.analysis.labels import in_a_list, metric_label
from skewbench.analysis.notes import Caveat, Concern
from skewbench.analysis.tables import Findings
from skewbench.matrix.metrics import named_metrics
from skewbench.scores.recommendation import Recommender
from skewbench.scores.side_by_side import LostPredictions
from skewbench.scores.view import TRANSFERRED, View
from skewbench.tasks.metrics.two_classes import EXPECTED_COST
from skewbench.tasks.metrics.weighted import is_quick
from skewbench.tasks.pipeline.plan import BALANCE_FIRST

INFLATED = "Balance-first scores are inflated, so they do not tell what to use. Run in-fold."


class Advice:
    """The best pipeline is by the view's first metric that can be bootstrapped in a moment, or by AUC."""

    def __init__(self, asked: View, alpha: float) -> None:
        self.asked, self.alpha = asked, alpha
        self.judged = [EXPECTED_COST, "auc"] if asked.cost_ratio else ["gmean", "mcc", "auc"]
        self.recommender, self.obstacle = None, INFLATED
        if asked.protocol != BALANCE_FIRST:
            first = next(
                (name for name, metric in asked.metrics.items() if is_quick(metric)), "auc"
            )
            metrics = named_metrics(dict.fromkeys([first, *self.judged, "brier"]), asked.cost_ratio)
            recommender = Recommender(asked.of(metrics), first, alpha)
            try:
                self.recommender = recommender if recommender.fields else None
                self.obstacle = (
                    f"No pipeline has a score in {metric_label(first)}, so none is recommended."
                )
            except LostPredictions as lost:
                self.obstacle = f"No pipeline is recommended. {lost}"

    def answer(self) -> Findings:
        if (recommender := self.recommender) is None:
            return Findings([self.obstacle])
        view, choice = recommender.view, recommender.overall()
        *judged, brier = (
            one.spelled() for one in view.comparisons("balancer", metrics=[*self.judged, "brier"])
        )
        kinds = _balancers(view)
        verdicts = [
            whether_it_helped(judged, kinds, self.alpha),
            _on_probabilities(recommender, brier, kinds),
        ]
        notes = [
            note
            for note in (*recommender.comparison.notes, *recommender.caveats())
            if isinstance(note, Caveat) and note.concern != Concern.PROTOCOL
        ]
        findings = Findings(
            [*(recommender.in_words(choice) if choice else []), *filter(None, verdicts)],
            {},
            [*notes],
        )
        if any(verdicts) and (others := [f"{factor}s" for factor in view.others(["balancer"])]):
            findings.notes.append(
                f"Balancers are compared by their means over the {in_a_list(others)}."
            )
        if any(verdicts) and kinds.resampling:
            findings.notes.append(
                "The intervals of differences allow for the number of comparisons."
            )
        return findings


def _balancers(view: View) -> Balancers:
    uses = view.uses("balancer")
    plain, moving = (
        [name for name in uses if uses[name] == use] for use in ("none", "threshold-moving")
    )
    others = [name for name in uses if name not in plain + moving and uses[name] != TRANSFERRED]
    weighs = [uses[name] == "class-weight" for name in others]
    verb = (
        "Weighting" if all(weighs) else "Resampling or weighting" if any(weighs) else "Resampling"
    )
    return Balancers(plain, moving, others, verb)


def _on_probabilities(recommender: Recommender, brier: Comparison, kinds: Balancers) -> str | None:
    view, fields = recommender.view, recommender.fields
    used = with_method(view.used(brier), view.axes("pipeline")[1])
    known = {
        (dataset, name): risk
        for dataset, one in fields.items()
        for name, risk in one.mean_scores.items()
    }
    keys = list(zip(used["dataset"], used["method"]))
    if not keys or not known.keys() >= set(keys):
        return None
    risks = pd.Series(list(map(known.get, keys)), used.index)
    share = float(
        np.mean([fields[dataset].share_of_positives for dataset in used["dataset"].unique()])
    )
    by_balancer = risks.groupby(used["balancer"], observed=True).mean()
    return what_became_of_probabilities(brier, kinds, by_balancer, share, recommender.alpha)
