//! Plain data shared by the engine and its front ends.
