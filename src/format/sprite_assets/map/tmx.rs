//! Tiled's XML: maps (`.tmx`), tilesets (`.tsx`) and templates (`.tx`).

use std::path::Path;

use super::file::{Chunk, Data, Layer, ListedTile, Map, Object, Point, Template, Text, Tileset};
use crate::format::input::{ErrorKind, LoadError, Place};
use crate::format::sprite_assets::xml::{Tag, Xml};

/// How deep groups of layers may nest.
const MAX_DEPTH: usize = 60;

/// What a whole file can be.
pub(super) trait FromXml: Sized {
    const ROOT: &str;

    fn read(xml: &mut Xml, tag: &Tag) -> Result<Self, LoadError>;
}

pub(super) fn parse<T: FromXml>(path: &Path, text: &str) -> Result<T, LoadError> {
    let mut xml = Xml::new(path, text);
    match xml.next()? {
        Some(root) if root.name == T::ROOT => T::read(&mut xml, &root),
        _ => Err(LoadError::invalid(
            path,
            format!("this is not a Tiled {0}: it has no `{0}` element", T::ROOT),
        )),
    }
}

fn owned(tag: &Tag, key: &str) -> Option<String> {
    tag.text(key).map(str::to_owned)
}

fn real(tag: &Tag, key: &str) -> Result<Option<f32>, LoadError> {
    Ok(tag.number(key)?.map(|number| number as f32))
}

fn count(tag: &Tag, key: &str) -> Result<u32, LoadError> {
    tag.whole(key).map(Option::unwrap_or_default)
}

fn flag(tag: &Tag, key: &str) -> Option<bool> {
    tag.text(key).map(|text| !matches!(text.trim(), "0" | "false"))
}

fn point(tag: &Tag, [x, y]: [&str; 2]) -> Result<Point, LoadError> {
    Ok(Point { x: real(tag, x)?.unwrap_or(0.0), y: real(tag, y)?.unwrap_or(0.0) })
}

/// An `image` element's file, and the colour that stands for clear.
fn image(tag: &Tag) -> Result<(Option<String>, Option<String>), LoadError> {
    if tag.text("source").is_none() && tag.text("format").is_some() {
        let cause = "an image that lies inside the file is not read; save it beside the map";
        return Err(
            LoadError::new(ErrorKind::Unsupported, tag.file, cause).at(Place::line(tag.line))
        );
    }
    Ok((owned(tag, "source"), owned(tag, "trans")))
}

impl FromXml for Map {
    const ROOT: &str = "map";

    fn read(xml: &mut Xml, tag: &Tag) -> Result<Self, LoadError> {
        let mut map = Self {
            orientation: tag.needed_text("orientation")?.to_owned(),
            renderorder: owned(tag, "renderorder"),
            width: tag.needed_whole("width")?,
            height: tag.needed_whole("height")?,
            tilewidth: tag.needed_whole("tilewidth")?,
            tileheight: tag.needed_whole("tileheight")?,
            infinite: flag(tag, "infinite") == Some(true),
            tilesets: Vec::new(),
            layers: Vec::new(),
        };
        while let Some(child) = xml.child(tag)? {
            match &*child.name {
                "tileset" => map.tilesets.push(Tileset::read(xml, &child)?),
                _ => map.layers.extend(layer(xml, &child)?),
            }
        }
        Ok(map)
    }
}

impl FromXml for Tileset {
    const ROOT: &str = "tileset";

    fn read(xml: &mut Xml, tag: &Tag) -> Result<Self, LoadError> {
        let mut set = Self {
            firstgid: count(tag, "firstgid")?,
            source: owned(tag, "source"),
            tilewidth: count(tag, "tilewidth")?,
            tileheight: count(tag, "tileheight")?,
            spacing: count(tag, "spacing")?,
            margin: count(tag, "margin")?,
            columns: count(tag, "columns")?,
            objectalignment: owned(tag, "objectalignment"),
            tilerendersize: owned(tag, "tilerendersize"),
            fillmode: owned(tag, "fillmode"),
            ..Self::default()
        };
        while let Some(child) = xml.child(tag)? {
            match &*child.name {
                "image" => (set.image, set.transparentcolor) = image(&child)?,
                "tileoffset" => set.tileoffset = point(&child, ["x", "y"])?,
                "tile" => set.tiles.extend(listed_tile(xml, &child)?),
                _ => {}
            }
        }
        Ok(set)
    }
}

impl FromXml for Template {
    const ROOT: &str = "template";

