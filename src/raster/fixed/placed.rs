//! One item, ready to give each of its triangles a depth and a paint.

use alloc::vec::Vec;

use super::clip::WEIGHT_BITS;
use super::interpolate::{Corners, is_even, perspective_shares};
use super::light::Place;
use super::mesh::{Mesh, POSITION_BITS};
use super::number::{Each, ONE, Vector, mul, plane_normal, quantise};
use super::opaque::SMOOTH_LIMIT;
use super::options::{Texturing, TriangleDepth};
use super::queue::{Queue, Scaled, Varyings};
use super::rgb565::{Rgba, store};
use super::shard::Shard;
use super::stage::{Material, Stage};
use super::transform::{Linear, NormalMatrix, Placement, Rows};
use crate::draw::{ColorSpace, Facing, Item, Shading};

/// A vertex's light or, for an item that is simply smooth, its lit colour, and whether it is that
/// of its front. Worked out when a visible triangle first needs it.
pub(super) type LitVertex = Option<(Vector, bool)>;

/// The cheapest way to a shard's pixels.
pub(super) enum Coloring {
    Solid(u16),
    Smooth(Corners<3>),
    /// Where its [`Varyings`] are stored.
    General(u32),
}

pub(super) struct Placed<'a> {
    pub stage: &'a Stage,
    textured: bool,
    material: &'a Material,
    mesh: &'a Mesh<'a>,
    color: Rgba,
    /// The pixel value, if every triangle is that and nothing more.
    solid: Option<u16>,
    /// Whether it is opaque and of one colour, under Gouraud shading.
    is_simply_smooth: bool,
    normals: NormalMatrix,
    to_world: Option<Rows<3>>,
    fog: Option<Rows<1>>,
    first_vertex: u32,
    lit: &'a mut [LitVertex],
}

impl<'a> Placed<'a> {
    #[inline]
    pub(super) fn new(
        (stage, material, textured): (&'a Stage, &'a Material, bool),
        (item, mesh, placement): (&Item, &'a Mesh<'a>, &Placement),
        lit: &'a mut Vec<LitVertex>,
    ) -> Self {
        let color @ [r, g, b, alpha] = item.color.to_array().each(|value| quantise(value, 16));
        let unlit = material.shading == Shading::Unlit;
        let simple = material.plain && !textured && alpha >= ONE && !mesh.has_colors();
        if material.shading == Shading::Gouraud {
            lit.clear();
            lit.reserve_exact(item.vertices.len());
            lit.resize(item.vertices.len(), None);
        }
        let mut placed = Self {
            stage,
            textured,
            material,
            mesh,
            color,
            solid: (simple && unlit).then(|| store(stage.tone, [r, g, b])),
            is_simply_smooth: simple && material.shading == Shading::Gouraud,
            normals: if unlit {
                NormalMatrix::default()
            } else {
                placement.for_normals(item.mirrored)
            },
            to_world: None,
            fog: None,
            first_vertex: item.vertices.start,
            lit,
        };
        if let Some(gauges) = stage.extras.gauges {
            (gauges.set)(&mut placed, placement);
        }
        placed
    }

    /// The pixel value, if no shard needs a depth or a colour of its own.
    #[inline(always)]
    pub(super) fn uniform_pixel(&self) -> Option<u16> {
        self.solid.filter(|_| !self.material.uses_depth)
    }

    /// A vertex's colour, before texturing and light.
    #[inline]
    pub(super) fn color(&self, vertex: u32) -> Rgba {
        let own = self.mesh.color(vertex);
        [0, 1, 2, 3].each(|c| mul(own[c], self.color[c]))
    }

    /// Each corner's nearness, with the bias.
    #[inline(always)]
    pub(super) fn nearness(&self, shard: &Shard<'_>) -> [i32; 3] {
        let (bias, depth) = (self.material.depth_bias, self.stage.options.triangle_depth);
        if !self.material.uses_depth {
            return [0; 3];
        }
        let nearness @ [a, b, c] = shard.corners.each(|corner| corner.nearness + bias);
        match depth {
            TriangleDepth::PerPixel => nearness,
            TriangleDepth::Mean => [at_mean_distance(nearness, shard.ws()); 3],
            TriangleDepth::Farthest => [a.min(b).min(c); 3],
        }
    }

    #[inline(always)]
    pub(super) fn coloring(&mut self, shard: &Shard<'_>, queue: &mut Queue) -> Coloring {
        if let Some(pixel) = self.solid {
            return Coloring::Solid(pixel);
        }
        if self.is_simply_smooth && shard.weights.is_none() {
            let ([a, b, c], front) = (shard.vertices, self.lights_front(shard));
            let vertices = if shard.turned { [a, c, b] } else { [a, b, c] };
            let colors = vertices.each(
                #[inline(always)]
                |vertex| self.kept(vertex, shard.vertices, front),
            );
            if self.steps_evenly(shard, &colors) {
                return Coloring::Smooth(colors);
            }
        }
        self.varied(shard, queue)
    }

