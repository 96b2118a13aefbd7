// The files as assimp sees them: only regular ones, since a model may name a device or a pipe, and
// the model itself without a byte order mark.
#ifndef KP_IMPORT_FILES_H
#define KP_IMPORT_FILES_H

#include <assimp/cfileio.h>

// `model` is the path of the model, and must outlive the result.
struct aiFileIO kp_model_files(const char *model);

#endif
