//! One way in which the image may have been made.

use rayon::prelude::*;

use crate::{
    check::oracle::{ColorRange, Memory, MipChain, Picture, Profile, Rules, Verdict, allowed_at},
    draw::{Color, ColorSpace, DrawList, Image},
    raster::{Frame, Rasterizer},
};

/// From the top left.
pub(super) type Pixel = [u32; 2];

#[derive(Clone)]
pub(super) struct Drawing {
    pub list: DrawList,
    pub profile: Profile,
    /// How far right and down the finished picture is moved.
    pub offset: [i32; 2],
    pub gain: Option<Gain>,
}

/// A factor on the finished picture's red, green and blue.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    /// The space that their codes are read in, and the one that they are then stored in.
    pub spaces: [ColorSpace; 2],
    pub factor: f32,
    pub spares_background: bool,
}

impl Gain {
    fn table(self) -> [u8; 256] {
        std::array::from_fn(|code| {
            let value = self.spaces[0].color([code as u8; 4]).r * self.factor;
            self.spaces[1].codes(Color::rgb(value, 0.0, 0.0))[0]
        })
    }
}

impl Drawing {
    /// The frame as it was judged.
    pub fn new(list: &DrawList, profile: &Profile, verdict: &Verdict) -> Self {
        let mut profile = *profile;
        // Pixel by pixel, samples that may lie anywhere would excuse every edge.
        profile.sample_positions = verdict.assumed.sample_positions.or(profile.sample_positions);
        // Jet's rules draw a frame 128 times, and allow little but its exact pixels off the edges.
        if let (Rules::Jet, Rasterizer::Fixed(options)) = (profile.rules, profile.rasterizer()) {
            (profile.rules, profile.fixed) = (Rules::Exact, Some(options));
        }
        Self { list: list.clone(), profile, offset: [0; 2], gain: None }
    }

    /// Where the list draws what the image shows at `pixel`. `None` if that is out of the frame.
    pub fn source(&self, [x, y]: Pixel) -> Option<Pixel> {
        let x = x.checked_add_signed(-self.offset[0])?;
        let y = y.checked_add_signed(-self.offset[1])?;
        self.list.size().contains(x, y).then_some([x, y])
    }

    pub fn seen(&self) -> Picture {
        Picture::new(&self.list, &self.profile)
    }

    /// Whether `image` is legal at each of `pixels`. It is nowhere if the list cannot be drawn.
    pub fn allows(&self, image: &Image, pixels: &[Pixel], memory: &Memory) -> Vec<bool> {
        // Our own levels are among those that a driver may make.
        let mip_chain = self.profile.mip_chain.filter(|&chain| chain != MipChain::Generated);
        let mip_chain = mip_chain.or(Some(MipChain::Exported));
        let narrow = Profile { mip_chain, ..self.profile };
        let mut allowed = self.allows_under(&narrow, image, pixels, memory);
        let failed = pixels.iter().zip(&allowed).filter(|&(_, is_legal)| !is_legal);
        let failed: Vec<_> = failed.map(|(&pixel, _)| pixel).collect();
        // Other chains cost four times as much, and cannot save what fails nearly everywhere.
        if narrow != self.profile && !failed.is_empty() && failed.len() * 3 <= pixels.len() * 2 {
            let again = self.allows_under(&self.profile, image, &failed, memory);
            let failures = allowed.iter_mut().filter(|is_legal| !**is_legal);
            failures.zip(again).for_each(|(is_legal, again)| *is_legal = again);
        }
        allowed
    }

    fn allows_under(
        &self,
        profile: &Profile,
        image: &Image,
        pixels: &[Pixel],
        memory: &Memory,
    ) -> Vec<bool> {
        let sources: Vec<_> = pixels.iter().filter_map(|&pixel| self.source(pixel)).collect();
        let Ok(allowed) = allowed_at(&self.list, profile, &sources, memory) else {
            return vec![false; pixels.len()];
        };
        let (mut allowed, picture) = (allowed.into_iter(), self.seen());
        let background = picture.seen(self.list.clear_codes());
        let gain = self.gain.map(|gain| (gain.table(), gain.spares_background));
        let gained = |range: ColorRange| match &gain {
            Some((table, spares)) if !(*spares && range.contains(background)) => ColorRange {
                min: recolored(range.min, |code| table[usize::from(code)].saturating_sub(1)),
                max: recolored(range.max, |code| table[usize::from(code)].saturating_add(1)),
            },
            _ => range,
        };
        let is_legal = |&pixel @ [x, y]: &Pixel| {
            let ranges = self.source(pixel).and_then(|_| allowed.next()).unwrap_or_default();
            let seen = picture.seen(image.get(x, y).unwrap_or_default());
            ranges.is_empty() || ranges.into_iter().any(|range| gained(range).contains(seen))
        };
        pixels.iter().map(is_legal).collect()
    }

    /// What the image would hold, given our own `frame` of the list.
    pub fn colors(&self, frame: &Frame) -> Vec<[u8; 4]> {
        let (size, picture) = (self.list.size(), self.seen());
        let background = picture.seen(self.list.clear_codes());
        let gain = self.gain.map(|gain| (gain.table(), gain.spares_background));
        let mut colors = vec![background; size.pixels()];
        colors.par_chunks_mut(size.width() as usize).enumerate().for_each(|(y, row)| {
            for (x, color) in (0..).zip(row) {
                let Some([x, y]) = self.source([x, y as u32]) else { continue };
                *color = picture.of_frame(frame, x as u16, y as u16);
                if let Some((table, spares)) = &gain
                    && !(*spares && *color == background)
                {
                    *color = recolored(*color, |code| table[usize::from(code)]);
                }
            }
        });
        colors
    }
}

fn recolored([r, g, b, a]: [u8; 4], change: impl Fn(u8) -> u8) -> [u8; 4] {
    [change(r), change(g), change(b), a]
}

/// The sum of the channels' differences.
pub(super) fn distance(a: [u8; 4], b: [u8; 4]) -> u64 {
    (0..4).map(|channel| u64::from(a[channel].abs_diff(b[channel]))).sum()
}
