//! Builds the Lakehouse view's report, its CSV, and what a saved analysis keeps of it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::catalog::ReviewedTable;
use crate::chart::treemap;
use crate::formats::name_by_folder;
use crate::lakehouse::{ColumnSet, FindingKind, LakehouseColumn, MaintenancePlan, TableReading, TableStanding};
use crate::model::{Cause, Certainty, Csv, Error, Figure, cell_name};
use crate::protocol::{
    CertaintyName, LakehouseChanges, Overview, OverviewChoices, OverviewRow, PAGE_LENGTH, StorageTile, TableId,
};
use crate::workload::SavedTables;

const MOST_TILES: usize = 60;
const MAP_ASPECT: f32 = 4.0;
/// The share of the avoidable reading that the headline accounts for.
const MOST_OF_IT: f64 = 0.8;

type Ranked<'a> = (&'a str, Result<TableStanding<'a>, &'a Error>);

/// The tables, ranked by what can be gained. A broken one follows those with findings.
pub struct RankedTables<'a> {
    tables: Vec<Ranked<'a>>,
    has_workload: bool,
    earlier: Option<&'a SavedTables>,
}

fn sum(figures: impl Iterator<Item = Figure>) -> Figure {
    figures.fold(Figure::default(), |sum, figure| sum + figure)
}

fn page_of<T>(all: Vec<T>, start: Option<usize>) -> Vec<T> {
    all.into_iter().skip(start.unwrap_or(0)).take(start.map_or(usize::MAX, |_| PAGE_LENGTH)).collect()
}

