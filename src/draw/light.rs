//! Lights and fog, in world space. `docs/arithmetic.md` has their equations.

use glam::Vec3;

use super::Color;

/// A light. Its `color` is in the working space and already multiplied by its intensity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// The same from every side.
    Ambient {
        /// Red, green and blue.
        color: Vec3,
    },
    /// Parallel rays.
    Directional {
        /// Red, green and blue.
        color: Vec3,
        /// The way the light travels. A unit vector in a draw list.
        direction: Vec3,
    },
    /// Rays from one point.
    Point {
        /// Red, green and blue.
        color: Vec3,
        /// Where the light is.
        position: Vec3,
        /// How it weakens with distance.
        falloff: Falloff,
        /// Makes it a spot light.
        cone: Option<Cone>,
    },
    /// Light from all around that changes evenly with the height of its direction, and that
    /// physically based surfaces reflect. Other surfaces take its mean as ambient light.
    Sky {
        /// Red, green and blue from straight up, along +y.
        above: Vec3,
        /// Red, green and blue from straight down.
        below: Vec3,
    },
}

/// The share of a point light that reaches distance d.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Falloff {
    /// 1.
    None,
    /// glTF's: max(0, 1 - (d / range)^4) / d^2.
    InverseSquare {
        /// Where the light ends. May be infinite.
        range: f32,
    },
    /// Tetra3D's, for a light without a range: 2 / (1 + 0.1 d^2).
    Soft,
    /// max(0, 1 - (d / range)^32).
    Bounded {
        /// Where the light ends.
        range: f32,
    },
    /// Tetra3D's, for a light with one: `Soft` times clamp((range^2 - d^2) / d^2, 0, 1).
    SoftBounded {
        /// Where the light ends.
        range: f32,
    },
}

/// A spot light's cone. Between the two angles the light falls off as glTF describes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The way the light points. A unit vector in a draw list.
    pub direction: Vec3,
    /// The cosine of the angle within which the light is at full strength.
    pub cos_inner: f32,
    /// The cosine of the angle beyond which there is none.
    pub cos_outer: f32,
}

/// Fog, by distance along the camera's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// What fog does to a fragment.
    pub mode: FogMode,
    /// The fog's colour. Its alpha is not used.
    pub color: Color,
    /// The distance at which the amount of fog is 0.
    pub start: f32,
    /// The distance at which it is 1.
    pub end: f32,
    /// How it grows in between.
    pub curve: FogCurve,
    /// Tetra3D's range: the curve's result goes through a smooth step from the first to the second.
    pub window: Option<[f32; 2]>,
}

impl Fog {
    /// Fog that grows evenly from `start` to `end`.
    pub fn new(mode: FogMode, color: Color, start: f32, end: f32) -> Self {
        Self { mode, color, start, end, curve: FogCurve::Linear, window: None }
    }
}

/// What an amount t of fog with colour F does to a fragment with colour c and alpha a.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FogMode {
    /// c + (F - c) t.
    Mix,
    /// c + F t.
    Add,
    /// c - F t.
    Subtract,
    /// min(a, 1 - t) becomes the alpha, so the fragment must be blended for it to show.
    Fade,
}

/// The amount of fog at a share s of the way from its start to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FogCurve {
    /// s.
    Linear,
    /// s^2 (3 - 2 s).
    Smooth,
    /// sqrt(1 - (1 - s)^2).
    OutCircle,
    /// 1 - sqrt(1 - s^2).
    InCircle,
}
