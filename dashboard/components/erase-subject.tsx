import { useState } from 'preact/hooks';
import { LIMITS } from '../../core/contract/limits';
import type { ScanList } from '../../core/contract/scan-list';
import { call } from '../api';
import { pluralize } from '../format';
import { backOff, useLoaded } from '../hooks';
import { queryString } from '../scan-filters';
import { Confirm } from './confirm';
import { Name } from './name';
import { Card } from './page';
import { Async, Notice } from './states';

/** Undefined for none. It ignores the page's other filters, as the erasure does. */
async function countScans(subject: string): Promise<{ scans?: string }> {
  const { scans, next_cursor } = await call<ScanList>(
    'GET',
    `v1/scans?${queryString({ subject, limit: LIMITS.scansPerPage })}`,
  );
  if (next_cursor) return { scans: `at least ${pluralize(scans.length, 'scan')}` };
  return { scans: scans.length > 0 ? pluralize(scans.length, 'scan') : undefined };
}

export function EraseSubject({ subject, onStarted }: { subject: string; onStarted(): void }) {
  const [before, setBefore] = useState<string>();
  const counted = useLoaded(
    () => countScans(subject),
    ({ scans }, unchangedMs) => backOff(unchangedMs, before && scans ? 1000 : 15_000),
  );
  const scans = counted.data?.scans;
  async function erase() {
    await call('DELETE', `v1/scans?${queryString({ subject })}`).finally(counted.reload);
    onStarted();
    setBefore(scans);
  }
  const name = (
    <strong>
      <Name text={subject} />
    </strong>
  );
  const button = scans && (
    <Confirm label="Erase subject" question="Erase every scan of this subject?" act={erase}>
      {name} has {scans}, counting those that the other filters hide. Each goes for good, with its name,
      metadata and kept file.
    </Confirm>
  );
  return (
    <Card title="Erasure" action={button}>
      <Async loaded={counted}>
        {() =>
          before ? (
            <Notice tone="plain" title={scans ? 'The erasure has begun' : 'The erasure is done'}>
              {name} had {before}, and has {scans ?? 'none'} now.{' '}
              {scans && 'It ends within five minutes, even if you close this page.'}
            </Notice>
          ) : (
            <p class="muted">
              {name} has {scans ?? 'no scans'}.{' '}
              {scans
                ? 'Erasing does not change your usage.'
                : 'A subject has to match exactly, so check its spelling.'}
            </p>
          )
        }
      </Async>
    </Card>
  );
}
