"""What a report needs several times is computed once."""

from skewbench.scores import recommendation
from skewbench.scores.answer import Advice


def test_a_view_draws_a_comparison_once(study):
    view = study.view(["auc", "mcc"], (), {})
    assert view.comparisons("balancer", metrics=["auc"])[0] is view.comparisons("balancer")[0]


def test_a_part_of_a_view_draws_its_own_comparisons(study):
    view = study.view("auc", (), {})
    first = view.comparisons("balancer")[0].methods[0]
    assert view.only("balancer", [first]).comparisons("balancer")[0].methods == [first]


def test_advice_bootstraps_each_data_set_once(study, monkeypatch):
    calls, resample = [], recommendation.resample

    def counting(*arguments):
        calls.append(arguments)
        return resample(*arguments)

    monkeypatch.setattr(recommendation, "resample", counting)
    view = study.view(None, study.usual_metrics, {})
    advice = Advice(view, 0.05)
    advice.answer()
    advice.recommender.findings()
    advice.answer()
    assert len(calls) == len(view.names("dataset"))
