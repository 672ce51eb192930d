//! JUnit, shards, and what can be told of the page without a browser. `ci/report` does the rest.

use serde_json::json;

use crate::project::*;

/// The value of each `attribute` that follows `opening`.
fn values<'a>(markup: &'a str, opening: &str) -> Vec<&'a str> {
    markup.split(opening).skip(1).map(|rest| rest.split(['"', '<']).next().unwrap()).collect()
}

#[test]
fn junit_has_a_testcase_for_each_scene() {
    let project = Project::blessed(&[
        ("corpus/a/passes.json", frames(&["p", "q"])),
        ("corpus/b/<fails> & \u{1}.json", two_cubes()),
        ("corpus/c/broken.json", two_cubes()),
    ]);
    project
        .edit("corpus/b/<fails> & \u{1}.json", two_cubes_with("/models/0/color", json!("#fe0000")));
    project.write("corpus/c/broken.json", "{\"version\": 1");
    project.write("snapshots/stray.png", project.read("snapshots/a/passes@p.png"));
    project.run("test --junit out/junit.xml", 2);
    let xml = project.text("out/junit.xml");
    assert_eq!(
        values(&xml, "<testcase name=\""),
        [
            "a/passes.json",
            "b/&lt;fails&gt; &amp; \\u{1}.json",
            "c/broken.json",
            "(the run, problem 1)"
        ]
    );
    assert_eq!([xml.matches("<failure").count(), xml.matches("<error").count()], [2, 1]);
    let timeless = values(&xml, " time=\"")
        .into_iter()
        .fold(xml.clone(), |xml, time| xml.replace(&format!(" time=\"{time}\""), ""));
    lock!("junit", timeless);
}

#[test]
fn shards_share_out_every_scene_once() {
    let names: Vec<_> = (0..7).map(|n| format!("{n}.json")).collect();
    let project = Project::new();
    names.iter().for_each(|name| project.edit(&format!("corpus/{name}"), two_cubes()));
    project.run("bless", 0);
    for count in [1, 3, 9] {
        let mut seen = Vec::new();
        for index in 1..=count {
            project.run(&format!("test --shard {index}/{count} --junit junit.xml"), 0);
            let xml = project.text("junit.xml");
            let share = values(&xml, "<testcase name=\"");
            assert!(share.len() <= names.len().div_ceil(count));
            assert!(!share.is_empty());
            seen.extend(share.into_iter().filter(|name| *name != "(the run)").map(String::from));
        }
        seen.sort();
        assert_eq!(seen, names);
    }
}

#[test]
fn the_page_stands_alone_puts_failures_first_and_escapes_names() {
    let object = "</script><b>\"bold\"</b>";
    let scene = two_cubes_with("/models/0/name", json!(object));
    let project =
        Project::blessed(&[("corpus/a.json", two_cubes()), ("corpus/z<i>.json", merged_cubes())]);
    project.edit("corpus/z<i>.json", scene);
    project.run("test --report report", 1).says("Report: report/index.html");
    let page = project.text("report/index.html");
    assert!(page.find("z&lt;i&gt;.json").unwrap() < page.find("a.json").unwrap());
    assert!(
        !page.contains("z<i>")
            && !page.contains("bold\"</b>")
            && page.contains("&lt;/script&gt;&lt;b&gt;")
    );
    let links = [values(&page, " src=\""), values(&page, " href=\"")].concat();
    assert!(
        links.len() > 4
            && links.iter().all(|link| link.starts_with("data:") || link.starts_with('#'))
    );
}

#[test]
fn the_suggested_commands_work_when_pasted() {
    let project = Project::with(&[
        ("my scenes/it's $HOME.json", two_cubes()),
        ("my scenes/more/it's $HOME.json", two_cubes()),
    ]);
    project.run("test 'my scenes' --snapshots=-gold --size 20x10 --no-batching --report report", 1);
    let page = project.text("report/index.html");
    let suggested = |purpose: &str| {
        let line = page.split(&format!("<span>{purpose}</span><code>refrast ")).nth(1).unwrap();
        line.split('<').next().unwrap().replace("&quot;", "\"")
    };
    project.run(&suggested("Reproduce"), 1).says("1 scene: 1 failed");
    project.run(&suggested("Accept"), 0).says("1 scene: 1 blessed");
    project.run(&suggested("Reproduce"), 0);
    project.run(&suggested("Accept all"), 0).says("1 blessed, 1 unchanged");
    assert_eq!(project.image("-gold/it's $HOME.png").size().to_string(), "20x10");
}

