//! What `export`, `fuzz` and `shrink` may replace.

use serde_json::{Value, json};

use crate::support::{Folder, mock, sprites};

fn textured(textures: &[&str]) -> Value {
    let texture = |color: &&str| (color.to_string(), json!({ "size": [1, 1], "pixels": [color] }));
    let sprite = |name| json!({ "position": [4, 4], "sprite": { "texture": name } });
    json!({
        "version": 1,
        "textures": textures.iter().map(texture).collect::<Value>(),
        "sprites": textures.iter().map(sprite).collect::<Value>(),
    })
}

#[test]
fn an_export_replaces_an_earlier_one_whole() {
    let folder =
        Folder::with_corpus(&[("two", textured(&["#ff0000", "#00ff00"])), ("none", sprites())]);
    folder.run(&["export", "corpus/two.json", "-o", "out"]).expect(0, &[]);
    folder.write("out/notes.txt", "mine");
    folder.run(&["export", "corpus/none.json", "-o", "out"]).expect(0, &[]);
    assert_eq!(folder.list("out"), ["buffer.bin", "draw_list.json", "notes.txt"]);
}

#[test]
fn an_export_replaces_nothing_else() {
    for name in ["buffer.bin", "draw_list.json", "image-0.png"] {
        for after_an_export in [false, true] {
            let folder = Folder::with_corpus(&[("a", textured(&["#ff0000"]))]);
            let (export, file) = (["export", "corpus/a.json", "-o", "out"], format!("out/{name}"));
            if after_an_export {
                folder.run(&export).expect(0, &[]);
            }
            folder.write(&file, "{}");
            let before = folder.list("out");
            folder.run(&export).expect(2, &["did not make"]);
            assert_eq!((folder.read(&file), folder.list("out")), ("{}".to_owned(), before));
        }
    }
}

#[test]
fn an_export_spares_its_own_old_image_that_the_scene_reads() {
    let mut scene = textured(&["#ff0000"]);
    let folder = Folder::with_corpus(&[("a", scene.clone())]);
    folder.run(&["export", "corpus/a.json", "-o", "corpus"]).expect(0, &[]);
    scene["textures"]["#ff0000"] = json!({ "file": "image-0.png" });
    folder.write("corpus/b.json", scene);
    folder.run(&["export", "corpus/b.json", "-o", "corpus/../corpus"]).expect(2, &["reads it"]);
}

#[test]
fn fuzz_neither_replaces_nor_removes_an_edited_scene() {
    let (folder, backend) = (Folder::new(), mock(json!({})));
    let (write, test) = (["fuzz", "--count=4"], ["fuzz", "--count=4", "--backend", &backend]);
    folder.run(&write).expect(0, &[]);
    folder.run(&write).expect(0, &[]);
    let original = folder.read("out/fuzz/seed-2.json");
    let edited = original.replacen("\"version\": 1", "\"version\":1", 1);
    folder.write("out/fuzz/seed-2.json", &edited);
    for arguments in [&write[..], &test] {
        folder.run(arguments).expect(2, &["seed-2.json", "edited"]);
        assert_eq!(folder.read("out/fuzz/seed-2.json"), edited);
    }
    folder.write("out/fuzz/seed-2.json", original);
    folder.run(&test).expect(0, &[]);
    assert_eq!(folder.list("out/fuzz"), [""; 0]);
}

#[test]
fn shrink_replaces_only_what_it_is_told_to_or_made() {
    let (folder, backend) =
        (Folder::with_corpus(&[("a", sprites())]), mock(json!({ "fault": "one pixel" })));
    let shrink = |more: &[&str]| {
        let line = ["shrink", "corpus/a.json", "--time-limit=1e-9", "--backend", &backend];
        folder.run(&[&line, more].concat())
    };
    shrink(&["-o", "./corpus/a.json"]).expect(2, &["reads it"]);
    assert_eq!(folder.json("corpus/a.json"), sprites());
    shrink(&[]).expect(0, &[]);
    shrink(&["--size=41x24"]).expect(0, &[]);
    let edited = folder.read("shrunk.json").replace("glow", "halo");
    folder.write("shrunk.json", &edited);
    shrink(&[]).expect(2, &["shrunk.json", "edited"]);
    assert_eq!(folder.read("shrunk.json"), edited);
    shrink(&["-o", "shrunk.json"]).expect(0, &[]);
}
