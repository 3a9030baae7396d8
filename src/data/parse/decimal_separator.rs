//! Infers a file's decimal separator from its numbers, in the same pass that reads them.

use super::error_context::RowErrorContext;
use super::number::Decimal;
use super::table_fold::LabelledBatch;
use crate::data::merge::Merge;
use crate::failure::{Result, bail_data};

/// A cell to quote in an error message.
pub struct ExampleCell {
    pub text: String,
    pub line: u64,
}

/// One `T` for each [`Decimal`].
#[derive(Default)]
pub struct PerSeparator<T> {
    point: T,
    comma: T,
}

impl<T> PerSeparator<T> {
    pub fn get_mut(&mut self, separator: Decimal) -> &mut T {
        match separator {
            Decimal::Point => &mut self.point,
            Decimal::Comma => &mut self.comma,
        }
    }
}

#[derive(Default)]
pub struct SeparatorEvidence {
    /// For each separator, the first number that requires it.
    pub unambiguous_cells: PerSeparator<Option<ExampleCell>>,
    /// The first number whose value depends on the separator.
    pub ambiguous_cell: Option<ExampleCell>,
}

impl SeparatorEvidence {
    fn infer_separator(&self) -> Option<Decimal> {
        match self.unambiguous_cells {
            PerSeparator { point: Some(_), .. } => Some(Decimal::Point),
            PerSeparator { comma: Some(_), .. } => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// Adds the evidence of the rows that follow, keeping the first example of each kind.
    fn merge(&mut self, other: Self) {
        let PerSeparator { point, comma } = &mut self.unambiguous_cells;
        *point = point.take().or(other.unambiguous_cells.point);
        *comma = comma.take().or(other.unambiguous_cells.comma);
        self.ambiguous_cell = self.ambiguous_cell.take().or(other.ambiguous_cell);
    }
}

/// A batch that was parsed under an assumed separator, and the evidence that its numbers give.
pub struct ParsedBatch {
    pub batch: LabelledBatch,
    pub evidence: SeparatorEvidence,
}

/// A result under each separator that is still possible. Both are kept because the deciding number
/// may be the last in a file that is too long to buffer or to read twice.
pub struct ResultsBySeparator<'a, T> {
    error_context: RowErrorContext<'a>,
    evidence: SeparatorEvidence,
    results: PerSeparator<Option<T>>,
}

impl<'a, T: Merge> ResultsBySeparator<'a, T> {
    /// Creates the result over no rows. `create_result` is called for each separator.
    pub fn empty(
        error_context: RowErrorContext<'a>,
        create_result: impl Fn() -> Result<T>,
    ) -> Result<Self> {
        let results = PerSeparator { point: Some(create_result()?), comma: Some(create_result()?) };
        Ok(Self { error_context, evidence: SeparatorEvidence::default(), results })
    }

    /// Summarises one batch. `parse` parses it under an assumed separator, and is called a second
    /// time only if the batch has an ambiguous number that may need a decimal comma.
    pub fn new(
        error_context: RowErrorContext<'a>,
        explicit_separator: Option<Decimal>,
        mut parse: impl FnMut(Decimal) -> Result<ParsedBatch>,
        summarise: impl Fn(LabelledBatch) -> Result<T>,
    ) -> Result<Self> {
        let assumed_separator = explicit_separator.unwrap_or(Decimal::Point);
        let ParsedBatch { batch, evidence } = parse(assumed_separator)?;
        let mut summarise_with_comma = || match evidence.ambiguous_cell {
            Some(_) => summarise(parse(Decimal::Comma)?.batch),
            None => summarise(batch.clone()),
        };
        let mut results = PerSeparator::default();
        match explicit_separator.or(evidence.infer_separator()) {
            Some(separator) if separator == assumed_separator => {
                *results.get_mut(separator) = Some(summarise(batch)?);
            }
            // A point was assumed, but a number requires a comma.
            Some(_) => results.comma = Some(summarise_with_comma()?),
            None => {
                results.comma = Some(summarise_with_comma()?);
                results.point = Some(summarise(batch)?);
            }
        }
        Ok(Self { error_context, evidence, results })
    }

    /// Returns the result under `explicit_separator`, or else the separator that the numbers
    /// require, or else `fallback_separator`. Fails if there is none and a number is ambiguous.
    pub fn resolve_separator(
        mut self,
        explicit_separator: Option<Decimal>,
        fallback_separator: Option<Decimal>,
    ) -> Result<T> {
        let separator =
            explicit_separator.or(self.evidence.infer_separator()).or(fallback_separator);
        if separator.is_none()
            && let Some(ExampleCell { text, line }) = self.evidence.ambiguous_cell
        {
            bail_data!(
                "{location}: `{text}` could be a decimal or have a thousands separator, and no \
                 other number determines which. Use {point} or {comma}.",
                location = self.error_context.format_location(line),
                point = Decimal::Point.to_option_ref(),
                comma = Decimal::Comma.to_option_ref()
            );
        }
        let result = self.results.get_mut(separator.unwrap_or(Decimal::Point)).take();
        Ok(result.expect("a result is dropped only if the evidence excludes its separator"))
    }

    fn check_consistent_evidence(&self) -> Result<()> {
        let PerSeparator { point: Some(point_cell), comma: Some(comma_cell) } =
            &self.evidence.unambiguous_cells
        else {
            return Ok(());
        };
        let RowErrorContext { file_name, location_unit, .. } = self.error_context;
        let describe =
            |cell: &ExampleCell| format!("`{}` on {location_unit} {}", cell.text, cell.line);
        bail_data!(
            "{file_name}: the numbers contradict each other: {point_cell} needs {point}, and \
             {comma_cell} needs {comma}. Use one decimal separator throughout.",
            point_cell = describe(point_cell),
            point = Decimal::Point.to_option_ref(),
            comma_cell = describe(comma_cell),
            comma = Decimal::Comma.to_option_ref()
        )
    }
}

impl<T: Merge> Merge for ResultsBySeparator<'_, T> {
    fn merge(&mut self, mut other: Self) -> Result<()> {
        self.evidence.merge(other.evidence);
        self.check_consistent_evidence()?;
        for separator in [Decimal::Point, Decimal::Comma] {
            match (self.results.get_mut(separator), other.results.get_mut(separator).take()) {
                (Some(result), Some(other_result)) => result.merge(other_result)?,
                (result, _) => *result = None,
            }
        }
        Ok(())
    }
}
