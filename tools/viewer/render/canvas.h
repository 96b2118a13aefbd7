// The pixels that a frame is drawn on, before they go to a window or a file.
#ifndef VIEWER_CANVAS_H
#define VIEWER_CANVAS_H

#include <stdint.h>

#include "render/gl.h"

#define MAX_CANVAS_SIZE 8192

typedef struct surface {
  GLuint framebuffer, color;
} surface;

// All zeros has no pixels yet.
typedef struct canvas {
  int width, height, samples;
  surface drawn;
  surface resolved; // One sample a pixel, where `drawn` has several.
  GLuint depth;
} canvas;

// False if the driver cannot give that size; see SDL_GetError.
bool canvas_resize(canvas *self, const gl_api *gl, int width, int height, int samples);

void canvas_copy_to_window(const canvas *self, const gl_api *gl);

// Red, green and blue bytes, row by row from the top.
void canvas_read(const canvas *self, const gl_api *gl, uint8_t *pixels);

#endif
