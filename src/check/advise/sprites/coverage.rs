//! Finds what a sprite is drawn over, in time that follows its area and not its neighbours.
//!
//! Each pixel remembers the last node that covered it. Keeping every node after those that it
//! finds there keeps it after all that it overlaps, since those were kept after theirs.

use std::ops::Range;

use glam::Vec2;

use crate::draw::{DrawList, Item, Samples};
use crate::raster::Rasterizer;

/// More than snapping moves a corner, in pixels.
const SNAP: f32 = 1.0 / 64.0;
/// How far the farthest of four samples lies from its pixel's centre, along an axis.
const SAMPLE_REACH: f32 = 0.375;
/// The fixed-point path can round corners to whole pixels, and store every other one.
const FIXED_REACH: f32 = 2.0;

#[derive(Default)]
pub(super) struct Coverage {
    /// For each pixel, 1 more than the number of the last turn that covered it.
    last: Vec<u32>,
    /// For each turn, whose it was and the last turn that found it.
    turns: Vec<(u32, u32)>,
    /// Turns before this one belong to another sequence.
    first_turn: u32,
    size: [u32; 2],
    /// A triangle counts for the pixels whose centres are this near, along each axis.
    reach: f32,
}

impl Coverage {
    pub fn start_frame(&mut self, list: &DrawList, rasterizer: &Rasterizer) {
        self.size = [list.size().width(), list.size().height()];
        self.reach = match (rasterizer, list.samples()) {
            (Rasterizer::Fixed(_), _) => FIXED_REACH,
            (_, Samples::One) => SNAP,
            _ => SAMPLE_REACH + SNAP,
        };
        self.last.clear();
        self.last.resize(list.size().pixels(), 0);
        self.turns.clear();
    }

    /// Forgets all that has been covered.
    pub fn start_sequence(&mut self) {
        self.first_turn = self.turns.len() as u32;
    }

    /// Covers the pixels of `items` for `owner`, and tells `found` of each owner that it covers.
    pub fn cover<'a>(
        &mut self,
        owner: u32,
        list: &DrawList,
        items: impl Iterator<Item = &'a Item>,
        found: &mut dyn FnMut(u32),
    ) {
        self.turns.push((owner, 0));
        let own = self.turns.len() as u32;
        for item in items {
            let geometry = list.geometry(item);
            let corner = |index: u32| {
                let [x, y, _] = geometry.vertices().positions[index as usize];
                Vec2::new(x, y)
            };
            for triangle in item.triangles.clone() {
                self.cover_triangle(
                    geometry.triangles()[triangle as usize].map(corner),
                    own,
                    found,
                );
            }
        }
    }

    fn cover_triangle(&mut self, [a, b, c]: [Vec2; 3], own: u32, found: &mut dyn FnMut(u32)) {
        let [width, height] = self.size;
        for row in self.pixels_near(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), height) {
            let band = [-self.reach, self.reach].map(|reach| row as f32 + 0.5 + reach);
            let ends = [(a, b), (b, c), (c, a)].map(|(from, to)| within_band(from, to, band));
            let left = ends.iter().map(|ends| ends[0]).fold(f32::INFINITY, f32::min);
            let right = ends.iter().map(|ends| ends[1]).fold(f32::NEG_INFINITY, f32::max);
            let columns = self.pixels_near(left, right, width);
            let mut previous = own;
            for pixel in &mut self.last[row * width as usize..][columns] {
                let was = std::mem::replace(pixel, own);
                if was != previous && was != own && was > self.first_turn {
                    let (owner, found_by) = &mut self.turns[was as usize - 1];
                    if std::mem::replace(found_by, own) != own {
                        found(*owner);
                    }
                }
                previous = was;
            }
        }
    }

    /// Those of a row's or a column's pixels whose centres are within reach of `min..=max`.
    fn pixels_near(&self, min: f32, max: f32, count: u32) -> Range<usize> {
        let end = ((max + self.reach + 0.5).floor() as usize).min(count as usize);
        ((min - self.reach - 0.5).ceil() as usize).min(end)..end
    }
}

/// The least and the greatest x of the part of an edge that lies between two heights.
fn within_band(from: Vec2, to: Vec2, [bottom, top]: [f32; 2]) -> [f32; 2] {
    let (low, high) = if from.y <= to.y { (from, to) } else { (to, from) };
    if high.y < bottom || low.y > top {
        return [f32::INFINITY, f32::NEG_INFINITY];
    }
    // A corner can lie millions of pixels off the screen, where single precision is too coarse.
    let (start, step) = (low.as_dvec2(), high.as_dvec2() - low.as_dvec2());
    let at = |y: f32| (start.x + step.x * ((f64::from(y) - start.y) / step.y)) as f32;
    let first = if low.y < bottom { at(bottom) } else { low.x };
    let last = if high.y > top { at(top) } else { high.x };
    [first.min(last), first.max(last)]
}
