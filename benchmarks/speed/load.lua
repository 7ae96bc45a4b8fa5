-- For wrk: post the bodies of a file (LENGTH:BYTES, one after another) in turn, and end with a line of JSON.
local requests, sent = {}, 0

function init(arguments)
  local file = assert(io.open(arguments[1], "rb"))
  for length in file:lines("*n") do
    file:read(1)
    requests[#requests + 1] = wrk.format("POST", nil, { ["Accept-Encoding"] = "gzip" }, file:read(length))
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local errors = 0
  for _, count in pairs(summary.errors) do
    errors = errors + count
  end
  print(string.format(
    '{"requests": %d, "seconds": %f, "errors": %d, "median": %f, "p99": %f}',
    summary.requests, summary.duration / 1e6, errors, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3
  ))
end
