//! The walk over the tree: children below z 0, then the node, then the other children.
//!
//! The walk keeps its own stack, so a tree may be as deep as it likes.

use alloc::vec::Vec;

use glam::{Affine2, Vec2};

use super::binding::{Bindings, Clipping};
use super::error::{MAX_CLIP_DEPTH, SpritePlanError};
use super::mesher::{Mesher, Placed};
use crate::draw::{Color, Stencil};
use crate::scene::sprite::{Clip, Content, Entry, Node};

/// What a node hands down to the nodes under it.
#[derive(Clone, Copy, Debug)]
struct Inherited {
    to_screen: Affine2,
    /// The product of the cascading colours and opacities.
    cascade: Color,
    /// The plain sum of the positions, which is all that parallax goes by.
    position_sum: Vec2,
    parallax: bool,
    clipping: Clipping,
    clip_depth: u32,
}

/// A list of siblings that the walk is part way through.
#[derive(Debug)]
struct Level {
    next: Option<u32>,
    inherited: Inherited,
    /// Their parent, where it draws among them.
    parent: Option<Placed>,
    /// How many of the parent's parts have been drawn.
    drawn: u32,
    /// A group to enter before the first sibling: a clipping node's slot.
    enters_group: Option<u32>,
    /// How many groups end after the last.
    leaves_groups: u8,
}

impl Level {
    fn new(next: Option<u32>, inherited: Inherited) -> Self {
        Self { next, inherited, parent: None, drawn: 0, enters_group: None, leaves_groups: 0 }
    }
}

/// The walk's stack, kept for its storage.
#[derive(Debug, Default)]
pub(super) struct Levels(Vec<Level>);

pub(super) fn visit<'t>(
    bindings: Bindings<'t>,
    mesher: Mesher<'t, '_>,
    Levels(levels): &mut Levels,
) -> Result<(), SpritePlanError> {
    let top = Inherited {
        to_screen: Affine2::IDENTITY,
        cascade: Color::WHITE,
        position_sum: Vec2::ZERO,
        parallax: false,
        clipping: Clipping::default(),
        clip_depth: 0,
    };
    levels.clear();
    levels.push(Level::new(bindings.tree.first_root, top));
    let mut walk = Walk { bindings, mesher };
    while let Some(level) = levels.last_mut() {
        if let Some(clip) = level.enters_group.take() {
            walk.mesher.queue.enter_group(clip, 0, 0);
        }
        let next = level.next.and_then(|slot| Some((slot, bindings.tree.at(slot)?)));
        walk.draw_parent(level, next.map_or(i32::MAX, |(_, entry)| entry.node.z))?;
        if let Some((slot, entry)) = next {
            level.next = entry.next_sibling;
            if entry.node.visible {
                let (placed, inherited) = place(slot, entry, &level.inherited);
                walk.enter(entry, placed, inherited, levels)?;
            }
        } else {
            (0..level.leaves_groups).for_each(|_| walk.mesher.queue.leave_group());
            levels.pop();
        }
    }
    Ok(())
}

fn place(slot: u32, entry: &Entry, above: &Inherited) -> (Placed, Inherited) {
    let node = &entry.node;
    let mut position = node.position;
    if above.parallax {
        position += above.position_sum * node.parallax_ratio - above.position_sum;
    }
    let mut to_parent = entry.about_anchor;
    to_parent.translation += position;
    let to_screen = above.to_screen * to_parent;

    let own = Color { a: node.color.a * node.opacity, ..node.color };
    let cascading = Color {
        a: if node.cascade_opacity { own.a } else { 1.0 },
        ..if node.cascade_color { own } else { Color::WHITE }
    };
    let (color, clipping) = (own * above.cascade, above.clipping);
    let inherited = Inherited {
        to_screen,
        cascade: cascading * above.cascade,
        position_sum: above.position_sum + position,
        parallax: matches!(node.content, Content::Parallax),
        ..*above
    };
    // A group's own order places the group. Inside it, the node draws at 0 like any other.
    let global_order = if node.group { 0 } else { node.global_order };
    (Placed { slot, to_screen, color, global_order, clipping }, inherited)
}

