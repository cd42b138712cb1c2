//! What went wrong, and what to do next.

use skipmap::protocol::{FileFault, LogFault, Notice, Problem, limits};

use super::{Noun, Text, code};

impl Text {
    pub fn problem(self, problem: &Problem) -> String {
        match problem {
            Problem::Cancelled => say!(self, "Cancelled.", "Cancelado."),
            Problem::Crashed => say!(
                self,
                "The engine stopped, perhaps for lack of memory or on a damaged file. Try again, or open fewer files.",
                "O motor parou, talvez por falta de memória ou por um arquivo danificado. Tente de novo, ou abra menos arquivos."
            ),
            Problem::Restarted => say!(
                self,
                "The engine stopped and was started again. Your table, queries and settings are kept.",
                "O motor parou e foi reiniciado. Sua tabela, suas consultas e seus ajustes foram mantidos."
            ),
            Problem::NothingOpen => {
                say!(self, "Nothing is open. Drop a table first.", "Nada está aberto. Solte uma tabela primeiro.")
            }
            Problem::NoTableFound => say!(
                self,
                "There is no Parquet file or Delta log here. Choose the table's folder.",
                "Não há arquivo Parquet nem log Delta aqui. Escolha a pasta da tabela."
            ),
            Problem::TooManyFiles => {
                let limit = self.count(limits::FILES, Noun::File);
                say!(
                    self,
                    "This is over the limit of {limit}. Open one table, or a part of it.",
                    "Isto passa do limite de {limit}. Abra uma só tabela, ou parte dela."
                )
            }
            Problem::SeveralTables(roots) => {
                let (count, names) = (
                    self.number(roots.len() as u64),
                    roots.iter().take(3).map(|root| code(root)).collect::<Vec<_>>().join(", "),
                );
                say!(
                    self,
                    "This folder holds {count} Delta tables, such as {names}. Open one of them.",
                    "Esta pasta tem {count} tabelas Delta, como {names}. Abra uma delas."
                )
            }
            Problem::OtherFormat(format) => say!(
                self,
                "This is an Apache {format} table, whose metadata Skipmap does not read. To look inside its Parquet files, drop those alone.",
                "Esta é uma tabela Apache {format}, cujos metadados o Skipmap não lê. Para examinar os arquivos Parquet, solte só eles."
            ),
            Problem::File { path, fault } => self.file_fault(path, fault),
            Problem::Log(fault) => self.log_fault(fault),
            Problem::NotDelta => say!(self, "Only a Delta table has versions.", "Só uma tabela Delta tem versões."),
            Problem::Vacuum(fault) => self.vacuum_fault(fault),
            Problem::Mistake(mistake) => self.mistake(&mistake.kind),
            Problem::UnknownZone(zone) => {
                let zone = code(zone);
                say!(
                    self,
                    "No time zone {zone}. Use a name such as America/Sao_Paulo.",
                    "Não existe o fuso {zone}. Use um nome como America/Sao_Paulo."
                )
            }
            Problem::NeedsDataFiles { missing, total } => {
                let files = self.share(*missing, *total, Noun::File);
                say!(
                    self,
                    "This needs the rows, and the data is missing for {files}. Drop the table's whole folder.",
                    "Isto precisa das linhas, e faltam os dados de {files}. Solte a pasta inteira da tabela."
                )
            }
            Problem::LayoutNeedsRows => say!(
                self,
                "The log cannot tell which rows go together. Drop some of the data files along with it, or export it with a sample.",
                "O log não diz quais linhas andam juntas. Solte com ele alguns dos arquivos de dados, ou exporte com uma amostra."
            ),
            Problem::NotSampled(column) => self.not_sampled(column),
            Problem::NewerExport(format) => say!(
                self,
                "This archive has format {format}, from a newer Skipmap. Open it there, or export again with this page's cell.",
                "Este zip tem o formato {format}, de um Skipmap mais novo. Abra nele, ou exporte de novo com a célula desta página."
            ),
            Problem::CannotCompute(sql) => {
                let sql = code(sql);
                say!(
                    self,
                    "Skipmap cannot compute {sql} on the rows. Take it out of the predicate to verify the rest.",
                    "O Skipmap não sabe calcular {sql} nas linhas. Tire essa parte do predicado para verificar o resto."
                )
            }
            Problem::Link(fault) => self.link_fault(*fault),
            Problem::CannotSave(cause) => {
                let cause = code(cause);
                say!(
                    self,
                    "The browser would not save the file: {cause}. Allow downloads for this page, and try again.",
                    "O navegador não quis salvar o arquivo: {cause}. Permita downloads nesta página e tente de novo."
                )
            }
            Problem::SampleFull => self.sample_full(),
            Problem::BadArgument(argument) => say!(
                self,
                "Invalid or unsupported argument: {argument}.",
                "Argumento inválido ou sem suporte: {argument}."
            ),
        }
    }

