import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { SecurityPolicy } from 'aws-cdk-lib/aws-apigateway';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { CfnWebACLAssociation } from 'aws-cdk-lib/aws-wafv2';
import { engineVersions } from '../../core/results/engine-versions';
import { packageRoot } from '../../layers/locations';
import { ScanService } from '../../lib';
import { codeAsset } from '../../lib/code-asset';
import { contentSettings, resolveSettings } from '../../lib/settings';
import { functionsOf, newApp, propertiesOf, readDoc, resourcesOf } from './synthesize';

const propsSource = readFileSync(join(packageRoot, 'lib/props.ts'), 'utf8');
const PROPS = [...propsSource.matchAll(/^ {2}readonly (\w+)\??:/gm)].map(([, name]) => name);

describe('a prop that cannot work', () => {
  const create = (props) => () => new ScanService(new Stack(newApp()), 'Service', props);

  test.each([
    [
      { imageEngine: 'rekognition' },
      'imageEngine cannot be "rekognition". Set it to one of aws, builtin, off.',
    ],
    [{ imageThreshold: 80 }, 'Set it to a score above 0 and up to 1'],
    [{ flaggedCategories: [] }, 'or set imageEngine to off'],
    [{ comprehendBudgetCharacters: 100 }, 'or set textEngine to builtin'],
    [{ customPatterns: [{ name: 'ID', regex: '(\\d' }] }, 'pattern "ID" is not valid in RE2'],
    [{ customPatterns: [{ name: 'ID', regex: '(a)\\1' }] }, 'no lookaround or backreferences'],
    [{ customPatterns: [{ name: 'ID', regex: '\\d*' }] }, 'pattern "ID" matches the empty text'],
    [{ customPatterns: [{ name: 'ID', regex: 'E\\d|\\b' }] }, 'matches the empty text'],
    [{ customPatterns: [{ name: 'ID', regex: '(ab?){900}' }] }, 'is too large'],
    [{ customPatterns: [{ name: 'staff id', regex: 'E1' }] }, 'a name of up to 32 letters'],
    [{ customPatterns: [{ name: 'ID', regex: /E1/ }] }, 'the regex as a string'],
    [{ ocrPages: -1 }, 'or 0 to turn OCR off'],
    [{ ocrPages: 2.5 }, 'Set it to a whole number'],
    [{ ocrLanguages: 'deu' }, "Set it to a list of up to 4 of Tesseract's language codes"],
    [{ ocrLanguages: ['de'] }, 'such as ["deu", "fra", "chi_sim"]'],
    [{ ocrLanguages: ['deu', 'fra', 'ita', 'nld', 'pol'] }, 'a list of up to 4'],
    [{ fileRetentionHours: -1 }, 'Set it to a number of hours from 0'],
    [{ webhookDelaysSeconds: [1, 2] }, 'Set it to a list of 5 whole numbers'],
    [{ maxDefinitionsAgeDays: 1 }, 'Set it to 2 days or more'],
    [{ uploadOrigins: ['https://app.example.com/'] }, 'origins with no path'],
    [{ scannerConcurrency: 1 }, 'Set it to a whole number from 2 to 1000.'],
    [{ keepWarm: 'false' }, 'Set it to true, false, or a whole number from 0 to 5.'],
    [{ keepWarm: 6 }, 'Set it to true, false, or a whole number from 0 to 5.'],
    [{ logRetentionDays: 10 }, 'Set it to one of 1, 3, 5, 7, 14, 30'],
    [{ alarmEmail: 'ops' }, 'Set it to one e-mail address'],
    [{ dailySpendAlarmDollars: 0 }, 'Set it to a number of dollars above 0.'],
    [{ keepwarm: false }, 'has no prop "keepwarm". Its props are imageEngine'],
    [[], 'props must be an object'],
  ])('%j fails at synthesis and says what to do', (props, sentence) => {
    expect(create(props)).toThrow(sentence);
  });
});

