-- Converts HOST:PORT, or HOST alone, for argparse.

---@param text string
---@return kipup.UdpOptions?, string?
return function(text)
  local host, port = text:match "^([^:]+):(%d+)$"
  if not host and text:find "^[^:]+$" then return { host = text } end
  if host and #port <= 5 and tonumber(port) <= 65535 then return { host = host, port = tonumber(port) } end
  return nil, ("expected HOST or HOST:PORT, with a port up to 65535, got '%s'"):format(text)
end
