//! `verify` and `explain`, as a user runs them.

use std::{fs, process::Command};

use refrast::{
    draw::Image,
    format::output::write_png,
    raster::{
        Rasterizer, Renderer,
        fixed::{ByteOrder, Field, Options},
    },
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// A folder with `scene.json` in it.
struct Desk(TempDir);

impl Desk {
    fn new(keys: &str) -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("scene.json", scene(keys).as_bytes());
        desk
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn shot(&self, image: &Image) {
        write_png(self.0.path().join("shot.png"), image, true).unwrap();
    }

    /// The exit status, and all that was printed.
    fn run(&self, line: &str) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_refrast"));
        let output = command.args(line.split(' ')).current_dir(&self.0).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(line).1).unwrap()
    }
}

#[test]
fn a_failure_says_where_and_what_was_allowed() {
    let (desk, picture) = (Desk::new(BOXES), ours(&list(BOXES)));
    desk.shot(&picture);
    let passed = "pass: 0 illegal pixels, 0 legal differences, 0 weakly checked\n";
    assert_eq!(desk.run("verify scene.json shot.png"), (0, passed.to_owned()));

    desk.shot(&with_pixel(&picture, (1, 13), RED));
    let (status, text) = desk.run("verify scene.json shot.png --report out --junit out/junit.xml");
    assert_eq!(status, 1);
    assert!(text.contains("(1, 13) is #ff0000; allowed: #e08020\n"), "{text}");
    assert!(text.contains("refrast explain scene.json 1 13"), "{text}");
    assert!(desk.0.path().join("out/index.html").is_file());
    assert!(
        fs::read_to_string(desk.0.path().join("out/junit.xml"))
            .unwrap()
            .contains("1 illegal pixel")
    );
    let verdict = desk.json("verify scene.json shot.png --json");
    assert_eq!((&verdict["verdict"], &verdict["illegal_pixels"]), (&json!("fail"), &json!(1)));
    let finding = &verdict["findings"][0];
    assert_eq!(
        json!([finding["pixel"], finding["object"], finding["instance"]]),
        json!([[1, 13], "warm", -1])
    );
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let desk = Desk::new(BOXES);
    desk.shot(&ours(&list(BOXES)));
    desk.write("frame.raw", &[0; 1000]);
    let cases = [
        ("verify scene.json shot.png --size 32x32", "is 16x16, but the scene is drawn at 32x32"),
        ("verify scene.json frame.raw", "give its --format"),
        ("verify scene.json frame.raw --format bgra8", "take 1024 bytes, but there are 1000"),
        ("verify scene.json shot.png --format bgra8", "this is a PNG"),
        ("verify scene.json shot.png --profile metal", "gl, vulkan, d3d11, exact, jet"),
        ("verify scene.json shot.png --profile mine.json", "mine.json"),
        ("verify scene.json shot.png --mask 3,4", "X,Y,WxH"),
        ("verify scene.json shot.png --mask 16,0,2x2", "outside the 16x16 frame"),
        ("verify scene.json shot.png --junit shot.png", "shot.png"),
        ("verify scene.json missing.png", "missing.png"),
        ("explain scene.json 16 -1", "(16, -1) is outside the 16x16 frame"),
    ];
    for (line, cause) in cases {
        let (status, text) = desk.run(line);
        assert!(status == 2 && text.contains(cause), "{line}: {text}");
    }
}

