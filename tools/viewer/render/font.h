// A fixed-width ASCII font, as one picture with a cell for each character.
#ifndef VIEWER_FONT_H
#define VIEWER_FONT_H

#include <stdint.h>

#define GLYPH_WIDTH 8
#define GLYPH_HEIGHT 17
#define FIRST_GLYPH ' '

// The cell after the last letter is solid, for drawing plain shapes with the same texture.
#define SOLID_GLYPH 127
#define FONT_WIDTH ((SOLID_GLYPH - FIRST_GLYPH + 1) * GLYPH_WIDTH)

// Fills `coverage` from one of the system's usual fonts, or else from a small built-in one.
void font_paint(uint8_t coverage[GLYPH_HEIGHT][FONT_WIDTH]);

#endif
