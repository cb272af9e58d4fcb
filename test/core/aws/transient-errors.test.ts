import { isTransient } from '../../../core/aws/transient-errors';

// The first three are how the SDK reports a streamed upload, which it does not try again itself.
test.each([
  ['a hang-up', { name: 'TimeoutError', code: 'ECONNRESET' }, true],
  ['silence', { name: 'TimeoutError' }, true],
  ['nobody listening', { code: 'ECONNREFUSED' }, true],
  ['throttling', { name: 'SlowDown', $metadata: { httpStatusCode: 503 } }, true],
  ['an unresolved name on Lambda', { code: 'EBUSY', syscall: 'getaddrinfo' }, true],
  ['a busy file', { code: 'EBUSY', syscall: 'unlink' }, false],
  ['a full disk', { code: 'ENOSPC' }, false],
  ['a refusal', { name: 'AccessDenied', $metadata: { httpStatusCode: 403 } }, false],
])('whether %s is worth another try', (_, facts, expected) => {
  expect(isTransient(Object.assign(new Error(), facts))).toBe(expected);
});
