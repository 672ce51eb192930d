//! A user's folder, and commands run in it.

use std::{
    collections::BTreeMap,
    fmt, fs,
    path::PathBuf,
    process::{Command, Output},
};

use refrast::{draw::Image, format::input::decode_image};
use serde_json::{Value, json};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];

/// Locks text with insta, in `snapshots/cli`.
macro_rules! lock {
    ($name:expr, $text:expr) => {
        insta::with_settings!(
            { snapshot_path => "../../snapshots/cli", prepend_module_to_snapshot => false, omit_expression => true },
            { insta::assert_snapshot!($name, $text) }
        )
    };
}

/// A 40x20 scene with one world unit to a pixel. The cube `a` fills columns 6 to 13 and `b` columns
/// 26 to 33, both in rows 6 to 13, with their front faces 6 from the camera.
pub fn two_cubes() -> Value {
    json!({
        "version": 1,
        "size": [40, 20],
        "camera": { "position": [0, 0, 10], "look_at": [0, 0, 0], "orthographic": { "height": 20 } },
        "materials": { "plain": { "color": "#ffffff", "shading": "unlit" } },
        "meshes": { "box": { "cube": { "size": [8, 8, 8] }, "material": "plain" } },
        "models": [
            { "name": "a", "mesh": "box", "position": [-10, 0, 0], "color": "#ff0000" },
            { "name": "b", "mesh": "box", "position": [10, 0, 0], "color": "#0000ff" },
            { "name": "level" }
        ]
    })
}

/// `two_cubes` with one value replaced or added.
pub fn two_cubes_with(pointer: &str, value: Value) -> Value {
    let mut scene = two_cubes();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    scene.pointer_mut(parent).unwrap()[key] = value;
    scene
}

/// The same picture as `two_cubes`, in one draw call.
pub fn merged_cubes() -> Value {
    two_cubes_with("/steps", json!([{ "merge": { "into": "level", "models": ["a", "b"] } }]))
}

/// `two_cubes` with these frames. In the Nth, counted from 0, `a` has moved N pixels right.
pub fn frames(names: &[&str]) -> Value {
    let steps = (-10..).zip(names).flat_map(|(x, name)| {
        [json!({ "set": { "node": "a", "position": [x, 0, 0] } }), json!({ "frame": name })]
    });
    two_cubes_with("/steps", steps.collect())
}

/// A picture as another tool would write it.
pub fn foreign_png() -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.write_header().unwrap().write_image_data(&[10, 200]).unwrap();
    bytes
}

pub struct Project(tempfile::TempDir);

pub struct Run {
    line: String,
    pub status: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(files: &[(&str, Value)]) -> Self {
        let project = Self::new();
        files.iter().for_each(|(path, scene)| project.write(path, format!("{scene:#}")));
        project
    }

    pub fn blessed(files: &[(&str, Value)]) -> Self {
        let project = Self::with(files);
        project.run("bless", 0);
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn edit(&self, path: &str, scene: Value) {
        self.write(path, scene.to_string());
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    pub fn image(&self, path: &str) -> Image {
        decode_image(&self.read(path)).unwrap()
    }

    /// The files under a folder and their bytes, by their paths from it.
    pub fn contents(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
            (name, fs::read(entry.path()).unwrap())
        });
        files.collect()
    }

    pub fn files(&self, folder: &str) -> Vec<String> {
        self.contents(folder).into_keys().collect()
    }

    /// Leaves the goldens as the first release wrote them, which was without rules or scene.
    pub fn make_goldens_old(&self) {
        for name in self.files("snapshots").iter().filter(|name| name.ends_with(".txt")) {
            let path = format!("snapshots/{name}");
            let frames = self.text(&path).split_once("\n\n").unwrap().1.to_owned();
            self.write(&path, format!("refrast draw calls, version 1\n\n{frames}"));
        }
    }

    /// `refrast` with the arguments in `line`, split as a shell would split them.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_refrast"));
        command.current_dir(self.0.path()).args(shlex::split(line).unwrap());
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> Run {
        let run = Run::new(line, self.command(line).output().unwrap());
        assert_eq!(run.status, status, "{run}");
        run
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(line, 0).stdout).unwrap()
    }
}

impl Run {
    pub fn new(line: &str, Output { status, stdout: bytes, stderr }: Output) -> Self {
        let [stdout, stderr] = [&bytes, &stderr].map(|text| String::from_utf8_lossy(text).into());
        Self { line: line.to_owned(), status: status.code().unwrap(), bytes, stdout, stderr }
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self}");
        self
    }
}

/// As a terminal would show it.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, stdout, stderr, status, .. } = self;
        writeln!(f, "$ refrast {line}\n{stderr}{stdout}[exit {status}]")
    }
}

pub fn transcript(runs: impl IntoIterator<Item = Run>) -> String {
    runs.into_iter().map(|run| run.to_string()).collect::<Vec<_>>().join("\n")
}
