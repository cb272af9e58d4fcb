import pMap from 'p-map';
import { useState } from 'preact/hooks';
import type { HeldScans } from '../../core/contract/dashboard';
import type { ReviewRequest } from '../../core/contract/review';
import type { ListedScan } from '../../core/contract/scan-list';
import { leftReports, reportOf, useAction } from '../actions';
import { Name } from '../components/name';
import { Heading } from '../components/page';
import { Async, Empty, Notice } from '../components/states';
import { dateTime, pluralize, withoutReordering } from '../format';
import type { Loaded } from '../hooks';
import { titleOf } from '../scan-summary';
import { useMay } from '../session';
import { decide, REVIEW_WORDING } from './decide';
import { DecisionForm } from './decision-form';
import { LastDecided } from './file-page';

const REASONS_SHOWN = 3;

function Row({
  scan,
  isChosen,
  choose,
}: {
  scan: ListedScan;
  isChosen: boolean;
  choose?(isChosen: boolean): void;
}) {
  const [file, reasons] = [titleOf(scan), scan.decision?.reasons ?? []];
  return (
    <li>
      {choose && (
        <input
          type="checkbox"
          aria-label={`Choose ${withoutReordering(file)}`}
          checked={isChosen}
          onChange={({ currentTarget }) => choose(currentTarget.checked)}
        />
      )}
      <div>
        <a href={`#/${choose ? 'review' : 'scans'}/${scan.scan_id}`}>
          <Name text={file} />
        </a>
        {reasons.slice(0, REASONS_SHOWN).map(({ message }, index) => (
          <p key={index}>
            <Name text={message} />
          </p>
        ))}
        <p class="muted">
          {reasons.length > REASONS_SHOWN && `${pluralize(reasons.length - REASONS_SHOWN, 'more reason')} · `}
          {dateTime(scan.created_at)}
        </p>
      </div>
    </li>
  );
}

export function QueuePage({ held }: { held: Loaded<HeldScans> }) {
  const mayReview = useMay('review');
  // A chosen row that somebody else decides leaves the list. It stays chosen, so that its reviewer is told.
  const [chosen, setChosen] = useState<ListedScan[]>([]);
  const [done, setDone] = useState('');
  const isChosen = ({ scan_id }: ListedScan) => chosen.some((scan) => scan.scan_id === scan_id);
  const choose = (scan: ListedScan, isOn: boolean) =>
    setChosen((all) => [...all.filter(({ scan_id }) => scan_id !== scan.scan_id), ...(isOn ? [scan] : [])]);

  const deciding = useAction(async (request: ReviewRequest) => {
    let decided = 0;
    const decideOne = (scan: ListedScan) =>
      decide(scan.scan_id, request).then(
        () => decided++,
        (error: Error) =>
          leftReports.set((all) => [
            ...all,
            reportOf(error, { ...REVIEW_WORDING, name: withoutReordering(titleOf(scan)) }),
          ]),
      );
    await pMap(chosen, decideOne, { concurrency: 4 });
    held.reload();
    setDone(`You ${request.action}ed ${decided} of ${pluralize(chosen.length, 'file')}`);
    setChosen([]);
    document.querySelector('h1')?.focus({ preventScroll: true });
  }, REVIEW_WORDING);

  return (
    <>
      <Heading title="Review">Files that a policy has held for a person to decide, oldest first.</Heading>
      {done ? (
        <Notice tone="plain" title={done}>
          A file's own page can undo that.
        </Notice>
      ) : (
        <LastDecided />
      )}
      <div class="card">
        <Async loaded={held}>
          {({ scans, has_more }) => (
            <>
              {scans.length === 0 && !has_more && <Empty title="Nothing to review">No file is held.</Empty>}
              {mayReview && scans.length > 1 && (
                <label class="choose-all">
                  <input
                    type="checkbox"
                    checked={scans.every(isChosen)}
                    onChange={({ currentTarget }) => setChosen(currentTarget.checked ? scans : [])}
                  />
                  Choose all {scans.length}
                </label>
              )}
              <ul class="held" aria-label="Held files">
                {scans.map((scan) => (
                  <Row
                    key={scan.scan_id}
                    scan={scan}
                    isChosen={isChosen(scan)}
                    choose={mayReview ? (isOn) => choose(scan, isOn) : undefined}
                  />
                ))}
              </ul>
              {has_more && <p class="muted">More files are held. They appear as these are decided.</p>}
            </>
          )}
        </Async>
        {chosen.length > 0 && (
          <DecisionForm action={deciding} suffix={` ${pluralize(chosen.length, 'file')}`} />
        )}
      </div>
    </>
  );
}
