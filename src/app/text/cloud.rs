//! Exporting a table, and what an export's figures rest on.

use skipmap::protocol::{ExportFacts, Summary};

use super::{Noun, Text, code};
use crate::cell::Host;

phrases! {
    in_the_cloud() = "My table is in the cloud", "Minha tabela está na nuvem";
    cloud_title() = "Let your Spark make a small archive of it", "Deixe o seu Spark gerar um pequeno zip dela";
    cloud_back() = "Back", "Voltar";
    cloud_step_one() = "1. Say what you want to know", "1. Diga o que quer saber";
    cloud_step_two() = "2. Run this cell in a notebook", "2. Rode esta célula num notebook";
    cloud_step_three() = "3. Drop skipmap.zip on this page", "3. Solte skipmap.zip nesta página";
    cloud_table() = "The table's name or path", "Nome ou caminho da tabela";
    cloud_question() = "A WHERE clause, if you have one", "Uma cláusula WHERE, se tiver";
    cloud_volume() = "A volume that you can write to", "Um volume em que você pode gravar";
    cloud_sample() = "Include a sample of real rows, to try layouts. Spark then scans the columns named.", "Incluir uma amostra de linhas reais, para testar layouts. O Spark então varre as colunas citadas.";
    cloud_columns() = "Other columns that a layout might use", "Outras colunas que um layout possa usar";
    cloud_safety() = "It installs nothing, only reads the table, and prints what the archive holds.", "Ela não instala nada, só lê a tabela, e imprime o que o zip contém.";
}

impl Text {
    pub fn cloud_output(self, host: Host) -> String {
        match host {
            Host::Fabric => say!(
                self,
                "It lands in Files of the notebook's default lakehouse. Download it from there, or with OneLake File Explorer.",
                "Ele fica em Files, no lakehouse padrão do notebook. Baixe de lá, ou pelo OneLake File Explorer."
            ),
            Host::Databricks => say!(
                self,
                "It lands in that volume. Open Catalog, find the volume, and choose Download file.",
                "Ele fica nesse volume. Abra Catalog, ache o volume e escolha Download file."
            ),
            Host::Spark => say!(
                self,
                "It lands in the working folder of the notebook.",
                "Ele fica na pasta de trabalho do notebook."
            ),
        }
    }

    /// Follows the Skipping view's basis.
    pub fn export_limits(self, export: &ExportFacts, table: &Summary) -> String {
        let footers = self.share(table.footers_at_hand, table.files, Noun::File);
        match export.by_name {
            true => say!(
                self,
                "This export computed min and max from the rows of its columns, and the table's own statistics may skip less. It has no row groups.",
                "Esta exportação calculou mínimo e máximo pelas linhas das suas colunas, e as estatísticas da própria tabela podem pular menos. Ela não tem row groups."
            ),
            false => say!(
                self,
                "This export has the row groups of {footers}, and no dictionaries or page indexes, so less may be read inside the files.",
                "Esta exportação tem os row groups de {footers}, sem dicionários nem índices de página, então dentro dos arquivos pode-se ler menos."
            ),
        }
    }

    pub fn export_layout_basis(self, sampled_rows: Option<u64>) -> String {
        match sampled_rows.map(|rows| self.count(rows, Noun::Row)) {
            Some(rows) => say!(
                self,
                "Sampled: the export's {rows} stand for the table, with ± in points. Partitions without ≈ were counted by Spark.",
                "Por amostra: {rows} da exportação valem pela tabela, com ± em pontos. Partições sem ≈ foram contadas pelo Spark."
            ),
            None => say!(
                self,
                "From the export's statistics, which allow OPTIMIZE and coarser partitions. For other layouts, export a sample of the columns too.",
                "Pelas estatísticas da exportação, que permitem OPTIMIZE e partições mais grossas. Para outros layouts, exporte também uma amostra das colunas."
            ),
        }
    }

    pub fn not_sampled(self, column: &str) -> String {
        let column = code(column);
        say!(
            self,
            "The export's sample lacks {column}. Export again, naming it among the columns.",
            "A amostra da exportação não tem {column}. Exporte de novo, citando essa coluna."
        )
    }
}
