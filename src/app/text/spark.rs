//! What Spark makes of a query: its filters, its limits, and the gap to the best case.

use skipmap::protocol::{Engine, FilterUse, Limit, LooseEnd, Reach, Role, Skipping, Stage, StageUse, Totals};

use super::{Noun, Text, code, strong};

phrases! {
    spark_engine() = "Spark + Delta", "Spark + Delta";
    best_engine() = "Best case", "Melhor caso";
    each_filter() = "What each filter skips", "O que cada filtro pula";
    each_filter_note() = "Exact, of what reaches each stage. Two filters can skip the same thing.", "Exato, do que chega a cada etapa. Dois filtros podem pular a mesma coisa.";
    filter() = "Filter", "Filtro";
    in_explain() = "In explain()", "No explain()";
    pushed_but_idle() = "Pushed down, but skips nothing", "Tem pushdown, mas não pula nada";
    scan_dropped() = "Spark sees that no row can match, and plans no scan at all.", "O Spark percebe que nenhuma linha atende, e nem planeja a leitura.";
    not_modelled() = "What is not modelled", "O que não é modelado";
    not_modelled_engines() = "This is open-source Spark 4 with Delta 4, in their default settings. The closed engines of Databricks and Fabric may skip more. Power BI's Direct Lake skips nothing.", "Este é o Spark 4 de código aberto com o Delta 4, nas configurações padrão. Os motores fechados do Databricks e do Fabric podem pular mais. O Direct Lake do Power BI não pula nada.";
    not_modelled_rest() = "Nor are dynamic pruning in joins, LIMIT, caches, or the ids such as #12 that explain() adds to each column.", "Também ficam de fora o pruning dinâmico em joins, o LIMIT, os caches e os ids como #12 que o explain() põe em cada coluna.";
    conditions_for(table) = "Which conditions reach {table}", "Quais condições chegam a {table}";
    has_other_scans() = "The query reads this table more than once. This is the first scan.", "A consulta lê esta tabela mais de uma vez. Esta é a primeira leitura.";
    taken_from_plan(sql) = "Taken from the plan: {sql}", "Tirado do plano: {sql}";
    plan_has_no_filter() = "The plan's scan has no filter.", "A leitura do plano não tem filtro.";
    check_plan_text() = "Spark prints text without quotes, so check any value that holds a comma.", "O Spark imprime texto sem aspas, então confira os valores que tenham vírgula.";
    edit_as_sql() = "Edit as SQL", "Editar como SQL";
}

impl Text {
    pub fn role(self, role: Role) -> String {
        match role {
            Role::Partition => "PartitionFilters".into(),
            Role::Pushed => "PushedFilters".into(),
            Role::Data => say!(self, "DataFilters only", "só DataFilters"),
            Role::AfterScan => say!(self, "after the scan", "depois da leitura"),
        }
    }

    /// A cell of the table of filters.
    pub fn stage_use(self, used: &StageUse) -> String {
        let noun = match used.stage {
            Stage::Partitions | Stage::FileStatistics => Noun::File,
            Stage::Pages => Noun::Row,
            _ => Noun::RowGroup,
        };
        match (used.skips, used.limit) {
            (0, None | Some(Limit::InAsRange)) => "0".into(),
            (0, Some(_)) => say!(self, "not used", "não usado"),
            (skips, _) => self.count(skips, noun),
        }
    }

    /// What holds a filter back, each cause once.
    pub fn limits(self, filter: &FilterUse) -> Vec<String> {
        let mut sentences: Vec<String> =
            filter.stages.iter().filter_map(|used| Some(self.limit(used.limit?, used.stage))).collect();
        sentences.dedup();
        sentences
    }

