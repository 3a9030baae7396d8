//! Guides: axes, colorbars, legends, labels and annotations.

pub mod annotations;
pub mod axes2d;
pub mod band_key;
pub mod callouts;
pub mod colorbar;
mod colorbar_ticks;
mod curve_index;
pub mod curve_labels;
pub mod hatch;
pub mod inline_labels;
pub mod legend;
pub mod occupancy_grid;
mod plotters_adapter;
pub mod ticks;
