"""The entries of an experiment's lists, in every form that a user may write them."""

import itertools
import os
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.balancers import BALANCERS, SHARE, THRESHOLD_MOVING, TUNED, Cut
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.methods.method import BY_CLASS, Method
from skewbench.tasks.methods.recipe import IN_INNER_FOLDS
from skewbench.tasks.preprocessing import PREPROCESSORS
from skewbench.tasks.selectors import SELECTORS
from skewbench.tasks.transfers import TRANSFERS

AXES = {
    "balancer": BALANCERS,
    "selector": SELECTORS,
    "classifier": CLASSIFIERS,
    "preprocessor": PREPROCESSORS,
    "transfer": TRANSFERS,
}
# For these, a flat list is one value. Any other list expands into variants.
LIST_VALUED = {
    "hidden_layer_sizes",
    "priors",
    "monotonic_cst",
    "feature_range",
    "quantile_range",
    "only",
}
ALIASES = {"balancer": {"ratio": "sampling_strategy"}}
SWITCHES = {"classifier": ("standardize", "tune_threshold"), "balancer": ("standardize",)}
AS_IS = "value"  # as the `use` of a parameter's table, for what TOML cannot say: None, or a list as one value
RESERVED_KEYS = {"use", "name", "tune", "tune_threshold", "calibrate", "only", "transfer", "ratio"}
CALIBRATIONS = ("none", "prior", *IN_INNER_FOLDS)


@dataclass(frozen=True)
class Entry:
    """One named method on one axis."""

    axis: str
    name: str
    use: Any  # a built-in name, an import path, a class or an estimator
    params: dict[str, Any] = field(default_factory=dict)
    standardize: bool = False
    tune: dict[str, list[Any]] = field(default_factory=dict)
    tune_threshold: bool = False
    calibrate: str | None = None
    cut: Cut | None = None  # for threshold-moving, if it was given
    transfer: "Entry | None" = None
    only: tuple[str, ...] = ()

    @property
    def method(self) -> Method | None:
        return AXES[self.axis].get(self.use) if isinstance(self.use, str) else None

    @property
    def evolves(self) -> dict[str, tuple[float, ...]]:
        """The parameters that its method searches by itself, less those that the user set."""
        space = self.method.evolves if self.method else {}
        return {
            name: values for name, values in space.items() if name not in self.params | self.tune
        }

    @property
    def is_searched(self) -> bool:
        return bool(self.tune or self.evolves)


def method_entries(axis: str, given: Any) -> list[Entry]:
    if isinstance(given, Mapping) and "use" not in given:
        given = list(given.items())
    entries = [entry for one in _as_list(given) for entry in _variants(axis, one)]
    for name, count in Counter(entry.name for entry in entries).items():
        if count > 1:
            raise InputError(f'{count} {axis}s are named "{name}". Give each its own `name`.', name)
    return entries


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _variants(axis: str, given: Any) -> list[Entry]:
    if isinstance(given, Entry):
        return [given]
    keys = _keys(axis, given)
    use = keys.pop("use")
    if axis == "balancer" and isinstance(use, str) and use in TRANSFERS:
        return [_as_balancer(one) for one in _variants("transfer", given)]
    if isinstance(use, str) and ":" not in use and use not in AXES[axis]:
        raise InputError(
            f"{unknown(axis, use, AXES[axis])} A class of your own is named as module:Class.", use
        )
    own_name = (
        use.rpartition(":")[2]
        if isinstance(use, str)
        else getattr(use, "__name__", type(use).__name__)
    )
    name = str(keys.pop("name", own_name))
    if not name.strip() or not name.isprintable():
        raise InputError(f"The {axis} name {name!r} must be printable and not empty.")
    varied = {key: value for key, value in keys.items() if key != "tune" and _expands(key, value)}
    if empty := [key for key, values in varied.items() if not values]:
        raise InputError(f'{axis} "{name}": the list for `{empty[0]}` is empty.', empty[0])
    entries = []
    for values in itertools.product(*varied.values()):
        variant = dict(zip(varied, values))
        settings = _settings(axis, name, use, own := keys | variant)
        suffix = "".join(f"-{key}={_shown(key, value)}" for key, value in variant.items())
        entries.append(Entry(axis, name + suffix, use, _params(axis, own), **settings))
    return entries


def _shown(key: str, value: Any) -> Any:
    return "+".join(map(str, _as_list(value))) if key == "only" else value


def _as_balancer(transfer: Entry) -> Entry:
    """A transfer that is named as a balancer stands before `none`."""
    checked = _transfer(transfer.name, replace(transfer, name=transfer.use))
    return Entry("balancer", transfer.name, "none", transfer=checked)


def _transfer(name: str, given: Any) -> Entry | None:
    if given is None or (isinstance(given, str) and given == "none"):
        return None
    first, *others = _variants("transfer", given)
    if others or first.tune:
        raise InputError(
            f'balancer "{name}": a transfer takes one value for each parameter.', "transfer"
        )
    return first


