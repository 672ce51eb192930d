//! The failing image, and how well a drawing fits it.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, PoisonError},
};

use rayon::prelude::*;

use super::drawing::{Drawing, Pixel, distance};
use crate::{
    check::oracle::{Memory, PixelStatus, Verdict, textures},
    draw::{DrawList, Image, Texture, TriangleId},
    raster::{Frame, Renderer},
};

/// The illegal pixels that stand for all of them.
const WITNESSES: usize = 400;
/// To see what a hypothesis would break, so many of the pixels that it changes are judged: once of
/// those that were legal, and once of the others.
const CONTROLS: usize = 150;
/// A hypothesis that breaks most of the legal pixels that it changes is false, if they are so many.
const REFUTING: f64 = 50.0;

pub(super) struct Evidence<'a> {
    pub image: &'a Image,
    pub verdict: &'a Verdict,
    /// Illegal pixels. Any leading part of them is spread over the whole.
    pub witnesses: Vec<Pixel>,
    /// A renderer keeps only its last frame's textures, so lists with other ones have their own.
    renderers: [Mutex<Renderer>; 2],
    usual_textures: BTreeSet<(usize, [u8; 3])>,
    memory: Memory,
}

/// A drawing, and what it leaves to be explained.
pub(super) struct Standing {
    pub drawing: Drawing,
    pub colors: Vec<[u8; 4]>,
    /// The triangle that it shows at each pixel of the image.
    pub shown: Vec<Option<TriangleId>>,
    /// The witnesses that are still illegal.
    pub left: Vec<Pixel>,
}

/// What a change of a [`Standing`] does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    /// The pixels that it makes legal, as a share of all that were illegal at first.
    pub explains: f64,
    /// Those that it makes illegal, as a share of the same.
    pub breaks: f64,
    /// Whether a part of the image that was right contradicts it, however small that part is.
    pub is_refuted: bool,
    /// Where it changes the picture: how far that is from the image, over how far it was.
    pub remaining: f64,
    /// How much nearer to the image it brings the whole picture, in codes.
    pub approach: i64,
}

impl Fit {
    /// What it explains, less a part if it brings the picture no nearer. A looser profile excuses
    /// small faults of any kind, and so must yield to one that shows.
    pub fn merit(&self) -> f64 {
        if self.approach > 0 { self.explains } else { 0.85 * self.explains }
    }
}

impl<'a> Evidence<'a> {
    pub fn new(image: &'a Image, verdict: &'a Verdict, drawing: &Drawing) -> Self {
        let renderer = || {
            let threads = rayon::current_num_threads();
            Renderer::new(drawing.profile.rasterizer()).with_threads(threads).into()
        };
        let mut all = Self {
            image,
            verdict,
            witnesses: Vec::new(),
            renderers: [renderer(), renderer()],
            usual_textures: textures_of(&drawing.list),
            memory: Memory::default(),
        };
        let is_illegal = |&[x, y]: &Pixel| verdict.status(x, y) == PixelStatus::Illegal;
        let illegal: Vec<_> = all.pixels().filter(is_illegal).collect();
        // One that some device allows by itself would count for every hypothesis.
        all.witnesses = all.illegal(drawing, &sample(&illegal, WITNESSES));
        all
    }

    /// In reading order.
    pub fn pixels(&self) -> impl Iterator<Item = Pixel> + use<> {
        let size = self.image.size();
        (0..size.height()).flat_map(move |y| (0..size.width()).map(move |x| [x, y]))
    }

    pub fn place(&self, [x, y]: Pixel) -> usize {
        (y * self.image.size().width() + x) as usize
    }

    pub fn is_checked(&self, [x, y]: Pixel) -> bool {
        self.verdict.status(x, y) != PixelStatus::Unchecked
    }

    pub fn allowed(&self, drawing: &Drawing, pixels: &[Pixel]) -> Vec<bool> {
        drawing.allows(self.image, pixels, &self.memory)
    }

    /// Those of `pixels` that `drawing` does not allow.
    pub fn illegal(&self, drawing: &Drawing, pixels: &[Pixel]) -> Vec<Pixel> {
        let judged = pixels.iter().zip(self.allowed(drawing, pixels));
        judged.filter(|&(_, is_legal)| !is_legal).map(|(&pixel, _)| pixel).collect()
    }

    /// Draws `list`, and lets `read` see the frame.
    pub fn render<T>(&self, list: &DrawList, read: impl FnOnce(&Frame) -> T) -> Option<T> {
        let renderer = &self.renderers[usize::from(textures_of(list) != self.usual_textures)];
        let mut renderer = renderer.lock().unwrap_or_else(PoisonError::into_inner);
        renderer.render(list).ok().map(read)
    }

