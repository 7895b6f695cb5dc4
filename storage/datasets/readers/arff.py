"""WEKA's ARFF, dense or sparse, and KEEL's dialect of it.

scipy's reader takes neither sparse rows nor KEEL's headers, and reports no line numbers.
"""

import re
from collections.abc import Iterable

import pyarrow as pa

from skewbench.storage.datasets.readers.cells import word
from skewbench.storage.datasets.readers.decoding import decode
from skewbench.storage.datasets.readers.limits import check_shape
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
BEFORE_COMMENT = re.compile(rf"(?:(?<!\w)(?:{QUOTED})|[^%])*")
ATTRIBUTE = re.compile(rf"({QUOTED}|[^\s{{]+)\s*(.+)")
BETWEEN_COMMAS = re.compile(rf"\s*({QUOTED}|[^,]*?)\s*(?:,|$)")
TOKEN = re.compile(rf"{QUOTED}|[^\s,]+")
WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([\d.eE+-]+)\s*\}$")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
Cell = str | None


def read_arff(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    text = decode(origin, content, options.encoding)
    uncommented = map(_without_comment, re.split(r"\r\n|\r|\n", text))
    lines = ((number, line) for number, line in enumerate(uncommented, 1) if line)
    table = RawTable(origin, [], [], lambda row: f"line {data[row][0]}")
    declared = _read_header(table, lines)
    data = list(lines)
    if not data:
        raise InputError(f"{origin}: the file has no data rows.")
    width = len(table.header)
    check_shape(origin, len(data), width)

    omitted = [declared[i][0] if i in declared else "0" for i in range(width)]
    rows = []
    for number, line in data:
        if line[-1] == "}" and (weight := WEIGHT.search(line)):
            if float(weight[1]) != 1:
                raise InputError(
                    f"{origin}, line {number}: this row has the weight {weight[0]}, and every row "
                    "counts once here. Remove the weights."
                )
            line = line[: weight.start()].rstrip(", \t")
        cells = _sparse_cells(line, omitted) if line[0] == "{" else _cells(line, width)
        if len(cells) != width:
            raise InputError(
                f"{origin}, line {number}: this row does not fit the {width} declared attributes."
            )
        rows.append(cells)
    table.columns = [pa.array(column, pa.string()) for column in zip(*rows)]
    for index, levels in declared.items():
        table.columns[index] = _as_declared(table, index, levels)
    return table


def _without_comment(line: str) -> str:
    kept = BEFORE_COMMENT.match(line) if "%" in line else None
    return (kept[0] if kept else line).strip()


def _read_header(table: RawTable, lines: Iterable[tuple[int, str]]) -> dict[int, list[str]]:
    """Fill in the table's names and types, and return each nominal attribute's values."""
    declared: dict[int, list[str]] = {}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@data":
            return declared
        if keyword == "@attribute" and (attribute := ATTRIBUTE.match(rest)):
            index, kind = len(table.header), attribute[2]
            table.header.append(_unquoted(attribute[1]).strip())
            if kind.startswith("{"):
                declared[index] = _listed(WEIGHT.sub("", kind)[1:].rpartition("}")[0]) or [""]
                table.nominal.add(index)
            elif kind.lower().startswith("relational"):
                raise InputError(
                    f"{table.origin}, line {number}: a relational attribute is no column."
                )
            elif kind.lower().startswith(("numeric", "real", "integer")):
                table.numeric.add(index)
            elif kind.lower().startswith(("string", "date")):
                table.textual.add(index)
                if kind.lower().startswith("date"):
                    table.dates.add(index)
        elif keyword in ("@output", "@outputs"):
            table.target = _unquoted(rest)
        elif keyword in ("@input", "@inputs"):
            table.inputs = _listed(rest)
        elif keyword != "@relation":
            raise InputError(
                f'{table.origin}, line {number}: expected @attribute or @data, not "{line[:40]}".'
            )
    raise InputError(f"{table.origin}: the file has no @data line.")


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _value(token: str) -> Cell:
    return None if token in ("?", "") else _unquoted(token)


def _listed(text: str) -> list[str]:
    pattern = BETWEEN_COMMAS if "," in text else TOKEN
    return [_unquoted(token) for token in pattern.findall(text) if token]


def _cells(line: str, width: int) -> list[Cell]:
    """By commas or, where those give no row, by any run of commas and spaces, as in WEKA."""
    quoted = "'" in line or '"' in line
    tokens = BETWEEN_COMMAS.findall(line)[:-1] if quoted else list(map(str.strip, line.split(",")))
    if len(tokens) > width and not any(tokens[width:]):
        del tokens[width:]
    return list(map(_value, tokens if len(tokens) == width else TOKEN.findall(line)))


def _sparse_cells(line: str, omitted: list[str]) -> list[Cell]:
    """The full row, or nothing if the line is malformed."""
    tokens = TOKEN.findall(line[1:-1])
    if line[-1] != "}" or len(tokens) % 2 or not all(map(str.isdecimal, tokens[::2])):
        return []
    stated = dict(zip(map(int, tokens[::2]), map(_value, tokens[1::2])))
    if max(stated, default=0) >= len(omitted):
        return []
    return [stated.get(index, default) for index, default in enumerate(omitted)]


def _as_declared(table: RawTable, index: int, levels: list[str]) -> pa.Array:
    """A value that is no level passes only if it is plainly one level, or a mark for missing."""
    encoded, exact = table.columns[index].dictionary_encode(), set(levels)
    spelled = []
    for value in encoded.dictionary.to_pylist():
        alike = [
            level
            for level in levels
            if value not in exact and level.casefold() == value.strip().casefold()
        ]
        if value not in exact and len(alike) != 1 and word(value) is not None:
            row = table.columns[index].index(value).as_py()
            raise table.error(
                row, index, f'holds "{value}", which its @attribute line does not declare.'
            )
        spelled.append(value if value in exact else next(iter(alike), None))
    return pa.array(spelled, pa.string()).take(encoded.indices)
