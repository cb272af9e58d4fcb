import { useState } from 'preact/hooks';
import { type MadeKey, type NewKey, SCOPE_MEANINGS } from '../../core/contract/keys';
import { KEY_SCOPES, type KeyScope } from '../../core/contract/vocabulary';
import { useAction } from '../actions';
import { call } from '../api';
import { pluralize } from '../format';
import { newSecrets } from '../new-secrets';
import { ReportNotice } from './reports';

const LIFETIMES_DAYS = [1, 7, 30, 90, 365];

const BLANK: NewKey = { name: '', scopes: ['scan'] };

/** `onAttempt` hears of a failure too, since a key may have been made all the same. */
export function NewKeyForm({ onAttempt }: { onAttempt(): void }) {
  const [fields, setFields] = useState(BLANK);
  const change = (changed: Partial<NewKey>) => setFields((current) => ({ ...current, ...changed }));
  const toggle = (scope: KeyScope, isOn: boolean) =>
    change({
      scopes: KEY_SCOPES.filter((other) => (other === scope ? isOn : fields.scopes.includes(other))),
    });
  const making = useAction(
    async () => {
      const key = await call<MadeKey>('POST', 'keys', fields).finally(onAttempt);
      newSecrets.set((all) => ({ ...all, keys: [key, ...all.keys] }));
      setFields(BLANK);
    },
    {
      name: 'Make key',
      ifUnsure:
        'Your other keys work as before. If the new key appears in the list of keys, nobody has seen it: revoke it, and make another.',
    },
  );

  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        making.run();
      }}
    >
      <div class="fields">
        <label>
          Name
          <input
            required
            autocomplete="off"
            placeholder="What it is for"
            value={fields.name}
            onInput={({ currentTarget }) => change({ name: currentTarget.value })}
          />
        </label>
        <label>
          Expires
          <select
            value={fields.expires_in_days ?? ''}
            onChange={({ currentTarget }) =>
              change({ expires_in_days: Number(currentTarget.value) || undefined })
            }
          >
            <option value="">Never</option>
            {LIFETIMES_DAYS.map((days) => (
              <option key={days} value={days}>
                In {pluralize(days, 'day')}
              </option>
            ))}
          </select>
        </label>
      </div>
      <fieldset class="scopes">
        <legend>Scopes</legend>
        {KEY_SCOPES.map((scope) => (
          <label key={scope}>
            <input
              type="checkbox"
              checked={fields.scopes.includes(scope)}
              onChange={({ currentTarget }) => toggle(scope, currentTarget.checked)}
            />
            <strong>{scope}</strong> <span class="muted">{SCOPE_MEANINGS[scope]}</span>
          </label>
        ))}
      </fieldset>
      <ReportNotice report={making.report} />
      <div class="row">
        <button type="submit" class="primary" aria-disabled={making.isBusy}>
          Make key
        </button>
      </div>
    </form>
  );
}
