//! BMFont's binary form, version 3: blocks of little-endian fields.

use std::path::Path;

use super::{Char, FontFile, charset};
use crate::format::input::{ErrorKind, LoadError, escaped};

const UNICODE_BIT: u8 = 0x40;
/// The specification numbers its bits from the top, and tools have read that both ways.
const PACKED_BITS: u8 = 0x81;

/// `bytes` follow the letters `BMF`.
pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<FontFile, LoadError> {
    let damaged = |cause| LoadError::invalid(path, format!("the font is damaged: {cause}"));
    let mut rest = match bytes {
        [3, rest @ ..] => rest,
        [version, ..] => {
            let cause = format!("this is version {version} of binary BMFont; only 3 is read");
            return Err(LoadError::new(ErrorKind::Unsupported, path, cause));
        }
        [] => return Err(damaged("it is cut short")),
    };
    let mut file = FontFile::default();
    while let Some((&kind, after)) = rest.split_first() {
        let block = after.split_first_chunk().and_then(|(length, after)| {
            after.split_at_checked(u32::from_le_bytes(*length) as usize)
        });
        let (block, after) = block.ok_or_else(|| damaged("it is cut short"))?;
        read_block(&mut file, kind, block).ok_or_else(|| damaged("a block has the wrong size"))?;
        rest = after;
    }
    Ok(file)
}

fn read_block(file: &mut FontFile, kind: u8, block: &[u8]) -> Option<()> {
    let short = |record: &[u8], at: usize| u16::from_le_bytes([record[at], record[at + 1]]);
    let long =
        |record: &[u8], at| u32::from(short(record, at + 2)) << 16 | u32::from(short(record, at));
    match kind {
        1 => {
            let info: &[u8; 14] = block.first_chunk()?;
            let charset = charset::find(&info[3].to_string());
            file.charset = charset.filter(|_| info[2] & UNICODE_BIT == 0);
            file.lacks_outline = info[13] == 0;
        }
        2 => {
            let common @ &[.., flags, alpha, red, green, blue] = block.first_chunk::<15>()?;
            file.line_height = Some(short(common, 0));
            (file.packed, file.channels) = (flags & PACKED_BITS != 0, [red, green, blue, alpha]);
        }
        3 => {
            let names = block.split(|&byte| byte == 0).filter(|name| !name.is_empty());
            file.pages = (0..=u16::MAX).zip(names.map(|name| escaped(name).into_owned())).collect();
        }
        4 => file.chars.extend(records::<20>(block)?.iter().map(|record| Char {
            id: long(record, 0),
            rect: [4, 6, 8, 10].map(|at| short(record, at)),
            offset: [12, 14].map(|at| short(record, at) as i16),
            advance: short(record, 16) as i16,
            page: record[18].into(),
            channel_bits: record[19],
        })),
        5 => file.kernings.extend(
            (records::<10>(block)?.iter())
                .map(|record| ([long(record, 0), long(record, 4)], short(record, 8) as i16)),
        ),
        _ => {}
    }
    Some(())
}

fn records<const BYTES: usize>(block: &[u8]) -> Option<&[[u8; BYTES]]> {
    let (records, rest) = block.as_chunks();
    rest.is_empty().then_some(records)
}
