//! The rasterizer that defines the rules: one triangle, then one pixel, at a time.
//!
//! `docs/arithmetic.md` says the same in words.

mod blend;
mod shade;

use core::cell::LazyCell;

use glam::Mat4;

use self::shade::Surface;
use super::clip::Volume;
use super::frame::{Frame, Pixel};
use super::outline::Outline;
use super::shading::blend::Source;
use super::triangle::{GridPoint, Viewport, edge, pixel_center, sample_offsets};
use crate::draw::{DepthTest, DrawList, TriangleId};

/// One sample of a fragment, after the pipeline has finished with it.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only commands read it all"))]
pub(crate) struct Event {
    pub x: u32,
    pub y: u32,
    /// An index into the list's [sample positions](crate::draw::Samples::positions).
    pub sample: u8,
    pub id: TriangleId,
    pub depth: f32,
    pub fate: Fate,
    /// The target's codes at the sample afterwards.
    pub stored: [u8; 4],
}

/// What became of a fragment. The tests apply in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    /// The stencil held these bits, which the state does not accept.
    FailedStencil { stencil: u8 },
    /// It was not nearer than this depth.
    FailedDepth { against: f32 },
    /// An alpha test or a caller's shader dropped it.
    Discarded,
    /// It set stencil bits and nothing else.
    WroteStencil,
    /// It was blended into the target with this colour, in the target's space. `shows` is false when it was
    /// wholly transparent, and so left the pixel's id alone.
    Drawn { color: [f32; 4], shows: bool },
}

/// Draws `list` into `frame`, and returns how many fragments it shaded.
pub(crate) fn draw(list: &DrawList, frame: &mut Frame) -> u64 {
    let (mut shaded, mut last) = (0, None);
    observe(list, frame, |event| {
        if !matches!(event.fate, Fate::FailedStencil { .. } | Fate::FailedDepth { .. }) {
            let fragment = Some((event.x, event.y, event.id));
            shaded += u64::from(core::mem::replace(&mut last, fragment) != fragment);
        }
    });
    shaded
}

/// Draws `list` into `frame`, and tells `observer` of every covered sample in order.
pub(crate) fn observe(list: &DrawList, frame: &mut Frame, observer: impl FnMut(&Event)) {
    let pixel = Pixel { color: list.clear_codes(), depth: 1.0, id: TriangleId::NONE };
    let cleared = Sample { pixel, stencil: 0, call: u32::MAX, before_call: 1.0 };
    let offsets: Vec<_> = sample_offsets(list).collect();
    let samples = vec![cleared; list.size().pixels() * offsets.len()];
    let mut pass = Pass { list, viewport: Viewport::new(list), offsets, samples, observer };
    let mut calls_begun = 0;
    for run in list.runs() {
        let item = &list.items()[run.item as usize];
        while calls_begun <= item.call as usize {
            pass.clear_stencil(list.calls()[calls_begun].clear_stencil);
            calls_begun += 1;
        }
        let state = list.state(item);
        let matrix = list.to_clip(state.space) * Mat4::from(item.transform);
        let volume = Volume::new(list, state.space);
        for triangle in run.triangles.clone() {
            if let Some(outline) = Outline::new(list, item, &matrix, &volume, triangle) {
                let planes = outline.planes.biased(state.depth.bias.offset);
                let surface = Surface::new(list, item, triangle, planes, outline.front);
                outline.fan().for_each(|points| pass.fill(points, &surface));
            }
        }
    }
    frame.reshape(list);
    for (at, samples) in (0..).zip(pass.samples.chunks(pass.offsets.len())) {
        let pixel = match samples.first_chunk() {
            Some(four) => blend::resolve(list.target_space(), four.map(|sample| sample.pixel)),
            None => samples[0].pixel,
        };
        frame.set(at % list.size().width(), at / list.size().width(), pixel);
    }
}

/// One sample of the target while a frame is drawn.
#[derive(Clone, Copy)]
struct Sample {
    pixel: Pixel,
    stencil: u8,
    /// The last call to reach its depth test, and the depth that it found.
    call: u32,
    before_call: f32,
}

struct Pass<'a, F> {
    list: &'a DrawList,
    viewport: Viewport,
    offsets: Vec<[i32; 2]>,
    /// Pixel after pixel, in reading order.
    samples: Vec<Sample>,
    observer: F,
}

impl<F: FnMut(&Event)> Pass<'_, F> {
    fn clear_stencil(&mut self, bits: u8) {
        if bits != 0 {
            self.samples.iter_mut().for_each(|sample| sample.stencil &= !bits);
        }
    }

    /// Draws every sample that a clockwise triangle covers.
    fn fill(&mut self, [a, b, c]: [GridPoint; 3], surface: &Surface<'_>) {
        let ([first, last], list) = (self.viewport.pixel_bounds([a, b, c]), self.list);
        let source = Source::new(list, surface.state);
        for y in first[1]..=last[1] {
            for x in first[0]..=last[0] {
                let (center, [x, y]) = ([pixel_center(x), pixel_center(y)], [x as u32, y as u32]);
                let color =
                    LazyCell::new(|| surface.shade([x, y]).map(|color| source.color(color)));
                let start = (y * list.size().width() + x) as usize * self.offsets.len();
                for (sample, offset) in (0..).zip(&self.offsets) {
                    let at = [center[0] + offset[0], center[1] + offset[1]];
                    if edge(a, b, at) >= 0 && edge(b, c, at) >= 0 && edge(c, a, at) >= 0 {
                        let target = &mut self.samples[start + usize::from(sample)];
                        let (id, depth) = (surface.id, surface.planes.depth_at(at));
                        let fate = target.draw(list, surface, depth, || *color);
                        let stored = target.pixel.color;
                        (self.observer)(&Event { x, y, sample, id, depth, fate, stored });
                    }
                }
            }
        }
    }
}

impl Sample {
    fn draw(
        &mut self,
        list: &DrawList,
        surface: &Surface<'_>,
        depth: f32,
        shade: impl FnOnce() -> Option<[f32; 4]>,
    ) -> Fate {
        let (state, call, pixel) = (surface.state, surface.item.call, &mut self.pixel);
        if self.stencil & state.stencil.mask != state.stencil.value {
            return Fate::FailedStencil { stencil: self.stencil };
        }
        if self.call != call {
            (self.call, self.before_call) = (call, pixel.depth);
        }
        let against = match state.depth.test {
            DepthTest::Off => f32::INFINITY,
            DepthTest::Less => pixel.depth,
            DepthTest::LessThanEarlierCalls => self.before_call,
        };
        if depth >= against {
            return Fate::FailedDepth { against };
        }
        let Some(color) = shade() else { return Fate::Discarded };
        if state.stencil.set != 0 {
            self.stencil |= state.stencil.set;
            return Fate::WroteStencil;
        }
        let shows;
        (pixel.color, shows) = blend::blend(state.blend, list.target_space(), color, pixel.color);
        if state.depth.write {
            pixel.depth = depth;
        }
        if shows {
            pixel.id = surface.id.0;
        }
        Fate::Drawn { color, shows }
    }
}
