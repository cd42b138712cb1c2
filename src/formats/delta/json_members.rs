//! Finds members of nested JSON objects in one pass, without decoding them. It must be fast for a million files.

/// The paths to look for, as a tree. Each requested path has a slot in the results.
#[derive(Default)]
pub struct JsonMembers {
    slot: Option<usize>,
    inside: Vec<(Box<str>, JsonMembers)>,
}

struct JsonReader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> JsonReader<'a> {
    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn take(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    /// Skips the rest of a string, and returns whether it has an escape.
    #[inline(always)]
    fn string(&mut self) -> Option<bool> {
        let (bytes, mut at, mut escaped) = (self.text.as_bytes(), self.at, false);
        loop {
            match *bytes.get(at)? {
                b'"' => break,
                b'\\' => (at, escaped) = (at + 2, true),
                _ => at += 1,
            }
        }
        self.at = at + 1;
        Some(escaped)
    }

    /// Goes to the comma or the brace that follows a value.
    #[inline(always)]
    fn value(&mut self) -> Option<()> {
        let mut depth = 0_usize;
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            if depth == 0 && (byte == b',' || byte == b'}') {
                return Some(());
            }
            self.at += 1;
            // `[` and `{` differ only in bit 0x20, as do `]` and `}`.
            if byte | 0x20 == b'{' {
                depth += 1;
            } else if byte | 0x20 == b'}' {
                depth = depth.checked_sub(1)?;
            } else if byte == b'"' {
                self.string()?;
            }
        }
    }

    /// Goes past the brace that closes the object. It looks at eight bytes at a time.
    fn rest_of_object(&self) -> Option<usize> {
        const EACH: u64 = u64::MAX / 0xFF;
        let (bytes, mut at, mut depth, mut in_string) = (self.text.as_bytes(), self.at, 1_usize, false);
        while depth > 0 {
            let (word, width) = match bytes.get(at..)?.first_chunk() {
                Some(eight) => (u64::from_le_bytes(*eight), 8),
                None => (u64::from(*bytes.get(at)?), 1),
            };
            // Each has the top bit set in the bytes that it names. The marks are `[\]{|}`.
            let (low_bits, ascii) = (word & (EACH * 0x7F), !word & (EACH * 0x80));
            let folded = low_bits | (EACH * 0x20);
            let marks = (folded + EACH * 5) & !(folded + EACH * 2) & ascii;
            let quotes = !((low_bits ^ (EACH * u64::from(b'"'))) + EACH * 0x7F) & ascii;
            in_string ^= (quotes & marks.wrapping_sub(1) & !marks).count_ones() % 2 == 1;
            if marks == 0 {
                at += width;
                continue;
            }
            at += marks.trailing_zeros() as usize / 8 + 1;
            match (bytes[at - 1], in_string) {
                (b'\\', true) => at += 1,
                (b'{' | b'[', false) => depth += 1,
                (b'}' | b']', false) => depth -= 1,
                _ => {}
            }
        }
        Some(at)
    }
}

impl JsonMembers {
    /// Adds a path and returns its slot: the one that it already has, or else `free`.
    pub fn add<'a>(&mut self, path: impl IntoIterator<Item = &'a str>, free: usize) -> usize {
        let node = path.into_iter().fold(self, |node, name| {
            let index = node.inside.iter().position(|(known, _)| **known == *name).unwrap_or(node.inside.len());
            node.inside.extend((index == node.inside.len()).then(|| (name.into(), JsonMembers::default())));
            &mut node.inside[index].1
        });
        *node.slot.get_or_insert(free)
    }

    /// Puts the text of each member into its slot. `None` unless `json` is one whole object.
    pub fn find<'a>(&self, json: &'a str, found: &mut [Option<&'a str>]) -> Option<()> {
        found.fill(None);
        let at = self.find_from(json, 0, found)?;
        JsonReader { text: json, at }.peek().is_none().then_some(())
    }

    /// Searches the object that starts at `at`, and returns the offset of its end.
    fn find_from<'a>(&self, text: &'a str, at: usize, found: &mut [Option<&'a str>]) -> Option<usize> {
        let (mut reader, mut missing) = (JsonReader { text, at }, self.inside.len());
        reader.take().filter(|byte| *byte == b'{')?;
        while missing > 0 {
            match reader.take()? {
                b'}' => return Some(reader.at),
                b'"' => {}
                _ => return None,
            }
            let start = reader.at;
            let member = match reader.string()? {
                false => self.named(&text.as_bytes()[start..reader.at - 1]),
                true => serde_json::from_str(&text[start - 1..reader.at])
                    .ok()
                    .and_then(|name: String| self.named(name.as_bytes())),
            };
            reader.take().filter(|byte| *byte == b':')?;
            let (first, start) = (reader.peek()?, reader.at);
            match member {
                Some(member) if first == b'{' && !member.inside.is_empty() => {
                    reader.at = member.find_from(text, start, found)?
                }
                _ => reader.value()?,
            }
            if let Some(slot) = member.and_then(|member| member.slot) {
                found[slot] = Some(text[start..reader.at].trim_ascii_end());
            }
            reader.at += usize::from(reader.peek()? == b',');
            missing -= usize::from(member.is_some());
        }
        reader.rest_of_object()
    }

    #[inline(always)]
    fn named(&self, name: &[u8]) -> Option<&JsonMembers> {
        for (known, member) in &self.inside {
            if known.as_bytes() == name {
                return Some(member);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value as Json, json};

    use super::JsonMembers;

    const TEXTS: [&str; 8] = ["a", "b", "a_long|name^~ûÛ¢", "é\"", "\\", "},{", "\n[", ""];

    fn text(random: &mut Rng) -> &'static str {
        TEXTS[random.usize(..TEXTS.len())]
    }

    fn any(random: &mut Rng, depth: u8) -> Json {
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
            let (object, mut members) = (any(&mut random, 0), JsonMembers::default());
            let json = if random.bool() { format!("{object}") } else { format!(" {object:#}") };
            let paths = [1, 1, 1, 2, 2, 2, 2, 3, 3].map(|depth| Vec::from_iter((0..depth).map(|_| text(&mut random))));
            let slots: [usize; 9] = std::array::from_fn(|free| members.add(paths[free].iter().copied(), free));
            let mut found = [None; 9];
            assert_eq!(members.find(&json, &mut found), Some(()), "{json}");
            for (path, slot) in paths.iter().zip(slots) {
                let expected = path.iter().try_fold(&object, |object, name| object.get(name)).map(Json::to_string);
                let parsed = |text: &str| text.parse::<Json>().unwrap();
                assert_eq!(found[slot].map(parsed), expected.as_deref().map(parsed), "{path:?} in {json}");
            }
            assert_eq!(
                json.get(..random.usize(..json.len())).and_then(|cut| members.find(cut, &mut found)),
                None,
                "{json}"
            );
        }
    }
}
