// S3's answers as its documentation words them, which the emulators do not all give.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createS3Client } from '../../../core/aws/clients';
import { putEvents } from '../../../core/aws/event-bus';
import { isTransient } from '../../../core/aws/transient-errors';
import { LIMITS } from '../../../core/contract/limits';
import { GuardedBuckets } from '../../../core/guard/bucket';
import { closeServer } from '../../../local/loopback';

const VERSION = { bucket: 'uploads', key: 'a', versionId: 'v1', etag: 'abc' };

let answer;
let objects;
const server = createServer((request, response) => answer(request, response));

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  objects = new GuardedBuckets(
    createS3Client({ endpoint: `http://127.0.0.1:${server.address().port}`, maxAttempts: 1 }),
  );
});
afterAll(() => closeServer(server));

const download = () => objects.download(VERSION, '/dev/null', AbortSignal.timeout(60_000));

test.each([
  [404, 'NoSuchVersion', '', 'gone'],
  [405, 'MethodNotAllowed', '', 'gone'],
  [412, 'PreconditionFailed', '', 'gone'],
  [403, 'InvalidObjectState', '', 'archived'],
  [403, 'AccessDenied', 'not authorized to perform: kms:Decrypt', 'access_denied'],
  [400, 'KMS.DisabledException', '', 'access_denied'],
  [400, 'InvalidRequest', 'The object was stored using a form of Server Side Encryption.', 'customer_key'],
  [400, 'KMS.ThrottlingException', '', 'an outage'],
  [503, 'SlowDown', '', 'an outage'],
  [500, 'InternalError', '', 'an outage'],
  [400, 'ExpiredToken', '', 'an error'],
  [403, 'RequestTimeTooSkewed', '', 'an error'],
])('a download that gets %i %s %s is %s', async (status, code, message, meaning) => {
  answer = (_, response) =>
    response.writeHead(status).end(`<Error><Code>${code}</Code><Message>${message}</Message></Error>`);
  const outcome = await download().catch(
    (error) => error.reason ?? (isTransient(error) ? 'an outage' : 'an error'),
  );
  expect(outcome ?? 'gone').toBe(meaning);
});

test('a download names the version and its ETag, and stops at the headers of one that is too large', async () => {
  let asked;
  answer = (request, response) => {
    asked = request;
    response.writeHead(200, { 'content-length': LIMITS.objectBytes + 1 }).flushHeaders();
  };
  await expect(download()).rejects.toMatchObject({ reason: 'file_too_large' });
  expect([asked.url, asked.headers['if-match']]).toEqual([expect.stringContaining('versionId=v1'), '"abc"']);
});

test('the version "null" is found below a later one', async () => {
  answer = ({ url }, response) =>
    response
      .writeHead(
        200,
        url.includes('versionId=null') ? { etag: '"old"' } : { etag: '"new"', 'x-amz-version-id': 'v2' },
      )
      .end();
  expect(await objects.head({ ...VERSION, versionId: 'null' })).toMatchObject({
    versionId: 'null',
    etag: 'old',
  });
});

test("a listing's keys and marker are decoded once", async () => {
  const key = 'a+b%2B%2520%C3%A9%01';
  answer = (_, response) =>
    response.end(`<ListVersionsResult><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>
      <NextKeyMarker>${key}</NextKeyMarker><NextVersionIdMarker>v1</NextVersionIdMarker>
      <Version><Key>${key}</Key><VersionId>v1</VersionId><ETag>"abc"</ETag></Version></ListVersionsResult>`);
  const decoded = { key: 'a b+%20é\u0001', versionId: 'v1' };
  expect(await objects.list('uploads', '', undefined)).toMatchObject({ versions: [decoded], next: decoded });
});

test('an event that EventBridge fails inside a successful reply is not taken for sent', async () => {
  const bus = { send: async () => ({ Entries: [{ EventId: '1' }, { ErrorCode: 'ThrottlingException' }] }) };
  await expect(putEvents(bus, [{ type: 'Object Scanned', detail: {} }])).rejects.toThrow(
    'ThrottlingException',
  );
});
