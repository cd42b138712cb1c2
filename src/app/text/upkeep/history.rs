//! The timeline and the commits.

use skipmap::protocol::upkeep::{Bar, Fate};

use crate::text::{Noun, Text};

phrases! {
    history_needs_delta() = "Only a Delta table has a history", "Só uma tabela Delta tem histórico";
    history_needs_delta_how() = "Drop a Delta table, or just its _delta_log folder, to see its commits and what VACUUM would delete.", "Solte uma tabela Delta, ou só a pasta _delta_log, para ver os commits e o que o VACUUM apagaria.";
    history_timeline() = "Storage at each version", "Armazenamento em cada versão";
    history_peak(bytes) = "up to {bytes}; click one to open it", "até {bytes}; clique em uma para abri-la";
    history_live() = "live", "vivo";
    history_dead() = "dead (estimated)", "morto (estimado)";
    history_commits() = "Commits", "Commits";
    history_version() = "Version", "Versão";
    history_time() = "Time (UTC)", "Hora (UTC)";
    history_operation() = "Operation", "Operação";
    history_added() = "Added", "Adicionados";
    history_removed() = "Removed", "Removidos";
    history_state() = "State", "Estado";
    history_after_run() = "After this VACUUM", "Após este VACUUM";
    history_is_open(version) = "Version {version} is open", "A versão {version} está aberta";
    history_open(version) = "Open version {version}", "Abrir a versão {version}";
    history_see_query() = "See what a query reads here", "Ver o que uma consulta lê aqui";
    history_still_needed() = "Still needed by a stream, a clone or a Direct Lake model", "Ainda necessária para um stream, um clone ou um modelo Direct Lake";
    history_from_latest() = "VACUUM always works from the latest version.", "O VACUUM sempre parte da versão mais recente.";
}

impl Text {
    pub fn history_fate(self, fate: Fate) -> String {
        match fate {
            Fate::Readable => say!(self, "readable", "legível"),
            Fate::Blocked => say!(self, "too old for Delta 4.1+", "antiga demais no Delta 4.1+"),
            Fate::LogExpired => say!(self, "readable until the next checkpoint", "legível até o próximo checkpoint"),
            Fate::LogCleanedUp => say!(self, "lost to the log's cleanup", "perdida na limpeza do log"),
            Fate::LogGone => say!(self, "log is gone", "sem log"),
            Fate::Broken => say!(self, "broken already", "já quebrada"),
            Fate::Breaks => say!(self, "broken by this run", "quebra nesta execução"),
        }
    }

    pub fn history_updated(self, count: u64) -> String {
        let files = self.count(count, Noun::File);
        say!(
            self,
            "New deletion vectors or statistics for {files}",
            "Novos vetores de exclusão ou estatísticas para {files}"
        )
    }

    pub fn history_bar(self, bar: &Bar) -> String {
        let (first, last) = (bar.first, bar.last);
        let (live, dead) = (self.bytes(bar.live_bytes), self.bytes(bar.dead_bytes));
        let parts = [
            Some(match first == last {
                true => say!(self, "Version {last}", "Versão {last}"),
                false => say!(self, "Versions {first}–{last}", "Versões {first}–{last}"),
            }),
            bar.operation.clone(),
            bar.time.map(|_| self.utc_day(bar.time)),
            (bar.fate != Fate::LogGone)
                .then(|| say!(self, "{live} live, about {dead} dead", "{live} vivos, cerca de {dead} mortos")),
            Some(self.history_fate(bar.fate)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}
