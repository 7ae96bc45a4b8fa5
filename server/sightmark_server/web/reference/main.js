// Shows the OpenAPI document in Swagger UI, with the address that this page was reached at in every request.

const USUAL_ADDRESS = "http://127.0.0.1:8000"; // as api/reference.py writes it
const server = new URL(".", location.href).href.slice(0, -1);

const dark = matchMedia("(prefers-color-scheme: dark)");
const followDevice = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followDevice);
followDevice();

const text = await (await fetch("openapi.json")).text();
SwaggerUIBundle({
  spec: { ...JSON.parse(text.replaceAll(USUAL_ADDRESS, server)), servers: [{ url: server }] },
  dom_id: "#reference",
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
  validatorUrl: null, // or it would show the document to a site of its makers
});
