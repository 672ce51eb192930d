//! How materials and styles become pixels.

use std::sync::Arc;

use refrast::draw::{
    Color, ColorSpace, Filter, Fog, FogMode, Image, Projection, Size, Texture, Wrap,
};
use refrast::glam::{Mat3, Vec3, vec3};
use refrast::plan::Options;
use refrast::scene::{
    Billboard, BlendMode, Material, Mesh, Model, Placement, Scene, Transparency, rotation_degrees,
};

use crate::support::*;

/// The middle of `model` over a background of (100, 200, 40).
fn over_background(model: Model) -> [u8; 3] {
    let mut scene = stage();
    scene.background = scene.color_space.color([100, 200, 40, 255]);
    add(&mut scene, [model]);
    Shot::of(&scene).rgb(30, 20)
}

fn textured(texel: [u8; 4], change: impl FnOnce(&mut Material)) -> Model {
    let material = paint_with(Color::WHITE, |material| {
        let image = Image::from_fn(Size::new(1, 1).unwrap(), |_, _| texel);
        material.texture = Some(Arc::new(Texture::new("one", image, Filter::Nearest, Wrap::Clamp)));
        change(material);
    });
    quad("a", &material)
}

#[test]
fn every_blend_mode_follows_its_equation_from_a_material_or_an_owner() {
    // The colour is (204, 102, 0) at alpha 0.5.
    let color = Color::new(0.8, 0.4, 0.0, 0.5);
    for (mode, expected) in [
        (BlendMode::Over, [152, 151, 20]),
        (BlendMode::Add, [202, 251, 40]),
        (BlendMode::Subtract, [0, 149, 40]),
        (BlendMode::Multiply, [90, 140, 20]),
        (BlendMode::Average, [152, 151, 20]),
        (BlendMode::Xor, [204 ^ 100, 102 ^ 200, 40]),
        (BlendMode::DestinationOut, [50, 100, 20]),
    ] {
        assert_eq!(
            over_background(quad("a", &paint_with(color, |m| m.blend = mode))),
            expected,
            "{mode:?}"
        );
        let mut owner = Model::new("owner");
        let mesh = Arc::new(Mesh::single("quad", square(), paint("plain", color)));
        owner.instances.push(Placement::rotated(mesh, Vec3::ZERO, Vec3::ZERO)).unwrap();
        owner.style.blend = Some(mode);
        assert_eq!(over_background(owner), expected, "{mode:?}");
    }
}

#[test]
fn multiply_weighs_the_alpha_of_texels_and_vertices() {
    // (204, 102, 0) at alpha 1/3 scales the background by 14/15, 4/5 and 2/3.
    let multiply = |material: &mut Material| material.blend = BlendMode::Multiply;
    assert_eq!(over_background(textured([204, 102, 0, 85], multiply)), [93, 160, 27]);

    // A merge turns the model's colour into vertex colours.
    let mut scene = stage();
    scene.background = scene.color_space.color([100, 200, 40, 255]);
    let [level, a] =
        add(&mut scene, [Model::new("level"), quad("a", &paint_with(Color::WHITE, multiply))]);
    scene.set_color(a, Color::new(0.8, 0.4, 0.0, 1.0 / 3.0)).unwrap();
    assert_eq!(Shot::of(&scene).rgb(30, 20), [93, 160, 27]);
    scene.merge(level, &[a]).unwrap();
    assert_eq!(Shot::of(&scene).rgb(30, 20), [93, 160, 27]);
    assert_eq!(Shot::of(&scene).object(30, 20), "a");
}

#[test]
fn multiplying_by_faint_white_changes_nothing() {
    for space in [ColorSpace::Gamma, ColorSpace::Linear] {
        let mut scene = stage();
        (scene.color_space, scene.background) = (space, space.color([100, 200, 40, 255]));
        add(&mut scene, [textured([255, 255, 255, 128], |m| m.blend = BlendMode::Multiply)]);
        for rasterizer in rasterizers().into_iter().take(2) {
            let shot = Shot::with(&scene, &Options::default(), rasterizer);
            assert_eq!((shot.rgb(30, 20), shot.object(30, 20)), ([100, 200, 40], "a".into()));
        }
    }
}

