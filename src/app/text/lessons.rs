//! The lessons. Adding one means adding it here, and to the trainer's guide. Backticks mark code.

use std::ops::Range;

use super::Words;
use crate::lesson::{Figure, Lesson, Step, Task};

type Answers = &'static [(Words, Range<u64>)];

const HOW_MUCH: Answers = &[
    (["A quarter or less", "Um quarto ou menos"], 0..26),
    (["About half", "Cerca de metade"], 26..76),
    (["All, or nearly", "Tudo, ou quase"], 76..u64::MAX),
];
const HOW_MANY_OF_THEM: Answers =
    &[(["None", "Nenhum"], 0..1), (["Some", "Alguns"], 1..76), (["All, or nearly", "Todos, ou quase"], 76..u64::MAX)];
const HOW_LARGE: Answers = &[
    (["Kilobytes", "Kilobytes"], 0..1 << 20),
    (["Megabytes", "Megabytes"], 1 << 20..1 << 30),
    (["Gigabytes", "Gigabytes"], 1 << 30..u64::MAX),
];

/// The transactions as 2 TB, with the query for one week.
macro_rules! two_terabytes {
    () => {
        "sample=transactions&view=layout&scale=2199023255552&days=365&query=1:business_date BETWEEN '2026-07-01' AND '2026-07-07'"
    };
}

pub static LESSONS: [Lesson; 5] = [
    Lesson { name: "min-max", title: ["Min and max", "Mínimo e máximo"], plays: false, steps: MIN_MAX },
    Lesson {
        name: "pushdown",
        title: ["Pushed down is not skipped", "Pushdown não é pular"],
        plays: false,
        steps: PUSHDOWN,
    },
    Lesson { name: "partitioning", title: ["Partitioning", "Particionamento"], plays: false, steps: PARTITIONING },
    Lesson {
        name: "clustering",
        title: ["OPTIMIZE and clustering", "OPTIMIZE e clustering"],
        plays: true,
        steps: CLUSTERING,
    },
    Lesson { name: "vacuum", title: ["VACUUM", "VACUUM"], plays: true, steps: VACUUM },
];

const MIN_MAX: &[Step] = &[
    Step {
        opens: "sample=sorted&column=estado",
        question: [
            "Each bar is a file, drawn from its lowest `estado` to its highest. How much of the table must a reader open for `estado = 'RS'`?",
            "Cada barra é um arquivo, do seu menor ao seu maior `estado`. Quanto da tabela um leitor precisa abrir para `estado = 'RS'`?",
        ],
        task: Task::Predict { tries: "where=estado = 'RS'", answers: HOW_MUCH },
        figure: Figure::FilesRead,
        moral: [
            "A file whose range misses RS cannot hold it, so it is never opened. Click a grey bar to see the proof.",
            "Um arquivo cuja faixa não alcança RS não pode contê-lo, então nem é aberto. Clique numa barra cinza para ver a prova.",
        ],
    },
    Step {
        opens: "sample=sorted&where=estado = 'RS'",
        question: [
            "Now take the same rows and the same filter, but write the files in the order in which the orders came in. How much is opened?",
            "Agora use as mesmas linhas e o mesmo filtro, mas grave os arquivos na ordem em que os pedidos chegaram. Quanto é aberto?",
        ],
        task: Task::Predict { tries: "sample=orders", answers: HOW_MUCH },
        figure: Figure::FilesRead,
        moral: [
            "Every file runs from the first state to the last, so min and max rule nothing out. What is skipped depends on where the rows lie.",
            "Todo arquivo vai do primeiro estado ao último, então mínimo e máximo não descartam nada. O que se pula depende de onde as linhas estão.",
        ],
    },
    Step {
        opens: "sample=orders&where=estado = 'RS'",
        question: [
            "These files are in order of something. Write a filter that finds some rows and opens a quarter of the files or less. The Table view shows each column's ranges.",
            "Estes arquivos estão em ordem de alguma coisa. Escreva um filtro que ache linhas e abra no máximo um quarto dos arquivos. A visão Tabela mostra as faixas de cada coluna.",
        ],
        task: Task::Reach(0..26),
        figure: Figure::FilesReadToFindRows,
        moral: [
            "A table that is only appended to is sorted by time for free, and by whatever grows with time, such as its ids.",
            "Uma tabela que só recebe inserções fica ordenada pelo tempo de graça, e por tudo o que cresce com ele, como os ids.",
        ],
    },
];

