//! One run of a gate: each scene is drawn and held against its goldens, and what that would write
//! is staged. Nothing on the disk changes until the caller commits it.

use std::{
    collections::BTreeSet,
    fmt, fs,
    path::{Path, PathBuf},
};

use super::{
    calls,
    corpus::{Case, Corpus},
    difference::difference_image,
    gate::{Gate, GateError},
    mismatch::{Fault, Mismatch},
    orphans::orphans,
    record::{Draft, Header, RULES, Record},
    store::{self, CALLS, PICTURE},
};
use crate::{
    draw::{DrawList, Image},
    format::{
        input::{LoadError, Warning, folder_of},
        output::{Change, Claim, Compression, Guard, encode_png, real_path},
        scene_file::{self, Document, NamedFrame},
    },
    plan,
    raster::{Frame, Rasterizer},
};

/// A gate, and the guard of what this run reads.
pub(crate) struct Run<'a> {
    pub(super) gate: &'a Gate,
    pub(super) guard: Guard,
}

/// A scene that has loaded.
pub(super) struct Subject<'a> {
    /// Its goldens' path in their folder, without a suffix.
    pub stem: &'a str,
    /// Its file, if it has one.
    pub file: Option<&'a Path>,
    pub document: &'a Document,
    pub frame_names: &'a [String],
    pub frames: &'a mut dyn Iterator<Item = Result<NamedFrame, LoadError>>,
}

/// What became of one scene.
#[derive(Debug)]
pub(crate) struct Checked {
    pub mismatches: Vec<Mismatch>,
    pub warnings: Vec<Warning>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only commands show them"))]
    pub notes: Vec<Warning>,
    /// What is to be written and removed for it.
    pub changes: Vec<Change>,
    /// Why an upgrade left it for review.
    pub objection: Option<String>,
    /// The version of the rules that its goldens were blessed under, where they can say.
    pub(super) rules: Option<u32>,
    pub(super) frame_stems: Vec<String>,
}

/// One rendered frame beside its golden.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read it all"))]
pub(crate) struct FrameEvidence<'a> {
    pub name: &'a str,
    pub list: &'a DrawList,
    pub frame: &'a Frame,
    pub expected: Option<&'a Image>,
    pub actual: &'a Image,
    pub fault: Option<&'a Fault>,
    /// Whether the blessed draw calls hold this frame's, unchanged.
    pub calls_agree: bool,
    pub(super) rasterizer: &'a Rasterizer,
    pub(super) stem: &'a str,
    pub(super) golden: &'a Path,
    /// Whether the blessed draw calls have a frame of this name.
    pub(super) is_listed: bool,
}

/// What a command does about each frame. It gives the files that it will leave for a person.
type Action<'a> = dyn FnMut(&FrameEvidence) -> Result<Vec<PathBuf>, GateError> + 'a;

