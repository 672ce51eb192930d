// Both stages of every program, after light.glsl and pbr.glsl.
// programs.py defines the macros; docs/arithmetic.md, the equations.

#ifdef FLAT
#define LIGHT_VARYING flat VARYING
#else
#define LIGHT_VARYING VARYING
#endif

flat VARYING vec4 tint;
#ifdef COLORS
VARYING vec4 color;
#endif
#ifdef UVS
VARYING vec2 uv;
#endif
#ifdef FOG
VARYING float view_distance;
#endif
#ifdef PER_PIXEL
VARYING vec3 position;
VARYING vec3 normal;
#elif defined(LIT)
LIGHT_VARYING vec3 front_light;
#ifdef TWO_SIDED
LIGHT_VARYING vec3 back_light;
#endif
#endif
#ifdef PICK
flat VARYING int ordinal;
#endif

#ifdef VERTEX

in vec3 positions, normals, centers;
in vec2 uvs;
in vec4 colors;
in vec4 other_ends;  // Of a line that is widened. w is the side that this corner goes to.
uniform vec2 frame_size;
// One of each for an item. The matrices come as rows.
in vec4 clip_x, clip_y, clip_z, clip_w, item_color, world_x, world_y, world_z;
uniform vec4 backward;
uniform float handedness, depth_offset;
uniform ivec2 ordinals;  // The draw's first triangle in the frame's order, and those an item has.

invariant gl_Position;

vec3 to_world(vec3 p) {
    return vec4(p, 1) * mat3x4(world_x, world_y, world_z);
}

void main() {
    gl_Position = vec4(positions, 1) * mat4(clip_x, clip_y, clip_z, clip_w);
#ifdef WIDENED
    // The way along holds even behind the eye, and a shift in proportion to w survives clipping.
    vec4 other = vec4(other_ends.xyz, 1) * mat4(clip_x, clip_y, clip_z, clip_w);
    vec2 along = (other.xy * gl_Position.w - gl_Position.xy * other.w) * frame_size;
    vec2 across = vec2(-along.y, along.x) / max(length(along), 1e-30);
    gl_Position.xy += across / frame_size * (other_ends.w * gl_Position.w);
    const int corners = 6;
#else
    const int corners = 3;
#endif
#ifdef DEPTH_OFFSET
    // The planes cut where they would have, and depth is clamped. Unlike gl_FragDepth, this keeps
    // a depth for each sample.
    gl_ClipDistance[0] = gl_Position.w + gl_Position.z;
    gl_ClipDistance[1] = gl_Position.w - gl_Position.z;
    gl_Position.z -= 2.0 * depth_offset * gl_Position.w;
#endif
    tint = item_color;
#ifdef COLORS
    color = colors;
#endif
#ifdef UVS
    uv = uvs;
#endif
#ifdef FOG
    view_distance = -dot(backward, vec4(to_world(positions), 1));
#endif
#ifdef PICK
    // softpipe has no working gl_PrimitiveID, so this pass gives each triangle its own vertices.
    ordinal = ordinals.x + gl_InstanceID * ordinals.y + gl_VertexID / corners;
#endif
#ifdef LIT
    vec3 x = world_x.xyz, y = world_y.xyz, z = world_z.xyz;
    mat3 cofactors = mat3(cross(y, z), cross(z, x), cross(x, y));
    vec3 sizes = max(abs(cofactors[0]), max(abs(cofactors[1]), abs(cofactors[2])));
    float largest = max(max(sizes.x, sizes.y), max(sizes.z, 1e-37));
    vec3 n = unit(normals * cofactors * (handedness / largest));
#ifdef FLAT
    vec3 p = to_world(centers);
#else
    vec3 p = to_world(positions);
#endif
#ifdef PBR
    place_maps(uvs, mat3(x, y, z), handedness);
#endif
#ifdef PER_PIXEL
    position = p;
    normal = n;
#else
    vec3 unused;
    front_light = illuminate(p, n, unused);
#ifdef TWO_SIDED
    back_light = illuminate(p, -n, unused);
#endif
#endif
#endif
}

#else

