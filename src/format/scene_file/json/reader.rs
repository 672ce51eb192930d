//! A cursor over text that is known to be JSON.

use std::borrow::Cow;

use super::fault::{Fault, Offset, Result, excerpt};

/// How deep objects and lists may nest. Reading recurses, and a level of a tree takes two.
const MAX_DEPTH: usize = 256;
/// The most memory that a file's lists may take once read: `{},` is three bytes of text, and
/// hundreds as a model.
const MAX_LIST_BYTES: usize = 512 << 20;

/// The six kinds of JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Object,
    List,
    String,
    Number,
    Bool,
    Null,
}

/// Reads values in order. On text that is not JSON it still ends, and never panics.
pub struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    list_bytes: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, at: Offset) -> Self {
        Self { text, at: at.0, depth: 0, list_bytes: 0 }
    }

    /// Where the next value, key or closing bracket starts.
    pub fn offset(&mut self) -> Offset {
        self.advance_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t' | b',' | b':'));
        Offset(self.at)
    }

    /// The kind of the next value.
    pub fn kind(&mut self) -> Kind {
        match self.peek() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::List,
            Some(b'"') => Kind::String,
            Some(b't' | b'f') => Kind::Bool,
            Some(b'n') => Kind::Null,
            _ => Kind::Number,
        }
    }

    /// The next value's own text, if it is of this kind.
    pub fn literal(&mut self, kind: Kind, expected: &str) -> Result<&'a str> {
        if self.kind() == kind { Ok(self.skip()) } else { Err(self.mismatch(expected)) }
    }

    /// The next value as a string, with its escapes resolved.
    pub fn string(&mut self, expected: &str) -> Result<Cow<'a, str>> {
        let at = self.offset();
        let quoted = self.literal(Kind::String, expected)?;
        match quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(plain) if !plain.contains('\\') => Ok(Cow::Borrowed(plain)),
            _ => serde_json::from_str(quoted)
                .map(Cow::Owned)
                .map_err(|_| at.fault("the string has half of a surrogate pair")),
        }
    }

    /// Steps into an object or a list. Call [`Self::more`] before each key or item.
    pub fn enter(&mut self, kind: Kind, expected: &str) -> Result<()> {
        if self.kind() != kind {
            return Err(self.mismatch(expected));
        }
        if self.depth == MAX_DEPTH {
            let cause = format!("objects and lists nest more than {MAX_DEPTH} deep, the limit");
            return self.offset().over_limit(cause);
        }
        self.depth += 1;
        self.at += 1;
        Ok(())
    }

    /// Whether the object or list goes on. If not, steps out of it.
    pub fn more(&mut self) -> bool {
        let ended = matches!(self.peek(), None | Some(b'}' | b']'));
        if ended {
            self.depth = self.depth.saturating_sub(1);
            self.at += 1;
        }
        !ended
    }

    /// Steps into an object and on to the value of `key`. Returns false if there is none.
    pub fn seek_key(&mut self, key: &str) -> Result<bool> {
        self.enter(Kind::Object, "an object")?;
        while self.more() {
            if self.string("a key")? == key {
                return Ok(true);
            }
            self.skip();
        }
        Ok(false)
    }

    /// Accounts for one more item of a list, before it is stored.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.list_bytes += bytes;
        if self.list_bytes > MAX_LIST_BYTES {
            return self.offset().over_limit(format_args!(
                "the file's lists would take more than {} MiB, the limit; use a generator",
                MAX_LIST_BYTES >> 20
            ));
        }
        Ok(())
    }

    /// The memory that the lists read so far take.
    pub fn list_bytes(&self) -> usize {
        self.list_bytes
    }

    /// Steps over the next value, without recursion, and returns its text.
    pub fn skip(&mut self) -> &'a str {
        let start = self.offset().0;
        let mut open = 0_usize;
        while let Some(first) = self.peek() {
            self.at += 1;
            match first {
                b'{' | b'[' => open += 1,
                b'}' | b']' => open = open.saturating_sub(1),
                b'"' => self.finish_string(),
                _ => self.advance_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b)),
            }
            if open == 0 {
                break;
            }
        }
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// The fault for a next value that is not what was `expected`.
    pub fn mismatch(&mut self, expected: &str) -> Fault {
        let at = self.offset();
        let found = match self.kind() {
            Kind::Object => "an object".to_owned(),
            Kind::List => "a list".to_owned(),
            Kind::String => format!("the string {}", excerpt(self.skip())),
            Kind::Number | Kind::Bool | Kind::Null => excerpt(self.skip()),
        };
        at.fault(format_args!("expected {expected}, found {found}"))
    }

    fn peek(&mut self) -> Option<u8> {
        let at = self.offset();
        self.text.as_bytes().get(at.0).copied()
    }

    fn advance_while(&mut self, goes_on: impl Fn(u8) -> bool) {
        while self.text.as_bytes().get(self.at).is_some_and(|&byte| goes_on(byte)) {
            self.at += 1;
        }
    }

    fn finish_string(&mut self) {
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            self.at += if byte == b'\\' { 2 } else { 1 };
            if byte == b'"' {
                break;
            }
        }
    }
}
