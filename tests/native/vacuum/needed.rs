//! A version that something still reads.

use skipmap::maintenance::{DeltaRelease, HOUR, NeededVersion, VacuumOptions, VersionProtection};

use super::*;

fn needed(
    folder: &Folder,
    release: DeltaRelease,
    hours: Option<u64>,
    until: Option<i64>,
    now: i64,
) -> VersionProtection {
    let options = VacuumOptions {
        now: Some(now),
        retain_hours: hours,
        as_property: true,
        release: Some(release),
        ..VacuumOptions::default()
    };
    folder
        .open()
        .timeline(options, Some(NeededVersion { version: 1, until }), [0; 4])
        .vacuum_summary
        .clone()
        .unwrap()
        .needed
        .unwrap()
}

#[test]
fn no_retention_is_offered_until_the_user_says_how_long() {
    let answer = needed(&Folder::rewritten_twice(), DeltaRelease::UpTo40, None, None, NOW);
    assert_eq!((answer.kept, answer.protected_until, answer.remedy_hours), (false, Some(days_ago(13)), None));
}

#[test]
fn the_offered_retention_protects_the_version_until_the_day_and_says_when_that_ends() {
    let folder = Folder::rewritten_twice();
    for release in [DeltaRelease::UpTo40, DeltaRelease::From41] {
        for until in [NOW, NOW + 3 * DAY + HOUR, NOW + 90 * DAY] {
            let hours = needed(&folder, release, None, Some(until), NOW).remedy_hours;
            let after = needed(&folder, release, hours, Some(until), NOW);
            let end = after.protected_until.unwrap();
            assert!(after.kept && after.remedy_hours.is_none() && (until..=until + DAY).contains(&end), "{after:?}");
            assert!(needed(&folder, release, hours, Some(until), until).kept, "{release:?} at {until}");
        }
    }
}

#[test]
fn nothing_protects_a_version_that_is_broken() {
    let folder = Folder::rewritten_twice().without(|path| path == "t/a");
    let answer = needed(&folder, DeltaRelease::UpTo40, None, Some(NOW), NOW);
    assert_eq!((answer.kept, answer.protected_until, answer.remedy_hours), (false, None, None));
}
