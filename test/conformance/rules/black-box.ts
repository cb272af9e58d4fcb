import { accessRules } from './access';
import { flowRules } from './flows';
import { idempotencyRules } from './idempotency';
import { identityRules } from './identity';
import { outputRules } from './outputs';
import { policyRules } from './policies';
import { recordRules } from './records';
import { refusalRules } from './refusals';
import { resultRules } from './results';
import { textRules } from './text';

/** The rules that need only an address and a key. */
export function blackBoxRules(api) {
  describe('keys and routes', () => accessRules(api));
  describe('refusals, none of which uses quota', () => refusalRules(api));
  describe('results', () => resultRules(api));
  describe('presigned uploads, async scans, the cache and usage', () => flowRules(api));
  describe('names, sources and ignored fields', () => identityRules(api));
  describe('policies and subjects', () => policyRules(api));
  describe('texts', () => textRules(api));
  describe('listing and erasing', () => recordRules(api));
  describe('safe copies, texts and downloads', () => outputRules(api));
  describe('Idempotency-Key', () => idempotencyRules(api));
}
