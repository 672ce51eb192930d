//! A scratch folder in which to run the command.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub status: Option<i32>,
    /// Standard output, then standard error.
    pub text: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("tmp")).unwrap();
        folder
    }

    /// A folder with each scene at `corpus/NAME.json`.
    pub fn with_corpus(scenes: &[(&str, Value)]) -> Self {
        let folder = Self::new();
        scenes.iter().for_each(|(name, scene)| folder.write(&format!("corpus/{name}.json"), scene));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl ToString) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text.to_string()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_refrast"));
        command.args(arguments).current_dir(self.path("")).env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(self.list("tmp"), [""; 0], "scratch files were left behind");
        Ran { status: output.status.code(), text }
    }

    /// Runs `conform` on `corpus`, in corpus order.
    pub fn conform(&self, backend: &str, more: &[&str]) -> Ran {
        self.run(&[&["conform", "--backend", backend, "--threads=1"], more].concat())
    }
}

impl Ran {
    #[track_caller]
    pub fn expect(&self, status: i32, phrases: &[&str]) -> &Self {
        assert_eq!(self.status, Some(status), "{}", self.text);
        for phrase in phrases {
            assert!(self.text.contains(phrase), "no {phrase:?} in:\n{}", self.text);
        }
        self
    }
}

/// The command line of the mock backend, with these `mock::Settings`.
pub fn mock(settings: Value) -> String {
    // The test harness prints to standard output, so replies go to another descriptor.
    let script =
        r#"RUST_BACKTRACE=0 MOCK=$1 exec "$0" --ignored --exact mock::serve --nocapture 3>&1 >&2"#;
    let binary = std::env::current_exe().unwrap();
    shlex::try_join(["sh", "-c", script, binary.to_str().unwrap(), &settings.to_string()]).unwrap()
}

/// The command line of a shell script.
pub fn shell(script: &str) -> String {
    shlex::try_join(["sh", "-c", script]).unwrap()
}

/// Sprites `a` and `b` in one draw call, then an additive `glow` over them, then `c`.
pub fn sprites() -> Value {
    let rect = |name, x, color| {
        let content = json!({ "size": [10, 12] });
        json!({ "name": name, "position": [x, 4], "color": color, "color_rect": content })
    };
    let mut glow = rect("glow", 8, "#004000");
    glow["blend"] = "add".into();
    let nodes = [rect("a", 2, "#ff0000"), rect("b", 14, "#0000ff"), glow, rect("c", 26, "#ffff00")];
    json!({ "version": 1, "size": [40, 24], "sprites": nodes })
}

pub fn with(mut scene: Value, key: &str, value: Value) -> Value {
    scene[key] = value;
    scene
}

pub fn requests(folder: &Folder) -> Vec<Value> {
    folder.read("requests.log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
