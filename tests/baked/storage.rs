//! What textures and meshes take in a blob.

use refrast::raster::fixed::{Convention, Options};
use serde_json::{Value, json};

use crate::support::*;

const SIDE: u32 = 32;
const TEXELS: usize = (SIDE * SIDE) as usize;

fn textured(texel: impl Fn(u32) -> String, format: &str) -> Value {
    let pixels: Vec<_> = (0..SIDE * SIDE).map(texel).collect();
    json!({
        "size": [48, 48],
        "textures": { "t": { "size": [SIDE, SIDE], "pixels": pixels, "format": format } },
        "materials": { "m": { "texture": "t" } },
        "meshes": { "card": { "quad": {}, "material": "m" } },
        "models": [{ "mesh": "card", "repeat": { "count": 3, "offset": [0.2, 0.2, 0.2] } }],
    })
}

#[test]
fn a_texture_is_stored_once_in_the_fewest_bytes_that_keep_the_frame() {
    let photo = |at: u32| format!("#{:06x}", at.wrapping_mul(0x9e_3779) & 0xff_ffff);
    let holed = |at: u32| {
        if at.is_multiple_of(5) { "#00000000".into() } else { format!("0x{:04x}", at * 61) }
    };
    let few = |at: u32| photo(at % 16) + "80";
    for (keys, convention, bytes) in [
        (textured(photo, "rgba8"), Convention::Standard, 4 * TEXELS),
        (textured(photo, "rgb565"), Convention::Standard, 2 * TEXELS),
        (textured(photo, "rgba8"), Convention::Jet, 2 * TEXELS),
        (textured(holed, "rgba8"), Convention::Standard, 2 * TEXELS),
        (textured(few, "rgba8"), Convention::Standard, TEXELS + 4 * 16),
    ] {
        let (scene, mut options) = (load(keys), Options::default());
        options.convention = convention;
        let blob = bake(&scene, &options);
        let stored = blob.contents().texture_bytes;
        assert!((bytes..bytes + 40).contains(&stored), "{stored} bytes, not {bytes}");
        assert_same(&mut open(&blob), &scene, "textured");
    }
}

#[test]
fn a_mesh_is_stored_once_without_what_nothing_reads() {
    let bytes = |shading: &str, copies: u32| {
        let scene = load(json!({
            "size": [16, 16], "lights": [{ "ambient": {} }], "shading": shading,
            "meshes": { "box": { "cube": {} } }, "models": [{ "mesh": "box", "repeat": copies }],
        }));
        bake(&scene, &Options::default()).contents().mesh_bytes
    };
    assert_eq!(bytes("unlit", 1), bytes("unlit", 20));
    assert_eq!(bytes("gouraud", 1) - bytes("unlit", 1), 24 * 6);
    assert!(bytes("unlit", 1) < 24 * 13 + 12 * 6 + 80);
}

#[test]
fn a_mesh_with_more_than_65536_vertices_keeps_its_indices() {
    let scene = load(json!({
        "size": [16, 16], "limits": { "vertices": 70_000 },
        "meshes": {
            "big": { "positions": vec![[0, 0, 0]; 65_536].into_iter().chain([[1, 0, 0], [0, 1, 0]]).collect::<Vec<_>>(),
                "triangles": [[0, 65_536, 65_537]] } },
        "models": [{ "mesh": "big" }],
    }));
    let blob = bake(&scene, &Options::default());
    assert!(assert_same(&mut open(&blob), &scene, "long").pixels.contains(&0xffff));
}
