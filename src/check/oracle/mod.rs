//! Decides whether another backend's image is a legal rendering.
//!
//! Conforming rasterizers differ in many pixels, so a comparison needs a tolerance, and a tolerance
//! hides faults. The oracle works out from the draw list which colours each pixel may have, and
//! fails on a single pixel outside them. `docs/oracle.md` says how, and how well.

mod device;
mod exact;
mod hash;
mod hints;
mod jet;
mod judge;
mod model;
mod picture;
mod profile;
mod replay;
mod verdict;

pub use device::{DeviceTraits, MipChain, SamplePositions};
pub use profile::{Profile, Rules};
#[cfg(feature = "cli")]
pub(crate) use verdict::hex;
pub use verdict::{ColorRange, Decision, Finding, Hint, PixelStatus, Verdict};

use self::{exact::Exact, jet::Jet, judge::Judge, model::Model, picture::Picture, replay::Replay};
use crate::{
    draw::{DrawList, Image, Size},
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
    if image.size() != list.size() {
        return Err(OracleError::Size { image: image.size(), frame: list.size() });
    }
    if profile.rules != Rules::Exact {
        refuse_custom_shaders(list)?;
    }
    let mut renderer =
        Renderer::new(profile.rasterizer()).with_threads(rayon::current_num_threads());
    let (frame, picture) = (renderer.render(list)?, Picture::new(list, profile));
    let judge = |model: &dyn Model| Judge { list, image, frame, picture, model }.verdict();
    Ok(match profile.rules {
        Rules::Exact => judge(&Exact { frame, picture }),
        Rules::Jet => judge(&Jet::new(list, profile.jet_options(), frame)?),
        Rules::Gl | Rules::Vulkan | Rules::D3d11 => judge(&Replay::new(list, profile)),
    })
}

/// The colours that a GPU may show at a pixel of the frame. `None` where that is not known.
#[cfg(feature = "cli")]
pub(crate) fn allowed_at(
    list: &DrawList,
    profile: &Profile,
    x: u32,
    y: u32,
) -> Option<Vec<ColorRange>> {
    Some(replay(list, profile)?.ranges_at(x as u16, y as u16))
}

#[cfg(feature = "cli")]
fn replay<'a>(list: &'a DrawList, profile: &Profile) -> Option<Replay<'a>> {
    let is_gpu = !matches!(profile.rules, Rules::Exact | Rules::Jet);
    (is_gpu && refuse_custom_shaders(list).is_ok()).then(|| Replay::new(list, profile))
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
    let replay = replay(list, profile);
    let picks = |&[x, y]: &[u32; 2]| match list.size().contains(x, y) {
        true => replay.as_ref()?.picks(x as u16, y as u16),
        false => Some(vec![None]),
    };
    pixels.iter().map(picks).collect()
}

fn refuse_custom_shaders(list: &DrawList) -> Result<(), OracleError> {
    match list.items().iter().find_map(|item| list.state(item).shader.as_ref()) {
        Some(shader) => Err(OracleError::CustomShader(shader.program.name().to_owned())),
        None => Ok(()),
    }
}
