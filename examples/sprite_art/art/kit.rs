//! A libGDX atlas for a user interface: a panel that stretches, a coin, and a font's page.

use image::{Rgba, RgbaImage, imageops};

use super::{File, Files, pictures};

const ATLAS: &str = "\
kit.png
size:128,128
filter:Nearest,Nearest
panel
bounds:2,2,16,16
split:4,4,6,4
coin
bounds:2,20,24,24
kit_font
bounds:64,0,128,64
rotate:90
";

/// `font` is the font's own files. The kit's copy of it has no image but the atlas.
pub fn files(font: &Files) -> Files {
    let (mut page, mut files) = (RgbaImage::new(128, 128), Files::new());
    imageops::replace(&mut page, &panel(), 2, 2);
    for (_, coin) in pictures::all().iter().filter(|(name, _)| *name == "coin.png") {
        imageops::replace(&mut page, coin, 2, 20);
    }
    for (name, file) in font {
        match (name.as_str(), file) {
            ("font.png", File::Picture(glyphs)) => {
                imageops::replace(&mut page, &imageops::rotate270(glyphs), 64, 0);
            }
            ("font.fnt", File::Bytes(text)) => {
                let text = String::from_utf8_lossy(text).replace("font.png", "kit_font.png");
                files.push(("kit_font.fnt".into(), File::Bytes(text.into())));
            }
            _ => {}
        }
    }
    files.push(("kit.png".into(), File::Picture(page)));
    files.push(("kit.atlas".into(), File::Bytes(ATLAS.into())));
    files
}

/// A window with a title bar and cut corners.
fn panel() -> RgbaImage {
    RgbaImage::from_fn(16, 16, |x, y| {
        let (across, down) = (x.min(15 - x), y.min(15 - y));
        Rgba(match across.min(down) {
            _ if across + down < 2 => [0; 4],
            0 => [240, 240, 232, 255],
            _ if across + down == 2 => [240, 240, 232, 255],
            _ if y < 5 => [224, 128, 32, 255],
            _ => [64, 104, 216, 255],
        })
    })
}
