//! Numbers, colours, objects and tables of names.

use std::collections::BTreeMap;

use glam::{Affine3, Vec3};
use serde_json::{Map, Value, json};

use crate::format::scene_file::spec::value::BRIGHTEST_CHANNEL;

/// The shortest decimal that reads back as the same `f32`, or null if it is not finite.
pub fn number(value: f32) -> Value {
    value.to_string().parse::<serde_json::Number>().map_or(Value::Null, Value::Number)
}

pub fn numbers<const N: usize>(values: impl Into<[f32; N]>) -> Value {
    values.into().map(number).into_iter().collect()
}

/// A colour, within the range that a scene file allows.
pub fn channels<const N: usize>(color: impl Into<[f32; N]>) -> Value {
    let (color, most) = (color.into(), |at| if at < 3 { BRIGHTEST_CHANNEL } else { 1.0 });
    numbers::<N>(std::array::from_fn(|at| color[at].clamp(0.0, most(at))))
}

/// A factor that brings a light within that range. A power of two loses no bits.
pub fn strength(color: Vec3) -> f32 {
    let mut powers = std::iter::successors(Some(1.0), |power| Some(power * 2.0)).take(128);
    powers.find(|power| color.max_element() <= power * BRIGHTEST_CHANNEL).unwrap_or(1.0)
}

/// One object with the keys of all these, less those that are null.
pub fn object(parts: impl IntoIterator<Item = Value>) -> Value {
    let all = parts.into_iter().filter_map(|part| match part {
        Value::Object(keys) => Some(keys),
        _ => None,
    });
    all.flatten().filter(|(_, value)| !value.is_null()).collect::<Map<_, _>>().into()
}

pub fn placing(transform: Affine3) -> Value {
    let basis = [0, 1, 2].map(|row| numbers(transform.matrix3.row(row)));
    json!({ "position": numbers(transform.translation), "basis": basis })
}

/// A scene file's table of named things, filled as they are met.
#[derive(Default)]
pub struct Table {
    pub entries: Map<String, Value>,
    /// By address, as batching tells materials apart by identity.
    names: BTreeMap<usize, String>,
}

impl Table {
    pub fn name<T>(&mut self, thing: &T, own: &str, describe: impl FnOnce() -> Value) -> String {
        let name = self.names.entry(std::ptr::from_ref(thing).addr()).or_insert_with(|| {
            let mut name = own.to_owned();
            while name.is_empty() || self.entries.contains_key(&name) {
                name += &format!("#{}", self.entries.len());
            }
            self.entries.insert(name.clone(), describe());
            name
        });
        name.clone()
    }
}
