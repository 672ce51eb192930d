//! Layers of tiles on a grid, laid out as the Tiled editor does.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine2, BVec2, Vec2};

use super::error::{A_SIZE, FINITE, SpriteError, is_size, require};
use super::frame::SpriteFrame;
use crate::Arc;
use crate::draw::{Color, Name};

/// How the cells of a [`Grid`] lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles, with the first at the top left. They draw row by row.
    #[default]
    Orthogonal,
    /// Diamonds, with the first at the top and columns running down to the right. They draw from
    /// the top of the screen.
    Isometric,
}

/// The cells that a map's layers share.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// How they lie.
    pub orientation: Orientation,
    /// How many columns there are.
    pub columns: u32,
    /// How many rows there are.
    pub rows: u32,
    /// The size of one.
    pub cell: Vec2,
    /// Whether an orthogonal grid draws its columns, and its rows, last to first.
    pub reversed: BVec2,
}

impl Grid {
    /// A grid that draws first to last.
    pub fn new(orientation: Orientation, [columns, rows]: [u32; 2], cell: Vec2) -> Self {
        Self { orientation, columns, rows, cell, reversed: BVec2::FALSE }
    }

    /// The size of the box around all the cells.
    pub fn size(&self) -> Vec2 {
        let (columns, rows) = (self.columns as f32, self.rows as f32);
        match self.orientation {
            Orientation::Orthogonal => Vec2::new(columns, rows) * self.cell,
            Orientation::Isometric => (columns + rows) * 0.5 * self.cell,
        }
    }

    /// From the map's bottom left corner to a point that is measured in columns and rows.
    pub fn point(&self, cells: Vec2) -> Vec2 {
        let (columns, rows) = (self.columns as f32, self.rows as f32);
        self.cell
            * match self.orientation {
                Orientation::Orthogonal => Vec2::new(cells.x, rows - cells.y),
                Orientation::Isometric => {
                    Vec2::new(rows + cells.x - cells.y, columns + rows - cells.x - cells.y) * 0.5
                }
            }
    }

    /// The bottom left corner of the box around a cell.
    fn corner(&self, column: u32, row: u32) -> Vec2 {
        let (column, row) = (column as f32, row as f32);
        self.point(match self.orientation {
            Orientation::Orthogonal => Vec2::new(column, row + 1.0),
            Orientation::Isometric => Vec2::new(column + 0.5, row + 1.5),
        })
    }

    /// In drawing order, the column and row of each cell whose corner may lie in a box.
    fn cells_in(&self, [min, max]: [Vec2; 2]) -> impl Iterator<Item = (u32, u32)> {
        let (columns, rows) = (i64::from(self.columns), i64::from(self.rows));
        let is_isometric = self.orientation == Orientation::Isometric;
        let step = if is_isometric { self.cell * 0.5 } else { self.cell };
        // Steps across from the first cell's corner, and down. One to spare covers rounding.
        let [low, high] = [Vec2::new(min.x, max.y), Vec2::new(max.x, min.y)].map(|point| {
            let steps = (point - self.corner(0, 0)) / step * Vec2::new(1.0, -1.0);
            [steps.x, steps.y].map(|count| i64::from(count as i32))
        });
        let (left, right) = (low[0] - 1, high[0] + 2);
        let lines = if is_isometric { columns + rows - 1 } else { rows };
        let lines = (low[1] - 1).max(0)..(high[1] + 2).min(lines);
        let reversed = if is_isometric { BVec2::FALSE } else { self.reversed };
        in_order(lines, reversed.y).flat_map(move |line| {
            // On an isometric line, column + row is the line and column - row is the step across.
            let range = match is_isometric {
                true => {
                    let first = (line + left).div_euclid(2).max(line - rows + 1);
                    first..((line + right).div_euclid(2) + 1).min(line + 1)
                }
                false => left..right,
            };
            in_order(range.start.max(0)..range.end.min(columns), reversed.x).map(move |column| {
                (column as u32, if is_isometric { line - column } else { line } as u32)
            })
        })
    }
}

