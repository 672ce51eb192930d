//! A rendered frame: colour, depth and triangle ids.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use crate::draw::{ColorSpace, DrawList, Image, Pick, Size, TriangleId};

/// Pixels along a block's side. A block is the widest vector.
pub(super) const BLOCK_SIDE: u32 = 4;
/// Pixels along a tile's side. At 64, a tile's edge functions still fit 32 bits.
pub(super) const TILE_SIDE: u32 = 64;
pub(super) const BLOCKS_ACROSS: usize = (TILE_SIDE / BLOCK_SIDE) as usize;
pub(super) const TILE_BLOCKS: usize = BLOCKS_ACROSS * BLOCKS_ACROSS;

/// One value for each pixel of a tile, block after block.
pub(super) type TilePlane<T> = [[T; 16]; TILE_BLOCKS];

/// A square of the frame, stored so that `fast` can draw into it in place.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Tile {
    /// Red in the lowest byte.
    pub color: TilePlane<u32>,
    after_color: Gap,
    pub depth: TilePlane<f32>,
    after_depth: Gap,
    pub id: TilePlane<u32>,
    after_id: Gap,
}

/// Processors stall a load behind a store whose address is a multiple of 4 KB away, so the planes
/// must not be.
type Gap = [[u32; 16]; 5];

impl Tile {
    /// The bits of colour, depth and id, each followed by words that mean nothing.
    #[inline(always)]
    pub fn planes_and_gaps(&mut self) -> &mut [[u32; size_of::<Self>() / 12]; 3] {
        bytemuck::cast_mut(self)
    }

    /// Clears the blocks that hold the top `rows` rows of pixels.
    #[inline(always)]
    pub fn clear(&mut self, color: [u8; 4], rows: u32) {
        self.clear_depth(rows);
        self.color[..blocks_in(rows)].as_flattened_mut().fill(u32::from_le_bytes(color));
        self.id[..blocks_in(rows)].as_flattened_mut().fill(TriangleId::NONE);
    }

    /// The same for depth alone.
    #[inline(always)]
    pub fn clear_depth(&mut self, rows: u32) {
        self.depth[..blocks_in(rows)].as_flattened_mut().fill(1.0);
    }
}

/// How many of a tile's blocks hold its top `rows` rows of pixels.
#[inline(always)]
pub(super) fn blocks_in(rows: u32) -> usize {
    rows.min(TILE_SIDE).div_ceil(BLOCK_SIDE) as usize * BLOCKS_ACROSS
}

/// All that a frame holds for one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pixel {
    pub color: [u8; 4],
    pub depth: f32,
    /// `TriangleId::NONE` where nothing is drawn.
    pub id: u32,
}

/// Colour, depth and triangle ids for every pixel. (0, 0) is the top left one.
///
/// Two frames are equal when they agree in all three, everywhere.
#[derive(Clone)]
pub struct Frame {
    size: Size,
    /// The space in which colours are premultiplied.
    color_space: ColorSpace,
    opaque: bool,
    /// Row after row. Pixels beyond the frame's size hold no meaning.
    pub(super) tiles: Vec<Tile>,
    /// For each tile, whether it is all background, whatever it holds. Empty where none is.
    blank: Vec<bool>,
    background: [u8; 4],
}

impl Frame {
    /// A frame that holds nothing until it is reset.
    pub(crate) fn new() -> Self {
        let (size, color_space) = (Size::default(), ColorSpace::default());
        Self {
            size,
            color_space,
            opaque: true,
            tiles: Vec::new(),
            blank: Vec::new(),
            background: [0; 4],
        }
    }

    /// Takes the list's size and colour space, and leaves the pixels for the caller to set.
    pub(crate) fn reshape(&mut self, list: &DrawList) {
        self.size = list.size();
        self.opaque = list.is_opaque();
        self.color_space = list.target_space();
        self.background = list.clear_codes();
        self.blank.clear();
        let tiles = self.tiles_across() * self.size.height().div_ceil(TILE_SIDE) as usize;
        if self.tiles.len() != tiles {
            self.tiles = bytemuck::zeroed_vec(tiles);
        }
    }

    /// Says for each tile whether nothing was drawn on it, so that it need not be cleared.
    pub(super) fn leave_blank(&mut self, blank: impl Iterator<Item = bool>) {
        self.blank.extend(blank);
    }

    /// A tile, unless it is blank.
    fn drawn(&self, tile: usize) -> Option<&Tile> {
        (self.blank.get(tile) != Some(&true)).then(|| &self.tiles[tile])
    }

    /// For a target without an alpha channel, whatever the background.
    pub(super) fn make_opaque(&mut self) {
        self.opaque = true;
    }

