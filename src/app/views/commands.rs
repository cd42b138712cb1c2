//! Shows commands to copy, with the field for the table name that they all use.

use skipmap::model::TableName;
use skipmap::platform::{Command, CommandLanguage};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::Snippet;
use super::field::Field;
use super::parts::{group, paragraph};
use crate::page::use_page;
use crate::state::PageAction;
use crate::text::Text;

#[component]
pub fn TableNameField() -> Html {
    let page = use_page();
    let (text, name, dispatcher) = (page.text(), page.state.table_name(), page.state.dispatcher());
    let is_own = page.state.table.as_ref().is_some_and(|table| table.sample.is_none() && table.export.is_none());
    let is_guessed = is_own && page.state.query.settings.table_name.is_none();
    let commit = Callback::from(move |input: HtmlInputElement| {
        let name = TableName::parse(&input.value()).ok_or_else(|| text.not_a_table_name())?;
        dispatcher.dispatch(PageAction::NameTable(name));
        Ok(())
    });
    html! {
        <div class="table-name">
            <label class="row">
                {text.table_name()}
                <Field kind="text" value={if name.is_known() { name.sql() } else { String::new() }} placeholder={text.table_name_example()} {commit} />
            </label>
            if !name.is_known() { <p class="muted">{text.table_name_unknown()}</p> }
            if is_guessed && name.is_known() { <p class="muted">{text.table_name_guessed()}</p> }
        </div>
    }
}

/// Shows the table name field, then each command in its own snippet.
pub fn view(text: Text, commands: &[Command]) -> Html {
    if commands.is_empty() {
        return Html::default();
    }
    group("stack", vec![html! { <TableNameField /> }, cells(text, commands)])
}

pub fn cells(text: Text, commands: &[Command]) -> Html {
    let cell = |command: &Command| {
        let note = (command.language == CommandLanguage::Scala).then(|| paragraph("muted", &text.scala_cell()));
        html! { <>{note}<Snippet code={command.code.clone()} /></> }
    };
    commands.iter().map(cell).collect()
}
