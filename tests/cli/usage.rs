//! Help, completions, and what is said to a user who gets it wrong.

use serde_json::json;

use crate::project::*;

fn commands(project: &Project) -> Vec<String> {
    let help = project.run("--help", 0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    names
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .map(String::from)
        .collect()
}

#[test]
fn help_lists_the_commands() {
    lock!("help", Project::new().run("--help", 0).to_string());
}

#[test]
fn every_command_has_examples_and_completions_and_is_in_the_manual() {
    let project = Project::new();
    let manual = include_str!("../../docs/commands.md");
    let scripts =
        ["bash", "zsh", "fish"].map(|shell| project.run(&format!("completions {shell}"), 0));
    let commands = commands(&project);
    assert!(commands.len() >= 8);
    for command in commands {
        let help = project.run(&format!("{command} --help"), 0);
        help.says("Example").says(&format!("  refrast {command} "));
        assert!(manual.contains(&format!("`{command}")), "docs/commands.md lacks {command}");
        let lines = help.stdout.lines().filter(|line| line.trim_start().starts_with('-'));
        for flag in lines.filter_map(|line| {
            line.trim_start().split([' ', '[']).take(2).find(|word| word.starts_with("--"))
        }) {
            assert!(manual.contains(flag), "docs/commands.md lacks {command} {flag}");
            assert!(scripts.iter().all(|script| script.stdout.contains(&flag[2..])));
        }
    }
}

#[test]
fn commands_that_run_no_rasterizer_take_its_flags_and_do_not_list_them() {
    let project = Project::with(&[("s.json", two_cubes())]);
    for command in ["inspect s.json", "explain s.json 5 5", "export s.json -o out"] {
        let (plain, files) = (project.run(command, 0), project.contents("."));
        let float = project.run(&format!("{command} --raster fast --threads 2 --simd scalar"), 0);
        let fixed = project.run(&format!("{command} --raster fixed --half-width"), 0);
        assert_eq!([&float.stdout, &fixed.stdout], [&plain.stdout; 2], "{command}");
        assert_eq!(project.contents("."), files, "{command}");
        assert_eq!(float.stderr, "");
        assert_eq!(fixed.stderr.contains("cannot follow"), command.starts_with("explain"));
    }
    for command in ["inspect", "export"] {
        let help = project.run(&format!("{command} --help"), 0).stdout;
        assert!(help.contains("--no-culling") && !help.contains("--threads"), "{help}");
        assert!(!help.contains("asterizer"), "{help}");
    }
}

#[test]
fn the_schema_describes_scene_files() {
    let schema = Project::new().json("schema");
    assert_eq!(schema["required"], json!(["version"]));
    assert!(
        two_cubes().as_object().unwrap().keys().all(|key| schema["properties"].get(key).is_some())
    );
}

#[test]
fn mistakes_exit_with_2_and_name_the_cause() {
    let project = Project::with(&[
        ("s.json", frames(&["p", "q"])),
        ("typo.json", two_cubes_with("/models/0/mesh", json!("bax"))),
    ]);
    project.write("points.txt", "1 2\n3 four\n");
    let before = project.contents(".");
    let lines = [
        "render absent.json -o out.png",
        "render typo.json -o out.png",
        "render s.json -o out.png --frame r",
        "render s.json -o out.png --size 0x10",
        "render s.json -o out.png --size big",
        "render s.json -o out.png --threads 0",
        "render s.json -o out.png --raster quick",
        "render s.json -o out.raw --format rgb565le --raster fast",
        "render s.json -o ./s.json",
        "render s.json -o points.txt/out.png",
        "render . -o .",
        "render . -o -",
        "pick s.json 40 0",
        "pick s.json 0 -1",
        "pick s.json 1 2 3",
        "pick s.json --points points.txt",
        "test --shard 0/2",
        "test --shard 3/2",
    ];
    let runs = lines.map(|line| project.run(line, 2));
    assert!(runs.iter().all(|run| run.stdout.is_empty() && run.stderr.starts_with("error: ")));
    assert_eq!(project.contents("."), before);
    lock!("mistakes", transcript(runs));
    project.run("render s.json -o out.png --simd mmx", 2).says("scalar");
}

#[test]
fn a_closed_pipe_changes_nothing_but_the_output() {
    let project = Project::with(&[("corpus/s.json", two_cubes())]);
    let lines = [
        ("test", 1),
        ("bless", 0),
        ("test", 0),
        ("schema", 0),
        ("completions bash", 0),
        ("render corpus/s.json -o -", 0),
        ("inspect absent.json", 2),
    ];
    for (line, status) in lines {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(line);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
    }
}

#[test]
fn the_actions_job_needs_no_variables_and_saves_its_cache_before_it_can_fail() {
    let manual = include_str!("../../docs/goldens.md");
    let job = manual.split("```yaml").nth(1).unwrap().split("```").next().unwrap();
    assert!(!job.contains("vars.") && !job.contains("secrets."));
    let steps = ["cache/restore@", "cargo install", "cache/save@", "refrast test"];
    assert!(steps.map(|step| job.find(step).unwrap()).is_sorted());
}
