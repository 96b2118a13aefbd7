# The viewer, as the optional module kipup_viewer.so. Nothing else links SDL.

option(KIPUP_VIEWER "Build the viewer, if SDL2 is found" ON)
if(KIPUP_VIEWER AND PKG_CONFIG_FOUND)
  pkg_check_modules(SDL2 QUIET IMPORTED_TARGET sdl2>=2.0.22)
endif()
if(NOT KIPUP_VIEWER OR NOT SDL2_FOUND)
  message(STATUS "The viewer is left out: it is switched off, or SDL2 was not found")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.c render/*.c)
kipup_lua_module(kipup_viewer kipup_viewer ${sources})
target_include_directories(kipup_viewer PRIVATE .)
target_include_directories(kipup_viewer SYSTEM PRIVATE ${CGLM_INCLUDE_DIR} ${STB_INCLUDE_DIR})
target_link_libraries(kipup_viewer PRIVATE PkgConfig::SDL2 m)
# Graphics drivers leave threads and exit handlers behind, so closing Lua must not unload them.
target_link_options(kipup_viewer PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>")
kipup_embed_lua(kipup_viewer viewer_sources "${CMAKE_CURRENT_SOURCE_DIR}/scripts" kipup.viewer)

if(KIPUP_TESTS)
  kipup_lua_module(virtual_pad virtual_pad "${PROJECT_SOURCE_DIR}/spec/viewer/virtual_pad.c")
  target_include_directories(virtual_pad PRIVATE "${PROJECT_SOURCE_DIR}/runtime/include")
  target_link_libraries(virtual_pad PRIVATE PkgConfig::SDL2)
endif()
