//! Faults in typed SQL.

use skipmap::protocol::{MistakeKind, Type, limits};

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
            MistakeKind::TooLong => {
                let limit = self.bytes(limits::TYPED_BYTES);
                say!(
                    self,
                    "This text is over {limit}. Shorten its lists.",
                    "Este texto passa de {limit}. Encurte as listas."
                )
            }
            MistakeKind::PySpark => {
                let (example, explain) = (code("a > 1 AND b = 'x'"), code("df.explain()"));
                say!(
                    self,
                    "This looks like PySpark. The box takes SQL, such as {example}, or what {explain} prints.",
                    "Isto parece PySpark. A caixa aceita SQL, como {example}, ou o que {explain} imprime."
                )
            }
            MistakeKind::Respell(spellings) => {
                match spellings.iter().map(|sql| code(sql)).collect::<Vec<_>>().as_slice() {
                    [first, second, ..] => say!(
                        self,
                        "This could mean {first} or {second}. Choose one.",
                        "Isto pode ser {first} ou {second}. Escolha um."
                    ),
                    one => {
                        let sql = one.concat();
                        say!(self, "In Spark SQL, this is written {sql}.", "Em Spark SQL, isto se escreve {sql}.")
                    }
                }
            }
            MistakeKind::BadPeriod => {
                let (hours, days) = (code("168 HOURS"), code("7 DAYS"));
                say!(
                    self,
                    "Write a period as {hours} or {days}, with no mark between thousands.",
                    "Escreva um período como {hours} ou {days}, sem separador de milhar."
                )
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
            MistakeKind::UnquotedText { name, offers } => {
                let (name, quoted) = (code(name), code(offers.first().map_or("", String::as_str)));
                say!(
                    self,
                    "No column {name}. Text goes in single quotes, as in {quoted}.",
                    "Não existe a coluna {name}. Texto vai entre aspas simples, como em {quoted}."
                )
            }
            MistakeKind::NoFunction { name, suggestion } => {
                let (name, suggestion) = (code(name), code(suggestion));
                say!(
                    self,
                    "Spark has no function {name}; did you mean {suggestion}? If it is your own, put its name in backticks.",
                    "O Spark não tem a função {name}; você quis dizer {suggestion}? Se ela for sua, ponha o nome entre crases."
                )
            }
            MistakeKind::WrongArgumentCount { name, given, least, most } => {
                let name = code(name);
                let takes = match most {
                    Some(0) => say!(self, "no argument", "nenhum argumento"),
                    Some(1) if *least == 1 => say!(self, "1 argument", "1 argumento"),
                    Some(most) if most == least => say!(self, "{most} arguments", "{most} argumentos"),
                    Some(most) => say!(self, "{least} to {most} arguments", "de {least} a {most} argumentos"),
                    None => say!(self, "{least} or more arguments", "{least} ou mais argumentos"),
                };
                say!(
                    self,
                    "{name} takes {takes}, and has {given} here. ",
                    "{name} recebe {takes}, e aqui tem {given}. "
                )
            }
            MistakeKind::NoType { name, suggestion } => match (code(name), suggestion.as_deref().map(code)) {
                (name, Some(suggestion)) => say!(
                    self,
                    "Spark has no type {name}; did you mean {suggestion}?",
                    "O Spark não tem o tipo {name}; você quis dizer {suggestion}?"
                ),
                (name, None) => say!(
                    self,
                    "Spark has no type {name}. Use one such as STRING, INT, DATE or DECIMAL(10,2).",
                    "O Spark não tem o tipo {name}. Use um como STRING, INT, DATE ou DECIMAL(10,2)."
                ),
            },
            MistakeKind::PlanTruncated => {
                let (show, whole) = (code("show()"), code("show(truncate=False)"));
                say!(
                    self,
                    "{show} has cut this plan short. Print it with {whole}, and paste that.",
                    "O {show} cortou este plano. Imprima com {whole} e cole o resultado."
                )
            }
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
            MistakeKind::NotALayout => say!(
                self,
                "A layout is PARTITIONED BY, then or instead one of ORDER BY, SORT BY and ZORDER BY; or CLUSTER BY, OPTIMIZE or ARRIVAL ORDER.",
                "Um layout é PARTITIONED BY, seguido ou não de ORDER BY, SORT BY ou ZORDER BY; um destes sozinho; ou CLUSTER BY, OPTIMIZE ou ARRIVAL ORDER."
            ),
            MistakeKind::ClusteredAndPartitioned => say!(
                self,
                "A clustered table cannot be partitioned. Use CLUSTER BY alone, or ZORDER BY inside the partitions.",
                "Uma tabela clusterizada não pode ser particionada. Use CLUSTER BY sozinho, ou ZORDER BY dentro das partições."
            ),
            MistakeKind::TooManyKeys => say!(
                self,
                "Delta clusters by at most four columns.",
                "O Delta clusteriza por no máximo quatro colunas."
            ),
            MistakeKind::AlreadyAKey(column) => {
                let column = code(column);
                say!(
                    self,
                    "{column} is a partition column, so it cannot order the rows inside.",
                    "{column} é coluna de partição, então não ordena as linhas dentro dela."
                )
            }
            MistakeKind::NotAKey => say!(
                self,
                "A key is a column. A partition can also be by years(…), months(…), days(…), hours(…) or bucket(16, …) of one.",
                "Uma chave é uma coluna. Uma partição também pode ser por years(…), months(…), days(…), hours(…) ou bucket(16, …) de uma."
            ),
            MistakeKind::CannotPartition(column) => {
                let column = code(column);
                say!(
                    self,
                    "{column} has a type that cannot be this kind of key. Choose another column.",
                    "O tipo de {column} não serve para esse tipo de chave. Escolha outra coluna."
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
