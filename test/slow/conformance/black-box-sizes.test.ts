import { SCAN_MS, sizeRules } from '../../conformance/rules/sizes';
import { useTarget } from '../../conformance/support/target';

jest.setTimeout(2 * SCAN_MS);

sizeRules(useTarget());
