"""Whole queries on the table `partitioned`, beside a table `people` with the columns `id`, `name` and `age`."""

JOINS = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
TAILS = [
    "ON v.n = c.id",
    "ON v.n = c.id WHERE v.uf = 'RS'",
    "ON v.n = c.id AND v.id < 100",
    "ON v.n = c.id AND v.id < 100 WHERE c.age > 30",
    "ON v.n = c.id AND v.id < 100 WHERE v.price > 0",
    "ON v.n = c.id WHERE c.id = 40",
    "ON v.n = c.id AND c.id > 60",
    "ON v.n = c.id WHERE v.sparse IS NULL",
    "ON v.n = c.id WHERE v.id < 100 OR c.age > 30",
    "ON v.n = c.id WHERE (v.id < 100 AND c.age > 30) OR (v.id > 650 AND c.age < 20)",
    "USING (id) WHERE id < 100",
]
QUERIES = [
    *(f"SELECT v.price, c.name FROM partitioned v {join} people c {tail}" for join in JOINS for tail in TAILS),
    *(f"SELECT v.price FROM partitioned v LEFT {join} JOIN people c {TAILS[2]}" for join in ("SEMI", "ANTI")),
    *(f"SELECT c.name FROM people c LEFT {join} JOIN partitioned v {TAILS[2]}" for join in ("SEMI", "ANTI")),
    "SELECT * FROM people c, partitioned v WHERE v.sparse = c.id AND month = '2026-01-01'",
    "SELECT uf, sum(price) total FROM partitioned WHERE day >= '2026-02-01' GROUP BY uf ORDER BY total",
    "WITH recent AS (SELECT * FROM partitioned WHERE id > 500) SELECT max(price) FROM recent",
    "SELECT c.name FROM people c JOIN people d ON c.id = d.age LEFT JOIN partitioned v ON v.id = d.id AND NOT flag",
]
