#include "render/canvas.h"

#include <SDL.h>

static void attach(const canvas *self, const gl_api *gl, GLuint *storage, GLenum attachment,
                   int samples) {
  GLenum format = attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT24 : GL_RGBA8;
  if (!*storage) gl->GenRenderbuffers(1, storage);
  gl->BindRenderbuffer(GL_RENDERBUFFER, *storage);
  gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, self->width, self->height);
  gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, *storage);
}

static void make_surface(const canvas *self, const gl_api *gl, surface *made, int samples) {
  if (!made->framebuffer) gl->GenFramebuffers(1, &made->framebuffer);
  gl->BindFramebuffer(GL_FRAMEBUFFER, made->framebuffer);
  attach(self, gl, &made->color, GL_COLOR_ATTACHMENT0, samples);
}

bool canvas_resize(canvas *self, const gl_api *gl, int width, int height, int samples) {
  if (self->width == width && self->height == height && self->samples == samples) return true;
  self->width = width;
  self->height = height;
  self->samples = samples;
  if (samples) make_surface(self, gl, &self->resolved, 0);
  make_surface(self, gl, &self->drawn, samples);
  attach(self, gl, &self->depth, GL_DEPTH_ATTACHMENT, samples);
  if (gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return true;
  self->width = self->height = 0;
  SDL_SetError("the graphics driver cannot draw %d x %d pixels", width, height);
  return false;
}

static void copy_to(const canvas *self, const gl_api *gl, GLuint framebuffer) {
  gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  gl->BlitFramebuffer(0, 0, self->width, self->height, 0, 0, self->width, self->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

static void bind_for_reading(const canvas *self, const gl_api *gl) {
  gl->BindFramebuffer(GL_READ_FRAMEBUFFER, self->drawn.framebuffer);
  if (!self->samples) return;
  copy_to(self, gl, self->resolved.framebuffer);
  gl->BindFramebuffer(GL_READ_FRAMEBUFFER, self->resolved.framebuffer);
}

void canvas_copy_to_window(const canvas *self, const gl_api *gl) {
  bind_for_reading(self, gl);
  copy_to(self, gl, 0);
}

static void swap_rows(uint8_t *first, uint8_t *second, size_t size) {
  uint8_t spare[3 * MAX_CANVAS_SIZE];
  memcpy(spare, first, size);
  memcpy(first, second, size);
  memcpy(second, spare, size);
}

void canvas_read(const canvas *self, const gl_api *gl, uint8_t *pixels) {
  bind_for_reading(self, gl);
  gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
  gl->ReadPixels(0, 0, self->width, self->height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
  size_t row = 3 * (size_t)self->width;
  for (int top = 0, bottom = self->height - 1; top < bottom; top++, bottom--) {
    swap_rows(pixels + row * top, pixels + row * bottom, row);
  }
}
