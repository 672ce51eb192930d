//! The keys for samples, mipmaps, lines, points and physically based materials.

use refrast::draw::{
    BlendSpace, Falloff, Light, MapRole, Mipmaps, Samples, Shading, Texels, Topology,
};
use refrast::glam::{Vec2, Vec3};
use refrast::scene::Part;
use serde_json::{Value, json};

use crate::support::*;

/// The first part of the mesh `m`.
fn part(mut keys: Value) -> Part {
    keys["models"] = json!([{ "name": "it", "mesh": "m" }]);
    keys["textures"] = json!({ "tiles": { "file": "tiles.png", "mipmaps": "linear" } });
    model(&scene(keys), "it").mesh.as_ref().unwrap().parts()[0].clone()
}

#[test]
fn settings_reach_the_scene_and_a_step_changes_them() {
    let document = load(json!({
        "samples": 4, "blend_space": "encoded", "mipmaps": false, "shading": "flat",
        "limits": { "textures": 8 }, "fog": { "end": 9, "window": [0.25, 0.5] },
        "lights": [
            { "sky": { "above": [1, 0.5, 0], "below": [0, 0, 1], "intensity": 2 } },
            { "point": { "falloff": "soft_bounded", "range": 3 } },
        ],
        "steps": [
            { "frame": "a" },
            { "set_scene": { "samples": 1, "shading": null, "limits": { "triangles": 5 } } },
            { "frame": "b" },
        ],
    }));
    let [a, b] = [0, 1].map(|frame| &document.frames[frame].scene);
    assert_eq!((a.samples, a.shading), (Samples::Four, Some(Shading::Flat)));
    assert_eq!((b.samples, b.shading), (Samples::One, None));
    assert_eq!((b.blend_space, b.mipmaps, b.limits.textures()), (BlendSpace::Encoded, false, 8));
    assert_eq!(b.fog.unwrap().window, Some([0.25, 0.5]));
    assert_eq!(b.lights[0], Light::Sky { above: Vec3::new(2.0, 1.0, 0.0), below: Vec3::Z * 2.0 });
    assert!(matches!(
        b.lights[1],
        Light::Point { falloff: Falloff::SoftBounded { range: 3.0 }, .. }
    ));
}

#[test]
fn vertices_make_lines_and_points_by_index_or_in_order() {
    let made = |key: &str, value: Value| {
        let positions = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]];
        let part = part(json!({ "meshes": { "m": { "positions": positions, key: value } } }));
        (part.geometry().topology(), part.geometry().triangles().to_vec())
    };
    let lines =
        |ends: &[[u32; 2]]| (Topology::Lines, ends.iter().map(|&[a, b]| [a, b, b]).collect());
    assert_eq!(made("lines", json!([[3, 1]])), lines(&[[3, 1]]));
    assert_eq!(made("lines", json!("pairs")), lines(&[[0, 1], [2, 3]]));
    assert_eq!(made("lines", json!("strip")), lines(&[[0, 1], [1, 2], [2, 3]]));
    assert_eq!(made("lines", json!("loop")), lines(&[[0, 1], [1, 2], [2, 3], [3, 0]]));
    assert_eq!(made("points", json!([2])), (Topology::Points, vec![[2; 3]]));
    assert_eq!(made("points", json!("all")).1, [[0; 3], [1; 3], [2; 3], [3; 3]]);
}

#[test]
fn any_physical_key_implies_the_shading_and_data_is_never_decoded() {
    let copper = json!({ "metallic": 1, "roughness": 0.25, "emissive_texture": "tiles",
        "normal_texture": { "name": "tiles", "uv_set": 1, "scale": [2, 3], "rotation": 90, "offset": [10, 0] } });
    let mesh = json!({ "quad": {}, "material": "copper",
        "tangents": ([[1, 0, 0, -1]; 4]), "more_uvs": [([[0.5, 0.25]; 4])] });
    let part = part(json!({ "materials": { "copper": copper }, "meshes": { "m": mesh } }));
    let material = part.material().unwrap();
    let pbr = material.pbr.as_ref().unwrap();
    assert_eq!((material.surface.shading, pbr.metallic, pbr.roughness), (Shading::Pbr, 1.0, 0.25));
    let [normal, glow] = [MapRole::Normal, MapRole::Emissive].map(|role| pbr.map(role).unwrap());
    assert_eq!([normal.texture.texels, glow.texture.texels], [Texels::Data, Texels::Color]);
    assert_eq!((normal.uv_set, normal.texture.mipmaps), (1, Mipmaps::Linear));
    // As in KHR_texture_transform, a quarter turn takes (u, v) to (v, -u).
    assert!(normal.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, -2.0), 1e-6));
    assert_eq!(part.geometry().tangents()[3], [1.0, 0.0, 0.0, -1.0]);
    assert_eq!(part.geometry().uv_set(1)[3], [0.5, 0.25]);
}

#[test]
fn moving_the_base_texture_moves_no_other() {
    let materials = json!({ "plain": {},
        "moved": { "texture": { "name": "tiles", "scale": 4 }, "occlusion_texture": "tiles" } });
    let moved = json!({ "quad": {}, "material": "moved" });
    let own = part(json!({ "materials": materials, "meshes": { "m": moved } }));
    let occlusion = own.material().unwrap().pbr.as_ref().unwrap().map(MapRole::Occlusion).unwrap();
    assert_eq!(own.geometry().uv_set(0)[1], [4.0, 4.0]);
    assert_eq!(own.geometry().uv_set(occlusion.uv_set)[1], [1.0, 1.0]);

    let meshes = json!({ "first": moved, "m": { "mesh": "first", "material": "plain" } });
    let borrowed = part(json!({ "materials": materials, "meshes": meshes }));
    assert_eq!((borrowed.geometry().uv_sets(), borrowed.geometry().uv_set(0)[1]), (1, [1.0, 1.0]));
}

#[test]
fn faults_in_these_keys_have_a_place() {
    let three = [[0, 0, 0], [1, 0, 0], [0, 1, 0]];
    let mesh = |mesh: Value| json!({ "meshes": { "m": mesh } });
    for (keys, path, words) in [
        (json!({ "samples": 2 }), "samples", "1 or 4"),
        (json!({ "fog": { "end": 1, "window": [1, 0] } }), "fog", "`window`"),
        (
            json!({ "lights": [{ "point": { "falloff": "soft_bounded" } }] }),
            "lights[0].point",
            "`range`",
        ),
        (mesh(json!({ "positions": three, "lines": "pairs" })), "meshes.m.lines", "pairs"),
        (
            mesh(json!({ "positions": three, "lines": [[0, 3]] })),
            "meshes.m.lines[0][1]",
            "no vertex 3",
        ),
        (
            mesh(json!({ "positions": three, "lines": [], "points": [] })),
            "meshes.m.points",
            "exclude",
        ),
        (mesh(json!({ "cube": {}, "points": "all" })), "meshes.m.points", "`positions`"),
        (mesh(json!({ "quad": {}, "tangents": [[1, 0, 0, 1]] })), "meshes.m.tangents", "each of 4"),
        (
            json!({ "textures": { "t": { "file": "tiles.png" } },
                "materials": { "moved": { "texture": { "name": "t", "scale": 2 } } },
                "models": [{ "instances": [{ "mesh": "box", "material": "moved" }] }] }),
            "models[0].instances[0].material",
            "only a mesh",
        ),
    ] {
        let error = try_load(keys).unwrap_err();
        assert!(error.place().path == path && error.cause().contains(words), "{error}");
    }
}
