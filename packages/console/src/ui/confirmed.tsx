import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Problem } from "./states.tsx";

interface DialogProps {
  title: string;
  /** The label of the button that confirms the action. */
  verb: string;
  isDangerous?: boolean;
  /** Performs the action. It receives the values of the named form fields among the children. */
  run(fields: FormData): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

const showModal = (dialog: HTMLDialogElement | null) => dialog?.showModal();

/** A dialog that asks for confirmation before an action. If the action fails, it stays open and shows the error. */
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
  /** The label of the button that opens the dialog. */
  label: ReactNode;
  button?: ComponentProps<"button">;
}

/** A button that opens a confirmation dialog before it runs its action. */
export function Confirmed({ label, button, ...dialog }: ConfirmedProps) {
  // The dialog's content and action are captured when it opens, so nobody confirms something that changed meanwhile.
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
