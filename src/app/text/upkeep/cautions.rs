//! What to know before running a VACUUM.

use skipmap::protocol::Platform;
use skipmap::protocol::upkeep::{LogCleanup, Needed, Outlook, RETENTION_CHECK_SETTING, RETENTION_PROPERTY, Release};

use crate::text::{Noun, Text, code, strong};

phrases! {
    vacuum_needed_until() = "Needed until", "Necessária até";
    vacuum_confirm() = "Confirm", "Confirmar";
    vacuum_try_property() = "Try it as the property", "Testar como propriedade";
    vacuum_keep_it(period) = "Try {period}", "Testar {period}";
    vacuum_see_them() = "See which", "Ver quais";
    vacuum_unmark() = "Unmark", "Desmarcar";
    vacuum_no_lite(platform) = "{platform} has no LITE, which came with Delta 3.3. Use FULL.", "{platform} não tem LITE, que chegou no Delta 3.3. Use FULL.";
}

impl Text {
    pub fn vacuum_short_retention(self, hours: u64) -> String {
        let period = self.retention_period(hours);
        if hours > 0 {
            return say!(
                self,
                "A write or a query that runs for over {period} may lose its files.",
                "Uma gravação ou consulta que dure mais de {period} pode perder seus arquivos."
            );
        }
        let warning = strong(&say!(
            self,
            "A retention of 0 hours can corrupt the table.",
            "Uma retenção de 0 horas pode corromper a tabela."
        ));
        say!(
            self,
            "{warning} It deletes the files of any concurrent write that has not committed yet. Stop every writer, stream and long query first.",
            "{warning} Ela apaga os arquivos de qualquer gravação simultânea que ainda não fez commit. Pare antes todo gravador, stream e consulta longa."
        )
    }

    /// The errors are Delta's own words.
    pub fn vacuum_refused(self, outlook: &Outlook, is_recent: bool) -> String {
        let error = code(match is_recent {
            true => "[DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT] The specified VACUUM retention period is too low…",
            false => "Are you sure you would like to vacuum files with such a low retention period?",
        });
        let (period, setting) =
            (self.retention_period(outlook.table_hours), code(&format!("{RETENTION_CHECK_SETTING} = false")));
        say!(
            self,
            "Below the table's {period}, Spark stops with {error} This is what happens with {setting}.",
            "Abaixo da retenção da tabela ({period}), o Spark para com {error} Isto é o que acontece com {setting}."
        )
    }

    /// For a `RETAIN` that one release honours and the other ignores. `confirmed` is the user's platform.
    pub fn vacuum_releases(self, outlook: &Outlook, confirmed: Option<Platform>, is_certain: bool) -> String {
        let (retain, property, period) =
            (code("RETAIN"), code(RETENTION_PROPERTY), self.retention_period(outlook.table_hours));
        let other = self.bytes(outlook.by_other_release.unwrap_or_default().bytes);
        let shown = match outlook.release {
            Release::UpTo40 => say!(
                self,
                "Shown is the worse case, where it is honoured; if it is ignored, {other} is freed.",
                "Aqui está o pior caso, em que ele é respeitado; se for ignorado, libera {other}."
            ),
            Release::From41 => say!(
                self,
                "Shown is the worse case, where it is ignored; if it is honoured, {other} is freed.",
                "Aqui está o pior caso, em que ele é ignorado; se for respeitado, libera {other}."
            ),
        };
        match confirmed.map(|platform| self.platform_name(platform)) {
            None => say!(
                self,
                "From Delta 4.1, {retain} is ignored. {shown} Which do you run?",
                "A partir do Delta 4.1, {retain} é ignorado. {shown} Qual você usa?"
            ),
            Some(platform) if is_certain => say!(
                self,
                "{platform} ignores {retain}, and keeps to the table's {period}. Set {property} instead.",
                "{platform} ignora {retain} e segue a retenção da tabela ({period}). Em vez dele, defina {property}."
            ),
            Some(platform) => say!(
                self,
                "{platform} may ignore {retain}, as Delta 4.1 does. {shown} {property} works on every release.",
                "{platform} pode ignorar {retain}, como o Delta 4.1. {shown} {property} funciona em qualquer versão."
            ),
        }
    }

