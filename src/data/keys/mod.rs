//! Keys (ids, model names and group labels), and the operations that match rows by key.

pub mod groups;
pub mod join;
pub mod key_column;
pub mod normalize;
pub mod pairing;
