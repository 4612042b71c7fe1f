import type { CreatedKey } from "@turnpike/contracts/key_service";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { useProfile } from "../api/profile.ts";
import { Page, Tabs } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";
import { Keys, NewKey } from "./keys.tsx";
import { type NewSecret, Reported, ShownOnce } from "./outcome.tsx";
import { People } from "./people.tsx";

const TITLE = "People and keys";
const TABS = [
  { href: "/keys", label: "Keys" },
  { href: "/people", label: "People" },
];

export function AccessPage({ path }: { path: string }) {
  const { isAdmin } = useProfile();
  const [reported, report] = useState("");
  // A second key must not push the first one's secret off the page before it has been copied.
  const [secrets, setSecrets] = useState<readonly NewSecret[]>([]);
  const without = (id: string) => (shown: readonly NewSecret[]) => shown.filter((one) => one.id !== id);
  function onSecret({ key, secret }: CreatedKey) {
    const id = `${key?.tenant}/${key?.name}`;
    setSecrets((shown) => [{ id, secret }, ...without(id)(shown)]);
    report(`The key ${key?.name} has a new secret, which is shown below.`);
  }
  if (!isAdmin) {
    return (
      <Page title={TITLE}>
        <Empty icon={KeyRound} title="Only an admin manages people and keys" />
      </Page>
    );
  }
  return (
    <Page
      title={TITLE}
      about="Who may call Turnpike, within which limits, and what they have spent."
      actions={<NewKey onSecret={onSecret} />}
      tabs={<Tabs tabs={TABS.map((tab) => ({ ...tab, current: tab.href === path }))} />}
    >
      <Reported text={reported} />
      {secrets.map((shown) => (
        <ShownOnce
          key={shown.secret}
          {...shown}
          onDone={() => {
            setSecrets(without(shown.id));
            report("");
          }}
        />
      ))}
      {path === "/people" ? <People report={report} /> : <Keys report={report} onSecret={onSecret} />}
    </Page>
  );
}