const PUSHDOWN: &[Step] = &[
    Step {
        opens: "sample=orders&column=estado",
        question: [
            "`explain()` lists `estado = 'RS'` under `PushedFilters`, and few orders are from RS. Your answer writes `vendas_demo` at its full 5 million rows. How much of it is read?",
            "O `explain()` lista `estado = 'RS'` em `PushedFilters`, e poucos pedidos são do RS. Sua resposta grava a `vendas_demo` completa, com 5 milhões de linhas. Quanto dela é lido?",
        ],
        task: Task::Predict { tries: "sample=full&where=estado = 'RS'&verify=1", answers: HOW_MUCH },
        figure: Figure::RowsRead,
        moral: [
            "Pushed means that the reader was told of the filter. It skips only where statistics rule a file or a row group out, and here they never do.",
            "Pushdown quer dizer que o leitor recebeu o filtro. Ele só pula onde as estatísticas descartam um arquivo ou row group, e aqui isso nunca acontece.",
        ],
    },
    Step {
        opens: "sample=sorted&column=estado",
        question: [
            "Take `estado = 'RS' AND valor * 2 > 500`. Leaving `IsNotNull` aside, how many of its two conditions does `explain()` list under `PushedFilters`?",
            "Considere `estado = 'RS' AND valor * 2 > 500`. Sem contar `IsNotNull`, quantas das duas condições o `explain()` lista em `PushedFilters`?",
        ],
        task: Task::Predict {
            tries: "where=estado = 'RS' AND valor * 2 > 500",
            answers: &[(["Neither", "Nenhuma"], 0..1), (["One", "Uma"], 1..2), (["Both", "As duas"], 2..3)],
        },
        figure: Figure::Pushed,
        moral: [
            "See the plan's lines under the chart. `DataFilters` are checked on each row, `PushedFilters` compare a bare column with a value, and `PartitionFilters` choose folders.",
            "Veja as linhas do plano sob o gráfico. `DataFilters` valem em cada linha, `PushedFilters` comparam uma coluna pura com um valor, e `PartitionFilters` escolhem pastas.",
        ],
    },
    Step {
        opens: "sample=sorted&column=estado",
        question: [
            "A query joins these sorted orders to `clientes`, and only then says `WHERE v.estado = 'RS'`. How much of the orders is opened?",
            "Uma consulta junta estes pedidos ordenados a `clientes`, e só depois diz `WHERE v.estado = 'RS'`. Quanto dos pedidos é aberto?",
        ],
        task: Task::Predict {
            tries: "where=SELECT * FROM vendas_demo_ordenada v JOIN clientes c ON v.cliente_id = c.id WHERE v.estado = 'RS' AND c.plano = 'ouro'",
            answers: HOW_MUCH,
        },
        figure: Figure::FilesRead,
        moral: [
            "Spark moves a condition on one table below an inner join, wherever you wrote it. The one on `clientes` skips nothing here.",
            "O Spark leva a condição de uma tabela para baixo do inner join, onde quer que você a escreva. A de `clientes` não pula nada aqui.",
        ],
    },
    Step {
        opens: "sample=sorted&where=upper(estado) = 'RS'",
        question: [
            "The rows are sorted by `estado`, yet this filter opens every file. Rewrite it to find the same rows in a quarter of the files or less.",
            "As linhas estão ordenadas por `estado`, mas este filtro abre todos os arquivos. Reescreva-o para achar as mesmas linhas em no máximo um quarto dos arquivos.",
        ],
        task: Task::Reach(0..26),
        figure: Figure::FilesReadForSameRows,
        moral: [
            "Statistics describe the column, and no function of it. Clean the values when you write them, and compare the bare column when you read.",
            "As estatísticas descrevem a coluna, e não uma função dela. Limpe os valores ao gravar, e compare a coluna pura ao ler.",
        ],
    },
];

