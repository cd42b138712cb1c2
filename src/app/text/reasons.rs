//! Why one bar is read or skipped.

use skipmap::protocol::{Finding, Look, Reason, Ruling, Stage};

use super::{Noun, Text, code, strong};

phrases! {
    open_row_groups() = "Open its row groups", "Abrir os row groups";
}

impl Text {
    pub fn reason_title(self, reason: &Reason) -> String {
        let unit = self.noun(if reason.unit.group.is_some() { Noun::RowGroup } else { Noun::File }, 1);
        match reason.verdict {
            None => say!(self, "Why this {unit} is read", "Por que este {unit} é lido"),
            Some(_) if reason.look == Look::Unproven => {
                say!(
                    self,
                    "Spark skips this {unit}, not proven safe",
                    "O Spark pula este {unit}, sem prova de que é seguro"
                )
            }
            Some(_) => say!(self, "Why this {unit} is skipped", "Por que este {unit} é pulado"),
        }
    }

    pub fn reason(self, reason: &Reason) -> Vec<String> {
        let findings = if reason.look == Look::Unproven { &reason.doubts } else { &reason.findings };
        let mut sentences: Vec<String> = findings.iter().map(|finding| self.finding(finding)).collect();
        if reason.look == Look::Unproven {
            sentences.push(say!(
                self,
                "Spark takes the statistics at their word, and would lose such a row. Verify on the rows to be sure.",
                "O Spark confia nas estatísticas como estão, e perderia uma linha assim. Verifique nas linhas para ter certeza."
            ));
            return sentences;
        }
        if findings.is_empty() && reason.verdict.is_none() {
            sentences.push(say!(
                self,
                "Spark has no filter that it can test here.",
                "O Spark não tem filtro que possa testar aqui."
            ));
        }
        if reason.rows == Some(0) {
            sentences.push(say!(self, "It has no rows.", "Ele não tem linhas."));
        }
        sentences.extend(self.stage_of(reason));
        if let Some(matching) = reason.matching {
            let rows = strong(&self.count(matching, Noun::Row));
            sentences.push(match reason.look {
                Look::Lie => say!(
                    self,
                    "Yet it holds {rows} that match, and not all are read.",
                    "Mas ele tem {rows} que atendem, e nem todas são lidas."
                ),
                _ => say!(self, "The predicate matches {rows} here.", "O predicado vale para {rows} aqui."),
            });
        }
        sentences
    }

    /// Which stage had the last word, where the findings do not say.
    fn stage_of(self, reason: &Reason) -> Option<String> {
        let is_group = reason.unit.group.is_some();
        Some(match (reason.verdict, reason.row_groups) {
            (Some(Stage::Partitions), _) if is_group => say!(
                self,
                "Its whole file is skipped by its partition value.",
                "O arquivo inteiro é pulado pelo valor de partição."
            ),
            (Some(Stage::FileStatistics), _) if is_group => say!(
                self,
                "Its whole file is skipped by the log's statistics.",
                "O arquivo inteiro é pulado pelas estatísticas do log."
            ),
            (Some(Stage::Partitions), _) => say!(
                self,
                "The partition value settles it: the file is never opened.",
                "O valor de partição decide: o arquivo nem é aberto."
            ),
            (Some(Stage::FileStatistics), _) => say!(
                self,
                "The log's statistics settle it: the file is never opened.",
                "As estatísticas do log decidem: o arquivo nem é aberto."
            ),
            (Some(Stage::Pages), None) => say!(
                self,
                "But the page index proves that no row meets the whole predicate.",
                "Mas o índice de páginas prova que nenhuma linha atende ao predicado inteiro."
            ),
            (Some(stage @ (Stage::Dictionaries | Stage::BloomFilters | Stage::Pages)), Some(_)) => {
                let stage = strong(&self.stage(stage));
                say!(
                    self,
                    "But a reader opens it and skips each of its row groups, the last at this stage: {stage}.",
                    "Mas o leitor abre o arquivo e pula cada um dos row groups, o último nesta etapa: {stage}."
                )
            }
            (Some(_), Some(_)) => say!(
                self,
                "A reader opens it, and then skips each of its row groups.",
                "O leitor abre o arquivo, e então pula cada um dos row groups."
            ),
            (None, Some(groups)) => {
                let groups = self.share(groups.read, groups.total, Noun::RowGroup);
                say!(self, "Inside it, a reader takes {groups}.", "Dentro dele, o leitor lê {groups}.")
            }
            _ => {
                let rows = self.share(reason.rows_in_pages?, reason.rows?, Noun::Row);
                say!(self, "The page index narrows it to {rows}.", "O índice de páginas reduz a leitura a {rows}.")
            }
        })
    }

