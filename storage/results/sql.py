"""Read-only SQL over a store."""

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from skewbench.storage.errors import InputError
from skewbench.storage.results.keys import KEY
from skewbench.storage.results.store import Store


def query(store: Store, sql: str) -> pd.DataFrame:
    """Run one SELECT on `results`, `predictions`, `datasets` and `runs`. It can reach no other file."""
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
            _attach(connection, store)
            return connection.execute(sql).df()
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            if not isinstance(
                error, duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException
            ):
                store.verify()
            raise InputError(f"The query failed: {error}") from error


def _attach(connection: duckdb.DuckDBPyConnection, store: Store) -> None:
    for table in ("datasets", "runs"):
        if (rows := store.small_table(table)).num_columns:
            connection.register(table, rows)
    parts = store.parts(store.manifest()["run"])
    checked = ds.ParquetFileFormat(
        default_fragment_scan_options=ds.ParquetFragmentScanOptions(page_checksum_verification=True)
    )
    for table in ("results", "predictions"):
        fresh, keys = store.unmerged(table, parts)
        selects = []
        if fresh:
            connection.register(f"_fresh_{table}", pa.concat_tables(fresh, promote_options="default"))
            selects.append(f"FROM _fresh_{table}")
        if paths := [store.files.path(name) for name in store.files.names(table, ".parquet")]:
            filesystem = None if store.files.local else store.files.fs
            connection.register(f"_stored_{table}", ds.dataset(paths, format=checked, filesystem=filesystem))
            connection.register(f"_keys_{table}", pa.table({"key": keys}))
            newer = (
                f"WHERE concat_ws(chr(0), {', '.join(KEY)}) NOT IN (FROM _keys_{table})" if len(keys) else ""
            )
            selects.append(f"FROM _stored_{table} {newer}")
        if selects:
            connection.execute(f"CREATE TEMP VIEW {table} AS {' UNION ALL BY NAME '.join(selects)}")
