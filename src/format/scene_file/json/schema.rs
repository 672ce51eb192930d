//! The JSON Schema of what the macros declare. Only a test builds it, to check `schema.json`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::declare::{Fields, Key, Need};
use super::read::{At, Deferred, Edit, Named, OneOrEach};

/// What the schema says of a key.
#[derive(Clone, Copy)]
pub struct About {
    pub doc: &'static str,
    /// The default as Rust source. It goes into the schema where it is JSON too.
    pub default: &'static str,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

/// The schema of an object with these keys and no others.
pub fn object_schema(generator: &mut SchemaGenerator, doc: &str, fields: &dyn Fields) -> Schema {
    let mut keys = Vec::new();
    fields.keys(&mut keys);
    let mut properties = Map::new();
    for key in &keys {
        let mut schema = (key.about.schema)(generator);
        schema.insert("description".into(), key.about.doc.trim().into());
        if let Ok(default) = serde_json::from_str(key.about.default)
            && key.need != Need::Required
        {
            schema.insert("default".into(), default);
        }
        properties.insert(key.name.into(), schema.into());
    }
    let mut schema = json_schema!({
        "description": doc.trim(),
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
    });
    let required = keys.iter().filter(|key| key.need == Need::Required).map(|key| key.name.into());
    let sets = keys.chunk_by(|a, b| a.need == b.need).filter(|set| set[0].in_set()).map(set_schema);
    for (keyword, values) in [("required", Vec::from_iter(required)), ("allOf", sets.collect())] {
        if !values.is_empty() {
            schema.insert(keyword.into(), values.into());
        }
    }
    schema
}

/// The rule for some keys that exclude each other.
fn set_schema(set: &[Key]) -> Value {
    let mut cases: Vec<Value> = set.iter().map(|key| json!({ "required": [key.name] })).collect();
    if set.iter().any(|key| matches!(key.need, Need::AtMostOne(_))) {
        cases.push(json!({ "not": { "anyOf": cases } }));
    }
    json!({ "oneOf": cases })
}

/// The schema of a string that is one of `names`.
pub fn choice_schema(doc: &str, names: &[&str]) -> Schema {
    json_schema!({ "description": doc.trim(), "type": "string", "enum": names })
}

/// Gives a wrapper the schema of the type that it stands for.
macro_rules! same_schema {
    ($wrapper:ident => $inner:ty) => {
        impl<T: JsonSchema> JsonSchema for $wrapper<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                <$inner>::schema_name()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                generator.subschema_for::<$inner>()
            }
        }
    };
}

same_schema!(At => T);
same_schema!(Edit => Option<T>);
same_schema!(Named => BTreeMap<String, T>);
same_schema!(Deferred => T);

impl<T: JsonSchema, const N: usize> JsonSchema for OneOrEach<T, N> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}_or_{N}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = generator.subschema_for::<T>();
        let each = json_schema!({ "type": "array", "items": one, "minItems": N, "maxItems": N });
        json_schema!({ "anyOf": [one, each] })
    }
}
