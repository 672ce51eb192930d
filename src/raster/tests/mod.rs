//! Tests on draw lists that are built directly, so that they reach states no planner makes.

mod agreement;
mod analytic;
mod clipping;
mod coverage;
mod lists;
mod pbr;
#[path = "../../../tests/random/mod.rs"]
mod random;
mod samples;
mod textures;

use std::sync::Arc;

use glam::Affine3;
use proptest::test_runner::{Config, RngSeed};

use super::{Frame, Rasterizer, Renderer};
use crate::draw::{Color, DrawList, Geometry, Item, Reason, Size, Source, State};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn empty_list(width: u32, height: u32) -> DrawList {
    DrawList { size: Size::new(width, height).unwrap(), ..DrawList::default() }
}

fn open_call(list: &mut DrawList, state: State) {
    list.states.push(state);
    list.begin_call(list.states.len() as u32 - 1, Reason::BatchingOff);
}

/// Adds the whole of `geometry` to the last call, without a run.
fn add_item(list: &mut DrawList, geometry: Geometry, transform: Affine3, color: Color) -> u32 {
    let (triangles, vertices) =
        (geometry.triangles.len() as u32, geometry.vertices.positions.len() as u32);
    list.sources.push(Source { object: "object".into(), mesh: None, triangle_offset: 0 });
    let item = Item {
        geometry: Some(Arc::new(geometry)),
        texture: None,
        transform,
        color,
        triangles: 0..triangles,
        vertices: 0..vertices,
        mirrored: transform.matrix3.determinant() < 0.0,
        call: 0,
        source: list.sources.len() as u32 - 1,
        model: u32::MAX,
        instance: -1,
        first_id: 0,
    };
    list.push_item(item, vertices)
}

/// Draws `geometry` as a call of its own.
fn draw(list: &mut DrawList, state: State, geometry: Geometry, color: Color) {
    open_call(list, state);
    let item = add_item(list, geometry, Affine3::IDENTITY, color);
    list.push_run(item, list.items[item as usize].triangles.clone());
}

/// The frame, once both rasterizers have agreed on it.
fn render(list: &DrawList) -> Frame {
    let frame = Renderer::new(Rasterizer::Reference).render(list).unwrap().clone();
    assert_eq!(Renderer::default().render(list).unwrap().first_difference(&frame), None);
    frame
}
