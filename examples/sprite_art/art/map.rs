//! Two of Tiled's maps, and their tiles.

use image::{Rgba, RgbaImage, imageops};

use super::{File, Files, pictures};

/// A tileset of its own, flipped tiles, a layer that is moved and faded, and a turned object.
const GARDEN: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="6" height="4" tilewidth="24" tileheight="24">
 <tileset firstgid="1" source="tiles.tsx"/>
 <layer name="ground" width="6" height="4">
  <data encoding="csv">
1,1,1,2,1,1,
1,1,1,2,1,1,
2,2,2,2,1,1,
1,1,1,1,1,1
</data>
 </layer>
 <layer name="things" width="6" height="4">
  <data encoding="csv">
3,2147483651,1073741827,0,536870915,2684354563,
0,0,0,0,0,0,
0,0,0,0,6,0,
6,0,0,0,0,0
</data>
 </layer>
 <layer name="ghosts" width="6" height="4" opacity="0.5" offsetx="6" offsety="-4">
  <data encoding="csv">
0,0,0,0,0,0,
0,0,0,0,0,0,
0,5,5,0,0,0,
0,0,0,0,0,0
</data>
 </layer>
 <objectgroup name="actors">
  <object id="7" gid="4" x="144" y="96" width="24" height="48" rotation="-90"/>
 </objectgroup>
</map>
"#;

const TILES: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="24" tileheight="24" spacing="2" margin="1" tilecount="7" columns="7">
 <image source="tiles.png" width="182" height="26"/>
</tileset>
"#;

/// Blocks that are taller than their cells, so that the order of drawing shows.
const ISLE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="isometric" width="5" height="4" tilewidth="32" tileheight="16">
 <tileset firstgid="1" name="blocks" tilewidth="32" tileheight="24" tilecount="2" columns="2">
  <tileoffset x="0" y="8"/>
  <image source="blocks.png" width="64" height="24"/>
 </tileset>
 <layer name="ground" width="5" height="4">
  <data encoding="csv">
2,1,1,1,1,
1,1,0,1,1,
1,1,1,1,0,
1,2,2,1,0
</data>
 </layer>
 <layer name="above" width="5" height="4" offsety="-8">
  <data encoding="csv">
0,0,0,2,0,
0,0,0,2,0,
0,0,0,0,0,
0,0,0,0,0
</data>
 </layer>
</map>
"#;

const GRASS: [u8; 3] = [96, 168, 88];
const SAND: [u8; 3] = [216, 192, 128];

pub fn files() -> Files {
    let texts = [("garden.tmx", GARDEN), ("tiles.tsx", TILES), ("isle.tmx", ISLE)];
    let mut files: Files = texts.map(|(name, text)| (name.into(), File::Bytes(text.into()))).into();
    files.push(("tiles.png".into(), File::Picture(tiles())));
    files.push(("blocks.png".into(), File::Picture(blocks())));
    files
}

fn shaded([r, g, b]: [u8; 3], eighths: u16) -> Rgba<u8> {
    let [r, g, b] = [r, g, b].map(|code| (u16::from(code) * eighths / 8) as u8);
    Rgba([r, g, b, 255])
}

/// Grass, sand and the pictures, with magenta between them that must never show.
fn tiles() -> RgbaImage {
    let side = pictures::SIDE;
    let ground = [GRASS, SAND].map(|color| {
        RgbaImage::from_fn(side, side, |x, y| shaded(color, if x.min(y) == 0 { 7 } else { 8 }))
    });
    let mut sheet = RgbaImage::from_pixel(7 * (side + 2), side + 2, Rgba([255, 0, 255, 255]));
    let all = ground.into_iter().chain(pictures::all().into_iter().map(|(_, picture)| picture));
    for (tile, column) in all.zip(0..) {
        imageops::replace(&mut sheet, &tile, 1 + column * i64::from(side + 2), 1);
    }
    sheet
}

fn blocks() -> RgbaImage {
    RgbaImage::from_fn(64, 24, |x, y| {
        let (color, x) = (if x < 32 { GRASS } else { SAND }, x % 32);
        // How far the diamond reaches above and below its middle.
        let half = x.min(31 - x) / 2 + 1;
        match y {
            _ if y + half < 8 || y >= 16 + half => Rgba([0; 4]),
            _ if y < 8 + half => shaded(color, 8),
            _ => shaded(color, if x < 16 { 6 } else { 4 }),
        }
    })
}
