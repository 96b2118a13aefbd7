# The optional module kipup_net.so: UDP through ENet.

find_path(ENET_INCLUDE_DIR enet/enet.h)
find_library(ENET_LIBRARY enet)
if(NOT ENET_INCLUDE_DIR OR NOT ENET_LIBRARY)
  message(STATUS "ENet was not found, so kipup serve and --connect are left out")
  return()
endif()

kipup_lua_module(kipup_net kipup_net module.c)
target_include_directories(kipup_net SYSTEM PRIVATE ${ENET_INCLUDE_DIR})
target_link_libraries(kipup_net PRIVATE ${ENET_LIBRARY})
