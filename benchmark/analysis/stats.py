"""Running a statistical test on each comparison."""

import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from skewbench.analysis.comparison import Comparison, notes_of
from skewbench.analysis.labels import in_a_list
from skewbench.analysis.refusals import refuse_idle
from skewbench.analysis.significance.catalogue import TESTS
from skewbench.analysis.significance.wording import Result, StatsOptions
from skewbench.analysis.tables import Findings, labelled, titled
from skewbench.storage.errors import InputError, unknown

FEWEST_FOR_RANKS = 6  # with fewer data sets, no pair can reach p < 0.05 by signs or signed ranks


def options_for(
    comparisons: Sequence[Comparison],
    test: str | None,
    chosen: Mapping[str, Any],
) -> StatsOptions:
    """The user's options, once it is known that each will take effect."""
    if test is not None and test not in TESTS:
        raise InputError(unknown("test", test, TESTS))
    options = StatsOptions(**chosen)
    keys = {name: row.keys for name, row in TESTS.items()}
    for comparison in comparisons:
        refuse_idle(chosen, test or sound_test(comparison.distinct(options.control)), keys)
    methods = {name for comparison in comparisons for name in comparison.methods}
    if options.control is not None and options.control not in methods:
        comparisons[0].position(options.control)
    return options


def stats(comparisons: Sequence[Comparison], test: str | None, options: StatsOptions) -> Findings:
    findings = Findings(notes=notes_of(comparisons))
    parts: dict[str, list[pd.DataFrame]] = {}
    titles: dict[str, str] = {}
    for comparison in comparisons:
        distinct = comparison.distinct(options.control)
        if comparison.twins and len(distinct.methods) == 1:
            names = in_a_list(comparison.methods)
            findings.sentences.append(
                f"{names} are equal in {comparison.subject}, which needs no threshold."
            )
            continue
        chosen = test or sound_test(distinct)
        sentence, tables = _run(distinct, chosen, options)
        titles |= TESTS[chosen].titles
        findings.sentences.append(sentence)
        for name, table in tables.items():
            parts.setdefault(name, []).append(labelled(table, comparison.labels))
    findings.tables = {
        name: titled(pd.concat(tables), titles.get(name, name)) for name, tables in parts.items()
    }
    if len(comparisons) > 1 and parts:
        findings.notes.append(
            "Each metric and level is tested on its own, with no correction across them."
        )
    if any(1 < len(comparison.scores) < FEWEST_FOR_RANKS for comparison in comparisons):
        findings.notes.append(
            "So few data sets can show only large differences. "
            "--by dataset tests each on its folds."
        )
    return findings


def sound_test(comparison: Comparison) -> str:
    """Demšar's (2006) advice for several data sets, and the scheme's own test for one."""
    if len(comparison.scores) == 1:
        return comparison.usual_test
    return "wilcoxon" if len(comparison.methods) == 2 else "friedman"


def _run(comparison: Comparison, test: str, options: StatsOptions) -> Result:
    if obstacle := _obstacle(comparison, test, options):
        return obstacle, {}
    function = pkgutil.resolve_name(f"{__package__}.significance.{TESTS[test].path}")
    result: Result = function(comparison, options)
    return result


def _obstacle(comparison: Comparison, test: str, options: StatsOptions) -> str | None:
    """Why the test cannot be run, if it cannot."""
    factor, subject = comparison.factor, comparison.subject
    nothing = "so there is nothing to test"
    if not len(comparison.scores):
        return f"No data set has a score in {subject} for every {factor}, {nothing}."
    if len(comparison.methods) < 2:
        return f"There is only one {factor} ({comparison.methods[0]}), {nothing} for {subject}."
    if options.control is not None:
        comparison.position(options.control)
    if len(comparison.scores) < 2 and not TESTS[test].on_folds:
        return (
            f"One data set is too few for the {test} test of {subject}. Use --test corrected-t, "
            "scott-knott or bayes, which work on its folds."
        )
    if len(comparison.units) < 2:
        return (
            f"One score per {factor} is too few to test {subject}. Use more data sets, or "
            "cross-validation."
        )
    if (comparison.merit == comparison.merit[:, :1]).all():
        return f"Every {factor} has the same {subject} on every data set, {nothing}."
    return None
