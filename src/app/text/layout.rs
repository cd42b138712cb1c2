//! The Layout view's controls, table and details.

use skipmap::protocol::Summary;
use skipmap::protocol::layouts::{
    Appends, Basis, Days, Ddl, KeyFacts, Layouts, Outcome, SMALL_FILE_BYTES, Tile, Warning,
};

use super::{Noun, Text, code, strong};

phrases! {
    layout_placeholder() = "PARTITIONED BY (a, months(b)), CLUSTER BY (a, b)… or click the columns", "PARTITIONED BY (a, months(b)), CLUSTER BY (a, b)… ou clique nas colunas";
    simulate() = "Simulate", "Simular";
    suggest_layouts() = "Suggest layouts", "Sugerir layouts";
    pick_keys() = "Keys to pick", "Chaves para escolher";
    kind_of_layout() = "Kind of layout", "Tipo de layout";
    add_query() = "Add query", "Incluir consulta";
    query_placeholder() = "Another condition, or queries that end in ;", "Outra condição, ou consultas terminadas em ;";
    replace_proposed() = "Type or paste your own queries in their place", "Digite ou cole suas consultas no lugar delas";
    edit_queries() = "Weigh or remove queries", "Pesar ou remover consultas";
    weight() = "Weight", "Peso";
    remove(name) = "Remove {name}", "Remover {name}";
    as_if(size) = "As if the table were {size}", "Como se a tabela tivesse {size}";
    table_of(size) = "Table of {size}", "Tabela de {size}";
    use_files_of(size) = "Use files of {size}", "Usar arquivos de {size}";
    not_a_size(least) = "Type a size of {least} or more, with its unit, such as 256 MB or 2 TB.", "Digite um tamanho de {least} ou mais, com a unidade, como 256 MB ou 2 TB.";
    days_covered() = "Days that it covers", "Dias que ela cobre";
    values_multiply() = "Values that multiply with the rows", "Valores que se multiplicam com as linhas";
    values_multiply_help() = "Ids do, and states do not. Inferred from how many values come only once.", "Ids sim, estados não. Deduzido de quantos valores aparecem uma só vez.";
    target_file_size() = "Target file size", "Tamanho-alvo do arquivo";
    row_group_size() = "Row group size", "Tamanho do row group";
    open_cost() = "Cost of opening a file", "Custo de abrir um arquivo";
    compacted() = "Compacted", "Compactada";
    appended() = "Written by appends", "Gravada por appends";
    appends() = "Appends", "Appends";
    tasks_per_append() = "Tasks in each", "Tasks em cada um";
    appends_help() = "Each task writes a file for each partition that it has rows of. ORDER BY, ZORDER BY and CLUSTER BY compact.", "Cada task grava um arquivo por partição de que tiver linhas. ORDER BY, ZORDER BY e CLUSTER BY compactam.";
    as_it_is() = "As it is now", "Como está agora";
    partitions() = "Partitions", "Partições";
    median_file() = "Median file", "Arquivo mediano";
    cost() = "Cost", "Custo";
    cost_help() = "Per query, by weight: the bytes read, plus the cost of each file opened.", "Por consulta, pelo peso: os bytes lidos, mais o custo de cada arquivo aberto.";
    remarks() = "Remarks", "Observações";
    worse() = "worse", "pior";
    best_here() = "Best for these queries", "Melhor para estas consultas";
    floor() = "The floor: only the rows that match", "O piso: só as linhas que atendem";
    before_and_after() = "What is read", "O que é lido";
    now() = "Now", "Agora";
    after() = "After", "Depois";
    partition_map() = "Partitions, by size", "Partições, por tamanho";
    file_sizes_title() = "Files", "Arquivos";
    how_to_get_it() = "How to get it", "Como chegar lá";
}

impl Text {
    pub fn distinct_values(self, facts: &KeyFacts) -> String {
        let count = self.number(facts.distinct);
        match facts.is_exact {
            true => say!(self, "{count} distinct values, exact", "{count} valores distintos, exato"),
            false => say!(
                self,
                "About {count} distinct values, from a sample",
                "Cerca de {count} valores distintos, por amostra"
            ),
        }
    }

    pub fn files_of(self, size: &str, appends: Option<Appends>) -> String {
        match appends.map(|appends| self.number(appends.count.into())) {
            Some(count) => say!(self, "{count} appends", "{count} appends"),
            None => say!(self, "Files of {size}", "Arquivos de {size}"),
        }
    }

