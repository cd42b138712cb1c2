//! The page. It knows the engine only through `skipmap::protocol`, and the engine runs in the worker.

mod asking;
mod browser;
mod chart;
mod engine;
mod intake;
mod lab;
mod lesson;
mod link;
mod opener;
mod page;
mod preferences;
mod report;
mod script;
mod state;
mod text;
mod upkeep;
mod views;

fn main() {
    yew::set_custom_panic_hook(Box::new(|panic| {
        gloo::console::error!(panic.to_string());
        // There is nobody left to tell if this fails too.
        let _ = browser::show_crash(&panic.to_string());
    }));
    yew::Renderer::<views::App>::new().render();
}
