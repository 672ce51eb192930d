//! Gates the corpus in the current folder at each SIMD level of this build.

use std::{error::Error, process::ExitCode};

use refrast::{
    check::golden::{Corpus, Gate},
    raster::{Renderer, Simd},
};

fn main() -> ExitCode {
    match gate_each_level() {
        Ok(levels) => {
            println!("the goldens match with {}", levels.join(" "));
            ExitCode::SUCCESS
        }
        Err(failures) => {
            eprintln!("{failures}");
            ExitCode::FAILURE
        }
    }
}

fn gate_each_level() -> Result<Vec<&'static str>, Box<dyn Error>> {
    let corpus = Corpus::discover("corpus")?;
    let gate = |simd: Simd| {
        Gate::new("snapshots")
            .with_renderer(move |document| Renderer::new(document.rasterizer()).with_simd(simd))
            .test(&corpus)
            .map_err(|failures| format!("with {simd}:\n{failures}"))?;
        Ok(simd.name())
    };
    Simd::available().into_iter().map(gate).collect()
}
