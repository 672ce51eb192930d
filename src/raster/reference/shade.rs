//! The colour of one fragment.

use core::ops::{Add, Mul, Sub};

use glam::{Vec2, Vec3, Vec4};

use super::light::{apply_fog, illuminate, normalized};
use crate::draw::{
    DrawList, Facing, Filter, Item, Shading, State, Texture, TextureMode, TriangleId,
};
use crate::raster::lighting::{Viewer, normal_matrix};
use crate::raster::sample::{run_shader, sample};
use crate::raster::triangle::{Planes, SUBPIXELS};

/// One triangle, with each attribute at its three corners.
pub(super) struct Surface<'a> {
    list: &'a DrawList,
    pub item: &'a Item,
    pub state: &'a State,
    pub id: TriangleId,
    pub planes: Planes,
    colors: Option<[Vec4; 3]>,
    uvs: [Vec2; 3],
    positions: [Vec3; 3],
    /// Light under flat and Gouraud shading, and normals under Phong.
    lit: [Vec3; 3],
}

/// The perspective-correct weights of the second and third corners at a pixel.
struct Weights {
    second: f32,
    third: f32,
    w: f32,
}

impl Weights {
    /// A value that is the same at all three corners comes back exactly.
    fn mix<T>(&self, [a, b, c]: [T; 3]) -> T
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
    {
        a + (b - a) * self.second + (c - a) * self.third
    }
}

impl<'a> Surface<'a> {
    pub fn new(
        list: &'a DrawList,
        item: &'a Item,
        triangle: u32,
        planes: Planes,
        front: bool,
    ) -> Self {
        let (state, geometry) = (list.state(item), list.geometry(item));
        let (vertices, corners) = (geometry.vertices(), geometry.triangles()[triangle as usize]);
        let positions = corners.map(|index| {
            item.transform.transform_point3(vertices.positions[index as usize].into())
        });
        let side = if !front && state.surface.facing == Facing::Seen { -1.0 } else { 1.0 };
        let [a, b, c] = positions;
        let plane = || normalized((b - a).cross(c - a)) * if item.mirrored { -side } else { side };
        let normals = || match at_corners::<Vec3, 3>(&vertices.normals, corners) {
            Some(normals) => normals.map(|normal| normalized(normal_matrix(item) * normal) * side),
            None => [plane(); 3],
        };
        let light =
            |position, normal| illuminate(list.lights(), &state.surface, position, normal, None).0;
        let lit = match state.surface.shading {
            Shading::Unlit => [Vec3::ONE; 3],
            Shading::Flat => [light((a + b + c) * (1.0 / 3.0), plane()); 3],
            Shading::Gouraud => {
                let [first, second, third] = normals();
                [light(a, first), light(b, second), light(c, third)]
            }
            Shading::Phong | Shading::Pbr => normals(),
        };
        let colors = at_corners(&vertices.colors, corners);
        let uvs = at_corners(&vertices.uvs, corners).unwrap_or_default();
        Self { list, item, state, id: item.id(triangle), planes, colors, uvs, positions, lit }
    }

    /// The colour at a pixel where the planes have the values `linear`, or `None` to discard.
    pub fn shade(&self, pixel: [u32; 2], linear: [f32; 4]) -> Option<Vec4> {
        let (state, space) = (self.state, self.list.color_space());
        let w = 1.0 / linear[1];
        let weights = Weights { second: linear[2] * w, third: linear[3] * w, w };
        let tint = Vec4::from(self.item.color.to_array());
        let mut color = self.colors.map_or(tint, |colors| weights.mix(colors) * tint);
        let uv = weights.mix(self.uvs);
        let texture = state.texture.as_deref().map(|t| (t, self.filter(t, &weights, uv)));
        if let Some(shader) = &state.shader {
            return run_shader(shader, texture, space, pixel, color.into(), uv.into())
                .map(Vec4::from);
        }
        let texel = texture.map_or(Vec4::ONE, |(t, filter)| sample(t, space, filter, uv.into()));
        color *= match state.texture_mode {
            TextureMode::Modulate => texel,
            TextureMode::AlphaOnly => Vec4::splat(texel.w),
        };
        if state.texel_alpha_threshold.is_some_and(|threshold| texel.w <= threshold)
            || state.alpha_cutoff.is_some_and(|cutoff| color.w < cutoff)
        {
            return None;
        }
        let alpha = if state.force_opaque { 1.0 } else { color.w };
        let color = self.light(color.truncate(), &weights).extend(alpha);
        Some(match self.list.fog().filter(|_| state.fogged) {
            Some(fog) => {
                let distances = self.positions.map(|position| self.list.view().distance(position));
                apply_fog(fog, weights.mix(distances), color)
            }
            None => color,
        })
    }

    /// OpenGL's rule: minify where a step of one pixel, across or down, spans more than a texel.
    fn filter(&self, texture: &Texture, weights: &Weights, uv: Vec2) -> Filter {
        let ([a, b, c], size) = (self.uvs, texture.image.size());
        let texels = Vec2::new(size.width() as f32, size.height() as f32) * SUBPIXELS as f32;
        let minifies = |slope: [f32; 4]| {
            let step = ((b - a) * slope[2] + (c - a) * slope[3] - (uv - a) * slope[1]) * weights.w;
            (step * texels).length_squared() > 1.0
        };
        if minifies(self.planes.per_x) || minifies(self.planes.per_y) {
            texture.min_filter
        } else {
            texture.mag_filter
        }
    }

    fn light(&self, color: Vec3, weights: &Weights) -> Vec3 {
        let surface = &self.state.surface;
        match surface.shading {
            Shading::Unlit => color,
            Shading::Flat | Shading::Gouraud => color * weights.mix(self.lit) + surface.emissive,
            Shading::Phong | Shading::Pbr => {
                let (position, normal) =
                    (weights.mix(self.positions), normalized(weights.mix(self.lit)));
                let to_viewer = (surface.specular > 0.0).then(|| {
                    let viewer = Viewer::new(self.list.view());
                    normalized(viewer.position - position * viewer.nearness)
                });
                let (diffuse, highlight) =
                    illuminate(self.list.lights(), surface, position, normal, to_viewer);
                color * diffuse + highlight + surface.emissive
            }
        }
    }
}

/// An attribute at a triangle's corners, if the geometry has it.
fn at_corners<T: From<[f32; N]>, const N: usize>(
    values: &[[f32; N]],
    corners: [u32; 3],
) -> Option<[T; 3]> {
    (!values.is_empty()).then(|| corners.map(|index| values[index as usize].into()))
}
