// Swagger UI, on the server's OpenAPI document. It shares the explorer's API key.

import { html } from "../common/dom.js";
import { bearer, fetchWithKey, storedKey } from "../common/key.js";

async function start() {
  const response = await fetchWithKey("openapi.json").catch(() => null);
  if (response?.ok) show(await response.json());
  else explain(response?.status === 401 ? "The reference needs this server’s API key." : "The server did not answer.");
}

function show(spec) {
  document.getElementById("docs").replaceChildren();
  const ui = SwaggerUIBundle({
    spec: { ...spec, servers: [{ url: new URL(".", location).href.slice(0, -1) }] },
    dom_id: "#docs",
    validatorUrl: null,
    tryItOutEnabled: true,
    requestInterceptor: withCleanKey,
    onComplete: () => storedKey() && ui.preauthorizeApiKey("key", storedKey()),
  });
}

function withCleanKey(request) {
  request.headers.Authorization &&= bearer(request.headers.Authorization.replace("Bearer ", ""));
  return request;
}

function explain(message) {
  const retry = html("button", { type: "button", onclick: start }, "Try again");
  document.getElementById("docs").replaceChildren(html("p", { class: "problem" }, message, retry));
}

start();
