//! The camera, the lights, the fog and the other settings of a whole frame.

use glam::{Affine3, Mat3, Vec3};

use super::builder::Builder;
use super::copies::assign;
use crate::draw::{Bounds, ColorSpace, Cone, Falloff, Fog, Light, Projection, Size};
use crate::format::scene_file::json::{At, Result};
use crate::format::scene_file::spec::setting::{self, Glow, Lens, LightKind, Settings};
use crate::format::scene_file::spec::value::{Color, Either, NonNegative};
use crate::scene::{Camera, DepthMode, Limits, Scene};

const MAX_DEPTH_BUCKETS: u32 = 1 << 16;
/// Every light is summed for every lit vertex or pixel.
pub const MAX_LIGHTS: usize = 1024;

impl<'a> Builder<'a> {
    pub fn set_settings(&mut self, spec: &'a Settings) -> Result<()> {
        let (space, scene) = (self.space(), &mut self.scene);
        assign(&mut scene.background, spec.background.map(|color| color.in_space(space)));
        assign(&mut scene.samples, spec.samples.map(|samples| samples.0));
        assign(&mut scene.blend_space, spec.blend_space.map(|space| space.0));
        assign(&mut scene.mipmaps, spec.mipmaps);
        assign(&mut scene.shading, spec.shading.0.map(|shading| shading.map(|shading| shading.0)));
        assign(&mut scene.depth, spec.depth.map(|depth| depth.0));
        assign(&mut scene.sort_triangles, spec.sort_triangles);
        assign(&mut scene.transparent_order, spec.transparent_order.map(|order| order.0));
        assign(&mut scene.lod_bias, spec.lod_bias);
        if let Some(At { value, at }) = spec.depth_buckets {
            if value.0 > MAX_DEPTH_BUCKETS {
                return at
                    .over_limit(format_args!("there are at most {MAX_DEPTH_BUCKETS} buckets"));
            }
            self.depth_buckets = Some(value.0);
        }
        if let DepthMode::Painter { buckets } = &mut scene.depth {
            assign(buckets, self.depth_buckets);
        }
        if let Some(limits) = &spec.limits {
            set_limits(scene, limits)?;
        }
        if let Some(lights) = &spec.lights {
            if lights.len() > MAX_LIGHTS {
                return lights.at.over_limit(format_args!("there are at most {MAX_LIGHTS} lights"));
            }
            self.has_own_lights = true;
            scene.lights = lights.iter().map(|spec| light(spec, space)).collect::<Result<_>>()?;
        }
        assign(&mut self.camera, spec.camera.0.as_ref().map(Option::as_ref));
        self.fog = spec.fog.0.as_ref().map(Option::as_ref).or(self.fog);
        // Faults show at once, though only a frame that is taken needs the models measured.
        if let Some(Either::Full(spec)) = self.camera {
            camera(spec, Bounds::EMPTY, scene.size)?;
        }
        self.fog.flatten().map(|spec| fog(spec, scene)).transpose()?;
        Ok(())
    }

    /// The scene as it stands, with its camera, lights and fog worked out and the caller's overrides.
    pub fn settled(&self) -> Result<Scene> {
        let mut scene = self.scene.clone();
        let chosen_by_flag = self.options.camera.is_some() && self.includes.level.is_some();
        scene.camera = match self.camera.filter(|_| !chosen_by_flag) {
            Some(Either::Full(spec)) => {
                let bounds = if spec.goes_by_models() { scene.bounds() } else { Bounds::EMPTY };
                Some(camera(spec, bounds, scene.size)?)
            }
            Some(Either::Short(_)) => None,
            None => self.included_camera(),
        };
        self.options.overrides.apply(&mut scene);
        if let Some(level) = self.level().filter(|_| scene.camera.is_none()) {
            scene.camera = level.file.default_camera(&scene);
        }
        self.light_from_files(&mut scene)?;
        scene.fog = match self.fog {
            Some(own) => own.map(|spec| fog(spec, &scene)).transpose()?,
            None => self.level().and_then(|level| level.nodes.fog(&scene)),
        };
        Ok(scene)
    }
}

