//! A model file's nodes once they are in a scene: its animations, and what they carry.

use std::{
    collections::BTreeSet,
    iter::successors,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{Affine3, Vec3};

use super::{choice, context::Context, gltf::fog_in};
use crate::{
    draw::{Cone, Fog, Light},
    format::input::{Choice, LoadError, Warning},
    scene::{
        Camera, ModelId, Scene,
        animation::{Animation, Cast},
    },
};

/// One of a file's animations, or what is wrong with it.
#[derive(Debug)]
pub(super) struct Clip {
    pub name: Option<String>,
    pub playable: Result<Playable, LoadError>,
}

#[derive(Debug)]
pub(super) struct Playable {
    pub animation: Arc<Animation>,
    /// About the channels that are not played.
    pub left_out: Vec<Warning>,
}

/// A model file's nodes in one scene, and in that scene's clones. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Included {
    path: PathBuf,
    models: Arc<BTreeSet<ModelId>>,
    pub(super) cast: Arc<Cast>,
    pub(super) clips: Arc<[Clip]>,
    /// Its pose is replaced by the model's.
    pub(super) camera: Option<(ModelId, Camera)>,
    /// Each is in the space of the model that carries it, if one does.
    pub(super) lights: Arc<[(Option<ModelId>, Light)]>,
    pub(super) fog_by_depth: Option<Fog>,
}

impl Included {
    /// All the models of `scene`, with nothing to play or carry.
    pub(super) fn of(path: &Path, scene: &Scene) -> Self {
        let models = Arc::new(scene.models().map(|(id, _)| id).collect());
        Self { path: path.to_owned(), models, ..Self::default() }
    }

    /// The same for copies of the models.
    pub(super) fn moved_to(&self, copy_of: impl Fn(ModelId) -> ModelId) -> Self {
        Self {
            models: Arc::new(self.models.iter().copied().map(&copy_of).collect()),
            cast: Arc::new(self.cast.moved_to(&copy_of)),
            camera: self.camera.map(|(id, camera)| (copy_of(id), camera)),
            lights: self.lights.iter().map(|&(id, light)| (id.map(&copy_of), light)).collect(),
            ..self.clone()
        }
    }

    /// The models that were made of the file's nodes, including any that have since been removed.
    pub fn models(&self) -> impl ExactSizeIterator<Item = ModelId> {
        self.models.iter().copied()
    }

    /// Whether a model is one of the file's nodes.
    pub fn contains(&self, id: ModelId) -> bool {
        self.models.contains(&id)
    }

    /// The file's camera, where its node now stands. `None` if it has none, or that was removed.
    pub fn camera(&self, scene: &Scene) -> Option<Camera> {
        let (id, camera) = self.camera?;
        Some(Camera { pose: scene.world_transform(id).ok()?, ..camera })
    }

    /// The file's lights, where their nodes now stand. It is empty only if the file has none: when
    /// all are hidden, a black light keeps the scene from being drawn unlit.
    pub fn lights(&self, scene: &Scene) -> Vec<Light> {
        let shines = |id: ModelId| {
            let mut lineage = successors(Some(id), |&id| scene.parent(id));
            scene.model(id).is_some_and(|model| model.mesh_visible)
                && lineage.all(|id| scene.model(id).is_some_and(|model| model.visible))
        };
        let place = |&(id, light): &(Option<ModelId>, Light)| match id {
            None => Some(light),
            Some(id) if shines(id) => Some(carried(light, scene.world_transform(id).ok()?)),
            Some(_) => None,
        };
        let mut lights: Vec<Light> = self.lights.iter().filter_map(place).collect();
        if lights.is_empty() && !self.lights.is_empty() {
            lights.push(Light::Ambient { color: Vec3::ZERO });
        }
        lights
    }

    /// A Tetra3D level's fog, whose distances depend on the planes of the scene's camera.
    pub fn fog(&self, scene: &Scene) -> Option<Fog> {
        self.fog_by_depth.map(|fog| fog_in(scene, fog))
    }

