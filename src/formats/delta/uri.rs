//! Decodes the URIs by which a Delta log names its files.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// Converts a logged URI to the path on disk. Spark treats `/a`, `file:/a` and `file:///a` as the same file.
pub fn decode_path(uri: &str) -> Cow<'_, str> {
    let local = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).filter(|path| path.starts_with('/'));
    let path = local.unwrap_or(uri.strip_prefix("./").unwrap_or(uri));
    if memchr::memchr(b'%', path.as_bytes()).is_some() {
        percent_decode_str(path).decode_utf8_lossy()
    } else {
        path.into()
    }
}

/// Whether a decoded path is absolute, as it is where a shallow clone names its source's files.
pub fn is_absolute(path: &str) -> bool {
    let scheme = path.bytes().take_while(u8::is_ascii_alphanumeric).count();
    path.starts_with('/') || path[scheme..].starts_with(":/")
}
