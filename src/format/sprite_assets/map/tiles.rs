//! From the numbers in a map to tiles. A tileset and its images are read when first used.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use glam::Vec2;

use super::file::{self, Tileset};
use super::tmx::FromXml;
use crate::draw::Filter;
use crate::format::input::LoadError;
use crate::format::sprite_assets::{import::Import, ink::Ink, kind::Kind, sampling::Sampler};
use crate::scene::sprite::{Cell, SpriteFrame, SpriteTexture, Tile};

/// A number's top four bits are flags. The lowest of them matters only to hexagonal maps.
const NUMBER: u32 = u32::MAX >> 4;

/// The tilesets that one map or template lists, by their first numbers.
pub(super) struct Numbering {
    file: PathBuf,
    listed: BTreeMap<u32, Tileset>,
    opened: BTreeMap<u32, OpenSet>,
    /// The index of each number's tile, if it has one.
    known: BTreeMap<u32, Option<u32>>,
}

struct OpenSet {
    /// The file that its paths start from.
    file: PathBuf,
    set: Rc<Tileset>,
    image: Option<SpriteTexture>,
}

/// The tiles that have been used.
pub(super) struct Tiles {
    pub list: Vec<Tile>,
    /// The set of each, unless it is a layer's image.
    pub sets: Vec<Option<Rc<Tileset>>>,
    /// The size of the map's cells.
    pub cell: Vec2,
    /// The first number that no tileset has.
    pub unknown: Option<u32>,
}

impl Numbering {
    pub fn new(file: &Path, sets: impl IntoIterator<Item = Tileset>) -> Self {
        let listed = sets.into_iter().map(|set| (set.firstgid.max(1), set)).collect();
        Self { file: file.to_owned(), listed, opened: BTreeMap::new(), known: BTreeMap::new() }
    }

    pub fn cell(
        &mut self,
        import: &mut Import,
        tiles: &mut Tiles,
        gid: u32,
    ) -> Result<Cell, LoadError> {
        let number = gid & NUMBER;
        let tile = match self.known.get(&number) {
            _ if number == 0 => None,
            Some(&known) => known,
            None => {
                import.assets.spend(2 * size_of::<Tile>() as u64, import.file)?;
                let found = self.find(import, tiles, number)?;
                tiles.unknown = tiles.unknown.or(found.is_none().then_some(number));
                *self.known.entry(number).or_insert(found)
            }
        };
        let flips = [31, 30, 29].map(|bit| gid >> bit & 1 == 1);
        Ok(tile.map(|tile| Cell::new(tile, flips)).unwrap_or_default())
    }

    fn find(
        &mut self,
        import: &mut Import,
        tiles: &mut Tiles,
        number: u32,
    ) -> Result<Option<u32>, LoadError> {
        let Some((&first, listed)) = self.listed.range_mut(..=number).next_back() else {
            return Ok(None);
        };
        let open = match self.opened.get(&first) {
            Some(open) => open,
            None => self.opened.entry(first).or_insert(OpenSet::new(
                import,
                &self.file,
                std::mem::take(listed),
            )?),
        };
        let frame = open.frame(import, number - first)?;
        Ok(frame.map(|frame| tiles.add(frame, Some(&open.set))))
    }
}

impl OpenSet {
    fn new(import: &mut Import, from: &Path, listed: Tileset) -> Result<Self, LoadError> {
        let (file, mut set) = match &listed.source {
            Some(source) => linked(import, from, source)?,
            None => (from.to_owned(), listed),
        };
        set.tiles.sort_by_key(|tile| tile.id);
        if set.image.is_some() && set.tilewidth.min(set.tileheight) == 0 {
            return Err(LoadError::invalid(file, "a tileset's tiles have no size"));
        }
        let key = set.transparentcolor.as_deref();
        let image = set.image.as_ref().map(|name| image(import, &file, name, key)).transpose()?;
        Ok(Self { file, set: Rc::new(set), image })
    }

