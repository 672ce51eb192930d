//! What Tiled's files say, under the names that its JSON gives it. Its XML fills the same types.

use std::path::Path;

use serde::{Deserialize, Deserializer, de::DeserializeOwned, de::Error};
use serde_json::value::RawValue;

use super::tmx::{self, FromXml};
use crate::format::input::{ErrorKind, LoadError, extension, text_of};

/// The layers, chunks, objects, tilesets and listed tiles in one file.
const MAX_ELEMENTS: usize = 1 << 20;

#[derive(Deserialize)]
pub(super) struct Map {
    pub orientation: String,
    pub renderorder: Option<String>,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    #[serde(default)]
    pub infinite: bool,
    pub tilesets: Vec<Tileset>,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub firstgid: u32,
    /// The file that holds all the rest.
    pub source: Option<String>,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub spacing: u32,
    pub margin: u32,
    pub columns: u32,
    /// Without one, each of `tiles` has its own.
    pub image: Option<String>,
    pub transparentcolor: Option<String>,
    pub tileoffset: Point,
    pub objectalignment: Option<String>,
    pub tilerendersize: Option<String>,
    pub fillmode: Option<String>,
    #[serde(deserialize_with = "tiles")]
    pub tiles: Vec<ListedTile>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct ListedTile {
    pub id: u32,
    pub image: Option<String>,
    pub x: u32,
    pub y: u32,
    pub width: Option<u32>,
    pub height: Option<u32>,
}

/// A layer of any kind: of tiles, of objects, of an image, or of other layers.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub name: String,
    pub visible: Option<bool>,
    pub opacity: Option<f32>,
    pub tintcolor: Option<String>,
    pub mode: Option<String>,
    pub offsetx: f32,
    pub offsety: f32,
    pub parallaxx: Option<f32>,
    pub parallaxy: Option<f32>,
    pub width: u32,
    pub height: u32,
    pub encoding: Option<String>,
    pub compression: Option<String>,
    pub data: Option<Data>,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
    pub draworder: Option<String>,
    pub image: Option<String>,
    pub transparentcolor: Option<String>,
    pub repeatx: bool,
    pub repeaty: bool,
    pub layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: Data,
}

/// Base64, or numbers with commas between them. It is decoded once the cells have been counted.
pub(super) struct Data(pub String);

/// What is absent comes from the template.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub id: u32,
    pub gid: Option<u32>,
    pub template: Option<String>,
    pub x: f32,
    pub y: f32,
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub rotation: Option<f32>,
    pub visible: Option<bool>,
    pub text: Option<Text>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Text {}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Template {
    pub tileset: Option<Tileset>,
    pub object: Object,
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        match raw.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
            Some(numbers) => Ok(Self(numbers.to_owned())),
            None => serde_json::from_str(raw).map(Self).map_err(D::Error::custom),
        }
    }
}

/// Before Tiled 1.2, they were keyed by their ids.
fn tiles<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ListedTile>, D::Error> {
    let raw = <&RawValue>::deserialize(deserializer)?.get();
    let keyed = |tiles: std::collections::BTreeMap<u32, ListedTile>| {
        tiles.into_iter().map(|(id, tile)| ListedTile { id, ..tile }).collect()
    };
    match raw.starts_with('{') {
        true => serde_json::from_str(raw).map(keyed),
        false => serde_json::from_str(raw),
    }
    .map_err(D::Error::custom)
}

/// Reads either form, told apart by content.
pub(super) fn parse<T: DeserializeOwned + FromXml>(
    path: &Path,
    bytes: &[u8],
) -> Result<T, LoadError> {
    let text = text_of(path, bytes)?;
    let is_json = match text.trim_start().chars().next() {
        Some('<') => false,
        first => first == Some('{') || matches!(&*extension(path), "json" | "tmj" | "tsj" | "tj"),
    };
    // The XML encoding has an element for each cell, which is not kept.
    let elements = match is_json {
        true => text.matches('{').count(),
        false => ["<layer", "<group", "<image", "<object", "<chunk", "<tileset"]
            .map(|start| text.matches(start).count())
            .iter()
            .sum(),
    };
    if elements > MAX_ELEMENTS {
        let cause =
            format!("it has more than the limit of {MAX_ELEMENTS} layers, chunks and objects");
        return Err(LoadError::new(ErrorKind::OverLimit, path, cause));
    }
    match is_json {
        true => serde_json::from_str(&text).map_err(|error| LoadError::not_json(path, &error)),
        false => tmx::parse(path, &text),
    }
}
