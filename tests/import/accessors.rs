//! Containers, buffers, accessors and primitive modes.

use base64::{Engine, prelude::BASE64_STANDARD};
use refrast::draw::{Color, Shading, Topology};
use serde_json::json;

use crate::{
    build::{Gltf, SQUARE, TRIANGLE, load_files},
    observe::Observe,
};

#[test]
fn a_buffer_may_be_stored_and_named_in_any_way() {
    let gltf = Gltf::of(&TRIANGLE);
    let base64 =
        format!("data:application/gltf-buffer;base64,{}", BASE64_STANDARD.encode(&gltf.buffer));
    let escaped: String = gltf.buffer.iter().map(|byte| format!("%{byte:02X}")).collect();
    let uris = [
        &base64,
        &format!("{}\r\n{}", &base64[..50], &base64[50..]),
        &format!("data:,{escaped}"),
        "sub%20dir/gr%C3%BCn%20100%25.bin",
        "sub dir/grün 100%.bin",
        ".\\sub dir\\grün 100%.bin",
        "../models/sub dir/grün 100%.bin",
    ];
    for uri in uris {
        let text = gltf.text(uri);
        let files =
            [("models/a.gltf", text.as_bytes()), ("models/sub dir/grün 100%.bin", &gltf.buffer)];
        assert_eq!(load_files(&files).unwrap().geometry().vertices().positions, TRIANGLE, "{uri}");
    }
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let gltf = Gltf::of(&TRIANGLE);
    let clean = gltf.text("a.bin");
    let variants = [
        ("a.gltf", format!("\u{feff}{clean}").into_bytes()),
        ("A.GLTF", clean.replace('\n', "\r\n").into_bytes()),
        ("a.gltf", clean.replace(": 0", ": 0.0").replace("5126", "5.126e3").into_bytes()),
        ("a.glb", clean.into_bytes()),
        ("a.gltf", gltf.glb()),
        ("a.glb", [gltf.glb(), vec![0; 7]].concat()),
    ];
    for (name, bytes) in variants {
        let loaded = load_files(&[(name, &bytes), ("a.bin", &gltf.buffer)]).unwrap();
        assert_eq!(loaded.geometry().vertices().positions, TRIANGLE);
        assert_eq!(loaded.warnings, []);
    }
}

#[test]
fn interleaved_attributes_follow_their_stride_and_offset() {
    let mut gltf = Gltf::of(&TRIANGLE);
    let rows: [[f32; 5]; 3] =
        [[1., 2., 3., 0.1, 0.2], [4., 5., 6., 0.3, 0.4], [7., 8., 9., 0.5, 0.6]];
    let bytes: Vec<u8> = rows.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    let view = gltf.view(&bytes);
    gltf.json["bufferViews"][view]["byteStride"] = json!(20);
    gltf.json["accessors"][0]["bufferView"] = json!(view);
    let uvs = json!({"bufferView": view, "byteOffset": 12, "componentType": 5126, "type": "VEC2", "count": 3});
    gltf.primitive()["attributes"]["TEXCOORD_0"] = json!(gltf.add("accessors", uvs));
    let vertices = gltf.load().geometry().vertices().clone();
    assert_eq!(vertices.positions, [[1., 2., 3.], [4., 5., 6.], [7., 8., 9.]]);
    assert_eq!(vertices.uvs, [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]]);
}

#[test]
fn integers_are_scaled_only_when_normalized() {
    let cases = [
        (5120, &[0x80, 0x81, 0x7f][..], [-128., -127., 127.], [-1., -1., 1.]),
        (5121, &[0, 51, 255], [0., 51., 255.], [0., 0.2, 1.]),
        (5122, &[0, 0x80, 0, 0, 0xff, 0x7f], [-32768., 0., 32767.], [-1., 0., 1.]),
        (5123, &[0, 0, 0x33, 0x33, 0xff, 0xff], [0., 13107., 65535.], [0., 0.2, 1.]),
    ];
    for (component, bytes, stored, scaled) in cases {
        for (normalized, expected) in [(false, stored), (true, scaled)] {
            let mut gltf = Gltf::of(&TRIANGLE);
            let positions = gltf.accessor(&bytes.repeat(3), component, 3, 3);
            gltf.json["accessors"][positions]["normalized"] = json!(normalized);
            gltf.primitive()["attributes"]["POSITION"] = json!(positions);
            assert_eq!(gltf.load().geometry().vertices().positions, [expected; 3]);
        }
    }
}

#[test]
fn colours_without_alpha_are_opaque() {
    let mut gltf = Gltf::of(&TRIANGLE);
    gltf.attribute("COLOR_0", &[[0.25, 0.5, 0.75]; 3]);
    assert_eq!(gltf.load().geometry().vertices().colors, [[0.25, 0.5, 0.75, 1.0]; 3]);
}

