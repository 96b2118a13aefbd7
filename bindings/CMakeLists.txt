# The bindings with the Lua library embedded: a static library for hosts, and the same code as the
# module kipup.so. Folders with a CMakeLists.txt of their own are optional modules.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/bindings/(import|net)/")

add_library(kipup_bindings OBJECT ${sources})
target_include_directories(kipup_bindings PRIVATE . include)
target_link_libraries(kipup_bindings PRIVATE kipup_internal kipup_lua_headers)
kipup_embed_lua(kipup_bindings kp_library_sources "${PROJECT_SOURCE_DIR}/scripts/kipup" kipup)

add_library(kipup_lua STATIC $<TARGET_OBJECTS:kipup_bindings>)
target_include_directories(kipup_lua PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(kipup_lua PUBLIC kipup_core $<BUILD_INTERFACE:kipup_lua_library>)

kipup_lua_module(kipup_module kipup $<TARGET_OBJECTS:kipup_bindings>)
target_link_libraries(kipup_module PRIVATE kipup_core)

add_subdirectories_of(${CMAKE_CURRENT_SOURCE_DIR})