impl Run<'_> {
    /// Shows `observer` each frame, and stages the evidence of each failure.
    pub fn test_case(
        &self,
        case: &Case,
        observer: &mut dyn FnMut(&FrameEvidence),
    ) -> Result<Checked, GateError> {
        self.with_subject(case, |subject| self.test(subject, observer))
    }

    /// The goldens that no scene gives. `checked` has an entry for each selected scene, in order,
    /// which is `None` where the scene could not be drawn.
    pub fn orphans<'a>(
        &self,
        corpus: &Corpus,
        checked: impl Iterator<Item = Option<&'a Checked>>,
    ) -> Result<Vec<PathBuf>, GateError> {
        let stems = |one: &'a Checked| BTreeSet::from_iter(one.frame_stems.iter().map(|s| &**s));
        let cases = corpus.cases().into_iter().zip(checked);
        let claims = cases.filter_map(|(case, one)| Some((case.stem(), stems(one?)))).collect();
        let mut orphans = orphans(&self.gate.snapshots, corpus, &claims).map_err(GateError::new)?;
        // A scene may have one for a texture.
        orphans.retain(|orphan| self.guard.read_as(orphan).is_none());
        Ok(orphans)
    }

    /// Carries out what was staged for these scenes, or none of it.
    pub fn commit<'a>(
        &self,
        checked: impl Iterator<Item = &'a mut Checked>,
    ) -> Result<(), GateError> {
        let changes = checked.flat_map(|one| std::mem::take(&mut one.changes));
        self.guard.commit(changes.collect()).map_err(GateError::new)
    }

    pub(super) fn with_subject<T>(
        &self,
        case: &Case,
        work: impl FnOnce(Subject) -> Result<T, GateError>,
    ) -> Result<T, GateError> {
        let options = self.guard.watching(self.gate.load.clone());
        let reel = scene_file::open(case.path(), &options).map_err(GateError::new)?;
        work(Subject {
            stem: case.stem(),
            file: Some(case.path()),
            document: reel.document(),
            frame_names: reel.frame_names(),
            frames: &mut reel.frames(),
        })
    }

    pub(super) fn test(
        &self,
        subject: Subject,
        observer: &mut dyn FnMut(&FrameEvidence),
    ) -> Result<Checked, GateError> {
        let (stem, mut changes) = (subject.stem, Vec::new());
        self.guard.protect(&self.golden(stem, CALLS));
        let (mut checked, mut draft) = self.compare(subject, &mut |shown| {
            self.guard.protect(shown.golden);
            observer(shown);
            self.leave_pictures(shown, &mut changes)
        })?;
        if let Some(folder) = &self.gate.failures {
            let path = folder.join(format!("{stem}.actual.txt"));
            match checked.mismatches.last_mut().filter(|last| last.is_of_calls()) {
                Some(mismatch) => {
                    changes.push(self.stage_calls(&path, &mut draft, Claim::Derived)?);
                    mismatch.evidence.push(path);
                }
                None => changes.extend(self.stale(path)),
            }
        }
        Ok(Checked { changes, ..checked })
    }

    /// Draws each frame and shows it to `action`. A mismatch in the draw calls comes last.
    pub(super) fn compare(
        &self,
        Subject { stem, file, document, frame_names, frames }: Subject,
        action: &mut Action,
    ) -> Result<(Checked, Draft), GateError> {
        let scene_name = file.unwrap_or(Path::new(stem));
        let calls_golden = self.golden(stem, CALLS);
        let in_calls = |error| GateError::new(format_args!("{}: {error}", calls_golden.display()));
        let scene = file.map(|file| path_between(folder_of(&calls_golden), file));
        let mut draft = Draft::new(Header { rules: RULES, scene }, Record::read(&calls_golden))
            .map_err(in_calls)?;
        let mut renderer = (self.gate.renderer)(document);
        let rasterizer = &document.rasterizer();
        let (frame_stems, mut mismatches) = (store::frame_stems(stem, frame_names), Vec::new());

        for (named, stem) in frames.zip(&frame_stems) {
            let NamedFrame { name, scene } = &named.map_err(GateError::new)?;
            let list =
                &plan::draw_list(scene, &self.gate.plan).map_err(in_frame(scene_name, name))?;
            let frame = renderer.render(list).map_err(in_frame(scene_name, name))?;
            let (golden, actual) = (self.golden(stem, PICTURE), &frame.to_image());
            let (expected, fault) = store::compare_picture(&golden, actual);
            let is_listed = draft.awaits(name);
            let evidence = action(&FrameEvidence {
                name,
                list,
                frame,
                expected: expected.as_ref(),
                actual,
                fault: fault.as_ref(),
                calls_agree: draft.add(name, &calls::describe(name, list)).map_err(in_calls)?,
                rasterizer,
                stem,
                golden: &golden,
                is_listed,
            })?;
            mismatches.extend(fault.map(|fault| Mismatch { golden, fault, evidence }));
        }

        let (fault, golden) = (draft.fault().map_err(in_calls)?, calls_golden.clone());
        mismatches.extend(fault.map(|fault| Mismatch { golden, fault, evidence: Vec::new() }));
        let checked = Checked {
            mismatches,
            warnings: document.warnings.clone(),
            notes: document.notes.clone(),
            changes: Vec::new(),
            objection: None,
            rules: draft.blessed.as_ref().ok().map(|record| record.header.rules),
            frame_stems,
        };
        Ok((checked, draft))
    }

    pub(super) fn golden(&self, stem: &str, suffix: &str) -> PathBuf {
        self.gate.snapshots.join(format!("{stem}{suffix}"))
    }

    pub(super) fn stage_calls(
        &self,
        path: &Path,
        draft: &mut Draft,
        claim: Claim,
    ) -> Result<Change, GateError> {
        let text = draft.text().map_err(GateError::new)?;
        self.guard.write_from(path, text, claim).map_err(GateError::new)
    }

    /// Stages what a failure looks like, and the removal of what an earlier failure left.
    fn leave_pictures(
        &self,
        shown: &FrameEvidence,
        changes: &mut Vec<Change>,
    ) -> Result<Vec<PathBuf>, GateError> {
        let Some(folder) = &self.gate.failures else { return Ok(Vec::new()) };
        let actual = shown.fault.map(|_| shown.png(Compression::Fast));
        let difference = shown.fault.and(shown.expected).map(|expected| {
            encode_png(&difference_image(expected, shown.actual), true, Compression::Fast)
        });
        let mut written = Vec::new();
        for (suffix, bytes) in [(".actual.png", actual), (".diff.png", difference)] {
            let path = folder.join(format!("{}{suffix}", shown.stem));
            if let Some(bytes) = bytes {
                changes
                    .push(self.guard.write(&path, bytes, Claim::Derived).map_err(GateError::new)?);
                written.push(path);
            } else {
                changes.extend(self.stale(path));
            }
        }
        Ok(written)
    }

    fn stale(&self, evidence: PathBuf) -> Option<Change> {
        fs::exists(&evidence).ok()?.then(|| self.guard.remove(evidence, Claim::Derived))
    }
}

