//! Loading, drawing and the files that scenes name.

use std::path::{Path, PathBuf};

use refrast::draw::{DrawList, Image, Size};
use refrast::format::input::{LoadError, LoadOptions, MemoryFiles, Overrides};
use refrast::format::output::{Compression, encode_png};
use refrast::format::scene_file::{self, Document};
use refrast::raster::{Rasterizer, Renderer};
use refrast::scene::{Model, Scene, sprite};
use serde_json::{Value, json};

/// A scene that uses every section of the format.
pub const TOUR: &str = include_str!("tour.json");

const SHEET: &str = r#"{ frames = { "idle.png" = { x = 0; y = 0; width = 2; height = 4;
    offsetX = 0; offsetY = 0; originalWidth = 2; originalHeight = 4; }; }; }"#;

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files that the tour and the manual name, in `folder`.
pub fn files_in(folder: &str) -> MemoryFiles {
    let shades = |x, y| [60 * x as u8, 60 * y as u8, 200, 255];
    let png =
        encode_png(&Image::from_fn(Size::new(4, 4).unwrap(), shades), true, Compression::Fast);
    let digit = |id| {
        format!(
            "char id={id} x=0 y=0 width=3 height=4 xoffset=0 yoffset=0 xadvance=4 page=0 chnl=15\n"
        )
    };
    let font = "info face=\"ui\" size=4\ncommon lineHeight=5 base=4 scaleW=4 scaleH=4 pages=1\n\
        page id=0 file=\"tiles.png\"\n";
    let font = font.to_owned() + &(48..58).map(digit).collect::<String>();
    let folder = Path::new(folder);
    MemoryFiles::default()
        .with(folder.join("tiles.png"), png.clone())
        .with(folder.join("knight.png"), png)
        .with(folder.join("knight.plist"), SHEET)
        .with(folder.join("ui.fnt"), font)
        .with(folder.join("prop.glb"), one_triangle_glb("prop"))
        .with(folder.join("level.glb"), one_triangle_glb("wall"))
        .with(folder.join("worm.gltf"), include_str!("../../corpus/import/gltf/assets/worm.gltf"))
}

fn one_triangle_glb(node: &str) -> Vec<u8> {
    let corners = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "name": node }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36 }],
    });
    let mut text = gltf.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + corners.len())].concat();
    [&header, &word(text.len())[..], b"JSON", &text, &word(36), b"BIN\0", &corners].concat()
}

pub fn options() -> LoadOptions {
    LoadOptions::with_files(files_in(""))
}

pub fn try_text(text: &str) -> Result<Document, LoadError> {
    scene_file::from_json(text, "", &options())
}

/// Loads `keys`, with a version and the meshes `box` and `card` unless it has its own.
pub fn try_load(keys: Value) -> Result<Document, LoadError> {
    try_text(&completed(keys))
}

/// [`load`], with a caller's overrides.
pub fn load_with(keys: Value, change: impl FnOnce(&mut Overrides)) -> Document {
    let mut options = options();
    change(&mut options.overrides);
    scene_file::from_json(&completed(keys), "", &options).unwrap_or_else(|error| panic!("{error}"))
}

fn completed(mut keys: Value) -> String {
    keys["version"] = json!(1);
    if keys.get("meshes").is_none() {
        keys["meshes"] = json!({ "box": { "cube": {} }, "card": { "quad": {} } });
    }
    keys.to_string()
}

pub fn load(keys: Value) -> Document {
    try_load(keys).unwrap_or_else(|error| panic!("{error}"))
}

/// The last frame of [`load`].
pub fn scene(keys: Value) -> Scene {
    load(keys).frames.pop().unwrap().scene
}

pub fn model<'a>(scene: &'a Scene, name: &str) -> &'a Model {
    scene.model(scene.find(name).unwrap_or_else(|| panic!("no model {name}"))).unwrap()
}

