"""Reading an experiment file, and explaining what is wrong with one."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from skewbench.storage.errors import InputError, unknown

STUDIES = Path(__file__).parents[1] / "studies"


def studies() -> list[str]:
    return sorted(file.stem for file in STUDIES.glob("*.toml"))


def find_experiment(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if path.is_file():
        if path.suffix.lower() != ".toml":
            raise InputError(
                f"{path}: an experiment is a .toml file. A data file is named with --data."
            )
        return path
    if str(source) in studies():
        return STUDIES / f"{source}.toml"
    if path.suffix:
        raise InputError(f"{path}: no such file.")
    raise InputError(f"{path}: no such file. {unknown('study', str(source), studies())}")


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{file}: the text is not UTF-8. Save the file as UTF-8.") from None
    except (tomllib.TOMLDecodeError, OSError) as error:
        message = f"{file}: this is not valid TOML: {error}."
        if re.search("scape|hex", str(error)):  # the backslashes of a Windows path
            message += " Write a path with forward slashes, or in single quotes."
        raise InputError(message) from None


def located(file: Path | None, message: str, *needles: str | None) -> str:
    """The message, led by the file and by the first line of it that holds a needle."""
    if file is None:
        return message
    text = Path(file).read_text(encoding="utf-8-sig")
    lines = [line.partition("#")[0] for line in text.splitlines()]
    for needle in filter(None, needles):
        for number, line in enumerate(lines, 1):
            if re.search(rf"(?<![\w-]){re.escape(needle)}(?![\w-])", line):
                return f"{file}, line {number}: {message}"
    return message


def explained(error: ValidationError, model: type[BaseModel], file: Path | None) -> InputError:
    problems = error.errors()
    # A misspelt key also makes the right one missing, which needs no second message.
    problems = [problem for problem in problems if problem["type"] == "extra_forbidden"] or problems
    messages = []
    for problem in problems:
        keys = [key for key in problem["loc"] if isinstance(key, str)]
        context = problem.get("ctx", {})
        needles: list[str | None] = [*keys[-1:]]
        if problem["type"] == "extra_forbidden":
            message = _unknown_key(model, keys)
        elif problem["type"] == "literal_error":
            choices = re.findall(r"'(.*?)'", context["expected"])
            message = unknown(keys[-1], str(problem["input"]), choices)
        elif "error" in context:
            message = str(context["error"])
            needles = [getattr(context["error"], "key", None), *needles]
        else:
            message = f"`{'.'.join(keys)}`: {problem['msg']}, not {str(problem['input'])[:60]!r}."
        messages.append(located(file, message, *needles))
    return InputError("\n".join(messages))


def _unknown_key(model: type[BaseModel], keys: list[str]) -> str:
    section: Any = model
    for key in keys[:-1]:
        annotation = section.model_fields[key].annotation
        section = (get_args(annotation) or (annotation,))[0]
    if len(keys) == 2 and keys[1] in model.model_fields:
        return (
            f'The key "{keys[1]}" is in the wrong place. Move it to the top, above any [section].'
        )
    known = [name for name in section.model_fields if name != "file"]
    if section is model:
        known += ["folds", "repeats", "scheme"]  # the short forms
    return unknown("key", keys[-1], known)
