//! The extras that Tetra3D's Blender add-on writes.

use refrast::{
    draw::{Color, ColorSpace, Cull, Facing, Filter, FogCurve, FogMode, Mipmaps},
    format::{input::LoadOptions, model},
    plan,
    scene::{Billboard, BlendMode, DepthMode, Material, Transparency},
};
use serde_json::{Value, json};

use crate::{
    build::{Gltf, Png, TRIANGLE, load_files},
    materials::textured,
    observe::{BLACK, BLUE, Observe, RED, WHITE, assert_near, corpus},
};

/// What the engine clears to by default.
const CLEAR: [u8; 4] = [20, 23, 25, 255];

/// 0.2 in linear light.
const SRGB_FIFTH: u8 = 124;

fn set_world(gltf: &mut Gltf, world: Value) {
    let extras =
        json!({"t3dGlobals__": {}, "t3dWorlds__": {"A": {}, "B": world}, "t3dCurrentWorld__": "B"});
    gltf.json["scenes"][0]["extras"] = extras;
}

/// A square in a world without light, whose material has these extras.
fn level(extras: Value) -> Gltf {
    let mut gltf = Gltf::swatch(
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}, "extras": extras}),
    );
    set_world(&mut gltf, json!({}));
    gltf
}

fn material(extras: Value) -> Material {
    level(extras).load().material().clone()
}

#[test]
fn only_the_add_ons_extras_make_a_level() {
    let mut gltf = Gltf::of(&TRIANGLE);
    let modes = |gltf: &Gltf| (gltf.load().scene.color_space, gltf.load().scene.depth);
    for extras in [json!({"note": "t3dVisible__"}), json!("t3d"), json!([1])] {
        gltf.json["nodes"][0]["extras"] = extras;
        assert_eq!(modes(&gltf), (ColorSpace::Linear, DepthMode::PerPixel));
    }
    gltf.json["nodes"][0]["extras"] = json!({"t3dVisible__": true});
    assert_eq!(modes(&gltf), (ColorSpace::Gamma, DepthMode::BetweenCalls));
}

#[test]
fn colours_are_converted_once_and_the_base_colour_is_not_used() {
    let mut gltf = level(json!({"t3dMaterialShadeless__": 1}));
    assert_eq!(gltf.load().center(), WHITE);
    gltf.json["materials"][0]["extras"]["t3dMaterialColor__"] = json!([0.2, 1, 1, 1]);
    gltf.json["nodes"][0]["extras"] = json!({"t3dObjectColor__": [1, 0.2, 1, 1]});
    gltf.attribute("COLOR_0", &[[1.0, 1.0, 0.2]; 4]);
    assert_eq!(gltf.load().center()[2], 255, "vertex colours count only once they are named");
    gltf.json["meshes"][0]["extras"] = json!({"t3dVertexColorNames__": ["Col"]});
    for space in [ColorSpace::Gamma, ColorSpace::Linear] {
        let loaded = gltf.load_with(|options| options.color_space = Some(space)).unwrap();
        assert_eq!(loaded.center(), [SRGB_FIFTH, SRGB_FIFTH, SRGB_FIFTH, 255]);
    }
}

#[test]
fn flags_are_numbers_or_booleans_and_hide_only_their_own_mesh() {
    for off in [json!(0), json!(false)] {
        let mut gltf = level(json!({"t3dMaterialShadeless__": true}));
        gltf.json["nodes"][0]["extras"] = json!({"t3dVisible__": off});
        assert_eq!(gltf.load().center(), CLEAR);
        gltf.json["nodes"][0]["children"] = json!([gltf.add("nodes", json!({"mesh": 0}))]);
        assert_eq!(gltf.load().center(), WHITE);
        assert!(!material(json!({"t3dVisible__": off})).visible);
    }
}

