//! The Lanescope engine.
