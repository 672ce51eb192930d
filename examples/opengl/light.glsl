// The lights, and every shading but the physically based one.

#ifdef LIT
struct Light {
    vec3 color;
    float kind;  // Ambient, directional, point.
    vec3 place;  // A position, a direction, or half of what a sky gains from below to above.
    float falloff;  // None, inverse square, soft, bounded, soft and bounded.
    vec3 axis;
    float cos_outer;
    float per_squared_range;
    float cone_edge;  // 0 without a cone.
};
layout(std140) uniform Lights { Light lights[MAX_LIGHTS]; };
uniform int light_count;
uniform int facing;  // Seen, normal, both, light.
uniform float diffuse, specular, shininess;
uniform vec4 viewer;

vec3 unit(vec3 v) {
    float squared = dot(v, v);
    return squared > 1e-30 ? v / sqrt(squared) : vec3(0);
}

float cosine(vec3 n, vec3 way) {
    return facing == 2 ? abs(dot(n, way)) : max(dot(n, way), 0.0);
}

float strength_of(Light light, float squared, vec3 to_light) {
    float x = min(squared * light.per_squared_range, 1.0);
    float x4 = (x * x) * (x * x);
    float soft = 2.0 / (1.0 + 0.1 * squared);
    float strength = light.falloff == 0.0 ? 1.0
        : light.falloff == 1.0 ? (1.0 - x * x) / squared
        : light.falloff == 2.0 ? soft
        : light.falloff == 3.0 ? 1.0 - (x4 * x4) * (x4 * x4)
        : soft * min((1.0 - x) / max(x, 1e-30), 1.0);
    if (light.cone_edge > 0.0) {
        float inside = dot(to_light, -light.axis) - light.cos_outer;
        float share = clamp(inside / light.cone_edge, 0.0, 1.0);
        strength *= share * share;
    }
    return strength;
}

// The share of a light that reaches p.
float arriving(Light light, vec3 p, out vec3 to_light) {
    to_light = -light.place;
    if (light.kind != 2.0) return 1.0;
    vec3 offset = light.place - p;
    float squared = max(dot(offset, offset), 1e-12);
    to_light = offset / sqrt(squared);
    return strength_of(light, squared, to_light);
}

vec3 illuminate(vec3 p, vec3 n, out vec3 highlight) {
    vec3 total = vec3(0);
    highlight = vec3(0);
    for (int i = 0; i < light_count; i++) {
        Light light = lights[i];
        vec3 to_light;
        float strength = arriving(light, p, to_light);
        float incidence = facing == 3 ? 1.0 : cosine(n, to_light);
        total += light.color * (light.kind == 0.0 ? 1.0 : incidence * strength * diffuse);
#ifdef PHONG
        if (specular > 0.0 && incidence > 0.0 && light.kind != 0.0) {
            float base = cosine(n, unit(to_light + unit(viewer.xyz - p * viewer.w)));
            highlight += light.color * (pow(max(base, 1e-30), shininess) * strength * specular);
        }
#endif
    }
    return total;
}
#endif
