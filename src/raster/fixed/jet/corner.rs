//! One item's triangles on their way into the queue: their corners' values, the near plane, and
//! what is dropped.

use super::super::number::{Each, Vector, clamp_unit, mul, quantise, truncate};
use super::super::options::TriangleDepth;
use super::super::parts::Job;
use super::super::queue::{Paint, Queue, Triangle, UNSTORED};
use super::super::scan::{Point, Rect, area};
use super::super::shard::stroke;
use super::UNIT;
use super::assemble::Ink;
use super::pose::Pose;
use super::setting::{Lens, Seen};
use super::turn::float_dot;
use crate::draw::{Cull, Facing, Shading, Topology};

#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub seen: Seen,
    /// Added to its normal in the camera's space, where builds may truncate that differently.
    pub normal_doubt: [i8; 3],
    /// Where in the queue's pool it is stored as a corner of front faces.
    pub stored: u32,
}

impl Vertex {
    #[inline(always)]
    pub(super) fn new(seen: Seen) -> Self {
        Self { seen, normal_doubt: [0; 3], stored: UNSTORED }
    }
}

/// A corner's values: light, texture coordinates and colour. Light is a normal in the camera's
/// space, or for a matt mesh a brightness.
#[derive(Clone, Copy, Default)]
pub(in super::super) struct Corner {
    seen: Seen,
    values: [i32; 9],
}

pub(in super::super) struct Sink<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) pose: &'a Pose<'a>,
    pub(super) lens: &'a Lens,
    pub(super) ink: Ink,
    pub(super) pen: u32,
    /// Whether each queued triangle gets a key that sorts it far to near.
    pub(super) keyed: bool,
}

