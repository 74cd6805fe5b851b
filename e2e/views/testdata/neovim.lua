-- Uses trace lsp as a person would, and prints what Neovim shows.
---@param label string
---@param look fun(): string?
local function show(label, look)
  assert(vim.wait(120000, function() return look() ~= nil end, 20), label .. " did not appear")
  io.stdout:write(label .. ": " .. look() .. "\n")
end

---@param wanted string
local function marks(wanted)
  return function()
    local labels = vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
    local text = table.concat(labels, " | ")
    return text:find(wanted, 1, true) and text or nil
  end
end

local ok, problem = pcall(function()
  show("marks", marks("lines"))
  vim.lsp.buf.hover()
  show("hover", function()
    local window = vim.b.lsp_floating_preview
    return window and table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), " ")
  end)
  vim.api.nvim_buf_set_lines(0, 0, 0, false, { "unsaved = 1" })
  show("marks", marks("4-11"))
  vim.o.hidden = true
  vim.api.nvim_win_set_cursor(0, { 5, 0 })
  vim.lsp.buf.code_action({ apply = true })
  show("conversation", function() return vim.api.nvim_get_current_line():match("^Call .*") end)
end)
if not ok then
  io.stderr:write(tostring(problem))
  vim.cmd("cquit")
end
vim.cmd("qall!")
