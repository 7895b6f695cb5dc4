"""The steps of a cell's pipeline. Workers and `Experiment.pipeline` both build from here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from imblearn.pipeline import Pipeline

from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.tasks.balancers import CLASS_WEIGHT, TUNED, Cut
from skewbench.tasks.balancers.balancer import Balancer
from skewbench.tasks.balancers.class_weight import ClassWeighted
from skewbench.tasks.classifiers.by_size import BySize
from skewbench.tasks.methods.recipe import Recipe
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.pipeline.plan import BALANCE_FIRST, Cell, Plan
from skewbench.tasks.preprocessing.encoding import OneHot
from skewbench.tasks.preprocessing.imputing import Impute
from skewbench.tasks.preprocessing.on_numbers import OnNumbers
from skewbench.tasks.preprocessing.scaling import Standardize, WithinFloat32
from skewbench.tasks.selectors.selector import Selector
from skewbench.tasks.steps.step import TRANSFER, Step
from skewbench.tasks.transfers.transfer import Transfer, Transferred
from skewbench.tasks.tuning.thresholds import MovedThreshold, metric_behind
from skewbench.tasks.tuning.tuned import Tuned


class _Steps:
    """The parts of one cell's pipeline."""

    def __init__(self, plan: Plan, dataset: Dataset, cell: Cell) -> None:
        self.plan, self.dataset, self.cell = plan, dataset, cell
        self.balancer, self.selector = plan.balancers[cell.balancer], plan.selectors[cell.selector]
        self.classifier = plan.classifiers[cell.classifier]
        # A method that learns nothing reads raw columns, so no step may change or drop them.
        self.reads_raw = not self.classifier.learns
        self.features = self.classifier.only or dataset.features
        self.categories = tuple(name for name in dataset.categories if name in self.features)

    def _of(self, role: str, recipe: Recipe, wrap: Callable[[Any], Any], inside: str) -> Step:
        """`inside` leads from the wrapper's parameters to the method's."""
        cell = self.cell
        fold = None if cell.protocol == BALANCE_FIRST and role != "classifier" else cell.fold
        seed = seed_for(
            self.plan.seed, self.dataset.seed_name, cell.repeat, fold, role, recipe.name
        )
        grid = {f"{role}__{inside}{name}": values for name, values in recipe.grid(seed).items()}
        space = {f"{role}__{inside}{name}": values for name, values in recipe.evolves.items()}
        likelier_wins = recipe.builtin is not None and not recipe.params
        return Step(
            role,
            recipe.name,
            lambda: wrap(recipe.build(seed)),
            seed,
            recipe.foreign,
            grid,
            space,
            likelier_wins,
        )

    def preparing(self) -> list[Step]:
        recipes = () if self.reads_raw else self.plan.preprocess
        imputer = next(
            (position for position, recipe in enumerate(recipes) if recipe.imputes), None
        )
        only, visible = self.classifier.only, self.plan.visible_gaps and not self.reads_raw
        among = self.dataset.features if only else ()
        impute = partial(
            Impute, self.features, self.categories, visible, imputer is None, among=among
        )
        kind = [
            *["categories"] * (imputer is not None),
            *["unmarked"] * self.reads_raw,
            *map(repr, only),
        ]
        return [Step("impute", " ".join(kind), impute, idle_if_complete=not only)] + [
            self._of(
                f"preprocess{i + 1}",
                one,
                partial(OnNumbers, passes_gaps=i < (imputer or 0)),
                "transformer__",
            )
            for i, one in enumerate(recipes)
        ]

    def transferring(self) -> list[Step]:
        recipe = self.balancer.transfer
        if recipe is None or self.reads_raw:
            return []
        # Two balancers may give one transfer different parameters.
        step = self._of(TRANSFER, replace(recipe, name=TRANSFER), Transfer, "method__")
        is_plain = recipe.builtin == recipe.name and not recipe.params
        return [
            replace(
                step, name=recipe.name if is_plain else f"{recipe.name} for {self.balancer.name}"
            )
        ]

    def balancing_and_selecting(self) -> list[Step]:
        steps = []
        if self.balancer.factory is not None and not (self.reads_raw and self.balancer.evolves):
            wrap = partial(
                Balancer,
                standardize=self.balancer.standardize,
                compiled=self.balancer.engine == "compiled",
            )
            steps.append(self._of("balancer", self.balancer, wrap, "sampler__"))
        if self.selector.factory is not None and not self.reads_raw:
            select = partial(Selector, copies_apart=Role.COPY in self.dataset.roles)
            steps.append(self._of("selector", self.selector, select, "selector__"))
        return steps[::-1] if self.plan.select_first else steps

    def encoding(self) -> list[Step]:
        recipe, has_categories = self.classifier, bool(self.categories)
        if has_categories and (self.reads_raw or recipe.takes_categories):
            return [
                Step("standardize", "numbers", lambda: OnNumbers(Standardize()))
            ] * recipe.standardize
        steps = [Step("encode", "", OneHot)] * has_categories
        if recipe.standardize:
            return [*steps, Step("standardize", "", Standardize)]
        return steps + [Step("rescale", "", WithinFloat32)] * recipe.reads_float32

    def classifying(self) -> Step:
        if self.classifier.factory is BySize:
            column = tuple(map(self.features.index, self.dataset.size_parts))
            return self._of(
                "classifier", self.classifier, lambda model: model.set_params(column=column), ""
            )
        if self.balancer.builtin == CLASS_WEIGHT and not self.reads_raw:
            weighted = self._of("classifier", self.classifier, ClassWeighted, "estimator__")
            return replace(weighted, name=f"{self.classifier.name} with {self.balancer.name}")
        return self._of("classifier", self.classifier, lambda model: model, "")

    def decision(self) -> tuple[Cut | None, NamedMetric | None]:
        """A cut that is known in advance, or else the metric that chooses one, or neither."""
        recipe, cut = self.classifier, None if self.reads_raw else self.balancer.cut
        if recipe.tune_threshold or cut == TUNED:
            return None, self.plan.search.threshold_metric
        if cut is None or recipe.gives_probabilities or recipe.calibrate:
            return cut, None
        return None, metric_behind(
            cut
        )  # decision values have no place that a probability would name

    def finished(self, steps: list[Step]) -> list[Step]:
        """With what is learnt in inner folds, and the cut."""
        plan, cell, calibrate = self.plan, self.cell, self.classifier.calibrate
        cut, threshold_metric = self.decision()
        grid = {name: values for step in steps for name, values in step.grid.items()}
        space = {name: values for step in steps for name, values in step.space.items()}
        if not (grid or space or calibrate or threshold_metric):
            return [*steps[:-1], replace(steps[-1], cut=cut)]
        seed = seed_for(plan.seed, self.dataset.seed_name, cell.repeat, cell.fold, "tuning")
        judged_at = cut if (grid or space) and plan.search.metric.needs_cut else None
        own_cut = judged_at is not None or (threshold_metric and not self.classifier.tune_threshold)
        balancer = "no balancer" if self.balancer.keeps_the_fit and not own_cut else cell.balancer

        def build() -> Tuned:
            # The whole pipeline is inside, so that it balances within the inner folds.
            inside = as_pipeline(steps)
            return Tuned(
                inside,
                grid,
                plan.search,
                plan.scheme,
                seed,
                calibrate,
                threshold_metric,
                judged_at,
                space,
            )

        name = f"{cell.classifier} (tuned with {balancer} and {cell.selector})"
        foreign = any(step.foreign for step in steps) or not all(
            one.builtin for one in (plan.search.metric, plan.search.threshold_metric)
        )
        return [Step("classifier", name, build, seed, foreign, cut=cut, inside=tuple(steps))]


def steps_of(plan: Plan, dataset: Dataset, cell: Cell) -> tuple[list[Step], list[Step]]:
    """The steps that come before the split, and those that come after it."""
    steps = _Steps(plan, dataset, cell)
    preparing, middle = steps.preparing(), steps.balancing_and_selecting()
    last = [*steps.encoding(), steps.classifying()]
    if cell.protocol == BALANCE_FIRST:
        return preparing + middle, steps.finished(last)
    if (
        transfer := steps.transferring()
    ):  # an inner fold has no tested project, so it comes before them
        return [], preparing + transfer + steps.finished(middle + last)
    return [], steps.finished(preparing + middle + last)


def as_pipeline(steps: list[Step]) -> Pipeline:
    parts: list[tuple[str, Any]] = []
    for position, step in enumerate(steps):
        if step.role == TRANSFER:
            return Pipeline(
                [
                    *parts,
                    ("classifier", Transferred(step.build(), as_pipeline(steps[position + 1 :]))),
                ]
            )
        parts.append(
            (
                step.role,
                step.build() if step.cut is None else MovedThreshold(step.build(), step.cut),
            )
        )
    return Pipeline(parts)
