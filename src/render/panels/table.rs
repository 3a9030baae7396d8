//! A panel that is a table, with one column of bars.

use itertools::Itertools;
use kurbo::{Insets, Line, Point, Rect, Size};

use crate::failure::Result;
use crate::render::guides::legend::{Legend, LegendSwatch};
use crate::render::layout::Panel;
use crate::render::scene::{Canvas, StrokeStyle};
use crate::render::text::{ALIGN_LEFT, ALIGN_RIGHT, TextStyle};
use crate::style::{ColorRole, Paint};
use crate::util::text::shorten_labels;

const COLUMN_GAP: f64 = 12.0;
const HEADER_HEIGHT: f64 = 24.0;
const BAR_HEIGHT: f64 = 13.5;
const MIN_BAR_COLUMN_WIDTH: f64 = 30.0;
/// The width that layout reserves for names from the data, whatever their length.
const RESERVED_NAME_WIDTH: f64 = 56.0;
const MIN_NAME_CHARS: usize = 6;

pub struct TableBar {
    /// The longest bar of a table fills its column.
    pub value: f64,
    pub label: String,
    pub paint: Paint,
}

pub struct TablePanelRow {
    pub leading_cells: Vec<String>,
    pub bars: Vec<TableBar>,
    pub trailing_cells: Vec<String>,
}

pub struct TablePanel {
    pub leading_headers: Vec<&'static str>,
    /// The legend's name and colour for each bar in a row.
    pub bar_series: Vec<(&'static str, Paint)>,
    pub trailing_headers: Vec<&'static str>,
    pub rows: Vec<TablePanelRow>,
    /// Whether the first column has names from the data, which are shortened to fit the cell.
    pub has_data_names: bool,
}

impl TablePanel {
    /// The header and cells of each column of text.
    fn collect_text_columns(&self) -> Vec<Vec<&str>> {
        let headers =
            self.leading_headers.iter().chain(&self.trailing_headers).copied().enumerate();
        let cells = |column: usize| {
            self.rows.iter().filter_map(move |row| {
                row.leading_cells.iter().chain(&row.trailing_cells).nth(column).map(String::as_str)
            })
        };
        headers
            .map(|(column, header)| [header].into_iter().chain(cells(column)).collect())
            .collect()
    }

    fn build_legend(&self) -> Legend {
        Legend(
            self.bar_series
                .iter()
                .map(|(name, paint)| (LegendSwatch::Color(*paint), (*name).to_owned()))
                .collect(),
        )
    }

    fn measure_bar_label_width(&self) -> f64 {
        measure_max_width(self.rows.iter().flat_map(|row| &row.bars).map(|bar| bar.label.as_str()))
            + 4.0
    }

    /// Draws the bars in a column that starts at `left`. `get_row_center` gives each row's y.
    fn draw_bars(
        &self,
        canvas: &mut Canvas,
        left: f64,
        width: f64,
        get_row_center: impl Fn(usize) -> f64,
    ) {
        let values = self.rows.iter().flat_map(|row| &row.bars).map(|bar| bar.value);
        let scale =
            (width - self.measure_bar_label_width()) / values.fold(f64::MIN_POSITIVE, f64::max);
        for (row_index, row) in self.rows.iter().enumerate() {
            for (bar_index, bar) in row.bars.iter().enumerate() {
                let offset = bar_index as f64 - (self.bar_series.len() - 1) as f64 / 2.0;
                let y = get_row_center(row_index) + offset * BAR_HEIGHT;
                let right = left + (bar.value * scale).max(0.0).min(width);
                canvas.fill_shape(
                    canvas.snap_rect(Rect::new(left, y - 5.5, right, y + 5.5)),
                    bar.paint,
                );
                TextStyle::NOTE.shape_line(&bar.label).draw(canvas, (right + 4.0, y), ALIGN_LEFT);
            }
        }
    }

    fn measure_min_bar_column_width(&self, cell_width: f64) -> f64 {
        if self.bar_series.is_empty() {
            return -COLUMN_GAP;
        }
        let legend_width = self.build_legend().measure_size(cell_width).width;
        legend_width.max(self.measure_bar_label_width() + MIN_BAR_COLUMN_WIDTH)
    }

    /// Returns the width that the other columns leave for the first.
    fn compute_max_name_width(&self, cell_width: f64) -> f64 {
        compute_remaining_width(&self.collect_text_columns()[1..], cell_width)
            - self.measure_min_bar_column_width(cell_width)
            - COLUMN_GAP
    }

