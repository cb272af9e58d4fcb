import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { useAction } from '../actions';
import { ReportNotice } from './reports';

/** A button that asks first. The dialog opens with the focus on Cancel. */
export function Confirm(props: {
  label: string;
  question: string;
  /** As for `useAction`. */
  act(): Promise<unknown>;
  ifUnsure?: string;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  const action = useAction(
    () =>
      props.act().then((then) => () => {
        close();
        if (typeof then === 'function') then();
      }),
    { name: props.label, ifUnsure: props.ifUnsure ?? 'It is safe to try again.' },
  );
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        {props.label}
      </button>
      <dialog ref={dialog} aria-label={props.question} onClose={action.leave}>
        <div class="stack">
          <h2>{props.question}</h2>
          <p class="muted">{props.children}</p>
          <ReportNotice report={action.report} />
          <div class="row end">
            <button type="button" onClick={close}>
              {action.isBusy ? 'Close; it goes on' : 'Cancel'}
            </button>
            <button type="button" class="danger" aria-disabled={action.isBusy} onClick={action.run}>
              {props.label}
            </button>
          </div>
        </div>
      </dialog>
    </>
  );
}
