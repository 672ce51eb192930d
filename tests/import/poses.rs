//! Morph targets and skins.

use refrast::glam::{Mat4, Vec3};
use serde_json::json;

use crate::{
    build::{Gltf, TRIANGLE},
    materials::unlit,
    observe::{Observe, WHITE, assert_near, code},
};

#[test]
fn morph_weights_come_from_the_node_or_else_the_mesh() {
    let mut gltf = Gltf::of(&TRIANGLE);
    gltf.attribute("COLOR_0", &[[0.0; 3]; 3]);
    gltf.primitive()["targets"] = json!([
        {"POSITION": gltf.floats(&[[4.0, 0.0, 0.0]; 3]), "COLOR_0": gltf.floats(&[[1.0; 3]; 3])},
        {"POSITION": gltf.floats(&[[0.0, 0.0, 8.0]; 3])},
    ]);
    gltf.json["meshes"][0]["weights"] = json!([0.5, 0.25]);
    gltf.root(json!({"mesh": 0, "weights": [0, -1]}));
    gltf.root(json!({"mesh": 0, "weights": [0, 0]}));
    let loaded = gltf.load();
    let corners: Vec<_> = loaded.world_triangles().iter().map(|t| t[0].to_array()).collect();
    assert_eq!(corners, [[2.0, 0.0, 2.0], [0.0, 0.0, -8.0], [0.0; 3]]);
    assert_eq!(loaded.geometry().vertices().colors[0], [0.5, 0.5, 0.5, 1.0]);
}

/// Joint 0 has moved by 2 along z. Joint 1, bound at (1, 0, 0), has also turned a quarter about z.
pub fn skinned() -> Gltf {
    let mut gltf = Gltf::of(&[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    gltf.attribute("NORMAL", &[[1.0, 0.0, 0.0]; 3]);
    gltf.primitive()["attributes"]["JOINTS_0"] =
        json!(gltf.accessor(&[0, 1, 0, 0].repeat(3), 5121, 4, 3));
    gltf.attribute(
        "WEIGHTS_0",
        &[[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.4, 0.4, 0.0, 0.0]],
    );
    let elbow = gltf.add("nodes", json!({"translation": [1, 0, 0], "rotation": [0, 0, 1, 1]}));
    let shoulder = gltf.root(json!({"translation": [0, 0, 2], "children": [elbow]}));
    let binds = gltf
        .floats(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)].map(|m| m.to_cols_array()));
    gltf.add("skins", json!({"joints": [shoulder, elbow], "inverseBindMatrices": binds}));
    gltf.json["nodes"][0]["skin"] = json!(0);
    gltf
}

#[test]
fn joints_place_a_skinned_mesh_whatever_its_node_says() {
    let mut gltf = skinned();
    assert_near(gltf.load().geometry().vertices().normals[1], [0.0, 1.0, 0.0]);
    gltf.json["nodes"][0]["translation"] = json!([7, 8, 9]);
    gltf.json["nodes"][0]["scale"] = json!([0.5, 2, 3]);
    let [a, b, c] = gltf.load().world_triangles()[0];
    assert_near(a, [0.0, 0.0, 2.0]);
    assert_near(b, [1.0, 1.0, 2.0]);
    assert_near(c, [1.5, 0.5, 2.0]);
}

#[test]
fn a_second_set_of_joints_counts() {
    let mut gltf = skinned();
    gltf.primitive()["attributes"]["JOINTS_1"] = json!(gltf.accessor(&[0; 12], 5121, 4, 3));
    gltf.attribute("WEIGHTS_1", &[[1.0, 0.0, 0.0, 0.0]; 3]);
    assert_near(gltf.load().world_triangles()[0][1], [1.5, 0.5, 2.0]);
}

#[test]
fn a_joint_out_of_range_is_an_error() {
    let mut gltf = skinned();
    gltf.json["skins"][0]["joints"] = json!([2]);
    assert_eq!(gltf.error().cause(), "there is no joint 1: the skin has 1");
}

#[test]
fn morphed_colours_are_clamped() {
    let mut gltf = Gltf::swatch(unlit([0.25, 0.25, 0.25, 1.0]));
    gltf.attribute("COLOR_0", &[[1.0; 3]; 4]);
    gltf.primitive()["targets"] = json!([{"COLOR_0": gltf.floats(&[[1.0, -2.0, -0.5]; 4])}]);
    gltf.json["meshes"][0]["weights"] = json!([1]);
    assert_eq!(gltf.load().center(), [code(0.25), 0, code(0.125), 255]);
}

#[test]
fn no_transform_of_its_node_or_mirror_of_its_joints_hides_a_skinned_mesh() {
    let mut gltf = Gltf::swatch(unlit([1.0; 4]));
    gltf.attribute("JOINTS_0", &[[0.0; 4]; 4]);
    gltf.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 4]);
    let joint = gltf.root(json!({}));
    gltf.json["nodes"][0]["skin"] = json!(gltf.add("skins", json!({"joints": [joint]})));
    gltf.json["nodes"][0]["rotation"] = json!([1, 2, 3, 4]);
    for joint_scale in [[1, 1, 1], [-1, 1, 1]] {
        for scale in [[0.0; 3], [1.0, 1.0, 0.0], [1.0, 1e-9, 1.0], [-1.0, 1.0, 1.0], [1e-20; 3]] {
            gltf.json["nodes"][0]["scale"] = json!(scale);
            gltf.json["nodes"][joint]["scale"] = json!(joint_scale);
            let loaded = gltf.load();
            assert_eq!(
                (loaded.picture(4).pixels(), loaded.warned()),
                (&[WHITE; 16][..], vec![]),
                "{scale:?}"
            );
        }
    }
}

#[test]
fn each_joint_turns_a_normal_before_they_are_blended() {
    let mut gltf = skinned();
    gltf.attribute("NORMAL", &[[0.6, 0.0, 0.8]; 3]);
    let normals = |gltf: &Gltf| gltf.load().geometry().vertices().normals.clone();
    assert_near(normals(&gltf)[2], Vec3::new(0.3, 0.3, 0.8).normalize().into());
    gltf.json["nodes"][1]["scale"] = json!([1, 1, 4]);
    assert_near(normals(&gltf)[1], Vec3::new(0.0, 0.6, 0.2).normalize().into());
}
