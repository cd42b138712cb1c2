//! Around the lessons, the sample's buttons, and sharing.

use skipmap::protocol::{LinkFault, Play, SampleFacts};

use super::{Noun, Text, strong};
use crate::lesson::{Figure, Finding};

phrases! {
    take_a_lesson() = "Or take a five-minute lesson", "Ou faça uma lição de cinco minutos";
    lesson() = "Lesson", "Lição";
    lesson_step(number) = "Step {number}", "Passo {number}";
    leave_lesson() = "Leave", "Sair";
    check_answer() = "Check", "Conferir";
    next_step() = "Next step", "Próximo passo";
    next_lesson(title) = "Next lesson: {title}", "Próxima lição: {title}";
    finish() = "Finish", "Concluir";
    right() = "Right.", "Isso mesmo.";
    wrong_guess() = "Not quite.", "Não é bem isso.";
    choose_again() = "See what happened, and choose again.", "Veja o que aconteceu e escolha de novo.";
    not_yet() = "Not yet.", "Ainda não.";

    change_sample() = "Change this sample", "Mude este exemplo";
    clustering_keys() = "Change clustering keys", "Mudar chaves de clustering";
    keys_help() = "Up to four. No row moves until the next Optimize.", "Até quatro. Nenhuma linha se move até o próximo Optimize.";
    apply() = "Apply", "Aplicar";
    reset() = "Reset", "Recomeçar";

    share_menu() = "Share", "Compartilhar";
    copy_link() = "Copy link", "Copiar link";
    link_holds_sample() = "It opens this sample as it stands, with your choices.", "Ele abre este exemplo como está, com as suas escolhas.";
    link_holds_choices() = "It holds your SQL and choices, and nothing from the files. It asks for those.", "Ele leva seu SQL e suas escolhas, e nada dos arquivos. Ao abrir, pede por eles.";
    link_needs_files() = "This link is an analysis of someone's own table, and holds none of its data. Drop or choose that table's files, and the analysis comes back.", "Este link é a análise de uma tabela própria, e não leva nenhum dado dela. Solte ou escolha os arquivos dessa tabela, e a análise volta.";
    copy_report() = "Copy the findings as Markdown", "Copiar os achados em Markdown";
    save_report() = "Save the findings as Markdown", "Salvar os achados em Markdown";
    save_chart() = "Save the chart as PNG", "Salvar o gráfico em PNG";
    needs_chart() = "Show a chart in the Skipping or Layout view first.", "Mostre antes um gráfico na visão Skipping ou Layout.";
    save_sheet() = "Save this view's table as CSV", "Salvar a tabela desta visão em CSV";
    save_sample() = "Save the sample as a Delta zip", "Salvar o exemplo como zip Delta";
    open_in_skipmap() = "Open this analysis in Skipmap", "Abrir esta análise no Skipmap";
    sample_full() = "This sample has had all the changes that it has room for. Let a week pass and Vacuum, or Reset it.", "Este exemplo já recebeu todas as mudanças que cabem nele. Passe uma semana e rode Vacuum, ou recomece.";
}

impl Text {
    pub fn link_fault(self, fault: LinkFault) -> String {
        match fault {
            LinkFault::Damaged => say!(
                self,
                "This link is damaged, most likely cut short when it was pasted. Ask for it again, or open a table here.",
                "Este link está danificado, provavelmente foi cortado ao ser colado. Peça-o de novo, ou abra uma tabela aqui."
            ),
            LinkFault::Newer(format) => say!(
                self,
                "This link is from a newer release of Skipmap (link format {format}). Reload the page, or get the latest release.",
                "Este link é de uma versão mais nova do Skipmap (formato de link {format}). Recarregue a página, ou obtenha a versão mais recente."
            ),
        }
    }

    pub fn play(self, play: &Play) -> String {
        match play {
            Play::Append => "Append".into(),
            Play::Update => "Update".into(),
            Play::Delete => "Delete".into(),
            Play::Optimize => "Optimize".into(),
            Play::ClusterBy(_) => self.clustering_keys(),
            Play::Week => say!(self, "Let a week pass", "Passar uma semana"),
            Play::Vacuum(_) => "Vacuum".into(),
        }
    }

