//! Gating a scene that was built in Rust, and has no file.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
};

use super::{
    bless::Accept,
    corpus::escaped,
    gate::{Gate, GateError},
    mismatch::Mismatch,
    run::{Checked, Run, Subject},
};
use crate::{
    format::{output::Guard, scene_file::Document},
    scene::Scene,
};

/// The environment variable that turns a check into a blessing.
const BLESS: &str = "REFRAST_BLESS";

/// Panics unless `scene` gives the pixels and the draw calls that were blessed under `name`.
///
/// Goldens lie in the package's `snapshots` folder, and a failure leaves its actual and difference
/// pictures in `out/failures`. Run the test with `REFRAST_BLESS=1` to write the goldens.
/// [`Gate::check_scene`] does the same with other folders, options or rasterizers.
///
/// ```no_run
/// use refrast::{check::golden::assert_scene, scene::Scene};
///
/// let scene = Scene::default();
/// assert_scene("menus/empty", &scene);
/// ```
#[track_caller]
pub fn assert_scene(name: &str, scene: &Scene) {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let gate = Gate::new(package.join("snapshots")).with_failures(package.join("out/failures"));
    if let Err(error) = gate.check_scene(name, scene) {
        panic!("{error}");
    }
}

impl Gate {
    /// Holds a scene against the goldens of `name`, which may have folders, as in `menus/pause`.
    ///
    /// With `REFRAST_BLESS=1` in the environment it writes them instead. With
    /// `REFRAST_BLESS=upgrade` it writes only what [`upgrade`](Self::upgrade) would.
    pub fn check_scene(&self, name: &str, scene: &Scene) -> Result<(), GateError> {
        let accept = match env::var_os(BLESS).unwrap_or_default().to_str() {
            Some("" | "0") => None,
            Some("1") => Some(Accept::Any),
            Some("upgrade") => Some(Accept::Upgrades),
            _ => return Err(GateError::new(format_args!("{BLESS} is 1, upgrade or 0"))),
        };
        let mut checked = self.settle_scene(name, scene, accept)?;
        for warning in &checked.warnings {
            // Unlike `eprintln!`, this shows even when the test passes.
            let _ = writeln!(io::stderr(), "warning: {warning}");
        }
        if checked.mismatches.is_empty() || accept.is_some() && checked.objection.is_none() {
            return Ok(());
        }
        let mut lines = vec![format!("the scene {name:?} is not what was blessed")];
        lines.extend(checked.objection.take());
        lines.extend(checked.mismatches.iter().map(Mismatch::to_string));
        if !checked.lacks_lfs_files() {
            lines.extend(checked.note_on_rules(&format!("{BLESS}=upgrade cargo test")));
            lines.push(format!("If it is right, run the test again with {BLESS}=1"));
        }
        Err(GateError::new(lines.join("\n")))
    }

    /// Tests the scene, or blesses what `accept` says.
    fn settle_scene(
        &self,
        name: &str,
        scene: &Scene,
        accept: Option<Accept>,
    ) -> Result<Checked, GateError> {
        let is_usable =
            |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
        if !name.split('/').all(is_usable) {
            let rule = "is a relative path with `/` between its parts, and no `..`, `\\` or `:`";
            return Err(GateError::new(format_args!("{name:?}: a golden's name {rule}")));
        }
        let document = Document::from(scene.clone());
        let subject = Subject {
            stem: &escaped(name),
            file: None,
            document: &document,
            frame_names: &[document.frames[0].name.clone()],
            frames: &mut document.frames.iter().cloned().map(Ok),
        };
        let run = Run { gate: self, guard: Guard::default() };
        let mut checked = match accept {
            Some(accept) => run.bless(subject, accept),
            None => run.test(subject, &mut |_| {}),
        }?;
        run.commit([&mut checked].into_iter())?;
        Ok(checked)
    }
}
