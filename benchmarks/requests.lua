-- For wrk: send the lines of a file in turn. Each is a path, then optionally a tab and a JSON body.
-- With "True" as a second argument, 404s are told apart from failures, which costs wrk some speed.
local requests, at, threads = {}, 0, {}
unknown = 0

function setup(thread)
  threads[#threads + 1] = thread
end

function init(args)
  for line in io.lines(args[1]) do
    local path, body = line:match("([^\t]*)\t?(.*)")
    local method = body == "" and "GET" or "POST"
    local headers = { ["Content-Type"] = "application/json", ["Authorization"] = "Bearer benchmark" }
    requests[#requests + 1] = wrk.format(method, path, headers, body ~= "" and body or nil)
  end
  if args[2] == "True" then
    response = function(status)
      if status == 404 then unknown = unknown + 1 end
    end
  end
end

function request()
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  local e, unknown = summary.errors, threads[1]:get("unknown")
  local failed = e.connect + e.read + e.write + e.status + e.timeout - unknown
  local rate = (summary.requests - e.status + unknown) / summary.duration * 1e6
  io.write(string.format("\n%f %f %d %d\n", rate, latency:percentile(99) / 1e3, failed, unknown))
end
