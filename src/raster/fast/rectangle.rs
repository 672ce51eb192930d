//! Finding the pairs of triangles that can be drawn as one [`Blit`].

use super::chunk::Chunk;
use super::placed::{Placed, needs_clipping};
use super::record::{Paint, Triangle};
use crate::draw::{Filter, Texture};
use crate::raster::shading::interpolate::{Varying, attribute, falling};
use crate::raster::shading::texture::{BILINEAR_OFFSET, SUBTEXELS, nearest_offset};
use crate::raster::triangle::{GridPoint, Planes, Projected, SUBPIXELS, pixel_center};

/// A position is at most nine roundings from its planes and corners, each within 2^-24 of a sum of
/// magnitudes.
const ROUNDING: f64 = 10.0 / (1 << 24) as f64;
/// A texel, in the units of an [`Axis`].
const TEXEL: i64 = 1 << 32;

/// The first and last pixels of a rectangle.
type Bounds = [[i32; 2]; 2];

/// What an upright rectangle has besides its [`Triangle`], whose bounds are exactly its pixels and
/// whose first edge is its diagonal. Each pixel shows one texel, unfiltered.
#[derive(Clone, Copy)]
pub(super) struct Blit {
    /// From a pixel's column to its texel's, and likewise for rows.
    pub axes: [Axis; 2],
    pub tint: [f32; 4],
    /// The id where the diagonal's edge function is not negative, and the other.
    pub ids: [u32; 2],
}

/// A position in a texture at pixel 0, and its change for a pixel.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    start: i64,
    step: i64,
}

impl Axis {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn texel(self, pixel: i32) -> i32 {
        ((self.start + self.step * i64::from(pixel)) >> 32) as i32
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_unscaled(self) -> bool {
        self.step == TEXEL
    }
}

impl Placed<'_> {
    /// Appends one record for two triangles, if they make a [`Blit`].
    #[inline(never)]
    pub fn set_up_blit(
        &self,
        corners: [[Projected; 3]; 2],
        numbers: [u32; 2],
        out: &mut Chunk,
    ) -> Option<()> {
        if corners.into_iter().any(needs_clipping) {
            return None;
        }
        let halves = [self.facing(corners[0])?, self.facing(corners[1])?];
        let (points, bounds) = rectangle([halves[0].0, halves[1].0], self.context.viewport.last)?;
        let (vertices, texture) =
            (self.geometry.vertices(), &self.program.texture.as_ref()?.texture);
        let look = |half: usize| {
            let (planes, indices) =
                (&halves[half].1, self.geometry.triangles()[numbers[half] as usize]);
            // Depth and 1/w.
            let is_level = planes.per_x[..2] == [0.0; 2] && planes.per_y[..2] == [0.0; 2];
            let tint = self.even_color(attribute(&vertices.colors, indices), planes, bounds)?;
            let depth = planes.biased(self.state.depth.bias.offset).at_origin[0];
            let uvs = attribute(&vertices.uvs, indices);
            is_level.then(|| ((tint, depth), Course::of(texture, planes, &uvs, bounds)))
        };
        let (same @ (tint, depth), first) = look(0)?;
        let (_, second) = look(1).filter(|other| other.0 == same)?;
        let axis = |i: usize| Course::axis([first[i], second[i]], texture, i, bounds);
        let (axes, ids) = ([axis(0)?, axis(1)?], numbers.map(|number| self.item.id(number).0));
        out.triangles.push(Triangle {
            points,
            bounds: bounds.map(|pixel| pixel.map(|at| at as u16)),
            depth: [0.0, 0.0, depth],
            origin: points[0],
            paint: Paint::Blit(out.blits.len() as u16),
        });
        out.blits.push(Blit { axes, tint, ids });
        Some(())
    }
}

/// If two clockwise triangles are the halves of an upright rectangle, the first one's corners from
/// its diagonal on, and the pixels that the two cover up to the frame's `last`.
fn rectangle(
    [mut first, second]: [[GridPoint; 3]; 2],
    last: [i32; 2],
) -> Option<([GridPoint; 3], Bounds)> {
    let slants = |[a, b, _]: [GridPoint; 3]| a[0] != b[0] && a[1] != b[1];
    for _ in 0..2 {
        if !slants(first) {
            first = [first[1], first[2], first[0]];
        }
    }
    let [a, b, c] = first;
    let opposite = [a[0] + b[0] - c[0], a[1] + b[1] - c[1]];
    let is_upright = c == [a[0], b[1]] || c == [b[0], a[1]];
    let is_whole = [a, b, opposite].iter().all(|corner| second.contains(corner));
    let pixel = |steps: i32| (steps + SUBPIXELS / 2 - 1) >> 8;
    let low = [0, 1].map(|i| pixel(a[i].min(b[i])).max(0));
    let high = [0, 1].map(|i| (pixel(a[i].max(b[i])) - 1).min(last[i]));
    (is_upright && is_whole && low[0] <= high[0] && low[1] <= high[1])
        .then_some((first, [low, high]))
}

