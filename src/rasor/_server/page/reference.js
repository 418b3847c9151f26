// Swagger UI, from this server's own copy. It would otherwise send the API's address to a validator elsewhere.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#reference", tryItOutEnabled: true, validatorUrl: null });
