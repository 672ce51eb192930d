//! Light and fog, as a shader would work them out.

use refrast::{
    draw::{Facing, Falloff, Fog, FogCurve, FogMode, Light, Surface},
    glam::{Vec3, Vec4},
};

/// The diffuse light and the highlight.
pub fn illuminate(
    lights: &[Light],
    surface: &Surface,
    at: Vec3,
    normal: Vec3,
    to_eye: Vec3,
) -> [Vec3; 2] {
    let cosine = |way: Vec3| match surface.facing {
        Facing::Both => normal.dot(way).abs(),
        _ => normal.dot(way).max(0.0),
    };
    let [mut diffuse, mut highlight] = [Vec3::ZERO; 2];
    for light in lights {
        let Some((color, to_light)) = arriving(light, at) else {
            diffuse += sky(light, 0.0);
            continue;
        };
        let incidence = if surface.facing == Facing::Light { 1.0 } else { cosine(to_light) };
        diffuse += color * incidence * surface.diffuse;
        if incidence > 0.0 && surface.specular > 0.0 {
            let aligned = cosine((to_light + to_eye).normalize_or_zero());
            highlight += color * libm::powf(aligned, surface.shininess.into()) * surface.specular;
        }
    }
    [diffuse, highlight]
}

/// The light that reaches a point, and the way to it. `None` if it comes from all around.
pub fn arriving(light: &Light, at: Vec3) -> Option<(Vec3, Vec3)> {
    match *light {
        Light::Directional { color, direction } => Some((color, -direction)),
        Light::Point { color, position, falloff, cone } => {
            let (way, distance) = (position - at).normalize_and_length();
            let spot = cone.map_or(1.0, |cone| {
                let edge = (cone.cos_inner - cone.cos_outer).max(0.001);
                ((-way.dot(cone.direction) - cone.cos_outer) / edge).clamp(0.0, 1.0)
            });
            Some((color * strength(falloff, distance.max(1e-6)) * spot * spot, way))
        }
        _ => None,
    }
}

/// Light from all around, from a direction whose y is `height`.
pub fn sky(light: &Light, height: f32) -> Vec3 {
    match *light {
        Light::Ambient { color } => color,
        Light::Sky { above, below } => below.lerp(above, 0.5 + 0.5 * height),
        _ => unimplemented!("{light:?}"),
    }
}

fn strength(falloff: Falloff, distance: f32) -> f32 {
    let window = |range: f32, power| (1.0 - libm::powf(distance / range, power)).max(0.0);
    match falloff {
        Falloff::InverseSquare { range } => window(range, 4.0) / (distance * distance),
        Falloff::Soft => 2.0 / (1.0 + 0.1 * distance * distance),
        Falloff::SoftBounded { range } => {
            strength(Falloff::Soft, distance)
                * (range * range / (distance * distance) - 1.0).clamp(0.0, 1.0)
        }
        Falloff::Bounded { range } => window(range, 32.0),
        _ => 1.0,
    }
}

pub fn fogged(fog: &Fog, distance: f32, color: Vec4) -> Vec4 {
    let s = ((distance - fog.start) / (fog.end - fog.start)).clamp(0.0, 1.0);
    let amount = match fog.curve {
        FogCurve::Smooth => s * s * (3.0 - 2.0 * s),
        FogCurve::OutCircle => (1.0 - (1.0 - s) * (1.0 - s)).sqrt(),
        FogCurve::InCircle => 1.0 - (1.0 - s * s).sqrt(),
        _ => s,
    };
    let amount = fog.window.map_or(amount, |[from, to]| {
        let t = ((amount - from) / (to - from)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    });
    let tint = Vec4::from(fog.color.to_array());
    match fog.mode {
        FogMode::Mix => (color + (tint - color) * amount).with_w(color.w),
        FogMode::Add => color + tint.with_w(0.0) * amount,
        FogMode::Subtract => color - tint.with_w(0.0) * amount,
        _ => color.with_w(color.w.min(1.0 - amount)),
    }
}
