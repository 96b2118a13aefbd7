# The command line, build/kipup: a small host, with its commands in Lua.

add_executable(kipup_cli main.c host.c)
target_link_libraries(kipup_cli PRIVATE kipup_lua)
set_target_properties(kipup_cli PROPERTIES OUTPUT_NAME kipup RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
kipup_embed_lua(kipup_cli cli_sources "${CMAKE_CURRENT_SOURCE_DIR}" kipup.cli)

# What `kipup new` gives an editor to complete from.
kipup_embed_lua(kipup_cli library_sources "${PROJECT_SOURCE_DIR}/scripts/kipup" kipup)
kipup_embed_lua(kipup_cli type_sources "${PROJECT_SOURCE_DIR}/bindings/types" types)
kipup_embed_lua(kipup_cli viewer_type_sources "${PROJECT_SOURCE_DIR}/tools/viewer/types" types.viewer)
