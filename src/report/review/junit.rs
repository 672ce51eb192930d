//! A review as JUnit XML, which CI services show as a list of tests.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{
    outcome::{Outcome, Review, Standing},
    terminal::printable,
};

impl Review {
    /// One `testcase` for each scene, and one for each problem of the whole run.
    pub fn junit(&self) -> Result<String, SerializeError> {
        let mut suite = TestSuite::new(&self.title);
        let of_the_run = self.outcomes_of_the_run();
        let outcomes = self.outcomes.iter().chain(&of_the_run);
        suite.add_test_cases(outcomes.map(|outcome| test_case(outcome, &self.title)));
        suite.set_time(self.outcomes.iter().map(|outcome| outcome.duration).sum());
        let lines: Vec<_> = self.problems.iter().cloned().chain(warned(&self.warnings)).collect();
        if !lines.is_empty() {
            suite.set_system_err(printable(&lines.join("\n")));
        }
        let facts: Vec<_> =
            self.facts.iter().map(|(what, fact)| format!("{what}: {fact}")).collect();
        if !facts.is_empty() {
            suite.set_system_out(printable(&facts.join("\n")));
        }
        let mut report = Report::new(&self.title);
        report.add_test_suite(suite);
        report.to_string()
    }

    /// Services count test cases and nothing else, and some reject a file that has none.
    fn outcomes_of_the_run(&self) -> Vec<Outcome> {
        let errors = self.errors.iter().map(|error| (Standing::Error, error));
        let faults = errors.chain(self.problems.iter().map(|problem| (Standing::Failed, problem)));
        let outcome = |(number, (standing, cause)): (usize, (Standing, &String))| Outcome {
            commands: self.commands.clone(),
            ..Outcome::new(format!("(the run, problem {number})"), standing, cause)
        };
        let mut outcomes: Vec<_> = (1..).zip(faults).map(outcome).collect();
        if outcomes.is_empty() && self.outcomes.is_empty() {
            outcomes.push(Outcome::new("(the run)", Standing::Skipped, "this shard has no scene"));
        }
        outcomes
    }
}

fn test_case(outcome: &Outcome, title: &str) -> TestCase {
    let mut status = match outcome.standing {
        Standing::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Standing::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Standing::KnownFailure | Standing::Skipped => TestCaseStatus::skipped(),
        Standing::Passed => TestCaseStatus::success(),
    };
    // GitLab shows the body and not the message, so the body says everything.
    let commands = outcome.commands.iter().map(|(purpose, line)| format!("{purpose}: {line}"));
    let lines = outcome.cause.iter().chain([&outcome.summary]).chain(&outcome.details).cloned();
    let body: Vec<_> = lines.chain(commands).filter(|line| !line.is_empty()).collect();
    let body = printable(&body.join("\n"));
    status.set_message(printable(&outcome.summary));
    status.set_description(body.as_str());
    let mut case = TestCase::new(printable(&outcome.name), status);
    case.set_classname(title).set_time(outcome.duration);
    // A pass has no element for its remarks, such as that some frames were skipped.
    if outcome.standing == Standing::Passed && !body.is_empty() {
        case.set_system_out(body);
    }
    if !outcome.warnings.is_empty() {
        case.set_system_err(printable(&warned(&outcome.warnings).collect::<Vec<_>>().join("\n")));
    }
    case
}

fn warned(warnings: &[String]) -> impl Iterator<Item = String> {
    warnings.iter().map(|warning| format!("warning: {warning}"))
}
