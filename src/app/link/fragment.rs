//! Encodes and decodes a URL fragment: keys and values, with a version and a checksum.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use skipmap::model::LinkError;

const VERSION: u32 = 1;
/// Chat and Markdown end a link at a quote or a bracket, so those are encoded too.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b',').remove(b':');

/// An FNV-1a checksum of the decoded text, so that it survives a program that re-encodes the link.
pub fn sum(pairs: &[(String, String)]) -> String {
    let mut hash = 0x811c_9dc5_u32;
    for text in pairs.iter().flat_map(|(key, value)| [key, value]) {
        hash = text.bytes().chain([0]).fold(hash, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    }
    format!("{hash:x}")
}

/// The sum comes first, so that a link which is cut short still has it.
pub fn write(pairs: &Pairs) -> String {
    let mut fragment = format!("v={VERSION}&sum={}", sum(pairs));
    for (key, value) in pairs {
        fragment += &format!("&{key}={}", utf8_percent_encode(value, ENCODED));
    }
    fragment
}

pub fn pairs(text: &str) -> Option<Pairs> {
    let pair = |pair: &str| {
        let (key, value) = pair.split_once('=')?;
        Some((key.into(), percent_decode_str(value).decode_utf8().ok()?.into()))
    };
    text.split('&').filter(|pair| !pair.is_empty()).map(pair).collect()
}

/// A link that is written by hand may leave out the sum.
pub fn read(fragment: &str) -> Result<Pairs, LinkError> {
    let (first, rest) = fragment.split_once('&').unwrap_or((fragment, ""));
    match first.strip_prefix("v=").and_then(|version| version.parse().ok()) {
        Some(VERSION) => {}
        Some(newer) if newer > VERSION => return Err(LinkError::Newer(newer)),
        _ => return Err(LinkError::Damaged),
    }
    match &pairs(rest).ok_or(LinkError::Damaged)?[..] {
        [] => Err(LinkError::Damaged),
        [(key, value), rest @ ..] if key == "sum" => {
            (*value == sum(rest)).then(|| rest.to_vec()).ok_or(LinkError::Damaged)
        }
        all => Ok(all.to_vec()),
    }
}

pub type Pairs = Vec<(String, String)>;
