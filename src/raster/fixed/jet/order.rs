//! Jet's drawing order, which holds with a depth buffer too. It goes by the truncated depths of what
//! is left after clipping, so planning's order is close to it but not the same.

use alloc::vec::Vec;

use super::super::queue::{Queue, Triangle};
use super::setting::Lens;
use crate::draw::{DrawList, Layer, sort_keys};

/// How many buckets there are with a depth buffer.
const BUCKETS: u32 = 64;
/// Marks a slot that a precisely sorted model touches.
const PRECISE: u32 = 1 << 31;

/// Sorts the last triangles by the queue's keys, which are theirs.
pub(super) fn sort_mesh(queue: &mut Queue, spare: &mut Vec<Triangle>) {
    let Queue { keys, triangles, .. } = queue;
    sort_keys(keys);
    spare.clear();
    spare.extend(keys.iter().map(|&key| triangles[key as u32 as usize]));
    let first = triangles.len() - spare.len();
    triangles[first..].copy_from_slice(spare);
}

#[inline(always)]
pub(super) fn mean_depth(queue: &Queue, triangle: &Triangle) -> i32 {
    let [[a], [b], [c]] = queue.words(triangle, 2);
    (a + b + c) / 3
}

/// Gives every queued triangle a step: the background, the buckets from far to near, and the
/// overlay. Each of those slots keeps the order of the queue.
pub(super) fn paint(list: &DrawList, lens: &Lens, queue: &mut Queue, slots: &mut Vec<u32>) {
    let painter = list.depth_order.buckets;
    let (buckets, far) = painter.unwrap_or((BUCKETS, list.view().far));
    let near = lens.depth(lens.near);
    let span = (lens.depth(far) - near).clamp(1, u16::MAX.into());
    let biased = |queue: &Queue, triangle: &Triangle| {
        mean_depth(queue, triangle) - queue.pen(triangle).ink.sort_bias
    };
    let slot_of = |queue: &Queue, triangle: &Triangle| match queue.pen(triangle).ink.layer {
        Layer::Background => 0,
        Layer::Overlay => buckets as usize + 1,
        Layer::Ordinary | Layer::Precise => {
            let past = (biased(queue, triangle) - near).clamp(0, span - 1) as u32;
            (buckets - past * buckets / span as u32) as usize
        }
    };
    slots.clear();
    slots.resize(buckets as usize + 2, 0);
    let mut own_slots = core::mem::take(&mut queue.starts);
    own_slots.clear();
    own_slots.extend(queue.triangles.iter().map(|triangle| {
        let precise = painter.is_some() && queue.pen(triangle).ink.layer == Layer::Precise;
        let at = slot_of(queue, triangle);
        slots[at] = (slots[at] + 1) | if precise { PRECISE } else { 0 };
        at as u32
    }));
    let mut start = 0;
    for slot in slots.iter_mut() {
        (*slot, start) = (start | *slot & PRECISE, start + (*slot & !PRECISE));
    }
    queue.reserve_steps();
    queue.steps.resize(queue.triangles.len(), 0);
    for (index, &at) in (0..).zip(&own_slots) {
        let slot = &mut slots[at as usize];
        queue.steps[(*slot & !PRECISE) as usize] = index;
        *slot += 1;
    }
    queue.starts = own_slots;
    let mut start = 0;
    for &slot in slots.iter() {
        let steps = start..(slot & !PRECISE) as usize;
        start = steps.end;
        if slot & PRECISE != 0 {
            queue.keys.clear();
            for at in steps.clone() {
                let index = queue.steps[at];
                let depth = biased(queue, &queue.triangles[index as usize]);
                let rank = (i32::MAX as u32).wrapping_sub(depth as u32);
                queue.keys.push(u64::from(rank) << 32 | u64::from(index));
            }
            sort_keys(&mut queue.keys);
            for (step, &key) in queue.steps[steps].iter_mut().zip(&queue.keys) {
                *step = key as u32;
            }
        }
    }
}
