# Each folder is one benchmark: a program from its CMakeLists.txt, a main.lua, or both.

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(KIPUP_JOLT "" CACHE PATH "The prefix of conda-forge's jolt-physics 5.5")

# Jolt's own CMake package aborts at start-up in a Release build. These flags match its library.
add_library(peer_jolt INTERFACE)
target_include_directories(peer_jolt SYSTEM INTERFACE ${KIPUP_JOLT}/include)
target_compile_options(peer_jolt INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-mavx2;-mbmi;-mpopcnt;-mlzcnt;-mf16c;-mfpmath=sse>")
target_compile_definitions(peer_jolt INTERFACE
  JPH_SHARED_LIBRARY JPH_CROSS_PLATFORM_DETERMINISTIC JPH_OBJECT_STREAM)
target_link_libraries(peer_jolt INTERFACE ${KIPUP_JOLT}/lib/libJolt.so ${KIPUP_JOLT}/lib/libstdc++.so.6)

add_library(peer_recast INTERFACE)
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
target_include_directories(peer_recast SYSTEM INTERFACE ${RECAST_INCLUDE_DIR})
target_link_libraries(peer_recast INTERFACE Recast Detour DetourCrowd)

add_custom_target(bench_all)

# kipup_benchmark(NAME SOURCE... [JOLT] [RECAST]) builds build/bench/NAME, as the target bench_NAME.
function(kipup_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 WITH "JOLT;RECAST" "" "")
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${WITH_UNPARSED_ARGUMENTS})
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(bench_${name} PRIVATE kipup_core kipup_internal
    $<$<BOOL:${WITH_JOLT}>:peer_jolt> $<$<BOOL:${WITH_RECAST}>:peer_recast>)
  set_target_properties(bench_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  add_dependencies(bench_all bench_${name})
endfunction()

# Each builds in objects/NAME, since the usual place for that is where its program goes.
file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(name ${list} DIRECTORY)
  add_subdirectory(${name} objects/${name})
endforeach()

# A benchmark that is only a script has nothing to build, but ./dev asks for its target too.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */main.lua)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} DIRECTORY)
  if(NOT TARGET bench_${name})
    add_custom_target(bench_${name})
  endif()
endforeach()
