//! A quick guess, from one draw list, of whether advice is worth asking for.

use std::collections::BTreeSet;

use super::models::{Likeness, materials_of};
use crate::draw::{DrawList, Reason, Space, SpriteBreak, State, TextureMode};
use crate::scene::Scene;

/// Whether two of the frame's calls are alike enough to become one. It proves nothing.
pub(crate) fn may_save_calls(scene: &Scene, list: &DrawList) -> bool {
    models_repeat(scene, list) || sprites_repeat(list)
}

/// Whether equal materials are drawn by separate calls that have room to spare.
fn models_repeat(scene: &Scene, list: &DrawList) -> bool {
    let roomy = list.calls().iter().filter(|call| 2 * call.triangles <= scene.limits.triangles());
    let firsts = roomy.filter_map(|call| list.items_of(call).first());
    let firsts = firsts.filter(|item| list.state(item).space == Space::World);
    let (mut likeness, mut models, mut met) =
        (Likeness::default(), BTreeSet::new(), BTreeSet::new());
    let alone = firsts.filter(|item| models.insert(item.model)).map(|item| &scene.tree[item.model]);
    let mut materials = alone.filter(|node| node.membership.is_none()).flat_map(materials_of);
    materials.any(|material| !met.insert(likeness.class_of(material)))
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