    #[inline(always)]
    fn lights_front(&self, shard: &Shard<'_>) -> bool {
        shard.front || self.material.finish.facing != Facing::Seen
    }

    #[inline(never)]
    fn varied(&mut self, shard: &Shard<'_>, queue: &mut Queue) -> Coloring {
        let colors = match self.mesh.has_colors() {
            true => shard.share(shard.vertices.each(|vertex| self.color(vertex))),
            false => [self.color; 3],
        };
        let lit = self.lit(shard).map(|lit| shard.share(lit));
        if self.material.plain
            && !self.textured
            && colors[0][3].min(colors[1][3]).min(colors[2][3]) >= ONE
            && let Some(coloring) = self.opaque(shard, colors.each(|[r, g, b, _]| [r, g, b]), lit)
        {
            return coloring;
        }
        let uvs = self.textured.then(|| Scaled {
            corners: shard.share(shard.vertices.each(|vertex| self.mesh.uv(vertex))),
            bits: self.mesh.formats.uv,
        });
        let perspective = match self.stage.options.texturing {
            Texturing::Perspective => perspective_shares(shard.ws()),
            Texturing::Affine => [1 << WEIGHT_BITS; 3],
        };
        let (positions, fog) =
            self.stage.extras.gauges.map_or((None, None), |it| (it.read)(self, shard));
        Coloring::General(queue.store_varyings(&Varyings {
            perspective,
            colors,
            uvs,
            lit,
            positions,
            fog,
        }))
    }

    /// Lights the corners' colours, where that is the same as lighting each pixel's.
    fn opaque(
        &self,
        shard: &Shard<'_>,
        colors: Corners<3>,
        lit: Option<Corners<3>>,
    ) -> Option<Coloring> {
        let (stage, finish) = (self.stage, &self.material.finish);
        let colors = match lit {
            None => colors,
            Some(lit) if is_even(&colors) || is_even(&lit) => {
                [0, 1, 2].each(|i| finish.lit(colors[i], lit[i]))
            }
            Some(_) => return None,
        };
        if is_even(&colors) {
            return Some(Coloring::Solid(store(stage.tone, colors[0])));
        }
        self.steps_evenly(shard, &colors).then_some(Coloring::Smooth(colors))
    }

    /// Whether the colours fit [`Coloring::Smooth`]'s range, and ignoring perspective moves none by
    /// more than two 8-bit codes. That error is at most a quarter of the spread in colour times the
    /// relative spread in w.
    fn steps_evenly(&self, shard: &Shard<'_>, [a, b, c]: &Corners<3>) -> bool {
        let (mut spread, mut size) = (0, 0);
        [0, 1, 2].each(
            #[inline(always)]
            |i| {
                let (least, most) = (a[i].min(b[i]).min(c[i]), a[i].max(b[i]).max(c[i]));
                (spread, size) = (spread.max(most - least), size.max(most).max(-least));
            },
        );
        let [a, b, c] = shard.ws();
        let (nearest, farthest) = (a.min(b).min(c), a.max(b).max(c));
        // The darkest sRGB code is a thirteenth as wide in linear colour.
        let allowed =
            if self.stage.tone.space() == ColorSpace::Linear { ONE / 512 } else { ONE / 32 };
        let times = |w: i64, share: i32| u128::from(w as u64) * u128::from(share as u32);
        let slight = times(farthest - nearest, spread) <= times(nearest, allowed);
        size < SMOOTH_LIMIT && (slight || self.stage.options.texturing == Texturing::Affine)
    }

    /// [`Varyings::lit`] at the whole triangle's corners.
    fn lit(&mut self, shard: &Shard<'_>) -> Option<Corners<3>> {
        let (front, vertices) = (self.lights_front(shard), shard.vertices);
        Some(match self.material.shading {
            Shading::Unlit => return None,
            Shading::Flat => {
                let [a, b, c] = vertices.each(|vertex| self.mesh.position(vertex));
                let center = [0, 1, 2].each(|axis| (a[axis] + b[axis] + c[axis]) / 3);
                [self.light(center, self.normal(None, vertices, front)); 3]
            }
            Shading::Gouraud => vertices.map(|vertex| match self.is_simply_smooth {
                true => self.vertex_light(vertex, vertices, front),
                false => self.kept(vertex, vertices, front),
            }),
            Shading::Phong | Shading::Pbr => {
                vertices.each(|vertex| self.normal(self.mesh.normal(vertex), vertices, front))
            }
        })
    }

