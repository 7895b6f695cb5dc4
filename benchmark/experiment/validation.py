"""The `[validation]` section: a scheme, and only keys that take effect under it."""

from collections.abc import Collection, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from skewbench.experiment.keys import ValidationKeys
from skewbench.storage.errors import InputError, listed, unknown
from skewbench.tasks.schemes import SCHEMES
from skewbench.tasks.schemes.scheme import Scheme

FOR_EVERY_SCHEME = ("scheme", "repeats")


class Validation(ValidationKeys, BaseModel):
    """A key that is not given gets its scheme's default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _a_splitter_gives_folds(cls, keys: Any) -> Any:
        return _with_splitter_named(keys) if isinstance(keys, dict) else keys

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.scheme is not None and self.scheme not in SCHEMES:
            raise InputError(unknown("scheme", self.scheme, SCHEMES), self.scheme)
        if self.splitter is not None and not _is_splitter(self.splitter):
            raise InputError("`splitter` takes a scikit-learn splitter, in Python.")
        if not self.candidates:
            raise _refusal(self.scheme, list(self.scheme_keys))
        scheme = self.resolved
        if scheme.fixed_repeats and self.repeats not in (None, scheme.usual_repeats):
            raise InputError(
                f'The scheme "{self.scheme}" has {scheme.usual_repeats} repeats.', "repeats"
            )
        return self

    @property
    def scheme_keys(self) -> dict[str, Any]:
        """Those that were given, of the keys that only some schemes take."""
        return _scheme_keys(dict(self))

    @property
    def candidates(self) -> list[str]:
        """The schemes that these keys allow. Where there are several, the data choose."""
        return _schemes_taking(self.scheme_keys, self.scheme)

    @property
    def scheme_name(self) -> str:
        return self.candidates[0]

    @property
    def resolved(self) -> Scheme:
        return SCHEMES[self.scheme_name](**self.scheme_keys)

    def under(self, scheme: str) -> dict[str, Any]:
        """All of its keys with this scheme, which must then take them."""
        return dict(self) | {"scheme": scheme}


def _with_splitter_named(keys: dict[str, Any]) -> dict[str, Any]:
    if _is_splitter(keys.get("scheme")):
        return keys | {"scheme": "given", "splitter": keys["scheme"]}
    return keys


def overridden_validation(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Flags override a file, so `--scheme holdout` also sets aside the file's `folds`."""
    earlier, later = _with_splitter_named(earlier), _with_splitter_named(later)
    scheme = later.get("scheme") or earlier.get("scheme")
    asked = _scheme_keys(later)
    displaced = {
        key
        for key in _scheme_keys(earlier).keys() & Validation.model_fields.keys()
        if not _schemes_taking({*asked, key}, scheme)
    }
    brings_folds = later.get("scheme") in ("5x2", "given") or "splitter" in asked
    if brings_folds:
        displaced.add("folds")
    return {key: value for key, value in earlier.items() if key not in displaced} | later


def _is_splitter(value: Any) -> bool:
    return hasattr(value, "split") and not isinstance(value, str | bytes | type)


def _scheme_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in keys.items()
        if key not in FOR_EVERY_SCHEME and value is not None
    }


def _schemes_taking(keys: Collection[str], named: str | None = None) -> list[str]:
    return [
        name for name, scheme in SCHEMES.items() if named in (None, name) and scheme.takes(keys)
    ]


def _refusal(scheme: str | None, keys: list[str]) -> InputError:
    for key in keys:
        if not _schemes_taking([key], scheme):
            takers = [f'"{name}"' for name in _schemes_taking([key])]
            noun = "scheme" if len(takers) == 1 else "schemes"
            return InputError(
                f'`{key}` is for the {noun} {listed(takers)}, and this is "{scheme}".', key
            )
    together = " and ".join(f"`{key}`" for key in keys)
    return InputError(f"No scheme takes {together} together. Leave one out.", keys[-1])
