//! What a blob holds. Records refer to each other by index. Any change needs a new
//! [`VERSION`](super::VERSION).

#[cfg(feature = "hosted")]
use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine3, Vec3};

use super::wire::{Reader, Records, Wire, fields};
use crate::draw::{
    BlendSpace, Bounds, Color, ColorSpace, DepthOrder, Fog, Light, Rank, Size, State, View,
};
use crate::raster::fixed::{Bitmap, Mesh, Options};
use crate::scene::{Billboard, Transform};

/// A whole blob, inside its envelope.
pub(super) struct Body<'a> {
    pub settings: Settings,
    pub tables: Tables<'a>,
}

pub(super) struct Settings {
    pub options: Options,
    pub size: Size,
    pub color_space: ColorSpace,
    pub blend_space: BlendSpace,
    pub background: Color,
    pub view: View,
    pub fog: Option<Fog>,
    pub depth_order: DepthOrder,
}

pub(super) struct Tables<'a> {
    pub lights: Records<'a, Light>,
    pub states: Records<'a, State>,
    pub textures: Records<'a, Bitmap<'a>>,
    pub shapes: Records<'a, Shape<'a>>,
    /// Parents come before their children.
    pub objects: Records<'a, Object<'a>>,
    pub calls: Records<'a, Call>,
    pub pieces: Records<'a, Piece<'a>>,
    /// Their pieces follow each other, and are all there are.
    pub turns: Records<'a, Turn>,
}

/// A mesh, and what sorting and picking need of it.
pub(super) struct Shape<'a> {
    pub mesh: Mesh<'a>,
    /// Each triangle's centre as three floats, if anything sorts them. Quantised corners would break
    /// ties differently from the host.
    pub centers: &'a [[u8; 12]],
    /// In a merged mesh, where each stretch of triangles came from.
    pub origins: Records<'a, Origin<'a>>,
}

pub(super) struct Origin<'a> {
    pub start: u32,
    pub object: &'a str,
    pub mesh: &'a str,
    pub instance: Option<u32>,
    pub first_triangle: u32,
}

/// A model or a sprite node.
pub(super) struct Object<'a> {
    pub name: &'a str,
    pub parent: Option<u32>,
    pub visible: bool,
    pub transform: Transform,
    /// The middle of all that it draws, in its own space.
    pub center: Vec3,
    /// `None` if it is never culled.
    pub bounds: Option<Bounds>,
}

pub(super) struct Call {
    pub state: u32,
    pub clear_stencil: u8,
    pub rank: Rank,
}

/// An item of the draw list, before its object places it.
pub(super) struct Piece<'a> {
    pub object: u32,
    pub call: u32,
    pub shape: u32,
    pub texture: Option<u32>,
    pub triangles: Range<u32>,
    pub vertices: Range<u32>,
    pub color: Color,
    pub billboard: Billboard,
    /// The index of a placement, or of one of a sprite node's many quads.
    pub instance: Option<u32>,
    /// A placement's transform.
    pub placement: Option<Affine3>,
    /// Whether its triangles are sorted together with those of the piece before.
    pub continues_part: bool,
    pub mesh_name: Option<&'a str>,
    /// What to add, wrapping, to a triangle's index in the shape to get its index in the mesh.
    pub triangle_offset: u32,
}

/// Pieces that keep together however objects move: a model's, a batch's, or all the sprites'.
pub(super) struct Turn {
    pub pieces: Range<u32>,
    /// The object that owns a dynamic batch. Its pieces are in the order in which members joined.
    pub batch_owner: Option<u32>,
    /// For a transparent turn, its render order and the point that it is sorted by. That is in its
    /// object's space, or `None` for the middle of a batch's members.
    pub deferred: Option<(i32, Option<Vec3>)>,
}

fields! {
    Body<'a> { settings, tables }
    Settings { options, size, color_space, blend_space, background, view, fog, depth_order }
    Tables<'a> { lights, states, textures, shapes, objects, calls, pieces, turns }
    Shape<'a> { mesh, centers, origins }
    Origin<'a> { start, object, mesh, instance, first_triangle }
    Object<'a> { name, parent, visible, transform, center, bounds }
    Call { state, clear_stencil, rank }
    Piece<'a> {
        object, call, shape, texture, triangles, vertices, color, billboard, instance, placement,
        continues_part, mesh_name, triangle_offset
    }
    Turn { pieces, batch_owner, deferred }
}
