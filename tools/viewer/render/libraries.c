// The bodies of the single-header libraries.
#define STB_DS_IMPLEMENTATION
#include <stb_ds.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>
