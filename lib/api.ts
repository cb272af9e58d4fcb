import { Duration, Stack } from 'aws-cdk-lib';
import {
  EndpointType,
  type IResource,
  LambdaIntegration,
  ResponseType,
  RestApi,
} from 'aws-cdk-lib/aws-apigateway';
import { HttpMethods } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { ERRORS, type ErrorCode, RETRY_AFTER_SECONDS } from '../core/contract/errors';
import { HEADERS } from '../core/contract/headers';
import { KEY_PREFIXES } from '../core/wiring/table-layout';
import { createApiFunction } from './api-function';
import { exemptFromNag } from './nag';
import type { ServiceFunction } from './service-function';
import type { SharedResources } from './shared-resources';
import { allowTextCalls } from './text';

/**
 * What API Gateway answers by itself, put in the contract's words. Users report INTEGRATION_FAILURE both for a
 * throttled function and for one that crashed, so either is a 503.
 */
const GATEWAY_ERRORS = [
  [ResponseType.MISSING_AUTHENTICATION_TOKEN, ERRORS.routeNotFound],
  [ResponseType.RESOURCE_NOT_FOUND, ERRORS.routeNotFound],
  [ResponseType.REQUEST_TOO_LARGE, ERRORS.fileTooLarge],
  [ResponseType.THROTTLED, ERRORS.busy],
  [ResponseType.QUOTA_EXCEEDED, ERRORS.busy],
  [ResponseType.API_CONFIGURATION_ERROR, ERRORS.busy],
  [ResponseType.INTEGRATION_FAILURE, ERRORS.busy],
  [ResponseType.INTEGRATION_TIMEOUT, ERRORS.busy],
] as const;

const errorHeader = (code: ErrorCode) => ({
  [HEADERS.error]: `'${code}'`,
  [HEADERS.requestId]: 'context.requestId',
});

function addGatewayErrors(restApi: RestApi): void {
  for (const [type, { status, code, message }] of GATEWAY_ERRORS) {
    restApi.addGatewayResponse(type.responseType, {
      type,
      statusCode: String(status),
      responseHeaders: {
        ...errorHeader(code),
        ...(status === 503 && { 'Retry-After': `'${RETRY_AFTER_SECONDS}'` }),
      },
      templates: { 'application/json': JSON.stringify({ error: message }) },
    });
  }
  // A status here would override that of every other response. `messageString` comes already quoted.
  for (const type of [ResponseType.DEFAULT_4XX, ResponseType.DEFAULT_5XX]) {
    restApi.addGatewayResponse(type.responseType, {
      type,
      responseHeaders: errorHeader('gateway_error'),
      templates: { 'application/json': '{"error":$context.error.messageString}' },
    });
  }
}

/** Sends a path, and everything below it, to one function. */
export function routeTo(resource: IResource, { lambda }: ServiceFunction): void {
  const integration = new LambdaIntegration(lambda, { allowTestInvoke: false });
  resource.addMethod('ANY', integration);
  resource.addResource('{proxy+}').addMethod('ANY', integration);
}

export function createApi(
  scope: Construct,
  shared: SharedResources,
): { restApi: RestApi; api: ServiceFunction } {
  const api = createApiFunction(scope, 'api', shared);
  api.allowItems(shared.storage.accountsTable, ['GetItem'], [KEY_PREFIXES.apiKey, KEY_PREFIXES.keyring]);
  allowTextCalls(api, shared);

  const restApi = new RestApi(scope, 'Gateway', {
    restApiName: shared.serviceName,
    endpointTypes: [EndpointType.REGIONAL],
    // Any body that does not match is decoded as UTF-8, which corrupts a file.
    binaryMediaTypes: ['*/*'],
    // That role is one setting for the whole account and region, and is not ours to take.
    cloudWatchRole: false,
    deployOptions: { stageName: 'api' },
  });
  restApi.node.tryRemoveChild('Endpoint');
  routeTo(restApi.root, api);
  addGatewayErrors(restApi);
  const ownKeys = 'The function checks the API key itself, so that a refusal has the words of the contract.';
  const accountRole = 'Gateway logs need a role that is set once for the whole account and region.';
  exemptFromNag(restApi, {
    APIG1: accountRole,
    APIG2: 'Bodies are binary, and the function validates them.',
    APIG3: 'A web ACL has a monthly price. The construct exposes the API, so that one can be added.',
    APIG4: ownKeys,
    APIG6: accountRole,
    COG4: ownKeys,
  });
  shared.alarms.add('server-errors', {
    meaning: 'The API is answering with 5xx.',
    metric: restApi.metricServerError({ period: Duration.minutes(15) }),
    threshold: 3,
  });

  const { region, urlSuffix } = Stack.of(scope);
  shared.storage.filesBucket.addCorsRule({
    allowedOrigins: [
      `https://${restApi.restApiId}.execute-api.${region}.${urlSuffix}`,
      ...shared.settings.uploadOrigins,
    ],
    allowedMethods: [HttpMethods.PUT],
    allowedHeaders: ['content-type'],
    maxAge: 3600,
  });
  return { restApi, api };
}
