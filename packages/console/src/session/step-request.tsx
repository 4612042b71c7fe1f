import { useMutation, useQuery } from "@tanstack/react-query";
import {
  describeMatch,
  describeRoute,
  prettyBody,
  type WholeRequest,
  wholeRequest,
} from "@turnpike/client/step-request";
import { describeCandidate } from "@turnpike/contracts/candidates";
import type { ModelCall } from "@turnpike/contracts/evidence";
import { RequestMatch } from "@turnpike/contracts/step_request";
import { Braces, CircleAlert, CircleCheck, Copy, Download } from "lucide-react";
import { useId, useMemo, useState } from "react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { IconButton, Select } from "../ui/controls.tsx";
import { Folded } from "../ui/folded.tsx";
import { count, words } from "../ui/format.ts";
import { Loaded, Notice, Problem } from "../ui/states.tsx";
import { download } from "./download.ts";

/** Browsers take seconds to lay out megabytes of text. */
const SHOWN_LENGTH = 300_000;
/** A file in base64, which would fill the view. */
const ENCODED_FILE = /[A-Za-z\d+/]{2000}[A-Za-z\d+/]*={0,2}/g;

interface StageProps {
  sessionId: string;
  stage: number;
  calls: readonly ModelCall[];
}

/** One attempt that sent a request. */
interface Sent {
  readonly step: number;
  readonly attempt: number;
  readonly label: string;
}

/** A button that shows an admin the requests of a stage's steps. */
export function StepRequests({ sessionId, stage, calls }: StageProps) {
  const { isAdmin } = useProfile();
  const [isOpen, setOpen] = useState(false);
  const sent = calls.flatMap(({ epoch: step, attempts }) =>
    attempts.flatMap(({ candidate, outcome }, index): Sent[] => {
      const place = attempts.length > 1 ? `Step ${step}, attempt ${index + 1}` : `Step ${step}`;
      const label = `${place}: ${describeCandidate(candidate)}${outcome === "ok" ? "" : ` (${words(outcome)})`}`;
      return outcome === "skipped" ? [] : [{ step, attempt: index + 1, label }];
    }),
  );
  const last = sent.at(-1);
  if (!isAdmin || !last) return null;
  return (
    <>
      <IconButton icon={Braces} label={`Requests of stage ${stage}`} onClick={() => setOpen(true)} />
      {isOpen && <RequestDialog sessionId={sessionId} sent={sent} last={last} onClose={() => setOpen(false)} />}
    </>
  );
}

const showModal = (dialog: HTMLDialogElement | null) => dialog?.showModal();

function RequestDialog(props: { sessionId: string; sent: readonly Sent[]; last: Sent; onClose(): void }) {
  const { sessionId, sent, last, onClose } = props;
  const titleId = useId();
  const [{ step, attempt, label }, choose] = useState(last);
  const query = useQuery({
    queryKey: ["step-request", sessionId, step, attempt],
    queryFn: ({ signal }) => wholeRequest(api().sessions.getStepRequest({ sessionId, step, attempt }, signal)),
    // Rebuilding reads the whole session, so it is done once for each time that a request is opened.
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <dialog ref={showModal} className="request" aria-labelledby={titleId} onClose={onClose}>
      <div className="stack">
        <div className="row spread">
          <h2 id={titleId}>The request that the provider got</h2>
          <button type="button" className="button" onClick={(event) => event.currentTarget.closest("dialog")?.close()}>
            Close
          </button>
        </div>
        <Select
          label="Step"
          options={sent.map((one) => one.label)}
          value={label}
          onChange={(chosen) => choose(sent.find((one) => one.label === chosen) ?? last)}
        />
        <Loaded query={query}>{(request) => <Request key={label} sessionId={sessionId} {...request} />}</Loaded>
      </div>
    </dialog>
  );
}

function Request({ sessionId, head, body }: WholeRequest & { sessionId: string }) {
  const isExact = head.match === RequestMatch.EXACT;
  const [pretty, shown] = useMemo(() => {
    const whole = prettyBody(body);
    const withoutFiles = whole.replace(
      ENCODED_FILE,
      (file) => `${file.slice(0, 40)}… ${count(file.length)} characters`,
    );
    return [whole, withoutFiles.slice(0, SHOWN_LENGTH)];
  }, [body]);
  const copy = useMutation({
    async mutationFn() {
      if (!isSecureContext) throw new Error("Browsers let a page copy only over HTTPS. Download the body instead.");
      await navigator.clipboard.writeText(body);
    },
  });
  const fileName = `request-${sessionId}-${head.step}-${head.attempt}${isExact ? "" : "-not-exact"}.json`;
  return (
    <>
      <Notice tone={isExact ? "good" : "warn"} icon={isExact ? CircleCheck : CircleAlert}>
        {describeMatch(head)}
      </Notice>
      {head.url && (
        <Folded summary="Address and headers">
          <pre>{describeRoute(head)}</pre>
        </Folded>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="request-body" aria-label="Body" tabIndex={0}>
        <pre>{shown}</pre>
      </section>
      {shown !== pretty && <p className="muted">This view is shortened. A copy or a download has the whole body.</p>}
      <Problem error={copy.error} />
      <div className="row end">
        <span className="muted" role="status">
          {copy.isSuccess && "Copied"}
        </span>
        <button type="button" className="button" onClick={() => copy.mutate()}>
          <Copy /> Copy
        </button>
        <button type="button" className="button" onClick={() => download(fileName, [body])}>
          <Download /> Download
        </button>
      </div>
    </>
  );
}
