import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Template } from './template';

const resourceSchema = z.object({ ParentId: z.string(), PathPart: z.string() });
const methodSchema = z.object({
  HttpMethod: z.literal('ANY'),
  ResourceId: z.string(),
  Integration: z.object({ Uri: z.string() }),
});
const responseSchema = z.object({
  ResponseType: z.string(),
  StatusCode: z.string().optional(),
  ResponseParameters: z.record(z.string(), z.string()).default({}),
  ResponseTemplates: z.object({ 'application/json': z.string() }),
});

export interface Route {
  resource: string;
  functionName: string;
  proxy?: string;
}

export interface GatewayReply {
  status: number;
  headers: Record<string, string | string[]>;
  body: string | Buffer;
}

/** The template's REST API: where a path leads, and how the gateway words its own errors. */
export class RestApi {
  readonly stage: string;
  private readonly binaryTypes: string[];
  private readonly routes: Route[];

  constructor(
    private readonly template: Template,
    baseUrl: string,
  ) {
    const [api] = template.all(
      'AWS::ApiGateway::RestApi',
      z.object({ BinaryMediaTypes: z.array(z.string()).default([]) }),
    );
    const [stage] = template.all('AWS::ApiGateway::Stage', z.object({ StageName: z.string() }));
    if (!api || !stage) throw new Error('The template has no REST API');
    this.stage = stage.StageName;
    this.binaryTypes = api.BinaryMediaTypes;

    const origin = `https://${api.id}.execute-api.${template.region}.amazonaws.com`;
    template.define(stage.id, this.stage);
    template.replaceAddress(`${origin}/${this.stage}`, baseUrl);
    template.replaceAddress(origin, baseUrl);

    const pathOf = (id: string): string => {
      if (id === api.id) return '';
      const { ParentId, PathPart } = template.properties(id, resourceSchema);
      return `${pathOf(ParentId)}/${PathPart}`;
    };
    this.routes = template
      .all('AWS::ApiGateway::Method', methodSchema)
      .map(({ ResourceId, Integration }) => ({
        resource: pathOf(ResourceId) || '/',
        functionName: Integration.Uri.split('/').at(-2) ?? '',
      }))
      .sort((first, second) => second.resource.length - first.resource.length);
  }

  route(path: string): Route | undefined {
    const trimmed = path.replace(/(.)\/$/, '$1');
    const exact = this.routes.find(({ resource }) => resource === trimmed);
    if (exact) return exact;
    const prefixOf = ({ resource }: Route): string => resource.slice(0, -'{proxy+}'.length);
    const greedy = this.routes.find(
      (route) => route.resource.endsWith('{proxy+}') && trimmed.startsWith(prefixOf(route)),
    );
    return greedy && { ...greedy, proxy: trimmed.slice(prefixOf(greedy).length) };
  }

  isBinary(contentType = ''): boolean {
    return this.binaryTypes.some((type) => type === '*/*' || contentType.startsWith(type));
  }

  /** `status` and `message` are what API Gateway would say if the template did not. */
  error(type: string, status: number, message: string): GatewayReply {
    const responses = this.template.all('AWS::ApiGateway::GatewayResponse', responseSchema);
    const fallback = status < 500 ? 'DEFAULT_4XX' : 'DEFAULT_5XX';
    const response = [type, fallback]
      .map((name) => responses.find(({ ResponseType }) => ResponseType === name))
      .find(Boolean);
    const headers = Object.entries(response?.ResponseParameters ?? {}).map(([name, value]) => [
      name.replace('gatewayresponse.header.', ''),
      value === 'context.requestId' ? randomUUID() : value.slice(1, -1),
    ]);
    const body =
      response?.ResponseTemplates['application/json'] ?? '{"message":$context.error.messageString}';
    return {
      status: Number(response?.StatusCode ?? status),
      headers: { 'content-type': 'application/json', ...Object.fromEntries(headers) },
      body: body.replace('$context.error.messageString', JSON.stringify(message)),
    };
  }
}
