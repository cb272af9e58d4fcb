import * as z from 'zod';
import { FUNCTION_NAME_KEY } from '../../../core/wiring/template-labels';
import { DEFAULT_REGION as REGION, Template } from '../../../local/template';
import { ACCOUNT, LEADING_KEYS } from './simulate';

/** Names are those that the local run gives, so a recorded call names the same resource as the template. */
export const arnOf = {
  table: (name) => `arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${name}`,
  bucket: (name) => `arn:aws:s3:::${name.toLowerCase()}`,
  queue: (name) => `arn:aws:sqs:${REGION}:${ACCOUNT}:${name}`,
  logGroup: (name) => `arn:aws:logs:${REGION}:${ACCOUNT}:log-group:${name}:*`,
  key: (name) => `arn:aws:kms:${REGION}:${ACCOUNT}:key/${name}`,
  role: (name, { Path = '/' }) => `arn:aws:iam::${ACCOUNT}:role${Path}${name}`,
  function: (name) => `arn:aws:lambda:${REGION}:${ACCOUNT}:function:${name}`,
  stack: `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/Scangate/1`,
  defaultBus: `arn:aws:events:${REGION}:${ACCOUNT}:event-bus/default`,
};

const ARNS_BY_TYPE = {
  'AWS::DynamoDB::Table': arnOf.table,
  'AWS::S3::Bucket': arnOf.bucket,
  'AWS::SQS::Queue': arnOf.queue,
  'AWS::Logs::LogGroup': arnOf.logGroup,
  'AWS::KMS::Key': arnOf.key,
  'AWS::IAM::Role': arnOf.role,
};

const roleIdOf = (arn) => arn.split('/').at(-1);

/** Splits a statement into ones with a single action, resource and key pattern, which can each be taken away. */
function grantsOf({ Action, Resource, Condition, ...rest }) {
  const patterns = Condition?.['ForAllValues:StringLike']?.[LEADING_KEYS];
  const conditions = patterns?.map((pattern) => ({
    ...Condition,
    'ForAllValues:StringLike': { [LEADING_KEYS]: [pattern] },
  }));
  return [Action].flat().flatMap((action) =>
    [Resource].flat().flatMap((resource) =>
      (conditions ?? [Condition]).map((condition) => ({
        ...rest,
        Action: action,
        Resource: resource,
        ...(condition && { Condition: condition }),
      })),
    ),
  );
}

/** `exporter` is the resolved template of a stack whose outputs this one imports. */
export function resolveTemplate(raw, exporter = undefined) {
  const exported = Object.values(exporter?.raw.Outputs ?? {});
  const imported = JSON.parse(JSON.stringify(raw), (_key, value) => {
    const output = exported.find(({ Export }) => Export && Export.Name === value?.['Fn::ImportValue']);
    return output ? exporter.resolve(output.Value) : value;
  });
  // The local run has no keys, and would refuse one.
  const template = Object.assign(new Template({ Resources: {} }), { raw: imported });
  template.define('AWS::StackId', arnOf.stack);
  for (const [id, resource] of Object.entries(imported.Resources)) {
    resource.Metadata ??= {};
    const name = resource.Metadata[FUNCTION_NAME_KEY];
    const arn = name ? arnOf.function(name) : ARNS_BY_TYPE[resource.Type]?.(id, resource.Properties ?? {});
    if (arn) template.define(`${id}.Arn`, arn);
  }
  return template;
}

/** By function of one service: its role's ARN and grants, and the queues and log group that Lambda itself uses with that role. */
export function readRoles(template, serviceId = 'Service') {
  const all = (type) => template.all(type, z.any());
  const functions = all('AWS::Lambda::Function').filter(({ id }) => id.startsWith(serviceId));

  return Object.fromEntries(
    functions.map(({ id, Role: arn, LoggingConfig }) => [
      template.metadata(id, FUNCTION_NAME_KEY),
      {
        arn,
        grants: [...all('AWS::IAM::Policy'), ...all('AWS::IAM::ManagedPolicy')]
          .filter(({ Roles }) => Roles.includes(roleIdOf(arn)))
          .concat(template.properties(roleIdOf(arn), z.any()).Policies ?? [])
          .flatMap(({ PolicyDocument }) => PolicyDocument.Statement.flatMap(grantsOf)),
        sources: all('AWS::Lambda::EventSourceMapping')
          .filter(({ FunctionName }) => FunctionName === id)
          .map(({ EventSourceArn }) => EventSourceArn),
        logGroup: LoggingConfig.LogGroup,
      },
    ]),
  );
}

export const describeGrant = ({ Action, Resource, Condition }) =>
  [Action, Resource, Condition?.['ForAllValues:StringLike']?.[LEADING_KEYS]].join(' ').trim();