test('each OCR prop is part of the key of cached text, but the order of the languages is not', () => {
  const keyOf = (props) =>
    engineVersions({ ENGINE_VERSION: '1', CONTENT_SETTINGS: contentSettings(resolveSettings(props)) }).text;
  const different = [{}, { ocrPages: 0 }, { ocrLanguages: ['deu'] }, { ocrLanguages: ['deu', 'fra'] }];
  expect(new Set(different.map(keyOf)).size).toBe(4);
  expect(keyOf({ ocrLanguages: ['fra', 'eng', 'deu'] })).toBe(keyOf(different[3]));
});

test('a count of warm scanners is as many pings at once, each of which stays a while', () => {
  const stack = new Stack(newApp());
  new ScanService(stack, 'Service', { keepWarm: 3 });
  const template = Template.fromStack(stack).toJSON();
  const pings = propertiesOf(template, 'AWS::Events::Rule')
    .map(({ Targets }) => Targets)
    .filter(([{ Arn }]) => Arn['Fn::GetAtt']?.[0] === functionsOf(template)['scanner-direct'].id);
  expect(pings.map((targets) => targets.map(({ Input }) => JSON.parse(Input)))).toEqual([
    Array(3).fill({ keepWarm: true, holdMs: 1000 }),
  ]);
  expect(new Set(pings[0].map(({ Id }) => Id)).size).toBe(3);
});

