//! From vertices to fragments: transform, clipping, snapping and interpolation.

use std::collections::BTreeMap;

use refrast::{
    draw::{Cull, Space, Topology},
    glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles},
};

use super::{Draw, Fault, Gpu, Vertex, fragment::Face};

/// A corner in clip space, with the weights of the original second and third corners.
#[derive(Clone, Copy)]
pub struct Corner {
    pub clip: Vec4,
    pub shares: Vec2,
}

/// Depth, 1/w and the two shares over w, which are all linear on the screen.
struct Planes {
    origin: Vec2,
    value: Vec4,
    across: Vec4,
    down: Vec4,
}

impl Gpu<'_> {
    pub(super) fn draw(&mut self, draw: &Draw) {
        let (view, item) = (self.list.view(), Mat4::from(draw.transform));
        let (mut lens, camera) = match draw.state.space {
            Space::World => (view.view_to_clip(self.list.size()), view.world_to_view.into()),
            Space::Screen => (self.list.to_clip(Space::Screen), Mat4::IDENTITY),
        };
        if self.habits.signed_depth {
            lens = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::Z * 2.0, Vec4::W - Vec4::Z) * lens;
        }
        let joined = lens * (camera * item);
        let mut uses = BTreeMap::<_, u32>::new();
        if self.has(Fault::SharedEdgesDrawnTwice) || self.has(Fault::SharedEdgesCrack) {
            draw.triangles
                .iter()
                .flat_map(edges_of)
                .for_each(|edge| *uses.entry(edge).or_default() += 1);
        }
        for vertices in &draw.triangles {
            let is_outer = edges_of(vertices).map(|edge| uses.get(&edge) == Some(&1));
            let corners = [0, 1, 2].map(|i| {
                let position = vertices[i].position.extend(1.0);
                let clip = match self.habits.joins_matrices {
                    true => joined * position,
                    false => lens * (camera * (item * position)),
                };
                Corner { clip, shares: [Vec2::ZERO, Vec2::X, Vec2::Y][i] }
            });
            if draw.state.topology != Topology::Triangles {
                self.draw_thin(draw, vertices, corners);
                continue;
            }
            let polygon = self.clipped(corners);
            // A polygon has one facing, so a piece that snapping has turned over is left out.
            let [a, b, c] = corners.map(|corner| corner.clip.xyw().as_dvec3());
            let is_clockwise = (polygon.len() > 3).then(|| a.dot(b.cross(c)) < 0.0);
            let mut faces = [None, None];
            for i in 2..polygon.len() {
                let piece = [polygon[0], polygon[i - 1], polygon[i]];
                self.fill(draw, piece, is_outer, is_clockwise, &mut faces, |gpu, front| {
                    Face::new(gpu, draw, vertices, front)
                });
            }
        }
    }

    /// The near plane comes first.
    pub(super) fn clip_planes(&self) -> [Vec4; 6] {
        let near = if self.habits.signed_depth { Vec4::Z + Vec4::W } else { Vec4::Z };
        let band = Vec4::W * self.habits.guard_band;
        [near, Vec4::W - Vec4::Z, band + Vec4::X, band - Vec4::X, band + Vec4::Y, band - Vec4::Y]
    }

    fn clipped(&self, corners: [Corner; 3]) -> Vec<Corner> {
        let planes @ [near, ..] = self.clip_planes();
        if self.has(Fault::NearPlaneDropsTriangles)
            && corners.iter().any(|c| super::dot(near, c.clip) < 0.0)
        {
            return Vec::new();
        }
        let mut polygon = corners.to_vec();
        for plane in planes {
            let distance = |corner: &Corner| super::dot(plane, corner.clip);
            if polygon.iter().all(|corner| distance(corner) >= 0.0) {
                continue;
            }
            let whole = std::mem::take(&mut polygon);
            for (from, to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
                polygon.extend((distance(from) >= 0.0).then_some(from));
                if (distance(from) >= 0.0) != (distance(to) >= 0.0) {
                    let (inner, outer) =
                        if distance(from) >= 0.0 { (from, to) } else { (to, from) };
                    polygon.push(between(inner, outer, plane));
                }
            }
        }
        polygon
    }

    /// Pixels from the top left, and depth.
    pub(super) fn project(&self, clip: Vec4) -> Vec3 {
        let (size, device) = (self.list.size(), clip.xyz() * (1.0 / clip.w));
        let half = Vec2::new(size.width() as f32, size.height() as f32) * 0.5;
        let shift = match self.fault {
            Some(Fault::OnePixelShift) => Vec2::X,
            Some(Fault::HalfPixelShift) => Vec2::splat(0.5),
            _ => Vec2::ZERO,
        };
        let depth = if self.habits.signed_depth { device.z * 0.5 + 0.5 } else { device.z };
        (Vec2::new(device.x, -device.y) * half + half + shift).extend(depth)
    }

    fn fill(
        &mut self,
        draw: &Draw,
        piece: [Corner; 3],
        is_outer: [bool; 3],
        is_clockwise: Option<bool>,
        faces: &mut [Option<Face>; 2],
        new_face: impl Fn(&Self, bool) -> Face,
    ) {
        let (steps, bias) = (1_i64 << self.habits.subpixel_bits, f64::from(self.habits.snap_bias));
        let projected = piece.map(|corner| self.project(corner.clip));
        let snap = |pixels: f32| match self.has(Fault::WholePixelVertices) {
            true => pixels.round() as i64 * steps,
            false => (f64::from(pixels) * steps as f64 + bias).floor() as i64,
        };
        let grid @ [a, b, c] = projected.map(|point| [snap(point.x), snap(point.y)]);
        let area = side(a, b, c);
        let front = (area < 0) != draw.mirrored;
        if area == 0
            || is_clockwise == Some(area < 0)
            || draw.state.cull == if front { Cull::Front } else { Cull::Back }
        {
            return;
        }
        let planes = self.planes(piece, projected, grid);
        let order = if area > 0 { [(0, 1), (1, 2), (2, 0)] } else { [(0, 2), (2, 1), (1, 0)] };
        let edges = order.map(|(from, to): (usize, usize)| {
            let middle = (piece[from].shares + piece[to].shares) * 0.5;
            let weights = [1.0 - middle.x - middle.y, middle.x, middle.y];
            (grid[from], grid[to], !(0..3).any(|i| is_outer[i] && weights[i] < 1e-6))
        });
        let size = [self.list.size().width(), self.list.size().height()];
        let [columns, rows] = [0, 1].map(|axis| {
            let ends = grid.map(|point| (point[axis] / steps).clamp(0, i64::from(size[axis]) - 1));
            ends[0].min(ends[1]).min(ends[2])..=ends[0].max(ends[1]).max(ends[2])
        });
        for y in rows {
            for x in columns.clone() {
                for sample in 0..self.positions.len() {
                    let offset = self.positions[sample];
                    let at = [(x, offset.x), (y, offset.y)]
                        .map(|(pixel, within)| pixel * steps + (within * steps as f32) as i64);
                    if !edges.iter().all(|&edge| self.is_inside(edge, at)) {
                        continue;
                    }
                    let face =
                        faces[usize::from(front)].get_or_insert_with(|| new_face(self, front));
                    let shares = |x: i64, y: i64| {
                        let center = planes.at(x, y, Vec2::splat(0.5));
                        center.zw() / center.y
                    };
                    let near = [shares(x, y), shares(x ^ 1, y), shares(x, y ^ 1)];
                    let place =
                        (y * i64::from(size[0]) + x) as usize * self.positions.len() + sample;
                    let within = match self.habits.mirrors_depth {
                        _ if self.has(Fault::DepthAtTheCentre) => Vec2::splat(0.5),
                        true => offset.with_x(1.0 - offset.x),
                        false => offset,
                    };
                    self.fragment(draw, face, place, planes.at(x, y, within).x, near);
                }
            }
        }
    }

    fn is_inside(
        &self,
        (from, to, is_shared): ([i64; 2], [i64; 2], bool),
        center: [i64; 2],
    ) -> bool {
        let [across, down] = self.habits.tie_break;
        match side(from, to, center) {
            0 if is_shared && self.has(Fault::SharedEdgesDrawnTwice) => true,
            0 if is_shared && self.has(Fault::SharedEdgesCrack) => false,
            0 if from[1] != to[1] => (from[1] - to[1]) * across > 0,
            0 => (to[0] - from[0]) * down > 0,
            side => side > 0,
        }
    }

    fn planes(&self, piece: [Corner; 3], projected: [Vec3; 3], grid: [[i64; 2]; 3]) -> Planes {
        let step = 1.0 / (1 << self.habits.subpixel_bits) as f32;
        let [a, b, c] = match self.habits.interpolates_unsnapped {
            true => projected.map(Vec3::truncate),
            false => grid.map(|[x, y]| Vec2::new(x as f32, y as f32) * step),
        };
        let [p, q, r] = [0, 1, 2].map(|i| {
            let nearness =
                if self.has(Fault::AffineInterpolation) { 1.0 } else { 1.0 / piece[i].clip.w };
            let shares = piece[i].shares * nearness;
            Vec4::new(projected[i].z, nearness, shares.x, shares.y)
        });
        let per_area = (1.0 / (b - a).as_dvec2().perp_dot((c - a).as_dvec2())) as f32;
        let per_area = if per_area.is_finite() { per_area } else { 0.0 };
        let across = ((q - p) * (c.y - a.y) - (r - p) * (b.y - a.y)) * per_area;
        let down = ((r - p) * (b.x - a.x) - (q - p) * (c.x - a.x)) * per_area;
        match self.habits.planes_from_origin {
            true => {
                Planes { origin: Vec2::ZERO, value: p - across * a.x - down * a.y, across, down }
            }
            false => Planes { origin: a, value: p, across, down },
        }
    }

    pub(super) fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }
}

