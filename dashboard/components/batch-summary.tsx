import { count, pluralize } from '../format';
import { ACTION_LABELS, OUTCOMES, type Tone } from '../labels';
import { outcomeOf } from '../scan-summary';
import { type Job, nameOf } from '../uploads/job';
import { Name } from './name';
import { Badge } from './states';

const WORST_FIRST: Tone[] = ['bad', 'warn', 'plain', 'busy', 'good'];

function standingOf({ summary, state }: Job): { label: string; tone: Tone } {
  if (state === 'waiting' || state === 'sending') return { label: 'Uploading', tone: 'busy' };
  if (state !== 'sent') return { label: 'Not scanned', tone: 'warn' };
  if (!summary) return OUTCOMES.scanning;
  const outcome = OUTCOMES[outcomeOf(summary)];
  if (outcome.tone === 'bad') return outcome;
  if (summary.decision) return ACTION_LABELS[summary.decision.action];
  return summary.finding_kinds.includes('secret') ? { label: 'Has secrets', tone: 'warn' } : outcome;
}

/** How the files stand, and the names of those that need a look. */
export function BatchSummary({ jobs }: { jobs: Job[] }) {
  const standings = jobs
    .map((job) => ({ job, ...standingOf(job) }))
    .sort((one, other) => WORST_FIRST.indexOf(one.tone) - WORST_FIRST.indexOf(other.tone));
  const groups = new Map(standings.map(({ label, tone }) => [label, tone]));
  return (
    <section class="card" aria-label="Summary">
      <div class="titled">
        <h2>{pluralize(jobs.length, 'file')}</h2>
        {[...groups].map(([label, tone]) => (
          <Badge
            key={label}
            tone={tone}
            label={`${label}: ${count(standings.filter((each) => each.label === label).length)}`}
          />
        ))}
      </div>
      <ul class="attention">
        {standings.map(
          ({ job, label, tone }) =>
            (tone === 'bad' || tone === 'warn') && (
              <li key={job.id} class={tone}>
                <strong>{label}:</strong>{' '}
                {job.state === 'sent' ? (
                  <a href={`#/scans/${job.scanId}`}>
                    <Name text={nameOf(job)} />
                  </a>
                ) : (
                  <Name text={nameOf(job)} />
                )}
              </li>
            ),
        )}
      </ul>
    </section>
  );
}
