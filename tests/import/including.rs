//! A model file's nodes in a scene of the caller's.

use std::sync::Arc;

use refrast::{
    draw::{Light, Size},
    format::{
        input::{LoadOptions, MemoryFiles},
        model::{Included, ModelFile},
    },
    glam::Vec3,
    plan,
    scene::{AutoBatch, Material, Mesh, Model, ModelId, Scene},
};
use serde_json::json;

use crate::{
    animation::waving,
    build::{Gltf, TRIANGLE},
    observe::{Observe, assert_near, world_triangles},
};

fn open(gltf: &Gltf) -> ModelFile {
    let options = LoadOptions::with_files(MemoryFiles::default().with("a.glb", gltf.glb()));
    ModelFile::open("a.glb".as_ref(), &options).unwrap()
}

/// Adds the file at `x`, and gives its first node too.
fn add(file: &ModelFile, scene: &mut Scene, x: u8) -> (Included, ModelId) {
    let holder = scene.add(Model::new(x.to_string()).at(Vec3::X * f32::from(x)), None).unwrap();
    let rename = |node: &mut Model| node.name = format!("{x}/{}", node.name).into();
    let nodes = file.add_to(scene, Some(holder), rename).unwrap();
    (nodes, scene.find(&format!("{x}/node#0")).unwrap())
}

#[test]
fn skinned_members_of_one_call_are_each_at_their_own_time() {
    let (file, mut scene) = (open(&waving()), Scene::default());
    let owner = scene.add(Model::new("crowd"), None).unwrap();
    let mut expected = Vec::new();
    for (x, seconds) in [(0, 0.0), (10, 0.5), (20, 1.0)] {
        let (nodes, member) = add(&file, &mut scene, x);
        scene.batch_add(owner, file.material("default"), &[member]).unwrap();
        nodes.animate(&mut scene, None, None, seconds).unwrap();
        expected.push(waving().at(seconds).world_triangles()[0][1] + Vec3::X * f32::from(x));
    }
    let list = plan::draw_list(&scene, &Default::default()).unwrap();
    let mut tips: Vec<Vec3> = world_triangles(&list).iter().map(|corners| corners[1]).collect();
    tips.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert_eq!((list.calls().len(), tips.len()), (1, 3));
    tips.into_iter().zip(expected).for_each(|(tip, expected)| assert_near(tip, expected.into()));
}

#[test]
fn one_node_is_posed_with_its_joints_and_nothing_else() {
    let mut gltf = waving();
    let door = gltf.root(json!({"name": "door"}));
    gltf.channel((door, "translation"), "STEP", &[0.0], &[[0.0, 9.0, 0.0]]);
    let (file, mut scene) = (open(&gltf), Scene::default());
    let (nodes, arm) = add(&file, &mut scene, 0);
    let [elbow, door] = ["0/node#1", "0/door"].map(|name| scene.find(name).unwrap());
    nodes.animate(&mut scene, Some(arm), None, 1.0).unwrap();
    assert_near(scene.world_transform(elbow).unwrap().matrix3.x_axis, [1.0, 0.0, 0.0]);
    assert_eq!(scene.model(door).unwrap().transform.position, Vec3::ZERO);

    scene.remove(arm).unwrap();
    scene.edit(door, |model| model.transform.scale = Vec3::splat(2.0)).unwrap();
    nodes.animate(&mut scene, None, None, 1.0).unwrap();
    let transform = scene.model(door).unwrap().transform;
    assert_eq!((transform.position.y, transform.scale.y), (9.0, 2.0), "no key scales it");
}

#[test]
fn a_pose_keeps_the_material_that_an_edit_gave() {
    let (file, mut scene) = (open(&waving()), Scene::default());
    let (nodes, arm) = add(&file, &mut scene, 0);
    let part = |scene: &Scene| scene.model(arm).unwrap().mesh.as_ref().unwrap().parts()[0].clone();
    let painted = Mesh::new("arm", [part(&scene).with_material(Arc::new(Material::new("paint")))]);
    scene.edit(arm, |model| model.mesh = Some(painted.into())).unwrap();
    nodes.animate(&mut scene, None, None, 1.0).unwrap();
    assert_eq!(&*part(&scene).material().unwrap().name, "paint");
    assert_eq!(**part(&scene).geometry(), *waving().at(1.0).geometry());
}

#[test]
fn the_camera_and_lights_are_where_their_nodes_now_stand() {
    let mut gltf = Gltf::swatch(json!({}));
    gltf.light(json!({"type": "point"}), json!({"name": "lamp", "translation": [0, 0, 3]}));
    let (file, mut scene) = (open(&gltf), Scene::default());
    let (nodes, _) = add(&file, &mut scene, 7);
    assert_near(nodes.camera(&scene).unwrap().pose.translation, [7.0, 0.0, 5.0]);
    let [Light::Point { position, .. }] = nodes.lights(&scene)[..] else { panic!() };
    assert_near(position, [7.0, 0.0, 3.0]);
}

#[test]
fn overrides_batch_size_and_frame_a_model_file() {
    let mut gltf = Gltf::swatch(json!({}));
    gltf.root(json!({"mesh": 0, "translation": [30, 0, 0]}));
    for (mode, calls) in [(None, 2), (Some(AutoBatch::Static), 1), (Some(AutoBatch::Dynamic), 1)] {
        let loaded = gltf.load_with(|options| options.overrides.auto_batch = mode).unwrap();
        assert_eq!((loaded.list().calls().len(), loaded.names()), (calls, gltf.load().names()));
    }
    let framed = gltf.load_with(|options| options.overrides.auto_camera = true).unwrap();
    gltf.json["nodes"][1] = json!({});
    assert_eq!(framed.picture(16), gltf.load().picture(16));
    let size = Size::new(30, 20).ok();
    let sized = Gltf::of(&TRIANGLE).load_with(|options| options.overrides.default_size = size);
    assert_eq!(Some(sized.unwrap().scene.size), size);
}
