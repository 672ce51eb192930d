//! Says why a frame fails.
//!
//! Each hypothesis is an edit of the draw list or the profile: a setting that the backend had, or a
//! fault. The oracle judges a sample of the illegal pixels under each, and then the pixels that the
//! best ones would change. `docs/causes.md` lists them, and says how often they are right.

mod cover;
mod drawing;
mod edit;
mod evidence;
mod faults;
mod hypothesis;
mod search;
mod settings;

use std::fmt;

use serde::Serialize;

#[cfg(feature = "cli")]
pub(crate) use self::settings::Stage;
use self::{
    drawing::Drawing,
    evidence::Evidence,
    search::{Range, Theory},
};
use super::oracle::{Decision, Profile, Verdict};
use crate::draw::{DrawList, Image, Name};

/// Something that would account for illegal pixels.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// A fixed word, such as `object_missing`.
    pub kind: &'static str,
    /// The share of the illegal pixels that it accounts for, in hundredths, from a sample of them.
    pub explains: f64,
    /// It, in a sentence.
    pub message: String,
    /// The model or sprite node that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<Name>,
    /// The call that it concerns: an index into [`DrawList::calls`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_call: Option<u32>,
    /// Further arguments with which `refrast verify` was seen to pass. Only that command gives any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// Whether it would explain the failure in place of the first cause, and not together with it.
    #[serde(rename = "alternative", skip_serializing_if = "std::ops::Not::not")]
    pub is_alternative: bool,
}

impl Cause {
    fn new(kind: &'static str, message: impl Into<String>) -> Self {
        let (message, flags) = (message.into(), Vec::new());
        Self {
            kind,
            explains: 0.0,
            message,
            object: None,
            draw_call: None,
            flags,
            is_alternative: false,
        }
    }

    fn with_flags(self, flags: &[&str]) -> Self {
        Self { flags: flags.iter().map(|&flag| flag.to_owned()).collect(), ..self }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = match (self.explains * 100.0).round() {
            0.0 => "under 1".to_owned(),
            percent => percent.to_string(),
        };
        write!(f, "{} (explains {share}% of the illegal pixels)", self.message)
    }
}

/// The likely causes of the `verdict` on `image`, best first. There are none unless it is a
/// failure, or if nothing fits. It works on the threads of the current rayon pool.
///
/// ```
/// use refrast::check::{cause, oracle};
/// # use refrast::{draw::Image, format::{input::LoadOptions, scene_file}, plan};
/// # let text = r#"{"version": 1, "size": [64, 48], "meshes": {"box": {"cube": {}}},
/// #     "models": [{"name": "crate", "mesh": "box"}]}"#;
/// # let scene = scene_file::from_json(text, "", &LoadOptions::default())?.frames.remove(0).scene;
///
/// let list = plan::draw_list(&scene, &Default::default())?;
/// let (blank, profile) = (Image::from_fn(list.size(), |_, _| list.clear_codes()), Default::default());
/// let verdict = oracle::verify(&list, &blank, &profile)?;
/// let causes = cause::explain(&list, &blank, &profile, &verdict);
/// assert_eq!((causes[0].kind, causes[0].object.as_deref()), ("object_missing", Some("crate")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn explain(list: &DrawList, image: &Image, profile: &Profile, verdict: &Verdict) -> Vec<Cause> {
    let theories = theories(list, image, profile, verdict, Range::All(None));
    ranked(theories, verdict)
}

/// The same, for a scene that can be loaded again. That finds more settings, and tries their flags.
#[cfg(feature = "cli")]
pub(crate) fn explain_staged(
    list: &DrawList,
    image: &Image,
    profile: &Profile,
    mask: &super::oracle::Mask,
    verdict: &Verdict,
    stage: &dyn Stage,
) -> Vec<Cause> {
    let mut theories = theories(list, image, profile, verdict, Range::All(Some(stage)));
    let judge = |flags: &[String]| {
        let (mut staged, profile) = stage.plan(flags)?;
        edit::Twins::new(list).share(&mut staged);
        let verdict = super::oracle::verify_masked(&staged, image, &profile, mask).ok()?;
        Some((staged, profile, verdict))
    };
    if let Some(theory) = theories.iter_mut().find(|theory| theory.is_all_settings()) {
        let mut judged = judge(&theory.flags());
        // The sample can miss a setting that shows in few pixels.
        if let Some((list, profile, rest)) = &judged
            && let [more, ..] = &mut self::theories(list, image, profile, rest, Range::Settings)[..]
            && more.is_all_settings()
        {
            let share = rest.illegal_pixels as f64 / verdict.illegal_pixels as f64;
            more.causes.iter_mut().for_each(|cause| cause.explains *= share.min(1.0));
            theory.causes.append(&mut more.causes);
            judged = judge(&theory.flags());
        }
        if judged.is_some_and(|(.., verdict)| verdict.passed()) {
            theory.passes_with = theory.flags();
        }
    }
    ranked(theories, verdict)
}

fn theories(
    list: &DrawList,
    image: &Image,
    profile: &Profile,
    verdict: &Verdict,
    range: Range<'_>,
) -> Vec<Theory> {
    if verdict.decision != Decision::Fail || image.size() != list.size() {
        return Vec::new();
    }
    let drawing = Drawing::new(list, profile, verdict);
    search::theories(&Evidence::new(image, verdict, &drawing), drawing, range)
}

/// The causes of every theory. A hint holds for every pixel, so it yields only to another such.
fn ranked(theories: Vec<Theory>, verdict: &Verdict) -> Vec<Cause> {
    let mut causes = Vec::new();
    for (at, Theory { causes: own, passes_with, .. }) in theories.into_iter().enumerate() {
        // Where samples may lie anywhere, it is no fault that they are not where the verdict guessed.
        let is_free = |cause: &Cause| {
            verdict.assumed.sample_positions.is_some()
                && cause.flags.first().is_some_and(|flag| flag == "--sample-positions")
        };
        causes.extend(own.into_iter().filter(|cause| !is_free(cause)).map(|cause| Cause {
            explains: (cause.explains * 100.0).round() / 100.0,
            flags: passes_with.clone(),
            is_alternative: at > 0,
            ..cause
        }));
    }
    if !verdict.hints.is_empty() {
        causes.retain(|cause| cause.explains == 1.0 && cause.kind == "texture_not_decoded");
        causes.iter_mut().for_each(|cause| cause.is_alternative = false);
        let is_alternative = !causes.is_empty();
        let hints = verdict.hints.iter().map(|hint| Cause::new(hint.name(), hint.to_string()));
        causes.extend(hints.map(|cause| Cause { explains: 1.0, is_alternative, ..cause }));
    }
    causes.sort_by(|a, b| {
        a.is_alternative.cmp(&b.is_alternative).then(b.explains.total_cmp(&a.explains))
    });
    causes
}
