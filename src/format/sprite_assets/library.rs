//! Reads a scene's sprite files, and each of their images once.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::bmfont::FontFile;
use super::ink::Ink;
use super::sheet::SheetFile;
use crate::draw::{ColorSpace, Filter, Texture, Wrap};
use crate::format::input::{
    ErrorKind, LoadError, LoadOptions, Root, Warning, decode_image, folder_of, image_size, limits,
    resolve,
};
use crate::scene::sprite::{BitmapFont, SpriteSheet, SpriteTexture, Typeface};

/// The bytes in a sheet's, a bitmap font's or a typeface's own file.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Loads what sprites are made of.
///
/// As in Cocos2D, an image file is one texture however often it is named, so a font and a sheet
/// that share an image batch together. A sheet or font can name only images in its own folder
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
    options: LoadOptions,
    space: ColorSpace,
    /// By canonical path, whether the filter is bilinear, and how the pixels were read.
    textures: BTreeMap<(PathBuf, bool, Ink), SpriteTexture>,
    decoded_bytes: u64,
    warnings: Vec<Warning>,
}

impl SpriteAssets {
    /// For a scene that works in `space`.
    pub fn new(options: &LoadOptions, space: ColorSpace) -> Self {
        let (textures, warnings) = Default::default();
        Self { options: options.clone(), space, textures, decoded_bytes: 0, warnings }
    }

    /// A PNG or JPEG file, clamped at its edges and named after the file.
    pub fn texture(&mut self, path: &Path, filter: Filter) -> Result<SpriteTexture, LoadError> {
        self.image(path, filter, Ink::Straight)
    }

    /// A `.plist` sprite sheet of format 0 to 3, as an XML, binary or ASCII property list.
    pub fn sheet(&mut self, path: &Path, filter: Filter) -> Result<SpriteSheet, LoadError> {
        let sheet = SheetFile::parse(path, &self.read(path)?)?;
        let ink = if sheet.premultiplied { Ink::Premultiplied } else { Ink::Straight };
        let texture = self.named_image(path, &sheet.image, filter, ink)?;
        sheet.into_sheet(texture, &mut self.warnings)
    }

    /// A BMFont `.fnt` file in its text, XML or binary form.
    pub fn bitmap_font(&mut self, path: &Path, filter: Filter) -> Result<BitmapFont, LoadError> {
        let font = FontFile::parse(path, &self.read(path)?)?;
        let mut warnings = Vec::new();
        let font =
            font.build(|image, ink| self.named_image(path, image, filter, ink), &mut warnings);
        self.warnings.append(&mut warnings);
        font
    }

    /// A TrueType or OpenType file.
    pub fn typeface(&mut self, path: &Path) -> Result<Typeface, LoadError> {
        Typeface::from_bytes(self.read(path)?).map_err(|error| LoadError::invalid(path, error))
    }

    /// What may not show as its author meant, in all the files that were read.
    pub fn into_warnings(self) -> Vec<Warning> {
        self.warnings
    }

    /// The bytes that all that was read takes.
    pub(crate) fn decoded_bytes(&self) -> u64 {
        self.decoded_bytes
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, LoadError> {
        let bytes = self.options.read_at_most(path, MAX_FILE_BYTES)?;
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
            return Err(LoadError::invalid(path, "this is UTF-16 text; save the file as UTF-8"));
        }
        Ok(bytes)
    }

    /// The image that `file` names as `reference`.
    fn named_image(
        &mut self,
        file: &Path,
        reference: &str,
        filter: Filter,
        ink: Ink,
    ) -> Result<SpriteTexture, LoadError> {
        let (files, path) = (&*self.options.files, resolve(folder_of(file), reference));
        Root::new(files, file, self.options.asset_root.as_deref())?
            .admit(files, &path)
            .and_then(|()| self.image(&path, filter, ink))
            .map_err(|error| error.within(file, "texture"))
    }

    fn image(&mut self, path: &Path, filter: Filter, ink: Ink) -> Result<SpriteTexture, LoadError> {
        // A file that has no canonical path cannot be read either, and reading says why.
        let file = self.options.files.canonical(path).unwrap_or_else(|_| path.to_owned());
        let key = (file, filter == Filter::Bilinear, ink);
        if let Some(texture) = self.textures.get(&key) {
            return Ok(texture.clone());
        }
        let bytes = self.options.read(path)?;
        let size = image_size(&bytes).map_err(|error| error.in_file(path))?;
        self.decoded_bytes += 4 * size.pixels() as u64;
        if self.decoded_bytes > limits::DECODED_BYTES {
            let limit = limits::DECODED_BYTES;
            let cause = format!("the sprites' textures are over the limit of {limit} bytes in all");
            return Err(LoadError::new(ErrorKind::OverLimit, path, cause));
        }
        let image = ink.straighten(decode_image(&bytes).map_err(|error| error.in_file(path))?);

        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let texture =
            SpriteTexture::new(Texture::new(&*name, image, filter, Wrap::Clamp), self.space);
        self.textures.insert(key, texture.clone());
        Ok(texture)
    }
}
