//! Hints that change how the table is written.

use std::collections::BTreeMap;

use super::filters::storage_limit;
use super::{Gain, Hint, Reads, Study, unless_unreadable};
use crate::layout::{Experiment, FileLimit, Inside, Key, Layout, Writing};
use crate::model::{Bounds, ColumnId, Problem, Schema};
use crate::predicate::quoted;
use crate::prune::Evidence;
use crate::scan::{Stage, Unit};
use crate::spark::{Limit, Part, Role, SparkPlan};

/// Evidence in which some columns have other bounds.
struct With<'a, E>(&'a BTreeMap<ColumnId, Bounds<'static>>, E);

impl<E: Evidence> Evidence for With<'_, E> {
    fn bounds(&self, column: ColumnId) -> Bounds<'_> {
        self.0.get(&column).map_or_else(|| self.1.bounds(column), Bounds::borrowed)
    }
}

/// Lists the columns that have statistics now as well, since the property replaces the default.
fn alter_table(schema: &Schema) -> String {
    let names = schema
        .columns
        .iter()
        .filter(|column| column.indexed && column.ty.has_logged_bounds())
        .map(|column| column.name());
    let list = quoted(&names.collect::<Vec<_>>().join(","));
    format!("ALTER TABLE {} SET TBLPROPERTIES ('delta.dataSkippingStatsColumns' = {list})", schema.table_sql())
}

