//! From an item to the queue, by the standard convention: it is transformed, and its triangles
//! clipped and culled.

use alloc::vec::Vec;

use glam::Affine3;

use super::blit::Blit;
use super::clip::{Cut, Polygon};
use super::fragment::Pass;
use super::mesh::Mesh;
use super::number::Each;
use super::opaque::pack;
use super::parts::Job;
use super::placed::{Coloring, LitVertex, Placed};
use super::queue::{Paint, Pen, Queue, Triangle, UNSTORED};
use super::scan::{FillRule, PIXEL, Point, Rect, area};
use super::shard::{Projected, Shard, Viewport, stroke};
use super::transform::{Placement, Rows};
use crate::draw::{Cull, Size, Space, Topology};

/// The current item's vertices, in storage that is kept from frame to frame.
#[derive(Default)]
pub(super) struct Assembler {
    projected: Vec<Projected>,
    lit: Vec<LitVertex>,
    last_sprite: Option<((Affine3, i32, Size), Rows<4>)>,
}

impl Assembler {
    pub(super) fn add_item(&mut self, job: &Job<'_>, queue: &mut Queue) {
        let Job { pass: Pass { stage, state, material }, item, mesh, .. } = *job;
        let placement = Placement::new(item, mesh);
        // Sprites nearly all have one transform and one format.
        let key = (item.transform, mesh.formats.position, job.list.size());
        let to_clip = match (state.space, &self.last_sprite) {
            (Space::World, _) => placement.to_clip(&stage.world_to_clip),
            (Space::Screen, Some((last, rows))) if *last == key => *rows,
            _ => self.last_sprite.insert((key, placement.to_clip(&stage.screen_to_clip))).1,
        };
        let viewport = Viewport::new(job.list.size());
        let project = |position| viewport.project(to_clip.clip_point(position));
        mesh.map_positions(&item.vertices, &mut self.projected, project);

        let textured = job.bitmap.is_some();
        let placed =
            Placed::new((stage, material, textured), (item, mesh, &placement), &mut self.lit);
        let pen = queue.add_pen(Pen { item: job.index, state: job.state, ink: Default::default() });
        let topology = state.topology;
        let cull = if topology == Topology::Triangles { state.cull } else { Cull::None };
        let mut sink =
            Sink { placed, viewport, cull, mirrored: item.mirrored, topology, pen, queue };
        let (first, projected) = (item.vertices.start, &mut self.projected[..]);
        if state.space == Space::Screen && sink.add_rectangle(job, projected).is_some() {
            return;
        }
        for (id, index) in (item.first_id..).zip(item.triangles.clone()) {
            let vertices = mesh.triangle(index);
            let places = vertices.each(|vertex| (vertex - first) as usize);
            let (a, b, c) = (&projected[places[0]], &projected[places[1]], &projected[places[2]]);
            if a.outside | b.outside | c.outside == 0 && topology == Topology::Triangles {
                if let Some(stored) = sink.add(id, vertices, [a, b, c], None) {
                    [0, 1, 2].each(|i| projected[places[i]].stored = stored[i]);
                }
            } else if a.outside & b.outside & c.outside == 0 {
                let points = vertices.each(|vertex| to_clip.clip_point(mesh.position(vertex)));
                sink.add_clipped(id, vertices, &Polygon::clip(points));
            }
        }
    }
}

/// Where one item's triangles go.
pub(super) struct Sink<'a> {
    placed: Placed<'a>,
    viewport: Viewport,
    cull: Cull,
    mirrored: bool,
    topology: Topology,
    pen: u32,
    queue: &'a mut Queue,
}

