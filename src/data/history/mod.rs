//! The history of each series, which gives the scale of MASE and RMSSE.

pub mod read;
pub mod scale;
