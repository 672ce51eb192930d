//! Generators, which turn one model, placement or sprite node into many.

use glam::{DQuat, DVec3, Vec3};

use super::value::{Count, Either, Vector};
use crate::format::scene_file::json::{At, Offset, Result, object, one_of};

/// Degrees about X, Y and Z, or one number for Z alone.
type Angles = Either<f32, [f32; 3]>;

one_of! {
    /// How copies are laid out.
    enum Generator: AtMostOne {
        /// Makes copies in rows, columns and layers.
        "grid" => Grid(Box<Grid>),
        /// Makes copies, each a step on from the last. A number is the count alone.
        "repeat" => Repeat(At<Either<u32, Box<Repeat>>>),
        /// Makes copies at seeded random places.
        "scatter" => Scatter(Box<Scatter>),
    }
}

object! {
    /// Copies along x first, then y, then z, starting at the entry's own position.
    struct Grid requires(count) {
        /// How many along x, y and z. An axis that is left out has 1.
        count: At<Vec<Count>>,
        /// The distance between neighbours: one number, or one for each axis.
        spacing: Either<f32, Vector> = Either::Short(1.0),
        /// Puts the grid's middle, rather than its first copy, at the entry's position.
        centered: bool = false,
        /// Stops after this many copies.
        total: Option<At<u32>>,
    }

    /// Copy i has each change applied i times.
    struct Repeat requires(count) {
        /// How many copies.
        count: u32,
        /// Added to the position.
        offset: Vector,
        /// Degrees added to the rotation. One number turns about Z, or turns a sprite.
        rotation: Angles,
        /// Degrees by which the position swings around the parent's origin, before `offset`.
        orbit: Angles,
        /// Added to a factor, at first 1, that multiplies the scale.
        grow: f32 = 0.0,
    }

    /// Copies spread evenly at random. A seed gives the same copies on every machine.
    struct Scatter requires(count) {
        /// How many copies.
        count: u32,
        /// Chooses the pattern.
        seed: u32 = 0,
        /// The least that is added to the position.
        min: Vector,
        /// The most that is added to the position.
        max: Vector,
        /// The most degrees added to the rotation. One number turns about Z, or turns a sprite.
        rotation: Angles,
        /// The least and the most that the scale is multiplied by.
        scale: [f32; 2] = [1.0, 1.0],
    }
}

/// The part of an entry that generators change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    /// About X, Y and Z. A sprite's angle is the one about Z.
    pub degrees: Vec3,
    pub scale: Vec3,
}

/// Which way a positive angle about Z turns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turning {
    CounterClockwise,
    Clockwise,
}

impl Generator {
    pub fn at(&self) -> Offset {
        match self {
            Self::Grid(grid) => grid.at,
            Self::Repeat(repeat) => repeat.at,
            Self::Scatter(scatter) => scatter.at,
        }
    }

    /// How many copies there are.
    pub fn count(&self) -> Result<u64> {
        match self {
            Self::Grid(grid) => grid.copies(),
            Self::Repeat(At { value: Either::Short(count), .. }) => Ok((*count).into()),
            Self::Repeat(At { value: Either::Full(repeat), .. }) => Ok(repeat.count.into()),
            Self::Scatter(scatter) => Ok(scatter.count.into()),
        }
    }

    /// The pose of one copy of an entry that has the pose `own`.
    pub fn pose(&self, index: u32, own: Pose, turning: Turning) -> Result<Pose> {
        let pose = match self {
            Self::Grid(grid) => Pose { position: own.position + grid.offset(index), ..own },
            Self::Repeat(At { value: Either::Short(_), .. }) => own,
            Self::Repeat(At { value: Either::Full(repeat), .. }) => {
                repeat.pose(index, own, turning)
            }
            Self::Scatter(scatter) => scatter.pose(index, own),
        };
        if pose.position.is_finite() && pose.degrees.is_finite() && pose.scale.is_finite() {
            Ok(pose)
        } else {
            self.at().fail(format_args!("copy {index} has numbers too large for 32 bits"))
        }
    }
}

impl Grid {
    fn sides(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.count.get(axis).map_or(1, |count| count.0))
    }

    fn copies(&self) -> Result<u64> {
        if !(1..=3).contains(&self.count.len()) {
            return self.count.at.fail("expected a list of 1 to 3 counts");
        }
        let cells = self.sides().iter().fold(1_u64, |all, &side| all.saturating_mul(side.into()));
        match self.total {
            Some(total) if u64::from(total.value) > cells => {
                total.at.fail(format_args!("the grid has only {cells} cells"))
            }
            Some(total) => Ok(total.value.into()),
            None => Ok(cells),
        }
    }

    fn offset(&self, index: u32) -> Vec3 {
        let [x, y, z] = self.sides();
        let mut cell = Vec3::from([index % x, index / x % y, index / x / y].map(|n| n as f32));
        if self.centered {
            cell -= Vec3::from([x, y, z].map(|side| (side - 1) as f32 / 2.0));
        }
        match self.spacing {
            Either::Short(spacing) => cell * spacing,
            Either::Full(Vector(spacing)) => cell * spacing,
        }
    }
}

impl Repeat {
    fn pose(&self, index: u32, own: Pose, turning: Turning) -> Pose {
        let times = index as f32;
        let sign = if turning == Turning::Clockwise { -1.0 } else { 1.0 };
        let swing = degrees(&self.orbit).as_dvec3() * f64::from(index) * sign;
        let about = |axis: DVec3| {
            let (sin, cos) = libm::sincos(swing.dot(axis).to_radians() / 2.0);
            DQuat::from_vec4((axis * sin).extend(cos))
        };
        let swing = about(DVec3::Z) * about(DVec3::Y) * about(DVec3::X);
        Pose {
            position: (swing * own.position.as_dvec3()).as_vec3() + self.offset.0 * times,
            degrees: own.degrees + degrees(&self.rotation) * times,
            scale: own.scale * (1.0 + self.grow * times),
        }
    }
}

impl Scatter {
    fn pose(&self, index: u32, own: Pose) -> Pose {
        let share = |lane: u64| random_share(self.seed, u64::from(index) * 8 + lane);
        let shares = |first: u64| Vec3::new(share(first), share(first + 1), share(first + 2));
        let [least, most] = self.scale;
        Pose {
            position: own.position + (self.min.0 + (self.max.0 - self.min.0) * shares(0)),
            degrees: own.degrees + degrees(&self.rotation) * shares(3),
            scale: own.scale * (least + (most - least) * share(6)),
        }
    }
}

fn degrees(angles: &Angles) -> Vec3 {
    match *angles {
        Either::Short(z) => Vec3::new(0.0, 0.0, z),
        Either::Full(all) => all.into(),
    }
}

/// The top 24 bits of SplitMix64's output number `draw`, from 0 up to 1. Being able to jump to any
/// output keeps the earlier copies in place when the count changes.
fn random_share(seed: u32, draw: u64) -> f32 {
    let mut bits = u64::from(seed).wrapping_add((draw + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ (bits >> 31)) >> 40) as f32 / (1 << 24) as f32
}
