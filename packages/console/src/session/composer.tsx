import { useMutation } from "@tanstack/react-query";
import { QueueMode } from "@turnpike/contracts/inbound";
import type { Media } from "@turnpike/contracts/message";
import type { SendRequest } from "@turnpike/contracts/session_service";
import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { useRef, useState } from "react";
import { OwnBudgetWarning } from "../spend/budgets.tsx";
import { IconButton } from "../ui/controls.tsx";
import { Problem } from "../ui/states.tsx";

export type ComposedMessage = Pick<SendRequest, "text" | "media" | "mode" | "idempotencyKey">;

interface ComposerProps {
  send(message: ComposedMessage): Promise<unknown>;
  /** Stops the running turn. It is set only while a turn runs. */
  stop?: (() => Promise<unknown>) | undefined;
}

/** Gives each unsent message an idempotency key, so that resending it after a lost response does not duplicate it. */
const unsentOf = (text: string, files: readonly File[]) => ({
  text,
  files,
  idempotencyKey: crypto.getRandomValues(new Uint32Array(4)).join("-"),
});

export function Composer({ send, stop }: ComposerProps) {
  const [unsent, setUnsent] = useState(() => unsentOf("", []));
  const { text, files } = unsent;
  const picker = useRef<HTMLInputElement>(null);
  const stopping = useMutation({ mutationFn: async () => stop?.() });
  const sending = useMutation({
    async mutationFn({ sent, mode }: { sent: typeof unsent; mode: QueueMode }) {
      const { text, files, idempotencyKey } = sent;
      await send({ text, media: await Promise.all(files.map(mediaOf)), mode, idempotencyKey });
      setUnsent((now) => (now === sent ? unsentOf("", []) : now));
    },
  });
  const submit = (mode: QueueMode) => sending.mutate({ sent: unsent, mode });
  const isOnItsWay = sending.isPending && sending.variables.sent === unsent;
  const isReady = (text.trim() !== "" || files.length > 0) && !isOnItsWay;
  const usualMode = stop ? QueueMode.STEER : QueueMode.UNSPECIFIED;
  return (
    <>
      <OwnBudgetWarning occasion={{ sentAt: sending.submittedAt, isRunning: Boolean(stop) }} />
      <Problem error={sending.error ?? stopping.error} />
      <div className="composer">
        <textarea
          aria-label="Message"
          aria-keyshortcuts="/"
          placeholder={stop ? "Steer the running turn" : "Write a message, or /help for commands"}
          rows={1}
          value={text}
          onChange={({ target }) => setUnsent(unsentOf(target.value, files))}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            if (isReady) submit(usualMode);
          }}
        />
        <div className="row wrap">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              setUnsent(unsentOf(text, [...files, ...(target.files ?? [])]));
              target.value = "";
            }}
          />
          <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
          {files.length > 0 && (
            <button type="button" className="button" title="Remove" onClick={() => setUnsent(unsentOf(text, []))}>
              <span className="clip">{files.map(({ name }) => name).join(", ")}</span> <X />
            </button>
          )}
          <span className="grow" />
          {stop && (
            <>
              <button type="button" className="button" onClick={() => stopping.mutate()}>
                <Square /> Stop
              </button>
              <button type="button" className="button" disabled={!isReady} onClick={() => submit(QueueMode.FOLLOWUP)}>
                Queue
              </button>
            </>
          )}
          <button type="button" className="button main" disabled={!isReady} onClick={() => submit(usualMode)}>
            <ArrowUp /> {stop ? "Steer" : "Send"}
          </button>
        </div>
      </div>
    </>
  );
}

async function mediaOf(file: File): Promise<Media> {
  const value = new Uint8Array(await file.arrayBuffer());
  return { mimeType: file.type || "application/octet-stream", fileName: file.name, source: { $case: "data", value } };
}
