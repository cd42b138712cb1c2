//! Hints that change the query.

use super::ranges::as_ranges;
use super::{Gain, Hint, HintFinder, unless_unreadable};
use crate::model::{ColumnId, Error, Span, Type, Value, cast, shortened, time};
use crate::platform::PushdownLimit;
use crate::pruning::{Condition, ConditionTest, Cut, Filter};
use crate::skipping::{Matches, ScanUnit};
use crate::sql::{Expr, ExprKind, TableScan};

const LONGEST_SQL: usize = 120;
/// Each branch that is tried costs one scan.
const MOST_BRANCHES_TRIED: usize = 4;
type FoundHint = Result<Option<(Hint, Gain)>, Error>;

impl HintFinder<'_> {
    pub(super) async fn hidden_columns(&mut self) -> FoundHint {
        let (predicate, rewrites) = (self.predicate, as_ranges(self.predicate, &self.table.schema));
        let parts = Vec::from_iter(rewrites.iter().map(|rewrite| (rewrite.span, rewrite.sql.clone())));
        let Some((typed, first)) = predicate.replacing_all(&parts, &self.table.schema).zip(rewrites.first()) else {
            return Ok(None);
        };
        let [sql, range] = [first.span.of(&predicate.text), &first.sql].map(|sql| shortened(sql, LONGEST_SQL));
        Ok(self.measure(&typed).await?.map(|gain| (Hint::Hidden { sql, range, typed }, gain)))
    }

    pub(super) async fn spoiling_branch(&mut self) -> FoundHint {
        let (predicate, is_limited) =
            (self.predicate, self.spark.parts.iter().any(|part| part.in_parquet == Some(PushdownLimit::Or)));
        let is_mixed = |expr: &&Expr| {
            let is_written_out = expr.operands.windows(2).all(|pair| pair[0].span.end < pair[1].span.start);
            expr.kind == ExprKind::Or
                && is_written_out
                && expr.operands.len() <= MOST_BRANCHES_TRIED
                && (is_limited || expr.columns().len() > 1)
        };
        let Some(or) = predicate.conjuncts().iter().find(is_mixed) else { return Ok(None) };
        let mut tried = Vec::new();
        for (index, branch) in or.operands.iter().enumerate() {
            let with_its_or = match index {
                0 => Span { end: or.operands[1].span.start, ..branch.span },
                _ => Span { start: or.operands[index - 1].span.end, ..branch.span },
            };
            let Some(typed) = predicate.replacing(with_its_or, "", &self.table.schema) else { continue };
            let branch = shortened(branch.span.of(&predicate.text), LONGEST_SQL);
            tried.extend(self.measure(&typed).await?.map(|gain| (Hint::Or { branch, typed }, gain)));
        }
        // Dropping any branch reads less. A branch is blamed only if the query reads at most half as much without it.
        let now = self.scan.totals(self.table).bytes.read.value;
        let bytes = |(_, gain): &(Hint, Gain)| gain.reads().map_or(u64::MAX, |reads| reads.bytes.value);
        let best = tried.into_iter().filter(|hint| bytes(hint) <= now / 2).min_by_key(bytes);
        let skips_little = self.spark.parts.len() > 1 || now > self.table.files.total_bytes() / 2;
        Ok(best.filter(|_| skips_little))
    }

    /// The first condition on a timestamp column, and the first and last day that the predicate allows for that column.
    fn days_asked(&self) -> Option<(&Expr, [Option<i64>; 2])> {
        let (schema, zone) = (&self.table.schema, &self.predicate.session.zone);
        let is_timestamp = |column: ColumnId| matches!(schema[column].ty, Type::Timestamp | Type::TimestampNtz);
        let conjuncts = self.predicate.conjuncts();
        let (anchor, column) = conjuncts.iter().find_map(|part| match part.columns()[..] {
            [column] if is_timestamp(column) && !schema.is_partition(column) => Some((part, column)),
            _ => None,
        })?;
        let alone = conjuncts.iter().filter(|part| part.columns() == [column]).cloned().collect();
        let (filter, _) = Filter::written(&Expr { kind: ExprKind::And, operands: alone, ..*anchor }, "", schema);
        let Filter::Leaf(Condition { test: ConditionTest::Values { through: None, wanted, null: false, .. }, .. }) =
            filter
        else {
            return None;
        };
        let day = |cut: &Option<Cut>, inward: i128| {
            let Cut { value, after } = cut.as_ref()?;
            let inside = Value::Number(value.as_number()? + if *after == (inward > 0) { inward } else { 0 });
            Some(cast::to_local(&inside, schema[column].ty, zone)?.div_euclid(time::DAY))
        };
        let intervals = wanted.intervals();
        Some((anchor, [day(&intervals.first()?.0, 1), day(&intervals.last()?.1, -1)]))
    }

    /// Suggests adding a partition filter, but only if statistics or rows prove that the other partitions hold no
    /// match.
    pub(super) async fn missed_partition(&mut self) -> FoundHint {
        let (predicate, schema, scan) = (self.predicate, self.table.schema.clone(), self.scan);
        let Some((anchor, days)) = self.days_asked().map(|(anchor, days)| (anchor.clone(), days)) else {
            return Ok(None);
        };
        // The proof holds for this scan alone, and a CTE's condition may be in others too.
        let has_anchor = |other: &&TableScan| other.predicate.conjuncts().iter().any(|part| part.span == anchor.span);
        if !predicate.is_from_plan && self.statement.scans.iter().filter(has_anchor).count() > 1 {
            return Ok(None);
        }
        self.table
            .load_columns(
                &[&schema.partition_columns[..], &scan.plan.columns].concat(),
                &predicate.session.zone,
                self.job,
            )
            .await?;
        let day_of = |file: usize, column: ColumnId| match self.table.files.bounds(file, column).only_value()?? {
            Value::Number(day) => i64::try_from(day).ok().filter(|_| schema[column].ty == Type::Date),
            text => {
                time::parse_date(text.as_text()?).filter(|day| time::format_date(*day).as_deref() == text.as_text())
            }
        };
        let is_daily = |column: &&ColumnId| {
            !predicate.expr.columns().contains(column) && scan.opened().any(|file| day_of(file, **column).is_some())
        };
        let Some(&partition) = schema.partition_columns.iter().find(is_daily) else { return Ok(None) };
        let proof = scan.proof.as_deref().unwrap_or(scan);
        let mut doubtful: Vec<_> = (0..scan.files.len())
            .filter(|file| proof.files[*file].is_none())
            .map(|file| (file, day_of(file, partition)))
            .collect();
        // The writer's time zone may have put a row in the day before or after.
        let margin_for = |doubtful: &[(usize, Option<i64>)]| {
            let is_within = |day: i64, margin: i64| {
                days[0].is_none_or(|first| day >= first - margin) && days[1].is_none_or(|last| day <= last + margin)
            };
            (0..=1).find(|margin| doubtful.iter().all(|(_, day)| day.is_some_and(|day| is_within(day, *margin))))
        };
        if margin_for(&doubtful).is_none() && self.without_rows().is_none() {
            let Some(matches) = unless_unreadable(Matches::count(self.table, predicate, scan, self.job).await)? else {
                return Ok(None);
            };
            doubtful.retain(|&(file, _)| matches.of(ScanUnit { file, group: None }) != Default::default());
        }
        let Some(margin) = margin_for(&doubtful) else { return Ok(None) };
        let (name, date) = (predicate.name_beside(Some(&anchor), partition, &schema), |day: Option<i64>, by: i64| {
            time::format_date(day? + by)
        });
        let condition = match (date(days[0], -margin), date(days[1], margin)) {
            (Some(first), Some(last)) if first == last => format!("{name} = '{first}'"),
            (Some(first), Some(last)) => format!("{name} BETWEEN '{first}' AND '{last}'"),
            (Some(first), None) => format!("{name} >= '{first}'"),
            (None, Some(last)) => format!("{name} <= '{last}'"),
            (None, None) => return Ok(None),
        };
        let written = anchor.span.of(&predicate.text);
        let both = if anchor.kind == ExprKind::Or {
            format!("{condition} AND ({written})")
        } else {
            format!("{condition} AND {written}")
        };
        let Some(typed) = predicate.replacing(anchor.span, &both, &schema) else { return Ok(None) };
        let column = schema[anchor.columns()[0]].name();
        Ok(self.measure(&typed).await?.map(|gain| (Hint::MissedPartition { column, condition, typed }, gain)))
    }
}
