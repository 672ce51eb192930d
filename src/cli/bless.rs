//! `refrast bless`.

use std::{fs, path::Path};

use super::{
    batch::for_each_case,
    common::{Failure, Status, complain, guard, note, print, warn},
    gate::GateFlags,
};
use crate::{
    check::golden::{Accept, Fault, Mismatch},
    format::output::Claim,
    report::review::{counted, grouped},
};

/// Write the goldens that are missing or have changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  refrast bless
  refrast bless --filter sprites/labels
  refrast bless --prune
  refrast bless --upgrade     after installing a refrast whose rules have changed")]
pub(super) struct Args {
    /// Also remove this corpus's goldens that no scene or frame gives
    #[arg(long)]
    prune: bool,
    /// Write only goldens of older rules whose draw calls are the same and whose pictures the
    /// oracle accepts, and list the rest for review
    #[arg(long)]
    upgrade: bool,
    #[command(flatten)]
    goldens: GateFlags,
}

pub(super) fn run(Args { prune, upgrade, goldens }: Args) -> Result<Status, Failure> {
    let corpus = goldens.select.corpus(&goldens.corpus)?;
    if let Some(reason) = corpus.why_empty() {
        return Err(Failure::new(reason));
    }
    let (gate, cases) = (goldens.gate(&corpus), corpus.cases());
    let run = gate.run(&corpus, guard().clone())?;
    let accept = if upgrade { Accept::Upgrades } else { Accept::Any };
    let mut results =
        for_each_case(&cases, goldens.raster.threads, |case| run.bless_case(case, accept))?;
    let orphans = run.orphans(&corpus, results.iter().map(|result| result.as_ref().ok()))?;
    run.commit(results.iter_mut().flatten())?;

    let (mut changed, mut unchanged, mut left, mut bad) = (0, 0, 0, 0);
    for (case, result) in cases.iter().zip(&results) {
        let Ok(checked) = result.as_ref().inspect_err(|error| complain(error)) else {
            bad += 1;
            continue;
        };
        checked.warnings.iter().for_each(warn);
        checked.notes.iter().filter(|_| !checked.mismatches.is_empty()).for_each(note);
        if let Some(objection) = &checked.objection {
            print(format_args!("review  {}: {objection}", case.name()))?;
            left += 1;
        } else {
            checked.mismatches.iter().map(change).try_for_each(print)?;
            *if checked.mismatches.is_empty() { &mut unchanged } else { &mut changed } += 1;
        }
    }
    for orphan in &orphans {
        if prune {
            remove(orphan, &goldens.snapshots())?;
        }
        print(format_args!("{} {}", if prune { "removed" } else { "orphan " }, orphan.display()))?;
    }
    let (scenes, done) =
        (counted(cases.len(), "scene"), if upgrade { "upgraded" } else { "blessed" });
    let mut totals =
        format!("{scenes}: {} {done}, {} unchanged", grouped(changed), grouped(unchanged));
    if left > 0 {
        totals += &format!(", {} left for review", grouped(left));
    }
    if bad > 0 {
        totals += &format!(", {} could not be {done}", grouped(bad));
    }
    if !orphans.is_empty() {
        let fate = if prune { "removed" } else { "kept (see --prune)" };
        totals += &format!("; {} {fate}", counted(orphans.len(), "orphan"));
    }
    print(totals)?;
    if left > 0 {
        let report = goldens.line_for_selection("test", Some("--report=out/report"));
        print(format_args!("Review: {report}"))?;
    }
    Ok(if bad > 0 { Status::BadInput } else { Status::of_check(left == 0) })
}

fn change(mismatch: &Mismatch) -> String {
    let golden = mismatch.golden.display();
    match &mismatch.fault {
        Fault::Missing => format!("added   {golden}"),
        fault => format!("updated {golden}: {fault}"),
    }
}

/// Removes a golden, and the folders that this leaves empty.
fn remove(orphan: &Path, snapshots: &Path) -> Result<(), Failure> {
    guard().commit(vec![guard().remove(orphan, Claim::Own)])?;
    let mut folders = orphan.ancestors().skip(1).take_while(|folder| *folder != snapshots);
    // The first folder that still holds something ends it.
    let _ = folders.try_for_each(fs::remove_dir);
    Ok(())
}
