//! Builds the text about a lakehouse, a folder that holds several tables.

use skipmap::protocol::Lakehouse;

use super::language::Text;
use super::markup::{code, strong};

const NAMES_LISTED: usize = 5;

phrases! {
    tables() = "lakehouse.tables";
    all_tables() = "lakehouse.all_tables";
    open_table() = "lakehouse.open_table";
    format() = "lakehouse.format";
    choose_a_table() = "lakehouse.choose_a_table";
    no_table_chosen() = "lakehouse.no_table_chosen";
    table_closed() = "lakehouse.table_closed";
}

impl Text {
    fn some_names(self, names: &[String]) -> String {
        let listed = Vec::from_iter(names.iter().take(NAMES_LISTED).map(|name| code(name))).join(", ");
        if names.len() > NAMES_LISTED { listed + "…" } else { listed }
    }

    pub fn lakehouse_headline(self, lakehouse: &Lakehouse) -> String {
        let count = strong(&self.number(lakehouse.tables.len() as u64));
        match lakehouse.tables.iter().filter(|table| table.size.is_err()).count() {
            0 => say!(self, "lakehouse.folder_holds_tables", count),
            1 => say!(self, "lakehouse.folder_holds_tables_1", count),
            broken => say!(self, "lakehouse.folder_holds_tables_cannot", count, broken),
        }
    }

    pub fn no_such_table(self, name: &str, known: &[String]) -> String {
        let (name, names) = (code(name), self.some_names(known));
        match known {
            [] => say!(self, "lakehouse.no_table_switch_open", name),
            _ => say!(self, "lakehouse.folder_no_table_choose", name, names),
        }
    }

    pub fn folders_merged(self, folders: &[String]) -> String {
        let names = self.some_names(folders);
        say!(self, "lakehouse.read_one_table_since", names)
    }
}
