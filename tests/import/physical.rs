//! Metallic-roughness materials, their maps and their extensions.
//!
//! A dielectric adds the light that it does not reflect, diffusely.

use std::f64::consts::PI;

use refrast::draw::{MapRole, Shading, Texels};
use serde_json::{Value, json};

use crate::{
    build::{Gltf, Png, load_files},
    observe::{BLACK, BLUE, GREEN, Observe, RED, WHITE, code},
};

/// A square with one texture of one texel, lit along the camera's axis by π lux.
fn sunlit(material: Value, texel: [u8; 4]) -> Gltf {
    let mut gltf = Gltf::swatch(material);
    gltf.texture(&Png::rgba(&[[texel]]));
    gltf.light(json!({"type": "directional", "intensity": PI}), json!({}));
    gltf
}

#[track_caller]
fn assert_shows(gltf: &Gltf, linear: [f32; 3]) {
    let (found, expected) = (gltf.load().center(), linear.map(code));
    assert!((0..3).all(|c| found[c].abs_diff(expected[c]) <= 1), "{found:?} is not {expected:?}");
}

/// What a surface with this reflectance shows as a highlight head on, multiple scattering included.
fn highlight(reflectance: f32, roughness: f32) -> f32 {
    let slope = roughness * roughness * roughness * roughness;
    reflectance / (4.0 * slope) * (1.0 + 2.25 * slope * reflectance)
}

fn rough(reflectance: f32) -> f32 {
    highlight(reflectance, 1.0)
}

fn black_dielectric(extensions: Value) -> Value {
    let base = json!({"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0});
    json!({"pbrMetallicRoughness": base, "extensions": extensions})
}

#[test]
fn factors_and_their_map_give_metalness_and_roughness() {
    let base = |more: Value| {
        let mut base = more;
        base["baseColorFactor"] = json!([0.2, 0.1, 0, 1]);
        json!({"pbrMetallicRoughness": base})
    };
    assert_shows(&sunlit(base(json!({})), WHITE), [0.2, 0.1, 0.0].map(rough));
    let dielectric = [0.2, 0.1, 0.0].map(|base| base * 0.96 + rough(0.04));
    assert_shows(&sunlit(base(json!({"metallicFactor": 0})), WHITE), dielectric);
    let mapped = base(json!({"metallicRoughnessTexture": {"index": 0}}));
    assert_shows(&sunlit(mapped.clone(), GREEN), dielectric);
    // The highlight grows as the inverse fourth power of the roughness, which is never decoded.
    assert_shows(&sunlit(mapped, [0, 153, 255, 255]), [0.2, 0.1, 0.0].map(|f| highlight(f, 0.6)));
}

#[test]
fn ior_and_specular_set_a_dielectrics_reflectance() {
    let shows = |extensions: Value, texel, reflectance: [f32; 3]| {
        assert_shows(&sunlit(black_dielectric(extensions), texel), reflectance.map(rough));
    };
    shows(json!({"KHR_materials_ior": {"ior": 3}}), WHITE, [0.25; 3]);
    let factors = json!({"specularFactor": 0.5, "specularColorFactor": [10, 1, 0]});
    shows(json!({"KHR_materials_specular": factors}), WHITE, [0.2, 0.02, 0.0]);
    let maps = json!({"specularTexture": {"index": 0}, "specularColorTexture": {"index": 0}});
    shows(json!({"KHR_materials_specular": maps}), [255, 188, 0, 153], [0.024, 0.012, 0.0]);
}

#[test]
fn specular_glossiness_keeps_its_colours() {
    let older =
        |values: Value| black_dielectric(json!({"KHR_materials_pbrSpecularGlossiness": values}));
    let gold = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.8, 0.4], "glossinessFactor": 0});
    assert_shows(&sunlit(older(gold), WHITE), [1.0, 0.8, 0.4].map(rough));
    let paint = json!({"diffuseFactor": [0, 0, 1, 1], "specularFactor": [0.4, 0, 0], "glossinessFactor": 0});
    assert_shows(&sunlit(older(paint), WHITE), [rough(0.4), 0.0, 0.6]);
    let mapped = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.5, 0.5, 0.5], "glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}});
    assert_shows(
        &sunlit(older(mapped), [255, 188, 0, 102]),
        [0.5, 0.25, 0.0].map(|f| highlight(f, 0.8)),
    );
}

