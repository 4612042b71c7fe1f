import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";

const [IV_BYTES, TAG_BYTES] = [12, 16];

/** Encrypts and authenticates a value with a key of 32 bytes. It opens only for the same `purpose`. */
export function seal(key: Uint8Array, purpose: string, value: unknown): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, iv).setAAD(Buffer.from(purpose));
  const body = [cipher.update(JSON.stringify(value)), cipher.final()];
  return Buffer.concat([iv, cipher.getAuthTag(), ...body]).toString("base64url");
}

/** Returns undefined for any text that `seal` did not make with this key and purpose. */
export function unseal<Value>(key: Uint8Array, purpose: string, sealed = ""): Value | undefined {
  const bytes = Buffer.from(sealed, "base64url");
  try {
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(purpose)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    return JSON.parse(
      Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString(),
    );
  } catch {
    return undefined;
  }
}
