//! Reads a scene's sprite files, and each of their images once.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::import::Import;
use super::ink::Ink;
use super::sampling::{Sampler, Sampling};
use super::{font, map, sheet};
use crate::draw::{ColorSpace, Mipmaps};
use crate::format::input::{
    ErrorKind, LoadError, LoadOptions, Warning, decode_image, identify, limits, measure_image,
};
use crate::scene::sprite::{
    BitmapFont, SpriteError, SpriteFrame, SpriteSheet, SpriteTexture, TileMap, Typeface,
};

/// The bytes in a sheet's, a font's or a map's own file.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Loads what sprites are made of.
///
/// As in Cocos2D, an image file is one texture however often it is named, so a font and a sheet
/// that share an image batch together. A sheet, font or map can name only files in its own folder
/// tree or under [`LoadOptions::asset_root`].
///
/// ```
/// use refrast::draw::{ColorSpace, Filter};
/// use refrast::format::{input::LoadOptions, sprite_assets::SpriteAssets};
/// use refrast::scene::sprite::{Content, Node, Sprite};
///
/// let mut assets = SpriteAssets::new(&LoadOptions::default(), ColorSpace::Gamma);
/// let sheet = assets.sheet("corpus/sprites/assets/sheet3.plist".as_ref(), Filter::Nearest)?;
/// let frame = sheet.frame("flag.png").ok_or("no such frame")?;
/// let flag = Node::new("flag", Content::Sprite(Sprite::new(frame.clone())));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct SpriteAssets {
    pub(super) options: LoadOptions,
    pub(super) space: ColorSpace,
    /// By canonical path.
    textures: BTreeMap<PathBuf, Vec<(Sampler, Ink, SpriteTexture)>>,
    /// Those that the caller has loaded, where a font's pages may lie.
    pub(super) sheets: Vec<(PathBuf, SpriteSheet)>,
    maps: BTreeMap<PathBuf, (Sampling, TileMap)>,
    decoded_bytes: u64,
    pub(super) warnings: Vec<Warning>,
}

impl SpriteAssets {
    /// For a scene that works in `space`.
    pub fn new(options: &LoadOptions, space: ColorSpace) -> Self {
        let (textures, sheets, maps, warnings) = Default::default();
        Self { options: options.clone(), space, textures, sheets, maps, decoded_bytes: 0, warnings }
    }

    /// An image file, clamped at its edges and named after the file.
    pub fn texture(
        &mut self,
        path: &Path,
        sampling: impl Into<Sampling>,
    ) -> Result<SpriteTexture, LoadError> {
        self.image(path, sampling.into().over(Sampler::BILINEAR), Ink::Straight)
    }

    /// A sprite sheet: Cocos2D's property list, TexturePacker's or Aseprite's JSON, libGDX's atlas
    /// or Starling's XML, told apart by content.
    pub fn sheet(
        &mut self,
        path: &Path,
        sampling: impl Into<Sampling>,
    ) -> Result<SpriteSheet, LoadError> {
        let bytes = self.read(path)?;
        let sheet =
            sheet::read(&mut Import::new(self, (path, "sheet"), sampling.into())?, path, &bytes)?;
        self.sheets.push((path.to_owned(), sheet.clone()));
        Ok(sheet)
    }

    /// A BMFont `.fnt` file in its text, XML or binary form.
    ///
    /// A page whose image is missing is looked for as a frame of that name: in the sheets that have
    /// been loaded, and then in the `.atlas` files beside the font.
    pub fn bitmap_font(
        &mut self,
        path: &Path,
        sampling: impl Into<Sampling>,
    ) -> Result<BitmapFont, LoadError> {
        self.font(path, sampling.into(), font::Pages::Files)
    }