#[test]
fn vertex_colours_do_not_tint_emission() {
    let mut gltf = sunlit(
        json!({"emissiveTexture": {"index": 0}, "emissiveFactor": [0.2, 0.2, 0.2]}),
        [255, 255, 188, 255],
    );
    gltf.json["materials"][0]["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] =
        json!(2);
    gltf.attribute("COLOR_0", &[[0.5, 0.0, 0.0]; 4]);
    assert_shows(&gltf, [0.4 + rough(0.5), 0.4, 0.2]);
}

#[test]
fn each_map_has_its_own_coordinates_and_transform() {
    let usage = |set: u8, offset: [f32; 2]| json!({"index": 0, "texCoord": set, "extensions": {"KHR_texture_transform": {"offset": offset}}});
    let glow = |base: Value, emissive: Value| {
        let base = json!({"baseColorFactor": [0, 0, 0, 1], "baseColorTexture": base});
        let material = json!({"pbrMetallicRoughness": base, "emissiveTexture": emissive, "emissiveFactor": [1, 1, 1]});
        let mut gltf = Gltf::swatch(material);
        gltf.texture(&Png::rgba(&[[RED, GREEN], [BLUE, WHITE]]));
        gltf.attribute("TEXCOORD_3", &[[0.25, 0.75]; 4]);
        gltf.light(json!({"type": "directional", "intensity": 0}), json!({}));
        gltf.load().picture(2).get(0, 0).unwrap()
    };
    for base in [json!(null), json!({"index": 0}), usage(0, [0.5, 0.0]), usage(3, [0.0, 0.5])] {
        assert_eq!(glow(base.clone(), json!({"index": 0})), RED, "{base}");
        assert_eq!(glow(base.clone(), usage(0, [0.5, 0.0])), GREEN, "{base}");
        assert_eq!(glow(base.clone(), usage(3, [0.5, 0.0])), WHITE, "{base}");
    }
}

#[test]
fn only_colours_are_decoded_and_one_image_serves_both() {
    let mut material = json!({"normalTexture": {"index": 0, "scale": 2}, "occlusionTexture": {"index": 0, "strength": 0.5}});
    material["pbrMetallicRoughness"] =
        json!({"baseColorTexture": {"index": 0}, "roughnessFactor": 0.5});
    let loaded = sunlit(material, WHITE).load();
    let (material, pbr) = (loaded.material(), loaded.material().pbr.as_ref().unwrap());
    let (base, normal) =
        (material.texture.as_ref().unwrap(), &pbr.map(MapRole::Normal).unwrap().texture);
    assert_eq!((base.texels, normal.texels), (Texels::Color, Texels::Data));
    assert!(std::sync::Arc::ptr_eq(&base.image, &normal.image));
    assert_eq!((pbr.normal_scale, pbr.occlusion_strength), (2.0, 0.5));
    let surface = material.surface;
    assert_eq!((surface.shading, surface.shininess, surface.specular), (Shading::Pbr, 30, 0.5));
}

/// A matt square whose normal map has one texel, lit from above and a little in front.
pub fn bumped(texel: [u8; 4]) -> Gltf {
    let mut material =
        json!({"normalTexture": {"index": 0}, "pbrMetallicRoughness": {"metallicFactor": 0}});
    material["extensions"]["KHR_materials_specular"]["specularFactor"] = json!(0);
    let mut gltf = sunlit(material, texel);
    gltf.json["nodes"][2]["rotation"] = json!([-1, 0, 0, 3]);
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
    gltf
}

#[test]
fn tangents_as_given_or_derived_frame_a_normal_map() {
    // The light comes from (0, 0.6, 0.8), and the map leans as far towards the image's top.
    let mut gltf = bumped([128, 204, 230, 255]);
    assert_shows(&gltf, [1.0; 3]);
    for (tangent, lit) in
        [([1.0, 0.0, 0.0, 1.0], 1.0), ([1.0, 0.0, 0.0, -1.0], 0.285), ([0.0, 1.0, 0.0, 1.0], 0.645)]
    {
        gltf.attribute("TANGENT", &[tangent; 4]);
        assert_shows(&gltf, [lit; 3]);
    }
}

#[test]
fn a_bad_tangent_is_named_with_its_place() {
    const PLACE: &str = "a.glb: meshes[0].primitives[0].attributes.TANGENT";
    let mut gltf = bumped(WHITE);
    for (bad, fault) in [
        ([f32::NAN; 4], "has no direction"),
        ([0.0, 0.0, 0.0, 1.0], "has no direction"),
        ([1.0, 0.0, 0.0, 0.0], "has a w other"),
    ] {
        gltf.attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0], bad, bad, bad]);
        assert!(
            gltf.load().warned()[0]
                .starts_with(&format!("{PLACE}: the tangent of vertex 1 {fault}"))
        );
    }
    gltf.attribute("TANGENT", &[[1.0; 4]; 3]);
    assert_eq!(gltf.error().to_string(), format!("{PLACE}: it has 3 values for 4 vertices"));
    gltf.attribute("TANGENT", &[[1.0; 3]; 4]);
    assert!(
        gltf.error().to_string().starts_with(PLACE)
            && gltf.error().cause().ends_with("4 are needed")
    );
    gltf.json["materials"][0]["normalTexture"].take();
    assert!(gltf.load().warned()[0].starts_with(&format!("{PLACE}: tangents are left out")));
}

