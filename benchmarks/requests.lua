-- For wrk: send the lines of a file in turn. Each is a path, then optionally a tab and a JSON body.
local requests, at = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    local path, body = line:match("([^\t]*)\t?(.*)")
    local method = body == "" and "GET" or "POST"
    requests[#requests + 1] = wrk.format(method, path, { ["Content-Type"] = "application/json" }, body ~= "" and body or nil)
  end
end

function request()
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  local e = summary.errors
  local failed = e.connect + e.read + e.write + e.status + e.timeout
  io.write(string.format("\n%f %f %d\n", (summary.requests - e.status) / summary.duration * 1e6, latency:percentile(99) / 1e3, failed))
end
