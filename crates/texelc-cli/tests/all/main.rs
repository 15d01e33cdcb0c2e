//! Runs the `texelc` binary as a user does.

mod analyze;
mod compile;
mod llc;
mod machine_code;
mod run;
mod sandbox;
mod streams;