impl Sink<'_> {
    /// Queues a triangle, unless it is culled or has no sample in its bounds, and says where its
    /// corners are stored.
    #[inline(always)]
    fn add(
        &mut self,
        id: u32,
        vertices: [u32; 3],
        [a, b, c]: [&Projected; 3],
        weights: Option<&[[i32; 2]; 3]>,
    ) -> Option<[u32; 3]> {
        let points = [a.point, b.point, c.point];
        let area = area(points);
        let front = (area > 0) == self.mirrored || self.topology != Topology::Triangles;
        if (area == 0) | (self.cull == if front { Cull::Front } else { Cull::Back }) {
            return None;
        }
        let seen = Rect::around(points, FillRule::TopLeft).within(self.viewport.frame);
        if seen.is_empty() {
            return None;
        }
        let turned = area < 0;
        let corners = if turned { [a, c, b] } else { [a, b, c] };
        let shard = Shard { vertices, corners, turned, weights, front };
        let [a, b, c] = self.queue_shard(id, &shard, seen);
        Some(if turned { [a, c, b] } else { [a, b, c] })
    }

    #[inline]
    fn queue_shard(&mut self, id: u32, shard: &Shard<'_>, seen: Rect) -> [u32; 3] {
        let (nearness, coloring) = match self.placed.uniform_pixel() {
            Some(pixel) => ([0; 3], Coloring::Solid(pixel)),
            None => (self.placed.nearness(shard), self.placed.coloring(shard, self.queue)),
        };
        let mut stored = shard.corners.each(|corner| corner.stored);
        for (i, last) in stored.iter_mut().enumerate() {
            let Point { x, y } = shard.corners[i].point;
            match coloring {
                Coloring::Solid(pixel) => self.queue.share([x, y, nearness[i], pixel.into()], last),
                Coloring::Smooth(colors) => {
                    let [first, second] = pack(colors[i]);
                    self.queue.share([x, y, nearness[i], first, second], last)
                }
                Coloring::General(start) => {
                    self.queue.share([x, y, nearness[i], start as i32], last)
                }
            };
        }
        let paint = match coloring {
            Coloring::Solid(_) => Paint::Solid,
            Coloring::Smooth(_) => Paint::Smooth,
            Coloring::General(_) => Paint::General,
        };
        self.queue.triangles.push(Triangle::new(stored, id, self.pen, paint, seen));
        stored
    }

    #[cold]
    fn add_clipped(&mut self, id: u32, vertices: [u32; 3], polygon: &Polygon) {
        match self.placed.stage.extras.stroke.filter(|_| self.topology != Topology::Triangles) {
            Some(stroke) => stroke(self, id, vertices, polygon),
            None => polygon.fan().for_each(|cuts| {
                self.add_cut(id, vertices, cuts.each(|cut| self.project(cut)));
            }),
        }
    }

    fn project(&self, cut: Cut) -> (Projected, [i32; 2]) {
        (self.viewport.project(cut.point), cut.weights)
    }

    #[inline(never)]
    fn add_cut(&mut self, id: u32, vertices: [u32; 3], corners: [(Projected, [i32; 2]); 3]) {
        let [a, b, c] = &corners;
        self.add(id, vertices, [&a.0, &b.0, &c.0], Some(&[a.1, b.1, c.1]));
    }

    /// Queues an item as a [`Blit`], if it is one.
    fn add_rectangle(&mut self, job: &Job<'_>, projected: &[Projected]) -> Option<()> {
        let Job { pass, item, mesh, .. } = *job;
        let corners = quadrilateral(mesh, item.triangles.start, item.triangles.len())?;
        let placed = corners.each(|vertex| projected[(vertex - item.vertices.start) as usize]);
        let plain = (self.topology, self.cull) == (Topology::Triangles, Cull::None)
            && Blit::suits(pass)
            && placed.iter().all(|corner| corner.outside == 0)
            && corners.iter().all(|&vertex| mesh.color(vertex) == mesh.color(corners[0]));
        if !plain {
            return None;
        }
        let (points, uvs) = (placed.each(|corner| corner.point), corners.each(|at| mesh.uv(at)));
        let color = self.placed.color(corners[0]);
        let blit =
            Blit::new(points, (uvs, mesh.formats.uv), color, job.bitmap.as_ref(), pass.stage)?;
        let [a, b, c, _] = points;
        let seen = Rect::around([a, b, c], FillRule::TopLeft).within(self.viewport.frame);
        if seen.is_empty() {
            return Some(());
        }
        let (start, turned) = (blit.store(self.queue) as i32, area([a, b, c]) < 0);
        let [a, b, c, d] =
            points.each(|Point { x, y }| self.queue.share([x, y, 0, start], &mut { UNSTORED }));
        let halves = if turned { [[a, c, b], [a, d, c]] } else { [[a, b, c], [a, c, d]] };
        for (id, corners) in (item.first_id..).zip(halves) {
            self.queue.triangles.push(Triangle::new(corners, id, self.pen, Paint::Blit, seen));
        }
        Some(())
    }
}

pub(super) type Stroke = fn(&mut Sink<'_>, u32, [u32; 3], &Polygon);

/// Queues what is left of a line or a point.
pub(super) fn add_stroke(sink: &mut Sink<'_>, id: u32, vertices: [u32; 3], polygon: &Polygon) {
    let Some(ends) = polygon.ends().map(|ends| ends.each(|end| sink.project(end))) else { return };
    let points = ends.each(|end| end.0.point);
    if (points[0] == points[1]) == (sink.topology == Topology::Points) {
        let [a, b, c, d] = stroke(points, [PIXEL / 2; 2])
            .each(|(point, end)| (Projected { point, ..ends[end].0 }, ends[end].1));
        sink.add_cut(id, vertices, [a, b, c]);
        sink.add_cut(id, vertices, [a, c, d]);
    }
}

/// The four vertices in turn, if `count` triangles are two that fan out from the first.
fn quadrilateral(mesh: &Mesh<'_>, first: u32, count: usize) -> Option<[u32; 4]> {
    if count != 2 {
        return None;
    }
    let ([a, b, c], [start, diagonal, d]) = (mesh.triangle(first), mesh.triangle(first + 1));
    ((start, diagonal) == (a, c)).then_some([a, b, c, d])
}
