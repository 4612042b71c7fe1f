// The least that a gateway can do: parse the request, serialise it again and forward it.
import { Pool } from "undici";
import { serveJson } from "../front.ts";
import { readSettings } from "../settings.ts";

const pool = new Pool(readSettings().modelOrigin);
const headers = { "content-type": "application/json" };

serveJson((body, _, response) =>
  pool.stream({ method: "POST", path: "/v1/chat/completions", headers, body: JSON.stringify(body) }, ({ statusCode }) =>
    response.writeHead(statusCode, { "content-type": "text/event-stream" }),
  ),
);
