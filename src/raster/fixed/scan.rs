//! Which pixels a triangle covers, row by row.
//!
//! Each edge is stepped as a quotient and a remainder in 32 bits, so the result is that of testing
//! every sample against integer edge functions, without visiting the pixels outside.

use core::hint::select_unpredictable as pick;
use core::ops::Range;

/// Fraction bits of a screen coordinate under [`FillRule::TopLeft`].
pub(super) const SUBPIXEL_BITS: u32 = 8;
pub(super) const PIXEL: i32 = 1 << SUBPIXEL_BITS;

/// A corner on the screen, y down, in its [`FillRule`]'s format and within ±2^23. Samples lie on
/// whole numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Point {
    pub x: i32,
    pub y: i32,
}

/// Twice the area, below 2^48. Positive where the corners run clockwise on the screen.
#[inline(always)]
pub(super) fn area([a, b, c]: [Point; 3]) -> i64 {
    i64::from(b.x - a.x) * i64::from(c.y - a.y) - i64::from(c.x - a.x) * i64::from(b.y - a.y)
}

/// Where a triangle's corners may lie, and which samples on its edges belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FillRule {
    /// Sub-pixel corners, and the samples on its top and left edges.
    TopLeft,
    /// Whole-pixel corners, and all samples but for an odd last row or column.
    Jet,
    /// Whole-pixel corners, and the samples on its top and left edges.
    WholeTopLeft,
}

impl FillRule {
    #[inline(always)]
    fn fraction_bits(self) -> u32 {
        if self == Self::TopLeft { SUBPIXEL_BITS } else { 0 }
    }

    /// The first pixel at or after a coordinate.
    #[inline(always)]
    fn ceil(self, coordinate: i32) -> i32 {
        -(-coordinate >> self.fraction_bits())
    }

    /// The pixels from the least of three coordinates to the greatest.
    #[inline(always)]
    pub(super) fn extent(self, [a, b, c]: [i32; 3]) -> Range<i32> {
        let last = a.max(b).max(c);
        self.ceil(a.min(b).min(c))..if self == Self::Jet { last | 1 } else { self.ceil(last) }
    }
}

/// Pixels of the whole frame, up to but not including `right` and `bottom`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    /// The samples that a triangle may cover.
    #[inline(always)]
    pub(super) fn around([a, b, c]: [Point; 3], rule: FillRule) -> Self {
        let (across, down) = (rule.extent([a.x, b.x, c.x]), rule.extent([a.y, b.y, c.y]));
        Self { left: across.start, top: down.start, right: across.end, bottom: down.end }
    }

    #[inline(always)]
    pub(super) fn within(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        (self.left >= self.right) | (self.top >= self.bottom)
    }
}

/// The part of the frame that a set of buffers holds. Its columns and rows count its samples,
/// from its own top left corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    /// Its top left pixel is a sampled one.
    pub rect: Rect,
    /// Samples in a row.
    pub stride: usize,
    /// 1 where only every other pixel is sampled.
    pub x_shift: u32,
    pub y_shift: u32,
}

impl Window {
    /// The columns and rows of the samples in a rectangle that lies within the window.
    #[inline(always)]
    pub(super) fn samples(&self, rect: Rect) -> Rect {
        Rect {
            left: self.column_from(rect.left),
            top: self.row_from(rect.top),
            right: self.column_from(rect.right),
            bottom: self.row_from(rect.bottom),
        }
    }

    /// The first column at or to the right of `x`.
    #[inline(always)]
    pub(super) fn column_from(&self, x: i32) -> i32 {
        (x - self.rect.left + self.x_shift as i32) >> self.x_shift
    }

    /// The first row at or below `y`.
    #[inline(always)]
    fn row_from(&self, y: i32) -> i32 {
        (y - self.rect.top + self.y_shift as i32) >> self.y_shift
    }

    #[inline(always)]
    pub(super) fn pixel(&self, column: i32, row: i32) -> [i32; 2] {
        [self.rect.left + (column << self.x_shift), self.rect.top + (row << self.y_shift)]
    }
}

/// The samples that a triangle covers in one row of a window.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub row: i32,
    /// Where it would start in a window that reached as far left as the triangle.
    pub uncut_start: i32,
    pub start: i32,
    /// At most `start` where it is empty.
    pub end: i32,
}

impl Stretch {
    /// Its indices in the window's buffers. It must not be empty.
    #[inline(always)]
    pub(super) fn places(&self, stride: usize) -> Range<usize> {
        let row = self.row as usize * stride;
        row + self.start as usize..row + self.end as usize
    }
}

/// The samples of a window that a triangle covers.
pub(super) struct Scan {
    /// Columns and rows that hold them all.
    pub bounds: Rect,
    left: Edge,
    right: Edge,
    /// The edge from the middle corner down, which replaces one of them at the row `turn`.
    lower: Edge,
    left_turns: bool,
    turn: i32,
    x_shift: u32,
}

