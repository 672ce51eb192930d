//! Decides whether another backend's image is a legal rendering.
//!
//! Conforming rasterizers differ in many pixels, so a comparison needs a tolerance, and a tolerance
//! hides faults. The oracle works out from the draw list which colours each pixel may have, and
//! fails on a single pixel outside them. `docs/oracle.md` says how, and how well.

mod device;
mod engine;
mod exact;
mod fit;
mod guess;
mod hash;
mod hints;
mod jet;
mod judge;
mod mask;
mod model;
mod picture;
mod places;
mod profile;
mod profile_file;
mod replay;
pub(crate) mod text;
mod verdict;

pub use device::{DeviceTraits, MipChain, SamplePositions};
pub use engine::{Brdf, DepthTies, Engine, TransparentOrder};
pub use mask::Mask;
pub use profile::{Profile, Rules};
pub use profile_file::EngineProfile;
pub use verdict::{ColorRange, Decision, Finding, Hint, PixelStatus, Verdict};
pub(crate) use {guess::textures, picture::Picture, replay::Memory, verdict::hex};

use self::{exact::Exact, fit::Fit, guess::Choices, jet::Jet, judge::Judge, replay::Survey};
use crate::{
    draw::{DrawList, Image, Size},
    format::framebuffer::{Layout, LayoutError},
    raster::{RasterError, Renderer},
};

