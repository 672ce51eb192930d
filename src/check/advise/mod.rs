//! Ways to have fewer draw calls, each proved by drawing the changed scene.
//!
//! An advisor in `sprites` or `models` proposes an edit of the scene file's JSON, the `draft`. It
//! may guess: `proof` loads the result as any scene is loaded, and plans and draws every frame, so
//! no figure rests on the advisor's reasoning. `search` tries the advisors in turn. Where an edit
//! changes pixels, it asks again without the objects that are seen there.

mod draft;
mod entries;
mod hint;
mod models;
mod naming;
mod overlay;
mod proof;
mod search;
mod sprites;
mod steps;

use std::collections::BTreeSet;

use serde::Serialize;

use self::draft::Draft;
pub(crate) use self::hint::Hint;
pub(crate) use self::search::{Request, advise};
use super::diff::DrawError;
use crate::draw::{DrawList, Name};
use crate::format::scene_file::Reel;
use crate::plan::{self, Planner};
use crate::raster::Rasterizer;
use crate::scene::Scene;

/// What a suggestion asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub(crate) enum Kind {
    Reorder,
    Ungroup,
    DropGlobalOrder,
    TintToColor,
    ShareUniforms,
    Pack,
    Instance,
    Merge,
    Batch,
    ShareMaterials,
}

/// One way to save calls. Its figures are totals over all the frames.
#[derive(Debug)]
pub(crate) struct Suggestion {
    pub kind: Kind,
    /// What to do, in order. The later actions are those that the first makes worth while.
    pub actions: Vec<Action>,
    pub saves: u64,
    pub pixels_changed: u64,
    /// The largest change of a channel, out of 255.
    pub largest_change: u8,
    /// What it adds to the meshes and textures of the frame that holds most.
    pub bytes: i64,
    /// Whether the written scene has it.
    pub applied: bool,
}

/// One edit, in the engine's terms.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub kind: Kind,
    /// A sentence.
    pub advice: String,
    /// The objects, under headings such as a layer or a material.
    pub groups: Vec<(String, Vec<Name>)>,
}

/// All that was found.
pub(crate) struct Advice {
    /// Each frame's name, with its draw calls as it is and once the suggestions are applied.
    pub frames: Vec<(String, [u64; 2])>,
    /// Those that change no pixel come first, and within each sort those that save most.
    pub suggestions: Vec<Suggestion>,
    /// The edits that gave a scene that could not be drawn, as one past a limit cannot.
    pub refusals: Vec<(Kind, DrawError)>,
    /// Over all the frames, once the suggestions are applied. It is 0 unless some were accepted.
    pub pixels_changed: u64,
    draft: Draft,
}

/// Proposes an edit that leaves the objects in [`Subject::spared`] alone, if it sees one.
type Advisor = fn(&Subject) -> Option<(Draft, Action)>;

/// What an advisor goes by.
struct Subject<'a> {
    draft: &'a Draft,
    /// The draft, loaded.
    reel: &'a Reel,
    options: plan::Options,
    rasterizer: &'a Rasterizer,
    /// The objects that were seen where an earlier try changed pixels.
    spared: &'a BTreeSet<Name>,
}

impl Subject<'_> {
    /// Shows `look` every frame and its draw list.
    fn each_frame(&self, look: &mut dyn FnMut(&Scene, &DrawList)) -> Option<()> {
        let (mut planner, mut list) = (Planner::default(), DrawList::default());
        for frame in self.reel.frames() {
            let scene = frame.ok()?.scene;
            planner.plan(&scene, &self.options, &mut list).ok()?;
            look(&scene, &list);
        }
        Some(())
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Action {
    /// `None` without objects, since there is then nothing to do.
    fn new(
        kind: Kind,
        advice: impl Into<String>,
        groups: impl IntoIterator<Item = (String, Vec<Name>)>,
    ) -> Option<Self> {
        let groups: Vec<_> = groups.into_iter().filter(|(_, names)| !names.is_empty()).collect();
        (!groups.is_empty()).then(|| Self { kind, advice: advice.into(), groups })
    }

    pub fn objects(&self) -> impl Iterator<Item = &Name> {
        self.groups.iter().flat_map(|(_, names)| names)
    }
}
