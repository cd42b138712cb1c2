"""Runs a native peer on a table, and prints its milliseconds: `peers.py PEER FOLDER`."""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import deltalake
import duckdb
import pyarrow.parquet as pq
from pyiceberg.table import StaticTable


def prepare(peer: str, table: str, output: str) -> Callable[[], object]:
    """Gives the work to be timed."""
    if peer == "delta-explain":
        command = [str(Path(sys.executable).with_name(peer)), table, "--where", "trip BETWEEN 1000 AND 1999"]
        return lambda: subprocess.run(command, check=True, capture_output=True)
    if peer == "DuckDB lines":
        query = f"SELECT count(json) FROM read_ndjson_objects('{table}/*')"
        return lambda: duckdb.sql(query).fetchall()
    if peer == "DuckDB count":
        count = f"SELECT count(*) FROM '{table}/*.parquet' WHERE zone = 'Sul' AND fare > 100"
        return lambda: duckdb.sql(count).fetchall()
    if peer == "delta-rs loop":
        each = (deltalake.DeltaTable(path).get_add_actions()["size_bytes"] for path in Path(table).iterdir())
        return lambda: [sum(sizes.to_pylist()) for sizes in each]
    if peer == "pyiceberg":
        metadata, where = f"{table}/metadata/v1.metadata.json", "trip >= 1000 AND trip <= 1999"
        return lambda: list(StaticTable.from_metadata(metadata).scan(where).plan_files())
    if peer == "DuckDB":
        return lambda: duckdb.read_parquet(f"{table}/*.parquet").write_parquet(output, partition_by=["day"])
    deltalake.write_deltalake(output, pq.read_table(table))
    return lambda: deltalake.DeltaTable(output).optimize.z_order(["rider", "fare"], target_size=2**20)


with tempfile.TemporaryDirectory() as scratch:
    print(1000 * timeit.timeit(prepare(sys.argv[1], sys.argv[2], scratch), number=1))