    pub fn fits_one_file(self, report: &Layouts) -> String {
        let (table, file) = (strong(&self.bytes(report.table_bytes)), self.bytes(report.target_file_bytes));
        say!(
            self,
            "At {table}, this table makes one or two files of {file}, where no layout can skip.",
            "Com {table}, esta tabela dá um ou dois arquivos de {file}, e aí nenhum layout pula nada."
        )
    }

    pub fn days_at_hand(self, days: &Days) -> String {
        let (column, count) = (code(&days.column), strong(&self.number(days.at_hand)));
        say!(
            self,
            "The rows at hand cover {count} days of {column}.",
            "As linhas à mão cobrem {count} dias de {column}."
        )
    }

    pub fn ask_for_days(self, days: &Days) -> String {
        let at_hand = self.days_at_hand(days);
        say!(
            self,
            "{at_hand} If the real table covers more, each day is smaller than shown.",
            "{at_hand} Se a tabela real cobre mais, cada dia é menor do que o mostrado."
        )
    }

    /// What the table's figures rest on.
    pub fn layout_basis(self, report: &Layouts, table: &Summary) -> String {
        let (rows, size) = (self.count(report.rows_used.unwrap_or(0), Noun::Row), self.bytes(report.table_bytes));
        let is_sampled =
            report.tried.iter().flat_map(|(_, outcome)| outcome).any(|outcome| outcome.basis == Basis::Sampled);
        let basis = match report.rows_used {
            rows if table.export.is_some() && !report.is_scaled => self.export_layout_basis(rows),
            _ if !table.has_rows => say!(
                self,
                "From the log alone: today's files are exact, and merged ones are estimated from their statistics. That allows OPTIMIZE and coarser partitions. For other layouts, drop some of the data files too.",
                "Só pelo log: os arquivos de hoje são exatos, e os juntados são estimados pelas estatísticas. Isso permite OPTIMIZE e partições mais grossas. Para outros layouts, solte também alguns arquivos de dados."
            ),
            None => say!(self, "Exact, from the metadata.", "Exato, pelos metadados."),
            Some(_) if report.is_scaled || !table.has_all_data() => say!(
                self,
                "Estimated for {size} from {rows}, with ± in points. Shares are of the rows.",
                "Estimado para {size} a partir de {rows}, com ± em pontos. As porcentagens são das linhas."
            ),
            Some(_) if is_sampled => say!(
                self,
                "Sampled: the columns needed pass the memory budget of 768 MB, so {rows} from all the files stand in, with ± in points.",
                "Por amostra: as colunas necessárias passam do limite de memória de 768 MB, então valem {rows} de todos os arquivos, com ± em pontos."
            ),
            Some(_) => say!(
                self,
                "Files and shares of rows are exact, from all {rows}; ≈ marks an estimate.",
                "Arquivos e porcentagens de linhas são exatos, de todas as {rows}; ≈ marca uma estimativa."
            ),
        };
        let has_curve =
            report.tried.iter().any(|(clause, _)| clause.contains("ZORDER BY") || clause.starts_with("CLUSTER BY"));
        let curve = has_curve.then(|| {
            say!(
                self,
                " Z-order and clustering follow open-source Delta, whose runs differ a little.",
                " Z-order e clustering seguem o Delta de código aberto, cujas execuções variam um pouco."
            )
        });
        let proposed = (report.is_proposed && !report.queries.is_empty()).then(|| {
            strong(&say!(
                self,
                " These queries are made up from the columns.",
                " Estas consultas foram inventadas a partir das colunas."
            ))
        });
        [Some(basis), curve, proposed].into_iter().flatten().collect()
    }

    pub fn margin(self, margin: f64) -> Option<String> {
        (margin >= 0.005).then(|| format!("±{}", (margin * 100.0).round() as u64))
    }

    pub fn warning(self, outcome: &Outcome) -> Option<String> {
        let profile = &outcome.profile;
        Some(match (profile.warning, &outcome.unused_key) {
            (Some(Warning::ManyPartitions), _) if profile.small_files > profile.files / 2 => {
                let count = self.short_number(profile.small_files);
                say!(self, "{count} small files", "{count} arquivos pequenos")
            }
            (Some(Warning::ManyPartitions), _) => say!(self, "Over 10,000 partitions", "Mais de 10.000 partições"),
            (Some(Warning::Skewed), _) => {
                let share = self.percent(profile.largest_share?);
                say!(self, "One partition holds {share}", "Uma partição tem {share}")
            }
            (_, Some(key)) => say!(self, "No query uses {key}", "Nenhuma consulta usa {key}"),
            (Some(Warning::SmallFiles), _) if !outcome.checklist.is_empty() => {
                say!(self, "Small files", "Arquivos pequenos")
            }
            _ => outcome.objection().map(|_| say!(self, "Fails the checklist", "Não passa no checklist"))?,
        })
    }

