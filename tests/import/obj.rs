//! Wavefront OBJ and MTL.

use proptest::prelude::*;
use refrast::{
    draw::{Color, Shading, Topology, Wrap},
    format::{
        input::LoadOptions,
        model::{self, Loaded},
    },
    glam::Vec3,
    scene::Transparency,
};

use crate::{
    build::{Png, load_files},
    mutation::seeded,
    observe::{BLUE, Observe, RED, WHITE, assert_near, corpus},
};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[track_caller]
fn load(obj: &str) -> Loaded {
    load_files(&[("a.obj", obj.as_bytes())]).unwrap()
}

#[track_caller]
fn with_material(statements: &str) -> Loaded {
    let obj = format!("mtllib a.mtl\nusemtl m\n{SQUARE}vt 0.25 0.25\nf 1/1 2/1 3/1\n");
    let (mtl, png) = (format!("newmtl m\n{statements}\n"), Png::rgba(&[[RED]]));
    load_files(&[("a.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes()), ("red dot.png", &png)])
        .unwrap()
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let clean = format!("{SQUARE}f 1 2 3 4\n");
    let variants = [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace(' ', " \t").replace('\n', " # note\n\n  ").into(),
        clean.replace("f 1 2", "f 1 \\\r\n 2").into(),
        clean.replace('1', "1.0").into(),
        clean.replace('1', "1.000").into(),
        format!("{SQUARE}f 1/0/0 2/0/0 3/0/0 4/0/0").into(),
        format!("{SQUARE}f 1/1/1 2/2/2 3/3/3 4/4/4").into(),
        clean.replace("v 1 1 0", "v +1. 10E-1 .0 1.0").into(),
        format!("{SQUARE}f -4 -3 -2 -1").into(),
        format!("f 1/ 2// 3 4\n{SQUARE}\0\0").into(),
        [b"# caf\xe9\n", clean.as_bytes()].concat(),
        [b"g \x95\x5c\n", clean.as_bytes()].concat(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("{SQUARE}vn nan nan nan\nvn 0 0 0\nf 1//1 2//1 3//2 4//2").into(),
    ];
    for bytes in variants {
        let loaded = load_files(&[("A.OBJ", &bytes)]).unwrap();
        assert_eq!(
            loaded.geometry(),
            load(&clean).geometry(),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
        assert_eq!(loaded.warnings, []);
    }
}

#[test]
fn objects_become_models_and_materials_parts() {
    let face = "f 1 2 3\n";
    let loaded = load(&format!(
        "{SQUARE}{face}g left arm\n{face}o a\n{face}g inner\nusemtl None\n{face}o empty\no a\n{face}"
    ));
    assert_eq!(loaded.names(), ["a#0", "left arm", "a"]);
    let parts = loaded.model("a").mesh.as_ref().unwrap().parts();
    assert_eq!(
        parts.iter().map(|part| part.geometry().triangles().len()).collect::<Vec<_>>(),
        [1, 2]
    );
}

#[test]
fn corners_are_welded_only_where_all_their_attributes_agree() {
    let loaded = load(&format!("{SQUARE}vt 0 0\nvt 1 0.25\nf 1/1 2/1 3/1\nf 1/2 3/1 4/1\n"));
    assert_eq!(loaded.geometry().triangles(), [[0, 2, 3], [1, 3, 4]]);
    assert_eq!(loaded.geometry().vertices().uvs[..2], [[0.0, 1.0], [1.0, 0.75]]);
}

#[test]
fn smoothing_groups_give_normals_where_the_file_has_none() {
    let roof = |smoothing: &str| {
        let obj = format!(
            "v 0 0 0\nv 0 1 0\nv 1 0 -1\nv -1 0 -1\n{smoothing}\nf 1 3 2\nusemtl None\nf 1 2 4"
        );
        load(&obj).geometry().vertices().normals.clone()
    };
    assert!(roof("s off").is_empty());
    assert_near(roof("s 1")[0], [0.0, 0.0, 1.0]);
    let mixed = load(&format!("{SQUARE}vn 1 0 0\nf 1//1 2//1 3//1\nf 4 3 1\n"));
    assert_eq!(mixed.geometry().vertices().normals[..2], [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0]]);
}

#[test]
fn vertex_colours_are_read_on_either_scale() {
    for color in ["1 0.2 0", "255 51 0"] {
        let loaded = load(&format!("v 0 0 0\nv 1 0 0 {color}\nv 0 1 0\nf 1 2 3"));
        assert_eq!(loaded.geometry().vertices().colors, [[1.0; 4], [1.0, 0.2, 0.0, 1.0], [1.0; 4]]);
        assert_eq!(loaded.material().color, Color::WHITE);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// A bar chart is concave, and equal bars put corners in a line.
    #[test]
    fn a_concave_polygon_is_covered_exactly(
        bars in prop::collection::vec(1..4_u8, 1..8),
        start in 0..16_usize,
        axis in 0..3_usize,
        reversed: bool,
    ) {
        let mut outline = vec![[0.0, 0.0], [bars.len() as f32, 0.0]];
        for (x, &height) in bars.iter().enumerate().rev() {
            outline.extend([x + 1, x].map(|x| [x as f32, f32::from(height)]));
        }
        outline.dedup();
        let corners = outline.len();
        outline.rotate_left(start % corners);
        if reversed {
            outline.reverse();
        }
        let mut obj = String::new();
        for [x, y] in outline {
            let mut point = [0.0, x, y];
            point.rotate_right(axis);
            obj += &format!("v {} {} {}\n", point[0], point[1], point[2]);
        }
        obj += &(1..=corners).fold("f".to_owned(), |face, corner| format!("{face} {corner}"));
        let front = Vec3::AXES[axis] * if reversed { -1.0 } else { 1.0 };
        let triangles = load(&obj).world_triangles();
        let areas: Vec<f32> = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).dot(front) / 2.0).collect();
        prop_assert_eq!(areas.len(), corners - 2);
        prop_assert!(areas.iter().all(|&area| area >= 0.0), "{areas:?}");
        prop_assert_eq!(areas.iter().sum::<f32>(), f32::from(bars.iter().sum::<u8>()));
    }
}

#[test]
fn names_may_hold_spaces() {
    let loaded =
        model::load(&corpus("obj/assets/letter and sign.obj"), &LoadOptions::default()).unwrap();
    assert_eq!((loaded.names(), loaded.warned()), (vec!["letter U", "sign"], vec![]));
    assert_eq!((&*loaded.material().name, loaded.list().stats().triangles), ("blue paint", 30));
    assert!(loaded.parts()[1].material().unwrap().texture.is_some());
}

#[test]
fn one_line_may_name_several_libraries() {
    let obj = format!("mtllib one two.MTL \"sub\\b.mtl\"\nusemtl Material #2\n{SQUARE}f 1 2 3");
    let files = [
        ("a.obj", obj.as_bytes()),
        ("one two.MTL", b""),
        ("sub/b.mtl", b"newmtl Material #2\nKd 0.5"),
    ];
    let loaded = load_files(&files).unwrap();
    assert_eq!((loaded.material().color, loaded.warned()), (Color::rgb(0.5, 0.5, 0.5), vec![]));
}

#[test]
fn what_is_missing_or_not_drawn_warns() {
    let loaded =
        load(&format!("mtllib gone.mtl\nusemtl m\n{SQUARE}f 1 2 3\nl 1\nf 1 2\nvt -nan(ind) 0"));
    let expected = [
        "a.obj:8: a line with fewer than two vertices is not drawn",
        "a.obj:9: a face with fewer than three corners is not drawn",
        "a.obj:10: texture coordinates that are not finite are read as zero",
        "a.obj:1: materials are left grey: gone.mtl: no such file",
    ];
    assert_eq!(loaded.warned(), expected);
    assert_eq!(
        with_material("map_Kd gone.png\nmap_Bump -bm 2 red dot.png").warned(),
        [
            "a.mtl:3: `map_Bump` is ignored",
            "a.mtl:2: the texture is left out: gone.png: no such file"
        ]
    );
    assert!(load(&format!("usemtl m\n{SQUARE}f 1 2 3")).warned()[0].contains("in no library"));
}

#[test]
fn a_flood_of_warnings_is_cut_short() {
    let names: String = (0..500).map(|number| format!("usemtl {number}\n")).collect();
    let warned = load(&format!("{SQUARE}{names}f 1 2 3")).warned();
    assert_eq!(warned[100..], ["a.obj: further warnings are not listed"]);
}

#[test]
fn materials_follow_what_exporters_mean() {
    let alpha = |statements| with_material(statements).material().color.a;
    assert_eq!(
        [alpha("d 0.25"), alpha("Tr 0.25"), alpha("Tr 1"), alpha("Tr 0.5\nd 1")],
        [0.25, 0.75, 1.0, 1.0]
    );
    assert_eq!(with_material("d 0.5").material().transparency, Transparency::Blend);
    assert_eq!(with_material("illum 0").material().surface.shading, Shading::Unlit);
    assert_eq!(with_material("Kd 0 0 0\nmap_Kd red dot.png").material().color, Color::WHITE);
    let leaf = with_material("map_Kd red dot.png\nmap_d red dot.png");
    assert_eq!(leaf.material().transparency, Transparency::Cutout { cutoff: 0.5 });
    let shiny = with_material("Ks 0.5 0.5 0.5\nNs 250\nKe 0 0.5 0").material().surface;
    assert_eq!((shiny.specular, shiny.shininess, shiny.emissive.y), (0.5, 250, 0.5));
}

#[test]
fn a_map_takes_options_and_paths_from_other_machines() {
    let placed = with_material("map_Kd -s 2 2 1 -o 0.25 0.125 -clamp on -bm 1 red dot.png");
    assert_eq!(placed.geometry().vertices().uvs[0], [0.75, 0.375]);
    assert_eq!(placed.material().texture.as_ref().unwrap().wrap_u, Wrap::Clamp);
    for path in ["C:\\Users\\me\\red dot.png", "/home/me/red dot.png", "\"red dot.png\""] {
        assert!(with_material(&format!("map_Kd {path}")).material().texture.is_some(), "{path}");
    }
}

#[test]
fn each_fault_is_named_with_its_line() {
    let cases = [
        ("f 1 2 5", "there is no vertex 5: the file has 4"),
        ("f 1/2 2 3\nvt 0 0", "there is no texture coordinate 2: the file has 1"),
        ("f 1//2 2 3\nvn 0 0 1", "there is no normal 2: the file has 1"),
        ("f 0 1 2", "there is no index 0: indices start at 1"),
        ("f -5 1 2", "index -5 goes back past the first of 4"),
        ("f 1 2 99999999999", "\"99999999999\" is not a corner such as 1, 1/2 or 1/2/3"),
        ("v 1,5 0 0", "\"1,5\" is not a number; decimals take a point"),
        ("v nan 0 0", "nan is not a finite number"),
        ("v 1e39 0 0", "1e39 is not a finite number"),
        ("v 1 2", "`v` needs 3 numbers, not 2"),
    ];
    for (line, cause) in cases {
        let error = load_files(&[("a.obj", format!("{SQUARE}{line}").as_bytes())]).unwrap_err();
        assert_eq!(error.to_string(), format!("a.obj:5: {cause}"));
    }
    let utf16: Vec<u8> = SQUARE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(load_files(&[("a.obj", &utf16)]).unwrap_err().cause().contains("UTF-8"));
    assert!(load_files(&[("a.obj", b"hello")]).unwrap_err().cause().contains("no vertices"));
}

#[test]
fn what_a_material_cannot_show_warns() {
    for (statements, words) in [
        ("d 0", "invisible"),
        ("Tf 0.2 0.2 0.2", "`Tf` is ignored"),
        ("map_Ka red dot.png", "`map_Ka` is ignored"),
    ] {
        assert!(with_material(statements).warnings[0].message.contains(words), "{statements}");
    }
    for statements in ["d 0\nTr 0", "Tf 1 1 1", "map_Ka a.png\nmap_Kd red dot.png # diffuse"] {
        assert_eq!(with_material(statements).warnings, [], "{statements}");
    }
}

#[test]
fn a_material_that_cannot_reach_its_faces_warns() {
    let (mtl, png) = (b"newmtl m\nmap_Kd red.png\n", Png::rgba(&[[RED]]));
    let cases: [(&[u8], _); 3] =
        [(b"", "no `usemtl`"), (b"usemtl m", "no `vt`"), (b"usemtl \xd1\xf2", "not UTF-8")];
    for (choice, words) in cases {
        let obj = [b"mtllib a.mtl\n", choice, b"\n", SQUARE.as_bytes(), b"f 1 2 3"].concat();
        let loaded = load_files(&[("a.obj", &obj), ("a.mtl", mtl), ("red.png", &png)]).unwrap();
        assert!(loaded.warnings[0].message.contains(words), "{:?}", loaded.warnings);
    }
}

#[test]
fn a_tangled_face_becomes_a_fan_and_large_faces_are_limited() {
    let grid: String = (0..9).map(|n| format!("v {} {} 0\n", n % 3, n / 3)).collect();
    let corners = (0..10_000_u64).map(|n| format!(" {}", n.pow(3) % 10_007 % 9 + 1));
    let face = format!("f{}\n", corners.collect::<String>());
    let loaded = load(&format!("{grid}{face}"));
    let triangles = loaded.geometry().triangles().to_vec();
    assert_eq!(triangles.len(), 9_998);
    assert!(triangles.iter().all(|corners| corners[0] == triangles[0][0]));
    let many = format!("{grid}{}", face.repeat(22));
    let refused = load_files(&[("a.obj", many.as_bytes())]).unwrap_err();
    assert!(refused.to_string().contains("too many large faces"), "{refused}");
}

#[test]
fn a_large_concave_face_is_cut_along_its_outline() {
    // A comb of 100 teeth, each 1 by 4, on a back that is 199 by 1.
    let teeth = (0..100).flat_map(|n| [[2 * n, 1], [2 * n, 5], [2 * n + 1, 5], [2 * n + 1, 1]]);
    let outline: Vec<_> = teeth.chain([[199, 0], [0, 0]]).collect();
    let vertices: String = outline.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    let corners: String = (1..=outline.len()).map(|n| format!(" {n}")).collect();
    let loaded = load(&format!("{vertices}f{corners}"));
    let geometry = loaded.geometry();
    let area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|at| Vec3::from(geometry.vertices().positions[at as usize]));
        (b - a).cross(c - a).length() / 2.0
    };
    assert_eq!(geometry.triangles().iter().map(area).sum::<f32>(), 599.0);
}

#[test]
fn names_in_a_code_page_are_compared_as_bytes() {
    let mtl = b"newmtl \xe9\nKd 1 0 0\nnewmtl \xe8\nKd 0 0 1\nnewmtl \x95\x5c\nKd 0 1 0\n";
    let faces = b"o \xe9\nusemtl \xe9\nf 1 2 3\no \xe8\nusemtl \x95\x5c\nf 1 2 3\n";
    let obj = [b"mtllib a.mtl\n", SQUARE.as_bytes(), faces].concat();
    let loaded = load_files(&[("a.obj", &obj), ("a.mtl", mtl)]).unwrap();
    let colors: Vec<_> = loaded.parts().iter().map(|part| part.material().unwrap().color).collect();
    assert_eq!(colors, [Color::rgb(1.0, 0.0, 0.0), Color::rgb(0.0, 1.0, 0.0)]);
    assert_eq!((loaded.names(), loaded.warned()), (vec!["%E9", "%E8"], vec![]));
}

#[test]
fn the_first_library_that_has_a_material_wins() {
    for libraries in ["mtllib red.mtl blue.mtl", "mtllib red.mtl\nmtllib blue.mtl"] {
        let obj = format!("{libraries}\nusemtl m\n{SQUARE}f 1 2 3");
        let (red, blue) = (b"newmtl m\nKd 1 0 0", b"newmtl m\nKd 0 0 1\nd 0.5");
        let files = [("a.obj", obj.as_bytes()), ("red.mtl", red), ("blue.mtl", blue)];
        assert_eq!(load_files(&files).unwrap().material().color, Color::rgb(1.0, 0.0, 0.0));
    }
}

#[test]
fn a_maps_levels_and_a_mask_reach_the_texture() {
    let grey = |row: &[u8]| {
        Png { size: [2, 1], depth: 8, color_type: 0, interlaced: false }.encode(&[], &[row])
    };
    let texture = |statements: &str| {
        let obj = format!("mtllib a.mtl\nusemtl m\n{SQUARE}vt 0 0\nf 1/1 2/1 3/1\n");
        let loaded = load_files(&[
            ("a.obj", obj.as_bytes()),
            ("a.mtl", format!("newmtl m\n{statements}").as_bytes()),
            ("soft.png", &grey(&[60, 100])),
            ("hard.png", &grey(&[0, 255])),
            ("blue.png", &Png::rgba(&[[BLUE]])),
        ]);
        let material = loaded.unwrap().material().clone();
        (material.texture.unwrap().image.pixels().to_vec(), material.transparency)
    };
    let cutout = Transparency::Cutout { cutoff: 0.5 };
    let halved = vec![[81, 81, 81, 255], [101, 101, 101, 255]];
    assert_eq!(texture("map_Kd -mm 0.2 0.5 soft.png"), (halved, Transparency::Opaque));
    let soft = vec![[60; 4], [100; 4]];
    assert_eq!(texture("map_Kd soft.png\nmap_d soft.png"), (soft, Transparency::Blend));
    assert_eq!(texture("map_Kd blue.png\nmap_d hard.png"), (vec![[0, 0, 255, 0], BLUE], cutout));
    assert_eq!(texture("map_d -mm 1 -1 hard.png"), (vec![WHITE, [255, 255, 255, 0]], cutout));
    assert_eq!(texture("map_Kd blue.png\nmap_d blue.png"), (vec![BLUE], cutout));
    assert_eq!(texture("map_d -imfchan r blue.png").0, [[255, 255, 255, 0]]);
}

#[test]
fn the_two_sides_of_a_smooth_sheet_keep_their_own_normals() {
    let loaded = load(&format!("{SQUARE}s 1\nf 1 2 3\nf 3 2 1"));
    assert_eq!(loaded.geometry().vertices().normals[..2], [[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]]);
}

#[test]
fn lines_and_points_are_unlit_parts_after_the_faces() {
    let loaded = load(&format!("{SQUARE}p 4 1\nl 1 2 3\nl -1 1\nf 1 2 3"));
    let parts = loaded.parts();
    let kinds = parts
        .iter()
        .map(|part| (part.geometry().topology(), part.material().unwrap().surface.shading));
    let (phong, unlit) = (Shading::Phong, Shading::Unlit);
    assert!(kinds.eq([
        (Topology::Triangles, phong),
        (Topology::Lines, unlit),
        (Topology::Points, unlit)
    ]));
    assert_eq!(parts[1].geometry().triangles(), [[0, 1, 1], [1, 2, 2], [3, 0, 0]]);
    assert_eq!(parts[2].geometry().triangles(), [[1; 3], [0; 3]]);
    assert_eq!(loaded.warnings, []);

    let cloud = load(SQUARE);
    assert_eq!(
        (cloud.geometry().topology(), cloud.geometry().triangles().len()),
        (Topology::Points, 4)
    );
    assert_eq!(cloud.warned(), ["a.obj: the file has only vertices, which are drawn as points"]);
}

#[cfg(unix)]
#[test]
fn a_backslash_that_is_half_of_a_character_parts_no_folders() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    use refrast::format::input::{LoadOptions, MemoryFiles};

    let names: [(&[u8], &[u8]); 2] = [
        (b"\x95\x5c\\\x83\x5c.mtl", b"\x95\x5c/\x83\x5c.mtl"),
        (b"caf\xe9\\a.mtl", b"caf\xe9/a.mtl"),
    ];
    for (written, stored) in names {
        let obj = [b"mtllib ", written, b"\nusemtl m\n", SQUARE.as_bytes(), b"f 1 2 3"].concat();
        let files = MemoryFiles::default().with("a.obj", obj);
        let options = LoadOptions::with_files(files.with(OsStr::from_bytes(stored), "newmtl m"));
        let loaded = refrast::format::model::load("a.obj".as_ref(), &options).unwrap();
        assert_eq!(loaded.warnings, []);
    }
}
