//! Makes the pictures, sheets, fonts and maps in `corpus/sprites/assets`.
//!
//! Run `cargo run --example sprite_art`. A test checks that the committed files are what it makes.

mod art;

use std::{error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/sprites/assets");
    fs::create_dir_all(&folder)?;
    for (name, file) in art::files()? {
        match file {
            art::File::Picture(picture) => picture.save(folder.join(name))?,
            art::File::Bytes(bytes) => fs::write(folder.join(name), bytes)?,
        }
    }
    Ok(())
}
