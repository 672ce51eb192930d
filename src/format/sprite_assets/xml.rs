//! XML read one element at a time, and the named values that its tags share with BMFont's lines.

use std::{borrow::Cow, fmt::Display, path::Path};

use quick_xml::{Reader, XmlVersion, events::Event};

use crate::format::input::{LoadError, Place};

/// A name and its values, at a line of a file.
pub(super) struct Tag<'a> {
    pub file: &'a Path,
    pub line: usize,
    pub name: Cow<'a, str>,
    pub values: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// How many elements lie around what it holds.
    pub depth: usize,
}

impl Tag<'_> {
    pub fn invalid(&self, cause: impl Display) -> LoadError {
        LoadError::invalid(self.file, cause).at(Place::line(self.line))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|(name, _)| name == key).map(|(_, value)| &**value)
    }

    pub fn needed_text(&self, key: &str) -> Result<&str, LoadError> {
        self.text(key).ok_or_else(|| self.missing(key))
    }

    /// It is finite as an `f32` too.
    pub fn number(&self, key: &str) -> Result<Option<f64>, LoadError> {
        let parse = |text: &str| match text.trim().parse::<f64>() {
            Ok(number) if (number as f32).is_finite() => Ok(number),
            _ => Err(self.invalid(format_args!("{key} is {text:.40?}, which is not a number"))),
        };
        self.text(key).map(parse).transpose()
    }

    /// Rounded, since some tools write fractions.
    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Result<Option<T>, LoadError> {
        let convert = |number: f64| {
            T::try_from(number.round() as i64).map_err(|_| {
                self.invalid(match number < 0.0 && T::try_from(-1).is_err() {
                    true => format!("{key} is {number}, which is below 0"),
                    false => format!("{key}: {number} is out of range"),
                })
            })
        };
        self.number(key)?.map(convert).transpose()
    }

    pub fn needed_whole<T: TryFrom<i64>>(&self, key: &str) -> Result<T, LoadError> {
        self.whole(key)?.ok_or_else(|| self.missing(key))
    }

    pub fn missing(&self, key: &str) -> LoadError {
        self.invalid(format_args!("{} has no {key}", self.name))
    }
}

/// It keeps nothing that it has passed, so a file of any size or depth costs no more memory.
pub(super) struct Xml<'a> {
    file: &'a Path,
    text: &'a str,
    reader: Reader<&'a [u8]>,
    line: usize,
    depth: usize,
    /// The text that was passed on the way to the last tag or end.
    passed: String,
}

impl<'a> Xml<'a> {
    pub fn new(file: &'a Path, text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { file, text, reader, line: 1, depth: 0, passed: String::new() }
    }

    /// The next element at any depth.
    pub fn next(&mut self) -> Result<Option<Tag<'a>>, LoadError> {
        self.next_inside(0)
    }

    fn next_inside(&mut self, depth: usize) -> Result<Option<Tag<'a>>, LoadError> {
        self.passed.clear();
        while self.depth >= depth {
            let (file, line, start) =
                (self.file, self.line, self.reader.buffer_position() as usize);
            let malformed = |cause: &dyn Display| {
                LoadError::invalid(file, format!("this is not valid XML: {cause}"))
                    .at(Place::line(line))
            };
            let event = self.reader.read_event().map_err(|error| malformed(&error))?;
            let end = self.reader.buffer_position() as usize;
            let read = self.text.as_bytes().get(start..end).unwrap_or_default();
            self.line += read.iter().filter(|&&byte| byte == b'\n').count();
            match event {
                Event::Start(element) => {
                    self.depth += 1;
                    // Tools leave `letter="&"` unescaped, so a value matters only if it is needed.
                    let mut attributes = element.attributes();
                    let readable = attributes.with_checks(false).map_while(Result::ok);
                    let values = readable.filter_map(|attribute| {
                        let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
                        Some((attribute.key.as_ref().to_owned().into(), value.into_owned().into()))
                    });
                    let (name, values) =
                        (element.name().as_ref().to_owned().into(), values.collect());
                    return Ok(Some(Tag { file, line, name, values, depth: self.depth }));
                }
                Event::End(_) => self.depth = self.depth.saturating_sub(1),
                Event::Text(text) => self.passed += &text,
                Event::CData(text) => self.passed += &text,
                Event::Eof if self.depth > 0 => {
                    return Err(malformed(&"the file ends inside an element"));
                }
                Event::Eof => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// The text before the tag or the end that was last met, back to the tag before.
    pub fn take_text(&mut self) -> String {
        std::mem::take(&mut self.passed)
    }

    /// The next element directly inside `parent`.
    pub fn child(&mut self, parent: &Tag) -> Result<Option<Tag<'a>>, LoadError> {
        loop {
            match self.next_inside(parent.depth)? {
                Some(tag) if tag.depth > parent.depth + 1 => {}
                found => return Ok(found),
            }
        }
    }
}
