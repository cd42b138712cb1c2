//! The Table and History views.

use skipmap::protocol::VacuumFault;

use super::Text;

phrases! {
    table_view() = "Table", "Tabela";
    history_view() = "History and VACUUM", "Histórico e VACUUM";
    maintained_sample_name() = "A month of upkeep", "Um mês de manutenção";
    maintained_sample_summary() = "Updates, deletes and an OPTIMIZE. See what VACUUM frees.", "Updates, deletes e um OPTIMIZE. Veja o que o VACUUM libera.";
}

impl Text {
    pub fn vacuum_fault(self, fault: &VacuumFault) -> String {
        format!("{fault:?}")
    }
}
