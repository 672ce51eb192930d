//! A file's animations. A bad one is an error only when it is played.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    sync::Arc,
};

use glam::{Mat3, Vec3};

use super::{
    accessor::{Accessor, Rows},
    file::File,
    hierarchy::{Hierarchy, stored_transform},
    json::{self, Int},
};
use crate::{
    format::{
        input::{LoadError, Warning, json_cause},
        model::included::{Clip, Playable},
    },
    scene::{
        Transform,
        animation::{Animation, Driven, Interpolation, Keys, Rig, RigNode, Times},
    },
};

/// Where a pointer finds whether a node shows.
const VISIBLE: &str = "extensions/KHR_node_visibility/visible";

/// A skin cannot undo a scale smaller than this.
const LEAST_UNDONE_SCALE: f32 = 1e-3;

#[derive(Default)]
pub(super) struct Animations {
    pub clips: Vec<Clip>,
    driven: BTreeMap<u32, Driven>,
    /// The nodes that an animation flattens or turns inside out.
    collapsing: BTreeSet<u32>,
}

impl Animations {
    pub fn read(file: &File) -> Self {
        let mut reader = Reader { file, numbers: BTreeMap::new(), times: BTreeMap::new() };
        let mut all = Self::default();
        for (index, raw) in file.json.animations.iter().enumerate() {
            let playable = reader.animation(raw.get(), index);
            match &playable {
                Ok(playable) => all.note(&playable.animation),
                Err(error) => {
                    let message = format_args!("the animation cannot be played: {}", error.cause());
                    file.warn(&error.place().path, message);
                }
            }
            let name = serde_json::from_str(raw.get()).ok().and_then(|n: json::Named| n.name);
            all.clips.push(Clip { name, playable });
        }
        all
    }

    fn note(&mut self, animation: &Animation) {
        for (&node, channels) in animation {
            let driven = self.driven.entry(node).or_default();
            driven.translation |= channels.translation.is_some();
            driven.rotation |= channels.rotation.is_some();
            driven.scale |= channels.scale.is_some();
            driven.visible |= channels.visible.is_some();
            driven.weights |= channels.weights.is_some();
            if channels.scale.as_ref().is_some_and(|keys| keys.least() < LEAST_UNDONE_SCALE) {
                self.collapsing.insert(node);
            }
        }
    }

    pub fn driven(&self, node: Int) -> Driven {
        self.driven.get(&node.0).copied().unwrap_or_default()
    }

    pub fn collapses(&self, node: Int) -> bool {
        self.collapsing.contains(&node.0)
    }

    /// A node's transform at rest. glTF forbids a matrix on a node that is animated, but exporters
    /// write one, so it is taken apart for the keys to replace its parts.
    pub fn rest(&self, file: &File, node: Int) -> Transform {
        let json = &file.json.nodes[node.get()];
        let (stored, driven) = (stored_transform(json), self.driven(node));
        if json.matrix.is_none() || !(driven.rotation || driven.scale) {
            return stored;
        }
        let Mat3 { x_axis, y_axis, z_axis } = stored.rotation;
        let side = if stored.rotation.determinant() < 0.0 { -1.0 } else { 1.0 };
        let rotation = Mat3::from_cols(
            (x_axis * side).normalize_or(Vec3::X),
            y_axis.normalize_or(Vec3::Y),
            z_axis.normalize_or(Vec3::Z),
        );
        let scale = Vec3::new(x_axis.length() * side, y_axis.length(), z_axis.length());
        Transform { rotation, scale, ..stored }
    }

    /// Every node of a file that has skins or animations, and none of any other.
    pub fn rig(&self, file: &File, hierarchy: &Hierarchy) -> Result<Rig, LoadError> {
        let is_needed = !(file.json.skins.is_empty() && self.clips.is_empty());
        let count = if is_needed { file.json.nodes.len() } else { 0 };
        file.spend::<RigNode>(count, "nodes")?;
        let node = |node| RigNode {
            parent: hierarchy.parent(node).map(|parent| parent.0),
            rest: self.rest(file, node),
            visible_at_rest: file.json.nodes[node.get()].is_visible(),
        };
        Ok((0..count as u32).map(Int).map(node).collect())
    }
}

/// Reads each accessor once, however many channels share it.
struct Reader<'a> {
    file: &'a File<'a>,
    /// By accessor, and the numbers in each of its elements.
    numbers: BTreeMap<(Int, usize), Arc<[f32]>>,
    times: BTreeMap<Int, Times>,
}

