//! The Windows character sets that a font's ids are in when it says `unicode=0`.

use encoding_rs::Encoding;

use crate::format::input::decode;

/// Each set's name in the text forms, its number in the binary one, and its code page.
const CHARSETS: [(&str, u8, &str); 15] = [
    ("ANSI", 0, "windows-1252"),
    ("MAC", 77, "macintosh"),
    ("SHIFTJIS", 128, "shift_jis"),
    ("HANGUL", 129, "euc-kr"),
    ("GB2312", 134, "gbk"),
    ("CHINESEBIG5", 136, "big5"),
    ("GREEK", 161, "windows-1253"),
    ("TURKISH", 162, "windows-1254"),
    ("VIETNAMESE", 163, "windows-1258"),
    ("HEBREW", 177, "windows-1255"),
    ("ARABIC", 178, "windows-1256"),
    ("BALTIC", 186, "windows-1257"),
    ("RUSSIAN", 204, "windows-1251"),
    ("THAI", 222, "windows-874"),
    ("EASTEUROPE", 238, "windows-1250"),
];

/// The set with this name or number. Most tools name none, and write Unicode.
pub(super) fn find(name: &str) -> Option<&'static Encoding> {
    let is_meant =
        |known: &str, number| known.eq_ignore_ascii_case(name) || name.parse() == Ok(number);
    let (.., label) = CHARSETS.iter().find(|&&(known, number, _)| is_meant(known, number))?;
    Encoding::for_label(label.as_bytes())
}

/// What each of a font's `ids` stands for. Some tools name a set and still write Unicode, which
/// shows in an id over 255 that the set does not have.
pub(super) fn characters(
    charset: Option<&'static Encoding>,
    mut ids: impl Iterator<Item = u32>,
) -> impl Fn(u32) -> Option<char> {
    let has = |charset, id| id < 256 || id == u32::MAX || in_charset(charset, id).is_some();
    let charset = charset.filter(|&charset| ids.all(|id| has(charset, id)));
    move |id| charset.map_or(char::from_u32(id), |charset| in_charset(charset, id))
}

fn in_charset(charset: &'static Encoding, id: u32) -> Option<char> {
    let bytes = u16::try_from(id).ok()?.to_be_bytes();
    let (text, is_malformed) = decode(&bytes[usize::from(id < 256)..], charset);
    text.parse().ok().filter(|_| !is_malformed)
}