    /// Returns the first cell of each row, shortened as little as `cell_width` allows.
    fn fit_names(&self, cell_width: f64) -> Vec<String> {
        let names = self.rows.iter().map(|row| row.leading_cells[0].as_str()).collect_vec();
        let max_width = self.compute_max_name_width(cell_width);
        let char_count = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        (MIN_NAME_CHARS + 1..=char_count)
            .rev()
            .map(|max_chars| shorten_labels(&names, max_chars))
            .find(|labels| measure_max_width(labels.iter().map(String::as_str)) <= max_width)
            .unwrap_or_else(|| shorten_labels(&names, MIN_NAME_CHARS))
    }
}

/// Returns the part of `width` that remains after `text_columns` and their gaps.
fn compute_remaining_width(text_columns: &[Vec<&str>], width: f64) -> f64 {
    let widths = text_columns.iter().map(|cells| measure_max_width(cells.iter().copied()));
    width - widths.map(|width| width + COLUMN_GAP).sum::<f64>()
}

fn measure_max_width<'a>(cells: impl IntoIterator<Item = &'a str>) -> f64 {
    cells.into_iter().map(|text| TextStyle::LABEL.measure_width(text)).fold(0.0, f64::max)
}

impl Panel for TablePanel {
    /// As wide as a chart's axis, which keeps the two columns of panels even.
    fn measure_margins(&self, _: Size) -> Insets {
        Insets::new(0.0, 0.0, 50.0, 0.0)
    }

    fn can_fit(&self, _: Size, cell: Size) -> bool {
        let name_width = if self.has_data_names {
            RESERVED_NAME_WIDTH
        } else {
            measure_max_width(self.collect_text_columns().swap_remove(0))
        };
        let row_height =
            (self.bar_series.len() as f64 * BAR_HEIGHT + 3.0).max(TextStyle::LABEL.line_height());
        name_width <= self.compute_max_name_width(cell.width)
            && HEADER_HEIGHT + self.rows.len() as f64 * row_height <= cell.height
    }

    fn draw(&self, canvas: &mut Canvas, _: Rect, cell: Rect) -> Result<()> {
        let row_height =
            ((cell.height() - HEADER_HEIGHT) / self.rows.len().max(1) as f64).min(44.0);
        let get_row_top = |row: usize| cell.y0 + HEADER_HEIGHT + row as f64 * row_height;
        for row in 0..self.rows.len().max(1) {
            let y = canvas.snap_to_pixel(get_row_top(row)) + 0.5 / canvas.scale;
            canvas.stroke_shape(
                Line::new((cell.x0, y), (cell.x1, y)),
                StrokeStyle::new(
                    if row == 0 { ColorRole::Muted } else { ColorRole::GridLine },
                    0.5,
                ),
            );
        }
        let names = self.fit_names(cell.width());
        let mut text_columns = self.collect_text_columns();
        text_columns[0].splice(1.., names.iter().map(String::as_str));
        let bar_column_width = compute_remaining_width(&text_columns, cell.width());
        // With no bars, the text columns are spread over the whole width.
        let gap_count = self.leading_headers.len() + self.trailing_headers.len() - 1;
        let extra_gap = if self.bar_series.is_empty() {
            (bar_column_width + COLUMN_GAP) / gap_count as f64
        } else {
            0.0
        };
        let (mut x, mut bars_left) = (cell.x0, cell.x0);
        for (column, cells) in text_columns.into_iter().enumerate() {
            let width = measure_max_width(cells.iter().copied());
            let (anchor, align) =
                if column == 0 { (x, ALIGN_LEFT) } else { (x + width, ALIGN_RIGHT) };
            TextStyle::NOTE.shape_line(cells[0]).draw(
                canvas,
                (anchor, cell.y0 + HEADER_HEIGHT / 2.0 + 1.5),
                align,
            );
            for (row, text) in cells[1..].iter().enumerate() {
                TextStyle::LABEL.shape_line(text).draw(
                    canvas,
                    (anchor, get_row_top(row) + row_height / 2.0),
                    align,
                );
            }
            x += width + COLUMN_GAP + extra_gap;
            if column + 1 == self.leading_headers.len() && !self.bar_series.is_empty() {
                (bars_left, x) = (x, x + bar_column_width + COLUMN_GAP);
            }
        }

        self.build_legend().draw(canvas, Point::new(bars_left, cell.y0 + 2.0), cell.width());
        self.draw_bars(canvas, bars_left, bar_column_width, |row| {
            get_row_top(row) + row_height / 2.0
        });
        Ok(())
    }
}