    /// Of the last play.
    pub fn effect(self, facts: &SampleFacts) -> Option<String> {
        let [written, dead, deleted] = facts.effect.map(|files| self.count(files, Noun::File));
        Some(match (facts.recipe.plays.last()?, facts.effect) {
            (Play::Week, _) => {
                say!(self, "Every commit is now a week older.", "Todo commit está agora uma semana mais velho.")
            }
            (Play::ClusterBy(_), _) => {
                say!(self, "No row moves until Optimize.", "Nenhuma linha se move até o Optimize.")
            }
            (Play::Vacuum(_), [_, _, 0]) => {
                say!(
                    self,
                    "No file has been dead for longer than the retention.",
                    "Nenhum arquivo está morto há mais tempo que a retenção."
                )
            }
            (Play::Vacuum(_), _) => say!(self, "Deleted {deleted}.", "Apagou {deleted}."),
            (Play::Optimize, [0, 0, _]) => {
                let size = self.bytes(facts.target_file_bytes);
                say!(
                    self,
                    "There was nothing to do: this sample's target for a file is {size}.",
                    "Não havia nada a fazer: nesta amostra, o alvo para um arquivo é {size}."
                )
            }
            (_, [0, 0, _]) => say!(self, "There was nothing to do.", "Não havia nada a fazer."),
            (_, [_, 0, _]) => say!(self, "Wrote {written}.", "Gravou {written}."),
            _ => say!(self, "Wrote {written} in place of {dead}.", "Gravou {written} no lugar de {dead}."),
        })
    }

    pub fn storage(self, facts: &SampleFacts) -> String {
        let (all, dead) = (strong(&self.bytes(facts.live.bytes + facts.dead.bytes)), self.bytes(facts.dead.bytes));
        say!(
            self,
            "The table stores {all}, of which {dead} dead (exact).",
            "A tabela guarda {all}, dos quais {dead} mortos (exato)."
        )
    }

    pub fn measured(self, figure: Figure, finding: Finding) -> String {
        let Finding::Measured(number) = finding else { return self.unmet(figure) };
        let (percent, count, bytes) = (format!("{number}%"), self.short_number(number), self.bytes(number));
        let (fact, is_exact) = match figure {
            Figure::FilesRead | Figure::FilesReadToFindRows | Figure::FilesReadForSameRows => {
                (say!(self, "It opens {percent} of the files", "Abre {percent} dos arquivos"), true)
            }
            Figure::RowsRead => (say!(self, "It reads {percent} of the rows", "Lê {percent} das linhas"), true),
            Figure::Pushed => (say!(self, "Conditions pushed: {count}", "Condições com pushdown: {count}"), true),
            Figure::Partitions => (say!(self, "It makes {count} partitions", "Partições criadas: {count}"), false),
            Figure::PartitionBytes => {
                (say!(self, "The median partition is {bytes}", "A partição mediana tem {bytes}"), false)
            }
            Figure::LayoutRowsRead => (say!(self, "It reads {percent} of the rows", "Lê {percent} das linhas"), false),
            Figure::WorstQuery => (
                say!(
                    self,
                    "Under your best layout, the worst query reads {percent}",
                    "No seu melhor layout, a pior consulta lê {percent}"
                ),
                false,
            ),
            Figure::BytesStored => (
                say!(self, "Storage is {percent} of the live data", "O armazenamento é {percent} dos dados vivos"),
                true,
            ),
            Figure::DeadFilesListed => {
                (say!(self, "It lists {percent} of the dead files", "Lista {percent} dos arquivos mortos"), true)
            }
            Figure::VersionsBroken => {
                (say!(self, "{percent} of the versions are broken", "{percent} das versões estão quebradas"), true)
            }
            Figure::FilesFreedSafely => (
                say!(self, "The version is kept. Files freed: {count}", "A versão fica. Arquivos liberados: {count}"),
                true,
            ),
        };
        if is_exact {
            say!(self, "{fact} (exact).", "{fact} (exato).")
        } else {
            say!(self, "{fact} (estimated).", "{fact} (estimado).")
        }
    }

    fn unmet(self, figure: Figure) -> String {
        match figure {
            Figure::FilesReadToFindRows => {
                say!(self, "That filter finds no rows.", "Esse filtro não acha nenhuma linha.")
            }
            Figure::FilesReadForSameRows => {
                say!(self, "That filter finds other rows.", "Esse filtro acha outras linhas.")
            }
            Figure::FilesFreedSafely => {
                say!(self, "That retention breaks the version.", "Essa retenção quebra a versão.")
            }
            _ => say!(self, "Simulate a layout first.", "Simule um layout antes."),
        }
    }
}
