import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { LIMITS } from '../../core/contract/limits';
import { percent, pluralize, sentence, size } from '../format';
import { useIsOnScreen } from '../hooks';
import { typeLabel } from '../labels';
import { summaryOf } from '../scan-summary';
import { isUnsent, type Job, type JobState, nameOf } from '../uploads/job';
import { updateJob } from '../uploads/jobs';
import { useScan } from '../use-scan';
import { Badges } from './badges';
import { Name } from './name';
import { Result } from './result';
import { Async, Notice } from './states';

const Title = (props: { job: Job; status?: ComponentChildren; children?: ComponentChildren }) => (
  <div class="row">
    <div class="titled" aria-live="polite" aria-atomic="true">
      <h2>
        <Name text={nameOf(props.job)} />
      </h2>
      {props.status}
    </div>
    {props.children}
  </div>
);

function Sent({ job, scanId, isOnScreen }: { job: Job; scanId: string; isOnScreen: boolean }) {
  const loaded = useScan(scanId, isOnScreen);
  const scan = loaded.data?.scan;
  const { type, parts_total: parts, size_bytes: bytes } = scan?.details ?? {};
  useLayoutEffect(() => scan && updateJob(job.id, { summary: summaryOf(scan) }), [loaded.data?.json]);
  if (loaded.error?.status === 404) return <Title job={job} status={<span class="muted">Erased</span>} />;
  return (
    <>
      <Title job={job} status={scan && <Badges scan={summaryOf(scan)} />}>
        <span class="muted">
          {job.options.policy && `Policy: ${job.options.policy} · `}
          {type && `${typeLabel(type)} · `}
          {parts ? `${pluralize(parts, 'part')} · ` : ''}
          {typeof bytes === 'number' && `${size(bytes)} · `}
          <a href={`#/scans/${scanId}`}>Details</a>
        </span>
      </Title>
      <Async loaded={loaded}>{(response) => <Result response={response} />}</Async>
    </>
  );
}

const PROBLEMS: Partial<Record<JobState, { tone: 'bad' | 'warn' | 'plain'; title: string; text?: string }>> =
  {
    stalled: {
      tone: 'warn',
      title: 'The upload has stalled',
      text: 'It goes on if the connection comes back.',
    },
    interrupted: { tone: 'bad', title: 'The upload was interrupted' },
    paused: { tone: 'warn', title: 'Not sent', text: 'The session ended first.' },
    cancelled: { tone: 'plain', title: 'Cancelled' },
    refused: { tone: 'bad', title: 'Not scanned' },
    unscannable: { tone: 'bad', title: 'Not scanned' },
    expired: {
      tone: 'bad',
      title: 'The upload has expired',
      text: `It could be retried for ${LIMITS.uploadUrlSeconds / 60} minutes, and was counted. Starting again uses another scan.`,
    },
  };

const COUNTED: Record<Job['counted'], string> = {
  no: 'It was not counted against your quota.',
  yes: 'It was counted as one scan. Retry uses no second scan.',
  maybe: 'No answer came, so it may have been counted as one scan. Retry uses no second scan.',
};

interface JobProps {
  job: Job;
  onRetry(): void;
  onCancel(): void;
}

function Unsent({ job, onRetry, onCancel }: JobProps) {
  const { state, error, uploaded = 0 } = job;
  const problem = PROBLEMS[state];
  const cause = error && sentence(error.message);
  const isRunning = state === 'waiting' || state === 'sending' || state === 'stalled';
  return (
    <>
      <Title job={job}>
        {isRunning && (
          <span class="muted">{state === 'waiting' ? 'Waiting' : `Uploading ${percent(uploaded)}`}</span>
        )}
      </Title>
      {isRunning && <progress value={uploaded} aria-label="Upload" />}
      {problem && (
        <Notice tone={problem.tone} title={problem.title}>
          {cause ?? problem.text}{' '}
          {state !== 'expired' && (state !== 'unscannable' || job.counted === 'no') && COUNTED[job.counted]}
        </Notice>
      )}
      {state !== 'unscannable' && (
        <div class="row start">
          {problem && (
            <button type="button" onClick={onRetry}>
              {state === 'expired' ? 'Start again' : 'Retry'}
            </button>
          )}
          {isUnsent(job) && (
            <button type="button" onClick={onCancel}>
              Cancel
            </button>
          )}
        </div>
      )}
    </>
  );
}

export function JobCard({ onRetry, onCancel, ...props }: JobProps) {
  const { job } = props;
  const card = useRef<HTMLElement>(null);
  const isOnScreen = useIsOnScreen(card);
  // The pressed button goes away, and the keyboard's place would go with it.
  const keepingFocus = (act: () => void) => () => {
    card.current?.focus({ preventScroll: true });
    act();
  };
  return (
    <article class="card" ref={card} tabIndex={-1}>
      {job.state === 'sent' && job.scanId ? (
        <Sent job={job} scanId={job.scanId} isOnScreen={isOnScreen} />
      ) : (
        <Unsent {...props} onRetry={keepingFocus(onRetry)} onCancel={keepingFocus(onCancel)} />
      )}
    </article>
  );
}
