find_library(ASSIMP_LIBRARY assimp)
if(ASSIMP_LIBRARY)
  set(tests ${PROJECT_SOURCE_DIR}/spec/c)
  kipup_benchmark(navmesh main.cpp changes.cpp level.cpp recast.cpp walking.cpp
    ${tests}/support/sight_graph.c RECAST)
  target_include_directories(bench_navmesh PRIVATE ${tests})
  target_link_libraries(bench_navmesh PRIVATE ${ASSIMP_LIBRARY})
endif()
