//! A box for SQL, with highlighting, error underlines and column name completion.
//!
//! A transparent textarea lies over a highlighted copy of its text.

use skipmap::host::lowercase;
use skipmap::model::{Error, ParseError, ParseErrorKind, Span};
use skipmap::protocol::{CheckRequest, Report};
use skipmap::sql::{Token, TokenKind, lexer};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::browser::type_text;
use crate::page::use_page;
use crate::text::{code, rich};

const MOST_COMPLETIONS: usize = 8;
/// Tokens after this many are not coloured, to avoid thousands of elements.
const MOST_COLOURED_TOKENS: usize = 1_000;
/// A longer text has no highlighted copy, unless it has a mistake to show: laying it out twice would freeze the page.
const MOST_HIGHLIGHTED_BYTES: usize = 50_000;

#[derive(Properties, PartialEq)]
pub struct SqlBoxProps {
    pub id: &'static str,
    /// The keyword that stands before the text, if any.
    pub label: &'static str,
    pub name: AttrValue,
    pub value: String,
    pub placeholder: String,
    pub on_change: Callback<String>,
    #[prop_or_default]
    pub on_submit: Callback<()>,
    /// Set while the text is one that the page wrote.
    #[prop_or_default]
    pub on_undo: Option<Callback<MouseEvent>>,
    pub error: Option<Error>,
    /// The parts that cannot skip.
    #[prop_or_default]
    pub inert: Vec<Span>,
}

fn highlighted(sql: &str, parse_error: Option<Span>, inert: &[Span]) -> Html {
    let colour = |token: Token| match token.kind {
        TokenKind::Word if lexer::is_keyword(token.span.of(sql)) => Some((token.span, "keyword")),
        TokenKind::Text | TokenKind::Number => Some((token.span, "literal")),
        TokenKind::Comment => Some((token.span, "muted")),
        _ => None,
    };
    let colours = lexer::tokens(sql).into_iter().take(MOST_COLOURED_TOKENS).filter_map(colour);
    let marks = inert
        .iter()
        .take(MOST_COLOURED_TOKENS)
        .map(|span| (*span, "inert"))
        .chain(parse_error.map(|span| (span, "mistake")));
    let styled: Vec<(Span, &'static str)> = colours.chain(marks).collect();
    let mut is_cut = vec![false; sql.len() + 1];
    for cut in styled.iter().flat_map(|(span, _)| [span.start, span.end]).chain([0, sql.len()]) {
        is_cut.get_mut(cut).into_iter().for_each(|is_cut| *is_cut = sql.is_char_boundary(cut));
    }
    let cuts = Vec::from_iter((0..is_cut.len()).filter(|index| is_cut[*index]));
    let piece = |ends: &[usize]| {
        let class: Classes = styled
            .iter()
            .filter(|(span, _)| span.start <= ends[0] && ends[1] <= span.end)
            .map(|(_, class)| *class)
            .collect();
        html! { <span {class}>{&sql[ends[0]..ends[1]]}</span> }
    };
    cuts.windows(2).map(piece).collect()
}

/// The name that ends at `caret`, dots included, and the columns that complete it.
fn completions<'a>(sql: &str, caret: usize, columns: impl Iterator<Item = &'a String>) -> Option<(Span, Vec<String>)> {
    let tokens = lexer::tokens(sql);
    let is_name_part = |token: &&Token| token.kind == TokenKind::Word || token.span.of(sql) == ".";
    let mut parts = tokens.iter().rev().skip_while(|token| token.span.end > caret).take_while(is_name_part);
    let last = parts.next().filter(|token| token.span.end == caret)?.span;
    let name = parts
        .try_fold(last, |name, token| if token.span.end == name.start { Ok(token.span.to(name)) } else { Err(name) });
    let name = name.unwrap_or_else(|name| name);
    let typed = lowercase(name.of(sql));
    let longer: Vec<&String> =
        columns.filter(|column| lowercase(column).replace('`', "").starts_with(&typed)).collect();
    let finished = lexer::is_keyword(&typed) || longer.iter().any(|column| lowercase(column) == typed);
    (!finished && !longer.is_empty()).then(|| (name, longer.into_iter().take(MOST_COMPLETIONS).cloned().collect()))
}