    fn range(self, finding: &Finding) -> String {
        let column = code(&finding.column);
        match [&finding.low, &finding.high].map(|end| end.as_ref().map(|end| strong(&self.value(end)))) {
            [Some(low), Some(_)] if finding.low == finding.high => {
                say!(self, "{column} is always {low}", "{column} é sempre {low}")
            }
            [Some(low), Some(high)] => {
                say!(self, "{column} runs from {low} to {high}", "{column} vai de {low} a {high}")
            }
            [Some(low), None] => say!(self, "{column} is {low} or more", "{column} é {low} ou mais"),
            [None, Some(high)] => say!(self, "{column} is {high} or less", "{column} é {high} ou menos"),
            [None, None] => say!(self, "Each column has one value here", "Cada coluna tem um só valor aqui"),
        }
    }

    fn finding(self, finding: &Finding) -> String {
        let (sql, column, range) = (code(&finding.sql), code(&finding.column), self.range(finding));
        match finding.ruling {
            Ruling::NeverTrue => say!(self, "{sql} is never true.", "{sql} nunca é verdadeiro."),
            Ruling::OutOfRange | Ruling::ValueFails => {
                say!(self, "{range}, so no row can match {sql}.", "{range}, então nenhuma linha atende a {sql}.")
            }
            Ruling::OnlyNulls => say!(
                self,
                "{column} is NULL in every row, so none can match {sql}.",
                "{column} é NULL em todas as linhas, então nenhuma atende a {sql}."
            ),
            Ruling::NoNulls => say!(
                self,
                "{column} holds no NULL, so no row can match {sql}.",
                "{column} não tem NULL, então nenhuma linha atende a {sql}."
            ),
            Ruling::NotInDictionary => say!(
                self,
                "The dictionary lists every value of {column} here, and none matches {sql}.",
                "O dicionário lista todos os valores de {column} aqui, e nenhum atende a {sql}."
            ),
            Ruling::NotInBloomFilter => say!(
                self,
                "The bloom filter proves that what {sql} asks for is absent.",
                "O filtro de Bloom prova que o que {sql} pede não está aqui."
            ),
            Ruling::AlwaysTrue if finding.sql.is_empty() => {
                say!(self, "With no predicate, everything is read.", "Sem predicado, tudo é lido.")
            }
            Ruling::AlwaysTrue => say!(self, "{sql} is always true.", "{sql} é sempre verdadeiro."),
            Ruling::InRange => {
                say!(self, "{range}, so some row may match {sql}.", "{range}, então alguma linha pode atender a {sql}.")
            }
            Ruling::ValuePasses => say!(self, "{range}, which matches {sql}.", "{range}, o que atende a {sql}."),
            Ruling::MayHoldNulls => say!(
                self,
                "{column} may hold NULL, which matches {sql}.",
                "{column} pode ter NULL, o que atende a {sql}."
            ),
            Ruling::MayHoldValues => say!(
                self,
                "{column} may hold values other than NULL, which match {sql}.",
                "{column} pode ter valores não nulos, que atendem a {sql}."
            ),
            Ruling::MayHideNan => say!(
                self,
                "{range}, but that may leave out a NaN, which would match {sql}. Settings can assume that there is none.",
                "{range}, mas isso pode omitir um NaN, que atenderia a {sql}. Nos Ajustes dá para supor que não há nenhum."
            ),
            Ruling::HoldsNan => say!(
                self,
                "{column} holds a NaN, which ranks above every number and matches {sql}.",
                "{column} tem um NaN, que vale mais que qualquer número e atende a {sql}."
            ),
            Ruling::NoStatistics => say!(
                self,
                "{column} has no min and max here, so nothing rules out {sql}.",
                "{column} não tem mínimo e máximo aqui, então nada descarta {sql}."
            ),
            Ruling::Distrusted => say!(
                self,
                "What is recorded of {column} here is of a kind that can be wrong, so nothing rules out {sql}.",
                "O que está registrado de {column} aqui é de um tipo que pode estar errado, então nada descarta {sql}."
            ),
            Ruling::Unrecorded => say!(
                self,
                "But the log lacks statistics of {column} for this file, so Delta tests no condition on it.",
                "Mas faltam no log as estatísticas de {column} deste arquivo, então o Delta não testa nenhuma condição nele."
            ),
            Ruling::Untestable => {
                say!(self, "Min and max cannot rule out {sql}.", "Mínimo e máximo não conseguem descartar {sql}.")
            }
        }
    }
}
