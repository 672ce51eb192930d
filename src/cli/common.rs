//! What every command shares: how it ends, and how it prints.

use std::{
    cell::Cell,
    ffi::OsStr,
    fmt::{self, Display},
    io::{self, Write},
    path::Path,
    sync::{LazyLock, Mutex, PoisonError},
};

use crate::{
    format::{
        input::LoadOptions,
        output::{Claim, Guard},
        scene_file::Document,
    },
    report::review::printable,
};

/// Every warning so far, for the reports.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// How a command ended. The value is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Success = 0,
    CheckFailed = 1,
    /// For a command that has already said what was bad, and went on with the rest.
    BadInput = 2,
}

impl Status {
    pub fn of_check(passed: bool) -> Self {
        if passed { Self::Success } else { Self::CheckFailed }
    }
}

/// Bad input or usage, which ends a command. Any error converts to it with `?`.
#[derive(Debug)]
pub(super) struct Failure(String);

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Prints text and a newline. Control characters in users' names are spelt out.
pub(super) fn print(text: impl Display) -> Result<(), Failure> {
    print_bytes(format!("{}\n", printable(&text.to_string())).as_bytes())
}

/// Prints a JSON document, which should have a `version`.
pub(super) fn print_json(document: &impl serde::Serialize) -> Result<(), Failure> {
    let mut bytes = serde_json::to_vec_pretty(document)?;
    bytes.push(b'\n');
    print_bytes(&bytes)
}

/// As [`print_json`], for a document whose keys have no order of their own.
pub(super) fn print_json_value(document: &serde_json::Value) -> Result<(), Failure> {
    print_bytes(crate::format::json_text::readable(document).as_bytes())
}

/// A reader that has left, as `head` does, changes neither the work nor the exit status.
pub(super) fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format_args!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// What the command has read. All that it writes or removes goes through this.
pub(super) fn guard() -> &'static Guard {
    static GUARD: LazyLock<Guard> = LazyLock::new(Guard::default);
    &GUARD
}

/// The default options, under which the [`guard`] learns of each file that is read.
pub(super) fn reading() -> LoadOptions {
    guard().watching(LoadOptions::default())
}

/// Writes a file that the user named, unless the command has read it.
pub(super) fn write_named(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    Ok(guard().write_now(path, bytes, Claim::Named)?)
}

/// Prints "warning: ..." on standard error, and keeps it for the reports.
pub(super) fn warn(message: impl Display) {
    if IS_QUIET.get() {
        return;
    }
    tell("warning", &message);
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).push(message.to_string());
}

/// The warnings that have been printed.
pub(super) fn warnings() -> Vec<String> {
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Prints "note: ..." on standard error, for a choice that was made for the user and is no fault.
pub(super) fn note(message: impl Display) {
    if !IS_QUIET.get() {
        tell("note", &message);
    }
}

/// Prints a scene's warnings and notes.
pub(super) fn remark_on(document: &Document) {
    document.warnings.iter().for_each(warn);
    document.notes.iter().for_each(note);
}

/// Runs `work` without its warnings and notes, for what the user did not ask for.
pub(super) fn quietly<T>(work: impl FnOnce() -> T) -> T {
    let was_quiet = IS_QUIET.replace(true);
    let result = work();
    IS_QUIET.set(was_quiet);
    result
}

/// Prints "error: ..." on standard error.
pub(super) fn complain(message: impl Display) {
    tell("error", &message);
}

fn tell(kind: &str, message: &dyn Display) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr().lock(), "{kind}: {}", printable(&message.to_string()));
}

/// `refrast` and its arguments, quoted so that the line can be pasted into a POSIX shell.
pub(super) fn command_line(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    arguments.into_iter().fold(String::from("refrast"), |line, argument| {
        let argument = argument.as_ref().to_string_lossy();
        // Only a flag's value needs quotes, and the line reads better with them there.
        let is_flag = |name: &str| {
            name.starts_with("--") && name.chars().all(|c| c == '-' || c.is_ascii_alphanumeric())
        };
        let value_start =
            argument.find('=').filter(|&at| is_flag(&argument[..at])).map_or(0, |at| at + 1);
        let (flag, value) = argument.split_at(value_start);
        format!("{line} {flag}{}", shell_word(value))
    })
}

/// Control characters are spelt out wherever a line is shown, so the shell has to make them.
fn shell_word(text: &str) -> String {
    let quoted = |text| shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default();
    let is_hidden = |c: char| printable(&c.to_string()).chars().count() > 1;
    let Some((at, hidden)) = text.match_indices(is_hidden).next() else {
        return quoted(text).into_owned();
    };
    let octal: String = hidden.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    let rest = shell_word(&text[at + hidden.len()..]);
    format!("{}\"$(printf '{octal}')\"{rest}", quoted(&text[..at]))
}
