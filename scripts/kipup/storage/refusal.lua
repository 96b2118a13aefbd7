-- Turns an error deep inside a reader or a writer into the `nil, code, detail` of an expected failure.
local refusal = {}

local Refusal = {}

---@param code string
---@param format string
---@param ... any
function refusal.raise(code, format, ...) error(setmetatable({ code = code, cause = format:format(...) }, Refusal)) end

---Calls `work`, and returns its one result. Any other error than a refusal gets the code `fallback`.
---@param preface string What the detail starts with.
---@param fallback string
---@param work function
---@param ... any
---@return any result, string? code, string? detail
function refusal.catch(preface, fallback, work, ...)
  local worked, result = pcall(work, ...)
  if worked then return result end
  if getmetatable(result) == Refusal then return nil, result.code, preface .. ": " .. result.cause end
  local cause = tostring(result) -- Only a script's own error has a line that is worth showing.
  return nil, fallback, preface .. ": " .. (fallback == "error" and cause or cause:gsub("^[^\n]-:%d+: ", ""))
end

return refusal