    pub fn reads_files(self, outcome: &Outcome, query: usize) -> String {
        let Some(reads) = outcome.reads.get(query) else { return String::new() };
        let files = self.of(&self.short_number(reads.files), &self.short_count(outcome.profile.files, Noun::File));
        let rows = reads.rows.map(|rows| format!(", {}", self.short_count(rows, Noun::Row))).unwrap_or_default();
        format!(" · {}{files}{rows}", if outcome.basis == Basis::Exact { "" } else { "≈ " })
    }

    pub fn spread(self, outcome: &Outcome, is_exact: bool) -> String {
        let profile = &outcome.profile;
        let [least, most, all, limit] =
            [profile.smallest_file_bytes, profile.largest_file_bytes, profile.bytes, SMALL_FILE_BYTES]
                .map(|bytes| self.bytes(bytes));
        let (small, basis) = (
            self.short_number(profile.small_files),
            if is_exact { say!(self, "Exact", "Exato") } else { say!(self, "Estimated", "Estimado") },
        );
        let skew = profile.largest_share.map(|share| self.percent(share)).map(|share| {
            say!(self, " The largest partition has {share} of the rows.", " A maior partição tem {share} das linhas.")
        });
        let skew = skew.unwrap_or_default();
        say!(
            self,
            "{basis}: {all} in files of {least} to {most}, {small} of them under {limit}.{skew}",
            "{basis}: {all} em arquivos de {least} a {most}, {small} deles abaixo de {limit}.{skew}"
        )
    }

    pub fn tile_name(self, tile: &Tile) -> String {
        if tile.key.is_empty() {
            let partitions = self.short_count(tile.partitions, Noun::Partition);
            return say!(self, "{partitions} too small to draw", "{partitions} pequenas demais para desenhar");
        }
        tile.key.iter().map(|value| self.value(value)).collect::<Vec<_>>().join(" / ")
    }

    /// The rewrite's price, and what to know before running it.
    pub fn ddl_notes(self, ddl: &Ddl) -> Vec<String> {
        let (written, held) = (strong(&self.bytes(ddl.written_bytes)), strong(&self.bytes(ddl.replaced_bytes)));
        let mut notes = vec![match ddl.new_table.as_deref().map(code) {
            Some(table) => say!(
                self,
                "The price: it writes about {written} to {table}. Today's {held} stay in storage until you drop the old table.",
                "O preço: grava cerca de {written} em {table}. Os {held} de hoje ficam no armazenamento até você apagar a tabela antiga."
            ),
            None => say!(
                self,
                "The price: it writes about {written}, and {held} stay in storage until VACUUM.",
                "O preço: grava cerca de {written}, e {held} ficam no armazenamento até o VACUUM."
            ),
        }];
        notes.extend(ddl.derived.iter().map(|column| {
            let (name, source, expression) = (code(&column.name), code(&column.source), code(&column.expression));
            match column.must_be_named {
                true => say!(
                    self,
                    "Delta has no buckets, so this adds {name}, which writers must fill. A query gains only if it names it too, as {expression} of the value sought. The best case assumes that it does.",
                    "O Delta não tem buckets, então isto cria {name}, que quem grava precisa preencher. A consulta só ganha se citá-la também, como {expression} do valor buscado. O melhor caso supõe que sim."
                ),
                false => say!(
                    self,
                    "Delta partitions only by whole columns, so this adds {name}, which writers must fill. Queries need not name it: the statistics of {source} skip the same files.",
                    "O Delta só particiona por colunas inteiras, então isto cria {name}, que quem grava precisa preencher. As consultas não precisam citá-la: as estatísticas de {source} pulam os mesmos arquivos."
                ),
            }
        }));
        notes.extend(ddl.clusters.then(|| {
            say!(
                self,
                "Clustering keys can be changed later without a rewrite, as partitions cannot.",
                "As chaves de clustering podem mudar depois sem regravar a tabela, ao contrário das partições."
            )
        }));
        notes
    }
}
