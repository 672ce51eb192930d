use serde_json::{Value, json};

use crate::draw::{BlendSpace, Samples, Shading, Size};
use crate::format::input::{LoadOptions, MemoryFiles};
use crate::format::output::{Compression, encode_png};
use crate::format::scene_file::from_json;
use crate::scene::{AutoBatch, Scene};

/// Every state that the writer knows, none at its default.
const STATES: &str = r##"{
  "version": 1, "size": [40, 30], "color_space": "linear", "blend_space": "encoded", "samples": 4,
  "background": "#10203080", "depth": "painter", "depth_buckets": 9, "sort_triangles": true,
  "transparent_order": "part_center", "lod_bias": 1,
  "limits": { "triangles": 7, "vertices": 30, "sprite_vertices": 12, "textures": 3 },
  "camera": { "position": [1, 2, 9], "orthographic": { "height": 9 } },
  "fog": { "mode": "add", "start": 1, "end": 30, "curve": "in_circle", "window": [0.2, 0.7] },
  "lights": [
    { "ambient": {} }, { "sky": { "below": "#403020", "intensity": 300 } },
    { "directional": { "direction": [0, -1, 0], "intensity": 77 } },
    { "point": { "falloff": "soft_bounded", "range": 5 } }, { "spot": { "outer_angle": 60 } }
  ],
  "textures": { "board": { "size": [4, 4], "checker": {}, "min_filter": "nearest",
    "mipmaps": "linear", "mipmaps_optional": true, "wrap_u": "mirror" } },
  "materials": {
    "gold": { "texture": { "name": "board", "scale": 2 }, "metallic": 0.7, "roughness": 0.2, "ior": 1.2,
      "specular_factor": 0.5, "specular_color": [1, 2, 3], "normal_scale": -2, "occlusion_strength": 0.3,
      "emissive": "#ff8000", "emissive_strength": 100, "premultiply": true, "alpha_cutoff": 0.3, "cull": "none",
      "emissive_texture": { "name": "board", "uv_set": 1, "rotation": 30, "offset": [1, 2] },
      "specular_color_texture": "board" },
    "wire": { "shading": "phong", "facing": "both", "shininess": 7, "blend": "add", "sort": "none",
      "render_order": 2, "billboard": "yaw", "fogless": true, "texel_alpha_threshold": 0.1 }
  },
  "meshes": {
    "card": { "quad": {}, "material": "gold", "more_uvs": [[[0, 0], [1, 2], [3, 4], [5, 6]]],
      "tangents": [[1, 0, 0, 1], [1, 0, 0, 1], [1, 0, 0, -1], [0, 1, 0, 1]] },
    "marks": { "material": "wire", "parts": [
      { "positions": [[0, 0, 0], [1, 1, 0], [2, 0, 0]], "lines": "loop" },
      { "positions": [[0, 1, 0]], "points": "all", "colors": ["#ff000080"] }
    ] }
  },
  "models": [
    { "name": "b", "mesh": "marks", "lod": { "step": 500, "levels": [{ "mesh": "card" }] } },
    { "name": "c", "instances": [{ "mesh": "card", "triangle_materials": [null, "wire"] },
      { "mesh": "card", "material": "wire", "color": "#00ff00", "position": [0, 2, 0] }] },
    { "name": "top", "mesh": "card", "rotation": [10, 20, 30], "scale": [1, 2, -1], "children": [
      { "name": "a", "mesh": "card", "position": [1, 0, 0], "color": "#ffff00", "depth_bias": 0.5,
        "cull": "front", "fade_out": { "near": 5, "far": 50 } },
      { "name": "hidden", "visible": false, "children": [{ "mesh": "card" }] }
    ] }
  ]
}"##;

fn load(file: &Value, options: &LoadOptions) -> Scene {
    from_json(&file.to_string(), "", options).unwrap().frames.pop().unwrap().scene
}

#[test]
fn a_written_scene_loads_as_the_same_draw_list() {
    let original = load(&serde_json::from_str(STATES).unwrap(), &LoadOptions::default());
    let written = super::scene(&original);
    let files = written.images.iter().fold(MemoryFiles::default(), |files, (name, image)| {
        files.with(name, encode_png(image, false, Compression::Fast))
    });
    let copy = load(&written.file, &LoadOptions::with_files(files));
    assert_eq!((written.images.len(), copy.model_count()), (1, 4));
    assert_eq!((copy.limits, copy.depth), (original.limits, original.depth));
    assert_eq!(copy.transparent_order, original.transparent_order);
    let [original, copy] =
        [original, copy].map(|scene| crate::plan::draw_list(&scene, &Default::default()).unwrap());
    assert!(original.calls().len() >= 5);
    assert_eq!(format!("{original:?}"), format!("{copy:?}"));
}

#[test]
fn a_file_with_its_overrides_put_in_needs_none() {
    let mut file = json!({
        "version": 1, "limits": { "triangles": 9 }, "meshes": { "box": { "cube": {} } },
        "camera": { "position": [0, 0, 3] }, "models": [{ "mesh": "box" }],
        "steps": [{ "set_scene": { "samples": 1, "lod_bias": 2, "limits": { "textures": 2 } } }],
    });
    let mut options = LoadOptions::default();
    let all = &mut options.overrides;
    (all.samples, all.blend_space) = (Some(Samples::Four), Some(BlendSpace::Encoded));
    (all.no_mipmaps, all.auto_camera, all.shading) = (true, true, Some(Shading::Flat));
    (all.background, all.textures_per_call) = (Some([1, 2, 3, 4]), 5.try_into().ok());
    (all.auto_batch, all.default_size) = (Some(AutoBatch::Static), Size::new(9, 7).ok());
    let flagged = super::scene(&load(&file, &options)).file;
    assert_ne!(flagged, super::scene(&load(&file, &LoadOptions::default())).file);
    super::put_overrides(&mut file, &options);
    assert_eq!(flagged, super::scene(&load(&file, &LoadOptions::default())).file);
}