fn in_order(range: Range<i64>, reversed: bool) -> impl Iterator<Item = i64> {
    range.clone().map(move |at| if reversed { range.start + range.end - 1 - at } else { at })
}

/// A picture that cells can show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// The picture. Its trim is ignored.
    pub frame: SpriteFrame,
    /// How large it is drawn, which may be more than a cell.
    pub size: Vec2,
    /// From the bottom left corner of its cell's box to its own.
    pub offset: Vec2,
}

impl Tile {
    /// The frame at its own size.
    pub fn new(frame: SpriteFrame) -> Self {
        Self { size: frame.size, offset: Vec2::ZERO, frame }
    }
}

/// Which tile a cell shows, and how it is flipped. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell(u32);

impl Cell {
    /// One more than the tile's index. The top three bits are the flips.
    const NUMBER: u32 = u32::MAX >> 3;

    /// The map's tile at this index, mirrored from left to right, from top to bottom and, before
    /// those, about the diagonal through its top left corner.
    pub fn new(tile: u32, [flip_x, flip_y, transposed]: [bool; 3]) -> Self {
        let flips = u32::from(flip_x) << 31 | u32::from(flip_y) << 30 | u32::from(transposed) << 29;
        Self(tile.saturating_add(1).min(Self::NUMBER) | flips)
    }

    /// The index of its tile, if it has one.
    pub fn tile(self) -> Option<u32> {
        (self.0 & Self::NUMBER).checked_sub(1)
    }

    fn flips(self) -> [bool; 3] {
        [31, 30, 29].map(|bit| self.0 >> bit & 1 == 1)
    }
}

/// A tile that lies off the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileObject {
    /// The number that a pick gives.
    pub id: u32,
    /// The tile, whose own size and offset are ignored.
    pub cell: Cell,
    /// Takes the square from (0, 0) to (1, 1) to its place in the layer.
    pub transform: Affine2,
}

impl TileObject {
    /// An object from its three parts.
    pub fn new(id: u32, cell: Cell, transform: Affine2) -> Self {
        Self { id, cell, transform }
    }
}

/// One layer of a [`TileMap`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileLayer {
    /// The name that a pick gives.
    pub name: Name,
    /// Moves all of it.
    pub offset: Vec2,
    /// Multiplies its tiles. Its alpha is straight.
    pub color: Color,
    /// Every cell of the grid, row after row, or none.
    pub cells: Vec<Cell>,
    /// What draws after the cells, in order.
    pub objects: Vec<TileObject>,
}

impl TileLayer {
    /// A white layer in place, without objects.
    pub fn new(name: impl Into<Name>, cells: Vec<Cell>) -> Self {
        Self {
            name: name.into(),
            offset: Vec2::ZERO,
            color: Color::WHITE,
            cells,
            objects: Vec::new(),
        }
    }
}

/// Layers of tiles, with the bottom left corner of the grid at the node's origin. Each tile draws
/// as a sprite. Cheap to clone, and `==` holds between clones alone.
#[derive(Clone, Debug)]
pub struct TileMap(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    grid: Grid,
    tiles: Vec<Tile>,
    layers: Vec<TileLayer>,
    /// The box around every tile, from the corner of its cell.
    reach: [Vec2; 2],
    quads: u64,
}

/// One tile in its place. Corners run bottom left, bottom right, top right, top left.
pub(crate) struct TileQuad {
    pub tile: u32,
    /// The cell's index in its layer, or the object's id.
    pub number: u32,
    pub corners: [Vec2; 4],
    pub uvs: [Vec2; 4],
}

