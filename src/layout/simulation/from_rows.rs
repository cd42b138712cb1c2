//! Simulates one layout from rows, or from statistics where it can or must, and caches the result.

use std::rc::Rc;

use super::arrange_rows::ArrangeRows;
use super::arrangement::{Arrangement, CutSizes};
use super::compaction::CompactionSizes;
use super::from_statistics::regroup;
use super::simulated_layout::{SamplingErrors, SimulatedLayout};
use super::simulated_table::{Basis, SimulatedTable};
use super::simulator::Simulator;
use super::sizes::{SizeModel, copied_bytes_per_row};
use super::widening::Reach;
use super::write_options::FileLimit;
use crate::layout::sampling::{RowSample, ScaledSample};
use crate::layout::thresholds::CUBE_BYTES;
use crate::model::{ColumnId, Error, FileError, Task, Type, divide, unless_cancelled};
use crate::platform::iceberg::mixes_files;
use crate::platform::is_in_place;
use crate::sql::{Layout, SortOrder};

const MOST_LAYOUTS_CACHED: usize = 16;
const SCREENING_ROWS: usize = 50_000;

/// What a layout is simulated on.
struct LayoutRows {
    layout: Layout,
    scaled_sample: Rc<ScaledSample>,
    row_sample: Rc<RowSample>,
    cuts: CutSizes,
}

