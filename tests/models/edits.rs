//! Edits that must not move the picture, lose a warning or split a batch.

use std::sync::Arc;

use refrast::draw::{Color, Geometry, Map, MapRole, Mipmaps, Pbr, Shading, Topology, Vertices};
use refrast::draw::{Filter, Image, Light, Size, Texture, Wrap};
use refrast::glam::{Affine3, Vec3, vec3};
use refrast::scene::{
    AutoBatch, Limits, Material, Mesh, Model, ModelId, Part, Placement, Scene, SceneError,
    SceneWarning, Transparency, TransparentOrder, primitive, rotation_degrees,
};

use crate::support::*;

fn turned(name: &str, degrees: f32) -> Model {
    let mut model = Model::new(name);
    model.transform.rotation = rotation_degrees(vec3(10.0, degrees, 0.0));
    model
}

fn ball() -> Arc<Mesh> {
    Arc::new(Mesh::single("ball", primitive::plane_of([1.0, 3.0].into(), 7).unwrap(), None))
}

fn wire(name: &str, material: &Arc<Material>) -> Model {
    let lines = Geometry::lines(vec![[0.0; 3], [1.0, 0.0, 0.0]], &[[0, 1]]).unwrap();
    Model::new(name).with_mesh(Mesh::single("wire", lines, material.clone()))
}

#[test]
fn merging_and_baking_leave_the_automatic_camera_where_it_was() {
    let mut scene = Scene::default();
    let [level, a, b, outer, baked] = add(
        &mut scene,
        [
            turned("level", 45.0).with_mesh(ball()),
            turned("a", 30.0).with_mesh(ball()).at(Vec3::X * 5.0),
            Model::new("b").with_mesh(ball()).at(Vec3::Z * -3.0),
            turned("outer", -20.0),
            turned("baked", 25.0).with_mesh(Mesh::single("t", triangle(), None)).at(Vec3::Y * 9.0),
        ],
    );
    let view = |scene: &Scene| *planned(scene).view();
    let before = view(&scene);
    scene.merge(level, &[a, b]).unwrap();
    assert_eq!(view(&scene), before);
    scene.merge(outer, &[level]).unwrap();
    assert_eq!(view(&scene), before);
    scene.bake_rotation(baked).unwrap();
    assert_eq!(view(&scene), before);

    let top = scene.bounds().max.x;
    scene.set_position(outer, Vec3::X * 100.0).unwrap();
    assert!((scene.bounds().max.x - top - 100.0).abs() < 1e-3, "the camera follows the receiver");
}

fn triangle() -> Geometry {
    Geometry::new(vec![[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 1.0]], vec![[0, 1, 2]]).unwrap()
}

#[test]
fn an_automatic_merge_is_framed_as_its_sources_would_be() {
    let view = |mode| {
        let (mut scene, mut model) = (Scene::default(), turned("a", 40.0));
        model.auto_batch = mode;
        add(&mut scene, [model.with_mesh(Mesh::single("t", triangle(), None))]);
        *planned(&scene).view()
    };
    assert_eq!(view(AutoBatch::Static), view(AutoBatch::Off));
}

#[test]
fn moving_any_ancestor_that_leaves_merged_geometry_behind_warns() {
    let stays = |name: &str| vec![SceneWarning::MergedDescendantsStay(name.into())];
    let red = paint("red", RED);

    let (mut scene, mut rock) = (stage(), quad("rock", &red));
    rock.auto_batch = AutoBatch::Static;
    let [rock, cart, train] = add(&mut scene, [rock, Model::new("cart"), Model::new("train")]);
    scene.reparent(rock, Some(cart)).unwrap();
    scene.reparent(cart, Some(train)).unwrap();
    assert_eq!(scene.take_warnings(), []);
    scene.set_position(train, Vec3::X).unwrap();
    assert_eq!(scene.take_warnings(), stays("train"));

    let mut scene = stage();
    let [world] = add(&mut scene, [Model::new("world")]);
    let [level, cart] = ["level", "cart"].map(|n| scene.add(Model::new(n), Some(world)).unwrap());
    let rock = scene.add(quad("rock", &red), Some(cart)).unwrap();
    scene.merge(level, &[rock]).unwrap();
    scene.set_position(world, Vec3::X).unwrap();
    assert_eq!(scene.take_warnings(), [], "the receiver moves too");
    scene.set_position(cart, Vec3::X).unwrap();
    assert_eq!(scene.take_warnings(), stays("cart"));
}

