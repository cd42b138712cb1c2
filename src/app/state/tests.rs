use std::rc::Rc;

use skipmap::model::{Error, TableName};
use skipmap::protocol::{TableSummary, ValidPredicate};
use yew::Reducible;

use super::*;
use crate::link::{Link, Missing};

fn after(actions: impl IntoIterator<Item = PageAction>) -> Rc<State> {
    let opened = PageAction::Opened(Rc::new(TableSummary { files: 3, ..TableSummary::default() }), Origin::NewTable);
    let typed = [
        PageAction::Type("estado = 'RS'".into()),
        PageAction::Checked("estado = 'RS'".into(), Ok(ValidPredicate::default())),
    ];
    [opened].into_iter().chain(typed).chain(actions).fold(Rc::default(), Reducible::reduce)
}

#[test]
fn a_link_to_other_files_waits_for_them_through_a_failure() {
    let follow = || PageAction::Follow(Link::parse("v=1&view=table&where=a > 1").unwrap().into(), false);
    let waiting = after([follow(), PageAction::Failed(Error::NoTableFound)]);
    assert_eq!((waiting.screen, waiting.missing()), (Screen::Welcome, Some(Missing::Files)));
    let restored = waiting.reduce(PageAction::Opened(Rc::default(), Origin::NewTable));
    assert_eq!((restored.screen, restored.view, &restored.typed[..]), (Screen::View, View::Table, "a > 1"));
}

#[test]
fn a_mistake_keeps_the_last_good_predicate_and_marks_it_stale() {
    let state = after([PageAction::Type("estdo".into()), PageAction::Checked("estdo".into(), Err(Error::NothingOpen))]);
    assert!(state.is_stale());
    assert_eq!(state.query.predicate, "estado = 'RS'");
}

#[test]
fn a_late_check_of_older_text_is_dropped() {
    let state =
        after([PageAction::Type("a = 12".into()), PageAction::Checked("a = 1".into(), Ok(ValidPredicate::default()))]);
    assert_eq!(state.query.predicate, "estado = 'RS'");
}

#[test]
fn a_new_predicate_is_not_verified_until_asked() {
    let state = after([
        PageAction::Verify(true),
        PageAction::Type("a".into()),
        PageAction::Checked("a".into(), Ok(ValidPredicate::default())),
    ]);
    assert_eq!((state.query.predicate.as_str(), state.query.verify), ("a", false));
}

#[test]
fn the_tables_name_follows_each_statement_until_the_user_types_one() {
    let pasted = |name: &str| {
        let valid = ValidPredicate { fuller_name: TableName::parse(name), ..ValidPredicate::default() };
        [PageAction::Type(name.into()), PageAction::Checked(name.into(), Ok(valid))]
    };
    assert_eq!(after(pasted("dev.sales").into_iter().chain(pasted("prod.sales"))).table_name().sql(), "prod.sales");
    let typed = PageAction::NameTable(TableName(vec!["own".into(), "sales".into()]));
    assert_eq!(after([typed].into_iter().chain(pasted("prod.sales"))).table_name().sql(), "own.sales");
}

#[test]
fn a_failed_open_leaves_the_table_open() {
    let state = after([PageAction::Failed(Error::NoTableFound)]);
    assert!(state.table.is_some() && state.error.is_some());
}
