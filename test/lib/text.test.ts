import { tmpdir } from 'node:os';
import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { checkText } from '../../core/http/operations/check-text';
import { ScanService } from '../../lib';
import { functionsOf, newApp, propertiesOf } from './synthesize';

function synthesized(props) {
  const stack = new Stack(newApp());
  new ScanService(stack, 'Service', props);
  const template = Template.fromStack(stack).toJSON();
  const functions = functionsOf(template);
  const statementsOf = (name) =>
    propertiesOf(template, 'AWS::IAM::Policy')
      .filter(({ Roles }) => Roles[0].Ref === functions[name].Role['Fn::GetAtt'][0])
      .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
  const actionsOf = (name) => statementsOf(name).flatMap(({ Action }) => Action);
  return {
    functions,
    servicesOf: (name) => [...new Set(actionsOf(name).map((action) => action.split(':')[0]))].sort(),
    callers: Object.keys(functions).filter((name) =>
      statementsOf(name).some(
        ({ Resource }) => Resource['Fn::GetAtt']?.[0] === (functions.text?.id ?? 'none'),
      ),
    ),
    rulesOf: (name) =>
      propertiesOf(template, 'AWS::Events::Rule')
        .filter(({ Targets }) => Targets[0].Arn['Fn::GetAtt'][0] === functions[name].id)
        .map(({ ScheduleExpression, EventPattern }) => ScheduleExpression ?? EventPattern.source[0]),
  };
}

test('by default the model has a function with no table, and an updater that runs after each deploy', () => {
  const { functions, servicesOf, callers, rulesOf } = synthesized({});
  expect([servicesOf('text'), servicesOf('model')]).toEqual([
    ['comprehend', 'logs', 's3'],
    ['cloudformation', 'dynamodb', 'logs', 's3'],
  ]);
  expect(callers).toEqual(['api', 'scanner-direct', 'scanner-bulk']);
  expect([rulesOf('text'), rulesOf('model')]).toEqual([
    ['rate(5 minutes)'],
    ['aws.cloudformation', 'rate(1 hour)'],
  ]);
  expect(functions.text.Environment.Variables.ORT_DISABLE_TELEMETRY).toBe('1');
});

test('with textModel off, only the API calls the text function, which can do nothing but log', () => {
  const { functions, servicesOf, callers, rulesOf } = synthesized({
    textModel: false,
    textEngine: 'builtin',
  });
  expect([functions.model, callers, servicesOf('text'), rulesOf('text')]).toEqual([
    undefined,
    ['api'],
    ['logs'],
    [],
  ]);
  expect(JSON.parse(functions.api.Environment.Variables.CONTENT_SETTINGS).text.model).toBe(false);
});

test('with textEngine off there is neither function, and the route says so', async () => {
  const { functions, callers } = synthesized({ textEngine: 'off' });
  expect([functions.text, functions.model, callers]).toEqual([undefined, undefined, []]);
  await expect(checkText(undefined).handle()).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('textEngine off'),
  });
});

test('a textModelDir without the model fails at synthesis', () => {
  expect(() => synthesized({ textModelDir: tmpdir() })).toThrow(
    /textModelDir cannot be used.*has no model.safetensors/,
  );
});
