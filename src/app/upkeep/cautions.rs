//! What to know before running a VACUUM, the gravest first.

use skipmap::protocol::upkeep::{Mode, Outlook, Release};

use crate::state::State;
use crate::text::Text;

pub struct Caution {
    pub is_grave: bool,
    pub sentence: String,
    pub remedy: Option<Remedy>,
}

pub enum Remedy {
    ConfirmPlatform,
    /// Of this many hours.
    TryProperty(u64),
    SeeRisks,
    /// The needed version, with the hours that would keep it for as long as it is needed.
    KeepVersion(Option<u64>),
}

impl State {
    pub fn vacuum_cautions(&self, outlook: &Outlook) -> Vec<Caution> {
        let (text, platform, confirmed) = (Text(self.language), self.platform(), self.confirmed_platform);
        let (options, mut cautions) = (self.vacuum_options(), Vec::new());
        let mut add = |is_grave, sentence, remedy| cautions.push(Caution { is_grave, sentence, remedy });
        if outlook.used_hours < outlook.table_hours || outlook.used_hours == 0 {
            let mut sentences = text.vacuum_short_retention(outlook.used_hours);
            if outlook.refused {
                // A release that ignores RETAIN refuses nothing but 0.
                let is_recent = outlook.used_hours == 0 && platform.delta_release() >= Some((4, 1));
                sentences = format!("{sentences} {}", text.vacuum_refused(outlook, is_recent));
            }
            add(true, sentences, None);
        }
        if let Some(hours) = options.retain_hours.filter(|_| outlook.by_other_release.is_some()) {
            let remedy = Some(if confirmed.is_some() { Remedy::TryProperty(hours) } else { Remedy::ConfirmPlatform });
            match Some(outlook.release).filter(|_| !outlook.is_release_assumed) {
                Some(Release::UpTo40) if hours <= outlook.table_hours => {}
                Some(Release::UpTo40) => add(false, text.vacuum_long_retain(outlook.table_hours), remedy),
                release => add(false, text.vacuum_releases(outlook, confirmed, release.is_some()), remedy),
            }
        }
        if options.mode == Mode::Lite && !platform.has_vacuum_lite() {
            add(false, text.vacuum_no_lite(&text.platform_name(platform)), None);
        }
        if outlook.has_listing && outlook.live_missing > 0 {
            add(false, text.vacuum_live_missing(outlook.live_missing), None);
        }
        if outlook.risky.files > 0 {
            add(false, text.vacuum_has_risks(outlook.risky.files), Some(Remedy::SeeRisks));
        }
        if let Some(cleanup) = outlook.log_cleanup {
            add(false, text.vacuum_log_cleanup(cleanup), None);
        }
        if let Some(needed) = &outlook.needed {
            let is_grave = !needed.kept || needed.remedy_hours.is_some();
            add(is_grave, text.vacuum_needed(needed, outlook.now), Some(Remedy::KeepVersion(needed.remedy_hours)));
        }
        cautions
    }
}