def _keys(axis: str, given: Any) -> dict[str, Any]:
    if isinstance(given, tuple) and len(given) == 2:
        return _keys(axis, given[1]) | {"name": given[0]}
    if isinstance(given, Mapping):
        if "use" not in given:
            raise InputError(
                f"A {axis} given as a table needs the key `use`, and this has {', '.join(given)}."
            )
        return dict(given)
    if isinstance(given, str) and (call := re.fullmatch(r"([^(]+)\((.*)\)", given.strip())):
        try:
            return {"use": call[1].strip(), **tomllib.loads(f"all = {{{call[2]}}}")["all"]}
        except tomllib.TOMLDecodeError:
            raise InputError(
                f'{axis} "{given}": write parameters as in name(k=10, weights="distance").', given
            ) from None
    if isinstance(given, int | float):
        raise InputError(f"{given!r} is no {axis}.")
    return {"use": "none" if given is None else given}


def _settings(axis: str, name: str, use: Any, keys: dict[str, Any]) -> dict[str, Any]:
    """Take out the keys that are for skewbench and not for the estimator."""
    tune = keys.pop("tune", {})
    if not isinstance(tune, Mapping) or not all(
        isinstance(v, list | tuple | range) and len(v) for v in tune.values()
    ):
        raise InputError(
            f'{axis} "{name}": `tune` takes lists of values, as in tune = {{ max_depth = [3, 5] }}.',
            name,
        )
    settings: dict[str, Any] = {
        "tune": _params(axis, {key: list(values) for key, values in tune.items()}, lists=True)
    }
    method = AXES[axis].get(use) if isinstance(use, str) else None
    defaults = {"standardize": bool(method and method.standardize), "tune_threshold": False}
    # Whether a user's sampler has a `standardize` of its own is known only once it is imported.
    undecided = axis == "balancer" and not (method and method.path)
    for key in () if undecided else SWITCHES.get(axis, ()):
        settings[key] = keys.pop(key, defaults[key])
        if not isinstance(settings[key], bool):
            raise InputError(
                f'{axis} "{name}": `{key}` is true or false, not {settings[key]!r}.', key
            )
    if axis == "classifier":
        settings["calibrate"] = _calibration(name, keys.pop("calibrate", None))
        settings["only"] = tuple(map(str, _as_list(keys.pop("only", ()))))
    if axis == "balancer":
        settings["transfer"] = _transfer(name, keys.pop("transfer", None))
    if isinstance(use, str) and use == THRESHOLD_MOVING:
        if tune:
            raise InputError(
                f'balancer "{name}": to tune its threshold, give cut = "{TUNED}".', "tune"
            )
        settings["cut"] = _cut(name, keys.pop("cut", None))
    return settings


def _calibration(name: str, given: Any) -> str | None:
    if given and given not in CALIBRATIONS:
        raise InputError(
            f'classifier "{name}": {unknown("calibration", str(given), CALIBRATIONS)}', "calibrate"
        )
    return given if given and given != "none" else None


def _cut(name: str, given: Any) -> Cut | None:
    if given in (None, SHARE, TUNED) or (isinstance(given, float) and 0 < given < 1):
        cut: Cut | None = given
        return cut
    raise InputError(
        f'balancer "{name}": `cut` is "{SHARE}", "{TUNED}" or a probability between 0 and 1, not {given!r}.',
        "cut",
    )


def _expands(key: str, value: Any) -> bool:
    return isinstance(value, list) and (
        key not in LIST_VALUED or all(isinstance(one, list) for one in value)
    )


def _params(axis: str, keys: dict[str, Any], *, lists: bool = False) -> dict[str, Any]:
    def value_of(key: str, value: Any) -> Any:
        if isinstance(value, Mapping) and value.get("use") == AS_IS:
            return value.get("is")
        if isinstance(value, Mapping) and "use" in value:
            return _nested(axis, key, value)
        if key == "ratio" and type(value) is int:
            return float(value)
        if key.endswith(BY_CLASS) and isinstance(value, Mapping):  # TOML has only text for keys
            return {
                int(label) if str(label).isdigit() else label: weight
                for label, weight in value.items()
            }
        return tuple(value) if isinstance(value, list) and key in LIST_VALUED else value

    return {
        ALIASES.get(axis, {}).get(key, key): [value_of(key, one) for one in value]
        if lists
        else value_of(key, value)
        for key, value in keys.items()
    }


def _nested(axis: str, key: str, keys: Mapping[str, Any]) -> Entry:
    """An estimator that is another's parameter. It may be of any kind, and its owner checks it."""
    if isinstance(use := keys["use"], str) and ":" not in use:
        axis = next((own for own, table in AXES.items() if use in table), "classifier")
    first, *others = _variants(axis, keys)
    if others or first.tune or first.calibrate:
        raise InputError(
            f"`{key}` takes one estimator with one value for each parameter. For variants, give a list of "
            f"such tables, and to tune, name a parameter as {key}__name in the outer `tune`.",
            key,
        )
    return first


def source_entries(given: Any) -> list[Any]:
    """Each data set as the keys of a `Source`."""
    if isinstance(given, Mapping) and not given.keys() & {"path", "frame"}:
        given = list(given.items())
    return [_source_keys(one) for one in _as_list(given)]


def _source_keys(given: Any) -> Any:
    if isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], str):
        return _source_keys(given[1]) | {"name": given[0]}
    if isinstance(given, str | os.PathLike):
        return {"path": os.fspath(given)}
    if hasattr(given, "columns"):
        return {"frame": given}
    if isinstance(given, Mapping):
        return {
            key: os.fspath(value) if isinstance(value, os.PathLike) else value
            for key, value in given.items()
        }
    return given