fn set_limits(scene: &mut Scene, spec: &setting::Limits) -> Result<()> {
    if let Some(few) = [spec.vertices, spec.sprite_vertices].iter().flatten().find(|n| n.value < 3)
    {
        return few.at.fail("a triangle needs 3 vertices");
    }
    let triangles = spec.triangles.map_or(scene.limits.triangles(), |count| count.0);
    let vertices = spec.vertices.map_or(scene.limits.vertices(), |count| count.value);
    let sprites = spec.sprite_vertices.map_or(scene.limits.sprite_vertices(), |count| count.value);
    let limits = Limits::new(triangles, vertices).and_then(|all| all.with_sprite_vertices(sprites));
    let textures = spec.textures.map_or(scene.limits.textures(), |count| count.0);
    assign(&mut scene.limits, limits.and_then(|all| all.with_textures(textures)));
    Ok(())
}

fn fog(spec: &setting::Fog, scene: &Scene) -> Result<Fog> {
    if !(spec.end > spec.start && (spec.end - spec.start).is_finite()) {
        return spec.at.fail("the fog's `end` must lie beyond its `start`");
    }
    let color = spec.color.map_or(scene.background, |color| color.in_space(scene.color_space));
    if spec.window.is_some_and(|[from, to]| !(from <= to && (to - from).is_finite())) {
        return spec.at.fail("the fog's `window` must not end before it starts");
    }
    Ok(Fog {
        curve: spec.curve.0,
        window: spec.window,
        ..Fog::new(spec.mode.0, color, spec.start, spec.end)
    })
}

fn light(spec: &setting::Light, space: ColorSpace) -> Result<Light> {
    let scaled = |color: Color, intensity: NonNegative| match color.rgb(space) * intensity.0 {
        color if color.is_finite() => Ok(color),
        _ => spec.at.fail("the light's intensity is too large"),
    };
    let color = |glow: &Glow| scaled(glow.color, glow.intensity);
    let unit = |direction: [f32; 3]| {
        let unit = Vec3::from(direction).as_dvec3().try_normalize();
        unit.map(|unit| unit.as_vec3()).ok_or_else(|| spec.at.fault("`direction` must not be zero"))
    };
    let point = |point: &setting::Point, cone| {
        let (position, falloff) = (point.position.into(), falloff(point)?);
        Ok(Light::Point { color: color(&point.glow)?, position, falloff, cone })
    };
    match &spec.kind {
        Some(LightKind::Ambient(glow)) => Ok(Light::Ambient { color: color(glow)? }),
        Some(LightKind::Sky(sky)) => Ok(Light::Sky {
            above: scaled(sky.above, sky.intensity)?,
            below: scaled(sky.below, sky.intensity)?,
        }),
        Some(LightKind::Directional(sun)) => {
            Ok(Light::Directional { color: color(&sun.glow)?, direction: unit(sun.direction)? })
        }
        Some(LightKind::Point(bulb)) => point(bulb, None),
        Some(LightKind::Spot(spot)) => {
            let angles = [spot.inner_angle, spot.outer_angle];
            if ![0.0, angles[0], angles[1], 180.0].is_sorted() {
                return spot.at.fail("expected 0 <= `inner_angle` <= `outer_angle` <= 180");
            }
            let [cos_inner, cos_outer] =
                angles.map(|a| libm::cos(f64::from(a).to_radians()) as f32);
            point(
                &spot.point,
                Some(Cone { direction: unit(spot.direction)?, cos_inner, cos_outer }),
            )
        }
        None => spec.at.fail("the light has no kind"),
    }
}