uniform sampler2D image;
uniform float texel_threshold, cutoff;
uniform vec3 emissive, fog_color;
uniform vec2 fog_span, fog_window;  // A window of no width is none.
uniform int fog_mode;  // Mix, add, subtract, fade.
uniform int fog_curve;  // Linear, smooth, out circle, in circle.
uniform bool replaces;
// Without alpha, the blend factor of a colour c is above 0 where rgb - a * c is.
uniform vec4 source_weights;
out vec4 result;

#ifdef TWO_SIDED
#define BY_SIDE(front, back) (gl_FrontFacing ? front : back)
#else
#define BY_SIDE(front, back) front
#endif

vec4 fogged(vec4 c, float distance) {
    float s = clamp((distance - fog_span.x) / (fog_span.y - fog_span.x), 0.0, 1.0);
    float t = fog_curve == 0 ? s
        : fog_curve == 1 ? s * s * (3.0 - 2.0 * s)
        : fog_curve == 2 ? sqrt(1.0 - (1.0 - s) * (1.0 - s))
        : 1.0 - sqrt(1.0 - s * s);
    if (fog_window.x != fog_window.y) {
        t = smoothstep(0.0, 1.0, (t - fog_window.x) / (fog_window.y - fog_window.x));
    }
    return fog_mode == 0 ? vec4(mix(c.rgb, fog_color, t), c.a)
        : fog_mode == 1 ? vec4(c.rgb + fog_color * t, c.a)
        : fog_mode == 2 ? vec4(c.rgb - fog_color * t, c.a)
        : vec4(c.rgb, min(c.a, 1.0 - t));
}

vec3 encoded(vec3 light) {
    light = clamp(light, 0.0, 1.0);
    vec3 bright = 1.055 * pow(max(light, 1e-9), vec3(1.0 / 2.4)) - 0.055;
    return mix(light * 12.92, bright, step(0.0031308, light));
}

void main() {
    vec4 c = tint;
#ifdef COLORS
    c *= color;
#endif
#ifdef UVS
    vec4 texel = texture(image, uv);
#elif defined(TEXTURE)
    vec4 texel = texture(image, vec2(0));
#else
    vec4 texel = vec4(1);
#endif
#ifdef ALPHA_ONLY
    c *= texel.a;
#else
    c *= texel;
#endif
#ifdef PBR
    Material material = material_at(unit(normal));
    material.normal = BY_SIDE(material.normal, -material.normal);
#endif
#ifdef ALPHA_TEST
    if (texel.a <= texel_threshold || c.a < cutoff) discard;
#endif
#ifdef OPAQUE
    c.a = 1.0;
#endif
#ifdef PBR
    c.rgb = physically_lit(material, c.rgb, position) + emissive * material.glow;
#elif defined(PHONG)
    vec3 highlight;
    c.rgb *= illuminate(position, unit(BY_SIDE(normal, -normal)), highlight);
    c.rgb += highlight + emissive;
#elif defined(LIT)
    c.rgb = c.rgb * BY_SIDE(front_light, back_light) + emissive;
#endif
#ifdef FOG
    c = fogged(c, view_distance);
#endif
#ifdef ENCODED_BLENDING
    c.rgb = encoded(c.rgb);
#endif
#ifdef PREMULTIPLY
    c.rgb *= c.a;
#endif
#ifdef PICK
    // The number is blended over the last by an alpha of 0 or 1, so depth is written either way.
    int number = ordinal + 1;
    c = clamp(c, 0.0, 1.0);
    bool seen = replaces || c.a + dot(c.rgb, source_weights.rgb - source_weights.a * c.rgb) > 0.0;
    c = vec4(vec3(ivec3(number, number >> 8, number >> 16) & 255) / 255.0, seen ? 1.0 : 0.0);
#elif defined(ENCODED_XOR)
    // A logic op does nothing while the target converts to sRGB, so the conversion is made here.
    c.rgb = encoded(c.rgb);
#endif
    // OpenGL clamps here by itself, but softpipe can keep the excess and blend it in later.
    result = clamp(c, 0.0, 1.0);
}

#endif
