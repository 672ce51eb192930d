//! A file as people save it gives the same picture as a clean one.

use refrast::format::input::LoadOptions;
use refrast::format::scene_file;
use serde_json::Value;

use crate::support::*;

/// Loads `bytes` as the file at `path`, with the files that it names in `folder`.
fn picture(path: &str, folder: &str, bytes: &str) -> Picture {
    let options = LoadOptions::with_files(files_in(folder).with(path, bytes));
    draw(&scene_file::load(path, &options).unwrap().frames[1].scene)
}

#[test]
fn spelling_makes_no_difference() {
    let clean = picture("a.json", "", TOUR);
    let Value::Object(keys) = serde_json::from_str(TOUR).unwrap() else { panic!("not an object") };
    let variants = [
        format!("\u{feff}{TOUR}"),
        TOUR.replace('\n', "\r\n"),
        TOUR.replace("  ", "\t").replace(": ", " : "),
        TOUR.replace("#ff0000", "#FF0000FF"),
        TOUR.replace("\"version\": 1", "\"version\": 1.0").replace("[320, 240]", "[3.2e2, 240.0]"),
        TOUR.replace("[[0, 1, 2]]", "[[-0.0, 1.0, 2E0]]"),
        TOUR.replace("\"name\": \"b\"", "\"n\\u0061me\": \"\\u0062\""),
        keys.into_iter().rev().collect::<Value>().to_string(),
    ];
    for variant in variants {
        assert_ne!(variant, TOUR);
        assert!(picture("a.json", "", &variant) == clean, "{variant}");
    }
}

#[test]
fn paths_start_at_the_scene_file_and_take_either_slash() {
    let clean = picture("a.json", "", TOUR);
    assert!(picture("my levels/é/A.JSON", "my levels/é", TOUR) == clean);
    for prefix in ["../art/", "..\\\\art\\\\", "/art/"] {
        let text = TOUR.replace("\"file\": \"", &format!("\"file\": \"{prefix}"));
        assert!(picture("levels/a.json", "art", &text) == clean, "{prefix}");
    }
}

#[test]
fn utf_16_with_a_mark_and_names_in_another_case_make_no_difference() {
    let text = format!("\u{feff}{}", TOUR.replace("tiles.png", "Tiles.PNG"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf_16: Vec<u8> = text.encode_utf16().flat_map(order).collect();
        let options = LoadOptions::with_files(files_in("").with("a.json", utf_16));
        let document = scene_file::load("a.json", &options).unwrap();
        assert!(draw(&document.frames[1].scene) == picture("a.json", "", TOUR));
    }
}

#[test]
fn a_file_that_is_no_scene_is_named_for_what_it_is() {
    let cases = [
        ("a.tmx", "<map orientation=\"orthogonal\"/>", "a Tiled map, not a scene"),
        ("a.json", r#"{"version": "1.10", "tilewidth": 8, "tilesets": []}"#, "`tile_map`"),
        ("a.json", r#"{"frames": {}, "meta": {}}"#, "a sprite sheet, not a scene"),
        ("a.json", r#"{"asset": {"version": "2.0"}}"#, "this is glTF"),
        ("a.json", r#"{"version": 1, "frames": []}"#, "unknown key `frames`"),
        ("a.fbx", "Kaydara FBX Binary", "an FBX model, not a scene"),
        ("a.obj", "Kaydara FBX Binary", "it is an FBX model"),
        ("a.gltf", "<!DOCTYPE html>", "it is a web page"),
        ("a.txt", "notes", "a scene's file name ends in"),
    ];
    for (name, text, expected) in cases {
        let options = LoadOptions::with_files(files_in("").with(name, text));
        let error = scene_file::load(name, &options).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
