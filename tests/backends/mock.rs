//! A backend that loads the scene with the library, and goes wrong when told to.

use std::{fs, io, io::Write, path::Path};

use refrast::{
    draw::{BlendSpace, DrawList, Image, Samples, Shading, Size},
    format::{input::LoadOptions, output, scene_file},
    plan,
    raster::{Frame, Rasterizer, Renderer},
    scene::DepthMode,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Replaces keys of the hello.
    hello: Map<String, Value>,
    /// Replaces keys of each reply.
    reply: Map<String, Value>,
    fault: String,
    /// The fault is made only where the scene's name or the frame's holds this.
    only: String,
}

#[test]
#[ignore = "the other tests run this as their backend"]
fn serve() {
    let Ok(settings) = std::env::var("MOCK") else { return };
    let settings: Settings = serde_json::from_str(&settings).unwrap();
    let mut hello = json!({ "type": "hello", "version": 1, "name": "mock", "format": "rgba8" });
    hello.as_object_mut().unwrap().extend(settings.hello.clone());
    let mut replies = fs::File::options().write(true).open("/dev/fd/3").unwrap();
    let mut log = fs::File::options().create(true).append(true).open("requests.log").unwrap();
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        log.write_all(format!("{request}\n").as_bytes()).unwrap();
        let reply = if request["type"] == "hello" {
            hello.clone()
        } else {
            draw(&settings, &hello, &request)
        };
        writeln!(replies, "{reply}").unwrap();
    }
}

fn draw(settings: &Settings, hello: &Value, request: &Value) -> Value {
    let text = |key: &str| request[key].as_str().unwrap();
    let is_chosen = format!("{} {}", text("name"), text("frame")).contains(&settings.only);
    let fault = if is_chosen { settings.fault.as_str() } else { "" };
    fs::copy(text("draw_list"), "last_draw_list.json").unwrap();
    let document = scene_file::load(Path::new(text("scene")), &load_options(request)).unwrap();
    let mut scene = document.frames.into_iter().find(|f| f.name == text("frame")).unwrap().scene;
    let [width, height] = serde_json::from_value(request["size"].clone()).unwrap();
    scene.size = Size::new(width, height).unwrap();
    match fault {
        "panic" => panic!("out of video memory"),
        "panic on two" if scene.find("one").and(scene.find("two")).is_some() => panic!("two"),
        "skip" => return json!({ "type": "skip", "id": request["id"], "reason": "not today" }),
        "error" => {
            eprintln!("0:7: syntax error");
            return json!({ "type": "error", "id": request["id"], "message": "no shader" });
        }
        "no depth" => scene.depth = DepthMode::Painter { buckets: 1 },
        _ => {}
    }
    let options = plan::Options::new().with_batching(fault != "never join");
    let list = plan::draw_list(&scene, &options).unwrap();
    let rasterizer = match request["fixed"] {
        Value::Null => Rasterizer::Fast,
        _ => Rasterizer::Fixed(document.fixed),
    };
    let mut renderer = Renderer::new(rasterizer).with_threads(1);
    let frame = renderer.render(&list).unwrap();
    let spoilt = fault == "one pixel" || (fault == "over 40 items" && list.items().len() > 40);
    fs::write(text("output"), encode(frame, hello, spoilt)).unwrap();

    let picks = request["picks"].as_array().unwrap().iter().map(|at| pick(frame, &list, at, fault));
    let mut reply =
        json!({ "type": "frame", "id": request["id"], "picks": picks.collect::<Value>() });
    if hello["input"] == "scene" {
        let calls = list.calls().iter().zip(list.objects_by_call()).map(|(call, objects)| {
            json!({ "objects": objects, "triangles": call.triangles, "vertices": call.vertices })
        });
        reply["draw_calls"] = calls.collect();
    }
    reply.as_object_mut().unwrap().extend(settings.reply.clone());
    reply
}

/// The settings that the request puts in place of the scene's own.
fn load_options(request: &Value) -> LoadOptions {
    let mut options = LoadOptions::default();
    let number = |key: &str| request[key].as_u64().unwrap() as u32;
    let overrides = &mut options.overrides;
    overrides.samples = Samples::new(number("samples"));
    let clear: [u8; 4] = serde_json::from_value(request["clear"].clone()).unwrap();
    overrides.background = (clear[3] == 255).then_some(clear);
    overrides.no_mipmaps = request["mipmaps"] == false;
    overrides.textures_per_call = number("textures_per_call").try_into().ok();
    overrides.blend_space = Some(match request["blend_space"] == "linear" {
        true => BlendSpace::Linear,
        false => BlendSpace::Encoded,
    });
    let lacks_pbr = request["without"].as_array().unwrap().contains(&json!("pbr"));
    overrides.shading = lacks_pbr.then_some(Shading::Phong);
    options
}

fn encode(frame: &Frame, hello: &Value, spoilt: bool) -> Vec<u8> {
    let (size, format) = (frame.size(), hello["format"].as_str().unwrap());
    if format == "png" {
        return output::encode_png(&frame.to_image(), false, output::Compression::Fast);
    }
    let stored = Image::from_fn(size, |x, y| {
        let y = if hello["origin"] == "bottom-left" { size.height() - 1 - y } else { y };
        let [r, g, b, a] = frame.color(x, y).unwrap();
        [r, if spoilt && (x, y) == (5, 10) { g ^ 0x80 } else { g }, b, a]
    });
    let pack = |&[r, g, b, a]: &[u8; 4]| match format {
        "rgba8" => vec![r, g, b, a],
        "bgra8" => vec![b, g, r, a],
        "rgb8" => vec![r, g, b],
        _ => vec![r & 0xf8 | g >> 5, g << 3 & 0xe0 | b >> 3],
    };
    stored.pixels().iter().flat_map(pack).collect()
}

fn pick(frame: &Frame, list: &DrawList, at: &Value, fault: &str) -> Value {
    let [x, y] = serde_json::from_value(at.clone()).unwrap();
    let Some(source) = frame.pick(list, x, y).map(|pick| pick.source) else {
        return json!({ "hit": false });
    };
    let triangle = source.triangle + u32::from(fault == "wrong pick" && &*source.object == "c") * 2;
    let instance = source.instance.map_or(-1, i64::from);
    json!({
        "hit": true,
        "object": source.object,
        "mesh": source.mesh,
        "instance": instance,
        "triangle": triangle,
    })
}
