"""Analysis of variance."""

import numpy as np
import pandas as pd
from scipy import special

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import holm, squared_error
from skewbench.analysis.significance.distributions import dunnett_tail, range_tail, t_tail
from skewbench.analysis.significance.wording import (
    Result,
    StatsOptions,
    against_control,
    leader,
    overall,
)

NO_VARIANCE = 1e-22


def _between(scores: np.ndarray) -> float:
    return float(len(scores) * ((scores.mean(axis=0) - scores.mean()) ** 2).sum())


def one_way(comparison: Comparison, options: StatsOptions) -> Result:
    """As SPSS gives it: the methods' scores count as independent, though they share data sets."""
    scores = comparison.scores.to_numpy(float)
    n, k = scores.shape
    between, within, df = _between(scores), ((scores - scores.mean(axis=0)) ** 2).sum(), k * (n - 1)
    if within < NO_VARIANCE:
        constant = f"Each {comparison.factor} has one {comparison.subject} on all data sets"
        return f"{constant}, so ANOVA is undefined.", {}
    f = between / (k - 1) / (within / df)
    p = special.fdtrc(k - 1, df, f)
    omnibus = {
        "ss_between": between,
        "ss_within": within,
        "df_between": k - 1,
        "df_within": df,
        "f": f,
        "p": p,
    }
    pairs = comparison.pairs(options.control)[2]
    pairs["standard_error"] = np.sqrt(2 * within / df / n)
    t = (pairs["difference"] / pairs["standard_error"]).abs().to_numpy()
    # Tukey's test allows for all pairs, and Dunnett's for those with a control.
    if options.control is None:
        pairs["tukey_p"] = adjusted = range_tail(t * np.sqrt(2), k, df)
        table, test = "post_hoc", "Tukey's test"
    else:
        pairs["dunnett_p"] = adjusted = dunnett_tail(t, k - 1, df)
        table, test = "dunnett", "Dunnett's test"
    pairs["lsd_p"] = t_tail(t, df)
    pairs["bonferroni_p"] = np.minimum(pairs["lsd_p"] * len(pairs), 1)
    pairs["significant"] = adjusted < options.alpha
    sentence = overall(comparison, f"one-way ANOVA, F({k - 1}, {df}) = {f:.2f}", p, options)
    sentence += _post_hoc(comparison, pairs, test, p, options)
    return sentence, {"anova": pd.DataFrame([omnibus]), table: pairs}


def _post_hoc(
    comparison: Comparison,
    pairs: pd.DataFrame,
    test: str,
    overall_p: float,
    options: StatsOptions,
) -> str:
    if options.control is not None:
        leads = comparison.sign * pairs["difference"]
        return " " + against_control(pairs, leads, options.control, test)
    if overall_p < options.alpha:
        return " " + leader(comparison, pairs, comparison.merit.mean(axis=0), "mean", test)
    return ""


def repeated_measures(comparison: Comparison, options: StatsOptions) -> Result:
    scores = comparison.scores.to_numpy(float)
    n, k = scores.shape
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    error, df = (residuals**2).sum(), (k - 1) * (n - 1)
    if error < NO_VARIANCE:
        constant = f"The differences in {comparison.subject} are the same on all data sets"
        return f"{constant}, so ANOVA is undefined.", {}
    f = _between(scores) / (k - 1) / (error / df)
    epsilon = error**2 / ((k - 1) * ((residuals.T @ residuals) ** 2).sum())
    corrected = special.fdtrc(epsilon * (k - 1), epsilon * df, f)
    omnibus = {
        "df_methods": k - 1,
        "df_error": df,
        "f": f,
        "p": special.fdtrc(k - 1, df, f),
        "gg_epsilon": epsilon,
        "gg_p": corrected,
    }
    pairs = paired_t(comparison, scores, options)
    sentence = overall(
        comparison, f"repeated-measures ANOVA, Greenhouse-Geisser, F = {f:.2f}", corrected, options
    )
    test = "the paired t-test with Holm's correction"
    sentence += _post_hoc(comparison, pairs, test, corrected, options)
    return sentence, {"rm_anova": pd.DataFrame([omnibus]), "paired_t": pairs}


def paired_t(comparison: Comparison, units: np.ndarray, options: StatsOptions) -> pd.DataFrame:
    a, b, pairs = comparison.pairs(options.control)
    differences = (units[:, a] - units[:, b]).round(12)
    mean, variance = differences.mean(axis=0), squared_error(differences, comparison.test_to_train)
    varies = variance > NO_VARIANCE
    t = mean / np.sqrt(np.where(varies, variance, np.nan))
    # Differences that never vary have no t, so their signs are tested.
    p = np.where(varies, t_tail(t, len(units) - 1), np.where(mean == 0, 1, 2 * 0.5 ** len(units)))
    return pairs.assign(
        difference=mean,
        t=t,
        df=len(units) - 1,
        p=p,
        holm_p=holm(p),
        significant=holm(p) < options.alpha,
    )