    fn limit(self, limit: Limit, stage: Stage) -> String {
        match (limit, stage == Stage::FileStatistics) {
            (Limit::Function, _) => {
                say!(self, "A function or a cast hides the column.", "Uma função ou um cast esconde a coluna.")
            }
            (Limit::TwoColumns, _) => say!(self, "It compares columns with each other.", "Compara colunas entre si."),
            (Limit::Or, _) => say!(
                self,
                "One side of the OR cannot skip, so none does.",
                "Um lado do OR não pula nada, então nenhum pula."
            ),
            (Limit::PartitionOrData, _) => say!(
                self,
                "Spark cannot use an OR between a partition column and another.",
                "O Spark não usa um OR entre uma coluna de partição e outra."
            ),
            (Limit::Pattern, _) => say!(
                self,
                "Spark tests min and max only against a plain prefix, as in LIKE 'ab%'.",
                "O Spark só testa mínimo e máximo contra um prefixo simples, como em LIKE 'ab%'."
            ),
            (Limit::Negation, true) => say!(
                self,
                "Delta skips no file by NOT IN or NOT LIKE.",
                "O Delta não pula arquivos por NOT IN nem NOT LIKE."
            ),
            (Limit::Negation, false) => say!(
                self,
                "Parquet ignores a NOT IN of over 10 values.",
                "O Parquet ignora um NOT IN de mais de 10 valores."
            ),
            (Limit::InAsRange, true) => say!(
                self,
                "Delta tests IN as one range, from its least value to its greatest.",
                "O Delta testa o IN como uma só faixa, do menor valor ao maior."
            ),
            (Limit::InAsRange, false) => say!(
                self,
                "Parquet tests an IN of over 10 values as one range.",
                "O Parquet testa um IN de mais de 10 valores como uma só faixa."
            ),
            (Limit::NotIndexed, _) => say!(
                self,
                "Delta keeps no statistics for this column. By default it does for the first 32.",
                "O Delta não guarda estatísticas desta coluna. Por padrão, só das 32 primeiras."
            ),
            (Limit::Type, true) => {
                say!(self, "Delta skips no file by this type.", "O Delta não pula arquivos por este tipo.")
            }
            (Limit::Type, false) => say!(
                self,
                "Spark builds no Parquet filter for this type.",
                "O Spark não monta filtro Parquet para este tipo."
            ),
            (Limit::Int96, _) => say!(
                self,
                "The files store it as INT96, for which Spark builds no Parquet filter.",
                "Os arquivos a guardam como INT96, tipo para o qual o Spark não monta filtro Parquet."
            ),
        }
    }

    pub fn idle_filter(self, filter: &FilterUse, report: &Skipping) -> String {
        let (sql, verdict) = (code(&filter.sql), strong(&self.pushed_but_idle()));
        let Some(bytes) = report.spark.bytes_without_pushdown else { return format!("{verdict}: {sql}.") };
        let (same, bytes) = (bytes == report.totals.bytes.read, self.bytes(bytes));
        match same {
            true => say!(
                self,
                "{verdict}: {sql}. With no pushdown at all, Spark would read the same {bytes}.",
                "{verdict}: {sql}. Sem pushdown nenhum, o Spark leria os mesmos {bytes}."
            ),
            false => say!(
                self,
                "{verdict}: {sql}. With no pushdown at all, Spark would read {bytes}.",
                "{verdict}: {sql}. Sem pushdown nenhum, o Spark leria {bytes}."
            ),
        }
    }

    /// How far the other engine's answer is from the one shown, and why. `None` where they agree.
    pub fn gap(self, report: &Skipping, shown: Engine) -> Option<String> {
        let (own, other) = (&report.totals, &report.other_engine);
        let (spark, best) = if shown == Engine::Spark { (own, other) } else { (other, own) };
        let cost = |totals: &Totals| (totals.bytes.read, totals.files_opened);
        if cost(spark) == cost(best) {
            return None;
        }
        let figure = strong(&match own.bytes.read == other.bytes.read {
            true => self.count(other.files_opened, Noun::File),
            false => format!("{}, {}", self.count(other.files.read, Noun::File), self.bytes(other.bytes.read)),
        });
        let sentence = match (shown, own.bytes.read == other.bytes.read) {
            (Engine::Spark, false) => say!(self, "The best case reads {figure}.", "O melhor caso lê {figure}."),
            (Engine::Spark, true) => say!(
                self,
                "The best case reads as much, but opens {figure}.",
                "O melhor caso lê o mesmo, mas abre {figure}."
            ),
            (Engine::Best, false) => say!(self, "Spark reads {figure}.", "O Spark lê {figure}."),
            (Engine::Best, true) => {
                say!(self, "Spark reads as much, but opens {figure}.", "O Spark lê o mesmo, mas abre {figure}.")
            }
        };
        let limited = report
            .spark
            .filters
            .iter()
            .filter(|filter| !filter.is_not_null)
            .find_map(|filter| Some((code(&filter.sql), self.limits(filter).into_iter().next()?)));
        let cause = match limited {
            _ if cost(spark) < cost(best) => say!(
                self,
                "Spark trusts statistics that prove nothing here.",
                "O Spark confia em estatísticas que aqui não provam nada."
            ),
            Some((sql, limit)) => format!("{sql}: {limit}"),
            None => say!(
                self,
                "Spark tests each condition and each kind of metadata by itself, and keeps a file that lacks any statistic that it needs.",
                "O Spark testa cada condição e cada tipo de metadado em separado, e mantém o arquivo a que falte alguma estatística necessária."
            ),
        };
        Some(format!("{sentence} {cause}"))
    }

