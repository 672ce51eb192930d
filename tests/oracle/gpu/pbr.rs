//! glTF's materials as a shader would work them out, in any of the forms that engines use.

use refrast::{
    draw::{Light, MapRole, Pbr},
    glam::{Vec2, Vec3, Vec4},
};

use super::{
    Draw, Fault, Gpu,
    fragment::{Face, mix},
    light,
};

impl Gpu<'_> {
    /// `near` has the shares of the pixel and of its neighbours across and down.
    pub(super) fn reflected(
        &self,
        draw: &Draw,
        face: &Face,
        base: Vec3,
        to_eye: Vec3,
        near: [Vec2; 3],
    ) -> Vec3 {
        let (plain, habits) = (Pbr::default(), self.habits);
        let pbr = draw.state.pbr.as_deref().unwrap_or(&plain);
        let corner_uvs = |role| {
            let map = pbr.map(role)?;
            Some((
                map,
                face.uvs[usize::from(map.uv_set)].map(|uv| map.transform.transform_point2(uv)),
            ))
        };
        let sample = |role| {
            let (map, uvs) = corner_uvs(role)?;
            Some(self.sample(&map.texture, near.map(|shares| mix(uvs, shares))))
        };
        let factor = |role| sample(role).unwrap_or(Vec4::ONE);
        let normals = near.map(|shares| mix(face.normals, shares).normalize_or_zero());
        let mut normal = normals[0];
        if let Some((texel, (_, uvs))) = sample(MapRole::Normal).zip(corner_uvs(MapRole::Normal)) {
            let green = if self.has(Fault::NormalMapGreenFlipped) { -1.0 } else { 1.0 };
            let bend = (texel.truncate() * 2.0 - 1.0)
                * Vec3::new(pbr.normal_scale, pbr.normal_scale * green, 1.0);
            let [tangent, bitangent] = tangents(face, uvs, normal, near[0]);
            normal = (tangent * bend.x + bitangent * bend.y + normal * bend.z).normalize_or_zero();
        }
        let mut given = factor(MapRole::MetallicRoughness);
        if self.has(Fault::MetalAndRoughSwapped) {
            (given.y, given.z) = (given.z, given.y);
        }
        let metallic = (pbr.metallic * given.z).clamp(0.0, 1.0);
        let mut roughness = (pbr.roughness * given.y).max(habits.least_roughness);
        if habits.curvature_roughens {
            let turn =
                |to: Vec3| (self.list.view().world_to_view.matrix3 * (to - normals[0])).abs();
            roughness += turn(normals[1]).max(turn(normals[2])).max_element();
        }
        let (roughness, weight) = (roughness.min(1.0), pbr.specular * factor(MapRole::Specular).w);
        let by_index = (pbr.ior - 1.0) / (pbr.ior + 1.0);
        let head_on =
            (pbr.specular_color * factor(MapRole::SpecularColor).truncate() * by_index * by_index)
                .min(Vec3::ONE);
        let leaving = |cosine: f32, scale: f32, diffuse: Vec3, mirrored: Vec3| {
            let edge = scale * libm::powf(1.0 - cosine.min(1.0), 5.0);
            let (coat, metal) =
                (head_on.lerp(Vec3::ONE, edge) * weight, base.lerp(Vec3::ONE, edge));
            let kept = if habits.couples_diffuse { 1.0 - coat.max_element() } else { 1.0 };
            (base * kept * diffuse + coat * mirrored).lerp(metal * mirrored, metallic)
        };
        let (alpha, nv) = (roughness * roughness, normal.dot(to_eye).abs().min(1.0));
        let (at, a2) = (mix(face.positions, near[0]), alpha * alpha);
        let arrives = 1.0 + pbr.occlusion_strength * (factor(MapRole::Occlusion).x - 1.0);
        let lost = 2.25 * a2 * nv / (a2 + (1.0 - a2) * nv * nv).sqrt();
        let gain = 1.0
            + (head_on * weight).lerp(base, metallic)
                * if habits.scatters_again { lost } else { 0.0 };
        let one = |light: &Light| {
            let Some((color, to_light)) = light::arriving(light, at) else {
                let sky = |height: f32| light::sky(light, height);
                let (spread, mirrored) =
                    (normal.y * 2.0 / 3.0, 2.0 * normal.dot(to_eye) * normal.y - to_eye.y);
                return leaving(
                    nv,
                    1.0 - roughness,
                    sky(spread),
                    sky(mirrored + (spread - mirrored) * alpha),
                ) * arrives;
            };
            let (nl, half) =
                (normal.dot(to_light).max(0.0), (to_light + to_eye).normalize_or_zero());
            let spread = (normal.cross(half).length_squared()
                + a2 * normal.dot(half) * normal.dot(half))
            .max(a2);
            let root = |cosine: f32| (a2 + (1.0 - a2) * cosine * cosine).sqrt();
            let visible = match habits.correlates_visibility {
                true => 0.5 / (nv * root(nl) + nl * root(nv)).max(1e-6),
                false => 1.0 / ((nl + root(nl)) * (nv + root(nv))),
            };
            color
                * nl
                * leaving(
                    to_eye.dot(half).abs(),
                    1.0,
                    Vec3::ONE,
                    gain * (a2 / (spread * spread) * visible),
                )
        };
        self.list.lights().iter().map(one).sum::<Vec3>()
            + draw.state.surface.emissive * factor(MapRole::Emissive).truncate()
    }
}

/// An orthonormal frame, from the corners' tangents or from the triangle's own.
fn tangents(face: &Face, [p, q, r]: [Vec2; 3], normal: Vec3, shares: Vec2) -> [Vec3; 2] {
    let (tangent, sign) = match face.tangents {
        Some(given) => (mix(given, shares).truncate(), mix(given, shares).w),
        None => {
            let ([a, b, c], s, t) = (face.positions, q - p, r - p);
            let area = s.perp_dot(t);
            let along_u = (((b - a) * t.y - (c - a) * s.y) / area).normalize_or_zero() * face.seen;
            let along_v = ((c - a) * s.x - (b - a) * t.x) / area * face.seen;
            (along_u, -normal.cross(along_u).dot(along_v))
        }
    };
    let tangent = tangent.reject_from_normalized(normal).normalize_or_zero();
    [tangent, normal.cross(tangent) * if sign < 0.0 { -1.0 } else { 1.0 }]
}
