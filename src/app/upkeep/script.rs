use skipmap::protocol::{Problem, Report, Request, upkeep};
use wasm_bindgen::JsValue;

use crate::opener::Opener;
use crate::script::{from_js, to_js};
use crate::text::Text;

pub async fn vacuum(argument: JsValue, opener: &Opener, _: Text) -> Result<JsValue, Problem> {
    match opener.ask(Request::Upkeep(upkeep::Request::Vacuum(from_js(argument)?))).await? {
        Report::Upkeep(upkeep::Report::Vacuum(answer)) => to_js(&answer),
        _ => Err(Problem::Crashed),
    }
}
