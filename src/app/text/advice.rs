//! The Layout view's verdict and checklist.

use skipmap::protocol::layouts::{Advice, Check, Layouts};

use super::{Text, code, strong};

phrases! {
    checklist_title() = "Before you partition", "Antes de particionar";
    checklist_note() = "In doubt, use liquid clustering. This weighs reads only: partitions can still pay where whole periods are deleted, writers run side by side, or Direct Lake reads the table.", "Na dúvida, use liquid clustering. Isto pesa só as leituras: partições ainda podem valer a pena quando se apagam períodos inteiros, há gravadores em paralelo ou o Direct Lake lê a tabela.";
}

impl Text {
    fn listed(self, names: &[String]) -> String {
        match names.split_last().map(|(last, others)| (others.join(", "), last)) {
            Some((others, last)) if !others.is_empty() => say!(self, "{others} and {last}", "{others} e {last}"),
            _ => names.concat(),
        }
    }

    pub fn verdict_sentence(self, report: &Layouts) -> String {
        let Some(verdict) = &report.verdict else {
            return say!(self, "Try a layout before you pay for it", "Teste um layout antes de pagar por ele");
        };
        let advice = strong(&match &verdict.advice {
            Advice::Leave => say!(self, "Leave it as it is.", "Deixe como está."),
            Advice::Optimize => say!(self, "Run OPTIMIZE.", "Rode OPTIMIZE."),
            Advice::Compact => say!(self, "Rewrite it in larger files.", "Regrave em arquivos maiores."),
            Advice::Partition(keys) => {
                let keys = self.listed(keys);
                say!(self, "Partition by {keys}.", "Particione por {keys}.")
            }
            Advice::Cluster(keys) => {
                let keys = self.listed(keys);
                say!(self, "Cluster by {keys}.", "Clusterize por {keys}.")
            }
            Advice::Other(clause) => say!(self, "Use {clause}.", "Use {clause}."),
        });
        match verdict.is_unpartitioned && (verdict.ruled_out.is_some() || report.now.profile.partitions.is_some()) {
            true => say!(self, "Do not partition. {advice}", "Não particione. {advice}"),
            false => advice,
        }
    }

    pub fn verdict_reasons(self, report: &Layouts) -> String {
        let Some(verdict) = &report.verdict else {
            return say!(
                self,
                "Click columns or type a clause above, or ask for suggestions. Nothing is written.",
                "Clique nas colunas ou digite uma cláusula acima, ou peça sugestões. Nada é gravado."
            );
        };
        let outcome = |place: Option<usize>| {
            place.and_then(|place| Some((&report.tried.get(place)?.0, report.tried[place].1.as_ref().ok()?)))
        };
        let mut sentences = vec![match outcome(verdict.best) {
            Some((_, best)) => {
                let saved = strong(&self.percent(1.0 - best.cost as f64 / report.now.cost.max(1) as f64));
                say!(
                    self,
                    "These queries would cost {saved} less to read than now.",
                    "Estas consultas custariam {saved} menos para ler do que agora."
                )
            }
            None => say!(
                self,
                "No advisable layout here makes these queries notably cheaper to read.",
                "Nenhum layout recomendável aqui deixa estas consultas bem mais baratas de ler."
            ),
        }];
        let worse = outcome(verdict.best)
            .and_then(|(_, best)| (0..report.queries.len()).find(|query| best.is_worse(&report.now, *query)));
        sentences.extend(
            worse
                .map(|query| code(&report.queries[query].query.sql.chars().take(60).collect::<String>()))
                .map(|sql| say!(self, "But {sql} gets worse.", "Mas {sql} piora.")),
        );
        if let Some((clause, (check, answer))) =
            outcome(verdict.ruled_out).and_then(|(clause, outcome)| Some((code(clause), outcome.objection()?)))
        {
            let cause = match (check, answer) {
                (_, None) => {
                    say!(self, "waits for the days that the table covers", "depende dos dias que a tabela cobre")
                }
                (Check::TableBytes(_), _) => {
                    say!(self, "is ruled out: the table is under 1 TB", "está descartado: a tabela tem menos de 1 TB")
                }
                (Check::Queries(..), _) => say!(
                    self,
                    "is ruled out: most queries would have to filter on it",
                    "está descartado: a maioria das consultas teria de filtrar por ele"
                ),
                (Check::MedianBytes(_), _) => say!(
                    self,
                    "is ruled out: its partitions are under 1 GB",
                    "está descartado: as partições têm menos de 1 GB"
                ),
                (Check::Partitions(_), _) => say!(
                    self,
                    "is ruled out: it should make tens to hundreds of partitions",
                    "está descartado: deveria gerar dezenas a centenas de partições"
                ),
            };
            sentences.push(format!("{clause} {cause}."));
        }
        sentences.join(" ")
    }

    pub fn answer(self, answer: Option<bool>) -> String {
        match answer {
            Some(true) => say!(self, "yes", "sim"),
            Some(false) => say!(self, "no", "não"),
            None => "?".into(),
        }
    }

    pub fn check(self, check: Check) -> String {
        let figure = match check {
            Check::TableBytes(bytes) | Check::MedianBytes(bytes) => self.bytes(bytes),
            Check::Queries(using, all) => self.of(&self.number(using), &self.number(all)),
            Check::Partitions(count) => self.short_number(count),
        };
        match check {
            Check::TableBytes(_) => {
                say!(self, "The table is 1 TB or more: {figure}", "A tabela tem 1 TB ou mais: {figure}")
            }
            Check::Queries(..) => say!(
                self,
                "Most queries filter on the key: {figure}",
                "A maioria das consultas filtra pela chave: {figure}"
            ),
            Check::MedianBytes(_) => say!(
                self,
                "Partitions hold 1 GB or more: median {figure}",
                "As partições têm 1 GB ou mais: mediana de {figure}"
            ),
            Check::Partitions(_) => {
                say!(self, "Tens to hundreds of values: {figure}", "Dezenas a centenas de valores: {figure}")
            }
        }
    }
}