/// Why an image could not be judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OracleError {
    /// The image is not the frame's size.
    #[error("the image is {image}, but the scene is drawn at {frame}")]
    #[non_exhaustive]
    Size {
        /// The image's size.
        image: Size,
        /// The draw list's.
        frame: Size,
    },
    /// A draw call runs this custom shader, whose rounding the oracle cannot know.
    #[error("the custom shader {0:?} can only be checked under the profile `exact`")]
    CustomShader(String),
    /// The fixed-point rasterizer cannot draw the list.
    #[error(transparent)]
    Raster(#[from] RasterError),
    /// A raw framebuffer does not fit its layout.
    #[error(transparent)]
    Layout(#[from] LayoutError),
}

/// Judges `image` as a rendering of `list`, on the threads of the current rayon pool.
///
/// ```
/// use refrast::check::oracle::{Profile, verify};
/// use refrast::draw::{DrawList, Image};
///
/// let list = DrawList::default(); // Nothing, on black. Yours comes from `plan::draw_list`.
/// let black = Image::from_fn(list.size(), |_, _| [0, 0, 0, 255]);
/// assert!(verify(&list, &black, &Profile::default())?.passed());
///
/// let speck = Image::from_fn(list.size(), |x, y| [u8::from((x, y) == (7, 5)), 0, 0, 255]);
/// let verdict = verify(&list, &speck, &Profile::default())?;
/// assert_eq!((verdict.illegal_pixels, verdict.findings[0].pixel), (1, [7, 5]));
/// # Ok::<(), refrast::check::oracle::OracleError>(())
/// ```
pub fn verify(list: &DrawList, image: &Image, profile: &Profile) -> Result<Verdict, OracleError> {
    verify_masked(list, image, profile, &Mask::default())
}

/// The same as [`verify`], for the bytes of a raw framebuffer. `layout` also tells the oracle what
/// kind of target they come from, so `profile` need not.
///
/// ```
/// use refrast::check::oracle::{Profile, verify_raw};
/// use refrast::{draw::DrawList, format::framebuffer::{Layout, PixelFormat}};
///
/// let list = DrawList::default();
/// let bytes = vec![0; 2 * list.size().pixels()];
/// let verdict = verify_raw(&list, &bytes, &Layout::new(PixelFormat::Rgb565Le), &Profile::default())?;
/// assert!(verdict.passed(), "{verdict}");
/// # Ok::<(), refrast::check::oracle::OracleError>(())
/// ```
pub fn verify_raw(
    list: &DrawList,
    bytes: &[u8],
    layout: &Layout,
    profile: &Profile,
) -> Result<Verdict, OracleError> {
    verify(list, &layout.decode(bytes, list.size())?, &profile.with_layout(layout))
}

/// The same as [`verify`], leaving out the pixels of `mask`.
pub fn verify_masked(
    list: &DrawList,
    image: &Image,
    profile: &Profile,
    mask: &Mask,
) -> Result<Verdict, OracleError> {
    if image.size() != list.size() {
        return Err(OracleError::Size { image: image.size(), frame: list.size() });
    }
    if profile.rules != Rules::Exact {
        refuse_custom_shaders(list)?;
    }
    let mut renderer =
        Renderer::new(profile.rasterizer()).with_threads(rayon::current_num_threads());
    let (frame, picture) = (renderer.render(list)?, Picture::new(list, profile));
    let judge = Judge { list, image, mask, frame, picture };
    Ok(match profile.rules {
        Rules::Exact => judge.verdict(&Exact { frame, picture }),
        Rules::Jet => judge.verdict(&Jet::fitted(list, profile.jet_options(), image)?),
        Rules::Gl | Rules::Vulkan | Rules::D3d11 => {
            let choices = Choices::new(list, profile);
            Fit::new(
                &judge,
                &Survey::new(list, profile, choices.widest(), &Memory::default()),
                &choices,
            )
            .verdict()
        }
    })
}

/// For each of `pixels`, which lie in the frame, the colours that `profile` lets it have on any
/// device that it admits. They are empty where a stand-in shader leaves them unknown.
pub(crate) fn allowed_at(
    list: &DrawList,
    profile: &Profile,
    pixels: &[[u32; 2]],
    memory: &Memory,
) -> Result<Vec<Vec<ColorRange>>, OracleError> {
    let at = |model: &dyn model::Model| model::ranges_of(model, pixels);
    if profile.rules != Rules::Exact {
        refuse_custom_shaders(list)?;
    }
    if matches!(profile.rules, Rules::Exact | Rules::Jet) {
        let mut renderer = Renderer::new(profile.rasterizer());
        let frame = renderer.render(list)?;
        return Ok(match profile.rules {
            Rules::Exact => at(&Exact { frame, picture: Picture::new(list, profile) }),
            _ => at(&Jet::new(list, profile.jet_options(), frame)?),
        });
    }
    let choices = Choices::new(list, profile);
    let survey = Survey::new(list, profile, choices.widest(), memory);
    let mut all = vec![Vec::new(); pixels.len()];
    for guess in choices.alternatives() {
        let found = at(&replay::Replay::new(&survey, guess));
        all.iter_mut().zip(found).for_each(|(ranges, more)| ranges.extend(more));
    }
    for ranges in &mut all {
        ranges.sort();
        ranges.dedup();
    }
    Ok(all)
}

impl Verdict {
    /// For each of `pixels`, the colours that it was judged against. `list` and `profile` are those
    /// that gave this verdict.
    #[cfg(feature = "cli")]
    pub(crate) fn allowed_at(
        &self,
        list: &DrawList,
        profile: &Profile,
        pixels: &[[u32; 2]],
    ) -> Result<Vec<Vec<ColorRange>>, OracleError> {
        let memory = &Memory::default();
        let Some(guess) = self.guess else { return allowed_at(list, profile, pixels, memory) };
        let survey = Survey::new(list, profile, Choices::new(list, profile).widest(), memory);
        Ok(model::ranges_of(&replay::Replay::new(&survey, guess), pixels))
    }
}

/// For each of `pixels`, what a GPU may leave there as the pick. `None` where that is not known.
#[cfg(feature = "cli")]
pub(crate) fn legal_picks(
    list: &DrawList,
    profile: &Profile,
    pixels: &[[u32; 2]],
) -> Vec<Option<Vec<Option<crate::draw::TriangleId>>>> {
    if profile.rules == Rules::Exact {
        let mut renderer = Renderer::new(profile.rasterizer());
        let frame = renderer.render(list).ok();
        return pixels.iter().map(|&[x, y]| frame.map(|frame| vec![frame.id(x, y)])).collect();
    }
    if profile.rules == Rules::Jet {
        let picks = jet::picks(list, profile.jet_options(), pixels).ok();
        return (0..pixels.len()).map(|at| Some(picks.as_ref()?[at].clone())).collect();
    }
    if refuse_custom_shaders(list).is_err() {
        return vec![None; pixels.len()];
    }
    // A pick may be made at any sample, or at the centre in a pass of its own.
    let choices = Choices::new(list, profile);
    let survey = Survey::new(list, profile, choices.widest(), &Memory::default());
    let mut guesses = choices.alternatives();
    guesses.extend(guesses.clone().into_iter().map(|all| guess::Guess {
        positions: None,
        mirrors_depth: false,
        ..all
    }));
    guesses.dedup();
    let replays: Vec<_> = guesses.into_iter().map(|g| replay::Replay::new(&survey, g)).collect();
    let picks = |&[x, y]: &[u32; 2]| {
        if !list.size().contains(x, y) {
            return Some(vec![None]);
        }
        let probe = survey.probe(x as u16, y as u16);
        let each: Option<Vec<_>> = replays.iter().map(|replay| replay.picks(&probe)).collect();
        let mut picks = each?.concat();
        picks.sort();
        picks.dedup();
        Some(picks)
    };
    pixels.iter().map(picks).collect()
}

fn refuse_custom_shaders(list: &DrawList) -> Result<(), OracleError> {
    match list.items().iter().find_map(|item| list.state(item).shader.as_ref()) {
        Some(shader) => Err(OracleError::CustomShader(shader.program.name().to_owned())),
        None => Ok(()),
    }
}