    fn frame(&self, import: &mut Import, id: u32) -> Result<Option<SpriteFrame>, LoadError> {
        let Tileset { tilewidth, tileheight, spacing, margin, columns, tiles, .. } = &*self.set;
        let Some(texture) = &self.image else {
            let listed = tiles.binary_search_by_key(&id, |tile| tile.id).ok().map(|at| &tiles[at]);
            let Some((tile, name)) = listed.and_then(|tile| Some((tile, tile.image.as_ref()?)))
            else {
                return Ok(None);
            };
            let texture = image(import, &self.file, name, None)?;
            let size = tile.width.zip(tile.height).map_or(texture.size(), |(x, y)| texels(x, y));
            return Ok(Some(SpriteFrame::rect(&texture, texels(tile.x, tile.y), size)));
        };
        let (size, margin) = (texels(*tilewidth, *tileheight), *margin as f32);
        let step = size + *spacing as f32;
        let fitting = ((texture.size().x - margin + *spacing as f32) / step.x) as u32;
        let columns = if *columns > 0 { *columns } else { fitting.max(1) };
        let origin = margin + texels(id % columns, id / columns) * step;
        Ok(Some(SpriteFrame::rect(texture, origin, size)).filter(SpriteFrame::lies_in_texture))
    }
}

impl Tiles {
    /// The new tile's index.
    pub fn add(&mut self, frame: SpriteFrame, set: Option<&Rc<Tileset>>) -> u32 {
        let mut tile = Tile::new(frame);
        if let Some(set) = set {
            let mut scale = Vec2::ONE;
            if set.tilerendersize.as_deref() == Some("grid") && tile.size.min_element() > 0.0 {
                scale = self.cell / tile.size;
                if set.fillmode.as_deref() == Some("preserve-aspect-fit") {
                    scale = Vec2::splat(scale.min_element());
                }
                tile.size *= scale;
                tile.offset = (self.cell - tile.size) * 0.5;
            }
            tile.offset += Vec2::new(set.tileoffset.x, -set.tileoffset.y) * scale;
        }
        self.list.push(tile);
        self.sets.push(set.cloned());
        self.list.len() as u32 - 1
    }
}

/// The tileset or template that `from` names, and its path.
pub(super) fn linked<T: serde::de::DeserializeOwned + FromXml>(
    import: &mut Import,
    from: &Path,
    reference: &str,
) -> Result<(PathBuf, T), LoadError> {
    let read = import.find(from, reference).and_then(|path| {
        let bytes = import.assets.read(&path)?;
        import.assets.spend(bytes.len() as u64, &path)?;
        let parsed = file::parse(&path, &bytes)
            .map_err(|error| Kind::Tileset.explain(&path, &bytes, error))?;
        Ok((path, parsed))
    });
    read.map_err(|error| error.within(from, T::ROOT))
}

/// `key` is the colour that stands for clear. Tiled shows its tiles unfiltered.
pub(super) fn image(
    import: &mut Import,
    from: &Path,
    reference: &str,
    key: Option<&str>,
) -> Result<SpriteTexture, LoadError> {
    let key = key.map(|key| codes(from, key)).transpose()?;
    let ink = key.map_or(Ink::Straight, |[r, g, b, _]| Ink::Keyed([r, g, b]));
    import.image(from, reference, Sampler::plain(Filter::Nearest), ink)
}

/// Red, green, blue and alpha, from `#RRGGBB` or `#AARRGGBB`.
pub(super) fn codes(file: &Path, text: &str) -> Result<[u8; 4], LoadError> {
    let digits = text.trim_start_matches('#');
    match (digits.len(), u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
        (6, Ok([_, r, g, b])) => Ok([r, g, b, u8::MAX]),
        (8, Ok([a, r, g, b])) => Ok([r, g, b, a]),
        _ => Err(LoadError::invalid(file, format!("{text:.40?} is not a colour such as #RRGGBB"))),
    }
}

pub(super) fn texels(x: u32, y: u32) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}
