//! A model finds the files that it names, but only in its own folder tree and in a root that the
//! user allows.

use std::{fs, path::Path};

use refrast::format::{
    input::{ErrorKind, LoadError, LoadOptions},
    model,
};
use tempfile::TempDir;

use crate::{
    build::{Gltf, Png, TRIANGLE, load_files},
    observe::{Observe, RED},
};

/// `models/` is the model's folder, and `models-other/` holds a buffer, an image and a library.
fn folders() -> TempDir {
    let top = TempDir::new().unwrap();
    let other = top.path().join("models-other");
    fs::create_dir(top.path().join("models")).unwrap();
    fs::create_dir(&other).unwrap();
    fs::write(other.join("a.bin"), Gltf::of(&TRIANGLE).buffer).unwrap();
    fs::write(other.join("a.png"), Png::rgba(&[[RED]])).unwrap();
    fs::write(other.join("a.mtl"), "newmtl m\n").unwrap();
    top
}

fn load(top: &TempDir, name: &str, text: &str, root: Option<&Path>) -> Result<(), LoadError> {
    let path = top.path().join("models").join(name);
    fs::write(&path, text).unwrap();
    let mut options = LoadOptions::default();
    options.asset_root = root.map(Path::to_owned);
    model::load(&path, &options).map(|loaded| assert_eq!(loaded.warnings, []))
}

#[track_caller]
fn assert_needs_wider_root(top: &TempDir, name: &str, text: &str) {
    let error = load(top, name, text, None).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutsideRoot, "{error}");
    assert!(error.to_string().contains("--asset-root"));
    load(top, name, text, Some(top.path())).unwrap();
}

#[test]
fn a_buffer_outside_needs_a_wider_root() {
    let top = folders();
    let absolute = top.path().join("models-other/a.bin");
    let uris = ["../models-other/a.bin", "..\\models-other\\a.bin", "%2e%2e%2fmodels-other/a.bin"];
    for uri in uris.into_iter().chain(absolute.to_str()) {
        assert_needs_wider_root(&top, "a.gltf", &Gltf::of(&TRIANGLE).text(uri));
    }
}

#[test]
fn so_do_a_material_library_and_its_texture() {
    let top = folders();
    let obj =
        |library: &str| format!("mtllib {library}\nusemtl m\nv 0 0 0\nvt 0 0\nf 1/1 1/1 1/1\n");
    assert_needs_wider_root(&top, "a.obj", &obj("../models-other/a.mtl"));
    fs::write(top.path().join("models/a.mtl"), "newmtl m\nmap_Kd ../models-other/a.png").unwrap();
    assert_needs_wider_root(&top, "a.obj", &obj("a.mtl"));
}

#[test]
fn the_refusal_does_not_tell_what_exists_outside() {
    let error = load(&folders(), "a.gltf", &Gltf::of(&TRIANGLE).text("../none/a.bin"), None);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::OutsideRoot);
}

#[test]
fn an_address_is_never_followed() {
    let top = folders();
    let uri = format!("file://{}", top.path().join("models-other/a.bin").display());
    let error = load(&top, "a.gltf", &Gltf::of(&TRIANGLE).text(&uri), Some(top.path()));
    assert!(error.unwrap_err().cause().starts_with("\"file:\" addresses are not followed"));
}

#[cfg(unix)]
#[test]
fn links_are_judged_by_where_they_lead() {
    use std::os::unix::fs::symlink;
    let top = folders();
    let models = top.path().join("models");
    symlink("../models-other/a.bin", models.join("file.bin")).unwrap();
    symlink("../models-other", models.join("folder")).unwrap();
    for uri in ["file.bin", "folder/a.bin", "folder/../models-other/a.bin"] {
        assert_needs_wider_root(&top, "a.gltf", &Gltf::of(&TRIANGLE).text(uri));
    }
    fs::write(models.join("real.bin"), Gltf::of(&TRIANGLE).buffer).unwrap();
    symlink("real.bin", models.join("inside.bin")).unwrap();
    load(&top, "a.gltf", &Gltf::of(&TRIANGLE).text("inside.bin"), None).unwrap();
}

