---@meta kipup.cli.host

---@class kipup.cli.host
---@field modules string[] The names of the command line's embedded modules, in order.
local host = {}

---From now on, the first Ctrl-C or SIGTERM only sets a flag.
function host.catch_interrupts() end

---@return boolean
function host.is_interrupted() end

---@param seconds number
function host.sleep(seconds) end

---What has been typed so far, without waiting. Nil at the end of the input.
---@return string?
function host.read_input() end

---@return string?
function host.program_path() end

---The text of the command line, the library and the type declarations, by file name.
---@return table<string, string>
function host.embedded_files() end

return host
