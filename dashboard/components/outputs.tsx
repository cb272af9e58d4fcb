import type { ComponentChildren } from 'preact';
import type { Download, RefusedOutput, SafeCopy, TextOutput } from '../../core/contract/outputs';
import { refusedBecause } from '../../core/contract/reason-words';
import type { Scan } from '../../core/contract/responses';
import type { FileName, OutputName } from '../../core/contract/vocabulary';
import { useAction } from '../actions';
import { call } from '../api';
import { pluralize, size } from '../format';
import { ACTION_LABELS, OUTCOMES, REMOVED_LABELS } from '../labels';
import { useMay } from '../session';
import { Name } from './name';
import { PartList, Path } from './parts';
import { ReportNotice } from './reports';

async function save(scanId: string, name: FileName): Promise<void> {
  const { url } = await call<Download>('GET', `v1/scan/${encodeURIComponent(scanId)}/files/${name}`);
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}

export function DownloadButton({ scanId, name, title }: { scanId: string; name: FileName; title: string }) {
  const download = useAction(() => save(scanId, name), { name: 'Download' });
  if (!useMay('download')) return null;
  return (
    <>
      <div class="row start">
        <button type="button" aria-disabled={download.isBusy} onClick={download.run}>
          Download {title}
        </button>
      </div>
      <ReportNotice report={download.report} />
    </>
  );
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
  return (
    <section class="parts">
      <h3>{title}</h3>
      {output.status === 'refused' && (
        <p class="muted">Not made, because {refusedBecause(name, output.reason)}.</p>
      )}
      {children}
      {output.status === 'done' && !isWithheld && (
        <DownloadButton scanId={scanId} name={name} title={title.toLowerCase()} />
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
