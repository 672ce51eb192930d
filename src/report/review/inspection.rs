//! A scene's draw calls, as JSON and as a table.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use serde::Serialize;

use super::terminal::{counted, grouped, printable};
use crate::{
    check::golden::name_ranges,
    draw::{DrawCall, DrawList, Name},
    scene::{Model, Scene},
};

/// How many names, or ranges of names, a row of the table shows.
const MOST_NAMES: usize = 4;
/// A longer cell loses its middle, unless it ends its row.
const WIDEST_CELL: usize = 72;
/// A longer table is followed by its commonest reasons.
const ROWS_AT_A_GLANCE: usize = 12;
const MOST_REASONS: usize = 5;
const MOST_OWNERS: usize = 12;

/// All that `inspect` says of one frame.
#[derive(Serialize)]
pub(crate) struct FrameInspection {
    name: String,
    size: [u32; 2],
    draw_calls: Vec<Call>,
    owners: Vec<Owner>,
    stats: Stats,
}

#[derive(Serialize)]
struct Call {
    objects: Vec<Name>,
    triangles: u32,
    vertices: u32,
    reason: String,
    instanced: bool,
    /// In the order in which its items use them.
    textures: Vec<Name>,
}

/// A model with placements, whatever the camera sees of it.
#[derive(Serialize)]
struct Owner {
    name: Name,
    placements: usize,
    triangles: u64,
    vertices: u64,
    own_triangles: u64,
    own_vertices: u64,
}

#[derive(Serialize)]
struct Stats {
    draw_calls: usize,
    draw_calls_without_batching: usize,
    triangles: u64,
    vertices: u64,
    submitted_triangles: u64,
    mesh_bytes: u64,
    textures_per_call: u32,
}

impl FrameInspection {
    pub fn new(
        name: &str,
        scene: &Scene,
        list: &DrawList,
        draw_calls_without_batching: usize,
    ) -> Self {
        let calls = list.calls().iter().zip(list.objects_by_call());
        let draw_calls = calls.map(|(call, objects)| Call {
            objects,
            triangles: call.triangles,
            vertices: call.vertices,
            reason: call.reason.to_string(),
            instanced: call.instanced,
            textures: textures(list, call),
        });
        let stats = Stats {
            draw_calls: list.calls().len(),
            draw_calls_without_batching,
            triangles: list.stats().triangles,
            vertices: list.stats().vertices,
            submitted_triangles: list.calls().iter().map(|call| u64::from(call.triangles)).sum(),
            mesh_bytes: scene.mesh_bytes(),
            textures_per_call: scene.limits.textures(),
        };
        let size = [list.size().width(), list.size().height()];
        let owners = scene.models().filter_map(|(_, model)| Owner::of(model)).collect();
        Self { name: name.to_owned(), size, draw_calls: draw_calls.collect(), owners, stats }
    }

    fn write_calls(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = ["call", "triangles", "vertices", "textures", "why it began", "objects"];
        let rows = self.draw_calls.iter().enumerate().map(|(index, call)| {
            let [triangles, vertices] = [call.triangles, call.vertices].map(grouped);
            let (textures, reason) = (grouped(call.textures.len()), call.reason.clone());
            let names =
                some_names(&call.objects) + if call.instanced { " (instanced)" } else { "" };
            vec![index.to_string(), triangles, vertices, textures, reason, names]
        });
        let mut rows: Vec<_> =
            [heading.map(String::from).to_vec()].into_iter().chain(rows).collect();
        if self.stats.textures_per_call == 1 {
            rows.iter_mut().for_each(|row| drop(row.remove(3)));
        }
        let numbers = rows[0].len() - 2;
        write_table(f, rows, numbers)
    }

    fn write_owners(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading =
            ["placements", "triangles", "vertices", "own triangles", "own vertices", "owner"];
        let rows = self.owners.iter().take(MOST_OWNERS).map(|owner| {
            let Owner { placements, triangles, vertices, own_triangles, own_vertices, .. } = *owner;
            let numbers = [placements as u64, triangles, vertices, own_triangles, own_vertices];
            let name = some_names(std::slice::from_ref(&owner.name));
            numbers.map(grouped).into_iter().chain([name]).collect()
        });
        write_table(f, [heading.map(String::from).to_vec()].into_iter().chain(rows).collect(), 5)?;
        match self.owners.len().saturating_sub(MOST_OWNERS) {
            0 => Ok(()),
            more => writeln!(f, "  ... and {}, which --json lists", counted(more, "further owner")),
        }
    }

