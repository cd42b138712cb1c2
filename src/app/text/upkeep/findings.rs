//! A table's findings.

use skipmap::protocol::Summary;
use skipmap::protocol::layouts::LEAST_PARTITION_BYTES;
use skipmap::protocol::upkeep::{DIRECT_LAKE_ROWS, Finding, Health};

use crate::text::{Noun, Text, code, strong};

phrases! {
    health_show_commands() = "Show the commands", "Mostrar os comandos";
    health_try_layouts() = "Compare layouts", "Comparar layouts";
    health_try_optimize() = "Simulate OPTIMIZE", "Simular OPTIMIZE";
    health_plan_vacuum() = "Plan a VACUUM", "Planejar um VACUUM";
}

impl Text {
    pub fn health_headline(self, findings: usize) -> String {
        let count = strong(&findings.to_string());
        match findings {
            0 => say!(
                self,
                "This table is healthy: nothing needs doing",
                "Esta tabela está saudável: não há nada a fazer"
            ),
            1 => say!(self, "{count} thing deserves attention", "{count} ponto merece atenção"),
            _ => say!(self, "{count} things deserve attention", "{count} pontos merecem atenção"),
        }
    }

    pub fn health_basis(self, health: &Health, table: &Summary) -> String {
        let coverage = health.coverage;
        let of_files = |count| self.share(count, table.files, Noun::File);
        let mut sentences = vec![match coverage.of_row_groups || coverage.zones == table.files {
            true => {
                say!(self, "Counts, sizes and statistics are exact.", "Contagens, tamanhos e estatísticas são exatos.")
            }
            false => {
                let files = of_files(coverage.zones);
                say!(
                    self,
                    "Counts and sizes are exact. Statistics and overlap are sampled, from {files}.",
                    "Contagens e tamanhos são exatos. Estatísticas e sobreposição são amostradas, de {files}."
                )
            }
        }];
        if coverage.footers < table.files {
            let files = of_files(coverage.footers);
            sentences.push(match coverage.footers {
                0 => say!(
                    self,
                    "Drop the data files too, to check row groups and each column's bytes.",
                    "Solte também os arquivos de dados, para ver os row groups e os bytes de cada coluna."
                ),
                _ => say!(
                    self,
                    "Row groups and shares of bytes are sampled, from {files}.",
                    "Row groups e parcelas de bytes são amostrados, de {files}."
                ),
            });
        }
        sentences.join(" ")
    }