pub fn node<'a>(scene: &'a Scene, name: &str) -> &'a sprite::Node {
    scene.sprites.get(scene.sprites.find(name).unwrap_or_else(|| panic!("no node {name}"))).unwrap()
}

pub fn plan(scene: &Scene) -> DrawList {
    refrast::plan::draw_list(scene, &Default::default()).unwrap()
}

/// The objects in each draw call, joined with spaces.
pub fn calls(scene: &Scene) -> Vec<String> {
    plan(scene).objects_by_call().iter().map(|names| names.join(" ")).collect()
}

pub fn draw(scene: &Scene) -> Picture {
    Picture(
        Renderer::new(Rasterizer::Fast).with_threads(1).render(&plan(scene)).unwrap().to_image(),
    )
}

/// The frames of a scene in corpus/basics.
pub fn basic_scenes(name: &str) -> Vec<Scene> {
    let path = in_project(&format!("corpus/basics/{name}.json"));
    let document = scene_file::load(path, &LoadOptions::default()).unwrap();
    assert_eq!(document.warnings, []);
    document.frames.into_iter().map(|frame| frame.scene).collect()
}

pub fn basic(name: &str) -> Picture {
    draw(&basic_scenes(name)[0])
}

#[derive(Debug, PartialEq)]
pub struct Picture(pub Image);

impl Picture {
    pub fn rgb(&self, x: u32, y: u32) -> [u8; 3] {
        let [r, g, b, _] = self.0.get(x, y).unwrap();
        [r, g, b]
    }

    /// Every pixel's position and colour.
    pub fn pixels(&self) -> impl Iterator<Item = (u32, u32, [u8; 3])> {
        let size = self.0.size();
        (0..size.height()).flat_map(move |y| (0..size.width()).map(move |x| (x, y, self.rgb(x, y))))
    }

    pub fn count(&self, color: [u8; 3]) -> usize {
        self.pixels().filter(|pixel| pixel.2 == color).count()
    }

    /// Left, top, width and height of the box around the pixels that pass `test`.
    pub fn box_where(&self, test: impl Fn([u8; 3]) -> bool) -> [u32; 4] {
        let (xs, ys): (Vec<u32>, Vec<u32>) =
            self.pixels().filter(|pixel| test(pixel.2)).map(|(x, y, _)| (x, y)).unzip();
        let ends = |all: &[u32]| (*all.iter().min().unwrap(), all.iter().max().unwrap() + 1);
        let ((left, right), (top, bottom)) = (ends(&xs), ends(&ys));
        [left, top, right - left, bottom - top]
    }

    pub fn box_of(&self, color: [u8; 3]) -> [u32; 4] {
        self.box_where(|found| found == color)
    }

    /// Checks a pixel against exact channels from 0 to 255, allowing only for rounding.
    #[track_caller]
    pub fn assert_rounds(&self, x: u32, y: u32, exact: [f64; 3]) {
        let found = self.rgb(x, y);
        let close = found.iter().zip(exact).all(|(&code, e)| (f64::from(code) - e).abs() <= 0.6);
        assert!(close, "({x}, {y}) is {found:?}, not {exact:?}");
    }
}

/// The colours of corpus/basics.
pub const BACKGROUND: [u8; 3] = [0x10, 0x18, 0x20];
pub const RED: [u8; 3] = [0xe0, 0x40, 0x30];
pub const GREEN: [u8; 3] = [0x40, 0xc0, 0x60];
pub const BLUE: [u8; 3] = [0x30, 0x70, 0xe0];
pub const YELLOW: [u8; 3] = [0xf0, 0xc0, 0x30];

/// The point that a pixel's centre shows under that corpus's usual camera: 20 pixels to a unit.
pub fn world(x: u32, y: u32) -> (f64, f64) {
    ((f64::from(x) - 79.5) / 20.0, (59.5 - f64::from(y)) / 20.0)
}
