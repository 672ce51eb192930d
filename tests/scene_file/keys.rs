//! Keys reach the fields of the Rust API that they stand for.

use std::sync::Arc;

use refrast::draw::*;
use refrast::format::scene_file::{self, Raster};
use refrast::glam::{Vec2, Vec3};
use refrast::raster::{Rasterizer, fixed};
use refrast::scene::{self as api, sprite};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_tour_loads_and_batches() {
    let document = try_text(TOUR).unwrap();
    assert_eq!(document.warnings, []);
    let [batched, moved] = &document.frames[..] else { panic!("expected two frames") };
    assert_eq!([&batched.name, &moved.name], ["batched", "moved"]);
    let sprites = ["halo", "hero", "bar", "score", "spark"];
    assert_eq!(calls(&batched.scene)[0], "a");
    assert!(batched.scene.is_batched(batched.scene.find("b").unwrap()));
    assert!(!moved.scene.is_batched(moved.scene.find("b").unwrap()));
    assert!(calls(&moved.scene).ends_with(&sprites.map(String::from)));
    assert_eq!(model(&moved.scene, "b").transform.position, Vec3::new(0.0, 2.0, 0.0));
}

#[test]
fn a_version_alone_is_an_empty_black_frame() {
    let document = try_text(r#"{"version": 1}"#).unwrap();
    assert_eq!((document.frames.len(), &*document.frames[0].name), (1, "main"));
    assert_eq!(draw(&document.frames[0].scene).count([0; 3]), 640 * 480);
    assert_eq!(document.rasterizer(), Rasterizer::Fast);
}

#[test]
fn a_model_file_is_a_scene_or_a_mesh() {
    let document = scene_file::load("prop.glb", &options()).unwrap();
    assert_eq!(calls(&document.frame(None).unwrap().scene), ["prop"]);
    let meshes = json!({ "thing": { "file": "prop.glb", "material": "red" } });
    let scene = scene(
        json!({ "materials": { "red": {} }, "meshes": meshes, "models": [{ "name": "m", "mesh": "thing" }] }),
    );
    let mesh = model(&scene, "m").mesh.as_ref().unwrap();
    assert_eq!((&**mesh.name(), &*mesh.parts()[0].material().unwrap().name), ("thing", "red"));
}

#[test]
fn settings() {
    let document = load(json!({
        "$schema": "scene.schema.json", "description": "note", "raster": "fixed",
        "fixed": { "convention": "jet", "depth_buffer": false, "texturing": "affine", "screen_door": true,
            "triangle_depth": "farthest", "half_width": true, "field": "odd" },
        "depth": "painter", "depth_buckets": 8, "sort_triangles": true, "lod_bias": -1,
        "limits": { "triangles": 5, "sprite_vertices": 7 }, "background": "#ff0000",
        "fog": { "end": 9, "mode": "add", "curve": "smooth" },
    }));
    let mut options = fixed::Options::default();
    (options.convention, options.texturing) = (fixed::Convention::Jet, fixed::Texturing::Affine);
    (options.depth_buffer, options.screen_door, options.half_width) = (false, true, true);
    (options.triangle_depth, options.field) =
        (fixed::TriangleDepth::Farthest, Some(fixed::Field::Odd));
    assert_eq!(
        (document.raster, document.rasterizer()),
        (Raster::Fixed, Rasterizer::Fixed(options))
    );
    assert_eq!(document.description.as_deref(), Some("note"));

    let scene = &document.frames[0].scene;
    assert_eq!(
        (scene.depth, scene.sort_triangles, scene.lod_bias),
        (api::DepthMode::Painter { buckets: 8 }, true, -1)
    );
    assert_eq!(Some(scene.limits), api::Limits::new(5, 65_535).unwrap().with_sprite_vertices(7));
    let mut fog = Fog::new(FogMode::Add, Color::rgb(1.0, 0.0, 0.0), 0.0, 9.0);
    fog.curve = FogCurve::Smooth;
    assert_eq!(scene.fog, Some(fog));
}

#[test]
fn hex_colours_are_converted_to_the_chosen_space_and_channels_are_not() {
    let text = r##"{"version": 1, "background": "#808080", "models": [{"name": "m", "color": [0.5, 2, 0, 0.25]}]}"##;
    let mut options = options();
    options.color_space = Some(ColorSpace::Linear);
    let scene = &scene_file::from_json(text, "", &options).unwrap().frames[0].scene;
    assert!((scene.background.r - 0.215_861).abs() < 1e-6);
    assert_eq!(model(scene, "m").color, Color::new(0.5, 2.0, 0.0, 0.25));
}

fn material(keys: Value) -> Arc<api::Material> {
    let scene = scene(json!({
        "textures": { "t": { "file": "tiles.png", "filter": "nearest", "mag_filter": "linear", "wrap_v": "mirror" } },
        "materials": { "m": keys },
        "meshes": { "m": { "parts": [{ "cube": {} }], "material": "m" } },
        "models": [{ "name": "m", "mesh": "m" }],
    }));
    model(&scene, "m").mesh.as_ref().unwrap().parts()[0].material().unwrap().clone()
}

#[test]
fn materials() {
    assert_eq!(*material(json!({})), api::Material::new("m"));

    let mut all = api::Material::new("m");
    all.surface = Surface::new(Shading::Phong);
    (all.surface.facing, all.surface.diffuse, all.surface.specular) = (Facing::Both, 0.25, 2.0);
    (all.surface.shininess, all.surface.emissive) = (9, Vec3::Z);
    (all.transparency, all.texel_alpha_threshold) =
        (api::Transparency::Cutout { cutoff: 0.75 }, Some(0.125));
    (all.blend, all.cull, all.sort) = (api::BlendMode::Xor, Cull::Front, api::TriangleSort::None);
    (all.render_order, all.billboard, all.fogless, all.visible) =
        (-3, api::Billboard::Yaw, true, false);
    let keys = json!({
        "shading": "phong", "facing": "both", "diffuse": 0.25, "specular": 2, "shininess": 9,
        "emissive": "#0000ff", "alpha_cutoff": 0.75, "texel_alpha_threshold": 0.125, "blend": "xor",
        "cull": "front", "sort": "none", "render_order": -3, "billboard": "yaw", "fogless": true,
        "visible": false,
    });
    assert_eq!(*material(keys), all);
}

#[test]
fn samplers_and_colour_keys() {
    let texture =
        material(json!({ "texture": "t", "color_key": "#3c00c8" })).texture.clone().unwrap();
    assert_eq!((texture.min_filter, texture.mag_filter), (Filter::Nearest, Filter::Bilinear));
    assert_eq!((texture.wrap_u, texture.wrap_v), (Wrap::Repeat, Wrap::Mirror));
    assert_eq!([0, 1].map(|x| texture.image.get(x, 0).unwrap()[3]), [255, 0]);
}

#[test]
fn meshes_share_bake_and_colour() {
    let scene = scene(json!({
        "size": [8, 8], "camera": { "orthographic": { "height": 1 } },
        "meshes": {
            "card": { "quad": {} },
            "same": { "mesh": "card", "baked_colors": ["#ff0000", null] },
            "moved": { "mesh": "card", "bake": { "scale": 2, "position": [9, 0, 0] } },
        },
        "models": [{ "name": "card", "mesh": "card", "visible": false }, { "name": "same", "mesh": "same" },
            { "name": "moved", "mesh": "moved" }],
    }));
    let geometry = |name| model(&scene, name).mesh.as_ref().unwrap().parts()[0].geometry();
    assert!(Arc::ptr_eq(geometry("card"), geometry("same")));
    assert_eq!(geometry("moved").bounds().max, Vec3::new(10.0, 1.0, 0.0));
    assert_eq!([draw(&scene).rgb(7, 7), draw(&scene).rgb(0, 0)], [[255, 0, 0], [255; 3]]);
}

#[test]
fn turns_apply_basis_then_quaternion_then_rotation() {
    let turned = |keys: Value| {
        scene(json!({ "models": [keys] })).models().next().unwrap().1.transform.matrix()
    };
    let rows = json!([[0, 0, 1], [1, 0, 0], [0, 1, 0]]);
    assert_eq!(turned(json!({ "basis": rows })).transform_point3(Vec3::X), Vec3::Y);
    // Scaled to 2x, then to y, then a quarter about X to z, then a quarter about Y to x.
    let all = json!({ "scale": [2, 1, 1], "basis": rows, "quaternion": [1, 0, 0, 1], "rotation": [0, 90, 0], "position": [0, 5, 0] });
    assert!(turned(all).transform_point3(Vec3::X).abs_diff_eq(Vec3::new(2.0, 5.0, 0.0), 1e-6));
}

#[test]
fn models() {
    let scene = scene(json!({ "models": [{
        "name": "m", "mesh_visible": false, "cull": "none", "blend": "average", "depth_test": false,
        "depth_write": false, "depth_bias": 2, "precise_sort": true, "billboard": "full",
        "fade_in": { "near": 1, "far": 2 }, "fade_out": { "near": 3, "far": 4 },
        "instances": [{ "mesh": "box", "scale": 3, "allow_scale": true }],
        "lod": { "step": 5, "bias": 1, "vanish": true, "levels": [null, { "instances": [{ "mesh": "card", "repeat": 2 }] }] },
    }] }));
    let model = model(&scene, "m");
    let mut style = api::Style::default();
    (style.cull, style.blend, style.billboard) =
        (Some(Cull::None), Some(api::BlendMode::Average), api::Billboard::Full);
    (style.depth_test, style.depth_write, style.depth_bias, style.precise_sort) =
        (false, false, 2.0, true);
    assert_eq!((model.style, model.visible, model.mesh_visible), (style, true, false));
    assert_eq!(
        [model.fade_in, model.fade_out].map(|fade| fade.map(|f| [f.near, f.far])),
        [Some([1., 2.]), Some([3., 4.])]
    );
    assert_eq!(model.bounds().max, Vec3::splat(1.5));
    let lod = model.lod.as_ref().unwrap();
    let placements: Vec<_> =
        lod.levels.iter().map(|l| l.as_ref().map(|l| l.instances.len())).collect();
    assert_eq!((lod.step, lod.bias, lod.vanish, placements), (5.0, 1, true, vec![None, Some(2)]));
}

#[test]
fn sprite_nodes() {
    let scene = scene(json!({ "sprites": [{
        "name": "s", "color_rect": { "size": [3, 4] }, "z": -2, "visible": false, "position": [1, 2],
        "anchor": [0.25, 1], "content_size": [5, 6], "rotation": [10, 20], "scale": 2, "skew": [7, 8],
        "parallax_ratio": 0.5, "color": "#ff0000", "opacity": 0.5, "cascade_color": true,
        "cascade_opacity": true, "global_order": 9, "group": true, "shader": "position_color",
        "blend": { "destination": "half", "alpha_op": "subtract" }, "uniforms": { "tint": "#00ff00", "time": 3 },
    }] }));
    let mut all = sprite::Node::new("s", sprite::Content::ColorRect(Vec2::new(3.0, 4.0)));
    (all.z, all.visible, all.position, all.anchor) =
        (-2, false, Vec2::new(1.0, 2.0), Vec2::new(0.25, 1.0));
    (all.content_size, all.rotation) = (Some(Vec2::new(5.0, 6.0)), Vec2::new(10.0, 20.0));
    (all.scale, all.skew, all.parallax_ratio) =
        (Vec2::splat(2.0), Vec2::new(7.0, 8.0), Vec2::splat(0.5));
    (all.color, all.opacity, all.cascade_color, all.cascade_opacity) =
        (Color::rgb(1.0, 0.0, 0.0), 0.5, true, true);
    (all.global_order, all.group, all.shader) = (9, true, Some(sprite::Shader::PositionColor));
    let color = BlendEquation::add(BlendFactor::One, BlendFactor::Half);
    all.blend = sprite::BlendMode::Custom {
        color,
        alpha: BlendEquation { op: BlendOp::Subtract, ..color },
    };
    all.uniforms = [("tint".into(), vec![0.0, 1.0, 0.0, 1.0]), ("time".into(), vec![3.0])].into();
    assert_eq!(*node(&scene, "s"), all);
}

#[test]
fn sprites_batch_by_texture_entry_or_image_file() {
    let white = json!({ "size": [1, 1], "pixels": ["#ffffff"] });
    let on = |name, source: Value| json!({ "name": name, "position": [9, 9], "sprite": source });
    let scene = scene(json!({
        "textures": { "a": white, "b": white, "page": { "file": "tiles.png" } },
        "fonts": { "ui": { "file": "ui.fnt" } },
        "sprites": [on("a1", json!({ "texture": "a" })), on("a2", json!({ "texture": "a" })), on("b", json!({ "texture": "b" })),
            on("page", json!({ "texture": "page", "rect": [1, 1, 2, 2] })), on("font", json!({ "font": "ui" })),
            { "name": "text", "position": [9, 9], "bitmap_label": { "font": "ui", "text": "1" } }],
    }));
    assert_eq!(calls(&scene), ["a1 a2", "b", "page font text"]);
}

#[test]
fn a_shape_stencils_triangles() {
    let path = json!([{ "move": [2, 2] }, { "line": [6, 2] }, { "quadratic": [[6, 3], [6, 5]] },
        { "cubic": [[5, 5], [3, 5], [2, 5]] }, { "close": {} }]);
    let triangle = json!({ "positions": [[0, 0], [99, 0], [0, 99]], "colors": ["#ff0000", "#ff0000", "#ff0000"] });
    let clip = json!({ "clip": {}, "stencil": [{ "shape": [{ "path": path }] }], "children": [{ "triangles": triangle }] });
    assert_eq!(
        draw(&scene(json!({ "size": [8, 8], "sprites": [clip] }))).box_of([255, 0, 0]),
        [2, 3, 4, 3]
    );
}

#[test]
fn a_mesh_may_be_made_from_a_later_one_but_not_from_itself() {
    let meshes = json!({ "a": { "parts": [{ "mesh": "c" }, { "mesh": "b" }] }, "b": { "mesh": "c" }, "c": { "cube": {} } });
    let scene = scene(json!({ "meshes": meshes, "models": [{ "name": "m", "mesh": "a" }] }));
    assert_eq!(model(&scene, "m").counts().triangles, 24);
    let circle = json!({ "meshes": { "a": { "mesh": "b" }, "b": { "parts": [{ "mesh": "a" }] } } });
    let error = try_load(circle).unwrap_err().to_string();
    assert!(error.ends_with("meshes.b.parts[0].mesh: the mesh `a` is made from itself"), "{error}");
}
