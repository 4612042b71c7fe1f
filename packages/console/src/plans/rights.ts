import type { PlanInfo } from "@turnpike/contracts/plan_service";
import { useProfile } from "../api/profile.ts";

/** A tenant sees the drafts and versions of its own plans, and its admins change them. The operator's own are the shared ones. */
export function usePlanRights(plan: Pick<PlanInfo, "tenant"> | undefined) {
  const { seesConfig, isAdmin } = useProfile();
  const isOwn = seesConfig || plan?.tenant !== undefined;
  return { isOwn, mayEdit: isOwn && isAdmin };
}
