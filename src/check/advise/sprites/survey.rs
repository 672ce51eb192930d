//! Watches the sprites through every frame, to learn which have to keep their order.
//!
//! Nothing batches across the edge of a group or a clip, so each is a fence: one lump among its
//! siblings, with a scope of its own inside. A node therefore has two vertices in the graph. The
//! inner one matters only for a fence, and stands for what the node itself draws.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use glam::Vec2;

use super::coverage::Coverage;
use super::outline::wanderers;
use super::state::{Family, States, TextureKey};
use crate::check::advise::Subject;
use crate::check::advise::entries::{self, SPRITES};
use crate::draw::{DrawList, Name, Space};
use crate::raster::Rasterizer;
use crate::scene::Scene;
use crate::scene::sprite::{Content, Node, NodeId, Parent, SpriteTree};

/// The top of the tree counts as a fence.
const ROOT: u32 = 0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overlaps {
    Keep,
    Ignore,
}

/// What a node hands down to its children that its entry may not say.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stance {
    pub anchor: Vec2,
    pub size: Vec2,
    pub cascade_color: bool,
    pub cascade_opacity: bool,
    pub parallax: bool,
    pub fence: bool,
}

#[derive(Default)]
pub(super) struct Seen {
    pub name: Name,
    pub stance: Stance,
    pub draws: bool,
    /// Its children cannot be parted from it.
    rigid: bool,
    /// The fence that it is inside.
    pub scope: u32,
    /// For its outer and its inner vertex.
    pub looks: [Option<Look>; 2],
}

/// What decides whether two nodes batch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Look {
    Loner,
    Steady(Family, Option<TextureKey>),
    /// A hash of when it changes and to what, and of the latest state.
    Changing(u64, u64),
}

#[derive(Default)]
pub(super) struct Survey {
    /// The root, and then every node that is ever visible, in the order in which they are met.
    pub nodes: Vec<Seen>,
    pub by_name: BTreeMap<Name, u32>,
    /// Vertices, of which the first is drawn no later than the second.
    pub edges: Vec<(u32, u32)>,
    /// Each node with each parent that it has had.
    parents: BTreeSet<(u32, u32)>,
    /// For each scope in which a state comes again, the most calls that it has in a frame.
    pub wasteful: BTreeMap<u32, usize>,
    /// Scopes between which some node moves.
    pub frozen: BTreeSet<u32>,
    /// Each vertex's place among those that draw.
    pub places: BTreeMap<u32, u32>,
    pub frames: u32,
    pub textures_per_call: u32,
}

/// One node's turn in its scope.
struct Turn {
    scope: u32,
    global_order: i32,
    vertex: u32,
    look: Look,
    /// A range of the frame's items in the order of the visit, or `None` for a custom command.
    items: Option<Range<usize>>,
}

enum Visit {
    Enter { id: NodeId, parent: u32, scope: u32 },
    Draw { id: NodeId, node: u32, scope: u32 },
    CloseFence { turn: usize },
}

impl Survey {
    /// `None` if no order could be better.
    pub fn of(subject: &Subject, overlaps: Overlaps) -> Option<Self> {
        let root = Seen { stance: Stance { fence: true, ..Stance::default() }, ..Seen::default() };
        let mut survey = Self { nodes: vec![root], ..Self::default() };
        let (mut states, mut coverage) = Default::default();
        let rasterizer = Some(subject.rasterizer).filter(|_| overlaps == Overlaps::Keep);
        entries::has_key(&subject.draft.file, SPRITES).then_some(())?;
        subject.each_frame(&mut |scene, list| {
            let (mut turns, items) = survey.visit(scene, list, &mut states);
            survey.count_calls(&mut turns);
            survey.note_order(&mut turns, (list, &items), &mut coverage, rasterizer);
            survey.frames += 1;
        })?;
        survey.glue(&wanderers(&subject.draft.file));
        (!survey.wasteful.is_empty()).then_some(survey)
    }

