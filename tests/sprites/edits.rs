//! Edits of the tree, and their refusals.

use std::sync::Arc;

use refrast::draw::DrawList;
use refrast::glam::{Vec2, Vec3, vec2};
use refrast::plan::{Options, Planner};
use refrast::scene::sprite::*;
use refrast::scene::{Mesh, Model, Scene, primitive};

use crate::support::*;

#[test]
fn removing_a_node_frees_its_subtrees_names_and_ends_their_ids() {
    let mut scene = scene([clip("clip", false), sprite("stays", &A)]);
    scene.stencil("clip", sprite("hole", &A)).under("clip", sprite("child", &A));
    let old = ["clip", "hole", "child"].map(|name| scene.id(name));
    scene.sprites.remove(old[0]).unwrap();
    assert_eq!((scene.sprites.len(), &*scene.calls()), (1, "stays"));
    for name in ["clip", "hole", "child"] {
        scene.under("stays", sprite(name, &A));
    }
    for id in old {
        assert_eq!(scene.sprites.remove(id), Err(SpriteError::NoSuchNode));
        assert_eq!(scene.sprites.add(id, plain("new")), Err(SpriteError::NoSuchNode));
    }
    assert_eq!(scene.calls(), "stays clip hole child");
}

#[test]
fn reparenting_refuses_a_cycle_and_a_stencil_without_a_clip() {
    let mut scene = scene([clip("a", true), sprite("c", &A)]);
    scene.stencil("a", sprite("b", &A));
    let [a, b, c] = ["a", "b", "c"].map(|name| scene.id(name));
    let tree = &mut scene.sprites;
    assert_eq!(tree.reparent(a, b), Err(SpriteError::Cycle("a".into())));
    assert_eq!(tree.reparent(a, a), Err(SpriteError::Cycle("a".into())));
    assert_eq!(tree.reparent(b, Parent::Stencil(c)), Err(SpriteError::NotAClip("c".into())));
    assert_eq!(
        tree.edit(a, |n| n.content = Content::Plain),
        Err(SpriteError::NotAClip("a".into()))
    );
    tree.reparent(b, Parent::Root).unwrap();
    assert_eq!(tree.parent(b), Some(Parent::Root));
    assert_eq!(tree.children(Parent::Root).collect::<Vec<_>>(), [a, c, b]);
}

#[test]
fn names_are_unique_and_can_change() {
    let mut scene = scene([plain("a"), plain("b")]);
    let (a, taken) = (scene.id("a"), SpriteError::DuplicateName("b".into()));
    assert_eq!(scene.sprites.add(a, plain("b")), Err(taken.clone()));
    assert_eq!(scene.sprites.edit(a, |node| node.name = "b".into()), Err(taken));
    scene.set("a", |node| node.name = "c".into());
    assert_eq!([scene.sprites.find("a"), scene.sprites.find("c")], [None, Some(a)]);
    assert_eq!(scene.sprites.nodes().map(|(_, node)| &*node.name).collect::<String>(), "bc");
}

#[test]
fn a_refused_edit_names_the_field_and_changes_nothing() {
    type Fault = fn(&mut Node);
    let faults: [(&str, Fault); 9] = [
        ("position", |n| n.position.x = f32::NAN),
        ("rotation", |n| n.rotation.y = f32::INFINITY),
        ("skew", |n| n.skew.x = -90.0),
        ("opacity", |n| n.opacity = f32::NAN),
        ("size", |n| n.content = Content::ColorRect(vec2(-1.0, 1.0))),
        ("direction", |n| {
            let gradient = Gradient::new(Vec2::ONE, RED, RED).with(|g| g.direction = Vec2::ZERO);
            n.content = Content::Gradient(gradient);
        }),
        ("tint", |n| n.uniforms = uniforms("tint", &[1.0])),
        ("alpha_threshold", |n| n.uniforms = uniforms("alpha_threshold", &[])),
        ("time", |n| n.uniforms = uniforms("time", &[f32::NAN])),
    ];
    let mut scene = scene([sprite("a", &A), sprite("b", &A)]);
    let a = scene.id("a");
    for (field, fault) in faults {
        let error = scene.sprites.edit(a, |node| {
            (node.z, node.name) = (5, "renamed".into());
            fault(node);
        });
        assert!(error.unwrap_err().to_string().contains(&format!(": {field} must be")), "{field}");
        assert_eq!((scene.sprites.get(a), &*scene.calls()), (Some(&sprite("a", &A)), "a b"));
    }
}

