import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Problem } from "./states.tsx";

interface DialogProps {
  title: string;
  /** The label of the button that goes ahead. */
  verb: string;
  isDangerous?: boolean;
  /** Gets the values of the named fields among the children. */
  run(fields: FormData): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

const showModal = (dialog: HTMLDialogElement | null) => dialog?.showModal();

/** Asks before it acts, and stays open to say why if the action fails. */
function ActionDialog({ title, verb, isDangerous, run, onClose, children }: DialogProps) {
  const titleId = useId();
  const action = useMutation({ mutationFn: run });
  return (
    <dialog ref={showModal} aria-labelledby={titleId} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const dialog = event.currentTarget.closest("dialog");
          action.mutate(new FormData(event.currentTarget), { onSuccess: () => dialog?.close() });
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem error={action.error} />
        <div className="row end">
          <button
            type="button"
            className="button"
            onClick={({ currentTarget }) => currentTarget.closest("dialog")?.close()}
          >
            Close
          </button>
          <button type="submit" className={isDangerous ? "button danger" : "button main"} disabled={action.isPending}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

interface ConfirmedProps extends Omit<DialogProps, "onClose"> {
  /** Of the button that opens the dialog. */
  label: ReactNode;
  button?: ComponentProps<"button">;
}

export function Confirmed({ label, button, ...dialog }: ConfirmedProps) {
  // What the dialog shows and does is fixed when it opens, so nobody agrees to something that has changed since.
  const [asked, setAsked] = useState<typeof dialog>();
  return (
    <>
      <button type="button" className="button" {...button} onClick={() => setAsked(dialog)}>
        {label}
      </button>
      {asked && <ActionDialog {...asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}