#[test]
fn a_png_gives_its_size_to_a_scene_that_states_none() {
    let desk = Desk::new(BOXES);
    desk.shot(&ours(&list(BOXES)));
    desk.write("unsized.json", format!(r#"{{"version": 1, {BOXES}}}"#).as_bytes());
    assert_eq!(desk.run("verify unsized.json shot.png").0, 0);
    assert_eq!(
        desk.json("explain unsized.json 1 13 --image shot.png --json")["seen"],
        json!([224, 128, 32, 255])
    );
}

#[test]
fn explain_takes_the_flags_of_verify_and_agrees_with_it() {
    let keys = r##""sprites": [{"position": [2.47, 0], "color": "#ff0000", "color_rect": {"size": [4, 16]}}]"##;
    let desk = Desk::new(keys);
    desk.shot(&with_pixel(&ours(&list(keys)), (2, 5), BLACK));
    let (status, text) = desk.run("verify scene.json shot.png");
    assert!(status == 0 && text.contains("assumed 4 sub-pixel bits"), "{text}");
    assert_eq!(
        desk.json("verify scene.json shot.png --json")["assumed"],
        json!({"subpixel_bits": 4})
    );
    assert!(desk.run("explain scene.json 2 5").1.contains("gl allows #000000, or #ff0000"));
    desk.write("mine.json", br#"{"device": {"subpixel_bits": 8}}"#);
    for flags in
        ["--subpixel-bits 8 --rgb565 --mask 9,9,2x2", "--profile mine.json", "--profile exact"]
    {
        let line = format!("verify scene.json shot.png {flags}");
        let (status, text) = desk.run(&line);
        let command = text.lines().find_map(|line| line.split_once("drawn: refrast ")).unwrap().1;
        let story = desk.json(&format!("{} --json", command.replace('\'', "")));
        assert_eq!((status, &story["status"]), (1, &json!("illegal")), "{text}");
        assert_eq!(
            story["allowed"],
            desk.json(&format!("{line} --json"))["findings"][0]["allowed"]
        );
    }
    let flags = |command: &str| {
        let help = desk.run(&format!("{command} --help")).1;
        let lines = help.lines().filter_map(|line| line.trim().strip_prefix("--"));
        lines
            .filter_map(|line| line.split([' ', '[']).next().map(str::to_owned))
            .collect::<Vec<_>>()
    };
    let taken = flags("explain");
    assert!(taken.len() > 30 && flags("verify").iter().all(|flag| taken.contains(flag)));
}

#[test]
fn a_raw_field_is_judged_and_a_wrong_byte_order_is_named() {
    let (desk, mut options) = (Desk::new(BOXES), Options::default());
    (options.half_width, options.field) = (true, Some(Field::Odd));
    let picture =
        Renderer::new(Rasterizer::Fixed(options)).render(&list(BOXES)).unwrap().to_image();
    desk.write("lcd.bin", &options.raw(&picture, ByteOrder::Big));
    for profile in ["gl", "exact --raster fixed"] {
        let line =
            format!("verify scene.json lcd.bin --half-width --field odd --profile {profile}");
        assert_eq!(desk.run(&format!("{line} --format rgb565be")).0, 0);
        let (status, text) = desk.run(&format!("{line} --format rgb565le"));
        assert!(status == 1 && text.contains("each pixel's bytes are swapped"), "{text}");
    }
}

#[test]
fn explain_lists_every_fragment_with_its_fate() {
    let desk = Desk::new(
        r##""materials": {"gauze": {"color": "#ffffff40", "alpha_cutoff": 0.5}},
        "meshes": {"wall": {"quad": {"size": 12}}, "veil": {"quad": {"size": 12}, "material": "gauze"}},
        "models": [{"name": "near", "mesh": "wall", "color": "#ff0000"},
            {"name": "far", "mesh": "wall", "position": [0, 0, -1]}, {"name": "veil", "mesh": "veil", "position": [0, 0, 1]}],
        "sprites": [{"name": "tint", "color": "#0000ff", "opacity": 0.2, "color_rect": {"size": [16, 16]}}]"##,
    );
    let story = desk.json("explain scene.json 9 4 --json");
    let fragments = story["fragments"].as_array().unwrap();
    let fates: Value =
        fragments.iter().map(|f| json!([f["object"], f["fate"], f["after"]])).collect();
    let expected = json!([
        ["near", "drawn", RED],
        ["far", "failed_depth", RED],
        ["veil", "discarded", RED],
        ["tint", "drawn", [204, 0, 51, 255]]
    ]);
    assert_eq!(fates, expected);
    let (status, text) = desk.run("explain scene.json 9 4");
    assert_eq!(status, 0);
    for part in [
        "dropped: hidden",
        "below the cutoff, 0.5",
        "the picture shows #cc0033",
        "gl allows #cc0033",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn explain_follows_each_sample_in_the_targets_own_codes() {
    let desk = Desk::new(
        r##""color_space": "linear", "blend_space": "encoded", "samples": 4,
        "meshes": {"q": {"quad": {"size": 9}}}, "models": [{"mesh": "q", "color": "#804020"}]"##,
    );
    // The quad's left edge runs down the middle of column 3.
    let story = desk.json("explain scene.json 3 6 --json");
    let fragments = story["fragments"].as_array().unwrap().iter();
    let drawn: Value = fragments.map(|f| json!([f["sample"], f["color"]])).collect();
    assert_eq!(drawn, json!([[1, [128, 64, 32, 255]], [3, [128, 64, 32, 255]]]));
    let text = desk.run("explain scene.json 3 6").1;
    assert!(text.contains("sample 2, at (2/16, 6/16):\n     no triangle covers it"), "{text}");
    assert!(text.contains("the picture shows #402010"), "{text}");
}