const PARTITIONING: &[Step] = &[
    Step {
        opens: two_terabytes!(),
        question: [
            "This extract stands for 2 TB of transactions over a year. With one folder for each `business_date`, how large is a typical partition?",
            "Este extrato representa 2 TB de transações em um ano. Com uma pasta para cada `business_date`, qual é o tamanho de uma partição típica?",
        ],
        task: Task::Predict { tries: "layout=PARTITIONED BY (business_date)", answers: HOW_LARGE },
        figure: Figure::PartitionBytes,
        moral: [
            "Few partitions, each above 1 GB, on the column that queries filter by: this is where partitioning pays.",
            "Poucas partições, cada uma acima de 1 GB, na coluna que as consultas filtram: é aqui que particionar compensa.",
        ],
    },
    Step {
        opens: two_terabytes!(),
        question: [
            "People also look up one customer or one transaction, so someone proposes `cpf` or `transaction_id`. How many partitions does `transaction_id` make?",
            "Também se busca um cliente ou uma transação, então alguém propõe `cpf` ou `transaction_id`. Quantas partições `transaction_id` cria?",
        ],
        task: Task::Predict {
            tries: "fixed=cpf&layout=PARTITIONED BY (cpf)&layout=PARTITIONED BY (transaction_id)",
            answers: &[
                (["Hundreds", "Centenas"], 0..1_000),
                (["Thousands", "Milhares"], 1_000..1_000_000),
                (["Millions or more", "Milhões ou mais"], 1_000_000..u64::MAX),
            ],
        },
        figure: Figure::Partitions,
        moral: [
            "Each value gets a folder and a file, so a unique key makes a file for each row. `cpf` makes too many even if no new customer ever comes.",
            "Cada valor ganha uma pasta e um arquivo, então uma chave única cria um arquivo por linha. `cpf` cria demais, mesmo que nunca chegue um cliente novo.",
        ],
    },
    Step {
        opens: two_terabytes!(),
        question: [
            "`status` has only three values, so its partitions are large. Partitioned by it, how much of the table does the query for one week read?",
            "`status` só tem três valores, então suas partições são grandes. Particionada por ele, quanto da tabela a consulta de uma semana lê?",
        ],
        task: Task::Predict { tries: "layout=PARTITIONED BY (status)", answers: HOW_MUCH },
        figure: Figure::LayoutRowsRead,
        moral: [
            "A partition helps only the queries that filter by its column. And most rows have the same status, so one folder is nearly the whole table.",
            "Uma partição só ajuda as consultas que filtram pela sua coluna. E quase toda linha tem o mesmo status, então uma pasta é quase a tabela inteira.",
        ],
    },
    Step {
        opens: concat!(two_terabytes!(), "&scale=21474836480"),
        question: [
            "A smaller firm has the same table at 20 GB, and copies the layout by `business_date`. How large is a typical partition now?",
            "Uma empresa menor tem a mesma tabela com 20 GB, e copia o layout por `business_date`. Qual é o tamanho de uma partição típica agora?",
        ],
        task: Task::Predict {
            tries: "layout=CLUSTER BY (business_date)&layout=PARTITIONED BY (business_date)",
            answers: HOW_LARGE,
        },
        figure: Figure::PartitionBytes,
        moral: [
            "Under about 1 TB, do not partition at all. Clustering skips about as much, in files of a healthy size.",
            "Abaixo de cerca de 1 TB, não particione. O clustering pula quase o mesmo, com arquivos de bom tamanho.",
        ],
    },
];

const CLUSTERING: &[Step] = &[
    Step {
        opens: "sample=orders&did=append,append,append&where=estado = 'RS'",
        question: [
            "Three appends have left small files. After a plain `OPTIMIZE`, how much of the table does this filter open?",
            "Três inserções deixaram arquivos pequenos. Depois de um `OPTIMIZE` simples, quanto da tabela este filtro abre?",
        ],
        task: Task::Predict { tries: "did=append,append,append,optimize", answers: HOW_MUCH },
        figure: Figure::FilesRead,
        moral: [
            "There are fewer files, and the wall still stands. Without keys, `OPTIMIZE` packs files together and sorts nothing.",
            "Há menos arquivos, e o paredão continua. Sem chaves, o `OPTIMIZE` junta arquivos e não ordena nada.",
        ],
    },
    Step {
        opens: "sample=orders&did=append,append,append,optimize&where=estado = 'RS'",
        question: [
            "Turn the wall into a staircase. Change the table with its buttons, until this filter opens a quarter of the files or less.",
            "Transforme o paredão em escada. Mude a tabela com os botões dela, até este filtro abrir no máximo um quarto dos arquivos.",
        ],
        task: Task::Reach(0..26),
        figure: Figure::FilesRead,
        moral: [
            "That is liquid clustering. `CLUSTER BY` only records the keys, and the next `OPTIMIZE` moves the rows.",
            "Isso é liquid clustering. O `CLUSTER BY` só registra as chaves, e o próximo `OPTIMIZE` move as linhas.",
        ],
    },
    Step {
        opens: "sample=orders&view=layout&scale=34359738368&days=365&file_bytes=134217728&fixed=cliente_id&query=1:cliente_id = 4242&layout=ORDER BY (data, cliente_id)",
        question: [
            "Sorting by `data` and then `cliente_id` does little for the second column. With `ZORDER BY` on the same two, how much does the query for one customer read?",
            "Ordenar por `data` e depois `cliente_id` ajuda pouco a segunda coluna. Com `ZORDER BY` nas mesmas duas, quanto a consulta de um cliente lê?",
        ],
        task: Task::Predict { tries: "layout=ZORDER BY (data, cliente_id)", answers: HOW_MUCH },
        figure: Figure::LayoutRowsRead,
        moral: [
            "A Z-order gives each file a small box in both columns, and so does liquid clustering. Each key that you add makes the others skip less.",
            "O Z-order dá a cada arquivo uma caixa pequena nas duas colunas, e o liquid clustering também. Cada chave a mais faz as outras pularem menos.",
        ],
    },
    Step {
        opens: "sample=orders&view=layout&scale=34359738368&days=365&file_bytes=134217728&fixed=cliente_id&query=1:data = '2026-08-14'&query=1:cliente_id = 4242&query=1:valor > 1000",
        question: [
            "The challenge: find one layout under which none of these three queries reads more than half of the rows. Type it, or click the columns.",
            "O desafio: ache um layout em que nenhuma destas três consultas leia mais de metade das linhas. Digite-o, ou clique nas colunas.",
        ],
        task: Task::Reach(0..51),
        figure: Figure::WorstQuery,
        moral: [
            "No query gets its best, and none is left out. Choose the keys from the queries that you really run.",
            "Nenhuma consulta tem o seu melhor, e nenhuma fica de fora. Escolha as chaves pelas consultas que você realmente roda.",
        ],
    },
];