    fn write_commonest_reasons(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = BTreeMap::<&str, usize>::new();
        for call in self.draw_calls.iter().skip(1) {
            // What follows a colon is the particulars, such as two materials' names.
            let rule = call.reason.split(':').next().unwrap_or_default();
            *counts.entry(rule).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let top =
            counts.iter().take(MOST_REASONS).map(|(why, n)| format!("{why} ({})", grouped(n)));
        writeln!(f, "  Commonest reasons: {}.", top.collect::<Vec<_>>().join("; "))
    }
}

impl Owner {
    fn of(model: &Model) -> Option<Self> {
        let (all, own) = (model.counts(), model.own_counts());
        (!model.instances.is_empty()).then(|| Self {
            name: model.name.clone(),
            placements: model.instances.len(),
            triangles: all.triangles,
            vertices: all.vertices,
            own_triangles: own.triangles,
            own_vertices: own.vertices,
        })
    }
}

fn textures(list: &DrawList, call: &DrawCall) -> Vec<Name> {
    let mut met = BTreeSet::new();
    let all = list.items_of(call).iter().filter_map(|item| list.texture(item));
    all.filter(|texture| met.insert(Arc::as_ptr(texture))).map(|one| one.name.clone()).collect()
}

/// The first few names, or ranges of names, and how many there are if that is not all.
pub(crate) fn some_names(names: &[Name]) -> String {
    let words = name_ranges(names);
    let first = words[..words.len().min(MOST_NAMES)].join(", ");
    match words.len() > MOST_NAMES {
        true => format!("{first}, ... ({} in all)", grouped(names.len())),
        false => first,
    }
}

/// The first `numbers` columns line up on the right.
fn write_table(
    f: &mut fmt::Formatter<'_>,
    mut rows: Vec<Vec<String>>,
    numbers: usize,
) -> fmt::Result {
    let mut widths = vec![0; rows.first().map_or(0, |row| row.len() - 1)];
    for row in &mut rows {
        for (cell, width) in row.iter_mut().zip(&mut widths) {
            *cell = fitted(cell);
            *width = cell.chars().count().max(*width);
        }
    }
    rows.iter().try_for_each(|row| {
        row.iter().enumerate().try_for_each(|(column, cell)| match widths.get(column) {
            Some(&width) if column < numbers => write!(f, "  {cell:>width$}"),
            Some(&width) => write!(f, "  {cell:<width$}"),
            None => writeln!(f, "  {cell}"),
        })
    })
}

/// A cell as the terminal will show it, on one line and at most [`WIDEST_CELL`] long.
fn fitted(cell: &str) -> String {
    const GAP: &str = "...";
    let shown = printable(cell).replace('\n', "\\n").replace('\t', "\\t");
    let (length, half) = (shown.chars().count(), (WIDEST_CELL - GAP.len()) / 2);
    if length <= WIDEST_CELL {
        return shown;
    }
    shown.chars().take(half).chain(GAP.chars()).chain(shown.chars().skip(length - half)).collect()
}

/// The totals come last, where a long table leaves them on the screen.
impl fmt::Display for FrameInspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Frame {:?}, {}x{}", self.name, self.size[0], self.size[1])?;
        if !self.draw_calls.is_empty() {
            self.write_calls(f)?;
            writeln!(f)?;
        }
        if !self.owners.is_empty() {
            self.write_owners(f)?;
            writeln!(f)?;
        }
        if self.draw_calls.len() > ROWS_AT_A_GLANCE {
            self.write_commonest_reasons(f)?;
        }
        self.stats.fmt(f)
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (with, without) = (self.draw_calls, self.draw_calls_without_batching);
        write!(
            f,
            "  {}, against {} without batching",
            counted(with, "draw call"),
            grouped(without)
        )?;
        if without > with {
            write!(
                f,
                ": {} saved ({}%)",
                grouped(without - with),
                100 * (without - with) / without
            )?;
        }
        write!(
            f,
            ".\n  The scene has {} and {} vertices, in {} of meshes; the calls submit {}.",
            counted(self.triangles, "triangle"),
            grouped(self.vertices),
            counted(self.mesh_bytes, "byte"),
            counted(self.submitted_triangles, "triangle"),
        )
    }
}
