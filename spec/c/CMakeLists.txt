# Each *_test.c is one cmocka program, linked with everything in support/.

find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka was not found, so the tests of the core are left out")
  return()
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC kipup_core kipup_internal ${CMOCKA_LIBRARY})
target_link_options(test_support PUBLIC
  "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,-u,allocations_so_far")

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(source IN LISTS tests)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
