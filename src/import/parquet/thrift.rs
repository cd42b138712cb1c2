//! Walks Thrift's compact protocol, where the `parquet` crate's reader is too strict or too trusting.

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const I32: u8 = 5;
const I64: u8 = 6;
const BINARY: u8 = 8;
const LIST: u8 = 9;
pub const STRUCT: u8 = 12;
const MAX_DEPTH: usize = 32;

/// The type of an optional field, by the field numbers that lead to it from `FileMetaData`.
fn expected_type(path: &[i64]) -> Option<u8> {
    match path {
        [4, 1, 3, 8 | 13] | [4, 4] | [5 | 7] => Some(LIST),
        [4, 1, 3, 10 | 11 | 14] | [4, 1, 4 | 6] | [4, 5 | 6] => Some(I64),
        [4, 1, 3, 15] | [4, 1, 5 | 7] => Some(I32),
        [4, 1, 3, 12 | 16 | 17] => Some(STRUCT),
        _ => None,
    }
}

/// The footer without its optional fields of the wrong type. `None` if it is not Thrift at all.
///
/// Thrift's rule is to skip such a field, as Spark's reader does. The `parquet` crate fails on it.
pub fn without_foreign_fields(footer: &[u8]) -> Option<Vec<u8>> {
    let mut ignore = |_: &[i64], _| {};
    let mut walker = Walker::new(footer, &mut ignore);
    walker.value(STRUCT, 0).map(|()| walker.output)
}

/// Told the field numbers that lead to each integer, with its value, and to each struct.
type Visitor<'v> = &'v mut dyn FnMut(&[i64], Option<i64>);

/// Copies what it walks.
pub struct Walker<'a, 'v> {
    pub input: &'a [u8],
    output: Vec<u8>,
    path: Vec<i64>,
    visit: Visitor<'v>,
}

impl<'a, 'v> Walker<'a, 'v> {
    pub fn new(input: &'a [u8], visit: Visitor<'v>) -> Self {
        Walker { input, output: Vec::new(), path: Vec::new(), visit }
    }

    /// Walks a struct, and stops after the field with this number.
    pub fn fields_until(&mut self, last: i64) -> Option<()> {
        self.fields(0, Some(last))
    }

    fn bytes(&mut self, count: usize) -> Option<&[u8]> {
        self.input.split_off(..count).inspect(|bytes| self.output.extend_from_slice(bytes))
    }

    fn varint(&mut self) -> Option<u64> {
        let length = self.input.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
        Some(self.bytes(length)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7F)))
    }

    pub fn value(&mut self, kind: u8, depth: usize) -> Option<()> {
        match kind {
            _ if depth > MAX_DEPTH => None,
            TRUE..=3 => self.bytes(1).map(drop),
            4..=I64 => self
                .varint()
                .map(|zigzag| (self.visit)(&self.path, Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)))),
            7 => self.bytes(8).map(drop),
            BINARY => self.varint().and_then(|length| self.bytes(length.try_into().ok()?).map(drop)),
            LIST | 10 => {
                let header = self.bytes(1)?[0];
                let count = if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() };
                (0..count).try_for_each(|_| self.value(header & 15, depth + 1))
            }
            11 => {
                let count = self.varint()?;
                let kinds = if count > 0 { self.bytes(1)?[0] } else { 0 };
                (0..count).try_for_each(|_| {
                    [kinds >> 4, kinds & 15].into_iter().try_for_each(|kind| self.value(kind, depth + 1))
                })
            }
            STRUCT => {
                (self.visit)(&self.path, None);
                self.fields(depth, None)
            }
            _ => None,
        }
    }

    /// A field's number is usually a step from the one before, so each is written in full: its neighbour may be gone.
    fn fields(&mut self, depth: usize, last: Option<i64>) -> Option<()> {
        let mut number = 0;
        loop {
            let (start, header) = (self.output.len(), *self.input.split_off_first()?);
            let (step, kind) = (header >> 4, header & 15);
            self.output.push(kind);
            match step {
                _ if header == 0 => return Some(()),
                0 => number = (self.varint()? >> 1) as i64,
                _ => {
                    number = number.checked_add(step.into()).filter(|number| *number < 1 << 13)?;
                    self.output.extend([(number << 1) as u8 | 0x80, (number >> 6) as u8]);
                }
            }
            self.path.push(number);
            if kind != TRUE && kind != FALSE {
                self.value(kind, depth + 1)?;
            }
            if expected_type(&self.path).is_some_and(|expected| expected != kind) {
                self.output.truncate(start);
            }
            if self.path.pop() == last {
                return Some(());
            }
        }
    }
}