impl Study<'_> {
    /// The gain is measured with the bounds that the files' own footers give.
    pub(super) fn missing_statistics(&self) -> Option<(Hint, Gain)> {
        let (table, scan) = (&*self.table, self.scan);
        table.delta()?;
        let mut schema = Schema::clone(&table.schema);
        let unindexed =
            self.spark.parts.iter().filter(|part| part.role == Role::Pushed).flat_map(|part| part.expr.columns());
        let mut columns: Vec<ColumnId> =
            unindexed.filter(|column| !schema[*column].indexed && schema[*column].ty.has_logged_bounds()).collect();
        columns.iter().for_each(|column| schema.columns[*column].indexed = true);
        let statement = (!columns.is_empty()).then(|| alter_table(&schema));
        let lacking = |file| scan.plan.pass(Stage::FileStatistics).lacking(&scan.plan.evidence(&table.files, file));
        columns.extend(scan.opened().find_map(lacking));
        let hint = Hint::NoStatistics { column: schema[*columns.first()?].name(), statement };
        if scan.groups.is_empty() {
            return Some((hint, if table.files_at_hand() == 0 { Gain::NeedsDataFiles } else { Gain::Deferred }));
        }
        let plan = SparkPlan::new(self.predicate, &schema).plan;
        let is_skipped = |file: &usize| {
            let Ok(footer) = table.footer(*file) else { return false };
            let bounds = columns.iter().map(|column| (*column, footer.file_bounds(&schema[*column]))).collect();
            plan.skips(Stage::FileStatistics, &With(&bounds, plan.evidence(&table.files, *file)))
        };
        let skipped = scan.opened().filter(is_skipped).map(|file| Unit { file, group: None });
        Some((hint, Gain::Exact(Reads::of(&scan.also_skipping(skipped), table))))
    }

    /// The gain is measured with the bounds that each row group's rows give.
    pub(super) async fn int96(&mut self) -> Result<Option<(Hint, Gain)>, Problem> {
        let (scan, zone) = (self.scan, &self.predicate.session.zone);
        let mut pushed = self
            .spark
            .parts
            .iter()
            .filter(|part| part.role == Role::Pushed && !part.expr.is_not_null())
            .flat_map(|part| part.expr.columns());
        let Some(column) = pushed.find(|column| storage_limit(*column, scan, self.table) == Some(Limit::Int96)) else {
            return Ok(None);
        };
        let hint = Hint::Int96 { column: self.table.schema[column].name() };
        if let Some(gain) = self.without_rows() {
            return Ok(Some((hint, gain)));
        }
        let mut found = BTreeMap::new();
        let cover = |rows: &crate::import::Rows| {
            let bounds = found.entry((rows.file, rows.group)).or_insert(Bounds::constant(None));
            rows.live.iter().for_each(|row| bounds.cover(&Bounds::constant(rows.value(column, *row))));
            Ok(())
        };
        let Some(()) = unless_unreadable(self.table.read_rows(&[column], zone, self.job, cover).await)? else {
            return Ok(None);
        };
        let mut skipped = Vec::new();
        for (&file, zones) in
            scan.groups.keys().filter_map(|file| Some((file, self.table.row_groups(*file, &scan.plan.columns).ok()?)))
        {
            for group in 0..zones.len() {
                let bounds = BTreeMap::from_iter(found.remove(&(file, group)).map(|bounds| (column, bounds)));
                let is_skipped = scan.plan.skips(Stage::RowGroups, &With(&bounds, scan.plan.evidence(&zones, group)));
                skipped.extend(is_skipped.then_some(Unit { file, group: Some(group) }));
            }
        }
        Ok(Some((hint, Gain::Exact(Reads::of(&scan.also_skipping(skipped.into_iter()), self.table)))))
    }

    /// For a filter that Spark can use, and that leaves most of what reaches it.
    pub(super) async fn overlap(&mut self) -> Result<Option<(Hint, Gain)>, Problem> {
        let (scan, schema) = (self.scan, self.table.schema.clone());
        let units = scan.files.len().max(scan.groups.values().map(Vec::len).sum());
        let is_usable = |part: &Part| {
            part.role == Role::Pushed
                && !part.expr.is_not_null()
                && part.in_parquet.is_none_or(|limit| limit == Limit::InAsRange)
        };
        // The two ends of a range skip different files, so a column's filters count together.
        let skips_little = |columns: Vec<ColumnId>| {
            let is_on_it =
                |number: usize| self.spark.parts.get(number).is_some_and(|part| part.expr.columns() == columns);
            let skips = |wanted| {
                let credits = scan
                    .credits
                    .at(wanted)
                    .iter()
                    .enumerate()
                    .filter(|(number, count)| **count > 0 && is_on_it(*number));
                credits.map(|(_, count)| *count as usize).sum::<usize>()
            };
            let groups = scan.groups.values().map(Vec::len).sum::<usize>();
            skips(Stage::FileStatistics) * 2 < scan.files.len() && skips(Stage::RowGroups) * 2 <= groups
        };
        let candidates = self.spark.parts.iter().filter(|part| is_usable(part) && skips_little(part.expr.columns()));
        let column = candidates
            .filter_map(|part| <[_; 1]>::try_from(part.expr.columns()).ok())
            .find(|[column]| schema[*column].ty.has_logged_bounds());
        let Some([column]) = column.filter(|_| units > 1) else { return Ok(None) };
        let layout = Layout {
            keys: Key::all_of(&schema),
            inside: if schema.partition_columns.is_empty() {
                Inside::Clustered(vec![column])
            } else {
                Inside::ZOrder(vec![column])
            },
        };
        // One file's row groups count as its files.
        let count = if scan.files.len() > 1 { scan.files.len() } else { units } as u64;
        let file_bytes = self.table.files.total_bytes() / count;
        let hint = Hint::Overlap { column: schema[column].name(), layout: layout.sql(&schema), file_bytes };
        if let Some(gain) = self.without_rows() {
            return Ok(Some((hint, gain)));
        }
        let writing = Writing::new(FileLimit::Bytes(file_bytes), self.predicate.session.zone.clone());
        let mut experiment =
            Experiment { lab: self.lab, table: self.table, writing, columns: scan.plan.columns.clone(), job: self.job };
        let Some(trial) = unless_unreadable(experiment.trial(&layout).await)? else { return Ok(None) };
        let reads = trial.reads(
            &SparkPlan::new(self.predicate, &trial.simulation.schema).plan,
            experiment.column_share(self.predicate).await?,
        );
        Ok(Some((hint, Gain::Estimated(Reads { files_opened: reads.files, bytes: reads.bytes }))))
    }
}