test('docs/deploy.md lists exactly the props that there are', () => {
  const table = readDoc('deploy.md')
    .split(/^## /m)
    .find((section) => section.startsWith('Props'));
  const documented = [...table.matchAll(/^\| `(\w+)` +\|/gm)].map(([, name]) => name);
  expect(documented.sort()).toEqual([...PROPS].sort());
});

describe("two services in a user's own stack, under the feature flags of a new CDK app", () => {
  const flags = JSON.parse(
    readFileSync(join(packageRoot, 'node_modules/aws-cdk-lib/recommended-feature-flags.json'), 'utf8'),
  );
  const app = newApp({ ...flags, '@aws-cdk/aws-lambda:createNewPoliciesWithAddToRolePolicy': true });
  const stack = new Stack(app, 'Shop');
  const plain = new ScanService(stack, 'Plain');
  new ScanService(stack, 'Tuned', {
    imageEngine: 'off',
    textEngine: 'builtin',
    keepWarm: false,
    scannerConcurrency: 3,
    uploadOrigins: ['https://app.example.com'],
    logRetentionDays: 7,
    maxDefinitionsAgeDays: 2,
    alarmEmail: 'ops@example.com',
  });
  const certificate = Certificate.fromCertificateArn(
    stack,
    'Certificate',
    'arn:aws:acm:us-east-1:111111111111:certificate/a',
  );
  plain.api.addDomainName('Domain', {
    domainName: 'scan.example.com',
    certificate,
    securityPolicy: SecurityPolicy.TLS_1_2,
  });
  new CfnWebACLAssociation(stack, 'Firewall', {
    resourceArn: plain.api.deploymentStage.stageArn,
    webAclArn: 'arn:aws:wafv2:us-east-1:111111111111:regional/webacl/a/b',
  });
  const template = Template.fromStack(stack).toJSON();
  const partOf = (prefix) => ({
    Resources: Object.fromEntries(Object.entries(template.Resources).filter(([id]) => id.startsWith(prefix))),
  });
  const tuned = partOf('Tuned');

  test('share no name, so they fit in one account', () => {
    const namesOf = ({ Resources }) =>
      Object.values(Resources).flatMap(({ Type, Properties = {} }) =>
        Object.entries(Properties)
          .filter(
            ([key, value]) =>
              /Name$/.test(key) && typeof value === 'string' && !/^(Metric|Stage)Name$/.test(key),
          )
          .map(([, name]) => `${Type} ${name}`),
      );
    const names = namesOf(tuned);
    expect(names).toContainEqual(expect.stringMatching(/^AWS::CloudWatch::Alarm /));
    expect(namesOf(partOf('Plain')).filter((name) => names.includes(name))).toEqual([]);
    const metricsOf = (part) => functionsOf(part).api.Environment.Variables.POWERTOOLS_SERVICE_NAME;
    expect(metricsOf(tuned)).not.toBe(metricsOf(partOf('Plain')));
    expect(Object.values(template.Outputs).filter((output) => output.Export)).toEqual([]);
  });

  test('each print a command that names that very service', () => {
    for (const prefix of ['Plain', 'Tuned']) {
      const keyOf = (output) => Object.keys(template.Outputs).find((key) => key.startsWith(prefix + output));
      expect(JSON.stringify(template.Outputs[keyOf('FirstKey')].Value)).toContain(
        `--stack Shop/${keyOf('Resources')} `,
      );
    }
  });

  test('have their rights before Lambda tries them on an event source', () => {
    const waitedFor = resourcesOf(template, 'AWS::Lambda::Function').flatMap(({ DependsOn }) => DependsOn);
    for (const { id } of resourcesOf(template, 'AWS::IAM::Policy')) expect(waitedFor).toContain(id);
  });

  test('can be given a domain and a firewall', () => {
    expect(propertiesOf(template, 'AWS::ApiGateway::BasePathMapping')).toHaveLength(1);
    expect(JSON.stringify(propertiesOf(template, 'AWS::WAFv2::WebACLAssociation'))).toContain('PlainGateway');
    for (const exposed of [plain.filesBucket, plain.definitionsBucket, plain.alarmTopic])
      expect(exposed.stack).toBe(stack);
  });

  test('without AWS engines there is no right to call them and no alarm on their bill', () => {
    const paid = /rekognition:|comprehend:|PaidAnalysisDollars","Namespace/g;
    expect(JSON.stringify(tuned).match(paid)).toBeNull();
    expect(new Set(JSON.stringify(partOf('Plain')).match(paid)).size).toBe(3);
  });

  test('text analysis alone has the image layer, for OCR', () => {
    expect(JSON.stringify(tuned)).toContain('ImageLayer');
  });

  test('the other props reach their resources', () => {
    const of = (type) => propertiesOf(tuned, `AWS::${type}`);
    const direct = functionsOf(tuned)['scanner-direct'];
    expect(JSON.stringify(of('Events::Rule'))).not.toContain(direct.id);
    expect(JSON.stringify(propertiesOf(partOf('Plain'), 'AWS::Events::Rule'))).toContain('keepWarm');
    const mapping = of('Lambda::EventSourceMapping').find(
      ({ FunctionName }) => FunctionName.Ref === direct.id,
    );
    expect(mapping.ScalingConfig.MaximumConcurrency).toBe(3);
    const [rule] = of('S3::Bucket').flatMap(({ CorsConfiguration }) => CorsConfiguration?.CorsRules ?? []);
    expect(rule).toMatchObject({
      AllowedMethods: ['PUT'],
      AllowedOrigins: [expect.anything(), 'https://app.example.com'],
    });
    expect(new Set(of('Logs::LogGroup').map(({ RetentionInDays }) => RetentionInDays))).toEqual(new Set([7]));
    expect(of('SNS::Subscription')).toMatchObject([{ Protocol: 'email', Endpoint: 'ops@example.com' }]);
    // Before scans start to fail, at 48 hours.
    expect(
      of('CloudWatch::Alarm').find(({ MetricName }) => MetricName === 'DefinitionsAgeHours').Threshold,
    ).toBe(36);
  });
});

test("code that was written under a strict umask is opened to Lambda's user", () => {
  const dir = mkdtempSync(join(tmpdir(), 'scangate-code-'));
  mkdirSync(join(dir, 'bin'), { mode: 0o700 });
  writeFileSync(join(dir, 'bin/tool'), '', { mode: 0o700 });
  writeFileSync(join(dir, 'index.js'), '', { mode: 0o600 });
  writeFileSync(join(dir, 'own.ndb'), '', { mode: 0o600 });
  // The operator's own files are not ours to change.
  expect(() => new ScanService(new Stack(newApp()), 'Service', { signaturesDir: dir })).toThrow(
    'could not read own.ndb',
  );
  codeAsset(dir);
  const modes = ['bin', 'bin/tool', 'index.js'].map((name) => statSync(join(dir, name)).mode & 0o777);
  rmSync(dir, { recursive: true });
  expect(modes).toEqual([0o755, 0o755, 0o644]);
});
