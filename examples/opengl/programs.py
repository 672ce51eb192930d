"""One program for each combination of features, so that a draw pays only for what it uses."""

from pathlib import Path

import moderngl
import numpy as np

from draw_list import DrawList, Geometry, Json, uv_name

Weights = tuple[int, int, int]

# The least that OpenGL 3.3 promises for a uniform block is 16 KiB.
MAX_LIGHTS = 256
# It promises 16 vertex attributes, and the rest are taken.
MAX_UV_SETS = 4
# A map's texture unit is 1 more than its place here.
MAP_ROLES = ["metallic_roughness", "normal", "occlusion", "emissive", "specular", "specular_color"]
# llvmpipe holds megabytes for each program, and random scenes ask for hundreds of them.
_KEPT_PROGRAMS = 64

_SOURCE = "".join(
    (Path(__file__).parent / f"{name}.glsl").read_text() for name in ("light", "pbr", "shader")
)
_FACINGS = ["seen", "normal", "both", "light"]
_KINDS = ["ambient", "directional", "point"]
_FALLOFFS = ["none", "inverse_square", "soft", "bounded", "soft_bounded"]
_FOG_MODES = ["mix", "add", "subtract", "fade"]
_FOG_CURVES = ["linear", "smooth", "out_circle", "in_circle"]


class Programs:
    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._compiled: dict[frozenset[str], moderngl.Program] = {}

    def get(self, features: frozenset[str]) -> moderngl.Program:
        if features not in self._compiled:
            names = [*sorted(features), f"MAX_LIGHTS {MAX_LIGHTS}"]
            head = "#version 330 core\n" + "".join(f"#define {name}\n" for name in names)
            self._compiled[features] = self._context.program(
                vertex_shader=f"{head}#define VERTEX\n{_SOURCE}", fragment_shader=head + _SOURCE
            )
        self._compiled[features] = program = self._compiled.pop(features)
        return program

    def trim(self) -> None:
        """Frees all but the programs used last. Call it between frames."""
        for features in list(self._compiled)[:-_KEPT_PROGRAMS]:
            self._compiled.pop(features).release()


def why_not(frame: DrawList) -> str | None:
    """What the frame has that no program can take."""
    if len(frame.json["lights"]) > MAX_LIGHTS:
        return f"it has more than {MAX_LIGHTS} lights"
    if any(m["uv_set"] >= MAX_UV_SETS for state in frame.states for m in maps(state).values()):
        return f"it has more than {MAX_UV_SETS} sets of texture coordinates"
    return None


def maps(state: Json) -> Json:
    """A physically based material's maps, by role."""
    return dict(state["pbr"]["maps"]) if state["pbr"] else {}


def features(frame: DrawList, state: Json, geometry: Geometry, textured: bool) -> frozenset[str]:
    """The macros that the shaders need for this state and geometry."""
    surface, shading = state["surface"], state["surface"]["shading"]
    lit = shading != "unlit"
    turns = surface["facing"] == "seen" or (shading == "pbr" and surface["facing"] != "normal")
    wanted = {
        shading.upper(): lit,
        "LIT": lit,
        "PER_PIXEL": shading in ("phong", "pbr"),
        "TWO_SIDED": lit and turns and state["cull"] != "back" and state["topology"] == "triangles",
        "COLORS": "colors" in geometry.attributes,
        "TEXTURE": textured,
        "UVS": textured and "uvs" in geometry.attributes,
        "ALPHA_ONLY": textured and state["texture_mode"] == "alpha_only",
        "ALPHA_TEST": (state["texel_alpha_threshold"], state["alpha_cutoff"]) != (None, None),
        "OPAQUE": state["force_opaque"],
        "FOG": state["fogged"] and frame.json["fog"],
        "DEPTH_OFFSET": state["depth"]["offset"] != 0,
        "ENCODED_BLENDING": frame.encoded,
        "PREMULTIPLY": state["premultiply"],
        "ENCODED_XOR": state["blend"]["kind"] == "xor" and frame.srgb_target,
    }
    for role, record in maps(state).items():
        name = uv_name(record["uv_set"])
        source = name if name in geometry.attributes else "vec2(0)"
        wanted[f"{role.upper()}_UVS {source}"] = True
    return frozenset(name for name, on in wanted.items() if on)


