//! Binds each variable of some metrics in exactly one way, and expands families.

use itertools::{Itertools, chain};

use super::{VariableOptions, VariableValues};
use crate::data::ColumnBinding;
use crate::error::{
    ACTUAL, Best, Binding, Metric, PREDICTED, ToMetrics, VariableKind, VariableName, WIDTH,
    catalogue, format_variable_hint, resolve_single_metric,
};
use crate::failure::{Failure, Result, bail_usage};
use crate::message::{Message, OptionRef, message};
use crate::option::OptionGroup;
use crate::util::text::{format_count, join_with_and};

const MAX_EXPLAINED_METRICS: usize = 16;
const SET: OptionRef = OptionRef::new("set");
const COLUMN: OptionRef = OptionRef::new("column");
const MAXIMIZE: OptionRef = OptionRef::new("maximize");

/// A variable whose values a command generates or reads by itself, such as that of an axis.
#[derive(Clone, Debug)]
pub struct SuppliedVariable {
    pub name: VariableName,
    /// The option that chose it. `None` for a default, which a metric need not read.
    pub option: Option<OptionRef>,
}

impl SuppliedVariable {
    /// `a` and `p`, as the default axes or the columns of a data file.
    pub fn list_defaults() -> Vec<Self> {
        [VariableName::actual(), VariableName::predicted()]
            .map(|name| Self { name, option: None })
            .into()
    }
}

/// The ways in which a command binds variables, apart from the `set` option.
#[derive(Default)]
pub struct VariableSources<'a> {
    pub supplied: Vec<SuppliedVariable>,
    /// Variables that need no binding, because the command chooses a value if they have none.
    pub optional: Vec<VariableName>,
    /// `Some` if the command scores rows. A variable with no other binding is then a column.
    pub columns: Option<&'a [ColumnBinding]>,
    /// The option that puts a variable on an axis, if the command has one.
    pub axis_option: Option<OptionRef>,
}

impl<'a> VariableSources<'a> {
    /// The sources of a command that scores rows.
    pub fn from_columns(columns: &'a [ColumnBinding]) -> Self {
        Self {
            supplied: SuppliedVariable::list_defaults(),
            columns: Some(columns),
            ..Self::default()
        }
    }
}

/// One binding of a variable, for validation.
struct BindingSite {
    name: VariableName,
    /// `None` for a command's default.
    option: Option<OptionRef>,
    /// Whether it is an axis that also determines `p`.
    determines_prediction: bool,
}

impl BindingSite {
    fn is_read_by(&self, metric: &Metric) -> bool {
        let reads = |name: &str| metric.can_bind(&VariableName::new(name));
        reads(self.name.as_str()) || (self.determines_prediction && reads(PREDICTED))
    }

    fn binds(&self, name: &VariableName) -> bool {
        self.name == *name || (self.determines_prediction && *name == PREDICTED)
    }

    fn describe(&self) -> Message {
        match &self.option {
            Some(option) if self.determines_prediction => {
                OptionRef::with_value(option.key, &self.name).into()
            }
            Some(option) => option.clone().into(),
            None => "the command itself".into(),
        }
    }
}

impl VariableOptions {
    /// Returns `metrics` with their variables bound, and one member of each family for each
    /// combination of values, the first variable varying fastest.
    ///
    /// Fails if a variable is unbound, bound twice or unused, or if there would be more than
    /// `max_metric_count` metrics.
    pub(crate) fn bind_metrics(
        &self,
        metrics: Vec<Metric>,
        sources: &VariableSources,
        max_metric_count: usize,
    ) -> Result<Vec<Metric>> {
        let mut metrics = self.apply_directions(metrics)?;
        let sites = self.list_binding_sites(sources);
        if sites.iter().any(|site| site.name == WIDTH) {
            metrics = metrics.into_iter().map(Metric::with_centred_interval).collect();
        }
        validate_bound_once(&sites)?;
        let needs_actual = sites.iter().any(|site| site.determines_prediction);
        for site in sites.iter().filter(|site| !(needs_actual && site.name == ACTUAL)) {
            validate_is_used(site, &metrics)?;
        }
        self.validate_combination_count(&metrics, max_metric_count)?;

        let mut bound_metrics = Vec::new();
        for metric in &metrics {
            let supplied_bindings = list_supplied_bindings(metric, &sites, sources)?;
            for constants in self.list_combinations(metric) {
                let bindings = chain(supplied_bindings.iter().cloned(), constants).collect_vec();
                let is_unchanged = bindings.is_empty();
                bound_metrics.push(if is_unchanged {
                    metric.clone()
                } else {
                    metric.with_bindings(bindings)?
                });
            }
        }
        Ok(bound_metrics)
    }

