-- Converters for argparse, whose errors say what was expected.
local convert = {}

---@param least integer
---@param most integer
---@return fun(text: string): integer?, string?
function convert.integer(least, most)
  return function(text)
    local value = text:find "^%-?%d+$" and math.tointeger(tonumber(text))
    if value and value >= least and value <= most then return value end
    return nil, ("expected a whole number from %d to %d, got '%s'"):format(least, most, text)
  end
end

---@param least number
---@param most number
---@return fun(text: string): number?, string?
function convert.number(least, most)
  return function(text)
    local value = tonumber(text)
    if value and value >= least and value <= most then return value end
    return nil, ("expected a number from %g to %g, got '%s'"):format(least, most, text)
  end
end

return convert
