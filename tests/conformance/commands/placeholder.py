"""Where the table's name is unknown, no command may run."""

from typing import Any

from . import layouts, vacuums
from .notebook import Notebook, Table

MEASURES = ["placeholder refused"]


def commands_for(notebook: Notebook, table: Table) -> list[Any]:
    runs: list[dict[str, Any]] = [{"retain_hours": 0}, {"retain_hours": 48, "as_property": True}]
    steps = [step for options in runs for step in vacuums.summary_of(notebook, table, options)["Ok"]["steps"]]
    [no_statistics] = notebook.findings(table, "NoStatistics")
    clauses = ["OPTIMIZE", "CLUSTER BY (id)", "ORDER BY (id)"]
    return [
        *(step[language] for step in steps for language in ("sql", "python")),
        *(layouts.report(notebook, table, clause, "id = 1")["detail"]["ddl"]["command"] for clause in clauses),
        *no_statistics["commands"],
    ]


def observe(notebook: Notebook) -> None:
    # No table can be called as this folder is.
    table = notebook.by_path("sales (1)")
    notebook.spark.sql(f"""
        CREATE TABLE {table.sql} USING DELTA TBLPROPERTIES ('delta.dataSkippingNumIndexedCols' = 1)
        AS SELECT id, id AS other FROM range(0, 100, 1, 2)""")
    unnamed = Table(table.path, notebook.skipmap.open(table.path)["table_name"])
    commands = commands_for(notebook, unnamed)
    notebook.spark.sql(f"ALTER TABLE {table.sql} SET TBLPROPERTIES ('delta.enableDeletionVectors' = true)")
    notebook.spark.sql(f"DELETE FROM {table.sql} WHERE id % 3 = 0")
    [hidden_rows] = notebook.findings(unnamed, "HiddenRows")
    for command in [*commands, hidden_rows["command"]]:
        error = notebook.error_of(command) or "it runs"
        is_refused = "<table_name>" in command["code"] and "PARSE_SYNTAX_ERROR" in error
        notebook.note("placeholder refused", is_refused, f"{command['code']}\n{error[:200]}")
