//! One item, ready to give each of its triangles a depth and a paint.

use alloc::vec::Vec;

use super::clip::WEIGHT_BITS;
use super::depth::jet_nearness;
use super::interpolate::{Corners, is_even, perspective_shares};
use super::light::Place;
use super::mesh::{Mesh, POSITION_BITS};
use super::number::{Each, ONE, Vector, mul, plane_normal, quantise, shift};
use super::opaque::SMOOTH_LIMIT;
use super::options::{Texturing, TriangleDepth};
use super::piece::Piece;
use super::queue::{Paint, Queue, Scaled, Varyings};
use super::rgb565::{Rgba, store};
use super::stage::{Material, Stage};
use super::transform::{Linear, NormalMatrix, Placement, Rows};
use crate::draw::{ColorSpace, Facing, Item, Shading, State};

/// A vertex's light, and whether it is that of its front. Worked out when a visible triangle first
/// needs it.
pub(super) type LitVertex = Option<(Vector, bool)>;

pub(super) struct Placed<'a> {
    stage: &'a Stage,
    state: &'a State,
    material: &'a Material,
    mesh: &'a Mesh,
    color: Rgba,
    /// The pixel value, if every triangle is that and nothing more.
    solid: Option<u16>,
    normals: NormalMatrix,
    to_world: Option<Rows<3>>,
    fog: Option<Rows<1>>,
    jet_depth: Option<Rows<1>>,
    first_vertex: u32,
    lit: &'a mut [LitVertex],
}

