//! Runs the dictionary, bloom filter and page index stages on a batch of row groups. An index that cannot be read or
//! decoded skips nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;

use super::{PruningMetrics, Verdict, evaluate};
use crate::formats::{Chunk, Footer, Table, page_sizes};
use crate::model::{Bounds, ColumnId, ContainerStats, Error, Job, Nulls, StatsReading};
use crate::pruning::{Condition, PruningPlan, PruningStatistics, RowRanges, Stage, ValueIndex};
use crate::storage::Read;

/// One row group, with the indexes loaded for it and its verdict so far.
pub struct Probe<'a> {
    pub file: usize,
    pub group: usize,
    pub verdict: Verdict,
    pub only_rows: Option<RowRanges>,
    footer: &'a Footer,
    containers: Rc<ContainerStats>,
    reading: StatsReading,
    value_index: BTreeMap<ColumnId, ValueIndex>,
}

impl PruningStatistics for Probe<'_> {
    fn bounds(&self, column: ColumnId) -> Bounds<'_> {
        let bounds = self.containers.read(self.group, column, self.reading);
        match self.reading {
            StatsReading::Proven => bounds,
            // Spark runs each stage without the others' statistics, but a dictionary test needs the null count.
            StatsReading::Recorded if self.value_index.contains_key(&column) => {
                Bounds { nulls: bounds.nulls, ..Bounds::default() }
            }
            StatsReading::Recorded => Bounds::default(),
        }
    }

    fn value_index(&self, column: ColumnId) -> Option<&ValueIndex> {
        self.value_index.get(&column)
    }
}

pub struct Prober<'a> {
    pub consulted: BTreeSet<Stage>,
    pub metrics: PruningMetrics,
    pub bytes_read: u64,
    pub saw_negative_zero: bool,
    table: &'a Table,
    plan: &'a PruningPlan,
    last_file: Option<(usize, Rc<ContainerStats>)>,
}

/// The index bytes read for one column of one probe. The first field is the probe's position in the batch.
type Fetched<'a> = (usize, ColumnId, Chunk<'a>, Vec<Bytes>);

impl<'a> Prober<'a> {
    pub fn new(table: &'a Table, plan: &'a PruningPlan, metrics: PruningMetrics) -> Self {
        Prober {
            consulted: BTreeSet::new(),
            metrics,
            bytes_read: 0,
            saw_negative_zero: false,
            table,
            plan,
            last_file: None,
        }
    }

