//! Placements: their calls, bounds, ownership, bakes, levels of detail and fades.

use std::sync::Arc;

use proptest::{array::uniform3, collection::vec, prelude::*, sample::Index};
use refrast::draw::{Color, DrawList, Light};
use refrast::glam::{Affine3, Vec3, vec3};
use refrast::plan::{self, Planner};
use refrast::scene::{
    DepthMode, Fade, Instances, Level, Lod, Material, Mesh, Model, Part, Placement, Scene,
    SceneError, rotation_degrees,
};

use crate::support::*;

fn at(mesh: &Arc<Mesh>, x: f32) -> Placement {
    Placement::rotated(mesh.clone(), Vec3::ZERO, Vec3::X * x)
}

fn staged(model: Model) -> Scene {
    let mut scene = stage();
    add(&mut scene, [model]);
    scene
}

#[test]
fn consecutive_placements_of_one_prototype_and_material_are_one_call() {
    let red = paint("red", RED);
    let (a, b) = (cube(&red), cube(&red));
    let blue = at(&b, 0.0).with_material(paint("blue", BLUE));
    let same = at(&a, 0.0).with_material(red.clone());
    let mut scene =
        staged(owner([at(&a, 0.0), same, at(&b, 0.0), blue.clone(), blue]).with_mesh(a));
    let list = planned(&scene);
    assert_eq!(triangles(&list), [12, 24, 12, 24]);
    assert_eq!(
        reasons(&list)[1..],
        ["placements follow the owner's mesh", "prototype differs", "material differs: red, blue"]
    );
    assert_eq!(
        list.calls().iter().map(|call| call.instanced).collect::<Vec<_>>(),
        [false, true, true, true]
    );
    assert_eq!(reasons(&plan::draw_list(&scene, &UNBATCHED).unwrap())[2], "batching is off");
    scene.depth = DepthMode::BetweenCalls;
    let list = planned(&scene);
    assert_eq!(
        (triangles(&list), &*reasons(&list)[2]),
        (vec![12; 6], "placements test depth between calls")
    );
}

#[test]
fn limits_count_the_prototype_once() {
    for (size, expected) in [(21_845, vec![43_690]), (21_846, vec![21_845, 1, 21_845, 1])] {
        let mesh = sheet("sheet", size, &paint("red", RED)).freeze().unwrap();
        assert_eq!(triangles(&planned(&staged(owner([at(&mesh, 0.0), at(&mesh, 1.0)])))), expected);
    }
}

#[test]
fn a_prototype_of_several_parts_draws_placement_by_placement() {
    let red = paint("red", RED);
    let mesh =
        Arc::new(Mesh::new("two", [Part::new(square(), red.clone()), Part::new(square(), red)]));
    let list = planned(&staged(owner([at(&mesh, 0.0), at(&mesh, 1.0)])));
    assert_eq!(reasons(&list)[1..], ["prototype draws in several parts"; 3]);
}

