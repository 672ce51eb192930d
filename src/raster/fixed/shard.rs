//! The part of a triangle that is on the screen.

use super::clip::ClipPoint;
use super::interpolate::{Corners, mix};
use super::number::Each;
use super::queue::UNSTORED;
use super::scan::{PIXEL, Point, Rect};
use crate::draw::Size;

/// A vertex on the screen, unless it is outside some clipping plane.
#[derive(Clone, Copy, Default)]
pub(super) struct Projected {
    pub point: Point,
    pub nearness: i32,
    /// One bit for each such plane.
    pub outside: u8,
    /// Where in the queue's pool it was last stored.
    pub stored: u32,
    pub w: i64,
}

/// From clip space onto the frame.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    center: Point,
    pub frame: Rect,
}

impl Viewport {
    pub(super) fn new(size: Size) -> Self {
        let (right, bottom) = (size.width() as i32, size.height() as i32);
        // Half a pixel less, which moves pixel centres onto whole numbers.
        let middle = |side: i32| (side - 1) * (PIXEL / 2);
        let center = Point { x: middle(right), y: middle(bottom) };
        Self { center, frame: Rect { left: 0, top: 0, right, bottom } }
    }

    #[inline(always)]
    pub(super) fn project(&self, clip: ClipPoint) -> Projected {
        let outside = clip.outside();
        if outside != 0 {
            return Projected { outside, ..Projected::default() };
        }
        let [x, y, nearness] = clip.divide();
        let point = Point { x: self.center.x + x, y: self.center.y + y };
        Projected { point, nearness, outside, stored: UNSTORED, w: clip.0[3] }
    }
}

/// The corners of the quadrilateral that stands for a line, or for a point if `ends` are alike,
/// each with the end that it belongs to. It reaches `before` and `after` along the minor axis.
pub(super) fn stroke([a, b]: [Point; 2], [before, after]: [i32; 2]) -> [(Point, usize); 4] {
    let moved = |from: Point, x: i32, y: i32| Point { x: from.x + x, y: from.y + y };
    // Top and left edges own their samples. A step makes that the start, whichever way it runs.
    let (x, y) = (i32::from(b.x < a.x), i32::from(b.y < a.y));
    let shifts = match ((b.x - a.x).abs(), (b.y - a.y).abs()) {
        (0, 0) => [[-before, -before], [after, -before], [after, after], [-before, after]],
        (across, down) if across >= down => [[x, -before], [x, -before], [x, after], [x, after]],
        _ => [[-before, y], [-before, y], [after, y], [after, y]],
    };
    [(0, 0), (1, 1), (2, 1), (3, 0)]
        .each(|(at, end)| (moved([a, b][end], shifts[at][0], shifts[at][1]), end))
}

/// A whole triangle, or one of those that clipping has cut it into.
pub(super) struct Shard<'a> {
    /// The whole triangle's, in the geometry.
    pub vertices: [u32; 3],
    /// Clockwise.
    pub corners: [&'a Projected; 3],
    /// Whether the second and third corners changed places to make them so.
    pub turned: bool,
    /// Where the corners lie in the whole triangle, if it was cut.
    pub weights: Option<&'a [[i32; 2]; 3]>,
    pub front: bool,
}

impl Shard<'_> {
    /// An attribute at this shard's corners, from its values at the whole triangle's.
    #[inline]
    pub(super) fn share<const N: usize>(&self, whole: Corners<N>) -> Corners<N> {
        let [a, b, c] = match self.weights {
            Some(weights) => weights.each(|weights| mix(&whole, weights)),
            None => whole,
        };
        if self.turned { [a, c, b] } else { [a, b, c] }
    }

    #[inline]
    pub(super) fn ws(&self) -> [i64; 3] {
        self.corners.each(|corner| corner.w)
    }
}
