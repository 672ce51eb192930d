//! The draw list itself, and how planning fills it.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine3, Mat4, Vec4};

use super::{
    BlendSpace, Color, ColorSpace, DepthOrder, Fog, Geometry, Light, Name, Rank, Reason, Samples,
    Size, Space, State, Texture, View,
};
use crate::Arc;

/// One frame's draw calls, in order. Planning reuses its storage from frame to frame.
#[derive(Clone, Debug)]
pub struct DrawList {
    pub(crate) size: Size,
    pub(crate) color_space: ColorSpace,
    pub(crate) blend_space: BlendSpace,
    pub(crate) samples: Samples,
    pub(crate) background: Color,
    pub(crate) keeps_alpha: bool,
    pub(crate) view: View,
    pub(crate) lights: Vec<Light>,
    pub(crate) fog: Option<Fog>,
    pub(crate) states: Vec<State>,
    pub(crate) calls: Vec<DrawCall>,
    pub(crate) items: Vec<Item>,
    pub(crate) runs: Vec<Run>,
    pub(crate) sources: Vec<Source>,
    /// Geometry made for this frame alone. Every vertex has a position, a uv and a colour, and
    /// `bounds` is not kept up.
    pub(crate) stream: Geometry,
    pub(crate) stats: SceneStats,
    pub(crate) depth_order: DepthOrder,
}

/// Consecutive items that share a state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawCall {
    /// An index into [`DrawList::states`].
    pub state: u32,
    /// Indices into [`DrawList::items`].
    pub items: Range<u32>,
    /// Why these items did not join the call before.
    pub reason: Reason,
    /// The triangles submitted, before face culling and clipping, every placement counted.
    pub triangles: u32,
    /// The vertices submitted, every placement counted.
    pub vertices: u32,
    /// Whether the items are placements of one prototype, which limits count once.
    pub instanced: bool,
    /// Stencil bits that are cleared everywhere before the call. Such a call's runs are
    /// consecutive.
    pub clear_stencil: u8,
    pub(crate) rank: Rank,
}

/// Some triangles of a geometry, placed and coloured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// `None` for the list's own stream.
    pub(crate) geometry: Option<Arc<Geometry>>,
    /// `None` for its state's.
    pub(crate) texture: Option<Arc<Texture>>,
    /// From the geometry's space into the state's [`Space`].
    pub transform: Affine3,
    /// Multiplies the vertex colours: the material's colour, the object's, and any fade.
    pub color: Color,
    /// The geometry's triangles that the item draws.
    pub triangles: Range<u32>,
    /// A range of the geometry's vertices that holds all that those triangles use.
    pub vertices: Range<u32>,
    /// Whether the transform mirrors, so that front faces are clockwise.
    pub mirrored: bool,
    /// An index into [`DrawList::calls`].
    pub call: u32,
    /// The tree index of the model that placed it, or `u32::MAX` for a sprite node.
    pub(crate) model: u32,
    /// An index into the list's sources.
    pub(crate) source: u32,
    /// The placement's index in its owner, or -1.
    pub(crate) instance: i32,
    /// The id of the first of `triangles`. Ids count through the items in order.
    pub(crate) first_id: u32,
}

impl Item {
    /// The id of one of the item's triangles, given by its index in the geometry.
    pub fn id(&self, triangle: u32) -> TriangleId {
        TriangleId(self.first_id.wrapping_add(triangle.wrapping_sub(self.triangles.start)))
    }
}

/// The names behind one or more items.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source {
    pub object: Name,
    /// `None` for a sprite node.
    pub mesh: Option<Name>,
    /// What to add, wrapping, to a triangle's index in the geometry to get its index in the mesh.
    pub triangle_offset: u32,
}

/// Triangles of one item that are drawn one after another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// An index into [`DrawList::items`].
    pub item: u32,
    /// Indices into the geometry's triangles, within the item's own range.
    pub triangles: Range<u32>,
}

/// One triangle of one item in a draw list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TriangleId(pub(crate) u32);

impl TriangleId {
    /// What an id buffer holds where nothing is drawn. Planning refuses a frame with this many
    /// triangles.
    pub(crate) const NONE: u32 = u32::MAX;

    pub(crate) fn from_stored(stored: u32) -> Option<Self> {
        (stored != Self::NONE).then_some(Self(stored))
    }
}

/// Totals over all that is visible in the scene, whatever the camera sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneStats {
    /// Triangles, every placement included.
    pub triangles: u64,
    /// Vertices, every placement included.
    pub vertices: u64,
}

impl Default for DrawList {
    fn default() -> Self {
        Self {
            size: Size::default(),
            color_space: ColorSpace::default(),
            blend_space: BlendSpace::default(),
            samples: Samples::default(),
            background: Color::BLACK,
            keeps_alpha: false,
            view: View::default(),
            lights: Vec::new(),
            fog: None,
            states: Vec::new(),
            calls: Vec::new(),
            items: Vec::new(),
            runs: Vec::new(),
            sources: Vec::new(),
            stream: Geometry::default(),
            stats: SceneStats::default(),
            depth_order: DepthOrder::default(),
        }
    }
}

