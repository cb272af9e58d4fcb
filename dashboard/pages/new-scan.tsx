import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { SignedInAccount } from '../../core/contract/dashboard';
import { GUARD_ACCOUNT_ID } from '../../core/contract/guard';
import type { Usage } from '../../core/contract/responses';
import { OUTPUT_NAMES } from '../../core/contract/vocabulary';
import { useAction } from '../actions';
import { call } from '../api';
import { BatchSummary } from '../components/batch-summary';
import { DropArea } from '../components/drop-area';
import { JobCard } from '../components/job-card';
import { Name } from '../components/name';
import { Heading } from '../components/page';
import { QuotaNotice } from '../components/quota';
import { ScanOptions } from '../components/scan-options';
import { Notice } from '../components/states';
import { pluralize, shortList } from '../format';
import { backOff, useLoaded } from '../hooks';
import { optionsOf, useChoices } from '../uploads/choices';
import { type Job, nameOf } from '../uploads/job';
import { cancelJob, jobStore, retryJobs, startJobs } from '../uploads/jobs';

const SETTLE_MS = 300;
const OUTPUT_LABELS = { safe_copy: 'A safe copy', text: 'Its text' };

/** Read again once a burst of this tab's submissions has been answered. */
function useUsage(list: Job[]): Usage | undefined {
  const usage = useLoaded(
    () => call<Usage>('GET', 'v1/usage'),
    (_, unchangedMs) => backOff(unchangedMs, 30_000),
  );
  const answers = list
    .map(({ counted, state }) => (counted === 'yes' ? 'c' : state === 'refused' ? 'r' : ''))
    .join('');
  useEffect(() => {
    if (!answers) return;
    const timer = setTimeout(usage.reload, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [answers]);
  return usage.data;
}

export function NewScanPage({ account }: { account: SignedInAccount }) {
  const jobs = jobStore.use();
  const results = useRef<HTMLDivElement>(null);
  const { choices, choose, clearUrl } = useChoices(account);
  const options = optionsOf(choices);
  const usage = useUsage(jobs);
  // The field is cleared only once the URL is accepted, so that a refused one can be corrected.
  const scanUrl = useAction(() => startJobs([choices.url.trim()], options, () => clearUrl(choices.url)), {
    name: 'Scan URL',
  });
  const paused = jobs.filter(({ state }) => state === 'paused');

  // On a phone the form fills the screen.
  const shownJobs = useRef(jobs.length);
  useLayoutEffect(() => {
    if (jobs.length > shownJobs.current)
      results.current?.firstElementChild?.scrollIntoView({ block: 'nearest' });
    shownJobs.current = jobs.length;
  }, [jobs.length]);
  return (
    <>
      <Heading title="Scan">
        Check files for malware, explicit images and toxic text. Each counts as one scan.
      </Heading>
      {usage && account.account_id !== GUARD_ACCOUNT_ID && <QuotaNotice usage={usage} />}
      {paused.length > 0 && (
        <Notice tone="warn" title={`${pluralize(paused.length, 'file')} not sent before the session ended`}>
          <p>
            <Name text={shortList(paused.map(nameOf), 10)} />
          </p>
          <button type="button" onClick={() => retryJobs(paused, options)}>
            Send to this account
          </button>
        </Notice>
      )}
      <div class="card">
        <label class="policy">
          Policy
          <select
            value={choices.policy}
            onChange={({ currentTarget }) => choose({ policy: currentTarget.value })}
          >
            <option value="">None: verdict only</option>
            {account.policies.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <fieldset class="outputs">
          <legend>Also make</legend>
          {OUTPUT_NAMES.map((name) => (
            <label key={name}>
              <input
                type="checkbox"
                checked={choices.outputs.includes(name)}
                onChange={({ currentTarget: { checked } }) =>
                  choose({
                    outputs: OUTPUT_NAMES.filter((each) =>
                      each === name ? checked : choices.outputs.includes(each),
                    ),
                  })
                }
              />
              {OUTPUT_LABELS[name]}
            </label>
          ))}
        </fieldset>
        <DropArea onFiles={(sources) => startJobs(sources, options)} />
        <form
          class="inline"
          onSubmit={(event) => {
            event.preventDefault();
            scanUrl.run();
          }}
        >
          <input
            type="url"
            required
            aria-label="URL of a file"
            placeholder="Or paste a file's URL"
            value={choices.url}
            onInput={({ currentTarget }) => choose({ url: currentTarget.value })}
          />
          <button type="submit" class="primary" aria-disabled={scanUrl.isBusy}>
            Scan URL
          </button>
        </form>
        <ScanOptions choices={choices} choose={choose} />
      </div>
      <div class="stack" ref={results}>
        {jobs.length > 1 && <BatchSummary jobs={jobs} />}
        {jobs.map((job) => (
          <JobCard
            key={job.id}
            job={job}
            onRetry={() => retryJobs([job], options, choices.url.trim())}
            onCancel={() => cancelJob(job)}
          />
        ))}
      </div>
    </>
  );
}