    /// Width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether the background is opaque, so that the picture needs no alpha channel.
    pub fn is_opaque(&self) -> bool {
        self.opaque
    }

    /// The target's codes at a pixel, as a GPU would hold them: colour is premultiplied by alpha.
    pub fn color(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        self.size.contains(x, y).then(|| self.get(x, y).color)
    }

    /// The depth buffer at a pixel, from 0 (near) to 1 (far, or never written).
    pub fn depth(&self, x: u32, y: u32) -> Option<f32> {
        self.size.contains(x, y).then(|| self.get(x, y).depth)
    }

    /// The last triangle that showed at a pixel or, with four samples, at most of them.
    pub fn id(&self, x: u32, y: u32) -> Option<TriangleId> {
        self.size.contains(x, y).then(|| TriangleId::from_stored(self.get(x, y).id))?
    }

    /// What is drawn at a pixel, given the list that the frame was rendered from.
    pub fn pick(&self, list: &DrawList, x: u32, y: u32) -> Option<Pick> {
        list.pick(self.id(x, y)?, x, y)
    }

    /// The picture, with straight alpha. Alpha is 255 throughout when the background is opaque.
    pub fn to_image(&self) -> Image {
        Image::from_rows(self.size, |y, row| self.read_row(y, row))
    }

    /// Fills `row`, which is as long as the frame is wide, with the picture's row `y`.
    pub(crate) fn read_row(&self, y: u32, row: &mut [[u8; 4]]) {
        let alpha = if self.opaque { u32::from_le_bytes([0, 0, 0, u8::MAX]) } else { 0 };
        let (first_tile, first_block, first_lane) = self.address(0, y);
        for (tile, pixels) in (first_tile..).zip(row.chunks_mut(TILE_SIDE as usize)) {
            let mut colors =
                [[u32::from_le_bytes(self.background); BLOCK_SIDE as usize]; BLOCKS_ACROSS];
            let blocks = self.drawn(tile).map_or(&[][..], |tile| &tile.color[first_block..]);
            for (four, block) in colors.iter_mut().zip(blocks) {
                four.copy_from_slice(&block[first_lane..][..BLOCK_SIDE as usize]);
            }
            for (pixel, color) in pixels.iter_mut().zip(colors.as_flattened()) {
                *pixel = (color | alpha).to_le_bytes();
            }
        }
        if !self.opaque {
            row.iter_mut().for_each(|pixel| *pixel = self.straight(*pixel));
        }
    }

    fn straight(&self, codes: [u8; 4]) -> [u8; 4] {
        if codes[3] == 0 || codes[3] == u8::MAX {
            return codes;
        }
        let [r, g, b, a] = self.color_space.color(codes).to_array();
        self.color_space.codes([r / a, g / a, b / a, a].into())
    }

    /// The pixel at (x, y), which must lie in the frame.
    pub(crate) fn get(&self, x: u32, y: u32) -> Pixel {
        let (tile, block, lane) = self.address(x, y);
        let Some(Tile { color, depth, id, .. }) = self.drawn(tile) else {
            return Pixel { color: self.background, depth: 1.0, id: TriangleId::NONE };
        };
        let color = color[block][lane].to_le_bytes();
        Pixel { color, depth: depth[block][lane], id: id[block][lane] }
    }

    /// Stores the pixel at (x, y), which must lie in the frame.
    pub(crate) fn set(&mut self, x: u32, y: u32, pixel: Pixel) {
        let (tile, block, lane) = self.address(x, y);
        let Tile { color, depth, id, .. } = &mut self.tiles[tile];
        color[block][lane] = u32::from_le_bytes(pixel.color);
        depth[block][lane] = pixel.depth;
        id[block][lane] = pixel.id;
    }

    /// The first pixel, in reading order, at which two frames of one size differ.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<(u32, u32)> {
        let bits = |pixel: Pixel| (pixel.color, pixel.depth.to_bits(), pixel.id);
        (0..self.size.height())
            .flat_map(|y| (0..self.size.width()).map(move |x| (x, y)))
            .find(|&(x, y)| bits(self.get(x, y)) != bits(other.get(x, y)))
    }

    pub(super) fn tiles_across(&self) -> usize {
        self.size.width().div_ceil(TILE_SIDE) as usize
    }

    fn address(&self, x: u32, y: u32) -> (usize, usize, usize) {
        let block = |at: u32| (at % TILE_SIDE / BLOCK_SIDE) as usize;
        (
            (y / TILE_SIDE) as usize * self.tiles_across() + (x / TILE_SIDE) as usize,
            block(y) * BLOCKS_ACROSS + block(x),
            (y % BLOCK_SIDE * BLOCK_SIDE + x % BLOCK_SIDE) as usize,
        )
    }
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.first_difference(other).is_none()
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({})", self.size)
    }
}
