// glTF's metallic-roughness model. ROLE_UVS names the coordinates of each map that there is.

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

#ifdef PBR
uniform float metallic, roughness, normal_scale, occlusion_strength;
uniform vec3 head_on_reflection;

// A transform's columns are the export's rows.
#define MAP(role) uniform sampler2D role##_map; uniform mat2x3 role##_transform; VARYING vec2 role##_uv;
#define PLACE(role, from) role##_uv = vec3(from, 1) * role##_transform
#define SAMPLE(role) texture(role##_map, role##_uv)

#ifdef METALLIC_ROUGHNESS_UVS
MAP(metallic_roughness)
#endif
#ifdef NORMAL_UVS
MAP(normal)
VARYING vec4 tangent;
#endif
#ifdef OCCLUSION_UVS
MAP(occlusion)
#endif
#ifdef EMISSIVE_UVS
MAP(emissive)
#endif
#ifdef SPECULAR_UVS
MAP(specular)
#endif
#ifdef SPECULAR_COLOR_UVS
MAP(specular_color)
#endif

#ifdef VERTEX

in vec2 uvs1, uvs2, uvs3;
in vec4 tangents;

void place_maps(vec2 uvs, mat3 rows, float handedness) {
#ifdef METALLIC_ROUGHNESS_UVS
    PLACE(metallic_roughness, METALLIC_ROUGHNESS_UVS);
#endif
#ifdef NORMAL_UVS
    PLACE(normal, NORMAL_UVS);
    tangent = vec4(unit(tangents.xyz * rows), tangents.w * handedness);
#endif
#ifdef OCCLUSION_UVS
    PLACE(occlusion, OCCLUSION_UVS);
#endif
#ifdef EMISSIVE_UVS
    PLACE(emissive, EMISSIVE_UVS);
#endif
#ifdef SPECULAR_UVS
    PLACE(specular, SPECULAR_UVS);
#endif
#ifdef SPECULAR_COLOR_UVS
    PLACE(specular_color, SPECULAR_COLOR_UVS);
#endif
}

#else

struct Material {
    vec3 normal, head_on, glow;
    float metallic, roughness, specular, open;
};

// Called before any discard, after which there are no derivatives to choose a level by.
Material material_at(vec3 n) {
    Material m = Material(n, head_on_reflection, vec3(1), metallic, roughness, specular, 1.0);
#ifdef METALLIC_ROUGHNESS_UVS
    vec4 both = SAMPLE(metallic_roughness);
    m.metallic *= both.b;
    m.roughness *= both.g;
#endif
#ifdef NORMAL_UVS
    vec3 lean = (2.0 * SAMPLE(normal).rgb - 1.0) * vec3(normal_scale, normal_scale, 1);
    vec3 t = unit(tangent.xyz - n * dot(n, tangent.xyz));
    m.normal = unit(mat3(t, cross(n, t) * (tangent.w < 0.0 ? -1.0 : 1.0), n) * lean);
#endif
#ifdef OCCLUSION_UVS
    m.open += occlusion_strength * (SAMPLE(occlusion).r - 1.0);
#endif
#ifdef EMISSIVE_UVS
    m.glow = SAMPLE(emissive).rgb;
#endif
#ifdef SPECULAR_UVS
    m.specular *= SAMPLE(specular).a;
#endif
#ifdef SPECULAR_COLOR_UVS
    m.head_on *= SAMPLE(specular_color).rgb;
#endif
    m.metallic = clamp(m.metallic, 0.0, 1.0);
    m.roughness = clamp(m.roughness, 0.05, 1.0);
    m.head_on = min(m.head_on, 1.0);
    return m;
}

float grazing(float cosine) {
    float x = 1.0 - min(abs(cosine), 1.0);
    return (x * x) * (x * x) * x;
}

// What leaves the surface of the light that it scatters and of the light that it mirrors.
vec3 reflected(Material m, vec3 base, float graze, vec3 scattered, vec3 mirrored) {
    vec3 coat = m.specular * mix(m.head_on, vec3(1), graze);
    vec3 dielectric = base * (1.0 - max(coat.r, max(coat.g, coat.b))) * scattered + coat * mirrored;
    return mix(dielectric, mix(base, vec3(1), graze) * mirrored, m.metallic);
}

vec3 physically_lit(Material m, vec3 base, vec3 p) {
    vec3 n = m.normal, v = unit(viewer.xyz - p * viewer.w);
    float a = m.roughness * m.roughness, a2 = a * a, nv = min(abs(dot(n, v)), 1.0);
    float masking = sqrt(mix(nv * nv, 1.0, a2));
    // Light that bounces between facets, and still leaves.
    vec3 gain = 1.0 + mix(m.specular * m.head_on, base, m.metallic) * (2.25 * a2 * nv / masking);
    vec3 total = vec3(0), sky = vec3(0), rise = vec3(0);
    for (int i = 0; i < light_count; i++) {
        Light light = lights[i];
        vec3 l;
        float strength = arriving(light, p, l), nl = dot(n, l);
        if (light.kind == 0.0) {
            sky += light.color;
            rise += light.place;
        } else if (nl > 0.0) {
            vec3 h = unit(l + v), across = cross(n, h);
            float spread = max(dot(across, across) + a2 * dot(n, h) * dot(n, h), a2);
            float hidden = nv * sqrt(mix(nl * nl, 1.0, a2)) + nl * masking;
            float lobe = a2 / (spread * spread) * 0.5 / max(hidden, 1e-6);
            vec3 share = reflected(m, base, grazing(dot(v, h)), vec3(1), gain * lobe);
            total += light.color * (strength * nl) * share;
        }
    }
    float up = n.y * 2.0 / 3.0, mirrored_up = mix(2.0 * dot(n, v) * n.y - v.y, up, a);
    float graze = (1.0 - m.roughness) * grazing(nv);
    return total + m.open * reflected(m, base, graze, sky + rise * up, sky + rise * mirrored_up);
}

#endif
#endif