    fn read(xml: &mut Xml, tag: &Tag) -> Result<Self, LoadError> {
        let mut template = Self::default();
        while let Some(child) = xml.child(tag)? {
            match &*child.name {
                "tileset" => template.tileset = Some(Tileset::read(xml, &child)?),
                "object" => template.object = object(xml, &child)?,
                _ => {}
            }
        }
        Ok(template)
    }
}

/// `None` unless it has an image of its own.
fn listed_tile(xml: &mut Xml, tag: &Tag) -> Result<Option<ListedTile>, LoadError> {
    while let Some(child) = xml.child(tag)? {
        if child.name == "image" {
            return Ok(Some(ListedTile {
                id: tag.needed_whole("id")?,
                image: image(&child)?.0,
                x: count(tag, "x")?,
                y: count(tag, "y")?,
                width: tag.whole("width")?,
                height: tag.whole("height")?,
            }));
        }
    }
    Ok(None)
}

/// `None` if the element is not a layer.
fn layer(xml: &mut Xml, tag: &Tag) -> Result<Option<Layer>, LoadError> {
    if !matches!(&*tag.name, "layer" | "objectgroup" | "imagelayer" | "group") {
        return Ok(None);
    }
    if tag.depth > MAX_DEPTH {
        let cause = format!("groups nest more than the limit of {MAX_DEPTH} deep");
        return Err(LoadError::new(ErrorKind::OverLimit, tag.file, cause).at(Place::line(tag.line)));
    }
    // Before Tiled 0.15, an image layer's offset was its position.
    let is_old = tag.name == "imagelayer" && tag.text("offsetx").or(tag.text("offsety")).is_none();
    let offset = point(tag, if is_old { ["x", "y"] } else { ["offsetx", "offsety"] })?;
    let mut own = Layer {
        name: owned(tag, "name").unwrap_or_default(),
        visible: flag(tag, "visible"),
        opacity: real(tag, "opacity")?,
        tintcolor: owned(tag, "tintcolor"),
        mode: owned(tag, "mode"),
        offsetx: offset.x,
        offsety: offset.y,
        parallaxx: real(tag, "parallaxx")?,
        parallaxy: real(tag, "parallaxy")?,
        width: count(tag, "width")?,
        height: count(tag, "height")?,
        draworder: owned(tag, "draworder"),
        repeatx: flag(tag, "repeatx") == Some(true),
        repeaty: flag(tag, "repeaty") == Some(true),
        ..Layer::default()
    };
    while let Some(child) = xml.child(tag)? {
        match &*child.name {
            "data" => {
                (own.encoding, own.compression) =
                    (owned(&child, "encoding"), owned(&child, "compression"));
                let data = data(xml, &child, Some(&mut own.chunks))?;
                own.data = Some(data).filter(|data| !data.0.trim().is_empty());
            }
            "object" => own.objects.push(object(xml, &child)?),
            "image" => (own.image, own.transparentcolor) = image(&child)?,
            _ => own.layers.extend(layer(xml, &child)?),
        }
    }
    Ok(Some(own))
}

/// The element's text, or else the numbers of its `tile` elements.
fn data(xml: &mut Xml, tag: &Tag, mut chunks: Option<&mut Vec<Chunk>>) -> Result<Data, LoadError> {
    let mut numbers = String::new();
    while let Some(child) = xml.child(tag)? {
        match (&*child.name, &mut chunks) {
            ("tile", _) => numbers.extend([child.text("gid").unwrap_or("0"), ","]),
            ("chunk", Some(chunks)) => chunks.push(Chunk {
                x: child.needed_whole("x")?,
                y: child.needed_whole("y")?,
                width: child.needed_whole("width")?,
                height: child.needed_whole("height")?,
                data: data(xml, &child, None)?,
            }),
            _ => {}
        }
    }
    Ok(Data(if numbers.is_empty() { xml.take_text() } else { numbers }))
}

fn object(xml: &mut Xml, tag: &Tag) -> Result<Object, LoadError> {
    let Point { x, y } = point(tag, ["x", "y"])?;
    let mut text = None;
    while let Some(child) = xml.child(tag)? {
        text = text.or((child.name == "text").then_some(Text {}));
    }
    Ok(Object {
        id: count(tag, "id")?,
        gid: tag.whole("gid")?,
        template: owned(tag, "template"),
        x,
        y,
        width: real(tag, "width")?,
        height: real(tag, "height")?,
        rotation: real(tag, "rotation")?,
        visible: flag(tag, "visible"),
        text,
    })
}
