//! A table's columns, files and footers.

use skipmap::protocol::Shown;
use skipmap::protocol::upkeep::{ColumnHealth, Files, FooterFacts, Separation};

use crate::text::{Noun, Text, code};

phrases! {
    health_columns() = "Which columns can skip", "Quais colunas permitem pular";
    health_columns_how() = "A staircase skips well, and a wall does not. Click a column to filter on it.", "Uma escada pula bem, e uma parede não. Clique em uma coluna para filtrar por ela.";
    health_column() = "Column", "Coluna";
    health_type() = "Type", "Tipo";
    health_statistics() = "Statistics", "Estatísticas";
    health_bytes() = "Bytes", "Bytes";
    health_ranges() = "Ranges, min to max", "Faixas, do mínimo ao máximo";
    health_skips() = "Skips", "Pula";
    health_file_sizes() = "File sizes", "Tamanho dos arquivos";
    health_median(size) = "median {size}", "mediana de {size}";
    health_partitions() = "Largest partitions", "Maiores partições";
    health_setup() = "Protocol and properties", "Protocolo e propriedades";
    footer_title() = "One file's footer", "O rodapé de um arquivo";
    footer_file() = "File", "Arquivo";
    footer_of(count) = "of {count}", "de {count}";
    footer_needs_data() = "Drop the data files too, to look inside a footer.", "Solte também os arquivos de dados, para ver um rodapé por dentro.";
    footer_columns() = "Columns: codecs, encodings and indexes", "Colunas: codecs, codificações e índices";
    footer_codec() = "Codec", "Codec";
    footer_encodings() = "Encodings", "Codificações";
    footer_dictionary() = "Dictionary", "Dicionário";
    footer_bloom() = "Bloom filter", "Filtro de Bloom";
    footer_page_index() = "Page index", "Índice de páginas";
    footer_groups() = "Row groups", "Row groups";
    footer_key_values() = "Key-value metadata", "Metadados de chave e valor";
    footer_cut() = "Each list shows its first 300 entries.", "Cada lista mostra as primeiras 300 entradas.";
}

impl Text {
    pub fn health_separation(self, separation: Separation) -> String {
        match separation {
            Separation::Partition => say!(self, "by partition", "por partição"),
            Separation::Well => say!(self, "well", "bem"),
            Separation::Partly => say!(self, "partly", "em parte"),
            Separation::Hardly => say!(self, "hardly", "quase nada"),
            Separation::NoStatistics => say!(self, "no statistics", "sem estatísticas"),
            Separation::NotApplicable => "–".into(),
        }
    }

    /// How many ranges lie over a value.
    pub fn health_depth(self, column: &ColumnHealth) -> Option<String> {
        let tenths = |tenths: u64| self.value(&Shown::Number(format!("{}.{}", tenths / 10, tenths % 10)));
        let (mean, most) =
            column.overlap.map(|overlap| (tenths(overlap.mean_depth), self.number(overlap.max_depth)))?;
        let depth = say!(self, "depth {mean}, at most {most}", "profundidade {mean}, no máximo {most}");
        Some(match column.depth_in_partition.map(tenths) {
            Some(within) => say!(self, "{depth}; {within} in a partition", "{depth}; {within} em uma partição"),
            None => depth,
        })
    }

    pub fn health_depth_help(self) -> String {
        say!(
            self,
            "Depth is how many ranges hold a value, on average over their ends. 1 is best.",
            "Profundidade é quantas faixas contêm um valor, em média sobre suas pontas. 1 é o ideal."
        )
    }

    /// A class of sizes, from `from` up to `to`.
    pub fn health_size_class(self, from: u64, to: Option<u64>) -> String {
        match to {
            Some(to) if from == 0 => format!("< {}", self.bytes(to)),
            Some(to) => format!("{} – {}", self.bytes(from), self.bytes(to)),
            None => format!("≥ {}", self.bytes(from)),
        }
    }

    pub fn health_partition_summary(self, files: &Files) -> String {
        format!(
            "{}, {}",
            self.count(files.partitions, Noun::Partition),
            self.health_median(&self.bytes(files.median_partition_bytes))
        )
    }

    pub fn footer_summary(self, footer: &FooterFacts) -> String {
        let (rows, groups) = (self.count(footer.rows, Noun::Row), self.count(footer.group_count, Noun::RowGroup));
        let (path, size) = (code(&footer.path), self.bytes(footer.bytes));
        match footer.writer.as_deref().map(code) {
            Some(writer) => say!(
                self,
                "{path}: {size}, {rows} in {groups}, written by {writer}.",
                "{path}: {size}, {rows} em {groups}, gravado por {writer}."
            ),
            None => say!(
                self,
                "{path}: {size}, {rows} in {groups}. It names no writer.",
                "{path}: {size}, {rows} em {groups}. Ele não informa o gravador."
            ),
        }
    }

    /// In how many row groups a column has something.
    pub fn footer_presence(self, count: u64, groups: u64) -> String {
        match count {
            0 => "–".into(),
            _ if count == groups => say!(self, "yes", "sim"),
            _ => self.of(&self.number(count), &self.number(groups)),
        }
    }
}
