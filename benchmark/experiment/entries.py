"""An experiment's methods, in every form that a user may write them."""

import itertools
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from skewbench.experiment.axes import AXES
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.methods.method import BY_CLASS, BalancerMethod, Effect, Method
from skewbench.tasks.methods.options import (
    LEARNT_CALIBRATIONS,
    PRIOR,
    SHARE,
    TUNED,
    BalancerOptions,
    Cut,
    Options,
)

# For these, a flat list is one value. Any other list expands into variants.
LIST_VALUED = {
    "hidden_layer_sizes",
    "priors",
    "monotonic_cst",
    "feature_range",
    "quantile_range",
    "only",
}
# As the `use` of a parameter's table, for what TOML cannot say: None, or a list as one value.
AS_IS = "value"
CALIBRATIONS = ("none", PRIOR, *LEARNT_CALIBRATIONS)

Keys = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One named method on one axis."""

    axis: str
    name: str
    use: Any  # a built-in name, an import path, a class or an estimator
    params: Keys = field(default_factory=dict)
    options: Options = field(default_factory=Options)

    def __str__(self) -> str:
        return f'{self.axis} "{self.name}"'

    @property
    def method(self) -> Method | None:
        return AXES[self.axis].methods.get(self.use) if isinstance(self.use, str) else None

    @property
    def is_searched(self) -> bool:
        evolves = self.method and self.method.left_to_evolve(self.params)
        return bool(self.options.tune or evolves)

    @property
    def moves_threshold(self) -> bool:
        method = self.method
        return isinstance(method, BalancerMethod) and method.effect is Effect.MOVES_THRESHOLD

    @property
    def option_keys(self) -> list[str]:
        """The options that it takes. Any other key is a parameter of its estimator."""
        refused = set() if self.moves_threshold else {"cut"}
        # Whether a user's sampler has a `standardize` itself is known only once it is imported.
        if self.axis == "balancer" and not (self.method and self.method.path):
            refused.add("standardize")
        return [key for key in AXES[self.axis].options.key_names() if key not in refused]

    def with_usual_cut(self, cost_ratio: float | None) -> "Entry":
        """Where it moves the threshold, and does not say where to."""
        if not self.moves_threshold or "cut" in self.options.in_use():
            return self
        assert isinstance(self.options, BalancerOptions)
        cut = 1 / (1 + cost_ratio) if cost_ratio else SHARE
        return replace(self, options=replace(self.options, cut=cut))


def method_entries(axis: str, written: Any) -> list[Entry]:
    if isinstance(written, Mapping) and "use" not in written:
        written = list(written.items())
    entries = [entry for item in as_list(written) for entry in _variants(axis, item)]
    for name, count in Counter(entry.name for entry in entries).items():
        if count > 1:
            raise InputError(f'{count} {axis}s are named "{name}". Give each its own `name`.', name)
    return entries


def as_list(written: Any) -> list[Any]:
    return list(written) if isinstance(written, list | tuple) else [written]


def _variants(axis: str, written: Any) -> list[Entry]:
    """One entry for each combination of the values that are lists."""
    if isinstance(written, Entry):
        return [written]
    keys = _keys(axis, written)
    use = keys.pop("use")
    if axis == "balancer" and isinstance(use, str) and use in AXES["transfer"].methods:
        return list(map(_as_balancer, _variants("transfer", written)))
    if isinstance(use, str) and ":" not in use and use not in AXES[axis].methods:
        problem = unknown(axis, use, AXES[axis].methods)
        raise InputError(f"{problem} A class of your own is named as module:Class.", use)
    bare = Entry(axis, str(keys.pop("name", _usual_name(use))), use)
    if not bare.name.strip() or not bare.name.isprintable():
        raise InputError(f"The {axis} name {bare.name!r} must be printable and not empty.")
    varied = {key: value for key, value in keys.items() if _expands(key, value)}
    if empty := [key for key, values in varied.items() if not values]:
        raise InputError(f"{bare}: the list for `{empty[0]}` is empty.", empty[0])
    variants = (dict(zip(varied, values)) for values in itertools.product(*varied.values()))
    return [_filled(bare, keys | variant, _suffix(variant)) for variant in variants]


def _keys(axis: str, written: Any) -> Keys:
    if isinstance(written, tuple) and len(written) == 2:
        return _keys(axis, written[1]) | {"name": written[0]}
    if isinstance(written, Mapping):
        if "use" not in written:
            raise InputError(
                f"A {axis} given as a table needs the key `use`, and this has {', '.join(written)}."
            )
        return dict(written)
    if isinstance(written, str) and (call := re.fullmatch(r"([^(]+)\((.*)\)", written.strip())):
        try:
            return {"use": call[1].strip(), **tomllib.loads(f"all = {{{call[2]}}}")["all"]}
        except tomllib.TOMLDecodeError:
            advice = 'write parameters as in name(k=10, weights="distance").'
            raise InputError(f'{axis} "{written}": {advice}', written) from None
    if isinstance(written, int | float):
        raise InputError(f"{written!r} is no {axis}.")
    return {"use": "none" if written is None else written}


def _usual_name(use: Any) -> str:
    if isinstance(use, str):
        return use.rpartition(":")[2]
    return str(getattr(use, "__name__", type(use).__name__))


def _expands(key: str, value: Any) -> bool:
    if key == "tune" or not isinstance(value, list):
        return False
    return key not in LIST_VALUED or all(isinstance(item, list) for item in value)


def _suffix(variant: Keys) -> str:
    shown = dict(variant)
    if "only" in shown:
        shown["only"] = "+".join(map(str, as_list(shown["only"])))
    return "".join(f"-{key}={value}" for key, value in shown.items())


def _filled(bare: Entry, keys: Keys, suffix: str) -> Entry:
    """With its keys parted into skewbench's options and the estimator's parameters."""
    option_keys = bare.option_keys
    if bare.method and bare.method.standardize:
        keys = {"standardize": True} | keys
    options = {key: OPTION_READERS[key](bare, key, keys[key]) for key in option_keys if key in keys}
    params = {
        _parameter_name(bare.axis, key): _value(bare.axis, key, value)
        for key, value in keys.items()
        if key not in option_keys
    }
    return Entry(
        bare.axis, bare.name + suffix, bare.use, params, AXES[bare.axis].options(**options)
    )


def _as_balancer(transfer: Entry) -> Entry:
    """A transfer that is named as a balancer stands before `none`."""
    bare = Entry("balancer", transfer.name, "none")
    return _filled(bare, {"transfer": replace(transfer, name=transfer.use)}, "")


def _parameter_name(axis: str, key: str) -> str:
    return AXES[axis].aliases.get(key, key)


def _value(axis: str, key: str, value: Any) -> Any:
    if isinstance(value, Mapping) and value.get("use") == AS_IS:
        return value.get("is")
    if isinstance(value, Mapping) and "use" in value:
        return _nested(axis, key, value)
    if key == "ratio" and type(value) is int:
        return float(value)
    if key.endswith(BY_CLASS) and isinstance(value, Mapping):  # TOML has only text for keys
        return {int(label) if str(label).isdigit() else label: value[label] for label in value}
    return tuple(value) if isinstance(value, list) and key in LIST_VALUED else value


def _nested(axis: str, key: str, keys: Mapping[str, Any]) -> Entry:
    """An estimator that is another's parameter. It may be of any kind, and its owner checks it."""
    if isinstance(use := keys["use"], str) and ":" not in use:
        axis = next((name for name in AXES if use in AXES[name].methods), "classifier")
    first, *others = _variants(axis, keys)
    if others or first.options.tune:
        raise InputError(
            f"`{key}` takes one estimator with one value for each parameter. For variants, give a "
            f"list of such tables, and to tune, name a parameter as {key}__name "
            "in the outer `tune`.",
            key,
        )
    if idle := [option for option in first.options.in_use() if option in keys]:
        raise InputError(
            f"`{key}` takes a bare estimator, on which `{idle[0]}` would have no effect. "
            "Give it to the outer method.",
            key,
        )
    return first


