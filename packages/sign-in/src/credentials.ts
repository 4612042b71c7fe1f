// How each kind of credential is recognised, without loading the code that checks it.

export const ACCESS_TOKEN_PREFIX = "tpa_";
export const REFRESH_TOKEN_PREFIX = "tpr_";
/** Of what opens the console's key cookie. */
export const OPENER_PREFIX = "tpc_";

export function bearerOf(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S.*)$/i.exec(authorization ?? "")?.[1];
}

export function isJwt(text: string): boolean {
  return /^ey[\w-]+\.[\w-]+\.[\w-]*$/.test(text);
}
