//! From a fragment to its colour: tests, texturing and light.

use std::ops::{Add, Mul, Sub};

use refrast::{
    draw::{DepthTest, Facing, Projection, Shading, TextureMode, Topology},
    glam::{Mat3, Vec2, Vec3, Vec4},
};

use super::{Draw, Fault, Gpu, Vertex, light};

/// One side of a triangle, with each attribute at its corners.
pub struct Face {
    colors: [Vec4; 3],
    /// The first set, and the second.
    pub uvs: [[Vec2; 3]; 2],
    pub positions: [Vec3; 3],
    pub normals: [Vec3; 3],
    pub tangents: Option<[Vec4; 3]>,
    /// -1 if it is a back face that is turned to the viewer.
    pub seen: f32,
    lights: [Vec3; 3],
}

pub fn mix<T>([a, b, c]: [T; 3], shares: Vec2) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    a + (b - a) * shares.x + (c - a) * shares.y
}

impl Face {
    pub(super) fn new(gpu: &Gpu<'_>, draw: &Draw, vertices: &[Vertex; 3], front: bool) -> Self {
        let surface = &draw.state.surface;
        let positions @ [a, b, c] = vertices.map(|v| draw.transform.transform_point3(v.position));
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = draw.transform.matrix3;
        let cofactors = match gpu.has(Fault::NormalsUnturned) {
            true => Mat3::IDENTITY,
            false => Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)),
        };
        let turns = surface.facing == Facing::Seen
            || surface.shading == Shading::Pbr && surface.facing != Facing::Normal;
        let (seen, is_reversed) =
            (if !front && turns { -1.0 } else { 1.0 }, draw.mirrored != (!front && turns));
        let plane = if draw.state.topology == Topology::Triangles {
            (b - a).cross(c - a)
        } else {
            Vec3::ZERO
        };
        let tangents = vertices[0].tangent.map(|_| {
            vertices.map(|vertex| {
                let given = vertex.tangent.unwrap_or_default();
                let turned = (draw.transform.matrix3 * given.truncate()).normalize_or_zero();
                turned.extend(if draw.mirrored { -given.w } else { given.w }) * seen
            })
        });
        let normals = vertices.map(|vertex| {
            let own = vertex.normal.filter(|_| surface.shading != Shading::Flat);
            let normal = own.map_or(plane, |normal| cofactors * normal);
            normal.normalize_or_zero() * if is_reversed { -1.0 } else { 1.0 }
        });
        let light =
            |at, normal| light::illuminate(gpu.list.lights(), surface, at, normal, Vec3::ZERO)[0];
        let lights = match surface.shading {
            Shading::Flat => [light((a + b + c) / 3.0, normals[0]); 3],
            Shading::Gouraud => [0, 1, 2].map(|i| light(positions[i], normals[i])),
            _ => [Vec3::ONE; 3],
        };
        let colors = vertices.map(|vertex| vertex.color * Vec4::from(draw.color.to_array()));
        let uvs = [0, 1].map(|set| vertices.map(|vertex| vertex.uvs[set]));
        Self { colors, uvs, positions, normals, tangents, seen, lights }
    }
}

impl Gpu<'_> {
    /// `shares` are for the pixel and for its neighbours across and down in a 2x2 block.
    pub(super) fn fragment(
        &mut self,
        draw: &Draw,
        face: &Face,
        place: usize,
        depth: f32,
        shares: [Vec2; 3],
    ) {
        let (state, mut cell) = (&draw.state, self.cells[place]);
        let mut depth = (depth - state.depth.bias.offset).clamp(0.0, 1.0);
        if let Some(bits) = self.habits.depth_bits {
            let steps = f64::from((1_u32 << bits) - 1);
            depth = ((f64::from(depth) * steps).round() / steps) as f32;
        }
        if cell.earlier.0 != draw.call {
            cell.earlier = (draw.call, cell.depth);
        }
        let against = match state.depth.test {
            DepthTest::Less => cell.depth,
            DepthTest::LessThanEarlierCalls => cell.earlier.1,
            _ => f32::INFINITY,
        };
        let is_nearer =
            depth < against || depth == against && self.has(Fault::DepthTiesGoToTheLater);
        if cell.stencil & state.stencil.mask != state.stencil.value || !is_nearer {
            return;
        }
        let Some(color) = self.shade(draw, face, shares) else { return };
        cell.stencil |= state.stencil.set;
        if state.stencil.set == 0 {
            cell.codes = self.blend(state.blend, color.clamp(Vec4::ZERO, Vec4::ONE), cell.codes);
            cell.depth = if state.depth.write { depth } else { cell.depth };
        }
        self.cells[place] = cell;
    }

    fn shade(&self, draw: &Draw, face: &Face, near: [Vec2; 3]) -> Option<Vec4> {
        let (state, view, shares) = (&draw.state, self.list.view(), near[0]);
        let uvs = near.map(|shares| mix(face.uvs[0], shares));
        let texel = state.texture.as_deref().map_or(Vec4::ONE, |texture| self.sample(texture, uvs));
        let is_mask = state.texture_mode == TextureMode::AlphaOnly;
        let color = mix(face.colors, shares) * if is_mask { Vec4::splat(texel.w) } else { texel };
        if state.texel_alpha_threshold.is_some_and(|limit| texel.w <= limit)
            || state.alpha_cutoff.is_some_and(|cutoff| color.w < cutoff)
        {
            return None;
        }
        let (surface, at) = (&state.surface, mix(face.positions, shares));
        let to_eye = match view.projection {
            Projection::Perspective { .. } => (view.eye() - at).normalize_or_zero(),
            Projection::Orthographic { .. } => view.world_to_view.matrix3.row(2),
        };
        let rgb = match surface.shading {
            Shading::Pbr => self.reflected(draw, face, color.truncate(), to_eye, near),
            Shading::Unlit => color.truncate(),
            Shading::Phong => {
                let normal = mix(face.normals, shares).normalize_or_zero();
                let [diffuse, highlight] =
                    light::illuminate(self.list.lights(), surface, at, normal, to_eye);
                color.truncate() * diffuse + highlight + surface.emissive
            }
            _ => color.truncate() * mix(face.lights, shares) + surface.emissive,
        };
        let color = rgb.extend(if state.force_opaque { 1.0 } else { color.w });
        let fog = self.list.fog().filter(|_| state.fogged);
        let color =
            self.for_target(fog.map_or(color, |fog| light::fogged(fog, view.distance(at), color)));
        Some(if state.premultiply { (color * color.w).with_w(color.w) } else { color })
    }
}
