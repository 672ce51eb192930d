//! The rasterizer's two conventions behind function pointers, so that a firmware that names only
//! one links only that one, and the walk through a list that hands each item to its own.

use super::assemble::Assembler;
use super::error::{Error, MAX_TRIANGLES};
use super::extras::{Extra, Extras};
use super::fragment::Pass;
use super::jet;
use super::mesh::{Mesh, MeshCache};
use super::queue::{Queue, Triangle, is_in_order};
use super::replay::{self, Replay};
use super::source::Source;
use super::stage::Stage;
use super::target::Target;
use super::texture::Bitmap;
use crate::draw::{ColorSpace, DepthTest, DrawList, Item, Samples, Shading, Space};

pub(super) type Draw = fn(&Replay<'_>, &Triangle, &mut Target<'_>);

/// The parts of the fixed-point rasterizer that a [baked scene](crate::baked) is opened with. The
/// linker leaves out those that a program never names.
#[derive(Clone, Copy)]
pub struct Parts {
    pub(super) standard: Option<&'static Standard>,
    pub(super) jet: Option<&'static Jet>,
    extras: Extras,
}

pub(super) struct Standard {
    add_item: fn(&mut Assembler, &Job<'_>, &mut Queue),
    pub draw: Draw,
}

pub(super) struct Jet {
    load: fn(&DrawList, Option<jet::Turns>) -> jet::Setting,
    add_models: fn(&mut jet::Assembler, &mut Items<'_>, &mut Queue) -> Result<Progress, Error>,
    pub draw: Draw,
}

static STANDARD: Standard = Standard { add_item: Assembler::add_item, draw: replay::draw_standard };
static JET: Jet =
    Jet { load: jet::Setting::new, add_models: jet::Assembler::add_models, draw: jet::draw };

impl Parts {
    /// Both conventions.
    pub const ALL: Self = Self { standard: Some(&STANDARD), jet: Some(&JET), extras: Extras::ALL };
    /// The standard convention alone.
    pub const STANDARD: Self =
        Self { standard: Some(&STANDARD), jet: None, extras: Extras::STANDARD };
    /// Models under the jet convention. Sprites need [`ALL`](Self::ALL).
    pub const JET_MODELS: Self =
        Self { standard: None, jet: Some(&JET), extras: Extras::JET_MODELS };

    /// The same without some extras. Keep the result in a `const`, or they are linked anyway.
    #[must_use]
    pub const fn without(mut self, mut extras: &[Extra]) -> Self {
        while let [extra, rest @ ..] = extras {
            self.extras = self.extras.without(*extra);
            extras = rest;
        }
        self
    }

    #[inline(always)]
    pub(crate) const fn sorts(&self) -> bool {
        self.extras.sorts
    }
}

impl core::fmt::Debug for Parts {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(match (self.standard, self.jet) {
            (Some(_), Some(_)) => "Parts::ALL",
            (Some(_), None) => "Parts::STANDARD",
            (None, _) => "Parts::JET_MODELS",
        })
    }
}

/// One item, checked and with all that it draws.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub list: &'a DrawList,
    pub pass: Pass<'a>,
    pub index: u32,
    pub item: &'a Item,
    /// The index of its state.
    pub state: u32,
    pub mesh: &'a Mesh<'a>,
    pub bitmap: Option<Bitmap<'a>>,
}

/// A frame's items.
pub(super) struct Items<'a> {
    pub source: &'a dyn Source,
    pub stage: &'a Stage,
    pub meshes: &'a mut MeshCache,
}

/// How many of a list's calls are queued, and how many of those are in the drawing order too.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub queued: usize,
    pub ordered: usize,
}

impl Items<'_> {
    /// Hands an item to `add`, unless it is empty or cannot be drawn.
    pub(super) fn visit(&mut self, index: u32, add: &mut dyn FnMut(&Job<'_>)) -> Result<(), Error> {
        let (source, stage, at) = (self.source, self.stage, index as usize);
        let (list, item) = (source.list(), &source.list().items()[at]);
        if item.triangles.is_empty() {
            return Ok(());
        }
        let state_index = list.calls()[item.call as usize].state;
        let (state, material) = (list.state(item), &stage.materials[state_index as usize]);
        let object = || source.object(at, item.triangles.start);
        if let Some(shader) = &state.shader {
            let shader = shader.program.name().into();
            return Err(Error::CustomShader { object: object(), shader });
        }
        if state.depth.test != DepthTest::Off && !stage.options.depth_buffer {
            return Err(Error::NoDepthBuffer { object: object() });
        }
        if let Some(light) = stage.jet.unsupported_light()
            && stage.is_jet()
            && material.shading != Shading::Unlit
        {
            return Err(Error::JetLight { object: object(), light });
        }
        let mesh = &source.mesh(at, self.meshes)?;
        if !item.transform.is_finite() {
            return Err(Error::OutOfRange {
                object: object(),
                what: "a transform that is not finite",
            });
        }
        let (pass, bitmap) = (Pass { stage, state, material }, source.texture(at));
        let job = Job { list, pass, index, item, state: state_index, mesh, bitmap };
        stage.extras.check_item(&job)?;
        add(&job);
        Ok(())
    }
}

/// What assembling keeps from frame to frame.
#[derive(Default)]
pub(super) struct Assemblers {
    pub meshes: MeshCache,
    standard: Assembler,
    pub jet: jet::Assembler,
}

impl Assemblers {
    /// Loads the stage, and fills the queue.
    pub(super) fn assemble(
        &mut self,
        source: &dyn Source,
        parts: Parts,
        stage: &mut Stage,
        queue: &mut Queue,
    ) -> Result<(), Error> {
        let list = source.list();
        let found = list.calls().iter().map(|call| u64::from(call.triangles)).sum();
        if found > u64::from(MAX_TRIANGLES) {
            return Err(Error::TooManyTriangles { found });
        }
        if list.samples() != Samples::One {
            return Err(Error::Multisampling { samples: list.samples().count() });
        }
        if stage.is_jet() && list.color_space() == ColorSpace::Linear {
            return Err(Error::JetLinearColor);
        }
        parts.extras.check_list(list, stage.is_jet())?;
        stage.load(list, parts.extras);
        queue.clear();
        let mut progress = Progress::default();
        if stage.is_jet() {
            let jet = parts.jet.ok_or(Error::NotLinked { part: "the jet convention" })?;
            stage.jet = (jet.load)(list, stage.jet_camera);
            let mut items = Items { source, stage, meshes: &mut self.meshes };
            progress = (jet.add_models)(&mut self.jet, &mut items, queue)?;
        }
        let ordered = if progress.ordered > 0 { queue.triangles.len() } else { 0 };
        let mut items = Items { source, stage, meshes: &mut self.meshes };
        for call in &list.calls()[progress.queued..] {
            let part = match list.states()[call.state as usize].space {
                Space::World => "the standard convention",
                Space::Screen => "the code for sprites",
            };
            let standard = parts.standard.ok_or(Error::NotLinked { part })?;
            for index in call.items.clone() {
                items
                    .visit(index, &mut |job| (standard.add_item)(&mut self.standard, job, queue))?;
            }
        }
        queue.is_in_order = !stage.is_jet() && is_in_order(list);
        if !queue.is_in_order {
            queue.follow_runs(list, progress.ordered, ordered);
        }
        Ok(())
    }
}
