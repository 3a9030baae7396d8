//! The numbers behind a figure.

use std::path::PathBuf;

use itertools::Itertools;

use super::definition::PlotMetadata;
use crate::error::{Binding, Metric, ToMetrics, resolve_metrics};
use crate::failure::{Result, bail_usage};
use crate::message::{CommandRef, OptionRef};
use crate::option::{OptionGroup, options};
use crate::options::{Format, GridOptions, RangeConstraints, VariableOptions, VariableValues};
use crate::output::{OutputKind, atomic_write};
use crate::report::GridTable;

options! {
    /// The numbers behind a figure: a grid, and each metric's errors on it.
    pub struct GridRequest {
        /// Metrics or formulas
        metric: Vec<Metric> = "rmsle" [with_short_flag('m').into_positional()],
        /// Write the CSV to this file
        output: Vec<PathBuf> = "standard output"
            [with_short_flag('o').into_output_path().with_heading("Output")],
    }
    with grid: GridOptions, variables: VariableOptions;
}

impl GridRequest {
    pub(super) const METADATA: PlotMetadata = PlotMetadata {
        name: "grid",
        summary: "Print the grid and its errors as CSV",
        examples: &[
            "mae hhp --range 0:15:0.2",
            "huber --range 0:3:1 --set delta=0.5,1",
            "mape --range 1:1000 --scale log --points 4 -o grid.csv",
        ],
        metric_count_range: 1..=256,
        default_metrics: "rmsle",
        validate_metric: Metric::validate_has_surface,
    };

    /// Creates a request for `metrics`. Each is a [`Metric`], a name or a formula.
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) if a metric cannot be parsed.
    pub fn new(metrics: impl IntoIterator<Item = impl ToMetrics>) -> Result<Self> {
        Ok(Self { metric: resolve_metrics(metrics)?, ..Self::default() })
    }

    /// Returns the grid, and each metric's errors on it.
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) if an option is invalid, or a metric has no
    /// surface.
    pub fn table(&self) -> Result<GridTable> {
        self.validate_options()?;
        let families = self.variables.set.iter().filter(|entry| entry.values.len() > 1);
        let families = families.cloned().collect_vec();
        // A family's first member stands for it, until the grid has been chosen.
        let mut variables = self.variables.clone();
        variables.set.iter_mut().for_each(|entry| entry.values.truncate(1));
        let metrics = Self::METADATA.resolve_metrics(&self.metric)?;
        let sources = self.grid.describe_variable_sources(&variables, &self.metric);
        let max_count = *Self::METADATA.metric_count_range.end();
        let metrics = variables.bind_metrics(metrics, &sources, max_count)?;

        let axes = self.grid.resolve_axes(&variables, &self.metric);
        let constraints =
            RangeConstraints { axes: axes.clone(), ..RangeConstraints::from_metrics(&metrics) };
        let grid = self.grid.build_grid(&constraints, None)?;
        let metrics = axes.bind_arguments(&metrics, &grid)?;
        let columns = metrics.iter().map(|metric| bind_families_as_columns(metric, &families));
        let table = GridTable::new(grid, columns.try_collect()?, &families)?;
        for (metric, family) in metrics.iter().cartesian_product(&families) {
            metric.validate_parameter_values(&family.name, &family.values)?;
        }
        Ok(table)
    }

    /// Writes the [table](Self::table) to each `output` as CSV, and returns it.
    ///
    /// # Errors
    ///
    /// - [`Failure::Request`](crate::Failure::Request) as for [`table`](Self::table), or if an
    ///   output has an image's extension or would replace another kind of file.
    /// - [`Failure::Io`](crate::Failure::Io) if an output cannot be written.
    pub fn save(&self) -> Result<GridTable> {
        let table = self.table()?;
        if let Some(path) = self.output.iter().find(|path| Format::from_path(path, None).is_ok()) {
            bail_usage!(
                "{output}: grid writes CSV, which `{path}` is not. Use {heatmap} for a picture.",
                output = OptionRef::new("output"),
                path = path.display().to_string(),
                heatmap = CommandRef::new("heatmap")
            );
        }
        self.output.iter().try_for_each(|path| OutputKind::Csv.validate_overwrite(path))?;
        for path in &self.output {
            atomic_write::write_streaming(path, |writer| table.write_csv(writer))?;
        }
        Ok(table)
    }
}

/// Makes `metric` read each of `families` that it has a value of from the table's rows.
fn bind_families_as_columns(metric: &Metric, families: &[VariableValues]) -> Result<Metric> {
    let names = families.iter().map(|family| family.name.clone());
    let names = names.filter(|name| metric.bindings().get(name.as_str()).is_some());
    metric.with_bindings(names.map(|name| (name, Binding::Axis)))
}
