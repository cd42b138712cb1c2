//! The first screen, the header and the settings.

use skipmap::protocol::{Platform, Progress, Sample, Summary, Task};

use super::{Noun, Text, code};

phrases! {
    table_name() = "Table name", "Nome da tabela";
    table_name_example() = "catalog.schema.table, or a path", "catálogo.esquema.tabela, ou um caminho";
    table_name_unknown() = "The files do not say what this table is called. Spark refuses these commands until you name it.", "Os arquivos não dizem como esta tabela se chama. O Spark recusa estes comandos até você dar o nome.";
    not_a_table_name() = "Write a name such as prod.finance.sales, or a path. Put a part with spaces in backticks.", "Escreva um nome como prod.financeiro.vendas, ou um caminho. Ponha entre crases a parte que tiver espaços.";
    not_a_whole_number(least, most) = "Type a whole number from {least} to {most}.", "Digite um número inteiro de {least} a {most}.";
    not_a_date() = "Type a whole date, from 1970 on.", "Digite uma data completa, de 1970 em diante.";
    scala_cell() = "Run this in a Scala cell, since this platform has no SQL for it.", "Execute isto numa célula Scala, pois esta plataforma não tem SQL para isso.";
    press_copy_keys() = "Press Ctrl+C", "Tecle Ctrl+C";
    copy_by_hand() = "The browser would not copy it. Select it here and copy it yourself.", "O navegador não quis copiar. Selecione aqui e copie você mesmo.";
    undo() = "Undo", "Desfazer";
    edit_predicate() = "Edit it", "Editar";
    predicate_left_out(cause) = "Your WHERE is left out here, since it is not valid for the table as it is open. {cause}", "Seu WHERE fica de fora aqui, pois não vale para a tabela como está aberta. {cause}";
    language_name() = "English", "Português";
    tagline() = "See what your query skips, before you rewrite the table.", "Veja o que sua consulta pula, antes de reescrever a tabela.";
    drop_here() = "Drop Parquet files or a Delta table anywhere", "Solte arquivos Parquet ou uma tabela Delta em qualquer lugar";
    drop_to_open() = "Drop to open", "Solte para abrir";
    pick_files() = "Choose files", "Escolher arquivos";
    pick_folder() = "Choose a folder", "Escolher uma pasta";
    try_a_sample() = "Or try a sample", "Ou experimente um exemplo";
    stays_local() = "Nothing leaves this tab", "Nada sai desta aba";
    open() = "Open", "Abrir";
    views() = "Views", "Visões";
    skipping() = "Skipping", "Skipping";
    layout() = "Layout", "Layout";
    version() = "version", "versão";
    settings() = "Settings", "Ajustes";
    platform() = "Platform", "Plataforma";
    platform_help() = "For the DDL, the default file size and VACUUM's rules. Suggested from the log.", "Para o DDL, o tamanho padrão de arquivo e as regras do VACUUM. Sugerida pelo log.";
    copy() = "Copy", "Copiar";
    copied() = "Copied", "Copiado";
    time_zone() = "Time zone", "Fuso horário";
    time_zone_help() = "For timestamps that name none, in the predicate and in partition values.", "Para timestamps sem fuso, no predicado e nos valores de partição.";
    assume_no_nan() = "Assume that floats hold no NaN", "Supor que os floats não têm NaN";
    assume_no_nan_help() = "Most engines do. A NaN ranks above every number, yet often stays out of the max.", "A maioria dos motores supõe. Um NaN vale mais que qualquer número, mas costuma ficar fora do máximo.";
    cancel() = "Cancel", "Cancelar";
    dismiss() = "Dismiss", "Fechar";
    try_again() = "Try again", "Tentar de novo";
    more_notices(count) = "{count} more", "mais {count}";
    withheld(size) = "Only the log has been read. The data files total {size}, and on a synced drive, such as OneLake's, opening them may download them.", "Só o log foi lido. Os arquivos de dados somam {size} e, numa unidade sincronizada, como a do OneLake, abri-los pode baixá-los.";
    use_data_files() = "Open the data files", "Abrir os arquivos de dados";
    first_screen() = "Back to the first screen", "Voltar à tela inicial";
    offline_file() = "Download as one file, to use offline", "Baixar como um só arquivo, para usar offline";
    licences() = "Licences", "Licenças";
    working() = "Working…", "Calculando…";
}

impl Text {
    pub fn log_is_enough(self) -> String {
        let log = code("_delta_log");
        say!(
            self,
            "A table's {log} folder alone is enough. Nothing leaves this tab, and no file is changed.",
            "Só a pasta {log} de uma tabela já basta. Nada sai desta aba, e nenhum arquivo é alterado."
        )
    }

