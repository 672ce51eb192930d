//! Where a font's pages are: in image files, or in frames of a sheet.

use std::path::{Path, PathBuf};

use super::{ALWAYS_ONE, Char, FontFile};
use crate::format::input::{ErrorKind, LoadError, extension, folder_of};
use crate::format::sprite_assets::{import::Import, ink::Ink, sampling::Sampler, sheet};
use crate::scene::sprite::{SpriteFrame, SpriteSheet, SpriteTexture};

const ALPHA: usize = 3;

#[derive(Clone, Copy)]
pub(in crate::format::sprite_assets) enum Pages<'a> {
    /// Image files or, where one is missing, a frame of whichever sheet has it.
    Files,
    Sheet(&'a SpriteSheet),
    Frame(&'a SpriteFrame),
}

impl Pages<'_> {
    /// The page that `glyph` lies in.
    pub(super) fn find(
        self,
        import: &mut Import,
        file: &FontFile,
        glyph: &Char,
    ) -> Result<SpriteFrame, LoadError> {
        let path = import.file;
        let Some(image) = file.pages.get(&glyph.page) else {
            let cause = format!("char {} is on page {}, which is not listed", glyph.id, glyph.page);
            return Err(LoadError::invalid(path, cause));
        };
        let names = frame_names(path, image, glyph.page, file.pages.len());
        let frame = match self {
            Self::Frame(frame) if file.pages.len() == 1 => Some(frame.clone()),
            Self::Frame(_) => {
                let cause = "the font has several pages, so it cannot lie in one frame";
                return Err(LoadError::invalid(path, cause));
            }
            Self::Sheet(sheet) => Some(in_sheet(sheet, &names).ok_or_else(|| {
                LoadError::invalid(path, format!("the sheet has no frame for the page {image:?}"))
            })?),
            Self::Files if import.lacks(path, image) => in_any_sheet(import, &names)?,
            Self::Files => None,
        };
        match frame {
            Some(_) if file.packed_channel(glyph).is_some() => {
                let cause = "a font that is packed into channels cannot lie in a sheet";
                Err(LoadError::new(ErrorKind::Unsupported, path, cause))
            }
            Some(frame) => Ok(frame),
            None => in_image(import, file, glyph, image).map(|page| SpriteFrame::whole(&page)),
        }
    }
}

fn in_image(
    import: &mut Import,
    file: &FontFile,
    glyph: &Char,
    image: &str,
) -> Result<SpriteTexture, LoadError> {
    // A font and its one page are often renamed together, and libGDX's skins go by that name.
    let own = format!("{}.png", import.file.file_stem().unwrap_or_default().to_string_lossy());
    let lacks = |name| import.lacks(import.file, name);
    let image = if file.pages.len() == 1 && lacks(image) && !lacks(&own) { &own } else { image };
    let mut read = |ink| import.image(import.file, image, Sampler::BILINEAR, ink);
    let in_channel = |channel| match file.is_outlined(ALPHA) || file.is_outlined(channel) {
        true => Ink::Outlined(channel),
        false => Ink::Channel(channel),
    };
    if let Some(channel) = file.packed_channel(glyph) {
        return read(in_channel(channel));
    }
    // BMFont saves an 8-bit page as a grey image, in which the grey stands for alpha.
    let page = read(Ink::Straight)?;
    let is_opaque_grey = |&[r, g, b, a]: &[u8; 4]| r == g && g == b && a == u8::MAX;
    if file.channels[ALPHA] != ALWAYS_ONE
        && page.texture().image.pixels().iter().all(is_opaque_grey)
    {
        return read(in_channel(0));
    }
    if file.is_outlined(ALPHA) { read(Ink::Outlined(ALPHA)) } else { Ok(page) }
}

/// What a packer may have called a page, best first. libGDX's skins go by the font's own name.
fn frame_names(font: &Path, image: &str, page: u16, pages: usize) -> Vec<String> {
    let last = image.rsplit(['/', '\\']).next().unwrap_or(image);
    let stem = last.rsplit_once('.').map_or(last, |(stem, _)| stem);
    let own = font.file_stem().unwrap_or_default().to_string_lossy();
    let mut names = [image, last, stem, &format!("{own}_{page}")].map(str::to_owned).to_vec();
    names.extend((pages == 1).then(|| own.into_owned()));
    names
}

/// The frame may be in a folder, if no other folder has one of that name.
fn in_sheet(sheet: &SpriteSheet, names: &[String]) -> Option<SpriteFrame> {
    let in_folder = |name: &String| {
        let mut found = sheet.frames().filter(|(whole, _)| whole.rsplit('/').next() == Some(name));
        found.next().filter(|_| found.next().is_none()).map(|(_, frame)| frame)
    };
    let exact = names.iter().find_map(|name| sheet.frame(name));
    exact.or_else(|| names.iter().find_map(in_folder)).cloned()
}

/// Sheets in the font's own folder come first, since many skins call their fonts alike.
fn in_any_sheet(import: &mut Import, names: &[String]) -> Result<Option<SpriteFrame>, LoadError> {
    let (files, folder) = (import.assets.options.files.clone(), folder_of(import.file));
    let real = |folder: &Path| files.canonical(&Path::new(".").join(folder)).ok();
    let loaded = import.assets.sheets.iter();
    let (mut found, elsewhere): (Vec<_>, Vec<_>) = loaded
        .filter_map(|(path, sheet)| Some((path.clone(), in_sheet(sheet, names)?)))
        .partition(|(path, _)| real(folder_of(path)) == real(folder));
    if found.is_empty() {
        let mut beside = files.list(&Path::new(".").join(folder)).unwrap_or_default();
        beside.sort();
        let beside = beside.iter().filter_map(|name| name.to_str());
        for name in
            beside.filter(|name| extension(name.as_ref()) == "atlas" && !name.starts_with("._"))
        {
            let atlas = import.find(import.file, name).and_then(|path| {
                let bytes = import.assets.read(&path)?;
                Ok((sheet::read(import, &path, &bytes)?, path))
            });
            let (atlas, path) = atlas.map_err(|error| error.within(import.file, "texture"))?;
            found.extend(in_sheet(&atlas, names).map(|frame| (path, frame)));
        }
    }
    only(import.file, if found.is_empty() { elsewhere } else { found })
}

fn only(
    font: &Path,
    mut found: Vec<(PathBuf, SpriteFrame)>,
) -> Result<Option<SpriteFrame>, LoadError> {
    found.dedup_by(|(_, one), (_, other)| one == other);
    if let [(one, _), (other, _), ..] = &found[..] {
        let (one, other) = (one.display(), other.display());
        let cause =
            format!("its page is a frame of both {one} and {other}; give the font a `sheet`");
        return Err(LoadError::invalid(font, cause));
    }
    Ok(found.pop().map(|(_, frame)| frame))
}
