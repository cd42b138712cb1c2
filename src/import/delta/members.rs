//! Finds the members of a JSON object without decoding them. A million files' statistics pass through here.

/// Where the string that opens at `start` ends.
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        match *bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// Where the comma or brace is that follows the value at `start`.
fn value_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0_usize);
    loop {
        match *bytes.get(at)? {
            b'"' => {
                at = string_end(bytes, at)?;
                continue;
            }
            b',' | b'}' if depth == 0 => return Some(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += 1;
    }
}

/// The text of each member that is named. `None` unless `object` is one whole object.
pub fn members<'a, const N: usize>(object: &'a str, names: [&str; N]) -> Option<[Option<&'a str>; N]> {
    let (mut rest, mut found) = (object.trim_ascii().strip_prefix('{')?.trim_ascii_start(), [None; N]);
    while rest.starts_with('"') {
        let (key, after) = rest.split_at(string_end(rest.as_bytes(), 0)?);
        let after = after.trim_ascii_start().strip_prefix(':')?;
        let (value, after) = after.split_at(value_end(after.as_bytes(), 0)?);
        let escaped: Option<String> = key.as_bytes().contains(&b'\\').then(|| serde_json::from_str(key).ok()).flatten();
        let key = escaped.as_deref().unwrap_or(&key[1..key.len() - 1]);
        if let Some(place) = names.iter().position(|name| *name == key) {
            found[place] = Some(value.trim_ascii());
        }
        rest = after.strip_prefix(',').unwrap_or(after).trim_ascii_start();
    }
    (rest == "}").then_some(found)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value as Json, json};

    use super::members;

    const TEXTS: [&str; 7] = ["a", "b", "é\"", "\\", "},{", "\n[", ""];

    fn any(random: &mut Rng, depth: u8) -> Json {
        let text = |random: &mut Rng| TEXTS[random.usize(..TEXTS.len())];
        match random.u8(..if depth > 2 { 3 } else { 6 }) {
            0 if depth > 0 => json!(random.f64() - 0.5),
            1 if depth > 0 => json!(text(random)),
            2 if depth > 0 => Json::Null,
            3 if depth > 0 => (0..random.u8(..3)).map(|_| any(random, depth + 1)).collect(),
            _ => (0..random.u8(..5)).map(|_| (text(random), any(random, depth + 1))).collect(),
        }
    }

    #[test]
    fn agrees_with_a_full_parser_and_refuses_whatever_is_cut_short() {
        let mut random = Rng::with_seed(3);
        for _ in 0..2_000 {
            let object = any(&mut random, 0);
            let text = if random.bool() { format!("{object}") } else { format!(" {object:#}") };
            let expected = TEXTS.map(|name| object.get(name).and_then(|value| value.to_string().parse::<Json>().ok()));
            assert_eq!(
                members(&text, TEXTS).map(|found| found.map(|value| value?.parse().ok())),
                Some(expected),
                "{text}"
            );
            assert_eq!(text.get(..random.usize(..text.len())).and_then(|cut| members(cut, TEXTS)), None, "{text}");
        }
    }
}
