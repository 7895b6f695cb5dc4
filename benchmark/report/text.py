"""Keeping a user's text as text, in each kind of output."""

import re
import sys

LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    # After a row's end, these would be taken as its options.
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "′": r"$'$",
    "″": r"$''$",
    "–": "--",
}
FORMULA_START = re.compile(r" *[-=+@\t\r]")
# With either decimal mark, digit groups, an exponent or a unit. None of them can call anything.
SIGNED_NUMBER = re.compile(
    r" *[-+]([$€£]?[.,]?\d+([.,' \xa0\u202f]\d+)*[.,]?(e[-+]?\d+)?( ?[%$€£])?|inf(inity)?) *",
    re.IGNORECASE,
)


def printable(text: str) -> str:
    """Without the control characters that would steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def for_latex(text: str) -> str:
    return (
        re.sub(r"-(?=-)", "-{}", one_line(text))
        .translate(str.maketrans(LATEX))
        .replace(r"-\{\}", "-{}")
    )


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^#", r"\\\g<0>", one_line(text))


def is_formula(value: object) -> bool:
    """Whether a spreadsheet would run this cell of a CSV file."""
    if not isinstance(value, str):
        return False
    return bool(FORMULA_START.match(value)) and not SIGNED_NUMBER.fullmatch(value)


def for_figure(text: str, most: int = 60) -> str:
    text = one_line(text)
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[1 - most // 2 :]}"
    return text.replace("$", r"\$")
