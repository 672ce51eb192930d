//! What models cost in memory, by a counting allocator. `--nocapture` prints the figures.
//!
//! The allocator counts every thread, so this binary holds a single test.

use std::{alloc::System, sync::Arc};

use refrast::draw::{Color, DrawList, Geometry, Vertices};
use refrast::glam::{Affine3, Vec2, Vec3};
use refrast::plan::{self, Options, Planner};
use refrast::scene::{AutoBatch, DepthMode, Mesh, Model, Placement, Scene, primitive};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn models_keep_to_their_memory_budgets() {
    sharing_saves_93_percent_of_mesh_memory();
    a_million_placements_fit_in_300_mb();
    merging_allocates_in_proportion();
    a_warm_planner_allocates_nothing();
    a_kept_frame_costs_what_its_steps_touched();
    a_chain_is_built_in_proportion_from_either_end();
}

/// The bytes that the result of `make` holds on to.
fn held<T>(make: impl FnOnce() -> T) -> usize {
    let region = Region::new(ALLOCATOR);
    let _result = make();
    let change = region.change();
    change.bytes_allocated - change.bytes_deallocated
}

fn cube() -> Arc<Mesh> {
    Arc::new(Mesh::single("cube", primitive::cube(Vec3::ONE).unwrap(), None))
}

/// 400 vertices with normals and uvs, in 200 triangles.
fn prop() -> Arc<Mesh> {
    let mut vertices = Vertices::from(vec![[0.0; 3]; 400]);
    (vertices.normals, vertices.uvs) = (vec![[0.0, 1.0, 0.0]; 400], vec![[0.0; 2]; 400]);
    let triangles = (0..200).map(|t| [2 * t, 2 * t + 1, (2 * t + 2) % 400]).collect();
    Arc::new(Mesh::single("prop", Geometry::new(vertices, triangles).unwrap(), None))
}

fn sharing_saves_93_percent_of_mesh_memory() {
    let fifteen = |mesh: &dyn Fn() -> Arc<Mesh>| {
        let mut owner = Model::new("owner");
        for _ in 0..15 {
            owner.instances.push(Placement::new(mesh(), Affine3::IDENTITY)).unwrap();
        }
        owner
    };
    let copies = held(|| [(); 15].map(|()| prop()));
    let existing = prop();
    let records = held(|| fifteen(&|| existing.clone()));
    let with_records = held(|| {
        let shared = prop();
        fifteen(&|| shared.clone())
    });
    let placed = with_records - records;
    println!("15 copies: {copies} bytes; 15 placements: {placed}, and {records} of records");
    assert!(placed * 100 <= copies * 7);
    assert!(records < 2000, "the records must not hide a copy of the mesh");
}

fn a_million_placements_fit_in_300_mb() {
    let bytes = held(|| {
        let (mut scene, mesh) = (Scene::default(), cube());
        let owner = scene.add(Model::new("owner"), None).unwrap();
        for at in 0..1_000_000 {
            let transform = Affine3::from_translation(Vec3::X * at as f32);
            scene.add_instance(owner, Placement::new(mesh.clone(), transform)).unwrap();
        }
        let (mut planner, mut list) = (Planner::default(), DrawList::default());
        planner.plan(&scene, &Options::default(), &mut list).unwrap();
        assert_eq!((list.calls().len(), list.items().len()), (1, 1_000_000));
        (scene, planner, list)
    });
    println!("1,000,000 placements with their draw list: {bytes} bytes");
    assert!(bytes < 300_000_000);
}

fn merging_allocates_in_proportion() {
    let allocated = |cubes: usize| {
        let (region, mut scene, mesh) = (Region::new(ALLOCATOR), Scene::default(), cube());
        let level = scene.add(Model::new("level"), None).unwrap();
        for at in 0..cubes {
            let id = scene.add(Model::new(at.to_string()).with_mesh(mesh.clone()), None).unwrap();
            scene.merge(level, &[id]).unwrap();
        }
        let list = plan::draw_list(&scene, &Options::default()).unwrap();
        assert_eq!(list.calls().len(), cubes.div_ceil(21_845 / 12));
        region.change().bytes_allocated
    };
    let (small, large) = (allocated(10_000), allocated(100_000));
    println!("merging one by one allocates {small} bytes for 10,000 cubes and {large} for 100,000");
    assert!(large < small * 11);
}

