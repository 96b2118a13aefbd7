#include "obj_text.h"

#include <errno.h>
#include <lauxlib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kipup/geometry/shape.h"

#define BLANKS " \t\f\v\x1A"

static void push_file(lua_State *L, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    luaL_error(L, "%s", strerror(errno));
    return;
  }
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (size_t count = BUFSIZ; count == BUFSIZ;) {
    count = fread(luaL_prepbuffsize(&buffer, BUFSIZ), 1, BUFSIZ, file);
    luaL_addsize(&buffer, count);
  }
  (void)fclose(file);
  luaL_pushresult(&buffer);
}

static void push_from_utf16(lua_State *L, const unsigned char *bytes, size_t size) {
  int high = bytes[0] == 0xFF; // Which byte of a unit is its high one.
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  long surrogate = 0;
  for (size_t at = 2; at + 1 < size; at += 2) {
    long unit = bytes[at + high] << 8 | bytes[at + !high];
    if (unit >= 0xD800 && unit < 0xDC00) {
      surrogate = 0x10000 + ((unit - 0xD800) << 10);
    } else {
      lua_pushfstring(L, "%U", unit >= 0xDC00 && unit < 0xE000 ? surrogate + unit - 0xDC00 : unit);
      luaL_addvalue(&buffer);
    }
  }
  luaL_pushresult(&buffer);
}

static const char *push_utf8_text(lua_State *L, const char *path) {
  push_file(L, path);
  size_t size = 0;
  const char *text = lua_tolstring(L, -1, &size);
  if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0) {
    push_from_utf16(L, (const unsigned char *)text, size);
    text = lua_tolstring(L, -1, &size);
  }
  if (strlen(text) != size) luaL_error(L, "it holds binary data, and an OBJ file is text");
  return text;
}

static const char *after_line_end(const char *end) {
  if (end[0] == '\r' && end[1] == '\n') return end + 2;
  return *end ? end + 1 : end;
}

static bool is_blank(char letter) { return letter && strchr(BLANKS, letter); }

// Copies one statement, joining lines that end in a backslash. Returns what follows it.
static const char *take_statement(char *statement, const char *text, int *line) {
  while (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
  text += strspn(text, BLANKS);
  bool is_comment = *text == '#';
  for (bool goes_on = true; goes_on; ++*line) {
    size_t length = strcspn(text, "\r\n");
    const char *next = after_line_end(text + length);
    while (length && is_blank(text[length - 1])) length--;
    goes_on = !is_comment && length && text[length - 1] == '\\';
    statement = (char *)memcpy(statement, text, length) + length;
    if (goes_on) statement[-1] = ' ';
    *statement = '\0';
    text = next;
  }
  return text;
}

static bool ends_word(char letter) { return !letter || letter == '#' || is_blank(letter); }

static bool has_keyword(const char *statement, const char *keyword) {
  size_t length = strlen(keyword);
  return strncmp(statement, keyword, length) == 0 && ends_word(statement[length]);
}

typedef struct rewriting {
  lua_State *L;
  luaL_Buffer output;
  int line;
  long vertex_count, triangle_count;
  long highest_vertex; // That any face names, perhaps before the file gives it.
  int highest_line;
} rewriting;

static void add_vertex(rewriting *file, const char *text) {
  luaL_addchar(&file->output, 'v');
  for (int axis = 0; axis < 3; axis++) {
    char *end = NULL;
    float value = strtof(text, &end);
    if (end == text || !ends_word(*end) || !isfinite(value)) {
      luaL_error(file->L, "line %d: a vertex needs three finite numbers", file->line);
    }
    char number[32];
    (void)snprintf(number, sizeof number, " %.9g", value);
    luaL_addstring(&file->output, number);
    text = end;
  }
  luaL_addchar(&file->output, '\n');
  file->vertex_count++;
}

static void add_corner(rewriting *file, long given) {
  long vertex = given < 0 ? file->vertex_count + 1 + given : given;
  if (vertex < 1) {
    luaL_error(file->L, "line %d: there is no vertex %I", file->line, (lua_Integer)given);
  }
  if (vertex > file->highest_vertex) {
    file->highest_vertex = vertex;
    file->highest_line = file->line;
  }
  char number[32];
  (void)snprintf(number, sizeof number, " %ld", vertex);
  luaL_addstring(&file->output, number);
}

// What follows a slash names a normal or a texture coordinate, and is left out.
static void add_face(rewriting *file, const char *text) {
  luaL_addchar(&file->output, 'f');
  int count = 0;
  for (text += strspn(text, BLANKS); !ends_word(*text); text += strspn(text, BLANKS)) {
    char *end = NULL;
    long given = strtol(text, &end, 10);
    if (end == text || (*end != '/' && !ends_word(*end))) break;
    add_corner(file, given);
    if (++count >= 3 && ++file->triangle_count > KP_MAX_MESH_TRIANGLES) {
      luaL_error(file->L, "line %d: it is over the limit of %d triangles", file->line,
                 KP_MAX_MESH_TRIANGLES);
    }
    text = end + strcspn(end, BLANKS "#");
  }
  if (count < 3 || !ends_word(*text)) {
    luaL_error(file->L, "line %d: a face needs three or more vertex numbers", file->line);
  }
  luaL_addchar(&file->output, '\n');
}

// Joined lines can leave a backslash at the end, with which assimp would swallow the next line.
static void add_name(rewriting *file, const char *statement) {
  size_t length = strlen(statement);
  while (is_blank(statement[length - 1]) || statement[length - 1] == '\\') length--;
  luaL_addlstring(&file->output, statement, length);
  luaL_addchar(&file->output, '\n');
}

static void add_statement(rewriting *file, const char *statement) {
  if (has_keyword(statement, "v")) {
    add_vertex(file, statement + 1);
  } else if (has_keyword(statement, "f")) {
    add_face(file, statement + 1);
  } else if (has_keyword(statement, "o") || has_keyword(statement, "g") ||
             has_keyword(statement, "usemtl")) {
    add_name(file, statement);
  }
}

const char *kp_push_clean_obj(lua_State *L, const char *path, size_t *size) {
  const char *text = push_utf8_text(L, path);
  char *statement = lua_newuserdatauv(L, strlen(text) + 1, 0);
  rewriting file = {.L = L};
  luaL_buffinit(L, &file.output);
  for (int next_line = 1; *text;) {
    file.line = next_line;
    text = take_statement(statement, text, &next_line);
    add_statement(&file, statement);
  }
  if (file.highest_vertex == 0) luaL_error(L, "it holds no triangles");
  if (file.highest_vertex > file.vertex_count) {
    luaL_error(L, "line %d: there is no vertex %I", file.highest_line,
               (lua_Integer)file.highest_vertex);
  }
  luaL_pushresult(&file.output);
  return lua_tolstring(L, -1, size);
}