    pub fn file_fault(self, path: &str, fault: &FileFault) -> String {
        let path = code(path);
        match fault {
            FileFault::Absent => say!(
                self,
                "{path} is missing. Drop the table's whole folder.",
                "Falta {path}. Solte a pasta inteira da tabela."
            ),
            FileFault::Unreadable => say!(
                self,
                "The browser cannot read {path}. It may have changed on disk: open it again, with the Open button.",
                "O navegador não consegue ler {path}. Ele pode ter mudado no disco: abra de novo, pelo botão Abrir."
            ),
            FileFault::Empty => say!(self, "{path} is empty. Download it again.", "{path} está vazio. Baixe de novo."),
            FileFault::Truncated => say!(
                self,
                "{path} is cut short, as by an unfinished download. Download it again.",
                "{path} está cortado, como num download incompleto. Baixe de novo."
            ),
            FileFault::Encrypted => say!(
                self,
                "{path} has an encrypted footer. Open a decrypted copy.",
                "{path} tem o rodapé criptografado. Abra uma cópia sem criptografia."
            ),
            FileFault::LfsPointer => say!(
                self,
                "{path} is a Git LFS pointer, not the data. Run git lfs pull.",
                "{path} é um ponteiro do Git LFS, não os dados. Rode git lfs pull."
            ),
            FileFault::Zip => {
                say!(self, "{path} is a zip archive. Drop it by itself.", "{path} é um arquivo zip. Solte-o sozinho.")
            }
            FileFault::ZipMethod => say!(
                self,
                "{path} has a password, or a compression other than deflate. Extract it and drop the folder.",
                "{path} tem senha, ou uma compressão que não é deflate. Extraia e solte a pasta."
            ),
            FileFault::ZipExpansion => say!(
                self,
                "{path} would expand to more than a tab can hold. Extract the zip archive and drop the folder.",
                "{path} se expandiria além do que cabe numa aba. Extraia o arquivo zip e solte a pasta."
            ),
            FileFault::PageTooLarge => {
                let limit = self.bytes(limits::PAGE_BYTES);
                say!(
                    self,
                    "{path} claims a page of over {limit}. If it is not damaged, rewrite it with smaller pages.",
                    "{path} declara uma página de mais de {limit}. Se não estiver danificado, regrave com páginas menores."
                )
            }
            FileFault::CommitTooLarge => {
                let limit = self.bytes(limits::COMMIT_BYTES);
                say!(
                    self,
                    "{path} is over {limit}. Bring a checkpoint from after that commit.",
                    "{path} passa de {limit}. Traga um checkpoint posterior a esse commit."
                )
            }
            FileFault::TooDeep => {
                let limit = limits::SCHEMA_DEPTH;
                say!(
                    self,
                    "{path} has columns nested over {limit} levels deep. Write a copy without them.",
                    "{path} tem colunas com mais de {limit} níveis de aninhamento. Grave uma cópia sem elas."
                )
            }
            FileFault::Text => say!(
                self,
                "{path} is text, such as CSV or JSON, not Parquet. Save it as Parquet.",
                "{path} é texto, como CSV ou JSON, não Parquet. Salve como Parquet."
            ),
            FileFault::NotParquet => say!(
                self,
                "{path} is not a Parquet file. Choose Parquet files or a Delta table.",
                "{path} não é um arquivo Parquet. Escolha arquivos Parquet ou uma tabela Delta."
            ),
            FileFault::FooterTooLarge => {
                let limit = self.bytes(limits::FOOTER_BYTES);
                say!(
                    self,
                    "{path} has a footer of over {limit}. Rewrite it with fewer row groups.",
                    "{path} tem um rodapé de mais de {limit}. Regrave com menos row groups."
                )
            }
            FileFault::Damaged(detail) => {
                let detail = code(detail);
                say!(
                    self,
                    "{path} cannot be decoded ({detail}). If it is damaged, download it again.",
                    "Não foi possível decodificar {path} ({detail}). Se estiver danificado, baixe de novo."
                )
            }
            FileFault::JulianTimestamps(column) => {
                let column = code(column);
                say!(
                    self,
                    "In {path}, {column} holds timestamps from before 1900 in Spark 2's calendar, which Skipmap cannot convert. Use another column.",
                    "Em {path}, {column} tem timestamps anteriores a 1900 no calendário do Spark 2, que o Skipmap não converte. Use outra coluna."
                )
            }
            FileFault::ColumnMismatch(column) => {
                let column = code(column);
                say!(
                    self,
                    "In {path}, {column} does not match the table's schema. Use another column, or leave that file out.",
                    "Em {path}, {column} não bate com o esquema da tabela. Use outra coluna, ou deixe esse arquivo de fora."
                )
            }
        }
    }

