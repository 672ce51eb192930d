//! The exported files, read back as `docs/export.md` describes them.

use std::fs;

use refrast::{
    draw::DrawList,
    format::{
        input::{LoadOptions, decode_image},
        scene_file,
    },
    plan,
};
use serde_json::{Value, json};

use crate::support::{Folder, sprites};

struct Export {
    json: Value,
    buffer: Vec<u8>,
}

impl Export {
    fn of(folder: &Folder, scene: &str) -> Self {
        folder.run(&["export", scene, "-o", "export"]).expect(0, &[]);
        let json = folder.json("export/draw_list.json");
        let buffer =
            fs::read(folder.path("export").join(json["buffer"].as_str().unwrap())).unwrap();
        Self { json, buffer }
    }

    fn table<const N: usize>(&self, view: &Value) -> Vec<[u32; N]> {
        let [offset, count] =
            ["offset", "count"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
        let (words, _) = self.buffer[offset..offset + 4 * N * count].as_chunks();
        let words: Vec<_> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        words.as_chunks().0.to_vec()
    }

    fn floats<const N: usize>(&self, view: &Value) -> Vec<[f32; N]> {
        self.table(view).into_iter().map(|record| record.map(f32::from_bits)).collect()
    }

    fn assert_holds(&self, list: &DrawList) {
        let runs =
            list.runs().iter().map(|r| [r.item, r.triangles.start, r.triangles.len() as u32]);
        assert_eq!(self.table(&self.json["runs"]), runs.collect::<Vec<_>>());
        let (items, sources) =
            (self.table::<23>(&self.json["items"]), self.table::<6>(&self.json["sources"]));
        let own_textures = self.table::<1>(&self.json["item_textures"]);
        assert_eq!(items.len(), list.items().len());
        for (index, (record, item)) in (0..).zip(items.iter().zip(list.items())) {
            let (real, geometry) = (record.map(f32::from_bits), list.geometry(item));
            assert_eq!([real[3], real[7], real[11]], item.transform.translation.to_array());
            assert_eq!(real[4..7], item.transform.matrix3.row(1).to_array());
            assert_eq!(real[12..16], item.color.to_array());
            assert_eq!(record[17]..record[17] + record[18], item.triangles);
            assert_eq!(record[19]..record[19] + record[20], item.vertices);
            assert_eq!(record[21..], [item.call, item.mirrored.into()]);
            let views = &self.json["geometries"][record[16] as usize];
            assert_eq!(self.table(&views["triangles"]), geometry.triangles());
            assert_eq!(self.floats(&views["positions"]), geometry.vertices().positions);
            assert_eq!(self.floats(&views["normals"]), geometry.vertices().normals);
            assert_eq!(self.floats(&views["uvs"]), geometry.vertices().uvs);
            assert_eq!(self.floats(&views["colors"]), geometry.vertices().colors);
            assert_eq!(self.floats(&views["tangents"]), geometry.tangents());
            assert_eq!(self.floats(&views["more_uvs"][0]), geometry.uv_set(1));
            let state = &self.json["calls"][item.call as usize]["state"];
            let shared = self.json["states"][state.as_u64().unwrap() as usize]["texture"].as_u64();
            let own = own_textures.get(index as usize).map(|&[own]| u64::from(own));
            let texture = own.or(shared).and_then(|at| self.json["textures"].get(at as usize));
            assert_eq!(
                texture.and_then(|texture| texture["name"].as_str()),
                list.texture(item).map(|texture| &*texture.name)
            );
            for triangle in item.triangles.clone() {
                let after = sources.partition_point(|s| (s[0], s[1]) <= (index, triangle));
                let [_, start, object, mesh, instance, original] = sources[after - 1];
                let name = |number: u32| self.json["names"][number as usize].as_str();
                let due = list.provenance(item.id(triangle)).unwrap();
                assert_eq!((name(object), name(mesh)), (Some(&*due.object), due.mesh.as_deref()));
                assert_eq!(instance, due.instance.unwrap_or(u32::MAX));
                assert_eq!(original + (triangle - start), due.triangle);
            }
        }
    }
}

#[test]
fn the_tables_hold_all_of_any_draw_list() {
    let folder = Folder::new();
    folder.run(&["fuzz", "--count=16", "-o", "scenes"]).expect(0, &[]);
    for name in folder.list("scenes") {
        let scene = format!("scenes/{name}");
        let document = scene_file::load(folder.path(&scene), &LoadOptions::default()).unwrap();
        let list =
            plan::draw_list(&document.frames.last().unwrap().scene, &Default::default()).unwrap();
        Export::of(&folder, &scene).assert_holds(&list);
    }
}

#[test]
fn the_manifest_spells_out_states_and_calls() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    let json = Export::of(&folder, "corpus/a.json").json;
    assert_eq!(
        json!([json["version"], json["size"], json["clear"]]),
        json!([1, [40, 24], [0, 0, 0, 255]])
    );
    assert_eq!(json["features"], json!(["sprites", "blending"]));
    let states: Value =
        json["calls"].as_array().unwrap().iter().map(|c| c["state"].clone()).collect();
    assert_eq!(states, json!([0, 1, 0]));
    let add = json!({ "source": "one", "destination": "one", "op": "add" });
    assert_eq!(
        json["states"][1]["blend"],
        json!({ "kind": "equations", "color": add, "alpha": add })
    );
    assert_eq!(json["view"]["screen_to_clip"][1], json!([0.0, 2.0 / 24.0_f32, 0.0, -1.0]));
}