impl Planes {
    fn at(&self, x: i64, y: i64, within: Vec2) -> Vec4 {
        let offset = Vec2::new(x as f32, y as f32) + within - self.origin;
        self.value + self.across * offset.x + self.down * offset.y
    }
}

/// Where `plane` cuts the way from a corner inside it to one outside.
pub fn between(inner: &Corner, outer: &Corner, plane: Vec4) -> Corner {
    let t = super::dot(plane, inner.clip)
        / (super::dot(plane, inner.clip) - super::dot(plane, outer.clip));
    Corner {
        clip: inner.clip + (outer.clip - inner.clip) * t,
        shares: inner.shares + (outer.shares - inner.shares) * t,
    }
}

/// The edge opposite each corner, by its ends' positions.
fn edges_of(vertices: &[Vertex; 3]) -> [[[u32; 3]; 2]; 3] {
    let [a, b, c] = vertices.map(|vertex| vertex.position.to_array().map(f32::to_bits));
    [(b, c), (c, a), (a, b)].map(|(from, to)| [from.min(to), from.max(to)])
}

fn side(from: [i64; 2], to: [i64; 2], point: [i64; 2]) -> i64 {
    (to[0] - from[0]) * (point[1] - from[1]) - (point[0] - from[0]) * (to[1] - from[1])
}
