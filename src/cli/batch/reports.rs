//! How a check ends: in the terminal, in JUnit, in the report and in its status, which all agree.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    path::{Path, PathBuf},
};

use crate::{
    cli::common::{Failure, Status, complain, guard, print, warnings},
    format::output::{Claim, real_path},
    report::review::{Review, Standing},
};

/// Where a review goes, besides the terminal.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Reports")]
pub(in crate::cli) struct ReportFlags {
    /// Write a page for reviewing the results to DIR/index.html
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// Write JUnit XML, with one testcase for each scene
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

impl ReportFlags {
    /// Whether anyone will see exhibits, which take time to make.
    pub fn wants_exhibits(&self) -> bool {
        self.report.is_some()
    }

    /// Runs the whole of a command, and prints its review. However the command ends, even by a
    /// signal, the files are green only if its status is 0.
    pub fn run(
        &self,
        title: &str,
        check: impl FnOnce() -> Result<Review, Failure>,
    ) -> Result<Status, Failure> {
        let mut has_results = false;
        let status = self.run_quietly(title, || {
            let review = check()?;
            print(&review)?;
            has_results = true;
            Ok(review)
        })?;
        if let Some(path) = self.page().filter(|_| has_results) {
            // The files are written, and a failure now would contradict them.
            let _ = print(format_args!("Report: {}", path.display()));
        }
        Ok(status)
    }

    /// The same, for a command that prints its own results.
    pub fn run_quietly(
        &self,
        title: &str,
        check: impl FnOnce() -> Result<Review, Failure>,
    ) -> Result<Status, Failure> {
        self.write_stopped(title, "the run did not finish");
        let (mut review, junit_claim) = match self.check_paths().and_then(|()| check()) {
            Ok(review) => (review, Claim::Named),
            Err(failure) => (stopped(failure), self.early_junit_claim()),
        };
        review.title = title.to_owned();
        let mut told: BTreeSet<_> =
            review.outcomes.iter().flat_map(|outcome| outcome.warnings.clone()).collect();
        review.warnings.extend(warnings().into_iter().filter(|line| told.insert(line.clone())));

        let unwritten = self.write_each(&review, junit_claim);
        if !unwritten.is_empty() {
            // The other file must not be green.
            let unwritten = unwritten.iter().map(Failure::to_string);
            let news: Vec<_> = unwritten.filter(|line| !review.errors.contains(line)).collect();
            review.errors.extend(news);
            self.write_each(&review, junit_claim);
        }
        review.errors.iter().for_each(complain);
        Ok(match review.errors.len() + review.count(Standing::Error) {
            0 => Status::of_check(review.passed()),
            _ => Status::BadInput,
        })
    }

    /// Spares a long run whose report could not be written.
    fn check_paths(&self) -> Result<(), Failure> {
        let Some(page) = self.page() else { return Ok(()) };
        if self.junit.as_deref().is_some_and(|junit| real_path(junit) == real_path(&page)) {
            let page = page.display();
            return Err(Failure::new(format_args!("--junit and --report both name {page}")));
        }
        Ok(guard().check(&page, Claim::Derived)?)
    }

    /// Turns an earlier run's files red. Nothing has been read yet, so it touches no other file.
    fn write_stopped(&self, title: &str, cause: &str) {
        let existing = |path: &Option<PathBuf>| path.clone().filter(|path| path.exists());
        let earlier = Self { report: existing(&self.report), junit: existing(&self.junit) };
        // A link to the file is kept, as it is when the run ends.
        let junit = earlier.junit.and_then(|path| path.canonicalize().ok());
        let review = Review { title: title.to_owned(), ..stopped(cause) };
        Self { junit, ..earlier }.write_each(&review, Claim::Derived);
    }

    /// A run that stopped early has not met all its inputs, so it replaces only what may be JUnit.
    fn early_junit_claim(&self) -> Claim {
        let is_xml = |path: &Path| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("xml"));
        match self.junit.as_deref() {
            Some(path) if path.is_file() && !is_xml(path) => Claim::Derived,
            _ => Claim::Named,
        }
    }

    /// Gives the reason for each file that was not written.
    fn write_each(&self, review: &Review, junit_claim: Claim) -> Vec<Failure> {
        let junit = |path| Ok(guard().write_now(path, review.junit()?, junit_claim)?);
        let page = |path| Ok(guard().write_now(path, review.page(), Claim::Derived)?);
        let results = [self.junit.as_deref().map(junit), self.page().map(page)];
        results.into_iter().flatten().filter_map(Result::err).collect()
    }

    fn page(&self) -> Option<PathBuf> {
        self.report.as_ref().map(|folder| folder.join("index.html"))
    }
}

fn stopped(cause: impl ToString) -> Review {
    Review { errors: vec![cause.to_string()], ..Review::default() }
}

/// Ends a process whose arguments did not parse, leaving no green files of an earlier run.
pub(in crate::cli) fn exit_on_usage(error: clap::Error) -> ! {
    if error.use_stderr() {
        let flags = ReportFlags { report: given("--report"), junit: given("--junit") };
        flags.write_stopped("refrast usage", error.to_string().trim_start_matches("error: "));
    }
    error.exit()
}

/// A flag's value among the process's arguments.
fn given(flag: &str) -> Option<PathBuf> {
    let words: Vec<OsString> = std::env::args_os().collect();
    let apart = words.windows(2).find(|pair| pair[0] == flag).map(|pair| (&pair[1]).into());
    let joined =
        |word: &OsString| Some(word.to_str()?.strip_prefix(flag)?.strip_prefix('=')?.into());
    apart.or_else(|| words.iter().find_map(joined))
}