impl PartialEq for TileMap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl TileMap {
    /// Checks the parts. Layers draw in order.
    pub fn new(grid: Grid, tiles: Vec<Tile>, layers: Vec<TileLayer>) -> Result<Self, SpriteError> {
        let cells = u64::from(grid.columns) * u64::from(grid.rows);
        let has_size = grid.cell.min_element() > 0.0 && grid.size().is_finite();
        require(has_size, "the map", "a cell's size", "finite and above zero")?;
        let is_counted =
            [cells, grid.columns.into(), grid.rows.into()].map(|count| count < 1 << 30);
        require(is_counted == [true; 3], "the map", "the grid", "under 2^30 cells")?;
        let mut reach = [Vec2::ZERO; 2];
        for Tile { frame, size, offset } in &tiles {
            require(frame.is_valid() && is_size(*size), "the map", "each tile's size", A_SIZE)?;
            require(offset.is_finite(), "the map", "each tile's offset", FINITE)?;
            reach = [reach[0].min(*offset), reach[1].max(offset + size.max_element())];
        }
        let mut quads = 0;
        for TileLayer { name, offset, color, cells: own, objects } in &layers {
            let placed = objects.iter().all(|object| object.transform.is_finite());
            require(placed && offset.is_finite() && color.is_finite(), name, "each value", FINITE)?;
            let is_whole = own.is_empty() || own.len() as u64 == cells;
            require(is_whole, name, "cells", "as many as the grid has, or none")?;
            let all = own.iter().chain(objects.iter().map(|object| &object.cell));
            for tile in all.filter_map(|cell| cell.tile()) {
                require(
                    (tile as usize) < tiles.len(),
                    name,
                    "each cell's tile",
                    "one of the map's",
                )?;
                quads += 1;
            }
        }
        Ok(Self(Arc::new(Parts { grid, tiles, layers, reach, quads })))
    }

    /// The grid.
    pub fn grid(&self) -> &Grid {
        &self.0.grid
    }

    /// The tiles that cells refer to.
    pub fn tiles(&self) -> &[Tile] {
        &self.0.tiles
    }

    /// The layers, lowest first.
    pub fn layers(&self) -> &[TileLayer] {
        &self.0.layers
    }

    /// How many tiles all the layers show.
    pub(crate) fn quads(&self) -> u64 {
        self.0.quads
    }

    /// In drawing order, the tiles of `layer` that may touch a box in the node's space. There is a
    /// `None` for each empty cell that was looked at.
    pub(crate) fn quads_in<'a>(
        &'a self,
        layer: &'a TileLayer,
        [min, max]: [Vec2; 2],
    ) -> impl Iterator<Item = Option<TileQuad>> + 'a {
        let Parts { grid, tiles, reach, .. } = &*self.0;
        let corners = [min - layer.offset - reach[1], max - layer.offset - reach[0]];
        let cells = (!layer.cells.is_empty()).then(|| grid.cells_in(corners)).into_iter().flatten();
        let cells = cells.map(move |(column, row)| {
            let number = row * grid.columns + column;
            let cell = layer.cells[number as usize];
            let Tile { size, offset, .. } = &tiles[cell.tile()? as usize];
            let size = if cell.flips()[2] { Vec2::new(size.y, size.x) } else { *size };
            let corner = grid.corner(column, row) + offset;
            self.quad(cell, number, |unit| corner + unit * size + layer.offset)
        });
        cells.chain(layer.objects.iter().map(move |TileObject { id, cell, transform }| {
            self.quad(*cell, *id, |unit| transform.transform_point2(unit) + layer.offset)
        }))
    }

    fn quad(&self, cell: Cell, number: u32, place: impl Fn(Vec2) -> Vec2) -> Option<TileQuad> {
        let (tile, [flip_x, flip_y, transposed]) = (cell.tile()?, cell.flips());
        let units = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        let uvs = units.map(|unit| {
            // The picture's y runs down.
            let seen = Vec2::select(BVec2::new(flip_x, !flip_y), 1.0 - unit, unit);
            let upright = if transposed { Vec2::new(seen.y, seen.x) } else { seen };
            self.0.tiles[tile as usize].frame.uv(upright)
        });
        Some(TileQuad { tile, number, corners: units.map(place), uvs })
    }
}