#[test]
fn material_modes_are_read_in_both_spellings() {
    use BlendMode::{Add, DestinationOut, Multiply, Over};
    let blend = |key: &str, mode: u8| material(json!({key: mode})).blend;
    assert_eq!(
        [0, 1, 2, 3].map(|mode| blend("t3dBlendMode__", mode)),
        [Over, Add, Multiply, DestinationOut]
    );
    assert_eq!([1, 3].map(|mode| blend("t3dCompositeMode__", mode)), [Add, DestinationOut]);
    assert_eq!(material(json!({"t3dBlendMode__": 0, "t3dCompositeMode__": 1})).blend, Over);

    let [auto, opaque, clip, clear] =
        [0, 1, 2, 3].map(|mode| material(json!({"t3dTransparencyMode__": mode})));
    assert_eq!((auto.transparency, auto.texel_alpha_threshold), (Transparency::Auto, None));
    assert_eq!(
        (opaque.transparency, clear.transparency),
        (Transparency::Opaque, Transparency::Blend)
    );
    assert_eq!(clip.texel_alpha_threshold, Some(0.8));

    let billboard = |extras| material(extras).billboard;
    assert_eq!(billboard(json!({"t3dBillboardEnabled__": 1})), Billboard::Full);
    assert_eq!(
        billboard(json!({"t3dBillboardEnabled__": 1, "t3dBillboardLockY__": 1})),
        Billboard::Yaw
    );
    assert_eq!(billboard(json!({"t3dBillboardMode__": 1})), Billboard::Yaw);
    assert_eq!(
        billboard(json!({"t3dBillboardMode__": 1, "t3dBillboardEnabled__": 0})),
        Billboard::Off
    );

    let other = material(
        json!({"t3dRenderOrder__": -3, "t3dMaterialFogless__": 1, "t3dMaterialLightingMode__": 2}),
    );
    assert_eq!((other.render_order, other.fogless, other.surface.facing), (-3, true, Facing::Both));
}

#[test]
fn the_filter_comes_from_the_extras_and_not_the_sampler() {
    for (extras, filter) in
        [(json!({}), Filter::Nearest), (json!({"t3dTextureFilterMode__": 1}), Filter::Bilinear)]
    {
        let mut gltf = textured(json!({"index": 0}));
        set_world(&mut gltf, json!({}));
        gltf.json["samplers"][0] = json!({"minFilter": 9987, "magFilter": 9728});
        gltf.json["materials"][0]["extras"] = extras;
        let texture = gltf.load().material().texture.clone().unwrap();
        assert_eq!([texture.min_filter, texture.mag_filter], [filter; 2]);
        assert_eq!(texture.mipmaps, Mipmaps::None);
    }
}

#[test]
fn an_unpacked_texture_is_read_from_its_file_and_not_its_placeholder() {
    let mut gltf = textured(json!({"index": 0}));
    gltf.json["images"][0]["uri"] = json!("real.png");
    let beside =
        load_files(&[("a.glb", &gltf.glb()), ("real.png", &Png::rgba(&[[BLUE]]))]).unwrap();
    assert_eq!((beside.picture(2).get(0, 0), beside.warned()), (Some(BLUE), vec![]));
    let alone = gltf.load();
    assert_eq!(alone.picture(2).get(0, 0), Some(RED));
    assert!(alone.warned()[0].contains("real.png is missing"));
}

#[test]
fn a_framed_level_is_not_lost_in_its_fog() {
    let mut gltf = level(json!({"t3dMaterialShadeless__": 1}));
    set_world(&mut gltf, json!({"fog mode": "OVERWRITE", "fog range start": 0.6}));
    gltf.json["nodes"] = json!([{"mesh": 0, "scale": [35, 35, 35]}, {}]);
    assert_eq!(gltf.load().center(), WHITE);
}

#[test]
fn the_current_world_gives_ambient_light_and_the_background() {
    let mut gltf = level(json!({}));
    set_world(
        &mut gltf,
        json!({"ambient color": [1, 0.2, 0, 1], "ambient energy": 0.5, "clear color": [0, 0, 0.2, 1]}),
    );
    assert_eq!(gltf.load().center(), [128, SRGB_FIFTH / 2, 0, 255]);
    assert_eq!(gltf.load().list().clear_codes(), [0, 0, SRGB_FIFTH, 255]);
}