#[test]
fn scale_and_shear_are_refused_unless_asked_for() {
    let mesh = cube(&paint("red", RED));
    let mut sheared = Affine3::IDENTITY;
    sheared.matrix3.y_axis.x = 0.1;
    let mut instances = Instances::default();
    for transform in [Affine3::from_scale(Vec3::splat(1.01)), sheared] {
        let error = instances.push(Placement::new(mesh.clone(), transform)).unwrap_err();
        assert!(error.to_string().contains("bake scale"));
    }
    let typed = [0.707, 0.707, 0.0, -0.707, 0.707, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    assert_eq!(
        instances.push(Placement::new(mesh.clone(), Affine3::from_cols_array(&typed))),
        Ok(0)
    );
    assert_eq!(instances.push_scaled(Placement::new(mesh.clone(), sheared)), Ok(1));
    assert!(matches!(instances.push(at(&mesh, f32::NAN)), Err(SceneError::NotFinite { .. })));
    assert!(matches!(
        instances.set_transform(2, Affine3::IDENTITY),
        Err(SceneError::UnknownPlacement { .. })
    ));
}

#[test]
fn an_owner_is_culled_whole_by_bounds_that_follow_its_placements() {
    let mesh = cube(&paint("red", RED));
    let mut scene = staged(owner([at(&mesh, 50.0), at(&mesh, 60.0)]));
    let (id, drawn) =
        (scene.find("owner").unwrap(), |scene: &Scene| triangles(&Shot::of(scene).list));
    assert!(drawn(&scene).is_empty());
    scene.add_instance(id, at(&mesh, 0.0)).unwrap();
    assert_eq!(drawn(&scene), [36]);
    scene
        .edit_instances(id, |all| all.set_transform(2, Affine3::from_translation(Vec3::X * 55.0)))
        .unwrap();
    assert!(drawn(&scene).is_empty());
}

#[test]
fn a_copy_shares_prototypes_but_not_placements_and_the_last_one_releases_them() {
    let mesh = cube(&paint("red", RED));
    let (prototype, geometry) = (Arc::downgrade(&mesh), Arc::downgrade(mesh.parts()[0].geometry()));
    let mut scene = staged(owner([at(&mesh, 1.0)]));
    scene.limits = refrast::scene::Limits::new(5, 100).unwrap();
    drop(mesh);
    let (original, bytes) = (scene.find("owner").unwrap(), scene.mesh_bytes());
    let copy = scene.copy(original, "copy").unwrap();
    assert_eq!((bytes, scene.mesh_bytes()), (24 * 32 + 12 * 12, bytes));
    scene.edit_instances(copy, |all| all.set_transform(0, Affine3::IDENTITY)).unwrap();
    assert_eq!([original, copy].map(|id| scene.model(id).unwrap().bounds().max.x), [1.5, 0.5]);

    let (mut planner, mut list) = (Planner::default(), DrawList::default());
    planner.plan(&scene, &UNCULLED, &mut list).unwrap();
    scene.remove(original).unwrap();
    assert!(prototype.upgrade().is_some());
    scene.edit_instances(copy, |all| all.remove(0)).unwrap();
    planner.plan(&scene, &UNCULLED, &mut list).unwrap();
    assert!(prototype.upgrade().is_none() && geometry.upgrade().is_none());
}

#[test]
fn bakes_leave_the_picture_as_it_was() {
    let mesh = cube(&Arc::new(Material::new("lit")));
    let turned = Placement::rotated(mesh.clone(), vec3(20.0, 30.0, 0.0), Vec3::X * 1.5);
    for scale in [Vec3::splat(-2.0), vec3(2.0, 1.0, 0.5)] {
        let mut model = owner([turned.clone()]).with_mesh(mesh.clone());
        (model.transform.rotation, model.transform.scale) =
            (rotation_degrees(vec3(90.0, 0.0, 90.0)), scale);
        let mut scene = staged(model);
        scene
            .lights
            .push(Light::Directional { color: Vec3::ONE, direction: vec3(1.0, -2.0, -3.0) });
        let id = scene.find("owner").unwrap();
        let child = scene.add(Model::new("child").at(Vec3::Y), Some(id)).unwrap();
        let (before, child_before) = (Shot::of(&scene).pixels(), scene.world_transform(child));
        assert!(before.iter().filter(|pixel| pixel[0] > 0).count() > 50);
        scene.bake_rotation(id).unwrap();
        assert_eq!(scene.world_transform(child), child_before);
        scene.bake_scale(id, -2.0).unwrap();
        scene.edit(id, |model| model.transform.scale /= -2.0).unwrap();
        assert!(Shot::of(&scene).pixels() == before);
        assert!(scene.bake_scale(id, 0.0).is_err() && scene.bake_scale(id, f32::NAN).is_err());
    }
}

#[test]
fn the_level_of_detail_follows_the_distance_to_the_complete_bounds() {
    let red = paint("red", RED);
    let level = |size| Some(Level::new(sheet("level", size, &red).mesh, Instances::default()));
    let drawn = |distance: f32, bias, vanish| {
        // The owner's origin stays at the camera, so only its placement is far away.
        let far = Placement::rotated(cube(&red), Vec3::ZERO, Vec3::Z * -distance);
        let mut model = owner([far]).at(Vec3::Z * 10.0);
        let mut lod = Lod::new(10.0, vec![level(6), None, level(2)]);
        (lod.bias, lod.vanish) = (bias + 1, vanish);
        model.lod = Some(Arc::new(lod));
        let mut scene = staged(model);
        scene.lod_bias = -1;
        let list = planned(&scene);
        assert_eq!(list.stats().triangles, 12);
        triangles(&list).iter().sum::<u32>()
    };
    assert_eq!(
        [9.9, 10.0, 20.0, 30.0, 40.0].map(|distance| drawn(distance, 0, false)),
        [12, 6, 12, 2, 2]
    );
    assert_eq!([drawn(39.0, 0, true), drawn(40.0, 0, true)], [2, 0]);
    assert_eq!([drawn(5.0, 1, false), drawn(15.0, -5, false)], [6, 12]);
}

#[test]
fn fades_multiply_and_skip_the_model_at_their_ends() {
    let shot = |distance: f32| {
        let solid = paint_with(Color::new(1.0, 1.0, 1.0, 0.1), |material| {
            material.transparency = refrast::scene::Transparency::Opaque;
        });
        let mut model = quad("a", &solid).at(Vec3::Z * (10.0 - distance));
        model.fade_in = Some(Fade { near: 2.0, far: 12.0 });
        model.fade_out = Some(Fade { near: 5.0, far: 15.0 });
        Shot::of(&staged(model))
    };
    assert_eq!([4.0, 10.0].map(|distance| shot(distance).rgb(30, 20)[0]), [51, 102]);
    assert_eq!([2.0, 15.0].map(|distance| shot(distance).list.calls().len()), [0, 0]);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn bounds_never_go_stale(edits in vec((0..4_u8, any::<Index>(), uniform3(-3..4_i8)), 1..30)) {
        let (mesh, mut model) = (cube(&paint("red", RED)), Model::new("owner"));
        for (kind, index, position) in edits {
            let placement = Placement::rotated(mesh.clone(), Vec3::ZERO, position.map(f32::from).into());
            match (kind, model.instances.len()) {
                (0, len @ 1..) => drop(model.instances.remove(index.index(len)).unwrap()),
                (1, len @ 1..) => model.instances.set_transform(index.index(len), placement.transform).unwrap(),
                _ => _ = model.instances.push(placement).unwrap(),
            }
            let fresh = owner(model.instances.iter());
            prop_assert_eq!((model.bounds(), model.counts()), (fresh.bounds(), fresh.counts()));
        }
    }
}

#[test]
fn removals_across_pages_keep_the_order_the_colours_and_the_bounds() {
    let mesh = cube(&paint("red", RED));
    let numbered = |n: u16| {
        let color = if n.is_multiple_of(3) { BLUE } else { Color::WHITE };
        Placement::rotated(mesh.clone(), Vec3::ZERO, Vec3::X * f32::from(n)).with_color(color)
    };
    let mut left = Vec::from_iter(0..600);
    let mut model = owner(left.iter().copied().map(numbered));
    let untouched = model.clone();
    for step in 0..599 {
        let index = [0, left.len() - 1, left.len() / 2, 0][step % 4];
        let removed = model.instances.remove(index).unwrap();
        assert_eq!(removed.transform, numbered(left.remove(index)).transform);
        if step % 50 == 0 {
            left.push(600 + step as u16);
            model.instances.push(numbered(600 + step as u16)).unwrap();
        }
        let fresh = owner(left.iter().copied().map(numbered));
        let values = |model: &Model| {
            let all = Vec::from_iter(model.instances.iter().map(|one| (one.transform, one.color)));
            (all, model.bounds(), model.counts())
        };
        assert!(values(&model) == values(&fresh), "step {step}");
    }
    assert_eq!(untouched.instances.iter().count(), 600);
}
