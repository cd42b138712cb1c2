//! What a table's metadata says of its state.
