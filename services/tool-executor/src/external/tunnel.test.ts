import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { expect, test } from "vitest";
import { openTunnel } from "./tunnel.ts";

/** A key and its certificate, in one PEM text. */
function selfSigned() {
  const args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=turnpike.test -keyout - -out -";
  return execFileSync("openssl", args.split(" "), { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
}

test("an ingress that serves TLS is reached only if it has the certificate that it announced", async () => {
  const [own, other] = [selfSigned(), selfSigned()];
  await using ingress = createServer({ key: own, cert: own }, (_, response) =>
    response.setHeader("connection", "close").end("reached"),
  );
  await once(ingress.listen(0, "127.0.0.1"), "listening");
  const through = async (pem) => {
    const address = {
      host: "127.0.0.1",
      port: ingress.address().port,
      certificate: new X509Certificate(pem).toString(),
    };
    await using tunnel = await openTunnel({ rpc: { call: async () => address } }, "port");
    return await (await fetch(`http://127.0.0.1:${tunnel.address}`)).text();
  };
  expect(await through(own)).toBe("reached");
  await expect(through(other)).rejects.toThrow("fetch failed");
});
