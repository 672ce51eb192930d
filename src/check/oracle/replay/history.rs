//! One way that a pixel's past may have gone.

use super::outline::{Coverage, Side};
use crate::{
    check::oracle::{ColorRange, DepthTies},
    draw::{DepthTest, Stencil, TriangleId},
};

/// The answer to a test that rounding may decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Answer {
    No,
    Maybe,
    Yes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Paint {
    Codes(ColorRange),
    /// Whatever this entry of the replay's triangles gives. Most are painted over before anyone asks.
    Deferred(u32),
    /// Anything, since a shader that refrast does not have had a part in it.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Depth {
    pub lo: f32,
    pub hi: f32,
    /// The identity of the triangle that gave it, or 0. Equal triangles give equal depths.
    pub owner: u64,
}

impl Depth {
    const CLEAR: Self = Self { lo: 1.0, hi: 1.0, owner: 0 };

    fn hull(self, other: Self) -> Self {
        let owner = if self.owner == other.owner { self.owner } else { 0 };
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), owner }
    }

    fn overlaps(self, other: Self) -> bool {
        self.lo <= other.hi && other.lo <= self.hi
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct History {
    pub paint: Paint,
    depth: Depth,
    /// The last call to write the depth, and the depth before it did.
    depth_call: u32,
    earlier_depth: Depth,
    stencil: u8,
    /// Stencil bits that may be either. They are clear in `stencil`.
    unsure_stencil: u8,
    /// The stored triangle id, where picks are followed. `None` if it may be one of several.
    pub pick: Option<u32>,
    /// The sides of the latest doubtful edges that the pixel's centre fell on, or 0. Forgetting one
    /// only allows more.
    sides: [u64; 3],
}

impl History {
    pub fn cleared(codes: ColorRange) -> Self {
        Self {
            paint: Paint::Codes(codes),
            depth: Depth::CLEAR,
            depth_call: u32::MAX,
            earlier_depth: Depth::CLEAR,
            stencil: 0,
            unsure_stencil: 0,
            pick: Some(TriangleId::NONE),
            sides: [0; 3],
        }
    }

    #[inline]
    pub fn is_covered(&self, coverage: Coverage) -> Answer {
        match coverage {
            Coverage::Certain => Answer::Yes,
            Coverage::OnSide(side) if self.sides.contains(&side.0) => Answer::Yes,
            Coverage::OnSide(side) if self.sides.contains(&side.opposite().0) => Answer::No,
            Coverage::OnSide(_) | Coverage::Possible => Answer::Maybe,
        }
    }

    pub fn choose(&mut self, side: Side) {
        self.sides = [side.0, self.sides[0], self.sides[1]];
    }

    #[inline]
    pub fn passes_stencil(&self, test: Stencil) -> Answer {
        let unsure = self.unsure_stencil & test.mask;
        match self.stencil & test.mask == test.value & !unsure {
            false => Answer::No,
            true if unsure != 0 => Answer::Maybe,
            true => Answer::Yes,
        }
    }

    pub fn set_stencil(&mut self, bits: u8) {
        self.stencil |= bits;
        self.unsure_stencil &= !bits;
    }

    pub fn clear_stencil(&mut self, bits: u8) {
        self.stencil &= !bits;
        self.unsure_stencil &= !bits;
    }

    #[inline]
    pub fn passes_depth(
        &self,
        test: DepthTest,
        ties: DepthTies,
        call: u32,
        depth: Depth,
    ) -> Answer {
        let stored = match test {
            DepthTest::Off => return Answer::Yes,
            DepthTest::LessThanEarlierCalls if self.depth_call == call => self.earlier_depth,
            DepthTest::Less | DepthTest::LessThanEarlierCalls => self.depth,
        };
        if depth.hi < stored.lo {
            Answer::Yes
        } else if depth.owner == stored.owner {
            match ties {
                DepthTies::First => Answer::No,
                DepthTies::Last => Answer::Yes,
                DepthTies::Either => Answer::Maybe,
            }
        } else if depth.lo > stored.hi || depth.lo == stored.hi && ties == DepthTies::First {
            Answer::No
        } else {
            Answer::Maybe
        }
    }

    #[inline]
    pub fn write_depth(&mut self, test: DepthTest, call: u32, depth: Depth) {
        if test == DepthTest::LessThanEarlierCalls && self.depth_call != call {
            (self.depth_call, self.earlier_depth) = (call, self.depth);
        }
        self.depth = depth;
    }

    /// The depth that `call`, which is being drawn, has found.
    fn depth_before(&self, call: u32) -> Depth {
        if self.depth_call == call { self.earlier_depth } else { self.depth }
    }

    /// Whether later fragments would fare much the same after either history.
    pub fn has_like_buffers(&self, other: &Self) -> bool {
        (self.stencil, self.unsure_stencil, self.pick)
            == (other.stencil, other.unsure_stencil, other.pick)
            && self.depth.overlaps(other.depth)
    }

    /// Makes this history allow all that `other` does, but for its paint. `call` is being drawn.
    pub fn absorb(&mut self, other: &Self, call: u32) {
        self.earlier_depth = self.depth_before(call).hull(other.depth_before(call));
        self.depth_call = call;
        self.depth = self.depth.hull(other.depth);
        self.unsure_stencil |= other.unsure_stencil | (self.stencil ^ other.stencil);
        self.stencil &= !self.unsure_stencil;
        self.pick = self.pick.filter(|_| self.pick == other.pick);
        self.sides = self.sides.map(|side| if other.sides.contains(&side) { side } else { 0 });
    }
}