    fn log_fault(self, fault: &LogFault) -> String {
        let log = code("_delta_log");
        match fault {
            LogFault::MissingCommit(version) => say!(
                self,
                "Commit {version} is missing from the log, and no whole checkpoint covers it. Download all of {log} again.",
                "Falta o commit {version} no log, e nenhum checkpoint inteiro o cobre. Baixe {log} inteiro de novo."
            ),
            LogFault::Gap { missing, last_whole } => say!(
                self,
                "Commit {missing} is missing from the log, and no whole checkpoint covers it. Download all of {log} again, or open version {last_whole}, the last that can be rebuilt.",
                "Falta o commit {missing} no log, e nenhum checkpoint inteiro o cobre. Baixe {log} inteiro de novo, ou abra a versão {last_whole}, a última que pode ser reconstruída."
            ),
            LogFault::SchemaTooDeep => {
                let most = limits::SCHEMA_DEPTH;
                say!(
                    self,
                    "The table's schema nests structs over {most} levels deep, which is more than Skipmap reads. Open a table with a flatter schema.",
                    "O esquema da tabela aninha structs em mais de {most} níveis, mais do que o Skipmap lê. Abra uma tabela com um esquema mais plano."
                )
            }
            LogFault::BadCommit { path, line } => {
                let path = code(path);
                say!(
                    self,
                    "Line {line} of {path} is not a valid Delta action. Download the file again, or if it was edited, save it as UTF-8.",
                    "A linha {line} de {path} não é uma ação Delta válida. Baixe o arquivo de novo ou, se foi editado, salve em UTF-8."
                )
            }
            LogFault::NoMetadata => say!(
                self,
                "The log lacks the table's protocol or schema. Download all of {log}, with its checkpoints.",
                "O log não tem o protocolo ou o esquema da tabela. Baixe {log} inteiro, com os checkpoints."
            ),
            LogFault::BadSchema => say!(
                self,
                "The schema in the log is not valid. Check that Spark can read this table.",
                "O esquema no log não é válido. Confira se o Spark lê esta tabela."
            ),
            LogFault::ReaderVersion(version) => say!(
                self,
                "This table needs Delta reader version {version}, which Skipmap does not know. Its Parquet files can still be dropped alone.",
                "Esta tabela exige a versão {version} do leitor Delta, que o Skipmap não conhece. Os arquivos Parquet ainda podem ser soltos sozinhos."
            ),
            LogFault::ReaderFeature(feature) => {
                let feature = code(feature);
                say!(
                    self,
                    "This table uses the Delta feature {feature}, which Skipmap does not support. Its Parquet files can still be dropped alone.",
                    "Esta tabela usa o recurso Delta {feature}, que o Skipmap não suporta. Os arquivos Parquet ainda podem ser soltos sozinhos."
                )
            }
            LogFault::TypeChange { column, from, to } => {
                let [column, from, to] = [column, from, to].map(|name| code(name));
                say!(
                    self,
                    "{column} was changed from {from} to {to}, which type widening does not allow. Check that Spark can read this table.",
                    "{column} mudou de {from} para {to}, o que o type widening não permite. Confira se o Spark lê esta tabela."
                )
            }
            LogFault::NoSuchVersion { version, newest } => say!(
                self,
                "There is no version {version}. The newest is {newest}.",
                "Não existe a versão {version}. A mais recente é a {newest}."
            ),
        }
    }

