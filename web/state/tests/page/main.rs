//! The page without a browser: its state, joined to two real engines.

mod browser;
mod choices;
mod lessons;
mod llc;
mod opening;
mod properties;
mod run;
mod target_tables;
mod texts;
mod truth;