    /// Returns the constant that `set` gives `name`, unless it gives none or a family.
    pub(crate) fn find_constant(&self, name: &str) -> Option<f64> {
        self.set.iter().find(|entry| entry.name == name)?.values.iter().copied().exactly_one().ok()
    }

    pub(crate) fn is_set(&self, name: &str) -> bool {
        self.set.iter().any(|entry| entry.name == name)
    }

    /// Whether `set` or one of `sources` binds the variable `name`.
    pub(crate) fn is_bound(&self, name: &VariableName, sources: &VariableSources) -> bool {
        self.list_binding_sites(sources).iter().any(|site| site.binds(name))
    }

    /// Binds the variables of one `metric` for [`explain`](crate::explain), which supplies `a` and
    /// `p`. Returns each member of its family.
    pub(crate) fn bind_for_explanation(&self, metric: impl ToMetrics) -> Result<Vec<Metric>> {
        self.validate_options()?;
        let supplied = SuppliedVariable::list_defaults();
        let sources = VariableSources { supplied, ..VariableSources::default() };
        self.bind_metrics(vec![resolve_single_metric(metric)?], &sources, MAX_EXPLAINED_METRICS)
    }

    fn apply_directions(&self, mut metrics: Vec<Metric>) -> Result<Vec<Metric>> {
        for list in &self.maximize {
            let is_one_name = metrics.iter().any(|metric| metric.key() == list);
            for name in list.split(|c| c == ',' && !is_one_name).map(str::trim) {
                let Some(metric) = metrics.iter_mut().find(|metric| metric.key() == name) else {
                    let keys =
                        join_with_and(metrics.iter().map(|metric| format!("`{}`", metric.key())));
                    bail_usage!(
                        "{option}: expected the name of a metric in use, got `{name}`. The \
                         metrics are {keys}.",
                        option = MAXIMIZE
                    );
                };
                if metric.display().catalogue_name.is_some() && metric.best() != Best::Highest {
                    bail_usage!(
                        "{option}: expected a formula or a function, got the built-in metric \
                         `{name}`, whose highest score is not its best.",
                        option = MAXIMIZE
                    );
                }
                *metric = metric.clone().maximized();
            }
        }
        Ok(metrics)
    }

    fn list_binding_sites(&self, sources: &VariableSources) -> Vec<BindingSite> {
        let build_site = |name: &VariableName, option| BindingSite {
            name: name.clone(),
            option: Some(option),
            determines_prediction: false,
        };
        let supplied = sources.supplied.iter().map(|variable| BindingSite {
            name: variable.name.clone(),
            option: variable.option.clone(),
            determines_prediction: variable.name.determines_prediction(),
        });
        let constants = self.set.iter().map(|entry| build_site(&entry.name, SET));
        let columns = sources.columns.unwrap_or_default().iter();
        chain!(supplied, constants, columns.map(|column| build_site(&column.variable, COLUMN)))
            .collect()
    }

    /// The entries of `set` that apply to `metric`. With a residual, `a` matters through `p` too.
    fn filter_entries(&self, metric: &Metric) -> impl Iterator<Item = &VariableValues> {
        self.set.iter().filter(|entry| {
            metric.can_bind(&entry.name)
                || (entry.name == ACTUAL && metric.can_bind(&VariableName::predicted()))
        })
    }

    fn validate_combination_count(&self, metrics: &[Metric], max_count: usize) -> Result<()> {
        let count_combinations = |metric| {
            let lengths = self.filter_entries(metric).map(|entry| entry.values.len() as u64);
            lengths.fold(1, u64::saturating_mul)
        };
        let count = metrics.iter().map(count_combinations).fold(0, u64::saturating_add);
        if count > max_count.max(metrics.len()) as u64 {
            bail_usage!(
                "{option}: expected at most {max_count} combinations of metrics and values, got \
                 {count}. Give fewer values.",
                option = SET,
                count = format_count(count)
            );
        }
        Ok(())
    }