#[test]
fn statistics_leave_out_hidden_materials() {
    let (red, hidden) = (paint("red", RED), paint_with(RED, |m| m.visible = false));
    let mut scene = stage();
    let counts = |scene: &Scene| {
        let stats = planned(scene).stats();
        (stats.triangles, stats.vertices)
    };
    let [level, a, b] = add(&mut scene, [Model::new("level"), quad("a", &red), quad("b", &hidden)]);
    assert_eq!(counts(&scene), (2, 4));
    scene.merge(level, &[a, b]).unwrap();
    assert_eq!(counts(&scene), (2, 4));

    let place =
        |material| Placement::rotated(quad("", material).freeze().unwrap(), Vec3::ZERO, Vec3::ZERO);
    let [grove] = add(
        &mut scene,
        [owner([
            place(&hidden),
            place(&red).with_material(hidden.clone()),
            place(&hidden).with_material(red.clone()),
            place(&red).with_triangle_materials([None, Some(hidden.clone())]),
        ])],
    );
    assert_eq!(counts(&scene), (2 + 2 + 1, 4 + 4 + 3));

    let [crowd] = add(&mut scene, [Model::new("crowd")]);
    scene.batch_add(crowd, hidden, &[grove]).unwrap();
    assert_eq!((counts(&scene), triangles(&planned(&scene))), ((2, 4), vec![2]));
}

#[test]
fn each_transparency_reads_alpha_its_own_way() {
    let shown = |mode| over_background(textured([0, 0, 0, 51], |m| m.transparency = mode));
    assert_eq!(shown(Transparency::Opaque), [0; 3]);
    assert_eq!(shown(Transparency::Cutout { cutoff: 0.1 }), [0; 3]);
    assert_eq!(shown(Transparency::Cutout { cutoff: 0.3 }), [100, 200, 40]);
    assert_eq!([shown(Transparency::Blend), shown(Transparency::Auto)], [[80, 160, 32]; 2]);
}

#[test]
fn automatic_transparency_starts_below_99_percent() {
    for (alpha, expected) in [(0.99, ["a", "b"]), (0.98, ["b", "a"])] {
        let (mut scene, red) = (stage(), paint("red", RED));
        let [a, _] = add(&mut scene, [quad("a", &red), quad("b", &red)]);
        scene.set_color(a, Color::new(1.0, 1.0, 1.0, alpha)).unwrap();
        assert_eq!(objects(&planned(&scene)), expected);
    }
}

#[test]
fn a_colour_key_cuts_only_its_own_colour() {
    let keyed = |key| over_background(textured([255, 0, 255, 255], |m| m.set_color_key(key)));
    assert_eq!([keyed([255, 0, 255]), keyed([255, 0, 254])], [[100, 200, 40], [255, 0, 255]]);
}

#[test]
fn a_hidden_material_draws_nothing() {
    assert_eq!(over_background(textured([255; 4], |m| m.visible = false)), [100, 200, 40]);
}

#[test]
fn fog_that_fades_blends_all_but_fogless_materials() {
    for (fogless, expected) in [(false, 153), (true, 255)] {
        let mut scene = stage();
        scene.fog = Some(Fog::new(FogMode::Fade, Color::BLACK, 0.0, 25.0));
        add(&mut scene, [quad("a", &paint_with(RED, |m| m.fogless = fogless))]);
        assert_eq!(Shot::of(&scene).rgb(30, 20), [expected, 0, 0]);
    }
}

#[test]
fn billboards_face_the_camera_and_keep_their_scale() {
    let axes = |mode, by_style, lens| {
        let own = if by_style { Billboard::Off } else { mode };
        let mut model =
            quad("a", &paint_with(RED, |m| m.billboard = own)).at(vec3(-4.0, -12.0, 7.0));
        (model.transform.rotation, model.transform.scale) =
            (rotation_degrees(Vec3::splat(50.0)), vec3(1.0, 2.0, 1.0));
        model.style.billboard = if by_style { mode } else { Billboard::Off };
        let mut scene = stage();
        scene.camera.as_mut().unwrap().projection = lens;
        add(&mut scene, [model]);
        Shot::of(&scene).list.items()[0].transform.matrix3
    };
    for by_style in [false, true] {
        for mode in [Billboard::Yaw, Billboard::Full] {
            let parallel = axes(mode, by_style, Projection::Orthographic { height: 8.0 });
            assert!(
                parallel.abs_diff_eq(Mat3::from_diagonal(vec3(1.0, 2.0, 1.0)), 1e-6),
                "every ray runs along z"
            );
        }
        let axes =
            |mode, by_style| axes(mode, by_style, Projection::Perspective { fov_y_degrees: 60.0 });
        let (yaw, full) = (axes(Billboard::Yaw, by_style), axes(Billboard::Full, by_style));
        assert!(
            yaw.z_axis.abs_diff_eq(vec3(0.8, 0.0, 0.6), 1e-5)
                && yaw.y_axis.abs_diff_eq(Vec3::Y * 2.0, 1e-5)
        );
        assert!(full.z_axis.abs_diff_eq(vec3(4.0, 12.0, 3.0) / 13.0, 1e-5));
        assert!((full.determinant() - 2.0).abs() < 1e-5);
    }
}
