//! The lessons. A new one goes here, with its sentences in `locales/` and its answers in the trainer's guide.

use std::ops::Range;

use super::definition::{Lesson, LessonStep, LessonTask, Metric};
use crate::text::SentenceKey;

type Answers = &'static [(SentenceKey, Range<u64>)];

const HOW_MUCH: Answers =
    &[("lessons.quarter_less", 0..26), ("lessons.about_half", 26..76), ("lessons.all_nearly", 76..u64::MAX)];

const HOW_MANY_OF_THEM: Answers =
    &[("lessons.none", 0..1), ("lessons.some", 1..76), ("lessons.all_nearly_all_nearly", 76..u64::MAX)];

const HOW_LARGE: Answers = &[
    ("lessons.kilobytes", 0..1 << 20),
    ("lessons.megabytes", 1 << 20..1 << 30),
    ("lessons.gigabytes", 1 << 30..u64::MAX),
];

/// The link for the transactions sample scaled to 2 TB, with a query for one week.
macro_rules! two_terabytes {
    () => {
        "sample=transactions&view=layout&scale=2199023255552&days=365&query=1:business_date BETWEEN '2026-07-01' AND '2026-07-07'"
    };
}

pub static LESSONS: [Lesson; 6] = [
    Lesson { name: "min-max", title: "lessons.min_max.title", changes_sample: false, steps: MIN_MAX },
    Lesson { name: "pushdown", title: "lessons.pushdown.title", changes_sample: false, steps: PUSHDOWN },
    Lesson { name: "partitioning", title: "lessons.partitioning.title", changes_sample: false, steps: PARTITIONING },
    Lesson { name: "clustering", title: "lessons.clustering.title", changes_sample: true, steps: CLUSTERING },
    Lesson { name: "vacuum", title: "lessons.vacuum.title", changes_sample: true, steps: VACUUM },
    Lesson { name: "workload", title: "lessons.workload.title", changes_sample: true, steps: WORKLOAD },
];

const MIN_MAX: &[LessonStep] = &[
    LessonStep {
        opens: "sample=sorted&column=state",
        question: "lessons.min_max.1.question",
        task: LessonTask::Predict { tries: "where=state = 'RS'", answers: HOW_MUCH },
        metric: Metric::FilesRead,
        explanation: "lessons.min_max.1.explanation",
    },
    LessonStep {
        opens: "sample=sorted&where=state = 'RS'",
        question: "lessons.min_max.2.question",
        task: LessonTask::Predict { tries: "sample=orders", answers: HOW_MUCH },
        metric: Metric::FilesRead,
        explanation: "lessons.min_max.2.explanation",
    },
    LessonStep {
        opens: "sample=orders&where=state = 'RS'",
        question: "lessons.min_max.3.question",
        task: LessonTask::Reach(0..26),
        metric: Metric::FilesReadToFindRows,
        explanation: "lessons.min_max.3.explanation",
    },
];

const PUSHDOWN: &[LessonStep] = &[
    LessonStep {
        opens: "sample=orders&column=state",
        question: "lessons.pushdown.1.question",
        task: LessonTask::Predict { tries: "sample=full&where=state = 'RS'&verify=1", answers: HOW_MUCH },
        metric: Metric::RowsRead,
        explanation: "lessons.pushdown.1.explanation",
    },
    LessonStep {
        opens: "sample=sorted&column=state",
        question: "lessons.pushdown.2.question",
        task: LessonTask::Predict {
            tries: "where=state = 'RS' AND amount * 2 > 500",
            answers: &[("lessons.neither", 0..1), ("lessons.one", 1..2), ("lessons.both", 2..3)],
        },
        metric: Metric::Pushed,
        explanation: "lessons.pushdown.2.explanation",
    },
    LessonStep {
        opens: "sample=sorted&column=state",
        question: "lessons.pushdown.3.question",
        task: LessonTask::Predict {
            tries: "where=SELECT * FROM sales_demo_sorted v JOIN customers c ON v.customer_id = c.id WHERE v.state = 'RS' AND c.tier = 'gold'",
            answers: HOW_MUCH,
        },
        metric: Metric::FilesRead,
        explanation: "lessons.pushdown.3.explanation",
    },
    LessonStep {
        opens: "sample=sorted&where=upper(state) = 'RS'",
        question: "lessons.pushdown.4.question",
        task: LessonTask::Reach(0..26),
        metric: Metric::FilesReadForSameRows,
        explanation: "lessons.pushdown.4.explanation",
    },
];

const PARTITIONING: &[LessonStep] = &[
    LessonStep {
        opens: two_terabytes!(),
        question: "lessons.partitioning.1.question",
        task: LessonTask::Predict { tries: "layout=PARTITIONED BY (business_date)", answers: HOW_LARGE },
        metric: Metric::PartitionBytes,
        explanation: "lessons.partitioning.1.explanation",
    },
    LessonStep {
        opens: two_terabytes!(),
        question: "lessons.partitioning.2.question",
        task: LessonTask::Predict {
            tries: "fixed=tax_id&layout=PARTITIONED BY (business_date)&layout=PARTITIONED BY (tax_id)&\
                    layout=PARTITIONED BY (transaction_id)",
            answers: &[
                ("lessons.hundreds", 0..1_000),
                ("lessons.thousands", 1_000..1_000_000),
                ("lessons.millions_more", 1_000_000..u64::MAX),
            ],
        },
        metric: Metric::Partitions,
        explanation: "lessons.partitioning.2.explanation",
    },
    LessonStep {
        opens: two_terabytes!(),
        question: "lessons.partitioning.3.question",
        task: LessonTask::Predict {
            tries: "layout=PARTITIONED BY (business_date)&layout=PARTITIONED BY (status)",
            answers: HOW_MUCH,
        },
        metric: Metric::LayoutRowsRead,
        explanation: "lessons.partitioning.3.explanation",
    },
    LessonStep {
        opens: concat!(two_terabytes!(), "&scale=21474836480"),
        question: "lessons.partitioning.4.question",
        task: LessonTask::Predict {
            tries: "layout=CLUSTER BY (business_date)&layout=PARTITIONED BY (business_date)",
            answers: HOW_LARGE,
        },
        metric: Metric::PartitionBytes,
        explanation: "lessons.partitioning.4.explanation",
    },
];