    pub fn vacuum_long_retain(self, table_hours: u64) -> String {
        let (retain, property, period) = (code("RETAIN"), code(RETENTION_PROPERTY), self.retention_period(table_hours));
        say!(
            self,
            "A longer {retain} does not protect an old file that was removed over {period} ago. Raise {property} instead.",
            "Um {retain} maior não protege um arquivo antigo removido há mais de {period}. Em vez dele, aumente {property}."
        )
    }

    pub fn vacuum_has_risks(self, count: u64) -> String {
        let files = strong(&self.count(count, Noun::File));
        say!(
            self,
            "It also takes {files} that Skipmap cannot call safe to delete.",
            "Ele leva junto {files} cuja exclusão o Skipmap não pode dar como segura."
        )
    }

    pub fn vacuum_live_missing(self, count: u64) -> String {
        let files = self.count(count, Noun::File);
        say!(
            self,
            "The folder lacks {files} of the latest version. If this copy of the log is stale, live files look untracked: copy it again.",
            "A pasta não tem {files} da versão mais recente. Se esta cópia do log estiver defasada, arquivos vivos parecem não rastreados: copie-o de novo."
        )
    }

    pub fn vacuum_log_cleanup(self, cleanup: LogCleanup) -> String {
        let (LogCleanup { first, last, checkpoint, .. }, property) = (cleanup, code("delta.logRetentionDuration"));
        let versions = strong(&match first == last {
            true => say!(self, "version {first}", "a versão {first}"),
            false => say!(self, "versions {first}–{last}", "as versões {first}–{last}"),
        });
        match cleanup.by_this_run {
            true => say!(
                self,
                "This run's own commits write a checkpoint, at version {checkpoint}. Delta then deletes the commits older than {property}, and you lose {versions}. Raise that property first to prevent it.",
                "Os commits desta execução gravam um checkpoint, na versão {checkpoint}. O Delta então apaga os commits mais antigos que {property}, e você perde {versions}. Aumente antes essa propriedade para evitar isso."
            ),
            false => say!(
                self,
                "At the next checkpoint, in version {checkpoint}, Delta deletes the commits older than {property}, and you lose {versions}, with or without VACUUM.",
                "No próximo checkpoint, na versão {checkpoint}, o Delta apaga os commits mais antigos que {property}, e você perde {versions}, com ou sem VACUUM."
            ),
        }
    }

    pub fn vacuum_needed(self, needed: &Needed, now: i64) -> String {
        let version = needed.need.version;
        let Some(end) = needed.protected_until else {
            return say!(
                self,
                "Version {version} is lost already, and no retention brings it back.",
                "A versão {version} já se perdeu, e nenhuma retenção a traz de volta."
            );
        };
        let date = strong(&format!("{} UTC", self.utc_moment(Some(end))));
        let state = match (needed.kept, end > now) {
            (false, _) => say!(
                self,
                "Version {version} is still needed, and this run does not keep it usable.",
                "A versão {version} ainda é necessária, e esta execução não a mantém utilizável."
            ),
            (true, true) => say!(
                self,
                "This run keeps version {version}, and the table's retention protects it until {date}.",
                "Esta execução mantém a versão {version}, e a retenção da tabela a protege até {date}."
            ),
            (true, false) => say!(
                self,
                "This run keeps version {version}, but the table's retention stopped protecting it on {date}.",
                "Esta execução mantém a versão {version}, mas a retenção da tabela deixou de protegê-la em {date}."
            ),
        };
        let next = match (needed.need.until, needed.remedy_hours.map(|hours| strong(&self.retention_period(hours)))) {
            (None, _) => say!(
                self,
                "Say until when it is needed, to see the retention that it takes.",
                "Diga até quando ela é necessária, para ver a retenção que isso exige."
            ),
            (until, Some(period)) => {
                let day = self.utc_day(until);
                say!(
                    self,
                    "Keeping it through {day} takes a table retention of {period}.",
                    "Mantê-la até o fim de {day} exige uma retenção de {period} na tabela."
                )
            }
            (_, None) => say!(self, "That is long enough.", "Isso basta."),
        };
        format!("{state} {next}")
    }
}
