//! An owner's placements in pages, which clones share until they change them.
//!
//! A page shrinks when a placement leaves it, so a removal shifts one page and not all that follow.

use alloc::vec::Vec;

use glam::Affine3;

use crate::Arc;
use crate::draw::{Bounds, Color};

/// The most placements that are stored, copied and boxed together.
const PAGE: usize = 256;

/// All that is stored for each placement: 52 bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub transform: Affine3,
    pub look: u32,
}

#[derive(Clone, Debug, Default)]
struct Page {
    records: Vec<Record>,
    /// White past its end, so that plain placements store none.
    colors: Vec<Color>,
}

/// A page, which is never empty, and the box around it.
#[derive(Clone, Debug)]
struct Boxed {
    page: Arc<Page>,
    bounds: Bounds,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pages {
    pages: Vec<Boxed>,
    /// The index of the placement after each page's last.
    ends: Vec<usize>,
}

/// Gives the box around one placement.
pub(super) type BoundsOf<'a> = &'a dyn Fn(&Record) -> Bounds;

impl Pages {
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    #[cfg(feature = "hosted")]
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub fn get(&self, index: usize) -> Option<(&Record, Color)> {
        let (number, at) = self.locate(index);
        let page = &self.pages.get(number)?.page;
        Some((&page.records[at], page.color(at)))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Record, Color)> {
        self.pages.iter().flat_map(|Boxed { page, .. }| {
            page.records.iter().enumerate().map(|(at, record)| (record, page.color(at)))
        })
    }

    pub fn push(&mut self, record: Record, color: Color, bounds: Bounds) {
        if self.pages.last().is_none_or(|last| last.page.records.len() == PAGE) {
            self.ends.push(self.len());
            self.pages.push(Boxed { page: Arc::default(), bounds: Bounds::EMPTY });
        }
        let number = self.pages.len() - 1;
        let last = &mut self.pages[number];
        let page = Arc::make_mut(&mut last.page);
        if color != Color::WHITE {
            page.colors.resize(page.records.len(), Color::WHITE);
            page.colors.push(color);
        }
        page.records.push(record);
        last.bounds = last.bounds.union(bounds);
        self.ends[number] += 1;
    }

    /// Replaces the record with this index, which must exist, or else takes it out. `all` is the
    /// box around every placement before, and the result is that box afterwards.
    pub fn replace(
        &mut self,
        index: usize,
        record: Option<Record>,
        all: Bounds,
        bounds_of: BoundsOf,
    ) -> Bounds {
        let (number, at) = self.locate(index);
        let Boxed { page, bounds } = &mut self.pages[number];
        let page = Arc::make_mut(page);
        let old = match record {
            Some(record) => core::mem::replace(&mut page.records[at], record),
            None => {
                self.ends[number..].iter_mut().for_each(|end| *end -= 1);
                (at < page.colors.len()).then(|| page.colors.remove(at));
                page.records.remove(at)
            }
        };
        let (old_page, new) = (*bounds, record.as_ref().map_or(Bounds::EMPTY, bounds_of));
        // Its neighbours are the likeliest to hold the sides that it held.
        let (before, after) = page.records.split_at(at);
        let boxes = after.iter().chain(before.iter().rev()).map(bounds_of);
        *bounds = after_moving(old_page, bounds_of(&old), new, boxes);
        let new_page = *bounds;
        if page.records.is_empty() {
            self.pages.remove(number);
            self.ends.remove(number);
        }
        after_moving(all, old_page, new_page, self.pages.iter().map(|boxed| boxed.bounds))
    }

    /// The bytes that this holds and `earlier` does not share.
    #[cfg(feature = "hosted")]
    pub fn bytes_apart_from(&self, earlier: &Self) -> usize {
        let address = |boxed: &Boxed| Arc::as_ptr(&boxed.page);
        let shared = alloc::collections::BTreeSet::from_iter(earlier.pages.iter().map(address));
        let own = self.pages.iter().filter(|boxed| !shared.contains(&address(boxed)));
        let bytes = |page: &Page| size_of_val(&page.records[..]) + size_of_val(&page.colors[..]);
        own.map(|boxed| bytes(&boxed.page)).sum::<usize>()
            + size_of_val(&self.pages[..])
            + size_of_val(&self.ends[..])
    }

    /// A placement's page, and its place on that.
    fn locate(&self, index: usize) -> (usize, usize) {
        let number = self.ends.partition_point(|&end| end <= index);
        (number, index - self.ends[..number].last().copied().unwrap_or(0))
    }
}

impl Page {
    #[inline(always)]
    fn color(&self, at: usize) -> Color {
        self.colors.get(at).copied().unwrap_or(Color::WHITE)
    }
}

/// The box around `boxes`, which was `all` until one of them changed from `old` to `new`.
fn after_moving(
    all: Bounds,
    old: Bounds,
    new: Bounds,
    mut boxes: impl Iterator<Item = Bounds>,
) -> Bounds {
    // Only one that held a side of the box and has left it can make the box shrink.
    let left_low = old.min.cmple(all.min) & new.min.cmpgt(all.min);
    let left_high = old.max.cmpge(all.max) & new.max.cmplt(all.max);
    let mut seen = Bounds::EMPTY;
    while (left_low & seen.min.cmpgt(all.min) | left_high & seen.max.cmplt(all.max)).any() {
        let Some(next) = boxes.next() else { return seen };
        seen = seen.union(next);
    }
    all.union(new)
}
