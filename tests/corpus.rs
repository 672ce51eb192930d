//! The project's own corpus, through the same gate as `refrast test`.
#![cfg(feature = "std")]

use std::path::Path;

use refrast::{
    check::golden::{Corpus, Gate, GateError},
    format::scene_file::Document,
    raster::{Rasterizer, Renderer, Simd},
};

fn gate(
    name: &str,
    renderer: impl Fn(&Document) -> Renderer + Send + Sync + 'static,
) -> Result<(), GateError> {
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let corpus = Corpus::discover(home.join("corpus")).unwrap();
    let failures = home.join("out/failures").join(name);
    let gate = Gate::new(home.join("snapshots")).with_failures(failures).with_renderer(renderer);
    gate.test(&corpus).map(drop)
}

#[test]
fn every_simd_level_gives_the_goldens() {
    // Each level runs with another number of threads, so that those vary too. SSE2 runs the scalar code.
    let levels = Simd::available().into_iter().filter(|simd| simd.name() != "sse2");
    for (threads, simd) in (1..).zip(levels) {
        let renderer = move |document: &Document| {
            Renderer::new(document.rasterizer()).with_simd(simd).with_threads(threads)
        };
        if let Err(failures) = gate(simd.name(), renderer) {
            panic!("with {simd} and {threads} threads:\n{failures}");
        }
    }
}

#[test]
fn the_reference_rasterizer_gives_the_goldens() -> Result<(), GateError> {
    gate("reference", |document| match document.rasterizer() {
        Rasterizer::Fast => Renderer::new(Rasterizer::Reference),
        other => Renderer::new(other),
    })
}
