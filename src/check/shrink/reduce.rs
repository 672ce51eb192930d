//! The edits that are tried, and the order in which they are.

use std::{ops::Range, time::Instant};

use serde_json::Value;

use super::tidy;

/// Removal stops once a list has been cut this finely to no avail: nearly all of it is needed.
const MOST_FRUITLESS_CHUNKS: usize = 64;
/// The entries of a longer list are not simplified one by one.
const MOST_VISITED: usize = 32;
/// Removing these makes a scene no easier to understand.
const KEPT_KEYS: [&str; 8] =
    ["version", "size", "camera", "name", "positions", "triangles", "lines", "points"];
/// Where most of a scene's bulk is, and so what is cut first.
const BULK: [&str; 3] = ["/steps", "/models", "/sprites"];

/// The smallest scene so far that passes the test. Places in it are JSON pointers.
pub(super) struct Reducer<T> {
    best: Value,
    deadline: Option<Instant>,
    test: T,
    accepted: usize,
}

impl<T: FnMut(&Value) -> bool> Reducer<T> {
    pub fn new(scene: Value, deadline: Option<Instant>, test: T) -> Self {
        Self { best: scene, deadline, test, accepted: 0 }
    }

    pub fn best(&self) -> &Value {
        &self.best
    }

    pub fn reset(&mut self, scene: Value) {
        self.best = scene;
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Takes `candidate` if it differs and passes.
    pub fn offer(&mut self, candidate: Value) -> bool {
        let passes = !self.is_out_of_time() && candidate != self.best && (self.test)(&candidate);
        if passes {
            self.best = candidate;
            self.accepted += 1;
        }
        passes
    }

    /// Tries every edit until none helps.
    pub fn reduce(&mut self) {
        loop {
            let before = self.accepted;
            BULK.iter().for_each(|place| self.visit(place, false));
            self.offer(tidy::without_unused(self.best.clone()));
            self.visit("", true);
            if self.accepted == before {
                return;
            }
        }
    }

    fn edit(&mut self, place: &str, change: impl FnOnce(&mut Value)) -> bool {
        if self.is_out_of_time() {
            return false;
        }
        let mut candidate = self.best.clone();
        candidate.pointer_mut(place).map(change);
        tidy::mend_steps(&self.best, &mut candidate);
        self.offer(candidate)
    }

    /// Removes entries and copies at and below `place`, and with `keys` single settings too.
    fn visit(&mut self, place: &str, keys: bool) {
        match self.best.pointer(place) {
            Some(Value::Array(items)) if items.first().is_some_and(Value::is_number) => {}
            Some(Value::Array(_)) => self.visit_list(place, keys),
            Some(Value::Object(_)) => self.visit_object(place, keys),
            _ => {}
        }
    }

    fn visit_list(&mut self, place: &str, keys: bool) {
        self.remove_chunks(place);
        let mut index = 0;
        while index < self.length(place) && self.length(place) <= MOST_VISITED {
            if !self.edit(place, |list| hoist_children(list, index)) {
                self.visit(&format!("{place}/{index}"), keys);
                index += 1;
            }
        }
    }

    fn visit_object(&mut self, place: &str, keys: bool) {
        let names = self.best.pointer(place).and_then(Value::as_object);
        let names: Vec<_> = names.into_iter().flat_map(|keys| keys.keys().cloned()).collect();
        for name in names.iter().take(MOST_VISITED) {
            let inner = format!("{place}/{}", name.replace('~', "~0").replace('/', "~1"));
            let remove = |object: &mut Value| drop(object.as_object_mut().map(|o| o.remove(name)));
            if keys && !KEPT_KEYS.contains(&name.as_str()) && self.edit(place, remove) {
                continue;
            }
            match name.as_str() {
                "count" | "total" | "repeat" if self.lower_counts(&inner) => {}
                _ if tidy::PRIMITIVES.contains(&name.as_str()) && self.length(&inner) > 0 => {
                    self.remove_chunks(&inner);
                    self.edit(place, tidy::drop_unused_vertices);
                }
                // These lists line up with others, so none can lose an entry alone.
                "camera" | "pixels" | "more_uvs" => {}
                _ if tidy::ATTRIBUTES.contains(&name.as_str()) => {}
                _ => self.visit(&inner, keys),
            }
        }
    }

    /// Delta debugging: removes halves of a list, then quarters, and so on down to entries.
    fn remove_chunks(&mut self, place: &str) {
        let mut chunk = self.length(place);
        while chunk > 0 {
            let (before, mut end) = (self.length(place), self.length(place));
            while end > 0 {
                let start = end.saturating_sub(chunk);
                self.edit(place, |list| remove_range(list, start..end));
                end = start;
            }
            let left = self.length(place);
            if chunk == 1 || (left == before && left / chunk >= MOST_FRUITLESS_CHUNKS) {
                return;
            }
            chunk = chunk.min(left).div_ceil(2);
        }
    }

    /// Bisects a generator's count, or each of a grid's. Returns false if there is none here.
    fn lower_counts(&mut self, place: &str) -> bool {
        let places = (0..self.length(place)).map(|axis| format!("{place}/{axis}"));
        let mut found = false;
        for place in places.chain([place.to_owned()]) {
            let Some(mut enough) = self.best.pointer(&place).and_then(Value::as_u64) else {
                continue;
            };
            let mut too_few = 0;
            while enough > too_few + 1 {
                let middle = too_few.midpoint(enough);
                let passes = self.edit(&place, |count| *count = middle.into());
                *(if passes { &mut enough } else { &mut too_few }) = middle;
            }
            found = true;
        }
        found
    }

    fn length(&self, place: &str) -> usize {
        self.best.pointer(place).and_then(Value::as_array).map_or(0, Vec::len)
    }
}

fn remove_range(list: &mut Value, range: Range<usize>) {
    // Mending the steps can have shortened the list.
    if let Some(items) = list.as_array_mut().filter(|items| range.end <= items.len()) {
        items.drain(range);
    }
}

/// Puts an entry's children in its place.
fn hoist_children(list: &mut Value, index: usize) {
    let children = list.get(index).and_then(|entry| entry["children"].as_array()).cloned();
    if let Some((items, children)) = list.as_array_mut().zip(children) {
        items.splice(index..=index, children);
    }
}
