//! File lifetimes, and what VACUUM would delete.
