//! Faults in typed SQL.

use skipmap::protocol::{MistakeKind, Type};

use super::{Text, code};

phrases! {
    use_suggestion(name) = "Use {name}", "Usar {name}";
    column_names() = "Column names", "Nomes de coluna";
    cannot_skip(sql) = "Min and max say nothing about {sql}, so that part skips little or nothing.", "Mínimo e máximo nada dizem sobre {sql}, então essa parte pula pouco ou nada.";
}

impl Text {
    pub fn mistake(self, mistake: &MistakeKind) -> String {
        match mistake {
            MistakeKind::UnclosedQuote => {
                say!(self, "This quote or comment is never closed.", "Falta fechar estas aspas ou este comentário.")
            }
            MistakeKind::Unexpected(token) => {
                let token = code(token);
                say!(
                    self,
                    "{token} is not expected here. The box takes Spark SQL.",
                    "{token} não cabe aqui. A caixa aceita Spark SQL."
                )
            }
            MistakeKind::EndsEarly => say!(self, "Something is missing after this.", "Falta algo depois disto."),
            MistakeKind::Expected(token) => {
                let token = code(token);
                say!(self, "{token} is missing here.", "Falta {token} aqui.")
            }
            MistakeKind::TooDeep => {
                say!(self, "This is nested too deeply. Simplify it.", "Há níveis demais de aninhamento. Simplifique.")
            }
            MistakeKind::NoColumn { name, suggestion } => match (code(name), suggestion.as_deref().map(code)) {
                (name, Some(suggestion)) => say!(
                    self,
                    "No column {name}; did you mean {suggestion}?",
                    "Não existe a coluna {name}; você quis dizer {suggestion}?"
                ),
                (name, None) => say!(
                    self,
                    "No column {name}. If it is text, put it in single quotes.",
                    "Não existe a coluna {name}. Se for texto, use aspas simples."
                ),
            },
            MistakeKind::NotA { text, ty } => {
                let (text, hint) = (code(text), self.how_to_write(*ty));
                say!(self, "{text} is not a valid {ty}.{hint}", "{text} não é um {ty} válido.{hint}")
            }
            MistakeKind::BadNumber(number) => {
                let number = code(number);
                say!(
                    self,
                    "{number} is not a number that its type can hold.",
                    "{number} não é um número que caiba no seu tipo."
                )
            }
            MistakeKind::BadInterval => {
                let example = code("INTERVAL 7 DAYS");
                say!(self, "Write an interval as {example}.", "Escreva um intervalo como {example}.")
            }
            MistakeKind::BadEscape => say!(
                self,
                "In LIKE, the escape is one character, followed by %, _ or itself.",
                "No LIKE, o escape é um só caractere, seguido de %, _ ou dele mesmo."
            ),
            MistakeKind::CannotCompare(left, right) => {
                let hint = self.how_to_write(*left);
                say!(
                    self,
                    "{left} cannot be compared with {right}.{hint}",
                    "Não dá para comparar {left} com {right}.{hint}"
                )
            }
            MistakeKind::NotACondition(ty) => say!(
                self,
                "This is a {ty}, not a condition. Compare it with something.",
                "Isto é um {ty}, não uma condição. Compare com algum valor."
            ),
            MistakeKind::NoTableInQuery => {
                say!(
                    self,
                    "This query names no table yet. Add FROM and the table.",
                    "Esta consulta ainda não cita uma tabela. Inclua FROM e a tabela."
                )
            }
            MistakeKind::NoScanInPlan => say!(
                self,
                "This plan shows no file scan. Paste all that explain() prints for a query that reads the table.",
                "Este plano não mostra leitura de arquivos. Cole tudo o que o explain() imprime para uma consulta que leia a tabela."
            ),
            MistakeKind::NotPartitioning => {
                say!(self, "Only PARTITIONED BY can be simulated.", "Só é possível simular PARTITIONED BY.")
            }
            MistakeKind::NotAKey => say!(
                self,
                "A key is a column, or years(…), months(…), days(…) or hours(…) of one.",
                "Uma chave é uma coluna, ou years(…), months(…), days(…) ou hours(…) de uma coluna."
            ),
            MistakeKind::CannotPartition(column) => {
                let column = code(column);
                say!(
                    self,
                    "{column} has a type that cannot be a partition key here. Choose another column.",
                    "O tipo de {column} não serve como chave de partição aqui. Escolha outra coluna."
                )
            }
            MistakeKind::NeedsTime { column, ty } => {
                let column = code(column);
                say!(
                    self,
                    "{column} is a {ty}, which has no such unit of time. Use the column itself.",
                    "{column} é {ty}, que não tem essa unidade de tempo. Use a própria coluna."
                )
            }
        }
    }

    /// Empty, or a sentence with a space before it.
    fn how_to_write(self, ty: Type) -> String {
        let example = code(match ty {
            Type::Date => "'2026-12-25'",
            Type::Timestamp | Type::TimestampNtz => "'2026-12-25 13:00:00'",
            Type::Boolean => "true",
            Type::Binary => "X'0AFF'",
            _ if ty.is_integer() => "1234",
            _ if ty.is_number() => "1234.56",
            _ => return String::new(),
        });
        say!(self, " Write it like {example}.", " Escreva como {example}.")
    }
}