#[test]
fn a_batch_that_is_accepted_is_one_call() {
    let red = paint("red", RED);
    let plain = Arc::new(Mesh::single("quad", square(), None));
    let baked = Mesh::clone(&plain).with_baked_colors(vec![Some(RED), Some(GREEN)]).unwrap();
    let table = vec![Some(red.clone()), Some(paint("green", GREEN))];
    let tabled = owner([Placement::new(plain, Affine3::IDENTITY).with_triangle_materials(table)]);
    // Each stores 4 vertices and draws 6.
    for member in [Model::new("baked").with_mesh(baked), tabled] {
        for (vertices, fits) in [(5, false), (6, true)] {
            let mut scene = stage();
            scene.limits = Limits::new(100, vertices).unwrap();
            let [batch, member] = add(&mut scene, [Model::new("batch"), member.clone()]);
            assert_eq!(scene.batch_add(batch, red.clone(), &[member]).is_ok(), fits);
            assert!(!fits || triangles(&planned(&scene)) == [2]);
        }
    }
}

#[test]
fn lines_merge_and_batch_with_lines_alone() {
    let red = paint("red", RED);
    let calls = |scene: &Scene| {
        let list = planned(scene);
        let topology = |state: u32| list.states()[state as usize].topology;
        list.calls().iter().map(|call| (topology(call.state), call.triangles)).collect::<Vec<_>>()
    };
    let apart = [(Topology::Lines, 2), (Topology::Triangles, 2)];
    let models = || [wire("a", &red), quad("b", &red), wire("c", &red)];

    let mut scene = stage();
    let [level] = add(&mut scene, [Model::new("level")]);
    let [a, b, c] = add(&mut scene, models());
    let mut merged = scene.clone();
    merged.merge(level, &[a, b, c]).unwrap();
    assert_eq!(calls(&merged), apart);
    assert_eq!(reasons(&planned(&merged))[1], "triangles, lines and points draw apart");

    let mixed = scene.batch_add(level, red.clone(), &[a, b]);
    assert!(matches!(mixed, Err(SceneError::MixedBatch { .. })));
    scene.batch_add(level, red.clone(), &[a, c]).unwrap();
    assert_eq!(calls(&scene), apart);

    for auto_batch in [AutoBatch::Static, AutoBatch::Dynamic] {
        let (mut scene, mut models) = (stage(), models());
        models.iter_mut().for_each(|model| model.auto_batch = auto_batch);
        add(&mut scene, models);
        assert_eq!(calls(&scene), apart);
    }
}

#[test]
fn merging_keeps_tangents_and_coordinates_under_a_mirror() {
    let mut vertices = Vertices::from(triangle().vertices().positions.clone());
    vertices.normals = vec![[0.0, 0.0, 1.0]; 3];
    let plain = Geometry::new(vertices, vec![[0, 1, 2]]).unwrap();
    let mapped = plain.clone().with_tangents(vec![[1.0, 0.0, 0.0, 1.0]; 3]).unwrap();
    let second_set = mapped.clone().with_uv_set(vec![[0.25, 0.75]; 3]).unwrap();
    let model = |name, geometry| Model::new(name).with_mesh(Mesh::single("m", geometry, None));
    let mut mirrored = model("mirrored", second_set);
    mirrored.transform.scale = vec3(-2.0, 1.0, 1.0);

    let mut scene = stage();
    let [level] = add(&mut scene, [Model::new("level")]);
    let sources = add(&mut scene, [model("a", mapped), mirrored, model("b", plain)]);
    scene.merge(level, &sources).unwrap();
    let list = planned(&scene);
    assert_eq!((triangles(&list), list.items().len()), (vec![3], 2));
    let with = list.geometry(&list.items()[0]);
    // The bitangent still points along +y.
    assert_eq!(with.tangents(), [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]].concat());
    assert_eq!(with.uv_set(1), [[[0.0; 2]; 3], [[0.25, 0.75]; 3]].concat());
    assert!(list.geometry(&list.items()[1]).tangents().is_empty());
}

