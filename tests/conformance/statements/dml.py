"""Templates of DML on the tables of `shop`. No two rows of a MERGE's source match the same row."""

DELETES = [
    "DELETE FROM sales WHERE day {day}",
    "DELETE FROM refunds WHERE store_id [{store_id}|IS NULL]",
    "DELETE FROM sales WHERE {sales} [AND|OR] {sales}",
    "DELETE FROM refunds WHERE {refunds}",
    "DELETE FROM sales WHERE id % [97|500] = 3 AND {sales}",
    "DELETE FROM sales WHERE id {op} {:id}",
    "DELETE FROM [stores|calendar WHERE week {week}]",
]
UPDATES = [
    "UPDATE sales SET amount = amount + 1 WHERE day {day}",
    "UPDATE sales SET channel = 'shop' WHERE {sales}",
    "UPDATE refunds r SET store_id = 0 WHERE {r} AND {r}",
    "UPDATE refunds SET amount = 0 WHERE id IN ({:id}, {:id}, 7) OR day = {:day}",
    "UPDATE stores SET area = area * 2[| WHERE {stores}]",
]
MERGES = [
    "MERGE INTO sales s USING refunds r ON s.id = r.id WHEN MATCHED THEN UPDATE SET amount = r.amount",
    "MERGE INTO sales s USING refunds r ON s.id = r.id AND {s} WHEN MATCHED THEN [DELETE|UPDATE SET amount = 0]",
    "MERGE INTO sales s USING (SELECT * FROM refunds WHERE {refunds}) r ON s.id = r.id WHEN MATCHED THEN UPDATE SET"
    " amount = r.amount WHEN NOT MATCHED THEN INSERT (id, day) VALUES (r.id, r.day)",
    "MERGE INTO sales s USING refunds r ON s.id = r.id AND s.day {day} WHEN MATCHED THEN UPDATE SET quantity = 0"
    " WHEN NOT MATCHED THEN INSERT (id) VALUES (r.id)",
    "MERGE INTO sales s USING refunds r ON s.id = r.id WHEN MATCHED AND [{s}|{r}] THEN DELETE",
    "MERGE INTO refunds r USING stores t ON r.store_id = t.store_id WHEN MATCHED AND {t} THEN DELETE WHEN MATCHED"
    " AND {r} THEN UPDATE SET amount = t.area",
    "MERGE INTO refunds r USING (SELECT * FROM stores WHERE {stores}) t ON r.store_id = t.store_id WHEN MATCHED AND"
    " {r} THEN DELETE WHEN NOT MATCHED THEN INSERT (store_id) VALUES (t.store_id)",
    "MERGE INTO refunds r USING (SELECT * FROM sales WHERE {sales}) s ON r.id = s.id[| AND {r}] WHEN NOT MATCHED"
    " THEN INSERT (id, store_id) VALUES (s.id, s.store_id)",
    "MERGE INTO sales s USING (SELECT * FROM calendar WHERE {calendar}) c ON s.day = c.day WHEN NOT MATCHED BY"
    " SOURCE[| AND {s}] THEN DELETE",
    "MERGE INTO refunds r USING (SELECT id FROM sales WHERE {sales}) s ON r.id = s.id AND {r} WHEN MATCHED THEN"
    " UPDATE SET amount = 0 WHEN NOT MATCHED BY SOURCE AND {r} THEN UPDATE SET reason = 'late'",
    "MERGE INTO sales s USING (SELECT * FROM VALUES ({:id}, 1), (1201, 2), (9000, 3) AS v(id, n)) v ON s.id = v.id"
    " WHEN MATCHED THEN UPDATE SET quantity = v.n WHEN NOT MATCHED THEN INSERT (id) VALUES (v.id)",
    "MERGE INTO refunds r USING (VALUES ({:store_id}), (40) AS v(k)) v ON r.store_id = v.k[| AND {r}] WHEN MATCHED"
    " THEN DELETE",
    "MERGE INTO sales s USING (SELECT * FROM sales WHERE {sales}) b ON s.id = b.id AND s.day = b.day WHEN MATCHED"
    " THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
]
STATEMENTS = DELETES + UPDATES + MERGES
