//! Turns what one node draws into screen-space triangles in the list's stream, culls them, and
//! merges them into the open batch.

use alloc::vec::Vec;

use glam::{Affine2, BVec2, Vec2, Vec4};

use super::Settings;
use super::binding::{Binding, Bindings, Clipping, Drawer};
use super::error::{MAX_FRAME_VERTICES, SpritePlanError};
use super::names::SpareNames;
use super::queue::{Barrier, Patch, Queue};
use crate::Arc;
use crate::draw::{Color, DrawList, Geometry, Name, Source};
use crate::scene::sprite::{Content, Entry, Quad, SpriteMesh, TileMap};

/// A quad is split from its bottom left corner to its top right.
const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// A node, with all that the nodes above it contribute.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub slot: u32,
    pub to_screen: Affine2,
    /// With straight alpha.
    pub color: Color,
    pub global_order: i32,
    pub clipping: Clipping,
}

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec2,
    uv: Vec2,
    color: Vec4,
}

/// One [`Drawer`] on its way into the queue.
struct Job<'t, 'p> {
    placed: &'p Placed,
    drawer: Drawer,
    binding: Binding<'t>,
    /// For a tile, its layer and its number there.
    tile: Option<(&'t Name, u32)>,
}

pub(super) struct Mesher<'t, 'p> {
    pub queue: &'p mut Queue,
    names: &'p mut SpareNames,
    open_textures: &'p mut Vec<usize>,
    list: &'p mut DrawList,
    /// The frame's size, if quads outside it are culled.
    screen: Option<Vec2>,
    max_vertices: u32,
    max_textures: u32,
    /// How many more vertices, or triangles where a node has more of those, the frame may have.
    room: usize,
    last_binding: Option<Binding<'t>>,
}

impl<'t, 'p> Mesher<'t, 'p> {
    pub fn new(
        queue: &'p mut Queue,
        names: &'p mut SpareNames,
        open_textures: &'p mut Vec<usize>,
        list: &'p mut DrawList,
        Settings { options, max_vertices, max_textures, .. }: Settings,
    ) -> Self {
        let screen =
            options.culling.then(|| Vec2::new(list.size.width() as f32, list.size.height() as f32));
        let (room, last_binding) = (MAX_FRAME_VERTICES, None);
        Self {
            queue,
            names,
            open_textures,
            list,
            screen,
            max_vertices,
            max_textures,
            room,
            last_binding,
        }
    }

    /// Draws a node's content, or of a bitmap label the one glyph `glyph`.
    pub fn draw(
        &mut self,
        bindings: Bindings<'t>,
        entry: &'t Entry,
        placed: &Placed,
        glyph: u32,
    ) -> Result<(), SpritePlanError> {
        let drawer = Drawer { slot: placed.slot, part: glyph };
        let job = || Job {
            placed,
            drawer,
            binding: bindings.of(entry, drawer, placed.clipping),
            tile: None,
        };
        let plain = [vertex_color(placed.color); 4];
        let (quad, colors) = match &entry.node.content {
            Content::Plain | Content::Parallax | Content::Clip(_) => return Ok(()),
            Content::CustomCommand => {
                self.queue.close_batch(Barrier::CustomCommand(placed.slot));
                return Ok(());
            }
            Content::Triangles(own) => return self.triangles(&job(), &own.geometry),
            Content::TileMap(map) => return self.tile_map(bindings, entry, placed, map),
            Content::Sprite(sprite) => match SpriteMesh::of(sprite) {
                Some(mesh) => return self.sprite_mesh(&job(), &mesh, plain[0]),
                None => (Some(sprite.quad()), plain),
            },
            Content::ColorRect(size) => (Some(Quad::new(Vec2::ZERO, *size)), plain),
            Content::Gradient(gradient) => {
                let [start, end] = [gradient.start, gradient.end].map(|c| c * placed.color);
                let [start, end] = [start, end].map(vertex_color);
                let colors = gradient.corner_weights().map(|t| start * (1.0 - t) + end * t);
                (Some(Quad::new(Vec2::ZERO, gradient.size)), colors)
            }
            Content::BitmapLabel(label) => {
                (label.glyphs.get(glyph as usize).map(|g| g.quad), plain)
            }
            Content::TrueTypeLabel(label) => {
                let ink = label.ink.as_ref();
                (ink.map(|(texture, corner)| Quad::new(*corner, texture.size())), plain)
            }
            Content::Shape(shape) => {
                let ink = shape.ink.as_ref().zip(bindings.atlas.frame(placed.slot));
                (ink.map(|((_, corner), frame)| frame.quad(BVec2::FALSE).moved(*corner)), plain)
            }
        };
        quad.map_or(Ok(()), |quad| self.quad(&job(), &quad, colors))
    }