#[test]
fn placements_keep_their_colours_in_one_call_and_through_edits() {
    let mesh = Arc::new(Mesh::single("quad", square(), paint("white", Color::WHITE)));
    let at = |x: f32| Placement::new(mesh.clone(), Affine3::from_translation(Vec3::X * x));
    let mut scene = stage();
    let placements = [at(50.0), at(-2.0).with_color(RED), at(2.0).with_color(BLUE)];
    let [owner, level] = add(&mut scene, [owner(placements), Model::new("level")]);
    let check = |scene: &Scene| {
        let shot = Shot::of(scene);
        assert_eq!(shot.list.calls().len(), 1);
        assert_eq!([shot.rgb(20, 30), shot.rgb(44, 30)], [[255, 0, 0], [0, 0, 255]]);
    };
    check(&scene);
    scene.edit_instances(owner, |placements| placements.remove(0)).unwrap();
    check(&scene);
    scene.merge(level, &[owner]).unwrap();
    check(&scene);
}

#[test]
fn bounds_follow_placements_on_every_page() {
    let mesh = cube(&paint("red", RED));
    let at = |x: f32| Affine3::from_translation(Vec3::X * x);
    let mut owner = owner((0..600).map(|x| Placement::new(mesh.clone(), at(x as f32))));
    let kept = owner.clone();
    for index in (300..600).rev() {
        owner.instances.set_transform(index, at(1.0)).unwrap();
        assert_eq!(owner.bounds().max.x, index as f32 - 0.5);
    }
    assert_eq!(kept.bounds().max.x, 599.5);
    assert_eq!(kept.instances.get(599).unwrap().transform, at(599.0));
}

#[test]
fn transparent_parts_can_sort_by_their_centres() {
    let pane = |color: Color, z: f32| {
        let blend = |material: &mut Material| material.transparency = Transparency::Blend;
        let mesh = Mesh::single("pane", square(), paint_with(color, blend));
        mesh.transformed(Affine3::from_translation(Vec3::Z * z)).unwrap().parts()[0].clone()
    };
    let model = |name, parts: Vec<Part>| Model::new(name).with_mesh(Mesh::new("panes", parts));
    let mut scene = stage();
    let outer = vec![pane(RED, 1.0), pane(BLUE, -1.0)];
    add(&mut scene, [model("outer", outer), model("inner", vec![pane(GREEN, 0.0)])]);
    let colors = |scene: &Scene| planned(scene).items().iter().map(|i| i.color).collect::<Vec<_>>();
    assert_eq!(colors(&scene), [RED, BLUE, GREEN]);
    scene.transparent_order = TransparentOrder::PartCenter;
    assert_eq!(colors(&scene), [BLUE, GREEN, RED]);
}

