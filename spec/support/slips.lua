-- Tells a refusal that the library meant from an error of Lua's own, which names no cause.
local SIGNS = {
  "attempt to ", "bad argument #", "table index is ", "stack overflow", "invalid order function",
  "number has no integer representation", "assertion failed!", "'for' ", "invalid value %(", "too many results",
}

-- `find` would compare with memcmp, from which libFuzzer learns to put these words into its inputs.
return function(message)
  for _, sign in ipairs(SIGNS) do
    if tostring(message):match(sign) then return true end
  end
  return false
end
