//! No output replaces what a run read, or what refrast did not make.

use std::fs;

use refrast::{
    draw::{Image, Size},
    format::output::{Compression, encode_png},
};
use serde_json::json;

use crate::project::*;

/// A backend that says hello and then answers every scene with an error.
const BACKEND: &str = r#"read line
echo '{"type": "hello", "version": 1, "name": "sulky", "format": "rgba8"}'
while read line; do
  id=$(echo "$line" | sed 's/.*"id": *\([0-9]*\).*/\1/')
  echo "{\"type\": \"error\", \"id\": $id, \"message\": \"no\"}"
done
"#;

/// It has refrast's own mark, so only having been read protects it.
fn texture() -> Vec<u8> {
    encode_png(&Image::from_fn(Size::new(2, 2).unwrap(), |_, _| RED), true, Compression::Fast)
}

/// A scene that reads a file of each sort: an OBJ, its library and texture, a glTF and its buffer,
/// and a texture of its own.
fn project_of_many_files() -> Project {
    let mut scene = two_cubes();
    scene["textures"] = json!({ "t": { "file": "assets/a.png" } });
    scene["materials"]["plain"]["texture"] = json!("t");
    scene["meshes"]["obj"] = json!({ "file": "assets/m.obj" });
    scene["meshes"]["gltf"] = json!({ "file": "assets/g.gltf" });
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "buffer.bin", "byteLength": 36 }]
    });
    let project = Project::with(&[
        ("corpus/a.json", two_cubes()),
        ("corpus/z.json", scene),
        ("corpus/assets/g.gltf", gltf),
    ]);
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.];
    project.write("corpus/assets/buffer.bin", corners.map(f32::to_le_bytes).concat());
    let obj = "mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    project.write("corpus/assets/m.obj", obj);
    project.write("corpus/assets/m.mtl", "newmtl m\nmap_Kd m.png\n");
    project.write("corpus/assets/m.png", texture());
    project.write("corpus/assets/a.png", texture());
    project.write("backend.sh", BACKEND);
    project.write("engine.json", r#"{"version": 1}"#);
    project.write("known.txt", "a.json\n");
    project.run("bless", 0);
    project.run("render corpus/z.json -o shot.png", 0);
    project.run("bench corpus --frames 1 --save baseline.json", 0);
    project
}

#[cfg(unix)]
#[test]
fn no_command_writes_over_anything_that_it_reads() {
    let project = project_of_many_files();
    let assets = ["a.png", "m.obj", "m.mtl", "m.png", "g.gltf", "buffer.bin"];
    let mut of_the_scene = assets.map(|name| format!("corpus/assets/{name}")).to_vec();
    of_the_scene.push("corpus/z.json".into());
    // Each command ends in its output. Where that is a folder, the file that it writes there follows.
    let commands: &[(&str, &str, &[&str])] = &[
        ("render corpus/z.json -o", "", &[]),
        ("render corpus -o", "a.png", &["corpus/a.json"]),
        ("render corpus --format rgb565le -o", "a.rgb565", &["corpus/a.json"]),
        ("bench corpus --frames 1 --save", "", &["corpus/a.json"]),
        ("export corpus/z.json -o", "buffer.bin", &[]),
        ("export corpus/z.json -o", "draw_list.json", &[]),
        (
            "shrink corpus/z.json --backend 'sh backend.sh' --time-limit 0.001 -o",
            "",
            &["backend.sh"],
        ),
        ("test --junit", "", &["corpus/a.json", "snapshots/z.png", "snapshots/z.calls.txt"]),
        ("test --report", "index.html", &["snapshots/z.png"]),
        ("test --size 8x8 --failures", "a.actual.png", &["snapshots/z.png"]),
        ("bless --snapshots", "a.png", &[]),
        ("bake corpus/z.json -o", "", &[]),
        ("advise corpus/z.json -o", "", &[]),
        ("advise corpus/z.json --report", "index.html", &[]),
        ("diff corpus/a.json corpus/z.json --report", "index.html", &["corpus/a.json"]),
        ("explain corpus/z.json 1 1 --image shot.png --junit", "", &["shot.png"]),
        ("verify corpus/z.json shot.png --profile engine.json --junit", "", &["engine.json"]),
        ("verify corpus/z.json shot.png --junit", "", &["shot.png"]),
        ("verify corpus/z.json shot.png --report", "index.html", &["shot.png"]),
        (
            "conform --backend 'sh backend.sh' --known-failures known.txt --junit",
            "",
            &["known.txt"],
        ),
    ];
    let before = project.contents(".");
    for &(command, file, more) in commands {
        for (n, input) in of_the_scene.iter().map(|s| &**s).chain(more.iter().copied()).enumerate()
        {
            let (input_path, alias) = (project.path(input), project.path("aim/output.json"));
            let alias = if file.is_empty() { alias } else { alias.with_file_name(file) };
            fs::create_dir(project.path("aim")).unwrap();
            match n % 2 {
                0 => fs::hard_link(&input_path, &alias).unwrap(),
                _ => std::os::unix::fs::symlink(&input_path, &alias).unwrap(),
            }
            let outputs = match file {
                "" => vec![input.to_owned(), format!("new/../{input}"), "aim/output.json".into()],
                _ => vec!["aim".to_owned()],
            };
            for output in outputs {
                project.run(&format!("{command} {output}"), 2);
                assert_eq!(fs::read(&alias).unwrap(), before[input], "{command} {output}");
            }
            fs::remove_dir_all(project.path("aim")).unwrap();
            assert_eq!(project.contents("."), before, "{command} at {input}");
        }
    }
}

