"""The steps of a cell, in order. Workers and `Experiment.pipeline` both build from here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.tasks.balancers.balancer import Balancer
from skewbench.tasks.balancers.class_weight import ClassWeighted
from skewbench.tasks.methods.method import Effect
from skewbench.tasks.methods.recipe import COMPILED, AnyRecipe
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.pipeline.estimator import as_pipeline
from skewbench.tasks.pipeline.plan import BALANCE_FIRST, Cell, Plan, shares_fits_with_none
from skewbench.tasks.preprocessing.encoding import OneHot
from skewbench.tasks.preprocessing.imputing import Impute
from skewbench.tasks.preprocessing.on_numbers import OnNumbers
from skewbench.tasks.preprocessing.scaling import Standardize, WithinFloat32
from skewbench.tasks.selectors.selector import Selector
from skewbench.tasks.steps.cache import StepId
from skewbench.tasks.steps.classifying import CLASSIFIER, Classify
from skewbench.tasks.steps.preparing import Prepare, Resample, Select, Transfer, Transform
from skewbench.tasks.steps.step import Step
from skewbench.tasks.transfers.transfer import OnSources
from skewbench.tasks.tuning.decision import (
    AsPredicted,
    DecisionRule,
    FixedCut,
    TunedCut,
    decision_rule,
)
from skewbench.tasks.tuning.trials import Steps
from skewbench.tasks.tuning.tuned import Tune, Tuned

AnyStep = TypeVar("AnyStep", bound=Step)


class CellSteps(NamedTuple):
    before_split: list[Prepare]
    after_split: list[Prepare]
    classifier: Classify
    rule: DecisionRule


class _Wrapper(NamedTuple):
    """What makes any method of its kind fit into a pipeline."""

    wrap: Callable[[Any], Any] = lambda estimator: estimator
    path: str = ""  # from its parameters to the method's


class _Imputing(NamedTuple):
    only: tuple[str, ...]
    marks_gaps: bool
    fills_numbers: bool


class Assembly:
    """`is_complete` says that the rows are known to hold only numbers, and no gap."""

    def __init__(self, plan: Plan, dataset: Dataset, cell: Cell, is_complete: bool = False) -> None:
        self.plan, self.dataset, self.cell, self.is_complete = plan, dataset, cell, is_complete
        self.balancer = plan.balancers[cell.balancer]
        self.selector = plan.selectors[cell.selector]
        self.classifier = plan.classifiers[cell.classifier]
        self.rule = decision_rule(
            self.balancer.options.cut, self.classifier, plan.search.threshold_metric
        )
        # A method that learns nothing reads raw columns, so no step may change or drop them.
        self.reads_raw = not self.classifier.method.learns
        self.only = tuple(dict.fromkeys(self.classifier.options.only))
        self.features = self.only or dataset.features
        self.categories = tuple(name for name in dataset.categories if name in self.features)

    def steps(self) -> CellSteps:
        preprocessing, middle = self._preprocessing(), self._balancing_and_selecting()
        if self.cell.protocol == BALANCE_FIRST:
            return self._finished(preprocessing + middle, [], self._encoding())
        # An inner fold has no tested project, so a transfer comes before any tuning.
        if transfer := self._transferring():
            return self._finished([], preprocessing + transfer, middle + self._encoding())
        return self._finished([], [], preprocessing + middle + self._encoding())

    def _seed(self, *names: object) -> int:
        return seed_for(self.plan.seed, self.dataset.seed_name, self.cell.repeat, *names)

    def _step(
        self, kind: type[AnyStep], id: StepId, recipe: AnyRecipe, wrapper: _Wrapper, **more: Any
    ) -> AnyStep:
        is_before_split = self.cell.protocol == BALANCE_FIRST and kind is not Classify
        seed = self._seed(None if is_before_split else self.cell.fold, id.slot, recipe.name)
        lead = f"{id.slot}__{wrapper.path}"
        return kind(
            id,
            lambda: wrapper.wrap(recipe.build(seed)),
            recipe.name,
            seed,
            recipe.foreign,
            {lead + name: values for name, values in recipe.grid(seed).items()},
            {lead + name: values for name, values in recipe.evolves.items()},
            **more,
        )

    def _preprocessing(self) -> list[Prepare]:
        recipes = () if self.reads_raw else self.plan.preprocess
        imputer = next((turn for turn, recipe in enumerate(recipes) if recipe.imputes), None)
        steps: list[Prepare] = []
        if self.only or not self.is_complete:
            steps.append(self._imputing(fills_numbers=imputer is None))
        for turn, recipe in enumerate(recipes):
            wrap = partial(OnNumbers, passes_gaps=turn < (imputer or 0))
            id = StepId(f"preprocess{turn + 1}", recipe.name)
            steps.append(self._step(Transform, id, recipe, _Wrapper(wrap, "transformer__")))
        return steps

    def _imputing(self, fills_numbers: bool) -> Transform:
        marks_gaps = self.plan.visible_gaps and not self.reads_raw
        among = self.dataset.features if self.only else ()
        return Transform(
            StepId("impute", settings=_Imputing(self.only, marks_gaps, fills_numbers)),
            partial(Impute, self.features, self.categories, marks_gaps, fills_numbers, among=among),
        )

    def _transferring(self) -> list[Prepare]:
        recipe = self.balancer.options.transfer
        if recipe is None or self.reads_raw:
            return []
        id, name = StepId("transfer", recipe.name), recipe.name
        if recipe.builtin != recipe.name or recipe.params:  # so another balancer's may differ
            id, name = id._replace(balancer=self.cell.balancer), f"{name} for {self.cell.balancer}"
        unnamed = replace(recipe, name=id.slot)  # its seed goes by the slot alone
        return [replace(self._step(Transfer, id, unnamed, _Wrapper(OnSources)), name=name)]

    def _balancing_and_selecting(self) -> list[Prepare]:
        balancer, selector = self.balancer, self.selector
        steps: list[Prepare] = []
        if balancer.factory is not None and not (self.reads_raw and balancer.evolves):
            is_compiled = balancer.engine == COMPILED
            wrap = partial(Balancer, standardize=balancer.options.standardize, compiled=is_compiled)
            id = StepId("balancer", balancer.name, balancer=balancer.name)
            steps.append(self._step(Resample, id, balancer, _Wrapper(wrap, "sampler__")))
        if selector.factory is not None and not self.reads_raw:
            select = partial(Selector, copies_apart=Role.COPY in self.dataset.roles)
            id = StepId("selector", selector.name)
            steps.append(self._step(Select, id, selector, _Wrapper(select, "selector__")))
        return steps[::-1] if self.plan.select_first else steps

    def _encoding(self) -> list[Prepare]:
        method, standardizes = self.classifier.method, self.classifier.options.standardize
        steps: list[Prepare] = []
        if self.categories and (self.reads_raw or method.takes_categories):
            if standardizes:
                id = StepId("standardize", "numbers")
                steps.append(Transform(id, lambda: OnNumbers(Standardize()), id.method))
            return steps
        if self.categories:
            steps.append(Transform(StepId("encode"), OneHot))
        if standardizes:
            steps.append(Transform(StepId("standardize"), Standardize))
        elif method.reads_float32:
            steps.append(Transform(StepId("rescale"), WithinFloat32))
        return steps

    def _classifying(self) -> Classify:
        recipe, balancer = self.classifier, self.balancer
        id, wrapper = StepId(CLASSIFIER, recipe.name), _Wrapper()
        if parameter := recipe.method.size_parameter:
            columns = {parameter: tuple(map(self.features.index, self.dataset.size_parts))}
            wrapper = _Wrapper(lambda estimator: estimator.set_params(**columns))
        elif balancer.method.effect is Effect.WEIGHS and not self.reads_raw:
            id, wrapper = (
                id._replace(balancer=balancer.name),
                _Wrapper(ClassWeighted, "estimator__"),
            )
        likelier_wins = recipe.builtin is not None and not recipe.params
        step = self._step(Classify, id, recipe, wrapper, likelier_wins=likelier_wins)
        return replace(step, name=f"{recipe.name} with {id.balancer}") if id.balancer else step

    def _finished(
        self, before_split: list[Prepare], fixed: list[Prepare], tunable: list[Prepare]
    ) -> CellSteps:
        """With the classifier. Where inner folds are needed, the `tunable` steps run in them."""
        classifier = self._classifying()
        is_searched = any(step.grid or step.space for step in (*tunable, classifier))
        if is_searched or self.classifier.options.calibrate or isinstance(self.rule, TunedCut):
            tuning = self._tuning(Steps(tunable, classifier))
            return CellSteps(before_split, fixed, tuning, self.rule)
        return CellSteps(before_split, fixed + tunable, classifier, self.rule)

    def _tuning(self, inside: Steps) -> Tune:
        cell, search, seed = self.cell, self.plan.search, self._seed(self.cell.fold, "tuning")
        steps = [*inside.preparing, inside.classifier]
        grid = {path: values for step in steps for path, values in step.grid.items()}
        space = {path: values for step in steps for path, values in step.space.items()}
        rule = self.rule
        if isinstance(rule, FixedCut) and not ((grid or space) and search.metric.needs_cut):
            rule = AsPredicted()  # nothing that is learnt depends on the cut
        rule_with_none = decision_rule(None, self.classifier, search.threshold_metric)
        is_shared = shares_fits_with_none(self.balancer) and rule == rule_with_none
        balancer = None if is_shared else cell.balancer

        def build() -> Tuned:
            calibrate, scheme = self.classifier.options.calibrate, self.plan.scheme
            return Tuned(as_pipeline(*inside), grid, space, calibrate, rule, search, scheme, seed)

        has_users_metric = not (search.metric.builtin and search.threshold_metric.builtin)
        return Tune(
            StepId(CLASSIFIER, cell.classifier, ("tuned", cell.selector), balancer),
            build,
            f"{cell.classifier} (tuned with {balancer or 'no balancer'} and {cell.selector})",
            seed,
            foreign=has_users_metric or any(step.foreign for step in steps),
            inside=inside,
        )
