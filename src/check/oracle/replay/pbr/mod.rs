//! The light that a physically based surface may reflect at a pixel.
//!
//! glTF fixes how the material's numbers mix and leaves the rest to the engine. Each term that is
//! open is bounded in [`terms`], and narrowed where the guess has a form for it.

mod bearing;
mod frame;
mod terms;

use glam::{DVec2, DVec3, Vec2};

use self::{
    bearing::Bearing,
    frame::Tangents,
    terms::{distribution, either, fourth, grazing, scattered, visibility},
};
use super::{
    allowance::{ATTRIBUTE, BRDF, DIRECTION},
    interval::{Interval, Interval3, Rgba, most},
    light::arriving,
    setup::Setup,
    shade::at_corners,
    texel::Sampler,
    weights::{Varying, Weights},
};
use crate::{
    check::oracle::Brdf,
    draw::{DrawList, Item, Light, Map, MapRole, Pbr, Projection},
};

static PLAIN: Pbr = Pbr::new(0.0, 1.0);

/// A triangle in the world.
pub(super) struct Corners {
    pub indices: [u32; 3],
    pub positions: [Interval3; 3],
    /// Those of the side that is seen.
    pub normals: [Interval3; 3],
    /// 1 for the front, -1 for the back, and 0 if it may be either.
    pub seen: f64,
}

/// One triangle's material.
pub(super) struct Material<'a> {
    list: &'a DrawList,
    brdf: &'a Brdf,
    pbr: &'a Pbr,
    emissive: Interval3,
    position: [Varying; 3],
    normal: [Varying; 3],
    maps: [Option<Sampler<'a>>; MapRole::ALL.len()],
    /// Only with a normal map. `None` within it if the side that is seen is not known.
    tangents: Option<Option<Tangents>>,
}

/// All that a pixel's colour depends on but its base colour, for red, green and blue.
pub(super) struct Reflection {
    metallic: Interval,
    /// A dielectric's reflectance head on, and at a grazing angle.
    head_on: [Interval; 3],
    edge_on: Interval,
    /// The light that a white dielectric would scatter.
    diffuse: [Interval; 3],
    direct: Highlights,
    ambient: Highlights,
    /// What multiple scattering adds to direct highlights, for each unit of reflectance head on.
    scattered: Interval,
    emitted: [Interval; 3],
}

/// Mirrored light, split by which of the two reflectances multiplies it.
#[derive(Clone, Copy)]
struct Highlights {
    head_on: [Interval; 3],
    edge_on: [Interval; 3],
}

/// What each light is reflected by.
struct Facets {
    normal: Bearing,
    to_viewer: Bearing,
    nv: Interval,
    roughness: Interval,
}

impl<'a> Material<'a> {
    pub fn new(setup: &'a Setup<'a>, item: &'a Item, corners: &Corners) -> Self {
        let list = setup.survey.list;
        let (state, geometry) = (list.state(item), list.geometry(item));
        let pbr = state.pbr.as_deref().unwrap_or(&PLAIN);
        let uvs = |map: &Map| {
            let given =
                at_corners(geometry.uv_set(map.uv_set), corners.indices).unwrap_or_default();
            let (matrix, shift) =
                (map.transform.matrix2.as_dmat2(), map.transform.translation.as_dvec2());
            given.map(|uv| {
                let uv = Vec2::from(uv).as_dvec2();
                let (at, summed): (DVec2, _) =
                    (matrix * uv + shift, matrix.abs() * uv.abs() + shift.abs());
                [0, 1].map(|axis| Interval::around(at[axis], 0.5 * ATTRIBUTE * summed[axis]))
            })
        };
        Self {
            list,
            brdf: &setup.guess.brdf,
            pbr,
            emissive: state.surface.emissive.into(),
            position: Varying::of_vectors(corners.positions),
            normal: Varying::of_vectors(corners.normals),
            maps: std::array::from_fn(|role| {
                pbr.map(MapRole::ALL[role]).map(|map| Sampler::new(setup, &map.texture, uvs(map)))
            }),
            tangents: pbr.map(MapRole::Normal).map(|map| {
                (corners.seen != 0.0).then(|| Tangents::new(geometry, item, corners, uvs(map)))
            }),
        }
    }