def _read_tune(entry: Entry, key: str, tune: Any) -> dict[str, list[Any]]:
    def is_list(values: Any) -> bool:
        return isinstance(values, list | tuple | range) and len(values) > 0

    if not isinstance(tune, Mapping) or not all(map(is_list, tune.values())):
        advice = "`tune` takes lists of values, as in tune = { max_depth = [3, 5] }."
        raise InputError(f"{entry}: {advice}", entry.name)
    if tune and entry.moves_threshold:
        raise InputError(f'{entry}: to tune its threshold, give cut = "{TUNED}".', key)
    return {
        _parameter_name(entry.axis, name): [_value(entry.axis, name, value) for value in values]
        for name, values in tune.items()
    }


def _read_switch(entry: Entry, key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{entry}: `{key}` is true or false, not {value!r}.", key)
    return value


def _read_calibration(entry: Entry, key: str, name: Any) -> str | None:
    if name and name not in CALIBRATIONS:
        raise InputError(f"{entry}: {unknown('calibration', str(name), CALIBRATIONS)}", key)
    return name if name and name != "none" else None


def _read_features(entry: Entry, key: str, names: Any) -> tuple[str, ...]:
    return tuple(map(str, as_list(names)))


def _read_transfer(entry: Entry, key: str, written: Any) -> Entry | None:
    if written is None or (isinstance(written, str) and written == "none"):
        return None
    first, *others = _variants("transfer", written)
    if others or first.options.tune:
        raise InputError(f"{entry}: a transfer takes one value for each parameter.", key)
    return first


def _read_cut(entry: Entry, key: str, cut: Cut | None) -> Cut | None:
    if cut in (None, SHARE, TUNED) or (isinstance(cut, float) and 0 < cut < 1):
        return cut
    choices = f'"{SHARE}", "{TUNED}" or a probability between 0 and 1'
    raise InputError(f"{entry}: `cut` is {choices}, not {cut!r}.", key)


# Each checks what the user wrote for an option, and gives the option's value.
OPTION_READERS: dict[str, Callable[[Entry, str, Any], Any]] = {
    "tune": _read_tune,
    "standardize": _read_switch,
    "tune_threshold": _read_switch,
    "calibrate": _read_calibration,
    "only": _read_features,
    "transfer": _read_transfer,
    "cut": _read_cut,
}