    fn quad(
        &mut self,
        job: &Job<'t, '_>,
        quad: &Quad,
        colors: [Vec4; 4],
    ) -> Result<(), SpritePlanError> {
        self.count(4, QUAD.len())?;
        self.four_corners(job, quad.corners(), quad.uvs, colors, 2 * job.drawer.part)
    }

    fn four_corners(
        &mut self,
        job: &Job<'t, '_>,
        corners: [Vec2; 4],
        uvs: [Vec2; 4],
        colors: [Vec4; 4],
        first_triangle: u32,
    ) -> Result<(), SpritePlanError> {
        let corners = corners.map(|corner| job.placed.to_screen.transform_point2(corner));
        let cullable = !matches!(job.binding.node.content, Content::Shape(_));
        if cullable && self.screen.is_some_and(|screen| is_outside(corners, screen)) {
            return Ok(());
        }
        let vertex = |i: usize| Vertex { position: corners[i], uv: uvs[i], color: colors[i] };
        self.submit(job, 4, &QUAD, first_triangle, vertex)
    }

    fn sprite_mesh(
        &mut self,
        job: &Job<'t, '_>,
        mesh: &SpriteMesh,
        color: Vec4,
    ) -> Result<(), SpritePlanError> {
        self.count(mesh.vertices(), mesh.triangles().len())?;
        let vertex = |index| {
            let (position, uv) = mesh.vertex(index);
            Vertex { position: job.placed.to_screen.transform_point2(position), uv, color }
        };
        let positions = (0..mesh.vertices()).map(|index| vertex(index).position);
        if mesh.triangles().is_empty()
            || self.screen.is_some_and(|screen| is_outside(positions, screen))
        {
            return Ok(());
        }
        self.submit(job, mesh.vertices(), mesh.triangles(), 0, vertex)
    }

    /// Only the cells around the screen are looked at, so the map's size costs nothing.
    fn tile_map(
        &mut self,
        bindings: Bindings<'t>,
        entry: &'t Entry,
        placed: &Placed,
        map: &'t TileMap,
    ) -> Result<(), SpritePlanError> {
        self.list.stats.vertices += 4 * map.quads();
        self.list.stats.triangles += 2 * map.quads();
        let seen = seen_through(placed.to_screen, self.screen);
        for layer in map.layers() {
            self.spend(1)?;
            let colors = [vertex_color(layer.color * placed.color); 4];
            for quad in map.quads_in(layer, seen) {
                self.spend(if quad.is_some() { 4 } else { 1 })?;
                let Some(quad) = quad else { continue };
                let drawer = Drawer { slot: placed.slot, part: quad.tile };
                let binding = bindings.of(entry, drawer, placed.clipping);
                let job = Job { placed, drawer, binding, tile: Some((&layer.name, quad.number)) };
                self.four_corners(&job, quad.corners, quad.uvs, colors, 0)?;
            }
        }
        Ok(())
    }

    fn triangles(&mut self, job: &Job<'t, '_>, geometry: &Geometry) -> Result<(), SpritePlanError> {
        let (vertices, triangles) = (geometry.vertices(), geometry.triangles());
        if triangles.is_empty() {
            return Ok(());
        }
        self.count(vertices.positions.len(), triangles.len())?;
        self.submit(job, vertices.positions.len(), triangles, 0, |index| {
            let [x, y, _] = vertices.positions[index];
            let color = vertices.colors.get(index).map_or(Color::WHITE, |&color| color.into());
            Vertex {
                position: job.placed.to_screen.transform_point2(Vec2::new(x, y)),
                uv: vertices.uvs.get(index).map_or(Vec2::ZERO, |&uv| uv.into()),
                color: vertex_color(color * job.placed.color),
            }
        })
    }

    /// Counts culled quads too, so that the limit bounds the time as well as the memory.
    fn count(&mut self, vertices: usize, triangles: usize) -> Result<(), SpritePlanError> {
        self.list.stats.vertices += vertices as u64;
        self.list.stats.triangles += triangles as u64;
        self.spend(vertices.max(triangles))
    }

    fn spend(&mut self, vertices: usize) -> Result<(), SpritePlanError> {
        self.room = self.room.checked_sub(vertices).ok_or(SpritePlanError::TooLarge)?;
        Ok(())
    }

    fn submit(
        &mut self,
        job: &Job<'t, '_>,
        vertices: usize,
        triangles: &[[u32; 3]],
        first_triangle: u32,
        vertex: impl Fn(usize) -> Vertex,
    ) -> Result<(), SpritePlanError> {
        if vertices <= self.max_vertices as usize {
            let vertices = (0..vertices).map(vertex);
            return self.patch(job, vertices, triangles.iter().copied(), first_triangle);
        }
        // Too large for any call, so it is cut, in order, into triangles that share no vertices.
        let per_call = self.max_vertices as usize / 3;
        for (first, chunk) in (first_triangle..).step_by(per_call).zip(triangles.chunks(per_call)) {
            let vertices = chunk.as_flattened().iter().map(|&index| vertex(index as usize));
            let triangles = (0..chunk.len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]);
            self.patch(job, vertices, triangles, first)?;
        }
        Ok(())
    }

