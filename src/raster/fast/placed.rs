//! One item, and setting up its triangles one at a time.

use glam::{Mat4, Vec4};

use super::chunk::Chunk;
use super::context::Context;
use super::lanes::Isa;
use super::program::Program;
use super::record::{Paint, Surface, Triangle};
use super::vertex::OUTSIDE;
use super::vertex_light::Indices;
use crate::draw::{Geometry, Item, State};
use crate::raster::outline::Outline;
use crate::raster::shading::interpolate::{Varying, attribute};
use crate::raster::triangle::{
    GridPoint, Planes, Projected, pixel_center, shows_front, signed_area,
};

/// An item, with what its triangles share.
pub(super) struct Placed<'a> {
    pub context: &'a Context<'a>,
    pub item: &'a Item,
    pub geometry: &'a Geometry,
    pub state: &'a State,
    pub program: &'a Program,
    pub program_index: u32,
    pub matrix: Mat4,
}

impl<'a> Placed<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(context: &'a Context<'a>, item: u32) -> Self {
        let list = context.list;
        let (item, program_index) =
            (&list.items()[item as usize], context.programs.of_item[item as usize]);
        let (program, state) = context.program(program_index);
        let matrix = *context.to_clip(state.space) * Mat4::from(item.transform);
        Self { context, item, geometry: list.geometry(item), state, program, program_index, matrix }
    }

    /// Appends the records of the geometry's triangle `number`: none if it is culled, and several
    /// if it is clipped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_up(&self, corners: [Projected; 3], number: u32, out: &mut Chunk) {
        if needs_clipping(corners) {
            self.set_up_outline(number, out);
        } else if let Some((points, planes, front)) = self.facing(corners) {
            self.record(number, points, planes, front, out);
        }
    }

    /// The clockwise points and the planes of a triangle that needs no clipping, and whether it
    /// shows its front, unless it is culled.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn facing(&self, corners: [Projected; 3]) -> Option<([GridPoint; 3], Planes, bool)> {
        let [a, b, c] = [corners[0].point, corners[1].point, corners[2].point];
        let area = Some(signed_area([a, b, c])).filter(|&area| area != 0)?;
        let front = shows_front(area > 0, self.item, self.state.cull)?;
        Some((if area > 0 { [a, b, c] } else { [a, c, b] }, Planes::through(corners, area), front))
    }

    /// [`set_up`](Self::set_up) for a line, a point, or a triangle that needs clipping.
    #[inline(never)]
    pub fn set_up_outline(&self, number: u32, out: &mut Chunk) {
        let (list, volume) = (self.context.list, self.context.volume(self.state.space));
        let Some(outline) = Outline::new(list, self.item, &self.matrix, volume, number) else {
            return;
        };
        for points in outline.fan() {
            let [first, last] = self.context.viewport.pixel_bounds(points);
            if first[0] <= last[0] && first[1] <= last[1] {
                self.record(number, points, outline.planes, outline.front, out);
            }
        }
    }

    /// The vertices of some of the geometry's triangles, one for each lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find_indices<S: Isa>(&self, numbers: &[u32], indices: &mut Indices) {
        let triangles = self.geometry.triangles();
        for (corners, &number) in indices.iter_mut().zip(&numbers[..S::LANES]) {
            *corners = triangles[number as usize];
        }
    }

    /// The colour of every pixel within `bounds`, if a triangle with these vertex colours has but one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn even_color(
        &self,
        colors: Varying<f32, 4>,
        planes: &Planes,
        bounds: [[i32; 2]; 2],
    ) -> Option<[f32; 4]> {
        let tint = self.item.color.to_array();
        if self.geometry.vertices().colors.is_empty() {
            return Some(tint);
        }
        // A caller's shader could tell the sign of a zero.
        (self.state.shader.is_none() && is_even(colors, planes, bounds))
            .then(|| (Vec4::from(colors[0]) * Vec4::from(tint)).to_array())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(
        &self,
        number: u32,
        points: [GridPoint; 3],
        planes: Planes,
        front: bool,
        out: &mut Chunk,
    ) {
        let (vertices, corners) =
            (self.geometry.vertices(), self.geometry.triangles()[number as usize]);
        let bounds @ [first, last] = self.context.viewport.pixel_bounds(points);
        let (planes, id) = (planes.biased(self.state.depth.bias.offset), self.item.id(number).0);
        let colors = attribute(&vertices.colors, corners);
        let even = self.even_color(colors, &planes, bounds);
        let (tint, has_colors) = (even.unwrap_or(self.item.color.to_array()), even.is_none());
        // Every width of vector then counts the same lanes below the frame.
        let bottom = if last[1] == self.context.viewport.last[1] { last[1] | 3 } else { last[1] };
        let paint = if self.program.plain && !has_colors {
            let [r, g, b, a] = tint;
            let color = [r, g, b, if self.state.force_opaque { 1.0 } else { a }];
            out.plain.push((out.triangles.len(), self.program.source.color(color)));
            Paint::Plain { codes: 0, id }
        } else {
            let (program, uvs) = (self.program_index, attribute(&vertices.uvs, corners));
            let surface = Surface {
                program,
                planes,
                id,
                lit: 0,
                mapped: 0,
                front,
                has_colors,
                is_white: !has_colors && tint[..3] == [1.0; 3],
                tint,
                uvs,
                colors,
            };
            out.surfaces.push(surface);
            Paint::Shaded(out.surfaces.len() as u16 - 1)
        };
        out.triangles.push(Triangle {
            points,
            bounds: [[first[0] as u16, first[1] as u16], [last[0] as u16, bottom as u16]],
            depth: [planes.per_x[0], planes.per_y[0], planes.at_origin[0]],
            origin: planes.origin,
            paint,
        });
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn needs_clipping([a, b, c]: [Projected; 3]) -> bool {
    a.point[0].min(b.point[0]).min(c.point[0]) == OUTSIDE
}

/// Whether every pixel within `bounds` has the first corner's colour. Equal corners are not enough:
/// on a sliver the weights can be infinite, and no change times infinity is not a number.
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_even([_, second, third]: Varying<f32, 4>, planes: &Planes, bounds: [[i32; 2]; 2]) -> bool {
    if (Vec4::from(second).abs() + Vec4::from(third).abs()).element_sum() != 0.0 {
        return false;
    }
    let reach = |axis: usize| {
        let from_origin =
            |end: usize| (pixel_center(bounds[end][axis]) - planes.origin[axis]).abs();
        from_origin(0).max(from_origin(1)) as f32
    };
    let change =
        Vec4::from(planes.per_x).abs() * reach(0) + Vec4::from(planes.per_y).abs() * reach(1);
    let [_, inverse_w, of_second, of_third] = planes.at_origin;
    inverse_w > 1e-20
        && change.y < inverse_w * 0.5
        && change.z + change.w + of_second.abs() + of_third.abs() < 1e15
}