    /// A vertex's [`LitVertex`].
    #[inline(always)]
    fn kept(&mut self, vertex: u32, triangle: [u32; 3], front: bool) -> Vector {
        match self.lit[(vertex - self.first_vertex) as usize] {
            Some((value, side)) if side == front => value,
            _ => self.keep(vertex, triangle, front),
        }
    }

    #[inline(never)]
    fn keep(&mut self, vertex: u32, triangle: [u32; 3], front: bool) -> Vector {
        let (mut value, [r, g, b, _]) = (self.vertex_light(vertex, triangle, front), self.color);
        if self.is_simply_smooth {
            value = self.material.finish.lit([r, g, b], value);
        }
        let is_shared = !self.mesh.normals.is_empty();
        self.lit[(vertex - self.first_vertex) as usize] = is_shared.then_some((value, front));
        value
    }

    fn vertex_light(&self, vertex: u32, triangle: [u32; 3], front: bool) -> Vector {
        let normal = self.normal(self.mesh.normal(vertex), triangle, front);
        self.light(self.mesh.position(vertex), normal)
    }

    /// A vertex's own normal in the world, or else its triangle's.
    fn normal(&self, own: Option<Vector>, triangle: [u32; 3], front: bool) -> Vector {
        let plane = || plane_normal(triangle.each(|vertex| self.mesh.position(vertex)));
        let normal = self.normals.apply(own.unwrap_or_else(plane));
        if front { normal } else { normal.each(|value| -value) }
    }

    fn light(&self, position: Vector, normal: Vector) -> Vector {
        let finish = &self.material.finish;
        let place = |rows: &Rows<3>| Place { position: rows.at(position), bits: rows.bits };
        self.stage.lights.diffuse(
            finish,
            self.to_world.as_ref().map(place).unwrap_or_default(),
            normal,
        )
    }

    fn measure<const N: usize>(&self, shard: &Shard<'_>, rows: &Rows<N>) -> Scaled<N> {
        let whole = shard.vertices.each(|vertex| rows.at(self.mesh.position(vertex)));
        Scaled { corners: shard.share(whole), bits: rows.bits }
    }

    fn fog(&self, shard: &Shard<'_>, rows: &Rows<1>) -> Scaled<1> {
        let Scaled { corners: corners @ [[a], [b], [c]], bits } = self.measure(shard, rows);
        let farthest = (0..3).min_by_key(|&corner| shard.corners[corner].nearness).unwrap_or(0);
        let corners = match self.stage.options.triangle_depth {
            TriangleDepth::PerPixel => corners,
            TriangleDepth::Mean => [[(a + b + c) / 3]; 3],
            TriangleDepth::Farthest => [corners[farthest]; 3],
        };
        Scaled { corners, bits }
    }
}

/// Positions in the world and in the fog, which only local lights, highlights and fog need.
#[derive(Clone, Copy)]
pub(super) struct Gauges {
    set: fn(&mut Placed<'_>, &Placement),
    read: fn(&Placed<'_>, &Shard<'_>) -> Readings,
}

/// [`Varyings::positions`] and [`Varyings::fog`].
type Readings = (Option<Scaled<3>>, Option<Scaled<1>>);

pub(super) const GAUGES: Gauges = Gauges {
    set: |placed, placement| {
        let Placed { stage, material, .. } = *placed;
        let highlights = material.shading == Shading::Phong && material.finish.specular > 0;
        if material.shading != Shading::Unlit && (stage.lights.are_local || highlights) {
            let axes = [Linear::X, Linear::Y, Linear::Z];
            placed.to_world =
                Some(placement.rows(&axes, POSITION_BITS, stage.lights.position_bits));
        }
        let fog = stage.fog.as_ref().filter(|_| material.fogged);
        placed.fog = fog.map(|fog| placement.gauge(fog.share));
    },
    read: |placed, shard| {
        let to_world =
            placed.to_world.as_ref().filter(|_| placed.material.shading == Shading::Phong);
        let fog = placed.fog.as_ref().map(|rows| placed.fog(shard, rows));
        (to_world.map(|rows| placed.measure(shard, rows)), fog)
    },
};

/// Nearness times w is linear in the world, so its mean over the mean w is the centre's nearness.
fn at_mean_distance(nearness: [i32; 3], ws: [i64; 3]) -> i32 {
    let excess = 34_u32.saturating_sub((ws[0] | ws[1] | ws[2]).leading_zeros());
    let ws = ws.each(|w| (w >> excess).max(1));
    let weighted: i64 = (0..3).map(|corner| i64::from(nearness[corner]) * ws[corner]).sum();
    (weighted / (ws[0] + ws[1] + ws[2])) as i32
}
