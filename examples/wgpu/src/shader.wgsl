// Vertices are read straight from the exported buffer. docs/arithmetic.md has the equations.

enable clip_distances;

// Flat shading counts as Gouraud here. A CPU driver is quicker to compile just what is used.
override shading: u32;
// SwiftShader tests clip distances once a pixel, so with four samples a mask stands in for them.
override masks_planes: bool;

const ABSENT = 0xffffffffu;
const ITEM_WORDS = 23u;
const UNLIT = 0u;
const FLAT = 1u;
const GOURAUD = 2u;
const PHONG = 3u;
const PBR = 4u;
const SEEN = 0u;
const NORMAL = 1u;
const BOTH = 2u;
const LIGHT = 3u;

// Where each array starts in `words`. `uv_sets` is an array of such starts.
struct Geometry {
    positions: u32,
    normals: u32,
    colors: u32,
    tangents: u32,
    triangles: u32,
    uv_sets: u32,
    uv_set_count: u32,
}

struct State {
    to_clip: mat4x4f, // Its columns are the export's rows.
    backward: vec4f,
    viewer: vec4f,
    // Without alpha, the blend factor of a colour c is above 0 where rgb - a * c is.
    source_weights: vec4f,
    emissive: vec3f,
    diffuse: f32,
    fog_color: vec3f,
    specular: f32,
    fog_span: vec2f,
    shininess: f32,
    depth_offset: f32,
    texel_threshold: f32,
    cutoff: f32,
    first_item_word: u32,
    light_count: u32,
    shading: u32,
    facing: u32,
    alpha_only: u32,
    force_opaque: u32,
    fog_mode: u32,
    fog_curve: u32,
    corners: u32, // Six for a line that is widened.
    replaces: u32,
    head_on_reflection: vec3f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    has_normal_map: u32,
    fog_window: vec2f, // A window of no width is none.
    encodes: u32,
    premultiplies: u32,
    size: vec4f,
    maps: array<mat2x4f, 6>, // Each column is a row of the transform, and then the set.
}

@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage> order: array<vec2u>; // An item and a triangle.
@group(0) @binding(2) var<storage> geometries: array<Geometry>;
@group(0) @binding(3) var<storage> lights: array<Light>;
@group(1) @binding(0) var<uniform> state: State;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var image_sampler: sampler;

struct Corner {
    @builtin(position) @invariant clip: vec4f,
    @builtin(clip_distances) planes: array<f32, 2>,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) position: vec3f,
    // On each side: light, or where that is found for each pixel the normal.
    @location(3) front: vec3f,
    @location(4) back: vec3f,
    @location(5) @interpolate(flat) tint: vec4f,
    @location(6) @interpolate(flat) ordinal: u32,
    @location(7) tangent: vec4f,
    // The coordinates of the six maps, in pairs.
    @location(8) maps01: vec4f,
    @location(9) maps23: vec4f,
    @location(10) maps45: vec4f,
    @location(11) depth: vec2f, // z and w, before any offset.
}

// A corner, less what a fragment may not be given.
struct Fragment {
    @builtin(front_facing) is_front: bool,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) position: vec3f,
    @location(3) front: vec3f,
    @location(4) back: vec3f,
    @location(5) @interpolate(flat) tint: vec4f,
    @location(6) @interpolate(flat) ordinal: u32,
    @location(7) tangent: vec4f,
    @location(8) maps01: vec4f,
    @location(9) maps23: vec4f,
    @location(10) maps45: vec4f,
    @location(11) depth: vec2f, // z and w, before any offset.
}

fn read2(at: u32) -> vec2f { return bitcast<vec2f>(vec2u(words[at], words[at + 1])); }
fn read3(at: u32) -> vec3f { return vec3f(read2(at), bitcast<f32>(words[at + 2])); }
fn read4(at: u32) -> vec4f { return vec4f(read2(at), read2(at + 2)); }

fn unit(v: vec3f) -> vec3f {
    let squared = dot(v, v);
    return select(vec3f(), v / sqrt(squared), squared > 1e-30);
}

fn uv_at(geometry: Geometry, uv_set: u32, index: u32) -> vec2f {
    if uv_set >= geometry.uv_set_count || words[geometry.uv_sets + uv_set] == ABSENT {
        return vec2f();
    }
    return read2(words[geometry.uv_sets + uv_set] + 2 * index);
}

