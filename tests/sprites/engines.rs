//! What other engines' batchers and shaders need: several textures in a call, shaders that are
//! known only by name, and a scene without mipmaps.

use proptest::prelude::*;
use refrast::draw::{ColorSpace, Filter, Mipmaps, Texture, TextureMode, Wrap};
use refrast::format::{input::LoadOptions, scene_file};
use refrast::glam::vec2;
use refrast::scene::{Scene, sprite::*};

use crate::support::*;

fn with_units(mut scene: Scene, textures: u32) -> Scene {
    scene.limits = scene.limits.with_textures(textures).unwrap();
    scene
}

#[test]
fn a_call_ends_at_one_texture_too_many_and_the_picture_stays() {
    let textures: Vec<_> =
        (0..5).map(|n| texture(&n.to_string(), 2, &[[50 * n, 0, 90, 200]; 4])).collect();
    for_all(40, (prop::collection::vec(0..5_usize, 1..30), 2..5_u32), |(chosen, units)| {
        let nodes = chosen.iter().zip(0_u8..).map(|(&which, at)| {
            sprite(&at.to_string(), &textures[which])
                .with(|node| node.position = vec2(at.into(), 0.0))
        });
        let one = scene(nodes);
        let many = with_units(one.clone(), units);
        let (mut sizes, mut bound) = (vec![0], Vec::new());
        for which in &chosen {
            if !bound.contains(&which) && bound.len() == units as usize {
                bound.clear();
                sizes.push(0);
            }
            bound.extend((!bound.contains(&which)).then_some(which));
            *sizes.last_mut().unwrap() += 1;
        }
        assert_eq!(
            many.list().calls().iter().map(|call| call.items.len()).collect::<Vec<_>>(),
            sizes
        );
        assert!(many.reasons().iter().all(|reason| *reason == format!("texture limit: {units}")));
        assert!(many.picture().same_as(&one.picture()));
    });
}

#[test]
fn rectangles_and_labels_share_the_call_but_blend_modes_and_uniforms_do_not() {
    let one = scene([
        sprite("a", &A),
        rect("bar", [5, 5, 20, 4], RED).with(|node| node.opacity = 0.6),
        true_type("label", "Hi"),
        sprite("b", &B).with(|node| node.position.x = 30.0),
        sprite("glow", &A).with(|node| node.blend = BlendMode::Add),
        sprite("tinted", &B).with(|node| {
            (node.blend, node.uniforms) = (BlendMode::Add, uniforms("tint", &[0.5; 4]))
        }),
    ]);
    let many = with_units(one.clone(), 4);
    assert_eq!(many.calls(), "a bar label b | glow | tinted");
    assert_eq!(
        many.reasons(),
        ["blend mode: premultiplied_alpha -> add", "custom uniforms: tinted has its own"]
    );
    assert!(many.picture().same_as(&one.picture()));
    assert_eq!(with_units(one, 3).calls(), "a bar label | b | glow | tinted");
}

#[test]
fn a_named_shader_breaks_calls_by_its_name_and_draws_as_its_stand_in() {
    let text = r##"{"version": 1, "size": [8, 8], "textures": {"t": {"size": [1, 1], "pixels": ["#ff000080"]}},
        "states": {"wavy": {"shader": {"name": "wave", "stand_in": "position_color"}, "uniforms": {"alpha": 1, "tint": 2}}},
        "sprites": [
            {"name": "plain", "sprite": {"texture": "t"}},
            {"name": "a", "sprite": {"texture": "t"}, "shader": {"name": "grey", "stand_in": "position_texture_a8_color"}},
            {"name": "b", "sprite": {"texture": "t"}, "shader": {"name": "grey", "stand_in": "position_texture_a8_color"}},
            {"name": "c", "sprite": {"texture": "t"}, "shader": {"name": "blur", "stand_in": "position_texture_a8_color"}},
            {"name": "d", "sprite": {"texture": "t"}, "state": "wavy"},
            {"name": "e", "sprite": {"texture": "t"}, "state": "wavy"}]}"##;
    let document = scene_file::from_json(text, "", &LoadOptions::default()).unwrap();
    let scene = &document.frames[0].scene;
    assert_eq!(
        (scene.calls().as_str(), &document.warnings[..]),
        ("plain | a b | c | d e", &[][..])
    );
    assert_eq!(scene.reasons(), ["shader"; 3]);
    let list = scene.list();
    let names: Vec<_> = list.states().iter().map(|state| state.stands_in_for.as_deref()).collect();
    assert_eq!(names, [None, Some("grey"), Some("blur"), Some("wave")]);
    assert_eq!(
        (list.states()[1].texture_mode, &list.states()[3].texture),
        (TextureMode::AlphaOnly, &None)
    );
}

#[test]
fn a_scene_without_mipmaps_takes_them_from_every_texture_of_a_call() {
    let mipmapped = |name| {
        let texture = Texture::new(name, image(2, &[[255; 4]; 4]), Filter::Bilinear, Wrap::Clamp);
        let texture = texture.with(|texture| texture.mipmaps = Mipmaps::Linear);
        sprite(name, &SpriteTexture::new(texture, ColorSpace::Gamma))
    };
    let mut scene = with_units(scene([mipmapped("a"), mipmapped("b")]), 2);
    for (wanted, mipmaps) in [(true, Mipmaps::Linear), (false, Mipmaps::None)] {
        scene.mipmaps = wanted;
        let list = scene.list();
        let found: Vec<_> =
            list.items().iter().map(|item| list.texture(item).unwrap().mipmaps).collect();
        assert_eq!((found, list.calls().len()), (vec![mipmaps; 2], 1));
    }
}
