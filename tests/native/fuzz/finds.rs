//! Inputs that once made the engine panic.
