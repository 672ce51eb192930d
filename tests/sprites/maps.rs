//! Tiled's maps: their encodings, where their tiles go, and culling by range.

use std::io::Write;

use ::image::{Rgba, RgbaImage};
use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::write::{GzEncoder, ZlibEncoder};
use proptest::prelude::*;
use refrast::format::input::{ErrorKind, LoadError, MemoryFiles};
use refrast::format::sprite_assets::Sampling;
use refrast::glam::{BVec2, Vec2, vec2};
use refrast::plan::{self, Options};
use refrast::scene::{Scene, sprite::*};

use crate::support::*;

const SET: &str =
    r#"<tileset firstgid="1" tilewidth="2" tileheight="2"><image source="t.png"/></tileset>"#;
const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const TRANSPOSE: u32 = 1 << 29;

/// Two tiles of 2 by 2. A texel's red is 10 times its tile's number, plus 0 to 3 in reading order.
fn files() -> MemoryFiles {
    let red = |x: u32, y: u32| (10 * (x / 2 + 1) + x % 2 + 2 * y) as u8;
    MemoryFiles::default()
        .with("art/t.png", png(RgbaImage::from_fn(4, 2, |x, y| Rgba([red(x, y), 0, 0, 255]))))
}

fn tmx(attributes: &str, body: &str) -> String {
    format!(
        r#"<map {attributes} orientation="orthogonal" width="2" height="2" tilewidth="2" tileheight="2">{body}</map>"#
    )
}

