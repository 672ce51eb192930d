//! Finding the pairs of triangles that can be drawn as one [`Blit`].

use glam::{DVec2, Vec2};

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
#[repr(align(64))]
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
        let (mut looks, mut courses) = ([([0.0; 4], 0.0); 2], [Course::default(); 2]);
        for (half, (_, planes, _)) in halves.iter().enumerate() {
            // Depth and 1/w.
            if planes.per_x[..2] != [0.0; 2] || planes.per_y[..2] != [0.0; 2] {
                return None;
            }
            let indices = self.geometry.triangles()[numbers[half] as usize];
            let tint = self.even_color(attribute(&vertices.colors, indices), planes, bounds)?;
            looks[half] = (tint, planes.biased(self.state.depth.bias.offset).at_origin[0]);
            courses[half] = Course::of(texture, planes, &attribute(&vertices.uvs, indices), bounds);
        }
        let (tint, depth) = Some(looks[0]).filter(|first| *first == looks[1])?;
        let axes = Course::axes(&courses, texture, bounds)?;
        let ids = [self.item.id(numbers[0]).0, self.item.id(numbers[1]).0];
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

/// How a triangle's sampling position, in texels, runs along each axis of a rectangle.
#[derive(Clone, Copy, Default)]
struct Course {
    /// At the first pixel.
    start: DVec2,
    step: DVec2,
    /// How far from that line rounding and the other axis can take it.
    doubt: DVec2,
}

impl Course {
    /// For planes in which w is constant.
    #[inline]
    fn of(
        texture: &Texture,
        planes: &Planes,
        uvs: &Varying<f32, 2>,
        [first, last]: Bounds,
    ) -> Self {
        let (w, count) = (f64::from(1.0 / planes.at_origin[1]), sides(texture));
        let start = between(planes.origin, [pixel_center(first[0]), pixel_center(first[1])]);
        let extent = between(first, last) * f64::from(SUBPIXELS);
        let (reach, mut position) = (start.abs() + extent, Vec2::from(uvs[0]).as_dvec2() * count);
        let (mut size, mut across, mut down) = (position.abs() + 1.0, DVec2::ZERO, DVec2::ZERO);
        for (corner, &change) in uvs.iter().enumerate().skip(1) {
            let weight = Vec2::from(change).as_dvec2() * w * count;
            let term = |of: &[f32; 4]| weight * f64::from(of[corner + 1]);
            let (per_x, per_y, at_origin) =
                (term(&planes.per_x), term(&planes.per_y), term(&planes.at_origin));
            position += per_x * start.x + per_y * start.y + at_origin;
            size += per_x.abs() * reach.x + per_y.abs() * reach.y + at_origin.abs();
            (across, down) = (across + per_x, down + per_y);
        }
        let [u_falls, v_falls] = falling(0.0, planes.slopes(), uvs);
        let offset = match texture.mag_filter {
            Filter::Nearest => {
                Vec2::new(nearest_offset(0.0, u_falls), nearest_offset(0.0, v_falls))
            }
            Filter::Bilinear => Vec2::splat(BILINEAR_OFFSET),
        };
        Self {
            start: position + offset.as_dvec2() / f64::from(SUBTEXELS),
            step: DVec2::new(across.x, down.y) * f64::from(SUBPIXELS),
            doubt: DVec2::new(down.x * extent.y, across.y * extent.x).abs() + size * ROUNDING,
        }
    }

    /// The axes that give each pixel the one texel that both triangles sample there however the
    /// arithmetic rounds, if there are any and they stay within the image.
    fn axes(both: &[Self; 2], texture: &Texture, [first, last]: Bounds) -> Option<[Axis; 2]> {
        let (Self { start, step, .. }, extent) = (both[0], between(first, last));
        let step = DVec2::select((step - 1.0).abs().cmplt(DVec2::splat(1e-5)), DVec2::ONE, step);
        let doubt =
            |own: &Self| own.doubt + (own.start - start).abs() + (own.step - step).abs() * extent;
        let (doubts, count) = ([doubt(&both[0]), doubt(&both[1])], sides(texture));
        let is_inside = |at: DVec2| at.cmpge(DVec2::ZERO) & at.cmplt(count);
        let is_sound = is_inside(start)
            & is_inside(start + step * extent)
            & step.abs().cmplt(DVec2::splat(1e4))
            & doubts[0].cmplt(DVec2::ONE)
            & doubts[1].cmplt(DVec2::ONE);
        // Under the bilinear filter the next texel must have no weight.
        let room = match texture.mag_filter {
            Filter::Nearest => TEXEL,
            Filter::Bilinear => TEXEL / i64::from(SUBTEXELS),
        };
        let axis = |i: usize| {
            let fixed = |texels: DVec2| (texels[i] * TEXEL as f64) as i64;
            // Each pixel's step loses up to a unit in `fixed`.
            let doubt = fixed(doubts[0].max(doubts[1])) + i64::from(last[i] - first[i]) + 2;
            let (start, step) = (fixed(start), fixed(step));
            let is_clear = |pixel: i32| {
                (doubt..room - doubt).contains(&((start + step * i64::from(pixel)) & (TEXEL - 1)))
            };
            (0..if step == TEXEL { 1 } else { last[i] - first[i] + 1 })
                .all(is_clear)
                .then_some(Axis { start: start - step * i64::from(first[i]), step })
        };
        if is_sound.all() { Some([axis(0)?, axis(1)?]) } else { None }
    }
}

#[inline]
fn sides(texture: &Texture) -> DVec2 {
    let size = texture.image.size();
    DVec2::new(size.width().into(), size.height().into())
}

#[inline]
fn between(from: [i32; 2], to: [i32; 2]) -> DVec2 {
    DVec2::new((to[0] - from[0]).into(), (to[1] - from[1]).into())
}
