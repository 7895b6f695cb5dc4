"""`skewbench.predict`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skewbench.api.experiment import Experiment
from skewbench.api.running import Location, RunOptions, as_experiment, default_store, runner
from skewbench.coordinator.progress import Progress
from skewbench.matrix.classes import of_metrics, refuse
from skewbench.matrix.matrix import Matrix
from skewbench.matrix.metrics import Metric, named_metric
from skewbench.matrix.models import check_follows_costs, final_data, fitted_model
from skewbench.report.outputs import check_output, predictions_kind, write_output
from skewbench.report.prediction_files import encoded
from skewbench.storage.datasets.readers.formats import data_file
from skewbench.storage.datasets.schema.new_rows import NewRows, RowReader
from skewbench.storage.errors import InputError, counted, listed


def predict(
    experiment: Experiment | Location | None = None,
    store: Location | None = None,
    *,
    new: Location | pd.DataFrame,
    out: Location | None = None,
    pipeline: str | None = None,
    dataset: str | None = None,
    metric: Metric | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """Fit a pipeline as for one more fold, which usually means on all rows, and score new rows.

    Parameters
    ----------
    experiment : Experiment, path or str, optional
        As for `run`.
    store : path or URL, optional
        As for `run`. The cells that it lacks are computed first, unless a `pipeline` is named.
    new : path or DataFrame
        The rows to score. They need every feature, in any order, and no target.
        Other columns are passed on: in their own types from Parquet or a DataFrame, else as text.
    out : path, optional
        A .csv or .parquet file for the result: a new one, or earlier, unedited predictions.
        In CSV, text that a spreadsheet would run gets an apostrophe. Parquet is exact.
    pipeline : str, optional
        A name such as "smote+knn". By default the recommended one.
    dataset : str, optional
        The one to fit on, where the experiment has several.
    metric : str or callable, optional
        What the recommended pipeline is best in. By default AUC or, with a cost ratio, the
        expected cost.
    **keys
        The other parameters of `run`.
    """
    options, keys = RunOptions.split(keys)
    if pipeline is not None and metric is not None:
        raise InputError(
            f"The metric chooses a pipeline, and {pipeline} is named. Give one of the two."
        )
    progress = Progress(quiet=options.quiet, verbose=options.verbose)
    # A named pipeline needs no run, and so no workers.
    with runner(options if pipeline is None else RunOptions(workers=0)) as active:
        resolved = active.placement.with_queue(as_experiment(experiment, keys))
        store = store or default_store(resolved)
        if out is not None:
            check_output(Path(out), predictions_kind(Path(out)), store)
        metrics = [] if metric is None else [named_metric(metric, resolved.cost_ratio)]
        matrix = Matrix(resolved)
        dataset = matrix.checked_name("dataset", dataset)
        if dataset in matrix.multiclass:
            refuse(of_metrics(metrics), [dataset])
        rows = _read(new, RowReader.of(matrix.training_data(dataset)))
        n_rows = len(final_data(matrix, dataset).y)
        if pipeline is None:
            pipeline = active.compute([matrix], store)[0].recommended(dataset, metric)
        else:
            if keys.get("cost_ratio"):  # an experiment file's is there for its runs
                check_follows_costs(matrix, pipeline)
            progress.describe(matrix)
    model = fitted_model(matrix, dataset, pipeline)
    table = _scored(model, rows, matrix.datasets[dataset].classes)
    for note in rows.notes:
        progress.say(f"New rows: {note}.")
    progress.say(
        _in_words(model, table, f"{pipeline} was fitted for {dataset} on {counted(n_rows, 'row')}")
    )
    if out is not None:
        _write(table, Path(out), progress)
    return table


def _write(table: pd.DataFrame, out: Path, progress: Progress) -> None:
    kind = predictions_kind(out)
    content, notes = encoded(table, kind)
    write_output(out, kind, content)
    for note in notes:
        progress.say(f"{out}: {note}")


def _read(new: Location | pd.DataFrame, reader: RowReader) -> NewRows:
    return reader.read(new if isinstance(new, pd.DataFrame) else data_file(new))


def _scored(model: Any, rows: NewRows, classes: tuple[str, ...]) -> pd.DataFrame:
    from skewbench.tasks.methods.predicting import classes_of, scores_of

    scores = scores_of(model, rows.features, len(classes))[0]
    predicted, numbers = (
        classes_of(model, rows.features, None, len(classes)),
        np.arange(len(scores)),
    )
    answers = {"score": scores, "predicted": predicted}
    if len(classes) > 2:
        answers = {f"score {name}": column for name, column in zip(classes, scores.T)}
        answers |= {
            "score": scores[numbers, predicted],
            "predicted": np.array(classes, object)[predicted],
        }
    given = rows.others.rename(
        columns=lambda name: f"{name} (given)" if name in ("row", *answers) else name
    )
    return pd.concat([pd.DataFrame({"row": numbers}), given, pd.DataFrame(answers)], axis=1)


def _in_words(model: Any, table: pd.DataFrame, lead: str) -> str:
    if not pd.api.types.is_numeric_dtype(table["predicted"]):
        each = (
            f"{name} for {count:,}" for name, count in table["predicted"].value_counts().items()
        )
        return f"{lead}. Of {counted(len(table), 'new row')}, it predicts {listed(each, 20)}."
    threshold = getattr(model[-1], "threshold_", None)
    flags = (
        f"{lead}, and flags {int(table['predicted'].sum()):,} of {counted(len(table), 'new row')}"
    )
    if threshold is not None:
        return f"{flags}: those with a score of {threshold:.3g} or more."
    if not hasattr(model, "predict_proba"):
        return f"{flags}. Its scores are no probabilities."
    return f"{flags}: those with a score above 0.5. The balancer threshold-moving cuts elsewhere."
