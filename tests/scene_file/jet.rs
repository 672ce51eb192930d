//! A file in Jet's terms is the scene that one would get by converting it by hand.

use refrast::draw::{Facing, Filter, FogMode, Light, Projection, Shading};
use refrast::format::scene_file::{Document, Raster};
use refrast::glam::Vec3;
use refrast::raster::Renderer;
use refrast::raster::fixed::{Convention, Field, Texturing, TriangleDepth};
use refrast::scene::DepthMode;
use serde_json::json;

use crate::support::*;

fn drawn(document: &Document) -> Picture {
    let list = plan(&document.frames[0].scene);
    Picture(Renderer::new(document.rasterizer()).render(&list).unwrap().to_image())
}

#[test]
fn a_clockwise_triangle_in_front_of_the_camera_lands_where_jet_puts_it() {
    // A focal length of 128 pixels, so 64 units at a distance of 512 are 16 pixels.
    let fov_x = 2.0 * libm::atan(80.0 / 128.0).to_degrees();
    let picture = |corners: [u32; 3]| {
        drawn(&load(json!({
            "jet": {}, "size": [160, 120], "camera": { "perspective": { "fov_x": fov_x } },
            "materials": { "red": { "color": "0xf800" } },
            "meshes": { "t": { "positions": [[-64, -64, 0], [0, 64, 0], [64, -64, 0]],
                "triangles": [corners], "material": "red" } },
            "models": [{ "mesh": "t", "position": [0, 0, 512] }],
        })))
    };
    assert_eq!(picture([0, 1, 2]).box_of([255, 0, 0]), [64, 44, 33, 33]);
    assert_eq!(picture([0, 2, 1]).count([255, 0, 0]), 0);
}

#[test]
fn axes_angles_and_raw_numbers_equal_their_conversion() {
    let jet = load(json!({
        "jet": { "config": { "FAST_Z": 1, "LIGHTING": 1, "TEXTURE_MAPPING": 1 }, "raw_numbers": true },
        "size": [80, 60],
        "camera": { "position": [-40, 30, 20], "rotation": [0, 10, 0], "perspective": { "fov_x": 90 } },
        "lights": [{ "ambient": { "color": "#282c38" } }, { "directional": { "azimuth": 235, "elevation": 35, "intensity": 204 } }],
        "textures": { "t": { "size": [2, 2], "checker": {} } },
        "materials": { "m": { "texture": "t", "alpha": 204, "diffuse": 204 } },
        "meshes": { "t": { "positions": [[-200, -200, 30], [0, 200, 0], [200, -200, -30]], "material": "m",
            "normals": [[0, 0, -1024], [0, 0, -1024], [0, 0, -1024]], "uvs": [[0, 0], [1024, 0], [0, 2048]] } },
        "models": [{ "name": "a", "mesh": "t", "position": [0, 0, 600], "depth_bias": 1,
            "instances": [{ "mesh": "t", "position": [100, 0, 0], "repeat": { "count": 2, "offset": [0, 50, 60] } }] }],
        "steps": [{ "set": { "node": "a", "rotation": [20, 30, 40] } },
            { "set_instance": { "owner": "a", "index": 0, "position": [-150, 0, 40] } }],
    }));
    let fov_y = 2.0 * libm::atan(0.75).to_degrees();
    let ours = load(json!({
        "raster": "fixed", "depth": "painter", "size": [80, 60],
        "fixed": { "convention": "jet", "depth_buffer": false, "texturing": "affine", "triangle_depth": "mean" },
        "camera": { "position": [-40, 30, -20], "rotation": [0, -10, 0], "perspective": { "fov_y": fov_y }, "near": 128, "far": 1024 },
        "lights": [{ "ambient": { "color": "#282c38" } }, { "directional": { "direction": [481, -587, -686], "intensity": 0.8 } }],
        "textures": { "t": { "size": [2, 2], "checker": {}, "filter": "nearest" } },
        "materials": { "m": { "texture": "t", "color": "#ffffffcc", "diffuse": 0.8, "shading": "flat", "facing": "normal" } },
        "meshes": { "t": { "positions": [[-200, -200, -30], [0, 200, 0], [200, -200, 30]], "triangles": [[0, 2, 1]],
            "material": "m", "normals": [[0, 0, 1], [0, 0, 1], [0, 0, 1]], "uvs": [[0, 0], [1, 0], [0, 2]] } },
        "models": [{ "name": "a", "mesh": "t", "position": [0, 0, -600], "rotation": [-20, -30, 40], "depth_bias": 256,
            "instances": [{ "mesh": "t", "position": [-150, 0, -40] }, { "mesh": "t", "position": [100, 50, -60] }] }],
    }));
    let [a, b] = [&jet, &ours].map(|document| &document.frames[0].scene);
    assert_eq!((&a.lights, model(a, "a").style), (&b.lights, model(b, "a").style));
    assert!(drawn(&jet).count([0, 0, 0]) < 80 * 60 - 200);
    assert!(drawn(&jet) == drawn(&ours));
}

