# Finds Lua 5.4, and offers the two ways in which the build meets it.

find_package(Lua 5.4 EXACT REQUIRED)

add_library(kipup_lua_headers INTERFACE)
target_include_directories(kipup_lua_headers SYSTEM INTERFACE ${LUA_INCLUDE_DIR})
add_library(kipup_lua_library INTERFACE)
target_link_libraries(kipup_lua_library INTERFACE kipup_lua_headers ${LUA_LIBRARIES})

# A C module, build/<name>.so. It takes Lua from the process that loads it, and never links its own.
function(kipup_lua_module target name)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE kipup_lua_headers)
  # Without this, the core's public functions would reach each other through the dynamic linker.
  target_link_options(${target} PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>")
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

# Compiles every .lua file under `folder` into `target`, as `const kp_lua_source <symbol>[]`.
# With the package "a.b", the file c/d.lua is the module a.b.c.d, and init.lua is a.b itself.
function(kipup_embed_lua target symbol folder package)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS "${folder}/*.lua")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  set(generator "${PROJECT_SOURCE_DIR}/cmake/EmbedLua.cmake")
  # The list is a dependency too, so that removing a script takes it out of the program.
  file(CONFIGURE OUTPUT "${output}.list" CONTENT "${scripts}")
  add_custom_command(OUTPUT "${output}"
    COMMAND ${CMAKE_COMMAND} "-DFOLDER=${folder}" "-DPACKAGE=${package}" "-DSYMBOL=${symbol}"
      "-DOUTPUT=${output}" -P "${generator}"
    DEPENDS ${scripts} "${generator}" "${output}.list"
    COMMENT "Embedding ${package}" VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  target_include_directories(${target} PRIVATE
    "${PROJECT_SOURCE_DIR}/bindings/include" "${PROJECT_SOURCE_DIR}/runtime/include")
endfunction()
