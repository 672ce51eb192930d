//! A baked scene's frames are its scene's.

use refrast::baked::{self, BakeError, BakedScene};
use refrast::check::golden::Corpus;
use refrast::draw::Size;
use refrast::format::{input::LoadOptions, scene_file};
use refrast::glam::{Affine3, Vec2, Vec3};
use refrast::raster::fixed::{self, Convention, Options, Parts};
use refrast::scene::{Camera, rotation_degrees};
use serde_json::json;

use crate::support::*;

#[test]
fn the_corpus_draws_and_picks_the_same_when_baked() {
    let (mut options, mut compared) = (LoadOptions::default(), 0);
    options.size = Some(Size::new(80, 60).unwrap());
    for case in Corpus::discover(in_project("corpus")).unwrap().cases() {
        let document = scene_file::open(case.path(), &options).unwrap().into_document();
        let scene = &document.frames[0].scene;
        let stats = refrast::plan::draw_list(scene, &Default::default()).unwrap().stats();
        if stats.triangles > 5_000 || scene.sprites.len() > 500 {
            continue;
        }
        match baked::bake(scene, &document.fixed) {
            Ok(blob) => drop(assert_same(&mut open(&blob), scene, &case.path().to_string_lossy())),
            Err(BakeError::Fixed(error)) => {
                assert_eq!(draw_planned(scene, &document.fixed).err(), Some(error));
                continue;
            }
            Err(other) => panic!("{}: {other}", case.path().display()),
        }
        compared += 1;
    }
    assert!(compared > 150, "only {compared} scenes were compared");
}

#[test]
fn moving_hiding_and_looking_elsewhere_give_what_planning_gives() {
    let mut seed = 0x2545_f491_u32;
    let mut random = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let mut vector = |reach: f32| Vec3::new(random(), random(), random()) * reach;
    for (depth, convention, order) in [
        ("per_pixel", Convention::Standard, "model_origin"),
        ("per_pixel", Convention::Standard, "part_center"),
        ("between_calls", Convention::Standard, "model_origin"),
        ("painter", Convention::Standard, "model_origin"),
        ("painter", Convention::Jet, "model_origin"),
        ("per_pixel", Convention::Jet, "model_origin"),
    ] {
        let (mut keys, mut options) = (busy(depth), Options::default());
        (keys["transparent_order"], options.convention) = (json!(order), convention);
        if (depth, convention) == ("per_pixel", Convention::Jet) {
            // Without a dynamic batch, Jet's own order applies.
            keys["steps"] = json!([]);
        }
        let mut scene = load(keys);
        let blob = bake(&scene, &options);
        let mut baked = open(&blob);
        let mut before = assert_same(&mut baked, &scene, "as baked");
        let objects: Vec<_> = baked.objects().collect();
        for round in 0..8 {
            for &(object, name) in &objects {
                let Some(model) = scene.find(name) else { continue };
                let transform = baked.transform_mut(object).unwrap();
                (transform.position, transform.rotation) =
                    (vector(2.5), rotation_degrees(vector(180.0)));
                let (transform, visible) = (*transform, vector(1.0).x > -0.7);
                *baked.visible_mut(object).unwrap() = visible;
                scene
                    .edit(model, |own| (own.transform, own.visible) = (transform, visible))
                    .unwrap();
            }
            let (place, ring) =
                (Affine3::from_translation(vector(4.0)), scene.find("ring").unwrap());
            *baked.placement_mut(baked.find("ring").unwrap(), round % 3).unwrap() = place;
            scene.edit_instances(ring, |all| all.set_transform(round as usize % 3, place)).unwrap();
            let lens = scene.camera.unwrap().projection;
            let mut camera = Camera::look_at(vector(1.0).normalize() * 7.0, vector(2.0), lens);
            (camera.near, camera.far) = (0.5, 12.0 + round as f32);
            baked.set_camera(&camera).unwrap();
            scene.camera = Some(camera);
            let now = assert_same(&mut baked, &scene, &format!("{depth}, {order}, round {round}"));
            assert!(now != before);
            before = now;
        }
    }
}

#[test]
fn a_sprite_node_moves_with_its_children_and_a_hidden_one_can_be_shown() {
    let mut scene = load(busy("per_pixel"));
    let blob = bake(&scene, &Options::default());
    let mut baked = open(&blob);
    let before = draw_baked(&mut baked).unwrap();
    baked.transform_mut(baked.find("panel").unwrap()).unwrap().position = Vec3::new(16.0, 5.0, 0.0);
    *baked.visible_mut(baked.find("icon").unwrap()).unwrap() = true;
    let [panel, icon] = ["panel", "icon"].map(|name| scene.sprites.find(name).unwrap());
    scene.sprites.edit(panel, |node| node.position += Vec2::new(16.0, 5.0)).unwrap();
    scene.sprites.edit(icon, |node| node.visible = true).unwrap();
    assert!(assert_same(&mut baked, &scene, "moved") != before);
}

#[test]
fn a_pick_in_a_merge_names_the_source_and_the_object_that_moves_it() {
    let scene = load(json!({
        "size": [16, 16], "meshes": { "box": { "cube": {} } },
        "models": [{ "name": "level" }, { "name": "rock", "mesh": "box" }],
        "steps": [{ "merge": { "into": "level", "models": ["rock"] } }],
    }));
    let blob = bake(&scene, &Options::default());
    let (mut baked, mut pipeline) = (open(&blob), Default::default());
    assert_eq!(baked.objects().map(|(_, name)| name).collect::<Vec<_>>(), ["level"]);
    let level = baked.find("level").unwrap();
    assert!(baked.placement_mut(level, 0).is_none());
    let hit = baked.prepare(&mut pipeline).unwrap().pick(8, 8).unwrap();
    assert_eq!((hit.object, hit.name, hit.mesh), (level, "rock", Some("box")));
}

#[test]
fn what_cannot_be_drawn_is_a_typed_error() {
    let mut keys = busy("per_pixel");
    let blob = bake(&load(keys.clone()), &Options::default());
    let mut baked = BakedScene::open(blob.bytes(), Parts::JET_MODELS).unwrap();
    assert!(matches!(draw_baked(&mut baked).err(), Some(fixed::Error::NotLinked { .. })));

    let mut baked = open(&blob);
    let mut camera = Camera::default();
    camera.near = -1.0;
    assert!(baked.set_camera(&camera).unwrap_err().to_string().contains("near plane"));
    baked.transform_mut(baked.find("arm").unwrap()).unwrap().position.x = f32::NAN;
    assert!(
        draw_baked(&mut baked).err().unwrap().to_string().starts_with("\"arm\" has a transform")
    );

    keys["samples"] = json!(4);
    let refusal = baked::bake(&load(keys), &Options::default()).unwrap_err();
    assert!(matches!(refusal, BakeError::Fixed(fixed::Error::Multisampling { .. })));
}
