# Writes the Lua files under FOLDER to OUTPUT as C. See kipup_embed_lua.

file(GLOB_RECURSE scripts RELATIVE "${FOLDER}" "${FOLDER}/*.lua")
string(REPLACE "." "/" package_folder "${PACKAGE}")
file(WRITE "${OUTPUT}" "#include \"kipup/lua.h\"\n\nconst kp_lua_source ${SYMBOL}[] = {\n")
foreach(script IN LISTS scripts)
  file(READ "${FOLDER}/${script}" text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "?" "\\?" text "${text}") # No trigraphs.
  string(REPLACE "\n" "\\n\"\n\"" text "${text}")
  string(REGEX REPLACE "(/init)?\\.lua$" "" name "${package_folder}/${script}")
  string(REPLACE "/" "." name "${name}")
  file(APPEND "${OUTPUT}" "#define TEXT \\\n")
  string(REPLACE "\n" " \\\n" text "${text}")
  file(APPEND "${OUTPUT}" "\"${text}\"\n"
    "{\"${name}\", \"${package_folder}/${script}\", TEXT, sizeof TEXT - 1},\n#undef TEXT\n")
endforeach()
file(APPEND "${OUTPUT}" "{0}};\n")
