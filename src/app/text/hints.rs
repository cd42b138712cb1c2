//! Changes that would make Spark read less.

use skipmap::protocol::{Gain, Hint, Reads};

use super::{Noun, Text, code, strong};

phrases! {
    use_range() = "Use the range", "Usar a faixa";
    add_condition() = "Add it", "Acrescentar";
    try_without() = "Try without it", "Testar sem ele";
    try_layout(layout) = "Try {layout}", "Testar {layout}";
    measure_gain() = "Measure the gain", "Medir o ganho";
}

impl Text {
    /// Its title, and what to do.
    pub fn hint(self, hint: &Hint) -> (String, String) {
        match hint {
            Hint::Hidden { sql, range, .. } => {
                let (sql, range) = (code(sql), code(range));
                (
                    say!(self, "A function or a cast hides the column", "Uma função ou um cast esconde a coluna"),
                    say!(
                        self,
                        "Spark cannot skip by {sql}. It can by {range}, which selects the same rows.",
                        "O Spark não pula por {sql}. Pula por {range}, que seleciona as mesmas linhas."
                    ),
                )
            }
            Hint::MissedPartition { column, condition, .. } => {
                let (column, condition) = (code(column), code(condition));
                (
                    say!(self, "The filter misses the date partition", "O filtro não aproveita a partição de data"),
                    say!(
                        self,
                        "Spark does not know that the partitions follow {column}. In the table as it is now, adding {condition} keeps the same rows.",
                        "O Spark não sabe que as partições seguem {column}. Na tabela como está agora, acrescentar {condition} mantém as mesmas linhas."
                    ),
                )
            }
            Hint::Or { branch, .. } => {
                let branch = code(branch);
                (
                    say!(self, "An OR spoils the filter", "Um OR estraga o filtro"),
                    say!(
                        self,
                        "A file is read if either side may match, and {branch} rules out little. Without that side the query selects fewer rows, so drop it only if you can.",
                        "Um arquivo é lido se qualquer lado puder atender, e {branch} descarta pouco. Sem esse lado a consulta traz menos linhas, então só tire se puder."
                    ),
                )
            }
            Hint::NoStatistics { column, is_indexed, .. } => {
                let column = code(column);
                let step = match is_indexed {
                    false => say!(
                        self,
                        "The table's settings leave it out. The first command adds it, and the second computes the statistics of today's files without rewriting them.",
                        "As configurações da tabela a deixam de fora. O primeiro comando a inclui, e o segundo calcula as estatísticas dos arquivos atuais sem regravá-los."
                    ),
                    true => say!(
                        self,
                        "Some files lack them, and Delta then tests no condition on those files. This computes their statistics without rewriting them.",
                        "Faltam em alguns arquivos, e aí o Delta não testa condição nenhuma neles. Isto calcula as estatísticas sem regravá-los."
                    ),
                };
                (say!(self, "{column} has no statistics in the log", "{column} não tem estatísticas no log"), step)
            }
            Hint::Int96 { column, new_table, .. } => {
                let (column, new_table) = (code(column), code(new_table));
                (
                    say!(self, "{column} is stored as INT96", "{column} está gravada como INT96"),
                    say!(
                        self,
                        "That is Spark's default, and Spark skips no row group by it. This copies the whole table to {new_table}, with timestamps that it can skip by.",
                        "É o padrão do Spark, que não pula nenhum row group por ele. Isto copia a tabela inteira para {new_table}, com timestamps pelos quais ele pula."
                    ),
                )
            }
            Hint::Overlap { column, .. } => {
                let column = code(column);
                (
                    say!(self, "The ranges of {column} overlap", "As faixas de {column} se sobrepõem"),
                    say!(self, "Clustering on it would separate them.", "Clusterizar por ela as separaria."),
                )
            }
        }
    }

    pub fn gain(self, gain: Gain, now: Reads) -> Option<String> {
        let (after, basis) = match gain {
            Gain::Exact(after) => (after, say!(self, "Exact.", "Exato.")),
            Gain::AtMost(after) => (after, say!(self, "That is an upper bound.", "Isso é um limite superior.")),
            Gain::Estimated(after) => (
                after,
                say!(self, "Estimated, for as many files as now.", "Estimado, com tantos arquivos quanto agora."),
            ),
            Gain::NeedsDataFiles => {
                return Some(say!(
                    self,
                    "Drop the data files to measure the gain.",
                    "Solte os arquivos de dados para medir o ganho."
                ));
            }
            Gain::Deferred => return None,
        };
        Some(if after.bytes < now.bytes - now.bytes / 20 {
            let (after, now) = (strong(&self.bytes(after.bytes)), self.bytes(now.bytes));
            say!(self, "Would read {after} instead of {now}. {basis}", "Leria {after} em vez de {now}. {basis}")
        } else {
            let (after, now) = (strong(&self.count(after.files_opened, Noun::File)), self.number(now.files_opened));
            say!(self, "Would open {after} instead of {now}. {basis}", "Abriria {after} em vez de {now}. {basis}")
        })
    }
}
