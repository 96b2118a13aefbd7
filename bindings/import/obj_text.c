#include "obj_text.h"

#include <errno.h>
#include <lauxlib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t\f\v\x1A"
#define DIGITS "0123456789"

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

// Appends one statement, joining lines that end in a backslash. Returns what follows it.
static const char *add_statement(luaL_Buffer *buffer, const char *text, int *line) {
  while (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
  text += strspn(text, BLANKS);
  bool is_comment = *text == '#';
  for (bool goes_on = true; goes_on; ++*line) {
    size_t length = strcspn(text, "\r\n");
    const char *next = after_line_end(text + length);
    while (length && is_blank(text[length - 1])) length--;
    goes_on = !is_comment && length && text[length - 1] == '\\';
    luaL_addlstring(buffer, text, length - goes_on);
    if (goes_on) luaL_addchar(buffer, ' ');
    text = next;
  }
  return text;
}

static bool has_keyword(const char *statement, const char *keyword) {
  size_t length = strlen(keyword);
  return strncmp(statement, keyword, length) == 0 && is_blank(statement[length]);
}

// Moves the words after a one-letter keyword to the front, leaving out comments and whatever
// follows a slash. Returns how many there are, or -1 if one holds a letter outside `alphabet`.
static int keep_words(char *statement, const char *alphabet, int most) {
  char *written = statement + 1;
  const char *word = written + strspn(written, BLANKS);
  int count = 0;
  for (; *word && *word != '#' && count < most; count++) {
    size_t length = strcspn(word, BLANKS "/#");
    if (strspn(word, alphabet) < length || strcspn(word, DIGITS) >= length) return -1;
    const char *end = word + strcspn(word, BLANKS "#");
    *written++ = ' ';
    written = (char *)memmove(written, word, length) + length;
    word = end + strspn(end, BLANKS);
  }
  *written = '\0';
  return count;
}

// Leaves in the statement only what bears on geometry and names, which may be nothing.
static void tidy(lua_State *L, char *statement, int line) {
  if (has_keyword(statement, "v") || strcmp(statement, "v") == 0) {
    if (keep_words(statement, DIGITS "+-.eE", 3) == 3) return;
    luaL_error(L, "line %d: a vertex needs three finite numbers", line);
  } else if (has_keyword(statement, "f") || strcmp(statement, "f") == 0) {
    if (keep_words(statement, DIGITS "-", INT_MAX) >= 3) return;
    luaL_error(L, "line %d: a face needs three or more vertex numbers", line);
  } else if (!has_keyword(statement, "o") && !has_keyword(statement, "g") &&
             !has_keyword(statement, "usemtl")) {
    *statement = '\0';
  }
}

const char *kp_push_clean_obj(lua_State *L, const char *path, size_t *size) {
  const char *text = push_utf8_text(L, path);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  luaL_addstring(&buffer, "# assimp refuses a very short file\n");
  for (int line = 1; *text;) {
    int first_line = line;
    size_t start = luaL_bufflen(&buffer);
    text = add_statement(&buffer, text, &line);
    luaL_addchar(&buffer, '\0');
    char *statement = luaL_buffaddr(&buffer) + start;
    tidy(L, statement, first_line);
    size_t kept = strlen(statement);
    luaL_buffsub(&buffer, luaL_bufflen(&buffer) - start - kept);
    if (kept) luaL_addchar(&buffer, '\n');
  }
  luaL_pushresult(&buffer);
  return lua_tolstring(L, -1, size);
}
