//! The first screen.

use skipmap::protocol::WorkloadRequest;
use skipmap::samples::Sample;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::lesson::list;
use super::parts::button;
use super::url::on_open_url;
use crate::browser::{has_extra, save_extra};
use crate::file_input;
use crate::opener::Opening;
use crate::page::use_page;
use crate::state::{PageAction, Screen};
use crate::text::rich;

const OFFLINE_FILE: &str = "skipmap.html";
const LICENCES: &str = "licences.txt";

#[component]
pub fn Welcome() -> Html {
    let page = use_page();
    let (text, saver) = (page.text(), page.clone());
    let save_licences = Callback::from(move |_| {
        let page = saver.clone();
        wasm_bindgen_futures::spawn_local(async move { page.report(save_extra(LICENCES).await) });
    });
    html! {
        <div class="welcome">
            <h1>{text.tagline()}</h1>
            <section class="drop-target">
                <h2>{text.drop_here()}</h2>
                <div class="row"><Pickers /></div>
                <p class="muted">{rich(&text.log_is_enough())}</p>
            </section>
            <h2>{text.try_a_sample()}</h2>
            <div class="samples">
                for sample in Sample::SMALL.into_iter().chain([Sample::Queried, Sample::Iceberg]) {
                    <button class="card" onclick={page.on_sample(sample, page.state.language.sample_names())}>
                        {emblem(Some(sample))}
                        <b>{text.sample_name(sample)}</b>
                        <span class="muted">{text.sample_summary(sample)}</span>
                    </button>
                }
                <button class="card" onclick={page.on_open(|_| Some(Opening::SampleLakehouse))}>
                    {emblem(None)}
                    <b>{text.lakehouse_sample()}</b>
                    <span class="muted">{text.lakehouse_sample_summary()}</span>
                </button>
            </div>
            <h2>{text.take_a_lesson()}</h2>
            {list(&page)}
            <div class="row colophon muted">
                {concat!("Skipmap ", env!("CARGO_PKG_VERSION"))}
                if has_extra(OFFLINE_FILE) { <a class="link" href={OFFLINE_FILE} download={OFFLINE_FILE}>{text.offline_file()}</a> }
                if has_extra(LICENCES) { {button("link", text.licences(), save_licences)} }
            </div>
        </div>
    }
}

/// A decorative sketch of the sample's range chart. It shows no real data.
fn emblem(sample: Option<Sample>) -> Html {
    let (bars, step, length, band) = match sample {
        Some(Sample::AsArrived | Sample::Full) => (7, 0, 200, 140..142),
        Some(Sample::SortedByState) => (7, 27, 38, 152..154),
        Some(Sample::Maintained) => (7, 20, 80, 130..200),
        Some(Sample::Transactions) => (10, 20, 18, 104..136),
        Some(Sample::Queried) => (5, 12, 150, 160..200),
        Some(Sample::OneFile) => (5, 40, 40, 110..134),
        Some(Sample::Iceberg) => (6, 34, 30, 104..164),
        None => (8, 25, 22, 0..72),
    };
    let height = 70 / bars;
    html! {
        <svg viewBox="0 0 200 70" preserveAspectRatio="none" aria-hidden="true">
            for bar in 0..bars {
                <rect x={(bar * step).to_string()} y={(bar * height + 2).to_string()} width={length.to_string()} height={(height - 4).to_string()} rx="2"
                    class={if bar * step < band.end && band.start < bar * step + length { "read" } else { "skipped" }} />
            }
            <rect class={if band.len() > 2 { "band" } else { "edge" }} x={band.start.to_string()} width={band.len().to_string()} height="70" />
        </svg>
    }
}

#[derive(Properties, PartialEq)]
pub struct FilePickerProps {
    pub label: String,
    #[prop_or_default]
    pub is_primary: bool,
    #[prop_or_default]
    pub is_for_folder: bool,
    /// What to do with the files, if they are no tables.
    #[prop_or_default]
    pub request: Option<WorkloadRequest>,
}

#[component]
pub fn FilePicker(props: &FilePickerProps) -> Html {
    let (page, input) = (use_page(), use_node_ref());
    let (hidden, request) = (input.clone(), props.request.clone());
    let onclick = move |_| hidden.cast::<HtmlElement>().iter().for_each(HtmlElement::click);
    let onchange = page.on_open(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let picked = file_input::picked(&input.files()?.into())?;
        // Clears the input, so that picking the same files again fires a change.
        input.set_value("");
        Some(match request.clone() {
            Some(request) => Opening::Workload(request, picked.into()),
            None => Opening::Picked(picked.into(), None),
        })
    });
    html! {
        <>
            <button class={props.is_primary.then_some("primary")} {onclick}>{&props.label}</button>
            <input ref={input} type="file" hidden=true webkitdirectory={props.is_for_folder} multiple={!props.is_for_folder} {onchange} />
        </>
    }
}

#[component]
pub fn Pickers() -> Html {
    let page = use_page();
    let text = page.text();
    html! {
        <>
            <FilePicker label={text.pick_folder()} is_primary=true is_for_folder=true />
            <FilePicker label={text.pick_files()} />
            <button onclick={on_open_url(&page)}>{text.open_url()}</button>
            <button onclick={page.on(|_| PageAction::ShowScreen(Screen::Cloud))}>{text.in_the_cloud()}</button>
        </>
    }
}
