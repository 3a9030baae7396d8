//! The crate's error type. It is called `Failure` because "error" means prediction error here.

use std::ops::Deref;
use std::sync::Arc;
use std::{fmt, io};

use crate::message::{Message, MessageSyntax, RustSyntax, message};
use crate::util::text::sanitize_lines;

/// Why a request failed. The variant is the kind of failure.
///
/// The message gives the location, then what was expected and what was received, then the fix. It
/// names options as the builder methods do, and [`options`](Self::options) lists them.
///
/// ```
/// use errsurf::{Failure, Figure, Kind};
///
/// let failure = Figure::new(Kind::Contour, ["mae"]).set("font-size", "large").unwrap_err();
/// assert!(matches!(failure, Failure::Request(_)));
/// assert_eq!(failure.options(), ["font_size"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// An option or an argument is invalid. The command line exits with 2.
    Request(FailureMessage),
    /// An input file's contents are invalid. The command line exits with 1.
    Data(FailureMessage),
    /// A file could not be read or written. The command line exits with 1.
    Io(io::ErrorKind, IoMessage),
}

/// The message of a [`Failure::Request`] or a [`Failure::Data`]. It dereferences to its text.
#[derive(Clone, PartialEq, Eq)]
pub struct FailureMessage {
    message: Message,
    /// `message` in the syntax of the Rust API.
    text: String,
}

impl FailureMessage {
    fn new(message: Message) -> Self {
        Self { text: sanitize_lines(&message.format::<RustSyntax>()), message }
    }
}

impl From<String> for FailureMessage {
    fn from(text: String) -> Self {
        Self::new(text.into())
    }
}

impl From<&str> for FailureMessage {
    fn from(text: &str) -> Self {
        Self::new(text.into())
    }
}

impl Deref for FailureMessage {
    type Target = String;

    fn deref(&self) -> &String {
        &self.text
    }
}

impl fmt::Debug for FailureMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.text, formatter)
    }
}

impl fmt::Display for FailureMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// The message of a [`Failure::Io`]: the operation that failed, and its path.
///
/// The system's error is not part of the text. It is the failure's
/// [`source`](std::error::Error::source).
#[derive(Clone, Debug)]
pub struct IoMessage {
    operation: FailureMessage,
    cause: Arc<io::Error>,
}

impl PartialEq for IoMessage {
    fn eq(&self, other: &Self) -> bool {
        self.operation == other.operation && self.cause.kind() == other.cause.kind()
    }
}

impl Eq for IoMessage {}

impl fmt::Display for IoMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.operation)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.payload())
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Io(_, message) => Some(&*message.cause),
            Self::Request(_) | Self::Data(_) => None,
        }
    }
}

/// The result of anything that can fail in this crate.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    /// Creates a [`Failure::Request`].
    pub(crate) fn usage(message: impl Into<Message>) -> Self {
        Self::Request(FailureMessage::new(message.into()))
    }

    /// Creates a [`Failure::Data`].
    pub(crate) fn data(message: impl Into<Message>) -> Self {
        Self::Data(FailureMessage::new(message.into()))
    }

    /// Creates a [`Failure::Io`] for a file that could not be read.
    pub(crate) fn from_read_error(path: impl fmt::Display, cause: io::Error) -> Self {
        Self::from_io_error(message!("cannot read {path}"), cause)
    }

    /// Creates a [`Failure::Io`] for a file that could not be written.
    pub(crate) fn from_write_error(path: impl fmt::Display, cause: io::Error) -> Self {
        Self::from_io_error(message!("cannot write {path}"), cause)
    }

    fn from_io_error(operation: Message, cause: io::Error) -> Self {
        let operation = FailureMessage::new(operation);
        Self::Io(cause.kind(), IoMessage { operation, cause: Arc::new(cause) })
    }

    /// Prefixes the message with `location`: an option, a file or a line.
    pub(crate) fn with_context(mut self, location: impl Into<Message>) -> Self {
        let (Self::Request(payload)
        | Self::Data(payload)
        | Self::Io(_, IoMessage { operation: payload, .. })) = &mut self;
        let message = message!("{location}: {rest}", location = location, rest = &payload.message);
        *payload = FailureMessage::new(message);
        self
    }

    /// The options that the message refers to, each once, by the names of their builder methods.
    pub fn options(&self) -> Vec<&'static str> {
        let keys = self.payload().message.options().map(|option| option.key);
        itertools::Itertools::unique(keys).collect()
    }

    /// Returns the whole message, which for an I/O failure ends with the system's error.
    pub(crate) fn to_message(&self) -> Message {
        let message = &self.payload().message;
        match self {
            Self::Io(_, IoMessage { cause, .. }) => {
                message!("{operation}: {cause}", operation = message)
            }
            Self::Request(_) | Self::Data(_) => message.clone(),
        }
    }

    /// Formats [`Self::to_message`] in the syntax `S`, without control characters.
    pub(crate) fn format<S: MessageSyntax>(&self) -> String {
        sanitize_lines(&self.to_message().format::<S>())
    }

    fn payload(&self) -> &FailureMessage {
        match self {
            Self::Request(payload) | Self::Data(payload) => payload,
            Self::Io(_, message) => &message.operation,
        }
    }
}

/// Returns a [`Failure::Request`] from the enclosing function. Takes the arguments of `message!`.
macro_rules! bail_usage {
    ($($args:tt)+) => {
        return Err($crate::failure::Failure::usage($crate::message::message!($($args)+)))
    };
}
pub(crate) use bail_usage;

/// Returns a [`Failure::Data`] from the enclosing function. Takes the arguments of `message!`.
macro_rules! bail_data {
    ($($args:tt)+) => {
        return Err($crate::failure::Failure::data($crate::message::message!($($args)+)))
    };
}
pub(crate) use bail_data;
