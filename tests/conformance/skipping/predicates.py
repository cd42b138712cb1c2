"""Seeded random predicates, on values that the table holds."""

from dataclasses import dataclass
from random import Random

from pyspark.sql import DataFrame

# {c} is the column and {op} a comparison. {a} and {b} are two of its values, in order, and {bare} is {a} untyped.
ANY_TYPE = [
    *["{c} {op} {a}"] * 6,
    "{a} {op} {c}",
    "{c} BETWEEN {a} AND {b}",
    "{c} NOT BETWEEN {a} AND {b}",
    "{c} IN ({a}, {b})",
    "{c} IN ({few})",
    "{c} IN ({many})",
    "{c} IN ({a}, NULL)",
    "{c} NOT IN ({few})",
    "{c} NOT IN ({many})",
    "{c} IS NULL",
    "{c} IS NOT NULL",
    "{c} IS DISTINCT FROM {a}",
    "coalesce({c}, {b}) {op} {a}",
]
WHOLE = ["{c} {op} {bare}.5", "{c} {op} '{bare}'", "{c} {op} 3000000000", "{c} {op} {bare}D", "{c} + 1 {op} {a}"]
WHOLE += ["CAST({c} AS BIGINT) {op} {a}", "{c} IN ({bare}.0, {bare}.5)", "{c} = {c}", "{c} % 2 = 0", "{c} = id"]
TIME = ["{c} {op} '{bare}'", "year({c}) {op} 2026", "year({c}) = 2026 AND month({c}) = 1", "date({c}) {op} '{day}'"]
TIME += ["{c} {op} DATE '{day}'", "{c} {op} TIMESTAMP '{day} 10:30:00'", "{c} {op} {a} - INTERVAL 1 DAY"]
TIME += ["date_trunc('MONTH', {c}) = '2026-01-01'", "date_format({c}, 'yyyy-MM') = '2025-12'"]
TIME += ["to_date({c}) IN ('{day}', '2026-01-02')", "date_add({c}, 1) {op} '{day}'"]
TEXT = ["{c} LIKE '{start}%'", "{c} NOT LIKE '{start}%'", "{c} LIKE '%{end}'", "{c} LIKE '%{end}%'", "{c} LIKE {a}"]
TEXT += ["{c} LIKE '{start}%{end}'", "{c} LIKE '{start}_%'", "startswith({c}, '{start}')", "{c} ILIKE '{start}%'"]
TEXT += ["upper({c}) {op} {a}", "substring({c}, 1, 1) {op} {a}", "trim({c}) = {a}", "{c} NOT LIKE '%{end}'"]
TIME += ["dayofweek({c}) = 2", "weekday({c}) > 4", "dayofyear({c}) {op} 2"]
TEXT += ["{c} RLIKE '^[A-P]|{end}$'", "lpad({c}, 3, '0') = '0{start}'", "instr({c}, '{end}') > 0"]
TEXT += ["right({c}, 1) = '{end}'", "CASE {c} WHEN {a} THEN 1 WHEN {b} THEN 2 END + 1 = 2"]
BY_TYPE = {
    **dict.fromkeys(["tinyint", "int", "bigint"], WHOLE),
    **dict.fromkeys(["date", "timestamp", "timestamp_ntz"], TIME),
    "decimal": ["{c} {op} {bare}5", "{c} {op} '{bare}'", "{c} {op} 500", "{c} * 2 {op} {a}", "round({c}) = 500"],
    "double": ["{c} {op} 10", "{c} {op} 25.5", "isnan({c})", "{c} = double('NaN')", "abs({c}) < 3"],
    "float": ["{c} {op} 20.1", "{c} {op} 20.5", "{c} {op} 30"],
    "boolean": ["{c}", "NOT {c}", "{c} IS TRUE", "{c} IS NOT FALSE", "{c} = false"] * 3,
    "string": TEXT,
}
WHOLE_TABLE = ["digits = 7", "digits > 50", "tags IS NULL", "tags[0] = 1", "st IS NOT NULL", "st IS NULL", "1 = 1"]
COMPARISONS = ["=", "=", "=", "<", "<=", ">", ">=", "<>", "<=>"]
SHAPES = [*["{}"] * 6, *["{} AND {}"] * 3, *["({}) OR ({})"] * 2, "NOT ({})", "NOT (({}) AND ({}))"]
SHAPES += ["({} AND {}) OR ({} AND {})", "{} AND (({}) OR ({}))", "({}) OR ({}) OR ({}) OR ({})"]
# An `OR` skips only if each side does, so these have fewer of them.
NARROW_SHAPES = [*["{}"] * 5, *["{} AND {}"] * 6, "({}) OR ({})", "NOT (({}) OR ({}))", "({} AND {}) OR ({} AND {})"]


@dataclass
class Column:
    name: str
    kind: str
    # As text, rising.
    values: list[str]

    def literal(self, text: str) -> str:
        if self.kind in ("date", "timestamp", "timestamp_ntz"):
            return f"{self.kind.upper()} '{text}'"
        if self.kind in ("float", "double", "binary"):
            return f"{self.kind}('{text}')"
        return f"'{text}'" if self.kind == "string" else text


def columns_of(table: DataFrame) -> list[Column]:
    kinds = {f"`{name}`" if " " in name else name: kind.split("(")[0] for name, kind in table.dtypes}
    kinds = {name: kind for name, kind in kinds.items() if "<" not in kind} | {"st.a": "int", "st.b": "string"}
    lists = table.selectExpr(*(f"CAST(array_sort(collect_set({name})) AS ARRAY<STRING>)" for name in kinds)).first()
    return [Column(name, kind, values) for (name, kind), values in zip(kinds.items(), lists, strict=True)]


def condition(random: Random, column: Column) -> str:
    def some(count: int) -> str:
        return ", ".join(map(column.literal, random.sample(column.values, min(count, len(column.values)))))

    low, high = (column.values[place] for place in sorted(random.choices(range(len(column.values)), k=2)))
    return random.choice(ANY_TYPE + BY_TYPE.get(column.kind, [])).format(
        c=column.name,
        op=random.choice(COMPARISONS),
        a=column.literal(low),
        b=column.literal(high),
        bare=low,
        day=low[:10],
        start=low[: max(1, len(low) - random.randrange(5))],
        end=low[-1:],
        few=some(3),
        many=some(12),
    )


def predicate(random: Random, columns: list[Column], favourites: list[str], shapes: list[str]) -> str:
    def part() -> str:
        if random.random() < 0.05:
            return random.choice(WHOLE_TABLE)
        favoured = [column for column in columns if column.name in favourites]
        return condition(random, random.choice(favoured if random.random() < 0.55 else columns))

    return random.choice(shapes).format(*(part() for _ in range(4)))
