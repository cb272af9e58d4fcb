import { HEADERS } from '../headers';
import { PATHS, WEBHOOKS } from './operations';
import { componentSchemas } from './schemas';

let schemas: Record<string, object> | undefined;

/** The API in OpenAPI 3.1. `baseUrl` is the address that `/v1` is under. */
export function openApiDocument(baseUrl: string): object {
  schemas ??= componentSchemas();
  return {
    openapi: '3.1.0',
    info: {
      title: 'Scangate',
      version: '1',
      description:
        'Scans files for malware, explicit images and toxic text. Every response has an `x-request-id`.',
      license: { name: 'MIT', identifier: 'MIT' },
    },
    servers: [{ url: baseUrl }],
    security: [{ apiKey: [] }],
    paths: PATHS,
    webhooks: WEBHOOKS,
    components: {
      securitySchemes: { apiKey: { type: 'apiKey', in: 'header', name: HEADERS.apiKey } },
      schemas,
    },
  };
}