fn falloff(spec: &setting::Point) -> Result<Falloff> {
    match (spec.falloff.map(|falloff| falloff.0), spec.range) {
        (None | Some(Falloff::InverseSquare { .. }), range) => {
            Ok(Falloff::InverseSquare { range: range.map_or(f32::INFINITY, |range| range.0) })
        }
        (Some(Falloff::Bounded { .. }), Some(range)) => Ok(Falloff::Bounded { range: range.0 }),
        (Some(Falloff::Bounded { .. }), None) => spec.at.fail("a `bounded` light needs a `range`"),
        (Some(Falloff::SoftBounded { .. }), Some(range)) => {
            Ok(Falloff::SoftBounded { range: range.0 })
        }
        (Some(Falloff::SoftBounded { .. }), None) => {
            spec.at.fail("a `soft_bounded` light needs a `range`")
        }
        (Some(_), Some(range)) => {
            range.at.fail("`range` goes with `inverse_square`, `soft_bounded` or `bounded`")
        }
        (Some(falloff), None) => Ok(falloff),
    }
}

/// Fills in whatever the file leaves out so that the models are seen.
fn camera(spec: &setting::Camera, bounds: Bounds, size: Size) -> Result<Camera> {
    let target = spec.look_at.map_or(Vec3::ZERO, |point| point.value.into());
    let radius = Some(reach(bounds, target)).filter(|&radius| radius > 0.0).unwrap_or(1.0);
    // The half height that leaves a margin around the models, in a frame of any shape.
    let narrowing = size.aspect().min(1.0);
    let (projection, distance) = match &spec.lens {
        Some(Lens::Orthographic(lens)) => {
            let height = lens.height.map_or(2.1 * radius / narrowing, |height| height.0);
            (Projection::Orthographic { height }, 2.0 * radius)
        }
        lens => {
            let fov_y_degrees =
                if let Some(Lens::Perspective(lens)) = lens { lens.fov_y } else { 60.0 };
            let slope = libm::tanf(fov_y_degrees.to_radians() / 2.0).max(1e-6) * narrowing;
            let distance = 1.05 * radius * (1.0 + slope * slope).sqrt() / slope;
            (Projection::Perspective { fov_y_degrees }, distance)
        }
    };
    let mut camera = Camera::new(pose(spec, target, distance)?, projection);
    let eye = camera.pose.translation;
    let gap = if spec.position.is_none() { distance - radius } else { f32::INFINITY };
    let far = spec.far.map(|far| far.0);
    camera.near = spec.near.unwrap_or_else(|| {
        [gap / 2.0, far.unwrap_or(f32::INFINITY) / 10.0].into_iter().fold(0.1, f32::min)
    });
    camera.far = far.unwrap_or_else(|| {
        let needed = reach(bounds, eye).max(camera.near);
        let mut powers = std::iter::successors(Some(100.0_f32), |far| Some(far * 10.0)).take(37);
        powers.find(|&far| far > needed).unwrap_or(f32::MAX)
    });
    camera.view().map_err(|why| spec.at.fault(format_args!("the camera is unusable: {why}")))?;
    Ok(camera)
}

fn pose(spec: &setting::Camera, target: Vec3, distance: f32) -> Result<Affine3> {
    let position = spec.position.map(Vec3::from);
    if spec.turn.is_given() {
        if let (Some(look_at), Some(_)) = (spec.look_at, position) {
            return look_at.at.fail("with a `position`, give `look_at` or a rotation, not both");
        }
        let axes: Mat3 = spec.turn.matrix()?;
        let position = position.unwrap_or(target + axes.z_axis.normalize_or_zero() * distance);
        return Ok(Affine3::from_mat3_translation(axes, position));
    }
    let position = position.unwrap_or(target + Vec3::Z * distance);
    let target = match spec.look_at {
        Some(look_at) if position == target => {
            return look_at.at.fail("the camera cannot look at its own position");
        }
        None if position == target => Vec3::NEG_Z,
        _ => target,
    };
    Ok(Camera::look_at_with_up(position, target, spec.up.into(), Camera::default().projection).pose)
}

/// The distance from `point` to the farthest corner of `bounds`.
fn reach(bounds: Bounds, point: Vec3) -> f32 {
    if bounds.is_empty() {
        return 0.0;
    }
    (bounds.max - point).abs().max((bounds.min - point).abs()).as_dvec3().length() as f32
}
