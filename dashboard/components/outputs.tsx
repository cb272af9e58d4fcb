import type { ComponentChildren } from 'preact';
import type { Download, RefusedOutput, SafeCopy, TextOutput } from '../../core/contract/outputs';
import { UNCHECKED_BECAUSE } from '../../core/contract/reason-words';
import type { Scan } from '../../core/contract/responses';
import type { OutputName } from '../../core/contract/vocabulary';
import { call } from '../api';
import { pluralize, size } from '../format';
import { useAction } from '../hooks';
import { ACTION_LABELS, OUTCOMES, REMOVED_LABELS } from '../labels';
import { Name } from './name';
import { PartList, Path } from './parts';
import { Notice } from './states';

async function save(scanId: string, name: OutputName): Promise<void> {
  const { url } = await call<Download>('GET', `v1/scan/${encodeURIComponent(scanId)}/files/${name}`);
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}

interface OutputProps {
  scanId: string;
  name: OutputName;
  title: string;
  output: RefusedOutput | { status: 'done' };
  isWithheld?: boolean;
  children?: ComponentChildren;
}

function Output({ scanId, name, title, output, isWithheld, children }: OutputProps) {
  const download = useAction(() => save(scanId, name));
  return (
    <section class="parts" aria-label={title}>
      <div class="row">
        <h3>{title}</h3>
        {output.status === 'done' && !isWithheld && (
          <button type="button" aria-disabled={download.isBusy} onClick={download.run}>
            Download {title.toLowerCase()}
          </button>
        )}
      </div>
      {output.status === 'refused' && (
        <p class="muted">
          Not made, because{' '}
          {output.reason === 'infected' ? 'the file is infected' : UNCHECKED_BECAUSE[output.reason]}.
        </p>
      )}
      {children}
      {download.error && (
        <Notice tone="bad" title="Not downloaded">
          {download.error}.
        </Notice>
      )}
    </section>
  );
}

const CopyFacts = ({ copy, file }: { copy: SafeCopy; file: string }) => (
  <>
    <p>
      <Name text={copy.filename} /> · {size(copy.size_bytes)} ·{' '}
      {(copy.decision ? ACTION_LABELS[copy.decision.action] : OUTCOMES[copy.verdict]).label}
    </p>
    {copy.decision?.reasons[0] && (
      <p class="muted">
        <Name text={copy.decision.reasons[0].message} />
      </p>
    )}
    {copy.removed.length === 0 && <p class="muted">It was rebuilt, and there was nothing to remove.</p>}
    <PartList
      title="Removed"
      rows={copy.removed.map(({ name, path }, index) => (
        <li key={index}>
          <strong>{REMOVED_LABELS[name]}</strong>
          <Path names={[file, ...path]} />
        </li>
      ))}
    />
  </>
);

const TextFacts = ({ text }: { text: TextOutput }) => (
  <p class="muted">
    {size(text.size_bytes)}.{!text.complete && ' Some of the text could not be read.'}
    {text.hidden_characters > 0 && ` ${pluralize(text.hidden_characters, 'hidden character')} left out.`}
  </p>
);

export function Outputs({ scan }: { scan: Scan }) {
  const { safe_copy: copy, text } = ('outputs' in scan && scan.outputs) || {};
  const isWithheld =
    copy?.status === 'done' && (copy.decision ? copy.decision.action !== 'allow' : copy.verdict !== 'clean');
  return (
    <>
      {copy && (
        <Output
          scanId={scan.scan_id}
          name="safe_copy"
          title="Safe copy"
          output={copy}
          isWithheld={isWithheld}
        >
          {copy.status === 'done' && <CopyFacts copy={copy} file={scan.details?.filename ?? 'the file'} />}
        </Output>
      )}
      {text && (
        <Output scanId={scan.scan_id} name="text" title="Text" output={text}>
          {text.status === 'done' && <TextFacts text={text} />}
        </Output>
      )}
    </>
  );
}
