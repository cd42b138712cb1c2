//! Shows one file's Parquet footer.

use skipmap::maintenance::{FooterColumn, FooterFacts};
use skipmap::protocol::{Report, TableRequest};
use yew::prelude::*;

use crate::page::{use_answer, use_page};
use crate::text::Text;
use crate::views::controls::TableProps;
use crate::views::field::WholeNumber;
use crate::views::parts::{card, fold, grid, name, pairs, paragraph, words};
use crate::views::status::failure;

#[component]
pub fn FooterCard(props: &TableProps) -> Html {
    let page = use_page();
    let (text, count) = (page.text(), props.table.available_footers as usize);
    let chosen = use_state(|| 0_usize);
    let index = count.checked_sub(1).map(|last| last.min(*chosen));
    let answer = use_answer(index.map(TableRequest::Footer));
    let Some(index) = index else {
        return card("footer", text.footer_title(), Vec::new(), vec![paragraph("muted", &text.footer_needs_data())]);
    };
    let set = Callback::from(move |number: u64| chosen.set(number as usize - 1));
    let picker = html! {
        <label hidden={count == 1}>
            {text.footer_file()}{" "}
            <WholeNumber value={index as u64 + 1} least=1 most={count as u64} {set} />
            {" "}{text.footer_of(&text.number(count as u64))}
        </label>
    };
    let body = match (&answer.error, &answer.report) {
        (Some(error), _) => vec![failure(&page, error)],
        (_, Some(Report::Footer(footer))) => facts(text, footer),
        _ => Vec::new(),
    };
    card("footer", text.footer_title(), vec![picker], body)
}

fn facts(text: Text, footer: &FooterFacts) -> Vec<Html> {
    let leaf = |leaf: &FooterColumn| {
        let plain = [leaf.stored_as.clone(), leaf.codecs.clone(), leaf.encodings.clone(), text.bytes(leaf.bytes)];
        let indexes = leaf.indexes.map(|count| text.footer_presence(count, footer.group_count));
        [name(&leaf.path)].into_iter().chain(plain.into_iter().chain(indexes).map(words)).collect()
    };
    let headings = [
        text.health_column(),
        text.health_type(),
        text.footer_codec(),
        text.footer_encodings(),
        text.size(),
        text.health_statistics(),
        text.footer_dictionary(),
        text.footer_bloom(),
        text.footer_page_index(),
    ];
    let group = |(index, (rows, bytes)): (usize, &(u64, u64))| {
        vec![words(text.row_group(index)), words(text.number(*rows)), words(text.bytes(*bytes))]
    };
    let groups = grid(
        "listing",
        &[text.name(), text.rows(), text.size()],
        footer.groups.iter().enumerate().map(group).collect(),
    );
    let mut parts = vec![
        paragraph("", &text.footer_summary(footer)),
        fold(words(text.footer_columns()), grid("listing", &headings, footer.leaves.iter().map(leaf).collect())),
        fold(words(text.footer_groups()), groups),
    ];
    parts.extend(
        (!footer.key_values.is_empty()).then(|| fold(words(text.footer_key_values()), pairs(&footer.key_values))),
    );
    parts.extend(footer.cut.then(|| paragraph("muted", &text.footer_cut())));
    parts
}
