// The lights, and every shading but the physically based one.

struct Light {
    color: vec3f,
    kind: f32, // Ambient, directional, point.
    place: vec3f, // A position, a direction, or half of what a sky gains from below to above.
    falloff: f32, // None, inverse square, soft, bounded, soft and bounded.
    axis: vec3f,
    cos_outer: f32,
    per_squared_range: f32,
    cone_edge: f32, // 0 without a cone.
}

struct Lit { diffuse: vec3f, highlight: vec3f }

fn cosine(normal: vec3f, way: vec3f) -> f32 {
    return select(max(dot(normal, way), 0), abs(dot(normal, way)), state.facing == BOTH);
}

fn strength_of(light: Light, squared: f32, to_light: vec3f) -> f32 {
    let x = min(squared * light.per_squared_range, 1);
    let x4 = (x * x) * (x * x);
    var strength = 1.0;
    switch u32(light.falloff) {
        case 1: { strength = (1 - x * x) / squared; }
        case 2: { strength = 2 / (1 + 0.1 * squared); }
        case 3: { strength = 1 - (x4 * x4) * (x4 * x4); }
        case 4: { strength = 2 / (1 + 0.1 * squared) * min((1 - x) / max(x, 1e-30), 1); }
        default: {}
    }
    if light.cone_edge > 0 {
        let share = saturate((dot(to_light, -light.axis) - light.cos_outer) / light.cone_edge);
        strength *= share * share;
    }
    return strength;
}

// The way to a light, and the share of it that arrives.
fn arriving(light: Light, position: vec3f) -> vec4f {
    if light.kind != 2 { return vec4f(-light.place, 1); }
    let offset = light.place - position;
    let squared = max(dot(offset, offset), 1e-12);
    let to_light = offset / sqrt(squared);
    return vec4f(to_light, strength_of(light, squared, to_light));
}

fn illuminate(position: vec3f, normal: vec3f) -> Lit {
    var lit = Lit();
    let to_viewer = unit(state.viewer.xyz - position * state.viewer.w);
    for (var i = 0u; i < state.light_count; i++) {
        let light = lights[i];
        let ray = arriving(light, position);
        let to_light = ray.xyz;
        let strength = ray.w;
        let incidence = select(cosine(normal, to_light), 1.0, state.facing == LIGHT);
        let share = select(incidence * strength * state.diffuse, 1.0, light.kind == 0);
        lit.diffuse += light.color * share;
        if incidence > 0 && light.kind != 0 {
            let halfway = unit(to_light + to_viewer);
            let gloss = pow(max(cosine(normal, halfway), 1e-30), state.shininess);
            lit.highlight += light.color * (gloss * strength * state.specular);
        }
    }
    return lit;
}