    /// The name of each of the file's animations, in order.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.clips.iter().map(|clip| clip.name.as_deref())
    }

    /// The time of the last key of the animation with this index, unless it cannot be played.
    pub fn duration_seconds(&self, animation: usize) -> Option<f32> {
        let playable = self.clips.get(animation)?.playable.as_ref().ok()?;
        let all = playable.animation.values().flat_map(|channels| channels.all());
        Some(all.map(|keys| keys.end_seconds()).fold(0.0, f32::max))
    }

    /// The models that any of the file's animations moves, hides or deforms, each once. What is
    /// below them moves too.
    pub fn animated(&self) -> impl Iterator<Item = ModelId> {
        self.cast.changed().into_iter()
    }

    /// The most vertices that one call of [`animate`](Self::animate) moves.
    pub fn posed_vertices(&self) -> u64 {
        self.cast.vertices()
    }

    /// Poses the nodes `seconds` into an animation, which by default is the first. With `top`, only
    /// that model, those below it and the joints of their skins are posed.
    ///
    /// No earlier pose shows through. Members of a dynamic batch stay in it, a merged model keeps
    /// the pose in which it was merged, and removed models are skipped. The warnings name the
    /// channels that are not played.
    pub fn animate(
        &self,
        scene: &mut Scene,
        top: Option<ModelId>,
        animation: Option<&Choice>,
        seconds: f32,
    ) -> Result<Vec<Warning>, LoadError> {
        let (index, playable) = self.playable(animation)?;
        if !seconds.is_finite() {
            return Err(LoadError::invalid(&self.path, "the time must be a finite number"));
        }
        self.cast.pose(scene, top, playable.animation.clone(), seconds).map_err(
            |(node, why)| {
                let cause = format!("node {node} cannot be posed at {seconds} s: {why}");
                LoadError::invalid(&self.path, cause).at(format!("animations[{index}]"))
            },
        )?;
        Ok(playable.left_out.clone())
    }

    /// Poses all the nodes as the options ask. A file without animations is the same at any time.
    pub(super) fn play_as_asked(
        &self,
        context: &Context,
        scene: &mut Scene,
    ) -> Result<(), LoadError> {
        let overrides = &context.options.overrides;
        match (overrides.time_seconds, overrides.animation.as_ref()) {
            (None, None) => {}
            (Some(_), None) if self.clips.is_empty() => {}
            (None, choice) => {
                self.playable(choice)?;
                context.warn(&self.path, "", "the animation is not played without a time");
            }
            (Some(seconds), choice) => {
                for warning in self.animate(scene, None, choice, seconds)? {
                    context.warn(&self.path, warning.place, warning.message);
                }
            }
        }
        Ok(())
    }

    /// Multiplies all the lights.
    pub(super) fn expose(&mut self, exposure: f32) {
        self.lights =
            self.lights.iter().map(|&(id, light)| (id, scaled(light, exposure))).collect();
    }

    /// Gives `scene` whatever the file has of a camera, lights and fog.
    pub(super) fn stage(&self, scene: &mut Scene) {
        scene.camera = self.camera(scene).or(scene.camera);
        scene.fog = self.fog(scene).or(scene.fog);
        if !self.lights.is_empty() {
            scene.lights = self.lights(scene);
        }
    }

    fn playable(&self, choice: Option<&Choice>) -> Result<(usize, &Playable), LoadError> {
        if self.clips.is_empty() {
            return Err(LoadError::invalid(&self.path, "the file has no animations"));
        }
        let index = match choice {
            None => 0,
            Some(choice) => {
                let names: Vec<_> = self.animations().map(|name| [name]).enumerate().collect();
                choice::find(&self.path, "animation", choice, &names)?
            }
        };
        Ok((index, self.clips[index].playable.as_ref().map_err(LoadError::clone)?))
    }
}

/// A light at a model's origin that shines along its -z, in the world.
fn carried(light: Light, world: Affine3) -> Light {
    let direction = (-world.matrix3.z_axis).normalize_or(Vec3::NEG_Z);
    match light {
        Light::Directional { color, .. } => Light::Directional { color, direction },
        Light::Point { color, falloff, cone, .. } => {
            let cone = cone.map(|cone| Cone { direction, ..cone });
            Light::Point { color, position: world.translation, falloff, cone }
        }
        Light::Ambient { .. } | Light::Sky { .. } => light,
    }
}

pub(super) fn scaled(mut light: Light, factor: f32) -> Light {
    match &mut light {
        Light::Sky { above, below } => (*above, *below) = (*above * factor, *below * factor),
        Light::Ambient { color }
        | Light::Directional { color, .. }
        | Light::Point { color, .. } => {
            *color *= factor;
        }
    }
    light
}
