//! Tetra3D's automatic subdivision.

use refrast::{format::input::ErrorKind, glam::Vec3};
use serde_json::{Value, json};

use crate::{build::Gltf, observe::Observe};

/// A triangle whose longest edge is 10, and a camera at `eye`.
pub fn floor(eye: [f32; 3], bands: Value, most: u32) -> Gltf {
    let mut gltf = Gltf::of(&[[0.0; 3], [8.0, 0.0, 0.0], [0.0, 6.0, 0.0]]);
    gltf.attribute("TEXCOORD_0", &[[0.0, 0.0], [8.0, 0.0], [0.0, 6.0]]);
    gltf.json["meshes"][0]["extras"] = json!({"t3dAutoSubdivide__": 1});
    gltf.json["scenes"][0]["extras"]["t3dGlobals__"] =
        json!({"t3dAutoSubdivisionLevels__": bands, "t3dMaxAutoSubdivisionCount__": most});
    let lens = json!({"yfov": 2, "znear": 0.1, "zfar": 50});
    gltf.add("cameras", json!({"type": "perspective", "perspective": lens}));
    gltf.root(json!({"camera": 0, "translation": eye}));
    gltf
}

#[test]
fn the_narrowest_band_that_reaches_a_triangle_sets_its_size() {
    let bands = json!([
        {"distance": 9, "maximumTriangleSize": 5},
        {"distance": 4, "maximumTriangleSize": 2},
    ]);
    let count = |eye, most| floor(eye, bands.clone(), most).load().geometry().triangles().len();
    // Over its face, beside an edge and beyond a corner.
    for (eye, expected) in [
        ([2.0, 2.0, 3.9], 64),
        ([2.0, 2.0, 4.1], 4),
        ([2.0, 2.0, 9.1], 1),
        ([4.0, -3.0, 2.0], 64),
        ([4.0, -3.0, 3.0], 4),
        ([-3.0, -3.0, 1.0], 4),
    ] {
        assert_eq!(count(eye, 5), expected, "{eye:?}");
    }
    assert_eq!([0, 2].map(|most| count([2.0, 2.0, 1.0], most)), [1, 16]);
}

#[test]
fn the_pieces_face_the_same_way_and_keep_their_coordinates() {
    let loaded = floor([0.0, 0.0, 9.0], json!([{}]), 2).load();
    assert_eq!(loaded.warnings, []);
    let areas = loaded.world_triangles().into_iter().map(|[a, b, c]| (b - a).cross(c - a) / 2.0);
    assert_eq!(Vec::from_iter(areas), [Vec3::Z * 1.5; 16]);
    let vertices = loaded.geometry().vertices();
    assert!(vertices.positions.iter().map(|&[x, y, _]| [x, y]).eq(vertices.uvs.iter().copied()));
}

#[test]
fn too_many_pieces_are_refused() {
    assert_eq!(floor([0.0; 3], json!([{}]), 99).error().kind(), ErrorKind::OverLimit);
}
