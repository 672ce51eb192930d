//! The colours that one triangle may have at a pixel.

use glam::{DMat3, DVec3, Vec3};

use super::{
    allowance::{ATTRIBUTE, SHADER, SRGB_ENCODE},
    interval::{Interval, Interval3, Rgba},
    lens::Lens,
    light::{fog_amount, fogged, illuminate, normalized},
    pbr::{Corners, Material},
    setup::{Setup, Shape},
    srgb::CURVE,
    texel::Sampler,
    tint::corner_color,
    weights::{Varying, Weights},
};
use crate::draw::{DrawList, Facing, Fog, Projection, Shading, State, TextureMode, Topology};

/// What a fragment may come out as.
#[derive(Default)]
pub(super) struct Shades {
    /// Each is clamped to 0..=1. Empty if the fragment is certainly discarded.
    pub colors: Vec<Rgba>,
    pub may_discard: bool,
}

/// One triangle's attributes.
pub(super) struct Shader<'a> {
    list: &'a DrawList,
    state: &'a State,
    shape: Shape,
    color: [Varying; 4],
    sampler: Option<Sampler<'a>>,
    lighting: Lighting<'a>,
    /// The fog, and the distance along the camera's axis.
    fog: Option<(&'a Fog, Varying)>,
}

enum Lighting<'a> {
    Unlit,
    AtCorners { light: [Varying; 3] },
    AtPixels { position: [Varying; 3], normal: [Varying; 3] },
    Physical(Box<Material<'a>>),
}

impl<'a> Shader<'a> {
    pub fn new(setup: &'a Setup<'a>, lens: &Lens<'a>, triangle: u32, shape: Shape) -> Self {
        let (list, engine) = (setup.survey.list, &setup.survey.profile.engine);
        let (state, geometry) = (list.state(lens.item), list.geometry(lens.item));
        let (vertices, corners) = (geometry.vertices(), geometry.triangles()[triangle as usize]);
        let given = at_corners(&vertices.colors, corners);
        let is_bare = engine.unlit_lines && state.topology != Topology::Triangles;
        let mut own = lens.item.color;
        if is_bare && state.surface.shading == Shading::Unlit {
            // glTF adds the emission to the colour of lines and points that have no normals.
            let glow = state.surface.emissive;
            (own.r, own.g, own.b) = (own.r - glow.x, own.g - glow.y, own.b - glow.z);
        }
        let mut colors = [0, 1, 2].map(|at| {
            corner_color(given.map(|colors| colors[at]), own, list.color_space(), state, engine)
        });
        let uvs = at_corners(&vertices.uvs, corners).unwrap_or_default();
        let positions = || {
            let transform = lens.item.transform.as_daffine3();
            lens.positions(triangle).map(|position| {
                let world = transform.transform_point3(Vec3::from(position).as_dvec3());
                Interval3::around(world, lens.error(position))
            })
        };
        let lighting = match state.surface.shading {
            Shading::Unlit => Lighting::Unlit,
            _ if is_bare => Lighting::Unlit,
            _ => {
                let colors = engine.lit_vertex_colors.then_some(&mut colors);
                Lighting::new(setup, lens, corners, positions(), shape.front(), colors)
            }
        };
        let distance = |position: Interval3| {
            let to_view = &list.view().world_to_view;
            -(position.dot(to_view.matrix3.row(2).into()) + to_view.translation.z.into())
        };
        Self {
            list,
            state,
            shape,
            color: std::array::from_fn(|c| Varying::new(colors.map(|color| color[c]))),
            sampler: (list.texture(lens.item))
                .map(|texture| Sampler::new(setup, texture, uvs.map(|uv| uv.map(Interval::from)))),
            lighting,
            fog: (list.fog().filter(|_| state.fogged))
                .map(|fog| (fog, Varying::new(positions().map(distance)))),
        }
    }

    pub fn shade(&self, x: u16, y: u16, shades: &mut Shades) {
        shades.colors.clear();
        shades.may_discard = false;
        self.shape.weights(x, y, &mut |weights| self.add(weights, shades));
    }

    fn add(&self, weights: &Weights, Shades { colors, may_discard }: &mut Shades) {
        let (state, earlier) = (self.state, colors.len());
        match &self.sampler {
            Some(sampler) => sampler.sample(weights, colors),
            None => colors.push([Interval::ONE; 4]),
        }
        let base = self.color.each_ref().map(|channel| channel.at(weights));
        let light = self.light(weights);
        let physical = match &self.lighting {
            Lighting::Physical(material) => Some(material.reflection(weights, colors)),
            _ => None,
        };
        let is_encoded = self.list.target_space() != self.list.color_space();
        let fog = self.fog.map(|(fog, distance)| (fog, fog_amount(fog, distance.at(weights))));
        let mut places = 0..;
        colors.retain_mut(|color| {
            if places.next() < Some(earlier) {
                return true;
            }
            let texel =
                if state.texture_mode == TextureMode::AlphaOnly { [color[3]; 4] } else { *color };
            *color = std::array::from_fn(|c| base[c] * texel[c]);
            let is_dropped = |texel_alpha: f64, alpha: f64| {
                state.texel_alpha_threshold.is_some_and(|limit| texel_alpha <= limit.into())
                    || state.alpha_cutoff.is_some_and(|cutoff| alpha < cutoff.into())
            };
            *may_discard |= is_dropped(texel[3].lo, color[3].lo);
            if is_dropped(texel[3].hi, color[3].hi) {
                return false;
            }
            if state.force_opaque {
                color[3] = Interval::ONE;
            }
            if let Some((diffuse, added)) = light {
                for ((channel, diffuse), added) in color.iter_mut().zip(diffuse.0).zip(added.0) {
                    *channel = (*channel * diffuse + added).blurred(SHADER);
                }
            }
            if let Some(reflection) = &physical {
                (0..3).for_each(|c| color[c] = reflection.of(c, color[c]));
            }
            if let Some((fog, amount)) = fog {
                *color = fogged(fog, amount, *color);
            }
            for c in 0..3 {
                if is_encoded {
                    color[c] = encoded(color[c].unit());
                }
                if state.premultiply {
                    color[c] = (color[c] * color[3]).blurred(SHADER);
                }
            }
            *color = color.map(Interval::unit);
            true
        });
    }

