//! The Skipping view: its headline, funnel, chart and table.

use skipmap::protocol::{
    Count, Engine, Form, Lie, Look, LooseEnd, Query, Sample, Skipping, Stage, Status, Step, Summary,
};

use super::{Noun, Text, code, strong};

phrases! {
    predicate_placeholder(example) = "{example}, or paste a SELECT or an explain()", "{example}, ou cole um SELECT ou um explain()";
    stale() = "Stale: the last valid predicate", "Desatualizado: o último predicado válido";
    verify() = "Verify on the rows", "Verificar nas linhas";
    verify_needs_data() = "Drop the table's data files too, to count the matching rows.", "Solte também os arquivos de dados, para contar as linhas que atendem.";
    look_deeper() = "Read them", "Ler agora";
    all_files() = "All files", "Todos os arquivos";
    files_tab() = "Files", "Arquivos";
    row_groups_tab() = "Row groups", "Row groups";
    row_groups_need_data() = "Drop the data files to see their row groups.", "Solte os arquivos de dados para ver os row groups.";
    chart_tab() = "Chart", "Gráfico";
    table_tab() = "List", "Lista";
    by_min() = "By min", "Pelo mínimo";
    as_written() = "As written", "Como gravado";
    column() = "Column", "Coluna";
    no_statistics() = "no statistics", "sem estatísticas";
    only_nulls() = "only NULL", "só NULL";
    rank_axis() = "axis by rank", "eixo por posição";
    drag_hint() = "Drag along the axis to write the predicate", "Arraste no eixo para escrever o predicado";
    chart_keys() = "Range chart. Arrow keys select a bar, and Enter opens it.", "Gráfico de faixas. As setas selecionam uma barra, e Enter a abre.";
    nothing_to_chart() = "There is nothing to chart here.", "Não há nada para mostrar no gráfico.";
    name() = "Name", "Nome";
    verdict() = "Verdict", "Veredito";
    rows() = "Rows", "Linhas";
    size() = "Size", "Tamanho";
    matching() = "Matching", "Atendem";
    min_of(column) = "{column} min", "mín. de {column}";
    max_of(column) = "{column} max", "máx. de {column}";
}

impl Text {
    pub fn headline(self, report: &Skipping, table: &Summary) -> String {
        let totals = &report.totals;
        if let (Some(verified), Some(read)) = (&report.verified, totals.rows.read) {
            let (read, found) = (
                strong(&self.rows_read(read, totals.rows_at_most || !report.loose_ends.is_empty())),
                self.number(verified.matching),
            );
            return say!(self, "Reads {read} to find {found}", "Lê {read} para achar {found}");
        }
        let (count, noun) = totals
            .row_groups
            .filter(|_| table.is_one_parquet_file())
            .map_or((totals.files, Noun::File), |groups| (groups, Noun::RowGroup));
        let units = strong(&self.share(count.read, count.total, noun));
        let bytes = self.of(&self.bytes(totals.bytes.read), &self.bytes(totals.bytes.total));
        match report.loose_ends.is_empty() {
            true => say!(self, "Reads {units}, {bytes}", "Lê {units}, {bytes}"),
            false => say!(self, "Reads at most {units}, {bytes}", "Lê no máximo {units}, {bytes}"),
        }
    }

    fn rows_read(self, rows: u64, at_most: bool) -> String {
        let rows = self.count(rows, Noun::Row);
        if at_most { say!(self, "at most {rows}", "no máximo {rows}") } else { rows }
    }

