//! The tables and the JSON that the commands print.

mod gpus;
mod listing;
pub(crate) mod statistics;

pub use gpus::{gpus_json, gpus_table};
pub use listing::listings_json;
pub use statistics::{Row, statistics_json, statistics_table};
