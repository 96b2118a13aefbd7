// The programs that draw a scene.
#ifndef VIEWER_SHADERS_H
#define VIEWER_SHADERS_H

#include "render/gl.h"

typedef struct programs {
  GLuint depth;   // Instances, into the shadow map.
  GLuint rounded; // Capsules.
  GLuint faceted; // Boxes and meshes, with the floor grid.
  GLuint flat;    // Unlit lines and triangles.
  GLuint overlay;
} programs;

// `fine` softens shadows, at nine times the look-ups. False on failure; see SDL_GetError.
bool programs_make(programs *self, const gl_api *gl, bool fine);

#endif