impl Sink<'_> {
    /// A triangle's vertices in the order that Jet would have them.
    #[inline(always)]
    pub(super) fn clockwise(&self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        if self.job.item.mirrored { [a, b, c] } else { [a, c, b] }
    }

    /// Queues what is seen of a triangle, and says where its corners are stored if others can share
    /// them. `triangle` has the mesh's own order, and `vertices` are [`clockwise`](Self::clockwise).
    #[inline(always)]
    pub(super) fn add(
        &self,
        id: u32,
        triangle: [u32; 3],
        vertices @ [a, b, c]: [&Vertex; 3],
        queue: &mut Queue,
    ) -> Option<[u32; 3]> {
        let (a, b, c) = (&a.seen, &b.seen, &c.seen);
        if a.behind | b.behind | c.behind || self.job.pass.state.topology != Topology::Triangles {
            if !(a.behind & b.behind & c.behind) {
                self.add_clipped(id, triangle, vertices, queue);
            }
            return None;
        }
        let admitted @ (front, _) = self.admit([a, b, c], Paint::Jet)?;
        let shared =
            front && (self.ink.shading == Shading::Unlit || !self.job.mesh.normals.is_empty());
        let (indices, mut stored) =
            (self.clockwise(triangle), vertices.each(|vertex| vertex.stored));
        for (i, stored) in stored.iter_mut().enumerate() {
            if !shared || *stored == UNSTORED {
                *stored = self.store(&self.corner(vertices[i], indices[i], triangle, front), queue);
            }
        }
        self.push(id, stored, admitted, Paint::Jet, mean_depth([a, b, c]), queue);
        shared.then_some(stored)
    }

    /// Whether a triangle shows its front, and its box within the frame, unless it is dropped.
    #[inline(always)]
    fn admit(&self, corners @ [a, b, c]: [&Seen; 3], paint: Paint) -> Option<(bool, Rect)> {
        let (points, pass) = ([a.point, b.point, c.point], self.job.pass);
        let area = area(points);
        let culled = pass.state.cull == if area > 0 { Cull::Front } else { Cull::Back };
        if (area == 0) | (culled & (paint == Paint::Jet)) {
            return None;
        }
        let bounds = Rect::around(points, paint.rule());
        let collapses =
            || bounds.right - (bounds.left & !1) == 1 || bounds.bottom - (bounds.top & !1) == 1;
        let depth = match pass.stage.options.triangle_depth {
            TriangleDepth::Farthest => a.depth.max(b.depth).max(c.depth),
            TriangleDepth::PerPixel | TriangleDepth::Mean => mean_depth(corners),
        };
        let seen = bounds.within(self.lens.frame);
        let dropped = depth > self.lens.far_depth
            || seen.is_empty()
            || (pass.stage.options.skip_zero_area == Some(true)
                && paint == Paint::Jet
                && collapses());
        (!dropped).then_some((area > 0, seen))
    }

    /// A back face is reversed, so its flat light is that of its last corner.
    #[inline(always)]
    fn push(
        &self,
        id: u32,
        [a, b, c]: [u32; 3],
        (front, seen): (bool, Rect),
        paint: Paint,
        depth: i32,
        queue: &mut Queue,
    ) {
        if self.keyed {
            let rank = (i32::MAX as u32).wrapping_sub(depth as u32);
            queue.keys.push(u64::from(rank) << 32 | queue.triangles.len() as u64);
        }
        let corners = if front { [a, b, c] } else { [c, b, a] };
        queue.triangles.push(Triangle::new(corners, id, self.pen, paint, seen));
    }

    #[inline(always)]
    fn corner(&self, vertex: &Vertex, index: u32, triangle: [u32; 3], front: bool) -> Corner {
        let (Job { mesh, item, .. }, mut values) = (self.job, [0; 9]);
        if self.ink.shading != Shading::Unlit {
            values[..3].copy_from_slice(&self.light(vertex, index, triangle, front));
        }
        if self.ink.textured {
            let uv = mesh.uv(index).each(|value| value / (1 << (mesh.formats.uv - 10)));
            values[3..5].copy_from_slice(&uv);
        }
        if self.ink.colored {
            let (own, tint) = (mesh.color(index), item.color.to_array());
            let color = [0, 1, 2, 3].each(|c| clamp_unit(mul(own[c], quantise(tint[c], 16))));
            values[5..].copy_from_slice(&color);
        }
        Corner { seen: vertex.seen, values }
    }

    #[inline]
    fn light(&self, vertex: &Vertex, index: u32, triangle: [u32; 3], front: bool) -> Vector {
        let mut normal = self.pose.normal(self.job, index, triangle);
        if !front && self.job.pass.material.finish.facing == Facing::Seen {
            normal = normal.each(|value| -value);
        }
        let Some(to_view) = &self.pose.normals_to_view else {
            return [self.pose.lit.brightness(normal), 0, 0];
        };
        let normal = normal.each(|value| value as f32);
        [0, 1, 2]
            .each(|i| truncate(float_dot(normal, to_view[i])) + i32::from(vertex.normal_doubt[i]))
    }

    /// In the layout that [`Ink`] describes.
    #[inline(always)]
    fn store(&self, Corner { seen, values }: &Corner, queue: &mut Queue) -> u32 {
        let start = queue.store(&[seen.point.x, seen.point.y, seen.depth]);
        let [x, y, z, u, v, color @ ..] = *values;
        match self.ink.shading {
            Shading::Unlit => {}
            Shading::Phong => queue.pool.extend([x, y, z]),
            _ if self.pose.normals_to_view.is_none() => queue.pool.push(x),
            _ => queue.pool.push(self.pose.lit.brightness([x, y, z])),
        }
        if self.ink.textured {
            queue.store(&[u, v]);
        }
        if self.ink.colored {
            queue.store(&color);
        }
        start
    }

    /// A triangle that crosses the near plane, or any line or point.
    #[cold]
    fn add_clipped(&self, id: u32, triangle: [u32; 3], vertices: [&Vertex; 3], queue: &mut Queue) {
        let (indices, topology) = (self.clockwise(triangle), self.job.pass.state.topology);
        let depth = mean_depth(vertices.each(|vertex| &vertex.seen));
        let polygon = |front| {
            let corners: [Corner; 3] =
                core::array::from_fn(|i| self.corner(vertices[i], indices[i], triangle, front));
            match self.job.pass.stage.extras.jet_stroke.filter(|_| topology != Topology::Triangles)
            {
                Some(widen) => widen(self, [corners[0], corners[1]]),
                None => self.clip(&corners),
            }
        };
        let paint = if topology == Topology::Triangles { Paint::Jet } else { Paint::JetStroke };
        let (corners, count) = polygon(true);
        for last in 2..count {
            let fan = [0, last - 1, last];
            let Some(admitted @ (front, _)) = self.admit(fan.each(|at| &corners[at].seen), paint)
            else {
                continue;
            };
            let corners =
                if front || paint == Paint::JetStroke { corners } else { polygon(false).0 };
            let stored = fan.map(|at| self.store(&corners[at], queue));
            self.push(id, stored, admitted, paint, depth, queue);
        }
    }

    fn clip(&self, corners: &[Corner; 3]) -> ([Corner; 4], usize) {
        let (mut kept, mut count) = ([Corner::default(); 4], 0);
        let mut keep = |corner| {
            kept[count] = corner;
            count += 1;
        };
        for (from, to) in corners.iter().zip([1, 2, 0].each(|next| &corners[next])) {
            match (from.seen.behind, to.seen.behind) {
                (false, false) => keep(*from),
                (false, true) => [*from, self.crossing(to, from)].into_iter().for_each(&mut keep),
                (true, false) => keep(self.crossing(from, to)),
                (true, true) => {}
            }
        }
        (kept, count)
    }

    /// Where an edge meets the near plane, by a Q10 share of the way from its outer end.
    fn crossing(&self, outer: &Corner, inner: &Corner) -> Corner {
        let (from, to, near) = (outer.seen.view, inner.seen.view, self.lens.near);
        let exact = (near - from[2]) / (to[2] - from[2]);
        let share = match [from[2], to[2], near].each(|z| i64::from(truncate(z))) {
            [from, to, near] if self.lens.whole => {
                (near - from) * i64::from(UNIT) / (to - from).max(1)
            }
            _ => truncate(exact * UNIT as f32).into(),
        };
        let mix = |from: i32, to: i32| {
            let moved = share.clamp(0, UNIT.into()) * (i64::from(to) - i64::from(from));
            (i64::from(from) + moved / i64::from(UNIT)) as i32
        };
        let [x, y] = [0, 1].each(|i| match self.lens.whole {
            true => mix(truncate(from[i]), truncate(to[i])) as f32,
            false => from[i] + (to[i] - from[i]) * exact,
        });
        let values = core::array::from_fn(|i| mix(outer.values[i], inner.values[i]));
        Corner { seen: self.lens.see([x, y, near]), values }
    }
}

#[inline(always)]
fn mean_depth([a, b, c]: [&Seen; 3]) -> i32 {
    (a.depth + b.depth + c.depth) / 3
}

pub(in super::super) type Widen = fn(&Sink<'_>, [Corner; 2]) -> ([Corner; 4], usize);

/// Jet has no lines or points. They are one pixel wide between its whole-pixel vertices.
pub(in super::super) fn widen(sink: &Sink<'_>, [a, b]: [Corner; 2]) -> ([Corner; 4], usize) {
    let cut = |end: Corner, other| if end.seen.behind { sink.crossing(&end, other) } else { end };
    let (ends, is_point) =
        ([cut(a, &b), cut(b, &a)], sink.job.pass.state.topology == Topology::Points);
    let points: [Point; 2] = ends.each(|end| end.seen.point);
    let corners = stroke(points, [0, 1])
        .map(|(point, end)| Corner { seen: Seen { point, ..ends[end].seen }, ..ends[end] });
    (corners, if (points[0] == points[1]) == is_point { 4 } else { 0 })
}
