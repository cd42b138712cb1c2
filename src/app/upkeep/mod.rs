//! What the user has chosen in the Table and History views, and `skipmap.vacuum`.

use skipmap::protocol::Problem;
use wasm_bindgen::JsValue;

use crate::page::Opener;
use crate::text::Text;

/// Kept across versions, and dropped when other files are opened.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {}

pub enum Action {}

impl Choices {
    pub fn apply(&mut self, action: Action) {
        match action {}
    }
}

pub async fn vacuum(_: JsValue, _: &Opener, _: Text) -> Result<JsValue, Problem> {
    Err(Problem::NotDelta)
}
