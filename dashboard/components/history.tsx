import type { ComponentChildren } from 'preact';
import type { HistoryEntry } from '../../core/contract/details';
import type { Scan } from '../../core/contract/responses';
import type { HistoryEvent } from '../../core/contract/vocabulary';
import { dateTime, withoutReordering } from '../format';
import { OUTCOMES } from '../labels';
import { summaryOf } from '../scan-summary';
import { CopyField } from './copy-field';
import { Card, Table } from './page';
import { Notice } from './states';

const EVENTS: Record<HistoryEvent, string> = {
  completed: 'Scanned',
  rescanned: 'Revised by a rescan',
  rescan_abandoned: 'Rescan given up',
  threat_tagged: 'Tagged as a threat by GuardDuty',
  overridden: 'Overridden by an operator',
  override_removed: 'Override removed',
  reviewed: 'Reviewed',
  review_removed: 'Review undone',
};

const REASONS: Partial<Record<HistoryEvent, string>> = {
  rescanned: 'The same file was checked again, with newer malware definitions.',
  rescan_abandoned:
    'The file could not be checked with newer malware definitions. Send it again to have that done.',
  threat_tagged: 'The object has the tag THREATS_FOUND, which Scangate did not write.',
};

const reasonOf = ({ event, reason }: HistoryEntry) =>
  reason ? <bdi class="path">{withoutReordering(reason)}</bdi> : REASONS[event];

function Change(props: { entry?: HistoryEntry; history: HistoryEntry[]; children?: ComponentChildren }) {
  const { entry, history, children } = props;
  const before = entry && history[history.indexOf(entry) - 1];
  const [from, to] = [before, entry].map((one) => one && OUTCOMES[one.verdict].label);
  // An override that a scan inherits is dated with the scan, and an old scan may have no date for it.
  const isDated = entry && entry.at !== history[0]?.at;
  return (
    <Notice
      tone="warn"
      title={isDated ? `${EVENTS[entry.event]} on ${dateTime(entry.at)}` : EVENTS.overridden}
    >
      {from !== to && (
        <p>
          The verdict changed from {from} to {to}.
        </p>
      )}
      {from === to && (
        <p>
          {isDated
            ? `The verdict stayed ${to}.`
            : 'An earlier override of the same file applies to this scan.'}
        </p>
      )}
      {entry && (
        <p>
          {entry.reason && 'Reason: '}
          {reasonOf(entry)}
        </p>
      )}
      {children}
    </Notice>
  );
}

/** The latest revision, and an override for as long as it holds. */
export function LatestChange({ scan }: { scan: Scan }) {
  const history = scan.details?.history ?? [];
  const latest = history.findLast(({ event }) => event !== 'overridden' && !event.startsWith('review'));
  const override = history.findLast(({ event }) => event === 'overridden');
  return (
    <>
      {latest &&
        latest.event !== 'completed' &&
        !(latest.event === 'override_removed' && summaryOf(scan).overridden) && (
          <Change entry={latest} history={history} />
        )}
      {summaryOf(scan).overridden && (
        <Change entry={override} history={history}>
          <details>
            <summary>Undo the override</summary>
            <p>
              The operator runs this, with <code>--stack</code> for a deployment. It undoes every override of
              this file in this account.
            </p>
            <CopyField name="command" text={`npx scangate verdict restore ${scan.scan_id} --reason "Why"`} />
          </details>
        </Change>
      )}
    </>
  );
}

export const History = ({ history }: { history: HistoryEntry[] }) =>
  history.length > 1 ? (
    <Card title="History">
      <Table
        columns={['When', 'What', 'Verdict', 'Why']}
        rows={history
          .toReversed()
          .map((entry) => [
            dateTime(entry.at),
            EVENTS[entry.event],
            OUTCOMES[entry.verdict].label,
            reasonOf(entry),
          ])}
      />
    </Card>
  ) : null;