#[test]
fn a_texture_is_safe_from_its_own_scene_and_from_an_earlier_one() {
    let project = project_of_many_files();
    let before = project.contents(".");
    for line in [
        "render corpus/assets/m.obj -o corpus/assets/m.png",
        "render corpus -o corpus/assets --threads 1",
        "export corpus/assets/g.gltf -o corpus/assets",
    ] {
        project.run(line, 2).says("this run reads it");
    }
    project.run("bless --snapshots corpus/assets --filter ^a", 2).says("did not bless it");
    assert_eq!(project.contents("."), before);
}

#[test]
fn a_file_that_refrast_did_not_make_is_replaced_only_when_it_is_named() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    let cases = [
        ("render corpus -o pictures", "pictures/s.png"),
        ("render corpus -o raw --format rgb565be", "raw/s.rgb565"),
        ("test --report site", "site/index.html"),
        ("test --failures failed", "failed/s.diff.png"),
        ("test --failures failed", "failed/s.actual.txt"),
    ];
    for (at, (line, file)) in (1..).zip(cases) {
        let status = i32::from(line.starts_with("test"));
        // Its own output, of another scene, is no obstacle.
        for x in [at, -at] {
            let mut scene = merged_cubes();
            scene["models"][0]["position"] = json!([x, 0, 0]);
            project.edit("corpus/s.json", scene);
            project.run(line, status);
        }
        let foreign = match file.ends_with(".png") {
            true => foreign_png(),
            false => vec![b'x'; project.read(file).len()],
        };
        project.write(file, &foreign);
        project.run(line, 2).says(file).says("refrast did not make");
        assert_eq!(project.read(file), foreign);
        project.run(&format!("render corpus/s.json -o {file}"), 0);
        project.remove(file);
    }
}

#[test]
fn a_pass_clears_only_its_own_evidence_and_render_spares_goldens() {
    let project = Project::blessed(&[("corpus/s.json", two_cubes())]);
    project.write("out/failures/s.diff.png", foreign_png());
    project.write("out/failures/s.actual.txt", "notes");
    let before = project.contents(".");
    project.run("test", 0);
    project.run("render corpus -o snapshots --size 8x8", 2);
    assert_eq!(project.contents("."), before);
}

#[test]
fn pictures_from_before_the_mark_are_still_known() {
    let project = Project::with(&[("corpus/s.json", two_cubes())]);
    let mut unmarked = texture();
    assert_eq!(&unmarked.drain(33..45).collect::<Vec<_>>()[4..8], b"rfRT");
    project.write("out/s.png", unmarked);
    project.run("render corpus -o out", 0);
    assert_eq!(project.image("out/s.png").size().width(), 40);
}