struct Walk<'t, 'p> {
    bindings: Bindings<'t>,
    mesher: Mesher<'t, 'p>,
}

impl<'t> Walk<'t, '_> {
    fn enter(
        &mut self,
        entry: &'t Entry,
        placed: Placed,
        inherited: Inherited,
        levels: &mut Vec<Level>,
    ) -> Result<(), SpritePlanError> {
        let node = &entry.node;
        if let Content::Clip(clip) = node.content {
            if self.shows_any(entry.first_stencil) {
                return self.enter_clip(entry, placed.slot, clip, inherited, levels);
            }
            // Without a stencil it shows nothing, or if inverted is like a plain node.
            if !clip.inverted {
                return Ok(());
            }
        }
        if node.group {
            self.mesher.queue.enter_group(placed.slot, node.global_order, 0);
        } else if entry.first_child.is_none() {
            return self.draw_parts(entry, &placed, &mut 0, i32::MAX);
        }
        let level = Level::new(entry.first_child, inherited);
        levels.push(Level { parent: Some(placed), leaves_groups: node.group.into(), ..level });
        Ok(())
    }

    /// A clip is a group of two groups: the stencil, which sets this depth's bit wherever the
    /// outer clips let it draw, and then the children, which test that bit too.
    fn enter_clip(
        &mut self,
        entry: &Entry,
        slot: u32,
        clip: Clip,
        outer: Inherited,
        levels: &mut Vec<Level>,
    ) -> Result<(), SpritePlanError> {
        if outer.clip_depth == MAX_CLIP_DEPTH {
            return Err(SpritePlanError::ClipDepth(entry.node.name.clone()));
        }
        let bit = 1 << outer.clip_depth;
        let around = outer.clipping.stencil;
        let value = if clip.inverted { around.value } else { around.value | bit };
        let tested = Stencil { mask: around.mask | bit, value, ..around };
        let children = Clipping { stencil: tested, ..outer.clipping };
        let stencil = Clipping {
            stencil: Stencil { set: bit, ..around },
            stencil_threshold: Some(clip.alpha_threshold),
        };

        self.mesher.queue.enter_group(slot, entry.node.global_order, bit);
        // The last level pushed is the first walked.
        for (first, clipping, leaves_groups) in
            [(entry.first_child, children, 2), (entry.first_stencil, stencil, 1)]
        {
            let inherited = Inherited { clipping, clip_depth: outer.clip_depth + 1, ..outer };
            levels.push(Level {
                enters_group: Some(slot),
                leaves_groups,
                ..Level::new(first, inherited)
            });
        }
        Ok(())
    }

    fn shows_any(&self, first_sibling: Option<u32>) -> bool {
        let at = |slot: Option<u32>| self.bindings.tree.at(slot?);
        let mut siblings = core::iter::successors(at(first_sibling), |one| at(one.next_sibling));
        siblings.any(|sibling| sibling.node.visible)
    }

    /// Draws whatever of the level's parent comes before a child at `z`.
    fn draw_parent(&mut self, level: &mut Level, z: i32) -> Result<(), SpritePlanError> {
        let Some(placed) = &level.parent else { return Ok(()) };
        let Some(entry) = self.bindings.tree.at(placed.slot) else { return Ok(()) };
        self.draw_parts(entry, placed, &mut level.drawn, z)
    }

    fn draw_parts(
        &mut self,
        entry: &'t Entry,
        placed: &Placed,
        drawn: &mut u32,
        up_to_z: i32,
    ) -> Result<(), SpritePlanError> {
        while part_z(&entry.node, *drawn).is_some_and(|z| z <= up_to_z) {
            self.mesher.draw(self.bindings, entry, placed, *drawn)?;
            *drawn += 1;
        }
        Ok(())
    }
}

/// Where one of a node's own parts comes among its children: just before those of this z. A
/// bitmap label has a part for each glyph, and any other node has one.
fn part_z(node: &Node, part: u32) -> Option<i32> {
    match &node.content {
        Content::BitmapLabel(label) => label.glyphs.get(part as usize).map(|glyph| glyph.z),
        _ => (part == 0).then_some(0),
    }
}
