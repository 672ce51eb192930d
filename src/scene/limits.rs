//! How much one draw call may hold.

use core::{
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Sub},
};

use crate::draw::Grouped;

/// A number of triangles and a number of vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Triangles.
    pub triangles: u64,
    /// Vertices, as stored.
    pub vertices: u64,
}

impl Counts {
    /// The larger of each count.
    pub(crate) fn max(self, other: Self) -> Self {
        self.zip(other, u64::max)
    }

    /// The smaller of each count.
    pub(crate) fn min(self, other: Self) -> Self {
        self.zip(other, u64::min)
    }

    fn zip(self, other: Self, f: impl Fn(u64, u64) -> u64) -> Self {
        let triangles = f(self.triangles, other.triangles);
        Self { triangles, vertices: f(self.vertices, other.vertices) }
    }
}

/// Saturates.
impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }
}

/// Saturates.
impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}

/// The most that one draw call may hold. Reaching a limit exactly is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    triangles: u32,
    vertices: u32,
    sprite_vertices: u32,
    textures: u32,
}

impl Limits {
    const DEFAULT: Self =
        Self { triangles: 21_845, vertices: 65_535, sprite_vertices: 65_536, textures: 1 };

    /// Other limits for models, or `None` if they leave no room for one triangle and its three vertices.
    pub const fn new(triangles: u32, vertices: u32) -> Option<Self> {
        if triangles >= 1 && vertices >= 3 {
            Some(Self { triangles, vertices, ..Self::DEFAULT })
        } else {
            None
        }
    }

    /// The same with another limit for sprites, or `None` if it is less than 3.
    pub const fn with_sprite_vertices(self, sprite_vertices: u32) -> Option<Self> {
        if sprite_vertices >= 3 { Some(Self { sprite_vertices, ..self }) } else { None }
    }

    /// The same with another number of textures in a draw call of sprites, or `None` for 0.
    pub const fn with_textures(self, textures: u32) -> Option<Self> {
        if textures >= 1 { Some(Self { textures, ..self }) } else { None }
    }

    /// The most textures in a draw call of sprites.
    pub const fn textures(self) -> u32 {
        self.textures
    }

    /// The most vertices in a draw call of sprites.
    pub const fn sprite_vertices(self) -> u32 {
        self.sprite_vertices
    }

    /// The most triangles.
    pub const fn triangles(self) -> u32 {
        self.triangles
    }

    /// The most vertices.
    pub const fn vertices(self) -> u32 {
        self.vertices
    }

    /// The limit that `counts` pass, triangles first.
    pub(crate) fn passed_by(self, counts: Counts) -> Option<Limit> {
        if counts.triangles > self.triangles.into() {
            Some(Limit::Triangles(self.triangles))
        } else if counts.vertices > self.vertices.into() {
            Some(Limit::Vertices(self.vertices))
        } else {
            None
        }
    }
}

/// Tetra3D's 21,845 triangles and 65,535 vertices, and Cocos2D's 65,536 sprite vertices.
impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.triangles == 1 { "" } else { "s" };
        let (triangles, vertices) = (Grouped(self.triangles), Grouped(self.vertices));
        write!(f, "{triangles} triangle{plural} and {vertices} vertices")
    }
}

/// A limit on one draw call. It displays as "21,845 triangles".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The most triangles.
    Triangles(u32),
    /// The most vertices.
    Vertices(u32),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Triangles(most) => write!(f, "{} triangles", Grouped(most.into())),
            Self::Vertices(most) => write!(f, "{} vertices", Grouped(most.into())),
        }
    }
}