    /// The frame's turns, and its sprites' items in the order of the visit.
    fn visit(
        &mut self,
        scene: &Scene,
        list: &DrawList,
        states: &mut States,
    ) -> (Vec<Turn>, Vec<u32>) {
        let mut drawn = BTreeMap::<&str, Vec<u32>>::new();
        for (index, item) in (0..).zip(list.items()) {
            if list.state(item).space == Space::Screen {
                drawn.entry(&list.sources[item.source as usize].object).or_default().push(index);
            }
        }
        states.sweep();
        self.textures_per_call = scene.limits.textures();
        let (tree, mut turns, mut items) = (&scene.sprites, Vec::<Turn>::new(), Vec::new());
        let mut pending = Vec::new();
        push_below(&mut pending, tree, None, ROOT, ROOT);
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Enter { id, parent, scope } => {
                    let Some(own) = tree.get(id).filter(|own| own.visible) else { continue };
                    let node = self.meet(own, parent, scope);
                    let is_fence = is_fence(own);
                    if is_fence {
                        pending.push(Visit::CloseFence { turn: turns.len() });
                        let (global_order, items) = (own.global_order, Some(items.len()..0));
                        let (vertex, look) = (2 * node, self.wear(2 * node, Look::Loner));
                        turns.push(Turn { scope, global_order, vertex, look, items });
                    }
                    let scope = if is_fence { node } else { scope };
                    push_below(&mut pending, tree, Some(id), node, scope);
                }
                Visit::Draw { id, node, scope } => {
                    let Some(own) = tree.get(id) else { continue };
                    let (vertex, first) = (2 * node + u32::from(scope == node), items.len());
                    let mut look =
                        matches!(own.content, Content::CustomCommand).then_some(Look::Loner);
                    let is_command = look.is_some();
                    for &index in drawn.get(&*own.name).into_iter().flatten() {
                        let item = (list, &list.items()[index as usize]);
                        let state = states.of((tree, own), item, self.textures_per_call);
                        let state = state.map(|(family, texture)| Look::Steady(family, texture));
                        look = Some(self.wear(vertex, state.unwrap_or(Look::Loner)));
                        items.push(index);
                    }
                    let Some(look) = look else { continue };
                    self.wear(vertex, look);
                    let global_order = if own.group { 0 } else { own.global_order };
                    let items = (!is_command).then_some(first..items.len());
                    turns.push(Turn { scope, global_order, vertex, look, items });
                }
                Visit::CloseFence { turn } => {
                    turns[turn].items.iter_mut().for_each(|range| range.end = items.len());
                }
            }
        }
        (turns, items)
    }

    /// The number of a visible node.
    fn meet(&mut self, own: &Node, parent: u32, scope: u32) -> u32 {
        let stance = Stance {
            anchor: own.anchor,
            size: own.content_size.unwrap_or_else(|| own.content.size()),
            cascade_color: own.cascade_color,
            cascade_opacity: own.cascade_opacity,
            parallax: matches!(own.content, Content::Parallax),
            fence: is_fence(own),
        };
        let node = self.by_name.get(&own.name).copied().unwrap_or_else(|| {
            self.by_name.insert(own.name.clone(), self.nodes.len() as u32);
            self.nodes.push(Seen { name: own.name.clone(), stance, scope, ..Seen::default() });
            self.nodes.len() as u32 - 1
        });
        let seen = &mut self.nodes[node as usize];
        let pivot = |stance: Stance| Stance {
            anchor: stance.anchor * stance.size,
            size: Vec2::ZERO,
            ..stance
        };
        // A label's glyphs draw among its children.
        seen.rigid |=
            pivot(seen.stance) != pivot(stance) || matches!(own.content, Content::BitmapLabel(_));
        if seen.scope != scope || seen.stance.fence != stance.fence {
            self.frozen.extend([seen.scope, scope, node]);
        }
        self.parents.insert((parent, node));
        node
    }

    /// Notes that a vertex draws with this look, which it returns.
    fn wear(&mut self, vertex: u32, look: Look) -> Look {
        let place = self.places.len() as u32;
        self.places.entry(vertex).or_insert(place);
        let seen = &mut self.nodes[vertex as usize / 2];
        seen.draws = true;
        let worn = &mut seen.looks[vertex as usize % 2];
        *worn = Some(match *worn {
            Some(Look::Changing(history, latest)) if latest == hash(look) => {
                Look::Changing(history, latest)
            }
            Some(old) if old != look => Look::Changing(hash((old, self.frames)), hash(look)),
            _ => look,
        });
        look
    }

    fn count_calls(&mut self, turns: &mut [Turn]) {
        turns.sort_by_key(|turn| turn.scope);
        for turns in turns.chunk_by(|a, b| a.scope == b.scope) {
            let calls = turns.chunk_by(|a, b| a.look == b.look && a.look != Look::Loner);
            let looks: Vec<_> = calls.map(|call| call[0].look).collect();
            let kinds = |look: &Look| match *look {
                Look::Steady(family, _) if self.textures_per_call > 1 => Look::Steady(family, None),
                other => other,
            };
            let mut met = BTreeSet::new();
            if looks.iter().any(|look| *look != Look::Loner && !met.insert(kinds(look))) {
                let most = self.wasteful.entry(turns[0].scope).or_default();
                *most = looks.len().max(*most);
            }
        }
    }

    /// Without a rasterizer, overlaps do not count.
    fn note_order(
        &mut self,
        turns: &mut [Turn],
        (list, items): (&DrawList, &[u32]),
        coverage: &mut Coverage,
        rasterizer: Option<&Rasterizer>,
    ) {
        let earlier = self.edges.len();
        // A custom command may draw anything, so nothing passes it.
        for turns in turns.chunk_by(|a, b| a.scope == b.scope) {
            let commands = turns.iter().filter(|turn| turn.items.is_none());
            let stretches: Vec<_> = turns.split_inclusive(|turn| turn.items.is_none()).collect();
            for (at, command) in commands.enumerate() {
                let after = stretches.get(at + 1).copied().unwrap_or_default();
                self.edges.extend(stretches[at].iter().map(|turn| (turn.vertex, command.vertex)));
                self.edges.extend(after.iter().map(|turn| (command.vertex, turn.vertex)));
            }
        }
        if let Some(rasterizer) = rasterizer {
            // Sorting by global order keeps the order between nodes that differ in it.
            let sequence = |turn: &Turn| (turn.scope, turn.global_order);
            turns.sort_by_key(sequence);
            coverage.start_frame(list, rasterizer);
            for turns in turns.chunk_by(|a, b| sequence(a) == sequence(b)) {
                coverage.start_sequence();
                for turn in turns.iter().filter(|_| turns.len() > 1) {
                    let own = items[turn.items.clone().unwrap_or_default()].iter();
                    let own = own.map(|&index| &list.items()[index as usize]);
                    let found = &mut |below| self.edges.push((below, turn.vertex));
                    coverage.cover(turn.vertex, list, own, found);
                }
            }
        }
        // Most frames repeat the last one's edges.
        if earlier > 0 {
            self.edges.sort();
            self.edges.dedup();
        }
    }

    /// Ties into its parent's layer each node that cannot leave it, with all below it.
    fn glue(&mut self, wanderers: &BTreeSet<Name>) {
        let is_tied = |&&(parent, node): &&(u32, u32)| {
            self.nodes[parent as usize].rigid || wanderers.contains(&self.nodes[node as usize].name)
        };
        let mut pending: Vec<_> = self.parents.iter().filter(is_tied).copied().collect();
        let mut tied = BTreeSet::new();
        while let Some((parent, node)) = pending.pop() {
            let above = 2 * parent + u32::from(self.nodes[parent as usize].stance.fence);
            self.edges.extend([(above, 2 * node), (2 * node, above)]);
            if !self.nodes[node as usize].stance.fence && tied.insert(node) {
                pending.extend(self.parents.range((node, 0)..(node + 1, 0)));
            }
        }
    }
}

/// Stacks a node's children and its own turn, so that they come off in the order of the visit.
fn push_below(
    pending: &mut Vec<Visit>,
    tree: &SpriteTree,
    id: Option<NodeId>,
    node: u32,
    scope: u32,
) {
    let (first, mut own) = (pending.len(), id.map(|id| Visit::Draw { id, node, scope }));
    for id in tree.children(id.map_or(Parent::Root, Parent::Node)) {
        pending.extend(own.take_if(|_| tree.get(id).is_some_and(|child| child.z >= 0)));
        pending.push(Visit::Enter { id, parent: node, scope });
    }
    pending.extend(own);
    pending[first..].reverse();
}

fn is_fence(node: &Node) -> bool {
    node.group || matches!(node.content, Content::Clip(_))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
