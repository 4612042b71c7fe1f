import { type Cloud, firstOf, isClaude, isPlainName, rootOf } from "./cloud.ts";

/** Google's Vertex AI. Claude is called over Messages, and every other model over Chat Completions. */
export const vertex: Cloud = ({ name, entry, env, model, baseModel }) => {
  const project = entry.project ?? firstOf(env, "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID");
  const region = entry.region ?? firstOf(env, "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION") ?? "global";
  if (!project || !isPlainName(project)) {
    return `it has no valid project; set GOOGLE_CLOUD_PROJECT or providers.${name}.project`;
  }
  if (!isPlainName(region)) return `it has no valid region; set GOOGLE_CLOUD_LOCATION or providers.${name}.region`;
  if (entry.apiKey) return `Vertex signs in with Google's credentials, so remove providers.${name}.apiKey`;
  const location = `${rootOf(entry.baseUrl ?? `https://${hostOf(region)}`)}/v1/projects/${project}/locations/${region}`;
  const login = { id: `vertex ${project}`, open: async () => (await import("./google-login.ts")).openGoogle(project) };
  if (isClaude(baseModel)) {
    const baseUrl = `${location}/publishers/anthropic/models`;
    const path = `${URL.parse(baseUrl)?.pathname}/${encodeURIComponent(model).replace("%40", "@")}`;
    const form = {
      fields: { model: null, anthropic_version: "vertex-2023-10-16" },
      paths: { streamed: `${path}:streamRawPredict`, whole: `${path}:rawPredict` },
    };
    return { baseUrl, protocol: "anthropic", hasListPrice: region === "global", form, login };
  }
  const withPublisher = model.includes("/") ? model : `google/${model}`;
  return {
    baseUrl: `${location}/endpoints/openapi`,
    protocol: "openai-chat",
    vendor: baseModel.includes("gemini") ? "gemini" : undefined,
    form: { fields: { model: withPublisher } },
    login,
  };
};

function hostOf(region: string): string {
  if (region === "global") return "aiplatform.googleapis.com";
  return /^(us|eu)$/.test(region) ? `aiplatform.${region}.rep.googleapis.com` : `${region}-aiplatform.googleapis.com`;
}