impl Checked {
    /// Whether a picture differs from one that was blessed under older rules.
    pub fn predates_the_rules(&self) -> bool {
        self.rules.is_some_and(|rules| rules < RULES) && self.has_other_pixels()
    }

    /// Whether a golden is not here to compare with, because Git LFS has not fetched it.
    pub fn lacks_lfs_files(&self) -> bool {
        self.mismatches.iter().any(|mismatch| matches!(mismatch.fault, Fault::LfsPointer(_)))
    }

    /// Says so if the pictures may differ because the rules do. `upgrade` is the command to run.
    pub fn note_on_rules(&self, upgrade: &str) -> Option<String> {
        let rules = self.rules.filter(|&rules| rules != RULES && self.has_other_pixels())?;
        let remedy = match rules < RULES {
            true => format!("if the scene did not, run: {upgrade}"),
            false => "install a newer refrast".to_owned(),
        };
        Some(format!(
            "the rules changed: these goldens have version {rules}, and this refrast draws \
             version {RULES}; {remedy}"
        ))
    }

    fn has_other_pixels(&self) -> bool {
        self.mismatches.iter().any(|mismatch| matches!(mismatch.fault, Fault::Pixels(_)))
    }
}

impl FrameEvidence<'_> {
    pub(super) fn png(&self, compression: Compression) -> Vec<u8> {
        encode_png(self.actual, self.frame.is_opaque(), compression)
    }
}

/// The way from `folder` to `file`, with `/` between its parts.
fn path_between(folder: &Path, file: &Path) -> String {
    let (from, to) = (real_path(folder), real_path(folder_of(file)));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let down = to.iter().skip(shared).chain(file.file_name()).map(|part| part.to_string_lossy());
    let up = from.iter().skip(shared).map(|_| "..".into());
    up.chain(down).collect::<Vec<_>>().join("/")
}

fn in_frame<E: fmt::Display>(scene: &Path, frame: &str) -> impl Fn(E) -> GateError {
    move |cause| GateError::new(format_args!("{}: frame {frame:?}: {cause}", scene.display()))
}
