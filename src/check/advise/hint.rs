//! A quick guess, from draw lists alone, of whether advice is worth asking for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::models::{Likeness, materials_of};
use crate::draw::{DrawList, Reason, Space, SpriteBreak, State, TextureMode};
use crate::scene::Scene;

/// The most work, over all frames and counted in pixels, for which advice takes a blink.
const QUICK_WORK: u64 = 1 << 20;
const TRIANGLE_WORK: u64 = 32;
const OBJECT_WORK: u64 = 1024;

/// What the frames that have been looked at suggest.
#[derive(Default)]
pub(crate) struct Hint {
    /// Whether two calls of some frame are alike enough to become one. It proves nothing.
    pub calls_are_alike: bool,
    /// That of the busiest frame.
    work: u64,
}

impl Hint {
    pub fn look_at(&mut self, scene: &Scene, list: &DrawList) {
        self.calls_are_alike =
            self.calls_are_alike || models_repeat(scene, list) || sprites_repeat(list);
        let images = list.items().iter().filter_map(|item| Some(&list.texture(item)?.image));
        let images = BTreeMap::from_iter(images.map(|image| (Arc::as_ptr(image), image.size())));
        let pixels: usize = images.values().chain([&list.size()]).map(|size| size.pixels()).sum();
        let objects = list.items().len().max(scene.model_count() + scene.sprites.len());
        let triangles = list.stats().triangles.saturating_mul(TRIANGLE_WORK);
        let work = triangles.saturating_add(pixels as u64 + objects as u64 * OBJECT_WORK);
        self.work = self.work.max(work);
    }

    /// Whether a scene of this many frames is small enough to ask for advice instead of guessing.
    pub fn is_quick_to_prove(&self, frames: usize) -> bool {
        self.work.saturating_mul(frames as u64) <= QUICK_WORK
    }
}

/// Whether equal materials are drawn by separate calls that have room to spare.
fn models_repeat(scene: &Scene, list: &DrawList) -> bool {
    let roomy = list.calls().iter().filter(|call| 2 * call.triangles <= scene.limits.triangles());
    let firsts = roomy.filter_map(|call| list.items_of(call).first());
    let firsts = firsts.filter(|item| list.state(item).space == Space::World);
    let (mut likeness, mut models, mut met) =
        (Likeness::default(), BTreeSet::new(), BTreeSet::new());
    let alone = firsts.filter(|item| models.insert(item.model)).map(|item| &scene.tree[item.model]);
    alone.filter(|node| node.membership.is_none()).any(|node| {
        let mut classes =
            Vec::from_iter(materials_of(node).into_iter().map(|one| likeness.class_of(one)));
        // A receiver has several parts of one material only because they are full.
        if node.merged.is_some() {
            classes = BTreeSet::from_iter(classes).into_iter().collect();
        }
        classes.into_iter().any(|class| !met.insert(class))
    })
}

/// Whether a state comes again, but for its texture, with nothing between that must stay.
fn sprites_repeat(list: &DrawList) -> bool {
    let mut met: Vec<(bool, &State)> = Vec::new();
    for call in list.calls() {
        let state = &list.states()[call.state as usize];
        let is_label = state.texture_mode == TextureMode::AlphaOnly;
        if state.space != Space::Screen || state.stencil.set != 0 || is_label {
            continue;
        }
        if let Reason::BatchingOff
        | Reason::Sprite(
            SpriteBreak::CustomCommand(_) | SpriteBreak::VertexLimit(_) | SpriteBreak::Stencil(_),
        ) = call.reason
        {
            met.clear();
        }
        let textured = state.texture.is_some();
        let is_alike = |&(other_textured, other): &(bool, &State)| {
            (textured, state.blend, state.stencil, &state.stands_in_for)
                == (other_textured, other.blend, other.stencil, &other.stands_in_for)
        };
        if met.iter().any(is_alike) {
            return true;
        }
        met.push((textured, state));
    }
    false
}
