//! Typed values out of a property list's or JSON's dictionary, with errors that say where.

use std::{fmt::Display, path::Path, sync::Arc};

use glam::Vec2;

use super::value::Value;
use crate::format::input::LoadError;
use crate::scene::sprite::Polygon;

/// A dictionary, and where it is. Any value may be a string, as in an ASCII property list.
pub(super) struct Fields<'a> {
    pub path: &'a Path,
    /// Empty at the top.
    pub place: String,
    pub value: &'a Value,
}

impl<'a> Fields<'a> {
    /// The dictionary under `key`, which has no keys if it is absent.
    pub fn inner(&self, key: &str) -> Self {
        let value = self.value.get(key).unwrap_or(&Value::Data);
        Self { path: self.path, place: self.place_of(key), value }
    }

    pub fn has(&self, key: &str) -> bool {
        self.value.get(key).is_some()
    }

    /// A dictionary's values with their keys, or an array's without.
    pub fn entries(&self) -> Vec<(Option<&'a str>, Self)> {
        let at = |place, value| Self { path: self.path, place, value };
        match self.value {
            Value::Dictionary(entries) => (entries.iter())
                .map(|(key, value)| (Some(&**key), at(self.place_of(key), value)))
                .collect(),
            Value::Array(values) => (values.iter().enumerate())
                .map(|(index, value)| (None, at(format!("{}[{index}]", self.place), value)))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Empty if it is absent.
    pub fn texts(&self, key: &str) -> Result<Vec<&'a str>, LoadError> {
        let texts = self.read(key, "an array of strings", |value| match value {
            Value::Array(texts) => texts.iter().map(as_text).collect(),
            _ => None,
        });
        texts.map(Option::unwrap_or_default)
    }

    /// The polygon in `vertices`, `verticesUV` and `triangles`, as TexturePacker writes it.
    pub fn polygon(&self) -> Result<Option<Arc<Polygon>>, LoadError> {
        let list = |key| self.read(key, "a list of numbers", flat_numbers);
        let (Some(places), Some(texels), Some(indices)) =
            (list("vertices")?, list("verticesUV")?, list("triangles")?)
        else {
            return Ok(None);
        };
        if places.len() != texels.len() || places.len() % 2 != 0 {
            return Err(self.error("verticesUV", "must have two numbers for each of `vertices`"));
        }
        let pairs = places.as_chunks().0.iter().zip(texels.as_chunks().0);
        let corners = pairs.map(|(&place, &texel)| [place, texel].map(Vec2::from_array)).collect();
        let (triangles, rest) = indices.as_chunks();
        let is_whole = rest.is_empty() && indices.iter().all(|&at| at >= 0.0 && at.fract() == 0.0);
        let triangles = triangles.iter().map(|corners| corners.map(|at| at as u32)).collect();
        let polygon = Polygon::new(corners, triangles).ok().filter(|_| is_whole);
        let wrong = || self.error("triangles", "must be indices of `vertices`, in threes");
        polygon.map(|polygon| Some(Arc::new(polygon))).ok_or_else(wrong)
    }

    pub fn text(&self, key: &str) -> Result<Option<&'a str>, LoadError> {
        self.read(key, "a string", as_text)
    }

    pub fn number(&self, key: &str) -> Result<Option<f32>, LoadError> {
        self.read(key, "a finite number", as_number)
    }

    /// False if it is absent.
    pub fn flag(&self, key: &str) -> Result<bool, LoadError> {
        let flag = self.read(key, "true or false", |value| match value {
            Value::Boolean(flag) => Some(*flag),
            Value::Number(number) => Some(*number != 0.0),
            other => match &*as_text(other)?.to_ascii_lowercase() {
                "true" | "yes" | "1" => Some(true),
                "false" | "no" | "0" => Some(false),
                _ => None,
            },
        });
        flag.map(Option::unwrap_or_default)
    }

    /// Two numbers written `{x,y}`, or four written `{{x,y},{width,height}}`.
    pub fn braced<const N: usize>(&self, key: &str) -> Result<Option<[f32; N]>, LoadError> {
        let form = if N == 2 { "written {x,y}" } else { "written {{x,y},{width,height}}" };
        self.read(key, form, |value| {
            let mut parts = as_text(value)?.split(',');
            let mut numbers = [0.0; N];
            for number in &mut numbers {
                let bare = |c: char| c == '{' || c == '}' || c.is_whitespace();
                *number = finite_number(parts.next()?.trim_matches(bare))?;
            }
            parts.next().is_none().then_some(numbers)
        })
    }

    fn read<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, LoadError> {
        let wrong = || self.error(key, format_args!("must be {expected}"));
        self.value.get(key).map(|value| convert(value).ok_or_else(wrong)).transpose()
    }

    pub fn error(&self, key: &str, cause: impl Display) -> LoadError {
        LoadError::invalid(self.path, cause).at(self.place_of(key))
    }

    pub fn invalid(&self, cause: impl Display) -> LoadError {
        LoadError::invalid(self.path, cause).at(&*self.place)
    }

    fn place_of(&self, key: &str) -> String {
        if self.place.is_empty() { key.to_owned() } else { format!("{}.{key}", self.place) }
    }
}

fn as_number(value: &Value) -> Option<f32> {
    match value {
        Value::Number(number) => Some(*number as f32).filter(|number| number.is_finite()),
        other => finite_number(as_text(other)?),
    }
}

/// The numbers in a string with spaces between them, or in nested arrays.
fn flat_numbers(value: &Value) -> Option<Vec<f32>> {
    match value {
        Value::Text(text) => text.split_whitespace().map(finite_number).collect(),
        Value::Array(values) => {
            values.iter().map(flat_numbers).collect::<Option<Vec<_>>>().map(|lists| lists.concat())
        }
        other => as_number(other).map(|number| vec![number]),
    }
}

fn as_text(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

fn finite_number(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}