#[test]
fn glass_shows_what_is_behind_it_and_warns() {
    let through = |transmission: Value, texel| {
        let mut extensions = json!({"KHR_materials_specular": {"specularFactor": 0}});
        extensions["KHR_materials_transmission"] = transmission;
        let loaded = sunlit(black_dielectric(extensions), texel)
            .load_with(|options| options.overrides.background = Some(WHITE))
            .unwrap();
        (loaded.center()[0], loaded.warnings.len())
    };
    assert_eq!(through(json!({}), WHITE), (0, 0));
    assert_eq!(through(json!({"transmissionFactor": 1}), WHITE), (code(0.75), 1));
    let mapped = json!({"transmissionFactor": 1, "transmissionTexture": {"index": 0}});
    assert_eq!(
        [RED, BLACK].map(|texel| through(mapped.clone(), texel).0),
        [code(191.0 / 255.0), 0]
    );
}

#[test]
fn a_material_is_partial_only_if_a_layer_that_shows_is_left_out() {
    for (name, json, expected) in [
        ("KHR_materials_clearcoat", json!({"clearcoatFactor": 0.1}), true),
        ("KHR_materials_clearcoat", json!({"clearcoatRoughnessFactor": 1}), false),
        ("KHR_materials_sheen", json!({"sheenColorFactor": [0, 0, 1]}), true),
        ("KHR_materials_sheen", json!({"sheenColorFactor": [0, 0, 0]}), false),
        ("KHR_materials_transmission", json!({"transmissionFactor": 1}), true),
        ("KHR_materials_pbrSpecularGlossiness", json!({}), true),
        ("KHR_materials_volume", json!({"thicknessFactor": 1}), false),
        ("KHR_materials_ior", json!({"ior": 2}), false),
        ("EXT_materials_bump", json!({}), true),
        ("KHR_xmp_json_ld", json!({"packet": 0}), false),
    ] {
        let loaded = sunlit(black_dielectric(json!({name: json})), WHITE).load();
        assert_eq!(loaded.material().pbr.as_ref().unwrap().is_partial, expected, "{name} {json}");
    }
}

#[test]
fn a_missing_map_warns_where_a_missing_base_colour_is_an_error() {
    let load = |material: Value| {
        let mut gltf = sunlit(material, WHITE);
        gltf.json["images"][0] = json!({"uri": "gone.png"});
        load_files(&[("a.glb", &gltf.glb())])
    };
    let warned = load(json!({"normalTexture": {"index": 0}})).unwrap().warned();
    assert_eq!(warned, ["a.glb: materials[0]: the texture is left out: gone.png: no such file"]);
    assert!(load(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})).is_err());
}