fn world_position(geometry: Geometry, rows: mat3x4f, index: u32) -> vec3f {
    return vec4f(read3(geometry.positions + 3 * index), 1) * rows;
}

fn world_normal(rows: mat3x4f, normal: vec3f) -> vec3f {
    let cofactors = mat3x3f(
        cross(rows[1].xyz, rows[2].xyz),
        cross(rows[2].xyz, rows[0].xyz),
        cross(rows[0].xyz, rows[1].xyz),
    );
    let sizes = max(abs(cofactors[0]), max(abs(cofactors[1]), abs(cofactors[2])));
    return normal * cofactors / max(max(sizes.x, sizes.y), max(sizes.z, 1e-37));
}

@vertex
fn place(@builtin(vertex_index) number: u32, @builtin(instance_index) first: u32) -> Corner {
    return corner_of(first + number / state.corners, number % state.corners);
}

@vertex
fn place_backwards(@builtin(vertex_index) number: u32, @builtin(instance_index) last: u32) -> Corner {
    return corner_of(last - number / state.corners, number % state.corners);
}

fn corner_of(ordinal: u32, corner: u32) -> Corner {
    let drawn = order[ordinal];
    let item = state.first_item_word + drawn.x * ITEM_WORDS;
    let rows = mat3x4f(read4(item), read4(item + 4), read4(item + 8));
    let geometry = geometries[words[item + 16]];
    let triangle = geometry.triangles + 3 * drawn.y;
    // Two corners change places under a mirror, so that one draw can hold items of both hands.
    let mirrored = words[item + 22] != 0;
    let is_widened = state.corners == 6;
    let end = (0x2cu >> corner) & 1;
    let turned = select(corner, (3 - corner) % 3, mirrored);
    let index = words[triangle + select(turned, end, is_widened)];

    var out = Corner();
    out.position = world_position(geometry, rows, index);
    out.clip = vec4f(out.position, 1) * state.to_clip;
    if is_widened {
        // The way along holds even behind the eye, and a shift in proportion to w survives clipping.
        let other = vec4f(world_position(geometry, rows, words[triangle + 1 - end]), 1) * state.to_clip;
        let along = (other.xy * out.clip.w - out.clip.xy * other.w) * state.size.xy;
        let across = vec2f(-along.y, along.x) / max(length(along), 1e-30);
        let side = select(-1.0, 1.0, corner % 5 == 0);
        out.clip += vec4f(across / state.size.xy * (side * out.clip.w), 0, 0);
    }
    // With an offset the planes cut where they would have, and depth is clamped. Unlike
    // frag_depth, this keeps a depth for each sample.
    out.planes = array(1.0, 1.0);
    if state.depth_offset != 0 && !masks_planes {
        out.planes = array(out.clip.z, out.clip.w - out.clip.z);
    }
    out.depth = out.clip.zw;
    out.clip.z -= state.depth_offset * out.clip.w;
    out.tint = read4(item + 12);
    out.ordinal = ordinal;
    out.color = vec4f(1);
    if geometry.colors != ABSENT { out.color = read4(geometry.colors + 4 * index); }
    out.uv = uv_at(geometry, 0, index);
    if shading == UNLIT { return out; }

    let a = world_position(geometry, rows, words[triangle]);
    let b = world_position(geometry, rows, words[triangle + 1]);
    let c = world_position(geometry, rows, words[triangle + 2]);
    var normal = cross(b - a, c - a);
    if state.shading != FLAT && geometry.normals != ABSENT {
        normal = world_normal(rows, read3(geometry.normals + 3 * index));
    }
    out.front = unit(select(normal, -normal, mirrored));
    out.back = select(out.front, -out.front, state.facing == SEEN);
    if shading == PBR {
        out.maps01 = vec4f(map_uv(geometry, 0, index), map_uv(geometry, 1, index));
        out.maps23 = vec4f(map_uv(geometry, 2, index), map_uv(geometry, 3, index));
        out.maps45 = vec4f(map_uv(geometry, 4, index), map_uv(geometry, 5, index));
        out.tangent = derived_tangent(geometry, triangle, b - a, c - a, out.front);
        if geometry.tangents != ABSENT {
            let given = read4(geometry.tangents + 4 * index);
            out.tangent = vec4f(unit(vec4f(given.xyz, 0) * rows), select(given.w, -given.w, mirrored));
        }
    } else if shading == GOURAUD {
        let at = select(out.position, (a + b + c) / 3, state.shading == FLAT);
        out.front = illuminate(at, out.front).diffuse;
        out.back = illuminate(at, out.back).diffuse;
    }
    return out;
}

