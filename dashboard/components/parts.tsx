import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { uncheckedParts } from '../../client/describe-parts';
import type { ScanDetails } from '../../core/contract/details';
import { LIMITS } from '../../core/contract/limits';
import { PATH_SEPARATOR } from '../../core/contract/reason-words';
import { count, withoutReordering } from '../format';
import { FINDING_LABELS, findingLabel, TRAIT_LABELS } from '../labels';

const SHOWN_AT_FIRST = 5;

/** Each name is isolated, so that one written right to left cannot reorder its neighbours. */
export const Path = ({ names }: { names: string[] }) => (
  <span class="path">
    {names.map((name, level) => (
      <span key={level}>
        {level > 0 && <span class="muted">{PATH_SEPARATOR}</span>}
        <bdi>{withoutReordering(name)}</bdi>
      </span>
    ))}
  </span>
);

export function PartList({ title, rows }: { title: string; rows: ComponentChildren[] }) {
  const [isOpen, setOpen] = useState(false);
  if (rows.length === 0) return null;
  return (
    <div class="parts">
      <h3>{title}</h3>
      <ul aria-label={title}>{isOpen ? rows : rows.slice(0, SHOWN_AT_FIRST)}</ul>
      {isOpen && (
        <p class="muted">A result lists at most {LIMITS.listEntries} entries, so the file may hold more.</p>
      )}
      {rows.length > SHOWN_AT_FIRST && (
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Show fewer' : `Show all ${rows.length}`}
        </button>
      )}
    </div>
  );
}

type Finding = NonNullable<ScanDetails['findings']>[number];

/** The API lists a secret under `pii` too, which would read as two findings. */
function withoutRepeats(findings: Finding[]): Finding[] {
  const keyOf = ({ name, path }: Finding) => JSON.stringify([name, path]);
  const secrets = new Set(findings.filter(({ kind }) => kind === 'secret').map(keyOf));
  return findings.filter((finding) => finding.kind !== 'pii' || !secrets.has(keyOf(finding)));
}

/** Where in the file each finding and trait is, and which parts were not checked. */
export function Parts({ details: { filename, findings, traits, gaps } }: { details: ScanDetails }) {
  const file = filename ?? 'the file';
  return (
    <>
      <PartList
        title="Findings"
        rows={withoutRepeats(findings ?? []).map(({ kind, name, path, count: times }, index) => (
          <li key={index} class={kind === 'pii' ? 'plain' : kind === 'secret' ? 'warn' : 'bad'}>
            <span>
              <strong>{kind === 'malware' ? name : findingLabel(name)}</strong>{' '}
              <span class="muted">
                × {count(times)} · {FINDING_LABELS[kind]}
              </span>
            </span>
            <Path names={[file, ...path]} />
          </li>
        ))}
      />
      <PartList
        title="Gaps"
        rows={uncheckedParts(gaps).map(({ missedFor, path, cause }, index) => (
          <li key={index} class="warn">
            <span>
              <strong>Not checked for {missedFor}</strong>, because {cause}.
            </span>
            <Path names={[file, ...path]} />
          </li>
        ))}
      />
      <PartList
        title="Traits"
        rows={(traits ?? []).map(({ name, path }, index) => (
          <li key={index}>
            <span>
              <strong>{TRAIT_LABELS[name]}</strong> <span class="muted mono">trait:{name}</span>
            </span>
            <Path names={[file, ...path]} />
          </li>
        ))}
      />
    </>
  );
}
