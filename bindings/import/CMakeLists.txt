# kipup_import.so reads levels and rigs through assimp. The rest of kipup works without it.

find_path(ASSIMP_INCLUDE_DIR assimp/cimport.h)
find_library(ASSIMP_LIBRARY assimp)
if(NOT ASSIMP_INCLUDE_DIR OR NOT ASSIMP_LIBRARY)
  message(STATUS "assimp was not found, so kipup will not load model files")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
kipup_lua_module(kipup_import kipup_import ${sources})
target_include_directories(kipup_import PRIVATE "${PROJECT_SOURCE_DIR}/runtime/include")
target_include_directories(kipup_import SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIR})
target_link_libraries(kipup_import PRIVATE ${ASSIMP_LIBRARY} m)
