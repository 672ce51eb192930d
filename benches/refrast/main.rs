//! `cargo bench`: each stage, each rasterizer and each way of batching, at 1x and 10x.

mod advising;
mod batching;
mod explaining;
mod posing;
mod scenes;
mod stages;
mod states;
mod steps;
mod tile_map;
mod verifying;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = stages::load, stages::plan, stages::merge, stages::draw, stages::png, stages::verify,
        stages::rasterizers, states::states, batching::models, batching::sprites, steps::steps, posing::posing,
        verifying::verifying, explaining::explaining, tile_map::tile_map, advising::advising
}
criterion_main!(benches);