    /// `scratch` is left as it was found.
    pub fn reflection(&self, weights: &Weights, scratch: &mut Vec<Rgba>) -> Reflection {
        let mut map = |role: MapRole| match &self.maps[role as usize] {
            Some(sampler) => sampler.bounds(weights, scratch),
            None => [Interval::ONE; 4],
        };
        let (pbr, position) = (self.pbr, Varying::vector_at(&self.position, weights));
        let [_, rough, metal, _] = map(MapRole::MetallicRoughness);
        let facets = self.facets(position, rough, map(MapRole::Normal), weights);
        let weight = (map(MapRole::Specular)[3] * f64::from(pbr.specular)).at_least(0.0);
        let (tint, glow) = (map(MapRole::SpecularColor), map(MapRole::Emissive));
        let by_index = (f64::from(pbr.ior) - 1.0) / (f64::from(pbr.ior) + 1.0);
        let dark = Highlights { head_on: [Interval::ZERO; 3], edge_on: [Interval::ZERO; 3] };
        let mut reflection = Reflection {
            metallic: (metal * f64::from(pbr.metallic)).unit(),
            head_on: std::array::from_fn(|c| {
                (tint[c] * (by_index * by_index * f64::from(pbr.specular_color[c]))).unit() * weight
            }),
            edge_on: weight,
            diffuse: [Interval::ZERO; 3],
            direct: dark,
            ambient: dark,
            scattered: scattered(facets.nv, facets.roughness, self.brdf),
            emitted: std::array::from_fn(|c| self.emissive.0[c] * glow[c]),
        };
        let (mut mean, mut half) = (DVec3::ZERO, DVec3::ZERO);
        for light in self.list.lights() {
            match *light {
                Light::Ambient { color } => mean += color.as_dvec3(),
                Light::Sky { above, below } => {
                    mean += 0.5 * (above.as_dvec3() + below.as_dvec3());
                    half += 0.5 * (above.as_dvec3() - below.as_dvec3());
                }
                Light::Directional { color, direction } => {
                    let to_light = Bearing::of(-direction.as_dvec3(), ATTRIBUTE);
                    reflection.add_direct(color.into(), to_light, &facets, self.brdf);
                }
                Light::Point { color, position: source, falloff, cone } => {
                    let offset = Interval3::from(source) - position;
                    let color = Interval3::from(color) * arriving(offset, falloff, cone).1;
                    reflection.add_direct(color, Bearing::within(offset), &facets, self.brdf);
                }
            }
        }
        if mean != DVec3::ZERO || half != DVec3::ZERO {
            let occluded =
                map(MapRole::Occlusion)[0].complement() * f64::from(pbr.occlusion_strength);
            reflection.add_ambient([mean, half], occluded.complement(), &facets, self.brdf);
        }
        reflection
    }

    fn facets(
        &self,
        position: Interval3,
        rough: Interval,
        bend: Rgba,
        weights: &Weights,
    ) -> Facets {
        let (view, brdf) = (self.list.view(), self.brdf);
        let smooth = Bearing::within(Varying::vector_at(&self.normal, weights));
        let normal = match &self.tangents {
            None => smooth,
            Some(None) => Bearing::ANY,
            Some(Some(tangents)) => {
                let scale = f64::from(self.pbr.normal_scale);
                let signed = |c: usize| bend[c] * 2.0 - Interval::ONE;
                let bend = Interval3([signed(0) * scale, signed(1) * scale, signed(2)]);
                let bent = |is_orthonormal| tangents.bent(smooth, bend, is_orthonormal, weights);
                brdf.orthonormal_tangents.map_or_else(|| bent(true).hull(bent(false)), bent)
            }
        };
        let normal = normal.widened(DIRECTION);
        let to_viewer = Bearing::within(match view.projection {
            Projection::Perspective { .. } => Interval3::from(view.eye()) - position,
            Projection::Orthographic { .. } => view.world_to_view.matrix3.row(2).into(),
        });
        let [lo, hi] = brdf.least_roughness.map_or(Brdf::LEAST_ROUGHNESS, |least| [least; 2]);
        let given = (rough * f64::from(self.pbr.roughness)).unit();
        let raised = Interval { lo: most(given.lo, lo.into()), hi: most(given.hi, hi.into()) };
        let added = either(brdf.curvature_roughens, || self.curvature(weights), || Interval::ZERO);
        // A normal that faces away counts as facing the viewer, or as edge on.
        let nv = normal.cosine(to_viewer);
        let nv = Interval { lo: most(nv.lo, 0.0), hi: nv.magnitude() };
        Facets { normal, to_viewer, nv, roughness: (raised + added).unit() }
    }

