"""A study's answer in a few sentences: what to use, and whether balancing helped."""

from functools import cached_property

import numpy as np
import pandas as pd

from skewbench.analysis.balancer_kinds import Balancers, by_kind
from skewbench.analysis.balancing import what_became_of_probabilities, whether_it_helped
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.completeness import with_method
from skewbench.analysis.labels import in_a_list, metric_label
from skewbench.analysis.notes import Caveat, Concern
from skewbench.analysis.tables import Findings
from skewbench.matrix.metrics import named_metrics
from skewbench.scores.recommendation import Recommender
from skewbench.scores.side_by_side import LostPredictions
from skewbench.scores.view import View
from skewbench.tasks.metrics.two_classes import EXPECTED_COST
from skewbench.tasks.metrics.weighted import is_quick
from skewbench.tasks.pipeline.plan import BALANCE_FIRST

INFLATED = "Balance-first scores are inflated, so they do not tell what to use. Run in-fold."


class Advice:
    """What to use. It bootstraps once, when first asked, for a report and an answer alike."""

    def __init__(self, asked: View, alpha: float) -> None:
        self.asked, self.alpha = asked, alpha
        self.judged = [EXPECTED_COST, "auc"] if asked.cost_ratio else ["gmean", "mcc", "auc"]

    @property
    def recommender(self) -> Recommender | None:
        found = self._recommender_or_obstacle
        return found if isinstance(found, Recommender) else None

    @cached_property
    def _recommender_or_obstacle(self) -> Recommender | str:
        """The best is by the first metric that can be bootstrapped in a moment, or by AUC."""
        asked = self.asked
        if asked.protocol == BALANCE_FIRST:
            return INFLATED
        first = next((name for name, metric in asked.metrics.items() if is_quick(metric)), "auc")
        metrics = named_metrics(dict.fromkeys([first, *self.judged, "brier"]), asked.cost_ratio)
        recommender = Recommender(asked.of(metrics), first, self.alpha)
        try:
            if recommender.fields:
                return recommender
        except LostPredictions as lost:
            return f"No pipeline is recommended. {lost}"
        return f"No pipeline has a score in {metric_label(first)}, so none is recommended."

    def answer(self) -> Findings:
        recommender = self._recommender_or_obstacle
        if isinstance(recommender, str):
            return Findings([recommender])
        view, choice = recommender.view, recommender.overall()
        comparisons = view.comparisons("balancer", metrics=[*self.judged, "brier"])
        *judged, brier = (comparison.spelled() for comparison in comparisons)
        kinds = by_kind(view.effects())
        verdicts = [
            whether_it_helped(judged, kinds, self.alpha),
            _on_probabilities(recommender, brier, kinds),
        ]
        sentences = recommender.in_words(choice) if choice else []
        sentences += filter(None, verdicts)
        notes: list[str] = [
            note
            for note in (*recommender.comparison.notes, *recommender.caveats())
            if isinstance(note, Caveat) and note.concern != Concern.PROTOCOL
        ]
        if any(verdicts) and (others := [f"{factor}s" for factor in view.others(["balancer"])]):
            notes.append(f"Balancers are compared by their means over the {in_a_list(others)}.")
        if any(verdicts) and kinds.resampling:
            notes.append("The intervals of differences allow for the number of comparisons.")
        return Findings(sentences, {}, notes)


def _on_probabilities(recommender: Recommender, brier: Comparison, kinds: Balancers) -> str | None:
    view, fields = recommender.view, recommender.fields
    used = with_method(view.used(brier), view.axes("pipeline")[1])
    known = {
        (dataset, name): risk
        for dataset, field in fields.items()
        for name, risk in field.mean_scores.items()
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
