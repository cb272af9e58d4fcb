import { useLayoutEffect, useState } from 'preact/hooks';
import { LIMITS } from '../../core/contract/limits';
import { readScan } from '../api';
import { ACTION_LABELS } from '../labels';
import { type Filters, listAddress, RESULTS, scanIdIn, WEBHOOK_LABELS } from '../scan-filters';

/** A button, a list or a date applies at once. What is typed applies with them, with Enter, or when its field is left. */
export function FilterForm({ filters }: { filters: Filters }) {
  const [draft, setDraft] = useState(filters);
  useLayoutEffect(() => setDraft(filters), [listAddress(filters)]);
  const { result, search, cursor, ...more } = filters;
  const moreSet = Object.keys(more).length;
  const [isOpen, setOpen] = useState(moreSet > 0 || matchMedia('(min-width: 46rem)').matches);

  function apply(change: Filters = {}): void {
    location.hash = listAddress({ ...draft, ...change, cursor: undefined });
  }
  function submit(event: Event): void {
    event.preventDefault();
    const scanId = scanIdIn(draft.search ?? '');
    // A file can be named like an id.
    if (scanId)
      readScan(scanId).then(
        () => (location.hash = `#/scans/${scanId}`),
        () => apply(),
      );
    else apply();
  }
  const typed = (name: keyof Filters) => ({
    value: draft[name] ?? '',
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      setDraft({ ...draft, [name]: currentTarget.value }),
  });
  // Typing a year passes through 0002 and 0020.
  const picked = (name: 'from' | 'to') => ({
    ...typed(name),
    onChange: ({ currentTarget: { value } }: { currentTarget: HTMLInputElement }) =>
      !value.startsWith('0') && apply({ [name]: value }),
  });
  const select = (title: string, name: keyof Filters, choices: Record<string, { label: string }>) => (
    <label>
      {title}
      <select
        value={filters[name] ?? ''}
        onChange={({ currentTarget }) => apply({ [name]: currentTarget.value })}
      >
        <option value="">Any</option>
        {Object.entries(choices).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );

  return (
    <form class="card" aria-label="Filters" onSubmit={submit}>
      <div class="inline">
        <input
          type="search"
          aria-label="File name, hash or scan id"
          placeholder="File name, hash or scan id"
          spellcheck={false}
          maxLength={LIMITS.filenameCharacters}
          {...typed('search')}
          onChange={({ currentTarget: { value } }) => scanIdIn(value) || apply({ search: value })}
        />
        <button type="submit" class="primary">
          Search
        </button>
      </div>
      <fieldset class="filters" aria-label="Result">
        {['', ...Object.keys(RESULTS)].map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === (result ?? '')}
            onClick={() => apply({ result: name })}
          >
            {RESULTS[name]?.label ?? 'All'}
          </button>
        ))}
      </fieldset>
      <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>More filters{moreSet > 0 && ` (${moreSet} set)`}</summary>
        <div class="fields narrow">
          {select('Decision', 'decision', ACTION_LABELS)}
          {select('Webhook', 'webhook', WEBHOOK_LABELS)}
          <label>
            Subject <input spellcheck={false} {...typed('subject')} onChange={() => apply()} />
          </label>
          <label>
            From <input type="date" max={draft.to} {...picked('from')} />
          </label>
          <label>
            To <input type="date" min={draft.from} {...picked('to')} />
          </label>
        </div>
      </details>
    </form>
  );
}
