const domNode = document.getElementById("documentation");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  tryItOutEnabled: true,
  // Without the session's cookie, the page behaves as a script with the same token would.
  requestInterceptor: (request) => ({ ...request, credentials: "omit" }),
});
