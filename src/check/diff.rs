//! Two scenes' pixels and draw calls, frame by frame.

use std::collections::BTreeMap;

use super::golden::PixelDifference;
use crate::draw::{DrawList, Image, Size};
use crate::format::input::LoadError;
use crate::format::scene_file::{NamedFrame, Reel};
use crate::plan::{self, Planner};
use crate::raster::{Frame, Renderer};

/// Why a scene's frames could not all be drawn.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DrawError {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("{scene}: frame {frame:?}: {cause}")]
    Frame { scene: String, frame: String, cause: String },
}

/// Plans and draws one scene's frames, in storage that it reuses.
pub(crate) struct Easel {
    /// What errors call the scene.
    scene: String,
    options: plan::Options,
    planner: Planner,
    list: DrawList,
    renderer: Renderer,
}

/// A frame, planned and drawn.
#[derive(Clone, Copy)]
pub(crate) struct Drawn<'a> {
    pub list: &'a DrawList,
    pub frame: &'a Frame,
}

impl Easel {
    pub fn new(scene: impl ToString, options: plan::Options, renderer: Renderer) -> Self {
        let (planner, list) = Default::default();
        Self { scene: scene.to_string(), options, planner, list, renderer }
    }

    pub fn draw(&mut self, named: &NamedFrame) -> Result<Drawn<'_>, DrawError> {
        let Self { scene, options, planner, list, renderer } = self;
        let failed = |cause: &dyn ToString| DrawError::Frame {
            scene: scene.clone(),
            frame: named.name.clone(),
            cause: cause.to_string(),
        };
        planner.plan(&named.scene, options, list).map_err(|error| failed(&error))?;
        Ok(Drawn { frame: renderer.render(list).map_err(|error| failed(&error))?, list })
    }
}

/// Gives a reel's frames by index. Only going backwards plays it again.
pub(crate) struct Cursor<'a> {
    reel: &'a Reel,
    rest: Box<dyn Iterator<Item = Result<NamedFrame, LoadError>> + 'a>,
    next: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(reel: &'a Reel) -> Self {
        Self { reel, rest: Box::new(reel.frames()), next: 0 }
    }

    pub fn frame(&mut self, index: usize) -> Result<Option<NamedFrame>, LoadError> {
        if index < self.next {
            *self = Self::new(self.reel);
        }
        let mut found = None;
        while self.next <= index {
            found = self.rest.next().transpose()?;
            self.next += 1;
        }
        Ok(found)
    }
}

/// One frame of both scenes, or of one where the other has no partner for it.
#[derive(Debug)]
pub(crate) struct FrameDiff {
    pub sides: [Option<Side>; 2],
    /// Where sizes differ, a pixel that only one picture has counts too.
    pub pixels_changed: u64,
    /// For pictures of one size that are not equal.
    pub difference: Option<PixelDifference>,
}

#[derive(Debug)]
pub(crate) struct Side {
    pub name: String,
    pub size: Size,
    pub draw_calls: usize,
}

/// Draws both scenes, and tells `look` of each pair of frames.
pub(crate) fn compare(
    reels: [&Reel; 2],
    [first, second]: &mut [Easel; 2],
    look: &mut dyn FnMut(&FrameDiff, [Option<Drawn>; 2]),
) -> Result<Vec<FrameDiff>, DrawError> {
    let (mut cursors, mut diffs) = (reels.map(Cursor::new), Vec::new());
    for indices in pairs(reels.map(Reel::frame_names)) {
        let (mut sides, mut drawn) = ([None, None], [None, None]);
        for (at, easel) in [&mut *first, &mut *second].into_iter().enumerate() {
            let Some(index) = indices[at] else { continue };
            let Some(named) = cursors[at].frame(index)? else { continue };
            let list = drawn[at].insert(easel.draw(&named)?).list;
            let (size, draw_calls) = (list.size(), list.calls().len());
            sides[at] = Some(Side { name: named.name, size, draw_calls });
        }
        let images = drawn.map(|drawn| drawn.map(|drawn| drawn.frame.to_image()));
        let diff = match &images {
            [Some(a), Some(b)] if a.size() == b.size() => {
                let difference = PixelDifference::between(a, b);
                let pixels_changed = difference.map_or(0, |found| found.pixels as u64);
                FrameDiff { sides, pixels_changed, difference }
            }
            _ => FrameDiff { sides, pixels_changed: unlike(&images), difference: None },
        };
        look(&diff, drawn);
        diffs.push(diff);
    }
    Ok(diffs)
}

/// Frames pair by name. What is left pairs in order, if both scenes have as many left.
fn pairs([a, b]: [&[String]; 2]) -> Vec<[Option<usize>; 2]> {
    let mut free: BTreeMap<&String, usize> = b.iter().zip(0..).collect();
    let mut pairs: Vec<_> = (0..).zip(a).map(|(at, name)| [Some(at), free.remove(name)]).collect();
    let mut left: Vec<usize> = free.into_values().collect();
    left.sort_unstable();
    let alone: Vec<_> = pairs.iter_mut().filter(|[_, partner]| partner.is_none()).collect();
    if alone.len() == left.len() {
        alone.into_iter().zip(left).for_each(|(pair, partner)| pair[1] = Some(partner));
    } else {
        pairs.extend(left.into_iter().map(|at| [None, Some(at)]));
    }
    pairs
}

/// The pixels that two pictures do not share, when they meet at the top left.
fn unlike(images: &[Option<Image>; 2]) -> u64 {
    let at = |side: usize, x, y| images[side].as_ref().and_then(|image| image.get(x, y));
    let sizes = || images.iter().flatten().map(Image::size);
    let width = sizes().map(Size::width).max().unwrap_or(0);
    let rows = 0..sizes().map(Size::height).max().unwrap_or(0);
    rows.map(|y| (0..width).filter(|&x| at(0, x, y) != at(1, x, y)).count() as u64).sum()
}
