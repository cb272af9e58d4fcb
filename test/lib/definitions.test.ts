import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { HOST_TOOLS_CONTEXT_KEY } from '../../core/wiring/template-labels';
import { ScanService } from '../../lib';
import { writeMarkerSignature } from '../support/signatures';

const root = mkdtempSync(join(tmpdir(), 'definitions-infra-'));
afterAll(() => rmSync(root, { recursive: true }));

function stackWith(props) {
  const outdir = mkdtempSync(join(root, 'out-'));
  const stack = new Stack(
    new App({ outdir, context: { [HOST_TOOLS_CONTEXT_KEY]: ['clamav', 'image', 'onnxruntime'] } }),
    'Test',
  );
  new ScanService(stack, 'Scan', props);
  return { stack, outdir };
}

test('the updater runs every two hours and after each deploy, with the mirror and only the signature files', () => {
  const signaturesDir = join(root, 'signatures');
  writeMarkerSignature(signaturesDir, 'Own');
  writeFileSync(join(signaturesDir, 'private-notes.txt'), 'not for upload');
  const { stack, outdir } = stackWith({ signaturesDir, definitionsMirror: 'https://mirror.example/clamav' });
  const template = Template.fromStack(stack);

  const Variables = { DEFINITIONS_MIRROR: 'https://mirror.example/clamav', OWN_SIGNATURES_DIR: '/opt/' };
  const [updater] = Object.keys(
    template.findResources('AWS::Lambda::Function', { Properties: { Environment: { Variables } } }),
  );
  const Targets = [Match.objectLike({ Arn: { 'Fn::GetAtt': [updater, 'Arn'] } })];
  template.hasResourceProperties('AWS::Events::Rule', { ScheduleExpression: 'rate(2 hours)', Targets });
  template.hasResourceProperties('AWS::Events::Rule', {
    ScheduleExpression: 'rate(5 minutes)',
    Targets: [Match.objectLike({ Arn: { 'Fn::GetAtt': [updater, 'Arn'] }, Input: '{"earlyRetry":true}' })],
  });
  template.hasResourceProperties('AWS::Events::Rule', {
    EventPattern: { detail: { 'stack-id': [{ Ref: 'AWS::StackId' }] } },
    Targets,
  });

  const [layer] = Object.values(template.findResources('AWS::Lambda::LayerVersion'));
  const assetDir = join(outdir, `asset.${layer.Properties.Content.S3Key.replace('.zip', '')}`);
  expect(readdirSync(assetDir)).toEqual(['Own.ndb']);
});

test.each([
  [{ signaturesDir: join(root, 'missing') }, /signaturesDir.*Set it to a folder/],
  [{ definitionsMirror: 'mirror.example' }, /definitionsMirror.*Set it to an address/],
])('props that cannot work fail at synthesis (%#)', (props, sentence) => {
  expect(() => stackWith(props)).toThrow(sentence);
});
