import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import { experimental, type ServerCredentials } from "@grpc/grpc-js";
import { Reloading } from "@turnpike/config";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";

/** The paths of PEM files. The certificate file holds the certificate followed by its chain. */
export interface TlsFiles {
  readonly cert: string;
  readonly key: string;
}

export type Certificate = Reloading<{ cert: Buffer; key: Buffer }>;

/** Loads the certificate and watches its files, so that a renewed one is used for new connections without a restart. */
export async function openCertificate({ logger }: ServiceContext, files: TlsFiles): Promise<Certificate> {
  const certificate = await Reloading.open([files.cert, files.key], async () => {
    try {
      const pair = { cert: await readFile(files.cert), key: await readFile(files.key) };
      createSecureContext(pair);
      return pair;
    } catch (cause) {
      const message = `Cannot use the certificate ${files.cert} with the key ${files.key}: ${describeError(cause)}`;
      throw new TurnpikeError("invalid", "bad_certificate", message, { cause });
    }
  });
  return certificate
    .on("change", () => logger.info("Reloaded the certificate."))
    .on("fault", (error) => logger.error(`The running certificate stays in use. ${describeError(error)}`));
}

export function grpcCredentials(certificate: Certificate): ServerCredentials {
  const provider: experimental.CertificateProvider = {
    addIdentityCertificateListener(listener) {
      const publish = ({ cert, key }: ReturnType<Certificate["current"]>) =>
        listener({ certificate: cert, privateKey: key });
      certificate.on("change", publish);
      // This is deferred because the gRPC server starts to watch for certificates only after it has added this
      // listener.
      queueMicrotask(() => publish(certificate.current()));
    },
    removeIdentityCertificateListener() {},
    addCaCertificateListener() {},
    removeCaCertificateListener() {},
  };
  return experimental.createCertificateProviderServerCredentials(provider, null, false);
}