impl DrawList {
    /// The frame's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The space that all the list's colours are in.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    /// What blending and resolving act on, where the colour space is linear.
    pub fn blend_space(&self) -> BlendSpace {
        self.blend_space
    }

    /// The samples in each pixel.
    pub fn samples(&self) -> Samples {
        self.samples
    }

    /// The background, with straight alpha.
    pub fn background(&self) -> Color {
        self.background
    }

    /// The codes that the target is cleared to: the background, premultiplied.
    pub fn clear_codes(&self) -> [u8; 4] {
        let encoded = self.target_space() != self.color_space;
        let background = if encoded { self.background.linear_to_srgb() } else { self.background };
        self.target_space().codes(background.premultiplied())
    }

    /// Whether the picture is the target's red, green and blue alone, whatever alpha it holds.
    pub fn is_opaque(&self) -> bool {
        self.clear_codes()[3] == u8::MAX && !self.keeps_alpha
    }

    /// The camera for [`Space::World`].
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The lights.
    pub fn lights(&self) -> &[Light] {
        &self.lights
    }

    /// The fog, for states that take it.
    pub fn fog(&self) -> Option<&Fog> {
        self.fog.as_ref()
    }

    /// The states that the calls refer to. Two may be equal.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The draw calls.
    pub fn calls(&self) -> &[DrawCall] {
        &self.calls
    }

    /// The items of all calls, call after call.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The drawing order. It holds every triangle of every item once, and follows the order of
    /// the calls unless a painter's sort has interleaved them.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Totals over the scene.
    pub fn stats(&self) -> SceneStats {
        self.stats
    }

    /// The items of one of this list's calls.
    pub fn items_of(&self, call: &DrawCall) -> &[Item] {
        &self.items[call.items.start as usize..call.items.end as usize]
    }

    /// The state that one of this list's items is drawn with.
    pub fn state(&self, item: &Item) -> &State {
        &self.states[self.calls[item.call as usize].state as usize]
    }

    /// The texture of one of this list's items. The items of a call may have several.
    pub fn texture<'a>(&'a self, item: &'a Item) -> Option<&'a Arc<Texture>> {
        item.texture.as_ref().or(self.state(item).texture.as_ref())
    }

    /// The geometry of one of this list's items.
    pub fn geometry<'a>(&'a self, item: &'a Item) -> &'a Geometry {
        item.geometry.as_deref().unwrap_or(&self.stream)
    }

    /// From `space` to clip space, where y is up and depth runs from 0 to w.
    pub fn to_clip(&self, space: Space) -> Mat4 {
        match space {
            Space::World => self.view.view_to_clip(self.size) * Mat4::from(self.view.world_to_view),
            Space::Screen => Mat4::from_cols(
                Vec4::X * (2.0 / self.size.width() as f32),
                Vec4::Y * (2.0 / self.size.height() as f32),
                Vec4::ZERO,
                Vec4::new(-1.0, -1.0, 0.5, 1.0),
            ),
        }
    }

    /// Empties the list and keeps its storage.
    pub(crate) fn clear(&mut self) {
        self.lights.clear();
        self.states.clear();
        self.calls.clear();
        self.items.clear();
        self.runs.clear();
        self.sources.clear();
        self.stream.vertices.positions.clear();
        self.stream.vertices.uvs.clear();
        self.stream.vertices.colors.clear();
        self.stream.triangles.clear();
        self.stats = SceneStats::default();
    }

    /// Opens a draw call with no items yet. The list's first call always has [`Reason::First`].
    pub(crate) fn begin_call(&mut self, state: u32, reason: Reason) -> &mut DrawCall {
        let (index, next_item) = (self.calls.len(), self.items.len() as u32);
        self.calls.push(DrawCall {
            state,
            items: next_item..next_item,
            reason: if index == 0 { Reason::First } else { reason },
            triangles: 0,
            vertices: 0,
            instanced: false,
            clear_stencil: 0,
            rank: Rank::default(),
        });
        &mut self.calls[index]
    }

    /// Adds an item to the last call, sets its `call` and `first_id`, and returns its index. It
    /// adds no run. `vertices` is what the item counts for in the call.
    pub(crate) fn push_item(&mut self, mut item: Item, vertices: u32) -> u32 {
        let index = self.items.len() as u32;
        item.call = self.calls.len() as u32 - 1;
        item.first_id = self.items.last().map_or(0, |last| last.id(last.triangles.end).0);
        let call = &mut self.calls[item.call as usize];
        call.items.end = index + 1;
        call.triangles = call.triangles.saturating_add(item.triangles.len() as u32);
        call.vertices = call.vertices.saturating_add(vertices);
        self.items.push(item);
        index
    }

    /// Draws `triangles` of an item next, extending the last run where they follow on from it.
    pub(crate) fn push_run(&mut self, item: u32, triangles: Range<u32>) {
        match self.runs.last_mut() {
            Some(last) if last.item == item && last.triangles.end == triangles.start => {
                last.triangles.end = triangles.end;
            }
            _ if triangles.is_empty() => {}
            _ => self.runs.push(Run { item, triangles }),
        }
    }
}