impl<'a> RankedTables<'a> {
    /// `readings` is empty without a workload that reads one of the tables.
    pub fn of(
        reviews: &'a [ReviewedTable],
        readings: &HashMap<TableId, TableReading>,
        earlier: Option<&'a SavedTables>,
    ) -> RankedTables<'a> {
        let saved =
            HashMap::<&str, _>::from_iter(earlier.iter().flat_map(|it| &it.tables).map(|it| (&it.name[..], it)));
        let has_workload = !readings.is_empty();
        let ranked = |table: &'a ReviewedTable| {
            let reading = has_workload.then(|| readings.get(&table.id).copied().unwrap_or_default());
            let earlier = saved.get(&table.name[..]).copied();
            (&table.name[..], table.review.as_ref().map(|review| TableStanding { review, reading, earlier }))
        };
        let mut tables = Vec::from_iter(reviews.iter().map(ranked));
        tables.sort_by_cached_key(|(_, it)| {
            Reverse(it.map_or(([0; 4], u64::MAX, 0), |it| {
                (it.gain(), it.reading.unwrap_or_default().avoidable.value, it.review.size.bytes)
            }))
        });
        RankedTables { tables, has_workload, earlier }
    }

    fn opened(&self) -> impl Iterator<Item = (&'a str, TableStanding<'a>)> {
        self.tables.iter().filter_map(|(name, standing)| Some((*name, standing.ok()?)))
    }

    fn columns_of(&self, set: ColumnSet) -> impl Iterator<Item = LakehouseColumn> {
        set.columns().iter().copied().filter(|it| self.has_workload || *it != LakehouseColumn::AvoidableBytes)
    }

    pub fn saved(&self, time: i64) -> Option<SavedTables> {
        let tables = Vec::from_iter(self.opened().map(|(name, standing)| standing.saved(name)));
        (!tables.is_empty()).then_some(SavedTables { time, tables })
    }

    /// `table_count` is more than the tables ranked while the others are being opened.
    pub fn overview(&self, choices: &OverviewChoices, table_count: usize) -> Overview {
        let (all, search) = (|| self.opened().map(|(_, standing)| standing), choices.search.trim().to_lowercase());
        let mut matching = Vec::from_iter(self.tables.iter().filter(|(name, _)| {
            [name.to_string(), name_by_folder(name).sql()].iter().any(|it| it.to_lowercase().contains(&search))
        }));
        if let Some((column, is_ascending)) = choices.sort.or(choices.columns.first_sort()) {
            let figure = |(_, standing): &Ranked| standing.ok()?.figure(column, choices.capacity);
            // At first, the largest changes lead, whether up or down.
            let is_by_size = choices.sort.is_none() && choices.columns == ColumnSet::Changes;
            let value = |table| figure(table).map(|it| if is_by_size { it.value.abs() } else { it.value });
            let key = |table| value(table).map_or(f64::INFINITY, |it| if is_ascending { it } else { -it });
            matching.sort_by(|a, b| key(a).total_cmp(&key(b)));
        }
        let columns = Vec::from_iter(self.columns_of(choices.columns));
        let row = |(name, standing): &Ranked| OverviewRow {
            name: (*name).into(),
            figures: standing
                .map(|it| columns.iter().map(|column| it.figure(*column, choices.capacity)).collect())
                .map_err(Error::clone),
            findings: standing.map(|it| it.findings()).unwrap_or_default(),
            fixed: standing.map(|it| it.fixed()).unwrap_or_default(),
        };
        let headrooms =
            Vec::from_iter(all().filter_map(|it| it.figure(LakehouseColumn::DirectLakeHeadroom, choices.capacity)));
        let of_headrooms = headrooms.iter().fold(Certainty::Exact, |weakest, it| weakest.and(it.certainty));
        let with_dead_files = all().filter(|it| it.review.findings.contains(&FindingKind::DeadFiles));
        let unread = self.opened().filter(|(_, standing)| standing.reading.is_some_and(|it| it.runs == 0));
        let reviews = Vec::from_iter(self.opened().map(|(name, standing)| (name, standing.review)));
        let (mut plan, [start, step_start]) =
            (MaintenancePlan::of(&reviews, &choices.ticks), [0, 1].map(|it| choices.starts.map(|starts| starts[it])));
        let step_count = plan.steps.len() as u64;
        plan.steps = page_of(plan.steps, step_start);
        Overview {
            reviewed: self.tables.len() as u64,
            table_count: table_count as u64,
            broken: (self.tables.len() - reviews.len()) as u64,
            flagged: all().filter(|it| !it.findings().is_empty()).count() as u64,
            too_small: all().filter(|it| !it.review.matters && it.findings().is_empty()).count() as u64,
            first: self.opened().find_map(|(name, it)| Some((name.into(), *it.findings().first()?))),
            stored_bytes: sum(all().map(|it| it.stored_bytes())),
            risky: (
                self.opened().filter(|(_, it)| it.review.risky_bytes.value > 0).map(|(name, _)| name.into()).collect(),
                sum(all().map(|it| it.review.risky_bytes)),
            ),
            freeable: sum(with_dead_files.filter_map(|it| Some(it.review.dead?.freeable))),
            files_saved: sum(all().map(|it| it.files_saved())),
            avoidable: self.most_avoidable(),
            unread: unread.map(|(name, _)| name.into()).collect(),
            past_guardrails: of_headrooms.reversed().of(headrooms.iter().filter(|it| it.value < 0.0).count() as u64),
            changes: self.earlier.map(|earlier| self.changes(earlier)),
            matching: matching.len() as u64,
            rows: page_of(matching, start).into_iter().map(row).collect(),
            columns,
            tiles: self.tiles(),
            plan,
            step_count,
        }
    }

    fn most_avoidable(&self) -> Option<(u64, Figure<f64>, Figure)> {
        let whole = sum(self.opened().filter_map(|(_, it)| Some(it.reading?.avoidable)));
        let (mut count, mut part) = (0, 0_u64);
        for avoidable in self.opened().filter_map(|(_, it)| it.avoidable()) {
            if (part as f64) < MOST_OF_IT * whole.value as f64 {
                (count, part) = (count + 1, part.saturating_add(avoidable.value));
            }
        }
        let certainty = Certainty::Estimate(Cause::Rewrite).when(!whole.is_exact() && part < whole.value);
        (count > 0).then(|| (count, certainty.of(part as f64 / whole.value as f64), whole))
    }

    fn changes(&self, earlier: &SavedTables) -> LakehouseChanges {
        let names = HashSet::<&str>::from_iter(self.tables.iter().map(|(name, _)| *name));
        let broken =
            HashSet::<&str>::from_iter(self.tables.iter().filter(|(_, it)| it.is_err()).map(|(name, _)| *name));
        let then = sum(earlier.tables.iter().filter(|it| !broken.contains(&it.name[..])).map(|it| it.bytes.into()));
        LakehouseChanges {
            since: earlier.time,
            bytes: [then.value, sum(self.opened().map(|(_, it)| it.review.size.bytes.into())).value],
            findings_fixed: self.opened().map(|(_, it)| it.fixed().len() as u64).sum(),
            added: self.opened().filter(|(_, it)| it.earlier.is_none()).map(|(name, _)| name.into()).collect(),
            removed: earlier.tables.iter().map(|it| it.name.clone()).filter(|it| !names.contains(&it[..])).collect(),
        }
    }

    fn tiles(&self) -> Vec<StorageTile> {
        let mut sizes =
            Vec::from_iter(self.opened().map(|(name, it)| (Some(name), it.stored_bytes(), it.reclaimable_bytes())));
        sizes.retain(|(_, bytes, _)| bytes.value > 0);
        sizes.sort_by_cached_key(|(_, bytes, _)| Reverse(bytes.value));
        let rest = sizes.split_off(sizes.len().min(MOST_TILES));
        sizes.extend(rest.into_iter().reduce(|a, b| (None, a.1 + b.1, a.2.saturating_add(b.2))));
        let areas = treemap(&Vec::from_iter(sizes.iter().map(|(_, bytes, _)| bytes.value)), MAP_ASPECT);
        let tile = |((table, bytes, wasted), area): ((Option<&str>, Figure, u64), _)| StorageTile {
            table: table.map(String::from),
            area,
            bytes,
            wasted: (wasted as f32 / bytes.value as f32).min(1.0),
        };
        sizes.into_iter().zip(areas).map(tile).collect()
    }

    /// Each figure is followed by its certainty.
    pub fn csv(&self, choices: &OverviewChoices) -> Csv {
        let mut columns = Vec::new();
        for set in ColumnSet::ALL.into_iter().filter(|set| *set != ColumnSet::Changes || self.earlier.is_some()) {
            columns.extend(Vec::from_iter(self.columns_of(set).filter(|column| !columns.contains(column))));
        }
        let headings =
            columns.iter().filter_map(cell_name).flat_map(|name| [name.clone(), format!("{name}_certainty")]);
        let mut csv = Csv::new("table,opens,findings,findings_fixed", headings);
        let listed = |kinds: Vec<FindingKind>| Some(Vec::from_iter(kinds.into_iter().filter_map(cell_name)).join(" "));
        for (name, standing) in &self.tables {
            let standing = standing.ok();
            let mut cells = vec![Some((*name).into()), Some(standing.is_some().to_string())];
            cells.extend(
                [standing.map(|it| it.findings()), standing.map(|it| it.fixed())].map(|it| it.and_then(listed)),
            );
            for figure in columns.iter().map(|column| standing?.figure(*column, choices.capacity)) {
                cells.push(figure.map(|it| ((it.value * 1e4).round() / 1e4).to_string()));
                cells.push(figure.and_then(|it| cell_name(CertaintyName::from(it.certainty))));
            }
            csv.row(cells);
        }
        csv
    }
}
