//! Draws every frame of the corpus, and reports to `run.mjs` a byte at a time.

use std::{error::Error, path::Path, sync::LazyLock};

use refrast::{
    format::{
        self,
        input::{LoadOptions, MemoryFiles},
    },
    plan,
    raster::{Rasterizer, Renderer, Simd},
};

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
static REPORT: LazyLock<String> = LazyLock::new(report);

/// The report's byte at `index`, or -1 past its end.
#[unsafe(no_mangle)]
pub extern "C" fn report_byte(index: usize) -> i32 {
    REPORT.as_bytes().get(index).map_or(-1, |&byte| byte.into())
}

/// A line for each scene: "ok NAME" or "FAIL NAME: cause".
fn report() -> String {
    let files =
        FILES.iter().fold(MemoryFiles::default(), |all, &(path, bytes)| all.with(path, bytes));
    let options = LoadOptions::with_files(files);
    let is_scene = |path: &&str| {
        path.starts_with("corpus/")
            && !path.contains("/assets/")
            && [".json", ".gltf", ".glb", ".obj"].iter().any(|suffix| path.ends_with(suffix))
    };
    let line = |path| match check(path, &options) {
        Ok(()) => format!("ok {path}\n"),
        Err(cause) => format!("FAIL {path}: {cause}\n"),
    };
    FILES.iter().map(|&(path, _)| path).filter(is_scene).map(line).collect()
}

fn check(path: &str, options: &LoadOptions) -> Result<(), Box<dyn Error>> {
    let document = format::load(path, options)?;
    let in_corpus = &path["corpus/".len()..];
    let stem = in_corpus.rsplit_once('.').map_or(in_corpus, |(stem, _)| stem);
    let mut renderers = vec![Renderer::new(document.rasterizer())];
    if document.rasterizer() == Rasterizer::Fast {
        renderers =
            Simd::available().into_iter().map(|simd| Renderer::default().with_simd(simd)).collect();
        renderers.push(Renderer::new(Rasterizer::Reference));
    }
    for frame in &document.frames {
        let name =
            frame.name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        let suffix = if document.frames.len() > 1 { format!("@{name}") } else { String::new() };
        let golden = options.read_image(Path::new(&format!("snapshots/{stem}{suffix}.png")))?;
        let list = plan::draw_list(&frame.scene, &plan::Options::default())?;
        for renderer in &mut renderers {
            if renderer.render(&list)?.to_image() != golden {
                let simd = renderer.simd().map(Simd::name);
                return Err(format!("frame {:?} differs, with SIMD {simd:?}", frame.name).into());
            }
        }
    }
    Ok(())
}
