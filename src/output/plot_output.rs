//! What a plot builds: a figure that has not been laid out, and its results.

use std::any::Any;

use serde_json::Value;

use crate::message::Message;
use crate::render::layout::FigureSpec;

/// The results that a plot computes besides its figure, such as a [`Diagnosis`](crate::Diagnosis).
pub trait Findings: Any + Send + Sync {
    /// The keys that it adds to a figure's JSON.
    fn json(&self) -> Value;

    /// The text that the command prints for it, if any.
    fn summary(&self) -> Option<String>;
}

pub struct PlotOutput {
    pub figure: FigureSpec,
    pub notes: Vec<Message>,
    pub findings: Option<Box<dyn Findings>>,
    /// The findings as text.
    pub summary: Option<Message>,
}

impl PlotOutput {
    pub fn new(figure: FigureSpec, notes: Vec<Message>) -> Self {
        Self { figure, notes, findings: None, summary: None }
    }

    pub fn with_findings(self, findings: impl Findings, summary: Option<Message>) -> Self {
        Self { findings: Some(Box::new(findings)), summary, ..self }
    }
}
