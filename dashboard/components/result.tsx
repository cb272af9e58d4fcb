import { TriangleAlert } from 'lucide-preact';
import { SUBJECTS } from '../../client/describe-parts';
import type { ScanSummary } from '../../core/contract/scan-summary';
import type { ScanResponse } from '../api';
import { sentence } from '../format';
import { OUTCOMES, whyUnchecked } from '../labels';
import { plainCause } from '../plain-messages';
import { outcomeOf, summaryOf } from '../scan-summary';
import { Checks } from './checks';
import { Reasons } from './decision';
import { LatestChange } from './history';
import { Outputs } from './outputs';
import { Parts } from './parts';

function meaningOf(summary: ScanSummary): string {
  const { verdict, checked, overridden } = summary;
  const { meaning } = OUTCOMES[outcomeOf(summary)];
  if (verdict !== 'clean' || checked.length === 0) return meaning;
  const subjects = new Intl.ListFormat('en-GB').format(checked.map((name) => SUBJECTS[name]));
  return `${overridden ? 'An operator dismissed what was found.' : meaning} Checked for ${subjects}.`;
}

/** The latest change, the decision's reasons, what the verdict means, what each check found, and where. */
export function Result({ response: { scan, warning } }: { response: ScanResponse }) {
  const { reason, cause } = scan.details ?? {};
  return (
    <>
      <LatestChange scan={scan} />
      <Reasons scan={scan} />
      <p class="muted">
        {meaningOf(summaryOf(scan))} {reason && whyUnchecked(reason)} {cause && sentence(plainCause(cause))}
      </p>
      {warning && (
        <p class="caution">
          <TriangleAlert /> {warning}
        </p>
      )}
      <Outputs scan={scan} />
      <Checks scan={scan} />
      {scan.details && <Parts details={scan.details} />}
    </>
  );
}
