//! Backends that crash, hang or talk nonsense, and runs that are interrupted.

use std::{
    fs,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::json;

use crate::support::{Folder, mock, shell, sprites};

const GREET: &str =
    r#"read -r _; echo '{"type":"hello","version":1,"name":"sh","format":"rgba8"}'"#;
/// Starts a grandchild, and records both processes.
const SPAWN: &str =
    "trap '' INT TERM; sleep 600 & echo $$ $! >> pids.new; cp pids.new pids.tmp; mv pids.tmp pids";

fn one_scene() -> Folder {
    Folder::with_corpus(&[("a", sprites())])
}

/// A backend that greets, reads one request, and then runs `script`.
fn after_hello(script: &str) -> String {
    shell(&format!("{GREET}; read -r request; {script}"))
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(30), "never true: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn expect_all_gone(folder: &Folder) {
    for pid in folder.read("pids").split_whitespace() {
        eventually("the backend has ended", || {
            // A dead process stays listed until whoever adopted it gets round to it.
            let is_dead = |status: String| status.contains(") Z ");
            test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_err()
                || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(is_dead)
        });
    }
}

#[test]
fn a_backend_that_cannot_be_greeted_is_a_usage_error() {
    let say = |line: &str| shell(&format!("read -r _; echo '{line}'; read -r _"));
    let hello = |extra: &str| say(&format!(r#"{{"type":"hello","version":1,"name":"x",{extra}}}"#));
    for (backend, why) in [
        ("./absent".to_owned(), "cannot start the backend \"./absent\""),
        ("DRIVER=x ./absent".to_owned(), "put `env` before it"),
        ("'open".to_owned(), "a quotation is left open"),
        (String::new(), "it names no program"),
        (
            shell("echo no display >&2; exit 3"),
            "(exit status: 3), when asked for its hello\n  | no display",
        ),
        ("cat".to_owned(), "unknown field `refrast`"),
        (say("Loading shaders..."), "\"Loading shaders...\" is not a JSON object"),
        (say(r#"{"type":"hello","version":2}"#), "it speaks version 2, and this refrast speaks 1"),
        (say(r#"{"type":"frame"}"#), "not \"hello\""),
        (say(r#"{"type":"error","message":"no GPU"}"#), "no GPU"),
        (hello(r#""format":"rgb""#), "format: \"rgb\" is not one of rgba8"),
        (hello(r#""format":"png","origin":"bottom-left""#), "always top-left"),
        (
            hello(r#""format":"png","unsupported":["fogg"]"#),
            "unsupported[0]: unknown variant `fogg`",
        ),
    ] {
        one_scene().conform(&backend, &[]).expect(2, &[why]);
    }
}

#[test]
fn nonsense_fails_the_scene_and_says_what_was_wrong() {
    let output = r#"out=${request#*\"output\":\"}; out=${out%%\"*}"#;
    let done = r#"echo '{"type":"frame","id":1}'; read -r _"#;
    for (script, why) in [
        ("yes".to_owned(), "\"y\" is not a JSON object"),
        (r"printf '\377\n'".to_owned(), "is not a JSON object"),
        ("cat /dev/zero".to_owned(), "a line of more than 64 MiB"),
        (r#"echo '{"type":"frame","id":7}'"#.to_owned(), "its answer to request 1 has the id 7"),
        (r#"echo '{"type":"frame"}'"#.to_owned(), "has no \"id\""),
        (r#"echo '{"type":"done","id":1}'"#.to_owned(), "not frame, skip or error"),
        (
            r#"echo '{"type":"frame","id":1,"drawcalls":[]}'"#.to_owned(),
            "unknown field `drawcalls`",
        ),
        (done.to_owned(), "without writing a file"),
        (format!("{output}; mkfifo \"$out\"; {done}"), "without writing a file"),
        (format!("{output}; echo short > \"$out\"; {done}"), "take 3840 bytes, but there are 6"),
        ("kill -s SEGV $$".to_owned(), "SIGSEGV"),
        ("exec >&-; sleep 600".to_owned(), "closed its standard output"),
    ] {
        one_scene()
            .conform(&after_hello(&script), &[])
            .expect(1, &["FAIL  a.json: the backend", why]);
    }
}

#[test]
fn a_crash_costs_one_scene_and_an_error_not_even_the_process() {
    for (fault, why, greetings) in
        [("panic", "| out of video memory", 2), ("error", "| 0:7: syntax error", 1)]
    {
        let folder = Folder::with_corpus(&[("a", sprites()), ("bad", sprites()), ("c", sprites())]);
        let backend = mock(json!({ "fault": fault, "only": "bad" }));
        folder.conform(&backend, &[]).expect(1, &["FAIL  bad.json", why, "1 failed, 2 passed"]);
        assert_eq!(folder.read("requests.log").matches("hello").count(), greetings);
    }
}

#[test]
fn a_backend_that_keeps_breaking_down_is_given_up() {
    let folder = Folder::with_corpus(&["a", "b", "c", "d", "e"].map(|name| (name, sprites())));
    folder
        .conform(&after_hello("exit 1"), &[])
        .expect(1, &["3 failed, 2 skipped", "3 scenes in a row"]);
}

#[test]
fn a_hang_is_ended_with_all_that_it_started() {
    let chatter = "while :; do echo; echo busy >&2; done";
    for (backend, status) in
        [(shell(&format!("{SPAWN}; wait")), 2), (after_hello(&format!("{SPAWN}; {chatter}")), 1)]
    {
        let folder = one_scene();
        folder
            .conform(&backend, &["--timeout=1.5"])
            .expect(status, &["did not answer within 1.5s"]);
        expect_all_gone(&folder);
    }
}

#[test]
fn a_death_is_seen_though_a_grandchild_holds_the_pipes() {
    let folder = one_scene();
    let backend = after_hello(&format!("{SPAWN}; exit 9"));
    folder.conform(&backend, &["--timeout=600"]).expect(1, &["exit status: 9"]);
    expect_all_gone(&folder);
}

#[test]
fn a_backend_that_outstays_the_run_is_ended() {
    let folder = one_scene();
    let decline = r#"echo '{"type":"skip","id":1,"reason":"no"}'"#;
    folder
        .conform(&after_hello(&format!("{SPAWN}; {decline}; wait")), &[])
        .expect(1, &["1 skipped"]);
    expect_all_gone(&folder);
}

#[test]
fn nothing_outlives_an_interrupted_or_killed_run() {
    for signal in [Signal::TERM, Signal::KILL, Signal::INT] {
        let folder = one_scene();
        let backend = after_hello(&format!("{SPAWN}; wait"));
        let mut command = folder.command(&["conform", "--backend", &backend]);
        let mut refrast = command.stdout(Stdio::null()).spawn().unwrap();
        eventually("the backend has started", || folder.path("pids").exists());
        kill_process(Pid::from_child(&refrast), signal).unwrap();
        assert!(!refrast.wait().unwrap().success());
        expect_all_gone(&folder);
        assert_eq!(folder.list("tmp"), [""; 0]);
    }
}
