# Writes one small zip that Skipmap opens in place of a Delta table. It only reads the table.
import json
import re
import shutil
import tempfile
import zipfile
from typing import Any
from urllib.parse import unquote

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

TABLE = "sales"  # a name, or a path
WHERE = ""  # your question, whose columns are counted and sampled
COLUMNS: list[str] = []  # any others that a layout might use
SAMPLE_ROWS = 0  # real rows to include; above 0, those columns are scanned
FOOTERS = 50  # each of these files is read whole, so those over 512 MB are passed over
OUTPUT = "skipmap.zip"

spark = SparkSession.builder.getOrCreate()
Listing = dict[str, list[int]]


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def binary(paths: list[str]) -> DataFrame:
    literal = [re.sub(r"([][*?{}\\])", r"\\\1", path) for path in paths]
    return spark.read.format("binaryFile").option("recursiveFileLookup", True).load(literal)


def listing(folder: str) -> Listing:
    try:
        files = binary([folder]).selectExpr("path", "length", "unix_millis(modificationTime) AS time")
    except Exception as error:
        if "PATH_NOT_FOUND" in str(error):
            return {}
        raise
    return {file.path: [file.length, file.time] for file in files.collect()}


def useful(log: Listing, version: int) -> list[str]:
    """Every commit, the newest checkpoint, and any checkpoint that the commits do not lead to."""
    matches = {path: re.search(r"_delta_log/(\d{20})\.([^/]*)$", path) for path in log}
    names = {path: (int(name[1]), name[2]) for path, name in matches.items() if name and int(name[1]) <= version}
    commits = {number for number, kind in names.values() if kind == "json"}
    points = [-1, *sorted({number for number, kind in names.values() if kind.startswith("checkpoint")})]
    bridges = {b for a, b in zip(points, points[1:], strict=False) if any(n + 1 not in commits for n in range(a, b))}
    wanted = bridges | {points[-1], version}
    return [path for path, (number, kind) in names.items() if number in wanted or kind == "json" or "compact" in kind]


def asked_for(rows: DataFrame) -> DataFrame:
    try:
        return rows.where(re.sub(r"(?i)^where\s|;\s*$", "", WHERE) or "true")
    except Exception:  # A question that Spark cannot read here need not cost the trip.
        return rows


