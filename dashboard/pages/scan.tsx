import { useState } from 'preact/hooks';
import { call, type ScanResponse, unlessGone } from '../api';
import { Badges } from '../components/badges';
import { Confirm } from '../components/confirm';
import { History } from '../components/history';
import { Name } from '../components/name';
import { Card, Heading } from '../components/page';
import { Result } from '../components/result';
import { ScanFacts } from '../components/scan-facts';
import { Async, Empty } from '../components/states';
import { Webhook } from '../components/webhook';
import { lastList } from '../scan-filters';
import { decisionOf, summaryOf, titleOf } from '../scan-summary';
import { useMay } from '../session';
import { useScan } from '../use-scan';

function Sections({
  response,
  onResent,
  erase,
}: {
  response: ScanResponse;
  onResent(): void;
  erase(): Promise<unknown>;
}) {
  const { scan } = response;
  const { details } = scan;
  const [mayErase, mayReview] = [useMay('erase'), useMay('review')];
  if (!details) return null;
  const name = titleOf(details);
  const eraseButton = (
    <Confirm label="Erase scan" question="Erase this scan?" act={erase}>
      <strong>
        <Name text={name} />
      </strong>
      Its result, name, metadata and kept file go for good, and a webhook that is still pending is not sent.
      {details.source?.kind === 'bucket' && ' The object stays in its bucket.'}
    </Confirm>
  );
  return (
    <>
      <div class="card">
        <div class="titled verdict" aria-live="polite" aria-atomic="true">
          <h2>
            <Name text={name} />
          </h2>
          <Badges scan={summaryOf(scan)} />
        </div>
        <Result response={response} />
        {mayReview && decisionOf(scan) && <a href={`#/review/${scan.scan_id}`}>Review this file</a>}
      </div>
      <ScanFacts response={response} details={details} />
      <History history={details.history} />
      <Webhook scanId={scan.scan_id} webhook={details.webhook} onResent={onResent} />
      {mayErase && (
        <Card title="Erasure" action={eraseButton}>
          <p class="muted">Erasing a scan does not change your usage.</p>
        </Card>
      )}
    </>
  );
}

function FollowedScan({ scanId, onErased }: { scanId: string; onErased(): void }) {
  const loaded = useScan(scanId);
  if (loaded.error?.status === 404) {
    return (
      <div class="card">
        <Empty title="Scan not found">
          This account has no scan with that id. It may have been erased, or be too old to be kept.
        </Empty>
      </div>
    );
  }
  const erase = () =>
    call('DELETE', `v1/scan/${encodeURIComponent(scanId)}`)
      .catch(unlessGone)
      .then(() => onErased);
  return (
    <Async loaded={loaded}>
      {(response) => <Sections response={response} onResent={loaded.reload} erase={erase} />}
    </Async>
  );
}

export function ScanPage({ scanId }: { scanId: string }) {
  const [isErased, setErased] = useState(false);
  return (
    <>
      <Heading title={isErased ? 'Scan erased' : 'Scan result'}>
        <a href={lastList.address}>Scans</a> / <span class="mono">{scanId}</span>
      </Heading>
      {isErased ? (
        <div class="card">
          <Empty title="This scan has been erased">
            <a href={lastList.address}>Back to the list</a>
          </Empty>
        </div>
      ) : (
        <FollowedScan scanId={scanId} onErased={() => setErased(true)} />
      )}
    </>
  );
}