#[test]
fn a_texture_is_written_as_it_is_sampled() {
    let scene = json!({
        "version": 1,
        "textures": {
            "../dot": { "size": [2, 1], "pixels": ["#ff000080", "#00ff00"], "min_filter": "nearest" }
        },
        "sprites": [{ "position": [9, 9], "sprite": { "texture": "../dot" }, "repeat": 3 }],
    });
    let folder = Folder::with_corpus(&[("a", scene)]);
    let texture = Export::of(&folder, "corpus/a.json").json["textures"][0].take();
    assert_eq!(folder.list("export"), ["buffer.bin", "draw_list.json", "image-0.png"]);
    assert_eq!([&texture["min_filter"], &texture["mag_filter"]], ["nearest", "bilinear"]);
    let image = decode_image(&fs::read(folder.path("export/image-0.png")).unwrap()).unwrap();
    assert_eq!(image.pixels(), [[128, 0, 0, 128], [0, 255, 0, 255]]);
}

#[test]
fn every_level_is_written_and_data_is_not_srgb() {
    let checks = ["#000000", "#ffffff", "#000000", "#ffffff"];
    let scene = json!({
        "version": 1, "color_space": "linear", "blend_space": "encoded", "samples": 4,
        "textures": { "checks": { "size": [4, 1], "pixels": checks, "mipmaps": "nearest" } },
        "materials": { "bumpy": {
            "texture": "checks", "metallic": 0.5,
            "occlusion_texture": { "name": "checks", "uv_set": 1, "offset": [0.25, 0.5] },
        } },
        "lights": [{ "sky": { "above": "#ffffff", "below": "#000000" } }],
        "meshes": { "box": { "cube": {}, "material": "bumpy" } },
        "models": [{ "mesh": "box" }],
    });
    let folder = Folder::with_corpus(&[("a", scene)]);
    let json = Export::of(&folder, "corpus/a.json").json;
    assert_eq!(json!([json["samples"], json["blend_space"]]), json!([4, "encoded"]));
    assert_eq!(json["lights"][0]["color"], json!([0.5, 0.5, 0.5]));
    let (state, map) = (&json["states"][0], &json["states"][0]["pbr"]["maps"]["occlusion"]);
    assert_eq!(json!([state["pbr"]["metallic"], map["uv_set"]]), json!([0.5, 1]));
    assert_eq!(map["transform"], json!([[1.0, 0.0, 0.25], [0.0, 1.0, 0.5]]));
    // Half of full light is code 188, and half of the full code is 128.
    for (user, is_srgb, grey) in [(state, true, 188), (map, false, 128)] {
        let texture = &json["textures"][user["texture"].as_u64().unwrap() as usize];
        assert_eq!(json!([texture["srgb"], texture["mipmaps"]]), json!([is_srgb, "nearest"]));
        let read = |level: &Value| {
            let file = folder.path("export").join(level["image"].as_str().unwrap());
            decode_image(&fs::read(file).unwrap()).unwrap().pixels().to_vec()
        };
        let levels: Vec<_> = texture["levels"].as_array().unwrap().iter().map(read).collect();
        assert_eq!(levels, [2, 1].map(|count| vec![[grey, grey, grey, 255]; count]));
    }
}

#[test]
fn ten_thousand_models_share_one_geometry_and_one_state() {
    let scene = json!({
        "version": 1,
        "meshes": { "box": { "cube": { "size": [1, 1, 1] } } },
        "models": [{ "name": "box", "mesh": "box", "grid": { "count": [100, 100] } }],
    });
    let folder = Folder::with_corpus(&[("a", scene)]);
    let Export { json, buffer } = Export::of(&folder, "corpus/a.json");
    assert_eq!(
        ["geometries", "states", "calls"].map(|k| json[k].as_array().unwrap().len()),
        [1, 1, 10_000]
    );
    let bytes = buffer.len() + folder.read("export/draw_list.json").len();
    assert!(bytes < 10_000 * 250, "{bytes}");
}

#[test]
fn a_failed_export_leaves_no_manifest() {
    let folder = Folder::with_corpus(&[("a", sprites())]);
    Export::of(&folder, "corpus/a.json");
    fs::remove_file(folder.path("export/buffer.bin")).unwrap();
    fs::create_dir(folder.path("export/buffer.bin")).unwrap();
    folder
        .run(&["export", "corpus/a.json", "-o", "export"])
        .expect(2, &["cannot write", "buffer.bin"]);
    assert_eq!(folder.list("export"), ["buffer.bin"]);
}