const CLUSTERING: &[LessonStep] = &[
    LessonStep {
        opens: "sample=orders&did=append,append,append&where=state = 'RS'",
        question: "lessons.clustering.1.question",
        task: LessonTask::Predict { tries: "did=append,append,append,optimize", answers: HOW_MUCH },
        metric: Metric::FilesRead,
        explanation: "lessons.clustering.1.explanation",
    },
    LessonStep {
        opens: "sample=orders&did=append,append,append,optimize&where=state = 'RS'",
        question: "lessons.clustering.2.question",
        task: LessonTask::Reach(0..26),
        metric: Metric::FilesRead,
        explanation: "lessons.clustering.2.explanation",
    },
    LessonStep {
        opens: "sample=orders&view=layout&scale=34359738368&days=365&file_bytes=134217728&fixed=customer_id&query=1:customer_id = 4242&layout=ORDER BY (order_date, customer_id)",
        question: "lessons.clustering.3.question",
        task: LessonTask::Predict { tries: "layout=ZORDER BY (order_date, customer_id)", answers: HOW_MUCH },
        metric: Metric::LayoutRowsRead,
        explanation: "lessons.clustering.3.explanation",
    },
    LessonStep {
        opens: "sample=orders&view=layout&scale=34359738368&days=365&file_bytes=134217728&fixed=customer_id&query=1:order_date = '2026-08-14'&query=1:customer_id = 4242&query=1:amount > 1000",
        question: "lessons.clustering.4.question",
        task: LessonTask::Reach(0..51),
        metric: Metric::WorstQuery,
        explanation: "lessons.clustering.4.explanation",
    },
];

const VACUUM: &[LessonStep] = &[
    LessonStep {
        opens: "sample=orders&did=cluster:state&view=history",
        question: "lessons.vacuum.1.question",
        task: LessonTask::Predict {
            tries: "did=cluster:state,optimize",
            answers: &[
                ("lessons.they_shrink", 0..90),
                ("lessons.they_stay_same", 90..140),
                ("lessons.they_about_double", 140..u64::MAX),
            ],
        },
        metric: Metric::BytesStored,
        explanation: "lessons.vacuum.1.explanation",
    },
    LessonStep {
        opens: "sample=orders&did=cluster:state,optimize&view=skipping&where=state = 'RS'",
        question: "lessons.vacuum.2.question",
        task: LessonTask::Predict { tries: "view=history", answers: HOW_MANY_OF_THEM },
        metric: Metric::DeadFilesListed,
        explanation: "lessons.vacuum.2.explanation",
    },
    LessonStep {
        opens: "sample=orders&did=cluster:state,optimize,week&view=skipping&where=state = 'RS'",
        question: "lessons.vacuum.3.question",
        task: LessonTask::Predict {
            tries: "did=cluster:state,optimize,week,vacuum&view=history&at=10",
            answers: HOW_MUCH,
        },
        metric: Metric::VersionsBroken,
        explanation: "lessons.vacuum.3.explanation",
    },
    LessonStep {
        opens: "sample=month&view=history&needed=24",
        question: "lessons.vacuum.4.question",
        task: LessonTask::Reach(1..u64::MAX),
        metric: Metric::FilesFreedSafely,
        explanation: "lessons.vacuum.4.explanation",
    },
];

const WORKLOAD: &[LessonStep] = &[
    LessonStep {
        opens: "sample=workload&view=skipping&where=order_date = '2026-08-14'",
        question: "lessons.workload.1.question",
        task: LessonTask::Predict { tries: "view=workload", answers: HOW_MUCH },
        metric: Metric::Avoidable,
        explanation: "lessons.workload.1.explanation",
    },
    LessonStep {
        opens: "sample=workload&view=workload",
        question: "lessons.workload.2.question",
        task: LessonTask::Predict { tries: "view=layout&layout=CLUSTER BY (state)", answers: HOW_MUCH },
        metric: Metric::WorkloadLeft,
        explanation: "lessons.workload.2.explanation",
    },
    LessonStep {
        opens: "sample=workload&view=layout",
        question: "lessons.workload.3.question",
        task: LessonTask::Reach(0..51),
        metric: Metric::WorkloadLeft,
        explanation: "lessons.workload.3.explanation",
    },
    LessonStep {
        opens: "sample=workload&view=workload",
        question: "lessons.workload.4.question",
        task: LessonTask::Reach(0..51),
        metric: Metric::MeanFilesRead,
        explanation: "lessons.workload.4.explanation",
    },
];