impl<'a> Placed<'a> {
    #[inline]
    pub(super) fn new(
        (stage, state, material): (&'a Stage, &'a State, &'a Material),
        (item, mesh, placement): (&Item, &'a Mesh, &Placement),
        lit: &'a mut Vec<LitVertex>,
    ) -> Self {
        let color @ [r, g, b, alpha] = item.color.to_array().each(|value| quantise(value, 16));
        let unlit = material.shading == Shading::Unlit;
        let solid = material.plain && unlit && alpha >= ONE && !mesh.has_colors();
        let highlights = material.shading == Shading::Phong && material.finish.specular > 0;
        let positioned = !unlit && !stage.is_jet() && (stage.lights.are_local || highlights);
        let axes = [Linear::X, Linear::Y, Linear::Z];
        if material.shading == Shading::Gouraud {
            lit.clear();
            lit.resize(item.vertices.len(), None);
        }
        Self {
            stage,
            state,
            material,
            mesh,
            color,
            solid: solid.then(|| store(stage.space, [r, g, b])),
            normals: if unlit {
                NormalMatrix::default()
            } else {
                placement.for_normals(item.mirrored)
            },
            to_world: positioned
                .then(|| placement.rows(&axes, POSITION_BITS, stage.lights.position_bits)),
            fog: stage
                .fog
                .as_ref()
                .filter(|_| material.fogged)
                .map(|fog| placement.gauge(fog.share)),
            jet_depth: (stage.is_jet() && material.uses_depth)
                .then(|| placement.gauge(stage.jet_depth)),
            first_vertex: item.vertices.start,
            lit,
        }
    }

    /// The paint of every piece, if none needs a depth or a colour of its own.
    #[inline(always)]
    pub(super) fn uniform_paint(&self) -> Option<Paint> {
        self.solid.filter(|_| !self.material.uses_depth).map(|pixel| Paint::Solid(pixel.into()))
    }

    /// Each corner's nearness, with the bias.
    #[inline(always)]
    pub(super) fn nearness(&self, piece: &Piece) -> [i32; 3] {
        let (bias, depth) = (self.material.depth_bias, self.stage.options.triangle_depth);
        if !self.material.uses_depth {
            return [0; 3];
        }
        if let Some(rows) = &self.jet_depth {
            // Rounded to a 256th first, so that a whole distance is not truncated to one less.
            let zs =
                self.measure(piece, rows).corners.each(|[z]| shift(z.into(), 8 - rows.bits) >> 8);
            let zs = match depth {
                TriangleDepth::PerPixel => zs,
                TriangleDepth::Mean => [(zs[0] + zs[1] + zs[2]) / 3; 3],
                TriangleDepth::Farthest => [zs[0].max(zs[1]).max(zs[2]); 3],
            };
            return zs.each(|z| jet_nearness(z - i64::from(bias)));
        }
        let nearness @ [a, b, c] = piece.corners.each(|corner| corner.nearness + bias);
        match depth {
            TriangleDepth::PerPixel => nearness,
            TriangleDepth::Mean => [at_mean_distance(nearness, piece.ws()); 3],
            TriangleDepth::Farthest => [a.min(b).min(c); 3],
        }
    }

    /// The cheapest paint that gives the piece's pixels.
    #[inline]
    pub(super) fn paint(&mut self, piece: &Piece, queue: &mut Queue) -> Paint {
        match self.solid {
            Some(pixel) => Paint::Solid(pixel.into()),
            None => self.varied_paint(piece, queue),
        }
    }

    fn varied_paint(&mut self, piece: &Piece, queue: &mut Queue) -> Paint {
        let tinted = |color: Rgba| [0, 1, 2, 3].each(|c| mul(color[c], self.color[c]));
        let colors = match self.mesh.has_colors() {
            true => piece.share(piece.vertices.each(|vertex| tinted(self.mesh.color(vertex)))),
            false => [self.color; 3],
        };
        let lit = self.lit(piece).map(|lit| piece.share(lit));
        if self.material.plain
            && colors.iter().all(|color| color[3] >= ONE)
            && let Some(paint) =
                self.opaque_paint(piece, colors.each(|[r, g, b, _]| [r, g, b]), lit, queue)
        {
            return paint;
        }
        let uvs = self.state.texture.is_some().then(|| Scaled {
            corners: piece.share(piece.vertices.each(|vertex| self.mesh.uv(vertex))),
            bits: self.mesh.uv_bits,
        });
        let to_world = self.to_world.as_ref().filter(|_| self.material.shading == Shading::Phong);
        let perspective = match self.stage.options.texturing {
            Texturing::Perspective => perspective_shares(piece.ws()),
            Texturing::Affine => [1 << WEIGHT_BITS; 3],
        };
        let positions = to_world.map(|rows| self.measure(piece, rows));
        let fog = self.fog.as_ref().map(|rows| self.fog(piece, rows));
        Paint::General(queue.store_varyings(&Varyings {
            perspective,
            colors,
            uvs,
            lit,
            positions,
            fog,
        }))
    }

    /// Lights the corners' colours, where that is the same as lighting each pixel's.
    fn opaque_paint(
        &self,
        piece: &Piece,
        colors: Corners<3>,
        lit: Option<Corners<3>>,
        queue: &mut Queue,
    ) -> Option<Paint> {
        let (stage, finish) = (self.stage, &self.material.finish);
        let colors = match lit {
            None => colors,
            Some(lit) if stage.is_jet() => {
                let pixel = store(stage.space, colors[0]);
                let brightness = lit.each(|[value, ..]| [pixel.into(), value]);
                return is_even(&colors).then(|| match is_even(&brightness) {
                    true => Paint::Solid(stage.jet_lights.ramp(finish, pixel).at(lit[0][0]).into()),
                    false => Paint::Ramp(queue.store(&brightness)),
                });
            }
            Some(lit) if is_even(&colors) || is_even(&lit) => {
                [0, 1, 2].each(|i| finish.lit(colors[i], lit[i]))
            }
            Some(_) => return None,
        };
        if is_even(&colors) {
            return Some(Paint::Solid(store(stage.space, colors[0]).into()));
        }
        self.steps_evenly(piece, &colors).then(|| Paint::Smooth(queue.store(&colors)))
    }

    /// Whether the colours fit [`Paint::Smooth`]'s range, and ignoring perspective moves none by
    /// more than two 8-bit codes. That error is at most a quarter of the spread in colour times the
    /// relative spread in w.
    fn steps_evenly(&self, piece: &Piece, [a, b, c]: &Corners<3>) -> bool {
        let (mut spread, mut size) = (0, 0);
        for i in 0..3 {
            let (least, most) = (a[i].min(b[i]).min(c[i]), a[i].max(b[i]).max(c[i]));
            (spread, size) = (spread.max(most - least), size.max(most).max(-least));
        }
        let [a, b, c] = piece.ws();
        let (nearest, farthest) = (a.min(b).min(c), a.max(b).max(c));
        // The darkest sRGB code is a thirteenth as wide in linear colour.
        let allowed = if self.stage.space == ColorSpace::Linear { ONE / 512 } else { ONE / 32 };
        let slight = i128::from(farthest - nearest) * i128::from(spread)
            <= i128::from(nearest) * i128::from(allowed);
        size < SMOOTH_LIMIT && (slight || self.stage.options.texturing == Texturing::Affine)
    }

    /// [`Varyings::lit`] at the whole triangle's corners.
    fn lit(&mut self, piece: &Piece) -> Option<Corners<3>> {
        let front = piece.front || self.material.finish.facing != Facing::Seen;
        let vertices = piece.vertices;
        Some(match self.material.shading {
            Shading::Unlit => return None,
            Shading::Flat => {
                let [a, b, c] = vertices.each(|vertex| self.mesh.position(vertex));
                let center = [0, 1, 2].each(|axis| (a[axis] + b[axis] + c[axis]) / 3);
                let own = self.mesh.normal(vertices[0]).filter(|_| self.stage.is_jet());
                [self.light(center, self.normal(own, vertices, front)); 3]
            }
            Shading::Gouraud => vertices.each(|vertex| self.vertex_light(vertex, vertices, front)),
            Shading::Phong | Shading::Pbr => {
                vertices.each(|vertex| self.normal(self.mesh.normal(vertex), vertices, front))
            }
        })
    }

    #[inline]
    fn vertex_light(&mut self, vertex: u32, triangle: [u32; 3], front: bool) -> Vector {
        let slot = (vertex - self.first_vertex) as usize;
        if let Some((light, side)) = self.lit[slot]
            && side == front
        {
            return light;
        }
        let own = self.mesh.normal(vertex);
        let light = self.light(self.mesh.position(vertex), self.normal(own, triangle, front));
        self.lit[slot] = own.map(|_| (light, front));
        light
    }

    /// A vertex's own normal in the world, or else its triangle's.
    fn normal(&self, own: Option<Vector>, triangle: [u32; 3], front: bool) -> Vector {
        let plane = || plane_normal(triangle.each(|vertex| self.mesh.position(vertex)));
        let normal = self.normals.apply(own.unwrap_or_else(plane));
        if front { normal } else { normal.each(|value| -value) }
    }

    fn light(&self, position: Vector, normal: Vector) -> Vector {
        let finish = &self.material.finish;
        if self.stage.is_jet() {
            return [self.stage.jet_lights.brightness(finish, normal), 0, 0];
        }
        let place = |rows: &Rows<3>| Place { position: rows.at(position), bits: rows.bits };
        self.stage.lights.diffuse(
            finish,
            self.to_world.as_ref().map(place).unwrap_or_default(),
            normal,
        )
    }

    fn measure<const N: usize>(&self, piece: &Piece, rows: &Rows<N>) -> Scaled<N> {
        let whole = piece.vertices.each(|vertex| rows.at(self.mesh.position(vertex)));
        Scaled { corners: piece.share(whole), bits: rows.bits }
    }

    fn fog(&self, piece: &Piece, rows: &Rows<1>) -> Scaled<1> {
        let Scaled { corners: corners @ [[a], [b], [c]], bits } = self.measure(piece, rows);
        let farthest = (0..3).min_by_key(|&corner| piece.corners[corner].nearness).unwrap_or(0);
        let corners = match self.stage.options.triangle_depth {
            TriangleDepth::PerPixel => corners,
            TriangleDepth::Mean => [[(a + b + c) / 3]; 3],
            TriangleDepth::Farthest => [corners[farthest]; 3],
        };
        Scaled { corners, bits }
    }
}

/// Nearness times w is linear in the world, so its mean over the mean w is the centre's nearness.
fn at_mean_distance(nearness: [i32; 3], ws: [i64; 3]) -> i32 {
    let excess = 34_u32.saturating_sub((ws[0] | ws[1] | ws[2]).leading_zeros());
    let ws = ws.each(|w| (w >> excess).max(1));
    let weighted: i64 = (0..3).map(|corner| i64::from(nearness[corner]) * ws[corner]).sum();
    (weighted / (ws[0] + ws[1] + ws[2])) as i32
}