/// The replacements that a parse error suggests.
fn offers(parse_error: &ParseError) -> impl Iterator<Item = (Span, &String)> {
    let spellings = match &parse_error.kind {
        ParseErrorKind::NoColumn { suggestion, .. } | ParseErrorKind::NoType { suggestion, .. } => {
            suggestion.as_slice()
        }
        ParseErrorKind::NoFunction { suggestion, .. } => std::slice::from_ref(suggestion),
        ParseErrorKind::UnquotedText { offers, .. } => offers,
        ParseErrorKind::Respell(spellings) => spellings,
        _ => &[],
    };
    spellings.iter().map(|sql| (parse_error.span, sql))
}

#[component]
pub fn SqlBox(props: &SqlBoxProps) -> Html {
    let page = use_page();
    let (text, area) = (page.text(), use_node_ref());
    // The caret, in bytes, while completions are offered; and which of them is active.
    let typing = use_state_eq(|| None::<(usize, usize)>);
    let columns = page.state.table.iter().flat_map(|table| &table.columns).map(|(name, _)| name);
    let is_huge = props.value.len() > MOST_HIGHLIGHTED_BYTES;
    let offered = typing.filter(|_| !is_huge).and_then(|(caret, _)| completions(&props.value, caret, columns));
    // The list covers the message, which must show if the mistake is before this name.
    let offered = offered.filter(|(name, _)| !matches!(&props.error, Some(Error::Parse(error)) if error.span.end < name.start && !matches!(error.kind, ParseErrorKind::EndsEarly)));
    let (names, active) =
        (offered.as_ref().map_or(&[][..], |(_, names)| names), typing.map_or(0, |(_, active)| active));

    let replace = {
        let (area, value, on_change, typing) =
            (area.clone(), props.value.clone(), props.on_change.clone(), typing.setter());
        Callback::from(move |(span, name): (Span, String)| {
            let Some(((before, after), area)) =
                value.get(..span.start).zip(value.get(span.end..)).zip(area.cast::<HtmlTextAreaElement>())
            else {
                return;
            };
            let units = |text: &str| text.encode_utf16().count() as u32;
            let selected =
                area.focus().and_then(|()| area.set_selection_range(units(before), units(&value) - units(after)));
            if selected.and_then(|()| type_text(&name)) != Ok(true) {
                area.set_value(&format!("{before}{name}{after}"));
            }
            typing.set(None);
            on_change.emit(area.value());
        })
    };
    let oninput = {
        let (on_change, typing) = (props.on_change.clone(), typing.setter());
        move |event: InputEvent| {
            let area: HtmlTextAreaElement = event.target_unchecked_into();
            let units = area.selection_start().ok().flatten().unwrap_or(0) as usize;
            typing.set(Some((
                String::from_utf16_lossy(&area.value().encode_utf16().take(units).collect::<Vec<_>>()).len(),
                0,
            )));
            on_change.emit(area.value());
        }
    };
    let onkeydown = {
        let (offered, typing, replace, on_submit) =
            (offered.clone(), typing.clone(), replace.clone(), props.on_submit.clone());
        move |event: KeyboardEvent| {
            match (event.key().as_str(), &offered) {
                ("ArrowDown", Some((name, names))) => typing.set(Some((name.end, (active + 1) % names.len()))),
                ("ArrowUp", Some((name, names))) => {
                    typing.set(Some((name.end, (active + names.len() - 1) % names.len())))
                }
                ("Enter" | "Tab", Some((name, names))) if !event.shift_key() => {
                    replace.emit((*name, names[active % names.len()].clone()))
                }
                ("Enter", _) if !event.shift_key() => on_submit.emit(()),
                ("Escape" | "ArrowLeft" | "ArrowRight" | "Home" | "End", _) => return typing.set(None),
                _ => return,
            }
            event.prevent_default();
        }
    };
    // On mousedown, so that the box keeps the focus.
    let pick = |span: Span, name: &String| {
        let name = name.clone();
        replace.reform(move |event: MouseEvent| {
            event.prevent_default();
            (span, name.clone())
        })
    };
    let stop_typing = typing.setter();
    let parse_error = if let Some(Error::Parse(parse_error)) = &props.error { Some(parse_error) } else { None };
    let is_plain = is_huge && parse_error.is_none();
    let (id, message_id) = (props.id, format!("{}-message", props.id));
    html! {
        <div class="sql">
            <div class={classes!("sql-box", props.value.contains('\n').then_some("long"), props.error.as_ref().map(|_| "invalid"))}>
                if !props.label.is_empty() { <label for={id}>{props.label}</label> }
                <div class={classes!("sql-text", is_plain.then_some("plain"))}>
                    <pre aria-hidden="true">{(!is_plain).then(|| highlighted(&props.value, parse_error.map(|it| it.span), &props.inert))}{" "}</pre>
                    <textarea {id} aria-label={&props.name} ref={area} rows="1" value={props.value.clone()} placeholder={props.placeholder.clone()}
                        spellcheck="false" autocomplete="off" autocapitalize="off" aria-autocomplete="list"
                        aria-invalid={props.error.is_some().to_string()} aria-describedby={message_id.clone()}
                        aria-activedescendant={offered.as_ref().map(|_| format!("{id}-{active}"))}
                        {oninput} {onkeydown} onblur={move |_| stop_typing.set(None)} />
                </div>
                if let Some(onclick) = props.on_undo.clone() { <button class="link" {onclick}>{text.undo()}</button> }
            </div>
            if let Some((span, _)) = &offered {
                <ul class="card completions" role="listbox" aria-label={text.column_names()}>
                    for (index, name) in names.iter().enumerate() {
                        <li id={format!("{id}-{index}")} role="option" aria-selected={(index == active).to_string()} onmousedown={pick(*span, name)}>{name}</li>
                    }
                </ul>
            }
            <p id={message_id} class={classes!("sql-message", props.error.as_ref().map(|_| "invalid"))} aria-live="polite">
                if let Some(error) = props.error.as_ref().filter(|_| offered.is_none()) {
                    {rich(&text.error(error))}
                    for (span, sql) in parse_error.into_iter().flat_map(offers) {
                        <button class="link" onclick={pick(span, sql)}>{text.use_suggestion(sql)}</button>
                    }
                } else if let Some(span) = props.inert.first() {
                    {rich(&text.cannot_skip(&code(&span.of(&props.value).chars().take(80).collect::<String>())))}
                }
            </p>
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct SubmitBoxProps {
    pub id: &'static str,
    pub name: String,
    pub value: String,
    pub placeholder: String,
    pub on_change: Callback<String>,
    /// The button's label.
    pub action: String,
    pub check: Callback<String, CheckRequest>,
    pub on_checked: Callback<Report>,
}

/// A box whose text is checked when it is submitted, and cleared if it is valid.
#[component]
pub fn SubmitBox(props: &SubmitBoxProps) -> Html {
    let (page, error) = (use_page(), use_state(|| None));
    let is_blank = props.value.trim().is_empty();
    let (request, set_error, on_change, on_checked) =
        (props.check.emit(props.value.clone()), error.setter(), props.on_change.clone(), props.on_checked.clone());
    let typed = props.value.clone();
    let submit = Callback::from(move |()| {
        let (page, request, typed) = (page.clone(), request.clone(), typed.clone());
        let (set_error, on_change, on_checked) = (set_error.clone(), on_change.clone(), on_checked.clone());
        wasm_bindgen_futures::spawn_local(async move {
            match page.opener.ask(request).await {
                _ if is_blank => {}
                Ok(report) => {
                    on_change.emit(String::new());
                    on_checked.emit(report);
                }
                Err(error) => set_error.set(Some((typed, error))),
            }
        });
    });
    let error = error.as_ref().filter(|(typed, _)| *typed == props.value).map(|(_, error)| error.clone());
    html! {
        <>
            <SqlBox id={props.id} label="" name={props.name.clone()} value={props.value.clone()} placeholder={props.placeholder.clone()}
                on_change={props.on_change.clone()} on_submit={submit.clone()} {error} />
            <button disabled={is_blank} onclick={submit.reform(|_| ())}>{&props.action}</button>
        </>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_the_name_at_the_caret() {
        let columns = ["estado", "entrega.rota", "`unit price`", "order_id"].map(String::from);
        let offer = |sql: &str| {
            completions(sql, sql.len(), columns.iter()).map(|(span, names)| (span.of(sql).to_owned(), names.join(" ")))
        };
        assert_eq!(offer("a = 1 AND E"), Some(("E".into(), "estado entrega.rota".into())));
        assert_eq!(offer("NOT entrega.r"), Some(("entrega.r".into(), "entrega.rota".into())));
        assert_eq!(offer("un"), Some(("un".into(), "`unit price`".into())));
        assert_eq!([offer("estado"), offer("a = 'e"), offer("a = 1 OR"), offer("e ")], [None, None, None, None]);
    }
}
