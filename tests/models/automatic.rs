//! Automatic static and dynamic batching.

use refrast::draw::Color;
use refrast::glam::Vec3;
use refrast::scene::{AutoBatch, Mesh, Model, ModelId, Part, Scene, SceneWarning};

use crate::support::*;

fn auto(mut model: Model, mode: AutoBatch) -> Model {
    model.auto_batch = mode;
    model
}

#[test]
fn a_full_dynamic_batch_opens_another() {
    let (mut scene, red) = (stage(), paint("red", RED));
    add(
        &mut scene,
        ["a", "b", "c", "d"].map(|name| auto(sheet(name, 10_000, &red), AutoBatch::Dynamic)),
    );
    let list = planned(&scene);
    assert_eq!(objects(&list), ["a b", "c d"]);
    assert_eq!(reasons(&list), ["first", "batch full"]);
}

#[test]
fn a_model_too_large_for_any_batch_draws_alone() {
    let mut scene = stage();
    let [big] =
        add(&mut scene, [auto(sheet("big", 21_846, &paint("red", RED)), AutoBatch::Dynamic)]);
    assert!(!scene.is_batched(big));
    assert_eq!(triangles(&planned(&scene)), [21_845, 1]);
}

#[test]
fn dynamic_keys_on_the_first_material_and_static_on_each() {
    let [red, blue] = [paint("red", RED), paint("blue", BLUE)];
    let both =
        || Mesh::new("both", [Part::new(square(), red.clone()), Part::new(square(), blue.clone())]);
    for (mode, expected) in
        [(AutoBatch::Dynamic, ["both a", "b"]), (AutoBatch::Static, ["both a", "both b"])]
    {
        let mut scene = stage();
        let models = [Model::new("both").with_mesh(both()), quad("a", &red), quad("b", &blue)];
        add(&mut scene, models.map(|model| auto(model, mode)));
        assert_eq!(objects(&planned(&scene)), expected);
    }
}

#[test]
fn a_new_mode_waits_for_a_move_which_an_ancestor_can_make() {
    let (mut scene, red) = (stage(), paint("red", RED));
    let [group, home] = add(&mut scene, [Model::new("group"), Model::new("home")]);
    for name in ["a", "b"] {
        let id = scene.add(quad(name, &red), Some(group)).unwrap();
        scene.edit(id, |model| model.auto_batch = AutoBatch::Dynamic).unwrap();
    }
    assert_eq!(objects(&planned(&scene)), ["a", "b"]);
    scene.reparent(group, Some(home)).unwrap();
    assert_eq!(objects(&planned(&scene)), ["a b"]);
}

#[test]
fn static_geometry_is_merged_once_and_stays() {
    let mut scene = stage();
    let tile = auto(quad("tile", &paint("red", RED)), AutoBatch::Static);
    let [tile, away] = add(&mut scene, [tile, Model::new("away").at(Vec3::X * 50.0)]);
    scene.reparent(tile, None).unwrap();
    assert_eq!(scene.warnings(), []);
    scene.reparent(tile, Some(away)).unwrap();
    assert_eq!(scene.warnings(), [SceneWarning::MergedSourceChanged("tile".into())]);
    scene.remove(tile).unwrap();
    let shot = Shot::of(&scene);
    assert_eq!((triangles(&shot.list), shot.object(30, 20)), (vec![2], "tile".into()));
}

#[test]
fn a_hidden_static_model_is_not_merged_into_view() {
    let mut scene = stage();
    let mut closet = Model::new("closet");
    closet.visible = false;
    let [closet] = add(&mut scene, [closet]);
    let tile =
        scene.add(auto(quad("tile", &paint("red", RED)), AutoBatch::Static), Some(closet)).unwrap();
    assert_eq!(planned(&scene).calls().len(), 0);
    scene.reparent(tile, None).unwrap();
    assert!(scene.is_merged(tile));
}

#[test]
fn a_new_mesh_moves_a_member_to_the_batch_of_its_material() {
    let (mut scene, white) = (stage(), paint("white", Color::WHITE));
    let [a] = add(&mut scene, [auto(quad("a", &white), AutoBatch::Dynamic)]);
    scene.edit(a, |model| model.mesh = quad("a", &paint("blue", BLUE)).mesh).unwrap();
    assert_eq!(Shot::of(&scene).rgb(30, 20), [0, 0, 255]);
}

#[test]
fn moving_or_hiding_an_ancestor_of_a_merged_model_warns() {
    let edits: [fn(&mut Scene, [ModelId; 2]); 3] = [
        |scene, [top, _]| scene.set_position(top, Vec3::X).unwrap(),
        |scene, [top, _]| scene.set_visible(top, false).unwrap(),
        |scene, [top, elsewhere]| scene.reparent(top, Some(elsewhere)).unwrap(),
    ];
    for edit in edits {
        let mut scene = stage();
        let ids = add(&mut scene, [Model::new("top"), Model::new("elsewhere").at(Vec3::Y)]);
        let middle = scene.add(Model::new("middle"), Some(ids[0])).unwrap();
        let tile = auto(quad("tile", &paint("red", RED)), AutoBatch::Static);
        scene.add(tile, Some(middle)).unwrap();
        // Children do not inherit colour, so nothing is lost.
        scene.set_color(ids[0], RED).unwrap();
        assert_eq!(scene.warnings(), []);
        edit(&mut scene, ids);
        assert_eq!(scene.warnings(), [SceneWarning::MergedDescendantsStay("top".into())]);
    }
}

#[test]
fn a_static_model_that_an_ancestor_hid_is_merged_at_the_first_move_that_shows_it() {
    let mut scene = stage();
    let [stash, top] = add(&mut scene, [Model::new("stash"), Model::new("top")]);
    scene.set_visible(stash, false).unwrap();
    let red = paint("red", RED);
    let [a, b] = ["a", "b"]
        .map(|name| scene.add(auto(quad(name, &red), AutoBatch::Static), Some(stash)).unwrap());
    scene.reparent(b, Some(a)).unwrap();
    scene.reparent(stash, Some(top)).unwrap();
    scene.reparent(top, None).unwrap();
    scene.set_visible(stash, true).unwrap();
    assert_eq!(objects(&planned(&scene)), ["a", "b"]);
    scene.reparent(top, None).unwrap();
    assert_eq!(objects(&planned(&scene)), ["a b"]);
}