fn a_warm_planner_allocates_nothing() {
    let (mut scene, mesh) = (Scene::default(), cube());
    for (at, mode) in
        (0..300).zip([AutoBatch::Off, AutoBatch::Static, AutoBatch::Dynamic].iter().cycle())
    {
        let mut model = Model::new(at.to_string()).with_mesh(mesh.clone()).at(Vec3::X * at as f32);
        (model.auto_batch, model.style.precise_sort) = (*mode, at == 0);
        model.color = Color::new(1.0, 1.0, 1.0, if at % 2 == 0 { 0.5 } else { 1.0 });
        model.instances.push(Placement::new(mesh.clone(), Affine3::IDENTITY)).unwrap();
        scene.add(model, None).unwrap();
    }
    let oversized = Mesh::single("big", primitive::plane_of(Vec2::ONE, 30_000).unwrap(), None);
    let moving = scene.add(Model::new("big").with_mesh(oversized), None).unwrap();
    for depth in [DepthMode::PerPixel, DepthMode::BetweenCalls, DepthMode::PAINTER] {
        for batching in [true, false] {
            (scene.depth, scene.sort_triangles) = (depth, batching);
            let options = Options::new().with_batching(batching);
            let (mut planner, mut list) = (Planner::default(), DrawList::default());
            planner.plan(&scene, &options, &mut list).unwrap();
            let region = Region::new(ALLOCATOR);
            scene.set_position(moving, Vec3::ZERO).unwrap();
            planner.plan(&scene, &options, &mut list).unwrap();
            let change = region.change();
            assert_eq!((change.allocations, change.reallocations), (0, 0), "{depth:?} {options:?}");
        }
    }
}

fn a_kept_frame_costs_what_its_steps_touched() {
    let (mut scene, mesh) = (Scene::default(), cube());
    let model = |at: usize| Model::new(at.to_string()).with_mesh(mesh.clone());
    let whole = held(|| {
        let ids: Vec<_> = (0..10_000).map(|at| scene.add(model(at), None).unwrap()).collect();
        for _ in 0..10_000 {
            scene.add_instance(ids[0], Placement::new(mesh.clone(), Affine3::IDENTITY)).unwrap();
        }
        scene.batch_add(ids[1], None, &ids[2..1500]).unwrap();
    });
    let frames = held(|| {
        let frame = |at: usize| {
            let [owner, moved] = [0, 99 * at].map(|at| scene.find(&at.to_string()).unwrap());
            scene.set_position(moved, Vec3::X).unwrap();
            let there = Affine3::from_translation(Vec3::Y);
            scene.edit_instances(owner, |all| all.set_transform(99 * at, there)).unwrap();
            scene.add(model(10_000 + at), None).unwrap();
            scene.clone()
        };
        (0..100).map(frame).collect::<Vec<_>>()
    });
    println!("a scene of 10,000 models: {whole} bytes; 100 frames of it: {frames} more");
    assert!(frames < 3 * whole);
}

/// Automatic batching lists the models that it visits, so what it allocates follows its work.
fn a_chain_is_built_in_proportion_from_either_end() {
    let allocated = |links: usize, upwards: bool| {
        let (mut scene, mesh) = (Scene::default(), cube());
        let link = |at: usize| {
            let mut model = Model::new(at.to_string()).with_mesh(mesh.clone());
            model.auto_batch = AutoBatch::Dynamic;
            scene.add(model, None).unwrap()
        };
        let ids: Vec<_> = (0..links).map(link).collect();
        let region = Region::new(ALLOCATOR);
        for pair in ids.windows(2) {
            let (child, parent) = if upwards { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            scene.reparent(child, Some(parent)).unwrap();
        }
        region.change().bytes_allocated
    };
    for upwards in [false, true] {
        assert!(allocated(3000, upwards) <= 12 * allocated(300, upwards));
    }
}
