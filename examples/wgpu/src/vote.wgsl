// A pixel's pick is the triangle that holds the most of its samples, and never the background.

@group(0) @binding(0) var picks: texture_multisampled_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    return vec4f(f32(number & 1) * 4 - 1, f32(number & 2) * 2 - 1, 0, 1);
}

@fragment
fn vote(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var numbers = vec4u();
    for (var i = 0; i < 4; i++) {
        numbers[i] = pack4x8unorm(textureLoad(picks, vec2u(at.xy), i)) & 0xffffff;
    }
    var best = 0u;
    var most = 0u;
    for (var i = 0; i < 4; i++) {
        let held = dot(vec4u(numbers == vec4u(numbers[i])), vec4u(1));
        if numbers[i] != 0 && held > most {
            best = numbers[i];
            most = held;
        }
    }
    return unpack4x8unorm(best);
}
