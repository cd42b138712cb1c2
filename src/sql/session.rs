//! The session settings that give a query its meaning.

use crate::model::time::TimeZone;
use crate::model::{Schema, TableName};

#[derive(Clone, Debug)]
pub struct Session {
    pub zone: TimeZone,
    /// The instant that `current_date()` refers to, in microseconds.
    pub now: i64,
    pub assume_no_nan: bool,
    /// Set once the user has named the table.
    pub table_name: Option<TableName>,
}

impl Session {
    pub fn table_name<'a>(&'a self, schema: &'a Schema) -> &'a TableName {
        self.table_name.as_ref().unwrap_or(&schema.table_name)
    }
}