impl Scan {
    /// The corners run clockwise. `None` where their bounds hold none of the window's samples.
    #[inline(always)]
    pub(super) fn new(
        points @ [a, b, c]: [Point; 3],
        rule: FillRule,
        window: &Window,
    ) -> Option<Self> {
        let bounds = window.samples(Rect::around(points, rule).within(window.rect));
        if bounds.is_empty() {
            return None;
        }
        // From the top corner, the next is on the right and the last on the left.
        let (a_is_top, b_is_higher) = ((a.y <= b.y) & (a.y <= c.y), b.y <= c.y);
        let turned = |a, b, c| pick(a_is_top, a, pick(b_is_higher, b, c));
        let (top, right, left): (Point, _, _) = (turned(a, b, c), turned(b, c, a), turned(c, a, b));
        let (left_turns, inclusive) = (left.y < right.y, rule == FillRule::Jet);
        let (middle, bottom) = (pick(left_turns, left, right), pick(left_turns, right, left));
        let turn = window.row_from(rule.ceil(middle.y)).max(bounds.top).min(bounds.bottom);
        // An inclusive flat bottom is the upper edges' last row.
        let turn = pick(left.y == right.y, bounds.bottom, turn);
        let bits = rule.fraction_bits();
        Some(Self {
            bounds,
            left: Edge::new([top, left], bits, false, window, bounds.top),
            right: Edge::new([top, right], bits, inclusive, window, bounds.top),
            lower: Edge::new([middle, bottom], bits, inclusive & !left_turns, window, turn),
            left_turns,
            turn,
            x_shift: window.x_shift,
        })
    }

    /// Calls `draw` with each row's samples, which may be none.
    #[inline(always)]
    pub(super) fn for_each_row(&self, mut draw: impl FnMut(Stretch)) {
        let (mut left, mut right) = (self.left, self.right);
        for row in self.bounds.top..self.bounds.bottom {
            if row == self.turn {
                match self.left_turns {
                    true => left = self.lower,
                    false => right = self.lower,
                }
            }
            let (uncut_start, end) = (left.next() >> self.x_shift, right.next() >> self.x_shift);
            let (start, end) = (uncut_start.max(self.bounds.left), end.min(self.bounds.right));
            draw(Stretch { row, uncut_start, start, end });
        }
    }

    /// The same for the rows that have some.
    #[inline(always)]
    pub(super) fn for_each_stretch(&self, mut draw: impl FnMut(Stretch)) {
        self.for_each_row(
            #[inline(always)]
            |stretch| {
                if stretch.start < stretch.end {
                    draw(stretch);
                }
            },
        );
    }
}

/// The first pixel on or to the right of an edge, from the window's left. Sums wrap, since a nearly
/// level edge is far away in any row but its own.
#[derive(Clone, Copy)]
struct Edge {
    x: i32,
    /// The remainder, less `height`.
    shortfall: i32,
    step: i32,
    step_remainder: i32,
    height: i32,
}

impl Edge {
    /// Starting at `row`. With `beyond`, a pixel exactly on the edge is passed over.
    #[inline(always)]
    fn new([top, bottom]: [Point; 2], bits: u32, beyond: bool, window: &Window, row: i32) -> Self {
        let (width, height) = (bottom.x - top.x, (bottom.y - top.y).max(1));
        let down = (window.pixel(0, row)[1] << bits) - top.y;
        let across = i64::from(top.x & ((1 << bits) - 1)) * i64::from(height)
            + i64::from(down) * i64::from(width);
        // Two nested divisions that round up: by the pixel, and then by the height.
        let dividend = (across + i64::from(beyond) - 1) >> bits;
        let (whole, remainder) = match i32::try_from(dividend) {
            Ok(dividend) => divide(dividend, height),
            Err(_) => divide_wide(dividend, height),
        };
        let (step, step_remainder) = divide(width << window.y_shift, height);
        let x = (top.x >> bits) - window.rect.left + window.x_shift as i32 + 1;
        Self {
            x: x.wrapping_add(whole),
            shortfall: remainder - height,
            step,
            step_remainder,
            height,
        }
    }

    #[inline(always)]
    fn next(&mut self) -> i32 {
        let x = self.x;
        self.shortfall += self.step_remainder;
        let carry = !self.shortfall >> 31;
        self.shortfall -= self.height & carry;
        self.x = x.wrapping_add(self.step).wrapping_sub(carry);
        x
    }
}

/// The quotient rounded down, and the remainder, for a positive divisor.
#[inline(always)]
fn divide(dividend: i32, divisor: i32) -> (i32, i32) {
    let sign = dividend >> 31;
    let quotient = ((dividend ^ sign) as u32 / divisor as u32) as i32 ^ sign;
    (quotient, dividend.wrapping_sub(quotient.wrapping_mul(divisor)))
}

#[cold]
fn divide_wide(dividend: i64, divisor: i32) -> (i32, i32) {
    (dividend.div_euclid(divisor.into()) as i32, dividend.rem_euclid(divisor.into()) as i32)
}
