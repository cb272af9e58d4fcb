import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createProgram } from '../../cli/program';
import { serve } from '../../cli/serve/run';

// No service starts here, so none of these addresses is ever called.
jest.mock('../../cli/serve/run', () => ({ serve: jest.fn() }));

async function parse(...flags) {
  serve.mockClear();
  const program = createProgram();
  let message = '';
  program.commands
    .find((command) => command.name() === 'serve')
    .configureOutput({ writeErr: (text) => (message += text) });
  await program.parseAsync(['serve', ...flags], { from: 'user' }).catch(() => {});
  return { message, served: serve.mock.calls[0]?.[0] };
}

const partitions = readFileSync(
  join(
    dirname(require.resolve('@aws-sdk/core/package.json')),
    'dist-es/submodules/client/util-endpoints/lib/aws/partitions.js',
  ),
  'utf8',
);
const sdkDomains = new Set([...partitions.matchAll(/nsSuffix": "(.+)"/g)].map(([, domain]) => domain));

test("the SDK's list of domains was read", () => expect(sdkDomains.size).toBeGreaterThan(12));

test.each([
  ...[...sdkDomains].map((domain) => `https://s3.some-region-1.${domain}`),
  'https://amazonaws.com',
  'https://s3.dualstack.us-east-1.amazonaws.com',
  'https://bucket.vpce-1a2b3c4d-5e6f.s3.us-east-1.vpce.amazonaws.com',
  'HTTPS://S3.AmazonAWS.COM',
  'https://s3.amazonaws.com.',
  'http://s3.amazonaws.com.:80/bucket',
  'https://localhost@s3.amazonaws.com',
  'https://s3.amazonaws%2Ecom',
  'https://s3.ａｍａｚｏｎａｗｓ。com',
  ' s3.amazonaws.com ',
])("%s is refused as AWS's own", async (address) => {
  expect(await parse('--aws-endpoint', address)).toEqual({ message: expect.stringContaining("AWS's own") });
});

test.each([
  ['http://localhost:4566/', 'http://localhost:4566'],
  ['localhost:4566', 'http://localhost:4566'],
  [' HTTP://[::1]:5000 ', 'http://[::1]:5000'],
  ['https://amazonaws.com.test', 'https://amazonaws.com.test'],
  ['http://localaws:4566', 'http://localaws:4566'],
  ['http://aws:4566', 'http://aws:4566'],
])('%s is taken', async (address, awsEndpoint) => {
  expect((await parse('--aws-endpoint', address)).served).toMatchObject({ awsEndpoint });
});

const ENDPOINT = ['--aws-endpoint', 'http://localhost:4566'];

test.each([
  [['--guard', 'uploads'], /--guard needs --aws-endpoint/],
  [['--aws-endpoint', ''], /such as http:\/\/localhost:4566/],
  [['--aws-endpoint', 'ftp://localhost'], /such as http/],
  [['--aws-endpoint', 'http://localhost:4566/uploads'], /no path/],
  [[...ENDPOINT, ...ENDPOINT], /only once/],
  [[...ENDPOINT, '--guard', 'one,two'], /Repeat --guard/],
  [[...ENDPOINT, '--guard', 'Uploads'], /lower-case/],
])('%j is refused with its cause', async (flags, cause) => {
  expect(await parse(...flags)).toEqual({ message: expect.stringMatching(cause) });
});

test('--guard can be repeated, and takes a name as the AWS CLI writes it', async () => {
  const { served } = await parse(...ENDPOINT, '--guard', 'one', '--guard', 's3://two/', '--guard', 'one');
  expect(served.guard).toEqual(['one', 'two']);
});