    /// Returns the constants of each member of `metric`'s family. There is always at least one.
    fn list_combinations(&self, metric: &Metric) -> Vec<Vec<(VariableName, Binding)>> {
        let mut combinations = vec![Vec::new()];
        for VariableValues { name, values } in self.filter_entries(metric) {
            let to_binding =
                if values.len() > 1 { Binding::FamilyMember } else { Binding::Constant };
            combinations = (values.iter().cartesian_product(&combinations))
                .map(|(value, earlier)| {
                    [earlier.clone(), vec![(name.clone(), to_binding(*value))]].concat()
                })
                .collect();
        }
        combinations
    }
}

fn validate_bound_once(sites: &[BindingSite]) -> Result<()> {
    for [first, second] in sites.iter().array_combinations() {
        let names = [first.name.clone(), VariableName::predicted()];
        if let Some(name) = names.iter().find(|name| first.binds(name) && second.binds(name)) {
            bail_usage!(
                "the variable `{name}` is bound twice: by {first} and by {second}. Bind it once.",
                name = name.to_string(),
                first = first.describe(),
                second = second.describe()
            );
        }
    }
    Ok(())
}

fn validate_is_used(site: &BindingSite, metrics: &[Metric]) -> Result<()> {
    let BindingSite { name, option: Some(option), .. } = site else { return Ok(()) };
    if metrics.iter().any(|metric| site.is_read_by(metric)) {
        return Ok(());
    }
    let has_variable = |metric: &&Metric| metric.list_variables().iter().any(|v| v.name == *name);
    if let Some(metric) = metrics.iter().find(has_variable) {
        bail_usage!(
            "the variable `{name}` is bound twice: by `{key}` and by {option}. Bind it once.",
            name = name.to_string(),
            key = metric.key().to_owned(),
            option = option.clone()
        );
    }
    let variables = metrics.iter().flat_map(Metric::list_variables).map(|variable| variable.name);
    let names = join_with_and(variables.unique().map(|name| format!("`{name}`")));
    let hint = match catalogue::find_definition(name.as_str()) {
        Some(_) => {
            format!(" In a formula, `{name}` is a metric, so give the variable another name.")
        }
        None if names.is_empty() => String::new(),
        None => format!(" The variables are {names}."),
    };
    bail_usage!(
        "{option}: no metric reads the variable `{name}`.{hint}",
        option = option.clone(),
        name = name.to_string()
    )
}

/// Returns the bindings of the variables whose values `metric` receives with each evaluation.
fn list_supplied_bindings(
    metric: &Metric,
    sites: &[BindingSite],
    sources: &VariableSources,
) -> Result<Vec<(VariableName, Binding)>> {
    let mut bindings = Vec::new();
    for variable in metric.list_variables() {
        let name = variable.name.clone();
        let is_supplied = sources.supplied.iter().any(|supplied| supplied.name == name);
        let is_column = sources.columns.into_iter().flatten().any(|column| column.variable == name);
        let is_unbound = variable.kind == VariableKind::Required
            && !sources.optional.contains(&name)
            && !sites.iter().any(|site| site.binds(&name))
            && !metric.has_quantile_for(&name, sites.iter().map(|site| &site.name));
        if is_unbound && sources.columns.is_none() {
            return Err(unbound_variable_error(metric, &name, sources));
        } else if variable.is_fixed() || name.is_predefined() {
            continue;
        } else if is_supplied {
            bindings.push((name, Binding::Axis));
        } else if is_column || is_unbound {
            bindings.push((name, Binding::Column));
        }
    }
    Ok(bindings)
}

fn unbound_variable_error(
    metric: &Metric,
    name: &VariableName,
    sources: &VariableSources,
) -> Failure {
    let mut text = message!(
        "the variable `{name}` in `{key:.60}` has no value.{hint} Give it one with {set}",
        name = name.to_string(),
        key = metric.key().to_owned(),
        hint = format_variable_hint(name),
        set = OptionRef::with_value("set", format!("{name}=VALUE"))
    );
    if let Some(option) = &sources.axis_option {
        let axis = OptionRef::with_value(option.key, name);
        text.push(message!(", or put it on an axis with {axis}", axis = axis));
    }
    text.push(message!("."));
    Failure::usage(text)
}