    /// A BMFont file whose pages are the frames of `sheet` that are named after them.
    pub fn bitmap_font_on_sheet(
        &mut self,
        path: &Path,
        sheet: &SpriteSheet,
    ) -> Result<BitmapFont, LoadError> {
        self.font(path, Sampling::default(), font::Pages::Sheet(sheet))
    }

    /// A BMFont file whose one page is `frame`.
    pub fn bitmap_font_on_frame(
        &mut self,
        path: &Path,
        frame: &SpriteFrame,
    ) -> Result<BitmapFont, LoadError> {
        self.font(path, Sampling::default(), font::Pages::Frame(frame))
    }

    /// An orthogonal or isometric map of the Tiled editor, in XML (`.tmx`) or JSON (`.tmj`).
    pub fn tile_map(
        &mut self,
        path: &Path,
        sampling: impl Into<Sampling>,
    ) -> Result<TileMap, LoadError> {
        let sampling = sampling.into();
        if let Some((_, map)) = self.maps.get(path).filter(|(known, _)| *known == sampling) {
            return Ok(map.clone());
        }
        let bytes = self.read(path)?;
        let map = map::read(&mut Import::new(self, (path, "map"), sampling)?, &bytes)?;
        self.maps.insert(path.to_owned(), (sampling, map.clone()));
        Ok(map)
    }

    /// A TrueType or OpenType file.
    pub fn typeface(&mut self, path: &Path) -> Result<Typeface, LoadError> {
        let bytes = self.read(path)?;
        self.spend(bytes.len() as u64, path)?;
        let found = identify(&bytes).filter(|name| !name.ends_with("Type font"));
        Typeface::from_bytes(bytes).map_err(|error| {
            let named = found.map(|name| SpriteError::Typeface(format!("it is {name}")));
            LoadError::invalid(path, named.unwrap_or(error))
        })
    }

    /// What may not show as its author meant, in all the files that were read.
    pub fn into_warnings(self) -> Vec<Warning> {
        self.warnings
    }

    /// The bytes that all that was read takes.
    pub(crate) fn decoded_bytes(&self) -> u64 {
        self.decoded_bytes
    }

    fn font(
        &mut self,
        path: &Path,
        sampling: Sampling,
        pages: font::Pages,
    ) -> Result<BitmapFont, LoadError> {
        let bytes = self.read(path)?;
        font::read(&mut Import::new(self, (path, "font"), sampling)?, &bytes, pages)
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        self.options.read_at_most(path, MAX_FILE_BYTES)
    }

    /// Counts bytes that `file` is about to decode to.
    pub(super) fn spend(&mut self, bytes: u64, file: &Path) -> Result<(), LoadError> {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes);
        if self.decoded_bytes > limits::DECODED_BYTES {
            let limit = limits::DECODED_BYTES;
            let cause =
                format!("the sprites' files decode to over the limit of {limit} bytes in all");
            return Err(LoadError::new(ErrorKind::OverLimit, file, cause));
        }
        Ok(())
    }

    pub(super) fn image(
        &mut self,
        path: &Path,
        sampler: Sampler,
        ink: Ink,
    ) -> Result<SpriteTexture, LoadError> {
        // A file that has no canonical path cannot be read either, and reading says why.
        let file = self.options.files.canonical(path).unwrap_or_else(|_| path.to_owned());
        let mut known = self.textures.get(&file).into_iter().flatten();
        if let Some((.., texture)) = known.find(|known| (known.0, known.1) == (sampler, ink)) {
            return Ok(texture.clone());
        }
        let bytes = self.options.read(path)?;
        let base = 4 * measure_image(path, &bytes)?.pixels() as u64;
        self.spend(if sampler.mipmaps == Mipmaps::None { base } else { base + base / 3 }, path)?;
        let image = decode_image(&bytes).map_err(|error| error.in_file(path))?;

        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let texture = ink.premultiply(sampler.texture(&name, image), self.space);
        self.textures.entry(file).or_default().push((sampler, ink, texture.clone()));
        Ok(texture)
    }
}
