//! Inputs that never ignore a value silently: they accept it, or say why not and restore the previous one.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::page::use_page;

#[derive(Properties, PartialEq)]
pub struct FieldProps {
    /// The input's `type`.
    pub kind: &'static str,
    pub value: String,
    /// Accepts what was typed, or returns the message that says why not.
    pub commit: Callback<HtmlInputElement, Result<(), String>>,
    #[prop_or_default]
    pub min: Option<String>,
    #[prop_or_default]
    pub max: Option<String>,
    #[prop_or_default]
    pub placeholder: Option<String>,
    #[prop_or_default]
    pub style: Option<String>,
}

#[component]
pub fn Field(props: &FieldProps) -> Html {
    let (node, message, refused) = (use_node_ref(), use_state_eq(|| None::<String>), use_mut_ref(|| None::<String>));
    // A date input fires a change at every digit of its year, so it is not reset until it loses the focus.
    let is_typed_in_parts = props.kind.starts_with("date");
    let (input, has_error) = (node.clone(), use_page().state.error.is_some());
    // An accepted value can still fail later, such as a version that cannot be opened, so an error resets the input.
    use_effect_with((props.value.clone(), has_error), move |(value, _)| {
        let is_focused = |input: &HtmlInputElement| input.matches(":focus").unwrap_or(false);
        input
            .cast::<HtmlInputElement>()
            .filter(|it| !is_typed_in_parts || !is_focused(it))
            .inspect(|it| it.set_value(value));
    });
    let settle = {
        let (value, message, refused) = (props.value.clone(), message.setter(), refused.clone());
        move |input: HtmlInputElement| {
            let refusal = refused.take();
            if refusal.is_some() {
                input.set_value(&value);
            }
            message.set(refusal);
        }
    };
    let (commit, on_change, has_refusal) = (props.commit.clone(), settle.clone(), refused.clone());
    let onchange = move |event: Event| {
        refused.replace(commit.emit(event.target_unchecked_into()).err());
        if !is_typed_in_parts || refused.borrow().is_none() {
            on_change(event.target_unchecked_into());
        }
    };
    let onblur = move |event: FocusEvent| {
        if has_refusal.borrow().is_some() {
            settle(event.target_unchecked_into());
        }
    };
    let dismiss = message.setter();
    html! {
        <span class="checked-field">
            <input ref={node} type={props.kind} min={props.min.clone()} max={props.max.clone()} style={props.style.clone()}
                placeholder={props.placeholder.clone()} spellcheck="false" {onchange} {onblur} onfocus={move |_| dismiss.set(None)} />
            if let Some(message) = &*message { <span class="field-message" role="alert">{message}</span> }
        </span>
    }
}

#[derive(Properties, PartialEq)]
pub struct NumberProps {
    pub value: Option<u64>,
    pub least: u64,
    pub most: u64,
    pub set: Callback<u64>,
    #[prop_or_default]
    pub style: Option<String>,
}

#[component]
pub fn WholeNumber(props: &NumberProps) -> Html {
    let (text, range, set) = (use_page().text(), props.least..=props.most, props.set.clone());
    let commit = Callback::from(move |input: HtmlInputElement| {
        let number = input.value().parse().ok().filter(|number| range.contains(number));
        let refusal = || text.not_a_whole_number(&text.number(*range.start()), &text.number(*range.end()));
        number.map(|number| set.emit(number)).ok_or_else(refusal)
    });
    html! {
        <Field kind="number" value={props.value.map(|value| value.to_string()).unwrap_or_default()} {commit}
            min={props.least.to_string()} max={props.most.to_string()} style={props.style.clone()} />
    }
}

#[derive(Properties, PartialEq)]
pub struct MomentProps {
    /// In epoch milliseconds, as is what `set` gets.
    pub value: Option<i64>,
    pub has_clock: bool,
    pub set: Callback<i64>,
}

/// A day, or a day and a minute, in UTC.
#[component]
pub fn Moment(props: &MomentProps) -> Html {
    const LAST_MOMENT: i64 = 253_402_300_799_999;
    let (text, set) = (use_page().text(), props.set.clone());
    let (kind, length) = if props.has_clock { ("datetime-local", 16) } else { ("date", 10) };
    let spell = |moment: i64| {
        let date = js_sys::Date::new(&(moment.clamp(0, LAST_MOMENT) as f64).into());
        String::from(date.to_iso_string()).chars().take(length).collect::<String>()
    };
    let commit = Callback::from(move |input: HtmlInputElement| {
        let moment = Some(input.value_as_number()).filter(|moment| (0.0..=LAST_MOMENT as f64).contains(moment));
        moment.map(|moment| set.emit(moment as i64)).ok_or_else(|| text.not_a_date())
    });
    html! { <Field {kind} value={props.value.map(spell).unwrap_or_default()} max={spell(LAST_MOMENT)} {commit} /> }
}