    /// The most that any of the unit normal's components in view space changes over one pixel.
    fn curvature(&self, weights: &Weights) -> Interval {
        let [Some(x), Some(y), Some(z)] = self.normal.each_ref().map(|axis| axis.changes(weights))
        else {
            return Interval::UNIT;
        };
        let to_view = self.list.view().world_to_view.matrix3.as_dmat3();
        let [(here, doubt), across, down] = [
            Varying::vector_at(&self.normal, weights),
            Interval3([x[0], y[0], z[0]]),
            Interval3([x[1], y[1], z[1]]),
        ]
        .map(|vectors| (to_view * vectors.middle(), vectors.radius()));
        // The 2x2 block may lie on any side, and either of its rows or columns may be used.
        let mut around = [[(DVec3::ZERO, 0.0); 3]; 3];
        for (row, dy) in around.iter_mut().zip([-1.0, 0.0, 1.0_f64]) {
            for (unit, dx) in row.iter_mut().zip([-1.0, 0.0, 1.0_f64]) {
                let normal = here + across.0 * dx + down.0 * dy;
                let (length, doubt) =
                    (normal.length(), doubt + across.1 * dx.abs() + down.1 * dy.abs());
                if !(0.0..0.5 * length).contains(&doubt) {
                    return Interval::UNIT;
                }
                *unit = (normal / length, 1.04 * doubt / length);
            }
        }
        let [mut sideways, mut downwards] = [Interval::EMPTY; 2];
        let change = |(a, p): (DVec3, f64), (b, q): (DVec3, f64)| {
            Interval::around((a - b).abs().max_element(), p + q + DIRECTION)
        };
        for (line, row) in around.iter().enumerate() {
            for side in [0, 2] {
                sideways = sideways.hull(change(row[1], row[side]));
                downwards = downwards.hull(change(around[1][line], around[side][line]));
            }
        }
        Interval {
            lo: most(most(sideways.lo, downwards.lo), 0.0),
            hi: most(sideways.hi, downwards.hi),
        }
    }
}

impl Reflection {
    fn add_direct(&mut self, color: Interval3, to_light: Bearing, facets: &Facets, brdf: &Brdf) {
        let Facets { normal, to_viewer, nv, roughness } = *facets;
        let nl = normal.cosine(to_light).unit();
        if nl.hi <= 0.0 {
            return;
        }
        // The half vector is as far from the viewer as from the light.
        let vh = to_viewer.cosine(to_light).through(|cosine| (0.5 + 0.5 * cosine).max(0.0).sqrt());
        let edge = grazing(vh);
        let lobe =
            distribution(normal.cosine(to_light.bisector(to_viewer)), roughness.through(fourth))
                * visibility(nl, nv, roughness, brdf.correlated_visibility);
        self.direct.add(color * lobe, edge);
        for c in 0..3 {
            let kept = match brdf.fresnel_coupling {
                Some(true) => self.transmitted(c, edge),
                Some(false) => Interval::ONE,
                // At least, light crosses the surface on its way in and again on its way out.
                None => {
                    let entering = self.transmitted(c, edge.hull(grazing(nl)));
                    (entering * self.transmitted(c, grazing(nv))).including(1.0)
                }
            };
            self.diffuse[c] = self.diffuse[c] + color.0[c] * nl * kept;
        }
    }

