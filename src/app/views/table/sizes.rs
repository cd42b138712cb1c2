//! Shows file sizes, partitions and the table's configuration.

use skipmap::maintenance::PartitionSize;
use skipmap::protocol::Health;
use yew::prelude::*;

use crate::text::Text;
use crate::views::controls::meter;
use crate::views::parts::{card, grid, name, pairs, span, words};

pub fn view(text: Text, health: &Health) -> Html {
    let files = &health.files;
    let fullest = files.sizes.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    let class = |(index, &(from, count)): (usize, &(u64, u64))| {
        let label = text.health_size_class(from, files.sizes.get(index + 1).map(|next| next.0));
        vec![words(label), meter(count as f64 / fullest as f64), words(text.number(count))]
    };
    let median = span("muted", &text.health_median(&text.bytes(files.median_bytes)));
    let classes = grid("meters", &[], files.sizes.iter().enumerate().map(class).collect());
    let mut cards = vec![card("", text.health_file_sizes(), vec![median], vec![classes])];
    if let Some(largest) = files.largest_partitions.first() {
        let partition = |partition: &PartitionSize| {
            let key: Vec<String> = partition.key.iter().map(|value| text.value(value)).collect();
            let share = partition.size.bytes as f64 / largest.size.bytes.max(1) as f64;
            vec![name(&key.join(" / ")), meter(share), words(text.files_and_bytes(partition.size))]
        };
        let partitions = grid("meters", &[], files.largest_partitions.iter().map(partition).collect());
        cards.push(card(
            "",
            text.health_partitions(),
            vec![span("muted", &text.health_partition_summary(files))],
            vec![partitions],
        ));
    }
    if !health.configuration.is_empty() {
        cards.push(card("", text.health_configuration(), Vec::new(), vec![pairs(&health.configuration)]));
    }
    html! { <aside>{for cards}</aside> }
}