#[test]
fn a_copied_state_cannot_change_or_mix_with_a_nodes_own_style() {
    let mut tree = SpriteTree::default();
    let state = tree.add_state(RenderState::new("s")).unwrap();
    assert_eq!(tree.edit_uniforms(state, |_| ()), Err(SpriteError::ImmutableState("s".into())));
    let node = plain("a").with(|node| node.state = Some(state));
    let both = node.clone().with(|node| node.blend = BlendMode::Add);
    assert_eq!(tree.add(Parent::Root, both), Err(SpriteError::StateConflict("a".into())));
    assert_eq!(SpriteTree::default().add(Parent::Root, node), Err(SpriteError::NoSuchState));
}

#[test]
fn a_tree_of_any_depth_is_planned_cloned_and_removed() {
    let (mut scene, mut parent) = (scene([]), Parent::Root);
    for level in 0..50_000 {
        let node = sprite(&level.to_string(), &A).with(|node| node.group = true);
        parent = scene.sprites.add(parent, node).unwrap().into();
    }
    assert_eq!(scene.clone().list().calls().len(), 50_000);
    scene.sprites.remove(scene.id("0")).unwrap();
    assert!(scene.sprites.is_empty());
}

#[test]
fn a_planner_that_is_reused_follows_changes_of_shape() {
    let shape = |side, color| Content::Shape(square_shape(side, color));
    let mut scene = scene([Node::new("a", shape(9.0, RED)), plain("b")]);
    let (mut planner, mut list) = (Planner::default(), DrawList::default());
    let edits = [("a", shape(9.0, GREEN)), ("b", shape(4.0, BLUE)), ("a", Content::Plain)];
    planner.plan(&scene, &Options::default(), &mut list).unwrap();
    for (name, content) in edits {
        scene.set(name, |node| node.content = content);
        planner.plan(&scene, &Options::default(), &mut list).unwrap();
        assert!(Picture::of(list.clone()).same_as(&scene.picture()));
    }
}

#[test]
fn a_planner_that_is_reused_names_the_nodes_as_they_now_are() {
    let mut scene = scene([sprite("a", &A), sprite("b", &A), sprite("c", &A)]);
    let (mut planner, mut list) = (Planner::default(), DrawList::default());
    let mut names = |scene: &Scene| {
        planner.plan(scene, &Options::default(), &mut list).unwrap();
        list.objects_by_call().concat().join(" ")
    };
    assert_eq!([names(&scene), names(&scene)], ["a b c"; 2]);
    assert_eq!(names(scene.set("b", |node| node.name = "d".into())), "a d c");
    assert_eq!(names(scene.set("c", |node| node.z = -1)), "c a d");
    assert_eq!(names(scene.set("c", |node| node.position.x = -99.0)), "a d");

    let mesh = Mesh::single("box", primitive::cube(Vec3::ONE).unwrap(), None);
    scene.add(Model::new("box").with_mesh(mesh), None).unwrap();
    assert_eq!([names(&scene), names(&scene)], ["box a d"; 2]);

    let name = Arc::downgrade(&scene.sprites.get(scene.id("a")).unwrap().name);
    scene.sprites = SpriteTree::default();
    assert_eq!(names(&scene), "box");
    assert_eq!(name.strong_count(), 0, "the planner still holds a removed node's name");
}

#[test]
fn a_cycle_is_found_at_any_depth() {
    let mut scene = scene([plain("a"), plain("beside")]);
    for (parent, child) in [("a", "b"), ("a", "c"), ("c", "d"), ("d", "e")] {
        scene.under(parent, plain(child));
    }
    let [a, c, e, beside] = ["a", "c", "e", "beside"].map(|name| scene.id(name));
    assert_eq!(scene.sprites.reparent(a, e), Err(SpriteError::Cycle("a".into())));
    assert_eq!(scene.sprites.reparent(c, e), Err(SpriteError::Cycle("c".into())));
    assert_eq!(scene.sprites.reparent(beside, e), Ok(()));
}
