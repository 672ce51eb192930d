//! Every file of the sprite corpus's art.

mod font;
mod kit;
mod map;
pub mod pictures;
mod sheet;

use std::error::Error;

use image::RgbaImage;

pub enum File {
    /// Kept as pixels, since an encoder's bytes may change between its releases.
    Picture(RgbaImage),
    Bytes(Vec<u8>),
}

pub type Files = Vec<(String, File)>;

pub fn files() -> Result<Files, Box<dyn Error>> {
    let loose = pictures::all().into_iter().chain([("glow.png", pictures::glow())]);
    let mut files: Files = loose.map(|(name, image)| (name.into(), File::Picture(image))).collect();
    files.extend(sheet::files()?);
    let font = font::files()?;
    files.extend(kit::files(&font));
    files.extend(font);
    files.extend(map::files());
    Ok(files)
}