    /// `sky` is the mean of the light from all around, and half of the difference from below to above.
    fn add_ambient(
        &mut self,
        [mean, half]: [DVec3; 2],
        arrives: Interval,
        facets: &Facets,
        brdf: &Brdf,
    ) {
        let Facets { normal, to_viewer, nv, roughness } = *facets;
        let sky = |height: Interval| {
            Interval3(std::array::from_fn(|c| Interval::point(mean[c]) + height * half[c]))
        };
        let spread = normal.height() * (2.0 / 3.0);
        if brdf.own_ambient != Some(true) {
            // Engines mirror none of it or all, and let light bounce back into what is occluded.
            let (edge, arrives) = (grazing(nv).including(0.0), arrives.including(1.0));
            self.ambient.add(sky(Interval::SIGNED_UNIT) * arrives.including(0.0), edge);
            let light = sky(spread.hull(normal.height())) * arrives;
            for c in 0..3 {
                self.diffuse[c] =
                    self.diffuse[c] + light.0[c] * self.transmitted(c, edge).including(1.0);
            }
            return;
        }
        let mirrored = normal.cosine(to_viewer) * normal.height() * 2.0 - to_viewer.height();
        let alpha = roughness.squared();
        let blurred =
            |alpha: f64| mirrored.clamped(Interval::SIGNED_UNIT) * (1.0 - alpha) + spread * alpha;
        let edge = roughness.complement() * grazing(nv);
        self.ambient.add(sky(blurred(alpha.lo).hull(blurred(alpha.hi))) * arrives, edge);
        let light = sky(spread) * arrives;
        for c in 0..3 {
            self.diffuse[c] = self.diffuse[c] + light.0[c] * self.transmitted(c, edge);
        }
    }

    /// The share that a dielectric's surface lets through, by this channel or by the largest.
    fn transmitted(&self, c: usize, edge: Interval) -> Interval {
        let largest = self.head_on.iter().fold(0.0, |largest, own| most(largest, own.hi));
        let edge_on = self.edge_on.hi + (1.0 - self.edge_on.hi) * self.metallic.hi;
        let reflected =
            |head_on: f64, edge_on: f64| edge.through(|e| head_on + (edge_on - head_on) * e);
        reflected(self.head_on[c].lo, self.edge_on.lo)
            .hull(reflected(largest, most(edge_on, self.edge_on.hi)))
            .complement()
    }

    /// Channel `c` of the light that leaves a surface whose base colour there is `base`.
    pub fn of(&self, c: usize, base: Interval) -> Interval {
        // All but multiple scattering is linear in the metalness, so its ends are taken in turn.
        let mixed = |dielectric: Interval, metal: Interval, share: f64| {
            dielectric * (1.0 - share) + metal * share
        };
        let ends = [self.metallic.lo, self.metallic.hi];
        let head_on = ends.map(|share| mixed(self.head_on[c], base, share));
        let gain = Interval::ONE + head_on[0].hull(head_on[1]) * self.scattered;
        let [first, second] = [0, 1].map(|end| {
            let edge_on = mixed(self.edge_on, Interval::ONE, ends[end]);
            let mirrored =
                |light: &Highlights| light.head_on[c] * head_on[end] + light.edge_on[c] * edge_on;
            base * self.diffuse[c] * (1.0 - ends[end])
                + mirrored(&self.direct) * gain
                + mirrored(&self.ambient)
        });
        (first.hull(second) + self.emitted[c]).blurred(BRDF)
    }
}

impl Highlights {
    fn add(&mut self, light: Interval3, edge: Interval) {
        for c in 0..3 {
            self.head_on[c] = self.head_on[c] + light.0[c] * edge.complement();
            self.edge_on[c] = self.edge_on[c] + light.0[c] * edge;
        }
    }
}
