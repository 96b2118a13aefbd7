#include "render/shaders.h"

#include <stdio.h>

static const char instance_vertex[] =
    "layout(location = 0) in vec4 vertex;\n"
    "layout(location = 1) in vec4 position_and_stretch;\n"
    "layout(location = 2) in vec4 rotation;\n"
    "layout(location = 3) in vec3 scale;\n"
    "layout(location = 4) in vec4 tint;\n"
    "uniform mat4 lens;\n"
    "out vec3 place, outward;\n"
    "flat out vec4 color;\n"
    "vec3 turn(vec3 v) {\n"
    "  return v + 2 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);\n"
    "}\n"
    "void main() {\n"
    "  vec3 local = vertex.xyz * scale + vec3(0, vertex.w * position_and_stretch.w, 0);\n"
    "  place = position_and_stretch.xyz + turn(local);\n"
    "  outward = turn(vertex.xyz);\n"
    "  color = vec4(tint.rgb * tint.rgb, tint.a);\n"
    "  gl_Position = lens * vec4(place, 1);\n"
    "}\n";

static const char depth_fragment[] = "void main() {}\n";

// Light adds up in linear terms, with a gamma of 2 standing in for sRGB.
static const char lit_fragment[] =
    "in vec3 place, outward;\n"
    "flat in vec4 color;\n"
    "uniform mat4 sun;\n"
    "uniform vec3 eye, to_sun, sky;\n"
    "uniform float texel, haze;\n"
    "uniform sampler2DShadow shadows;\n"
    "out vec4 result;\n"
    "float sunlight(vec3 normal) {\n"
    "  vec3 at = (sun * vec4(place + normal * texel * (1.5 + FINE), 1)).xyz;\n"
    "  float fade = clamp(max(abs(at.x), abs(at.y)) * 8 - 7, 0, 1);\n"
    "  at = at * 0.5 + 0.5;\n"
    "#if FINE\n"
    "  float lit = 0;\n"
    "  for (int tap = 0; tap < 9; tap++) {\n"
    "    vec2 offset = vec2(tap % 3 - 1, tap / 3 - 1) / textureSize(shadows, 0) * 0.8;\n"
    "    lit += texture(shadows, at + vec3(offset, 0)) / 9;\n"
    "  }\n"
    "#else\n"
    "  float lit = texture(shadows, at);\n"
    "#endif\n"
    "  return max(lit, fade) * max(dot(normal, to_sun), 0);\n"
    "}\n"
    "float grid(vec2 at) {\n"
    "  vec2 pixel = fwidth(at) + 1e-6;\n"
    "  vec2 line = max(1 - abs(fract(at + 0.5) - 0.5) / pixel, 0) * max(1 - pixel * 6, 0);\n"
    "  return max(line.x, line.y);\n"
    "}\n"
    "void main() {\n"
    "  vec3 to_eye = eye - place;\n"
    "#if FACETED\n"
    "  vec3 normal = normalize(cross(dFdx(place), dFdy(place)));\n"
    "  float lines = 0.2 * grid(place.xz) + 0.14 * grid(place.xz / 10);\n"
    "  vec3 surface = color.rgb * (1 - lines * step(0.6, normal.y));\n"
    "  float sheen = 0;\n"
    "#else\n"
    "  vec3 normal = normalize(outward);\n"
    "  vec3 surface = color.rgb;\n"
    "  float sheen = pow(max(dot(normal, normalize(to_sun + normalize(to_eye))), 0), 24) * 0.14;\n"
    "#endif\n"
    "  vec3 ambient = mix(vec3(0.30, 0.28, 0.28), vec3(0.50, 0.55, 0.66), normal.y * 0.5 + 0.5);\n"
    "  ambient *= 1 + 0.14 * normal.z;\n"
    "  vec3 direct = vec3(0.70, 0.63, 0.50) * sunlight(normal);\n"
    "  vec3 shade = sqrt(surface * (ambient + direct) + direct * sheen);\n"
    "  float far = dot(to_eye, to_eye) * haze * haze;\n"
    "  result = vec4(mix(shade, sky, far / (1 + far)), color.a);\n"
    "}\n";

// Drawings often lie on a surface, so they are pulled a little towards the eye.
static const char flat_vertex[] = "layout(location = 0) in vec3 position;\n"
                                  "layout(location = 1) in vec4 tint;\n"
                                  "uniform mat4 lens;\n"
                                  "uniform vec3 eye;\n"
                                  "uniform float opacity, lift;\n"
                                  "out vec4 color;\n"
                                  "void main() {\n"
                                  "  color = vec4(tint.rgb, tint.a * opacity);\n"
                                  "  gl_Position = lens * vec4(mix(position, eye, lift), 1);\n"
                                  "}\n";

static const char flat_fragment[] = "in vec4 color;\n"
                                    "out vec4 result;\n"
                                    "void main() { result = color; }\n";

static const char overlay_vertex[] =
    "layout(location = 0) in vec4 pixel_and_texel;\n"
    "layout(location = 1) in vec4 tint;\n"
    "uniform vec2 size;\n"
    "out vec2 texel;\n"
    "flat out vec4 color;\n"
    "void main() {\n"
    "  texel = pixel_and_texel.zw;\n"
    "  color = tint;\n"
    "  gl_Position = vec4((pixel_and_texel.xy / size * 2 - 1) * vec2(1, -1), 0, 1);\n"
    "}\n";

static const char overlay_fragment[] =
    "in vec2 texel;\n"
    "flat in vec4 color;\n"
    "uniform sampler2D glyphs;\n"
    "out vec4 result;\n"
    "void main() {\n"
    "  result = vec4(color.rgb, color.a * texelFetch(glyphs, ivec2(texel), 0).r);\n"
    "}\n";

static GLuint make_lit(const gl_api *gl, bool fine, bool faceted) {
  char defines[64];
  snprintf(defines, sizeof defines, "#define FINE %d\n#define FACETED %d\n", fine, faceted);
  return gl_make_program(gl, defines, instance_vertex, lit_fragment);
}

bool programs_make(programs *self, const gl_api *gl, bool fine) {
  *self = (programs){
      .depth = gl_make_program(gl, "", instance_vertex, depth_fragment),
      .rounded = make_lit(gl, fine, false),
      .faceted = make_lit(gl, fine, true),
      .flat = gl_make_program(gl, "", flat_vertex, flat_fragment),
      .overlay = gl_make_program(gl, "", overlay_vertex, overlay_fragment),
  };
  return self->depth && self->rounded && self->faceted && self->flat && self->overlay;
}
