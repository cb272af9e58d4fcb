import type { Outputs } from '../core/contract/outputs';
import type { CheckedText, ScanState, VerifiedEvent } from './types';

/**
 * True only if the scan's policy allows the file, its safe copy or the text, and the service has real definitions. With the test
 * signature alone, `decision.action` is `allow` for real malware too. A scan with no policy is never allowed.
 */
export function isAllowed(scan: ScanState | VerifiedEvent | CheckedText | Outputs['safe_copy']): boolean {
  return (
    !!scan && 'decision' in scan && scan.decision?.action === 'allow' && !('warning' in scan && scan.warning)
  );
}
