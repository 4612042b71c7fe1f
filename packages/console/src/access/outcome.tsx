import { useMutation } from "@tanstack/react-query";
import { CircleCheck, Copy } from "lucide-react";
import { Card } from "../ui/page.tsx";
import { Notice, Problem } from "../ui/states.tsx";

/** Tells the page what an action has done. */
export type Report = (text: string) => void;

export interface NewSecret {
  readonly id: string;
  readonly secret: string;
}

/** It stays at the top of the window, since the row that was acted on may be far down the list. */
export function Reported({ text }: { text: string }) {
  return (
    <div role="status" className="reported">
      {text && (
        <Notice tone="good" icon={CircleCheck}>
          {text}
        </Notice>
      )}
    </div>
  );
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "center" });

/** A secret that the server cannot give again. It is held only in the page's memory, until it is dismissed. */
export function ShownOnce({ id, secret, onDone }: NewSecret & { onDone(): void }) {
  const copy = useMutation({
    mutationFn: async () => {
      // A browser has no clipboard for a page that is served without TLS from another machine.
      if (!navigator.clipboard)
        throw new Error("This browser does not let the page copy. Select the secret and copy it.");
      await navigator.clipboard.writeText(secret);
    },
  });
  return (
    <Card title={`The secret of ${id}`}>
      <p className="muted">Copy it now. Turnpike keeps only its hash, so it cannot be shown again.</p>
      <p ref={reveal} className="verbatim secret">
        {secret}
      </p>
      <Problem error={copy.error} />
      <div className="row">
        <button type="button" className="button main" onClick={() => copy.mutate()}>
          <Copy /> {copy.isSuccess ? "Copied" : "Copy"}
        </button>
        <button type="button" className="button" onClick={onDone}>
          Done
        </button>
      </div>
    </Card>
  );
}
