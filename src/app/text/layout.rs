//! The Layout view.

use skipmap::protocol::{LEAST_PARTITION_BYTES, Layouts, Outcome, Profile, SMALL_FILE_BYTES, Tile, Warning};

use super::{Noun, Text, strong};

phrases! {
    layout_placeholder() = "column, months(column)", "coluna, months(coluna)";
    simulate() = "Simulate", "Simular";
    pick_keys() = "Keys to pick", "Chaves para escolher";
    layout_invitation() = "Try a partitioning on your own rows", "Teste um particionamento nas suas linhas";
    layout_how() = "Pick or type the keys above. Nothing is written.", "Escolha ou digite as chaves acima. Nada é gravado.";
    as_it_is() = "As it is now", "Como está agora";
    partitions() = "Partitions", "Partições";
    median_file() = "Median file", "Arquivo mediano";
    largest_partition() = "Largest partition", "Maior partição";
    predicate_reads() = "Rows that the predicate reads", "Linhas que o predicado lê";
    remarks() = "Remarks", "Observações";
    remove(layout) = "Remove {layout}", "Remover {layout}";
    before_and_after() = "Before and after", "Antes e depois";
    now() = "Now", "Agora";
    partitioned() = "Partitioned", "Particionada";
    partition_map() = "Partition sizes", "Tamanho das partições";
    partition_map_caption() = "One tile per partition, its area by rows.", "Um bloco por partição, com área pelas linhas.";
}

impl Text {
    pub fn small_files(self) -> String {
        let limit = self.bytes(SMALL_FILE_BYTES);
        say!(self, "Files under {limit}", "Arquivos abaixo de {limit}")
    }

    pub fn layout_headline(self, report: &Layouts, outcome: &Outcome) -> String {
        let partitions = self.count(outcome.profile.partitions.unwrap_or(0), Noun::Partition);
        let share = |outcome: &Outcome| Some(self.percent(outcome.rows_read? as f64 / report.rows?.max(1) as f64));
        match (report.filtered, share(outcome).map(|after| strong(&after)), share(&report.now)) {
            // Tiny files cost more than their rows, and fewer rows read would pass for a gain.
            (true, ..)
                if outcome.bytes_read / 2 > report.now.bytes_read
                    && outcome.profile.bytes / 2 > report.now.profile.bytes =>
            {
                let (after, before) = (strong(&self.bytes(outcome.bytes_read)), self.bytes(report.now.bytes_read));
                say!(
                    self,
                    "With {partitions}, reads about {after}. Now: {before}",
                    "Com {partitions}, lê cerca de {after}. Agora: {before}"
                )
            }
            (true, Some(after), Some(before)) => say!(
                self,
                "With {partitions}, reads {after} of the rows. Now: {before}",
                "Com {partitions}, lê {after} das linhas. Agora: {before}"
            ),
            _ => {
                let (partitions, median) = (strong(&partitions), self.bytes(outcome.profile.median_file_bytes));
                say!(
                    self,
                    "Makes {partitions}, with files of about {median}",
                    "Gera {partitions}, com arquivos de cerca de {median}"
                )
            }
        }
    }

    pub fn layout_basis(self, report: &Layouts) -> String {
        let rows = report.rows.map(|rows| self.count(rows, Noun::Row)).unwrap_or_default();
        let basis = say!(
            self,
            "Partitions and rows are exact, from all {rows}. Sizes (≈) are estimated, for one writer per partition and files of up to 1 GB, each read whole.",
            "Partições e linhas são exatas, de todas as {rows}. Os tamanhos (≈) são estimados, para um gravador por partição e arquivos de até 1 GB, lidos inteiros."
        );
        if report.filtered {
            basis
        } else {
            say!(
                self,
                "{basis} Type a predicate to see what it would read.",
                "{basis} Digite um predicado para ver o que ele leria."
            )
        }
    }

    /// For a table so small that any partition of it is a small file.
    pub fn too_small_to_partition(self, bytes: u64) -> Option<String> {
        let size = self.bytes(bytes);
        (bytes < LEAST_PARTITION_BYTES).then(|| {
            say!(
                self,
                "The whole table is {size}, and a partition should hold 1 GB or more. At this size, partitioning mostly makes small files.",
                "A tabela inteira tem {size}, e uma partição deveria ter 1 GB ou mais. Neste tamanho, particionar gera sobretudo arquivos pequenos."
            )
        })
    }

    pub fn warning(self, profile: &Profile) -> Option<String> {
        Some(match profile.warning? {
            Warning::ManyPartitions => say!(self, "Too many partitions", "Partições demais"),
            Warning::Skewed => {
                let share = self.percent(profile.largest_share?);
                say!(self, "One partition holds {share}", "Uma partição tem {share}")
            }
            Warning::SmallFiles => say!(self, "Small files", "Arquivos pequenos"),
        })
    }

    pub fn tile_name(self, tile: &Tile) -> String {
        if tile.key.is_empty() {
            let (partitions, read) = (self.count(tile.partitions, Noun::Partition), self.number(tile.read));
            return say!(
                self,
                "{partitions} too small to draw ({read} read)",
                "{partitions} pequenas demais para desenhar (lidas: {read})"
            );
        }
        tile.key.iter().map(|value| self.value(value)).collect::<Vec<_>>().join(" / ")
    }

    pub fn reads_units(self, read: u64, total: u64, noun: Noun) -> String {
        let share = self.share(read, total, noun);
        say!(self, "reads {share}", "lê {share}")
    }
}
