"""Read-only SQL over a store."""

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import FSSpecHandler, PyFileSystem

from skewbench.storage.errors import InputError
from skewbench.storage.results.extent import Extent
from skewbench.storage.results.files import Files
from skewbench.storage.results.keys import AXES, KEY
from skewbench.storage.results.naming import RESULTS, cell_tables
from skewbench.storage.results.store import Store


def query(store: Store, sql: str, cost_ratio: float | None = None) -> pd.DataFrame:
    """Run one SELECT on the store's tables. It can reach no other file."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "enable_external_access": False,
        "temp_directory": "",
        "lock_configuration": True,
    }
    with duckdb.connect(config=config) as connection:
        try:
            statements = connection.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("A query is one SELECT statement: a store is read-only.")
            _attach(connection, store, cost_ratio)
            return connection.execute(sql).df()
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if not isinstance(
                error, duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException
            ):
                store.verify()
            raise InputError(f"The query failed: {error}") from error


def _attach(connection: duckdb.DuckDBPyConnection, store: Store, cost_ratio: float | None) -> None:
    for table in ("datasets", "runs"):
        if (rows := store.small_table(table)).num_columns:
            connection.register(table, rows)
    parts, inside = store.parts(store.manifest().run), _inside(connection, store.extent)
    for table in cell_tables():
        fresh, keys = store.unmerged(table, parts)
        selects = []
        if fresh:
            connection.register(
                f"_fresh_{table}", pa.concat_tables(fresh, promote_options="default")
            )
            selects.append(f"FROM _fresh_{table}")
        if names := store.stored(table):
            connection.register(f"_stored_{table}", _dataset(store.files, names))
            connection.register(f"_keys_{table}", pa.table({"key": keys}))
            newer = (
                f"WHERE concat_ws(chr(0), {', '.join(KEY)}) NOT IN (FROM _keys_{table})"
                if len(keys)
                else ""
            )
            selects.append(f"FROM _stored_{table} {newer}")
        if selects:
            rows = " UNION ALL BY NAME ".join(selects)
            cost = ""
            if table == RESULTS and cost_ratio:
                cost = f", ({float(cost_ratio)!r}::DOUBLE * fn + fp) / n_test AS expected_cost"
            connection.execute(
                f"CREATE TEMP VIEW {table} AS SELECT *{cost} FROM ({rows}) WHERE {inside}"
            )


def _dataset(files: Files, names: list[str]) -> ds.Dataset:
    checked = ds.ParquetFileFormat(
        default_fragment_scan_options=ds.ParquetFragmentScanOptions(page_checksum_verification=True)
    )
    return ds.dataset(
        list(map(files.path, names)),
        pa.unify_schemas(list(map(files.schema, names))),
        checked,
        None if files.local else PyFileSystem(_ThroughFiles(files)),
    )


class _ThroughFiles(FSSpecHandler):
    """Arrow's own handler takes an outage for a missing file."""

    def __init__(self, files: Files) -> None:
        super().__init__(files.fs)
        self.files = files

    def open_input_file(self, path: str) -> pa.PythonFile:
        return pa.PythonFile(self.files.opened(path.removeprefix(self.files.path(""))), mode="r")


def _inside(connection: duckdb.DuckDBPyConnection, extent: Extent | None) -> str:
    """The condition for a row to lie in the extent. Names go in as tables, so they stay text."""
    if extent is None:
        return "true"
    for axis in AXES:
        connection.register(f"_{axis}s", pa.table({"name": list(extent.names(axis))}))
    return " AND ".join(
        [f"repeat < {extent.repeats}", *(f"{axis} IN (FROM _{axis}s)" for axis in AXES)]
    )
