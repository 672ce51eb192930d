// glTF's metallic-roughness model. A map that the material lacks is bound as white.

@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var specular_map: texture_2d<f32>;
@group(1) @binding(12) var specular_sampler: sampler;
@group(1) @binding(13) var specular_color_map: texture_2d<f32>;
@group(1) @binding(14) var specular_color_sampler: sampler;

struct Material {
    normal: vec3f,
    head_on: vec3f,
    glow: vec3f,
    metallic: f32,
    roughness: f32,
    specular: f32,
    open: f32,
}

fn map_uv(geometry: Geometry, map: u32, index: u32) -> vec2f {
    let rows = state.maps[map];
    return vec4f(uv_at(geometry, u32(rows[0].w), index), 1, 0) * rows;
}

// The triangle's own tangent for the normal map, from two of its sides.
fn derived_tangent(geometry: Geometry, triangle: u32, p1: vec3f, p2: vec3f, normal: vec3f) -> vec4f {
    let origin = map_uv(geometry, 1, words[triangle]);
    let t1 = map_uv(geometry, 1, words[triangle + 1]) - origin;
    let t2 = map_uv(geometry, 1, words[triangle + 2]) - origin;
    let side = sign(t1.x * t2.y - t2.x * t1.y);
    let right = unit((p1 * t2.y - p2 * t1.y) * side);
    let up = (p1 * t2.x - p2 * t1.x) * side;
    return vec4f(right, select(1.0, -1.0, dot(cross(normal, right), up) < 0));
}

fn material_at(in: Fragment) -> Material {
    let both = textureSample(metallic_roughness_map, metallic_roughness_sampler, in.maps01.xy);
    let bump = textureSample(normal_map, normal_sampler, in.maps01.zw).rgb;
    let open = textureSample(occlusion_map, occlusion_sampler, in.maps23.xy).r;
    let glow = textureSample(emissive_map, emissive_sampler, in.maps23.zw).rgb;
    let specular = textureSample(specular_map, specular_sampler, in.maps45.xy).a;
    let tint = textureSample(specular_color_map, specular_color_sampler, in.maps45.zw).rgb;
    var normal = unit(in.front);
    if state.has_normal_map != 0 {
        let lean = (2 * bump - 1) * vec3f(state.normal_scale, state.normal_scale, 1);
        let right = unit(in.tangent.xyz - normal * dot(normal, in.tangent.xyz));
        let up = cross(normal, right) * select(1.0, -1.0, in.tangent.w < 0);
        normal = unit(mat3x3f(right, up, normal) * lean);
    }
    return Material(
        select(-normal, normal, in.is_front || state.facing == NORMAL),
        min(state.head_on_reflection * tint, vec3f(1)),
        state.emissive * glow,
        saturate(state.metallic * both.b),
        clamp(state.roughness * both.g, 0.05, 1),
        state.specular * specular,
        1 + state.occlusion_strength * (open - 1),
    );
}

fn grazing(cosine: f32) -> f32 {
    let x = 1 - min(abs(cosine), 1);
    return (x * x) * (x * x) * x;
}

// What leaves the surface of the light that it scatters and of the light that it mirrors.
fn reflected(m: Material, base: vec3f, graze: f32, scattered: vec3f, mirrored: vec3f) -> vec3f {
    let coat = m.specular * mix(m.head_on, vec3f(1), graze);
    let dielectric = base * (1 - max(coat.r, max(coat.g, coat.b))) * scattered + coat * mirrored;
    return mix(dielectric, mix(base, vec3f(1), graze) * mirrored, m.metallic);
}

fn physically_lit(m: Material, base: vec3f, position: vec3f) -> vec3f {
    let n = m.normal;
    let v = unit(state.viewer.xyz - position * state.viewer.w);
    let a = m.roughness * m.roughness;
    let a2 = a * a;
    let nv = min(abs(dot(n, v)), 1);
    let masking = sqrt(mix(nv * nv, 1, a2));
    // Light that bounces between facets, and still leaves.
    let gain = 1 + mix(m.specular * m.head_on, base, m.metallic) * (2.25 * a2 * nv / masking);
    var total = m.glow;
    var sky = vec3f();
    var rise = vec3f();
    for (var i = 0u; i < state.light_count; i++) {
        let light = lights[i];
        let ray = arriving(light, position);
        let nl = dot(n, ray.xyz);
        if light.kind == 0 {
            sky += light.color;
            rise += light.place;
        } else if nl > 0 {
            let h = unit(ray.xyz + v);
            let spread = max(dot(cross(n, h), cross(n, h)) + a2 * dot(n, h) * dot(n, h), a2);
            let hidden = nv * sqrt(mix(nl * nl, 1, a2)) + nl * masking;
            let lobe = a2 / (spread * spread) * 0.5 / max(hidden, 1e-6);
            let share = reflected(m, base, grazing(dot(v, h)), vec3f(1), gain * lobe);
            total += light.color * (ray.w * nl) * share;
        }
    }
    let up = n.y * 2 / 3;
    let mirrored_up = mix(2 * dot(n, v) * n.y - v.y, up, a);
    let graze = (1 - m.roughness) * grazing(nv);
    return total + m.open * reflected(m, base, graze, sky + rise * up, sky + rise * mirrored_up);
}
