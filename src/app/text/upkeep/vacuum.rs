//! What a VACUUM does, and to which files.

use skipmap::protocol::VacuumFault;
use skipmap::protocol::upkeep::{
    Clock, Entry, Mode, Outlook, RETENTION_CHECK_SETTING, RETENTION_PROPERTY, Reason, Risk, VacuumStepKind,
};

use crate::text::{Noun, Text, code, strong};

phrases! {
    vacuum_retention() = "Retention", "Retenção";
    vacuum_own_retention() = "the table's own", "a da tabela";
    vacuum_property() = "Table property", "Propriedade da tabela";
    vacuum_now() = "Now (UTC)", "Agora (UTC)";
    vacuum_reset_now() = "Back to the present", "Voltar ao presente";
    vacuum_no_list() = "No VACUUM list for this table", "Sem lista do VACUUM para esta tabela";
    vacuum_risky(files) = "Look at these first: {files}", "Veja estes primeiro: {files}";
    vacuum_to_delete(count) = "To delete ({count})", "A apagar ({count})";
    vacuum_kept(count) = "Dead, but kept ({count})", "Mortos, mas mantidos ({count})";
    vacuum_export() = "Export CSV", "Exportar CSV";
    vacuum_files() = "Files", "Arquivos";
    vacuum_file() = "File", "Arquivo";
    vacuum_why() = "Why", "Motivo";
    vacuum_stale() = "For the last valid statement", "Para o último comando válido";
    vacuum_none() = "None.", "Nenhum.";
    vacuum_commands() = "Run it yourself", "Execute você mesmo";
    vacuum_deletes_nothing() = "Skipmap itself deletes nothing.", "O Skipmap não apaga nada.";
    vacuum_use_file_times() = "Use the files as they are", "Usar os arquivos como estão";
    vacuum_use_log_times() = "Go by the log", "Seguir o log";
}

impl Text {
    pub fn vacuum_headline(self, outlook: &Outlook) -> String {
        if outlook.deleted.files == 0 && outlook.lost.is_none() {
            return say!(self, "VACUUM has nothing to delete", "O VACUUM não tem nada para apagar");
        }
        let about = match outlook.by_other_release.filter(|_| outlook.is_release_assumed) {
            _ if outlook.is_estimated() => say!(self, "about ", "cerca de "),
            Some(other) if other != outlook.deleted => say!(self, "at most ", "no máximo "),
            _ => String::new(),
        };
        let freed = strong(&format!("{about}{}", self.bytes(outlook.deleted.bytes)));
        let Some(lost) = &outlook.lost else {
            return say!(
                self,
                "VACUUM frees {freed}, and no version is lost",
                "O VACUUM libera {freed}, e nenhuma versão se perde"
            );
        };
        let (count, first, last) = (self.number(lost.count), lost.first, lost.last);
        let versions = strong(&match lost.count {
            1 => say!(self, "version {first}", "a versão {first}"),
            all if all == last - first + 1 => say!(self, "versions {first}–{last}", "as versões {first}–{last}"),
            _ => say!(self, "{count} of versions {first}–{last}", "{count} das versões {first}–{last}"),
        });
        match lost.count {
            1 => say!(
                self,
                "VACUUM frees {freed}; {versions} stops working",
                "O VACUUM libera {freed}; {versions} deixa de funcionar"
            ),
            _ => say!(
                self,
                "VACUUM frees {freed}; {versions} stop working",
                "O VACUUM libera {freed}; {versions} deixam de funcionar"
            ),
        }
    }

    /// What follows the headline.
    pub fn vacuum_summary(self, outlook: &Outlook) -> String {
        let (files, period) =
            (self.count(outlook.deleted.files, Noun::File), self.retention_period(outlook.used_hours));
        match (&outlook.lost, outlook.next_due) {
            (Some(lost), _) => {
                let (first, last) = (self.utc_day(lost.first_time), self.utc_day(lost.last_time));
                let dates = if first == last { first } else { say!(self, "{first} to {last}", "{first} a {last}") };
                say!(
                    self,
                    "It deletes {files}. Time travel is lost for the commits of {dates}.",
                    "Ele apaga {files}. O time travel se perde para os commits de {dates}."
                )
            }
            _ if outlook.deleted.files > 0 => say!(self, "It deletes {files}.", "Ele apaga {files}."),
            (_, Some(due)) => {
                let due = self.utc_moment(Some(due));
                say!(
                    self,
                    "That is normal: dead files are kept for {period}. The first can go on {due} UTC.",
                    "Isso é normal: arquivos mortos ficam por {period}. O primeiro pode sair em {due} UTC."
                )
            }
            _ if outlook.kept.files > 0 => say!(
                self,
                "The dead files that remain are out of this command's reach.",
                "Os arquivos mortos que restam estão fora do alcance deste comando."
            ),
            _ => say!(
                self,
                "That is normal: no dead file is left. Updates, deletes and OPTIMIZE make them.",
                "Isso é normal: não resta arquivo morto. Updates, deletes e OPTIMIZE é que os geram."
            ),
        }
    }

