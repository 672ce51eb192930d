//! Lists the corpus and its goldens for `include_bytes!`, since the target has no files.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new("../..").canonicalize()?;
    let mut entries = String::new();
    for folder in ["corpus", "snapshots"] {
        println!("cargo::rerun-if-changed=../../{folder}");
        for entry in walkdir::WalkDir::new(root.join(folder)).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                writeln!(entries, "({:?}, include_bytes!({path:?})),", path.strip_prefix(&root)?)?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[{entries}]"))?)
}
