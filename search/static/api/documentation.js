const domNode = document.getElementById("documentation");

// Swagger UI would fill each optional field of a form with a placeholder, and then send it.
function blankOptionalFields(spec) {
  const resolve = (schema) => spec.components.schemas[schema.$ref?.split("/").pop()] ?? schema;
  for (const operation of Object.values(spec.paths).flatMap(Object.values)) {
    const content = operation.requestBody?.content ?? {};
    const form = !content["application/json"] && content["multipart/form-data"];
    if (!form) continue;
    const fields = resolve(form.schema).properties;
    for (const [name, given] of Object.entries(fields)) {
      const field = resolve(given);
      fields[name] = { ...field, example: field.default ?? (field.type === "array" ? [] : "") };
    }
  }
  return spec;
}

// With no empty fields and no session cookie, it is the request that a script would send.
function asFromScript(request) {
  if (request.body instanceof FormData) {
    for (const [name, value] of [...request.body]) if (value === "") request.body.delete(name);
  }
  return Object.assign(request, { credentials: "omit" });
}

fetch(domNode.dataset.schema)
  .then((reply) => reply.json())
  .then((spec) =>
    SwaggerUIBundle({
      domNode,
      spec: blankOptionalFields(spec),
      deepLinking: true,
      tryItOutEnabled: true,
      requestInterceptor: asFromScript,
    }),
  );
