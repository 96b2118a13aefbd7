#include "render/font.h"

#include <SDL.h>
#include <stb_easy_font.h>
#include <stb_truetype.h>
#include <stdbool.h>

#define BASELINE 13

static const char *const font_paths[] = {
    "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
    "/usr/share/fonts/dejavu-sans-mono-fonts/DejaVuSansMono.ttf",
    "/usr/share/fonts/TTF/DejaVuSansMono.ttf",
    "/usr/share/fonts/truetype/noto/NotoMono-Regular.ttf",
    "/usr/share/fonts/truetype/liberation/LiberationMono-Regular.ttf",
};

typedef uint8_t font_row[FONT_WIDTH];

static void paint(font_row *coverage, int glyph, int x, int y, uint8_t value) {
  if (x < 0 || x >= GLYPH_WIDTH || y < 0 || y >= GLYPH_HEIGHT) return;
  coverage[y][(glyph - FIRST_GLYPH) * GLYPH_WIDTH + x] = value;
}

static void paint_outline_glyph(font_row *coverage, const stbtt_fontinfo *font, int glyph) {
  int advance = 1;
  stbtt_GetCodepointHMetrics(font, 'm', &advance, NULL);
  float scale = (float)GLYPH_WIDTH / (float)advance;
  SDL_Rect box;
  uint8_t *pixels =
      stbtt_GetCodepointBitmap(font, scale, scale, glyph, &box.w, &box.h, &box.x, &box.y);
  for (int i = 0; pixels && i < box.w * box.h; i++) {
    paint(coverage, glyph, box.x + i % box.w, BASELINE + box.y + i / box.w, pixels[i]);
  }
  stbtt_FreeBitmap(pixels, NULL);
}

static bool paint_from_file(font_row *coverage, const char *path) {
  uint8_t *file = SDL_LoadFile(path, NULL);
  stbtt_fontinfo font;
  bool usable = file && stbtt_InitFont(&font, file, 0);
  for (int glyph = FIRST_GLYPH; usable && glyph < SOLID_GLYPH; glyph++) {
    paint_outline_glyph(coverage, &font, glyph);
  }
  SDL_free(file);
  return usable;
}

// stb_easy_font gives a letter as rectangles, each of four corners from the top left.
static void paint_built_in_glyph(font_row *coverage, int glyph) {
  float quads[32][4][4];
  char text[] = {(char)glyph, '\0'};
  int left = (GLYPH_WIDTH + 1 - stb_easy_font_width(text)) / 2;
  int count = stb_easy_font_print((float)left, BASELINE - 8, text, NULL, quads, sizeof quads);
  for (int i = 0; i < count; i++) {
    for (int y = (int)quads[i][0][1]; y < (int)quads[i][2][1]; y++) {
      for (int x = (int)quads[i][0][0]; x < (int)quads[i][2][0]; x++)
        paint(coverage, glyph, x, y, 0xFF);
    }
  }
}

void font_paint(uint8_t coverage[GLYPH_HEIGHT][FONT_WIDTH]) {
  memset(coverage, 0, sizeof(font_row) * GLYPH_HEIGHT);
  for (int i = 0; i < GLYPH_WIDTH * GLYPH_HEIGHT; i++) {
    paint(coverage, SOLID_GLYPH, i % GLYPH_WIDTH, i / GLYPH_WIDTH, 0xFF);
  }
  for (size_t i = 0; i < SDL_arraysize(font_paths); i++) {
    if (paint_from_file(coverage, font_paths[i])) return;
  }
  for (int glyph = FIRST_GLYPH; glyph < SOLID_GLYPH; glyph++) paint_built_in_glyph(coverage, glyph);
}