    /// What is found, and what to do about it.
    pub fn health_finding(self, finding: &Finding, health: &Health, table: &Summary) -> (String, String) {
        let (files, of_files) = (&health.files, |count| self.share(count, table.files, Noun::File));
        let block_size = code("parquet.block.size");
        match finding {
            Finding::FilesMissing(missing) => {
                let (missing, restore) = (of_files(*missing), code("RESTORE"));
                (
                    say!(self, "The folder lacks {missing}.", "A pasta não tem {missing}."),
                    say!(
                        self,
                        "If this is a partial copy, drop the whole table. If not, queries on this version fail: put the files back, or {restore} a version that has them all.",
                        "Se esta é uma cópia parcial, solte a tabela inteira. Se não, as consultas nesta versão falham: reponha os arquivos, ou use {restore} para uma versão que tenha todos."
                    ),
                )
            }
            Finding::ManyPartitions => {
                let (count, median) =
                    (self.count(files.partitions, Noun::Partition), self.bytes(files.median_partition_bytes));
                let least = self.bytes(LEAST_PARTITION_BYTES);
                (
                    say!(
                        self,
                        "Too many partitions: {count}, with a median of {median}.",
                        "Partições demais: {count}, com mediana de {median}."
                    ),
                    say!(
                        self,
                        "Each should hold {least} or more, and OPTIMIZE never merges across them. Use a coarser key, or cluster.",
                        "Cada uma deveria ter {least} ou mais, e o OPTIMIZE nunca junta partições. Use uma chave mais ampla, ou clustering."
                    ),
                )
            }
            Finding::SkewedPartitions(share) => {
                let share = self.percent(*share);
                (
                    say!(self, "One partition holds {share} of the rows.", "Uma partição tem {share} das linhas."),
                    say!(
                        self,
                        "A filter on that value skips little. Try another key, or cluster.",
                        "Um filtro por esse valor pula pouco. Teste outra chave, ou clustering."
                    ),
                )
            }
            Finding::SmallFiles { count, sizes, left } => {
                let (small, limit, target) =
                    (of_files(*count), self.bytes(sizes.small_below), self.bytes(sizes.target_bytes));
                (
                    say!(self, "{small} are under {limit}.", "{small} têm menos de {limit}."),
                    match (&table.delta, left.map(|left| self.count(left, Noun::File))) {
                        (_, None) => say!(
                            self,
                            "The table is clustered, so OPTIMIZE merges the files that it has not clustered yet.",
                            "A tabela é clusterizada, então o OPTIMIZE junta os arquivos que ainda não clusterizou."
                        ),
                        (Some(_), Some(left)) => say!(
                            self,
                            "OPTIMIZE would leave {left}, at a target size of {target}.",
                            "O OPTIMIZE deixaria {left}, com um tamanho alvo de {target}."
                        ),
                        (None, Some(left)) => say!(
                            self,
                            "Rewritten into files of up to {target}, they would make {left}.",
                            "Regravados em arquivos de até {target}, dariam {left}."
                        ),
                    },
                )
            }
            Finding::NoStatistics { columns: names, count, are_indexed, .. } => {
                let mut columns = names.iter().map(|name| code(name)).collect::<Vec<_>>().join(", ");
                if let more @ 1.. = count - names.len() as u64 {
                    columns = say!(self, "{columns} and {more} more", "{columns} e mais {more}");
                }
                (
                    say!(self, "Statistics are missing for {columns}.", "Faltam estatísticas para {columns}."),
                    match (&table.delta, are_indexed) {
                        (Some(_), false) => say!(
                            self,
                            "The table's settings leave them out, so a filter on them skips no file. If you filter on them, add them and compute the statistics again.",
                            "As configurações da tabela as deixam de fora, então um filtro por elas não pula arquivos. Se você filtra por elas, inclua-as e calcule as estatísticas de novo."
                        ),
                        (Some(_), true) => say!(
                            self,
                            "The table's settings are right. Some files have none, as when they are older than the column, and a filter on it reads them all. Compute the statistics again.",
                            "As configurações da tabela estão certas. Alguns arquivos não as têm, como quando são anteriores à coluna, e um filtro por ela lê todos eles. Calcule as estatísticas de novo."
                        ),
                        (None, _) => say!(
                            self,
                            "Data without them is always read. Rewrite it with a current writer, and timestamps as INT64.",
                            "Dados sem elas são sempre lidos. Regrave-os com um gravador atual, e timestamps como INT64."
                        ),
                    },
                )
            }
            Finding::HiddenRows { share, rewritten, .. } => {
                let (rows, share, rewritten) =
                    (self.count(files.hidden_rows, Noun::Row), self.percent(*share), self.files_and_bytes(*rewritten));
                (
                    say!(
                        self,
                        "Deletion vectors hide {rows}, {share} of those stored.",
                        "Vetores de exclusão ocultam {rows}, {share} das armazenadas."
                    ),
                    say!(
                        self,
                        "They are still read and paid for. REORG drops them by rewriting {rewritten}.",
                        "Elas ainda são lidas e pagas. O REORG as descarta ao regravar {rewritten}."
                    ),
                )
            }
            Finding::DeadBytes(waste) => {
                let about = if waste.estimated { "≈ " } else { "" };
                let (dead, live, freed) =
                    (self.bytes(waste.bytes), self.bytes(table.bytes), self.bytes(waste.freeable));
                let last = match waste.days_since_vacuum {
                    Some(0) => say!(self, "The last one ran within a day.", "O último rodou há menos de um dia."),
                    Some(1) => say!(self, "The last one ran a day ago.", "O último rodou há um dia."),
                    Some(days) => say!(self, "The last one ran {days} days ago.", "O último rodou há {days} dias."),
                    None => say!(
                        self,
                        "The log records none, though on S3 it never does.",
                        "O log não registra nenhum, mas no S3 ele nunca registra."
                    ),
                };
                (
                    say!(
                        self,
                        "Dead files take {about}{dead}, beside {live} of live ones.",
                        "Arquivos mortos ocupam {about}{dead}, ao lado de {live} de vivos."
                    ),
                    match (waste.freeable, self.utc_moment(waste.next_due)) {
                        (0, due) => say!(
                            self,
                            "They are all within the retention, so there is nothing to do yet. A VACUUM can delete the first on {due} UTC.",
                            "Todos estão dentro da retenção, então ainda não há o que fazer. Um VACUUM pode apagar o primeiro em {due} UTC."
                        ),
                        _ => say!(
                            self,
                            "A VACUUM would free {about}{freed} now. {last}",
                            "Um VACUUM liberaria {about}{freed} agora. {last}"
                        ),
                    },
                )
            }
            Finding::LongLog(commits) => {
                let (commits, property) = (self.number(*commits), code("delta.checkpointInterval"));
                (
                    say!(
                        self,
                        "{commits} commits have passed without a checkpoint.",
                        "{commits} commits se passaram sem um checkpoint."
                    ),
                    say!(
                        self,
                        "Every reader replays them all. Lower {property}, or have the writer make checkpoints.",
                        "Todo leitor repassa todos eles. Reduza {property}, ou faça o gravador criar checkpoints."
                    ),
                )
            }
            Finding::TinyRowGroups(bytes) => {
                let median = self.bytes(*bytes);
                (
                    say!(
                        self,
                        "Row groups are tiny: the median is {median}.",
                        "Os row groups são minúsculos: a mediana é {median}."
                    ),
                    say!(
                        self,
                        "They compress poorly and swell the footers. Write with a larger {block_size}; 128 MB is usual.",
                        "Eles comprimem mal e incham os rodapés. Grave com um {block_size} maior; o usual é 128 MB."
                    ),
                )
            }
            Finding::HugeRowGroups(bytes) => {
                let median = self.bytes(*bytes);
                (
                    say!(
                        self,
                        "Row groups are huge: the median is {median}.",
                        "Os row groups são enormes: a mediana é {median}."
                    ),
                    say!(
                        self,
                        "One task reads each, and little can be skipped. Write with a smaller {block_size}; 128 MB is usual.",
                        "Uma só tarefa lê cada um, e pouco se pode pular. Grave com um {block_size} menor; o usual é 128 MB."
                    ),
                )
            }
            Finding::DirectLake(rows) => {
                let median = self.count(*rows, Noun::Row);
                (
                    say!(
                        self,
                        "The median row group has {median}; Direct Lake wants 1 to 16 million.",
                        "O row group mediano tem {median}; o Direct Lake quer de 1 a 16 milhões."
                    ),
                    match rows < DIRECT_LAKE_ROWS.start() {
                        true => say!(
                            self,
                            "Run OPTIMIZE, use fewer partitions, or raise {block_size}.",
                            "Rode OPTIMIZE, use menos partições, ou aumente {block_size}."
                        ),
                        false => say!(self, "Write with a smaller {block_size}.", "Grave com um {block_size} menor."),
                    },
                )
            }
        }
    }
}