    /// What multiplies the colour, and what is then added to it.
    fn light(&self, weights: &Weights) -> Option<(Interval3, Interval3)> {
        let surface = &self.state.surface;
        let at = |axes: &[Varying; 3]| Varying::vector_at(axes, weights);
        let (diffuse, highlight) = match &self.lighting {
            Lighting::Unlit | Lighting::Physical(_) => return None,
            Lighting::AtCorners { light } => (at(light), Interval3::ZERO),
            Lighting::AtPixels { position, normal } => {
                let (position, normal) = (at(position), normalized(at(normal)));
                let to_viewer = (surface.specular > 0.0).then(|| self.to_viewer(position));
                illuminate(self.list.lights(), surface, position, normal, to_viewer)
            }
        };
        Some((diffuse, highlight + surface.emissive.into()))
    }

    fn to_viewer(&self, position: Interval3) -> Interval3 {
        let view = self.list.view();
        normalized(match view.projection {
            Projection::Perspective { .. } => Interval3::from(view.eye()) - position,
            Projection::Orthographic { .. } => view.world_to_view.matrix3.row(2).into(),
        })
    }
}

/// A shader's own encoding to sRGB.
fn encoded(value: Interval) -> Interval {
    let is_exact = value.hi <= 0.0 || value.lo >= 1.0;
    if is_exact { value } else { value.through(|v| CURVE.encode(v)).widened(SRGB_ENCODE / 255.0) }
}

impl<'a> Lighting<'a> {
    /// Light at the corners is worked into `colors`, if they are given.
    fn new(
        setup: &'a Setup<'a>,
        lens: &Lens<'a>,
        indices: [u32; 3],
        positions: [Interval3; 3],
        front: Option<bool>,
        colors: Option<&mut [Rgba; 3]>,
    ) -> Self {
        let (list, item, [a, b, c]) = (setup.survey.list, lens.item, positions);
        let State { surface, topology, .. } = list.state(item);
        let turns = match surface.shading {
            Shading::Pbr => surface.facing != Facing::Normal,
            _ => surface.facing == Facing::Seen,
        };
        let seen = match front {
            Some(false) if turns => -Interval::ONE,
            None if turns => Interval::SIGNED_UNIT,
            _ => Interval::ONE,
        };
        let side = if item.mirrored { -seen } else { seen };
        let normals = at_corners(&list.geometry(item).vertices().normals, indices);
        let normals = match normals.filter(|_| surface.shading != Shading::Flat) {
            Some(normals) => {
                normals.map(|normal| turned(item.transform.matrix3.as_dmat3(), normal))
            }
            None if *topology == Topology::Triangles => [(b - a).cross(c - a); 3],
            None => [Interval3::ZERO; 3],
        };
        let normals = normals.map(|normal| normalized(normal) * side);
        let light = |position, normal| illuminate(list.lights(), surface, position, normal, None).0;
        let lights = match surface.shading {
            Shading::Flat => [light((a + b + c) * Interval::point(1.0 / 3.0), normals[0]); 3],
            Shading::Gouraud => std::array::from_fn(|i| light(positions[i], normals[i])),
            Shading::Pbr => {
                let corners = Corners { indices, positions, normals, seen: seen.middle() };
                return Self::Physical(Box::new(Material::new(setup, item, &corners)));
            }
            _ => {
                let (position, normal) =
                    (Varying::of_vectors(positions), Varying::of_vectors(normals));
                return Self::AtPixels { position, normal };
            }
        };
        let Some(colors) = colors else {
            return Self::AtCorners { light: Varying::of_vectors(lights) };
        };
        for (color, light) in colors.iter_mut().zip(lights) {
            (0..3).for_each(|c| color[c] = color[c] * light.0[c]);
        }
        Self::AtCorners { light: Varying::of_vectors([glam::Vec3::ONE.into(); 3]) }
    }
}

/// A normal through the cofactors of `axes`, scaled to a largest entry of 1.
fn turned(axes: DMat3, normal: [f32; 3]) -> Interval3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = axes;
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let largest = cofactors.abs().to_cols_array().into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let normal: DVec3 = Vec3::from(normal).as_dvec3();
    let summed = (cofactors.abs() * normal.abs()).max_element();
    Interval3::around(cofactors * normal / largest, summed / largest * ATTRIBUTE)
}

pub(super) fn at_corners<const N: usize>(
    values: &[[f32; N]],
    corners: [u32; 3],
) -> Option<[[f32; N]; 3]> {
    (!values.is_empty()).then(|| corners.map(|index| values[index as usize]))
}