    pub async fn probe(&mut self, groups: &[(usize, usize)]) -> Vec<Probe<'a>> {
        let mut probes: Vec<Probe> = groups.iter().filter_map(|(file, group)| self.start(*file, *group)).collect();
        for stage in [Stage::Dictionaries, Stage::BloomFilters] {
            for (index, column, chunk, mut bytes) in self.fetch(&probes, stage).await {
                let value_index = bytes.pop().and_then(|bytes| match stage {
                    Stage::Dictionaries => {
                        let (values, has_negative_zero) = chunk.decode_dictionary(bytes, self.plan.reading)?;
                        self.saw_negative_zero |= has_negative_zero && self.plan.reading == StatsReading::Recorded;
                        Some(ValueIndex::Dictionary(values))
                    }
                    _ => chunk
                        .decode_bloom_filter(&bytes, self.plan.reading)
                        .map(|test| ValueIndex::Bloom(Box::new(test))),
                });
                probes[index].value_index.extend(value_index.map(|value_index| (column, value_index)));
            }
            for probe in probes.iter_mut().filter(|probe| probe.verdict.is_none() && !probe.value_index.is_empty()) {
                probe.verdict = evaluate(self.plan, stage, (probe, 1), &mut self.metrics);
                if probe.verdict.is_none() && probe.reading == StatsReading::Recorded {
                    probe.value_index.clear();
                }
            }
        }
        for fetched in self.fetch(&probes, Stage::Pages).await.chunk_by(|a, b| a.0 == b.0) {
            let decode = |(_, column, chunk, bytes): &Fetched| {
                Some((*column, chunk.decode_pages(bytes.first()?, bytes.get(1)?, self.plan.reading)?))
            };
            let pages: BTreeMap<ColumnId, Vec<_>> = fetched.iter().filter_map(decode).collect();
            let probe = &mut probes[fetched[0].0];
            let rows = probe.containers.rows[probe.group].unwrap_or(0);
            let by_part = self.plan.rows_to_read(rows, probe, &|column| pages.get(&column).map(Vec::as_slice));
            for (part, left) in &by_part {
                self.metrics.add(Stage::Pages, *part, rows - left.count());
            }
            let to_read = RowRanges::intersection(by_part.into_iter().map(|(_, left)| left));
            probe.verdict = (to_read.count() == 0).then_some(Stage::Pages);
            probe.only_rows = (to_read.count() < rows).then_some(to_read);
        }
        probes
    }

    fn start(&mut self, file: usize, group: usize) -> Option<Probe<'a>> {
        let containers = match self.last_file.take().filter(|(last, _)| *last == file) {
            Some((_, containers)) => containers,
            None => Rc::new(self.table.row_groups(file, &self.plan.columns).ok()?),
        };
        self.last_file = Some((file, containers.clone()));
        Some(Probe {
            file,
            group,
            verdict: None,
            only_rows: None,
            footer: self.table.footer(file).ok()?,
            containers,
            reading: self.plan.reading,
            value_index: BTreeMap::new(),
        })
    }

    /// Reads the indexes that `stage` needs, for each filtered column of each probe that is not skipped yet.
    async fn fetch(&mut self, probes: &[Probe<'a>], stage: Stage) -> Vec<Fetched<'a>> {
        let (mut wanted, mut reads, mut columns) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for condition in self.plan.filters_at(stage).conditions() {
            if let [column] = *condition.columns()
                && !self.table.schema.is_partition(column)
            {
                columns.entry(column).or_default().push(condition);
            }
        }
        for (index, probe) in probes.iter().enumerate().filter(|(_, probe)| probe.verdict.is_none()) {
            for (column, conditions) in &columns {
                let chunk = probe.footer.chunk(&self.table.schema[*column], probe.group);
                let Some(chunk) = chunk.filter(|chunk| probe.reading == StatsReading::Proven || chunk.spark_filters())
                else {
                    continue;
                };
                let ranges = self.indexes(stage, probe, *column, &chunk, conditions);
                wanted.extend((!ranges.is_empty()).then_some((index, *column, chunk, ranges.len())));
                reads.extend(ranges.into_iter().map(|range| Read { file: probe.footer.file, range }));
            }
        }
        self.consulted.extend((!reads.is_empty()).then_some(stage));
        self.bytes_read += reads.iter().map(|read| read.range.end - read.range.start).sum::<u64>();
        let mut results = self.table.source().read(&reads).await.into_iter();
        wanted
            .into_iter()
            .map(|(index, column, chunk, count)| {
                (index, column, chunk, results.by_ref().take(count).flatten().collect())
            })
            .collect()
    }

    fn indexes(
        &self,
        stage: Stage,
        probe: &Probe,
        column: ColumnId,
        chunk: &Chunk,
        conditions: &[&Condition],
    ) -> Vec<Range<u64>> {
        let session = &self.plan.session;
        // If the min or max satisfies the condition, a match exists, so an index lookup cannot skip the row group.
        let is_open = |condition: &&&Condition| {
            let Bounds { low, high, nulls, .. } = chunk.bounds();
            let known = [low, high].into_iter().filter(Option::is_some).chain((nulls != Nulls::None).then_some(None));
            condition.evaluate(probe, session).may_match()
                && !known.into_iter().any(|value| condition.admits(value, session))
        };
        let mut open = conditions.iter().filter(is_open);
        match stage {
            Stage::Pages => chunk.page_index_ranges().into_iter().flatten().collect(),
            Stage::Dictionaries => chunk.dictionary_range().filter(|_| open.next().is_some()).into_iter().collect(),
            _ if probe.value_index.contains_key(&column) => Vec::new(),
            _ => chunk
                .bloom_filter_range()
                .filter(|_| open.any(|condition| condition.points().is_some()))
                .into_iter()
                .collect(),
        }
    }

    /// For each probe, the bytes of the selected columns' pages that hold no row to read.
    pub async fn bytes_in_skipped_pages(
        &self,
        probes: &[Probe<'a>],
        selected: Option<&[ColumnId]>,
        job: &dyn Job,
    ) -> Result<Vec<u64>, Error> {
        let narrowed = || {
            (0..)
                .zip(probes)
                .filter_map(|(index, it)| Some((index, it, it.only_rows.as_ref().filter(|_| it.verdict.is_none())?)))
        };
        let (mut files, mut wanted, mut reads) =
            (Vec::from_iter(narrowed().map(|(_, probe, _)| probe.file)), Vec::new(), Vec::new());
        files.dedup();
        let mut add_reads = |position: usize, footer: &Footer| {
            let leaves = match selected {
                Some(selected) => footer.leaves_of(selected.iter().map(|column| &self.table.schema[*column])),
                None => (0..footer.leaf_count()).collect(),
            };
            for leaf in leaves {
                for (index, probe, only_rows) in narrowed().filter(|(_, probe, _)| probe.file == files[position]) {
                    let Some(range) = footer.offset_index_range(probe.group, leaf) else { continue };
                    wanted.push((index, only_rows, probe.containers.rows[probe.group].unwrap_or(0)));
                    reads.push(Read { file: footer.file, range });
                }
            }
        };
        self.table.each_whole_footer(&files, job, &mut add_reads).await?;
        let mut skipped = vec![0; probes.len()];
        for ((index, only_rows, rows), offset_index) in wanted.into_iter().zip(self.table.source().read(&reads).await) {
            let pages = offset_index.ok().and_then(|bytes| page_sizes(&bytes, rows)).unwrap_or_default();
            skipped[index] +=
                pages.iter().filter(|(rows, _)| !only_rows.touches(rows)).map(|(_, bytes)| bytes).sum::<u64>();
        }
        Ok(skipped)
    }
}