    /// Which clock was used, and what cannot be seen.
    pub fn vacuum_basis(self, outlook: &Outlook) -> String {
        let mut sentences = vec![match outlook.clock {
            Clock::Files => say!(
                self,
                "Exact for this folder, by the files' own times.",
                "Exato para esta pasta, pelas datas dos próprios arquivos."
            ),
            Clock::Log if outlook.is_estimated() => say!(
                self,
                "Estimated from the log and its clock. Without the whole folder, untracked files cannot be seen, nor what an unlogged VACUUM took.",
                "Estimado pelo log e pelo relógio dele. Sem a pasta inteira, não dá para ver arquivos não rastreados, nem o que um VACUUM não registrado levou."
            ),
            Clock::Log => say!(
                self,
                "Exact sizes, and ages by the log's clock: the files have lost their times, as in a download.",
                "Tamanhos exatos, e idades pelo relógio do log: os arquivos perderam suas datas, como num download."
            ),
        }];
        if outlook.elsewhere > 0 {
            let files = self.count(outlook.elsewhere, Noun::File);
            sentences.push(say!(
                self,
                "Not judged: {files} at absolute addresses.",
                "Fora da análise: {files} em endereços absolutos."
            ));
        }
        sentences.extend(outlook.by_other_clock.map(|other| {
            let other = self.files_and_bytes(other);
            match outlook.clock {
                Clock::Log => say!(
                    self,
                    "On this copy as it is, Spark would delete {other}.",
                    "Nesta cópia como está, o Spark apagaria {other}."
                ),
                Clock::Files => say!(self, "By the log, it would delete {other}.", "Pelo log, ele apagaria {other}."),
            }
        }));
        sentences.join(" ")
    }

    pub fn vacuum_mode(self, mode: Mode) -> String {
        match mode {
            Mode::Full => say!(
                self,
                "FULL, Spark's default, lists the whole folder. delta-rs defaults to LITE.",
                "FULL, o padrão do Spark, lista a pasta inteira. O padrão do delta-rs é LITE."
            ),
            Mode::Lite => say!(
                self,
                "LITE reads only the log, so untracked files stay. It is the default in delta-rs, whose rules differ a little.",
                "LITE lê só o log, então arquivos não rastreados ficam. É o padrão do delta-rs, cujas regras diferem um pouco."
            ),
        }
    }

    pub fn vacuum_step(self, step: VacuumStepKind) -> String {
        match step {
            VacuumStepKind::SetRetention => say!(
                self,
                "Change the table's retention, for every later VACUUM too.",
                "Mude a retenção da tabela, também para todo VACUUM futuro."
            ),
            VacuumStepKind::DryRun => say!(self, "List the files, and compare.", "Liste os arquivos e compare."),
            VacuumStepKind::Delete => {
                say!(self, "Delete them. This cannot be undone.", "Apague-os. Isso não tem volta.")
            }
        }
    }

    pub fn vacuum_reason(self, entry: &Entry) -> String {
        let when = self.utc_day(entry.time);
        let by = match (entry.version, &entry.operation) {
            (Some(version), Some(operation)) => say!(
                self,
                "by {operation} (version {version}) on {when}",
                "por {operation} (versão {version}) em {when}"
            ),
            (Some(version), None) => say!(self, "in version {version} on {when}", "na versão {version} em {when}"),
            _ => say!(self, "on {when}", "em {when}"),
        };
        match entry.reason {
            Reason::Removed => say!(self, "Removed {by}", "Removido {by}"),
            Reason::DeletionVector if entry.time.is_none() => say!(self, "Deletion vector", "Vetor de exclusão"),
            Reason::DeletionVector => say!(self, "Deletion vector, dropped {by}", "Vetor de exclusão, descartado {by}"),
            Reason::ChangeData => say!(self, "Change data, written {by}", "Change data, gravado {by}"),
            Reason::NeverCommitted => say!(self, "Never committed", "Nunca entrou em um commit"),
            Reason::NotInLog => say!(self, "Not named by the log that is left", "O log que resta não o menciona"),
        }
    }

