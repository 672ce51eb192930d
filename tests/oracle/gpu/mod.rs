//! The reference rasterizer's pipeline, with every choice that the specifications leave open made
//! a [`Habits`] field, and with [`Fault`]s to inject. The tests and `examples/oracle-study` share it.

mod fault;
mod fragment;
mod habits;
mod light;
mod pbr;
mod target;
mod texture;
mod thin;
mod triangle;

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use refrast::{
    draw::{Color, DrawList, Image, Samples, State},
    glam::{Affine3, Vec2, Vec3, Vec4},
};

pub use {
    crate::random::Dice,
    fault::Fault,
    habits::{Chain, Habits},
};

/// One run of the draw list, copied so that a fault can change it.
#[derive(Clone)]
struct Draw {
    call: u32,
    clear_stencil: u8,
    state: State,
    transform: Affine3,
    color: Color,
    mirrored: bool,
    triangles: Vec<[Vertex; 3]>,
}

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    normal: Option<Vec3>,
    tangent: Option<Vec4>,
    uvs: [Vec2; 2],
    color: Vec4,
}

#[derive(Clone, Copy)]
struct Cell {
    codes: [u8; 4],
    depth: f32,
    stencil: u8,
    /// The last call to test the depth, and the depth that it found.
    earlier: (u32, f32),
}

type LevelKey = (*const Image, bool, usize);

struct Gpu<'a> {
    list: &'a DrawList,
    habits: &'a Habits,
    fault: Option<Fault>,
    /// Where the samples are, from a pixel's top left corner.
    positions: Vec<Vec2>,
    /// Each pixel's samples, in turn.
    cells: Vec<Cell>,
    /// The levels that it has made: by image, whether that is sRGB, and level.
    levels: RefCell<BTreeMap<LevelKey, Arc<Image>>>,
}

/// The target's own codes: premultiplied, and RGB565 widened to 8 bits.
pub fn draw(list: &DrawList, habits: &Habits) -> Image {
    rasterize(list, habits, None, &draws(list, u32::MAX))
}

/// The same with a fault, at a place that `seed` chooses. `None` if it has nothing to act on.
pub fn draw_faulty(list: &DrawList, habits: &Habits, fault: Fault, seed: u64) -> Option<Image> {
    let mut draws = draws(list, if fault == Fault::IndicesWrap { 0xffff } else { u32::MAX });
    fault.inject(&mut draws, list, &mut Dice::new(seed))?;
    Some(rasterize(list, habits, Some(fault), &draws))
}

fn draws(list: &DrawList, index_mask: u32) -> Vec<Draw> {
    let mut last_call = None;
    let draw = |run: &refrast::draw::Run| {
        let item = &list.items()[run.item as usize];
        let (geometry, range) = (list.geometry(item), run.triangles.clone());
        let vertex = |index: u32| {
            let (all, index) = (geometry.vertices(), (index & index_mask) as usize);
            Vertex {
                position: all.positions[index].into(),
                normal: all.normals.get(index).map(|&normal| normal.into()),
                tangent: geometry.tangents().get(index).map(|&tangent| tangent.into()),
                uvs: [0, 1]
                    .map(|set| geometry.uv_set(set).get(index).map_or(Vec2::ZERO, |&uv| uv.into())),
                color: all.colors.get(index).map_or(Vec4::ONE, |&color| color.into()),
            }
        };
        let newly_begun = last_call.map_or(0, |last| last + 1)..=item.call;
        last_call = last_call.max(Some(item.call));
        let mut state = list.state(item).clone();
        state.texture = list.texture(item).cloned();
        Draw {
            call: item.call,
            clear_stencil: newly_begun
                .fold(0, |bits, call| bits | list.calls()[call as usize].clear_stencil),
            state,
            transform: item.transform,
            color: item.color,
            mirrored: item.mirrored,
            triangles: range
                .map(|index| geometry.triangles()[index as usize].map(vertex))
                .collect(),
        }
    };
    list.runs().iter().map(draw).collect()
}

fn rasterize(list: &DrawList, habits: &Habits, fault: Option<Fault>, draws: &[Draw]) -> Image {
    let positions = match list.samples() {
        Samples::Four if fault != Some(Fault::NotMultisampled) => habits.samples.into(),
        _ => vec![Vec2::splat(0.5)],
    };
    let mut gpu =
        Gpu { list, habits, fault, positions, cells: Vec::new(), levels: RefCell::default() };
    let background = gpu.for_target(list.background().to_array().into());
    let codes = gpu.store((background * background.w).with_w(background.w));
    gpu.cells = vec![
        Cell { codes, depth: 1.0, stencil: 0, earlier: (u32::MAX, 1.0) };
        list.size().pixels() * gpu.positions.len()
    ];
    for draw in draws {
        if draw.clear_stencil != 0 {
            gpu.cells.iter_mut().for_each(|cell| cell.stencil &= !draw.clear_stencil);
        }
        gpu.draw(draw);
    }
    let widen = |[r, g, b, a]: [u8; 4]| match habits.rgb565 {
        true => [r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2, a],
        false => [r, g, b, a],
    };
    let pixels = gpu.cells.chunks(gpu.positions.len()).map(|samples| widen(gpu.resolve(samples)));
    Image::new(list.size(), pixels.collect()).unwrap()
}

/// `Vec4::dot` sums in an order that depends on the processor.
fn dot(a: Vec4, b: Vec4) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w
}