/// How a triangle's sampling position, in texels, runs along one axis of a rectangle.
#[derive(Clone, Copy)]
struct Course {
    /// At the first pixel.
    start: f64,
    step: f64,
    /// How far from that line rounding and the other axis can take it.
    doubt: f64,
}

impl Course {
    /// Along each axis, for planes in which w is constant.
    fn of(
        texture: &Texture,
        planes: &Planes,
        uvs: &Varying<f32, 2>,
        [first, last]: Bounds,
    ) -> [Self; 2] {
        let (w, size) = (f64::from(1.0 / planes.at_origin[1]), texture.image.size());
        let start = [0, 1].map(|axis| f64::from(pixel_center(first[axis]) - planes.origin[axis]));
        let extent = [0, 1].map(|axis| f64::from((last[axis] - first[axis]) * SUBPIXELS));
        let falls = falling(0.0, planes.slopes(), uvs);
        [(0, size.width()), (1, size.height())].map(|(axis, count)| {
            let mut position = f64::from(uvs[0][axis]) * f64::from(count);
            let (mut size, mut slope) = (position.abs() + 1.0, [0.0; 2]);
            for corner in 1..3 {
                let weight = f64::from(uvs[corner][axis]) * w * f64::from(count);
                let [per_x, per_y, at_origin] =
                    planes.slopes().map(|of| f64::from(of[corner + 1]) * weight);
                position += per_x * start[0] + per_y * start[1] + at_origin;
                size += per_x.abs() * (start[0].abs() + extent[0])
                    + per_y.abs() * (start[1].abs() + extent[1])
                    + at_origin.abs();
                slope = [slope[0] + per_x, slope[1] + per_y];
            }
            let offset = match texture.mag_filter {
                Filter::Nearest => nearest_offset(0.0, falls[axis]),
                Filter::Bilinear => BILINEAR_OFFSET,
            };
            Self {
                start: position + f64::from(offset) / f64::from(SUBTEXELS),
                step: slope[axis] * f64::from(SUBPIXELS),
                doubt: slope[1 - axis].abs() * extent[1 - axis] + size * ROUNDING,
            }
        })
    }

    /// The axis that gives each pixel the one texel that both triangles sample there however the
    /// arithmetic rounds, if there is one and it stays within the image.
    fn axis(
        both: [Self; 2],
        texture: &Texture,
        axis: usize,
        [first, last]: Bounds,
    ) -> Option<Axis> {
        let (size, extent) = (texture.image.size(), last[axis] - first[axis]);
        let inside = 0.0..f64::from([size.width(), size.height()][axis]);
        let Self { start, step, .. } = both[0];
        let step = if (step - 1.0).abs() < 1e-5 { 1.0 } else { step };
        if !(inside.contains(&start)
            && inside.contains(&(start + step * f64::from(extent)))
            && step.abs() < 1e4)
        {
            return None;
        }
        let fixed = |texels: f64| (texels * TEXEL as f64) as i64;
        let doubts = both.map(|own| {
            own.doubt + (own.start - start).abs() + (own.step - step).abs() * f64::from(extent)
        });
        // Each pixel's step loses up to a unit in `fixed`.
        let is_small = doubts.iter().all(|&doubt| doubt < 1.0);
        let doubt = is_small.then(|| fixed(doubts[0].max(doubts[1])) + i64::from(extent) + 2)?;
        // Under the bilinear filter the next texel must have no weight.
        let room = if texture.mag_filter == Filter::Nearest {
            TEXEL
        } else {
            TEXEL / i64::from(SUBTEXELS)
        };
        let (start, step) = (fixed(start), fixed(step));
        let is_clear = |pixel: i32| {
            (doubt..room - doubt).contains(&((start + step * i64::from(pixel)) & (TEXEL - 1)))
        };
        (0..=if step == TEXEL { 0 } else { extent })
            .all(is_clear)
            .then_some(Axis { start: start - step * i64::from(first[axis]), step })
    }
}