    pub fn unproven(self, report: &Skipping) -> Option<String> {
        let counts = [
            (report.spark.unproven_files, Noun::File),
            (report.spark.unproven_row_groups, Noun::RowGroup),
            (report.spark.unproven_rows, Noun::Row),
        ];
        let units: Vec<String> =
            counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| self.count(count, noun)).collect();
        let units = strong(&(!units.is_empty()).then(|| units.join(" + "))?);
        Some(say!(
            self,
            "Spark skips {units} without proof that nothing there matches. Verify on the rows to be sure.",
            "O Spark pula {units} sem prova de que nada ali atende. Verifique nas linhas para ter certeza."
        ))
    }

    pub fn loose_end(self, end: &LooseEnd) -> String {
        match end {
            LooseEnd::OtherTableFiltered => say!(
                self,
                "At most, since another table is filtered: Spark may use that to skip more here, which is not modelled.",
                "No máximo, pois outra tabela é filtrada: o Spark pode usar isso para pular mais aqui, o que não é modelado."
            ),
            LooseEnd::Subquery => say!(
                self,
                "At most, since a subquery's result is not known here.",
                "No máximo, pois o resultado de uma subconsulta não é conhecido aqui."
            ),
            LooseEnd::MoreClauses => say!(
                self,
                "At most, since an outer query, a HAVING or a LIMIT may let Spark read less.",
                "No máximo, pois uma consulta externa, um HAVING ou um LIMIT pode fazer o Spark ler menos."
            ),
            LooseEnd::PlanCutShort => say!(
                self,
                "At most, since Spark cut the plan's filters short, or one cannot be read. Paste all of explain(\"formatted\"), or the SQL.",
                "No máximo, pois o Spark cortou os filtros do plano, ou um deles é ilegível. Cole todo o explain(\"formatted\"), ou o SQL."
            ),
            LooseEnd::OwnFunction(name) => {
                let name = code(name);
                say!(
                    self,
                    "Spark has no function {name}, so it is taken for one of your own, by which nothing is skipped. If it is defined in SQL, Spark may read less.",
                    "O Spark não tem a função {name}, então ela é tomada por uma função sua, que não pula nada. Se for definida em SQL, o Spark pode ler menos."
                )
            }
            LooseEnd::NotExported(column) => {
                let column = code(column);
                say!(
                    self,
                    "At most, since this export has no min and max of {column}. Export the table again with that column in the query.",
                    "No máximo, pois esta exportação não tem mínimo e máximo de {column}. Exporte a tabela de novo com essa coluna na consulta."
                )
            }
            LooseEnd::FootersUnread => say!(
                self,
                "The row groups of some files were not judged, and may let less be read.",
                "Os row groups de alguns arquivos não foram avaliados, e podem reduzir a leitura."
            ),
            LooseEnd::IndexesUnread => say!(
                self,
                "Dictionaries, bloom filters and page indexes were not consulted, and may let less be read.",
                "Dicionários, filtros de Bloom e índices de página não foram consultados, e podem reduzir a leitura."
            ),
            LooseEnd::Uncomputable(sql) => {
                let sql = code(sql);
                say!(
                    self,
                    "At most, since Spark can compute {sql} on partition values, and Skipmap cannot.",
                    "No máximo, pois o Spark sabe calcular {sql} nos valores de partição, e o Skipmap não."
                )
            }
        }
    }

    pub fn reach(self, reach: Reach) -> String {
        match reach {
            Reach::Reaches => say!(self, "reaches the scan", "chega à leitura"),
            Reach::Inferred => say!(self, "reaches the scan: Spark infers it", "chega à leitura: o Spark a deduz"),
            Reach::OtherTable => say!(self, "is about another table", "é sobre outra tabela"),
            Reach::BothTables => say!(self, "needs both tables", "precisa das duas tabelas"),
            Reach::AfterOuterJoin => say!(
                self,
                "waits for the outer join, whose NULL rows may meet it",
                "espera o outer join, cujas linhas NULL podem atendê-la"
            ),
            Reach::RowsAreKept => say!(
                self,
                "cannot skip: the join keeps these rows anyway",
                "não pula nada: o join mantém estas linhas de todo modo"
            ),
        }
    }
}
