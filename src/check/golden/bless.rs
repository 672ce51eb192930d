//! Replacing a scene's goldens: on a person's word, or on the oracle's when the rules have changed.

use std::path::Path;

use super::{
    corpus::Case,
    gate::GateError,
    mismatch::Fault,
    record::{Draft, Record},
    run::{Checked, FrameEvidence, Run, Subject},
    store::CALLS,
};
use crate::{
    check::{
        cause,
        oracle::{self, Decision, Profile, Rules},
    },
    draw::{Shading, State},
    format::{
        input::{Warning, folder_of},
        output::{Claim, Compression, is_our_png, real_path},
    },
};

/// Which differences are blessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accept {
    Any,
    /// Only those that a change of the rules accounts for.
    Upgrades,
}

impl Run<'_> {
    /// Stages all of a scene's new goldens, or none.
    pub fn bless_case(&self, case: &Case, accept: Accept) -> Result<Checked, GateError> {
        self.with_subject(case, |subject| self.bless(subject, accept))
    }

    pub(super) fn bless(&self, subject: Subject, accept: Accept) -> Result<Checked, GateError> {
        let (calls_golden, file) = (self.golden(subject.stem, CALLS), subject.file);
        let scene = file.unwrap_or(Path::new(subject.stem));
        let (mut changes, mut blank, mut doubt) = (Vec::new(), Vec::new(), None);
        let (mut checked, mut draft) = self.compare(subject, &mut |shown| {
            if shown.fault.is_none() || doubt.is_some() {
                return Ok(Vec::new());
            }
            if accept == Accept::Upgrades {
                doubt = oracles_doubt(shown);
            }
            refuse_foreign_picture(shown)?;
            if is_blank(shown) {
                let cause = format_args!("frame {:?} is blank: nothing shows in it", shown.name);
                blank.push(Warning::new(scene, cause));
            }
            let change = self.guard.write(shown.golden, shown.png(Compression::Tight), Claim::Own);
            changes.push(change.map_err(GateError::new)?);
            Ok(Vec::new())
        })?;
        let Some(last) = checked.mismatches.last() else { return Ok(checked) };
        // What the golden shows is unknown, so a regression would pass unseen.
        if let Some(pointer) =
            checked.mismatches.iter().find(|one| matches!(one.fault, Fault::LfsPointer(_)))
        {
            return Err(GateError::new(pointer));
        }
        refuse_anothers_goldens(&calls_golden, &draft, file)?;
        if accept == Accept::Upgrades {
            checked.objection = objection(&checked).or(doubt);
            if checked.objection.is_some() {
                return Ok(checked);
            }
        }
        // The calls go last, so that an interrupted upgrade can be run again.
        if last.is_of_calls() || draft.blessed.as_ref().is_ok_and(|old| old.header != draft.header)
        {
            changes.push(self.stage_calls(&calls_golden, &mut draft, Claim::Own)?);
        }
        checked.warnings.extend(blank);
        Ok(Checked { changes, ..checked })
    }
}

/// Why a scene's differences are more than a change of the rules, short of asking the oracle.
fn objection(checked: &Checked) -> Option<String> {
    let other = checked.mismatches.iter().rfind(|one| !matches!(one.fault, Fault::Pixels(_)));
    match other {
        Some(mismatch) => Some(mismatch.fault.to_string()),
        None if checked.predates_the_rules() => None,
        None => Some("its pixels changed, though its goldens are not of older rules".to_owned()),
    }
}

/// Why the blessed picture is not a legal rendering of today's frame, if it is not.
fn oracles_doubt(shown: &FrameEvidence) -> Option<String> {
    let profile = Profile::for_older_golden(shown.rasterizer);
    let cause = match oracle::verify(shown.list, shown.expected?, &profile) {
        Err(error) => error.to_string(),
        Ok(verdict) if verdict.passed() => return None,
        Ok(verdict) if verdict.decision == Decision::Inconclusive => {
            "the oracle can check too little of the old picture to vouch for it".to_owned()
        }
        Ok(verdict) => {
            let (illegal, drawn) = (verdict.illegal_pixels, verdict.drawn_pixels);
            let place = verdict.findings.first().map_or(String::new(), |most| {
                let object = most.source.as_ref().map(|source| format!("{:?}", source.object));
                let ([x, y], seen) = (most.pixel, oracle::hex(most.seen));
                let is = oracle::hex(shown.actual.get(x, y).unwrap_or_default());
                let object = object.as_deref().unwrap_or("the background");
                format!(", most on {object}, where ({x}, {y}) was {seen} and is {is}")
            });
            let is_pbr = |state: &State| state.surface.shading == Shading::Pbr;
            let reason = if shown.list.states().iter().any(is_pbr) {
                "glTF's materials are now physically based".to_owned()
            } else if profile.rules == Rules::Jet {
                "the `jet` convention now has Jet's own number formats".to_owned()
            } else {
                match cause::explain(shown.list, shown.expected?, &profile, &verdict).first() {
                    Some(likeliest) => format!("in the old picture, {}", likeliest.message),
                    None => "the scene changed, or refrast drew it wrongly before".to_owned(),
                }
            };
            format!("rounding does not explain {illegal} of {drawn} drawn pixels{place}; {reason}")
        }
    };
    Some(format!("frame {:?}: {cause}", shown.name))
}

/// A picture is the scene's own if its draw calls list the frame, or if `bless` wrote it.
fn refuse_foreign_picture(shown: &FrameEvidence) -> Result<(), GateError> {
    let is_ours = shown.is_listed
        || matches!(shown.fault, Some(Fault::LfsPointer(_)))
        || shown.golden.symlink_metadata().is_err()
        || is_our_png(shown.golden, Compression::Tight);
    if is_ours {
        return Ok(());
    }
    let (golden, remedy) = (shown.golden.display(), "move it, or choose another folder of goldens");
    Err(GateError::new(format_args!("cannot write {golden}: refrast did not bless it; {remedy}")))
}

/// Two corpora that share a folder may each have a scene of one name.
fn refuse_anothers_goldens(
    golden: &Path,
    draft: &Draft,
    file: Option<&Path>,
) -> Result<(), GateError> {
    let Ok(Record { header, .. }) = &draft.blessed else { return Ok(()) };
    let owner = match header.scene.as_ref().map(|scene| real_path(&folder_of(golden).join(scene))) {
        Some(owner) if owner.exists() && file.map(real_path).as_ref() != Some(&owner) => {
            owner.display().to_string()
        }
        None if header.is_built_in_rust() && file.is_some() => {
            "a scene that is built in Rust".into()
        }
        _ => return Ok(()),
    };
    let (golden, remedy) = (golden.display(), "rename a scene, or choose another --snapshots");
    Err(GateError::new(format_args!(
        "cannot write {golden}: it is the golden of {owner}; {remedy}"
    )))
}

/// Whether the picture is the background and nothing else.
fn is_blank(shown: &FrameEvidence) -> bool {
    let pixels = shown.actual.pixels();
    let is_background = |first| first == shown.list.clear_codes() || shown.frame.id(0, 0).is_none();
    pixels.iter().all(|pixel| *pixel == pixels[0]) && is_background(pixels[0])
}
