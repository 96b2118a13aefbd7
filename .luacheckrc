std = "lua54"
max_line_length = 120
exclude_files = { "build*" }
self = false -- A method need not use its self.

files["**/*_spec.lua"] = { std = "+busted" }
files["spec"] = { std = "+busted" }
files["**/types"] = { unused = false, unused_args = false, ignore = { "241" } } -- Declarations only.