    /// What the headline's numbers rest on.
    pub fn basis(self, report: &Skipping, query: &Query) -> String {
        let rows = match report.totals.rows {
            Count { read: Some(read), total: Some(total) } if report.verified.is_none() => {
                let (read, total) = (
                    self.rows_read(read, report.totals.rows_at_most || !report.loose_ends.is_empty()),
                    self.number(total),
                );
                say!(self, "That is {read} of {total}. ", "Isto é, {read} de {total}. ")
            }
            _ => String::new(),
        };
        let basis = match &report.verified {
            Some(verified) if verified.undecided > 0 => {
                let rows = self.count(verified.undecided, Noun::Row);
                say!(
                    self,
                    "Exact, counted on every row. The predicate fails on {rows}, as by a bad cast, where Spark would raise an error.",
                    "Exato, contado em todas as linhas. O predicado falha em {rows}, como num cast inválido, onde o Spark daria erro."
                )
            }
            Some(_) if !report.loose_ends.is_empty() => {
                say!(self, "The matches are counted on every row.", "As linhas que atendem são contadas uma a uma.")
            }
            Some(_) => say!(self, "Exact, counted on every row.", "Exato, contado em todas as linhas."),
            None if !report.loose_ends.iter().all(LooseEnd::is_later_stage) => {
                say!(self, "These are upper bounds.", "Estes são limites superiores.")
            }
            None if report.loose_ends.contains(&LooseEnd::FootersUnread) => say!(
                self,
                "Exact for partitions and file statistics, which decide the files that are opened.",
                "Exato para partições e estatísticas de arquivo, que decidem quais arquivos são abertos."
            ),
            None if !report.loose_ends.is_empty() => {
                say!(self, "Exact as far as the row groups' statistics.", "Exato até as estatísticas dos row groups.")
            }
            None if !report.filtered && report.form == Form::Condition => {
                return say!(
                    self,
                    "Exact. Type a condition to see what it skips.",
                    "Exato. Digite uma condição para ver o que ela pula."
                );
            }
            None if query.engine == Engine::Spark => {
                say!(self, "Exact, by the rules of Spark 4 with Delta.", "Exato, pelas regras do Spark 4 com Delta.")
            }
            None => say!(
                self,
                "Exact for the best case: all that the metadata proves.",
                "Exato no melhor caso: tudo o que os metadados provam."
            ),
        };
        let assumption = if query.settings.assume_no_nan {
            say!(self, " Assumes no NaN.", " Supõe que não há NaN.")
        } else {
            String::new()
        };
        let columns = match report.selected_columns.map(|count| self.count(count, Noun::Column)) {
            Some(_) if report.totals.row_groups.is_none() && report.totals.files.read > 0 => say!(
                self,
                " Bytes are for all columns, since only the files' footers tell them apart.",
                " Os bytes são de todas as colunas, pois só os rodapés dos arquivos as distinguem."
            ),
            Some(columns) => {
                say!(self, " Bytes are for the query's {columns}.", " Os bytes são de {columns} da consulta.")
            }
            None => String::new(),
        };
        format!("{rows}{basis}{columns}{assumption}")
    }

    /// `trusts_bounds` where the scan takes float bounds to hold every value.
    pub fn lie(self, lie: &Lie, trusts_bounds: bool) -> String {
        let (path, rows) = (code(&lie.path), strong(&self.count(lie.rows, Noun::Row)));
        let writer =
            lie.writer.as_deref().map_or_else(|| say!(self, "an unnamed writer", "um programa sem nome"), code);
        let cause = match trusts_bounds {
            true => say!(
                self,
                "Either they hold NaN, which its bounds leave out, or its statistics lie.",
                "Ou elas têm NaN, que os limites deixam de fora, ou as estatísticas mentem."
            ),
            false => say!(
                self,
                "Its statistics lie, and engines that trust them lose those rows. Rewrite the file.",
                "As estatísticas dele mentem, e os motores que confiam nelas perdem essas linhas. Regrave o arquivo."
            ),
        };
        say!(
            self,
            "Skipping loses {rows} of {path}, written by {writer}. {cause}",
            "O skipping perde {rows} de {path}, gravado por {writer}. {cause}"
        )
    }

    pub fn stage(self, stage: Stage) -> String {
        match stage {
            Stage::Partitions => say!(self, "Partitions", "Partições"),
            Stage::FileStatistics => say!(self, "File statistics", "Estatísticas de arquivo"),
            Stage::RowGroups => say!(self, "Row groups", "Row groups"),
            Stage::Dictionaries => say!(self, "Dictionaries", "Dicionários"),
            Stage::BloomFilters => say!(self, "Bloom filters", "Filtros de Bloom"),
            Stage::Pages => say!(self, "Pages", "Páginas"),
        }
    }

