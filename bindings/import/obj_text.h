// assimp's OBJ reader silently drops a line that starts with a byte order mark or a space, which
// shifts every later index, and it misreads numbers such as ".5". So it gets the text in one form.
#ifndef KP_IMPORT_OBJ_TEXT_H
#define KP_IMPORT_OBJ_TEXT_H

#include <lua.h>

// Pushes and returns the vertices, faces and names of a file in UTF-8, one statement on each line.
// Raises an error, with the line, for a vertex or a face that is malformed.
const char *kp_push_clean_obj(lua_State *L, const char *path, size_t *size);

#endif
