//! Model files that a scene includes with their nodes, and the step that animates them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::budget::{Cost, geometry_bytes, merge_bytes};
use super::builder::{Builder, NamedBy};
use super::count::Entry;
use super::names::Node;
use crate::format::input::{Choice, LoadOptions, Overrides};
use crate::format::model::{Included, ModelFile};
use crate::format::scene_file::json::{Offset, Result, excerpt};
use crate::format::scene_file::spec::include::{Animate, Include, Pose};
use crate::format::scene_file::spec::{model, value::Ref};
use crate::scene::{AutoBatch, Counts, Model, ModelId, SceneError};

/// Posing this many vertices takes about as long as editing one node.
const VERTICES_PER_EDIT: u64 = 4;

/// One use of a model file.
pub struct Inclusion {
    /// Where the scene file asks for it.
    pub at: Offset,
    pub nodes: Included,
    node_count: u64,
    animation: Option<Choice>,
    pub names_camera: bool,
    pub lights: Option<bool>,
    /// Whether its posed meshes have been charged. A new pose takes the old one's place.
    posed: bool,
}

#[derive(Default)]
pub struct Includes {
    /// The entry whose file gives the scene its defaults.
    pub level: Option<Offset>,
    /// In the order in which they were added.
    pub all: Vec<Inclusion>,
    /// Indices into `all`, for including models and for the nodes that they brought.
    by_holder: BTreeMap<ModelId, usize>,
    by_node: BTreeMap<ModelId, usize>,
    files: BTreeMap<PathBuf, Vec<(LoadOptions, Rc<ModelFile>)>>,
    /// The bytes of the meshes that have been posed since the last frame.
    pub newly_posed_bytes: u64,
}