    pub fn vacuum_due(self, due: Option<i64>) -> String {
        let moment = self.utc_moment(due);
        match due {
            Some(_) => say!(self, "Can go on {moment} UTC.", "Pode sair em {moment} UTC."),
            None => say!(self, "This command never reaches it.", "Este comando nunca o alcança."),
        }
    }

    pub fn vacuum_risk(self, risk: Risk) -> String {
        match risk {
            Risk::LatestNeedsIt => say!(
                self,
                "The latest version needs it, but VACUUM does not see that. Do not run it.",
                "A versão mais recente precisa dele, mas o VACUUM não vê isso. Não o execute."
            ),
            Risk::RetainedVersionNeedsIt => {
                say!(self, "A version within the retention needs it.", "Uma versão dentro da retenção precisa dele.")
            }
            Risk::OtherTable => say!(
                self,
                "It belongs to another table inside this folder. Move that table out.",
                "Pertence a outra tabela dentro desta pasta. Tire essa tabela daqui."
            ),
            Risk::NotTableData => say!(
                self,
                "It does not look like table data. Move it out to keep it.",
                "Não parece ser dado da tabela. Tire-o da pasta para mantê-lo."
            ),
            Risk::NewerThanLog => say!(
                self,
                "It is newer than the last commit: a write may be under way, or this log may be stale.",
                "É mais novo que o último commit: pode haver uma gravação em curso, ou este log está defasado."
            ),
            Risk::UnknownAge => say!(
                self,
                "Its age is unknown: a failed write, one under way, or newer than this log.",
                "Sua idade é desconhecida: uma gravação que falhou, uma em curso, ou mais novo que este log."
            ),
        }
    }

    pub fn vacuum_fault(self, fault: &VacuumFault) -> String {
        match fault {
            VacuumFault::ExportedByName => say!(
                self,
                "This table was exported by name, since its path is closed. Without its log and its folder, dead files cannot be seen. Run VACUUM with DRY RUN in the notebook instead.",
                "Esta tabela foi exportada pelo nome, pois seu caminho é fechado. Sem o log e a pasta, não dá para ver os arquivos mortos. Rode VACUUM com DRY RUN no notebook."
            ),
            VacuumFault::InDoubt(notice) => {
                let notice = self.notice(notice);
                say!(
                    self,
                    "Live files could pass for dead ones. {notice}",
                    "Arquivos vivos poderiam passar por mortos. {notice}"
                )
            }
            VacuumFault::LogDisagrees(version) => {
                let log = code("_delta_log");
                say!(
                    self,
                    "The log's files disagree about version {version}, so live files could pass for dead ones. Copy the whole {log} again.",
                    "Os arquivos do log divergem sobre a versão {version}, então arquivos vivos poderiam passar por mortos. Copie de novo todo o {log}."
                )
            }
            VacuumFault::UnknownFeature(name) => {
                let (name, command) = (code(name), code("VACUUM … DRY RUN"));
                say!(
                    self,
                    "The table uses {name}, which Skipmap does not know and which may own files. Use your engine's {command}.",
                    "A tabela usa {name}, que o Skipmap não conhece e que pode ter arquivos próprios. Use o {command} do seu motor."
                )
            }
            VacuumFault::BadRetention(value) => {
                let (property, value, example) = (code(RETENTION_PROPERTY), code(value), code("interval 7 days"));
                say!(
                    self,
                    "{property} is {value}, which is not a valid interval. Set it to one such as {example}.",
                    "{property} vale {value}, que não é um intervalo válido. Defina um como {example}."
                )
            }
            VacuumFault::RetentionTooShort(hours) => {
                let setting = code(RETENTION_CHECK_SETTING);
                say!(
                    self,
                    "Spark refuses a retention under the table's {hours} hours, unless {setting} is false.",
                    "O Spark recusa uma retenção abaixo das {hours} horas da tabela, a menos que {setting} seja false."
                )
            }
            VacuumFault::NoLite(platform) => self.vacuum_no_lite(&self.platform_name(*platform)),
            VacuumFault::LiteLacksCommits => {
                let error = code("DELTA_CANNOT_VACUUM_LITE");
                say!(
                    self,
                    "Commits that LITE must read have been cleaned up, so Spark raises {error}. Use FULL.",
                    "Commits que o LITE precisa ler já foram limpos, então o Spark gera {error}. Use FULL."
                )
            }
        }
    }
}
