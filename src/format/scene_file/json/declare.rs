//! Macros that declare a part of the format once, as its type, its reader and its schema. Doc
//! comments become the schema's descriptions.

use super::fault::{Offset, Result, excerpt, unknown};
use super::reader::{Kind, Reader};

/// One key of an object.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub need: Need,
    #[cfg(test)]
    pub about: super::schema::About,
}

/// Whether a key has to be there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Optional,
    Required,
    /// At most one of the keys of the set with this name.
    AtMostOne(&'static str),
    /// Exactly one of them.
    ExactlyOne(&'static str),
}

/// Some keys, which can be a whole object or a part of several.
pub trait Fields {
    /// Reads the value of `key` and returns true, or returns false if it is not one of these.
    fn read_key(&mut self, key: &str, reader: &mut Reader<'_>) -> Result<bool>;

    /// Appends these keys.
    fn keys(&self, keys: &mut Vec<Key>);

    /// Notes where the object that holds these keys starts.
    fn start(&mut self, _at: Offset) {}
}

/// Appends `own` to `keys`, marking those that are `required`.
pub fn add_keys(keys: &mut Vec<Key>, own: &[Key], required: &[&str]) {
    keys.extend(own.iter().map(|&key| match required.contains(&key.name) {
        true => Key { need: Need::Required, ..key },
        false => key,
    }));
}

/// Reads an object into `fields`.
pub fn read_object(reader: &mut Reader<'_>, fields: &mut dyn Fields) -> Result<()> {
    let start = reader.offset();
    fields.start(start);
    reader.enter(Kind::Object, "an object")?;
    let mut keys = Vec::new();
    fields.keys(&mut keys);
    let mut seen: Vec<&Key> = Vec::new();
    while reader.more() {
        let at = reader.offset();
        let name = reader.string("a key")?;
        let Some(key) = keys.iter().find(|key| key.name == name) else {
            return at.fail(unknown("key", &name, &mut keys.iter().map(|key| key.name)));
        };
        if seen.iter().any(|other| other.name == name) {
            return at.fail(format_args!("duplicate key `{}`", excerpt(&name)));
        }
        if let Some(other) = seen.iter().find(|other| key.in_set() && key.need == other.need) {
            return at.fail(format_args!("`{name}` and `{}` exclude each other", other.name));
        }
        seen.push(key);
        fields.read_key(&name, reader)?;
    }
    check_needs(&keys, &seen, start)
}

fn check_needs(keys: &[Key], seen: &[&Key], object: Offset) -> Result<()> {
    let met = |key: &&Key| match key.need {
        Need::Required => seen.iter().any(|other| other.name == key.name),
        Need::ExactlyOne(_) => seen.iter().any(|other| other.need == key.need),
        Need::Optional | Need::AtMostOne(_) => true,
    };
    match keys.iter().find(|key| !met(key)) {
        None => Ok(()),
        Some(key) if key.in_set() => {
            let names: Vec<_> =
                keys.iter().filter(|k| k.need == key.need).map(|k| k.name).collect();
            object.fail(format_args!("one of these keys is needed: `{}`", names.join("`, `")))
        }
        Some(key) => object.fail(format_args!("the key `{}` is missing", key.name)),
    }
}

impl Key {
    pub(super) fn in_set(&self) -> bool {
        matches!(self.need, Need::AtMostOne(_) | Need::ExactlyOne(_))
    }
}

/// Reads one of `names`, and returns its index.
pub fn read_choice(reader: &mut Reader<'_>, names: &[&str]) -> Result<usize> {
    if reader.kind() != Kind::String {
        return Err(reader.mismatch(&format!("one of \"{}\"", names.join("\", \""))));
    }
    let at = reader.offset();
    let name = reader.string("a string")?;
    let index = names.iter().position(|&known| known == name);
    index.ok_or_else(|| at.fault(unknown("value", &name, &mut names.iter().copied())))
}

/// A type that [`choice!`] declared.
pub trait Words {
    type Value;

    /// Each word and what it names. A value's first word is its usual one.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only commands write scene files"))]
    fn words() -> Vec<(&'static str, Self::Value)>;

    /// The word for a value of the same variant, whatever numbers it holds.
    #[cfg(feature = "cli")]
    fn word(value: Self::Value) -> Option<&'static str> {
        use std::mem::discriminant;
        let same = |(_, named): &(_, Self::Value)| discriminant(named) == discriminant(&value);
        Self::words().into_iter().find(same).map(|(word, _)| word)
    }
}

/// Declares an object as a struct, with a further field `at`, where the object starts.
///
/// A key that is left out has the value after its `=`, or its type's default. `requires` names
/// those that cannot be left out, and `includes` takes in all the keys of other [`Fields`].
macro_rules! object {
    ($(
        $(#[doc = $doc:literal])+
        struct $name:ident $(requires($($required:ident),+))? $(includes($($part:ident: $fields:ty),+))? {
            $($(#[doc = $key_doc:literal])+ $key:ident $(as $text:literal)?: $type:ty $(= $default:expr)?,)*
        }
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Debug)]
        pub struct $name {
            pub at: $crate::format::scene_file::json::Offset,
            $($(#[doc = $key_doc])+ pub $key: $type,)*
            $($(pub $part: $fields,)+)?
        }

        const _: () = {
            #[cfg(test)]
            use ::schemars::{JsonSchema, Schema, SchemaGenerator};
            use $crate::format::scene_file::json::*;

            impl Default for $name {
                fn default() -> Self {
                    Self {
                        at: Offset::default(),
                        $($key: object!(@default $($default)?),)*
                        $($($part: Default::default(),)+)?
                    }
                }
            }

            impl Fields for $name {
                fn read_key(&mut self, _key: &str, _reader: &mut Reader<'_>) -> Result<bool> {
                    $(if _key == object!(@key $key $($text)?) {
                        self.$key = Read::read(_reader)?;
                        return Ok(true);
                    })*
                    Ok($($(self.$part.read_key(_key, _reader)? ||)+)? false)
                }

                fn keys(&self, keys: &mut Vec<Key>) {
                    let own: &[Key] = &[$(Key {
                        name: object!(@key $key $($text)?),
                        need: Need::Optional,
                        #[cfg(test)]
                        about: About {
                            doc: concat!($($key_doc),+),
                            default: stringify!($($default)?),
                            schema: SchemaGenerator::subschema_for::<$type>,
                        },
                    }),*];
                    add_keys(keys, own, &[$($(stringify!($required)),+)?]);
                    $($(self.$part.keys(keys);)+)?
                }

                fn start(&mut self, at: Offset) {
                    self.at = at;
                    $($(self.$part.start(at);)+)?
                }
            }

            impl Read for $name {
                fn read(reader: &mut Reader<'_>) -> Result<Self> {
                    let mut object = Self::default();
                    read_object(reader, &mut object)?;
                    Ok(object)
                }
            }

            #[cfg(test)]
            impl JsonSchema for $name {
                fn schema_name() -> ::std::borrow::Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                    object_schema(generator, concat!($($doc),+), &Self::default())
                }
            }
        };
    )+};
    (@key $key:ident) => { stringify!($key) };
    (@key $key:ident $text:literal) => { $text };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

/// Declares keys that exclude each other, as an enum. An [`object!`] includes an `Option` of it.
macro_rules! one_of {
    ($(
        $(#[doc = $doc:literal])+
        enum $name:ident: $need:ident {
            $($(#[doc = $key_doc:literal])+ $key:literal => $variant:ident($type:ty),)+
        }
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Debug)]
        #[allow(dead_code, reason = "a key that takes `{}` holds nothing to read")]
        pub enum $name {
            $($(#[doc = $key_doc])+ $variant($type),)+
        }

        const _: () = {
            use $crate::format::scene_file::json::*;

            impl Fields for Option<$name> {
                fn read_key(&mut self, key: &str, reader: &mut Reader<'_>) -> Result<bool> {
                    *self = Some(match key {
                        $($key => $name::$variant(Read::read(reader)?),)+
                        _ => return Ok(false),
                    });
                    Ok(true)
                }

                fn keys(&self, keys: &mut Vec<Key>) {
                    let own = [$(Key {
                        name: $key,
                        need: Need::$need(stringify!($name)),
                        #[cfg(test)]
                        about: About {
                            doc: concat!($($key_doc),+),
                            default: "",
                            schema: ::schemars::SchemaGenerator::subschema_for::<$type>,
                        },
                    }),+];
                    add_keys(keys, &own, &[]);
                }
            }
        };
    )+};
}

/// Declares a string with a few possible values, as a wrapper around the value that it names.
macro_rules! choice {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident($type:ty) { $($word:literal => $value:expr,)+ }
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug)]
        pub struct $name(pub $type);

        const _: () = {
            #[cfg(test)]
            use ::schemars::{JsonSchema, Schema, SchemaGenerator};
            use $crate::format::scene_file::json::*;

            impl Read for $name {
                fn read(reader: &mut Reader<'_>) -> Result<Self> {
                    read_choice(reader, &[$($word),+]).map(|index| Self([$($value),+][index]))
                }
            }

            impl Words for $name {
                type Value = $type;

                fn words() -> Vec<(&'static str, $type)> {
                    vec![$(($word, $value)),+]
                }
            }

            /// The first value.
            impl Default for $name {
                fn default() -> Self {
                    Self([$($value),+][0])
                }
            }

            #[cfg(test)]
            impl JsonSchema for $name {
                fn schema_name() -> ::std::borrow::Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(_: &mut SchemaGenerator) -> Schema {
                    choice_schema(concat!($($doc),+), &[$($word),+])
                }
            }
        };
    )+};
}

/// Declares a number with a range: its words for messages, its test, and its schema's keywords.
macro_rules! number {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident($type:ty): $expected:literal, $test:expr, $schema:tt;
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name(pub $type);

        const _: () = {
            #[cfg(test)]
            use ::schemars::{JsonSchema, Schema, SchemaGenerator};
            use $crate::format::scene_file::json::*;

            impl Read for $name {
                fn read(reader: &mut Reader<'_>) -> Result<Self> {
                    let (at, in_range): (_, fn($type) -> bool) = (reader.offset(), $test);
                    match <$type>::read(reader)? {
                        value if in_range(value) => Ok(Self(value)),
                        value => at.fail(format_args!("expected {}, found {value}", $expected)),
                    }
                }
            }

            #[cfg(test)]
            impl JsonSchema for $name {
                fn inline_schema() -> bool {
                    true
                }

                fn schema_name() -> ::std::borrow::Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(_: &mut SchemaGenerator) -> Schema {
                    ::schemars::json_schema!($schema)
                }
            }
        };
    )+};
}

pub(crate) use {choice, number, object, one_of};
