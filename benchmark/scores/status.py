"""How far a store has got, and why cells failed."""

from collections import Counter
from typing import Any

import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.tables import Findings, titled
from skewbench.scores import store_frames
from skewbench.storage.errors import counted, listed
from skewbench.storage.results.store import Store

STATUSES = ("ok", "failed", "timeout")


def status(store: Store, extent: dict[str, Any] | None = None) -> Findings:
    """Of the whole store, or of one run's matrix."""
    manifest = store.manifest() | ({"matrices": [extent]} if extent else {})
    counts, gaps = [], []
    causes: dict[tuple[str, ...], Counter[str]] = {}
    warned: dict[tuple[str, ...], Counter[str]] = {}
    for protocol in dict.fromkeys(matrix["protocol"] for matrix in manifest["matrices"]):
        tally: Counter[str] = Counter()
        seen: Counter[str] = Counter()
        for piece in store_frames.pieces(store, "results", ["status", "error", "warnings"], protocol):
            if extent:
                piece = piece[
                    piece[PIPELINE].isin({axis: extent[axis] for axis in PIPELINE}).all(axis=1)
                    & (piece["repeat"] < extent["repeats"])
                ]
            tally.update(piece["status"].value_counts().to_dict())
            seen.update(piece["dataset"].value_counts().to_dict())
            for dataset, *cause, count in _distinct(piece, ["status", "error"]):
                causes.setdefault((protocol, *cause), Counter())[dataset] += count
            for dataset, text, count in _distinct(piece, ["warnings"]):
                for line in text.split("\n"):
                    warned.setdefault((protocol, line), Counter())[dataset] += count
        plan = (
            store_frames.stacked(store_frames.planned(manifest, protocol))
            .groupby(PIPELINE, observed=True)["repeats"]
            .max()
        )
        expected = plan.groupby("dataset", observed=True).sum() * store_frames.folds_per_repeat(manifest)
        lacking = {name: cells - seen[name] for name, cells in expected.items() if cells > seen[name]}
        gaps += [(protocol, name, cells) for name, cells in lacking.items()]
        missing = sum(lacking.values())
        counts.append((protocol, tally.total() + missing, *(tally[name] for name in STATUSES), missing))

    cells = titled(
        pd.DataFrame(counts, columns=["protocol", "cells", *STATUSES, "missing"]), "Cells", scoreless=True
    )
    tables = {
        "failures": titled(_by_cause(causes, ["protocol", "status", "error"]), "Failures", scoreless=True),
        "warnings": titled(_by_cause(warned, ["protocol", "warning"]), "Warnings", scoreless=True),
        "missing": titled(
            pd.DataFrame(gaps, columns=["protocol", "dataset", "cells"]), "Missing cells", scoreless=True
        ),
    }
    total = cells.sum(numeric_only=True)
    sentence = (
        f"{total['ok']:,} of {counted(total['cells'], 'cell')} done, {total['failed']:,} failed, "
        f"{total['timeout']:,} timed out, {total['missing']:,} missing."
    )
    return Findings(
        [sentence], {"cells": cells} | {name: table for name, table in tables.items() if len(table)}
    )


def _distinct(piece: pd.DataFrame, columns: list[str]) -> list[Any]:
    rows = piece.loc[piece[columns[-1]].notna(), ["dataset", *columns]]
    return (
        list(rows.groupby(list(rows.columns), observed=True).size().reset_index().to_numpy())
        if len(rows)
        else []
    )


def _by_cause(found: dict[tuple[str, ...], Counter[str]], columns: list[str]) -> pd.DataFrame:
    rows = [(*cause, datasets.total(), listed(sorted(datasets), 4)) for cause, datasets in found.items()]
    return pd.DataFrame(rows, columns=[*columns, "cells", "datasets"]).sort_values(
        ["cells", columns[-1]], ascending=[False, True]
    )
