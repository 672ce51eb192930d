//! The lines that OBJ and MTL files are both made of.

use std::{borrow::Cow, fmt::Display, path::Path};

use crate::format::input::{LoadError, Place, escaped, unmarked};

/// One line, with any that a backslash joins to it.
pub(super) struct Statement<'a> {
    pub file: &'a Path,
    pub line: usize,
    pub keyword: &'a str,
    /// All that follows the keyword. A name may hold spaces and `#`, as in `Material #25`, so only a
    /// `#` that stands alone ends it.
    pub rest: &'a str,
}

impl<'a> Statement<'a> {
    /// The words after the keyword, up to any comment.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.split('#').next().unwrap_or_default().split_ascii_whitespace()
    }

    pub fn place(&self) -> Place {
        Place::line(self.line)
    }

    pub fn invalid(&self, cause: impl Display) -> LoadError {
        LoadError::invalid(self.file, cause).at(self.place())
    }

    /// Up to `N` finite numbers, and how many there were, which is at least `least`.
    pub fn numbers<const N: usize>(&self, least: usize) -> Result<([f32; N], usize), LoadError> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for (number, word) in numbers.iter_mut().zip(self.words()) {
            *number = match word.parse::<f32>() {
                Ok(number) if number.is_finite() => number,
                Ok(_) => return Err(self.invalid(format_args!("{word} is not a finite number"))),
                Err(_) => {
                    let hint = if word.contains(',') { "; decimals take a point" } else { "" };
                    return Err(self.invalid(format_args!("{word:.40?} is not a number{hint}")));
                }
            };
            count += 1;
        }
        if count < least {
            let keyword = self.keyword;
            return Err(
                self.invalid(format_args!("`{keyword}` needs {least} numbers, not {count}"))
            );
        }
        Ok((numbers, count))
    }
}

/// Calls `handle` on each statement that is not blank or a comment.
pub(super) fn for_each(
    file: &Path,
    bytes: &[u8],
    mut handle: impl FnMut(Statement) -> Result<(), LoadError>,
) -> Result<(), LoadError> {
    // The format names no encoding, and older exporters write in a Windows code page.
    let bytes = unmarked(bytes);
    let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if bytes.contains(&0) {
        return Err(LoadError::invalid(file, "this is not UTF-8 text; save the file as UTF-8"));
    }
    let newline = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut lines = bytes.split(|&byte| byte == newline).map(<[u8]>::trim_ascii).zip(1..);
    while let Some((first, line)) = lines.next() {
        if first.is_empty() || first.starts_with(b"#") {
            continue;
        }
        let mut whole = Cow::from(first);
        // In Shift-JIS, GBK and Big5, a backslash after a high byte is half of a character.
        while let [.., 0..0x80, b'\\'] | [b'\\'] = *whole {
            let joined = whole.to_mut();
            joined.pop();
            joined.push(b' ');
            joined.extend(lines.next().map_or(&[][..], |(next, _)| next));
        }
        let whole = escaped(&whole);
        let whole = whole.trim();
        if whole.is_empty() {
            continue;
        }
        let (keyword, rest) = whole.split_once([' ', '\t']).unwrap_or((whole, ""));
        let rest = rest.split(" # ").next().unwrap_or(rest).trim();
        handle(Statement { file, line, keyword, rest })?;
    }
    Ok(())
}
