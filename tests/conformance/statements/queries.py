"""Templates of queries on the tables of `shop`. `generator` explains their slots."""

JOINS = [
    "SELECT s.amount, t.region FROM sales s {join} stores t ON s.store_id = t.store_id WHERE {s} AND {t}",
    "SELECT s.amount, t.region FROM sales s {join} stores t ON s.store_id = t.store_id WHERE [s|t].store_id {store_id}",
    "SELECT s.amount, r.reason FROM sales s [LEFT|RIGHT] JOIN refunds r ON s.id = r.id AND {s} AND {r}",
    "SELECT s.amount, r.reason FROM sales s {join} refunds r ON s.id = r.id AND [s|r].id {id}",
    "SELECT * FROM sales s FULL JOIN refunds r ON s.id = r.id WHERE [{s}|{r}|coalesce(s.id, r.id) {id}]",
    "SELECT s.id FROM sales s LEFT JOIN refunds r ON s.id = r.id WHERE r.id IS NULL AND s.id {id}",
    "SELECT s.amount FROM sales s LEFT SEMI JOIN refunds r ON s.id = r.id AND r.id {id} WHERE {s}",
    "SELECT s.amount FROM sales s LEFT ANTI JOIN refunds r ON s.id = r.id AND [{r}|{s}] WHERE s.id {id}",
    "SELECT s.amount, c.week FROM sales s CROSS JOIN calendar c WHERE {s} AND {c}",
    "SELECT s.amount FROM sales s, calendar c WHERE s.day = c.day AND c.day {day}",
    "SELECT s.amount FROM sales s JOIN calendar c ON s.day [<|>=|<=>] c.day WHERE c.day {day}",
    "SELECT r.amount FROM refunds r {join} stores t ON r.store_id = t.parent_id WHERE [t.parent_id|r.store_id]"
    " {store_id}",
    "SELECT s.amount FROM sales s JOIN refunds r ON s.amount = r.amount WHERE [s|r].amount {amount}",
    "SELECT s.amount FROM sales s JOIN refunds r ON s.id = r.id + 1 WHERE [s|r].id {id}",
    "SELECT s.amount, b.amount FROM sales s {join} sales b ON s.id = b.id WHERE {s} AND b.day {day}",
    "SELECT s.amount FROM sales s {join} refunds r ON s.store_id = r.store_id AND s.day = r.day WHERE r.day {day}"
    " AND s.store_id {store_id}",
    "SELECT s.amount, r.reason FROM sales s {join} refunds r USING (id) WHERE id {id}",
    "SELECT * FROM sales {join} stores USING (store_id) WHERE store_id {store_id} AND region {region}",
    "SELECT store_id, day FROM sales s {join} refunds r USING (store_id, day) WHERE day {day} AND {r}",
    "SELECT * FROM refunds NATURAL [JOIN|LEFT JOIN] calendar WHERE day {day}",
]
CHAINS = [
    "SELECT [s.amount|s.store_id, r.store_id|*] FROM sales s JOIN refunds r ON s.store_id = r.store_id JOIN stores t"
    " ON r.store_id = t.store_id WHERE [s|r|t].store_id {store_id}",
    "SELECT [t.area|s.store_id, t.store_id|*] FROM sales s JOIN refunds r ON s.store_id = r.store_id JOIN stores t"
    " ON s.store_id = t.store_id WHERE [s|r|t].store_id {store_id}",
    "SELECT [s.amount|s.day, r.day|*] FROM sales s {join} refunds r ON s.day = r.day {join} calendar c ON [s|r].day"
    " = c.day WHERE [s|r|c].day {day}",
    "SELECT [count(*)|max(r.day)] FROM calendar c, sales s, refunds r WHERE c.day = s.day AND s.day = r.day AND"
    " [s|r|c].day {day}",
    "SELECT [s.amount|*] FROM stores t, calendar c, sales s WHERE s.day = c.day AND s.store_id = t.store_id AND"
    " t.store_id {store_id} AND c.day {day}",
    "SELECT [s.amount|r.id, s.day|*] FROM sales s {join} refunds r ON s.id = r.id {join} stores t ON [s|r].store_id"
    " = t.store_id {join} calendar c ON [s|r].day = c.day WHERE {t} AND {c}",
    "SELECT [c.week|s.day, t.opened|*] FROM sales s JOIN refunds r ON s.day = r.day JOIN calendar c ON r.day = c.day"
    " JOIN stores t ON c.day = t.opened WHERE [s.day|r.day|c.day|t.opened] {day}",
    "SELECT [c.week|*] FROM sales s LEFT JOIN refunds r ON s.day = r.day LEFT JOIN calendar c ON r.day = c.day LEFT"
    " JOIN stores t ON s.store_id = t.store_id WHERE s.day {day} AND [{t}|{c}|{s}]",
    "SELECT s.amount FROM sales s {join} (refunds r JOIN stores t ON r.store_id = t.store_id) ON s.store_id ="
    " [r|t].store_id WHERE [s|t].store_id {store_id}",
    "SELECT t.area FROM stores t JOIN sales s ON s.store_id = t.store_id LEFT [SEMI|ANTI] JOIN refunds r ON"
    " r.store_id = s.store_id WHERE t.store_id {store_id}",
    "SELECT [s.amount|b.id, r.id] FROM sales s JOIN refunds r ON s.id = r.id JOIN sales b ON b.id = r.id JOIN"
    " refunds q ON q.id = b.id JOIN stores t ON t.store_id = q.store_id WHERE [s|r|b|q].id {id}",
]
DISJUNCTIONS = [
    "SELECT s.id FROM sales s JOIN stores t ON s.store_id = t.store_id WHERE ({s} AND {t}) OR ({s} AND {t})",
    "SELECT s.id FROM sales s JOIN refunds r ON s.id = r.id WHERE {s} OR {r}",
    "SELECT s.id FROM sales s {join} refunds r ON s.id = r.id AND (({s} AND {r}) OR ({s} AND {r}))",
    "SELECT s.id FROM sales s, refunds r WHERE (s.id = r.id AND {s} AND {r}) OR (s.id = r.id AND {s})",
    "SELECT s.id FROM sales s {join} calendar c ON s.day = c.day WHERE NOT (({s} OR {c}) AND ({s} OR {c}))",
]
DERIVED_TABLES = [
    "SELECT * FROM (SELECT id AS sale, day AS sold_on FROM sales WHERE {sales}) WHERE sold_on {day}",
    "SELECT * FROM (SELECT id, store_id, amount FROM refunds) AS x(a, b, c) WHERE b {store_id} AND c {amount}",
    "SELECT * FROM (SELECT quantity AS store_id, store_id AS quantity FROM sales) WHERE store_id {store_id}",
    "SELECT * FROM (SELECT id, amount * 2 AS amount, day FROM sales) WHERE amount {amount} AND day {day}",
    "SELECT * FROM (SELECT id, [date_add(day, 7)|trunc(day, 'MM')|to_date(sold_at)] AS due FROM sales) WHERE due {day}",
    "SELECT * FROM (SELECT [bigint(store_id)|store_id + 1|coalesce(store_id, 0)] AS k, day FROM refunds) WHERE k"
    " {store_id}",
    "SELECT * FROM (SELECT id, CASE WHEN {sales} THEN 'a' ELSE 'b' END AS kind FROM sales) WHERE kind = ['a'|'b'|'c']",
    "SELECT * FROM (SELECT id, rand(1) AS luck FROM sales WHERE {sales}) WHERE id {id}",
    "SELECT x.total FROM (SELECT store_id AS k, amount AS total FROM sales) x {join} stores t ON x.k = t.store_id"
    " WHERE t.store_id {store_id}",
    "SELECT * FROM (SELECT id, explode(array(quantity, store_id)) AS n FROM sales) WHERE id {id} AND n {quantity}",
    "SELECT id, n FROM sales LATERAL VIEW [OUTER |]explode(array(1, 2)) v AS n WHERE {sales} AND n > 1",
    "WITH x AS (SELECT * FROM sales WHERE {sales}) SELECT a.id FROM x a {join} x b ON a.id = b.id WHERE a.day {day}"
    " AND b.store_id {store_id}",
    "WITH x AS (SELECT id, day FROM refunds) SELECT id FROM x WHERE day {day} UNION ALL SELECT id FROM x WHERE id {id}",
    "WITH x AS (SELECT store_id, sum(amount) AS total FROM sales WHERE {sales} GROUP BY 1) SELECT * FROM x WHERE"
    " store_id {store_id} AND total > (SELECT avg(total) FROM x)",
    "WITH x(k, d) AS (SELECT store_id, day FROM sales), y AS (SELECT * FROM x WHERE d {day}), z AS (SELECT * FROM"
    " stores) SELECT * FROM y WHERE k {store_id}",
    "WITH sales AS (SELECT * FROM refunds WHERE {refunds}) SELECT * FROM sales WHERE day {day}",
]
SET_OPERATIONS = [
    "SELECT * FROM (SELECT id, day FROM sales UNION [ALL |]SELECT id, day FROM refunds) WHERE [id {id}|day {day}]",
    "SELECT id FROM sales WHERE {sales} UNION [ALL |]SELECT id FROM [sales|refunds] WHERE day {day}",
    "SELECT * FROM (SELECT 'sale' AS kind, id FROM sales UNION ALL SELECT 'refund', id FROM refunds) WHERE kind ="
    " ['sale'|'refund'] AND id {id}",
    "SELECT * FROM (SELECT store_id AS k FROM refunds UNION [ALL |]SELECT parent_id FROM stores) WHERE k {store_id}",
    "SELECT store_id FROM sales WHERE store_id {store_id} INTERSECT [ALL |]SELECT store_id FROM refunds WHERE"
    " {refunds}",
    "SELECT * FROM (SELECT id, day FROM sales [INTERSECT|EXCEPT] [ALL |]SELECT id, day FROM refunds) WHERE day {day}",
    "SELECT id FROM sales WHERE id {id} EXCEPT [ALL |]SELECT id FROM refunds WHERE {refunds}",
    "SELECT * FROM sales WHERE {sales} EXCEPT SELECT * FROM sales WHERE {sales}",
    "SELECT c.week FROM (SELECT day FROM sales UNION ALL SELECT day FROM refunds) x {join} calendar c ON x.day ="
    " c.day WHERE c.day {day}",
]
AGGREGATES = [
    "SELECT store_id, sum(amount) FROM sales GROUP BY [store_id|1|ALL] HAVING store_id {store_id} AND sum(amount) >"
    " 100",
    "SELECT day, max(amount) AS amount FROM sales WHERE {sales} GROUP BY day HAVING amount {amount}",
    "SELECT max(quantity) AS store_id FROM sales GROUP BY store_id HAVING store_id {store_id}",
    "SELECT store_id + 1 AS store_id, count(*) FROM refunds GROUP BY store_id HAVING store_id {store_id}",
    "SELECT day AS sold_on, count(*) FROM sales GROUP BY sold_on HAVING sold_on {day} [AND|AND|OR] count(*) > 3",
    "SELECT * FROM (SELECT day, channel, min(id) AS id FROM sales GROUP BY day, channel) WHERE day {day} AND id {id}",
    "SELECT day, store_id, sum(amount) FROM sales WHERE {sales} GROUP BY [ROLLUP|CUBE] (day, store_id) HAVING day"
    " {day}",
    "SELECT day, reason, count(*) FROM refunds GROUP BY GROUPING SETS ((day, reason), (day)) HAVING day {day}",
    "SELECT sum(amount) FILTER (WHERE {sales}), count(DISTINCT code) FROM sales WHERE {sales}",
    "SELECT t.area, x.total FROM stores t {join} (SELECT store_id, sum(amount) AS total FROM refunds GROUP BY"
    " store_id) x ON x.store_id = t.store_id WHERE t.store_id {store_id}",
    "SELECT s.amount FROM sales s LEFT JOIN (SELECT DISTINCT store_id FROM refunds) x ON s.store_id = x.store_id"
    " WHERE {s}",
    "SELECT DISTINCT s.channel FROM sales s LEFT JOIN refunds r ON s.id = r.id WHERE {s}",
    "SELECT * FROM (SELECT DISTINCT store_id, day FROM [sales|refunds]) WHERE store_id {store_id}",
    "SELECT * FROM (SELECT day, channel, amount FROM sales WHERE {sales}) PIVOT (sum(amount) FOR channel IN ('app',"
    " 'web')) WHERE day {day}",
    "SELECT * FROM (SELECT id, store_id, quantity FROM sales) UNPIVOT (n FOR kind IN (store_id, quantity)) WHERE id"
    " {id}",
]
WINDOWS_AND_LIMITS = [
    "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY store_id ORDER BY id) AS n FROM sales) WHERE n = 1 AND"
    " store_id {store_id} AND day {day}",
    "SELECT * FROM (SELECT id, day, sum(amount) OVER (ORDER BY id) AS total FROM sales WHERE {sales}) WHERE day {day}",
    "SELECT * FROM (SELECT day, store_id, rank() OVER (PARTITION BY day, store_id ORDER BY id) AS a, max(id) OVER"
    " (PARTITION BY day) AS b FROM refunds) WHERE day {day} AND store_id {store_id}",
    "SELECT id FROM (SELECT id, lag(amount) OVER (PARTITION BY day ORDER BY id) AS earlier FROM sales) WHERE id {id}",
    "SELECT id, sum(amount) OVER w FROM refunds WHERE {refunds} WINDOW w AS (PARTITION BY reason)",
    "SELECT * FROM (SELECT * FROM sales WHERE {sales} [ORDER BY amount |]LIMIT 50) WHERE day {day}",
    "SELECT * FROM sales WHERE {sales} [ORDER BY id |]LIMIT [0|10|10 OFFSET 5]",
    "SELECT * FROM (SELECT * FROM refunds [ORDER|SORT|DISTRIBUTE] BY amount) WHERE {refunds}",
    "SELECT x.id FROM (SELECT * FROM sales ORDER BY id LIMIT 100) x JOIN stores t ON x.store_id = t.store_id WHERE"
    " t.store_id {store_id}",
]
SUBQUERIES = [
    "SELECT s.id FROM sales s WHERE s.id {id} AND [NOT |]EXISTS (SELECT 1 FROM refunds r WHERE r.id = s.id AND {r})",
    "SELECT s.id FROM sales s WHERE EXISTS (SELECT 1 FROM refunds r WHERE r.store_id = s.store_id AND r.store_id"
    " {store_id})",
    "SELECT s.id FROM sales s WHERE s.day {day} AND [NOT |]EXISTS (SELECT 1 FROM refunds r WHERE r.day [<|>] s.day"
    " AND {r})",
    "SELECT s.id FROM sales s WHERE {s} OR EXISTS (SELECT 1 FROM refunds r WHERE r.id = s.id AND {r})",
    "SELECT s.id FROM sales s WHERE {s} AND [NOT |]EXISTS (SELECT 1 FROM stores t WHERE {t})",
    "SELECT id FROM sales WHERE store_id IN (SELECT store_id FROM stores WHERE [store_id {store_id}|{stores}])",
    "SELECT id FROM sales WHERE day {day} AND day [NOT |]IN (SELECT day FROM refunds WHERE {refunds})",
    "SELECT id FROM refunds WHERE store_id NOT IN (SELECT store_id FROM stores WHERE store_id {store_id}) AND"
    " {refunds}",
    "SELECT id FROM sales WHERE (store_id, day) IN (SELECT store_id, day FROM refunds WHERE day {day})",
    "SELECT s.id FROM sales s WHERE {s} AND s.id [NOT |]IN (SELECT r.id FROM refunds r WHERE r.day [=|>] s.day AND"
    " {r})",
    "SELECT id FROM sales WHERE store_id IN (SELECT store_id FROM refunds WHERE day IN (SELECT day FROM calendar"
    " WHERE day {day}) GROUP BY store_id HAVING store_id {store_id})",
    "SELECT id FROM sales WHERE day {op} (SELECT max(day) FROM calendar WHERE {calendar}) AND {sales}",
    "SELECT id FROM sales WHERE amount > (SELECT avg(amount) FROM [sales|refunds] WHERE day {day}) AND {sales}",
    "SELECT s.id FROM sales s WHERE s.store_id {store_id} AND s.amount > (SELECT avg(r.amount) FROM refunds r WHERE"
    " r.store_id = s.store_id)",
    "SELECT t.area, (SELECT [count(*)|sum(s.amount)] FROM sales s WHERE s.store_id = t.store_id AND {s}) FROM stores"
    " t WHERE t.store_id {store_id}",
    "SELECT c.week, (SELECT max(r.amount) FROM refunds r WHERE r.day [<|>=] c.day AND {r}) FROM calendar c WHERE"
    " c.day {day}",
    "SELECT (SELECT max(amount) FROM sales WHERE {sales}), (SELECT min(amount) FROM sales WHERE {sales})",
    "SELECT t.area, x.id FROM stores t, LATERAL (SELECT s.id FROM sales s WHERE s.store_id = t.store_id AND {s}) x"
    " WHERE t.store_id {store_id}",
    "SELECT t.area, x.top FROM stores t [LEFT |]JOIN LATERAL (SELECT max(r.amount) AS top FROM refunds r WHERE"
    " r.store_id [=|=|<] t.store_id AND {r}) x WHERE {t}",
]
TIME_TRAVEL = [
    "SELECT * FROM sales VERSION AS OF [0|1|2] WHERE {sales}",
    "SELECT id FROM sales VERSION AS OF [0|1] WHERE id {id} EXCEPT SELECT id FROM sales WHERE {sales}",
]
# Spark 4 added these.
PIPES = [
    "FROM sales |> WHERE {sales} |> SELECT id, day AS sold_on |> WHERE sold_on {day}",
    "FROM refunds |> AGGREGATE sum(amount) AS total GROUP BY store_id |> WHERE store_id {store_id} |> ORDER BY total",
    "FROM sales AS s |> {join} stores t ON s.store_id = t.store_id |> WHERE t.store_id {store_id} |> LIMIT 5",
    "FROM sales |> EXTEND id AS sale |> SET amount = amount + 1 |> DROP code |> WHERE sale {id} AND amount {amount}",
]
# ANSI mode changes which side of these is cast.
COERCIONS = [
    "SELECT * FROM [sales|refunds] WHERE store_id IN ({'store_id}, {:store_id})",
    "SELECT * FROM [sales|refunds] WHERE [store_id|id] IN ({'store_id}, {'id})",
    "SELECT * FROM [sales|refunds] WHERE [id {op} {'id}|store_id {op} {'store_id}|amount {op} {'amount}]",
    "SELECT * FROM [sales|stores] WHERE code [{op} {:store_id}|IN ({:store_id}, {:code})] AND store_id {store_id}",
    "SELECT * FROM [sales|refunds] WHERE day IN ({'day}, [{:day}|{'day}|{:time}])",
    "SELECT * FROM [sales|refunds] WHERE day [{op} {'day}|BETWEEN '2025-1-20' AND {'time}|{op} {:time}|{op} {'month}]",
    "SELECT * FROM sales WHERE sold_at [{op} {'day}|{op} {:day}|IN ({'time}, {:time})]",
    "SELECT * FROM [sales|refunds] WHERE amount IN ({'amount}, {:id}) OR store_id IN ({:store_id}, 2.0)",
    "SELECT * FROM calendar WHERE month {op} [{:day}|{'day}] AND week BETWEEN {'week} AND 11",
    "SELECT s.id FROM [sales|refunds] s JOIN stores t ON s.store_id = t.code WHERE [s.store_id {store_id}|t.code"
    " {code}]",
    "SELECT r.id FROM refunds r JOIN stores t ON r.store_id = t.store_id WHERE t.store_id [= {'store_id}|IN"
    " ({'store_id}, 3)]",
    "SELECT * FROM (SELECT store_id AS k FROM refunds UNION ALL SELECT code FROM stores) WHERE k {op}"
    " [{:store_id}|{:code}]",
]
QUERIES = JOINS + CHAINS + DISJUNCTIONS + DERIVED_TABLES + SET_OPERATIONS + AGGREGATES + WINDOWS_AND_LIMITS
QUERIES += SUBQUERIES + TIME_TRAVEL + COERCIONS

