//! The colour of one fragment.

use crate::draw::{DrawList, Item, Map, MapRole, State, TriangleId};
use crate::raster::sample::{Sampler, run_shader};
use crate::raster::shading::corners::{Corners, Lit, normal_map};
use crate::raster::shading::fragment::{Maps, Point, Shader};
use crate::raster::shading::interpolate::{Varying, Weights, attribute, falling};
use crate::raster::shading::number::{Rgba, Vector};
use crate::raster::triangle::{Planes, pixel_center};

/// One triangle, line or point, with its attributes.
pub(super) struct Surface<'a> {
    list: &'a DrawList,
    pub item: &'a Item,
    pub state: &'a State,
    pub id: TriangleId,
    pub planes: Planes,
    shader: Shader<'a>,
    indices: [u32; 3],
    lit: Lit<f32>,
    tangents: Varying<f32, 4>,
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
        let (vertices, indices) = (geometry.vertices(), geometry.triangles()[triangle as usize]);
        let vectors = |values: &[[f32; 3]]| indices.map(|index| Vector(values[index as usize]));
        let corners = Corners::new(list, item);
        let normals = corners.is_smooth().then(|| vectors(&vertices.normals));
        let placed = corners.place(vectors(&vertices.positions), normals, !front);
        let tangents = match (normal_map(state), geometry.tangents()) {
            (None, _) => Varying::default(),
            (Some(map), []) => {
                placed.derived_tangents(map, &attribute(geometry.uv_set(map.uv_set), indices))
            }
            (Some(_), given) => {
                corners.given_tangents(&placed, indices.map(|index| given[index as usize]))
            }
        };
        let (shader, lit) = (Shader::new(list, state), corners.light(&placed));
        Self { list, item, state, id: item.id(triangle), planes, shader, indices, lit, tangents }
    }

    /// The colour at a pixel's centre, or `None` to discard.
    pub fn shade(&self, pixel: [u32; 2]) -> Option<Rgba<f32>> {
        let (shader, planes) = (&self.shader, self.planes.slopes());
        let center = pixel.map(|pixel| pixel_center(pixel as i32));
        let weights = Weights::new(planes, self.planes.steps_to(center));
        let vertices = self.list.geometry(self.item).vertices();
        let mut color = self.item.color.to_array();
        if !vertices.colors.is_empty() {
            let own = weights.mix(&attribute(&vertices.colors, self.indices));
            color = core::array::from_fn(|i| own[i] * color[i]);
        }
        let uvs = attribute(&vertices.uvs, self.indices);
        let at = weights.coordinates(planes, &uvs);
        let sampler = self.list.texture(self.item).map(|texture| {
            Sampler::new(texture, self.list.color_space(), &at, falling(0.0, planes, &uvs))
        });
        if let Some(custom) = &self.state.shader {
            return run_shader(custom, sampler, pixel, color, at.uv);
        }
        let texel = sampler.map_or([1.0; 4], |sampler| sampler.sample(at.uv));
        let color: Rgba<f32> = core::array::from_fn(|i| color[i] * texel[shader.texel_channel(i)]);
        if [shader.discards_texel(texel[3]), shader.discards_color(color[3])].contains(&Some(true))
        {
            return None;
        }
        let position = weights.mix(&self.lit.position);
        let point = Point {
            light: Vector(weights.mix(&self.lit.light)),
            position: Vector::of(position),
            distance: position[3],
            tangent: weights.mix(&self.tangents),
        };
        let maps: Maps<f32> = core::array::from_fn(|role| {
            Some(self.sample_map(shader.pbr?.map(MapRole::ALL[role])?, &weights))
        });
        Some(shader.finish(color, &point, &maps))
    }

    fn sample_map(&self, map: &Map, weights: &Weights<f32>) -> Rgba<f32> {
        let uvs = attribute(self.list.geometry(self.item).uv_set(map.uv_set), self.indices);
        let at = weights.coordinates(self.planes.slopes(), &uvs).transformed(&map.transform);
        Sampler::new(&map.texture, self.list.color_space(), &at, [false; 2]).sample(at.uv)
    }
}
