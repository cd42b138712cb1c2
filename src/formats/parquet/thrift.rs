//! Walks Thrift's compact protocol where the `parquet` crate's reader is too strict, checks too little or decodes more
//! than is needed.

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
pub const I32: u8 = 5;
pub const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
pub const LIST: u8 = 9;
const SET: u8 = 10;
const MAP: u8 = 11;
pub const STRUCT: u8 = 12;
const MAX_DEPTH: usize = 32;

/// A cursor over Thrift bytes. Each method returns `None` for bytes that are not valid Thrift.
#[derive(Clone, Copy)]
pub struct Thrift<'a> {
    pub rest: &'a [u8],
}

pub fn is_integer(kind: u8) -> bool {
    (I16..=I64).contains(&kind)
}

impl Thrift<'_> {
    #[inline(always)]
    fn byte(&mut self) -> Option<u8> {
        let (first, rest) = self.rest.split_first()?;
        self.rest = rest;
        Some(*first)
    }

    #[inline(always)]
    fn advance(&mut self, count: usize) -> Option<()> {
        self.rest = self.rest.get(count..)?;
        Some(())
    }

    #[inline(always)]
    fn varint(&mut self) -> Option<u64> {
        let (mut number, mut shift) = (0, 0);
        while shift < u64::BITS {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
        None
    }

    pub fn integer(&mut self) -> Option<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// Reads a list header: the number of elements and their type. In a list, a boolean takes a byte.
    #[inline(always)]
    pub fn list(&mut self) -> Option<(u64, u8)> {
        let header = self.byte()?;
        Some((if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() }, as_element(header & 15)))
    }

    /// Reads the header of a list of structs, and returns their number.
    pub fn structs(&mut self) -> Option<u64> {
        self.list().filter(|(count, kind)| *kind == STRUCT || *count == 0).map(|(count, _)| count)
    }

    /// Goes through a struct. `visit` is told each field's number and type, and must read or skip its value.
    #[inline(always)]
    pub fn fields(&mut self, mut visit: impl FnMut(&mut Self, i64, u8) -> Option<()>) -> Option<()> {
        let mut number = 0_i64;
        loop {
            let header = self.byte()?;
            number = match header >> 4 {
                _ if header == 0 => return Some(()),
                0 => self.integer()?,
                step => number.wrapping_add(step.into()),
            };
            visit(self, number, header & 15)?;
        }
    }

    #[inline(always)]
    pub fn skip(&mut self, kind: u8) -> Option<()> {
        self.skip_within(kind, 0)
    }

    #[inline(always)]
    fn skip_within(&mut self, kind: u8, depth: usize) -> Option<()> {
        match kind {
            I16..=I64 => self.varint().map(drop),
            BINARY => self.varint().and_then(|length| self.advance(length.try_into().ok()?)),
            TRUE | FALSE => Some(()),
            _ => {
                self.rest = self.past_other(kind, depth)?.rest;
                Some(())
            }
        }
    }

    /// Takes `self` by value, so that the position stays in registers.
    fn past_other(mut self, kind: u8, depth: usize) -> Option<Self> {
        match kind {
            _ if depth > MAX_DEPTH => return None,
            STRUCT => self.fields(
                #[inline(always)]
                |thrift, _, kind| thrift.skip_within(kind, depth + 1),
            )?,
            LIST | SET => {
                let (count, kind) = self.list()?;
                for _ in 0..count {
                    self.skip_within(kind, depth + 1)?;
                }
            }
            MAP => {
                let count = self.varint()?;
                let kinds = if count > 0 { self.byte()? } else { 0 };
                for _ in 0..count {
                    self = self.past_element(kinds >> 4, depth)?.past_element(kinds & 15, depth)?;
                }
            }
            BYTE => self.advance(1)?,
            DOUBLE => self.advance(8)?,
            _ => return None,
        }
        Some(self)
    }

    fn past_element(mut self, kind: u8, depth: usize) -> Option<Self> {
        self.skip_within(as_element(kind), depth + 1).map(|()| self)
    }
}

fn as_element(kind: u8) -> u8 {
    if kind == TRUE || kind == FALSE { BYTE } else { kind }
}

pub fn write_varint(mut number: u64, output: &mut Vec<u8>) {
    while number >= 0x80 {
        output.push(number as u8 | 0x80);
        number >>= 7;
    }
    output.push(number as u8);
}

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
    let mut output = Vec::new();
    copy(&mut Thrift { rest: footer }, STRUCT, &[], &mut output).map(|()| output)
}

fn copy(thrift: &mut Thrift, kind: u8, path: &[i64], output: &mut Vec<u8>) -> Option<()> {
    let before = thrift.rest;
    match (kind, path) {
        (STRUCT, [] | [4] | [4, 1] | [4, 1, 3]) => {
            thrift.fields(|thrift, number, kind| {
                let path = [path, &[number]].concat();
                if expected_type(&path).is_some_and(|expected| expected != kind) {
                    return thrift.skip(kind);
                }
                // Field numbers are usually deltas, but the previous field may have been dropped, so this one is
                // absolute.
                output.push(kind);
                write_varint((number << 1 ^ number >> 63) as u64, output);
                copy(thrift, kind, &path, output)
            })?;
            output.push(0);
        }
        (LIST, [4] | [4, 1]) => {
            let count = thrift.structs()?;
            output.extend(&before[..before.len() - thrift.rest.len()]);
            (0..count).try_for_each(|_| copy(thrift, STRUCT, path, output))?;
        }
        _ => {
            thrift.skip(kind)?;
            output.extend(&before[..before.len() - thrift.rest.len()]);
        }
    }
    Some(())
}
