import { useState } from 'preact/hooks';
import { LIMITS } from '../../core/contract/limits';
import type { ReviewRequest } from '../../core/contract/review';
import type { Action } from '../actions';

/** It is no form, so that Enter in the note decides nothing. `suffix` follows each button's word. */
export function DecisionForm({
  action,
  mayAllow = true,
  suffix = '',
}: {
  action: Action<[ReviewRequest]>;
  mayAllow?: boolean;
  suffix?: string;
}) {
  const [note, setNote] = useState('');
  return (
    <div class="inline decision">
      <input
        aria-label="Note"
        placeholder="Note (optional)"
        autocomplete="off"
        maxLength={LIMITS.noteCharacters}
        value={note}
        onInput={({ currentTarget }) => setNote(currentTarget.value)}
      />
      {mayAllow && (
        <button
          type="button"
          class="primary"
          aria-disabled={action.isBusy}
          onClick={() => action.run({ action: 'allow', note })}
        >
          Allow{suffix}
        </button>
      )}
      <button
        type="button"
        class="danger"
        aria-disabled={action.isBusy}
        onClick={() => action.run({ action: 'block', note })}
      >
        Block{suffix}
      </button>
    </div>
  );
}