fn fogged(color: vec4f, position: vec3f) -> vec4f {
    let distance = -dot(state.backward, vec4f(position, 1));
    var t = saturate((distance - state.fog_span.x) / (state.fog_span.y - state.fog_span.x));
    switch state.fog_curve {
        case 1: { t = t * t * (3 - 2 * t); }
        case 2: { t = sqrt(1 - (1 - t) * (1 - t)); }
        case 3: { t = 1 - sqrt(1 - t * t); }
        default: {}
    }
    let window = state.fog_window;
    if window.x != window.y { t = smoothstep(0.0, 1.0, (t - window.x) / (window.y - window.x)); }
    switch state.fog_mode {
        case 0: { return vec4f(mix(color.rgb, state.fog_color, t), color.a); }
        case 1: { return vec4f(color.rgb + state.fog_color * t, color.a); }
        case 2: { return vec4f(color.rgb - state.fog_color * t, color.a); }
        case 3: { return vec4f(color.rgb, min(color.a, 1 - t)); }
        default: { return color; }
    }
}

fn encoded(light: vec3f) -> vec3f {
    let bright = 1.055 * pow(max(light, vec3f(1e-9)), vec3f(1 / 2.4)) - 0.055;
    return select(bright, light * 12.92, light < vec3f(0.0031308));
}

fn shade(in: Fragment) -> vec4f {
    let texel = textureSample(image, image_sampler, in.uv);
    var material = Material();
    if shading == PBR { material = material_at(in); }
    var color = in.color * in.tint * select(texel, texel.aaaa, state.alpha_only != 0);
    if texel.a <= state.texel_threshold || color.a < state.cutoff { discard; }
    if state.force_opaque != 0 { color.a = 1; }
    if shading == PBR {
        color = vec4f(physically_lit(material, color.rgb, in.position), color.a);
    } else if shading != UNLIT {
        var lit = Lit(select(in.back, in.front, in.is_front), vec3f());
        if shading == PHONG { lit = illuminate(in.position, unit(lit.diffuse)); }
        color = vec4f(color.rgb * lit.diffuse + lit.highlight + state.emissive, color.a);
    }
    color = fogged(color, in.position);
    if state.encodes != 0 { color = vec4f(encoded(saturate(color.rgb)), color.a); }
    if state.premultiplies != 0 { color = vec4f(color.rgb * color.a, color.a); }
    return saturate(color);
}

struct Output {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// A bit for each sample that lies between the near and far planes.
fn samples_in_range(in: Fragment) -> u32 {
    if !masks_planes { return 15; }
    let depth = in.depth.x / in.depth.y;
    let depths = depth + (vec4f(-1, 3, -3, 1) * dpdx(depth) + vec4f(-3, -1, 1, 3) * dpdy(depth)) / 8;
    return dot(vec4u(depths == saturate(depths)), vec4u(1, 2, 4, 8));
}

@fragment
fn paint(in: Fragment) -> Output {
    let samples = samples_in_range(in);
    return Output(shade(in), samples);
}

// The number is blended over the last by an alpha of 0 or 1, so depth is written either way.
@fragment
fn pick(in: Fragment) -> Output {
    let samples = samples_in_range(in);
    let color = shade(in);
    let added = dot(color.rgb, state.source_weights.rgb - state.source_weights.a * color.rgb);
    let seen = state.replaces != 0 || color.a + added > 0;
    return Output(vec4f(unpack4x8unorm(in.ordinal + 1).rgb, f32(seen)), samples);
}

@vertex
fn cover(@builtin(vertex_index) number: u32) -> @builtin(position) vec4f {
    return vec4f(f32(number & 1) * 4 - 1, f32(number & 2) * 2 - 1, 0, 1);
}

@fragment
fn nothing() -> @location(0) vec4f {
    return vec4f();
}