impl Simulator<'_> {
    fn cached(&self, layout: &Layout) -> Option<Rc<SimulatedLayout>> {
        let has_bounds = |simulated: &SimulatedLayout| {
            self.columns.iter().all(|column| simulated.simulation.files.columns.contains_key(column))
        };
        let mut all = self.cache.simulated_layouts.iter();
        let found =
            all.find(|(old, writing, simulated)| old == layout && *writing == self.writing && has_bounds(simulated));
        found.map(|(.., simulated)| simulated.clone())
    }

    fn keep(&mut self, layout: &Layout, simulated: &Rc<SimulatedLayout>) {
        self.cache.simulated_layouts.insert(0, (layout.clone(), self.writing.clone(), simulated.clone()));
        self.cache.simulated_layouts.truncate(MOST_LAYOUTS_CACHED);
    }

    /// Simulates these layouts side by side, for [`Simulator::simulated`] to give later. That reports any error too.
    pub async fn simulate_ahead(&mut self, layouts: &[Layout]) -> Result<(), Error> {
        let (mut pending, mut done) = (Vec::<LayoutRows>::new(), Vec::new());
        for layout in layouts.iter().filter(|layout| layout.order != SortOrder::Compacted) {
            if self.has_rows() && self.cached(layout).is_none() && pending.iter().all(|it| it.layout != *layout) {
                pending.extend(unless_cancelled(self.rows_for(layout).await)?.ok());
            }
        }
        let mut unsent = pending.iter();
        let next = async || {
            Ok(unsent
                .next()
                .map(|it| (it, ArrangeRows::new(&it.scaled_sample, &it.layout, &it.cuts, &self.writing.zone))))
        };
        let finish = async |rows: &&LayoutRows, arrangement| {
            let simulated = unless_cancelled(self.simulate_arranged(rows, arrangement).await)?;
            done.extend(simulated.ok().map(|simulated| (rows.layout.clone(), Rc::new(simulated))));
            self.job.pause(Task::Layouts.at(done.len(), pending.len())).await
        };
        divide(self.job, next, finish).await?;
        done.iter().for_each(|(layout, simulated)| self.keep(layout, simulated));
        Ok(())
    }

    pub async fn simulated(&mut self, layout: &Layout) -> Result<Rc<SimulatedLayout>, Error> {
        if let Some(simulated) = self.cached(layout) {
            return Ok(simulated);
        }
        if layout.order == SortOrder::Compacted && !self.writing.platform.can_optimize(&self.table.schema) {
            return Err(Error::OptimizeRefused);
        }
        let simulated = match self.writing.limit {
            FileLimit::Bytes(target)
                if !self.has_rows() || (layout.order == SortOrder::Compacted && !self.is_scaled()) =>
            {
                self.table
                    .load_columns(&[self.columns.clone(), layout.columns()].concat(), &self.writing.zone, self.job)
                    .await?;
                let sizes = CompactionSizes::of(&self.table.schema, self.writing.platform, target);
                let simulation = regroup(self.table, layout, &self.columns, sizes, &self.writing.zone)
                    .ok_or(Error::LayoutNeedsRows)?;
                Rc::new(SimulatedLayout { simulation, errors: None })
            }
            _ => {
                let rows = self.rows_for(layout).await?;
                let arrangement =
                    Arrangement::of(&rows.scaled_sample, layout, &rows.cuts, &self.writing.zone, self.job).await?;
                Rc::new(self.simulate_arranged(&rows, arrangement).await?)
            }
        };
        self.keep(layout, &simulated);
        Ok(simulated)
    }

    fn is_in_place(&self, layout: &Layout) -> bool {
        is_in_place(layout, &self.table.schema, self.writing.platform)
    }

    async fn cut_sizes(&mut self, layout: &Layout, scaled_sample: &ScaledSample) -> Result<CutSizes, Error> {
        let (file_rows, row_sample) = (self.file_rows().await?, self.row_sample().await?);
        let counted = self.counted(&layout.keys).filter(|_| !self.is_scaled()).cloned();
        Ok(CutSizes {
            file_rows,
            partitions: counted.as_ref().map(|counted| counted.partitions),
            optimized_rows: match self.writing.limit {
                FileLimit::Rows(_) => None,
                FileLimit::Bytes(target) if self.is_in_place(layout) => {
                    Some((target as f64 * scaled_sample.rows / self.table_bytes().max(1) as f64).max(1.0))
                }
                FileLimit::Bytes(_) => Some(file_rows as f64),
            },
            group_rows: row_sample.rows_in(self.writing.row_group_bytes),
            cube_rows: row_sample.rows_in(CUBE_BYTES),
            rewrite_types: (self.table.schema.format.keeps_sort_order())
                .then(|| layout.order.columns().into_iter().map(|column| self.table.schema[column].ty).collect()),
            // Today's layout, scaled up, is not the result of a rewrite.
            mixed_files: (mixes_files(layout, &self.table.schema) && *layout != Layout::of_table(&self.table.schema))
                .then(|| self.table.files.len()),
            appends: self
                .writing
                .appends
                .filter(|_| matches!(layout.order, SortOrder::Arrival | SortOrder::SortedFiles(_))),
        })
    }

    /// Few enough rows to try hundreds of layouts of `columns` on.
    pub async fn screening_sample(&mut self, columns: &[ColumnId]) -> Result<ScaledSample, Error> {
        Ok(self.scaled_sample(columns).await?.thinned(SCREENING_ROWS))
    }

    /// A quick simulation, to rank a layout among others. It has no margins, and takes compression to stay as it is.
    pub async fn screened(&mut self, layout: &Layout, sample: &ScaledSample) -> Result<SimulatedLayout, Error> {
        let (cuts, row_sample) = (self.cut_sizes(layout, sample).await?, self.row_sample().await?);
        let arrangement = Arrangement::of(sample, layout, &cuts, &self.writing.zone, self.job).await?;
        let (sizes, schema) = (SizeModel::unchanged(&row_sample.storage), layout.schema(&self.table.schema));
        let bounds = (&self.columns[..], &[Reach::Likely][..]);
        let simulation = SimulatedTable::of(sample, layout, arrangement, &sizes, bounds, schema, Basis::Sampled);
        Ok(SimulatedLayout { simulation, errors: None })
    }

    async fn rows_for(&mut self, layout: &Layout) -> Result<LayoutRows, Error> {
        let (scaled_sample, row_sample) = (self.scaled_sample(&layout.columns()).await?, self.row_sample().await?);
        self.check_known(&layout.columns()).await?;
        let mut cuts = self.cut_sizes(layout, &scaled_sample).await?;
        // A new table is copied first, and `OPTIMIZE` then counts its files from the size of that copy.
        if let FileLimit::Bytes(target) = self.writing.limit
            && layout.order.is_curve()
            && !self.is_in_place(layout)
            && !self.is_scaled()
        {
            let (old, file_rows) =
                (&*self.table.schema, scaled_sample.rows as u64 / self.table.files.len().max(1) as u64);
            let copied =
                copied_bytes_per_row(&row_sample.ranked, file_rows, [old, &layout.schema(old)], &row_sample.storage);
            cuts.optimized_rows = copied.ok().map(|bytes| (target as f64 / bytes).max(1.0)).or(cuts.optimized_rows);
        }
        Ok(LayoutRows { layout: layout.clone(), scaled_sample, row_sample, cuts })
    }

    async fn simulate_arranged(&self, rows: &LayoutRows, arrangement: Arrangement) -> Result<SimulatedLayout, Error> {
        let LayoutRows { layout, scaled_sample, row_sample, cuts } = rows;
        let (old, zone, job) = (&*self.table.schema, &self.writing.zone, self.job);
        let schema = layout.schema(old);
        let is_the_row_sample = row_sample.is_whole && scaled_sample.is_whole();
        let own_arrangement = match is_the_row_sample {
            true => None,
            false => Some(row_sample.arranged(layout, cuts, zone, job).await?),
        };
        let mut file_rows: Vec<u64> = arrangement.files.iter().map(|file| file.real_rows.ceil() as u64).collect();
        file_rows.sort_unstable();
        let sizes = SizeModel::measure(
            &row_sample.ranked,
            own_arrangement.as_ref().unwrap_or(&arrangement),
            &file_rows,
            [old, &schema],
            &row_sample.storage,
        );
        let sizes = sizes.map_err(|error| FileError::damaged(error).at(&self.table.name))?;
        let basis = match (
            scaled_sample.is_whole(),
            arrangement.is_thinned || cuts.appends.is_some() || cuts.mixed_files.is_some(),
        ) {
            (false, _) => Basis::Sampled,
            (true, true) => Basis::Estimated,
            (true, false) => Basis::Exact,
        };
        let reaches =
            if basis == Basis::Sampled { &[Reach::Likely, Reach::Least, Reach::Most][..] } else { &[Reach::Likely] };
        let errors = (basis == Basis::Sampled).then(|| SamplingErrors::of(scaled_sample, layout, &arrangement, old));
        let mut simulation =
            SimulatedTable::of(scaled_sample, layout, arrangement, &sizes, (&self.columns, reaches), schema, basis);
        (simulation.replaced_bytes, simulation.partitions.counted) =
            (self.table_bytes(), self.counted(&layout.keys).filter(|_| !self.is_scaled()).cloned());
        // Spark writes timestamps as INT96, which has no usable bounds, unless a setting or Databricks' Parquet v2 is on.
        let is_v2 = |(name, value): &(String, String)| name == "delta.parquet.format.version" && value.starts_with('2');
        let writes_int96 = !self.writing.platform.description().allows_settings && !old.format.has_snapshots();
        if writes_int96 && !self.table.properties().iter().any(is_v2) {
            let all = simulation.range.iter_mut().map(|[_, groups]| groups).chain([&mut simulation.groups]);
            all.for_each(|groups| groups.columns.retain(|column, _| old[*column].ty != Type::Timestamp));
        }
        Ok(SimulatedLayout { simulation, errors })
    }
}