def by_path(out: zipfile.ZipFile, log: Listing, location: str, version: int, rows: DataFrame) -> str:
    start = next(iter(log)).rindex("_delta_log/")
    log = {path: log[path] for path in useful(log, version)} | listing(f"{location}/_delta_log/_sidecars")
    for file in binary(list(log)).select("path", "content").toLocalIterator():
        out.writestr(file.path[start:], bytes(file.content))
    files = listing(location) | listing(f"{location}/_change_data") | listing(f"{location}/_delta_index")
    out.writestr("listing.jsonl", "".join(json.dumps([p[start:], *facts]) + "\n" for p, facts in (log | files).items()))
    read = {unquote(uri).rsplit("/", 1)[-1] for uri in asked_for(rows).inputFiles()}
    chosen = [path for path in sorted(files) if path.rsplit("/", 1)[-1] in read and files[path][0] <= 512 << 20]
    chosen = chosen[:: -(-len(chosen) // FOOTERS) or 1] if FOOTERS else []
    length = "int(conv(hex(concat(" + ", ".join(f"substr(content, -{n}, 1)" for n in range(5, 9)) + ")), 16, 10))"
    tails = binary(chosen).selectExpr("path", f"substr(content, -8 - {length}) AS tail") if chosen else None
    for file in tails.toLocalIterator() if tails is not None else []:
        out.writestr("footers/" + file.path[start:], bytes(file.tail))
    return f"the log, which has each file's min and max; a listing of {len(files):,} files; {len(chosen)} footers"


def as_text(name: str, kind: str) -> Column:
    if kind == "timestamp":
        return F.date_format(quoted(name), "yyyy-MM-dd HH:mm:ss.SSSSSSXXX")
    return F.col(quoted(name)).cast("string")


def by_name(out: zipfile.ZipFile, detail: Any, history: list[Any], rows: DataFrame, kinds: dict[str, str]) -> str:
    """Makes up a checkpoint from the rows, and commits from the history."""
    keys, others = detail.partitionColumns, [name for name in kinds if name not in detail.partitionColumns]
    parts = {"minValues": "min({})", "maxValues": "max({})", "nullCount": "count_if({} IS NULL)"}
    each = [F.struct(*(F.expr(f.format(quoted(n))).alias(n) for n in others)).alias(k) for k, f in parts.items()]
    stats = F.to_json(F.struct(F.count("*").alias("numRecords"), *(each if others else []))).alias("stats")
    values = F.array(*(F.first(as_text(key, kinds.get(key, "string"))) for key in keys)).alias("keys")
    facts = "_metadata.file_path", "_metadata.file_size", F.unix_millis("_metadata.file_modification_time")
    properties = {"delta.dataSkippingStatsColumns": ",".join(map(quoted, others))} if others else {}
    clustering = json.dumps({"clusteringColumns": [[key] for key in detail.asDict().get("clusteringColumns") or []]})
    actions: list[Any] = [
        {"protocol": {"minReaderVersion": 1}},
        {"metaData": {"schemaString": rows.schema.json(), "partitionColumns": keys, "configuration": properties}},
        {"domainMetadata": {"domain": "delta.clustering", "configuration": clustering}},
    ]
    for uri, size, time, logged, own in rows.groupBy(*facts).agg(stats, values).toLocalIterator():
        path = "/".join(uri.split("/")[-1 - uri.count("=") :])
        add = {"path": path, "size": size, "modificationTime": time, "stats": logged}
        actions.append({"add": add | {"partitionValues": dict(zip(keys, own, strict=True))}})
    name = f"_delta_log/{history[0].version:020}.checkpoint.00000000-0000-0000-0000-000000000000.json"
    out.writestr(name, "\n".join(map(json.dumps, actions)))
    for commit in filter(lambda commit: commit.version > 0, history):
        out.writestr(f"_delta_log/{commit.version:020}.json", json.dumps({"commitInfo": commit.asDict()}))
    return f"the history; the min and max of {others} in each of {len(actions) - 3:,} files"


def counts(rows: DataFrame, kinds: dict[str, str]) -> list[Any]:
    """The partitions that each column would make, and its days and months in UTC."""
    keys = []
    for name, kind in kinds.items():
        column = quoted(name)
        day = f"date_from_unix_date(int(floor(unix_micros({column}) / 86400000000)))"
        day = day if kind == "timestamp" else f"date({column})"
        keys += [(column, f"nullif({column}, '')" if kind == "string" else column)]
        keys += [(f"months({column})", f"trunc({day}, 'MM')")] if kind.startswith(("date", "timestamp")) else []
        keys += [(f"days({column})", day)] if kind.startswith("timestamp") else []
    figures = "count(*) AS partitions", "max(count) AS largest", "bigint(percentile(count, 0.5)) AS median"
    found = [(key, rows.groupBy(F.expr(value)).count().selectExpr(*figures).collect()[0]) for key, value in keys]
    return [{"key": key, **row.asDict()} for key, row in found if row.partitions]


def sample(out: zipfile.ZipFile, rows: DataFrame, kinds: dict[str, str], total: int) -> int:
    """Each row has the same chance. They are written in the order in which they arrived."""
    arrival = F.struct("_metadata.file_modification_time", "_metadata.file_path", "_metadata.file_block_start")
    line = F.to_json(F.array(*(as_text(name, kind) for name, kind in kinds.items())))
    picked = rows.select(line.alias("line"), arrival.alias("file"), F.monotonically_increasing_id().alias("place"))
    picked = picked.sample(min(SAMPLE_ROWS / max(total, 1), 1.0), seed=1).repartition(1)
    lines = [row.line for row in picked.sortWithinPartitions("file", "place").select("line").collect()]
    out.writestr("sample.jsonl", "\n".join(lines))
    return len(lines)


def export() -> None:
    table = f"delta.{quoted(TABLE)}" if "/" in TABLE else TABLE
    detail = spark.sql(f"DESCRIBE DETAIL {table}").collect()[0]
    fields = "version", "unix_millis(timestamp) AS timestamp", "operation", "operationParameters", "operationMetrics"
    history = spark.sql(f"DESCRIBE HISTORY {table} LIMIT 1000").selectExpr(*fields, "engineInfo").collect()
    version = history[0].version
    reader = spark.read.format("delta").option("versionAsOf", version)
    rows = reader.load(TABLE) if "/" in TABLE else reader.table(TABLE)
    asked = " ".join([WHERE, *COLUMNS, *detail.partitionColumns, *(detail.asDict().get("clusteringColumns") or [])])
    kinds = {name: kind for name, kind in rows.dtypes if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", asked, re.I)}
    kinds = {name: kind for name, kind in kinds.items() if "<" not in kind and kind not in ("binary", "variant")}
    kinds = kinds or {name: kind for name, kind in rows.dtypes[:8] if re.match("date|time|string|.*int$", kind)}
    try:
        log = listing(f"{detail.location}/_delta_log")
    except Exception as error:
        log = {}
        print(f"The table's path is closed ({str(error)[:100]}), so this scans {list(kinds)}.")
    name = detail.name.split(".")[-1] if detail.name else detail.location.rstrip("/").split("/")[-1]
    manifest = {"format": 1, "name": name, "version": version, "by_name": not log, "where": WHERE}
    manifest["table"] = detail.name if detail.name and table.count(".") < 2 and "`" not in table else table
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as out:
            if log:
                holds = by_path(out, log, detail.location, version, rows)
            else:
                holds = by_name(out, detail, history, rows, kinds)
            if SAMPLE_ROWS and kinds:
                total = rows.count()
                manifest |= {"rows": total, "columns": list(kinds), "counts": counts(rows, kinds)}
                holds += f"; {sample(out, rows, kinds, total):,} real rows of {list(kinds)}, and counts of their values"
            out.writestr("skipmap.json", json.dumps(manifest))
        file.seek(0)
        with open(OUTPUT, "wb") as copy:
            shutil.copyfileobj(file, copy)
        print(f"Wrote {OUTPUT} ({file.tell() / 2**20:.1f} MB), of version {version}. It holds {holds}.")
    print("Min, max and sampled values are real data. Share it only with those who may see the table.")


export()