# For dynamic partition pruning. `sales` is partitioned by `day`, and `refunds` by `store_id`.
STAR_JOINS = [
    "SELECT sum(s.amount) FROM sales s JOIN calendar c ON s.day = c.day WHERE c.week {week}",
    "SELECT r.id, t.area FROM refunds r JOIN stores t ON r.store_id = t.store_id WHERE {t} AND {r}",
    "SELECT s.id, c.week FROM sales s JOIN calendar c ON s.day = c.day[| WHERE {s}]",
    "SELECT s.id FROM sales s, calendar c, stores t WHERE s.day = c.day AND s.store_id = t.store_id AND {c} AND {t}",
    "SELECT s.id FROM sales s LEFT SEMI JOIN calendar c ON s.day = c.day AND {c}",
    "SELECT r.id FROM refunds r LEFT ANTI JOIN stores t ON r.store_id = t.store_id AND {t}",
    "SELECT id FROM refunds WHERE store_id IN (SELECT store_id FROM stores WHERE region {region})",
    "SELECT s.id FROM sales s WHERE EXISTS (SELECT 1 FROM calendar c WHERE c.day = s.day AND {c})",
    "SELECT s.id, c.week FROM sales s LEFT JOIN calendar c ON s.day = c.day [AND|WHERE] c.week {week}",
    "SELECT s.id, c.week FROM calendar c LEFT JOIN sales s ON s.day = c.day WHERE {c}",
    "SELECT r.id, t.area FROM refunds r [RIGHT|FULL] JOIN stores t ON r.store_id = t.store_id WHERE {t}",
    "SELECT /*+ BROADCAST(c) */ s.id FROM sales s [JOIN|RIGHT JOIN] calendar c ON s.day = c.day WHERE {c}",
    "SELECT /*+ [BROADCAST(r)|MERGE(t)] */ r.id FROM refunds r JOIN stores t ON r.store_id = t.store_id WHERE t.area"
    " {amount}",
    "SELECT sum(x.amount) FROM (SELECT day, amount FROM sales UNION ALL SELECT day, amount FROM refunds) x JOIN"
    " calendar c ON x.day = c.day WHERE {c}",
    "SELECT s.id FROM sales s JOIN calendar c ON s.day = c.day WHERE {c} UNION ALL SELECT r.id FROM refunds r JOIN"
    " stores t ON r.store_id = t.store_id WHERE {t}",
    "SELECT x.total FROM (SELECT day, sum(amount) AS total FROM sales GROUP BY day) x JOIN calendar c ON x.day ="
    " c.day WHERE c.week {week}",
    "SELECT r.id FROM refunds r JOIN stores t ON r.store_id = [t.parent_id|t.store_id + 1] WHERE t.region {region}",
    "SELECT s.id FROM sales s JOIN stores t ON s.day = t.opened WHERE t.region {region}",
    "SELECT s.id, r.reason FROM sales s JOIN calendar c ON s.day = c.day JOIN refunds r ON r.id = s.id JOIN stores t"
    " ON r.store_id = t.store_id WHERE {c} AND {t}",
    "SELECT id FROM sales WHERE day {op} (SELECT min(day) FROM calendar WHERE {calendar})",
]
