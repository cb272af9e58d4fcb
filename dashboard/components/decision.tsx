import type { Action } from '../../core/contract/conditions';
import type { Scan } from '../../core/contract/responses';
import type { Review } from '../../core/contract/review';
import { dateTime, withoutReordering } from '../format';
import { ACTION_LABELS } from '../labels';
import { decisionOf } from '../scan-summary';
import { PartList } from './parts';
import { Notice } from './states';

function Reviewed({ action, review: { action: given, by, note, at } }: { action: Action; review: Review }) {
  return (
    <Notice
      tone={action === given ? 'plain' : 'warn'}
      title={`${ACTION_LABELS[given].label} by ${withoutReordering(by)} on ${dateTime(at)}`}
    >
      {note && (
        <p>
          <bdi class="path">{withoutReordering(note)}</bdi>
        </p>
      )}
      {action !== given && <p>A later reason, which that review did not cover, decides now.</p>}
    </Notice>
  );
}

export function Reasons({ scan }: { scan: Scan }) {
  const decision = decisionOf(scan);
  if (!decision) return null;
  return (
    <>
      {decision.review && <Reviewed action={decision.action} review={decision.review} />}
      {decision.reasons.length === 0 && <p>The policy allows this file.</p>}
      <PartList
        title="Reasons"
        rows={decision.reasons.map(({ action, condition, message }, index) => (
          <li key={index} class={ACTION_LABELS[action].tone}>
            <strong class="path">
              <bdi dir="ltr">{withoutReordering(message)}</bdi>
            </strong>
            <span class="muted">
              {action}: <span class="mono">{condition}</span>
            </span>
          </li>
        ))}
      />
    </>
  );
}
