//! Property lists and JSON, read within a budget.
//!
//! `plist::Value` has none: deep nesting overflows the stack when it is dropped, and a small
//! binary list can refer to its own parts so often that it fills the memory.

use std::{cell::Cell, fmt, path::Path};

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::format::input::{ErrorKind, LoadError, Place, contain_panic};

const MAX_DEPTH: u32 = 32;
const MAX_BYTES: usize = 128 << 20;
/// An error crosses `plist` as text alone.
const OVER_BUDGET: &str = "over the budget";

#[derive(Debug)]
pub(super) enum Value {
    Boolean(bool),
    Number(f64),
    Text(String),
    Array(Vec<Value>),
    /// In the file's order, repeated keys included.
    Dictionary(Vec<(String, Value)>),
    /// Bytes, or JSON's `null`.
    Data,
}

impl Value {
    pub fn from_plist(path: &Path, bytes: &[u8]) -> Result<Self, LoadError> {
        let invalid = |cause: &dyn fmt::Display| {
            LoadError::invalid(path, format!("this is not a valid property list: {cause}"))
        };
        match contain_panic(|| plist::from_bytes::<Self>(bytes)) {
            Some(Ok(value)) => Ok(value),
            Some(Err(error)) if error.to_string().contains(OVER_BUDGET) => {
                Err(over_budget(path, "property list"))
            }
            Some(Err(error)) if error.is_eof() || error.is_io() => {
                Err(invalid(&"it ends too soon"))
            }
            Some(Err(error)) => {
                Err(invalid(&in_words(&error)).at(line_of(&error, bytes).unwrap_or_default()))
            }
            None => Err(invalid(&"the parser failed")),
        }
    }

    pub fn from_json(path: &Path, text: &str) -> Result<Self, LoadError> {
        serde_json::from_str(text).map_err(|error| match error.to_string().contains(OVER_BUDGET) {
            true => over_budget(path, "JSON"),
            false => LoadError::not_json(path, &error),
        })
    }

    /// A dictionary's last value under `key`, unless it is `null`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Dictionary(entries) = self else { return None };
        let (_, value) = entries.iter().rev().find(|(name, _)| name == key)?;
        Some(value).filter(|value| !matches!(value, Self::Data))
    }
}

fn over_budget(path: &Path, what: &str) -> LoadError {
    let cause = format!("the {what} is over the limit of {MAX_DEPTH} levels or {MAX_BYTES} bytes");
    LoadError::new(ErrorKind::OverLimit, path, cause)
}

/// `plist` describes an error only by the name of its own variant, such as `UnclosedString`.
fn in_words(error: &plist::Error) -> String {
    let (message, mut words) = (error.to_string(), String::new());
    if let Some(quoted) = message.strip_prefix("Serde(\"") {
        return quoted.split('"').next().unwrap_or_default().to_owned();
    }
    for letter in message.chars().take_while(char::is_ascii_alphanumeric) {
        words.extend((letter.is_ascii_uppercase() && !words.is_empty()).then_some(' '));
        words.push(letter.to_ascii_lowercase());
    }
    words.replace("xml", "XML")
}

/// `plist` gives a position only in its message, as a byte offset.
fn line_of(error: &plist::Error, bytes: &[u8]) -> Option<Place> {
    let message = error.to_string();
    let offset: usize = message.rsplit_once("(offset ")?.1.strip_suffix(')')?.parse().ok()?;
    let before = bytes.get(..offset).filter(|_| !bytes.starts_with(b"bplist"))?;
    Some(Place::line(before.split(|&byte| byte == b'\n').count()))
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Reader { depth: 0, bytes_left: &Cell::new(MAX_BYTES) }.deserialize(deserializer)
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    depth: u32,
    bytes_left: &'a Cell<usize>,
}

impl Reader<'_> {
    fn spend<E: Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.bytes_left.get().checked_sub(bytes).filter(|_| self.depth <= MAX_DEPTH);
        left.map(|left| self.bytes_left.set(left)).ok_or_else(|| E::custom(OVER_BUDGET))
    }

    fn inner(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(size_of::<Value>())?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a property list value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Data)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Boolean(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(Value::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Value::Number(value))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len()).map(|()| Value::Text(text.to_owned()))
    }

    fn visit_bytes<E: Error>(self, data: &[u8]) -> Result<Value, E> {
        self.spend(data.len()).map(|()| Value::Data)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let mut values = Vec::new();
        while let Some(value) = array.next_element_seed(self.inner())? {
            values.push(value);
        }
        Ok(Value::Array(values))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut dictionary: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = dictionary.next_entry_seed(self.inner(), self.inner())? {
            let (Value::Text(key), value) = entry else {
                return Err(A::Error::custom("a dictionary's key is not a string"));
            };
            entries.push((key, value));
        }
        Ok(Value::Dictionary(entries))
    }
}
