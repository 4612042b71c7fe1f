import { Profile } from "@turnpike/contracts/console_service";
import { createContext, use } from "react";

export const ProfileContext = createContext(Profile.create());

/** Returns the signed-in key's profile, with flags for what ingress permits the key to do. */
export function useProfile() {
  const profile = use(ProfileContext);
  const seesConfig = profile.tenant === "default";
  const isAdmin = profile.role === "admin";
  return { ...profile, seesConfig, isAdmin, mayWrite: profile.role !== "viewer", mayOperate: seesConfig && isAdmin };
}