fn layer(attributes: &str, numbers: &str) -> String {
    format!(r#"<layer {attributes} name="ground"><data encoding="csv">{numbers}</data></layer>"#)
}

fn load_among(files: MemoryFiles, bytes: impl Into<Vec<u8>>) -> Result<Scene, LoadError> {
    let map = assets_in(files.with("art/map", bytes))
        .tile_map("art/map".as_ref(), Sampling::default())?;
    Ok(scene([Node::new("map", Content::TileMap(map))]))
}

fn load(bytes: impl Into<Vec<u8>>) -> Result<Scene, LoadError> {
    load_among(files(), bytes)
}

/// The red of the bottom left 4 by 4 pixels, top row first.
fn reds(scene: &Scene) -> [[u8; 4]; 4] {
    let picture = scene.picture();
    [3, 2, 1, 0].map(|y| [0, 1, 2, 3].map(|x| picture.rgb(x, y)[0]))
}

#[test]
fn every_encoding_gives_the_same_tiles() {
    let numbers = [1, 0, 2 | FLIP_X, 2];
    let (bytes, csv) =
        (numbers.map(u32::to_le_bytes).concat(), numbers.map(|n| n.to_string()).join(",\r\n"));
    let (mut zlib, mut gzip) = (
        ZlibEncoder::new(Vec::new(), Default::default()),
        GzEncoder::new(Vec::new(), Default::default()),
    );
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let json = |layer: String| {
        format!(
            r#"{{"orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 2, "tileheight": 2, "layers": [{{{layer}}}],
            "tilesets": [{{"firstgid": 1, "tilewidth": 2, "tileheight": 2, "image": "T.PNG", "tiles": {{"0": {{}}}}}}]}}"#
        )
    };
    let elements = numbers
        .map(|gid| if gid == 0 { "<tile/>".into() } else { format!("<tile gid=\"{gid}\"/>") })
        .concat();
    let chunk = format!(r#"<chunk x="-16" y="32" width="2" height="2">{csv}</chunk>"#);
    let mut forms = vec![
        tmx("", &(SET.to_owned() + &layer("", &csv))),
        tmx("", &format!("{SET}<layer><data>{elements}</data></layer>")),
        tmx("infinite=\"1\"", &(SET.to_owned() + &layer("", &chunk))),
        tmx(
            "",
            &format!(
                r#"<tileset firstgid="1" source="sets\t.tsx"/><group>{}</group>"#,
                layer("", &csv)
            ),
        ),
        json(format!(r#""data": [{csv}]"#)),
    ];
    for (compression, stored) in [
        ("", bytes),
        ("zlib", zlib.finish().unwrap()),
        ("gzip", gzip.finish().unwrap()),
        ("zstd", zstd),
    ] {
        let text = STANDARD.encode(stored);
        let data =
            format!("<data encoding=\"base64\" compression=\"{compression}\">\n  {text}\n </data>");
        forms.push(tmx("", &format!("{SET}<layer>{data}</layer>")));
        forms.push(json(format!(
            r#""encoding": "base64", "compression": "{compression}", "data": "{text}""#
        )));
    }
    let files = files().with("art/sets/t.tsx", SET.replace("t.png", "../t.png"));
    for text in forms {
        let utf_16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.clone().into_bytes(), utf_16] {
            let scene = load_among(files.clone(), bytes)
                .unwrap_or_else(|error| panic!("{error} in {text}"));
            assert_eq!(
                reds(&scene),
                [[10, 11, 0, 0], [12, 13, 0, 0], [21, 20, 20, 21], [23, 22, 22, 23]],
                "{text}"
            );
        }
    }
}

#[test]
fn a_tile_is_transposed_first_and_then_mirrored() {
    let numbers = [FLIP_Y, TRANSPOSE, TRANSPOSE | FLIP_X, TRANSPOSE | FLIP_Y]
        .map(|flags| (1 | flags).to_string());
    let scene = load(tmx("", &(SET.to_owned() + &layer("", &numbers.join(","))))).unwrap();
    assert_eq!(
        reds(&scene),
        [[12, 13, 10, 12], [10, 11, 11, 13], [12, 10, 11, 13], [13, 11, 10, 12]]
    );
}

#[test]
fn groups_hand_down_offset_opacity_and_visibility() {
    let (moved, hidden) = (layer(r#"offsety="1""#, "2,0,0,0"), layer(r#"visible="0""#, "1,1,1,1"));
    let scene =
        load(tmx("", &format!(r#"{SET}<group offsetx="1" opacity="0.5">{moved}{hidden}</group>"#)))
            .unwrap();
    assert_eq!(scene.corners(), [[[1.0, 1.0], [3.0, 1.0], [3.0, 3.0], [1.0, 3.0]]]);
    assert_eq!([reds(&scene)[1][1], reds(&scene)[2][1]], [10, 11]);
}

#[test]
fn an_isometric_map_draws_from_the_top_of_the_screen() {
    let text = r#"<map orientation="isometric" width="3" height="2" tilewidth="4" tileheight="2">"#;
    let scene = load(format!("{text}{SET}{}</map>", layer("", "1,1,1,1,1,1"))).unwrap();
    let corners: Vec<_> = scene.corners().iter().map(|quad| quad[0]).collect();
    assert_eq!(corners, [[2.0, 3.0], [0.0, 2.0], [4.0, 2.0], [2.0, 1.0], [6.0, 1.0], [4.0, 0.0]]);
}

#[test]
fn objects_and_images_lie_where_tiled_puts_them() {
    let template = format!(r#"<template>{SET}<object gid="2" width="4" height="2"/></template>"#);
    let objects = r#"<objectgroup><object template="a.tx" x="1" y="3" rotation="90"/><object gid="1" x="5" y="2"/>
        <object x="0" y="0" width="9" height="9"/></objectgroup><imagelayer offsetx="1"><image source="t.png"/></imagelayer>"#;
    let scene =
        load_among(files().with("art/a.tx", template), tmx("", &(SET.to_owned() + objects)));
    let list = plan::draw_list(&scene.unwrap(), &Options::new().with_culling(false)).unwrap();
    let positions = &list.geometry(&list.items()[0]).vertices().positions;
    let ends: Vec<_> = positions.iter().step_by(2).map(|&[x, y, _]| [x, y]).collect();
    assert_eq!(ends, [[5.0, 2.0], [7.0, 4.0], [1.0, 1.0], [3.0, -3.0], [1.0, 2.0], [5.0, 4.0]]);
}

#[test]
fn a_pick_names_the_layer_and_the_cell_and_layers_share_a_call() {
    let roofs = layer("", "0,0,0,2").replace("ground", "roofs");
    let scene = load(tmx("", &format!("{SET}{}{roofs}", layer("", "1,1,1,1")))).unwrap();
    let picture = scene.picture();
    let pick = |x, y| {
        let source = picture.frame.pick(&picture.list, x, HEIGHT - 1 - y).unwrap().source;
        format!("{} {} {}", source.object, source.mesh.unwrap(), source.instance.unwrap())
    };
    assert_eq!([pick(3, 3), pick(3, 0), scene.calls()], ["map ground 1", "map roofs 3", "map"]);
}

#[test]
fn culling_by_range_keeps_exactly_the_tiles_that_touch_the_screen() {
    // A map without area has no range of tiles, and nothing to show.
    let scale = prop_oneof![-2.0..-0.05_f32, 0.05..2.0_f32];
    let pose = (-90.0..90.0_f32, -90.0..90.0_f32, 0.0..360.0_f32, scale);
    for_all(
        100,
        (pose, any::<[bool; 3]>(), 1..20_u32, 1..20_u32),
        |(pose, flags, columns, rows)| {
            let orientation =
                if flags[0] { Orientation::Isometric } else { Orientation::Orthogonal };
            let mut grid = Grid::new(orientation, [columns, rows], vec2(8.0, 4.0));
            grid.reversed = BVec2::new(flags[1], flags[2]);
            let tile = Tile::new(SpriteFrame::whole(&A))
                .with(|tile| (tile.size, tile.offset) = (vec2(9.0, 30.0), vec2(-20.0, 7.0)));
            let cells = (0..columns * rows).map(|at| Cell::new(0, [false, false, at % 3 == 0]));
            let layer = TileLayer::new("all", cells.collect())
                .with(|layer| layer.offset = vec2(13.0, -21.0));
            let mut node = Node::new(
                "map",
                Content::TileMap(TileMap::new(grid, vec![tile], vec![layer]).unwrap()),
            );
            (node.position, node.rotation, node.scale) =
                (vec2(pose.0, pose.1), Vec2::splat(pose.2), vec2(pose.3, 1.0));
            let scene = scene([node]);
            let all = plan::draw_list(&scene, &Options::new().with_culling(false)).unwrap();
            let quads = all.geometry(&all.items()[0]).vertices().positions.chunks(4);
            assert_eq!(quads.len() as u32, columns * rows);
            let quads: Vec<Vec<_>> =
                quads.map(|quad| quad.iter().map(|&[x, y, _]| [x, y]).collect()).collect();
            let screen = [[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]];
            let screen = screen.map(|corner| corner.map(|along| along as f32));
            let overlaps = |quad: &[[f32; 2]], axis: Vec2| {
                let most = |all: &[[f32; 2]], axis: Vec2| {
                    all.iter().map(|&at| axis.dot(at.into())).fold(f32::MIN, f32::max)
                };
                [axis, -axis].iter().all(|&axis| most(quad, axis) + most(&screen, -axis) > 0.0)
            };
            // A turned tile may go either way where only its box touches the screen.
            let drawn = scene.corners();
            let is_kept = |quad: &&Vec<[f32; 2]>| {
                let sides = [1, 3].map(|next| Vec2::from(quad[next]) - Vec2::from(quad[0]));
                [Vec2::X, Vec2::Y].iter().all(|&axis| overlaps(quad, axis))
                    && (sides.iter().all(|side| overlaps(quad, side.perp()))
                        || drawn.contains(quad))
            };
            assert_eq!(drawn, Vec::from_iter(quads.iter().filter(is_kept).cloned()));
            assert_eq!(scene.list().stats(), all.stats());
        },
    );
}

#[test]
fn what_is_wrong_or_not_drawn_is_named() {
    let clean = tmx("", &(SET.to_owned() + &layer("", "1,1,1,1")));
    for (from, to, words, kind) in [
        (
            "1,1,1,1",
            "1,1,1",
            "layer \"ground\": it has 4 cells, but data for only 3",
            ErrorKind::Invalid,
        ),
        ("1,1,1,1", "1,x,1,1", "\"x\" is not a tile's number", ErrorKind::Invalid),
        ("orthogonal", "hexagonal", "this map is hexagonal", ErrorKind::Unsupported),
        (" width=\"2\"", " width=\"4000000000\"", "the limit is 67,108,864", ErrorKind::OverLimit),
        ("<layer", &"<group>".repeat(100), "groups nest", ErrorKind::OverLimit),
        ("t.png", "../t.png", "lies outside the map's folder", ErrorKind::OutsideRoot),
        (
            "firstgid",
            "source=\"../t.tsx\" firstgid",
            "lies outside the map's folder",
            ErrorKind::OutsideRoot,
        ),
        (&clean, SET, "this is a Tiled tileset, not a Tiled map", ErrorKind::Invalid),
        (&clean, r#"{"__header__": {"app": "LDtk"}}"#, "an LDtk project", ErrorKind::Unsupported),
    ] {
        let error = load(clean.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(words) && error.kind() == kind, "{error}");
    }
    let mut assets = assets_in(
        files().with("art/map", tmx("", &(SET.to_owned() + &layer("parallaxx=\"2\"", "1,1,1,3")))),
    );
    assets.tile_map("art/map".as_ref(), Sampling::default()).unwrap();
    let warnings: Vec<_> =
        assets.into_warnings().into_iter().map(|warning| warning.message).collect();
    assert_eq!(
        warnings,
        [
            "a layer's parallax factor is ignored",
            "tiles that no tileset has, first number 3, are left out"
        ]
    );
}

#[test]
fn damaged_maps_never_panic() {
    let add = |files: MemoryFiles, name| files.with(format!("art/{name}"), asset(name));
    let files = ["tiles.tsx", "tiles.png", "blocks.png"].into_iter().fold(files(), add);
    for name in ["garden.tmx", "isle.tmx"] {
        crate::damaged_files::survives(&files, &asset(name), usize::MAX, 200, |assets, path| {
            Some(vec![Content::TileMap(assets.tile_map(path, Sampling::default()).ok()?)])
        });
    }
}

#[test]
fn a_file_for_a_dense_screen_takes_the_image_with_its_suffix() {
    let red = |name: &str| {
        let dense = png(RgbaImage::from_pixel(4, 2, Rgba([200, 0, 0, 255])));
        let map = tmx("", &[SET, &layer("", "1,1,1,1")].concat());
        let mut assets = assets_in(files().with("art/t-hd.png", dense).with(name, map));
        let map = assets.tile_map(name.as_ref(), Sampling::default()).unwrap();
        reds(&scene([Node::new("map", Content::TileMap(map))]))[0][0]
    };
    assert_eq!(["art/a.tmx", "art/a-hd.tmx", "art/a-ipad.tmx"].map(red), [10, 200, 10]);
}

#[test]
fn a_fault_in_json_is_told_without_rusts_types() {
    let cases = [
        (r#"{"width": "2"}"#, "expected a whole number that is not negative"),
        (r#"{"layers": [{"opacity": "half"}]}"#, "expected a number"),
        (r#"{"layers": [3]}"#, "expected an object"),
        (r#"{"layers": ["#, "the file ends too soon"),
    ];
    for (text, expected) in cases {
        let error = load(text).unwrap_err();
        assert!(error.cause().ends_with(expected), "{error}");
    }
}