impl Builder<'_> {
    /// The options for a model file. The caller's come first, then its own, then the scene's.
    pub fn options_for(&self, pose: &Pose) -> LoadOptions {
        let (given, poses) = (&self.options.overrides, [pose, &self.spec.pose]);
        let time_seconds = given.time_seconds.or(poses.iter().find_map(|pose| Some(*pose.time?)));
        let overrides = Overrides {
            time_seconds,
            // Without a time it only says what steps play.
            animation: self.animation_of(pose).filter(|_| time_seconds.is_some()),
            default_size: given.default_size,
            ..Overrides::default()
        };
        let color_space = Some(self.space());
        LoadOptions { color_space, overrides, scene: None, camera: None, ..self.options.clone() }
    }

    fn animation_of(&self, pose: &Pose) -> Option<Choice> {
        let own = pose.animation.as_ref().or(self.spec.pose.animation.as_ref());
        self.options.overrides.animation.clone().or(own.map(|key| key.0.clone()))
    }

    pub fn include_options(&self, spec: &Include) -> LoadOptions {
        let (mut options, given) = (self.options_for(&spec.pose), self.options);
        let is_level = self.includes.level == Some(spec.at);
        let flag = |flag: &Option<Choice>| flag.clone().filter(|_| is_level);
        options.scene = flag(&given.scene).or(spec.scene.as_ref().map(|key| key.0.clone()));
        options.camera = flag(&given.camera).or(spec.camera.as_ref().map(|key| key.0.clone()));
        let exposure = spec.exposure.map(|key| key.value).or(self.spec.exposure);
        options.overrides.exposure = given.overrides.exposure.or(exposure.map(|key| key.0));
        let has_own = matches!(self.spec.settings.camera.0, Some(Some(_)));
        let looks_through =
            flag(&given.camera).is_some() || (!has_own && (is_level || spec.camera.is_some()));
        options.overrides.auto_camera = given.overrides.auto_camera || !looks_through;
        options
    }

    /// Reads a file once for each way of loading it, so that its uses share meshes and materials.
    pub fn open(&mut self, file: &Ref, options: LoadOptions) -> Result<Rc<ModelFile>> {
        let path = self.path(file)?;
        let opened = self.includes.files.entry(path.clone()).or_default();
        let same = |(old, _): &&(LoadOptions, _)| {
            (&old.scene, &old.camera, &old.overrides)
                == (&options.scene, &options.camera, &options.overrides)
        };
        if let Some((_, found)) = opened.iter().find(same) {
            return Ok(found.clone());
        }
        let read = Rc::new(ModelFile::open(&path, &options).named_by(file)?);
        opened.push((options, read.clone()));
        self.budget.spend(Cost::Bytes, read.decoded_bytes(), file.at)?;
        self.warnings.pass_on(read.warnings().iter().cloned());
        Ok(read)
    }

    /// An entry's file, and the time that its nodes have yet to be posed at. Entries at different
    /// times can then share one reading, unless a merge will freeze their nodes as they are added.
    fn file_of(&mut self, spec: &model::Model, file: &Ref) -> Result<(Rc<ModelFile>, Option<f32>)> {
        let options = self.include_options(&spec.include);
        let is_level = self.includes.level == Some(spec.include.at);
        if !is_level {
            let mut shared = options.clone();
            (shared.overrides.time_seconds, shared.overrides.animation) = (None, None);
            let read = self.open(file, shared)?;
            if self.merged_on_arrival(spec, &read) == 0 {
                return Ok((read, options.overrides.time_seconds));
            }
        }
        Ok((self.open(file, options)?, None))
    }

    /// The bytes that automatic batching copies for each use of a file.
    fn merged_on_arrival(&self, spec: &model::Model, file: &ModelFile) -> u64 {
        let modes = spec.cycle.iter().chain([&spec.values]).map(|values| values.auto_batch);
        let modes: Vec<_> = modes.map(|mode| mode.or(spec.values.auto_batch)).collect();
        let merges = |node: &&Model| {
            let mode = |given: &Option<model::AutoBatch>| {
                self.automatic.mode(given.map(|mode| mode.0), node.auto_batch)
            };
            modes.iter().map(mode).any(|mode| mode == AutoBatch::Static)
        };
        let nodes = file.scene().models().map(|(_, node)| node);
        nodes.filter(merges).map(merge_bytes).fold(0, u64::saturating_add)
    }

    /// Charges all that the files in an entry and below it will add, before any of it is.
    pub fn spend_on_files(&mut self, spec: &model::Model, parents: u64) -> Result<()> {
        if let Some(at) = spec.include.stray_key() {
            return at.fail("this key goes with a `file`");
        }
        let uses = parents.saturating_mul(spec.copies());
        if let Some(file) = &spec.include.file {
            let (read, _) = self.file_of(spec, file)?;
            let nodes = uses.saturating_mul(read.scene().model_count() as u64);
            self.budget.spend_nodes(nodes, file.at)?;
            let merged = uses.saturating_mul(self.merged_on_arrival(spec, &read));
            self.budget.spend(Cost::Bytes, merged, file.at)?;
        }
        spec.children.iter().try_for_each(|child| self.spend_on_files(child, uses))
    }

    /// Adds the nodes of an entry's file, if it has one, below `holder`.
    pub fn include(
        &mut self,
        spec: &model::Model,
        mode: Option<AutoBatch>,
        suffix: &str,
        holder: ModelId,
    ) -> Result<()> {
        let Include { file: Some(file), prefix, .. } = &spec.include else { return Ok(()) };
        let ((read, time), at) = (self.file_of(spec, file)?, file.at);
        let prefix = prefix.as_ref().map_or("", |prefix| prefix.as_str());
        let name_of = |node: &Model| format!("{prefix}{}{suffix}", node.name);
        let taken = |name: &dyn std::fmt::Display| {
            let name = excerpt(&name.to_string());
            at.fault(format_args!(
                "the file's node `{name}` has a name that is taken: add a `prefix`"
            ))
        };
        let mut names = read.scene().models().map(|(_, node)| name_of(node));
        if let Some(name) = names.find(|name| self.scene.sprites.find(name).is_some()) {
            return Err(taken(&name));
        }
        let adapt = |node: &mut Model| {
            node.name = name_of(node).into();
            node.auto_batch = self.automatic.mode_of(&node.name, mode, node.auto_batch);
        };
        let nodes =
            read.add_to(&mut self.scene, Some(holder), adapt).map_err(|error| match error {
                SceneError::DuplicateName(name) => taken(&name),
                other => at.fault(other),
            })?;
        let index = self.includes.all.len();
        self.includes.by_holder.insert(holder, index);
        for id in nodes.models() {
            let name = self.scene.model(id).map(|node| node.name.clone()).unwrap_or_default();
            self.includes.by_node.insert(id, index);
            self.note_added(&name, Node::Model(id), at)?;
        }
        for material in read.materials() {
            self.library.materials.offer(format!("{prefix}{}", material.name), material);
        }
        let time = time.filter(|_| nodes.animations().len() > 0);
        self.includes.all.push(Inclusion {
            at: spec.include.at,
            nodes,
            node_count: read.scene().model_count() as u64,
            animation: self.animation_of(&spec.include.pose),
            names_camera: spec.include.camera.is_some(),
            lights: spec.include.lights.map(|key| key.value),
            posed: false,
        });
        time.map_or(Ok(()), |time| self.pose(index, None, None, time, at))
    }

    pub fn animate(&mut self, spec: &Animate) -> Result<()> {
        let mut targets = Vec::new();
        match &spec.node {
            None => {
                let files = self.includes.all.iter().enumerate();
                let animated = files.filter(|(_, file)| file.nodes.animations().len() > 0);
                targets.extend(animated.map(|(index, _)| (index, None)));
                self.budget.spend(Cost::Edits, self.includes.all.len() as u64, spec.at)?;
                if targets.is_empty() {
                    return spec.at.fail("no model has a `file` with an animation");
                }
            }
            Some(name) => {
                for id in self.models(std::slice::from_ref(name))? {
                    let whole = self.includes.by_holder.get(&id).map(|&index| (index, None));
                    let part = self.includes.by_node.get(&id).map(|&index| (index, Some(id)));
                    targets.push(whole.or(part).ok_or_else(|| {
                        let own = excerpt(name);
                        name.at.fault(format_args!("`{own}` has no `file`, and came from none"))
                    })?);
                }
            }
        }
        let animation = spec.animation.as_ref().map(|choice| &choice.0);
        for (turn, (index, top)) in targets.into_iter().enumerate() {
            let time = spec.time + spec.stagger * turn as f32;
            if !time.is_finite() {
                return spec.at.fail("the staggered time is too large for 32 bits");
            }
            self.pose(index, top, animation, time, spec.at)?;
        }
        Ok(())
    }

    fn pose(
        &mut self,
        index: usize,
        top: Option<ModelId>,
        animation: Option<&Choice>,
        seconds: f32,
        at: Offset,
    ) -> Result<()> {
        let file = &mut self.includes.all[index];
        let vertices = file.nodes.posed_vertices();
        let bytes = geometry_bytes(Counts { triangles: 2 * vertices, vertices });
        self.budget.spend(Cost::Edits, file.node_count + vertices / VERTICES_PER_EDIT, at)?;
        if !std::mem::replace(&mut file.posed, true) {
            self.budget.spend(Cost::Bytes, bytes, at)?;
        }
        self.includes.newly_posed_bytes += bytes;
        let animation = animation.or(file.animation.as_ref());
        let posed = file.nodes.animate(&mut self.scene, top, animation, seconds);
        self.warnings.pass_on(posed.map_err(|error| at.names_bad_file(&error))?);
        Ok(())
    }
}
