import { ArnFormat, Stack } from 'aws-cdk-lib';
import type { RestApi } from 'aws-cdk-lib/aws-apigateway';
import type { Construct } from 'constructs';
import { KEY_PREFIXES } from '../core/wiring/table-layout';
import { routeTo } from './api';
import { createApiFunction } from './api-function';
import type { ServiceFunction } from './service-function';
import type { SharedResources } from './shared-resources';

export function createDashboard(
  scope: Construct,
  shared: SharedResources,
  restApi: RestApi,
): ServiceFunction {
  const { accountsTable } = shared.storage;
  const { account, apiKey, keyring, loginLink, session, team, member } = KEY_PREFIXES;
  const dashboard = createApiFunction(scope, 'dashboard', shared);
  dashboard.allowItems(accountsTable, ['GetItem', 'UpdateItem'], [loginLink]);
  dashboard.allowItems(accountsTable, ['GetItem', 'PutItem', 'DeleteItem'], [session]);
  // It makes and revokes keys and replaces secrets, but cannot look a key up.
  dashboard.allowItems(accountsTable, ['PutItem'], [account, apiKey]);
  dashboard.allowItems(accountsTable, ['DeleteItem'], [apiKey]);
  dashboard.allowItems(accountsTable, ['GetItem', 'PutItem'], [keyring, team]);
  dashboard.allowItems(accountsTable, ['PutItem', 'Query'], [member]);

  const { oidc } = shared.settings;
  if (oidc) dashboard.addVariables({ OIDC: JSON.stringify(oidc) });
  if (oidc?.clientSecretName)
    dashboard.allow(
      ['secretsmanager:GetSecretValue'],
      [
        Stack.of(scope).formatArn({
          service: 'secretsmanager',
          resource: 'secret',
          // Secrets Manager adds six characters to the name.
          resourceName: `${oidc.clientSecretName}-??????`,
          arnFormat: ArnFormat.COLON_RESOURCE_NAME,
        }),
      ],
    );
  routeTo(restApi.root.addResource('dashboard'), dashboard);
  return dashboard;
}