def uniforms(frame: DrawList, state: Json, weights: Weights) -> Json:
    """Every uniform that any program may want for this state."""
    surface, view, fog = state["surface"], frame.json["view"], frame.json["fog"]
    backward = view["world_to_view"][2]
    threshold, cutoff = state["texel_alpha_threshold"], state["alpha_cutoff"]
    values = {
        "image": 0,
        "frame_size": frame.size,
        "light_count": len(frame.json["lights"]),
        "facing": _FACINGS.index(surface["facing"]),
        "diffuse": surface["diffuse"],
        "specular": surface["specular"],
        "shininess": float(surface["shininess"]),
        "emissive": tuple(surface["emissive"]),
        "viewer": (*view["eye"], 1.0) if view["perspective"] else (*backward[:3], 0.0),
        "backward": tuple(backward),
        "texel_threshold": -1.0 if threshold is None else threshold,
        "cutoff": -3e38 if cutoff is None else cutoff,
        "depth_offset": state["depth"]["offset"],
        "replaces": state["blend"]["kind"] == "replace",
        "source_weights": _source_weights(source_factor(state), weights),
    }
    if fog:
        values["fog_color"] = tuple(fog["color"])
        values["fog_span"] = (fog["start"], fog["end"])
        values["fog_window"] = tuple(fog.get("window") or (0, 0))
        values["fog_mode"] = _FOG_MODES.index(fog["mode"])
        values["fog_curve"] = _FOG_CURVES.index(fog["curve"])
    if pbr := state["pbr"]:
        head_on = ((pbr["ior"] - 1) / (pbr["ior"] + 1)) ** 2
        values["head_on_reflection"] = tuple(head_on * tint for tint in pbr["specular_color"])
        values["specular"] = pbr["specular"]
        for name in ("metallic", "roughness", "normal_scale", "occlusion_strength"):
            values[name] = pbr[name]
    for role, record in maps(state).items():
        values[f"{role}_map"] = 1 + MAP_ROLES.index(role)
        values[f"{role}_transform"] = tuple(x for row in record["transform"] for x in row)
    return values


def source_factor(state: Json) -> str:
    """What a fragment's colour is multiplied by as it is blended."""
    return str(state["blend"]["color"]["source"]) if "color" in state["blend"] else "one"


def is_picked_by_color(state: Json) -> bool:
    """Whether a fragment's colour, and not just its alpha, may decide if it is picked."""
    adds = source_factor(state) not in ("zero", "source_alpha")
    is_moot = state["blend"]["kind"] == "replace" or state["force_opaque"] or state["premultiply"]
    return adds and not is_moot


def unlit(state: Json) -> Json:
    """The state for a pass that needs no colour. It has far fewer programs to compile."""
    return state | {"surface": state["surface"] | {"shading": "unlit"}, "pbr": None}


def _source_weights(factor: str, from_target: Weights) -> tuple[int, ...]:
    if "destination" in factor:
        return (*from_target, 0)
    weight = int(factor not in ("zero", "source_alpha"))
    return (weight, weight, weight, int(factor == "one_minus_source_color"))


def light_block(lights: list[Json]) -> bytes:
    """The contents of light.glsl's `Lights`."""
    block = np.zeros((MAX_LIGHTS, 16), np.float32)
    for row, light in zip(block, lights, strict=False):
        row[:4] = (*light["color"], _KINDS.index(light["kind"]))
        row[4:7] = light.get("position") or light.get("direction") or 0
        if sky := light.get("sky"):
            row[4:7] = np.subtract(sky["above"], sky["below"]) / 2
        if light["kind"] == "point":
            row[7] = _FALLOFFS.index(light["falloff"])
            row[12] = 0 if light["range"] is None else 1 / light["range"] ** 2
            if cone := light["cone"]:
                row[8:12] = (*cone["direction"], cone["cos_outer"])
                row[13] = max(cone["cos_inner"] - cone["cos_outer"], 0.001)
    return block.tobytes()
