//! Lines and points.

use refrast::{
    draw::Topology,
    glam::{Vec2, Vec3},
};

use super::{
    Draw, Fault, Gpu, Vertex,
    fragment::Face,
    triangle::{Corner, between},
};

impl Gpu<'_> {
    pub(super) fn draw_thin(
        &mut self,
        draw: &Draw,
        vertices: &[Vertex; 3],
        [a, b, _]: [Corner; 3],
    ) {
        let Some(ends) = self.cut([a, b]) else { return };
        let steps = (1 << self.habits.subpixel_bits) as f32;
        let [from, to] = ends.map(|end| {
            let Vec3 { x, y, z } = self.project(end.clip);
            ((Vec2::new(x, y) * steps + self.habits.snap_bias).floor() / steps).extend(z)
        });
        let (step, is_point) = ((to - from).truncate(), draw.state.topology == Topology::Points);
        let major = if step.x.abs() >= step.y.abs() { Vec2::X } else { Vec2::Y };
        let (minor, length) = (Vec2::ONE - major, step.dot(major));
        let is_multisampled = self.positions.len() > 1;
        let progress = |at: Vec2| match is_multisampled || self.habits.projects_onto_lines {
            _ if is_point => 0.0,
            true => (at - from.truncate()).dot(step) / step.length_squared(),
            false => (at - from.truncate()).dot(major) / length,
        };
        let half = if self.has(Fault::LinesTwiceAsWide) { 1.0 } else { 0.5 };
        let covers = |at: Vec2| {
            let offset = at - from.truncate();
            if is_point {
                return offset.to_array().iter().all(|offset| (-half..half).contains(offset));
            }
            let (along, beside) = match is_multisampled {
                true => (progress(at), step.normalize().perp_dot(offset)),
                false => {
                    let along = offset.dot(major) / length;
                    (along, (offset - step * along).dot(minor) - self.habits.line_offset)
                }
            };
            (0.0..1.0).contains(&along) && (-half..half).contains(&beside)
        };
        let shares = |at: Vec2| {
            let weights = [1.0 - progress(at), progress(at)];
            let [p, q] = [0, 1].map(|end| weights[end] / ends[end].clip.w);
            (ends[0].shares * p + ends[1].shares * q) / (p + q)
        };
        let size = self.list.size();
        let limit = Vec2::new(size.width() as f32, size.height() as f32);
        let [first, last] = [from.min(to) - 2.0, from.max(to) + 2.0].map(|corner| {
            corner.truncate().clamp(Vec2::ZERO, limit).to_array().map(|place| place as u32)
        });
        let face = Face::new(self, draw, vertices, true);
        let mut fragments = Vec::new();
        for (x, y) in (first[1]..last[1]).flat_map(|y| (first[0]..last[0]).map(move |x| (x, y))) {
            let place = |x: u32, y: u32, offset: Vec2| Vec2::new(x as f32, y as f32) + offset;
            let near = [(x, y), (x ^ 1, y), (x, y ^ 1)]
                .map(|(x, y)| shares(place(x, y, Vec2::splat(0.5))));
            for (sample, &offset) in self.positions.iter().enumerate() {
                let at = place(x, y, offset);
                if covers(at) {
                    let cell = (y * size.width() + x) as usize * self.positions.len() + sample;
                    fragments.push((cell, from.z + (to.z - from.z) * progress(at), near));
                }
            }
        }
        for (cell, depth, near) in fragments {
            self.fragment(draw, &face, cell, depth, near);
        }
    }

    fn cut(&self, mut ends: [Corner; 2]) -> Option<[Corner; 2]> {
        for plane in self.clip_planes() {
            let is_inside = ends.map(|end| super::dot(plane, end.clip) >= 0.0);
            match is_inside {
                [false, false] => return None,
                [true, false] => ends[1] = between(&ends[0], &ends[1], plane),
                [false, true] => ends[0] = between(&ends[1], &ends[0], plane),
                [true, true] => {}
            }
        }
        Some(ends)
    }
}