#[test]
fn lights_have_the_engines_energy_and_falloff() {
    let under = |light: Value| {
        let mut gltf = level(json!({}));
        gltf.light(light, json!({"translation": [0, 0, 1000]}));
        gltf.load().center()[0]
    };
    assert_eq!(under(json!({"type": "directional", "intensity": 0.2})), 51);
    // The range leaves (1250^2 - 1000^2) / 1000^2 of the light.
    let ranged = 16.0 * 100_001.0 / 2.0 / 0.5625;
    assert_eq!(under(json!({"type": "point", "intensity": ranged, "range": 1250})), 51);
    assert_eq!(under(json!({"type": "point", "intensity": 16.0 * 100_001.0 / 2.0})), 51);
    assert_eq!(under(json!({"type": "spot", "intensity": 16})), 51);
}

#[test]
fn fog_ranges_are_depths_between_the_cameras_planes() {
    let fog = |mode: &str| {
        let mut gltf = level(json!({}));
        gltf.json["cameras"][0] =
            json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1, "zfar": 9}});
        set_world(
            &mut gltf,
            json!({"fog mode": mode, "fog color": [1, 0, 0, 1], "fog range start": 0.4, "fog range end": 0.9}),
        );
        gltf.load().scene.fog
    };
    let mix = fog("OVERWRITE").unwrap();
    assert_eq!((mix.mode, mix.curve), (FogMode::Mix, FogCurve::Smooth));
    assert_near([mix.start, mix.end, 0.0], [3.3088, 6.7648, 0.0]);
    assert_eq!(fog("OFF"), None);
    assert_eq!(fog("ADDITIVE").unwrap().mode, FogMode::Add);
    let multiply = fog("MULTIPLY").unwrap();
    assert_eq!((multiply.mode, multiply.color), (FogMode::Subtract, Color::rgb(0.0, 1.0, 1.0)));
}

#[test]
fn fog_gives_the_values_that_the_engine_drew() {
    let fogged = |distance: u8, curve: &str, [start, end]: [f32; 2]| {
        let mut gltf = level(json!({"t3dMaterialShadeless__": 1}));
        let lens = json!({"yfov": 0.01, "znear": 0.1, "zfar": 100});
        gltf.json["cameras"][0] = json!({"type": "perspective", "perspective": lens});
        gltf.json["nodes"][1]["translation"] = json!([0, 0, distance]);
        set_world(
            &mut gltf,
            json!({"fog mode": "OVERWRITE", "fog curve": curve, "fog range start": start, "fog range end": end}),
        );
        gltf.load().center()[0]
    };
    assert_eq!(fogged(10, "LINEAR", [0.0, 0.3]), 164);
    assert_eq!(fogged(10, "OUTCIRC", [0.2, 0.8]), 143);
    assert_eq!(fogged(10, "INCIRC", [0.2, 0.8]), 255);
}

#[test]
fn alpha_multiplies_before_bright_colour_is_clamped() {
    let mut gltf = level(json!({"t3dMaterialColor__": [1, 1, 1, 0.5]}));
    set_world(&mut gltf, json!({"ambient energy": 2, "clear color": [0, 0, 0, 1]}));
    assert_eq!(gltf.load().center(), WHITE);
}

#[test]
fn the_clear_mode_cuts_a_hole_in_the_frame() {
    assert_eq!(level(json!({"t3dBlendMode__": 3})).load().center(), [0; 4]);
}

#[test]
fn a_level_without_a_world_is_dark_and_a_part_without_a_material_has_two_sides() {
    let mut gltf = level(json!({}));
    gltf.json["scenes"][0]["extras"] = json!({"t3dGlobals__": {}});
    gltf.primitive()["material"].take();
    let loaded = gltf.load();
    assert_eq!((loaded.center(), loaded.list().clear_codes()), (BLACK, CLEAR));
    assert_eq!(loaded.material().cull, Cull::None);
}

