import type { HeldScans } from '../../core/contract/dashboard';
import type { ReviewRequest } from '../../core/contract/review';
import { useAction } from '../actions';
import { call, type ScanResponse } from '../api';
import { Badges } from '../components/badges';
import { Reasons } from '../components/decision';
import { Name } from '../components/name';
import { DownloadButton } from '../components/outputs';
import { Card, Heading } from '../components/page';
import { ReportNotice } from '../components/reports';
import { Async, Notice } from '../components/states';
import type { Loaded } from '../hooks';
import { decisionOf, summaryOf, titleOf } from '../scan-summary';
import { createStore } from '../store';
import { useScan } from '../use-scan';
import { decide, REVIEW_WORDING, reviewPath } from './decide';
import { DecisionForm } from './decision-form';
import { PreviewCard } from './preview';

/** The next file takes the page at once, so this says what became of the one before. */
const lastDecided = createStore<
  { scanId: string; file: string; action: string; shownAt: string } | undefined
>(undefined);

export function LastDecided() {
  const last = lastDecided.use();
  if (last?.shownAt !== location.hash) return null;
  return (
    <Notice tone="plain" title={`You ${last.action}ed the last file`}>
      <a href={`#/review/${last.scanId}`}>
        <Name text={last.file} />
      </a>
    </Notice>
  );
}

/** The queue's order is that of the ids. */
function nextAddress(held: HeldScans | undefined, scanId: string): string {
  const others = held?.scans.map(({ scan_id }) => scan_id).filter((id) => id !== scanId) ?? [];
  const next = others.find((id) => id > scanId) ?? others[0];
  return next ? `#/review/${next}` : '#/review';
}

function HeldFile({
  response: { scan },
  reload,
  held,
}: {
  response: ScanResponse;
  reload(): void;
  held: Loaded<HeldScans>;
}) {
  const { scan_id: scanId, details } = scan;
  const [decision, summary, file] = [decisionOf(scan), summaryOf(scan), titleOf(details)];
  const next = nextAddress(held.data, scanId);
  const refresh = () => [reload(), held.reload()];
  const deciding = useAction(async (request: ReviewRequest) => {
    await decide(scanId, request).finally(refresh);
    return () => {
      if (location.hash !== `#/review/${scanId}`) return;
      lastDecided.set(() => ({ scanId, file, action: request.action, shownAt: next }));
      location.hash = next;
    };
  }, REVIEW_WORDING);
  const undoing = useAction(() => call('DELETE', reviewPath(scanId)).finally(refresh), {
    ...REVIEW_WORDING,
    name: 'Undo review',
  });
  const isDecided = decision?.review && decision.review.action === decision.action;
  const isReadable = scan.status === 'complete' && !summary.finding_kinds.includes('malware');
  return (
    <>
      <div class="card">
        <div class="titled verdict">
          <h2>
            <Name text={file} />
          </h2>
          <Badges scan={summary} />
        </div>
        <Reasons scan={scan} />
        {decision && !isDecided && <DecisionForm action={deciding} mayAllow={isReadable} />}
        <ReportNotice report={deciding.report ?? undoing.report} />
        <div class="row start">
          {decision?.review && (
            <button type="button" aria-disabled={undoing.isBusy} onClick={undoing.run}>
              Undo review
            </button>
          )}
          <a href={next}>{next === '#/review' ? 'Back to the queue' : 'Next file'}</a>
          <a href={`#/scans/${scanId}`}>Details</a>
        </div>
      </div>
      {isReadable && <PreviewCard scanId={scanId} file={file} />}
      {isReadable && details?.source?.kind !== 'bucket' && (
        <Card title="Original">
          <p class="muted">
            These are the uploader's own bytes, which the policy has not allowed. Open them with care.
          </p>
          <DownloadButton scanId={scanId} name="original" title="the original" />
        </Card>
      )}
    </>
  );
}

export function ReviewFilePage({ scanId, held }: { scanId: string; held: Loaded<HeldScans> }) {
  const loaded = useScan(scanId);
  return (
    <>
      <Heading title="Review a file">
        <a href="#/review">Review</a> / <span class="mono">{scanId}</span>
      </Heading>
      <LastDecided />
      <Async loaded={loaded}>
        {(response) => <HeldFile response={response} reload={loaded.reload} held={held} />}
      </Async>
      {loaded.error?.status === 404 && <a href={nextAddress(held.data, scanId)}>Next file</a>}
    </>
  );
}
