//! A faulty statement gets a message that names the place and the cause.

use serde_json::json;
use skipmap::model::{Error, ParseErrorKind};

use super::shop::shop;

#[test]
fn a_mistake_points_at_its_text() {
    use ParseErrorKind::*;
    let no_column = |name: &str, like: &str| NoColumn { name: name.into(), suggestion: Some(like.into()) };
    let cases = [
        ("SELECT * FROM sales s WHERE s.stor = 1", "s.stor", no_column("stor", "store")),
        ("SELECT sum(stor) FROM sales", "stor", no_column("stor", "store")),
        ("SELECT 1 FROM sales s JOIN updates u ON s.id = u.idd", "u.idd", no_column("idd", "id")),
        ("SELECT 1 FROM (SELECT id FROM sales) WHERE idd = 1 AND store = 1", "idd", no_column("idd", "id")),
        ("UPDATE sales SET stor = 1", "stor", no_column("stor", "store")),
        (
            "SELECT * FROM sales WHERE region = north",
            "north",
            UnquotedText { name: "north".into(), offers: vec!["'north'".into()] },
        ),
        ("SELECT id FROM sales, updates", "id", AmbiguousColumn("id".into())),
        ("SELECT * FROM sales WHERE max(id) > 1", "max(id)", MisplacedAggregate),
        ("sum(id) > 1", "sum(id)", MisplacedAggregate),
        ("id IN (SELECT * FROM updates)", "id IN (SELECT * FROM updates)", ColumnCount { wanted: 1, given: 2 }),
        ("SELECT id, FROM sales", "FROM", Unexpected("FROM".into())),
        ("SELECT * FROM (SELECT * FROM sales WHERE id = ) s", "=", EndsEarly),
        ("SELECT * FROM sales s WHERE id = 1 store = 2", "store", Unexpected("store".into())),
        ("SELECT * FROM sales LEFT updates", "updates", Unexpected("updates".into())),
        ("SELECT * FROM", "FROM", EndsEarly),
        ("SELECT * FROM sales VERSION AS OF 7", "sales", NoSuchVersion),
        ("SELECT * FROM sales TIMESTAMP AS OF '2025-01-01'", "sales", NoSuchVersion),
        ("SELECT * FROM sales VERSION AS OF :v", "sales", BadTimeTravel),
        ("select * from sales {% if x %} where id = 1 {% endif %}", "{%", Jinja),
        ("spark.sql(\"SELECT * FROM sales WHERE stor = 1\")", "stor", no_column("stor", "store")),
        ("spark.sql('SELECT * FROM sales').filter('id = 1')", ".filter(", PySpark),
    ];
    let bench = shop();
    for (sql, underlined, kind) in cases {
        let Err(Error::Parse(error)) = bench.scan(json!({"where": sql})) else { panic!("{sql}") };
        assert_eq!((error.span.of(sql), error.kind), (underlined, kind), "{sql}");
    }
}

#[test]
fn a_statement_too_large_to_plan_is_refused_or_is_an_upper_bound() {
    let numbered = |count, part: &dyn Fn(usize) -> String| String::from_iter((1..count).map(part));
    let too_large = [
        format!("{}SELECT * FROM sales{}", "SELECT * FROM (".repeat(500), ")".repeat(500)),
        format!("{}SELECT 1{}", "SELECT * FROM sales WHERE id IN (".repeat(500), ")".repeat(500)),
        "SELECT id FROM sales UNION ALL ".repeat(20_000) + "SELECT 1",
        "SELECT 1 FROM sales".to_owned() + &numbered(5000, &|n| format!(" JOIN sales s{n}")),
        "FROM sales".to_owned() + &" |> WHERE id > 1".repeat(5000),
        format!(
            "WITH c0 AS (SELECT 1){} SELECT 1 FROM c39",
            numbered(40, &|n| format!(", c{n} AS (SELECT 1 FROM c{0} a, c{0} b)", n - 1))
        ),
    ];
    let bench = shop();
    for sql in too_large {
        let Err(Error::Parse(error)) = bench.scan(json!({"where": sql})) else { panic!("{}", &sql[..80]) };
        assert!(matches!(error.kind, ParseErrorKind::TooDeep | ParseErrorKind::TooComplex), "{error:?}");
    }
    let doubled = format!(
        "SELECT * FROM (SELECT id AS a0{} FROM sales) WHERE a59 = 1",
        numbered(60, &|n| format!(", a{0} + a{0} AS a{n}", n - 1))
    );
    assert_eq!(bench.planned(&doubled, json!({})).caveats, [skipmap::sql::Caveat::TooLarge]);
}

#[test]
fn scrambled_statements_get_an_answer_or_a_mistake() {
    let statements = [
        "WITH c AS ( SELECT id , max ( day ) OVER ( PARTITION BY store ) m FROM sales ) SELECT * FROM c LEFT JOIN updates u USING ( id ) WHERE m > :d",
        "SELECT store , count ( * ) FROM sales s WHERE EXISTS ( SELECT 1 FROM updates WHERE id = s . id ) GROUP BY 1 HAVING store > ( SELECT 1 ) ORDER BY 2 LIMIT 1",
        "MERGE INTO sales t USING ( VALUES ( 1 ) ) s ( id ) ON t . id = s . id WHEN MATCHED THEN UPDATE SET store = 1 WHEN NOT MATCHED THEN INSERT *",
        "CREATE VIEW v ( a ) AS SELECT TOP 1 [id] FROM sales VERSION AS OF 0 ; INSERT INTO x TABLE v UNION SELECT ${a} |> WHERE a = 'é' ; DELETE FROM sales",
        "spark.sql( f\"\"\" SELECT * FROM sales JOIN stores ON region = area , LATERAL ( SELECT {x} ) WHERE name = 'a' \"\"\" )",
    ];
    let (bench, random) = (shop(), &mut fastrand::Rng::with_seed(1));
    let all = Vec::from_iter(statements.iter().flat_map(|sql| sql.split(' ')));
    for _ in 0..4000 {
        let mut words = Vec::from_iter(random.choice(statements).unwrap().split(' '));
        for _ in 0..random.u8(1..3) {
            let at = random.usize(..words.len());
            match random.u8(..4) {
                0 => words.truncate(at + 1),
                1 => words[at] = "",
                2 => words[at] = random.choice(&all).unwrap(),
                _ => words.insert(at, random.choice(&all).unwrap()),
            }
        }
        let sql = words.join(" ");
        assert!(matches!(bench.scan(json!({"where": sql, "depth": "files"})), Ok(_) | Err(Error::Parse(_))), "{sql}");
    }
}