#[test]
fn the_scene_can_replace_shading_and_drop_mipmaps() {
    let image = Image::from_fn(Size::new(2, 2).unwrap(), |_, _| [255; 4]);
    let mut texture = Texture::new("t", image, Filter::Bilinear, Wrap::Repeat);
    texture.mipmaps = Mipmaps::Linear;
    let (texture, mut pbr) = (Arc::new(texture), Pbr::default());
    pbr.set_map(MapRole::Emissive, Map::new(texture.clone()));
    let material = paint_with(RED, |material| {
        (material.surface.shading, material.surface.emissive) = (Shading::Pbr, Vec3::ONE);
        (material.texture, material.pbr) = (Some(texture), Some(Arc::new(pbr)));
    });
    let mut scene = stage();
    scene.lights.push(Light::Ambient { color: Vec3::ONE });
    add(&mut scene, [quad("a", &material), wire("b", &material)]);

    scene.mipmaps = false;
    let list = planned(&scene);
    let [lit, line] = list.states() else { panic!("two states") };
    let emissive = lit.pbr.as_ref().unwrap().map(MapRole::Emissive).unwrap();
    for texture in [lit.texture.as_ref().unwrap(), &emissive.texture] {
        assert_eq!((texture.mipmaps, texture.mipmaps_dropped), (Mipmaps::None, true));
    }
    assert_eq!([lit.surface.shading, line.surface.shading], [Shading::Pbr, Shading::Unlit]);

    scene.shading = Some(Shading::Phong);
    let list = planned(&scene);
    let surface = list.states()[0].surface;
    assert_eq!((surface.shading, surface.emissive), (Shading::Phong, Vec3::ZERO));
}

#[test]
fn automatic_batching_reaches_a_changed_model_deep_in_a_settled_tree() {
    let red = paint("red", RED);
    let mut scene = stage();
    let [top, other] = add(&mut scene, [Model::new("top"), Model::new("other")]);
    let middle = scene.add(Model::new("middle"), Some(top)).unwrap();
    let mut hidden = quad("hidden", &red);
    (hidden.auto_batch, hidden.visible) = (AutoBatch::Static, false);
    let [leaf, hidden] = [quad("leaf", &red), hidden].map(|m| scene.add(m, Some(middle)).unwrap());
    scene.reparent(top, Some(other)).unwrap();
    scene.edit(leaf, |model| model.auto_batch = AutoBatch::Dynamic).unwrap();
    scene.set_visible(hidden, true).unwrap();
    assert!(!scene.is_batched(leaf) && !scene.is_merged(hidden));
    scene.reparent(other, None).unwrap();
    assert!(scene.is_batched(leaf) && scene.is_merged(hidden));
}

#[test]
fn the_warning_about_merged_geometry_goes_by_the_tree_as_it_is_now() {
    type Edit = fn(&mut Scene, [ModelId; 4]);
    let cases: [(Edit, bool); 8] = [
        (|_, _| {}, true),
        (|scene, [_, rock, ..]| scene.reparent(rock, None).unwrap(), false),
        (|scene, [_, rock, ..]| drop(scene.remove(rock).unwrap()), false),
        (|scene, [_, _, heap, _]| drop(scene.remove(heap).unwrap()), false),
        (|scene, [cart, _, heap, _]| scene.reparent(heap, Some(cart)).unwrap(), false),
        (|scene, [.., heap, load]| scene.merge(load, &[heap]).unwrap(), false),
        (|scene, [cart, _, heap, _]| scene.merge(cart, &[heap]).unwrap(), false),
        (
            |scene, [cart, _, heap, _]| {
                scene.reparent(heap, Some(cart)).unwrap();
                scene.set_position(cart, Vec3::Y).unwrap();
                assert_eq!(scene.warnings(), []);
                scene.reparent(heap, None).unwrap();
            },
            true,
        ),
    ];
    for (case, (edit, stays)) in cases.into_iter().enumerate() {
        let mut scene = stage();
        let [cart, heap] = add(&mut scene, [Model::new("cart"), Model::new("heap")]);
        let load = scene.add(Model::new("load"), Some(cart)).unwrap();
        let rock = scene.add(quad("rock", &paint("red", RED)), Some(load)).unwrap();
        scene.merge(heap, &[rock]).unwrap();
        edit(&mut scene, [cart, rock, heap, load]);
        scene.set_position(cart, Vec3::X).unwrap();
        let warning = stays.then(|| SceneWarning::MergedDescendantsStay("cart".into()));
        assert_eq!(scene.warnings(), warning.as_slice(), "case {case}");
    }
}