    pub fn platform_name(self, platform: Platform) -> String {
        match platform {
            Platform::Delta41 => say!(self, "Delta 4.1 or later", "Delta 4.1 ou posterior"),
            Platform::Delta40 => say!(self, "Delta 3.3 or 4.0", "Delta 3.3 ou 4.0"),
            Platform::Delta32 => "Delta 3.2".into(),
            Platform::Fabric20 => "Fabric Runtime 2.0".into(),
            Platform::Fabric13 => "Fabric Runtime 1.3".into(),
            Platform::Databricks => "Databricks".into(),
        }
    }

    pub fn sample_name(self, sample: Sample) -> String {
        match sample {
            Sample::AsArrived => say!(self, "Orders, as they arrived", "Pedidos, na ordem de chegada"),
            Sample::SortedByState => say!(self, "The same, sorted by state", "Os mesmos, ordenados por estado"),
            Sample::Transactions => say!(self, "2 TB of transactions", "2 TB de transações"),
            Sample::Maintained => self.maintained_sample_name(),
            Sample::OneFile => say!(self, "One Parquet file", "Um arquivo Parquet"),
            Sample::Full => say!(self, "5 million orders", "5 milhões de pedidos"),
        }
    }

    pub fn sample_summary(self, sample: Sample) -> String {
        match sample {
            Sample::AsArrived | Sample::Full => say!(
                self,
                "A Delta table where the filter skips nothing.",
                "Uma tabela Delta em que o filtro não pula nada."
            ),
            Sample::SortedByState => say!(
                self,
                "Same rows, same filter. Most files are skipped.",
                "Mesmas linhas, mesmo filtro. Quase tudo é pulado."
            ),
            Sample::Transactions => say!(
                self,
                "An extract, scaled up. Partition by date, status or customer?",
                "Um extrato, ampliado. Particionar por data, status ou cliente?"
            ),
            Sample::Maintained => self.maintained_sample_summary(),
            Sample::OneFile => say!(
                self,
                "One month out of a year, row group by row group.",
                "Um mês dentro de um ano, row group por row group."
            ),
        }
    }

    /// What the header says after the table's name and version.
    pub fn table_facts(self, table: &Summary) -> String {
        let mut facts = vec![self.count(table.files, Noun::File), self.bytes(table.bytes)];
        if table.export.is_some() {
            facts.push(say!(self, "export", "exportação"));
        } else if table.files > 0 && table.files_at_hand == 0 {
            facts.push(say!(self, "log only", "só o log"));
        }
        facts.join(" · ")
    }

    /// `age` is in milliseconds.
    pub fn commit_age(self, age: i64, is_latest: bool) -> String {
        let period = self.retention_period(match (age / 3_600_000).max(0) as u64 {
            hours @ ..48 => hours,
            hours => hours / 24 * 24,
        });
        let commit = if is_latest { say!(self, "last commit", "último commit") } else { "commit".into() };
        match age {
            ..3_600_000 => say!(self, "{commit} within the hour", "{commit} há menos de 1 hora"),
            _ => say!(self, "{commit} {period} ago", "{commit} há {period}"),
        }
    }

    pub fn laid_out_by(self, table: &Summary) -> Option<String> {
        let clustering = table.clustering_columns().join(", ");
        match table.partition_columns.join(", ") {
            columns if !columns.is_empty() => Some(format!("PARTITIONED BY ({columns})")),
            _ => (!clustering.is_empty()).then(|| format!("CLUSTER BY ({clustering})")),
        }
    }

    pub fn progress(self, progress: Progress) -> String {
        let task = match progress.task {
            Task::Listing => say!(self, "Listing files", "Listando arquivos"),
            Task::Footers => say!(self, "Reading footers", "Lendo rodapés"),
            Task::Log => say!(self, "Reading the log", "Lendo o log"),
            Task::Statistics => say!(self, "Reading statistics", "Lendo estatísticas"),
            Task::Indexes => say!(self, "Reading dictionaries and indexes", "Lendo dicionários e índices"),
            Task::Layouts => say!(self, "Simulating", "Simulando"),
            Task::Writing => say!(self, "Writing the sample", "Gravando o exemplo"),
            Task::Rows => say!(self, "Reading rows", "Lendo linhas"),
        };
        let done = self.number(progress.done);
        format!("{task}: {}", if progress.total > 0 { self.of(&done, &self.number(progress.total)) } else { done })
    }
}