#[test]
fn the_accept_command_takes_one_scene_and_leaves_no_orphan() {
    let project = Project::blessed(&[
        ("corpus/odd/a*.json", frames(&["p", "q"])),
        ("corpus/odd/ab.json", two_cubes()),
    ]);
    project.edit("corpus/odd/a*.json", frames(&["p", "renamed"]));
    project.edit("corpus/odd/ab.json", merged_cubes());
    project.run("test --junit junit.xml", 1);
    let xml = project.text("junit.xml").replace("&apos;", "'").replace("&quot;", "\"");
    project.run(xml.split("Accept: refrast ").nth(1).unwrap().split('<').next().unwrap(), 0);
    project.run("test", 1).says("FAIL  odd/ab.json").says("2 scenes: 1 failed, 1 passed\n");
}

/// Whether JUnit and the page say that the run failed.
fn is_red(project: &Project) -> [bool; 2] {
    let (xml, page) = (project.text("junit.xml"), project.text("out/index.html"));
    assert!(xml.contains("<testcase"), "{xml}");
    [!xml.contains(r#"failures="0" errors="0""#), values(&page, "class=\"tag ")[0] == "fail"]
}

#[test]
fn the_files_are_red_whenever_the_status_is() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    project.write("stale/gone.png", project.read("snapshots/s.png"));
    project.run("bless --snapshots stale", 0);
    for (line, status, cause) in [
        ("test --snapshots stale", 1, "is an orphan"),
        ("test -f s -f typo", 1, "matches typo"),
        ("test nowhere", 2, "cannot read nowhere"),
        ("test --snapshots .", 2, "a folder of their own"),
        ("test --shard 3/2", 2, "a shard is written"),
        ("verify corpus/s.json absent.png", 2, "absent.png"),
        ("conform --backend ./absent", 2, "absent"),
        ("fuzz --backend ./absent", 2, "absent"),
    ] {
        project.run("test --shard 2/2 --junit junit.xml --report out", 0);
        assert_eq!(is_red(&project), [false; 2]);
        project.run(&format!("{line} --junit=junit.xml --report out"), status);
        assert_eq!(is_red(&project), [true; 2], "{line}");
        let xml = project.text("junit.xml");
        let body = xml.split(" message=\"").nth(1).unwrap().split_once('>').unwrap().1;
        assert!(body.split('<').next().unwrap().contains(cause), "{xml}");
        assert!(project.text("out/index.html").contains(cause), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_leaves_them_red() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    project.run("test --junit junit.xml --report out", 0);
    // The backend's parent is the run.
    let line = "conform --backend \"sh -c 'kill -9 $PPID'\" --junit junit.xml --report out";
    assert_eq!(
        project.command(line).env("TMPDIR", project.path("")).status().unwrap().code(),
        None
    );
    assert_eq!(is_red(&project), [true; 2]);
}

#[test]
fn a_file_that_cannot_be_written_turns_the_other_red() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    project.run("test --junit junit.xml --report out", 0);
    project.run("test --junit corpus/s.json --report out", 2);
    project.write("site/index.html", "<h1>Mine</h1>");
    project.run("test --junit junit.xml --report site", 2);
    assert_eq!(is_red(&project), [true; 2]);
}

#[test]
fn warnings_reach_both_files() {
    let project = Project::new();
    project.write("corpus/s.obj", "mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project.run("bless --size 8x8", 0);
    for command in ["test", "verify corpus/s.obj snapshots/s.png"] {
        project.run(&format!("{command} --size 8x8 --junit junit.xml --report out"), 0);
        for file in ["junit.xml", "out/index.html"] {
            assert!(project.text(file).contains("lost.mtl"), "{command}: {file}");
        }
    }
}