    fn patch(
        &mut self,
        job: &Job<'t, '_>,
        vertices: impl ExactSizeIterator<Item = Vertex>,
        triangles: impl ExactSizeIterator<Item = [u32; 3]>,
        first_triangle: u32,
    ) -> Result<(), SpritePlanError> {
        let stream = &mut self.list.stream;
        let next = |used: usize, more: usize| used as u32..(used + more) as u32;
        let patch = Patch {
            source: self.list.sources.len() as u32,
            drawer: job.drawer,
            instance: job.tile.and_then(|(_, number)| number.try_into().ok()).unwrap_or(-1),
            vertices: next(stream.vertices.positions.len(), vertices.len()),
            triangles: next(stream.triangles.len(), triangles.len()),
        };
        self.list.sources.push(Source {
            object: self.names.clone_of(&job.binding.node.name),
            mesh: job.tile.map(|(layer, _)| layer.clone()),
            triangle_offset: first_triangle.wrapping_sub(patch.triangles.start),
        });
        for Vertex { position, uv, color } in vertices {
            if !(position.is_finite() && uv.is_finite() && color.is_finite()) {
                return Err(SpritePlanError::Overflow(job.binding.node.name.clone()));
            }
            stream.vertices.positions.push([position.x, position.y, 0.0]);
            stream.vertices.uvs.push(uv.into());
            stream.vertices.colors.push(color.into());
        }
        stream.triangles.extend(triangles.map(|corners| corners.map(|i| i + patch.vertices.start)));

        let joins = self.joins(job, patch.vertices.len() as u32);
        if !(joins && self.finds_texture_unit(job)) {
            self.queue.begin_batch(job.drawer, job.placed.clipping, job.placed.global_order, joins);
            self.last_binding = Some(job.binding);
            self.open_textures.clear();
            self.finds_texture_unit(job);
        }
        self.queue.push_patch(patch);
        Ok(())
    }

    /// Adds the job's texture to those of the open batch, unless it is new and they are too many.
    fn finds_texture_unit(&mut self, job: &Job<'t, '_>) -> bool {
        let Some(texture) = job.binding.texture().filter(|_| self.max_textures > 1) else {
            return true;
        };
        let address = Arc::as_ptr(texture).addr();
        match self.open_textures.binary_search(&address) {
            Err(_) if self.open_textures.len() == self.max_textures as usize => return false,
            Err(place) => self.open_textures.insert(place, address),
            Ok(_) => {}
        }
        true
    }

    fn joins(&self, job: &Job<'t, '_>, vertices: u32) -> bool {
        self.queue.open_batch().zip(self.last_binding.as_ref()).is_some_and(|(batch, binding)| {
            batch.global_order == job.placed.global_order
                && batch.vertices + vertices <= self.max_vertices
                && binding.difference(&job.binding).is_none()
        })
    }
}

/// Clamped, then premultiplied.
fn vertex_color(straight: Color) -> Vec4 {
    let clamped = Color::from(straight.to_array().map(|channel| channel.clamp(0.0, 1.0)));
    clamped.premultiplied().to_array().into()
}

/// Whether the box around `corners` at most touches the screen's edge.
fn is_outside(corners: impl IntoIterator<Item = Vec2>, screen: Vec2) -> bool {
    let (below, above) =
        corners.into_iter().fold((BVec2::TRUE, BVec2::TRUE), |(below, above), at| {
            (below & at.cmple(Vec2::ZERO), above & at.cmpge(screen))
        });
    (below | above).any()
}

/// The box in a node's space around all that the screen shows, or around everything.
fn seen_through(to_screen: Affine2, screen: Option<Vec2>) -> [Vec2; 2] {
    let Some(screen) = screen else { return [Vec2::NEG_INFINITY, Vec2::INFINITY] };
    let from_screen = to_screen.as_daffine2().inverse();
    let corners = Quad::new(Vec2::ZERO, screen).corners();
    let corners = corners.map(|corner| from_screen.transform_point2(corner.as_dvec2()).as_vec2());
    if !corners.iter().all(|corner| corner.is_finite()) {
        // The node has no area.
        return [Vec2::INFINITY, Vec2::NEG_INFINITY];
    }
    [Vec2::min, Vec2::max].map(|end| corners.into_iter().reduce(end).unwrap_or_default())
}
