//! The frame's commands: batches and groups, in the order of the visit and then in sorted order.

use alloc::vec::Vec;
use core::ops::Range;

use super::binding::{Clipping, Drawer};

/// One sprite, glyph, tile or node's triangles in the list's stream. It becomes one item.
#[derive(Debug)]
pub(super) struct Patch {
    /// An index into the list's sources.
    pub source: u32,
    pub drawer: Drawer,
    /// A tile's number, or -1.
    pub instance: i32,
    pub triangles: Range<u32>,
    pub vertices: Range<u32>,
}

/// A node that ends the open batch without drawing.
#[derive(Clone, Copy, Debug)]
pub(super) enum Barrier {
    Group(u32),
    CustomCommand(u32),
}

/// Consecutive patches with one state.
#[derive(Debug)]
pub(super) struct Batch {
    pub patches: Range<u32>,
    pub vertices: u32,
    pub first: Drawer,
    pub clipping: Clipping,
    pub global_order: i32,
    pub group: u32,
    /// The first barrier that the visit met since the batch before.
    pub barrier: Option<Barrier>,
    /// Whether the batch before had no room for its first texture.
    pub needs_texture: bool,
}

#[derive(Debug)]
struct Group {
    /// The node that opened it, or `None` for the whole frame.
    slot: Option<u32>,
    parent: u32,
    /// The stencil bit that its clipping node needs cleared, if any.
    clear_stencil: u8,
    /// Its commands, once they are sorted. They are used up as they are put in order.
    commands: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
enum Member {
    Batch(u32),
    Group(u32),
}

#[derive(Debug)]
struct Command {
    /// The group that it is in, its global order, and its place in the visit.
    key: (u32, i32, u32),
    member: Member,
}

/// A batch in its final place.
#[derive(Debug)]
pub(super) struct Scheduled {
    pub batch: u32,
    pub clear_stencil: u8,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    pub patches: Vec<Patch>,
    pub batches: Vec<Batch>,
    pub schedule: Vec<Scheduled>,
    groups: Vec<Group>,
    commands: Vec<Command>,
    current_group: u32,
    barrier: Option<Barrier>,
}

impl Queue {
    pub fn reset(&mut self) {
        self.patches.clear();
        self.batches.clear();
        self.schedule.clear();
        self.groups.clear();
        self.commands.clear();
        self.groups.push(Group { slot: None, parent: 0, clear_stencil: 0, commands: 0..0 });
        (self.current_group, self.barrier) = (0, None);
    }

    /// The last batch, unless a barrier has closed it.
    pub fn open_batch(&self) -> Option<&Batch> {
        self.batches.last().filter(|_| self.barrier.is_none())
    }

    pub fn begin_batch(
        &mut self,
        first: Drawer,
        clipping: Clipping,
        global_order: i32,
        needs_texture: bool,
    ) {
        self.enqueue(Member::Batch(self.batches.len() as u32), global_order);
        let next = self.patches.len() as u32;
        self.batches.push(Batch {
            patches: next..next,
            vertices: 0,
            first,
            clipping,
            global_order,
            group: self.current_group,
            barrier: self.barrier.take(),
            needs_texture,
        });
    }

    /// Adds to the last batch.
    pub fn push_patch(&mut self, patch: Patch) {
        if let Some(batch) = self.batches.last_mut() {
            batch.patches.end += 1;
            batch.vertices += patch.vertices.len() as u32;
            self.patches.push(patch);
        }
    }

    pub fn close_batch(&mut self, barrier: Barrier) {
        self.barrier.get_or_insert(barrier);
    }

    pub fn enter_group(&mut self, slot: u32, global_order: i32, clear_stencil: u8) {
        let (group, parent) = (self.groups.len() as u32, self.current_group);
        self.close_batch(Barrier::Group(slot));
        self.enqueue(Member::Group(group), global_order);
        self.groups.push(Group { slot: Some(slot), parent, clear_stencil, commands: 0..0 });
        self.current_group = group;
    }

    pub fn leave_group(&mut self) {
        let Group { slot, parent, .. } = self.groups[self.current_group as usize];
        self.barrier = self.barrier.or(slot.map(Barrier::Group));
        self.current_group = parent;
    }

    /// The node that opened a group.
    pub fn group_node(&self, group: u32) -> Option<u32> {
        self.groups[group as usize].slot
    }

    /// Fills `schedule`: each group's commands by global order, and ties in the order of the visit.
    pub fn sort(&mut self) {
        // The keys are distinct, so this is stable, and unlike `sort_by_key` it allocates nothing.
        self.commands.sort_unstable_by_key(|command| command.key);
        let mut start = 0;
        for members in self.commands.chunk_by(|a, b| a.key.0 == b.key.0) {
            let end = start + members.len() as u32;
            self.groups[members[0].key.0 as usize].commands = start..end;
            start = end;
        }

        let (mut current, mut clear_stencil) = (0, 0);
        loop {
            let group = &mut self.groups[current as usize];
            match group.commands.next().map(|index| self.commands[index as usize].member) {
                Some(Member::Batch(batch)) => {
                    self.schedule.push(Scheduled { batch, clear_stencil });
                    clear_stencil = 0;
                }
                Some(Member::Group(inner)) => {
                    current = inner;
                    clear_stencil |= self.groups[inner as usize].clear_stencil;
                }
                None if current == 0 => return,
                None => {
                    clear_stencil &= !group.clear_stencil;
                    current = group.parent;
                }
            }
        }
    }

    fn enqueue(&mut self, member: Member, global_order: i32) {
        let key = (self.current_group, global_order, self.commands.len() as u32);
        self.commands.push(Command { key, member });
    }
}