const VACUUM: &[Step] = &[
    Step {
        opens: "sample=orders&did=cluster:estado&view=history",
        question: [
            "The next `OPTIMIZE` rewrites every file of this table, clustered by `estado`. What happens to the bytes that you pay to store?",
            "O próximo `OPTIMIZE` reescreve todos os arquivos desta tabela, agrupados por `estado`. O que acontece com os bytes que você paga para guardar?",
        ],
        task: Task::Predict {
            tries: "did=cluster:estado,optimize",
            answers: &[
                (["They shrink", "Diminuem"], 0..90),
                (["They stay the same", "Ficam iguais"], 90..140),
                (["They about double", "Mais ou menos dobram"], 140..u64::MAX),
            ],
        },
        figure: Figure::BytesStored,
        moral: [
            "Delta never changes a file. It writes new ones and marks the old as dead, after `OPTIMIZE`, `UPDATE` and `DELETE` alike.",
            "O Delta nunca altera um arquivo. Ele grava novos e marca os antigos como mortos, seja no `OPTIMIZE`, no `UPDATE` ou no `DELETE`.",
        ],
    },
    Step {
        opens: "sample=orders&did=cluster:estado,optimize&view=skipping&where=estado = 'RS'",
        question: [
            "A minute after that `OPTIMIZE`, you run `VACUUM vendas_demo DRY RUN`. How many of the dead files does it list?",
            "Um minuto depois desse `OPTIMIZE`, você roda `VACUUM vendas_demo DRY RUN`. Quantos dos arquivos mortos ele lista?",
        ],
        task: Task::Predict { tries: "view=history", answers: HOW_MANY_OF_THEM },
        figure: Figure::DeadFilesListed,
        moral: [
            "A dead file is kept for the retention, 7 days by default, since a reader may still need it. Press “Let a week pass”, and watch the list.",
            "Um arquivo morto fica guardado pela retenção, 7 dias por padrão, pois um leitor ainda pode precisar dele. Aperte “Passar uma semana” e veja a lista.",
        ],
    },
    Step {
        opens: "sample=orders&did=cluster:estado,optimize,week&view=skipping&where=estado = 'RS'",
        question: [
            "A week has passed, and you run `VACUUM` for real. The log still lists every version. How many of the versions can no longer be read?",
            "Passou uma semana, e você roda o `VACUUM` de verdade. O log ainda lista todas as versões. Quantas delas deixam de poder ser lidas?",
        ],
        task: Task::Predict { tries: "did=cluster:estado,optimize,week,vacuum&view=history&at=10", answers: HOW_MUCH },
        figure: Figure::VersionsBroken,
        moral: [
            "Storage is back to one copy, and time travel to before the `OPTIMIZE` fails: the log names files that are gone.",
            "O armazenamento voltou a uma cópia, e a viagem no tempo para antes do `OPTIMIZE` falha: o log cita arquivos que não existem mais.",
        ],
    },
    Step {
        opens: "sample=month&view=history&needed=24",
        question: [
            "An audit still reads version 24 of this table. Choose a retention that keeps that version and still frees some files.",
            "Uma auditoria ainda lê a versão 24 desta tabela. Escolha uma retenção que preserve essa versão e ainda libere arquivos.",
        ],
        task: Task::Reach(1..u64::MAX),
        figure: Figure::FilesFreedSafely,
        moral: [
            "The retention is how far back you can travel. Set it as the table's property, so that every `VACUUM` keeps to it.",
            "A retenção é até onde você consegue voltar no tempo. Defina-a como propriedade da tabela, para que todo `VACUUM` a respeite.",
        ],
    },
];