    pub fn notice(self, notice: &Notice) -> String {
        match notice {
            Notice::LeftOut { path, fault } => {
                let fault = self.file_fault(path, fault);
                say!(self, "Left out: {fault}", "Ficou de fora: {fault}")
            }
            Notice::TypesDiffer { column, kept, other } => {
                let column = code(column);
                say!(
                    self,
                    "{column} is {kept} in some files and {other} in others. The bounds of those others are not used.",
                    "{column} é {kept} em alguns arquivos e {other} em outros. Os limites desses outros não são usados."
                )
            }
            Notice::GarbledFolders(column) => {
                let column = code(column);
                say!(
                    self,
                    "Some folders of {column} have names that are not UTF-8, as in a zip from Windows, so their files are always read. Extract the archive and drop the folder.",
                    "Algumas pastas de {column} têm nomes que não são UTF-8, como num zip do Windows, então seus arquivos são sempre lidos. Extraia o zip e solte a pasta."
                )
            }
            Notice::CheckpointUnusable(version) => say!(
                self,
                "The checkpoint of version {version} cannot be read, so the table was rebuilt without it.",
                "Não foi possível ler o checkpoint da versão {version}, então a tabela foi reconstruída sem ele."
            ),
            Notice::LogBehindHint(version) => say!(
                self,
                "The log mentions version {version}, which is missing here. This copy may be out of date.",
                "O log menciona a versão {version}, que não está aqui. Esta cópia pode estar desatualizada."
            ),
            Notice::LogGap { missing, newest } => say!(
                self,
                "This is not the table's latest version. The log goes on to version {newest}, but commit {missing} is missing.",
                "Esta não é a versão mais recente da tabela. O log vai até a versão {newest}, mas falta o commit {missing}."
            ),
            Notice::OnePartition(folder) => {
                let folder = code(folder);
                say!(
                    self,
                    "{folder} is one partition of a table. Drop the folder above it to see the others too.",
                    "{folder} é uma partição de uma tabela. Solte a pasta acima dela para ver também as outras."
                )
            }
            Notice::EmptyCommit(version) => say!(
                self,
                "Commit {version} is empty. If a download cut it short, files are missing.",
                "O commit {version} está vazio. Se um download o cortou, faltam arquivos."
            ),
            Notice::AddedAndRemoved { version, path } => {
                let path = code(path);
                say!(
                    self,
                    "Commit {version} both adds and removes {path}. It is kept as live.",
                    "O commit {version} adiciona e remove {path}. Ele foi mantido como ativo."
                )
            }
            Notice::ChecksumDiffers { version, files, bytes } => {
                let (files, bytes) = (self.count(*files, Noun::File), self.number(*bytes));
                say!(
                    self,
                    "The .crc of version {version} records {files} and {bytes} bytes, which the commits do not add up to. The log may be damaged.",
                    "O .crc da versão {version} registra {files} e {bytes} bytes, o que não bate com os commits. O log pode estar danificado."
                )
            }
            Notice::CatalogManaged(version) => say!(
                self,
                "A catalog manages this table and may know newer commits. This is the table as of published version {version}.",
                "Um catálogo gerencia esta tabela e pode ter commits mais novos. Esta é a tabela na versão publicada {version}."
            ),
            Notice::FilesElsewhere(count) => {
                let files = self.count(*count, Noun::File);
                say!(
                    self,
                    "The log points outside this folder for {files}, as a shallow clone does. Only the log's statistics are used there.",
                    "O log aponta para fora desta pasta em {files}, como num shallow clone. Aí só valem as estatísticas do log."
                )
            }
            Notice::VersionBroken { version, missing, total } => {
                let files = self.share(*missing, *total, Noun::File);
                say!(
                    self,
                    "Time travel to version {version} fails with this folder: the data is missing for {files}, as after a VACUUM. Only the log's statistics are used there.",
                    "A viagem no tempo para a versão {version} falha com esta pasta: faltam os dados de {files}, como após um VACUUM. Aí só valem as estatísticas do log."
                )
            }
            Notice::FilesMissing { missing, total } => {
                let files = self.share(*missing, *total, Noun::File);
                say!(
                    self,
                    "The data is missing for {files}. Only the log's statistics are used there.",
                    "Faltam os dados de {files}. Aí só valem as estatísticas do log."
                )
            }
        }
    }
}
