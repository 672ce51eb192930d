//! glTF materials and textures, judged by their pixels where they have any.

use std::f64::consts::FRAC_PI_2;

use refrast::draw::{ColorSpace, Filter, Mipmaps, Wrap};
use serde_json::{Value, json};

use crate::{
    build::{Gltf, Png, SQUARE},
    observe::{BLACK, BLUE, GREEN, Observe, RED, WHITE},
};

pub fn unlit(color: [f32; 4]) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}})
}

/// Red and green above, blue and white below.
pub fn textured(usage: Value) -> Gltf {
    let mut material = unlit([1.0; 4]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = usage;
    let mut gltf = Gltf::swatch(material);
    gltf.texture(&Png::rgba(&[[RED, GREEN], [BLUE, WHITE]]));
    gltf
}

#[test]
fn colours_are_linear_unless_gamma_is_asked_for() {
    let gltf = Gltf::swatch(unlit([0.2, 0.0, 1.0, 1.0]));
    assert_eq!(gltf.load().center(), [124, 0, 255, 255]);
    let gamma = gltf.load_with(|options| options.color_space = Some(ColorSpace::Gamma));
    assert_eq!(gamma.unwrap().center(), [51, 0, 255, 255]);
}

#[test]
fn alpha_modes_ignore_cut_or_blend() {
    let shown = |mode: &str, cutoff: Option<f32>| {
        let mut material = unlit([1.0, 1.0, 1.0, 0.2]);
        (material["alphaMode"], material["alphaCutoff"]) = (json!(mode), json!(cutoff));
        Gltf::swatch(material).load().center()
    };
    assert_eq!(shown("OPAQUE", None), WHITE);
    assert_eq!(shown("MASK", None), BLACK);
    assert_eq!(shown("MASK", Some(0.2)), WHITE);
    assert_eq!(shown("BLEND", None), [124, 124, 124, 255]);
}

#[test]
fn only_a_double_sided_material_shows_its_back() {
    let mut gltf = Gltf::swatch(unlit([1.0; 4]));
    gltf.json["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
    assert_eq!(gltf.load().center(), BLACK);
    gltf.json["materials"][0]["doubleSided"] = json!(true);
    assert_eq!(gltf.load().center(), WHITE);
}

#[test]
fn a_texture_is_upright_and_follows_its_transform() {
    let shown = |transform: Value| {
        let usage = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
        textured(usage).load().picture(2).pixels().to_vec()
    };
    assert_eq!(shown(json!({})), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(shown(json!({"offset": [0.5, 0]})), [GREEN, RED, WHITE, BLUE]);
    assert_eq!(shown(json!({"scale": [1, 0.5]})), [RED, GREEN, RED, GREEN]);
    // The coordinates turn anticlockwise, so the image turns clockwise.
    assert_eq!(shown(json!({"rotation": FRAC_PI_2})), [BLUE, RED, WHITE, GREEN]);
}

#[test]
fn a_texture_reads_the_coordinates_that_it_names() {
    let mut gltf = textured(json!({"index": 0, "texCoord": 1}));
    assert!(gltf.load().warned()[0].contains("TEXCOORD_1 is missing"));
    gltf.attribute("TEXCOORD_1", &[[0.25, 0.75]; 4]);
    assert_eq!(gltf.load().picture(2).pixels(), [BLUE; 4]);
}

#[test]
fn mipmaps_follow_the_sampler_and_are_trilinear_where_it_is_silent() {
    use Filter::{Bilinear, Nearest};
    let mut gltf = textured(json!({"index": 0}));
    for (code, filter, mipmaps) in [
        (json!(9728), Nearest, Mipmaps::None),
        (json!(9729), Bilinear, Mipmaps::None),
        (json!(9984), Nearest, Mipmaps::Nearest),
        (json!(9985), Bilinear, Mipmaps::Nearest),
        (json!(9986), Nearest, Mipmaps::Linear),
        (json!(9987), Bilinear, Mipmaps::Linear),
        (json!(null), Bilinear, Mipmaps::Linear),
    ] {
        gltf.json["samplers"][0] = json!({"minFilter": code, "wrapS": 33071, "wrapT": 33648});
        let texture = gltf.load().material().texture.clone().unwrap();
        assert_eq!((texture.min_filter, texture.mag_filter), (filter, Bilinear), "{code}");
        assert_eq!(
            (texture.mipmaps, texture.mipmaps_optional),
            (mipmaps, mipmaps != Mipmaps::None)
        );
        assert_eq!((texture.wrap_u, texture.wrap_v), (Wrap::Clamp, Wrap::Mirror));
    }
    gltf.json["textures"][0] = json!({"source": 0});
    assert_eq!(gltf.load().material().texture.as_ref().unwrap().mipmaps, Mipmaps::Linear);
}

#[test]
fn a_webp_image_is_preferred_to_its_fallback() {
    let mut webp = Vec::new();
    let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut webp);
    encoder.encode(&BLUE, 1, 1, image::ExtendedColorType::Rgba8).unwrap();
    let mut gltf = textured(json!({"index": 0}));
    gltf.texture(&webp);
    gltf.json["textures"][0]["extensions"]["EXT_texture_webp"]["source"] = json!(1);
    gltf.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    assert_eq!(gltf.load().picture(2).pixels(), [BLUE; 4]);
}

#[test]
fn what_is_left_out_warns() {
    let mut gltf =
        Gltf::swatch(json!({"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]}));
    gltf.texture(b"no image");
    gltf.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_xmp_json_ld"]);
    let loaded = gltf.load();
    let expected = [
        "a.glb: extensionsUsed: KHR_materials_sheen is ignored",
        "a.glb: images[0]: the texture is left out: this is not a PNG, JPEG, WebP, BMP or TGA image",
    ];
    assert_eq!(loaded.warned(), expected);
    assert_eq!(loaded.material().surface.emissive.to_array(), [0.0; 3]);
}

#[test]
fn the_nearer_of_two_panes_with_one_origin_is_on_top() {
    let mut gltf = Gltf::swatch(unlit([1.0, 0.0, 0.0, 0.5]));
    gltf.add("materials", unlit([0.0, 0.0, 1.0, 0.5]));
    (0..2).for_each(|index| gltf.json["materials"][index]["alphaMode"] = json!("BLEND"));
    let behind = gltf.floats(&SQUARE.map(|[x, y, _]| [x, y, -1.0]));
    let pane = json!({"attributes": {"POSITION": behind}, "mode": 5, "material": 1});
    let mesh = gltf.add("meshes", json!({"primitives": [pane]}));
    gltf.root(json!({"mesh": mesh}));
    assert_eq!(gltf.load().center(), [188, 0, 137, 255]);
}

#[test]
fn an_instances_colour_multiplies_its_material() {
    let mut gltf = Gltf::swatch(unlit([1.0, 1.0, 0.0, 1.0]));
    gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = json!({
        "TRANSLATION": gltf.floats(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]),
        "_COLOR_0": gltf.floats(&[[1.0, 0.0, 1.0], [0.0, 1.0, 1.0]]),
    });
    let loaded = gltf.load();
    assert_eq!(loaded.picture(2).pixels(), [RED, GREEN, RED, GREEN]);
    assert_eq!((loaded.list().calls().len(), loaded.warned()), (1, vec![]));
}

#[test]
fn texture_coordinates_are_read_as_blender_and_assimp_have_written_them() {
    let clean = textured(json!({"index": 0})).load().picture(8);
    assert_eq!(textured(json!({"index": 0, "texCoord": -1})).load().picture(8), clean);
    let mut gltf = textured(json!({"index": 0}));
    let uvws = [[0.0, 1.0, 7.0], [1.0, 1.0, 7.0], [0.0, 0.0, 7.0], [1.0, 0.0, 7.0]];
    gltf.attribute("TEXCOORD_0", &uvws);
    assert_eq!(gltf.load().picture(8), clean);
}
