//! The source of a table: a path, or contents that are already in memory.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::format::dataframe::DataFrame;
use crate::failure::Result;
use crate::option::{OptionValue, Setting, ValueSyntax};

/// A data file. It converts from any `AsRef<Path>`, such as `&str`, `String` or `PathBuf`. The path
/// `-` is standard input. [`Input::in_memory`] takes a file's contents instead.
///
/// ```
/// use errsurf::prelude::*;
///
/// let from_path = DataOptions::default().truth("solution.csv");
/// let contents = errsurf::Input::in_memory("solution.csv", "id,actual\n1,2.5\n".as_bytes());
/// let from_memory = DataOptions::default().truth(contents);
/// ```
#[derive(Clone)]
pub struct Input {
    /// For in-memory contents, the name to use in messages.
    pub(crate) path: PathBuf,
    pub(super) contents: Option<InMemoryContents>,
}

#[derive(Clone)]
pub enum InMemoryContents {
    Text(Arc<[u8]>),
    #[cfg_attr(not(feature = "python"), allow(dead_code, reason = "only Python has data frames"))]
    DataFrame(Arc<dyn DataFrame>),
}

impl Input {
    /// Creates an input from the `bytes` of a text file, such as a CSV. Messages call it `name`.
    pub fn in_memory(name: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { path: name.into(), contents: Some(InMemoryContents::Text(bytes.into())) }
    }

    #[cfg(feature = "python")]
    pub(crate) fn from_data_frame(name: &str, data_frame: impl DataFrame + 'static) -> Self {
        let contents = InMemoryContents::DataFrame(Arc::new(data_frame));
        Self { path: name.into(), contents: Some(contents) }
    }

    pub(crate) fn is_stdin(&self) -> bool {
        self.contents.is_none() && self.path == Path::new("-")
    }

    /// Stores this input in the option `name`, since a [`Setting`] cannot carry in-memory contents.
    /// Returns false if there is no such option, or if it does not take an `Input`.
    #[cfg(any(feature = "python", feature = "web"))]
    pub(crate) fn assign_to_option(
        self,
        options: &mut dyn crate::option::OptionGroup,
        name: &str,
    ) -> bool {
        let mut fields = options.fields_mut().into_iter();
        let Some((_, storage)) = fields.find(|(spec, _)| spec.has_name(name)) else { return false };
        let storage: &mut dyn std::any::Any = storage;
        if let Some(inputs) = storage.downcast_mut::<Vec<Self>>() {
            *inputs = vec![self];
        } else if let Some(input) = storage.downcast_mut::<Option<Self>>() {
            *input = Some(self);
        } else {
            return false;
        }
        true
    }
}

impl<T: AsRef<Path>> From<T> for Input {
    fn from(path: T) -> Self {
        Self { path: path.as_ref().to_owned(), contents: None }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

impl OptionValue for Input {
    const SYNTAX: ValueSyntax = PathBuf::SYNTAX;

    fn parse_setting(setting: &Setting) -> Result<Self> {
        PathBuf::parse_setting(setting).map(Self::from)
    }

    fn file_path(&self) -> Option<&Path> {
        self.contents.is_none().then_some(&self.path)
    }

    fn rebase_path(&mut self, base_directory: &Path) {
        self.path.rebase_path(base_directory);
    }
}

/// Returns each input's file stem, without any `.gz`. If two are equal, returns the full paths.
pub fn shorten_file_names(inputs: &[Input]) -> Vec<String> {
    let paths = inputs.iter().map(|input| &input.path);
    let stems = paths.clone().map(|path| {
        let is_gzip = path.extension().is_some_and(|extension| extension == "gz");
        let uncompressed_path = if is_gzip { &path.with_extension("") } else { path };
        uncompressed_path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    });
    if stems.clone().all_unique() {
        stems.collect()
    } else {
        paths.map(|path| path.display().to_string()).collect()
    }
}