impl Reader<'_> {
    fn animation(&mut self, text: &str, index: usize) -> Result<Playable, LoadError> {
        let file = self.file;
        let mut parser = serde_json::Deserializer::from_str(text);
        let json: json::Animation =
            serde_path_to_error::deserialize(&mut parser).map_err(|error| {
                let at = format!("animations[{index}].{}", error.path());
                file.invalid(at.trim_end_matches('.'), json_cause(error.inner()))
            })?;
        let (mut animation, mut left_out) = (Animation::new(), Vec::new());
        for (number, channel) in json.channels.iter().enumerate() {
            let at = format_args!("animations[{index}].channels[{number}]");
            let mut leave_out = |why: &dyn Display| {
                let message = format_args!("the channel is not played: {why}");
                left_out.push(Warning::new(&file.path, message).at(at.to_string()));
            };
            let Some((node, path)) = target(&channel.target) else {
                if let Some(json::Pointer { pointer }) = &channel.target.extensions.pointer {
                    leave_out(&format_args!(
                        "{pointer} is not a node's transform, weights or visibility"
                    ));
                }
                continue;
            };
            let targets = morph_targets(file, file.item(&file.json.nodes, "node", node, at)?);
            let channels = animation.entry(node.0).or_default();
            let (slot, components, width) = match path {
                "translation" => (&mut channels.translation, 3, 3),
                "rotation" => (&mut channels.rotation, 4, 4),
                "scale" => (&mut channels.scale, 3, 3),
                VISIBLE => (&mut channels.visible, 1, 1),
                "weights" if targets > 0 => (&mut channels.weights, 1, targets),
                "weights" => {
                    leave_out(&format_args!("node {node} has no morph targets"));
                    continue;
                }
                _ => {
                    leave_out(&format_args!("a node has no {path:?}"));
                    continue;
                }
            };
            if slot.is_some() {
                leave_out(&format_args!("an earlier one has the {path} of node {node}"));
                continue;
            }
            let Some(sampler) = json.samplers.get(channel.sampler.get()) else {
                let (sampler, count) = (channel.sampler, json.samplers.len());
                let cause = format!("there is no sampler {sampler}: the animation has {count}");
                return Err(file.invalid(at, cause));
            };
            let at = format_args!("animations[{index}].samplers[{}]", channel.sampler);
            *slot = Some(self.keys(sampler, components, width, at)?);
            // Channels can share their keys, and each one's are searched for the least scale.
            file.spend::<u8>(self.numbers[&(sampler.output, components)].len() / 16, at)?;
        }
        Ok(Playable { animation: Arc::new(animation), left_out })
    }

    fn keys(
        &mut self,
        sampler: &json::AnimationSampler,
        components: usize,
        width: usize,
        at: impl Display + Copy,
    ) -> Result<Keys, LoadError> {
        let file = self.file;
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => {
                let cause = format!("{other:?} is not STEP, LINEAR or CUBICSPLINE");
                return Err(file.invalid(format_args!("{at}.interpolation"), cause));
            }
        };
        if !self.times.contains_key(&sampler.input) {
            let at = format_args!("{at}.input");
            let times = Times::new(self.numbers(sampler.input, 1, at)?);
            self.times.insert(sampler.input, times.map_err(|cause| file.invalid(at, cause))?);
        }
        let at = format_args!("{at}.output");
        let values = self.numbers(sampler.output, components, at)?;
        Keys::new(self.times[&sampler.input].clone(), values, width, interpolation)
            .map_err(|cause| file.invalid(at, cause))
    }

    fn numbers(
        &mut self,
        index: Int,
        components: usize,
        at: impl Display + Copy,
    ) -> Result<Arc<[f32]>, LoadError> {
        if let Some(known) = self.numbers.get(&(index, components)) {
            return Ok(known.clone());
        }
        let file = self.file;
        file.item(&file.json.accessors, "accessor", index, at)?;
        let numbers = Accessor::new(file, index, at).and_then(|accessor| match components {
            1 => accessor.exact_floats::<1>(Rows::All).map(Vec::into_flattened),
            3 => accessor.exact_floats::<3>(Rows::All).map(Vec::into_flattened),
            _ => accessor.exact_floats::<4>(Rows::All).map(Vec::into_flattened),
        });
        let numbers: Arc<[f32]> = numbers.map_err(|error| file.placed_at(at, &error))?.into();
        if let Some(number) = numbers.iter().position(|number| !number.is_finite()) {
            let element = number / components;
            return Err(file.invalid(at, format_args!("element {element} is not finite")));
        }
        self.numbers.insert((index, components), numbers.clone());
        Ok(numbers)
    }
}

/// The node and the property that a channel drives, which `KHR_animation_pointer` may name.
fn target(target: &json::ChannelTarget) -> Option<(Int, &str)> {
    let Some(json::Pointer { pointer }) = &target.extensions.pointer else {
        return Some((target.node?, &target.path));
    };
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((Int(node.parse().ok()?), path)).filter(|_| path == VISIBLE || !path.contains('/'))
}

fn morph_targets(file: &File, node: &json::Node) -> usize {
    let mesh = node.mesh.and_then(|mesh| file.json.meshes.get(mesh.get()));
    let primitives = mesh.map_or(&[][..], |mesh| &mesh.primitives);
    // Exporters leave the targets out of a primitive that none of them moves.
    primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
}