    pub fn step(self, step: &Step, table: &Summary) -> String {
        let keys = table.clustering_columns().join(", ");
        match (step.status, step.stage) {
            (Status::Absent, Stage::Partitions) if !keys.is_empty() => {
                say!(self, "none; clustered by {keys}", "não há; clusterizada por {keys}")
            }
            (Status::Absent, Stage::Partitions) => say!(self, "not partitioned", "sem partições"),
            (Status::Absent, _) => say!(self, "none without a Delta log", "não há sem um log Delta"),
            (Status::NeedsDataFiles, _) if table.export.is_some() => {
                say!(self, "not in this export", "não estão nesta exportação")
            }
            (Status::NeedsDataFiles, _) => {
                say!(self, "drop the data files to see", "solte os arquivos de dados para ver")
            }
            (Status::Deferred, _) => say!(self, "many to read", "há muito para ler"),
            (Status::Ran(Count { total: 0, .. }), _) => say!(self, "nothing left", "nada restou"),
            (Status::Ran(count), Stage::Dictionaries | Stage::BloomFilters | Stage::Pages)
                if count.read == count.total =>
            {
                say!(self, "no further gain", "sem ganho extra")
            }
            (Status::Ran(count), Stage::Partitions | Stage::FileStatistics) => {
                self.share(count.read, count.total, Noun::File)
            }
            (Status::Ran(count), Stage::Pages) => self.share(count.read, count.total, Noun::Row),
            (Status::Ran(count), _) => self.share(count.read, count.total, Noun::RowGroup),
        }
    }

    pub fn chart_caption(self, noun: Noun, count: u64, rows: usize) -> String {
        let (one, each) = (self.noun(noun, 1), self.count(count.div_ceil(rows.max(1) as u64), noun));
        match count > rows as u64 {
            true => say!(
                self,
                "Each line is {each}, darker where more of them overlap.",
                "Cada linha são {each}, mais escura onde mais se sobrepõem."
            ),
            false => {
                say!(self, "One bar per {one}, from its min to its max.", "Uma barra por {one}, do mínimo ao máximo.")
            }
        }
    }

    pub fn panel_skips(self, skips: u64, noun: Noun) -> String {
        let count = self.count(skips, noun);
        if skips == 0 {
            say!(self, "rules out none", "não descarta nenhum")
        } else {
            say!(self, "rules out {count}", "descarta {count}")
        }
    }

    pub fn look(self, look: Look) -> String {
        match look {
            Look::Read => say!(self, "read", "lido"),
            Look::Skipped => say!(self, "skipped", "pulado"),
            Look::Unproven => say!(self, "Spark skips, not proven safe", "o Spark pula, sem prova"),
            Look::Wasted => say!(self, "read for nothing", "lido à toa"),
            Look::Lie => say!(self, "wrong statistics", "estatísticas erradas"),
        }
    }

    /// Row groups count from 0, as Parquet's tools do.
    pub fn row_group(self, group: usize) -> String {
        say!(self, "row group {group}", "row group {group}")
    }

    /// The lesson of a sample, and the button that leads to its counterpart.
    pub fn other_order(self, sample: Sample) -> Option<(String, String, Sample)> {
        let column = code("estado");
        match sample {
            Sample::AsArrived => Some((
                say!(
                    self,
                    "Every file holds orders from every state, so the ranges of {column} make a wall.",
                    "Todo arquivo tem pedidos de todos os estados, então as faixas de {column} formam um paredão."
                ),
                say!(self, "See the same rows sorted", "Ver as mesmas linhas ordenadas"),
                Sample::SortedByState,
            )),
            Sample::SortedByState => Some((
                say!(
                    self,
                    "Sorted by {column}, each file holds only a few states, so the ranges make a staircase.",
                    "Ordenado por {column}, cada arquivo tem poucos estados, então as faixas formam uma escada."
                ),
                say!(self, "See them as they arrived", "Ver na ordem de chegada"),
                Sample::AsArrived,
            )),
            _ => None,
        }
    }
}
