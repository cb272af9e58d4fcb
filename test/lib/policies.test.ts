import { createHash } from 'node:crypto';
import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { CONDITIONS } from '../../core/contract/conditions';
import { MAX_PACKED_POLICIES_BYTES, packedPoliciesSchema } from '../../core/policy/named';
import { ScanService } from '../../lib';
import { functionsOf, newApp, readDoc } from './synthesize';

function environmentsWith(props) {
  const stack = new Stack(newApp());
  new ScanService(stack, 'Service', props);
  const functions = functionsOf(Template.fromStack(stack).toJSON());
  return [functions.api, functions.dashboard].map(({ Environment }) => Environment.Variables);
}

test.each([
  [{ policies: { cvs: { block: ['trait:macros'] } } }, /Invalid policy "cvs": .* Did you mean "trait:macro"/],
  [{ policies: { cvs: { review: ['pii'] } }, textEngine: 'off' }, 'the service has textEngine off'],
  [{ policies: { 'my cvs': {} } }, 'a name has up to 64 letters'],
  [{ policies: { cvs: 'strict' } }, 'it must be an object'],
  [{ policies: { allow_types: ['pdf'] } }, 'Give the policy a name'],
  [{ policies: [{}] }, 'Set it to an object of policies by name'],
])('%j fails at synthesis', (props, cause) => {
  expect(() => environmentsWith(props)).toThrow(cause);
});

test("forty policies reach both functions that take scans, and leave room in Lambda's 4 KB", () => {
  const policies = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [
      `team-${index}-uploads`,
      {
        allow_types: ['docx', 'image/*', 'pdf'],
        max_bytes: (index + 1) * 1024 * 1024,
        block: CONDITIONS.slice(index, index + 5).sort(),
        review: CONDITIONS.slice(index + 20, index + 23).sort(),
      },
    ]),
  );
  for (const { POLICIES, ...others } of environmentsWith({ policies })) {
    expect(Object.fromEntries(packedPoliciesSchema.parse(POLICIES))).toEqual({ default: {}, ...policies });
    // A generated name has at most 63 characters for a bucket, 80 for a queue, and here 200 for a table.
    const longest = (name) => (name.endsWith('_URL') ? 136 : name.endsWith('_BUCKET') ? 63 : 200);
    const resolved = Object.entries(others).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : 'x'.repeat(longest(name)),
    ]);
    const variables = { ...Object.fromEntries(resolved), POLICIES: 'x'.repeat(MAX_PACKED_POLICIES_BYTES) };
    expect(JSON.stringify(variables).length).toBeLessThanOrEqual(4096);
  }
});

test('more than fit are refused, with the way out', () => {
  const names = Array.from({ length: 60 }, (_, index) =>
    createHash('sha256').update(`${index}`).digest('hex'),
  );
  expect(() => environmentsWith({ policies: Object.fromEntries(names.map((name) => [name, {}])) })).toThrow(
    /has room for 2000\. Name fewer/,
  );
});

test('the docs list every condition', () => {
  const page = ['policies.md', 'pii.md', 'traits.md', 'api.md', 'buckets.md'].map(readDoc).join();
  expect(CONDITIONS.filter((condition) => !page.includes(`\`${condition.replace(/.*:/, '')}\``))).toEqual([]);
});