#[test]
fn only_regular_files_are_read() {
    let error = load(&folders(), "a.gltf", &Gltf::of(&TRIANGLE).text("."), None).unwrap_err();
    assert!(error.cause().ends_with("it is not a regular file"), "{error}");
}

/// Which of `files`, beside a model, its material's `reference` finds.
fn found(reference: &[u8], files: &[&Path]) -> Result<Option<usize>, LoadError> {
    let top = TempDir::new().unwrap();
    let models = top.path().join("models");
    for (file, number) in files.iter().zip(0..) {
        fs::create_dir_all(models.join(file).parent().unwrap()).unwrap();
        fs::write(models.join(file), Png::rgba(&[[[number; 4]]])).unwrap();
    }
    fs::create_dir_all(&models).unwrap();
    fs::write(models.join("a.mtl"), [b"newmtl m\nmap_Kd ", reference].concat()).unwrap();
    fs::write(models.join("a.obj"), "mtllib A.MTL\nusemtl m\nv 0 0 0\nf 1 1 1").unwrap();
    let loaded = model::load(&models.join("a.obj"), &LoadOptions::default())?;
    Ok(loaded.material().texture.as_ref().map(|texture| texture.image.pixels()[0][0].into()))
}

// Other systems' disks may not tell these names apart.
#[cfg(target_os = "linux")]
#[test]
fn a_linked_file_is_found_as_its_author_would_find_it() {
    let find = |reference: &str, files: &[&str]| {
        found(reference.as_bytes(), &files.iter().map(Path::new).collect::<Vec<_>>())
    };
    for (reference, files) in [
        ("wood.png", &["Wood.PNG"][..]),
        ("wood.png", &["wood.png", "Wood.png"]),
        ("Maps\\wood.png", &["maps/WOOD.png", "MAPS/other.png"]),
        ("caf\u{e9}.png", &["CAFE\u{301}.png"]),
        ("old%20wood.png", &["old wood.png"]),
        ("C:\\Users\\me\\Maps\\wood.png", &["maps/wood.png", "other/wood.png"]),
        ("/Users/me/maps/oak/wood.png", &["maps/oak/wood.png"]),
        ("\\\\server\\art\\wood.png", &["Wood.png"]),
    ] {
        assert_eq!(find(reference, files), Ok(Some(0)), "{reference}");
    }
    for (reference, files) in [
        ("wood.png", ["Wood.png", "WOOD.png"]),
        ("C:/art/maps/wood.png", ["maps/wood.png", "wood.png"]),
    ] {
        let error = find(reference, &files).unwrap_err().to_string();
        assert!(files.iter().all(|file| error.contains(&format!("models/{file}"))), "{error}");
    }
    assert_eq!(find("maps/wood.png", &["wood.png"]), Ok(None));
    assert_eq!(find("C:/art/../other/wood.png", &["../other/wood.png"]), Ok(None));
    let outside = find("../OTHER/wood.png", &["../other/wood.png"]);
    assert_eq!(outside.unwrap_err().kind(), ErrorKind::OutsideRoot);

    let latin_1 = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.png");
    assert_eq!(found(b"caf\xe9.png", &[latin_1.as_ref()]), Ok(Some(0)));
}

#[test]
fn a_git_lfs_pointer_is_an_error_wherever_a_model_meets_it() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    let obj = b"mtllib a.mtl\nusemtl m\nv 0 0 0\nf 1 1 1";
    let clean = [("a.obj", &obj[..]), ("a.mtl", b"newmtl m\nmap_Kd a.png"), ("a.png", b"")];
    for index in 0..clean.len() {
        let mut files = clean;
        files[index].1 = pointer;
        let error = load_files(&files).unwrap_err();
        let words = format!("{}: this is a Git LFS pointer", files[index].0);
        assert!(error.is_lfs_pointer() && error.to_string().contains(&words), "{error}");
    }
}
