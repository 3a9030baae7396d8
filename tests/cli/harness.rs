//! Runs the `errsurf` binary in a temporary directory, and asserts on its output.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

pub const BINARY_PATH: &str = env!("CARGO_BIN_EXE_errsurf");
/// A CSV file of three rows whose MAE is 10000.
pub const HOUSES_CSV: &str = "actual,predicted\n200000,210000\n150000,140000\n300000,310000\n";

pub fn resolve_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary working directory, deleted on drop.
pub struct TestDir(tempfile::TempDir);

#[derive(Debug)]
pub struct RunOutput {
    /// `None` if a signal terminated the process.
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TestDir {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_file(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self::new().add_file(name, contents)
    }

    pub fn add_file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Copies the file or directory `source`, relative to the project root, to `name`.
    pub fn copy_from_project(self, source: &str, name: &str) -> Self {
        let source = resolve_project_path(source);
        if source.is_file() {
            return self.add_file(name, std::fs::read(source).unwrap());
        }
        list_files_recursively(&source).into_iter().fold(self, |directory, file| {
            directory.add_file(&format!("{name}/{file}"), std::fs::read(source.join(file)).unwrap())
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn list_files(&self) -> Vec<String> {
        list_files_recursively(self.0.path())
    }

    /// Splits `args` by POSIX shell rules.
    pub fn build_command(&self, args: &str) -> Command {
        let mut command = Command::new(BINARY_PATH);
        command.current_dir(self.0.path()).args(shlex::split(args).unwrap());
        command
    }

    pub fn run(&self, args: &str) -> RunOutput {
        RunOutput::capture(&mut self.build_command(args))
    }

    /// Runs `script` in `sh`, with the binary under test first on `PATH`.
    #[cfg(unix)]
    pub fn run_shell(&self, script: &str) -> RunOutput {
        let binary_directory = Path::new(BINARY_PATH).parent().unwrap().display();
        let path = format!("{binary_directory}:{}", std::env::var("PATH").unwrap());
        RunOutput::capture(
            Command::new("sh").args(["-ec", script]).env("PATH", path).current_dir(&self.0),
        )
    }

    #[track_caller]
    pub fn run_ok(&self, args: &str) -> RunOutput {
        let run = self.run(args);
        assert_eq!(run.exit_code, Some(0), "{args}: {run:?}");
        run
    }

    #[track_caller]
    pub fn run_json(&self, args: &str) -> Value {
        serde_json::from_str(&self.run_ok(&format!("{args} --json")).stdout).unwrap()
    }

    /// Asserts that `args` fails with `exit_code` and one error that contains all `substrings`, and
    /// that it creates no file.
    #[track_caller]
    pub fn assert_fails(&self, args: &str, exit_code: i32, substrings: &[&str]) {
        let files_before = self.list_files();
        self.run(args).assert_error(exit_code, substrings);
        assert_eq!(self.list_files(), files_before, "{args}");
    }
}

impl RunOutput {
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { exit_code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn assert_error(&self, exit_code: i32, substrings: &[&str]) {
        assert_eq!(self.exit_code, Some(exit_code), "{self:?}");
        assert_eq!(self.stderr.lines().filter(|line| line.starts_with("error: ")).count(), 1);
        assert!(!self.stderr.contains("panicked"), "{self:?}");
        assert_contains_all(&self.stderr, substrings);
    }
}

/// Returns the sorted paths of the files under `directory`, relative to it.
pub fn list_files_recursively(directory: &Path) -> Vec<String> {
    let entries =
        walkdir::WalkDir::new(directory).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files
        .map(|file| {
            file.path().strip_prefix(directory).unwrap().to_string_lossy().replace('\\', "/")
        })
        .collect()
}

#[track_caller]
pub fn assert_contains_all(text: &str, substrings: &[&str]) {
    for substring in substrings {
        assert!(text.contains(substring), "expected `{substring}` in:\n{text}");
    }
}

/// Compares with a relative `tolerance`. NaN equals NaN.
pub fn is_close(actual: f64, expected: f64, tolerance: f64) -> bool {
    actual == expected
        || (actual.is_nan() && expected.is_nan())
        || (expected.is_finite() && (actual - expected).abs() <= tolerance * expected.abs())
}

#[track_caller]
pub fn assert_close(actual: &Value, expected: f64, tolerance: f64) {
    let is_within_tolerance =
        actual.as_f64().is_some_and(|actual| is_close(actual, expected, tolerance));
    assert!(is_within_tolerance, "expected {expected}, got {actual}");
}

/// Asserts that `document` has `null` at the JSON `pointer`. Indexing also yields `null` for a
/// missing key, which this rejects.
#[track_caller]
pub fn assert_null_at(document: &Value, pointer: &str) {
    assert_eq!(document.pointer(pointer), Some(&Value::Null), "{pointer} in {document}");
}

pub fn to_numbers(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

pub fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}