fn replace_position(gltf: &mut Gltf, row: u8, with: [f32; 3]) {
    let (rows, values) = (gltf.view(&[row]), gltf.view(&with.map(f32::to_le_bytes).concat()));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": rows, "componentType": 5121}, "values": {"bufferView": values}
    });
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut gltf = Gltf::of(&TRIANGLE);
    replace_position(&mut gltf, 1, [7.0; 3]);
    assert_eq!(gltf.load().geometry().vertices().positions, [TRIANGLE[0], [7.0; 3], TRIANGLE[2]]);
    gltf.json["accessors"][0]["bufferView"].take();
    assert_eq!(gltf.load().geometry().vertices().positions, [[0.0; 3], [7.0; 3], [0.0; 3]]);
}

#[test]
fn strips_and_fans_keep_one_winding() {
    let mut gltf = Gltf::of(&[[0.0; 3]; 5]);
    gltf.primitive()["mode"] = json!(5);
    assert_eq!(gltf.load().geometry().triangles(), [[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
    gltf.primitive()["mode"] = json!(6);
    gltf.primitive()["indices"] = json!(gltf.indices(&[4, 3, 2, 1]));
    assert_eq!(gltf.load().geometry().triangles(), [[3, 2, 4], [2, 1, 4]]);
}

#[test]
fn points_lines_loops_and_strips_are_unlit_unless_they_have_normals() {
    let mut gltf = Gltf::swatch(json!({"emissiveFactor": [0.5, 0, 0]}));
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 1, 0, 1]);
    gltf.primitive()["indices"] = json!(gltf.indices(&[3, 2, 0, 1]));
    let expected: [(Topology, &[[u32; 3]]); 4] = [
        (Topology::Points, &[[3; 3], [2; 3], [0; 3], [1; 3]]),
        (Topology::Lines, &[[3, 2, 2], [0, 1, 1]]),
        (Topology::Lines, &[[3, 2, 2], [2, 0, 0], [0, 1, 1], [1, 3, 3]]),
        (Topology::Lines, &[[3, 2, 2], [2, 0, 0], [0, 1, 1]]),
    ];
    for (mode, expected) in expected.into_iter().enumerate() {
        gltf.primitive()["mode"] = json!(mode);
        let loaded = gltf.load();
        assert_eq!((loaded.geometry().topology(), loaded.geometry().triangles()), expected);
        let (material, glowing) = (loaded.material(), Color::rgb(0.5, 1.0, 0.0));
        assert_eq!((material.surface.shading, material.color), (Shading::Unlit, glowing));
        assert_eq!(loaded.warnings, []);
    }
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
    assert_eq!(gltf.load().material().surface.shading, Shading::Pbr);
}

#[test]
fn nodes_and_meshes_share_one_copy_of_their_accessors() {
    let mut gltf = Gltf::of(&TRIANGLE);
    let alone = gltf.load().scene.mesh_bytes();
    gltf.add("materials", json!({}));
    gltf.add("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}));
    (0..100).for_each(|i| _ = gltf.root(json!({"mesh": i % 2})));
    let loaded = gltf.load();
    assert_eq!((loaded.list().stats().triangles, loaded.scene.mesh_bytes()), (101, alone));
}

#[test]
fn primitives_take_only_their_own_vertices_from_a_common_pool() {
    let mut gltf = Gltf::of(&SQUARE);
    replace_position(&mut gltf, 3, [7.0; 3]);
    let halves = [[0, 1, 2], [3, 2, 1]].map(|corners| gltf.indices(&corners));
    gltf.json["meshes"][0]["primitives"] =
        json!(halves.map(|indices| json!({"attributes": {"POSITION": 0}, "indices": indices})));
    let loaded = gltf.load();
    assert_eq!(loaded.list().stats().vertices, 6);
    let triangles: Vec<_> =
        loaded.world_triangles().iter().map(|t| t.map(<[f32; 3]>::from)).collect();
    assert_eq!(triangles, [[SQUARE[0], SQUARE[1], SQUARE[2]], [[7.0; 3], SQUARE[2], SQUARE[1]]]);
}

#[test]
fn a_normal_that_is_not_a_number_warns() {
    let mut gltf = Gltf::of(&TRIANGLE);
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0], [f32::NAN, 0.0, 1.0], [0.0, 0.0, 1.0]]);
    let loaded = gltf.load();
    assert_eq!(loaded.geometry().vertices().normals[1], [0.0; 3]);
    assert!(loaded.warned()[0].contains("not finite"));
}

#[test]
fn utf16_text_and_loosely_spelt_links_load_as_clean_ones_do() {
    let gltf = Gltf::of(&TRIANGLE);
    let clean = gltf.load().world_triangles();
    for uri in ["data/grün.bin", "DATA/Gru%CC%88n.BIN", "C:\\Users\\ann\\data\\grün.bin"] {
        let text = format!("\u{feff}{}", gltf.text(uri));
        let text: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let loaded = load_files(&[("a.gltf", &text), ("data/grün.bin", &gltf.buffer)]);
        assert_eq!(loaded.unwrap().world_triangles(), clean, "{uri}");
    }
    let text = gltf.text("b.bin");
    let files = [("a.gltf", text.as_bytes()), ("B.bin", &[]), ("b.BIN", &[])];
    let message = load_files(&files).unwrap_err().to_string();
    assert!(
        message.starts_with("a.gltf: buffers[0]: b.bin: could mean B.bin or b.BIN"),
        "{message}"
    );
}
