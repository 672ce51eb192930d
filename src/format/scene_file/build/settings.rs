//! The camera, the lights, the fog and the other settings of a whole frame.

use super::builder::Builder;
use super::camera::camera;
use super::copies::assign;
use super::lights::light;
use crate::draw::{Bounds, Fog, FogMode};
use crate::format::scene_file::json::{At, Result};
use crate::format::scene_file::spec::jet::Jet;
use crate::format::scene_file::spec::setting::{self, Settings};
use crate::format::scene_file::spec::value::Either;
use crate::scene::{DepthMode, Limits, Scene};

const MAX_DEPTH_BUCKETS: u32 = 1 << 16;
/// Every light is summed for every lit vertex or pixel.
pub const MAX_LIGHTS: usize = 1024;

impl<'a> Builder<'a> {
    /// Starts from the settings that Jet's switches stand for.
    pub fn adopt_jet(&mut self) -> Result<()> {
        let Some(jet) = &self.spec.jet else { return Ok(()) };
        let buffered = jet.config.z_buffering.0;
        self.scene.depth = if buffered { DepthMode::PerPixel } else { DepthMode::PAINTER };
        self.scene.sort_triangles = jet.config.sort_triangles.0;
        jet.fade().map(drop)
    }

    /// The distance that a `depth_bias` of 1 stands for. Jet's buckets take each step as 256.
    pub fn bias_step(&self) -> f32 {
        let in_steps = |jet: &Jet| jet.raw_numbers && !jet.config.z_buffering.0;
        if self.spec.jet.as_ref().is_some_and(in_steps) { 256.0 } else { 1.0 }
    }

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
            scene.lights =
                lights.iter().map(|spec| light(spec, space, self.terms)).collect::<Result<_>>()?;
        }
        assign(&mut self.camera, spec.camera.0.as_ref().map(Option::as_ref));
        self.fog = spec.fog.0.as_ref().map(Option::as_ref).or(self.fog);
        // Faults show at once, though only a frame that is taken needs the models measured.
        if let Some(Either::Full(spec)) = self.camera {
            camera(spec, Bounds::EMPTY, scene.size, self.terms)?;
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
                Some(camera(spec, bounds, scene.size, self.terms)?)
            }
            Some(Either::Short(_)) => None,
            None if self.terms.is_jet() && !chosen_by_flag => {
                Some(camera(&setting::Camera::default(), Bounds::EMPTY, scene.size, self.terms)?)
            }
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
        if let Some(jet) = &self.spec.jet {
            scene.lights.retain(|_| jet.config.lighting.0);
            let fade = |[near, far]: [f32; 2]| Fog::new(FogMode::Fade, scene.background, near, far);
            scene.fog = scene.fog.or(jet.fade()?.filter(|_| self.fog.is_none()).map(fade));
        }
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
