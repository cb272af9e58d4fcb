import * as z from 'zod';
import { FUNCTION_NAME_KEY } from '../core/wiring/template-labels';

const fields = z.record(z.string(), z.unknown());

export const rawTemplateSchema = z.object({
  Resources: z.record(
    z.string(),
    z.object({ Type: z.string(), Properties: fields.default({}), Metadata: fields.default({}) }),
  ),
  Outputs: z.record(z.string(), z.object({ Description: z.string().optional(), Value: z.unknown() })),
});

export type RawTemplate = z.infer<typeof rawTemplateSchema>;

export const DEFAULT_REGION = 'us-east-1';

const RUN = [
  'AWS::DynamoDB::Table',
  'AWS::S3::Bucket',
  'AWS::SQS::Queue',
  'AWS::Lambda::Function',
  'AWS::Lambda::LayerVersion',
  'AWS::Lambda::EventSourceMapping',
  'AWS::Events::Rule',
  'AWS::IAM::Role',
  'Custom::S3BucketNotifications',
  'AWS::ApiGateway::RestApi',
  'AWS::ApiGateway::Resource',
  'AWS::ApiGateway::Method',
  'AWS::ApiGateway::Stage',
  'AWS::ApiGateway::GatewayResponse',
] as const;

/** Permissions, logs, alarms and the steps of a deployment: nothing here changes what a caller sees. */
const IGNORED = [
  /^AWS::(IAM|Logs|CloudWatch|SNS)::/,
  /^AWS::(S3::BucketPolicy|SQS::QueuePolicy|Lambda::Permission|Lambda::EventInvokeConfig|ApiGateway::Deployment)$/,
];

/** A synthesized template, whose references resolve to the names that its resources have here. */
export class Template {
  private readonly values = new Map<string, string>([
    ['AWS::Partition', 'aws'],
    ['AWS::AccountId', '000000000000'],
    ['AWS::URLSuffix', 'amazonaws.com'],
    ['AWS::StackName', 'Scangate'],
  ]);
  private readonly replacements: [string, string][] = [];

  constructor(
    readonly raw: RawTemplate,
    readonly region = DEFAULT_REGION,
  ) {
    this.define('AWS::Region', region);
    for (const [id, { Type }] of Object.entries(raw.Resources)) {
      if (!RUN.some((type) => type === Type) && !IGNORED.some((pattern) => pattern.test(Type))) {
        throw new Error(`The local run cannot run ${id}, which is a ${Type}.`);
      }
    }
  }

  /** Of functions, only the service's own: CDK adds one for the bucket notifications, whose work the local run does. */
  ids(type: (typeof RUN)[number]): string[] {
    return Object.entries(this.raw.Resources)
      .filter(([, { Type }]) => Type === type)
      .filter(([, { Metadata }]) => type !== 'AWS::Lambda::Function' || FUNCTION_NAME_KEY in Metadata)
      .map(([id]) => id);
  }

  /** `reference` is a logical id, or one with an attribute such as `Id.Arn`. Until defined, either stands for the id. */
  define(reference: string, value: string): void {
    this.values.set(reference, value);
  }

  nameOf(id: string): string {
    return this.values.get(id) ?? id;
  }

  /** For an address that the template puts together from pieces. */
  replaceAddress(address: string, local: string): void {
    this.replacements.push([address, local]);
  }

  properties<T>(id: string, schema: z.ZodType<T>): T {
    return schema.parse(this.resolve(this.raw.Resources[id]?.Properties));
  }

  all<T>(type: (typeof RUN)[number], schema: z.ZodType<T>): (T & { id: string })[] {
    return this.ids(type).map((id) => ({ ...this.properties(id, schema), id }));
  }

  metadata(id: string, key: string): string {
    return z.string().parse(this.raw.Resources[id]?.Metadata[key]);
  }

  output(description: string): string {
    return z
      .string()
      .parse(
        this.resolve(
          Object.values(this.raw.Outputs).find((output) => output.Description === description)?.Value,
        ),
      );
  }

  private resolve(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    if (typeof value !== 'object' || value === null) return value;
    if ('Ref' in value) return this.nameOf(String(value.Ref));
    if ('Fn::GetAtt' in value) {
      const [id, attribute] = value['Fn::GetAtt'] as [string, string];
      return this.values.get(`${id}.${attribute}`) ?? id;
    }
    if ('Fn::Join' in value) {
      const [separator, pieces] = this.resolve(value['Fn::Join']) as [string, string[]];
      return this.replacements.reduce(
        (text, [address, local]) => text.replaceAll(address, local),
        pieces.join(separator),
      );
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.resolve(item)]));
  }
}
