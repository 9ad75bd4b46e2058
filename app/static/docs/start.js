// The reference shares the explorer's API key, and asks for one if the server wants it.

function signed(headers = {}) {
  const key = sessionStorage.getItem("firth-key");
  return key ? { ...headers, Authorization: `Bearer ${key}` } : headers;
}

while ((await fetch("models", { headers: signed() })).status === 401) {
  const key = prompt("This server needs its API key:");
  if (key === null) break;
  sessionStorage.setItem("firth-key", key.trim());
}

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  requestInterceptor: (request) => ({ ...request, headers: signed(request.headers) }),
});