#[test]
fn a_camera_yaws_after_it_pitches_and_rolls_first() {
    let scene = scene(json!({ "jet": {}, "camera": { "rotation": [90, 90, 90] } }));
    let axes = scene.camera.unwrap().pose.matrix3;
    // Jet's +z goes to -y by the pitch. Its +x goes to +y, then +z, then +x again.
    assert_eq!((-axes.z_axis, axes.x_axis), (Vec3::NEG_Y, Vec3::X));
}

#[test]
fn each_switch_has_its_effect_and_is_off_when_left_out() {
    let file = |config| {
        load(json!({
            "jet": { "config": config, "frame": 3 }, "lights": [{ "ambient": {} }],
            "textures": { "t": { "size": [2, 2], "checker": {} } },
            "materials": { "m": { "texture": "t" } },
            "meshes": { "card": { "quad": {}, "material": "m" } },
            "models": [{ "mesh": "card", "position": [0, 0, 200] }],
        }))
    };
    let off =
        file(json!({ "depthFogNear": 300, "depthFogFar": 900, "POSTFX_CRT": 0, "TILE_WIDTH": 32 }));
    let (scene, options) = (&off.frames[0].scene, off.fixed);
    assert_eq!((off.raster, options.convention), (Raster::Fixed, Convention::Jet));
    assert_eq!((scene.depth, scene.fog, scene.lights.len()), (DepthMode::PAINTER, None, 0));
    assert_eq!(
        (options.texturing, options.field, options.skip_zero_area),
        (Texturing::Affine, None, Some(false))
    );
    assert!(plan(scene).states()[0].texture.is_none() && !options.depth_buffer);

    let on = file(json!({
        "FAST_Z": 1, "LAZY_Z": true, "Z_BUFFERING": 1, "SORT_TRIANGLES": 1, "SCREEN_DOOR_ALPHA": 1,
        "SKIP_ZERO_AREA_TRIANGLES": 1, "LIGHTING": 1, "TEXTURE_MAPPING": 1, "BILINEAR_FILTER": 1,
        "PERSPECTIVE_CORRECT_TEXTURES": 1, "HALF_WIDTH_BUFFERS": 1, "FIELD_BUFFERS": 1,
        "DEPTH_ALPHA_BLEND": 1, "depthFogNear": 300, "depthFogFar": 900,
    }));
    let (scene, options) = (&on.frames[0].scene, on.fixed);
    assert!(
        options.depth_buffer && options.screen_door && options.half_width && scene.sort_triangles
    );
    assert_eq!(
        (options.triangle_depth, options.field),
        (TriangleDepth::Farthest, Some(Field::Even))
    );
    assert_eq!((options.texturing, options.skip_zero_area), (Texturing::Perspective, Some(true)));
    assert_eq!(
        scene.fog.map(|fog| (fog.mode, fog.start, fog.end)),
        Some((FogMode::Fade, 300.0, 900.0))
    );
    let state = plan(scene).states()[0].clone();
    assert_eq!((state.surface.shading, state.surface.facing), (Shading::Flat, Facing::Normal));
    assert_eq!(state.texture.unwrap().mag_filter, Filter::Bilinear);
}

#[test]
fn angles_and_a_horizontal_field_of_view_serve_any_file() {
    let scene = scene(json!({
        "size": [200, 100], "camera": { "perspective": { "fov_x": 90 } },
        "lights": [{ "directional": { "azimuth": 90, "elevation": 30 } }],
    }));
    let Projection::Perspective { fov_y_degrees } = scene.camera.unwrap().projection else {
        panic!()
    };
    assert!((fov_y_degrees - 53.130_1).abs() < 1e-3);
    let Light::Directional { direction, .. } = scene.lights[0] else { panic!() };
    assert!(direction.abs_diff_eq(Vec3::new(0.0, -0.5, -0.866_025), 1e-5));
}

#[test]
fn faults_have_a_place_and_a_cause() {
    for (keys, message) in [
        (
            json!({ "jet": { "config": { "POSTFX_BLOOM": 1 } } }),
            "jet.config.POSTFX_BLOOM: refrast does not draw",
        ),
        (json!({ "jet": { "config": { "FASTZ": 1 } } }), "did you mean `FAST_Z`?"),
        (json!({ "jet": { "config": { "FAST_Z": 2 } } }), "a switch is 0 or 1, not 2"),
        (json!({ "jet": { "config": { "depthFogNear": 5 } } }), "needs a `depthFogFar`"),
        (json!({ "jet": {}, "fixed": {} }), "fixed: beside `jet`"),
        (
            json!({ "camera": { "perspective": { "fov_x": 60, "fov_y": 60 } } }),
            "exclude each other",
        ),
        (
            json!({ "lights": [{ "directional": { "azimuth": 1, "direction": [0, 1, 0] } }] }),
            "not both",
        ),
        (
            json!({ "materials": { "m": { "alpha": 128 } } }),
            "materials.m.alpha: alpha is at most 1",
        ),
    ] {
        let error = try_load(keys).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