#[test]
fn what_merging_loses_warns() {
    let mut gltf = level(json!({"t3dBillboardEnabled__": 1}));
    gltf.json["nodes"][0]["extras"] = json!({"t3dAutoBatch__": 2});
    assert!(gltf.load().warned()[0].starts_with(r#"a.glb: "node#0" has a billboard material"#));
}

#[test]
fn an_extra_that_might_show_and_is_not_honoured_warns() {
    let loaded = level(json!({
        "t3dTextureMapMode__": 1, "t3dCustomDepthOn__": 0, "t3dSolidToRays__": 1, "mine": 1,
        "t3dBitmaskNames__": ["a"], "t3dEnumFilepath__": "a.go", "t3d__brandnewscene__": 1,
        "t3dBillboardMode__": 3, "t3dMaterialColor__": "red",
    }))
    .load();
    let messages: Vec<_> = loaded.warnings.iter().map(|warning| &*warning.message).collect();
    assert!(messages[0].starts_with("t3dMaterialColor__ is ignored: invalid type"));
    let rest = [
        "t3dBillboardMode__ is ignored: 3 is not one of its values",
        "t3dTextureMapMode__ is not honoured",
    ];
    assert_eq!(messages[1..], rest);
    assert_eq!(loaded.warnings[0].place.path, "materials[0].extras");
}

/// A triangle called `Leaf`, and an instance at (10, 0, 0) of a collection like this.
pub fn with_collection(collection: Value) -> Gltf {
    let mut gltf = Gltf::of(&TRIANGLE);
    gltf.json["nodes"][0]["name"] = json!("Leaf");
    gltf.json["scenes"][0]["extras"] = json!({"t3dCollections__": {"Plant": collection}});
    gltf.root(json!({"name": "Pot", "translation": [10, 0, 0], "extras": {"t3dInstanceCollection__": "Plant"}}));
    gltf
}

#[test]
fn a_collection_is_copied_about_its_origin_and_shares_its_mesh() {
    for object in ["Leaf", "Scene:Leaf"] {
        let loaded = with_collection(json!({"objects": [object], "offset": [1, 2, 3]})).load();
        assert_eq!(loaded.names(), ["Leaf", "Pot", "Pot/Leaf"]);
        assert_near(loaded.world_triangles()[1][0], [9.0, -3.0, 2.0]);
        assert_eq!(loaded.scene.mesh_bytes(), Gltf::of(&TRIANGLE).load().scene.mesh_bytes());
    }
}

#[test]
fn a_linked_collection_comes_from_the_export_beside_it_or_warns() {
    let level = with_collection(json!({"objects": [":Leaf"], "path": "//plants.blend"})).glb();
    let mut plants = Gltf::of(&[[5.0; 3]; 3]);
    plants.json["nodes"][0]["name"] = json!("Leaf");
    let loaded = load_files(&[("a.glb", &level), ("plants.glb", &plants.glb())]).unwrap();
    assert_near(loaded.world_triangles()[1][0], [15.0, 5.0, 5.0]);
    let missing = load_files(&[("a.glb", &level)]).unwrap();
    assert_eq!(
        missing.warned(),
        ["a.glb: nodes[1]: a linked collection is left out: plants.glb: no such file"]
    );
    let outside = with_collection(json!({"objects": [":Leaf"], "path": "//../plants.blend"})).glb();
    let refused = load_files(&[("levels/a.glb", &outside), ("plants.glb", &plants.glb())]).unwrap();
    assert!(refused.warned()[0].contains("--asset-root") && refused.world_triangles().len() == 1);
}

#[test]
fn a_collection_that_contains_itself_is_refused() {
    let error = with_collection(json!({"objects": ["Pot", "Leaf", "Pot"]})).error();
    assert!(error.cause().contains("one may contain itself"), "{error}");
}

#[test]
fn batch_modes_join_models_into_calls() {
    let loaded = model::load(&corpus("tetra3d/level.gltf"), &LoadOptions::default()).unwrap();
    assert_eq!((loaded.scene.size.to_string(), loaded.warned()), ("320x240".to_owned(), vec![]));
    let calls = |batching: bool| {
        let options = plan::Options::new().with_batching(batching);
        plan::draw_list(&loaded.scene, &options).unwrap().objects_by_call()
    };
    // Both are drawn far to near.
    let batches: Vec<_> = calls(true).iter().filter(|c| c.len() > 1).map(|c| c.join(" ")).collect();
    assert_eq!(batches, ["Static.3 Static.2 Static.1 Static.0", "Dynamic.2 Dynamic.1 Dynamic.0"]);
    assert_eq!((calls(true).len(), calls(false).len()), (10, 15));
}
