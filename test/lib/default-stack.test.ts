import { execFileSync } from 'node:child_process';
import { Template } from 'aws-cdk-lib/assertions';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { AwsSolutionsChecks } from 'cdk-nag';
import { buildSync } from 'esbuild';
import { packageRoot } from '../../layers/locations';
import { ScangateStack } from '../../lib/scangate-stack';
import { functionsOf, newApp, propertiesOf, readDoc, resourcesOf } from './synthesize';

const app = newApp();
const stack = new ScangateStack(app, 'Scangate');
// This also refuses a template whose resources depend on each other in a circle.
const template = Template.fromStack(stack).toJSON();
const functions = functionsOf(template);
const all = (type) => propertiesOf(template, `AWS::${type}`);
const statementsOf = (type) => all(type).flatMap(({ PolicyDocument }) => PolicyDocument.Statement);

describe('stored data', () => {
  const stateful = ['AWS::DynamoDB::Table', 'AWS::S3::Bucket'].flatMap((type) => resourcesOf(template, type));

  // A new logical id makes CloudFormation start an empty resource in place of the one with the data.
  test('keeps its logical ids', () => {
    expect(stateful.map(({ id }) => id).sort()).toEqual([
      'ServiceStorageAccounts1F5F0196',
      'ServiceStorageDefinitionsBED38CE6',
      'ServiceStorageFiles9CA213D9',
      'ServiceStorageScans770951C6',
    ]);
  });

  test('outlives the stack, unless its first deploy rolls back', () => {
    for (const resource of stateful)
      expect(resource).toMatchObject({
        DeletionPolicy: 'RetainExceptOnCreate',
        UpdateReplacePolicy: 'Retain',
      });
  });

  test('in tables can be restored, and is billed by use', () => {
    for (const table of all('DynamoDB::Table')) {
      expect(table).toMatchObject({
        BillingMode: 'PAY_PER_REQUEST',
        PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
        TimeToLiveSpecification: { Enabled: true },
      });
    }
  });

  test('in buckets is private, and files expire even if the sweeper stops', () => {
    const buckets = all('S3::Bucket');
    for (const bucket of buckets) {
      expect(Object.values(bucket.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
      expect(bucket.LifecycleConfiguration.Rules).not.toHaveLength(0);
    }
    const expiring = buckets
      .flatMap((bucket) => bucket.LifecycleConfiguration.Rules)
      .filter((rule) => rule.Prefix);
    expect(expiring).toMatchObject([
      { Prefix: 'uploads/', ExpirationInDays: 3 },
      { Prefix: 'files/', ExpirationInDays: 10 },
      { Prefix: 'outputs/', ExpirationInDays: 10 },
    ]);
  });

  test('is refused over plain HTTP', () => {
    const refusals = statementsOf('S3::BucketPolicy').filter(
      ({ Effect, Condition }) => Effect === 'Deny' && Condition.Bool['aws:SecureTransport'] === 'false',
    );
    expect(refusals).toHaveLength(all('S3::Bucket').length);
  });
});

describe('a first deployment', () => {
  test('fits the limits of a new account', () => {
    for (const lambda of Object.values(functions)) {
      expect(lambda.MemorySize).toBeLessThanOrEqual(3008);
      expect(lambda).not.toHaveProperty('ReservedConcurrentExecutions');
      expect(lambda).not.toHaveProperty('VpcConfig');
    }
    expect(all('ApiGateway::Account')).toEqual([]);
  });

  test('stays within the sizes that Lambda and IAM allow, however long the names turn out', () => {
    const longestName = JSON.stringify('x'.repeat(150));
    const sizeOf = (value) =>
      JSON.stringify(value).replace(/\{"(Ref|Fn::GetAtt)":[^}]*\}/g, longestName).length;
    for (const { Environment } of Object.values(functions))
      expect(sizeOf(Environment.Variables)).toBeLessThan(4096);
    for (const { PolicyDocument } of all('IAM::Policy')) expect(sizeOf(PolicyDocument)).toBeLessThan(10_240);
  });

  test('lets S3 into the queue before the bucket asks for notifications', () => {
    const bucket = resourcesOf(template, 'AWS::S3::Bucket').find(({ id }) => id.includes('Files'));
    const [{ Queue, Filter }] = bucket.Properties.NotificationConfiguration.QueueConfigurations;
    const policy = resourcesOf(template, 'AWS::SQS::QueuePolicy').find(
      ({ Properties }) => Properties.Queues[0].Ref === Queue['Fn::GetAtt'][0],
    );
    expect(bucket.DependsOn).toContain(policy.id);
    expect(policy.Properties.PolicyDocument.Statement).toContainEqual(
      expect.objectContaining({ Principal: { Service: 's3.amazonaws.com' }, Action: 'sqs:SendMessage' }),
    );
    // The scanner's own copy, under files/, must not start another scan.
    expect(Filter.S3Key.Rules).toEqual([{ Name: 'prefix', Value: 'uploads/' }]);
  });

  test("meets Lambda's rules for event sources", () => {
    const mappings = all('Lambda::EventSourceMapping');
    expect(mappings).toHaveLength(6);
    for (const mapping of mappings) {
      const queue = template.Resources[mapping.EventSourceArn['Fn::GetAtt'][0]].Properties;
      const lambda = template.Resources[mapping.FunctionName.Ref].Properties;
      expect(queue.VisibilityTimeout).toBeGreaterThanOrEqual(lambda.Timeout);
      expect(queue.RedrivePolicy).toBeDefined();
      expect(mapping.BatchSize).toBeLessThanOrEqual(10);
      expect(mapping.ScalingConfig.MaximumConcurrency).toBeGreaterThanOrEqual(2);
      expect(mapping.FunctionResponseTypes).toEqual(['ReportBatchItemFailures']);
    }
  });

  test('turns loop detection off only where retries arrive in batches', () => {
    const batched = all('Lambda::EventSourceMapping').filter(({ BatchSize }) => BatchSize > 1);
    const allowed = Object.values(functions).filter(({ RecursiveLoop }) => RecursiveLoop === 'Allow');
    expect(allowed.map(({ id }) => id)).toEqual([functions.webhook.id]);
    // The intake sends nothing to its own queue.
    expect(batched.map(({ FunctionName }) => FunctionName.Ref)).toEqual([
      functions.intake.id,
      functions.webhook.id,
    ]);
  });

  test('has a regional API that passes bodies as bytes and words its own errors as JSON', () => {
    expect(all('ApiGateway::RestApi')).toMatchObject([
      { BinaryMediaTypes: ['*/*'], EndpointConfiguration: { Types: ['REGIONAL'] } },
    ]);
    const responses = all('ApiGateway::GatewayResponse');
    for (const { ResponseTemplates } of responses)
      expect(ResponseTemplates['application/json']).toMatch(/^\{"error":/);
    const statusOf = Object.fromEntries(
      responses.map(({ ResponseType, StatusCode }) => [ResponseType, StatusCode]),
    );
    expect(statusOf).toMatchObject({
      THROTTLED: '503',
      REQUEST_TOO_LARGE: '413',
      DEFAULT_4XX: undefined,
      DEFAULT_5XX: undefined,
    });
  });

  test('never lets a function reach private addresses', () => {
    expect(JSON.stringify(functions)).not.toMatch(/ALLOW_PRIVATE_URLS|SCANGATE_OFFLINE/);
  });
});

describe('operations', () => {
  const alarms = all('CloudWatch::Alarm');
  const [topic] = resourcesOf(template, 'AWS::SNS::Topic');

  test('every function logs to a group with a retention', () => {
    for (const { LoggingConfig } of Object.values(functions))
      expect(template.Resources[LoggingConfig.LogGroup.Ref].Properties.RetentionInDays).toBe(30);
  });

  test('every alarm goes to a topic that CloudWatch can publish to', () => {
    for (const alarm of alarms) expect(alarm.AlarmActions).toEqual([{ Ref: topic.id }]);
    expect(topic.Properties?.KmsMasterKeyId).toBeUndefined();
    expect(statementsOf('SNS::TopicPolicy')).toContainEqual(
      expect.objectContaining({ Effect: 'Allow', Principal: { Service: 'cloudwatch.amazonaws.com' } }),
    );
  });

  test("the alarms and the runbook's sections on alarms are the same", () => {
    const sections = [
      ...readDoc('runbook.md')
        .split('## Alarms of guarded')[0]
        .matchAll(/^### ([a-z-]+)$/gm),
    ].map(([, name]) => name);
    const named = alarms.map(({ AlarmDescription }) => AlarmDescription.match(/runbook\.md#([a-z-]+)/)[1]);
    expect([...new Set(named)].sort()).toEqual(sections.sort());
    expect(sections).toEqual(
      expect.arrayContaining([
        'dead-letters',
        'queue-age',
        'engine-failures',
        'server-errors',
        'definitions-age',
        'daily-spend',
      ]),
    );
  });

  test('an updater that has gone silent sets off the alarm on definitions', () => {
    const alarm = alarms.find(({ MetricName }) => MetricName === 'DefinitionsAgeHours');
    expect(alarm).toMatchObject({ TreatMissingData: 'breaching', Threshold: 72 });
    const rule = all('Events::Rule').find(
      ({ Targets }) => Targets[0].Arn['Fn::GetAtt'][0] === functions.definitions.id,
    );
    const hoursBetweenRuns = Number(rule.ScheduleExpression.match(/^rate\((\d+) hours\)$/)[1]);
    expect(alarm.Period).toBeGreaterThan(hoursBetweenRuns * 3600);
  });

  test('an alarm watches the very metric that a function writes', () => {
    const contents = "require('./core/aws/telemetry').recordMetric('EngineFailures')";
    const built = buildSync({
      stdin: { contents, resolveDir: packageRoot },
      bundle: true,
      platform: 'node',
      write: false,
    });
    const { POWERTOOLS_SERVICE_NAME } = functions['scanner-direct'].Environment.Variables;
    const line = JSON.parse(
      execFileSync(process.execPath, { input: built.outputFiles[0].text, env: { POWERTOOLS_SERVICE_NAME } }),
    );
    const [{ Namespace, Dimensions, Metrics }] = line._aws.CloudWatchMetrics;
    expect(alarms).toContainEqual(
      expect.objectContaining({
        Namespace,
        MetricName: Metrics[0].Name,
        Dimensions: Dimensions[0].map((Name) => ({ Name, Value: line[Name] })),
      }),
    );
  });

  // What docs/performance.md counts on for the idle bill. A dashboard of up to 50 metrics can be one of the free ones.
  test('monitoring is one dashboard and a dozen alarms of one metric each', () => {
    expect(alarms.length).toBeLessThanOrEqual(12);
    expect(alarms.filter(({ Metrics }) => Metrics?.length > 1)).toEqual([]);
    const [dashboard, ...others] = all('CloudWatch::Dashboard');
    expect(others).toEqual([]);
    const metrics = JSON.stringify(dashboard.DashboardBody).match(/\[\\"(Scangate|AWS\/\w+)\\"/g);
    expect(metrics.length + alarms.length).toBeLessThanOrEqual(50);
  });
});

describe('cdk-nag', () => {
  const violations = (scope) =>
    new AwsSolutionsChecks(app).validateScope(scope).violations.map(({ ruleName }) => ruleName);

  test('finds nothing in the AWS Solutions pack that has no reason', () => {
    expect(violations(stack)).toEqual([]);
  });

  test('still reports what a user adds beside the service', () => {
    expect(violations(new Bucket(stack, 'Careless')).join()).toContain('AwsSolutions-S1');
  });

  test('is not excusing wildcards beyond object keys and the two AI services', () => {
    for (const { Action, Resource } of statementsOf('IAM::Policy')) {
      expect(String(Action)).not.toContain('*');
      if (Resource === '*')
        for (const action of [Action].flat()) expect(action).toMatch(/^(rekognition|comprehend):/);
    }
    for (const role of all('IAM::Role')) expect(role).not.toHaveProperty('ManagedPolicyArns');
  });
});