    pub fn colors(&self, drawing: &Drawing) -> Option<Vec<[u8; 4]>> {
        self.render(&drawing.list, |frame| drawing.colors(frame))
    }

    /// How far `drawing`'s picture is from the image, in codes.
    pub fn distance(&self, drawing: &Drawing) -> Option<u64> {
        let (picture, colors) = (drawing.seen(), self.colors(drawing)?);
        let pairs = self.pixels().zip(colors.iter().zip(self.image.pixels()));
        let checked = pairs.filter(|&(pixel, _)| self.is_checked(pixel));
        Some(checked.map(|(_, (&ours, &theirs))| distance(ours, picture.seen(theirs))).sum())
    }

    pub fn standing(&self, drawing: Drawing, left: &[Pixel]) -> Option<Standing> {
        let (colors, shown) = self.render(&drawing.list, |frame| {
            let id = |pixel| drawing.source(pixel).and_then(|[x, y]| frame.id(x, y));
            (drawing.colors(frame), self.pixels().map(id).collect())
        })?;
        Some(Standing { left: self.illegal(&drawing, left), drawing, colors, shown })
    }

    /// The share of all illegal pixels that so many witnesses stand for.
    pub fn share(&self, witnesses: usize) -> f64 {
        witnesses as f64 / self.witnesses.len().max(1) as f64
    }

    pub fn fit(&self, before: &Standing, after: &Drawing) -> Option<Fit> {
        let (picture, colors) = (before.drawing.seen(), self.colors(after)?);
        let width = self.image.size().width() as usize;
        let differs = |place: &usize| colors[*place] != before.colors[*place];
        let pixel = |place: usize| [(place % width) as u32, (place / width) as u32];
        let mut changed: Vec<_> =
            (0..colors.len()).into_par_iter().filter(differs).map(pixel).collect();
        changed.retain(|&pixel| self.is_checked(pixel));
        let [was, is] = [&before.colors, &colors].map(|colors| {
            let places = changed.iter().map(|&pixel| self.place(pixel));
            places
                .map(|at| distance(colors[at], picture.seen(self.image.pixels()[at])))
                .sum::<u64>()
        });
        // A change of the profile alone can bear on whatever is drawn.
        if changed.is_empty() {
            (after.profile != before.drawing.profile).then_some(())?;
            let is_drawn = |&pixel: &Pixel| before.shown[self.place(pixel)].is_some();
            changed = self.pixels().filter(is_drawn).filter(|&at| self.is_checked(at)).collect();
        }
        let (right, wrong): (Vec<_>, Vec<_>) =
            changed.iter().partition(|&&[x, y]| self.verdict.status(x, y) != PixelStatus::Illegal);
        let [spoilt, worsened] = [&right, &wrong].map(|pixels| {
            let controls = sample(pixels, CONTROLS);
            let failed = self.illegal(after, &controls);
            let broken = failed.len() - self.illegal(&before.drawing, &failed).len();
            (broken * pixels.len()) as f64 / controls.len().max(1) as f64
        });
        Some(Fit {
            explains: self.share(before.left.len() - self.illegal(after, &before.left).len()),
            breaks: (spoilt + worsened) / self.verdict.illegal_pixels as f64,
            is_refuted: spoilt >= REFUTING && spoilt * 2.0 > right.len() as f64,
            remaining: if was == is { 1.0 } else { is as f64 / was as f64 },
            approach: was as i64 - is as i64,
        })
    }
}

/// Each image that is sampled, by its address, with how it is wrapped and read.
fn textures_of(list: &DrawList) -> BTreeSet<(usize, [u8; 3])> {
    let key = |own: &Texture| {
        let layout = [own.wrap_u as u8, own.wrap_v as u8, own.space(list.color_space()) as u8];
        (Arc::as_ptr(&own.image).addr(), layout)
    };
    textures(list).map(key).collect()
}

/// At most `most` of `pixels`, in an order whose every leading part is spread over them all.
fn sample(pixels: &[Pixel], most: usize) -> Vec<Pixel> {
    let coprime = |&stride: &usize| {
        let (mut a, mut b) = (stride, pixels.len());
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    // Steps of the golden ratio fall in with no row's width.
    let golden = (pixels.len() as f64 * 0.618_033_988_75) as usize;
    let stride = (golden..=pixels.len()).find(coprime).unwrap_or(1) as u64;
    let steps = 0..most.min(pixels.len()) as u64;
    steps.map(|step| pixels[(step * stride % pixels.len() as u64) as usize]).collect()
}
