import type { ScanSummary } from '../../core/contract/scan-summary';
import { ACTION_LABELS, OUTCOMES } from '../labels';
import { outcomeOf } from '../scan-summary';
import { Badge } from './states';

/** The decision, the verdict, and whatever should keep a reader from taking them at face value. */
export function Badges({ scan }: { scan: ScanSummary }) {
  const outcome = outcomeOf(scan);
  const saysGaps = ['partly_checked', 'nothing_checked', 'failed'].includes(outcome);
  return (
    <span class="badges">
      {scan.decision && <Badge {...ACTION_LABELS[scan.decision.action]} />}
      {scan.decision?.review && <Badge tone="plain" label="Reviewed" />}
      <Badge {...OUTCOMES[outcome]} />
      {scan.has_gaps && !saysGaps && <Badge tone="warn" label="Has gaps" />}
      {scan.finding_kinds.includes('secret') && <Badge tone="warn" label="Has secrets" />}
      {scan.overridden && <Badge tone="warn" label="Overridden" />}
      {(scan.rescanned || (scan.revised && !scan.overridden)) && <Badge tone="warn" label="Revised" />}
      {scan.webhook_status === 'failed' && <Badge tone="warn" label="Webhook failed" />}
      {scan.webhook_status === 'pending' && scan.verdict && <Badge tone="plain" label="Webhook pending" />}
    </span>
  );
}
